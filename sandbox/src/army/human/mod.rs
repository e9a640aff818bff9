//! The rig of every soldier, and how its controls pose it. He faces +Z, so his left is +X.

pub mod actions;
pub mod bearing;
pub mod body;
pub mod headgear;
pub mod sitting;

use glam::{DVec3, dvec3};

use super::motion::Controls;
use super::rig::{Hinge, Place, Pose, Rig, turn};

const PELVIS: usize = 0;
const SPINE: usize = 1;
const RIBS: usize = 2;
pub const SKULL: usize = 3;
/// The first joint of each arm and of each leg, left then right.
pub const ARMS: [usize; 2] = [4, 7];
const LEGS: [usize; 2] = [10, 13];
const CAPE_JOINTS: [usize; 2] = [16, 17];
pub const FISTS: [usize; 2] = [ARMS[0] + 2, ARMS[1] + 2];
const SIDES: [f64; 2] = [1.0, -1.0];

pub static RIG: Rig = Rig {
    joints: &[
        ("pelvis", None, [0.0, 0.95, 0.0]),
        ("spine", Some(PELVIS), [0.0, 1.08, 0.0]),
        ("chest", Some(SPINE), [0.0, 1.22, 0.0]),
        ("head", Some(RIBS), [0.0, 1.52, 0.0]),
        ("arm_L", Some(RIBS), [0.23, 1.42, 0.0]),
        ("forearm_L", Some(4), [0.23, 1.13, 0.0]),
        ("hand_L", Some(5), [0.23, 0.82, 0.0]),
        ("arm_R", Some(RIBS), [-0.23, 1.42, 0.0]),
        ("forearm_R", Some(7), [-0.23, 1.13, 0.0]),
        ("hand_R", Some(8), [-0.23, 0.82, 0.0]),
        ("thigh_L", Some(PELVIS), [0.1, 0.93, 0.0]),
        ("shin_L", Some(10), [0.1, 0.5, 0.0]),
        ("foot_L", Some(11), [0.1, 0.08, 0.0]),
        ("thigh_R", Some(PELVIS), [-0.1, 0.93, 0.0]),
        ("shin_R", Some(13), [-0.1, 0.5, 0.0]),
        ("foot_R", Some(14), [-0.1, 0.08, 0.0]),
        ("cape", Some(RIBS), [0.0, 1.46, -0.12]),
        ("cape_hem", Some(16), [0.0, 1.08, -0.17]),
    ],
    points: &[
        ("prop_helmet", Some(SKULL), [0.0, 1.52, 0.0]),
        ("prop_weapon_L", Some(FISTS[0]), [0.23, 0.82, 0.0]),
        ("prop_weapon_R", Some(FISTS[1]), [-0.23, 0.82, 0.0]),
        ("prop_projectile", Some(FISTS[1]), [-0.23, 0.82, 0.0]),
        ("prop_back", Some(RIBS), [0.0, 1.25, -0.18]),
        ("prop_shoulder", Some(RIBS), [-0.25, 1.56, 0.0]),
    ],
};

// The controls. All are along the model's axes, so that a head stays level and a bow on target as the body turns.
/// Where the pelvis is.
pub const HIPS: usize = 0;
/// The angles of the pelvis, the chest and the head.
pub const WAIST: usize = 1;
pub const CHEST: usize = 2;
pub const HEAD: usize = 3;
/// Where a fist is, from midway between the shoulders.
pub const HAND_L: usize = 4;
pub const HAND_R: usize = 5;
/// The angles of what a fist holds, which points along +Z.
pub const AIM_L: usize = 6;
pub const AIM_R: usize = 7;
/// The ground under an ankle.
pub const FOOT_L: usize = 8;
pub const FOOT_R: usize = 9;
/// The angles of a foot, which rocks on its heel or its toe.
pub const TOE_L: usize = 10;
pub const TOE_R: usize = 11;
/// How far the left and the right elbow are raised outwards.
pub const ELBOWS: usize = 12;
/// How far the top and the hem of a cape are lifted from the back, and its sway.
const CAPE: usize = 13;
/// How fully the left hand grips the right hand's weapon, and how far along it.
pub const HAFT: usize = 14;

/// The ends of the sole, from the ankle.
pub const HEEL: f64 = -0.07;
pub const TOE: f64 = 0.19;

pub fn pose(controls: Controls) -> Pose {
    let (waist, chest) = (turn(controls[WAIST]), turn(controls[CHEST]));
    let mut pose = Pose::new(&RIG, controls[HIPS], waist);
    pose.set(SPINE, turn(controls[WAIST].midpoint(controls[CHEST])));
    pose.set(RIBS, chest);
    pose.set(SKULL, turn(controls[HEAD]));
    for (part, joint) in CAPE_JOINTS.into_iter().enumerate() {
        pose.set(joint, chest * turn(dvec3(controls[CAPE][part], 0.0, controls[CAPE].z)));
    }

    let shoulders = pose.socket(ARMS[0]).midpoint(pose.socket(ARMS[1]));
    for side in [1, 0] {
        let mut fist = Place { position: shoulders + controls[HAND_L + side], rotation: turn(controls[AIM_L + side]) };
        if side == 0 {
            let haft = pose.places[FISTS[1]].point(DVec3::Z * controls[HAFT].y);
            fist.position = fist.position.lerp(haft, controls[HAFT].x);
        }
        // Swinging from straight ahead keeps the elbow steady everywhere but behind the shoulder.
        let facing = chest * turn(DVec3::X * -70.0);
        pose.reach(ARMS[side], fist, Hinge { facing, swivel: SIDES[side] * controls[ELBOWS][side], backwards: true });

        let angles = controls[TOE_L + side];
        let ankle = Place::rocked(controls[FOOT_L + side], RIG.rest(LEGS[side] + 2).y, [HEEL, TOE], angles);
        let knee = Hinge { facing: waist, swivel: controls[WAIST].y - angles.y, backwards: false };
        pose.reach(LEGS[side], ankle, knee);
    }
    pose
}
