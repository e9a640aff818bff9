//! Handles for a rig's joints.

use crate::{Bank, Error, ErrorKind, Result, RigId};

/// One joint of one rig, from [`Bank::joint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointId {
    pub(crate) rig: RigId,
    pub(crate) joint: u16,
}

impl JointId {
    /// Its rig.
    pub fn rig(self) -> RigId {
        self.rig
    }

    /// Its place among its rig's joints, parents first.
    pub fn index(self) -> usize {
        self.joint.into()
    }

    /// Its number, if it is one of the bank's.
    pub(crate) fn checked(self, bank: &Bank) -> Result<u16> {
        let count = bank.tables().rigs[self.rig.checked(bank)? as usize].joints.len;
        let foreign = || Error::new(ErrorKind::ForeignHandle, "the joint is another bank's; look it up in this one");
        Some(self.joint).filter(|&joint| u32::from(joint) < count).ok_or_else(foreign)
    }
}

impl Bank {
    /// Finds a rig's joint by its own name, or by a humanoid bone's after an `@`, as in `@LeftHand`.
    ///
    /// # Errors
    /// If the rig has no such joint, or is another bank's.
    pub fn joint(&self, rig: RigId, name: &str) -> Result<JointId> {
        Ok(JointId { rig, joint: self.find_joint(rig.checked(self)?, name)? as u16 })
    }

    /// The name that a joint has in its rig.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn joint_name(&self, joint: JointId) -> Result<&str> {
        let t = self.tables();
        Ok(t.name(t.rigs[joint.rig.checked(self)? as usize].joints.of(t.joints)[usize::from(joint.joint)].name))
    }

    pub(crate) fn find_joints(&self, rig: RigId, names: &[&str]) -> Result<Vec<u32>> {
        names.iter().map(|name| self.find_joint(rig.checked(self)?, name)).collect()
    }

    pub(crate) fn find_limb(&self, rig: RigId, names: [&str; 3]) -> Result<[u32; 3]> {
        self.find_joints(rig, &names).map(|joints| [joints[0], joints[1], joints[2]])
    }
}
