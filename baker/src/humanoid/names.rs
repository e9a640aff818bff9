//! Finds a humanoid's bones by the names of its joints.

use super::bones::BONES;
use super::{bone_map::Humanoid, candidates::Candidates};
use crate::joint_name::{JointName, Side};

/// The bones whose names are known, apart from the spine. Of several joints that fit, the shallowest wins.
pub(super) fn find(candidates: &Candidates) -> Humanoid {
    let mut found = Humanoid::default();
    for bone in BONES.iter() {
        found.set(&bone.name, free_joint(candidates, &found, bone.side, &bone.aliases));
    }
    // From the tips inwards, so that a `Shoulder` is the upper arm unless that has another name.
    for bone in BONES.iter().rev() {
        let joint = found.get(&bone.name).or_else(|| free_joint(candidates, &found, bone.side, &bone.fallbacks));
        found.set(&bone.name, joint);
    }
    // Rigify numbers one chain from the hips to the head.
    let chain = ["spine", "spine004", "spine006"].map(|name| free_joint(candidates, &found, None, &[name]));
    if let (None, [Some(hips), neck, Some(head)]) = (found.get("Hips"), chain) {
        found.0.extend([("Hips", hips), ("Head", head)]);
        found.set("Neck", neck);
    }
    found
}

/// The first joint that has this side and one of these names, and that is no bone yet.
fn free_joint(
    candidates: &Candidates,
    found: &Humanoid,
    side: Option<Side>,
    names: &[impl AsRef<str>],
) -> Option<usize> {
    let fits = |name: &JointName| {
        name.side == side && name.readings().any(|reading| names.iter().any(|known| known.as_ref() == reading))
    };
    let is_free = |node: usize| found.bones().all(|(_, taken)| taken != node);
    candidates.joints.iter().find(|(node, name)| fits(name) && is_free(*node)).map(|&(node, _)| node)
}
