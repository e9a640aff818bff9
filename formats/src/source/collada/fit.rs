//! Turns the channels of one node into curves of translation, rotation and scale.
//!
//! The source's own keys are kept. If straight lines between them miss the source, the curves become splines, and each
//! gap in which those still miss it is halved.

use super::Read;
use super::channels::{Channel, cost, numbers_at};
use super::document::Document;
use super::parts::{Parts, has_shear};
use super::stack::Kind;
use super::tree::Definition;
use crate::source::scene::{Curve, Interpolation, Track, Transform, Value};
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

/// How far an axis may stray, for a length of 1. The default error bound allows about fifty times as much.
const AXIS_TOLERANCE: f64 = 2e-5;
/// How far a node may stray, as a fraction of the furthest that it gets from its parent.
const PLACE_TOLERANCE: f64 = 2e-6;
/// In seconds. A shorter gap is not halved.
const SHORTEST_GAP: f64 = 1e-4;
/// In degrees. Between keys that are further apart a whole turn could hide.
const WIDEST_TURN: f64 = 90.0;
/// What a key takes in memory, counted in the numbers that a file may unpack to.
const KEY_COST: usize = 32;

/// Translation, rotation and scale, and the inner rotation of [`Parts`].
type Numbers = [f64; 14];

#[derive(Clone, Copy)]
struct Key {
    time: f64,
    parts: Parts,
    /// Change in a second, before and after it.
    slopes: [Numbers; 2],
}

/// One node in one take.
pub struct Motion<'m, 'a> {
    pub document: &'m Document<'a>,
    pub node: &'m Definition<'a>,
    pub channels: &'m [&'m Channel<'a>],
    /// The take's start and end on the file's timeline.
    pub range: (f64, f64),
    /// Whether the node has been split in two, to keep its shear.
    pub sheared: bool,
}

impl Motion<'_, '_> {
    /// Whether the node has shear on a key or between two.
    pub fn shows_shear(&self) -> Read<bool> {
        let mut times = self.key_times()?;
        if !self.is_keyed_by_pose() {
            times.extend(times.windows(2).map(|pair| pair[0] * 0.6 + pair[1] * 0.4).collect::<Vec<_>>());
        }
        times.into_iter().try_fold(false, |found, time| Ok(found || has_shear(&self.matrix(time)?.1)))
    }

    /// The parts at `time` that are most like `near`.
    pub fn parts(&self, time: f64, near: &Parts) -> Read<Parts> {
        let (numbers, matrix) = self.matrix(time)?;
        let mut parts = if self.sheared {
            near.next_sheared(&matrix)
        } else {
            let written = self.node.stack.as_written(&numbers, &matrix);
            written.map_or_else(|| near.next(&matrix), |outer| Parts { outer, inner: DQuat::IDENTITY })
        };
        if parts.outer.rotation.dot(near.outer.rotation) < 0.0 {
            parts.outer.rotation = -parts.outer.rotation;
        }
        Ok(parts)
    }

    /// The tracks of the outer and the inner part. Their `node` is left for the caller.
    pub fn tracks(&self, rest: &Parts) -> Read<[Track; 2]> {
        let mut keys = self.source_keys(rest)?;
        let reach = keys.iter().map(|key| key.parts.outer.translation.length()).fold(0.0, f64::max);
        let mut straight = true;
        if !self.is_keyed_by_pose() {
            for pair in keys.windows(2) {
                straight = straight && self.follows(&pair[0], &pair[1], reach, line)?;
            }
        }
        if !straight {
            let source = std::mem::take(&mut keys);
            keys.push(source[0]);
            source[1..].iter().try_for_each(|&key| self.add_spline(&mut keys, key, reach))?;
        }
        let times: Arc<[f64]> = keys.iter().map(|key| key.time - self.range.0).collect();
        let fitted = Fitted { keys, times, straight, rest: numbers(rest) };
        let outer = Track {
            node: 0,
            translation: fitted.curve(0, DVec3::from_array),
            rotation: fitted.curve(3, DQuat::from_array),
            scale: fitted.curve(7, DVec3::from_array),
        };
        Ok([outer, Track { rotation: fitted.curve(10, DQuat::from_array), ..Track::default() }])
    }

