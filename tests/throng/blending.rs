//! Fades, blends, masks, additive layers and scale, seen through the public API.

use crate::fixtures::*;
use glam::{Quat, Vec3};
use throng::*;
use throng_baker::{Baker, ClipSettings, Position, Reference};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

fn weights(solo: &Solo, time: Time) -> Vec<f32> {
    solo.layers_at(time).iter().map(|layer| layer.weight).collect()
}

#[test]
fn an_interrupted_fade_is_continuous_and_its_weights_sum_to_one() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.plain().at(at(100)).cross_fade(clip("Other"), ms(100)).unwrap();
    solo.plain().at(at(170)).cross_fade(clip("Slide"), ms(100)).unwrap();
    solo.step(ms(400));
    for time in 1..400 {
        assert_near(weights(&solo, at(time)).iter().sum::<f32>(), 1.0, 1e-6);
        assert_near(solo.joint_at("root", at(time)).x, solo.joint_at("root", at(time - 1)).x.into(), 0.11);
    }
    assert_near(weights(&solo, at(170))[1], 0.7, 1e-6);
    assert_eq!(weights(&solo, at(270)), [1.0]);
    assert_near(solo.x(), 0.4, 1e-4);
}

#[test]
fn a_fade_that_is_asked_for_every_frame_still_ends_on_time() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(ms(100));
    for _ in 0..20 {
        solo.plain().cross_fade(clip("Other").once(), ms(200)).unwrap();
        solo.step(ms(10));
    }
    assert_eq!(weights(&solo, at(300)), [1.0]);
    assert_near(solo.x(), 10.2, 1e-3);
}

#[test]
fn endless_interruptions_keep_the_layers_few() {
    let mut solo = Solo::playing(clip("Slide"));
    for _ in 0..1000 {
        solo.plain().cross_fade(clip("Swing").restart(), ms(5000)).unwrap();
        solo.step(ms(1));
        assert!(solo.layers().len() <= 8);
    }
}

#[test]
fn cycles_of_different_length_share_a_phase_through_a_fade() {
    let mut solo = Solo::playing(clip("Walk"));
    solo.plain().at(at(400)).cross_fade(clip("Run").in_phase(), ms(300)).unwrap();
    solo.step(ms(800));
    let during = solo.layers_at(at(600));
    assert_eq!(during[0].phase, during[1].phase);
    assert_near(during[1].phase, 0.3 + 0.3, 1e-5);
    assert_near(solo.layers()[0].phase, 0.3 + 0.6, 1e-5);
}

#[test]
fn weights_that_do_not_sum_to_one_are_normalised() {
    let mut solo = Solo::stick();
    solo.plain().blend(clip("Flat").weight(0.8), ms(0)).unwrap().blend(clip("Up").weight(0.8), ms(0)).unwrap();
    solo.step(ms(10));
    assert_near(solo.angle(), 45.0, 0.01);
}

#[test]
fn with_nothing_playing_an_actor_is_at_rest_and_a_first_fade_does_not_flash_that() {
    let mut solo = Solo::playing(clip("Up"));
    solo.plain().stop(ms(0)).unwrap();
    solo.step(ms(10));
    assert_near(solo.angle(), 0.0, 0.01);
    solo.plain().cross_fade(clip("Up"), ms(200)).unwrap();
    solo.step(ms(0));
    assert_near(solo.angle(), 90.0, 0.01);
}

#[test]
fn a_masked_stage_covers_only_its_joints_and_their_descendants() {
    let mut solo = Solo::playing(clip("Other"));
    let mask = solo.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[("arm", 1.0)]).unwrap();
    solo.plain().stage(Stage::over(0)).cross_fade(clip("Up").mask(mask), ms(200)).unwrap();
    solo.step(ms(100));
    assert_near(solo.angle(), 45.0, 0.01);
    assert_near(solo.x(), 10.1, 1e-3);
    solo.step(ms(100));
    assert_near(solo.angle(), 90.0, 0.01);
    solo.plain().stage(Stage::over(0)).stop(ms(100)).unwrap();
    solo.step(ms(100));
    assert_near(solo.angle(), 0.0, 0.01);
}

#[test]
fn a_joint_that_a_mask_leaves_without_weight_is_at_rest() {
    let mut solo = Solo::stick();
    let mask = solo.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[("arm", 1.0)]).unwrap();
    solo.plain().play(clip("Other").mask(mask)).unwrap();
    solo.step(ms(500));
    assert_eq!(solo.x(), 0.0);
}

