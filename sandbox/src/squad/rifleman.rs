//! The rifleman's clips.

use super::gear::GUN_HEIGHT;
use super::{GUN_AHEAD, Take};
use crate::army::human::bearing::{Pace, RUN, SPEAR, WALK};
use crate::army::human::*;
use crate::army::motion::{Changes, Controls, FRAMES_PER_SECOND, Keys, curve, wave};
use crate::army::rig::turn;
use glam::{DVec3, dvec3};

#[rustfmt::skip]
const CARRYING: Changes = &[
    (HAND_R, [-0.17, -0.38, 0.2]), (AIM_R, [-28.0, 58.0, 0.0]), (AIM_L, [-28.0, 58.0, 0.0]), (HAFT, [1.0, 0.3, 0.0]),
];

#[rustfmt::skip]
const AIMING: Changes = &[
    (WAIST, [2.0, -35.0, 0.0]), (CHEST, [6.0, -48.0, 0.0]), (HEAD, [6.0, -8.0, 8.0]), (ELBOWS, [10.0, 60.0, 0.0]),
    (FOOT_L, [0.12, 0.0, 0.22]), (FOOT_R, [-0.14, 0.0, -0.2]), (TOE_R, [0.0, -55.0, 0.0]),
    (HAND_R, [-0.14, 0.04, 0.22]), (AIM_R, [0.0; 3]), (AIM_L, [0.0; 3]),
];

#[rustfmt::skip]
const KNEELING: Changes = &[
    (HIPS, [0.0, 0.5, -0.04]), (WAIST, [8.0, 0.0, 0.0]), (CHEST, [14.0, 0.0, 0.0]), (FOOT_L, [0.16, 0.0, 0.36]),
    (FOOT_R, [-0.14, 0.0, -0.52]), (TOE_R, [72.0, -4.0, 0.0]),
];

#[rustfmt::skip]
const LYING: Changes = &[
    (HIPS, [0.0, 0.15, 0.0]), (WAIST, [86.0, 0.0, 0.0]), (CHEST, [62.0, 0.0, 0.0]), (HEAD, [8.0, 0.0, 0.0]),
    (FOOT_L, [0.26, 0.0, -1.18]), (FOOT_R, [-0.24, 0.0, -1.18]), (TOE_L, [125.0, 4.0, 0.0]), (TOE_R, [125.0, -4.0, 0.0]),
    (HAND_R, [-0.1, -0.08, 0.26]), (AIM_R, [0.0; 3]), (AIM_L, [0.0; 3]), (HAFT, [1.0, 0.22, 0.0]), (ELBOWS, [30.0, 30.0, 0.0]),
];

/// The left hand holds the rifle while the right goes to a pouch and back.
#[rustfmt::skip]
const RELOAD: Keys = &[
    (0.14, &[(HAND_R, [-0.14, -0.3, 0.2]), (AIM_R, [-35.0, 20.0, 0.0]), (AIM_L, [-35.0, 20.0, 0.0]),
             (HAND_L, [-0.06, -0.13, 0.43]), (ELBOWS, [10.0, 20.0, 0.0])]),
    (0.18, &[(HAFT, [0.0, 0.3, 0.0])]),
    (0.42, &[(HAND_R, [-0.3, -0.5, -0.04])]),
    (0.66, &[(HAND_R, [-0.14, -0.16, 0.26])]),
    (0.8, &[(HAND_R, [-0.14, -0.3, 0.2])]),
    (0.84, &[(HAFT, [1.0, 0.3, 0.0])]),
];

#[rustfmt::skip]
const SALUTE: Keys = &[
    (0.3, &[]),
    (0.42, &[(HAFT, [0.0; 3]), (HAND_L, [0.29, -0.5, 0.1]), (AIM_L, [-88.0, 0.0, 0.0]), (HAND_R, [-0.14, 0.26, 0.13]),
             (ELBOWS, [10.0, 85.0, 0.0]), (CHEST, [-4.0, 0.0, 0.0]), (FOOT_L, [0.08, 0.0, 0.0]), (FOOT_R, [-0.08, 0.0, 0.0])]),
    (0.85, &[]),
];

/// Moves smoothly through poses that are evenly spaced.
fn through(poses: &[Controls], phase: f64) -> Controls {
    let mut controls = Controls::default();
    for (control, axis) in (0..=HAFT).flat_map(|control| [0, 1, 2].map(|axis| (control, axis))) {
        let key = |(at, pose): (usize, &Controls)| (at as f64 / (poses.len() - 1) as f64, pose[control][axis]);
        controls[control][axis] = curve(&poses.iter().enumerate().map(key).collect::<Vec<_>>(), phase);
    }
    controls
}

