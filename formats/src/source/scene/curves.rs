//! The takes of the neutral model, and what their curves mean between keys.

use super::Transform;
use glam::{DQuat, DVec3};
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::{Add, Mul};
use std::sync::Arc;

/// The most frames times joints in one take.
pub const MAX_KEYS: usize = 8_000_000;

/// One animation. It starts at time 0, and times are in seconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    /// Its own name in the file, or `#` and its index.
    pub name: String,
    /// Its length, which may be 0. Keys may go on past it.
    pub duration: f64,
    /// The time of its earliest key, if the source starts a take before that. Until then it holds its first pose.
    pub first_key: f64,
    /// Where it stops when it plays once, if what follows only closes a loop. A PSA of F frames has F + 1 keys, the
    /// last equal to the first, and holds at key F − 1.
    pub hold: Option<f64>,
    /// At most one for each node.
    pub tracks: Vec<Track>,
    /// Named numbers, such as the weights of morph targets.
    pub curves: BTreeMap<String, Curve<f64>>,
    /// Whether it is meant to be added to other clips. Its tracks show it on top of the rest pose.
    pub additive: bool,
    /// How the whole model moves, if the source keeps that apart from the pose: this transform comes before the roots'.
    /// Its node is the root that it was taken from, and a part without a curve changes nothing.
    pub root_motion: Option<Track>,
    /// Whether `root_motion` is the actor's place in a scene, as an offset and a turn about the up axis. Such a track
    /// may start anywhere, and whatever of it is not baked as root motion goes back into the pose.
    pub placed: bool,
    /// The nodes that the source animates, if those are not the ones that have tracks.
    pub covers: Option<Vec<usize>>,
    /// The notes that the source has, each at a fraction of the duration.
    pub notes: Vec<(f64, String)>,
}

impl Take {
    /// The nodes that the source animates, even if it holds them at rest.
    pub fn covered(&self) -> Vec<usize> {
        self.covers.clone().unwrap_or_else(|| self.tracks.iter().map(|track| track.node).collect())
    }

    /// Whether it is one pose throughout.
    pub fn is_still(&self) -> bool {
        self.duration == 0.0 || self.tracks.iter().all(Track::is_still)
    }
}

/// How one node moves, relative to its parent. A curve replaces that part of the rest transform.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Track {
    /// Into the scene's nodes.
    pub node: usize,
    /// Its translation.
    pub translation: Option<Curve<DVec3>>,
    /// Its rotation. Keys are of unit length and of either sign.
    pub rotation: Option<Curve<DQuat>>,
    /// Its scale.
    pub scale: Option<Curve<DVec3>>,
}

impl Track {
    /// Whether it can take the node from rest.
    pub fn has_curves(&self) -> bool {
        self.translation.is_some() || self.rotation.is_some() || self.scale.is_some()
    }

    /// Whether all its keys are alike.
    pub fn is_still(&self) -> bool {
        fn is_flat<T: PartialEq>(curve: &Option<Curve<T>>) -> bool {
            curve.iter().all(|curve| curve.values.iter().all(|key| *key == curve.values[0]))
        }
        is_flat(&self.translation) && is_flat(&self.rotation) && is_flat(&self.scale)
    }

    /// The node's transform at `time`.
    pub fn sample(&self, rest: &Transform, time: f64) -> Transform {
        Transform {
            translation: self.translation.as_ref().map_or(rest.translation, |curve| curve.sample(time)),
            rotation: self.rotation.as_ref().map_or(rest.rotation, |curve| curve.sample(time)),
            scale: self.scale.as_ref().map_or(rest.scale, |curve| curve.sample(time)),
        }
    }
}

/// A value over time. It holds its first and last keys beyond them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve<T> {
    /// At least one, never falling; two equal times make a jump. Curves with the same times should share them.
    pub times: Arc<[f64]>,
    /// One for each time.
    pub values: Vec<T>,
    /// What lies between them.
    pub interpolation: Interpolation<T>,
}

