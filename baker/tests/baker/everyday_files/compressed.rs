//! glTF with compression, and with other extensions. The samples are `blender/textured.glb` as gltfpack 1.3 and
//! glTF Transform 4.5 compress it.

use super::{TRIANGLE, bake_sample, sample, solid_meshes};
use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, Random, turn};
use crate::model_file::{place, read};
use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};
use throng_baker::Baker;

const SAMPLES: [&str; 6] = ["gltfpack_c", "gltfpack_cc", "gltfpack_cz_khr", "meshopt", "draco", "draco_sequential"];

fn compressed(name: &str) -> Vec<u8> {
    sample(&format!("compressed/{name}.glb"))
}

/// Each triangle's middle, facing, normal and texture coordinates at a time in the clip. Compression reorders both
/// triangles and corners.
fn surface(bank: &Decoder, seconds: f64) -> Vec<(DVec3, DVec3, Vec3, Vec2)> {
    let mesh = solid_meshes(bank)[0];
    let (places, (vertices, triangles)) =
        (bank.vertices(mesh, &bank.pose(bank.clip("Wave"), seconds)), bank.geometry(mesh));
    let describe = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| places[corner as usize]);
        let corners = corners.map(|corner| vertices[corner as usize]);
        let normal = corners.iter().map(|corner| Vec3::from(corner.normal)).sum::<Vec3>() / 3.0;
        let uv = corners.iter().map(|corner| Vec2::from(corner.uv)).sum::<Vec2>() / 3.0;
        ((a + b + c) / 3.0, (b - a).cross(c - a).normalize(), normal, uv)
    };
    triangles.iter().map(describe).collect()
}

#[test]
fn a_compressed_file_looks_and_moves_as_its_original() {
    let original = Decoder::new(&bake_sample("blender/textured.glb"));
    for name in SAMPLES {
        let baked = bake_sample(&format!("compressed/{name}.glb"));
        assert_eq!(baked.warnings(), [], "{name}");
        let bank = Decoder::new(&baked);
        for seconds in [0.0, 0.3, 0.5] {
            let (expected, found) = (surface(&original, seconds), surface(&bank, seconds));
            assert_eq!(found.len(), expected.len(), "{name}");
            for (middle, facing, normal, uv) in expected {
                let twin = found.iter().find(|found| found.0.distance(middle) < 3e-3).expect(name);
                let is_alike = twin.1.distance(facing) < 0.02 && twin.2.distance(normal) < 0.02;
                assert!(is_alike && twin.3.distance(uv) < 1e-3, "{name}: {twin:?}");
            }
            let hand = |bank: &Decoder| bank.joint("Wave", seconds, "hand.R").translation;
            assert_near(hand(&bank), hand(&original), 3e-3);
        }
    }
}

/// Its JSON and its binary chunk.
fn open(glb: &[u8]) -> Gltf {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    Gltf { json: serde_json::from_slice(&glb[20..20 + length]).unwrap(), buffer: glb[28 + length..].to_vec() }
}

#[test]
fn compressed_tangents_and_second_texture_coordinates_are_unpacked() {
    for name in ["meshopt", "draco"] {
        let mut file = open(&compressed(name));
        // The samples have neither, so attributes of the same types stand in for them.
        for list in ["attributes", "extensions/KHR_draco_mesh_compression/attributes"] {
            let Some(list) = file.json.pointer_mut(&format!("/meshes/0/primitives/0/{list}")) else { continue };
            (list["TANGENT"], list["TEXCOORD_1"]) = (list["WEIGHTS_0"].clone(), list["TEXCOORD_0"].clone());
        }
        let mesh = &file.scene().meshes[0];
        assert_eq!(mesh.extras.len(), mesh.vertices.len(), "{name}");
        for (vertex, extras) in mesh.vertices.iter().zip(&mesh.extras) {
            assert_eq!(extras.uv1, vertex.uv, "{name}");
            assert_near(Vec3::from_slice(&extras.tangent).into(), Vec3::from_slice(&vertex.weights).normalize(), 1e-5);
        }
    }
}

#[test]
fn damaged_compressed_data_is_refused_by_name_or_gives_finite_numbers() {
    for name in SAMPLES {
        let (original, mut random, mut refusals) = (open(&compressed(name)), Random(11), 0);
        let views = original.json["bufferViews"].as_array().unwrap();
        let draco = &original.json["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"];
        let meshopt = views.iter().flat_map(|view| view["extensions"].as_object()).flat_map(|all| all.values());
        let packed = Vec::from_iter(meshopt.chain(draco["bufferView"].as_u64().map(|view| &views[view as usize])));
        for _ in 0..1500 {
            let (mut file, view) = (original.clone(), packed[random.below(packed.len())]);
            let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
            for _ in 0..=random.below(3) {
                file.buffer[start + random.below(length)] = [0, 0x7f, 0xff, random.below(256) as u8][random.below(4)];
            }
            match read("a.glb", file.glb()) {
                Ok(scene) => assert!(scene.meshes[0].vertices.iter().all(|it| Vec3::from(it.position).is_finite())),
                Err(error) => refusals += usize::from(error.file == "a.glb" && error.to_string().contains("[")),
            }
        }
        assert!(refusals > 50, "{name}: {refusals}");
    }
}

