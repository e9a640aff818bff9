//! Layers, masks and warps in a snapshot.

use super::flips::{MAX_FLIP_WORDS, words_for};
use super::masks::{MAX_GIVEN, Status};
use super::warp::MAX_WARPS;
use super::{AimState, FIRST_DERIVED, Kind, Look, MAX_AIMS, Masks, Span, Warp, Weights};
use crate::core::layer::{Band, Layer, MAX_LAYERS, Timing, Watch};
use crate::core::model::NO_MODEL;
use crate::core::pool::{Block, MAX_LIST};
use crate::core::snapshot::{ANY_TIME, Archive, Need, Sort, Table};
use crate::core::time::NEVER;
use crate::pose::kernel::Flips;
use crate::{ActorId, Result, Stage};
use bytemuck::{Zeroable, cast_mut};
use std::collections::BTreeMap;
use throng_formats::bank::{Clip, MAX_JOINTS, NO_PARENT, NONE};

impl Masks {
    pub fn has_derived(&self) -> bool {
        !self.derived.is_empty()
    }

    /// Masks keep their numbers. One whose rig has gone is for no rig, and only stands in the way of what uses it.
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.repeat("masks", self.given.len(), MAX_GIVEN, |a, place| self.transfer_mask(a, 1 + place as u32))?;
        let most = (1 << 31) - FIRST_DERIVED as usize;
        a.repeat("derived_masks", self.derived.len(), most, |a, place| {
            self.transfer_mask(a, FIRST_DERIVED + place as u32)
        })?;
        self.by_hash.sort_unstable();
        Ok(())
    }

    /// A joint that a patch has added takes its parent's weight.
    fn transfer_mask(&mut self, a: &mut Archive, number: u32) -> Result<()> {
        let (t, mut mask) = (a.t, self.get(number).copied().unwrap_or_default());
        if a.version() >= 2 && number < FIRST_DERIVED {
            let statuses = [
                ("in_use", Status::InUse),
                ("removed", Status::Removed),
                ("lingering", Status::Lingering),
                ("vacant", Status::Vacant),
            ];
            a.choice("status", &mut mask.status, &statuses)?;
            a.integer("generation", &mut mask.generation, 0..=u32::MAX)?;
            a.integer("holders", &mut mask.holders, 0..=u32::MAX)?;
        }
        a.refer("rig", Table::RIG, &mut mask.rig, Need::Never)?;
        a.ensure(mask.status != Status::Vacant || mask.rig == NONE, "a vacant mask has a rig")?;
        let joints = t.rigs.get(mask.rig as usize).map_or(&[][..], |rig| rig.joints.of(t.joints));
        let mut listed = BTreeMap::new();
        a.repeat("joints", joints.len(), MAX_JOINTS, |a, place| {
            let joint = joints.get(place).filter(|_| !a.is_reading());
            let mut weight = joint.map_or(0.0, |joint| self.weight(number, joint.slot.into()));
            let name = a.text("name", joint.map(|joint| t.name(joint.name)))?.unwrap_or_default();
            a.number("weight", &mut weight, 0.0..=1.0)?;
            listed.insert(a.present_name(name, |name| joints.iter().any(|own| t.name(own.name) == name)), weight);
            Ok(())
        })?;
        if a.is_reading() {
            let mut weights: Vec<f32> = Vec::new();
            for joint in joints {
                let inherited = if joint.parent == NO_PARENT { 0.0 } else { weights[usize::from(joint.parent)] };
                weights.push(listed.get(t.name(joint.name)).copied().unwrap_or(inherited));
            }
            let weights = Weights::new(t, mask.rig, |joint| weights[joint]);
            let entry = self.put_unlisted(number, &weights, mask.generation, mask.status);
            self.by_hash.push(entry);
            if number < FIRST_DERIVED {
                self.given[number as usize - 1].holders = if a.version() >= 2 { mask.holders } else { 1 };
            }
        }
        Ok(())
    }

    /// A mask's number, which must be 0 or one of a rig's.
    pub fn transfer_number(&self, a: &mut Archive, mask: &mut u32, rig: u32) -> Result<()> {
        a.integer("mask", mask, 0..=u32::MAX)?;
        a.ensure(*mask == 0 || rig != NONE && self.rig(*mask) == Some(rig), "the mask is not for the rig")
    }
}

impl Stage {
    /// Its place in a band, which is not stored with it.
    #[inline(always)]
    pub(crate) fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let mut within = self.in_band(Band::DRIVER);
        a.integer("stage", &mut within.0, 0..=u16::MAX)?;
        *self = within.in_band(self.band());
        Ok(())
    }
}

