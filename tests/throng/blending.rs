//! Fades, blends, masks, additive layers and scale, seen through the public API.

use crate::fixtures::*;
use throng::*;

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
        assert!(solo.layers().len() <= 5);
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
