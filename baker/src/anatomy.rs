//! Finds the hips and the feet of any creature from its skin and its rest pose, whatever its names and hierarchy.

use crate::joint_name::JointName;
use glam::DVec3;
use std::cmp::Reverse;
use throng_formats::bank::MAX_JOINTS;
use throng_formats::source::scene::{Binding, Scene};

/// A joint in this lowest share of the skeleton's height is at the ground.
const GROUND: f64 = 0.15;
/// Joints that are nearer to each other than this share of the skeleton's height are in one place.
const ONE_PLACE: f64 = 0.02;

/// The nodes of a skeleton's hips and feet, as a humanoid's bones give them.
pub struct HipsAndFeet {
    pub hips: Option<usize>,
    pub feet: Vec<usize>,
}

/// The build of a scene's skeleton, in terms of its nodes.
pub struct Anatomy {
    /// Each node's share of the skin. Without a skin it is its share of the meshes, and without meshes of the joints.
    pub loads: Vec<f64>,
    /// The share that makes up most of the model. Without a skin it takes every mesh, since any one may be a thrown
    /// sword or a sliding door.
    pub majority: f64,
    /// Every joint of every foot. Empty if it has no legs.
    pub feet: Vec<usize>,
    /// A joint in the middle of the body.
    pub trunk: Option<usize>,
    /// The trunk or an ancestor: where the legs meet it or, if they hang from elsewhere, where the body begins.
    pub hips: Option<usize>,
    /// Each node's place at rest.
    places: Vec<DVec3>,
}

impl Anatomy {
    /// The hips and the feet are looked for only if they are not `known`.
    pub fn of(scene: &Scene, known: Option<HipsAndFeet>) -> Self {
        let (loads, majority) = loads(scene);
        let places = scene.pose(None).iter().map(|node| node.translation).collect();
        let mut anatomy = Self { loads, majority, feet: Vec::new(), trunk: None, hips: None, places };
        if let Some(HipsAndFeet { hips, feet }) = known {
            return Self { feet, trunk: hips, hips, ..anatomy };
        }
        let skeleton = skeleton_nodes(scene);
        let heights = skeleton.iter().map(|&node| anatomy.places[node].dot(scene.space.up.direction()));
        let (bottom, top) = (heights.clone().fold(f64::MAX, f64::min), heights.fold(f64::MIN, f64::max));
        let survey = Survey { scene, anatomy: &anatomy, skeleton, bottom, height: top - bottom };
        let feet = survey.feet();
        let trunk = survey.trunk(&feet);
        (anatomy.hips, anatomy.trunk, anatomy.feet) = (trunk.map(|trunk| survey.hips(trunk, &feet)), trunk, feet);
        anatomy
    }

    /// For each node, whether a bone of the body leads to it. The hips and all above them move freely, as do control
    /// joints and loose limbs.
    pub fn jointed(&self, scene: &Scene) -> Vec<bool> {
        let above_hips = Vec::from_iter(self.hips.into_iter().flat_map(|hips| scene.ancestors(hips)));
        let mut jointed = vec![false; scene.nodes.len()];
        for node in scene.depth_first() {
            jointed[node] = scene.nodes[node].parent.is_some_and(|parent| {
                jointed[parent]
                    || Some(parent) == self.hips
                    || self.loads[parent] > 0.0 && !above_hips.contains(&parent)
            });
        }
        jointed
    }

    /// Each loose part of the body, such as a Rigify thigh that does not hang from the hips, and the nearest joint that
    /// it could hang from. That joint is below the hips, or in a part that comes earlier in the list.
    pub fn loose_parts(&self, scene: &Scene) -> Vec<(usize, usize)> {
        let (Some(hips), jointed) = (self.hips, self.jointed(scene)) else { return Vec::new() };
        let body = || scene.joints.iter().copied().filter(|&node| self.loads[node] > 0.0 || node == hips);
        let distance = |from: usize, to: usize| self.places[from].distance(self.places[to]);
        let side = |node: usize| JointName::new(&scene.nodes[node].name).side;

        let mut loose = Vec::from_iter(body().filter(|&node| !jointed[node] && !scene.is_within(hips, node)));
        // From the middle outwards, so that a shoulder has its place before the arm looks for it.
        loose.sort_by(|&a, &b| distance(a, hips).total_cmp(&distance(b, hips)));
        let joints_of =
            |part: usize| body().filter(move |&node| scene.is_within(node, part)).map(|node| (node, side(node)));
        let mut attached = Vec::from_iter(joints_of(hips));
        let attach = |part: usize| {
            let own_side = side(part);
            let holders =
                attached.iter().filter(|(_, side)| side.is_none() || *side == own_side).map(|&(node, _)| node);
            let holder = holders.min_by(|&a, &b| distance(a, part).total_cmp(&distance(b, part)));
            attached.extend(joints_of(part));
            (part, holder.unwrap_or(hips))
        };
        loose.into_iter().map(attach).collect()
    }
}

