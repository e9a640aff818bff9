//! The horse's rig and clips.

pub mod body;

use glam::{DVec3, dvec3};

use super::clip::Clip;
use super::motion::{Controls, Gait, Keys, wave};
use super::rig::{Hinge, Place, Pose, Rig, turn};

const TRUNK: usize = 0;
const CREST: usize = 1;
const SKULL: usize = 2;
const DOCK: usize = 3;
/// The first of each leg's four joints: the left and right fore, then the left and right hind.
const LEGS: [usize; 4] = [5, 9, 13, 17];
const CENTRE: [f64; 3] = [0.0, 1.15, 0.0];
/// The ends of a hoof, from the fetlock.
const SOLE: [f64; 2] = [-0.03, 0.1];
pub const SADDLE: [f64; 3] = [0.0, 1.53, 0.05];

pub static RIG: Rig = Rig {
    joints: &[
        ("trunk", None, CENTRE),
        ("neck", Some(TRUNK), [0.0, 1.3, 0.55]),
        ("head", Some(CREST), [0.0, 1.88, 0.98]),
        ("tail", Some(TRUNK), [0.0, 1.4, -0.8]),
        ("tail_end", Some(DOCK), [0.0, 1.1, -0.95]),
        ("shoulder_L", Some(TRUNK), [0.17, 1.25, 0.5]),
        ("forearm_L", Some(5), [0.17, 0.92, 0.48]),
        ("fore_cannon_L", Some(6), [0.17, 0.5, 0.5]),
        ("fore_hoof_L", Some(7), [0.17, 0.14, 0.48]),
        ("shoulder_R", Some(TRUNK), [-0.17, 1.25, 0.5]),
        ("forearm_R", Some(9), [-0.17, 0.92, 0.48]),
        ("fore_cannon_R", Some(10), [-0.17, 0.5, 0.5]),
        ("fore_hoof_R", Some(11), [-0.17, 0.14, 0.48]),
        ("thigh_L", Some(TRUNK), [0.17, 1.25, -0.55]),
        ("gaskin_L", Some(13), [0.17, 0.9, -0.5]),
        ("hind_cannon_L", Some(14), [0.17, 0.55, -0.7]),
        ("hind_hoof_L", Some(15), [0.17, 0.14, -0.66]),
        ("thigh_R", Some(TRUNK), [-0.17, 1.25, -0.55]),
        ("gaskin_R", Some(17), [-0.17, 0.9, -0.5]),
        ("hind_cannon_R", Some(18), [-0.17, 0.55, -0.7]),
        ("hind_hoof_R", Some(19), [-0.17, 0.14, -0.66]),
    ],
    points: &[("prop_rider", Some(TRUNK), SADDLE)],
};

// The controls, each a change from standing still.
const SHIFT: usize = 0;
const BODY: usize = 1;
/// Angles on the body, and on the neck.
const NECK: usize = 2;
const HEAD: usize = 3;
/// How far the top and the end of the tail are lifted, and its swish.
const TAIL: usize = 4;
/// Where each hoof is.
const FORE_L: usize = 5;
const FORE_R: usize = 6;
const HIND_L: usize = 7;
const HIND_R: usize = 8;
/// The pitch of the left and the right hoof: the fore pair here, and the hind pair in the next control.
const CURL: usize = 9;

fn pose(controls: Controls) -> Pose {
    let body = turn(controls[BODY]);
    let mut pose = Pose::new(&RIG, DVec3::from(CENTRE) + controls[SHIFT], body);
    let neck = body * turn(controls[NECK]);
    pose.set(CREST, neck);
    pose.set(SKULL, neck * turn(controls[HEAD]));
    let tail = controls[TAIL];
    pose.set(DOCK, body * turn(dvec3(tail.x, 0.0, tail.z)));
    pose.set(DOCK + 1, body * turn(dvec3(tail.y, 0.0, 1.8 * tail.z)));

    for (leg, top) in LEGS.into_iter().enumerate() {
        let step = controls[FORE_L + leg];
        let angles = dvec3(controls[CURL + leg / 2][leg % 2], 0.0, controls[BODY].z);
        let standing = RIG.rest(top + 3);
        let fetlock = Place::rocked(standing.with_y(0.0) + step, standing.y, SOLE, angles);
        let line = body.inverse() * (fetlock.position - pose.socket(top));
        let rest = standing - RIG.rest(top);
        pose.set(top, body * turn(DVec3::X * -55.0 * (line.z - rest.z)));
        // The shoulder or hip slides on the trunk, so that a leg which bears weight keeps its length.
        let length = RIG.rest(top + 1).distance(standing);
        let slack = length - pose.socket(top + 1).distance(fetlock.position - DVec3::Y * step.y.max(0.0));
        pose.places[top].position += body * DVec3::Y * (1.1 * slack).clamp(-0.1, 0.07);
        pose.reach(top + 1, fetlock, Hinge { facing: body, swivel: 0.0, backwards: leg >= 2 });
    }
    pose
}

