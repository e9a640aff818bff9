//! The game's masks.

use crate::span::Weights;
use crate::{Crowd, Error, MaskId, Result, RigId};
use throng_formats::bank::NO_PARENT;

impl Crowd {
    /// Makes a mask. A joint takes the weight of itself or its nearest listed ancestor, and otherwise 0, so
    /// `[("Spine", 1.0)]` is the upper body. `@Spine` names a humanoid rig's bone. The same weights give the same mask again.
    ///
    /// # Errors
    /// If the rig has no joint of a name, a weight is not from 0 to 1, or the crowd has 65,535 masks.
    pub fn add_mask(&mut self, rig: RigId, weights: &[(&str, f32)]) -> Result<MaskId> {
        let (t, rig) = (self.bank.tables(), rig.checked(&self.bank)?);
        let joints = t.rigs[rig as usize].joints.of(t.joints);
        let mut listed = vec![None; joints.len()];
        for &(name, weight) in weights {
            let joint = self.bank.find_joint(rig, name)? as usize;
            if !(0.0..=1.0).contains(&weight) {
                return Err(Error::argument(format_args!(
                    "the weight of `{name}` is {weight}; it must be from 0 to 1"
                )));
            }
            listed[joint] = Some(weight);
        }
        for (place, joint) in joints.iter().enumerate().filter(|(_, joint)| joint.parent != NO_PARENT) {
            listed[place] = listed[place].or(listed[usize::from(joint.parent)]);
        }
        let mask = self.span.masks.give(&Weights::new(t, rig, |joint| listed[joint].unwrap_or(0.0)));
        let too_many = || Error::argument("a crowd has 65,535 different masks at most; free some with `remove_mask`");
        mask.map(|(number, generation)| MaskId { number: number as u16, generation }).ok_or_else(too_many)
    }

    /// Undoes one [`add_mask`](Self::add_mask). Once all that gave this mask are undone, its id is refused. Clips that play
    /// with it, and commands that have been given, keep it for as long as they last. A later turn then frees its room.
    ///
    /// # Errors
    /// If the mask is another crowd's, or has been removed.
    pub fn remove_mask(&mut self, mask: MaskId) -> Result<()> {
        mask.rig(&self.span.masks)?;
        self.span.masks.remove(mask.number.into());
        Ok(())
    }
}
