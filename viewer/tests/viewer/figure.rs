//! A flat figure whose poses can be worked out by hand, and a folder of it for unit files.
//!
//! Its `hand` rests at (0.5, 1, 0), and holds a `Sword` whose tip is 1 further along Z. In `Swing`, which lasts 2 s, the
//! hand goes steadily forwards by 2.

use crate::user::folder_of;
use glam::Vec3;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

const HAND: Vec3 = Vec3::new(0.5, 1.0, 0.0);

fn triangle(name: &str, corners: [[f32; 3]; 3]) -> Mesh {
    Mesh { name: name.into(), positions: corners.into(), triangles: vec![[0, 1, 2], [0, 2, 1]], ..Mesh::default() }
}

fn figure() -> Vec<u8> {
    let skinned = |name, joint, corners| Mesh {
        joints: vec![[joint, 0, 0, 0]; 3],
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 3],
        ..triangle(name, corners)
    };
    let meshes = vec![
        skinned("Body", 0, [[-0.3, 0.0, 0.0], [0.3, 0.0, 0.0], [0.0, 2.0, 0.0]]),
        skinned("Cape", 0, [[-0.9, 0.5, 0.0], [-0.4, 0.5, 0.0], [-0.4, 1.8, 0.0]]),
        skinned("Cap", 0, [[-0.3, 2.0, 0.0], [0.3, 2.0, 0.0], [0.0, 2.3, 0.0]]),
        skinned("Sword", 1, [[0.5, 0.8, 0.0], [0.5, 1.2, 0.0], [0.5, 1.0, 1.0]]),
    ];
    let take = |(name, seconds, way): (&str, f32, Vec3)| {
        let (times, keys) = (vec![0.0, seconds], Keys::Translation(vec![HAND, HAND + way]));
        Take {
            name: name.into(),
            channels: vec![Channel { node: 1, interpolation: Interpolation::Linear, times, keys }],
        }
    };
    let takes = [("Idle", 1.0, Vec3::ZERO), ("Swing", 2.0, Vec3::Z * 2.0), ("Wave", 1.0, Vec3::Y)].map(take).into();
    let nodes = vec![Node::new("root", None, Vec3::ZERO), Node::new("hand", Some(0), HAND)];
    Document { nodes, skin: vec![0, 1], meshes, takes }.to_glb()
}

/// A folder of `figure.glb`, `flag.glb` and these texts.
pub fn art(texts: &[(&str, &str)]) -> tempfile::TempDir {
    let meshes = vec![triangle("Flag", [[0.0, 0.0, 0.0], [0.6, 0.0, 0.0], [0.0, 0.6, 0.0]])];
    let models = [("figure.glb", figure()), ("flag.glb", Document { meshes, ..Document::default() }.to_glb())];
    folder_of(models.into_iter().chain(texts.iter().map(|&(name, text)| (name, text.into()))))
}
