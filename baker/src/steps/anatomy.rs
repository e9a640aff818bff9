//! Finds the joint that is a rig's body, whose movement is the actor's.

use super::build_rig::Rig;
use super::motion::Motion;
use super::plan_clips::ClipPlan;
use crate::settings::RootParts;
use glam::DAffine3;
use std::collections::HashMap;
use throng_formats::source::scene::{Binding, Scene, UpAxis};

/// A body that ends nearer to its start than this share of the rig's size is in place: 5 cm in 2 m.
const LEAST_TRAVEL: f64 = 0.025;

/// What is known of a rig's anatomy, as joints of the rig.
pub struct Anatomy {
    /// The joints that could be the body, shallowest first. For a humanoid, only its hips.
    pub bodies: Vec<usize>,
    /// The lowest of these gives the height. With none, the body does.
    pub feet: Vec<usize>,
}

impl Anatomy {
    /// For a rig of no known kind. A body carries most of the skin, or else every mesh, or else most of the joints: a
    /// thrown sword or a sliding door does not move the actor.
    pub fn generic(scene: &Scene, rig: &Rig) -> Self {
        let (mut skinned, mut rigid) = (Vec::new(), Vec::new());
        for mesh in &scene.meshes {
            match mesh.binding {
                Binding::Skinned { skin, .. } => {
                    let palette = rig.palette(&scene.skins[skin]);
                    let entries = mesh.vertices.iter().flat_map(|vertex| vertex.joints.into_iter().zip(vertex.weights));
                    let pulls = entries.filter(|&(_, weight)| weight > 0.0);
                    skinned.extend(pulls.map(|(entry, weight)| (Some(palette[usize::from(entry)].0), weight.into())));
                }
                Binding::Rigid { node } => rigid.push((rig.anchor(node).joint, 1.0)),
            }
        }
        let (loads, share): (Vec<(Option<usize>, f64)>, f64) = match (skinned.is_empty(), rigid.is_empty()) {
            (false, _) => (skinned, 0.5),
            (true, false) => (rigid, 1.0 - 1e-9),
            (true, true) => ((0..rig.joints.len()).map(|joint| (Some(joint), 1.0)).collect(), 0.5),
        };
        let total: f64 = loads.iter().map(|(_, load)| load).sum();
        let mut carried = vec![0.0; rig.joints.len()];
        loads.iter().filter_map(|&(joint, load)| Some((joint?, load))).for_each(|(joint, load)| carried[joint] += load);
        for (at, joint) in rig.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                carried[parent] += carried[at];
            }
        }
        Self { bodies: (0..carried.len()).filter(|&joint| carried[joint] > share * total).collect(), feet: Vec::new() }
    }

    /// For each file with a take that travels, the shallowest joint at or above the body that does so in any of them.
    /// Where artists move a root for a dodge, a take that leaves it alone is meant to play in place, whatever the hips do.
    pub fn carriers<'a>(&self, scene: &Scene, rig: &Rig, plans: &[ClipPlan<'a>]) -> HashMap<&'a str, usize> {
        let mut carriers = HashMap::new();
        for plan in plans.iter().filter(|plan| plan.root != RootParts::NONE) {
            let motion = Motion::new(scene, rig, plan.take, None);
            let [first, last] = [0.0, plan.take.duration].map(|time| motion.model_space(time));
            let chain = self.bodies.last().into_iter().flat_map(|&body| rig.line(body));
            if let Some(joint) = chain.filter(|&at| is_travel(&first[at], &last[at], scene.space.up, rig)).last() {
                carriers.entry(plan.file).and_modify(|known: &mut usize| *known = joint.min(*known)).or_insert(joint);
            }
        }
        carriers
    }
}

pub fn is_travel(first: &DAffine3, last: &DAffine3, up: UpAxis, rig: &Rig) -> bool {
    (last.translation - first.translation).reject_from_normalized(up.direction()).length() > LEAST_TRAVEL * rig.size
}