impl Layer {
    /// All but its clip, animation, model, band and mask, which depend on what drives it.
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        self.clock.transfer(a)?;
        self.fade.transfer(a, "weight")?;
        a.integer("pace", cast_mut::<_, i32>(&mut self.rate_or_share), -i32::MAX..=i32::MAX)?;
        self.stage.transfer(a)?;
        a.integer("timing", cast_mut::<Timing, u8>(&mut self.timing), 0..=u8::MAX)?;
        a.ensure(self.timing != Timing::DERIVED, "the timing is unknown")?;
        a.integer("watch", cast_mut::<Watch, u8>(&mut self.watch), 0..=u8::MAX)?;
        transfer_ending(a, &mut self.ending)
    }
}

/// As in [`Layer::ending`].
#[inline(always)]
pub(crate) fn transfer_ending(a: &mut Archive, ending: &mut u16) -> Result<()> {
    a.optional("ending", *ending != 0, |a| a.integer("fade", ending, 0..=u16::MAX)).map(drop)
}

impl Span {
    /// A copy of the present instant, whose looks have no layers, models or flips. A snapshot takes those from the original.
    pub(crate) fn copy_to_write(&self) -> Self {
        let [layers, models, flips] = [Block::default(); 3];
        Self {
            start: self.end,
            end: self.end,
            looks: self.looks.iter().map(|&look| Look { layers, models, flips, earlier: NONE, ..look }).collect(),
            kinds: self.kinds.iter().map(|&kind| Kind { models, ..kind }).collect(),
            masks: self.masks.clone(),
            extras: self.extras.clone(),
            warps: self.warps.clone(),
            corrections: self.corrections.clone(),
            ..Self::new(self.bank.clone())
        }
    }

    /// Makes room for so many times the flips that it has.
    pub(crate) fn reserve_flips(&mut self, growth: f64) {
        self.flips.reserve((self.flips.all().len() as f64 * growth) as usize);
    }

    /// A layer that plays a clip, and not a unit's animation. `rig` is its model's. In a patched bank, one that is only
    /// fading out, or that its driver makes anew, gets the clip `NONE` if its own no longer fits.
    fn transfer_layer(&self, a: &mut Archive, layer: &mut Layer, rig: u32) -> Result<()> {
        layer.transfer(a)?;
        let is_needed = layer.is_live() && !layer.timing.is_stepped() && rig != NONE;
        a.clip_or_rest(&mut layer.clip, rig, if is_needed { Need::Always } else { Need::Never })?;
        let own = a.t.clips.get(layer.clip as usize).map(|clip: &Clip| clip.rig);
        // A smart object's clip is only spared a unit's body that has another rig.
        let fits = own == Some(rig) || own.is_some() && layer.stage.band() == Band::OBJECT;
        if a.is_patched && !is_needed && !fits {
            layer.clip = NONE;
            return a.integer("mask", &mut 0, 0..=u32::MAX);
        }
        a.ensure(fits, "the clip is not for the actor's rig")?;
        let mut mask = layer.mask();
        self.masks.transfer_number(a, &mut mask, own.unwrap_or(NONE))?;
        *layer = layer.with_mask(mask);
        Ok(())
    }

    /// One band of an actor's first model, whose rig is `rig`, from among the `written` layers. It is also appended to `read`.
    pub(crate) fn transfer_band(
        &self,
        a: &mut Archive,
        key: &'static str,
        (written, band): (&[Layer], Band),
        rig: u32,
        read: &mut Vec<Layer>,
    ) -> Result<()> {
        let blank = Layer { stage: Stage::BASE.in_band(band), ..Layer::zeroed() }.with_mask(0);
        let mut written = written.iter().filter(|layer| layer.is_from(band));
        let mut last_stage = blank.stage;
        a.repeat(key, written.clone().count(), MAX_LAYERS, |a, _| {
            let mut layer = *written.next().filter(|_| !a.is_reading()).unwrap_or(&blank);
            self.transfer_layer(a, &mut layer, rig)?;
            read.extend(Some(layer).filter(|layer| layer.clip != NONE));
            a.ensure(std::mem::replace(&mut last_stage, layer.stage) <= layer.stage, "the layers do not go together")
        })
    }