#[test]
fn an_additive_layer_adds_its_difference_by_its_weight() {
    for (weight, angle) in [(1.0, 100.0), (0.5, 95.0), (0.0, 90.0)] {
        let mut solo = Solo::playing(clip("Up"));
        solo.plain().stage(Stage::additive(0)).play(clip("Nod").once().weight(weight)).unwrap();
        solo.step(ms(1000));
        assert_near(solo.angle(), angle, 0.01);
    }
}

#[test]
fn non_uniform_scale_reaches_the_children() {
    let mut solo = Solo::playing(clip("Grow"));
    solo.step(ms(500));
    let hand = solo.joint_at("hand", at(500));
    assert_near(hand.x, 2.0, 1e-4);
    assert_near(hand.y, 1.0, 1e-4);
}

#[test]
fn only_limits_a_command_to_one_clip() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.plain().blend(clip("Other"), ms(0)).unwrap();
    solo.plain().only(STICK.clip("Other").unwrap()).set_rate(2.0).unwrap();
    solo.step(ms(100));
    assert_eq!(solo.layers().iter().map(|layer| layer.phase).collect::<Vec<_>>(), [0.1, 0.2]);
}

#[test]
fn a_clip_goes_back_to_its_own_length_after_a_shared_phase_or_an_attack() {
    let attack = clip("Long").hit_at(ms(0)).attack(Attack::every(ms(5000)));
    for first in [clip("Long").in_phase(), attack] {
        let mut solo = Solo::playing(clip("Slide"));
        solo.plain().at(at(100)).cross_fade(first, ms(0)).unwrap();
        solo.plain().at(at(200)).cross_fade(clip("Other"), ms(500)).unwrap();
        solo.plain().at(at(300)).cross_fade(clip("Long"), ms(100)).unwrap();
        solo.step(ms(1000));
        assert_eq!(solo.layers()[0].cycles_per_second, 0.5);
    }
}

#[test]
fn stopping_the_base_stage_fades_to_the_rest_pose_which_the_next_clip_replaces() {
    let mut solo = Solo::playing(clip("Up"));
    solo.plain().at(at(100)).stop(ms(200)).unwrap();
    solo.step(ms(200));
    assert_near(solo.angle(), 45.0, 0.01);
    solo.step(ms(200));
    assert_near(solo.angle(), 0.0, 0.01);
    solo.plain().blend(clip("Down"), ms(0)).unwrap();
    solo.step(ms(0));
    assert_near(solo.angle(), -90.0, 0.01);
}

#[test]
fn the_same_weights_give_the_same_mask() {
    let (mut crowd, rig) = (Crowd::new(STICK.clone()), STICK.rig("stick.glb").unwrap());
    let [arm, hand, again] =
        [("arm", 1.0), ("hand", 1.0), ("arm", 1.0)].map(|weight| crowd.add_mask(rig, &[weight]).unwrap());
    assert!(arm == again && arm != hand);
}

/// An arm and its hand, with the takes `A`, `B` and so on, each of which holds the arm at one of these rotations.
fn holding(rotations: &[Quat]) -> Baker {
    let takes = rotations.iter().zip('A'..).map(|(&rotation, name)| {
        let (times, keys) = (vec![0.0, 1.0], Keys::Rotation(vec![rotation; 2]));
        Take {
            name: name.into(),
            channels: vec![Channel { node: 0, interpolation: Interpolation::Linear, times, keys }],
        }
    });
    let nodes = vec![Node::new("arm", None, Vec3::ZERO), Node::new("hand", Some(0), Vec3::X)];
    let file = Document { nodes, skin: vec![0, 1], meshes: vec![], takes: takes.collect() };
    Baker::new().input_files("", [("arm.glb", file.to_glb())])
}

fn arm<const N: usize>(baker: Baker, takes: [&str; N]) -> (Solo, [Playback; N]) {
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap();
    (Solo::new(&bank, bank.rig("arm.glb").unwrap()), takes.map(|take| bank.clip(take).unwrap().into()))
}

#[track_caller]
fn assert_arm_turns_like(solo: &Solo, expected: Quat) {
    let found = solo.crowd.span().socket(solo.actor, solo.name("arm"), solo.crowd.now()).unwrap();
    for axis in Vec3::AXES {
        assert_near((found.transform_point(axis.to_array()) - (expected * axis).to_array().into()).mag(), 0.0, 1e-5);
    }
}

