//! Playback as a function of time: the one clock, the one fade, the one marker scan, and attack timing.

mod attack;
mod drift;
mod fade;
mod hit_point;
mod laps;
mod scan;
mod stored;

pub use attack::Attack;
pub(crate) use attack::{AttackTimer, CheckedAttack, repeat_micros};
pub(crate) use drift::Drift;
pub(crate) use fade::Fade;
pub(crate) use hit_point::HitPoint;
pub(crate) use laps::Progress;
pub(crate) use scan::{Cycle, Edge, Pass};
pub(crate) use stored::{transfer_hit_phase, transfer_repeat};

use crate::core::time::MILLION;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::PHASE_ONE;

/// No cycle is played in less time than this, which bounds the events of a turn.
pub(crate) const SHORTEST_CYCLE_US: u32 = 1000;

const ONCE: u64 = 1 << 63;
const FRESH: u64 = 1 << 62;
const PICOS_PER_MICRO: i64 = MILLION as i64;

/// What a clock does at the end of its cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Loop,
    Once,
}

/// A place in a cycle as an exact function of time: `position + (time − anchor) × rate`.
///
/// Positions count picoseconds of the cycle and rates count millionths, so a microsecond moves the position by exactly
/// `rate`. Nothing is rounded, and so nothing drifts or depends on how time is cut into turns. Until its anchor, a clock
/// waits at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Clock {
    anchor: i64,
    /// The position at the anchor, from 0 to the cycle's length, with `ONCE` and `FRESH` in the top bits. A clock is
    /// fresh from being put somewhere until the markers on that very place have been reported.
    state: u64,
    rate: i32,
    /// The cycle's length at a rate of 1, in microseconds: a clip's duration, or an attack's repeat time.
    period: u32,
}

/// Where a phase lies in a cycle, to the nearest microsecond.
#[inline]
pub(crate) fn micros_at(phase: u32, period: u32) -> i64 {
    ((u64::from(phase) * u64::from(period) + u64::from(PHASE_ONE / 2)) / u64::from(PHASE_ONE)) as i64
}

impl Clock {
    /// A fresh clock that leaves `micros` of its cycle at `anchor`.
    #[inline]
    pub fn new(anchor: i64, micros: i64, period: u32, rate: i32, wrap: Wrap) -> Self {
        let state = (micros * PICOS_PER_MICRO) as u64 | FRESH | if wrap == Wrap::Once { ONCE } else { 0 };
        Self { anchor, state, rate: Self::limited(rate, period), period }
    }

    #[inline]
    fn limited(rate: i32, period: u32) -> i32 {
        let fastest = i64::from(period) * PICOS_PER_MICRO / i64::from(SHORTEST_CYCLE_US);
        i64::from(rate).clamp(-fastest, fastest) as i32
    }

    #[inline]
    pub fn wrap(&self) -> Wrap {
        if self.state & ONCE == 0 { Wrap::Loop } else { Wrap::Once }
    }

    #[inline]
    pub fn period(&self) -> u32 {
        self.period
    }

    #[inline]
    pub fn rate(&self) -> i32 {
        self.rate
    }

    #[inline]
    fn is_fresh(&self) -> bool {
        self.state & FRESH != 0
    }

    #[inline]
    fn length(&self) -> i64 {
        i64::from(self.period) * PICOS_PER_MICRO
    }

    #[inline]
    fn position(&self, time: i64) -> i64 {
        let (start, length) = ((self.state & !(ONCE | FRESH)) as i64, self.length());
        if time <= self.anchor || self.rate == 0 {
            return start;
        }
        match (time - self.anchor).checked_mul(self.rate.into()).and_then(|moved| moved.checked_add(start)) {
            Some(position) if (0..length).contains(&position) => position,
            Some(position) if self.wrap() == Wrap::Once => position.clamp(0, length),
            Some(position) => position.rem_euclid(length),
            None => self.distant_position(time, start),
        }
    }

    /// For a clock that has run for months.
    #[cold]
    fn distant_position(&self, time: i64, start: i64) -> i64 {
        let (position, length) =
            (i128::from(time - self.anchor) * i128::from(self.rate) + i128::from(start), self.length());
        (if self.wrap() == Wrap::Once { position.clamp(0, length.into()) } else { position.rem_euclid(length.into()) })
            as i64
    }

