//! Follows an actor's own time, to tell how long a command has waited for its tick as that actor feels it.

use std::time::Duration;
use throng::Time;

const MILLION: u128 = 1_000_000;

#[derive(Clone, Copy)]
pub struct OwnTime {
    /// When the time scale was last set, by the crowd's time and by the actor's.
    changed: (Time, Duration),
    /// In millionths, as the runtime keeps it.
    scale: u128,
}

impl OwnTime {
    pub const UNSCALED: Self = Self { changed: (Time::ZERO, Duration::ZERO), scale: MILLION };

    /// `time` is the crowd's, and is not before the last change.
    pub fn at(self, time: Time) -> Duration {
        let (since, own) = self.changed;
        own + Duration::from_micros(((time - since).as_micros() * self.scale / MILLION) as u64)
    }

    pub fn set_scale(&mut self, time: Time, scale: f32) {
        *self = Self { changed: (time, self.at(time)), scale: (f64::from(scale) * 1e6).round() as u128 };
    }
}
