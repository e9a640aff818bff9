//! The rifleman's uniform and rifle, and the mounted gun with its clips.

use super::Take;
use crate::army::colours::*;
use crate::army::human::{self, body, headgear};
use crate::army::motion::wave;
use crate::army::rig::{Pose, Rig, turn};
use crate::army::shape::{Shape, leaning};
use crate::gltf_writer::Mesh;
use glam::{DQuat, DVec3};

/// Of the gun's barrel.
pub const GUN_HEIGHT: f64 = 0.86;

pub static GUN: Rig = Rig {
    joints: &[
        ("tripod", None, [0.0; 3]),
        ("barrel", Some(0), [0.0, GUN_HEIGHT, 0.0]),
        ("lid", Some(1), [0.0, 0.93, 0.12]),
    ],
    points: &[],
};

/// A body with its head and helmet, as one mesh.
pub fn uniform() -> Mesh {
    let mut whole = body::body([TEAM, TEAM, TEAM, TEAM_DARK, TEAM_DARK, DARK_LEATHER]);
    let neck = human::RIG.rest(human::SKULL).as_vec3();
    for part in [headgear::head(headgear::LOOKS[1].1), headgear::kettle()] {
        let part = part.pinned("", human::SKULL, neck);
        let first = whole.positions.len() as u32;
        whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
        whole.colours.extend(part.colours);
        whole.joints.extend(part.joints);
        whole.weights.extend(part.weights);
    }
    Mesh { name: "rifleman".into(), ..whole }
}

#[rustfmt::skip]
pub fn rifle() -> Mesh {
    let mesh = Shape::default().tube(leaning(90.0, [0.0; 3]), 4, &[
        (-0.3, -0.02, 0.02, 0.06, BARK),
        (-0.04, 0.02, 0.018, 0.026, BARK),
        (0.5, 0.04, 0.018, 0.022, SOOT),
        (0.52, 0.05, 0.011, 0.011, SOOT),
        (0.8, 0.05, 0.011, 0.011, SOOT),
    ]).finish();
    Mesh { name: "rifle".into(), ..mesh }
}

#[rustfmt::skip]
pub fn gun() -> Mesh {
    let mut shape = Shape::default();
    for foot in [[0.0, 0.0, 0.55], [0.45, 0.0, -0.25], [-0.45, 0.0, -0.25]] {
        shape.bind(&GUN, &[0]).rod(foot, [0.0, GUN_HEIGHT - 0.05, 0.0], 0.016, MAIL);
    }
    shape.bind(&GUN, &[1]).block([0.0, GUN_HEIGHT, -0.1], [0.05, 0.065, 0.28], SOOT);
    shape.block([0.13, GUN_HEIGHT - 0.05, 0.0], [0.08, 0.07, 0.05], BRASS).tube(leaning(90.0, [0.0, GUN_HEIGHT, 0.0]), 6, &[
        (0.18, 0.0, 0.045, 0.045, MAIL),
        (0.7, 0.0, 0.045, 0.045, SOOT),
        (0.71, 0.0, 0.016, 0.016, SOOT),
        (0.88, 0.0, 0.02, 0.02, SOOT),
    ]);
    shape.bind(&GUN, &[2]).block([0.0, 0.935, -0.02], [0.052, 0.012, 0.14], MAIL);
    Mesh { name: "gun".into(), ..shape.finish() }
}

pub fn gun_takes() -> Vec<Take> {
    let pose = |kick: f64, lid: f64| {
        let mut pose = Pose::new(&GUN, DVec3::ZERO, DQuat::IDENTITY);
        pose.set(1, turn(DVec3::X * -1.5 * kick));
        pose.places[1].position.z -= 0.03 * kick;
        pose.set(2, turn(DVec3::X * 80.0 * lid));
        pose
    };
    let burst =
        |name, frames| Take::new(name, frames, |phase| pose(0.5 - 0.5 * wave(phase), 0.0)).looping().note("fire", 0.0);
    vec![
        Take::new("gun_rest", 1, |_| pose(0.0, 0.0)),
        Take::new("gun_settle", 8, |phase| pose(1.0 - phase, 0.0)),
        burst("gun_burst_slow", 6),
        burst("gun_burst_fast", 4),
        Take::new("feed_open_cover", 10, |phase| pose(0.0, phase)),
        Take::new("feed_new_belt", 20, |phase| pose(0.0, 1.0 - phase * phase)),
    ]
}
