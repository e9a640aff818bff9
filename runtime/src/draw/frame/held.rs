//! Poses that are kept from one frame to the next, for tiers with a lower update rate.
//!
//! All the actors of a tier that are due in one frame get one stretch of the buffer, which is theirs until they are due
//! again. So memory is handed out a few times a frame and not once an actor, and is still written in long runs.

use super::Draw;
use crate::ActorId;
use crate::core::state::memory;
use crate::span::{Timeline, TurnId};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;

/// What was kept of one actor.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Kept {
    /// Its id's, or 0 for nothing.
    generation: u32,
    /// The number of the frame that posed it.
    frame: u32,
    /// Among that frame's kept draws.
    pub first: u32,
    pub draws: u16,
    tier: u8,
}

#[derive(Debug, Default)]
pub(super) struct Held {
    /// The number of the present frame.
    frame: u32,
    /// By actor index.
    kept: Vec<Kept>,
    /// The kept draws of the last few frames, in the actors' own spaces, by frame number modulo their count.
    pub earlier: Vec<Vec<Draw>>,
    /// Those of the present frame.
    pub fresh: Vec<Draw>,
    /// The cache lines that are taken, in order, each with the first frame that no longer needs them.
    taken: Vec<(Range<usize>, u32)>,
    /// How many of the present frame's jobs have yet to run.
    pub jobs_left: AtomicUsize,
    /// The turn and the time that the present frame shows.
    shown: (TurnId, i64),
}

memory!(Held: kept, earlier, fresh, taken);

impl Held {
    /// Starts again, for tiers whose longest interval is this.
    pub fn reset(&mut self, longest_interval: u8) {
        self.earlier.resize_with(longest_interval.into(), Vec::new);
        self.forget();
    }

    pub fn forget(&mut self) {
        self.kept.clear();
        self.taken.clear();
        self.frame = 0;
    }

    /// Starts a frame that shows a time of a span. Poses are kept only from frames that were finished, and that showed
    /// what has led to it.
    pub fn begin_frame(&mut self, timeline: &Timeline, time: i64) {
        let (last_turn, last_time) = std::mem::replace(&mut self.shown, (timeline.present(), time));
        // Until its jobs are counted, a frame that fails is unfinished too.
        let is_finished = std::mem::replace(self.jobs_left.get_mut(), 1) == 0;
        if !is_finished || !timeline.follows(last_turn) || time < last_time || self.frame > u32::MAX / 2 {
            self.forget();
        }
        let place = self.place_of(self.frame);
        std::mem::swap(&mut self.fresh, &mut self.earlier[place]);
        self.frame += 1;
        self.taken.retain(|&(_, until)| until > self.frame);
    }

    /// Where in `earlier` a frame's draws are.
    #[inline]
    fn place_of(&self, frame: u32) -> usize {
        frame as usize % self.earlier.len()
    }

    /// Which of the `interval` shares of a tier's actors is due in this frame.
    pub fn due_share(&self, interval: u8) -> u32 {
        self.frame % u32::from(interval)
    }

    /// Which share an actor is in. Multiples of the golden ratio spread evenly, whichever actors a game picks.
    #[inline]
    pub fn share_of(actor: ActorId, interval: u8) -> u32 {
        ((u64::from(actor.index.wrapping_mul(0x9e37_79b9)) * u64::from(interval)) >> 32) as u32
    }

    /// What is still kept of an actor in a tier, and where in `earlier`.
    #[inline]
    pub fn find(&self, actor: ActorId, tier: u8, interval: u8) -> Option<(Kept, usize)> {
        let kept = *self.kept.get(actor.index())?;
        let holds =
            (kept.generation, kept.tier) == (actor.generation(), tier) && self.frame - kept.frame < interval.into();
        holds.then(|| (kept, self.place_of(kept.frame)))
    }

    #[inline]
    pub fn keep(&mut self, actor: ActorId, tier: u8, first: u32, draws: u16) {
        self.kept.resize(self.kept.len().max(actor.index() + 1), Kept::default());
        self.kept[actor.index()] = Kept { generation: actor.generation(), frame: self.frame, first, draws, tier };
    }

    /// For an actor that is shown in a newer pose than the one kept, which it must not go back to.
    #[inline]
    pub fn outdate(&mut self, actor: ActorId) {
        if let Some(kept) = self.kept.get_mut(actor.index()) {
            kept.generation = 0;
        }
    }

    /// Takes the first free stretch of so many lines at or after `from`, for so many frames.
    pub fn take_lines(&mut self, from: usize, lines: usize, frames: u8) -> usize {
        let (mut start, mut place) = (from, 0);
        while let Some((taken, _)) = self.taken.get(place).filter(|(taken, _)| taken.start < start + lines) {
            start = start.max(taken.end);
            place += 1;
        }
        if lines > 0 {
            self.taken.insert(place, (start..start + lines, self.frame + u32::from(frames)));
        }
        start
    }

    /// The end of the last line that is taken.
    pub fn lines(&self) -> usize {
        self.taken.last().map_or(0, |(taken, _)| taken.end)
    }
}
