//! The joints among which a humanoid's bones are looked for.

use crate::anatomy::skeleton_nodes;
use crate::joint_name::{Affixes, JointName};
use glam::DVec3;
use throng_formats::source::scene::Scene;

/// A rig with this many joints called `DEF-…` is Rigify's, and its other joints are controls.
const RIGIFY_JOINTS: usize = 10;

/// The joints of a scene that may be bones.
pub struct Candidates<'a> {
    pub scene: &'a Scene,
    /// Each joint's node and parsed name, the shallowest first.
    pub joints: Vec<(usize, JointName)>,
    /// Each node's place at rest.
    pub places: Vec<DVec3>,
}

impl<'a> Candidates<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let name = |node: usize| scene.nodes[node].name.as_str();
        let mut nodes = skeleton_nodes(scene);
        let deforming = Vec::from_iter(nodes.iter().copied().filter(|&node| name(node).contains("DEF-")));
        if deforming.len() >= RIGIFY_JOINTS {
            nodes = deforming;
        }
        nodes.sort_by_cached_key(|&node| scene.ancestors(node).count());
        let affixes = Affixes::of(nodes.iter().map(|&node| name(node)));
        let joints = nodes.into_iter().map(|node| (node, affixes.read(name(node)))).collect();
        Self { scene, joints, places: scene.pose(None).iter().map(|node| node.translation).collect() }
    }

    pub fn name(&self, node: usize) -> Option<&JointName> {
        self.joints.iter().find(|(joint, _)| *joint == node).map(|(_, name)| name)
    }

    pub fn height(&self, node: usize) -> f64 {
        self.places[node].dot(self.scene.space.up.direction())
    }
}
