//! A clock's place without the wrap, so that the way between two times can be told.

use super::{Clock, FRESH, ONCE, Wrap};

/// A place in a cycle, and how often the clock has wrapped since its anchor; fewer than none in reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    pub laps: i64,
    pub phase: u32,
}

impl Progress {
    pub const START: Self = Self { laps: 0, phase: 0 };
}

impl Clock {
    #[inline]
    pub fn unwrapped(&self, time: i64) -> Progress {
        let phase = self.phase(time);
        if self.wrap() == Wrap::Once || time <= self.anchor || self.rate == 0 {
            return Progress { laps: 0, phase };
        }
        let position =
            i128::from(time - self.anchor) * i128::from(self.rate) + i128::from(self.state & !(ONCE | FRESH));
        // Only a clock that has run for months needs the slow division.
        let laps = match i64::try_from(position) {
            Ok(position) => position.div_euclid(self.length()),
            Err(_) => position.div_euclid(self.length().into()) as i64,
        };
        Progress { laps, phase }
    }
}
