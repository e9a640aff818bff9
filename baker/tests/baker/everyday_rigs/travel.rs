//! Which joint is the body, and whether a clip travels.

use super::{case, root_motion};
use crate::decoder::{Decoder, assert_near};
use crate::figure::Figure;
use crate::gltf_file::{Gltf, turn};
use glam::{DQuat, DVec3};

const ENDS: [f64; 2] = [0.0, 1.0];

/// Adds keys that move a joint by `way` from its rest, in a second.
fn slide(file: &mut Gltf, node: usize, way: DVec3) {
    let rest = file.scene().nodes[node].rest.translation;
    file.linear(node, "translation", &ENDS, &[rest.to_array(), (rest + way).to_array()]);
}

fn rotate(file: &mut Gltf, node: usize, axis: DVec3, degrees: f64) {
    file.linear(node, "rotation", &ENDS, &[turn(axis, 0.0), turn(axis, degrees)]);
}

fn bake(file: &Gltf) -> Decoder {
    Decoder::bake(file.baker().root_motion(true))
}

#[track_caller]
fn assert_moves(bank: &Decoder, clip: &str, way: [f64; 3], degrees: f64) {
    let (found, turn) = root_motion(bank, clip).unwrap_or_else(|| panic!("{clip} has no root motion"));
    assert_near(found, way, 2e-3);
    assert!((turn - degrees).abs() < 0.01, "{clip} turns by {turn}°");
}

/// Bodies with and without a skin, on two legs and on four, and with a root and an IK target that never move.
fn bodies() -> [Figure; 5] {
    let rooted = |figure: Figure| {
        let mut figure = figure.with_joint("root", None, [0.0; 3]).with_joint("target", Some("root"), [0.1, 0.1, 0.0]);
        figure.joints[0].parent = Some(figure.node("root"));
        figure
    };
    [Figure::new(), Figure::bare(), Figure::new().on_all_fours(), rooted(Figure::new()), rooted(Figure::bare())]
}

/// The figure's file, with no armature above its hips.
fn file_of(figure: &Figure) -> Gltf {
    let mut file = figure.file(&[]);
    file.json["nodes"][figure.joints.len()] = serde_json::json!({});
    file
}

#[test]
fn a_twist_of_the_spine_stays_in_the_pose() {
    let bank = Decoder::bake(case("upper-body"));
    assert_eq!(root_motion(&bank, "AimLeft"), None);
    assert_near(bank.joint("AimLeft", 1.0, "LeftHand").translation, [0.360, 1.440, -0.624], 2e-3);
}

#[test]
fn limbs_that_do_not_hang_from_the_hips_travel_with_them() {
    let bank = Decoder::bake(case("flat-rig"));
    assert_moves(&bank, "Walk", [0.0, 0.0, 1.5], 0.0);
    for joint in ["DEF-spine", "DEF-hand.L", "DEF-foot.R"] {
        assert!(bank.joint("Walk", 1.0, joint).translation.z.abs() < 2e-3, "{joint}");
    }
}

#[test]
fn nothing_moves_the_actor_while_a_foot_stays_planted() {
    for (index, figure) in bodies().iter().enumerate() {
        let (mut file, thighs) = (file_of(figure), ["thigh_l", "thigh_r"].map(|name| figure.node(name)));
        rotate(file.take("Bow"), 1, DVec3::X, 70.0);
        rotate(file.take("Twist"), 1, DVec3::Y, 80.0);
        let back = DVec3::new(0.0, -0.4, -0.3);
        slide(file.take("Sit"), 0, back);
        thighs.iter().for_each(|&thigh| slide(&mut file, thigh, -back));
        slide(file.take("Lunge"), 0, DVec3::Z * 0.4);
        slide(&mut file, thighs[0], DVec3::Z * -0.4);
        rotate(file.take("Swivel"), 0, DVec3::Y, 60.0);
        thighs.iter().for_each(|&thigh| rotate(&mut file, thigh, DVec3::Y, -60.0));
        let bank = bake(&file);
        for clip in ["Bow", "Twist", "Sit", "Lunge", "Swivel"] {
            assert_eq!(root_motion(&bank, clip), None, "{clip} of body {index}");
        }
    }
}

#[test]
fn a_still_control_joint_at_the_waist_is_not_the_body() {
    let figure = Figure::bare().with_joint("control", None, [0.0, 1.02, 0.1]).with_joint(
        "knob",
        Some("control"),
        [0.0, 1.1, 0.1],
    );
    assert_near(root_motion(&bake(&figure.file(&[("Walk", 1)])), "Walk").unwrap().0, [0.2, 0.0, 1.5], 0.1);
}

#[test]
fn a_file_that_keys_only_its_spine_has_no_body_that_turns() {
    let mut file = Figure::bare().file(&[]);
    rotate(file.take("Twist"), 1, DVec3::Y, 80.0);
    assert_eq!(root_motion(&bake(&file), "Twist"), None);
}

#[test]
fn a_body_that_takes_its_feet_along_travels_and_turns() {
    for figure in bodies() {
        let mut file = file_of(&figure);
        slide(file.take("Strafe"), 0, DVec3::X * -0.8);
        rotate(&mut file, 1, DVec3::Y, 45.0);
        rotate(file.take("Turn"), 0, DVec3::Y, 90.0);
        slide(file.take("Wheel"), 0, DVec3::Z * 0.3);
        rotate(&mut file, 0, DVec3::Y, -150.0);
        let bank = bake(&file);
        assert_moves(&bank, "Strafe", [-0.8, 0.0, 0.0], 0.0);
        assert_moves(&bank, "Turn", [0.0; 3], 90.0);
        assert_moves(&bank, "Wheel", [0.0, 0.0, 0.3], -150.0);
    }
}

