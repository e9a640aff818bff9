//! How soldiers stand, march, run and ride.

use glam::dvec3;

use super::*;
use crate::army::clip::Clip;
use crate::army::horse;
use crate::army::motion::{Changes, Gait, curve, wave};

/// How a soldier carries his gear.
pub struct Bearing {
    at_ease: Changes,
    /// What changes when he runs.
    charging: Changes,
    /// How freely the left and the right arm swing, from 0 to 1.
    swing: [f64; 2],
}

#[rustfmt::skip]
const STANDING: Changes = &[
    (HIPS, [0.0, 0.94, 0.0]), (ELBOWS, [15.0, 15.0, 0.0]),
    (HAND_L, [0.29, -0.57, 0.05]), (HAND_R, [-0.29, -0.57, 0.05]),
    (FOOT_L, [0.15, 0.0, 0.05]), (FOOT_R, [-0.15, 0.0, -0.05]), (TOE_L, [0.0, 10.0, 0.0]), (TOE_R, [0.0, -14.0, 0.0]),
];

#[rustfmt::skip]
pub const SWORD: Bearing = Bearing {
    at_ease: &[(HAND_L, [0.27, -0.33, 0.26]), (AIM_L, [4.0, 42.0, 0.0]), (HAND_R, [-0.31, -0.5, 0.14]),
               (AIM_R, [-28.0, -6.0, 0.0])],
    charging: &[(HAND_L, [0.18, -0.2, 0.36]), (AIM_L, [0.0, 20.0, 0.0]), (HAND_R, [-0.34, -0.28, 0.2]),
                (AIM_R, [-68.0, 0.0, 10.0])],
    swing: [0.25, 0.9],
};

#[rustfmt::skip]
pub const SPEAR: Bearing = Bearing {
    at_ease: &[(HAND_L, [0.25, -0.3, 0.28]), (AIM_L, [0.0, 35.0, 0.0]), (HAND_R, [-0.32, -0.3, 0.27]),
               (AIM_R, [-85.0, 0.0, 0.0])],
    charging: &[(HAND_L, [0.17, -0.2, 0.38]), (AIM_L, [4.0, 18.0, 0.0]), (HAND_R, [-0.32, -0.4, 0.02]),
                (AIM_R, [-16.0, 2.0, 0.0])],
    swing: [0.25, 0.3],
};

#[rustfmt::skip]
pub const BOW: Bearing = Bearing {
    at_ease: &[(HAND_L, [0.32, -0.48, 0.18]), (AIM_L, [32.0, 0.0, -6.0])],
    charging: &[(HAND_L, [0.33, -0.36, 0.2]), (AIM_L, [25.0, 0.0, -10.0]), (HAND_R, [-0.27, -0.34, 0.17])],
    swing: [0.6, 1.0],
};

#[rustfmt::skip]
pub const AXE: Bearing = Bearing {
    at_ease: &[(HAND_R, [-0.31, -0.54, 0.1]), (AIM_R, [12.0, -4.0, 0.0])],
    charging: &[(HAND_L, [0.27, -0.34, 0.17]), (HAND_R, [-0.32, -0.34, 0.18]), (AIM_R, [-50.0, 0.0, 10.0])],
    swing: [1.0, 0.7],
};

#[rustfmt::skip]
pub const LOGS: Bearing = Bearing {
    at_ease: &[(HAND_R, [-0.35, 0.12, 0.3]), (CHEST, [3.0, 0.0, -4.0]), (HEAD, [0.0, 0.0, -10.0])],
    charging: &[(HAND_L, [0.27, -0.34, 0.17]), (HAND_R, [-0.35, 0.05, 0.32])],
    swing: [1.0, 0.0],
};

/// In the saddle, which is his origin.
#[rustfmt::skip]
pub const MOUNTED: Changes = &[
    (HIPS, [0.0, 0.1, 0.0]), (ELBOWS, [20.0, 15.0, 0.0]), (CAPE, [10.0, 32.0, 0.0]), (FOOT_L, [0.4, -0.66, 0.14]),
    (FOOT_R, [-0.4, -0.66, 0.14]), (TOE_L, [-8.0, 32.0, 0.0]), (TOE_R, [-8.0, -32.0, 0.0]),
    (HAND_L, [0.27, -0.3, 0.24]), (AIM_L, [-6.0, 62.0, 0.0]), (HAND_R, [-0.38, -0.3, 0.26]), (AIM_R, [-82.0, 0.0, 0.0]),
];

#[rustfmt::skip]
const COUCHED: Changes = &[
    (HIPS, [0.0, 0.15, 0.0]), (WAIST, [12.0, 0.0, 0.0]), (CHEST, [22.0, -8.0, 0.0]), (CAPE, [38.0, 58.0, 0.0]),
    (HAND_L, [0.22, -0.2, 0.3]), (AIM_L, [0.0, 45.0, 0.0]), (HAND_R, [-0.33, -0.28, 0.08]), (AIM_R, [-5.0, 0.0, 0.0]),
];

/// What the rest of the body does in a gait.
pub struct Pace {
    pub gait: Gait,
    /// The hips' mean height, how far they bob, and the phase at which they are highest.
    hips: [f64; 3],
    /// In degrees.
    lean: f64,
    arm_swing: f64,
}

