//! Converts a source's seconds to the runtime's whole microseconds and phases.

use serde::Serialize;
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE};

/// A point of a clip, on the runtime's clock and on the source's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Moment {
    pub phase: u32,
    pub time: f64,
}

impl Moment {
    pub fn towards(self, next: Self, fraction: f64) -> Self {
        let phase = self.phase + (f64::from(next.phase - self.phase) * fraction).round() as u32;
        Self { phase, time: self.time + (next.time - self.time) * fraction }
    }
}

/// A time in seconds, as the runtime counts it.
pub fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

/// The microseconds of a fade or the like, which lasts from no time to an hour.
pub fn duration_us(seconds: impl Into<f64>) -> u32 {
    microseconds(seconds.into()).min(MAX_DURATION_US.into()) as u32
}

/// The phase that the runtime has at a time in a clip.
pub fn phase_at(time_us: u64, duration_us: u64) -> u32 {
    // A take is held to an hour only once it is trimmed.
    (u128::from(time_us.min(duration_us)) * u128::from(PHASE_ONE)).checked_div(duration_us.into()).unwrap_or(0) as u32
}
