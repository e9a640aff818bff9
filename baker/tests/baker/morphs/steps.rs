//! Curves and deltas come through each step that changes a clip or a mesh.

use super::{animate, assert_same_shape, face, face_at};
use crate::decoder::Decoder;
use crate::figure::{Figure, folder, rig_of};
use crate::gltf_file::{Gltf, turn};
use glam::{DMat3, DVec3};
use serde_json::json;

/// Adds a take of 1 s to a file, in which a new face's two weights go from 0.25 to 1 and from 0 to 0.5.
fn with_talk(mut file: Gltf, names: [&str; 2]) -> Gltf {
    let node = face(&mut file, json!({"name": "Face", "weights": [0.125, 0]}), names);
    animate(file.take("Talk"), node, "LINEAR", &[0.0, 1.0], &[[0.25, 0.0], [1.0, 0.5]]);
    file
}

#[test]
fn an_additive_curve_is_its_difference_from_the_reference() {
    let mut file = with_talk(Gltf::arm(), ["smile", "blink"]);
    file.take("Wave").linear(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    animate(file.take("Grin"), 3, "LINEAR", &[0.0], &[[1.0, 0.0]]);
    let added = |take: &str, settings: &str| Decoder::bake(file.baker().set(format!("clips.{take}"), settings));
    added("Talk", "{ additive = true }").assert_curve("Talk", "smile", 1e-6, |time| 0.75 * time);
    added("Talk", "{ referenceTime = 1 }").assert_curve("Talk", "smile", 1e-6, |time| 0.75 * (time - 1.0));
    added("Talk", "{ reference = 'Grin' }").assert_curve("Talk", "smile", 1e-6, |time| 0.75 * (time - 1.0));
    added("Talk", "{ reference = 'Wave' }").assert_curve("Talk", "smile", 1e-6, |time| 0.125 + 0.75 * time);
    added("Grin", "{ additive = true }").assert_curve("Grin", "smile", 0.0, |_| 0.875);
}

#[test]
fn a_loop_starts_its_curves_at_its_first_key() {
    let mut file = Gltf::arm();
    let node = face(&mut file, json!({}), ["smile", "blink"]);
    animate(file.take("t"), node, "LINEAR", &[0.5, 1.5], &[[0.0; 2], [1.0; 2]]);
    file.bake().assert_curve("t", "smile", 1e-6, |time| time);
    Decoder::bake(file.baker().set("clips.t.loop", "false"))
        .assert_curve("t", "smile", 1e-6, |time| (time - 0.5).max(0.0));
}

#[test]
fn a_mirror_swaps_curves_that_are_named_in_pairs() {
    for (names, expected) in [(["smile.L", "smile.R"], [0.5, 1.0]), (["smile.L", "jaw"], [1.0, 0.5])] {
        let file = with_talk(Figure::new().file(&[]), names);
        let bank = Decoder::bake(file.baker().set("clips.Talk.mirror", "true"));
        assert_eq!(names.map(|name| bank.curve("Talk", name, 1.0)), expected);
    }
}

#[test]
fn a_clip_keeps_its_curves_on_another_rig() {
    let clips = with_talk(Figure::bare().with_odd_axes(3).file(&[("Walk", 1)]), ["smile", "blink"]);
    for rig_type in ["generic", "humanoid"] {
        let baker = folder(&[("hero.glb", &Figure::new().file(&[])), ("talk.glb", &clips)]).set("rigType", rig_type);
        let bank = Decoder::new(&baker.set("models.talk.glb.rig", "hero.glb").bake().unwrap());
        assert_eq!(rig_of(&bank, "Talk"), "hero.glb");
        bank.assert_curve("Talk", "smile", 1e-6, |time| 0.25 + 0.75 * time);
    }
}

#[test]
fn a_file_of_clips_gives_the_body_the_targets_that_it_was_exported_without() {
    let [hero, talk] = [false, true].map(|has_targets| {
        let mut file = with_talk(Figure::new().file(&[]), ["smile", "blink"]);
        file.json["nodes"].as_array_mut().unwrap().last_mut().unwrap()["weights"] = json!([]);
        if !has_targets {
            (file.json["meshes"][1]["primitives"][0]["targets"], file.json["animations"]) = (json!([]), json!([]));
        }
        file
    });
    let bank = Decoder::bake(folder(&[("hero.glb", &hero), ("talk.glb", &talk)]));
    assert_eq!(rig_of(&bank, "Talk"), "hero.glb");
    assert_same_shape(&bank.morphed("hero.glb#Face", &[1.0, 0.5]), &face_at([1.0, 0.5]));
}

#[test]
fn a_bake_from_the_cache_has_todays_curves() {
    let cache = tempfile::tempdir().unwrap();
    for last in [1.0, 0.5] {
        let mut file = Gltf::arm();
        let node = face(&mut file, json!({}), ["smile", "blink"]);
        animate(file.take("t"), node, "LINEAR", &[0.0, 1.0], &[[0.0; 2], [last; 2]]);
        let baked = file.baker().cache(cache.path()).bake().unwrap();
        assert_eq!(
            (baked.reused_clip_count(), Decoder::new(&baked).curve("t", "smile", 1.0)),
            (usize::from(last < 1.0), last)
        );
    }
}

/// What a matrix makes of a face's vertices.
fn moved(shape: Vec<[DVec3; 2]>, matrix: DMat3) -> Vec<[DVec3; 2]> {
    let normals = matrix.inverse().transpose();
    shape.into_iter().map(|[position, normal]| [matrix * position, (normals * normal).normalize()]).collect()
}

#[test]
fn deltas_go_with_their_vertices_through_a_node_a_mirror_and_the_settings() {
    let mut file = Gltf::new(json!([]));
    let node = json!({"name": "Face", "scale": [-1, 2, 3], "rotation": turn(DVec3::Y, 30.0), "weights": [0.5, 0.25]});
    face(&mut file, node, ["smile", "blink"]);
    let bank = Decoder::bake(file.baker().set("up", "z").set("scale", "0.5"));
    let own = DMat3::from_rotation_y(30f64.to_radians()) * DMat3::from_diagonal(DVec3::new(-1.0, 2.0, 3.0));
    let upright = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y) * 0.5;
    assert_same_shape(&bank.morphed("a.glb#Face", &[1.0, 0.75]), &moved(face_at([1.0, 0.75]), upright * own));
}

#[test]
fn a_frozen_skin_turns_its_deltas() {
    let mut file =
        Gltf::new(json!([{"rotation": turn(DVec3::Z, 90.0), "scale": [2, 2, 2], "children": [1, 2]}, {}, {}]));
    file.push("skins", json!({"joints": [0, 1, 2]}));
    face(&mut file, json!({"name": "Face", "skin": 0}), ["smile", "blink"]);
    let bank = Decoder::bake(file.baker().set("rigType", "none"));
    let expected = moved(face_at([1.0, 0.5]), DMat3::from_rotation_z(90f64.to_radians()) * 2.0);
    assert_same_shape(&bank.morphed("a.glb#Face", &[1.0, 0.5]), &expected);
}
