//! The bow: a skinned prop, gripped at its origin, whose string follows the archer's hand.

use glam::{DQuat, DVec3, dvec3};

use super::clip::Clip;
use super::colours::*;
use super::human::FISTS;
use super::human::actions::SHOOT;
use super::motion::{curve, wave};
use super::rig::{Pose, Rig, turn};
use super::shape::{Shape, upright};
use crate::gltf_writer::Mesh;

const GRIP: usize = 0;
const LIMBS: [(usize, f64); 2] = [(1, 1.0), (2, -1.0)];
const NOCK: usize = 3;
/// How far the string rests behind the grip, and half its length.
const BRACE: f64 = 0.18;
const TIP: f64 = 0.7;

pub static RIG: Rig = Rig {
    joints: &[
        ("grip", None, [0.0; 3]),
        ("upper_limb", Some(GRIP), [0.0, 0.12, 0.0]),
        ("lower_limb", Some(GRIP), [0.0, -0.12, 0.0]),
        ("nock", Some(GRIP), [0.0, 0.0, -BRACE]),
    ],
    points: &[],
};

#[rustfmt::skip]
pub fn mesh() -> Mesh {
    let mut shape = Shape::default();
    for (limb, up) in LIMBS {
        shape.bind(&RIG, &[GRIP, limb]).tube(upright(0.0, 0.0, 0.0), 4, &[
            (0.0, 0.0, 0.018, 0.022, DARK_LEATHER),
            (0.12 * up, 0.0, 0.018, 0.02, WOOD),
            (0.42 * up, -0.055, 0.018, 0.016, WOOD),
            (TIP * up, -BRACE, 0.009, 0.009, WOOD),
        ]);
        shape.bind(&RIG, &[NOCK, limb]).rod([0.0, 0.0, -BRACE], [0.0, TIP * up, -BRACE], 0.003, LINEN);
    }
    shape.finish()
}

fn drawn_to(nock: DVec3) -> Pose {
    let mut pose = Pose::new(&RIG, DVec3::ZERO, DQuat::IDENTITY);
    for (limb, up) in LIMBS {
        pose.set(limb, turn(DVec3::X * up * 32.0 * (nock.z + BRACE)));
    }
    pose.places[NOCK].position = nock;
    pose
}

/// Its shot has the archer's event, so that the two are stretched alike.
pub fn clips() -> Vec<Clip> {
    let shoot = Clip::new(SHOOT.take, "attack_ranged", SHOOT.frames, |phase| {
        if phase <= SHOOT.event {
            let archer = SHOOT.pose(phase);
            return drawn_to(archer.places[FISTS[1]].relative_to(archer.places[FISTS[0]]).position);
        }
        let since = phase - SHOOT.event;
        let quiver = curve(&[(0.0, 0.06), (0.15, 0.0)], since) * wave(15.0 * since - 0.25);
        drawn_to(dvec3(0.0, 0.0, quiver - BRACE))
    });
    vec![Clip::new("Idle", "idle", 30, |_| drawn_to(RIG.rest(NOCK))), shoot.with("event", SHOOT.event)]
}
