//! What nodes keep among an actor's words. All zeros mean that a node has yet to start, so a reset is a fill.

use crate::core::clock::Clock;
use crate::core::time::MILLION;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::graphs::{BLEND_WORDS, CLIP_WORDS, EASE_WORDS, Easing, MACHINE_WORDS, MAX_LIVE};

/// In place of a state: the still pose of an interrupted fade.
pub(super) const FROZEN: u16 = u16::MAX;

#[inline]
pub(super) fn record<T: Pod>(words: &[u64], at: usize) -> &T {
    bytemuck::from_bytes(bytemuck::cast_slice(&words[at..at + size_of::<T>() / 8]))
}

#[inline]
pub(super) fn record_mut<T: Pod>(words: &mut [u64], at: usize) -> &mut T {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut words[at..at + size_of::<T>() / 8]))
}

/// Puts a number in a word, and gives the one that it held, or the same if it held none.
#[inline]
pub(super) fn exchange(word: &mut u64, number: f32) -> f32 {
    match std::mem::replace(word, 1 << 32 | u64::from(number.to_bits())) {
        0 => number,
        last => f32::from_bits(last as u32),
    }
}

/// A clip's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Player {
    pub clock: Clock,
    pub mode: u32,
    /// Whether a clip's Restart pin was true.
    pub was_restarting: u32,
}

impl Player {
    pub const UNSTARTED: u32 = 0;
    /// The clock is the node's own.
    pub const FREE: u32 = 1;
    /// The clock is a copy of the one that it follows.
    pub const LED: u32 = 2;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Blend {
    pub clock: Clock,
    pub mode: u32,
    /// At the end of the last step.
    pub weights: [f32; 3],
    pub inputs: [u16; 3],
    /// The input that reports markers.
    pub speaker: u16,
}

/// A state that plays, and the fade that brings it in over those before it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Live {
    /// Its time in state at the machine's anchor, in picoseconds.
    pub elapsed: i64,
    pub fade_us: u32,
    pub state: u16,
    pub easing: Easing,
    /// Its slot, and [`Live::KEEPS_PACE`].
    pub bits: u8,
}

impl Live {
    pub const KEEPS_PACE: u8 = 0x80;

    #[inline]
    pub fn slot(&self) -> usize {
        usize::from(self.bits) % MAX_LIVE
    }

    #[inline]
    pub fn has_faded_in(&self) -> bool {
        self.elapsed >= picos(self.fade_us)
    }

    #[inline]
    pub fn progress(&self) -> f32 {
        progress(self.elapsed, self.fade_us)
    }

    /// How much of those before it it covers.
    #[inline]
    pub fn cover(&self) -> f32 {
        super::ease::curve(self.easing, self.progress())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Machine {
    /// The clock that is the current state's phase.
    pub lead: Clock,
    /// The end of its last step.
    pub anchor: i64,
    /// How fast its time has run since, in millionths.
    pub rate: i32,
    pub count: u8,
    /// Whether its first state has been reported.
    pub is_announced: u8,
    /// Whether attack timing has the lead, so that the state cannot finish.
    pub is_held: u8,
    /// Whether it is in mid-step, when `lead` is out of date.
    pub is_busy: u8,
    /// Oldest first; the last of `count` is current.
    pub live: [Live; MAX_LIVE],
}

impl Machine {
    #[inline]
    pub fn live(&self) -> &[Live] {
        &self.live[..self.count.into()]
    }

    /// One of its live states as it is at `time`.
    #[inline]
    pub fn at(&self, live: &Live, time: i64) -> Live {
        Live { elapsed: later(live.elapsed, time - self.anchor, self.rate), ..*live }
    }
}

/// A number on its way to a target.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Follower {
    pub output: f32,
    pub is_started: u32,
    pub from: f32,
    pub target: f32,
    /// In picoseconds.
    pub elapsed: i64,
}

#[inline]
pub(super) fn picos(micros: u32) -> i64 {
    i64::from(micros) * i64::from(MILLION)
}

/// Picoseconds after so many microseconds at a rate. They stop after some 100 days, however those are cut into steps.
#[inline]
pub(super) fn later(picos: i64, micros: i64, rate: i32) -> i64 {
    picos.saturating_add(micros.saturating_mul(rate.into()))
}

/// For a timer that goes from one count of picoseconds to another in a step: the fraction of that step which lies before
/// the end of a duration.
#[inline]
pub(super) fn fraction_until(before: i64, after: i64, duration_us: u32) -> f32 {
    let end = picos(duration_us);
    if after <= end || after == before { 1.0 } else { ((end - before).max(0) as f64 / (after - before) as f64) as f32 }
}

#[inline]
pub(super) fn progress(elapsed: i64, duration_us: u32) -> f32 {
    if elapsed >= picos(duration_us) { 1.0 } else { (elapsed.max(0) as f64 / picos(duration_us.max(1)) as f64) as f32 }
}

const _: () = assert!(size_of::<Player>() == 8 * CLIP_WORDS && size_of::<Blend>() == 8 * BLEND_WORDS);
const _: () = assert!(size_of::<Machine>() == 8 * MACHINE_WORDS && size_of::<Follower>() == 8 * EASE_WORDS);
