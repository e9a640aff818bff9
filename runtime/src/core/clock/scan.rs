//! The marker scan: when a clock next reaches a marker, and which markers it reaches at an instant.
//!
//! A marker is reached at the first microsecond at which the clock is on it or past it. That follows from the clock
//! alone, so the scan keeps no state, and no way of cutting time into turns can lose or double a marker.

use super::{Clock, PICOS_PER_MICRO, Wrap, micros_at};
use crate::core::time::NEVER;
use throng_formats::bank::Marker;

/// At the instant at which a loop wraps, the side of the seam that a marker lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    This,
    Next,
}

/// Which turn reports a marker that the clock is exactly on when one turn ends and the next begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    /// The one that arrives there.
    Arriving,
    /// The one that leaves it, as anim trees have it. The end of a cycle is still reported on arrival.
    Leaving,
}

/// The stretch of a cycle that a clock covers at one instant: `(from, to]`, measured in the direction of play.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    clock: Clock,
    from: i64,
    to: i64,
}

impl Clock {
    /// How far into the cycle a position is, in the direction of play.
    #[inline]
    fn along(&self, position: i64) -> i64 {
        if self.rate < 0 { self.length() - position } else { position }
    }

    #[inline]
    fn marker_along(&self, marker: &Marker) -> i64 {
        self.along(micros_at(marker.phase, self.period) * PICOS_PER_MICRO)
    }

    /// How far the clock has come at `time`. A loop that is on its seam has begun the next cycle.
    #[inline]
    fn progress(&self, time: i64) -> i64 {
        let along = self.along(self.position(time));
        if along == self.length() && self.wrap() == Wrap::Loop { 0 } else { along }
    }

    /// Whether it plays once and has come to the end that it is heading for.
    pub fn has_run_out(&self, time: i64) -> bool {
        self.wrap() == Wrap::Once && self.progress(time) == self.length()
    }

    /// What the clock covers in the microsecond that ends at `now`.
    pub fn pass(&self, now: i64) -> Option<Pass> {
        if now <= self.anchor {
            return self.start(now);
        }
        let from = self.progress(now - 1);
        Some(Pass { clock: *self, from, to: from + i64::from(self.rate).abs() })
    }

    /// The place that the clock was put on at `now`, if its markers have yet to be reported.
    pub fn start(&self, now: i64) -> Option<Pass> {
        (now == self.anchor && self.is_fresh()).then(|| {
            let to = self.along(self.position(now));
            Pass { clock: *self, from: to - 1, to }
        })
    }

    /// The first instant after `now` at which it reaches one of `markers`, or the end of its cycle if that is `watched`.
    #[inline]
    pub fn next_due<'a>(&self, now: i64, markers: impl Iterator<Item = &'a Marker>, end_is_watched: bool) -> i64 {
        if now < self.anchor && self.is_fresh() {
            return self.anchor;
        }
        let now = now.max(self.anchor);
        let (here, length) = (self.progress(now), self.length());
        let distance = |target: i64| match self.wrap() {
            _ if target > here => target - here,
            Wrap::Loop => target + length - here,
            Wrap::Once => NEVER,
        };
        let end = if end_is_watched { distance(length) } else { NEVER };
        let nearest = markers.map(|marker| distance(self.marker_along(marker))).fold(end, i64::min);
        if nearest == NEVER || self.rate == 0 {
            return NEVER;
        }
        now + (nearest as u64).div_ceil(self.rate.unsigned_abs().into()) as i64
    }
}

impl Clock {
    /// Visits what is reached in a turn, in the order of play: each marker, and `None` for the end of the cycle if that is
    /// watched. Gives the first instant at which a later turn that reaches it has anything to report.
    pub fn scan(
        &self,
        [from, to]: [i64; 2],
        markers: &[Marker],
        end_is_watched: bool,
        edge: Edge,
        mut visit: impl FnMut(i64, Option<&Marker>),
    ) -> i64 {
        let is_on = |time, marker: &Marker| {
            let along = self.marker_along(marker);
            self.rate != 0 && along < self.length() && along == self.progress(time)
        };
        let (mut now, mut clock, mut waits) = (from, *self, false);
        let mut pass = self.start(from);
        if edge == Edge::Leaving {
            (now, clock, pass) = (from.max(self.anchor), self.settled(), None);
            if now >= to {
                return now;
            }
            markers.iter().filter(|marker| is_on(now, marker)).for_each(|marker| visit(now, Some(marker)));
        }
        loop {
            if let Some(pass) = pass {
                let mut ends = end_is_watched && pass.reaches_end();
                pass.markers(markers, |marker, cycle| {
                    if cycle == Cycle::Next && std::mem::take(&mut ends) {
                        visit(now, None);
                    }
                    if edge == Edge::Leaving && now == to && is_on(to, marker) {
                        waits = true;
                    } else {
                        visit(now, Some(marker));
                    }
                });
                if ends {
                    visit(now, None);
                }
            }
            now = clock.next_due(now, markers.iter(), end_is_watched);
            if now > to {
                return if waits { to } else { now };
            }
            pass = clock.pass(now);
        }
    }
}

impl Pass {
    /// Whether a one-shot ends, or a loop wraps.
    pub fn reaches_end(&self) -> bool {
        let length = self.clock.length();
        self.from < length && self.to >= length && (length > 0 || self.clock.wrap() == Wrap::Once)
    }

    /// Visits the markers that are reached, in the order of play.
    pub fn markers(&self, markers: &[Marker], mut visit: impl FnMut(&Marker, Cycle)) {
        let mut scan = |from: i64, to: i64, cycle| {
            for place in 0..markers.len() {
                let marker = &markers[if self.clock.rate < 0 { markers.len() - 1 - place } else { place }];
                if (from + 1..=to).contains(&self.clock.marker_along(marker)) {
                    visit(marker, cycle);
                }
            }
        };
        scan(self.from, self.to, Cycle::This);
        if self.reaches_end() && self.clock.wrap() == Wrap::Loop {
            scan(-1, self.to - self.clock.length(), Cycle::Next);
        }
    }
}
