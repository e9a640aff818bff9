//! A clip's box and a rig's reach.

use crate::decoder::Decoder;
use crate::gltf_file::{Gltf, Random, turn};
use glam::DVec3;
use serde_json::json;
use throng_baker::{ClipSettings, Reference};
use throng_formats::source::scene::Transform;

/// The arm, holding a pole that reaches 3 m beyond its tip.
fn arm_with_a_pole() -> Gltf {
    let mut file = Gltf::arm();
    file.mesh(json!({"name": "pole", "skin": 0}), &[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 0.1, 0.0]], &[2; 3]);
    file
}

#[test]
fn a_fall_outside_the_rest_pose_is_inside_a_close_box() {
    let mut file = arm_with_a_pole();
    let bank = file.take("t").linear(0, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, -4.0, 0.0]]).bake();
    let bounds = bank.clip("t").bounds;
    bank.assert_bounds_hold(bank.clip("t"), 10);
    assert!(bounds.min[1] > -4.01 && bounds.max[0] < 5.01 && bounds.max[2] < 0.01, "{bounds:?}");
}

#[test]
fn a_box_holds_the_arc_between_two_frames() {
    let mut file = arm_with_a_pole();
    file.take("t").linear(2, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, -37.0), turn(DVec3::Z, 53.0)]);
    let bank = Decoder::bake(file.baker().error_mm(50.0));
    assert_eq!(bank.clip("t").frames, 2);
    bank.assert_bounds_hold(bank.clip("t"), 500);
}

#[test]
fn reach_holds_blends_that_go_further_than_any_clip() {
    let mut file = arm_with_a_pole();
    file.take("left").linear(1, "rotation", &[0.0], &[turn(DVec3::Z, 80.0)]);
    let bank = file.take("right").linear(1, "rotation", &[0.0], &[turn(DVec3::Z, -80.0)]).bake();
    assert!((5.0..5.01).contains(&bank.tables().rigs[0].reach));
}

#[test]
fn random_clips_and_blends_stay_inside() {
    for seed in 0..8 {
        let mut random = Random(seed);
        let additive = ClipSettings::new().additive(Reference::FirstFrame);
        let bank = Decoder::bake(Gltf::random(&mut random, 9).baker().clip_copy("two", "added", additive));
        let [one, two, added] = ["one", "two", "added"].map(|name| bank.clip(name));
        bank.assert_bounds_hold(one, 97);
        let rig = bank.rig(one);
        let mesh = &bank.tables().meshes[rig.meshes.of(bank.tables().indices)[0] as usize];
        for _ in 0..50 {
            let [a, b, c] = [one, two, added].map(|clip| bank.local(clip, random.below(1_000_000_000) as u32));
            let blend = (0..a.len()).map(|at| {
                let weight = random.signed().abs();
                Transform {
                    translation: a[at].translation.lerp(b[at].translation, weight) + c[at].translation,
                    rotation: a[at].rotation.lerp(b[at].rotation, weight) * c[at].rotation,
                    scale: a[at].scale.lerp(b[at].scale, weight) + c[at].scale,
                }
            });
            let vertices = bank.vertices(mesh, &bank.model_space(rig, &blend.collect::<Vec<_>>()));
            assert!(vertices.iter().all(|vertex| vertex.length() <= f64::from(rig.reach + added.added_reach)));
        }
    }
}