/// What lies between two keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Interpolation<T> {
    /// The earlier key, until the very time of the later.
    Step,
    /// A straight line; for rotations, the shorter arc at an even pace.
    Linear,
    /// A straight line too, but a rotation's four components are interpolated as they are, and then normalised.
    NormalisedLinear,
    /// A Hermite spline, with each key's in-tangent and out-tangent as change in a second. A rotation's four components
    /// are interpolated as they are, and then normalised.
    CubicSpline(Vec<[T; 2]>),
}

/// What a curve can hold.
pub trait Value: Copy + Add<Output = Self> + Mul<f64, Output = Self> {
    /// The value a fraction of the way to `next`.
    fn towards(self, next: Self, fraction: f64) -> Self;
    /// The valid value that a weighted sum stands for, or `otherwise` if there is none.
    fn settled(self, otherwise: Self) -> Self;

    /// The value a fraction `s` of the way along a Hermite spline between two keys that are `gap` seconds apart.
    fn spline([from, to]: [Self; 2], [leaving, arriving]: [Self; 2], gap: f64, s: f64) -> Self {
        let r = 1.0 - s;
        let ends = from * (r * r * (1.0 + 2.0 * s)) + to * (s * s * (1.0 + 2.0 * r));
        (ends + leaving * (gap * s * r * r) + arriving * (-gap * s * s * r)).settled(from)
    }
}

impl Value for f64 {
    fn towards(self, next: Self, fraction: f64) -> Self {
        self + (next - self) * fraction
    }

    fn settled(self, _: Self) -> Self {
        self
    }
}

impl Value for DVec3 {
    fn towards(self, next: Self, fraction: f64) -> Self {
        self + (next - self) * fraction
    }

    fn settled(self, _: Self) -> Self {
        self
    }
}

impl Value for DQuat {
    fn towards(self, next: Self, fraction: f64) -> Self {
        self.slerp(next, fraction).normalize()
    }

    fn settled(self, otherwise: Self) -> Self {
        if self.length() > 1e-12 { self.normalize() } else { otherwise }
    }
}

impl<T: Value> Curve<T> {
    /// Keys joined by straight lines.
    pub fn linear(times: Arc<[f64]>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Linear }
    }

    /// A curve that never changes needs one key, and none if it stays at `rest`.
    pub fn without_repeats(self, rest: T) -> Option<Self>
    where
        T: PartialEq,
    {
        let first = self.values[0];
        if matches!(self.interpolation, Interpolation::CubicSpline(_)) || self.values.iter().any(|&key| key != first) {
            return Some(self);
        }
        (first != rest).then(|| Self::linear([0.0].into(), vec![first]))
    }

    /// The value at `time`. At a jump it is the later side.
    pub fn sample(&self, time: f64) -> T {
        let passed = self.times.partition_point(|&key| key <= time);
        if passed == 0 || passed == self.times.len() {
            return self.values[passed.saturating_sub(1)];
        }
        let gap = self.times[passed] - self.times[passed - 1];
        let s = if gap > 0.0 { ((time - self.times[passed - 1]) / gap).clamp(0.0, 1.0) } else { 0.0 };
        self.between(passed - 1, s)
    }

    /// The value a fraction `s` of the way from a key to the next. A step has not yet jumped at 1.
    pub fn between(&self, key: usize, s: f64) -> T {
        let (from, to) = (self.values[key], self.values[key + 1]);
        match &self.interpolation {
            Interpolation::Step => from,
            _ if s == 0.0 => from,
            Interpolation::Linear => from.towards(to, s),
            Interpolation::NormalisedLinear => (from * (1.0 - s) + to * s).settled(from),
            Interpolation::CubicSpline(tangents) => {
                let gap = self.times[key + 1] - self.times[key];
                T::spline([from, to], [tangents[key][1], tangents[key + 1][0]], gap, s)
            }
        }
    }
}
