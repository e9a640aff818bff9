//! Masks: a weight for each joint of a rig.

use crate::span::Weights;
use crate::{Crowd, Error, ErrorKind, Result, RigId};
use throng_formats::bank::NO_PARENT;

/// A weight for each joint of a rig, from [`Crowd::add_mask`]. It lasts until [`Crowd::remove_mask`], and holds in its
/// crowd's clones and snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId {
    number: u16,
    /// How many masks have had the number before it.
    generation: u32,
}

impl MaskId {
    /// For the C interface, and not promised to stay: as a bank's handles have.
    #[doc(hidden)]
    pub fn to_parts(self) -> [u32; 2] {
        [self.generation, self.number.into()]
    }

    /// For the C interface, and not promised to stay.
    #[doc(hidden)]
    pub fn from_parts([generation, number]: [u32; 2]) -> Option<Self> {
        Some(Self { number: number.try_into().ok()?, generation })
    }

    /// Its rig, if it is one of the crowd's.
    fn rig(self, crowd: &Crowd) -> Result<u32> {
        let rig = crowd.span.masks.rig_of_given(self.number.into(), self.generation);
        rig.ok_or_else(|| Error::new(ErrorKind::ForeignHandle, "the mask is another crowd's, or was removed"))
    }

    /// What a command stores, if the mask is one of the crowd's and fits the rig.
    pub(super) fn checked(self, crowd: &Crowd, rig: u32) -> Result<u16> {
        if self.rig(crowd)? != rig {
            return Err(Error::new(ErrorKind::WrongRig, "the mask was made for another rig"));
        }
        Ok(self.number)
    }
}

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
        mask.rig(self)?;
        self.span.masks.remove(mask.number.into());
        Ok(())
    }
}
