//! Nine units of 0 A.D. 0.0.26, against the values that a separate reader gave.

use super::made_up::Baked;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use throng_baker::{Baker, Space};
use throng_formats::bank::Marker;
use throng_formats::source::zero_ad::Psa;

fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/0ad")
}

fn read_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(data().join(name)).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn baked() -> &'static Baked {
    static BAKED: std::sync::OnceLock<Baked> = std::sync::OnceLock::new();
    BAKED.get_or_init(|| Baked::new(Baker::new().input(data()).space(Space::Source)).unwrap())
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_units_have_their_speeds_times_and_sounds() {
    let (baked, t, expected) = (baked(), baked().tables(), read_json("expected.json"));
    assert_eq!((t.units.len(), list(&expected["units"]).len()), (9, 9));
    // The sample has this template only because another inherits from it.
    baked.assert_warns(&[&["units/mace/siege_oxybeles_packed is left out"]]);
    for expected in list(&expected["units"]) {
        let unit = baked.unit(expected["template"].as_str().unwrap());
        assert_eq!(baked.model_name(unit.models.of(t.indices)[0]), expected["actor"]);
        for (speed, key) in [(unit.walk_speed, "walk_speed"), (unit.run_speed, "run_speed")] {
            assert!((f64::from(speed) - number(&expected[key])).abs() < 1e-5, "{speed} against {}", expected[key]);
        }
        let attacks = unit.attacks.of(t.attacks).iter().map(|attack| {
            let [prepare, repeat] = [attack.prepare_us, attack.repeat_us].map(|us| f64::from(us) / 1e3);
            (baked.name(attack.state).to_owned(), json!({"prepare_ms": prepare, "repeat_ms": repeat}))
        });
        let kinds = expected["attacks"].as_object().unwrap().iter();
        let kinds = kinds.map(|(kind, times)| (format!("attack_{}", kind.to_lowercase()), times.clone()));
        assert_eq!(attacks.collect::<Value>(), kinds.collect::<Value>());
        let sounds = unit.sounds.of(t.pairs).iter().map(|pair| (baked.name(pair.key), baked.name(pair.value)));
        assert_eq!(sounds.collect::<Value>(), expected["sounds"]);
    }
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_models_have_every_animation_that_the_game_would_play() {
    let (baked, t, expected) = (baked(), baked().tables(), read_json("expected.json"));
    let states = list(&expected["units"]).iter().flat_map(|unit| unit["states"].as_object().unwrap().values());
    let mut compared = 0;
    for model in states.flat_map(|state| list(&state["models"])) {
        let variants = baked.variants(model["actor"].as_str().unwrap());
        for expected in list(&model["animations"]) {
            let sound = if expected["sound"].is_null() { "event" } else { "sound" };
            let phases = ["load", "event", sound].map(|key| expected[key].as_f64().map(|at| (at * 1e9).round() as u32));
            let found = variants.iter().flat_map(|variant| variant.animations.of(t.animations)).any(|animation| {
                let Some(clip) = t.clips.get(animation.clip as usize) else { return false };
                let phase = |kind| animation.markers.of(t.markers).iter().find(|m| m.kind == kind).map(|m| m.phase);
                baked.name(animation.state) == expected["name"]
                    && baked.name(clip.name) == expected["file"]
                    && f64::from(animation.speed) == (number(&expected["speed"]) * 100.).round()
                    && animation.frequency == expected["frequency"]
                    && (f64::from(clip.duration_us) / 1e3 - number(&expected["duration_ms"])).abs() < 0.01
                    && [Marker::LOAD, Marker::EVENT, Marker::SOUND].map(phase) == phases
            });
            assert!(found, "{expected} in {}", model["actor"]);
            compared += 1;
        }
    }
    assert!(compared > 100);
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_clips_have_their_keys() {
    for expected in list(&read_json("expected.json")["clips"]) {
        let path = data().join(format!("art/animation/{}.cached.psa", expected["file"].as_str().unwrap()));
        let clip = Psa::read("", &std::fs::read(&path).unwrap(), &mut Vec::new()).unwrap();
        let frames: Vec<_> = clip.frames().collect();
        assert_eq!(json!([frames.len(), clip.bones]), json!([expected["frames"], expected["bones"]]));
        for sample in list(&expected["samples"]) {
            let place = number(&sample["time_ms"]) / 1e3 / clip.frame_seconds;
            let next = place as usize + 1;
            let next = if sample["loop"] == true { next % frames.len() } else { next.min(frames.len() - 1) };
            for (bone, pose) in sample["bones"].as_object().unwrap() {
                let pose: Vec<_> = list(pose).iter().map(number).collect();
                let [from, to] =
                    [place as usize, next].map(|frame| frames[frame][bone.parse::<usize>().unwrap()].transform());
                let (at, turn) = (
                    from.translation.lerp(to.translation, place.fract()),
                    from.rotation.slerp(to.rotation, place.fract()),
                );
                assert!(at.abs_diff_eq(DVec3::from_slice(&pose), 1e-4), "{path:?} {bone}");
                assert!(
                    [turn, -turn].iter().any(|turn| turn.abs_diff_eq(DQuat::from_slice(&pose[3..]), 1e-4)),
                    "{path:?} {bone}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_families_get_the_trees_that_the_whole_game_gives_them() {
    let (baked, t, mut compared) = (baked(), baked().tables(), 0);
    for family in list(&read_json("rigs.json")) {
        for mesh in t.meshes.iter().filter(|mesh| list(&family["meshes"]).contains(&baked.name(mesh.name).into())) {
            let bones = baked.bones(baked.name(mesh.name));
            let place = |parent| bones.iter().position(|&(name, _)| name == parent).map_or(-1, |place| place as i64);
            let parents: Vec<_> = bones.iter().map(|&(_, parent)| place(parent)).collect();
            let mut expected = family["parents"].clone();
            if family["skeleton"] == "horse.xml" {
                // This bone never gets 1e-7 from the origin. The other reader counts only an exact 0 as dead.
                expected[48] = json!(-1);
            }
            assert_eq!(json!(parents), expected, "{}", baked.name(mesh.name));
            compared += 1;
        }
    }
    assert!(compared > 20);
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_triangles_face_the_way_of_their_normals() {
    let t = baked().tables();
    let agreement = t.geometry.iter().flat_map(|mesh| {
        mesh.triangles.of(t.triangles).iter().map(|corners| {
            let corners = corners.map(|corner| mesh.vertices.of(t.vertices)[corner as usize]);
            let [a, b, c] = corners.map(|vertex| glam::Vec3::from(vertex.position));
            (b - a).cross(c - a).dot(corners[0].normal.into()) >= 0.
        })
    });
    assert!(agreement.clone().filter(|&agrees| agrees).count() * 100 > agreement.count() * 95);
}
