//! Finds which joint of a rig is which bone of a human body.

pub mod bones;
#[cfg(test)]
mod tests;

use crate::joint_name::JointName;
use bones::{BONES, Need};
use std::collections::BTreeMap;
use throng_formats::source::scene::Scene;

/// The node of each bone that a rig has, which includes all the required ones.
#[derive(Clone, Debug)]
pub struct Humanoid(BTreeMap<&'static str, usize>);

/// The node that the settings give a bone, or `None` to leave the bone out.
pub type Overrides = BTreeMap<&'static str, Option<usize>>;

impl Humanoid {
    /// The error says which bones are missing or out of place.
    pub fn map(scene: &Scene, overrides: &Overrides) -> Result<Self, String> {
        let joints = candidates(scene);
        let find = |side, aliases: &[&str]| {
            let fits = |name: &JointName| name.side == side && aliases.contains(&name.part.as_str());
            joints.iter().find(|(_, name)| fits(name)).map(|&(node, _)| node)
        };
        let mut found = Self(BTreeMap::new());
        for bone in BONES.iter() {
            let aliases: Vec<&str> = bone.aliases.iter().map(String::as_str).collect();
            found.set(&bone.name, find(bone.side, &aliases));
        }
        // Rigify numbers one chain from the hips to the head.
        if let (None, Some(hips), Some(head)) = (found.get("Hips"), find(None, &["spine"]), find(None, &["spine006"])) {
            found.0.extend([("Hips", hips), ("Head", head)]);
            found.set("Neck", find(None, &["spine004"]));
        }
        found.lay_over(overrides);
        found.map_spine(scene, &joints, overrides);
        found.lay_over(overrides);
        found.check(scene).map(|()| found)
    }

    pub fn get(&self, bone: &str) -> Option<usize> {
        self.0.get(bone).copied()
    }

    /// The node of a required bone.
    pub fn node(&self, bone: &str) -> usize {
        self.0[bone]
    }

    pub fn bones(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.0.iter().map(|(&bone, &node)| (bone, node))
    }

    fn set(&mut self, bone: &'static str, node: Option<usize>) {
        match node {
            Some(node) => self.0.insert(bone, node),
            None => self.0.remove(bone),
        };
    }

    /// A joint that the settings give to one bone is no longer any other's.
    fn lay_over(&mut self, overrides: &Overrides) {
        self.0.retain(|_, node| !overrides.values().any(|given| *given == Some(*node)));
        overrides.iter().for_each(|(bone, node)| self.set(bone, *node));
    }

    fn map_spine(&mut self, scene: &Scene, joints: &[(usize, JointName)], overrides: &Overrides) {
        let (Some(hips), Some(head)) = (self.get("Hips"), self.get("Head")) else { return };
        let between = scene.ancestors(head).take_while(|&node| node != hips);
        let mut path: Vec<_> = between.filter_map(|node| joints.iter().find(|(joint, _)| *joint == node)).collect();
        path.reverse();
        let given = overrides.get("Neck").copied().flatten().or(self.get("Neck"));
        let neck =
            path.iter().position(|(node, name)| given.map_or(name.part.starts_with("neck"), |neck| neck == *node));
        let back = &path[..neck.unwrap_or(path.len())];
        self.set("Neck", neck.map(|at| path[at].0));
        for (bone, least, at) in
            [("Spine", 1, 0), ("Chest", 2, back.len() / 2), ("UpperChest", 3, back.len().max(1) - 1)]
        {
            self.set(bone, (back.len() >= least).then(|| back[at].0));
        }
    }

    fn check(&self, scene: &Scene) -> Result<(), String> {
        let required = || BONES.iter().filter(|bone| matches!(bone.need, Need::Required(_)));
        let missing: Vec<&str> = required().map(|bone| &*bone.name).filter(|bone| self.get(bone).is_none()).collect();
        if !missing.is_empty() {
            return Err(format!("no joint is found for {}", missing.join(", ")));
        }
        let show = |bone: &str| format!("{bone} (`{}`)", scene.nodes[self.node(bone)].name);
        let mut faults = Vec::new();
        for bone in required() {
            if let Need::Required(Some(above)) = &bone.need
                && !scene.ancestors(self.node(&bone.name)).any(|node| node == self.node(above))
            {
                faults.push(format!("{} does not lie below {}", show(&bone.name), show(above)));
            }
        }
        let mut owners = BTreeMap::new();
        for (bone, node) in self.bones() {
            faults.extend(owners.insert(node, bone).map(|other| format!("{} is also {other}", show(bone))));
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join(", and ")) }
    }
}

/// The joints that may be bones, the shallowest first.
fn candidates(scene: &Scene) -> Vec<(usize, JointName)> {
    let name = |node: usize| scene.nodes[node].name.as_str();
    // Beside the joints that deform, Rigify exports the ones that it built them from.
    let rigify = scene.joints.iter().any(|&node| name(node).starts_with("DEF-"));
    let scaffold = |node| rigify && ["ORG-", "MCH-"].iter().any(|prefix| name(node).starts_with(prefix));
    let mut joints: Vec<usize> = scene.joints.iter().copied().filter(|&node| !scaffold(node)).collect();
    joints.sort_by_cached_key(|&node| scene.ancestors(node).count());
    joints.into_iter().map(|node| (node, JointName::new(name(node)))).collect()
}