pub const WALK: Gait = Gait {
    take: "Walk",
    frames: 28,
    speed: 60,
    contact: 0.58,
    lift: &[(0.0, 0.0), (0.4, 0.12), (1.0, 0.0)],
    pitch: [-8.0, 25.0, 70.0],
};

pub const GALLOP: Gait = Gait {
    take: "Run",
    frames: 16,
    speed: 15,
    contact: 0.26,
    lift: &[(0.0, 0.0), (0.35, 0.36), (0.75, 0.3), (1.0, 0.0)],
    pitch: [-15.0, 35.0, 110.0],
};

/// Steps each leg, given the phase at which it lands.
fn stepping(gait: &Gait, footfalls: [f64; 4], phase: f64) -> Controls {
    let mut controls = Controls::default();
    for (leg, lands) in footfalls.into_iter().enumerate() {
        let (offset, pitch) = gait.step(phase - lands);
        controls[FORE_L + leg] = if leg < 2 { offset } else { offset * dvec3(1.0, 0.7, 1.0) + DVec3::Z * 0.1 };
        controls[CURL + leg / 2][leg % 2] = pitch;
    }
    controls
}

fn walk(phase: f64) -> Pose {
    let mut controls = stepping(&WALK, [0.25, 0.75, 0.0, 0.5], phase);
    controls[SHIFT].y = -0.035 + 0.008 * wave(2.0 * phase - 0.6);
    controls[BODY] = dvec3(1.5 * wave(2.0 * phase - 0.58), 1.5 * wave(phase), 0.0);
    controls[NECK].x = 10.0 + 4.0 * wave(2.0 * phase - 0.8);
    controls[HEAD].x = -6.0;
    controls[TAIL] = dvec3(4.0, 6.0, 6.0 * wave(phase - 0.2));
    pose(controls)
}

/// Degrees nose down: a galloping horse rocks from its hind legs on to its fore legs.
pub fn gallop_pitch(phase: f64) -> f64 {
    6.0 * wave(phase - 0.58)
}

fn gallop(phase: f64) -> Pose {
    let mut controls = stepping(&GALLOP, [0.3, 0.44, 0.0, 0.13], phase);
    controls[SHIFT].y = -0.03 + 0.06 * wave(phase - 0.85);
    controls[BODY].x = gallop_pitch(phase);
    controls[NECK].x = 20.0 + 7.0 * wave(phase - 0.55);
    controls[HEAD].x = -22.0 - 4.0 * wave(phase - 0.6);
    controls[TAIL] = dvec3(50.0 + 10.0 * wave(phase - 0.7), 68.0 + 18.0 * wave(phase - 0.9), 0.0);
    pose(controls)
}

#[rustfmt::skip]
const RESTING: Keys = &[
    (0.2, &[(NECK, [10.0, 10.0, 0.0]), (TAIL, [6.0, 4.0, 14.0]), (SHIFT, [0.015, -0.008, 0.0])]),
    (0.32, &[(NECK, [14.0, 12.0, 0.0]), (HEAD, [-6.0, 6.0, 0.0]), (TAIL, [8.0, 10.0, -16.0])]),
    (0.46, &[(TAIL, [0.0, 0.0, 5.0])]),
    (0.75, &[(NECK, [-3.0, -8.0, 0.0]), (HEAD, [6.0, -6.0, 0.0]), (TAIL, [0.0, 0.0, 0.0]),
             (SHIFT, [-0.015, 0.0, 0.0])]),
];

