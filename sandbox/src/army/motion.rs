//! Motion over a clip's phase, from 0 to 1: curves through key poses, and the path of a stepping foot.

use std::f64::consts::TAU;
use std::ops::{Index, IndexMut};

use glam::DVec3;

/// A cosine that peaks at each whole number.
pub fn wave(phase: f64) -> f64 {
    libm::cos(TAU * phase)
}

fn hermite(from: f64, to: f64, slopes: [f64; 2], s: f64) -> f64 {
    from + (to - from) * s * s * (3.0 - 2.0 * s) + s * (1.0 - s) * (slopes[0] * (1.0 - s) - slopes[1] * s)
}

/// A smooth curve through (phase, value) keys. It never overshoots, so a foot that two keys agree on stays put.
pub fn curve(keys: &[(f64, f64)], phase: f64) -> f64 {
    let Some(next) = keys.iter().position(|key| key.0 > phase) else { return keys[keys.len() - 1].1 };
    let chord = |to: usize| match to {
        1.. if to < keys.len() => (keys[to].1 - keys[to - 1].1) / (keys[to].0 - keys[to - 1].0),
        _ => 0.0,
    };
    let (from, to) = (keys[next - 1], keys[next]);
    let slopes = [next - 1, next].map(|key| {
        let (before, after) = (chord(key), chord(key + 1));
        if before * after > 0.0 { 2.0 * before * after / (before + after) * (to.0 - from.0) } else { 0.0 }
    });
    hermite(from.1, to.1, slopes, (phase - from.0) / (to.0 - from.0))
}

/// New values for some controls.
pub type Changes = &'static [(usize, [f64; 3])];

/// Key poses. Each gives its phase and what has changed since the one before.
pub type Keys = &'static [(f64, Changes)];

/// The handles that a body is posed by: positions in metres, and angles in degrees.
#[derive(Clone, Copy, Default)]
pub struct Controls([DVec3; 16]);

impl Index<usize> for Controls {
    type Output = DVec3;

    fn index(&self, control: usize) -> &DVec3 {
        &self.0[control]
    }
}

impl IndexMut<usize> for Controls {
    fn index_mut(&mut self, control: usize) -> &mut DVec3 {
        &mut self.0[control]
    }
}

impl Controls {
    pub fn with(mut self, changes: Changes) -> Self {
        for &(control, value) in changes {
            self[control] = value.into();
        }
        self
    }

    /// Moves from this pose through the keys, and back to it unless a key has the phase 1.
    pub fn through(self, keys: Keys, phase: f64) -> Self {
        let mut poses = vec![(0.0, self)];
        for &(at, changes) in keys {
            poses.push((at, poses[poses.len() - 1].1.with(changes)));
        }
        if poses[poses.len() - 1].0 < 1.0 {
            poses.push((1.0, self));
        }
        Self(std::array::from_fn(|control| {
            DVec3::from_array(std::array::from_fn(|axis| {
                curve(&poses.iter().map(|(at, pose)| (*at, pose[control][axis])).collect::<Vec<_>>(), phase)
            }))
        }))
    }
}

pub const FRAMES_PER_SECOND: f64 = 30.0;

/// One cycle of walking or running on the spot.
pub struct Gait {
    pub take: &'static str,
    pub frames: usize,
    /// The actor XML's `speed`. The stride is made to fit it: the clip covers 100 / `speed` metres a second.
    pub speed: u32,
    /// The part of the cycle for which a foot is planted.
    pub contact: f64,
    /// How high a foot is, through its swing.
    pub lift: &'static [(f64, f64)],
    /// A foot's pitch as it lands, as it pushes off, and at its most curled.
    pub pitch: [f64; 3],
}

impl Gait {
    /// A foot's offset from the middle of its contact, and its pitch. It lands at the phase 0.
    pub fn step(&self, phase: f64) -> (DVec3, f64) {
        let phase = phase - phase.floor();
        let stride = 100.0 / f64::from(self.speed) * self.frames as f64 / FRAMES_PER_SECOND;
        let (contact, swing) = (self.contact, 1.0 - self.contact);
        let front = stride * contact / 2.0;
        let [land, push, curl] = self.pitch;
        let roll = [(0.0, land), (0.2 * contact, 0.0), (0.6 * contact, 0.0), (contact, push)];
        let pitch = curve(&[&roll[..], &[(contact + 0.3 * swing, curl), (1.0, land)]].concat(), phase);
        if phase <= contact {
            return (DVec3::Z * (front - stride * phase), pitch);
        }
        // The foot trails on after it leaves the ground, and is already coming back as it lands.
        let s = (phase - contact) / swing;
        let ahead = hermite(-front, front, [-0.6, -0.4].map(|share| share * stride * swing), s);
        (DVec3::new(0.0, curve(self.lift, s), ahead), pitch)
    }
}
