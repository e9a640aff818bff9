//! A weight, or an angle, as a function of time.

use bytemuck::{Pod, Zeroable};

/// A straight line from one weight to another, level before and after.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Fade {
    pub(super) end: i64,
    pub(super) duration: u32,
    pub(super) from: f32,
    pub(super) to: f32,
}

impl Fade {
    /// A weight that never changes.
    pub const fn level(weight: f32) -> Self {
        Self { end: 0, duration: 0, from: weight, to: weight }
    }

    /// A weight that was cut to at `now`.
    pub const fn cut(now: i64, weight: f32) -> Self {
        Self { end: now, ..Self::level(weight) }
    }

    /// From one weight at `start` to another at `end`, or from as long before that as a fade can last.
    #[inline]
    pub fn across(start: i64, end: i64, from: f32, to: f32) -> Self {
        Self { end, duration: u32::try_from(end - start).unwrap_or(u32::MAX), from, to }
    }

    #[inline]
    pub fn weight(&self, time: i64) -> f32 {
        match self.end - time {
            ..=0 => self.to,
            left if left >= self.duration.into() => self.from,
            left => self.to + (self.from - self.to) * (left as f32 / self.duration as f32),
        }
    }

    /// Whether the weight is still to change after `time`.
    #[inline]
    pub fn changes_after(&self, time: i64) -> bool {
        self.end > time && self.from != self.to
    }

    /// A least and a greatest weight for all times from `time` on. They stay the same until the fade ends.
    #[inline]
    pub fn extremes(&self, time: i64) -> [f32; 2] {
        if self.end > time { [self.from.min(self.to), self.from.max(self.to)] } else { [self.to; 2] }
    }

    /// The weight that it ends on.
    #[inline]
    pub fn target(&self) -> f32 {
        self.to
    }

    #[inline]
    pub fn start(&self) -> i64 {
        self.end - i64::from(self.duration)
    }

    #[inline]
    pub fn end(&self) -> i64 {
        self.end
    }

    /// From the weight at `now` to `target`, in `duration` microseconds.
    #[inline]
    pub fn towards(&self, now: i64, duration: u32, target: f32) -> Self {
        Self { end: now + i64::from(duration), duration, from: self.weight(now), to: target }
    }
}
