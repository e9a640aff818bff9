//! Moves the colours of a model's vertices into a texture, in which each colour is a square of woven cloth.

use crate::gltf_writer::Mesh;
use crate::picture::Image;
use glam::Vec3;
use std::sync::Arc;

/// The side of one colour's square, in pixels.
const TILE: usize = 32;
/// The pixels at a square's edge that no face uses, so that filtering does not mix two colours.
const MARGIN: f32 = 3.0;
/// How much of its colour a pixel has, along a thread of the weave.
const WEAVE: [f32; 4] = [1.0, 0.9, 0.62, 0.9];

/// Gives the meshes one texture. Their vertices become white, and keep the alpha that marks the team's colour. Each face
/// must have vertices of its own.
pub fn paint(meshes: &mut [Mesh]) {
    let mut colours: Vec<[f32; 4]> = Vec::new();
    for colour in meshes.iter().flat_map(|mesh| &mesh.colours) {
        if !colours.contains(colour) {
            colours.push(*colour);
        }
    }
    let columns = colours.len().isqrt().next_power_of_two();
    let columns = if columns * columns < colours.len() { 2 * columns } else { columns };
    let png: Arc<[u8]> = picture(&colours, columns).into();
    for mesh in meshes {
        let positions = || mesh.positions.iter().copied().map(Vec3::from);
        let least = positions().fold(Vec3::MAX, Vec3::min);
        let size = (positions().fold(Vec3::MIN, Vec3::max) - least).max_element();
        let uv = |((position, normal), colour): ((Vec3, &[f32; 3]), &[f32; 4])| {
            let tile = colours.iter().position(|known| known == colour).unwrap_or(0);
            // A face is seen along the axis that it faces most.
            let axes = [[2, 1], [0, 2], [0, 1]][Vec3::from(*normal).abs().max_position()];
            let corner = [tile % columns, tile / columns];
            [0, 1].map(|at| {
                let within = MARGIN + (position - least)[axes[at]] / size * (TILE as f32 - 2.0 * MARGIN);
                ((corner[at] * TILE) as f32 + within) / (columns * TILE) as f32
            })
        };
        mesh.uvs = positions().zip(&mesh.normals).zip(&mesh.colours).map(uv).collect();
        mesh.colours.iter_mut().for_each(|colour| colour[..3].fill(1.0));
        mesh.texture = Some(png.clone());
    }
}

/// The PNG file of so many squares each way.
fn picture(colours: &[[f32; 4]], columns: usize) -> Vec<u8> {
    let side = columns * TILE;
    let pixel = |at: usize| {
        let (x, y) = (at % side, at / side);
        let [red, green, blue, _] = colours.get(y / TILE * columns + x / TILE).copied().unwrap_or_default();
        [red, green, blue].map(|linear| srgb(linear * WEAVE[x % 4].min(WEAVE[y % 4])))
    };
    let image = Image::new([side as u16; 2], (0..side * side).map(pixel).collect());
    image.and_then(|image| image.to_png().ok()).expect("a small square image can be encoded in memory")
}

fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
