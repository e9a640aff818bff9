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

/// In place of a frame's number: the lines are taken until they are given back.
const PINNED: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Held {
    /// Whether each palette stays for one frame more, to be the previous pose.
    pub keeps_previous: bool,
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
    /// For tiers whose longest interval is this.
    pub fn fit(&mut self, longest_interval: u8) {
        self.earlier.resize_with(longest_interval.into(), Vec::new);
    }

    /// Forgets all that is in the buffer.
    pub fn clear(&mut self) {
        self.taken.clear();
        self.forget();
    }

    /// Forgets all but the pinned lines.
    fn forget(&mut self) {
        self.kept.clear();
        self.taken.retain(|&(_, until)| until == PINNED);
        self.frame = 0;
    }

    /// Whether the last frame's palettes are still in the buffer, given that they are [kept](Self::keeps_previous).
    pub fn has_previous(&self) -> bool {
        self.frame > 1
    }

    /// Tells whether every job of the last frame has run. Until its jobs are counted, the next one is unfinished.
    pub fn take_is_finished(&mut self) -> bool {
        std::mem::replace(self.jobs_left.get_mut(), 1) == 0
    }

    /// Starts a frame that shows a time of a span. Poses are kept only from frames that showed what has led to it, and
    /// this tells whether the last one did.
    pub fn begin_frame(&mut self, timeline: &Timeline, time: i64) -> bool {
        let (last_turn, last_time) = std::mem::replace(&mut self.shown, (timeline.present(), time));
        let goes_on = timeline.follows(last_turn) && time >= last_time;
        if !goes_on && !self.keeps_previous || self.frame > u32::MAX / 2 {
            self.forget();
        } else if !goes_on {
            self.kept.clear();
        }
        let place = self.place_of(self.frame);
        std::mem::swap(&mut self.fresh, &mut self.earlier[place]);
        self.frame += 1;
        self.taken.retain(|&(_, until)| until > self.frame);
        goes_on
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

    pub fn has_kept_any(&self) -> bool {
        !self.kept.is_empty()
    }

    /// For an actor that is shown in a newer pose than the one kept, which it must not go back to.
    #[inline]
    pub fn outdate(&mut self, actor: ActorId) {
        if let Some(kept) = self.kept.get_mut(actor.index()) {
            kept.generation = 0;
        }
    }

    /// The start of the first free stretch of so many lines at or after `from`, and its place among those taken.
    fn find_room(&self, from: usize, lines: usize) -> (usize, usize) {
        let (mut start, mut place) = (from, 0);
        while let Some((taken, _)) = self.taken.get(place).filter(|(taken, _)| taken.start < start + lines) {
            start = start.max(taken.end);
            place += 1;
        }
        (start, place)
    }

    /// Takes the first free stretch of so many lines at or after `from`, for so many frames.
    pub fn take_lines(&mut self, from: usize, lines: usize, frames: u8) -> usize {
        let (start, place) = self.find_room(from, lines);
        if lines > 0 {
            let until = self.frame + u32::from(frames) + u32::from(self.keeps_previous);
            self.taken.insert(place, (start..start + lines, until));
        }
        start
    }

    /// Takes so many lines until they are [unpinned](Self::unpin).
    pub fn pin(&mut self, lines: usize) -> Range<usize> {
        let (start, place) = self.find_room(0, lines);
        // Joining neighbours keeps the list short, and with it every search for room.
        match self.taken[..place].last_mut() {
            Some((before, PINNED)) if before.end == start => before.end += lines,
            _ => self.taken.insert(place, (start..start + lines, PINNED)),
        }
        start..start + lines
    }

    pub fn unpin(&mut self, lines: Range<usize>) {
        let place = self.taken.partition_point(|(taken, _)| taken.end <= lines.start);
        let whole = self.taken[place].0.clone();
        let rest = [whole.start..lines.start, lines.end..whole.end].into_iter().filter(|rest| !rest.is_empty());
        self.taken.splice(place..=place, rest.map(|rest| (rest, PINNED)));
    }

    /// The end of the last line that is taken.
    pub fn lines(&self) -> usize {
        self.taken.last().map_or(0, |(taken, _)| taken.end)
    }
}
