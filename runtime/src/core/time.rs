//! The crowd's time, and the checks that turn callers' durations and factors into integers.

use crate::{Error, Result};
use std::{fmt, ops, time::Duration};
use throng_formats::bank::MAX_DURATION_US;

/// A rate or a weight of 1. Counting millionths makes decimal rates such as 0.85 exact.
pub(crate) const MILLION: i32 = 1_000_000;
/// A due time that never comes.
pub(crate) const NEVER: i64 = i64::MAX;

/// An instant: whole microseconds since the crowd was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub(crate) i64);

impl Time {
    /// The time of a new crowd.
    pub const ZERO: Self = Self(0);
    /// The last instant, after some 36,000 years. Arithmetic stops here, and a crowd refuses to reach it.
    pub const MAX: Self = Self(1 << 60);

    /// The instant so many microseconds after the start, or [`Time::MAX`].
    pub const fn from_micros(micros: u64) -> Self {
        if micros < Self::MAX.0 as u64 { Self(micros as i64) } else { Self::MAX }
    }

    /// The instant so many milliseconds after the start, or [`Time::MAX`].
    pub const fn from_millis(millis: u64) -> Self {
        Self::from_micros(millis.saturating_mul(1000))
    }

    /// Microseconds since the start.
    pub const fn as_micros(self) -> u64 {
        self.0 as u64
    }
}

/// Rounds to the nearest microsecond.
impl ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_micros(self.as_micros().saturating_add(nearest_micros(duration)))
    }
}

/// The time from `earlier` on, or zero if that is later.
impl ops::Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.as_micros().saturating_sub(earlier.as_micros()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:06} s", self.0 / 1_000_000, self.0 % 1_000_000)
    }
}

/// A duration of so many milliseconds.
pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[inline]
pub(crate) fn nearest_micros(duration: Duration) -> u64 {
    duration.as_secs().saturating_mul(1_000_000).saturating_add(u64::from(duration.subsec_nanos() + 500) / 1000)
}

/// A duration of up to an hour, in microseconds.
#[inline]
pub(crate) fn short_micros(what: &str, duration: Duration) -> Result<u32> {
    u32::try_from(nearest_micros(duration))
        .ok()
        .filter(|&micros| micros <= MAX_DURATION_US)
        .ok_or_else(|| Error::argument(format_args!("{what} is {duration:?}; it must be an hour at most")))
}

/// The nearest integer that a clock can negate. Unlike `round`, it is no library call on a baseline x86-64.
#[inline]
pub(crate) fn rounded(number: f64) -> i32 {
    ((number + 0.5f64.copysign(number)) as i32).max(-i32::MAX)
}

/// A number from `least` to 1,000, in millionths.
#[inline]
pub(crate) fn millionths(what: &str, number: f32, least: f32) -> Result<i32> {
    if (least..=1000.0).contains(&number) {
        Ok(rounded(f64::from(number) * f64::from(MILLION)))
    } else {
        Err(Error::argument(format_args!("{what} is {number}; it must be a number from {least} to 1000")))
    }
}

/// The product of two numbers in millionths, held within what an `i32` can count.
#[inline]
pub(crate) fn product(a: i32, b: i32) -> i32 {
    (i64::from(a) * i64::from(b) / i64::from(MILLION)).clamp(-i64::from(i32::MAX), i64::from(i32::MAX)) as i32
}
