//! Malformed glTF gets an error that names the place and the cause.

use crate::decoder::assert_says;
use crate::gltf_file::{Gltf, Random};
use serde_json::{Value, json};
use throng_baker::{BakeError, Baker};

/// Accessors 0 to 2 are a mesh's positions, joints and weights; 3 and 4 are a channel's outputs and times.
fn valid() -> Gltf {
    let mut file = Gltf::arm();
    file.mesh(json!({"skin": 0}), &[[0.0; 3], [1.0; 3], [0.0, 1.0, 0.0]], &[0, 1, 2]);
    file.take("t").linear(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    file
}

fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> BakeError {
    Baker::new().input_files("", [(name, bytes)]).bake().unwrap_err()
}

#[test]
fn a_wrong_field_is_named() {
    let huge = json!({"componentType": 5126, "count": 1u64 << 40, "type": "VEC3"});
    for (object, key, value, words) in [
        ("/nodes/2", "children", json!([0]), "it is its own ancestor"),
        ("/nodes/3", "children", json!([3]), "nodes[3]: it is its own ancestor"),
        ("/nodes/3", "children", json!([1]), "nodes[1]: it is a child of both nodes[0] and nodes[3]"),
        ("/nodes/2", "children", json!([9]), "nodes[2]: it refers to nodes[9], and there are only 4"),
        ("/nodes/3", "mesh", json!(1), "it refers to meshes[1]"),
        ("/nodes/3", "skin", json!(1), "it refers to skins[1]"),
        ("/nodes/1", "rotation", json!([0, 0, 0, 0]), "nodes[1]: its rotation is all zeros"),
        ("/nodes/1", "scale", json!([1e60, 1, 1]), "nodes[1]: its transform has a number"),
        ("/nodes/0", "scale", json!([3e38, 3e38, 3e38]), "beyond what a 32-bit float can hold"),
        ("/skins/0", "joints", json!([]), "skins[0]: it has 0 joints"),
        ("/skins/0", "joints", json!([0, 1]), "vertex 2 follows joint 2 of a skin that has 2"),
        ("/skins/0", "inverseBindMatrices", json!(0), "accessors[0], used by skins[0]: its type must be MAT4"),
        ("/accessors/0", "count", json!(u64::MAX), "elements run past the end of bufferViews[0]"),
        ("/accessors/0", "byteOffset", json!(u64::MAX), "elements run past the end of bufferViews[0]"),
        ("/accessors/0", "componentType", json!(1), "its componentType is not one"),
        ("/accessors/1", "count", json!(2), "it has 3 positions but 2 of JOINTS_0"),
        ("/accessors/3", "count", json!(1), "its 2 times need 2 outputs, and it has 1"),
        ("/accessors/4", "count", json!(0), "animations[0].samplers[0]: it has no keys"),
        (
            "",
            "accessors",
            json!([huge, huge, huge, huge, {"componentType": 5126, "count": 1u64 << 40, "type": "SCALAR"}]),
            "far more than it holds",
        ),
        ("/bufferViews/0", "byteLength", json!(u64::MAX), "bufferViews[0]: it runs past the end of its buffer"),
        ("/bufferViews/0", "byteStride", json!(4), "wider than the byteStride"),
        ("/bufferViews/0", "buffer", json!(1), "it refers to buffers[1]"),
        ("/meshes/0/primitives/0", "indices", json!(99), "it refers to accessors[99]"),
        ("/animations/0/samplers/0", "interpolation", json!("BEZIER"), "must be LINEAR, STEP or CUBICSPLINE"),
        ("/animations/0/samplers/0", "interpolation", json!("CUBICSPLINE"), "need 6 outputs"),
        ("/animations/0/channels/0", "sampler", json!(1), "channels[0]: it refers to samplers[1]"),
        ("/animations/0/channels/0/target", "node", json!(4), "channels[0]: it refers to nodes[4]"),
        ("/asset", "version", json!("1.0"), "it is glTF 1.0; export it as glTF 2.0"),
        ("", "extensionsRequired", json!(["KHR_texture_basisu", "KHR_gaussian_splatting"]), "extension KHR_gaussian"),
    ] {
        let mut file = valid();
        file.json.pointer_mut(object).unwrap()[key] = value;
        let error = file.refusal();
        assert_eq!(error.file(), Some("a.glb"));
        assert_says(&error, words);
    }
}

#[test]
fn wrong_keys_are_named() {
    let refusal =
        |times: &[f64], key: [f64; 4]| Gltf::arm().take("t").linear(0, "rotation", times, &[key; 2]).refusal();
    let unit = [0.0, 0.0, 0.0, 1.0];
    assert_says(&refusal(&[0.0, 1.0], [f64::NAN; 4]), "element 0 is NaN");
    assert_says(&refusal(&[0.0, f64::INFINITY], unit), "element 1 is inf");
    assert_says(&refusal(&[0.5, 0.25], unit), "its times must rise, but key 1 is at 0.25 s after one at 0.5 s");
    assert_says(&refusal(&[0.0, 1.0], [0.0; 4]), "key 0 is all zeros");
    assert_says(&refusal(&[0.0, 3601.0], unit), "it lasts 3601 s, and the limit is one hour");
}

#[test]
fn a_file_that_is_not_gltf_is_told_so() {
    let error = refusal("a.gltf", "{\n\"asset\": {\"version\": \"2.0\"},\n\"nodes\": [1,]\n}");
    assert_eq!((error.file(), error.line()), (Some("a.gltf"), Some(3)));
    assert_says(&refusal("a.gltf", ""), "it is empty");
    assert_says(&refusal("a.gltf", "{}"), "it is JSON, but not glTF");
    assert_says(&refusal("a.gltf", "[".repeat(100_000)), "not valid glTF");
    assert_says(&refusal("a.glb", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
    assert_says(&refusal("a.glb", b"glTF\x02\0\0\0\x04\0\0\0"), "gives its size as 4 bytes");
    assert_says(&refusal("a.gltf", valid().text("absent.bin")), "buffers[0]: `absent.bin` cannot be loaded");
    assert_says(&refusal("a.gltf", valid().text("data:;base64,?")), "not valid base64");
}

#[test]
fn a_binary_file_cut_at_any_length_is_refused() {
    let glb = valid().glb();
    for length in 0..glb.len() {
        assert_eq!(refusal("a.glb", &glb[..length]).file(), Some("a.glb"));
    }
}

/// Every value in a JSON tree, as a pointer.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found))
        }
        Value::Object(items) => items.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found)),
        _ => {}
    }
    found.extend(Some(at).filter(|at| !at.is_empty()));
}

