//! One clip's root track, between two places on its clock.

use super::root_motion::{Reading, RootMotion, Up};
use crate::core::clock::Progress;
use throng_formats::bank::{Clip, PHASE_ONE, RootKey, Tables};

/// A validated track: its keys run from nothing at phase 0 to the clip's end.
#[derive(Clone, Copy)]
pub(crate) struct Track<'a> {
    keys: &'a [RootKey],
    pub(crate) up: Up,
    /// The joint that it was taken from.
    pub(crate) joint: u32,
    start: &'a RootKey,
}

impl<'a> Track<'a> {
    #[inline]
    pub fn of(t: &Tables<'a>, clip: &Clip) -> Option<Self> {
        let track = t.root_track_of(clip)?;
        Some(Self {
            keys: track.keys.of(t.root_keys),
            up: if track.up == 1 { Up::Y } else { Up::Z },
            joint: track.joint,
            start: &track.start,
        })
    }

    /// Where the source has the actor at phase 0.
    pub fn start(&self) -> RootMotion {
        self.key(self.start)
    }

    /// The move of one whole cycle.
    pub fn lap(&self) -> RootMotion {
        self.key(&self.keys[self.keys.len() - 1])
    }

    /// The level distance of one cycle: around a bend, but without the sway from side to side.
    pub fn distance(&self) -> f64 {
        let level = |[x, y, z]: [f64; 3]| libm::hypot(x, if self.up == Up::Y { z } else { y });
        level(self.lap().translation).max(level(self.reading_within(0, PHASE_ONE).steps))
    }

    #[inline]
    fn key(&self, key: &RootKey) -> RootMotion {
        RootMotion::new(key.translation.map(f64::from), key.turn.into(), self.up)
    }

    /// How many keys are at or before a phase; at least one.
    #[inline]
    fn passed(&self, phase: u32) -> usize {
        self.keys.partition_point(|key| key.phase <= phase)
    }

    /// The move from phase 0. At a jump it is the later side.
    #[inline]
    pub fn at(&self, phase: u32) -> RootMotion {
        let passed = self.passed(phase);
        let (from, Some(to)) = (&self.keys[passed - 1], self.keys.get(passed)) else { return self.lap() };
        let alpha = f64::from(phase - from.phase) / f64::from(to.phase - from.phase);
        let mix = |from: f32, to: f32| f64::from(from) + (f64::from(to) - f64::from(from)) * alpha;
        let translation = std::array::from_fn(|axis| mix(from.translation[axis], to.translation[axis]));
        RootMotion::new(translation, mix(from.turn, to.turn), self.up)
    }

    /// The exact move, in either direction and over any number of seams.
    #[inline]
    pub fn delta(&self, from: Progress, to: Progress) -> RootMotion {
        if from == to {
            return RootMotion::IDENTITY;
        }
        self.at(from.phase).inverse().then(self.lap().repeated(to.laps - from.laps)).then(self.at(to.phase))
    }

    /// The same way as a reading, to be blended.
    pub(crate) fn reading(&self, from: Progress, to: Progress) -> Reading {
        if (to.laps, to.phase) < (from.laps, from.phase) {
            return Reading::default().plus(self.reading(to, from), -1.0);
        }
        let ends = || self.reading_within(from.phase, PHASE_ONE).plus(self.reading_within(0, to.phase), 1.0);
        match to.laps - from.laps {
            0 => self.reading_within(from.phase, to.phase),
            1 => ends(),
            seams => ends().plus(self.reading_within(0, PHASE_ONE), (seams - 1) as f64),
        }
    }

    /// `from` is not after `to`.
    fn reading_within(&self, from: u32, to: u32) -> Reading {
        let corners = self.keys[self.passed(from)..self.passed(to)].iter().map(|key| self.key(key));
        let mut last = self.at(from);
        corners.chain([self.at(to)]).fold(Reading::default(), |sum, next| {
            sum.plus(Reading::between(&std::mem::replace(&mut last, next), &next, self.up), 1.0)
        })
    }
}
