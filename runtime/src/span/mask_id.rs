//! Masks: a weight for each joint of a rig.

use super::Masks;
use crate::{Error, ErrorKind, Result};

/// A weight for each joint of a rig, from [`Crowd::add_mask`](crate::Crowd::add_mask). It lasts until [`Crowd::remove_mask`](crate::Crowd::remove_mask), and holds in its
/// crowd's clones and snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId {
    pub(crate) number: u16,
    /// How many masks have had the number before it.
    pub(crate) generation: u32,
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
    pub(crate) fn rig(self, masks: &Masks) -> Result<u32> {
        let rig = masks.rig_of_given(self.number.into(), self.generation);
        rig.ok_or_else(|| Error::new(ErrorKind::ForeignHandle, "the mask is another crowd's, or was removed"))
    }

    /// What a command stores, if the mask is one of the crowd's and fits the rig.
    pub(crate) fn checked(self, masks: &Masks, rig: u32) -> Result<u16> {
        if self.rig(masks)? != rig {
            return Err(Error::new(ErrorKind::WrongRig, "the mask was made for another rig"));
        }
        Ok(self.number)
    }
}
