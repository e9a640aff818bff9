//! Nested poses against plain f64 maths.

use super::figure::{JOINTS, bank, rotation};
use super::ops::{Gate::*, Id, Ops, graph, play};
use crate::fixtures::Dice;
use crate::fixtures::{Solo, at, backends, evaluate};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use serde_json::json;

/// Each joint's rotation. Blends are sums, so they need not be of unit length.
type Pose = [DQuat; JOINTS.len()];

/// Each mask as written, and its weights for the joints in order.
const MASKS: [(&str, [f64; JOINTS.len()]); 3] = [
    ("@Spine:1,@Neck:0.5", [0., 1., 0.5, 0.5, 1., 1., 1., 1., 1., 1., 0., 0., 0., 0., 0., 0.]),
    ("LeftArm:0.75,LeftUpLeg:7,Tail:1", [0., 0., 0., 0., 0.75, 0.75, 0.75, 0., 0., 0., 1., 1., 1., 0., 0., 0.]),
    (
        "Hips:0.25,RightArm:1",
        [0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 1., 1., 1., 0.25, 0.25, 0.25, 0.25, 0.25, 0.25],
    ),
];
const ALL: [f64; JOINTS.len()] = [1.0; JOINTS.len()];
const REST: Pose = [DQuat::IDENTITY; JOINTS.len()];
/// Clips of one second.
const CLIPS: [&str; 5] = ["Walk", "Limp", "Ready", "Wave", "Fall"];

fn clip(name: &str, phase: f64) -> Pose {
    std::array::from_fn(|joint| rotation(name, joint, phase))
}

fn cover(base: Pose, layer: Pose, weight: f64, mask: [f64; JOINTS.len()]) -> Pose {
    std::array::from_fn(|joint| base[joint] * (1.0 - weight * mask[joint]) + layer[joint] * (weight * mask[joint]))
}

fn difference(pose: Pose, reference: Pose) -> Pose {
    std::array::from_fn(|joint| reference[joint].normalize().inverse() * pose[joint].normalize())
}

fn add(base: Pose, delta: Pose, weight: f64, mask: [f64; JOINTS.len()]) -> Pose {
    let turns = cover(REST, delta.map(DQuat::normalize), weight, mask);
    std::array::from_fn(|joint| base[joint] * turns[joint].normalize())
}

#[track_caller]
fn assert_pose(solo: &Solo, millis: u64, pose: Pose) {
    let mut joints: Vec<DAffine3> = Vec::new();
    for (&(_, parent, place), rotation) in JOINTS.iter().zip(pose) {
        let local = DAffine3::from_rotation_translation(rotation.normalize(), Vec3::from(place).as_dvec3());
        joints.push(joints.get(parent).map_or(local, |&parent| parent * local));
    }
    let tip = DVec3::splat(0.1);
    let is_near = |found: throng::ultraviolet::Vec3, expected: DVec3| {
        Vec3::from(<[f32; 3]>::from(found)).as_dvec3().distance(expected) < 1e-3
    };
    for (&(name, ..), joint) in JOINTS.iter().zip(&joints) {
        let found =
            solo.crowd.span().socket(solo.actor, solo.name(name), at(millis)).unwrap().transform_point([0.1; 3]);
        assert!(
            is_near(found, joint.transform_point3(tip)),
            "{name} is at {found:?}, not {}",
            joint.transform_point3(tip)
        );
    }
    for backend in backends() {
        let (draws, palettes) = evaluate(solo.crowd.span(), at(millis), &[solo.actor], backend);
        let mesh = solo.crowd.bank().mesh_info(draws[0].mesh().unwrap()).unwrap();
        for (matrix, own) in palettes.of(&draws[0]).iter().zip(mesh.joints()) {
            let expected = joints[JOINTS.iter().position(|joint| joint.0 == own.name).unwrap()].transform_point3(tip);
            // No joint is turned at rest.
            let at_rest = throng::ultraviolet::Vec3::broadcast(0.1) - own.inverse_bind.translation();
            assert!(is_near(matrix.transform_point(at_rest), expected), "{}", own.name);
        }
    }
}

/// A random nest of blends, layers and machines in mid-fade, and its pose after 400 ms.
fn nest(g: &Ops, dice: &mut Dice, depth: usize) -> (Id, Pose) {
    if depth == 0 {
        let name = dice.pick(&CLIPS);
        return if dice.below(12) == 0 {
            (g.node("referencePose", &[]), REST)
        } else {
            (g.clip(name), clip(name, 0.4))
        };
    }
    let ([(a, first), (b, second)], weight) =
        ([0, 1].map(|_| nest(g, dice, depth - 1)), dice.pick(&[0.0, 0.2, 0.5, 0.8, 1.0]));
    match dice.below(6) {
        0 => (
            g.node("weightedBlend", &[a, g.constant(1.0 - weight), b, g.constant(weight)]),
            cover(first, second, weight, ALL),
        ),
        1 => (g.add("layer", json!({"Weight": weight}), &[a, b]), cover(first, second, weight, ALL)),
        2 => (
            g.fades(g.machine(&[("A", a, Shut, Open), ("B", b, Open, Open)]), &[("A>B", 1.0)]),
            cover(first, second, 0.4, ALL),
        ),
        _ => {
            let (bones, mask) = dice.pick(&MASKS);
            (g.node("layer", &[a, b, g.constant(weight), g.mask(bones)]), cover(first, second, weight, mask))
        }
    }
}

