//! Joins the meshes of a model file, since a model has one mesh and artists often keep a body in several.

use crate::steps::{face_outwards::face_outwards, model_file::ModelFile, rigid_hierarchy};
use glam::DAffine3;
use std::collections::{HashMap, HashSet};
use throng_formats::source::scene::{Binding, Mesh, Scene, Skin, SkinJoint, StillPose, Vertex};

/// A [`rigid_hierarchy`] as a model of just the joined mesh, in which each part is skinned to its own node. The parts
/// are left out, since one that an actor names by itself stays a rigid mesh with no rig.
pub(super) fn on_a_rig(name: &str, scene: Scene) -> ModelFile {
    let mut model = ModelFile::new(name, scene);
    rigid_hierarchy::add_joints(&mut model);
    let scene = &mut model.scene;
    let (parts, points) = (scene.meshes.len(), scene.prop_points());
    face_outwards(scene);
    append(scene);
    scene.meshes.drain(..parts);
    let whole = &mut scene.meshes[0];
    (whole.name, whole.points) = (format!("{name}#{}", whole.name), points);
    ModelFile { drawn: vec![0], ..model }
}

/// Appends a mesh that looks and moves like all the others together.
pub(super) fn append(scene: &mut Scene) {
    let mut whole = Mesh::new("#whole".into(), Binding::Rigid { node: None });
    let (rest, mut skin, mut places, mut points) = (scene.pose(None), Skin::default(), HashMap::new(), HashSet::new());
    // A palette too large for these indices is refused when the rig is built.
    let mut place = |entry: &SkinJoint| {
        *places.entry((entry.node, entry.inverse_bind.to_cols_array().map(f64::to_bits))).or_insert_with(|| {
            skin.joints.push(*entry);
            (skin.joints.len() - 1) as u16
        })
    };
    for mesh in &scene.meshes {
        let mut part = mesh.clone();
        match mesh.binding {
            Binding::Skinned { skin, .. } => {
                let palette: Vec<_> = scene.skins[skin].joints.iter().map(&mut place).collect();
                let in_whole = |joint: u16| palette.get(usize::from(joint)).copied().unwrap_or(0);
                change_vertices(&mut part, |vertex| vertex.joints = vertex.joints.map(in_whole));
            }
            Binding::Rigid { node } if scene.joints.is_empty() => {
                part.transform(node.map_or(DAffine3::IDENTITY, |node| rest[node]));
            }
            Binding::Rigid { node } => {
                let joint = place(&SkinJoint { node, inverse_bind: DAffine3::IDENTITY });
                change_vertices(&mut part, |vertex| {
                    (vertex.joints, vertex.weights) = ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
                });
            }
        }
        whole.join(part);
        whole.points.extend(mesh.points.iter().filter(|point| points.insert(&point.name)).cloned());
    }
    if !skin.joints.is_empty() {
        whole.rebind(Binding::Skinned { skin: scene.skins.len(), still: StillPose::Rest });
        scene.skins.push(skin);
    }
    scene.meshes.push(whole);
}

fn change_vertices(mesh: &mut Mesh, change: impl Fn(&mut Vertex)) {
    mesh.change_every_level(|level| level.vertices.iter_mut().for_each(&change));
}
