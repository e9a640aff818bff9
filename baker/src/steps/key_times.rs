//! Finds the moments at which a take's curves have keys, and so may have corners or jumps.

use super::motion::Motion;
use super::time::{Moment, microseconds, phase_at};
use glam::{DQuat, DVec3};
use std::collections::HashSet;
use throng_formats::bank::PHASE_ONE;
use throng_formats::source::scene::{Curve, Interpolation, Track};

/// From phase 0 to [`PHASE_ONE`], so at least two. A jump is two moments of one phase, one on either side.
pub fn key_moments(motion: &Motion) -> Vec<Moment> {
    let corners = motion.root.iter().flat_map(|root| root.times());
    moments_of(motion.take.duration, motion.tracks.iter().flatten().map(|&(track, _)| track), corners)
}

/// The same for any tracks, and further times at which there are `corners`.
pub fn moments_of<'a>(
    duration: f64,
    tracks: impl Iterator<Item = &'a Track>,
    corners: impl Iterator<Item = f64>,
) -> Vec<Moment> {
    let duration_us = microseconds(duration);
    if duration_us == 0 {
        return vec![Moment { phase: 0, time: duration }, Moment { phase: PHASE_ONE, time: duration }];
    }
    let mut keys = Keys { times: vec![(0.0, false), (duration, false)], seen: HashSet::new() };
    for track in tracks {
        let apart = |a: DVec3, b: DVec3| !a.abs_diff_eq(b, 1e-7 + 1e-6 * a.abs().max_element());
        keys.add(track.translation.as_ref(), apart);
        keys.add(track.rotation.as_ref(), |a: DQuat, b| !a.abs_diff_eq(b, 1e-6) && !a.abs_diff_eq(-b, 1e-6));
        keys.add(track.scale.as_ref(), apart);
    }
    let mut times = keys.times;
    times.extend(corners.map(|time| (time, false)));
    times.retain(|(time, _)| (0.0..=duration).contains(time));
    times.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

    // The runtime cannot tell apart keys that lie within one microsecond.
    let mut moments: Vec<Moment> = Vec::new();
    for keys in times.chunk_by(|a, b| microseconds(a.0) == microseconds(b.0)) {
        let (first, time) = (keys[0].0, keys[keys.len() - 1].0);
        let Some(earliest) = moments.last().map(|last| last.phase) else {
            moments.push(Moment { phase: 0, time });
            continue;
        };
        if keys.iter().any(|&(_, jumps)| jumps) {
            let phase = phase_at(microseconds(time), duration_us).max(earliest);
            moments.extend([Moment { phase, time: first.next_down() }, Moment { phase, time }]);
        } else {
            let phase = (time / duration * f64::from(PHASE_ONE)).round() as u32;
            moments.push(Moment { phase: phase.max(earliest), time });
        }
    }
    even_grid(&moments, duration).unwrap_or(moments)
}

struct Keys {
    /// With whether a curve jumps there.
    times: Vec<(f64, bool)>,
    seen: HashSet<*const f64>,
}

impl Keys {
    fn add<T: Copy>(&mut self, curve: Option<&Curve<T>>, apart: impl Fn(T, T) -> bool) {
        let Some(Curve { times, values, interpolation }) = curve else { return };
        let stepped = matches!(interpolation, Interpolation::Step);
        let jumps = |&key: &usize| (stepped || times[key] == times[key - 1]) && apart(values[key - 1], values[key]);
        self.times.extend((1..times.len()).filter(jumps).map(|key| (times[key], true)));
        let curved = matches!(interpolation, Interpolation::CubicSpline(_));
        let moves = curved || (!stepped && values.iter().any(|&value| apart(values[0], value)));
        if moves && self.seen.insert(times.as_ptr()) {
            self.times.extend(times.iter().map(|&time| (time, false)));
        }
    }
}

/// Evenly spaced moments that include every key, if there are such and they are not many more.
fn even_grid(keys: &[Moment], duration: f64) -> Option<Vec<Moment>> {
    // Sources keep their times as `f32`, or with six decimals.
    let rounding = 2e-6 + 2.4e-7 * duration;
    let gaps = || keys.windows(2).map(|pair| pair[1].time - pair[0].time);
    let shortest = gaps().filter(|&gap| gap > rounding).fold(duration, f64::min);
    let steps: f64 = gaps().map(|gap| (gap / shortest).round()).sum();
    let on_the_grid =
        |key: &Moment| (key.time - (key.time / duration * steps).round() * duration / steps).abs() <= rounding;
    let jumps = keys.windows(2).any(|pair| pair[0].phase == pair[1].phase);
    if jumps || !(1.0..=1.25 * keys.len() as f64 + 4.0).contains(&steps) || !keys.iter().all(on_the_grid) {
        return None;
    }
    let (start, end) = (keys[0], keys[keys.len() - 1]);
    let inner = (0..steps as u32).map(|step| start.towards(end, f64::from(step) / steps));
    Some(inner.chain([end]).collect())
}

/// Whether frames at these phases need no timeline.
pub fn evenly_spaced(phases: &[u32]) -> bool {
    let steps = phases.len() as u64 - 1;
    (0..).zip(phases).all(|(step, &phase)| u64::from(phase).abs_diff(step * u64::from(PHASE_ONE) / steps) <= 2)
}
