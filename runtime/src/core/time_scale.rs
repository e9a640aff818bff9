//! An actor's own time, which can run slower or faster than the crowd's, or stand still.
//!
//! Clocks, fades, hits and timers all count the actor's own time, so no driver knows of the scale.

use super::snapshot::Archive;
use super::time::{MILLION, NEVER};
use crate::{Result, Time};
use bytemuck::{Pod, Zeroable};

/// The fastest that an actor's time can run, which bounds the events of a turn.
pub(crate) const MAX_TIME_SCALE: i32 = 100 * MILLION;

/// One instant by both clocks. While an actor's time runs fast, several of its instants fall on one of the crowd's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub crowd: i64,
    pub own: i64,
}

/// A straight line from the crowd's time to an actor's. Nothing is rounded away, so it never drifts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TimeScale {
    /// The crowd's time at which the line starts.
    start: i64,
    /// The actor's time then: whole microseconds, and millionths of one more.
    own_start: i64,
    own_fraction: i32,
    /// In millionths.
    scale: i32,
}

impl TimeScale {
    /// The actor's time is the crowd's.
    pub const NORMAL: Self = Self { start: 0, own_start: 0, own_fraction: 0, scale: MILLION };

    /// In millionths.
    pub fn scale(&self) -> i32 {
        self.scale
    }

    /// The actor's time in millionths of a microsecond. It stops just short of [`Time::MAX`].
    fn exact_time(&self, crowd_time: i64) -> i128 {
        let start = i128::from(self.own_start) * i128::from(MILLION) + i128::from(self.own_fraction);
        let elapsed = i128::from((crowd_time - self.start).max(0)) * i128::from(self.scale);
        (start + elapsed).min(i128::from(Time::MAX.0 - 1) * i128::from(MILLION))
    }

    /// The actor's time, rounded down, at one of the crowd's.
    pub fn own_time(&self, crowd_time: i64) -> i64 {
        if self.scale == MILLION {
            return (self.own_start + (crowd_time - self.start).max(0)).min(Time::MAX.0 - 1);
        }
        (self.exact_time(crowd_time) / i128::from(MILLION)) as i64
    }

    /// The first of the crowd's instants at which the actor's time has reached `own_time`, or `NEVER`.
    pub fn crowd_time(&self, own_time: i64) -> i64 {
        if own_time <= self.own_start {
            return self.start;
        }
        if own_time >= Time::MAX.0 || self.scale == 0 {
            return NEVER;
        }
        if self.scale == MILLION {
            return self.start + (own_time - self.own_start);
        }
        let left = (own_time - self.own_start) as u128 * MILLION as u128 - self.own_fraction as u128;
        i64::try_from(left.div_ceil(self.scale as u128)).map_or(NEVER, |wait| self.start.saturating_add(wait))
    }

    /// The line that goes on from this one at `now`, with another scale.
    pub fn with_scale(&self, now: i64, scale: i32) -> Self {
        let exact = self.exact_time(now);
        let own_start = (exact / i128::from(MILLION)) as i64;
        let changed = Self { start: now, own_start, own_fraction: (exact % i128::from(MILLION)) as i32, scale };
        match changed {
            _ if scale == self.scale => *self,
            Self { own_fraction: 0, scale: MILLION, .. } if own_start == now => Self::NORMAL,
            _ => changed,
        }
    }

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { start, own_start, own_fraction, scale } = self;
        a.integer("start", start, 0..=a.now)?;
        a.integer("own_start", own_start, 0..=Time::MAX.0 - 1)?;
        a.integer("own_fraction", own_fraction, 0..=MILLION - 1)?;
        a.integer("scale", scale, 0..=MAX_TIME_SCALE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instant_of_the_actor_comes_at_the_first_of_the_crowd_that_reaches_it() {
        for scale in [1, 333_333, 850_000, MILLION, 2_500_000, MAX_TIME_SCALE] {
            let line = TimeScale::NORMAL.with_scale(7, 123_457).with_scale(1000, scale);
            for own_time in (line.own_time(1000) + 1..).step_by(997).take(200) {
                let time = line.crowd_time(own_time);
                assert!(line.own_time(time - 1) < own_time && own_time <= line.own_time(time), "{scale} {own_time}");
            }
        }
    }
}
