//! Gives prop points the scale that a prop needs, and puts a prop's vertices into the space of its point.
//!
//! Exporters write a change of units as a scale: Blender's FBX has 100 on each object, and a Mixamo armature has 0.01. The
//! skin makes up for it, but a sword from another file would not. So a prop point does not have that scale. What an
//! artist gave to a bone or to the point itself stays, as does whatever a clip does to them.

use super::build_rig::{Rig, inverse};
use super::model_file::{Looks, ModelFile};
use crate::Space;
use glam::{DAffine3, DVec3};
use throng_formats::source::scene::Scene;

/// A scale at the top of a skeleton that is further than this factor from 1 is a change of units.
const PLAUSIBLE: f64 = 8.0;

/// The prop points of one rig.
pub struct Sockets<'a> {
    pub scene: &'a Scene,
    pub rig: &'a Rig,
    looks: Looks,
    rest: Vec<DAffine3>,
    /// For each node, the scale that it has from a change of units.
    units: Vec<f64>,
    /// For each node, the nearest of the scene's joints at or above it.
    joints: Vec<Option<usize>>,
}

impl<'a> Sockets<'a> {
    pub fn new(model: &'a ModelFile, rig: &'a Rig, looks: Looks, space: Space) -> Self {
        let scene = &model.scene;
        let (rest, count) = (scene.pose(None), scene.nodes.len());
        let (mut units, mut joints) = (vec![1.0; count], vec![None; count]);
        scene.joints.iter().for_each(|&joint| joints[joint] = Some(joint));
        // In the source's own space, a game that places its own props expects the file's numbers.
        let is_converted = space == Space::Gltf || looks == Looks::FromActors;
        for index in scene.depth_first() {
            let node = &scene.nodes[index];
            let joint_above = node.parent.and_then(|parent| joints[parent]);
            joints[index] = joints[index].or(joint_above);
            let (above, own) = (node.parent.map_or(1.0, |parent| scale(&rest[parent])), scale(&node.rest.matrix()));
            units[index] = match joint_above {
                _ if !is_converted => 1.0,
                // Every node of a rigid hierarchy is an object, and an exporter may put the change on any of them.
                Some(joint) if !model.is_rigid_hierarchy => units[joint],
                _ if (1.0 / PLAUSIBLE..PLAUSIBLE).contains(&own) => above,
                _ => above * own,
            };
        }
        Self { scene, rig, looks, rest, units, joints }
    }

    /// A point's offset from its node, without the scale of a change of units.
    pub fn unit_scale(&self, node: Option<usize>, offset: DAffine3) -> DAffine3 {
        let Some(node) = node else { return offset };
        let (unit, whole) = (self.units[node], scale(&(self.rest[node] * offset)));
        let from_one = |scale: f64| scale.max(scale.recip());
        // An exporter may have undone the armature's scale on the point already.
        let is_needed = unit.is_normal() && from_one(whole / unit) * (1.0 + 1e-4) < from_one(whole);
        if is_needed { offset * DAffine3::from_scale(DVec3::splat(unit.recip())) } else { offset }
    }

    /// From the space of a rigid mesh on `node` to that of its bone's prop point, if actor XML may put it there. A prop
    /// has no offset from its point, so its vertices must hold its node's transform.
    pub fn as_a_prop(&self, node: Option<usize>) -> Option<DAffine3> {
        let node = node.filter(|_| self.looks == Looks::FromActors)?;
        let socket = |joint: usize| self.rest[joint] * self.unit_scale(Some(joint), DAffine3::IDENTITY);
        Some(inverse(self.joints[node].map_or(DAffine3::IDENTITY, socket))? * self.rest[node])
    }
}

/// The even scale that changes a volume as much as the matrix does.
fn scale(matrix: &DAffine3) -> f64 {
    libm::cbrt(matrix.matrix3.determinant().abs())
}
