//! Clocks, fades and attacks in a snapshot.

use super::{
    AttackTimer, CheckedAttack, Clock, FRESH, Fade, ONCE, PICOS_PER_MICRO, SHORTEST_CYCLE_US, Wrap, micros_at,
};
use crate::Result;
use crate::core::snapshot::{ANY_TIME, Archive};
use std::ops::RangeInclusive;
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE};

impl Wrap {
    #[inline(always)]
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.choice("wrap", self, &[("loop", Self::Loop), ("once", Self::Once)])
    }
}

impl Clock {
    #[inline(always)]
    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.group("clock", |a| {
            let (mut position, mut wrap, mut is_fresh) = (self.state & !(ONCE | FRESH), self.wrap(), self.is_fresh());
            a.integer("period", &mut self.period, 0..=MAX_DURATION_US)?;
            let fastest = Self::limited(i32::MAX, self.period);
            a.integer("rate", &mut self.rate, -fastest..=fastest)?;
            a.integer("anchor", &mut self.anchor, -ANY_TIME.end()..=*ANY_TIME.end())?;
            a.integer("position", &mut position, 0..=self.length() as u64)?;
            wrap.transfer(a)?;
            a.flag("fresh", &mut is_fresh)?;
            self.state = position | if wrap == Wrap::Once { ONCE } else { 0 } | if is_fresh { FRESH } else { 0 };
            Ok(())
        })
    }

    /// Whether it is on that phase at the next hit.
    pub fn lands_on(&self, swing: &AttackTimer, hit_phase: u32) -> bool {
        let place = micros_at(hit_phase, self.period) * PICOS_PER_MICRO;
        self.period > 0 && (self.position(swing.next_hit) - place) % self.length() == 0
    }
}

impl Fade {
    pub fn transfer(&mut self, a: &mut Archive, key: &'static str) -> Result<()> {
        self.transfer_within(a, key, 0.0..=1e12)
    }

    #[inline(always)]
    pub fn transfer_within(&mut self, a: &mut Archive, key: &'static str, range: RangeInclusive<f32>) -> Result<()> {
        let Self { mut end, mut duration, mut from, mut to } = *self;
        a.group(key, |a| {
            a.number("to", &mut to, range.clone())?;
            a.number("from", &mut from, range)?;
            a.integer("end", &mut end, ANY_TIME)?;
            a.integer("duration", &mut duration, 0..=u32::MAX)
        })?;
        *self = Self { end, duration, from, to };
        Ok(())
    }
}

impl CheckedAttack {
    pub const BLANK: Self = Self { repeat: 0, first_hit: 0 };

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        transfer_repeat(a, &mut self.repeat)?;
        a.integer("first_hit", &mut self.first_hit, 0..=MAX_DURATION_US)
    }
}

pub(crate) fn transfer_repeat(a: &mut Archive, repeat: &mut u32) -> Result<()> {
    a.integer("repeat", repeat, SHORTEST_CYCLE_US..=MAX_DURATION_US)
}

/// A phase of a clip, which may be `NONE`. If a marker is on it, it moves with that marker in a patched bank.
pub(crate) fn transfer_hit_phase(a: &mut Archive, clip: u32, phase: &mut u32) -> Result<()> {
    let t = a.t;
    let markers = t.clips.get(clip as usize).map_or(&[][..], |clip| clip.markers.of(t.markers));
    a.integer("hit_phase", phase, 0..=PHASE_ONE)?;
    let name =
        a.text("hit_on", markers.iter().find(|marker| marker.phase == *phase).map(|marker| t.name(marker.name)))?;
    let alike = markers.iter().filter(|marker| a.is_patched && Some(t.name(marker.name)) == name);
    *phase = alike.map(|marker| marker.phase).min_by_key(|own| own.abs_diff(*phase)).unwrap_or(*phase);
    Ok(())
}

impl AttackTimer {
    /// `clip` is the one that has its hit phase, or `NONE`. No hit is before `earliest`.
    pub fn transfer(&mut self, a: &mut Archive, clip: u32, earliest: i64) -> Result<()> {
        if !a.has("attacks", self.is_on())? {
            *self = Self::NONE;
            return Ok(());
        }
        a.group("attack", |a| {
            a.integer("next_hit", &mut self.next_hit, earliest..=a.now + i64::from(MAX_DURATION_US))?;
            transfer_repeat(a, &mut self.repeat)?;
            transfer_hit_phase(a, clip, &mut self.hit_phase)
        })
    }

    /// The clock of its clip in a patched bank, where the event point may have moved.
    pub fn rejoin(&self, clock: Clock, now: i64, hit_phase: u32) -> Clock {
        if clock.lands_on(self, hit_phase) { clock } else { self.join(now, hit_phase).settled_by(now) }
    }
}