/// The nodes that may be bones. A file with no skin may call only its keyed nodes joints, so then the others count too,
/// apart from those that stand alone, as a camera does.
pub fn skeleton_nodes(scene: &Scene) -> Vec<usize> {
    if !scene.skins.is_empty() || scene.nodes.len() > 2 * MAX_JOINTS {
        return scene.joints.clone();
    }
    let mut is_bone = vec![false; scene.nodes.len()];
    for (index, node) in scene.nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        is_bone[parent] = true;
        is_bone[index] |= scene.nodes[parent].parent.is_some() || scene.joints.contains(&parent);
    }
    scene.joints.iter().for_each(|&joint| is_bone[joint] = false);
    scene.joints.iter().copied().chain((0..is_bone.len()).filter(|&node| is_bone[node])).collect()
}

/// The distance from the least of some heights to the greatest, or 0 if there are none.
pub fn span(heights: impl Iterator<Item = f64>) -> f64 {
    let (bottom, top) = heights.fold((f64::MAX, f64::MIN), |(bottom, top), at| (bottom.min(at), top.max(at)));
    (top - bottom).max(0.0)
}

/// [`Anatomy::loads`] and [`Anatomy::majority`].
fn loads(scene: &Scene) -> (Vec<f64>, f64) {
    let (mut loads, mut total) = (vec![0.0; scene.nodes.len()], 0.0);
    let mut add = |node: Option<usize>, load: f64| {
        total += load;
        node.into_iter().for_each(|node| loads[node] += load);
    };
    let is_skinned = scene.has_skinned_mesh();
    for mesh in &scene.meshes {
        match mesh.binding {
            Binding::Skinned { skin, .. } => {
                let pulls = mesh.vertices.iter().flat_map(|vertex| vertex.joints.into_iter().zip(vertex.weights));
                for (entry, weight) in pulls.filter(|&(_, weight)| weight > 0.0) {
                    add(scene.skins[skin].joints[usize::from(entry)].node, weight.into());
                }
            }
            Binding::Rigid { node } if !is_skinned => add(node, 1.0),
            Binding::Rigid { .. } => {}
        }
    }
    if scene.meshes.is_empty() {
        scene.joints.iter().for_each(|&joint| add(Some(joint), 1.0));
    }
    loads.iter_mut().filter(|load| **load > 0.0).for_each(|load| *load /= total);
    (loads, if is_skinned || scene.meshes.is_empty() { 0.5 } else { 1.0 - 1e-9 })
}

/// A skeleton at rest, as it is being looked over.
struct Survey<'a> {
    scene: &'a Scene,
    anatomy: &'a Anatomy,
    skeleton: Vec<usize>,
    /// The height of its lowest joint.
    bottom: f64,
    /// From there to its highest.
    height: f64,
}