#[rustfmt::skip]
const PRANCING: Keys = &[
    (0.15, &[(SHIFT, [0.0, -0.03, -0.05]), (NECK, [8.0, 0.0, 0.0])]),
    (0.4, &[(SHIFT, [0.0, 0.08, -0.14]), (BODY, [-13.0, 0.0, 0.0]), (NECK, [0.0, 12.0, 0.0]), (HEAD, [14.0, 0.0, 0.0]),
            (FORE_L, [0.0, 0.5, 0.05]), (FORE_R, [0.0, 0.36, -0.08]), (CURL, [80.0, 70.0, 0.0]),
            (TAIL, [25.0, 20.0, 8.0])]),
    (0.6, &[(SHIFT, [0.0, -0.04, 0.06]), (BODY, [2.0, 0.0, 0.0]), (NECK, [16.0, 16.0, 0.0]), (HEAD, [-6.0, 0.0, 0.0]),
            (FORE_L, [0.0, 0.0, 0.0]), (FORE_R, [0.0, 0.0, 0.0]), (CURL, [0.0, 0.0, 0.0]),
            (TAIL, [15.0, 30.0, -10.0])]),
];

#[rustfmt::skip]
const FALLING: Keys = &[
    (0.24, &[(SHIFT, [0.0, 0.12, -0.25]), (BODY, [-24.0, 0.0, 0.0]), (NECK, [-10.0, 0.0, 0.0]),
             (HEAD, [-20.0, 0.0, 0.0]), (FORE_L, [0.0, 0.75, 0.05]), (FORE_R, [0.0, 0.6, -0.1]),
             (CURL, [80.0, 70.0, 0.0]), (TAIL, [30.0, 25.0, 0.0])]),
    (0.48, &[(SHIFT, [-0.1, -0.36, 0.0]), (BODY, [10.0, 0.0, 18.0]), (NECK, [12.0, 0.0, -10.0]),
             (HEAD, [0.0, 0.0, 0.0]), (FORE_L, [0.0, 0.0, -0.15]), (FORE_R, [0.0, 0.0, -0.1])]),
    (0.7, &[(SHIFT, [-0.6, -0.85, 0.1]), (BODY, [0.0, 0.0, 86.0]), (NECK, [15.0, 0.0, -20.0]),
            (FORE_L, [0.2, 0.6, 0.2]), (FORE_R, [0.45, 0.18, 0.0]), (HIND_L, [0.25, 0.55, 0.1]),
            (HIND_R, [0.5, 0.18, 0.25])]),
    (0.86, &[(NECK, [28.0, -8.0, 12.0]), (HEAD, [-18.0, 0.0, 0.0]), (TAIL, [25.0, 40.0, -15.0]),
             (CURL, [40.0, 60.0, 0.0]), (FORE_L, [0.26, 0.1, 0.3]), (FORE_R, [0.49, 0.06, -0.1]),
             (HIND_L, [0.29, 0.08, -0.1]), (HIND_R, [0.56, 0.06, 0.25])]),
    (1.0, &[(BODY, [0.0, 0.0, 88.0])]),
];

pub const DEATH_FRAMES: usize = 54;

fn keyed(keys: Keys) -> impl Fn(f64) -> Pose {
    move |phase| pose(Controls::default().through(keys, phase))
}

pub fn saddle_in_death(phase: f64) -> Place {
    let pose = keyed(FALLING)(phase);
    Place { position: pose.carried(TRUNK, SADDLE.into()), ..pose.places[TRUNK] }
}

/// Its attack has no event: the blow is its rider's.
pub fn clips(attack_frames: usize) -> Vec<Clip> {
    vec![
        Clip::new("Idle", "idle", 120, keyed(RESTING)),
        Clip::of_gait("walk", &WALK, walk),
        Clip::of_gait("run", &GALLOP, gallop),
        Clip::new("Prance", "attack_melee", attack_frames, keyed(PRANCING)),
        Clip::new("Death", "death", DEATH_FRAMES, keyed(FALLING)),
    ]
}