/// A take that also travels `way(phase)`, which becomes its root motion.
fn moving(name: &str, frames: usize, way: impl Fn(f64) -> DVec3, controls: impl Fn(f64) -> Controls) -> Take {
    let carried = |phase| {
        let mut pose = pose(controls(phase));
        pose.places.iter_mut().for_each(|place| place.position += way(phase));
        pose
    };
    Take::new(name, frames, carried).with(|settings| settings.root_travel(true))
}

fn on_the_spot(name: &str, frames: usize, controls: impl Fn(f64) -> Controls) -> Take {
    Take::new(name, frames, |phase| pose(controls(phase)))
}

fn standing() -> Controls {
    SPEAR.standing().with(CARRYING)
}

/// `low` is 1 for a crouch.
fn stride(pace: &Pace, low: f64, phase: f64) -> Controls {
    let mut controls = SPEAR.stride(standing(), pace, phase);
    controls[HIPS].y -= 0.2 * low;
    controls[WAIST].x += 20.0 * low;
    controls[CHEST].x += 30.0 * low;
    controls
}

/// Walking or running, `degrees` to the left of ahead.
fn gait(name: &str, pace: &Pace, low: f64, degrees: f64) -> Take {
    let (frames, heading) = (pace.gait.frames, turn(DVec3::Y * degrees));
    let length = 100.0 / f64::from(pace.gait.speed) * frames as f64 / FRAMES_PER_SECOND;
    let stepping = |phase| {
        let mut controls = stride(pace, low, phase);
        for foot in [FOOT_L, FOOT_R] {
            let DVec3 { x, y, z } = controls[foot];
            controls[foot] = dvec3(x, y, 0.0) + heading * DVec3::Z * z;
        }
        controls
    };
    let take = moving(name, frames, |phase| heading * DVec3::Z * length * phase, stepping);
    take.looping().note("footstep", 0.0).note("footstep", 0.5)
}

fn crawling(phase: f64) -> Controls {
    let mut controls = standing().with(LYING);
    controls[FOOT_L].z += 0.15 + 0.15 * wave(phase);
    controls[FOOT_R].z += 0.15 - 0.15 * wave(phase);
    controls[HAND_R].z += 0.07 * wave(phase);
    controls
}

/// Kneeling at the mounted gun, which points `yaw` to the left and `pitch` up.
fn gunner(yaw: f64, pitch: f64, shake: f64) -> Controls {
    let mut controls = standing().with(KNEELING).with(&[(HAFT, [0.0; 3]), (AIM_R, [0.0; 3]), (AIM_L, [0.0; 3])]);
    controls[CHEST] += dvec3(0.5 * pitch - shake, yaw, 0.6 * yaw);
    controls[HEAD] = dvec3(-pitch, yaw, 0.0);
    let body = pose(controls);
    let shoulders = body.socket(ARMS[0]).midpoint(body.socket(ARMS[1]));
    for (hand, side) in [(HAND_L, 0.07), (HAND_R, -0.07)] {
        let grip = turn(dvec3(-pitch, yaw, 0.0)) * dvec3(side, 0.0, -0.38 - 0.01 * shake);
        controls[hand] = dvec3(0.0, GUN_HEIGHT, GUN_AHEAD.into()) + grip - shoulders;
    }
    controls
}

