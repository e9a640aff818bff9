//! Handles for a rig's joints.

use crate::{Bank, Result, RigId};

/// One joint of one rig, from [`Bank::joint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointId {
    pub(crate) rig: RigId,
    pub(crate) joint: u16,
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
