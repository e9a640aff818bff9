//! Attack timing: the game's hits, and the clocks that put a clip's event point on each of them.

use super::{Clock, SHORTEST_CYCLE_US, Wrap, micros_at};
use crate::core::time::{MILLION, NEVER, short_micros};
use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use std::time::Duration;
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE};

/// The game's hits: one at `first_hit + k × repeat` for every k from 0 on.
///
/// Playback is stretched to the repeat time and offset so that the clip's event point lands on each hit, and each hit
/// is reported as one [`EventKind::Event`](crate::EventKind::Event), on its exact microsecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attack {
    repeat: Duration,
    first_hit: Duration,
}

impl Attack {
    /// Hits this far apart, from 1 ms to an hour. Unless told otherwise, the first comes after the same time.
    pub const fn every(repeat: Duration) -> Self {
        Self { repeat, first_hit: repeat }
    }

    /// Puts the first hit this long after the command, from 0 to an hour.
    ///
    /// If that is more than one repeat away, the clip waits on its first frame instead of swinging at nothing.
    #[must_use]
    pub const fn first_hit_in(self, first_hit: Duration) -> Self {
        Self { first_hit, ..self }
    }

    /// The time from one hit to the next.
    pub const fn repeat(&self) -> Duration {
        self.repeat
    }

    /// The time from the command to the first hit.
    pub const fn first_hit(&self) -> Duration {
        self.first_hit
    }

    pub(crate) fn checked(&self) -> Result<CheckedAttack> {
        Ok(CheckedAttack {
            repeat: repeat_micros(self.repeat)?,
            first_hit: short_micros("the first hit", self.first_hit)?,
        })
    }
}

pub(crate) fn repeat_micros(repeat: Duration) -> Result<u32> {
    match short_micros("the repeat time", repeat)? {
        ..SHORTEST_CYCLE_US => {
            Err(Error::argument(format_args!("the repeat time is {repeat:?}; it must be 1 ms at least")))
        }
        micros => Ok(micros),
    }
}

/// An [`Attack`] that has been checked, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckedAttack {
    pub(super) repeat: u32,
    pub(super) first_hit: u32,
}

impl CheckedAttack {
    pub fn begin(self, now: i64, hit_phase: u32) -> AttackTimer {
        AttackTimer { next_hit: now + i64::from(self.first_hit), repeat: self.repeat, hit_phase }
    }
}

/// An actor's attack. Hits come from this timer and never from a marker, so each is reported once whatever the clips do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AttackTimer {
    /// `NEVER` when the actor is not attacking.
    pub next_hit: i64,
    /// The time from the next hit to the one after it.
    pub repeat: u32,
    /// The event point of the clip that attacks. Each model of a unit has its own, in its animation.
    pub hit_phase: u32,
}

impl AttackTimer {
    pub const NONE: Self = Self { next_hit: NEVER, repeat: 0, hit_phase: 0 };

    pub fn is_on(&self) -> bool {
        self.next_hit != NEVER
    }

    /// Changes the time between the hits after the next, if there is an attack.
    pub fn set_repeat(&mut self, repeat: u32) {
        if self.is_on() {
            self.repeat = repeat;
        }
    }

    /// If a hit falls on `now`, moves on to the next.
    pub fn strike(&mut self, now: i64) -> bool {
        let hits = self.next_hit == now;
        if hits {
            self.next_hit += i64::from(self.repeat);
        }
        hits
    }

    /// Lets the hits before `time` go by, and keeps their rhythm.
    pub fn skip_to(&mut self, time: i64) {
        if self.next_hit < time {
            self.next_hit = time + (self.next_hit - time).rem_euclid(self.repeat.into());
        }
    }

    /// The clock of a clip that joins the attack at `now`, somewhere in its cycle.
    pub fn join(&self, now: i64, hit_phase: u32) -> Clock {
        let (hit, wait, repeat) = (micros_at(hit_phase, self.repeat), self.next_hit - now, i64::from(self.repeat));
        if wait > repeat {
            return self.clock(self.next_hit - hit, 0, self.repeat);
        }
        let start = if wait <= hit { hit - wait } else { hit - wait + repeat };
        let clock = self.clock(now, start, self.repeat);
        // Starting on the event point with the hit a whole repeat away, its markers belong to a swing that never was.
        if wait > 0 && start == hit { clock.settled() } else { clock }
    }

    /// The clock of a clip that is on its event point at `now`, the instant of a hit.
    pub fn follow_through(&self, now: i64, hit_phase: u32) -> Clock {
        self.clock(now, micros_at(hit_phase, self.repeat), self.repeat).settled()
    }

    /// The clock of a clip that starts from its first frame at `now`, between two swings. Its event point may differ
    /// from the last clip's, so the wind-up is stretched to reach it on the hit.
    pub fn wind_up(&self, now: i64, hit_phase: u32) -> Clock {
        let wait = self.next_hit - now;
        let slowest = self.repeat.saturating_mul(4).min(MAX_DURATION_US);
        let period = match (wait as u64 * u64::from(PHASE_ONE)).checked_div(hit_phase.into()) {
            Some(stretched) if micros_at(hit_phase, self.repeat) != wait => stretched.min(slowest.into()) as u32,
            _ => self.repeat,
        };
        if period < SHORTEST_CYCLE_US {
            return self.join(now, hit_phase);
        }
        self.clock(self.next_hit - micros_at(hit_phase, period), 0, period)
    }

    fn clock(&self, anchor: i64, micros: i64, period: u32) -> Clock {
        Clock::new(anchor, micros, period, MILLION, Wrap::Loop)
    }
}