    /// Straight keys of a matrix are poses that an exporter sampled. Between them the node turned, and did not shrink
    /// as it would if each number went its own way.
    fn is_keyed_by_pose(&self) -> bool {
        self.channels.iter().all(|channel| channel.kind == Kind::Matrix && channel.sampler.is_straight())
    }

    fn matrix(&self, time: f64) -> Read<(Vec<f64>, DAffine3)> {
        self.document.spend(cost(&self.node.stack, self.channels), self.node.element)?;
        let numbers = numbers_at(&self.node.stack, self.channels, time);
        let matrix = self.node.stack.matrix(&numbers);
        if !matrix.to_cols_array().iter().all(|&number| (number as f32).is_finite()) {
            return Err(self.node.element.error("the node's transform is beyond what a 32-bit float can hold"));
        }
        Ok((numbers, matrix))
    }

    /// The ends of the range and every key between them, in order and each once.
    fn key_times(&self) -> Read<Vec<f64>> {
        let (start, end) = self.range;
        let mut times = vec![start, end];
        for all in self.channels.iter().map(|channel| &channel.sampler.times) {
            let inside = &all[all.partition_point(|&time| time < start)..all.partition_point(|&time| time <= end)];
            self.document.spend(1 + inside.len(), self.node.element)?;
            times.extend(inside);
        }
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        Ok(times)
    }

    fn key(&self, time: f64, near: &Parts) -> Read<Key> {
        self.document.spend(KEY_COST, self.node.element)?;
        Ok(Key { time, parts: self.parts(time, near)?, slopes: [[0.0; 14]; 2] })
    }

