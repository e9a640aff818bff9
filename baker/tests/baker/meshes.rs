//! Vertices, triangles, mounts and prop points.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, turn};
use glam::{DVec3, Vec3};
use serde_json::json;
use throng_baker::Geometry;
use throng_formats::bank::NONE;

const TRIANGLE: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The arm with a skinned `body`, a rigid `sword` below its tip and a prop point `grip` below that.
fn knight() -> Gltf {
    let mut file = Gltf::arm();
    file.json["skins"][0]["joints"] = json!([2, 1, 0]);
    let grip = file.push("nodes", json!({"name": "prop_grip", "translation": [0, 0, 1]}));
    let sword = file.mesh(json!({"name": "sword", "translation": [0, 1, 0], "children": [grip]}), &TRIANGLE, &[]);
    file.json["nodes"][2]["children"] = json!([sword]);
    file.push("nodes", json!({"name": "prop-flag", "translation": [0, 5, 0]}));
    file.mesh(json!({"name": "body", "skin": 0}), &TRIANGLE, &[2, 1, 0]);
    file.take("t").linear(0, "rotation", &[0.0], &[turn(DVec3::Z, 90.0)]);
    file
}

#[test]
fn a_rigid_mesh_is_mounted_on_its_joint() {
    let bank = knight().bake();
    let (sword, rig) = (bank.mesh("a.glb#sword"), &bank.tables().rigs[0]);
    assert_eq!((sword.skin, rig.meshes.len, rig.joints.len), (NONE, 2, 3));
    assert_near(bank.vertices(sword, &bank.pose(bank.clip("t"), 0.0))[1], [-1.0, 3.0, 0.0], 1e-6);
}

#[test]
fn prop_points_are_the_joints_the_marked_nodes_and_the_root() {
    let bank = knight().bake();
    let (tables, pose) = (bank.tables(), bank.pose(bank.clip("t"), 0.0));
    let find = |mesh: &str, name: &str| tables.find_point(bank.mesh(mesh), tables.find_name(name).unwrap());
    assert_eq!(bank.mesh("a.glb#body").points.len, 6);
    for (name, place) in
        [("b", [0.0, 1.0, 0.0]), ("grip", [-1.0, 2.0, 1.0]), ("flag", [0.0, 5.0, 0.0]), ("root", [0.0; 3])]
    {
        assert_near(bank.point(find("a.glb#body", name).unwrap(), &pose).translation, place, 1e-6);
    }
    assert_near(bank.point(find("a.glb#sword", "grip").unwrap(), &pose).translation, [0.0, 0.0, 1.0], 1e-6);
    assert_eq!(find("a.glb#sword", "b"), None);
}

#[test]
fn a_still_model_is_stored_in_model_space_and_a_mirrored_one_still_faces_outwards() {
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({"name": "rock", "scale": [-2, 1, 1], "translation": [0, 0, 3]}), &TRIANGLE, &[]);
    file.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = file.floats(&[[0.0, 0.0, 1.0]; 3]).into();
    let bank = file.bake();
    assert!(bank.tables().rigs.is_empty());
    let rock = bank.mesh("a.glb#rock");
    let (vertices, triangles) = bank.geometry(rock);
    let [a, b, c] = triangles[0].map(|corner| Vec3::from(vertices[corner as usize].position));
    assert_eq!(((b - a).cross(c - a).normalize(), vertices[0].normal), (Vec3::Z, [0.0, 0.0, 1.0]));
    assert_eq!((rock.bounds.min, rock.bounds.max), ([-2.0, 0.0, 3.0], [0.0, 1.0, 3.0]));
}

#[test]
fn strips_and_fans_become_triangles_that_face_one_way() {
    let strip = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    for (mode, indices) in [(5, [0u8, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut file = Gltf::new(json!([]));
        file.mesh(json!({"name": "m"}), &strip, &[]);
        file.json["meshes"][0]["primitives"][0]["mode"] = mode.into();
        file.json["meshes"][0]["primitives"][0]["indices"] = file.accessor(5121, indices.as_chunks::<1>().0).into();
        let triangles = file.scene().meshes.remove(0).triangles;
        let corners = triangles.iter().map(|triangle| triangle.map(|corner| DVec3::from(strip[corner as usize])));
        assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a)).collect::<Vec<_>>(), [DVec3::Z; 2]);
    }
}

#[test]
fn interleaved_attributes_follow_their_stride() {
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({}), &[[0.0; 3], [9.0; 3], [1.0, 0.0, 0.0], [9.0; 3], [0.0, 1.0, 0.0]], &[]);
    file.json["bufferViews"][0]["byteStride"] = 24.into();
    file.json["accessors"][0]["count"] = 3.into();
    let positions: Vec<_> =
        file.scene().meshes[0].vertices.iter().map(|vertex| vertex.position.map(f64::from)).collect();
    assert_eq!(positions, TRIANGLE);
}

#[test]
fn a_vertexs_colour_is_its_own_times_its_materials_in_srgb() {
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({}), &TRIANGLE, &[]);
    let colour = |file: &Gltf| file.scene().meshes[0].vertices[2].colour;
    assert_eq!(colour(&file), [255; 4]);
    file.push("materials", json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.002, 0.5]}}));
    file.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    assert_eq!(colour(&file), [255, 188, 7, 128]);
    file.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = file.floats(&[[0.5, 0.5, 0.0]; 3]).into();
    assert_eq!(colour(&file), [188, 137, 0, 128]);
    file.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = file.floats(&[[1.0, 1.0, 0.0, 0.5]; 3]).into();
    assert_eq!(colour(&file), [255, 188, 0, 64]);
}

#[test]
fn a_vertex_keeps_its_four_strongest_joints_with_weights_that_sum_to_one() {
    let mut file = Gltf::arm();
    file.mesh(json!({"skin": 0}), &TRIANGLE, &[0; 3]);
    let more = [
        ("WEIGHTS_0", file.floats(&[[2.0, 1.0, 0.5, 1.0], [0.0; 4], [0.5, 0.0, 0.0, 0.0]])),
        ("JOINTS_1", file.accessor(5123, &[[2u16, 999, 0, 0]; 3])),
        ("WEIGHTS_1", file.floats(&[[4.0, 0.0, 0.0, 0.0], [0.0; 4], [0.0; 4]])),
    ];
    for (name, accessor) in more {
        file.json["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    }
    let scene = file.scene();
    let influences: Vec<_> = scene.meshes[0].vertices.iter().map(|vertex| (vertex.joints, vertex.weights)).collect();
    let whole = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(influences, [([2, 0, 0, 0], [0.5, 0.25, 0.125, 0.125]), whole, whole]);
    assert_says(&scene.warnings[0], "keep the strongest four (1)");
    assert_says(&scene.warnings[1], "without weights follow the skin's first joint (1)");
}

#[test]
fn leaving_geometry_out_changes_nothing_else() {
    let (with, without) = (knight().bake(), Decoder::bake(knight().baker().geometry(Geometry::Omit)));
    let mut stripped = with.tables().to_buf();
    (stripped.geometry, stripped.vertices, stripped.triangles) = Default::default();
    for level in &mut stripped.surfaces.levels {
        (level.vertices, level.triangles) = Default::default();
    }
    stripped.surfaces.parts.iter_mut().for_each(|part| part.triangles = Default::default());
    assert_eq!(with.tables().vertices.len(), 6);
    assert_eq!(stripped.to_bytes(), without.tables().to_buf().to_bytes());
}
