//! Remembers each actor's box until its look changes, since a game asks for all of them in every frame.

use super::{Timeline, TurnId};
use crate::Bounds;
use crate::core::pool::reserve_total;
use crate::core::state::Memory;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

/// For how long a box holds.
#[derive(Clone, Copy)]
pub(super) enum Validity {
    ThisTurn,
    /// While the actor's latest look is the one that began at `since`, in turns that start before `until`.
    Look {
        since: i64,
        until: i64,
    },
}

/// Threads that share a span may fill one entry at once. They then write the same, since the span cannot change meanwhile.
/// `key` and `until` are written last and read first, so that whoever finds them valid also finds the corners whole.
#[derive(Default)]
struct Entry {
    /// A look's `since`, or the complement of a turn's number.
    key: AtomicI64,
    until: AtomicI64,
    corners: [AtomicU64; 3],
}

pub(super) struct KnownBoxes {
    /// By actor index. They are made at the first question, so a crowd that is never culled has none.
    entries: OnceLock<Vec<Entry>>,
    /// The span's own, which tell a copy whether its entries are for what has led to its new content.
    timeline: Timeline,
    /// The checksum of its bank, since joining another may grow the boxes of clips.
    bank: u64,
    actors: usize,
    /// How many actors the game has asked for room for.
    reserved: usize,
}

impl KnownBoxes {
    pub fn new(timeline: &Timeline, bank: u64) -> Self {
        Self { entries: OnceLock::new(), timeline: timeline.clone(), bank, actors: 0, reserved: 0 }
    }

    pub fn reserve(&mut self, actors: usize) {
        self.reserved = self.reserved.max(actors);
        self.entries.get_mut().into_iter().for_each(|entries| reserve_total(entries, actors));
    }

    /// Keeps the boxes if the span has only been played on, and otherwise forgets them.
    pub fn follow(&mut self, timeline: &Timeline, bank: u64, actors: usize) {
        if let Some(entries) = self.entries.get_mut() {
            if !timeline.follows(self.timeline.present()) || bank != self.bank {
                entries.clear();
            }
            entries.resize_with(actors, Entry::default);
        }
        (self.timeline, self.bank, self.actors) = (timeline.clone(), bank, actors);
    }

    /// `since` is that of the actor's latest look, unless its box depends on more than that.
    #[inline]
    pub fn get(&self, actor: u32, since: Option<i64>, turn_start: i64) -> Option<Bounds> {
        let entry = self.entries.get()?.get(actor as usize)?;
        let key = entry.key.load(Ordering::Acquire);
        let holds = (Some(key) == since || key == turn_key(self.timeline.present()))
            && turn_start < entry.until.load(Ordering::Acquire);
        let corners = || entry.corners.each_ref().map(|word| word.load(Ordering::Relaxed));
        holds.then(|| Bounds::from_array(bytemuck::cast(corners())))
    }

    pub fn put(&self, actor: u32, bounds: Bounds, validity: Validity) {
        let entries = self.entries.get_or_init(|| {
            let mut entries = Vec::with_capacity(self.actors.max(self.reserved));
            entries.resize_with(self.actors, Entry::default);
            entries
        });
        let Some(entry) = entries.get(actor as usize) else { return };
        let (key, until) = match validity {
            Validity::ThisTurn => (turn_key(self.timeline.present()), i64::MAX),
            Validity::Look { since, until } => (since, until),
        };
        let corners: [u64; 3] = bytemuck::cast(bounds.to_array());
        entry.corners.iter().zip(corners).for_each(|(word, own)| word.store(own, Ordering::Relaxed));
        entry.until.store(until, Ordering::Release);
        entry.key.store(key, Ordering::Release);
    }
}

/// It is negative, as no look's `since` is.
fn turn_key(turn: TurnId) -> i64 {
    !turn.number() as i64
}

impl Clone for KnownBoxes {
    fn clone(&self) -> Self {
        Self { actors: self.actors, ..Self::new(&self.timeline, self.bank) }
    }

    /// A render thread's copy of a span keeps its own boxes from turn to turn.
    fn clone_from(&mut self, source: &Self) {
        self.follow(&source.timeline, source.bank, source.actors);
    }
}

impl Memory for KnownBoxes {
    fn memory(&self) -> usize {
        self.entries.get().map_or(0, Memory::memory)
    }
}