#[test]
fn a_compressed_view_that_cannot_be_so_is_named() {
    for (key, value, words) in [
        ("count", json!(1u64 << 40), "far more than it holds"),
        ("count", json!(u64::MAX), "far more than it holds"),
        ("count", json!(100_000), "its meshopt data is damaged or cut short"),
        ("byteLength", json!(3), "its meshopt data is damaged or cut short"),
        ("byteOffset", json!(u64::MAX), "it runs past the end of its buffer"),
        ("byteStride", json!(0), "do not allow"),
        ("byteStride", json!(260), "do not allow"),
        ("mode", json!("ZIP"), "unknown variant `ZIP`"),
    ] {
        let mut file = open(&compressed("gltfpack_cc"));
        let views = file.json["bufferViews"].as_array_mut().unwrap().iter_mut();
        let mut packed = views.filter_map(|view| view.pointer_mut("/extensions/EXT_meshopt_compression"));
        packed.next().unwrap()[key] = value;
        assert_says(&file.refusal(), words);
    }
    let mut file = open(&compressed("draco"));
    let draco = &mut file.json["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"];
    let view = draco["bufferView"].as_u64().unwrap() as usize;
    draco["attributes"]["NORMAL"] = 99.into();
    assert_says(&file.refusal(), "meshes[0].primitives[0]: its Draco data lacks a NORMAL");
    file.json["bufferViews"][view]["byteLength"] = 40.into();
    assert_says(&file.refusal(), "meshes[0].primitives[0]: its Draco data cannot be unpacked");
}

#[test]
fn a_required_extension_that_changes_no_mesh_or_animation_is_no_obstacle() {
    let mut file = Gltf::arm();
    let clean = file.baker().bake().unwrap();
    file.json["extensionsRequired"] =
        json!(["EXT_texture_avif", "KHR_techniques_webgl", "VRMC_vrm", "VRMC_materials_mtoon", "KHR_lights_punctual"]);
    assert!(file.baker().bake().unwrap().bytes() == clean.bytes());
}

#[test]
fn a_vrm_character_faces_forward_in_either_version() {
    let bones = json!([{"bone": "leftUpperLeg", "node": 1}, {"bone": "rightUpperLeg", "node": 2}, {"node": -1}]);
    let versions = [(json!({"VRM": {"humanoid": {"humanBones": bones}}}), -1.0), (json!({"VRMC_vrm": {}}), 1.0)];
    for (extensions, side) in versions {
        let mut file = Gltf::new(json!([
            {"name": "hips", "children": [1, 2]},
            {"name": "left", "translation": [0.1 * side, 0, 0.2 * side]},
            {"name": "right", "translation": [-0.1 * side, 0, 0]},
        ]));
        file.json["extensions"] = extensions;
        file.push("skins", json!({"joints": [0, 1, 2]}));
        file.take("t").linear(1, "rotation", &[0.0], &[turn(DVec3::X, 10.0)]);
        let bank = Decoder::bake(Baker::new().input_files("", [("girl.VRM", file.glb())]));
        assert_near(bank.joint("t", 0.0, "left").translation, [0.1, 0.0, 0.2], 1e-6);
    }
}

#[test]
fn a_pointer_to_a_nodes_transform_moves_it() {
    let [plain, pointed] =
        ["plain", "pointer"].map(|name| read("a.glb", sample(&format!("blender/{name}.glb"))).unwrap());
    assert!(pointed.warnings.is_empty() && !pointed.takes[0].is_still());
    assert_eq!(pointed.takes[0].tracks, plain.takes[0].tracks);

    let mut file = Gltf::arm();
    let output = file.floats(&[[0.0; 3], [0.0, 2.0, 0.0]]);
    let target = |pointer: &str| -> Value {
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
    };
    file.take("t").channel(target("/nodes/1/translation"), "LINEAR", &[0.0, 1.0], output);
    file.channel(target("/materials/0/emissiveFactor"), "LINEAR", &[0.0, 1.0], output);
    let scene = file.scene();
    assert_near(place(&scene, "c", 0.5).translation, [1.0, 1.0, 0.0], 1e-9);
    assert_says(&scene.warnings[0], "channels that drive no node are skipped (1)");
}

#[test]
fn each_instance_of_a_mesh_is_drawn() {
    let mut file = Gltf::new(json!([]));
    let attributes = json!({
        "TRANSLATION": file.floats(&[[0.0; 3], [5.0, 0.0, 0.0]]),
        "ROTATION": file.floats(&[turn(DVec3::Z, 0.0), turn(DVec3::Z, 90.0)]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file.mesh(json!({"name": "posts", "scale": [2, 2, 2], "extensions": extensions}), &TRIANGLE, &[]);
    let bank = file.bake();
    let mesh = bank.mesh("a.glb#posts");
    assert_eq!(bank.geometry(mesh).1, [[0, 1, 2], [3, 4, 5]]);
    assert_near(bank.vertices(mesh, &[])[4], [10.0, 2.0, 0.0], 1e-6);
}