#[test]
fn a_mutated_file_bakes_or_is_refused_by_name() {
    let original = Gltf::random(&mut Random(3), 3);
    let mut places = Vec::new();
    pointers(&original.json, String::new(), &mut places);
    let values =
        json!([0, 1, 2, 3, 7, -1, 0.5, 1e-30, 1e30, 5121, u32::MAX, u64::MAX, null, "", "VEC4", "STEP", [], [0], {}]);
    let values = values.as_array().unwrap();
    let (mut random, mut baked) = (Random(7), 0);
    for round in 0..1500 {
        let mut file = original.clone();
        if round % 3 == 0 {
            *file.json.pointer_mut(&places[random.below(places.len())]).unwrap() =
                values[random.below(values.len())].clone();
        }
        let mut bytes = file.glb();
        if round % 3 != 0 {
            let from_the_end = random.below(if round % 3 == 1 { file.buffer.len() } else { bytes.len() });
            *bytes.iter_mut().nth_back(from_the_end).unwrap() = random.below(256) as u8;
        }
        match Baker::new().input_files("", [("a.glb", bytes)]).error_mm(10.0).bake() {
            Ok(_) => baked += 1,
            Err(error) => assert_eq!(error.file(), Some("a.glb"), "round {round}: {error}"),
        }
    }
    assert!((300..1200).contains(&baked), "{baked} baked, so the mutations are too mild or too harsh");
}
