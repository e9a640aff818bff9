//! Layers, masks and warps in a snapshot.

use super::{MAX_OVERLAYS, Masks, Span, Warp};
use crate::layer::{Layer, MAX_LAYERS, Timing, Watch};
use crate::snapshot::{ANY_TIME, Archive, Need, Table};
use crate::time::NEVER;
use crate::{Result, Stage};
use bytemuck::{Zeroable, cast_mut};
use std::collections::BTreeMap;
use throng_formats::bank::{Clip, MAX_JOINTS, NO_PARENT, NONE};

impl Masks {
    /// Masks keep their numbers. A joint that a patch has added takes its parent's weight.
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.repeat("masks", self.count(), u16::MAX.into(), |a, place| {
            let (t, mask) = (a.t, place as u16 + 1);
            let mut rig = self.rig(mask).unwrap_or(NONE);
            a.refer("rig", Table::RIG, &mut rig, Need::Always)?;
            let (joints, mut listed) = (t.rigs[rig as usize].joints.of(t.joints), BTreeMap::new());
            a.repeat("joints", joints.len(), MAX_JOINTS, |a, place| {
                let joint = joints.get(place).filter(|_| !a.is_reading());
                let mut weight = joint.map_or(0.0, |joint| self.weight(mask, joint.slot.into()));
                let name = a.text("name", joint.map(|joint| t.name(joint.name)))?;
                a.number("weight", &mut weight, 0.0..=1.0)?;
                listed.insert(name, weight);
                Ok(())
            })?;
            if a.is_reading() {
                let mut weights: Vec<f32> = Vec::new();
                for joint in joints {
                    let inherited = if joint.parent == NO_PARENT { 0.0 } else { weights[usize::from(joint.parent)] };
                    weights.push(listed.get(&Some(t.name(joint.name))).copied().unwrap_or(inherited));
                }
                self.add(t, rig, |joint| weights[joint], false);
            }
            Ok(())
        })
    }

    /// A mask's number, which must be 0 or one of a rig's.
    pub fn transfer_number(&self, a: &mut Archive, mask: &mut u16, rig: u32) -> Result<()> {
        a.integer("mask", mask, 0..=u16::MAX)?;
        a.ensure(*mask == 0 || self.rig(*mask) == Some(rig), "the mask is not for the rig")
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
        a.list(key, layers, (most, Layer { animation: NONE, ..Layer::zeroed() }), |a, layer| {
            layer.transfer(a)?;
            let need = if needed(layer) { Need::Always } else { Need::Never };
            a.clip_or_rest(&mut layer.clip, rig.unwrap_or(NONE), need)?;
            let own = t.clips.get(layer.clip as usize).map(|clip: &Clip| clip.rig);
            if a.is_patched && !needed(layer) && (own.is_none() || rig.is_some() && own != rig) {
                layer.clip = NONE;
                return a.integer("mask", &mut layer.mask, 0..=u16::MAX);
            }
            a.ensure(own.is_some() && (rig.is_none() || own == rig), "the clip is not for the actor's rig")?;
            self.masks.transfer_number(a, &mut layer.mask, own.unwrap_or(NONE))
        })?;
        layers.retain(|layer| layer.clip != NONE);
        let is_one_rig =
            layers.windows(2).all(|pair| t.clips[pair[0].clip as usize].rig == t.clips[pair[1].clip as usize].rig);
        a.ensure(is_one_rig && layers.is_sorted_by_key(|layer| layer.stage), "the layers do not go together")
    }

    /// What covers and moves an actor whatever drives it. `draft` is room to work in.
    pub(crate) fn transfer_extras(&mut self, a: &mut Archive, actor: u32, draft: &mut Vec<Layer>) -> Result<()> {
        self.overlays.get(actor).clone_into(draft);
        self.transfer_layers(a, "overlays", draft, None, Layer::is_live)?;
        a.ensure(draft.iter().all(|layer| layer.stage == Stage::OVERLAY), "an overlay is on another stage")?;
        self.overlays.set(actor, draft);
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
