//! Finds how far each channel of a clip moves, and how much that matters.
//!
//! A change in a channel moves the far end of the joint's chain by about the change times the channel's leverage. So
//! one tolerance, a length, decides for every channel whether it may be held still and how many bits it needs.

use super::build_rig::Rig;
use super::motion::{Frame, Motion};
use super::time::Moment;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use throng_formats::bank::{CHANNELS, PARTS, SHELL};
use throng_formats::source::scene::Transform;

/// The least leverage of a rotation, as a share of the rig's size. A joint at the end of a chain may hold a spear.
const LEAST_LEVER: f64 = 0.06;
/// A joint that a clip shows so many times larger than the rest pose does is hidden at rest.
const HIDDEN: f64 = 16.0;
/// A joint with one axis so many times shorter than another is flat.
const FLAT: f64 = 1e4;

/// How one channel of one joint varies.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub min: f64,
    pub max: f64,
    pub leverage: f64,
}

impl Sweep {
    /// Whether holding it still would cost more than `tolerance`.
    pub fn moves(&self, tolerance: f64) -> bool {
        self.strays_from((self.min + self.max) / 2.0, tolerance)
    }

    pub fn strays_from(&self, value: f64, tolerance: f64) -> bool {
        let distance = (self.max - value).max(value - self.min);
        distance * self.leverage > tolerance && distance > f64::from(f32::EPSILON) * value.abs().max(1e-3)
    }

    /// Whether rounding it to 8 bits would cost more than `tolerance`.
    pub fn needs_16_bits(&self, tolerance: f64) -> bool {
        (self.max - self.min) / (4.0 * f64::from(i8::MAX)) * self.leverage > tolerance
    }
}

/// The longest translation and the largest scale that a joint has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Extreme {
    pub translation: f64,
    pub scale: f64,
}

impl Extreme {
    pub fn of(local: &Transform) -> Self {
        Self { translation: local.translation.length(), scale: local.scale.abs().max_element() }
    }

    pub fn max(self, other: Self) -> Self {
        Self { translation: self.translation.max(other.translation), scale: self.scale.max(other.scale) }
    }
}

/// What a change to each joint does in model space.
#[derive(Serialize)]
pub struct Levers {
    /// For each joint, the distance in its own space of the points whose error is measured.
    pub shells: Vec<f64>,
    /// For each joint, the leverage of its rotation (for each radian), translation and scale.
    parts: Vec<[f64; 3]>,
}

impl Levers {
    pub fn new(rig: &Rig, extremes: &[Extreme]) -> Self {
        let count = rig.joints.len();
        // A joint that is scaled to nothing may be blended with a clip that shows it.
        let shown = |scale: f64| if scale > 1e-9 { scale } else { 1.0 };
        let (mut gains, mut rest_gains) = (Vec::<f64>::with_capacity(count), Vec::<f64>::with_capacity(count));
        for (joint, extreme) in rig.joints.iter().zip(extremes) {
            gains.push(joint.parent.map_or(1.0, |parent| gains[parent]) * shown(extreme.scale));
            rest_gains.push(joint.parent.map_or(1.0, |parent| rest_gains[parent]) * Extreme::of(&joint.rest).scale);
        }
        // The points lie at least at their distance in the rest pose, on every axis and whatever units the joint's own
        // space has, unless the rest pose hides or flattens a joint that the clip shows.
        let shell = |(at, rest): (usize, DAffine3)| {
            let axes = [rest.x_axis, rest.y_axis, rest.z_axis];
            let shortest = axes.map(DVec3::length).into_iter().fold(f64::MAX, f64::min);
            let is_hidden = gains[at] > HIDDEN * rest_gains[at] || shortest * FLAT <= rest_gains[at];
            SHELL * rig.size / if is_hidden { shortest.max(gains[at] / 4.0) } else { shortest }
        };
        let shells: Vec<f64> = rig.rest_in_model_space().into_iter().enumerate().map(shell).collect();
        let own = |at: usize| shells[at].max(rig.joints[at].envelope.radius).max(LEAST_LEVER * rig.size / gains[at]);
        let mut lengths: Vec<f64> = (0..count).map(own).collect();
        let mut chains = shells.clone();
        for (at, joint) in rig.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                chains[parent] = chains[parent].max(extremes[at].translation + shown(extremes[at].scale) * chains[at]);
                lengths[parent] = lengths[parent].max(chains[parent]);
            }
        }
        let leverage = |at: usize| {
            let above = rig.joints[at].parent.map_or(1.0, |parent| gains[parent]);
            [gains[at] * lengths[at], above, above * lengths[at]]
        };
        Self { parts: (0..count).map(leverage).collect(), shells }
    }

    /// Whether the clip stays where an `f32` can follow.
    pub fn are_finite(&self) -> bool {
        self.parts.iter().all(|&leverage| DVec3::from(leverage).as_vec3().is_finite())
    }

    /// How each joint's channels vary over `frames`, whose neighbouring rotations lie in one hemisphere.
    pub fn sweeps(&self, frames: impl Iterator<Item = Frame>) -> Vec<[Sweep; CHANNELS]> {
        let mut sweeps = vec![[Sweep { min: f64::MAX, max: f64::MIN, leverage: 0.0 }; CHANNELS]; self.parts.len()];
        for frame in frames {
            for (sweep, &value) in sweeps.as_flattened_mut().iter_mut().zip(frame.as_flattened()) {
                (sweep.min, sweep.max) = (sweep.min.min(value), sweep.max.max(value));
            }
        }
        for (sweeps, leverages) in sweeps.iter_mut().zip(&self.parts) {
            for (part, &leverage) in PARTS.into_iter().zip(leverages) {
                sweeps[part].iter_mut().for_each(|sweep| sweep.leverage = leverage);
            }
            for sweep in &mut sweeps[PARTS[0].clone()] {
                // An error in a component near 1 mostly changes the quaternion's length, which is normalised away. The
                // floor keeps that length near 1, so that it does not act as a weight in a blend.
                let least = sweep.min.max(-sweep.max).max(0.0);
                sweep.leverage *= 2.0 * (1.0 - least * least).max(0.0625).sqrt();
            }
        }
        sweeps
    }
}

/// The extremes of each joint, at rest and at a clip's source keys.
pub fn extremes(motion: &Motion, moments: &[Moment]) -> Vec<Extreme> {
    let mut extremes: Vec<Extreme> = motion.rig.joints.iter().map(|joint| Extreme::of(&joint.rest)).collect();
    for pose in moments.iter().map(|moment| motion.sample(moment.time)) {
        extremes.iter_mut().zip(&pose).for_each(|(most, local)| *most = most.max(Extreme::of(local)));
    }
    extremes
}

/// A clip at its source's keys, with neighbouring rotations in one hemisphere.
pub fn frames(motion: &Motion, moments: &[Moment]) -> impl ExactSizeIterator<Item = Frame> {
    motion.frames(moments, move |moment, last| motion.keys(&motion.sample(moment.time), last))
}
