//! What one FBX curve, a single number over time, is worth on, between and beyond its keys.

use super::{Context, Read};
use crate::source::bezier;
use ufbx::{AnimCurve, ExtrapolationMode, Interpolation, Keyframe};

/// Keys that are at most this many seconds apart were sampled from a motion, not set by hand.
const SAMPLED_GAP: f64 = 0.051;
/// A change of more degrees than this between sampled keys is the same pose written another way.
const LEAP: f64 = 135.0;

/// A curve with at least one key, whose times never fall and whose numbers are finite.
#[derive(Clone, Copy)]
pub struct Spline<'a> {
    keys: &'a [Keyframe],
    before: Beyond,
    after: Beyond,
}

/// How a curve goes on past one of its ends.
#[derive(Clone, Copy)]
struct Beyond {
    mode: ExtrapolationMode,
    /// How many more times the keys play. It may be infinite.
    repeats: f64,
}

impl<'a> Spline<'a> {
    /// `None` if the curve has no keys.
    pub fn new(context: &mut Context, curve: &'a AnimCurve, part: &str) -> Read<Option<Self>> {
        let keys = &*curve.keyframes;
        context.spend(keys.len() / 8, part)?;
        let handles = keys.iter().flat_map(|key| [key.left.dy, key.right.dy]).map(f64::from);
        context.check_numbers(keys.iter().map(|key| key.value).chain(handles), part)?;
        if let Some(pair) = keys.windows(2).find(|pair| pair[1].time < pair[0].time) {
            let message = format!("a key at {} s comes after one at {} s", pair[1].time, pair[0].time);
            return Err(context.fault(part, message));
        }
        let [Some(first), Some(last)] = [keys.first(), keys.last()] else { return Ok(None) };
        let beyond = |end: &ufbx::Extrapolation| Beyond {
            mode: if last.time > first.time { end.mode } else { ExtrapolationMode::Constant },
            repeats: match end.mode {
                _ if last.time == first.time => 0.0,
                ExtrapolationMode::Constant | ExtrapolationMode::Slope => 0.0,
                _ if end.repeat_count < 0 => f64::INFINITY,
                _ => end.repeat_count.into(),
            },
        };
        Ok(Some(Self { keys, before: beyond(&curve.pre_extrapolation), after: beyond(&curve.post_extrapolation) }))
    }

    /// The times of the first key and the last.
    pub fn range(&self) -> (f64, f64) {
        (self.keys[0].time, self.keys[self.keys.len() - 1].time)
    }

    /// The time until which it holds its first value. A curve that goes on before its first key never does.
    pub fn waits_until(&self) -> f64 {
        if self.before.mode == ExtrapolationMode::Constant { self.keys[0].time } else { f64::NEG_INFINITY }
    }

    pub fn sample(&self, time: f64) -> f64 {
        let (first, last) = (&self.keys[0], &self.keys[self.keys.len() - 1]);
        let (end, beyond, handle) = match time {
            _ if time < first.time => (first, self.before, first.right),
            _ if time > last.time => (last, self.after, last.left),
            _ => return self.within(time),
        };
        if beyond.mode == ExtrapolationMode::Slope && handle.dx > 0.0 {
            return end.value + (time - end.time) * f64::from(handle.dy) / f64::from(handle.dx);
        } else if beyond.repeats == 0.0 {
            return end.value;
        }
        let length = last.time - first.time;
        let laps = ((time - first.time) / length).clamp(-self.before.repeats, self.after.repeats + 1.0);
        let lap = laps.floor().min(self.after.repeats);
        let phase = if self.mirrors(lap) { 1.0 - (laps - lap) } else { laps - lap };
        let rise = if beyond.mode == ExtrapolationMode::RepeatRelative { last.value - first.value } else { 0.0 };
        self.within(first.time + phase * length) + lap * rise
    }

    /// For an angle, the gap around `time` if it leaps there, as from 179° to −179°, or across a gimbal's pole.
    pub fn leap_around(&self, time: f64) -> Option<Span> {
        let passed = self.keys.partition_point(|key| key.time <= time);
        let (from, to) = (&self.keys[passed.checked_sub(1)?], self.keys.get(passed)?);
        let glides = matches!(from.interpolation, Interpolation::Linear | Interpolation::Cubic);
        let leaps = glides && to.time - from.time <= SAMPLED_GAP && (to.value - from.value).abs() > LEAP;
        leaps.then_some(Span { start: from.time, end: to.time })
    }

    /// Lap 0 is the keys themselves.
    fn mirrors(&self, lap: f64) -> bool {
        (if lap < 0.0 { self.before } else { self.after }).mode == ExtrapolationMode::Mirror && lap % 2.0 != 0.0
    }

    fn within(&self, time: f64) -> f64 {
        let passed = self.keys.partition_point(|key| key.time <= time).max(1);
        let from = &self.keys[passed - 1];
        let Some(to) = self.keys.get(passed).filter(|_| time > from.time) else { return from.value };
        let gap = to.time - from.time;
        let fraction = (time - from.time) / gap;
        match from.interpolation {
            Interpolation::ConstantPrev => from.value,
            Interpolation::ConstantNext => to.value,
            Interpolation::Linear => from.value + (to.value - from.value) * fraction,
            Interpolation::Cubic => {
                let reach = |handle: ufbx::Tangent| (f64::from(handle.dx) / gap).clamp(0.0, 1.0);

                let (leaving, arriving) = (f64::from(from.right.dy), f64::from(to.left.dy));
                let values = [from.value, from.value + leaving, to.value - arriving, to.value];
                bezier::value_at([reach(from.right), 1.0 - reach(to.left)], values, fraction)
            }
        }
    }

    /// Adds the times in `span` at which it has a key, or repeats one.
    pub fn add_key_times(&self, context: &mut Context, span: Span, times: &mut Vec<f64>, part: &str) -> Read<()> {
        let (first, last) = self.range();
        let lap_at = |time: f64| {
            let lap = if last > first { ((time - first) / (last - first)).floor() } else { 0.0 };
            lap.clamp(-self.before.repeats, self.after.repeats) as i64
        };
        for lap in (lap_at(span.start)..=lap_at(span.end)).map(|lap| lap as f64) {
            context.spend(1 + self.keys.len() / 8, part)?;
            let (known, mirrors) = (times.len(), self.mirrors(lap));
            let own = self.keys.iter().map(|key| if mirrors { first + last - key.time } else { key.time });
            times.extend(own.map(|time| time + lap * (last - first)).filter(|&time| span.holds(time)));
            context.spend((times.len() - known) / 2, part)?;
        }
        Ok(())
    }
}

/// A stretch of the file's timeline, in seconds.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    fn holds(self, time: f64) -> bool {
        (self.start..=self.end).contains(&time)
    }
}
