//! Rig nodes pass on their targets, settings and shares. The solvers have their own tests.

use super::ops::{Gate::*, Id, Ops, play};
use crate::fixtures::{Solo, assert_near, at};
use serde_json::json;
use throng::correction::Ground;
use throng::ultraviolet::Vec3;
use throng::{Frame, Time, Transform, Visible};

/// The actor stands at x = 10.
fn seen(solo: &Solo) -> [Visible; 1] {
    [Visible::new(solo.actor, Transform::from_translation([10.0, 0.0, 0.0]))]
}

fn joint(solo: &Solo, name: &str, time: Time, frame: &mut Frame) -> Transform {
    let id = solo.crowd.bank().joint(solo.graph_state().graph().rig().unwrap(), name).unwrap();
    solo.crowd.span().corrected_joints(time, &seen(solo), &[id], frame).unwrap()[0]
}

#[track_caller]
fn assert_at(solo: &Solo, name: &str, time: Time, frame: &mut Frame, expected: [f32; 3]) {
    let found = joint(solo, name, time, frame).translation();
    assert!((found - Vec3::from(expected)).mag() < 1e-3, "{name} is at {found:?}, not {expected:?}");
}

fn reach(g: &Ops, end: &str) -> Id {
    let bones = json!({"Upper": "@LeftUpperArm", "Mid": "LeftForeArm", "End": end});
    g.add("twoBoneIK", bones, &[g.node("referencePose", &[]), g.read("Target", "Aim")])
}

fn aim(mut solo: Solo, place: [f32; 3]) -> Solo {
    let target = solo.parameter("Aim");
    solo.animator().set_target(target, place).unwrap();
    solo
}

const HAND: [f32; 3] = [10.8, 1.45, 0.0];

#[test]
fn two_bone_ik_reaches_a_target_while_it_is_set() {
    let (mut solo, frame) = (play(|g| reach(g, "LeftHand")), &mut Frame::new());
    assert_at(solo.pass(200), "LeftHand", at(200), frame, HAND);
    let (target, mut solo) = (solo.parameter("Aim"), aim(solo, [10.4, 1.25, 0.2]));
    assert_at(solo.pass(200).pass(200).pass(200), "LeftHand", at(700), frame, [10.4, 1.25, 0.2]);
    solo.animator().clear_target(target).unwrap();
    assert_at(solo.pass(200), "LeftHand", at(900), frame, [10.6, 1.35, 0.1]);
    assert_at(&solo, "LeftHand", at(1000), frame, HAND);
    assert_at(aim(play(|g| reach(g, "Claw")), [10.4, 1.25, 0.2]).pass(200), "LeftHand", at(200), frame, HAND);
}

#[test]
fn a_rig_node_fades_with_its_state() {
    let solo = play(|g| {
        let pose = g.wire(g.constant(0.5), reach(g, "LeftHand"), "Weight");
        g.fades(g.machine(&[("A", g.node("referencePose", &[]), Shut, Open), ("B", pose, Open, Open)]), &[("A>B", 1.0)])
    });
    assert_at(aim(solo, [10.4, 1.25, 0.2]).pass(500), "LeftHand", at(500), &mut Frame::new(), [10.7, 1.4, 0.05]);
}

#[test]
fn a_look_turns_the_head_by_its_settings() {
    for (settings, degrees) in
        [(json!({}), 90.0), (json!({"Clamp": 0.75}), 45.0), (json!({"Body": 0, "Head": 0.2}), 18.0)]
    {
        let solo = play(|g| g.add("lookAt", settings, &[g.node("referencePose", &[]), g.read("Target", "Aim")]));
        let head = joint(aim(solo, [20.0, 1.65, 0.0]).pass(100), "Head", at(100), &mut Frame::new());
        let facing = head.transform_point([0.0, 0.0, 1.0]) - head.translation();
        assert_near(facing.x.atan2(facing.z).to_degrees(), degrees, 0.1);
    }
}

#[test]
fn feet_stand_on_the_ground_that_the_host_finds() {
    let limits = json!({"Max Step Up": 0.15, "Max Step Down": 0.3});
    let (mut solo, frame) =
        (play(|g| g.add("footGrounding", limits, &[g.node("referencePose", &[])])), &mut Frame::new());
    solo.pass(100);
    assert_eq!(solo.crowd.span().ground_probes(at(100), &seen(&solo), frame).unwrap().len(), 2);
    frame.set_ground(&[0.4, -0.2].map(|height| Ground::new(height, Vec3::unit_y()))).unwrap();
    for (name, place) in [("LeftFoot", [10.1, 0.2, 0.0]), ("RightFoot", [9.9, -0.15, 0.0]), ("Hips", [10.0, 0.8, 0.0])]
    {
        assert_at(&solo, name, at(100), frame, place);
    }
}

