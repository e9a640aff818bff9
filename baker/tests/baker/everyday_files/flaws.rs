//! A flaw that real exporters write is mended with a warning, and the rest of the file bakes.

use super::{TRIANGLE, assert_warns_only, bake_sample, only_vertices, sample};
use crate::collada::file::{self as dae, Dae, SKINNED};
use crate::decoder::{Decoder, assert_says};
use crate::fbx::file::{Fbx, array};
use crate::gltf_file::Gltf;
use crate::model_file::read;
use crate::zero_ad::made_up::Pmd;
use glam::DAffine3;
use serde_json::json;
use throng_baker::Baker;
use throng_formats::bank::Vertex;
use throng_formats::source::{SourceError, scene::Scene, zero_ad};

const MENDED: &str = "NaN or infinite are taken as 0";
const MODEL: &str = "bone-scale/model.XMODEL_EXPORT";

fn model_text() -> String {
    String::from_utf8(sample(MODEL)).unwrap()
}

#[track_caller]
fn assert_sound(vertices: &[Vertex]) {
    assert!(!vertices.is_empty());
    for vertex in vertices {
        let is_finite = vertex.normal.iter().chain(&vertex.uv).all(|number| number.is_finite());
        assert!(is_finite && (vertex.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6, "{vertex:?}");
    }
}

#[track_caller]
fn assert_mended(vertices: &[Vertex], warnings: &[SourceError]) {
    assert_sound(vertices);
    assert!(warnings.iter().any(|warning| warning.message.contains(MENDED)), "{warnings:?}");
}

#[track_caller]
fn assert_first_vertex_keeps_only_joint_1(scene: &Scene) {
    assert_mended(&scene.meshes[0].vertices, &scene.warnings);
    let Vertex { joints, weights, .. } = scene.meshes[0].vertices[0];
    assert_eq!((joints[0], weights[0]), (1, 1.0));
}

#[test]
fn a_gltf_file_with_weights_that_are_nan_bakes() {
    let baked = bake_sample("nan-weights");
    assert_says(&baked.warnings()[0], MENDED);
    assert_sound(only_vertices(&Decoder::new(&baked)));

    let mut file = Gltf::arm();
    file.mesh(json!({"skin": 0}), &TRIANGLE, &[0; 3]);
    for (name, accessor) in [
        ("JOINTS_0", file.accessor(5121, &[[0u8, 1, 2, 0]; 3])),
        ("WEIGHTS_0", file.floats(&[[f64::NAN, 0.5, f64::INFINITY, 0.0]; 3])),
        ("NORMAL", file.floats(&[[f64::NAN; 3]; 3])),
        ("TEXCOORD_0", file.floats(&[[f64::NEG_INFINITY, 0.5]; 3])),
    ] {
        file.json["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    }
    assert_first_vertex_keeps_only_joint_1(&file.scene());
    file.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = file.floats(&[[f64::NAN; 3]; 3]).into();
    assert_says(&file.refusal(), "the POSITION of meshes[0].primitives[0]: element 0 is NaN");
}

#[test]
fn weights_that_are_nan_are_dropped_in_every_text_format_however_they_are_printed() {
    let mut fbx = Fbx::new(&[]);
    let [a, b, body] = [fbx.bone("a", 0, &[]), fbx.bone("b", 0, &[]), fbx.node("body", 0, &[])];
    let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
    let shape =
        fbx.polygon(body, &TRIANGLE, &format!("LayerElementUV: 0 {{\n{mapping}\n{}}}\n", array("UV", &[0.125; 6])));
    fbx.skin(shape, &[(a, [0.0; 3], &[0.125, 1.0, 1.0]), (b, [0.0; 3], &[0.5])]);
    let joints = [("j", DAffine3::IDENTITY), ("tip", DAffine3::IDENTITY)];
    let collada = Dae::arm("").and(SKINNED).geometry(dae::TRIANGLE);
    let collada = collada.skin(DAffine3::IDENTITY, &joints, &[&[(0, 0.125), (1, 0.5)], &[(0, 1.0)], &[(0, 1.0)]]);
    let export = model_text().replace("BONES 1\nBONE 0 1.000000", "BONES 2\nBONE 0 0.125\nBONE 1 0.5");
    for (name, text) in [
        ("a.fbx", fbx.text()),
        ("a.dae", collada.text().replace("0.75", "0.125")),
        ("a.xmodel_export", export.replace("NORMAL 0", "NORMAL 0.125").replace("UV 1 0", "UV 1 0.125")),
    ] {
        for word in ["nan", "-nan(ind)", "-1.#IND", "inf"] {
            assert_first_vertex_keeps_only_joint_1(&read(name, text.replace("0.125", word)).expect(word));
        }
    }
}

#[test]
fn a_pmd_with_weights_that_are_nan_is_read() {
    let (mut bytes, mut warnings) = (Pmd::with_bones(2).bytes(), Vec::new());
    // The first vertex's normal, u and first weight.
    for offset in [12, 24, 36] {
        bytes[20 + offset..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    }
    assert_mended(&zero_ad::Pmd::read("a.pmd", &bytes, &mut warnings).unwrap().vertices, &warnings);
}

#[test]
fn a_scaled_bone_bakes_as_if_it_were_not() {
    let clean = model_text().replace("SCALE 1.300000, 1.000000, 0.700000", "SCALE 1, 1, 1");
    let animation = |scale: f64| {
        let frame = |frame| {
            format!("FRAME {frame}\nPART 0\nOFFSET 0 {frame} 20\nSCALE {scale} 1 1\nX 1 0 0\nY 0 1 0\nZ 0 0 1\n")
        };
        format!(
            "ANIMATION\nVERSION 3\nNUMPARTS 1\nPART 0 \"part1\"\nFRAMERATE 30\nNUMFRAMES 2\n{}{}",
            frame(0),
            frame(1)
        )
    };
    let bake = |model: &str, scale: f64| {
        let files = [("m.XMODEL_EXPORT", model.to_owned()), ("a.XANIM_EXPORT", animation(scale))];
        Baker::new().input_files("", files).bake().unwrap()
    };
    let expected = bake(&clean, 1.0);
    assert_warns_only(&expected, &[]);
    for (baked, warning) in [
        (bake(&model_text(), 1.0), "m.XMODEL_EXPORT:25: a bone is scaled"),
        (bake(&clean.replace("Y 0.000000, 1.", "Y 0.000000, 2."), 1.0), "m.XMODEL_EXPORT:14: a bone is scaled"),
        (bake(&clean, 0.5), "a.XANIM_EXPORT:10: a bone is scaled"),
    ] {
        assert_warns_only(&baked, &[warning]);
        assert!(baked.bytes() == expected.bytes(), "{warning}");
    }
    assert_warns_only(&bake_sample("bone-scale"), &["a bone is scaled"]);
}

#[test]
fn a_skin_whose_geometry_is_gone_leaves_its_skeleton() {
    let baked = bake_sample("no-geometry");
    assert_warns_only(&baked, &["a mesh is left out: <skin> refers to `#removed`"]);
    let bank = Decoder::new(&baked);
    assert_eq!(bank.joint_names(&bank.tables().rigs[0]), ["base", "tip"]);

    let sound = Dae::arm("").and(SKINNED).geometry(dae::TRIANGLE);
    let sound = sound.skin(DAffine3::IDENTITY, &[("j", DAffine3::IDENTITY)], &[]).text();
    for (from, to, words) in [
        ("url='#skin'", "url='#gone'", "a mesh is left out"),
        (">0 0 0 1 0 0 1 1 0 0 1 0<", "><", "the triangles have no positions, and are skipped"),
    ] {
        assert_warns_only(
            &Baker::new().input_files("", [("a.dae", sound.replace(from, to))]).bake().unwrap(),
            &[words],
        );
    }
}