#[test]
fn loose_limbs_turn_with_the_body_and_do_not_lean_with_it() {
    for figure in [Figure::new(), Figure::bare()].map(Figure::with_loose_limbs) {
        let mut file = file_of(&figure);
        file.take("Turn");
        for (node, joint) in figure.joints.iter().enumerate().filter(|(_, joint)| joint.parent.is_none()) {
            slide(&mut file, node, DQuat::from_rotation_y(90_f64.to_radians()) * joint.place - joint.place);
            rotate(&mut file, node, DVec3::Y, 90.0);
        }
        file.take("Lean");
        ["hips", "arm_l", "arm_r"].iter().for_each(|name| slide(&mut file, figure.node(name), DVec3::Z * 0.3));
        let bank = bake(&file);
        assert_moves(&bank, "Turn", [0.0; 3], 90.0);
        assert_eq!(root_motion(&bank, "Lean"), None);
    }
}

#[test]
fn one_step_that_is_cut_from_a_walk_travels() {
    let (figure, mut file) = (Figure::new(), Figure::new().file(&[]));
    file.take("Walk").linear(0, "translation", &ENDS, &[[0.0, 1.0, 0.0], [0.0, 1.0, 1.4]]);
    for (thigh, x, z) in [("thigh_l", 0.1, -0.7), ("thigh_r", -0.1, 0.7)] {
        file.linear(figure.node(thigh), "translation", &[0.0, 0.5, 1.0], &[0.0, z, 0.0].map(|z| [x, -0.05, z]));
    }
    let bank = Decoder::bake(file.baker().root_motion(true).set("clips.Walk.trimEnd", "0.5"));
    assert_moves(&bank, "Walk", [0.0, 0.0, 0.7], 0.0);
}

#[test]
fn beside_a_root_that_travels_the_hips_carry_a_gait_and_not_a_fall() {
    let figure = &bodies()[3];
    let mut file = file_of(figure);
    slide(file.take("Dodge"), figure.node("root"), DVec3::X);
    slide(file.take("Walk"), 0, DVec3::Z * 1.5);
    slide(file.take("Fall"), 0, DVec3::new(0.0, -0.8, -1.5));
    rotate(&mut file, 0, DVec3::X, -90.0);
    let bank = bake(&file);
    assert_moves(&bank, "Dodge", [1.0, 0.0, 0.0], 0.0);
    assert_moves(&bank, "Walk", [0.0, 0.0, 1.5], 0.0);
    assert_eq!(root_motion(&bank, "Fall"), None);
}

#[test]
fn a_stalk_that_bends_stays_rooted_and_one_that_slides_travels() {
    let stalk = (1..6)
        .fold(Figure { joints: Vec::new(), ..Figure::new() }.with_joint("0", None, [0.0; 3]), |it, at| {
            it.with_joint(&at.to_string(), Some(&(at - 1).to_string()), [0.0, 0.4 * f64::from(at), 0.0])
        });
    let mut file = stalk.file(&[]);
    rotate(file.take("Bend"), 0, DVec3::X, 50.0);
    rotate(file.take("Twist"), 1, DVec3::Y, 90.0);
    slide(file.take("Creep"), 0, DVec3::Z);
    let bank = bake(&file);
    assert_eq!(["Bend", "Twist"].map(|clip| root_motion(&bank, clip)), [None; 2]);
    assert_moves(&bank, "Creep", [0.0, 0.0, 1.0], 0.0);
}

#[test]
fn a_vehicle_turns_while_its_wheels_roll() {
    let mut car = Figure { joints: Vec::new(), ..Figure::new() }.with_joint("body", None, [0.0, 0.8, 0.0]);
    for (index, [x, z]) in [[1.0, 1.5], [-1.0, 1.5], [1.0, -1.5], [-1.0, -1.5]].into_iter().enumerate() {
        car = car.with_joint(&format!("wheel{index}"), Some("body"), [x, 0.3, z]);
    }
    let mut file = file_of(&car.with_joint("roof", Some("body"), [0.0, 1.5, 0.0]));
    for (take, way) in [("Spin", 0.0), ("Corner", 3.0)] {
        rotate(file.take(take), 0, DVec3::Y, 90.0);
        slide(&mut file, 0, DVec3::Z * way);
        (1..5).for_each(|wheel| rotate(&mut file, wheel, DVec3::X, 170.0));
    }
    let bank = bake(&file);
    assert_moves(&bank, "Spin", [0.0; 3], 90.0);
    assert_moves(&bank, "Corner", [0.0, 0.0, 3.0], 90.0);
}

#[test]
fn hips_that_twist_over_planted_feet_do_not_turn_the_actor() {
    for figure in bodies().iter().filter(|figure| figure.joints[6].place.y > 1.0) {
        let mut file = file_of(figure);
        rotate(file.take("Twist"), 0, DVec3::Y, 60.0);
        for thigh in ["thigh_l", "thigh_r"].map(|name| figure.node(name)) {
            let offset = figure.joints[thigh].place - figure.joints[0].place;
            slide(&mut file, thigh, DQuat::from_rotation_y(-60_f64.to_radians()) * offset - offset);
            rotate(&mut file, thigh, DVec3::Y, -60.0);
        }
        assert_eq!(root_motion(&bake(&file), "Twist"), None);
    }
}