#[test]
fn feet_stand_on_ground_that_is_wired_in() {
    let mut solo = play(|g| {
        let pins = [g.node("referencePose", &[]), g.constant(0.2), g.constant(0.1)];
        let feet = g.add("footGrounding", json!({"Find Ground": false, "Foot Lift Height": 1000}), &pins);
        g.wire(g.add("constVector", json!({"Value": [0, 3, 1]}), &[]), feet, "Left Normal")
    });
    let frame = &mut Frame::new();
    solo.pass(100);
    assert!(solo.crowd.span().ground_probes(at(100), &seen(&solo), frame).unwrap().is_empty());
    for (name, place, slope) in [("LeftFoot", [10.1, 0.25, 0.0], 1.0 / 3.0), ("RightFoot", [9.9, 0.15, 0.0], 0.0)] {
        assert_at(&solo, name, at(100), frame, place);
        let foot = joint(&solo, name, at(100), frame);
        let up = foot.transform_point([0.0, 1.0, 0.0]) - foot.translation();
        assert_near(up.z / up.y, slope, 1e-2);
    }
}

#[test]
fn an_attached_actor_sinks_with_the_hips_of_a_host_on_ground_that_is_wired_in() {
    let mut solo = play(|g| {
        let pins = [g.node("referencePose", &[]), g.constant(-0.2), g.constant(-0.2)];
        g.add("footGrounding", json!({"Find Ground": false}), &pins)
    });
    let (rig, hips) = (solo.graph_state().graph().rig().unwrap(), solo.name("Hips"));
    let rider = solo.crowd.spawn(rig).unwrap();
    solo.crowd.actor(rider).unwrap().attach(solo.actor, hips).unwrap();
    solo.pass(100);
    let (visible, frame) = ([seen(&solo)[0], Visible::new(rider, Transform::IDENTITY)], &mut Frame::new());
    let hips = solo.crowd.bank().joint(rig, "Hips").unwrap();
    let found = solo.crowd.span().corrected_joints(at(100), &visible, &[hips], frame).unwrap();
    // At rest, hips are 1 above the origin.
    assert_near(found[0].translation().y, 0.8, 1e-3);
    assert_near(found[1].translation().y, 1.8, 1e-3);
}

#[test]
fn a_ragdoll_is_handed_over_with_its_settings_and_blended_back() {
    let settings =
        json!({"Muscle Strength": 0.8, "Pinning": "Hips", "Blend": 0.5, "Total Mass": 90, "Hands and Feet": true});
    let mut solo = play(|g| g.add("ragdoll", settings, &[g.node("referencePose", &[]), g.number("Active")]));
    let frame = &mut Frame::new();
    solo.put("Active=0.5").pass(100);
    let body = solo.crowd.span().ragdoll(at(100), &seen(&solo)[0], frame).unwrap().unwrap();
    assert_eq!((body.muscle_strength, body.total_mass, body.blend, body.parts.len()), (0.4, 90.0, 0.5, 15));
    assert_eq!([0, 1].map(|part| body.parts[part].pin_strength), [0.25, 0.0]);
    let fallen =
        Vec::from_iter(body.parts.iter().map(|part| Transform::from_translation([0.0, -0.8, 0.0]) * part.transform));
    solo.crowd.span().set_ragdoll_pose(solo.actor, &fallen, frame).unwrap();
    assert_at(&solo, "Hips", at(100), frame, [10.0, 0.6, 0.0]);
}

#[test]
fn a_layers_mask_limits_the_rig_nodes_in_it_and_below_it() {
    let halfway = [10.6, 1.35, 0.1];
    for (is_below, bones, expected) in [
        (false, "RightArm", HAND),
        (false, "LeftArm:0.5", halfway),
        (true, "Spine", HAND),
        (true, "Neck", [10.4, 1.25, 0.2]),
    ] {
        let solo = play(|g| {
            let (arm, rest) = (reach(g, "LeftHand"), g.node("referencePose", &[]));
            let [base, layer] = if is_below { [arm, rest] } else { [rest, arm] };
            g.node("layer", &[base, layer, g.constant(1.0), g.mask(bones)])
        });
        assert_at(aim(solo, [10.4, 1.25, 0.2]).pass(200), "LeftHand", at(200), &mut Frame::new(), expected);
    }
}