#[test]
fn turns_about_three_axes_blend_alike_in_any_order() {
    let turns = [Quat::from_rotation_x(1.1), -Quat::from_rotation_y(1.3), Quat::from_rotation_z(1.5)];
    let (mut solo, clips) = arm(holding(&turns), ["A", "B", "C"]);
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        solo.plain().stop(ms(0)).unwrap();
        for place in order {
            solo.plain().blend(clips[place].weight(1.0 / 3.0), ms(0)).unwrap();
        }
        solo.step(ms(10));
        assert_arm_turns_like(&solo, (turns[0] - turns[1] + turns[2]).normalize());
    }
}

#[test]
fn a_fade_among_rotations_that_circle_their_joint_does_not_pop() {
    let turns = [0.0, 120.0, 240.0].map(|degrees: f32| Quat::from_rotation_z(degrees.to_radians()));
    for order in [["A", "B", "C"], ["B", "C", "A"], ["C", "B", "A"]] {
        let (mut solo, [first, second, third]) = arm(holding(&turns), order);
        solo.plain().play(first).unwrap().cross_fade(second, ms(100)).unwrap();
        solo.plain().at(at(70)).cross_fade(third, ms(100)).unwrap();
        solo.step(ms(200));
        for time in 1..200 {
            assert_near((solo.joint_at("hand", at(time)) - solo.joint_at("hand", at(time - 1))).mag(), 0.0, 0.05);
        }
    }
}

#[test]
fn a_baked_difference_played_on_its_reference_gives_the_source() {
    let [reference, source] = [Vec3::X, Vec3::Y].map(|axis| Quat::from_axis_angle(axis, 90f32.to_radians()));
    let additive = ClipSettings::new().additive(Reference::Clip("A".into(), Position::Phase(0.0)));
    let (mut solo, [base, difference]) = arm(holding(&[reference, source]).clip("B", additive), ["A", "B"]);
    solo.plain().play(base).unwrap();
    solo.plain().stage(Stage::additive(0)).play(difference).unwrap();
    solo.step(ms(10));
    assert_arm_turns_like(&solo, source);
}

#[test]
fn a_retriggered_clip_never_shows_what_is_under_it() {
    for (stage, played) in [(Stage::BASE, 500), (Stage::BASE, 1500), (Stage::over(0), 500), (Stage::over(0), 1500)] {
        let mut solo = Solo::stick();
        solo.plain().stage(stage).play(clip("Up").once()).unwrap();
        solo.step(ms(played));
        solo.plain().stage(stage).cross_fade(clip("Up").once().restart(), ms(200)).unwrap();
        for step in [0, 1, 99, 100, 100] {
            solo.step(ms(step));
            assert_near(solo.angle(), 90.0, 0.01);
        }
    }
}

#[test]
fn a_respawned_actor_starts_in_its_own_pose_and_not_at_rest() {
    let mut plain = Solo::playing(clip("Down"));
    let variant = "STICK<animations><animation name='idle' file='@Up'/></animations>";
    let bank = bake_mod(&[("a", &format!("<group><variant>{variant}</variant></group>"))]);
    let mut unit = Solo::new(&bank, bank.unit("units/u").unwrap());
    let spawns = [Spawn::from(STICK.rig("stick.glb").unwrap()), bank.unit("units/u").unwrap().into()];
    for (solo, spawn) in [&mut plain, &mut unit].into_iter().zip(spawns) {
        let old = solo.actor;
        solo.step(ms(100));
        solo.crowd.despawn(old).unwrap();
        solo.step(ms(100));
        solo.actor = solo.crowd.spawn(spawn).unwrap();
        assert_eq!(solo.actor.index(), old.index());
    }
    plain.plain().cross_fade(clip("Up"), ms(200)).unwrap();
    for mut solo in [plain, unit] {
        for step in [0, 1, 99] {
            solo.step(ms(step));
            assert_near(solo.angle(), 90.0, 0.01);
        }
    }
}

#[test]
fn a_new_weight_and_rate_for_a_playing_clip_keep_its_phase_its_markers_and_the_past() {
    let mut solo = Solo::playing(clip("Marked").looping());
    solo.plain().blend(clip("Other").looping(), ms(0)).unwrap();
    solo.step(ms(100));
    solo.plain().at(at(150)).blend(clip("Marked").looping().weight(3.0).rate(2.0), ms(0)).unwrap();
    assert_eq!(solo.trace(150), "a@175 b@225");
    assert_near(solo.joint_at("root", at(120)).x, (0.12 + 10.12) / 2.0, 1e-3);
    assert_near(solo.x(), (3.0 * 0.35 + 10.25) / 4.0, 1e-3);
}