    /// The game's overlays, and the drivers that are fading out. `model_of` gives the place and rig that a stored model has
    /// now. In reading, they are appended to `read`.
    pub(crate) fn transfer_overlays(
        &self,
        a: &mut Archive,
        written: &[Layer],
        model_of: impl Fn(u16) -> Option<(u16, u32)>,
        read: &mut Vec<Layer>,
    ) -> Result<()> {
        let is_listed = |band: Band| band == Band::OVERLAYS || (Band::OUTGOING[0]..=Band::OUTGOING[1]).contains(&band);
        let listed = written.iter().filter(|layer| is_listed(layer.stage.band()) && layer.timing != Timing::DERIVED);
        let mut layers = Vec::from_iter(listed.copied());
        a.list("upper_layers", &mut layers, (MAX_LIST / 2, Layer::zeroed().with_mask(0)), |a, layer| {
            let mut band = layer.stage.band();
            a.integer("band", &mut band.0, 0..=Band::OVERLAYS.0)?;
            a.ensure(is_listed(band), "the band is unknown")?;
            a.integer("model", &mut layer.model, 0..=NO_MODEL)?;
            let (model, rig) = model_of(layer.model).unwrap_or((NO_MODEL, NONE));
            (layer.model, layer.stage) = (model, layer.stage.in_band(band));
            self.transfer_layer(a, layer, rig)
        })?;
        layers.retain(|layer| layer.clip != NONE);
        a.ensure(layers.iter().all(|layer| !layer.timing.is_stepped()), "an overlay has a driver's timing")?;
        read.append(&mut layers);
        Ok(())
    }

    /// Setting the layers has settled them afresh, which is all that can be done for a snapshot of version 1, and in a
    /// patched bank, whose joints may lie in other slots.
    ///
    /// It writes those that are `written`, and `flips` is room to read into.
    pub(crate) fn transfer_flips(
        &mut self,
        a: &mut Archive,
        actor: u32,
        written: &[Flips],
        flips: &mut Vec<Flips>,
    ) -> Result<()> {
        let (look, mut of_object) = (self.latest_view(actor), Vec::new());
        flips.clear();
        for (key, written, read) in [("flips", written, &mut *flips), ("overlay_flips", &[], &mut of_object)] {
            a.shared_list((key, Sort::Flips), written.iter().copied(), (read, MAX_LIST), |a, flips| {
                a.integer("negated", &mut flips.negated, 0..=u64::MAX)?;
                a.integer("at_seam", &mut flips.at_seam, 0..=u64::MAX)
            })?;
        }
        if !a.is_reading() || a.is_patched || a.version() < 2 {
            return Ok(());
        }
        // A smart object's flips may have been stored apart. They then follow the first model's, if that is the only pose.
        let layers = look.layers();
        let is_joined = of_object.is_empty() || layers.iter().all(|layer| layer.model == 0);
        flips.extend(&of_object);
        let words = flips.len().checked_div(layers.len()).unwrap_or(0);
        let fits = || layers.iter().all(|layer| words_for(a.t, layer) <= words) && words <= MAX_FLIP_WORDS;
        let is_sound = flips.is_empty() || fits() && flips.len() == words * layers.len() && flips.len() <= MAX_LIST;
        if is_sound && is_joined {
            self.set_flips(actor, flips, words);
        }
        Ok(())
    }

    /// The actor's warps, host and aims. `now` is the crowd's time.
    pub(crate) fn transfer_extras(&mut self, a: &mut Archive, actor: u32, now: i64) -> Result<()> {
        let mut warps = self.warps.get(actor).to_vec();
        a.list("warps", &mut warps, (MAX_WARPS, Warp::zeroed()), |a, warp| {
            let Warp { since, until, clock, anchor, error, left, clip } = warp;
            a.integer("since", since, ANY_TIME)?;
            a.integer("until", until, *since..=NEVER)?;
            a.refer("clip", Table::CLIP, clip, if *until > a.now { Need::IfThere } else { Need::Never })?;
            clock.transfer(a)?;
            a.doubles("anchor", anchor)?;
            a.doubles("error", error)?;
            left.transfer(a, "error_left")
        })?;
        self.warps.set(actor, &warps);
        if !self.latest_view(actor).has_extras() && !a.comes_next("attachment")? && !a.comes_next("aims")? {
            return Ok(());
        }
        self.edit_extras(actor, now, |extras| {
            let mut host = extras.header.host().unwrap_or(ActorId::ANY);
            let seat = &mut extras.header.seat;
            if a.optional("attachment", extras.header.host != 0, |a| {
                host.transfer(a, "host").and_then(|()| seat.transfer(a))
            })? {
                extras.header.host = host.to_bits();
            }
            a.list("aims", &mut extras.aims, (MAX_AIMS, AimState::zeroed()), |a, aim| aim.transfer(a))
        })
    }
}