    /// The phase at `time`, from 0 to `PHASE_ONE`.
    #[inline]
    pub fn phase(&self, time: i64) -> u32 {
        const PHASES_PER_PICO_OF_A_MICRO: u64 = PHASE_ONE as u64 / PICOS_PER_MICRO as u64;
        // A loop that runs forwards needs one division instead of two, for an hour after it was last set.
        if let (Wrap::Loop, Ok(rate @ 1..), Ok(elapsed @ 1..)) =
            (self.wrap(), u32::try_from(self.rate), u32::try_from(time - self.anchor))
        {
            let position = (self.state & !FRESH) + u64::from(elapsed) * u64::from(rate);
            if let Some(scaled) = position.checked_mul(PHASES_PER_PICO_OF_A_MICRO) {
                return (scaled / u64::from(self.period.max(1)) % u64::from(PHASE_ONE)) as u32;
            }
        }
        (self.position(time) as u64 * PHASES_PER_PICO_OF_A_MICRO).checked_div(self.period.into()).unwrap_or(0) as u32
    }

    /// Whether it plays once and has come to its end.
    #[inline]
    pub fn has_ended(&self, time: i64) -> bool {
        self.wrap() == Wrap::Once && self.position(time) == self.length()
    }

    /// Whether it has left the marker at a phase behind, in its present cycle.
    pub fn is_past(&self, time: i64, phase: u32) -> bool {
        self.position(time) > micros_at(phase, self.period) * PICOS_PER_MICRO
    }

    /// Whether `time` lies on or after the marker at phase `from` and before the next one at phase `to`.
    pub fn is_between(&self, time: i64, from: u32, to: u32) -> bool {
        let at = |phase| micros_at(phase, self.period) * PICOS_PER_MICRO;
        let (from, to, position) = (at(from), at(to), self.position(time));
        // The seam is the start of a loop as well as its end.
        let [from, to, position] = [from, to, position].map(|place| if place == self.length() { 0 } else { place });
        if from <= to { (from..to).contains(&position) } else { !(to..from).contains(&position) }
    }

    /// The same place at `now`, and another rate from then on.
    #[inline]
    pub fn with_rate(&self, now: i64, rate: i32) -> Self {
        let flags = self.state & if now <= self.anchor { ONCE | FRESH } else { ONCE };
        let (anchor, rate) = (self.anchor.max(now), Self::limited(rate, self.period));
        Self { anchor, state: self.position(now) as u64 | flags, rate, period: self.period }
    }

    /// The clock that is always as far from the cycle's end as this one is from its start.
    pub fn mirrored(&self) -> Self {
        let position = self.length() as u64 - (self.state & !(ONCE | FRESH));
        Self { state: position | self.state & (ONCE | FRESH), rate: -self.rate, ..*self }
    }

    /// A fresh clock at `micros` of the cycle, unless this one is there already.
    pub fn moved_to(&self, now: i64, micros: i64) -> Self {
        let moved = Self::new(now, micros, self.period, self.rate, self.wrap());
        if moved.position(now) == self.position(now) { *self } else { moved }
    }

    /// A clock with another period that is at the same phase at `now`, and runs from then on.
    pub fn with_period(&self, now: i64, period: u32, rate: i32) -> Self {
        let flags = self.with_rate(now, 0).state & (ONCE | FRESH);
        let position = u64::from(self.phase(now)) * u64::from(period) / (u64::from(PHASE_ONE) / PICOS_PER_MICRO as u64);
        Self { anchor: now, state: position | flags, rate: Self::limited(rate, period), period }
    }

    /// The same for a clock that has just been set, and is to do something else at the end of its cycle.
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { state: self.state & !ONCE | if wrap == Wrap::Once { ONCE } else { 0 }, ..self }
    }

    /// The same clock, except that the markers on its starting place are not reported.
    #[inline]
    pub fn settled(self) -> Self {
        Self { state: self.state & !FRESH, ..self }
    }

    /// The same clock once all that falls up to `now` has been reported.
    #[inline]
    pub fn settled_by(self, now: i64) -> Self {
        if self.anchor <= now { self.settled() } else { self }
    }

    /// Whether the two show the same from `now` on.
    pub fn agrees_with(&self, other: &Self, now: i64) -> bool {
        self.with_rate(now, self.rate).settled() == other.with_rate(now, other.rate).settled()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_keeps_its_speed_for_a_thousand_years() {
        let clock = Clock::new(0, 0, 1_000_000, 850_000, Wrap::Loop);
        let years = 1000 * 365 * 86_400 * 1_000_000;
        assert_eq!(clock.phase(years), 0);
        assert_eq!(clock.phase(years + 500_000), 425_000_000);
        assert_eq!(clock.with_rate(0, -850_000).phase(years + 500_000), 575_000_000);
    }

    #[test]
    fn a_one_shot_stops_at_either_end() {
        let clock = Clock::new(0, 100_000, 1_000_000, MILLION, Wrap::Once);
        assert_eq!(clock.phase(i64::MAX / 8), PHASE_ONE);
        assert_eq!(clock.with_rate(0, -MILLION).phase(2_300_000), 0);
    }

    #[test]
    fn a_cycle_of_no_length_stands_still() {
        assert_eq!(Clock::new(0, 0, 0, MILLION, Wrap::Loop).phase(12_345), 0);
    }
}