pub fn takes() -> Vec<Take> {
    let (stand, kneel, lie) = (standing(), standing().with(KNEELING), standing().with(LYING));
    let (aim, walk, low_walk, low_run) =
        (stand.with(AIMING), stride(&WALK, 0.0, 0.0), stride(&WALK, 1.0, 0.0), stride(&RUN, 1.0, 0.0));
    let change = |name, frames, poses: &[Controls]| on_the_spot(name, frames, |phase| through(poses, phase));
    let step = |name, frames, metres: f64, poses: &[Controls]| {
        moving(name, frames, |phase| DVec3::Z * metres * phase, |phase| through(poses, phase))
    };
    let idle = |name, still: Controls| {
        on_the_spot(name, 60, move |phase| {
            let mut controls = still;
            controls[CHEST].x += 1.5 * wave(phase);
            controls
        })
        .looping()
    };
    let legs = |name, height: f64| {
        let mut controls = lie;
        [FOOT_L, FOOT_R].into_iter().for_each(|foot| controls[foot].y += height);
        on_the_spot(name, 1, |_| controls).with(|settings| settings.cover(["thigh_L", "thigh_R"]))
    };
    let mut takes = vec![
        idle("idle_stand_a", stand),
        idle("idle_crouch_a", kneel),
        idle("idle_prone", lie),
        idle("sight_stand_flat", aim),
        gait("walk_stand", &WALK, 0.0, 0.0),
        gait("walk_crouch", &WALK, 1.0, 0.0),
        moving("crawl", 40, |phase| DVec3::Z * 0.5 * phase, crawling).looping().note("footscrape", 0.5),
        step("start_walk", 12, 0.3, &[stand, walk]),
        step("halt_right_foot", 12, 0.3, &[stride(&WALK, 0.0, 0.25), stand]),
        step("halt_left_foot", 12, 0.3, &[stride(&WALK, 0.0, 0.75), stand]),
        step("start_crouch_walk", 12, 0.3, &[kneel, low_walk]),
        step("start_crouch_run", 12, 0.5, &[kneel, low_run]),
        step("halt_crouch", 12, 0.3, &[low_walk, kneel]),
        step("dive", 24, 1.5, &[low_run, kneel, lie]).note("bodyfall large", 0.9),
        step("rise_to_run", 24, 0.6, &[lie, kneel, low_run]),
        change("kneel_down", 15, &[stand, kneel]),
        change("kneel_up", 15, &[kneel, stand]),
        change("drop_from_stand", 30, &[stand, kneel, lie]).note("bodyfall small", 0.9),
        change("drop_from_crouch", 20, &[kneel, lie]),
        change("rise_to_crouch", 20, &[lie, kneel]),
        change("crawl_start", 8, &[lie, crawling(0.0)]),
        change("crawl_halt", 8, &[crawling(0.0), lie]),
        legs("legs_raised_pose", 0.5),
        legs("legs_lowered_pose", -0.5),
        on_the_spot("shot_stand_flat", 24, |phase| aim.through(&[(0.12, &[(AIM_R, [-9.0, 0.0, 0.0])])], phase))
            .note("fire", 0.0)
            .note("empty", 0.9),
        on_the_spot("arms_reload", 60, |phase| aim.through(RELOAD, phase))
            .with(|settings| settings.cover(["arm_L", "arm_R"]))
            .note("anim_gunhand = \"left\"", 0.16)
            .note("reload done", 0.7)
            .note("anim_gunhand = \"right\"", 0.82),
        moving(
            "staged_salute",
            120,
            |phase| DVec3::Z * 1.43 * (phase * 4.0).min(1.0),
            |phase| match phase {
                ..0.2 => stride(&WALK, 0.0, phase * 4.0),
                ..0.3 => through(&[stride(&WALK, 0.0, 0.8), stand], phase * 10.0 - 2.0),
                _ => stand.through(SALUTE, phase),
            },
        )
        .note("anim_gunhand = \"left\"", 0.31)
        .note("salute", 0.42)
        .note("anim_gunhand = \"right\"", 0.99),
    ];
    for (posture, low) in [("stand", 0.0), ("crouch", 1.0)] {
        for (way, degrees) in [("fwd", 0.0), ("left", 90.0), ("back", 180.0), ("right", -90.0)] {
            takes.push(gait(&format!("run_{posture}_{way}"), &RUN, low, degrees));
        }
        for (side, degrees) in [("left", 80.0), ("right", -80.0)] {
            let mut gaze = if low > 0.0 { kneel } else { stand };
            gaze[HEAD].y = degrees;
            takes.push(on_the_spot(&format!("gaze_{side}_{posture}"), 1, |_| gaze).with(|gaze| gaze.cover(["head"])));
        }
    }
    for (row, pitch) in [("low", -15.0), ("flat", 0.0), ("high", 15.0)] {
        for (column, yaw) in [("left", 15.0), ("mid", 0.0), ("right", -15.0)] {
            takes.push(on_the_spot(&format!("gunner_hold_{row}_{column}"), 1, |_| gunner(yaw, pitch, 0.0)));
            let shaking = |phase| gunner(yaw, pitch, 1.0 - wave(phase));
            takes.push(on_the_spot(&format!("gunner_burst_{row}_{column}"), 6, shaking).looping());
        }
    }
    takes
}
