//! Finds a curve of the neutral model that follows any value over time.
//!
//! Euler angles, pivots and layers give paths that are neither lines nor arcs. A spline through the source's own keys,
//! with the path's own tangents, nearly always follows them, so that few keys are added and even frames stay even.

use super::Read;
use crate::source::scene::{Curve, Interpolation, Value};
use glam::{DQuat, DVec3, DVec4};

/// Keys that are fewer seconds apart count as one.
pub const KEY_SPACING: f64 = 1e-7;
/// How many seconds to either side of a key its two sides are read, to find a jump.
const BESIDE: f64 = 1e-9;
/// How often the gap between two of the source's keys may be halved.
const MAX_HALVINGS: u32 = 14;
/// The share of the way covered in a gap by which the curve may stray there.
const STRAY: f64 = 1e-5;
/// Where a gap is checked. They are uneven so that no number of whole turns hides between them.
const PROBES: [f64; 3] = [0.1907, 0.5, 0.7873];

pub trait Fitted: Value {
    fn as_vector(self) -> DVec4;
    /// A difference that never matters near this value.
    fn slack(self) -> f64;
    /// The way of writing this value that lies nearest to `other`.
    fn beside(self, other: Self) -> Self;

    fn gap_to(self, other: Self) -> f64 {
        self.beside(other).as_vector().distance(other.as_vector())
    }

    /// Whether only an exporter's rounding lies between them.
    fn is_same(self, other: Self) -> bool {
        self.gap_to(other) <= 0.2 * self.slack()
    }
}

impl Fitted for f64 {
    fn as_vector(self) -> DVec4 {
        DVec4::X * self
    }

    fn slack(self) -> f64 {
        1e-7 + 1e-6 * self.abs()
    }

    fn beside(self, _: Self) -> Self {
        self
    }
}

impl Fitted for DVec3 {
    fn as_vector(self) -> DVec4 {
        self.extend(0.0)
    }

    fn slack(self) -> f64 {
        1e-9 + 1e-6 * self.length()
    }

    fn beside(self, _: Self) -> Self {
        self
    }
}

impl Fitted for DQuat {
    fn as_vector(self) -> DVec4 {
        self.into()
    }

    /// Half of the angle, in radians.
    fn slack(self) -> f64 {
        1e-5
    }

    fn beside(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { -self } else { self }
    }
}

struct Fitter<T, F> {
    path: F,
    times: Vec<f64>,
    values: Vec<T>,
    tangents: Vec<[T; 2]>,
    /// Whether keys are joined by splines, or else by straight lines.
    curved: bool,
    /// Whether it has left the path, which lines may do.
    strayed: bool,
    most_keys: usize,
}

/// `times` are those at which `path` may have a corner or a jump, and the first becomes time 0. Once the curve has more
/// than `most_keys` it is returned unfinished.
pub fn fit<T: Fitted>(times: &[f64], path: impl Fn(f64) -> Read<T>, most_keys: usize) -> Read<Curve<T>> {
    let attempt = |curved: bool| {
        let (keys, values, tangents) = (Vec::new(), Vec::new(), Vec::new());
        let mut fitter = Fitter { path: &path, times: keys, values, tangents, curved, strayed: false, most_keys };
        fitter.push(times[0], path(times[0])?);
        for pair in times.windows(2) {
            if fitter.strayed || fitter.times.len() > most_keys {
                break;
            }
            fitter.add_gap(pair[0], pair[1])?;
        }
        Ok(fitter)
    };
    let lines = attempt(false)?;
    let Fitter { times: keys, values, tangents, curved, .. } = if lines.strayed { attempt(true)? } else { lines };
    if !curved && keys.len() <= most_keys && values.iter().all(|value| value.is_same(values[0])) {
        return Ok(Curve::linear([0.0].into(), vec![values[0]]));
    }
    let interpolation = if curved { Interpolation::CubicSpline(tangents) } else { Interpolation::Linear };
    Ok(Curve { times: keys.iter().map(|key| key - times[0]).collect(), values, interpolation })
}

impl<T: Fitted, F: Fn(f64) -> Read<T>> Fitter<T, F> {
    fn last(&self) -> (f64, T) {
        (self.times[self.times.len() - 1], self.values[self.values.len() - 1])
    }

    fn push(&mut self, time: f64, value: T) {
        self.times.push(time);
        self.values.push(self.values.last().map_or(value, |&last| value.beside(last)));
        self.tangents.push([value * 0.0; 2]);
    }

    /// Adds the keys after the one at `start`, up to and including the one at `end`.
    fn add_gap(&mut self, start: f64, end: f64) -> Read<()> {
        let (leaving, arriving, last) = ((self.path)(start + BESIDE)?, (self.path)(end - BESIDE)?, (self.path)(end)?);
        let extent = leaving.gap_to(arriving).max(leaving.gap_to((self.path)(start + PROBES[0] * (end - start))?));
        let tolerance = leaving.slack().max(arriving.slack()) + STRAY * extent;
        if self.last().1.gap_to(leaving) > tolerance {
            self.push(start, leaving);
        }
        let jumps = arriving.gap_to(last) > tolerance;
        self.add_piece(end, if jumps { arriving } else { last }, tolerance, 0)?;
        if jumps {
            self.push(end, last);
        }
        Ok(())
    }

    fn add_piece(&mut self, end: f64, value: T, tolerance: f64, halvings: u32) -> Read<()> {
        let (start, from) = self.last();
        let (to, gap) = (value.beside(from), end - start);
        if !self.curved {
            self.strayed |= !self.follows(start, gap, tolerance, |along| from.towards(to, along))?;
            self.push(end, to);
            return Ok(());
        }
        let handles = [self.tangent(start + BESIDE, gap, from)?, self.tangent(end - BESIDE, -gap, to)?];
        let follows = self.follows(start, gap, tolerance, |along| T::spline([from, to], handles, gap, along))?;
        if !follows && halvings < MAX_HALVINGS && gap > 100.0 * KEY_SPACING && self.times.len() <= self.most_keys {
            let middle = start + 0.5 * gap;
            self.add_piece(middle, (self.path)(middle)?, tolerance, halvings + 1)?;
            return self.add_piece(end, value, tolerance, halvings + 1);
        }
        self.push(end, to);
        // Without tangents, a piece that could not be followed at least stays between its ends.
        if follows {
            let last = self.tangents.len() - 1;
            [self.tangents[last - 1][1], self.tangents[last][0]] = handles;
        }
        Ok(())
    }

    fn follows(&self, start: f64, gap: f64, tolerance: f64, piece: impl Fn(f64) -> T) -> Read<bool> {
        let near = |along: f64| Ok(piece(along).gap_to((self.path)(start + along * gap)?) <= tolerance);
        PROBES.into_iter().try_fold(true, |follows, along| Ok(follows && near(along)?))
    }

    /// The change in a second at `time`, on the side that `gap` points to, for a key written as `value`.
    fn tangent(&self, time: f64, gap: f64, value: T) -> Read<T> {
        let near = time + 1e-5 * gap;
        let change = (self.path)(near)?.beside(value) + (self.path)(time)?.beside(value) * -1.0;
        Ok(change * if near == time { 0.0 } else { 1.0 / (near - time) })
    }
}