    /// The source's keys, with two at a jump and further ones in a wide turn.
    fn source_keys(&self, rest: &Parts) -> Read<Vec<Key>> {
        let (times, jumps) = (self.key_times()?, self.channels.iter().any(|channel| channel.sampler.may_jump()));
        let mut keys = vec![self.key(times[0], rest)?];
        for pair in times.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let turns = self.channels.iter().filter(|channel| channel.kind == Kind::Rotate);
            let angles = turns.filter(|channel| channel.numbers.end == channel.step_start + 4);
            let pace: f64 = angles.map(|channel| channel.sampler.pace(channel.numbers.len() - 1, from)).sum();
            let pieces = (pace * (to - from) / WIDEST_TURN - 1e-9).ceil() as usize;
            self.document.spend(pieces, self.node.element)?;
            for piece in 1..pieces {
                keys.push(self.key(from + (to - from) * piece as f64 / pieces as f64, &keys[keys.len() - 1].parts)?);
            }
            let before = jumps.then(|| self.key(to.next_down(), &keys[keys.len() - 1].parts)).transpose()?;
            let key = self.key(to, &before.as_ref().unwrap_or(&keys[keys.len() - 1]).parts)?;
            let jump = before.filter(|before| !before.parts.matrix().abs_diff_eq(key.parts.matrix(), 1e-7));
            keys.extend(jump.map(|before| Key { time: to, ..before }));
            keys.push(key);
        }
        Ok(keys)
    }

    /// Goes on from the last of `keys` to `to`.
    fn add_spline(&self, keys: &mut Vec<Key>, mut to: Key, reach: f64) -> Read<()> {
        let last = keys.len() - 1;
        let gap = to.time - keys[last].time;
        if to.parts.outer.rotation.dot(keys[last].parts.outer.rotation) < 0.0 {
            to.parts.outer.rotation = -to.parts.outer.rotation;
        }
        if gap > SHORTEST_GAP {
            let slope = |key: &Key, step: f64| {
                let (here, there) = (numbers(&key.parts), numbers(&self.parts(key.time + step, &key.parts)?));
                Ok(std::array::from_fn(|at| (there[at] - here[at]) / step))
            };
            (keys[last].slopes[1], to.slopes[0]) = (slope(&keys[last], gap * 1e-6)?, slope(&to, gap * -1e-6)?);
            if !self.follows(&keys[last], &to, reach, spline)? {
                let middle = self.key(keys[last].time + gap / 2.0, &keys[last].parts)?;
                self.add_spline(keys, middle, reach)?;
                return self.add_spline(keys, to, reach);
            }
        } else if gap > 0.0 {
            let (from, until) = (numbers(&keys[last].parts), numbers(&to.parts));
            to.slopes[0] = std::array::from_fn(|at| (until[at] - from[at]) / gap.max(1e-9));
            keys[last].slopes[1] = to.slopes[0];
        }
        keys.push(to);
        Ok(())
    }

    /// Whether `between` keeps to the source from one key to the next.
    fn follows(&self, from: &Key, to: &Key, reach: f64, between: fn(&Key, &Key, f64) -> Parts) -> Read<bool> {
        let size = from.parts.outer.scale.abs().max(to.parts.outer.scale.abs()).max_element();
        for fraction in [0.5, 0.2, 0.8].into_iter().filter(|_| to.time - from.time > SHORTEST_GAP) {
            let source = self.parts(from.time + (to.time - from.time) * fraction, &from.parts)?.matrix();
            let fitted = between(from, to, fraction).matrix();
            let slack = PLACE_TOLERANCE * reach.max(source.translation.length()) + 1e-9;
            if !fitted.matrix3.abs_diff_eq(source.matrix3, AXIS_TOLERANCE * size + 1e-9)
                || !fitted.translation.abs_diff_eq(source.translation, slack)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn numbers(Parts { outer: Transform { translation: t, rotation: r, scale: s }, inner: i }: &Parts) -> Numbers {
    [t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z, i.x, i.y, i.z, i.w]
}

fn line(from: &Key, to: &Key, fraction: f64) -> Parts {
    let (a, b) = (from.parts.outer, to.parts.outer);
    let outer = Transform {
        translation: a.translation.towards(b.translation, fraction),
        rotation: a.rotation.towards(b.rotation, fraction),
        scale: a.scale.towards(b.scale, fraction),
    };
    Parts { outer, inner: from.parts.inner.towards(to.parts.inner, fraction) }
}

fn spline(from: &Key, to: &Key, s: f64) -> Parts {
    let (a, b, gap, r) = (numbers(&from.parts), numbers(&to.parts), to.time - from.time, 1.0 - s);
    let mixed: Numbers = std::array::from_fn(|at| {
        a[at]
            + (b[at] - a[at]) * s * s * (1.0 + 2.0 * r)
            + gap * s * r * (from.slopes[1][at] * r - to.slopes[0][at] * s)
    });
    let outer = Transform {
        translation: DVec3::from_slice(&mixed),
        rotation: DQuat::from_slice(&mixed[3..]).settled(from.parts.outer.rotation),
        scale: DVec3::from_slice(&mixed[7..]),
    };
    Parts { outer, inner: DQuat::from_slice(&mixed[10..]).settled(from.parts.inner) }
}

struct Fitted {
    keys: Vec<Key>,
    times: Arc<[f64]>,
    straight: bool,
    rest: Numbers,
}

impl Fitted {
    /// The curve of the `N` numbers from `first` on: one key if they are still, and none if they are at rest.
    fn curve<const N: usize, T: Value>(&self, first: usize, make: fn([f64; N]) -> T) -> Option<Curve<T>> {
        let own = |all: &Numbers| -> [f64; N] { std::array::from_fn(|at| all[first + at]) };
        let same = |a: [f64; N], b: [f64; N]| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-12 * (1.0 + a.abs()));
        let values: Vec<_> = self.keys.iter().map(|key| own(&numbers(&key.parts))).collect();
        let slopes = || self.keys.iter().map(|key| key.slopes.each_ref().map(own));
        let is_flat = slopes().flatten().flatten().all(|slope| slope.abs() < 1e-7);
        if is_flat && values.iter().all(|&value| same(value, values[0])) {
            return (!same(values[0], own(&self.rest))).then(|| Curve::linear([0.0].into(), vec![make(values[0])]));
        }
        let mut curve = Curve::linear(self.times.clone(), values.into_iter().map(make).collect());
        if !self.straight {
            curve.interpolation = Interpolation::CubicSpline(slopes().map(|pair| pair.map(make)).collect());
        }
        Some(curve)
    }
}
