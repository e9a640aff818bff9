//! Layers, masks and warps in a snapshot.

use super::flips::{MAX_FLIP_WORDS, words_for};
use super::masks::{MAX_GIVEN, Status};
use super::{FIRST_DERIVED, MAX_OVERLAYS, Masks, Span, Warp, Weights};
use crate::core::layer::{Layer, MAX_LAYERS, Timing, Watch};
use crate::core::pool::MAX_LIST;
use crate::core::snapshot::{ANY_TIME, Archive, Need, Table};
use crate::core::time::NEVER;
use crate::pose::kernel::Flips;
use crate::{ActorId, Result, Stage};
use bytemuck::{Zeroable, cast_mut};
use std::collections::BTreeMap;
use throng_formats::bank::{Clip, MAX_JOINTS, NO_PARENT, NONE};

impl Masks {
    /// Masks keep their numbers. One whose rig has gone is for no rig, and only stands in the way of what uses it.
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.repeat("masks", self.given.len(), MAX_GIVEN, |a, place| self.transfer_mask(a, 1 + place as u32))?;
        let most = (1 << 31) - FIRST_DERIVED as usize;
        a.repeat("derived_masks", self.derived.len(), most, |a, place| {
            self.transfer_mask(a, FIRST_DERIVED + place as u32)
        })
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
            self.put(number, &Weights::new(t, mask.rig, |joint| weights[joint]), mask.generation, mask.status);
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
    pub(crate) fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.integer("stage", &mut self.0, 0..=u16::MAX)
    }
}

impl Layer {
    /// All but its clip, animation, model and mask, which depend on what drives it.
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        self.clock.transfer(a)?;
        self.fade.transfer(a, "weight")?;
        a.integer("pace", &mut self.pace, -i32::MAX..=i32::MAX)?;
        self.stage.transfer(a)?;
        a.integer("timing", cast_mut::<Timing, u8>(&mut self.timing), 0..=u8::MAX)?;
        a.integer("watch", cast_mut::<Watch, u8>(&mut self.watch), 0..=u8::MAX)
    }
}

impl Span {
    /// The layers of an actor that is one rig, or its overlays if `rig` is none. In a patched bank, those that are not
    /// `needed` are left out if their clips have gone.
    pub(crate) fn transfer_layers(
        &self,
        a: &mut Archive,
        key: &'static str,
        layers: &mut Vec<Layer>,
        rig: Option<u32>,
        needed: impl Fn(&Layer) -> bool,
    ) -> Result<()> {
        let (t, most) = (a.t, if rig.is_some() { MAX_LAYERS } else { MAX_OVERLAYS });
        a.list(key, layers, (most, Layer::zeroed().with_mask(0)), |a, layer| {
            layer.transfer(a)?;
            let need = if needed(layer) { Need::Always } else { Need::Never };
            a.clip_or_rest(&mut layer.clip, rig.unwrap_or(NONE), need)?;
            let own = t.clips.get(layer.clip as usize).map(|clip: &Clip| clip.rig);
            if a.is_patched && !needed(layer) && (own.is_none() || rig.is_some() && own != rig) {
                layer.clip = NONE;
                return a.integer("mask", &mut 0, 0..=u32::MAX);
            }
            a.ensure(own.is_some() && (rig.is_none() || own == rig), "the clip is not for the actor's rig")?;
            let mut mask = layer.mask();
            self.masks.transfer_number(a, &mut mask, own.unwrap_or(NONE))?;
            *layer = layer.with_mask(mask);
            Ok(())
        })?;
        layers.retain(|layer| layer.clip != NONE);
        let is_one_rig =
            layers.windows(2).all(|pair| t.clips[pair[0].clip as usize].rig == t.clips[pair[1].clip as usize].rig);
        a.ensure(is_one_rig && layers.is_sorted_by_key(|layer| layer.stage), "the layers do not go together")
    }

    /// What covers and moves an actor whatever drives it. `draft` is room to work in.
    pub(crate) fn transfer_extras(&mut self, a: &mut Archive, id: ActorId, draft: &mut Vec<Layer>) -> Result<()> {
        let actor = id.index;
        self.overlays.get(actor).clone_into(draft);
        self.transfer_layers(a, "overlays", draft, None, Layer::is_live)?;
        a.ensure(draft.iter().all(|layer| layer.stage == Stage::OVERLAY), "an overlay is on another stage")?;
        a.ensure(draft.iter().all(|layer| layer.mask() == 0), "an overlay has a mask")?;
        if a.is_reading() && !draft.is_empty() {
            self.hold_signs(actor, a.now);
            self.set_overlays(id, a.now, draft);
        }
        self.transfer_flips(a, actor)?;
        let mut warps = self.warps.get(actor).to_vec();
        a.list("warps", &mut warps, (2, Warp::zeroed()), |a, warp| {
            a.integer("since", &mut warp.since, ANY_TIME)?;
            a.integer("until", &mut warp.until, warp.since..=NEVER)?;
            a.refer("clip", Table::CLIP, &mut warp.clip, if warp.until > a.now { Need::IfThere } else { Need::Never })?;
            warp.clock.transfer(a)?;
            a.doubles("anchor", &mut warp.anchor)?;
            a.doubles("error", &mut warp.error)?;
            warp.left.transfer(a, "error_left")
        })?;
        self.warps.set(actor, &warps);
        Ok(())
    }
}

impl Span {
    /// Setting the layers has settled them afresh, which is all that can be done for a snapshot of version 1, and in a
    /// patched bank, whose joints may lie in other slots.
    fn transfer_flips(&mut self, a: &mut Archive, actor: u32) -> Result<()> {
        let look = self.latest_view(actor);
        let lists = [
            ("flips", look.layers(), look.flips()),
            ("overlay_flips", self.overlays.get(actor), self.overlays.latest.flips.get(actor)),
        ];
        let mut read = [(Vec::new(), 0), (Vec::new(), 0)];
        for ((key, layers, stored), (flips, words)) in lists.into_iter().zip(&mut read) {
            flips.extend_from_slice(stored);
            a.list(key, flips, (MAX_LIST, Flips::default()), |a, flips| {
                a.integer("negated", &mut flips.negated, 0..=u64::MAX)?;
                a.integer("at_seam", &mut flips.at_seam, 0..=u64::MAX)
            })?;
            *words = flips.len().checked_div(layers.len()).unwrap_or(0);
            let fits = layers.iter().all(|layer| words_for(a.t, layer) <= *words) && *words <= MAX_FLIP_WORDS;
            let is_sound = flips.is_empty() || fits && flips.len() == *words * layers.len();
            a.ensure(is_sound || a.is_patched, "the flips are not the layers'")?;
        }
        if a.is_reading() && !a.is_patched && a.version() >= 2 {
            let [(own, words), (overlays, _)] = read;
            self.set_flips(actor, &own, words);
            self.overlays.latest.flips.set(actor, &overlays);
        }
        Ok(())
    }
}