#[test]
fn nested_blends_and_masked_layers_are_one_sum() {
    let (mut dice, mut poses) = (Dice(1), Vec::new());
    let graphs = Vec::from_iter((0..60).map(|number| {
        graph(|g| {
            let (root, pose) = nest(g, &mut dice, 1 + number % 3);
            poses.push(pose);
            root
        })
    }));
    let bank = bank(&Vec::from_iter(graphs.iter().map(String::as_str)));
    for (number, pose) in poses.into_iter().enumerate() {
        assert_pose(Solo::of_graph(&bank, number).pass(400), 400, pose);
    }
}

#[test]
fn two_layered_states_cross_fade_smoothly_through_a_long_turn() {
    let mut solo = play(|g| {
        let layered = |base, over, weight, mask: usize| {
            g.node("layer", &[g.clip(base), g.clip(over), g.constant(weight), g.mask(MASKS[mask].0)])
        };
        let states = [
            ("A", layered("Walk", "Ready", 0.8, 0), Shut, Open),
            ("B", layered("Limp", "Wave", 0.6, 1), g.on("Go"), Open),
        ];
        g.fades(g.machine(&states), &[("A>B", 0.4)])
    });
    solo.pass(200).put("Go");
    for millis in (200..700).step_by(50) {
        if at(millis) >= solo.crowd.now() {
            solo.pass(200);
        }
        let (time, late) = (millis as f64 / 1e3, (millis - 200) as f64 / 1e3);
        let first = cover(clip("Walk", time), clip("Ready", time), 0.8, MASKS[0].1);
        let second = cover(clip("Limp", late), clip("Wave", late), 0.6, MASKS[1].1);
        assert_pose(&solo, millis, cover(first, second, (late / 0.4).min(1.0), ALL));
    }
}

#[test]
fn a_difference_is_made_at_run_time_and_added_in_its_place_in_the_stack() {
    let mut solo = play(|g| {
        let pose = g.blend(g.constant(0.25), &[(g.clip("Wave"), 0.0), (g.clip("Fall"), 1.0)]);
        let delta =
            g.node("makeAdditive", &[pose, g.add("animationPose", json!({"Clip": "Ready"}), &[g.constant(0.9)])]);
        let pins = [
            g.clip("Walk"),
            delta,
            g.constant(0.7),
            g.mask(MASKS[2].0),
            g.clip("Limp"),
            g.constant(0.5),
            g.mask(MASKS[0].0),
        ];
        g.input(g.node("layerBlend", &pins), 1, "flag", true)
    });
    let delta = difference(cover(clip("Wave", 0.4), clip("Fall", 0.4), 0.25, ALL), clip("Ready", 0.9));
    assert_pose(
        solo.pass(400),
        400,
        cover(add(clip("Walk", 0.4), delta, 0.7, MASKS[2].1), clip("Limp", 0.4), 0.5, MASKS[0].1),
    );
}

#[test]
fn an_additive_clip_blends_with_the_zero_pose_and_fades_with_its_state() {
    let mut solo = play(|g| {
        let delta = g.blend(g.constant(0.6), &[(g.node("zeroPose", &[]), 0.0), (g.clip("Nod"), 1.0)]);
        let nodding = g.add("layer", json!({"Additive": true}), &[g.clip("Walk"), delta]);
        g.fades(g.machine(&[("A", g.clip("Ready"), Shut, Open), ("B", nodding, Open, Open)]), &[("A>B", 1.0)])
    });
    let nodding = add(clip("Walk", 0.8), difference(clip("Nod", 0.8), clip("Nod", 0.0)), 0.6, ALL);
    assert_pose(solo.pass(800), 800, cover(clip("Ready", 0.8), nodding, 0.8, ALL));
}

#[test]
fn a_mask_has_a_rest_weight_and_an_unwired_pose_is_at_rest() {
    let mut solo = play(|g| {
        let (layer, mask) =
            (g.node("layer", &[]), g.add("boneMask", json!({"Bones": "RightArm", "Rest Weight": 0.25}), &[]));
        g.wire(mask, g.wire(g.clip("Wave"), layer, "Layer"), "Mask")
    });
    assert_pose(solo.pass(400), 400, cover(REST, clip("Wave", 0.4), 1.0, MASKS[2].1));
}