pub const WALK: Pace = Pace {
    gait: Gait {
        take: "Walk",
        frames: 30,
        speed: 70,
        contact: 0.6,
        lift: &[(0.0, 0.0), (0.4, 0.05), (1.0, 0.0)],
        pitch: [-20.0, 45.0, 45.0],
    },
    hips: [0.915, 0.022, 0.28],
    lean: 4.0,
    arm_swing: 24.0,
};

pub const RUN: Pace = Pace {
    gait: Gait {
        take: "Run",
        frames: 20,
        speed: 27,
        contact: 0.35,
        lift: &[(0.0, 0.0), (0.35, 0.3), (0.75, 0.17), (1.0, 0.0)],
        pitch: [-8.0, 50.0, 85.0],
    },
    hips: [0.895, 0.04, 0.42],
    lean: 15.0,
    arm_swing: 42.0,
};

pub const GAITS: [&Gait; 2] = [&WALK.gait, &RUN.gait];

impl Bearing {
    pub fn standing(&self) -> Controls {
        Controls::default().with(STANDING).with(self.at_ease)
    }

    /// Idle, walk and run.
    pub fn clips(&self) -> Vec<Clip> {
        let (walking, running) = (self.standing(), self.standing().with(self.charging));
        vec![
            idle(self.standing(), 0.02),
            Clip::of_gait("walk", &WALK.gait, |phase| pose(self.stride(walking, &WALK, phase))),
            Clip::of_gait("run", &RUN.gait, |phase| pose(self.stride(running, &RUN, phase))),
        ]
    }

    /// The left foot lands at the phase 0.
    pub fn stride(&self, mut controls: Controls, pace: &Pace, phase: f64) -> Controls {
        let [height, bob, highest] = pace.hips;
        let (left_ahead, on_left) = (wave(phase + 0.04), wave(phase - pace.gait.contact / 2.0));
        controls[HIPS] = dvec3(0.018 * on_left, height + bob * wave(2.0 * (phase - highest)), 0.06);
        controls[WAIST] += dvec3(pace.lean * 0.6, -7.0 * left_ahead, 2.5 * on_left);
        controls[CHEST] += dvec3(pace.lean, pace.arm_swing * 0.28 * left_ahead, -1.5 * on_left);
        controls[HEAD].x += pace.lean * 0.2;
        for (side, sign) in SIDES.into_iter().enumerate() {
            let (offset, pitch) = pace.gait.step(phase + 0.5 * side as f64);
            controls[FOOT_L + side] = offset + DVec3::X * 0.09 * sign;
            controls[TOE_L + side] = dvec3(pitch, 4.0 * sign, 0.0);
            let swing = DVec3::X * pace.arm_swing * self.swing[side] * sign * left_ahead;
            controls[HAND_L + side] = turn(swing) * controls[HAND_L + side];
            controls[AIM_L + side] += swing * 0.45;
        }
        controls
    }
}

/// He breathes, shifts his weight by `sway` metres and looks about.
fn idle(still: Controls, sway: f64) -> Clip {
    const GLANCES: &[(f64, f64)] =
        &[(0.0, 0.0), (0.12, 0.0), (0.24, 28.0), (0.42, 28.0), (0.58, -18.0), (0.78, -18.0), (0.92, 0.0)];
    Clip::new("Idle", "idle", 120, |phase| {
        let mut controls = still;
        let (shift, breath, glance) = (wave(phase - 0.25), wave(2.0 * phase), curve(GLANCES, phase));
        controls[HIPS] += dvec3(sway * shift, 0.003 * breath, 0.0);
        controls[WAIST].z += 2.0 * shift;
        controls[CHEST] += dvec3(-1.5 * breath, 0.2 * glance, -shift);
        controls[HEAD].y += glance;
        controls[AIM_R].x += 1.5 * wave(2.0 * phase - 0.15);
        pose(controls)
    })
}

/// A rider's idle, walk and run, which keep time with his horse's.
pub fn riding() -> Vec<Clip> {
    let seated = Controls::default().with(MOUNTED);
    let walk = Clip::of_gait("walk", &horse::WALK, |phase| {
        let mut controls = seated;
        controls[WAIST] += dvec3(3.0 * wave(2.0 * phase), 3.0 * wave(phase), 0.0);
        controls[CHEST] += dvec3(2.0 * wave(2.0 * phase - 0.2), 0.0, -2.0 * wave(phase));
        controls[AIM_R].x += 2.0 * wave(2.0 * phase - 0.3);
        controls[CAPE] += dvec3(2.0, 4.0 * wave(2.0 * phase - 0.4), 3.0 * wave(phase));
        pose(controls)
    });
    let run = Clip::of_gait("run", &horse::GALLOP, |phase| {
        let mut controls = seated.with(COUCHED);
        for steady in [CHEST, HEAD, AIM_L, AIM_R] {
            controls[steady].x -= 0.85 * horse::gallop_pitch(phase);
        }
        controls[HIPS].y += 0.03 * wave(phase - 0.05);
        controls[CAPE] += dvec3(8.0 * wave(phase - 0.2), 18.0 * wave(phase - 0.4), 4.0 * wave(phase));
        pose(controls)
    });
    vec![idle(seated, 0.0), walk, run]
}
