//! What is known of one file's skeleton when it is compared with another's.

use super::build_rig::spread;
use super::model_file::ModelFile;
use super::node_names::NodeNames;
use crate::anatomy::{Anatomy, skeleton_nodes};
use crate::humanoid::{Humanoid, Overrides, map_bones};
use glam::{DAffine3, DVec3};
use std::sync::OnceLock;
use throng_formats::source::scene::Scene;

/// A scene, with the facts about its nodes that are worked out once and used for every comparison.
pub struct Skeleton<'a> {
    pub scene: &'a Scene,
    /// Each node at rest, in model space.
    pub rest: Vec<DAffine3>,
    /// The diagonal of the box around its joints at rest.
    pub size: f64,
    pub names: NodeNames,
    pub anatomy: Anatomy,
    /// As [`Anatomy::jointed`] and [`Anatomy::loose_parts`] give them.
    pub jointed: Vec<bool>,
    pub loose_parts: Vec<(usize, usize)>,
    /// For each node, the furthest that any take moves it from its rest, as a share of the longer translation.
    pub slides: Vec<f64>,
    /// For each node, whether it is one of the [`skeleton_nodes`].
    pub is_bone: Vec<bool>,
    /// For each node, whether any take has keys for it.
    pub is_keyed: Vec<bool>,
    humanoid: OnceLock<Option<Humanoid>>,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a ModelFile) -> Self {
        let (scene, anatomy) =
            (&model.scene, Anatomy::of(&model.scene, model.humanoid.as_ref().map(Humanoid::hips_and_feet)));
        let (rest, jointed, loose_parts) = (scene.pose(None), anatomy.jointed(scene), anatomy.loose_parts(scene));
        let mut slides = vec![0.0; scene.nodes.len()];
        let mut is_keyed = vec![false; scene.nodes.len()];
        for track in scene.takes.iter().flat_map(|take| &take.tracks) {
            is_keyed[track.node] = true;
            let rest = scene.nodes[track.node].rest.translation;
            let slide = |key: &DVec3| key.distance(rest) / key.length().max(rest.length()).max(f64::MIN_POSITIVE);
            let keys = track.translation.iter().flat_map(|curve| &curve.values);
            slides[track.node] = keys.map(slide).fold(slides[track.node], f64::max);
        }
        let mut is_bone = vec![false; scene.nodes.len()];
        skeleton_nodes(scene).into_iter().for_each(|node| is_bone[node] = true);
        let humanoid = model.humanoid.clone().map_or_else(OnceLock::new, |bones| Some(bones).into());
        let (size, names) = (spread(scene, &rest), NodeNames::of(scene));
        Self { scene, size, rest, names, anatomy, jointed, loose_parts, slides, is_bone, is_keyed, humanoid }
    }

    /// Its bones if it is built like a human, whatever its `rigType`.
    pub fn humanoid(&self) -> Option<&Humanoid> {
        self.humanoid.get_or_init(|| map_bones(self.scene, &Overrides::new()).ok()).as_ref()
    }

    pub fn bone_count(&self) -> usize {
        self.is_bone.iter().filter(|&&is_bone| is_bone).count()
    }

    /// A node's nearest ancestor that is no mere helper.
    pub fn bone_above(&self, node: usize) -> Option<usize> {
        self.scene.ancestors(node).find(|&above| self.is_bone[above])
    }

    /// The nodes that move its skin or, if it has none, its meshes.
    pub fn loaded(&self) -> impl Iterator<Item = usize> {
        (0..self.scene.nodes.len()).filter(|&node| self.anatomy.loads[node] > 0.0)
    }

    /// From one node to another at rest, in model space.
    pub fn offset(&self, from: usize, to: usize) -> DVec3 {
        self.rest[to].translation - self.rest[from].translation
    }

    /// A node's height at rest.
    pub fn height(&self, node: usize) -> f64 {
        self.rest[node].translation.dot(self.scene.space.up.direction())
    }

    /// Whether a node is named for the left or the right.
    pub fn has_side(&self, node: usize) -> bool {
        self.names.parsed[node].side.is_some()
    }
}
