//! A clock as a straight line, which is quicker to follow than its exact phase, and close enough for the eye.

use super::{Clock, PICOS_PER_MICRO, Wrap, micros_at};
use crate::core::time::NEVER;
use throng_formats::bank::PHASE_ONE;

/// A phase and its steady change. A whole cycle is 2⁶⁴.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    pub phase: u64,
    pub each_micro: i64,
    /// The first instant at which the clock may have left this line.
    pub until: i64,
}

impl Drift {
    pub const STILL: Self = Self { phase: 0, each_micro: 0, until: NEVER };
}

impl Clock {
    /// Where the marker at a phase lies in a cycle of 2³².
    pub fn cycle_at(&self, phase: u32) -> u32 {
        (((micros_at(phase, self.period) as u64) << 32) / u64::from(self.period.max(1))) as u32
    }

    /// The line that it follows from `time` on. If it plays once, it is taken to stop at the phase `last`.
    pub fn drift(&self, time: i64, last: u32) -> Drift {
        let (position, rate, length) = (self.position(time), i64::from(self.rate), self.length().max(1));
        let stop = i64::from(last) * i64::from(self.period) / (i64::from(PHASE_ONE) / PICOS_PER_MICRO);
        let in_cycles = |picos: i64| (i128::from(picos) << 64) / i128::from(length);
        let (moves, until) = match self.wrap() {
            _ if rate == 0 => (false, NEVER),
            _ if time < self.anchor => (false, self.anchor),
            Wrap::Loop => (true, NEVER),
            Wrap::Once if rate > 0 && position < stop => (true, time + (stop - position) / rate),
            Wrap::Once if rate > 0 || position == 0 => (false, NEVER),
            Wrap::Once if position > stop => (false, time + (position - stop) / -rate),
            Wrap::Once => (true, time + position / -rate),
        };
        let phase = in_cycles(position.min(stop)).min(u64::MAX.into()) as u64;
        Drift { phase, each_micro: if moves { in_cycles(rate) as i64 } else { 0 }, until }
    }
}
