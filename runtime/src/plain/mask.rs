//! Masks: a weight for each joint of a rig.

use crate::{Crowd, Error, ErrorKind, Result, RigId};
use throng_formats::bank::NO_PARENT;

/// A weight for each joint of a rig, from [`Crowd::add_mask`]. It lasts as long as its crowd, and holds in
/// that crowd's clones and snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId(u16);

impl MaskId {
    /// For the C interface, and not promised to stay: as a bank's handles have.
    #[doc(hidden)]
    pub fn to_parts(self) -> [u32; 2] {
        [0, self.0.into()]
    }

    /// For the C interface, and not promised to stay.
    #[doc(hidden)]
    pub fn from_parts([tag, number]: [u32; 2]) -> Option<Self> {
        number.try_into().ok().filter(|_| tag == 0).map(Self)
    }

    /// What a layer stores, if the mask is one of the crowd's and fits the rig.
    pub(super) fn checked(self, crowd: &Crowd, rig: u32) -> Result<u16> {
        match crowd.span.masks.rig(self.0) {
            None => Err(Error::new(ErrorKind::ForeignHandle, "the mask is another crowd's")),
            Some(own) if own != rig => Err(Error::new(ErrorKind::WrongRig, "the mask was made for another rig")),
            Some(_) => Ok(self.0),
        }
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
        let mask = self.span.masks.intern(t, rig, |joint| listed[joint].unwrap_or(0.0));
        mask.map(MaskId).ok_or_else(|| Error::argument("a crowd has 65,535 different masks at most"))
    }
}
