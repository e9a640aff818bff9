//! Turns a curve of the source into the few keys, joined by straight lines, that a bank holds.
//!
//! Keys lie on whole microseconds, as markers do. Splines are first cut into lines. Then the keys that a straight line
//! passes close to are dropped, by the Douglas–Peucker method, which keeps both sides of a jump and every corner.

use super::time::{microseconds, phase_at};
use throng_formats::bank::curves::{CurveKey, MAX_CURVE_VALUE};
use throng_formats::source::scene::{Curve, Interpolation};

/// How far the keys may stray from the source, as a share of the curve's range in the clip. Half of it goes to cutting
/// up splines, and half to dropping keys.
const ERROR: f64 = 1e-4;
/// Keys are dropped among this many at a time, since the method can take the square of their count.
const WINDOW: usize = 256;

/// The part of the gap after one of the source's keys that lies in the clip.
struct Piece<'a> {
    curve: &'a Curve<f64>,
    key: usize,
    /// The times of that key and the next, in microseconds.
    gap: [f64; 2],
    /// The same, cut to the clip.
    start: f64,
    end: f64,
}

impl Piece<'_> {
    fn value(&self, time: f64) -> f64 {
        let [from, to] = self.gap;
        match self.curve.interpolation {
            _ if from == to => self.curve.values[self.key],
            Interpolation::Step => self.curve.values[self.key],
            _ if time == to => self.curve.values[self.key + 1],
            _ => self.curve.between(self.key, (time - from) / (to - from)),
        }
    }

    /// Its values at its ends and at its thirds, which settle a cubic.
    fn probes(&self) -> [f64; 4] {
        [0.0, 1.0, 2.0, 3.0].map(|third| self.value(self.start + (self.end - self.start) * third / 3.0))
    }

    /// The next key's value, if the clip reaches that key.
    fn arrival(&self) -> Option<f64> {
        (self.end == self.gap[1]).then(|| self.curve.values[self.key + 1])
    }

    /// How many equal lines follow it within `tolerance`. A path whose second derivative is at most `bend` keeps within
    /// bend × h² / 8 of a chord that spans h, and that of a cubic is largest at an end.
    fn lines(&self, tolerance: f64) -> usize {
        if !matches!(self.curve.interpolation, Interpolation::CubicSpline(_)) || tolerance == 0.0 {
            return 1;
        }
        let [a, b, c, d] = self.probes();
        let bend = 9.0 * f64::max((2.0 * a - 5.0 * b + 4.0 * c - d).abs(), (2.0 * d - 5.0 * c + 4.0 * b - a).abs());
        (bend / (8.0 * tolerance)).sqrt().ceil().min(self.end - self.start).max(1.0) as usize
    }
}

/// The keys of `curve` less `reference`, for a clip of `duration` seconds. `budget` is how many more points the clip's
/// curves may be cut into. The error completes "its curve `name` …".
pub fn reduce(curve: &Curve<f64>, reference: f64, duration: f64, budget: &mut usize) -> Result<Vec<CurveKey>, String> {
    let duration_us = microseconds(duration);
    let pieces = (0..curve.times.len() - 1).filter_map(|key| {
        let gap = [key, key + 1].map(|key| (curve.times[key] * 1e6).round());
        let (start, end) = (gap[0].max(0.0), gap[1].min(duration_us as f64));
        (start <= end).then_some(Piece { curve, key, gap, start, end })
    });
    let values = pieces.clone().flat_map(|piece| piece.probes().into_iter().chain(piece.arrival()));
    let first = curve.sample(0.0);
    let (least, most) = values.fold((first, first), |(least, most), value| (least.min(value), most.max(value)));
    // A range that an f32 cannot tell from none is only an exporter's rounding.
    let tolerance = f64::max(ERROR / 2.0 * (most - least), 1e-7 * least.abs().max(most.abs()));

    let mut points = Points::default();
    for piece in pieces {
        let lines = piece.lines(tolerance);
        *budget = budget
            .checked_sub(lines)
            .ok_or("takes the clip's curves past the limit of their keys; shorten the clip")?;
        let times =
            (0..=lines).map(|line| (piece.start + (piece.end - piece.start) * line as f64 / lines as f64).round());
        for (time, value) in
            times.map(|time| (time, piece.value(time))).chain(piece.arrival().map(|it| (piece.end, it)))
        {
            points.push(phase_at(time as u64, duration_us), value);
        }
    }
    let mut kept = points.thinned(tolerance);
    if kept.iter().all(|&(_, value)| (value - kept[0].1).abs() <= tolerance) {
        kept = vec![(0, kept.first().map_or(first, |&(_, value)| value))];
    }
    let key = |(phase, value): (u32, f64)| match (value - reference) as f32 {
        value if value.abs() <= MAX_CURVE_VALUE => Ok(CurveKey { phase, value }),
        _ => Err(format!("reaches {:e}, and must stay within ±{MAX_CURVE_VALUE:e}", value - reference)),
    };
    kept.into_iter().map(key).collect()
}

/// Phases and values, in order. Two at one phase differ, and are a jump.
#[derive(Default)]
struct Points(Vec<(u32, f64)>);

impl Points {
    fn push(&mut self, phase: u32, value: f64) {
        // A phase has a value that arrives and one that leaves, and nothing arrives at phase 0.
        match self.0[..] {
            [.., (before, _), _] if before == phase => drop(self.0.pop()),
            [_] if phase == 0 => self.0.clear(),
            _ => {}
        }
        if self.0.last() != Some(&(phase, value)) {
            self.0.push((phase, value));
        }
    }

    /// Without the points that lie within `tolerance` of the line between those that stay.
    fn thinned(&self, tolerance: f64) -> Vec<(u32, f64)> {
        let mut kept = Vec::new();
        for between_jumps in self.0.chunk_by(|a, b| a.0 != b.0) {
            kept.push(between_jumps[0]);
            for start in (0..between_jumps.len() - 1).step_by(WINDOW) {
                thin(&between_jumps[start..between_jumps.len().min(start + WINDOW + 1)], tolerance, &mut kept);
            }
        }
        kept
    }
}

/// Adds to `kept` those of `points` that must stay, apart from the first. Their phases rise.
fn thin(points: &[(u32, f64)], tolerance: f64, kept: &mut Vec<(u32, f64)>) {
    let (from, to) = (points[0], points[points.len() - 1]);
    let slope = (to.1 - from.1) / f64::from(to.0 - from.0);
    let miss = |at: usize| (points[at].1 - from.1 - slope * f64::from(points[at].0 - from.0)).abs();
    match (1..points.len() - 1).map(|at| (at, miss(at))).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((farthest, miss)) if miss > tolerance => {
            thin(&points[..=farthest], tolerance, kept);
            thin(&points[farthest..], tolerance, kept);
        }
        _ => kept.push(to),
    }
}
