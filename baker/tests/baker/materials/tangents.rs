//! Tangents follow glTF: they run along u, and `normal × tangent × w` points up the image.

use super::*;
use glam::{DAffine3, DVec3, Vec4};

fn bumpy() -> Gltf {
    triangle_with(json!({"normalTexture": {"index": 0}}))
}

#[track_caller]
fn assert_tangents(mesh: &Mesh, expected: [f32; 4]) {
    assert_eq!(mesh.extras.len(), mesh.vertices.len());
    for extras in &mesh.extras {
        assert!(Vec4::from(extras.tangent).abs_diff_eq(expected.into(), 1e-5), "{:?}", extras.tangent);
    }
}

#[test]
fn a_normal_map_gets_tangents_for_the_way_that_it_lies() {
    for (uvs, expected) in [
        ([[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]], [1.0, 0.0, 0.0, 1.0]),
        ([[1.0, 1.0], [0.0, 1.0], [1.0, 0.0]], [-1.0, 0.0, 0.0, -1.0]),
        ([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]], [0.0, 1.0, 0.0, 1.0]),
    ] {
        for (set, winding) in [(0, [[0u8], [1], [2]]), (1, [[0], [1], [2]]), (0, [[0], [2], [1]])] {
            let base = json!({"baseColorTexture": {"index": 0}});
            let mut file =
                triangle_with(json!({"pbrMetallicRoughness": base, "normalTexture": {"index": 0, "texCoord": set}}));
            set_attribute(&mut file, &format!("TEXCOORD_{set}"), &uvs);
            file.json["meshes"][0]["primitives"][0]["indices"] = file.accessor(5121, &winding).into();
            assert_tangents(&file.scene().meshes[0], expected);
        }
    }
}

#[test]
fn a_files_own_tangents_are_kept_and_only_broken_ones_are_replaced() {
    let mut file = bumpy();
    set_attribute(&mut file, "TANGENT", &[[0.0, 2.0, 0.0, -1.0], [f64::NAN; 4], [0.0, 0.0, 0.0, 1.0]]);
    let scene = file.scene();
    let tangents = Vec::from_iter(scene.meshes[0].extras.iter().map(|extras| extras.tangent));
    assert_eq!(tangents, [[0.0, 1.0, 0.0, -1.0], [1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]]);
    assert_eq!(scene.warnings, []);
}

#[test]
fn a_map_that_gives_no_direction_still_gets_tangents_in_the_surface() {
    let mut file = bumpy();
    set_attribute(&mut file, "TEXCOORD_0", &[[0.5; 2]; 3]);
    let [x, y, z, side] = file.scene().meshes[0].extras[0].tangent;
    assert!((x * x + y * y - 1.0).abs() < 1e-6 && z == 0.0 && side.abs() == 1.0);
}

#[test]
fn a_fan_of_very_many_triangles_gets_its_tangents() {
    let rim = (0..20_000).map(|step| [1.0, f64::from(step) / 64.0, 0.0]);
    let positions = Vec::from_iter([[0.0; 3]].into_iter().chain(rim));
    let mut file = bumpy();
    set_attribute(&mut file, "POSITION", &positions);
    set_attribute(&mut file, "NORMAL", &vec![[0.0, 0.0, 1.0]; positions.len()]);
    set_attribute(&mut file, "TEXCOORD_0", &Vec::from_iter(positions.iter().map(|&[x, y, _]| [x, -y])));
    file.json["meshes"][0]["primitives"][0]["mode"] = 6.into();
    assert_tangents(&file.scene().meshes[0], [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_mirrored_mesh_keeps_its_bitangent_up_the_image() {
    let mut mesh = bumpy().scene().meshes.remove(0);
    mesh.transform(DAffine3::from_scale(DVec3::new(-3.0, 1.0, 1.0)));
    assert_tangents(&mesh, [-1.0, 0.0, 0.0, -1.0]);
}
