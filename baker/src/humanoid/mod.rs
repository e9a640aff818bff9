//! Finds which joint of a rig is which bone of a human body.
//!
//! The settings come first, and then the joints' [`names`]. Where those leave the hips, the head or a limb open, or
//! give a body that does not hold together, the [`shape`] of the rest pose decides. The spine is whatever lies between
//! the hips and the neck.

mod bone_map;
pub mod bones;
mod candidates;
mod names;
mod shape;
#[cfg(test)]
mod tests;

pub use bone_map::{Humanoid, Overrides};

use crate::joint_name::JointName;
use bones::{BONES, Bone};
use candidates::Candidates;
use std::collections::BTreeMap;
use throng_formats::source::scene::Scene;

/// The required bones that are found together, by name or else by shape.
const GROUPS: [&[&str]; 6] = [
    &["Hips"],
    &["Head"],
    &["LeftUpperArm", "LeftLowerArm", "LeftHand"],
    &["RightUpperArm", "RightLowerArm", "RightHand"],
    &["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"],
    &["RightUpperLeg", "RightLowerLeg", "RightFoot"],
];

/// Finds a scene's bones. The error says which bones are missing or out of place.
pub fn map_bones(scene: &Scene, overrides: &Overrides) -> Result<Humanoid, String> {
    let candidates = Candidates::of(scene);
    let mut named = names::find(&candidates);
    named.lay_over(overrides);
    let fault = match named.clone().finish(&candidates, overrides) {
        Ok(found) => return Ok(found),
        Err(fault) => fault,
    };
    let Some(shaped) = shape::find(&candidates, &named)? else { return Err(fault) };
    let is_open = |group: &&[&str]| group.iter().any(|bone| named.get(bone).is_none());
    let by_shape = |groups: &[&[&'static str]]| {
        let mut found = named.clone();
        found.lay_over(&groups.concat().into_iter().map(|bone| (bone, shaped.get(bone))).collect());
        let is_new = |&(bone, node): &(&str, usize)| found.bones().all(|known| known.0 != bone && known.1 != node);
        found.0.append(&mut shaped.bones().filter(is_new).collect());
        found.finish(&candidates, overrides)
    };
    let open = Vec::from_iter(GROUPS.into_iter().filter(is_open));
    by_shape(&open).or_else(|fault| by_shape(&GROUPS).map_err(|_| fault))
}

impl Humanoid {
    /// Adds the spine, and checks the whole.
    fn finish(mut self, candidates: &Candidates, overrides: &Overrides) -> Result<Self, String> {
        self.lay_over(overrides);
        self.map_spine(candidates);
        self.lay_over(overrides);
        self.check(candidates).map(|()| self)
    }

    fn map_spine(&mut self, candidates: &Candidates) {
        let (Some(hips), Some(head)) = (self.get("Hips"), self.get("Head")) else { return };
        let is_between = |node: usize, name: &JointName| {
            if candidates.scene.is_below(head, hips) {
                return candidates.scene.is_below(head, node) && candidates.scene.is_below(node, hips);
            }
            let is_of_the_back = ["spine", "chest", "neck"].iter().any(|word| name.part().contains(word));
            let heights = [hips, node, head].map(|node| candidates.height(node));
            name.side.is_none()
                && (is_of_the_back || candidates.scene.is_below(head, node))
                && heights.is_sorted_by(|a, b| a < b)
        };
        let mut path = Vec::from_iter(candidates.joints.iter().filter(|(node, name)| is_between(*node, name)));
        if !candidates.scene.is_below(head, hips) {
            path.sort_by(|a, b| candidates.height(a.0).total_cmp(&candidates.height(b.0)));
        }
        let is_neck = |(node, name): &&(usize, JointName)| {
            self.get("Neck").map_or_else(|| name.part().starts_with("neck"), |neck| neck == *node)
        };
        let neck = path.iter().position(is_neck);
        let back = &path[..neck.unwrap_or(path.len())];
        self.set("Neck", neck.map(|at| path[at].0));
        for (bone, least, at) in
            [("Spine", 1, 0), ("Chest", 2, back.len() / 2), ("UpperChest", 3, back.len().max(1) - 1)]
        {
            self.set(bone, (back.len() >= least).then(|| back[at].0));
        }
    }

    fn check(&self, candidates: &Candidates) -> Result<(), String> {
        let required = || BONES.iter().filter(|bone| bone.is_required);
        let missing: Vec<&str> = required().map(|bone| &*bone.name).filter(|bone| self.get(bone).is_none()).collect();
        if !missing.is_empty() {
            return Err(format!("no joint is found for {}", missing.join(", ")));
        }
        let show = |bone: &str| format!("{bone} (`{}`)", candidates.scene.nodes[self.node(bone)].name);
        let mut faults = Vec::new();
        for bone in required() {
            if let Some(above) = bone.ancestors().find(|above| above.is_required)
                && !self.can_follow(candidates, bone, above)
            {
                faults.push(format!("{} does not lie below {}", show(&bone.name), show(&above.name)));
            }
        }
        let mut owners = BTreeMap::new();
        for (bone, node) in self.bones() {
            faults.extend(owners.insert(node, bone).map(|other| format!("{} is also {other}", show(bone))));
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join(", and ")) }
    }

    /// Whether a bone hangs from the one `above` it, or else hangs loose in a place of its own and from no other limb.
    fn can_follow(&self, candidates: &Candidates, bone: &Bone, above: &Bone) -> bool {
        let (node, upper) = (self.node(&bone.name), self.node(&above.name));
        let is_of_another_limb =
            |other: &&Bone| other.side.is_some() && bone.ancestors().all(|own| own.name != other.name);
        let mut other_limbs = BONES.iter().filter(is_of_another_limb).filter_map(|other| self.get(&other.name));
        candidates.scene.is_below(node, upper)
            || candidates.places[node] != candidates.places[upper]
                && !candidates.scene.is_below(upper, node)
                && !other_limbs.any(|other| candidates.scene.is_below(node, other))
    }
}