impl Survey<'_> {
    fn is_low(&self, node: usize) -> bool {
        self.anatomy.places[node].dot(self.scene.space.up.direction()) - self.bottom < GROUND * self.height - 1e-9
    }

    fn is_loaded(&self, node: usize) -> bool {
        self.anatomy.loads[node] > 0.0
    }

    /// For each node, the sum of `values` over it and all below it.
    fn sums(&self, mut values: Vec<f64>) -> Vec<f64> {
        for node in self.scene.depth_first().into_iter().rev() {
            if let Some(parent) = self.scene.nodes[node].parent {
                values[parent] += values[node];
            }
        }
        values
    }

    /// For each node, how many of `nodes` it is or has below it.
    fn counts(&self, nodes: impl Iterator<Item = usize>) -> Vec<f64> {
        let mut marks = vec![0.0; self.scene.nodes.len()];
        nodes.for_each(|node| marks[node] = 1.0);
        self.sums(marks)
    }

    /// A foot is at the ground with nothing high below it, which rules out a root. It hangs from a leg or else moves
    /// skin, which rules out an IK target.
    fn feet(&self) -> Vec<usize> {
        let high = self.counts(self.skeleton.iter().copied().filter(|&node| !self.is_low(node)));
        let grounded = Vec::from_iter(self.skeleton.iter().copied().filter(|&node| high[node] == 0.0));
        let has_a_leg = |node: usize| self.scene.ancestors(node).filter(|&above| !self.is_low(above)).nth(1).is_some();
        let moves_skin = |node: usize| self.is_loaded(node) && self.scene.has_skinned_mesh();
        let tests: [&dyn Fn(usize) -> bool; 3] = [&|node| has_a_leg(node) && moves_skin(node), &has_a_leg, &moves_skin];
        let found = tests.map(|test| Vec::from_iter(grounded.iter().copied().filter(|&node| test(node))));
        found.into_iter().find(|feet| feet.len() >= 2).unwrap_or_default()
    }

    /// The joint that is nearest to the middle, above the feet and in no leg. Without legs, it is the deepest that
    /// carries most of the model, if any does.
    fn trunk(&self, feet: &[usize]) -> Option<usize> {
        let (places, up) = (&self.anatomy.places, self.scene.space.up.direction());
        let carried = self.sums(self.anatomy.loads.clone());
        let carrier = self.scene.depth_first().into_iter().rfind(|&node| carried[node] > self.anatomy.majority);
        if feet.is_empty()
            && carrier.is_some_and(|node| self.scene.line(node).any(|at| self.scene.joints.contains(&at)))
        {
            return carrier;
        }
        let base = if feet.is_empty() { &self.skeleton } else { feet };
        let centre = base.iter().map(|&node| places[node]).sum::<DVec3>() / base.len() as f64;
        let middle = centre.reject_from_normalized(up) + up * (self.bottom + 0.6 * self.height);
        let feet_below = self.counts(feet.iter().copied());
        let is_in_a_leg = |node: usize| feet_below[node] > 0.0 && feet_below[node] < feet.len() as f64;
        // With no skin to tell a control joint from a bone, the trunk is sought where the legs meet, or below.
        let fork = self.fork(feet).filter(|_| !self.scene.has_skinned_mesh());
        let rank = |&node: &usize| {
            let steps = (places[node].distance(middle) / (ONE_PLACE * self.height)).round() as u64;
            let is_bare = self.scene.has_skinned_mesh() && !self.is_loaded(node);
            let is_apart = fork.is_some_and(|fork| !self.scene.is_within(node, fork));
            (is_bare || is_apart, is_in_a_leg(node), steps, Reverse(carried[node].to_bits()))
        };
        self.skeleton.iter().copied().min_by_key(rank)
    }

    /// The deepest joint that all the feet hang from, unless it is a root on the ground.
    fn fork(&self, feet: &[usize]) -> Option<usize> {
        let feet_below = self.counts(feet.iter().copied());
        let fork = self.scene.ancestors(*feet.first()?).find(|&node| feet_below[node] == feet.len() as f64);
        fork.filter(|&node| !self.is_low(node) && self.skeleton.contains(&node))
    }

    fn hips(&self, trunk: usize, feet: &[usize]) -> usize {
        let line = Vec::from_iter(self.scene.line(trunk));
        let fork = self.fork(feet).filter(|fork| line.contains(fork));
        // Without legs, a joint at the ground that moves skin is a base that the rest stands on, as a turret's is.
        let is_base = |node: usize| feet.is_empty() && !self.scene.meshes.is_empty() && self.is_loaded(node);
        let first = line.iter().rfind(|&&node| is_base(node) || self.is_loaded(node) && !self.is_low(node));
        fork.or(first.copied()).unwrap_or(trunk)
    }
}
