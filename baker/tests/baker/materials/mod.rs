//! Parts, materials, images, tangents, second texture coordinates and levels of detail, as the readers give them.

mod collada;
mod fbx;
mod gltf;
mod images;
mod levels;
mod steps;
mod tangents;
mod xmodel;

use crate::decoder::assert_says;
use crate::gltf_file::Gltf;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use throng_formats::source::Files;
use throng_formats::source::scene::{Material, Mesh, Scene, Texture, TextureSlot};

const TRIANGLE: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// Images are never decoded, so their first bytes are enough.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const JPEG: &[u8] = b"\xff\xd8\xff\xe0";

/// Reads the first of `files`, which must give no warning.
#[track_caller]
fn read_first(files: &[(&str, &[u8])]) -> Scene {
    let scene = Scene::read(&Files::memory("art", files.iter().copied()), files[0].0).unwrap();
    assert_eq!(scene.warnings, []);
    scene
}

/// A node `body` with the triangle, which faces +Z and has an image upright on it.
fn triangle_with(material: Value) -> Gltf {
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({"name": "body"}), &TRIANGLE, &[]);
    set_attribute(&mut file, "NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    set_attribute(&mut file, "TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    file.json["meshes"][0]["primitives"][0]["material"] = file.push("materials", material).into();
    let view = file.view(PNG);
    let image = file.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    file.push("textures", json!({"source": image}));
    file
}

fn set_attribute<const N: usize>(file: &mut Gltf, name: &str, values: &[[f64; N]]) {
    file.json["meshes"][0]["primitives"][0]["attributes"][name] = file.floats(values).into();
}

/// That of the first part.
#[track_caller]
fn material(scene: &Scene) -> &Material {
    scene.meshes[0].parts[0].material.as_ref().unwrap()
}

#[track_caller]
fn texture(scene: &Scene, slot: TextureSlot) -> &Texture {
    material(scene).texture(slot).unwrap()
}

/// Each part's material, primitive and number of triangles.
fn parts(mesh: &Mesh) -> Vec<(&str, u32, u32)> {
    let parts =
        mesh.parts.iter().map(|it| (it.material.as_ref().map_or("", |it| &it.name), it.primitive, it.triangle_count));
    parts.collect()
}

/// Checks where a renderer would look on a texture for a vertex of the first mesh.
#[track_caller]
fn assert_samples(scene: &Scene, slot: TextureSlot, vertex: usize, expected: [f32; 2]) {
    let (mesh, texture) = (&scene.meshes[0], texture(scene, slot));
    let uv = Vec2::from(if texture.uv_set == 0 { mesh.vertices[vertex].uv } else { mesh.extras[vertex].uv1 });
    let found = Vec2::from(texture.transform.map(|row| Vec3::from(row).dot(uv.extend(1.0))));
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{slot:?} is at {found}, not {expected:?}");
}

#[track_caller]
fn assert_notes_only(scene: &Scene, words: &str) {
    assert_eq!((scene.surface_notes.len(), &scene.warnings[..]), (1, &[][..]), "{:#?}", scene.surface_notes);
    assert_says(&scene.surface_notes[0], words);
}
