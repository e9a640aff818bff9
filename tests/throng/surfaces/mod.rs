//! What a renderer gets from a bank: parts, materials, images and levels of detail.

mod levels;
mod materials;

use glam::{Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};
use throng::*;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

const SIDES: u32 = 12;
const RINGS: u32 = 21;

fn bake(baker: Baker) -> Bank {
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
}

fn baker(name: &str, document: &Document) -> Baker {
    Baker::new().input_files("art", [(name, document.to_glb())])
}

/// A straight, open tube of radius 0.1 from y = 0 to y = 2, with an elbow at y = 1 that the take `Bend` turns by 90°.
/// At rest, its first and last rings alone have its exact shape. The bank never decodes the `texture`.
fn arm(texture: &[u8]) -> Document {
    let mut mesh = Mesh { name: "Arm".into(), texture: Some(texture.into()), ..Mesh::default() };
    for (ring, side) in (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let (y, (z, x)) = (ring as f32 / 10.0, (TAU * side as f32 / SIDES as f32).sin_cos());
        let lower = ((y - 0.9) / 0.2).clamp(0.0, 1.0);
        mesh.positions.push([0.1 * x, y, 0.1 * z]);
        mesh.normals.push([x, 0.0, z]);
        mesh.uvs.push([0.5, y / 2.0]);
        mesh.joints.push([0, 1, 0, 0]);
        mesh.weights.push([1.0 - lower, lower, 0.0, 0.0]);
        if ring + 1 < RINGS {
            let [here, next] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
            mesh.triangles.extend([[here, here + SIDES, next], [next, here + SIDES, next + SIDES]]);
        }
    }
    let keys = Keys::Rotation(vec![Quat::from_rotation_z(FRAC_PI_2); 2]);
    let bend = Channel { node: 1, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    Document {
        nodes: vec![Node::new("shoulder", None, Vec3::ZERO), Node::new("elbow", Some(0), Vec3::Y)],
        skin: vec![0, 1],
        meshes: vec![mesh],
        takes: vec![Take { name: "Bend".into(), channels: vec![bend] }],
    }
}

fn mesh<'a>(bank: &'a Bank, name: &str) -> MeshInfo<'a> {
    bank.mesh_info(bank.mesh(name).unwrap()).unwrap()
}
