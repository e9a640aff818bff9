//! Moves the origins of a still model's nodes to their rotation pivots.
//!
//! A joint turns about its origin, but an FBX node turns about its pivot, which may lie anywhere: when Maya freezes a
//! tank's transforms, every origin is the model's, and only the pivots say where the turrets are.

use super::hierarchy::Hierarchy;
use crate::source::scene::{Binding, Scene};
use glam::{DAffine3, DVec3};

/// The node above all of the file's objects.
const ROOT: usize = 0;

/// Every vertex and prop point stays where it is. A scene with joints is left alone, since its curves hold its pivots.
pub fn move_origins_to_pivots(hierarchy: &Hierarchy, scene: &mut Scene) {
    if !scene.joints.is_empty() {
        return;
    }
    let mut has_children = vec![false; scene.nodes.len()];
    scene.nodes.iter().filter_map(|node| node.parent).for_each(|parent| has_children[parent] = true);
    // For each node, its new origin in its old space.
    let mut origins = vec![DVec3::ZERO; scene.nodes.len()];
    for (index, (member, node)) in hierarchy.members.iter().zip(&scene.nodes).enumerate() {
        let stands_alone = node.parent == Some(ROOT) && !has_children[index];
        if !stands_alone && node.prop_point_name().is_none() {
            origins[index] = member.placement.pivot().unwrap_or_default();
        }
    }
    for (node, &origin) in scene.nodes.iter_mut().zip(&origins) {
        let parents_origin = node.parent.map_or(DVec3::ZERO, |parent| origins[parent]);
        if origin != DVec3::ZERO || parents_origin != DVec3::ZERO {
            node.rest.translation = node.rest.matrix().transform_point3(origin) - parents_origin;
        }
    }
    for mesh in &mut scene.meshes {
        if let Binding::Rigid { node: Some(node) } = mesh.binding
            && origins[node] != DVec3::ZERO
        {
            mesh.transform(DAffine3::from_translation(-origins[node]));
        }
    }
}
