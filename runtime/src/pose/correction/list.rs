//! The span's part: how each actor's pose is corrected throughout the turn.

use super::shape::Kind;
use super::shapes::Shapes;
use crate::core::clock::Fade;
use crate::core::pool::PerActor;
use crate::core::seat::ModelKey;
use crate::core::state::state;
use bytemuck::{Pod, Zeroable};

/// The most corrections that an actor has from its driver.
const MAX_CORRECTIONS: usize = 32;
/// In a key: the game gave it.
pub(crate) const GIVEN: u32 = 1 << 31;

/// A correction's target and settings, as its kind lays them out.
pub(crate) type Values = [f32; 15];

pub(crate) fn pack(parts: &[&[f32]]) -> Values {
    let mut values = Values::default();
    parts.iter().fold(0, |at, part| {
        values[at..at + part.len()].copy_from_slice(part);
        at + part.len()
    });
    values
}

/// One correction of one actor. Like a layer, it is a function of time.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// What tells it from the actor's others.
    pub key: u32,
    /// Into the span's shapes.
    pub shape: u32,
    /// [`ModelKey::NOTHING`] for the first model that has the shape's rig.
    pub model: ModelKey,
    pub weight: Fade,
    /// How much of `before` there is in its values.
    pub(crate) glide: Fade,
    pub after: Values,
    pub before: Values,
    /// Since when the actor has had it without a break.
    pub since: i64,
}

impl Entry {
    pub fn new(key: u32, shape: u32, values: Values, weight: Fade, now: i64) -> Self {
        Self {
            key,
            shape,
            model: ModelKey::NOTHING,
            weight,
            glide: Fade::level(0.0),
            after: values,
            before: values,
            since: now,
        }
    }

    /// Takes over from the one that it replaces, gliding from that one's values across a turn.
    pub fn follow(&mut self, last: &Self, [from, to]: [i64; 2]) {
        (self.before, self.since) = (last.values(from), last.since);
        if self.before != self.after && self.since < from {
            self.glide = Fade::across(from, to, 1.0, 0.0);
        }
    }

    #[inline]
    pub fn weight(&self, time: i64) -> f32 {
        self.weight.weight(time).clamp(0.0, 1.0)
    }

    /// Whether it has any weight from `time` on.
    pub fn lasts(&self, time: i64) -> bool {
        self.weight(time) > 0.0 || self.weight.target() > 0.0
    }

    /// The largest size that each of its values has from `time` on.
    pub fn extremes(&self, time: i64) -> Values {
        let now = self.values(time);
        std::array::from_fn(|at| now[at].abs().max(self.after[at].abs()))
    }

    #[inline]
    pub fn values(&self, time: i64) -> Values {
        match self.glide.weight(time) {
            0.0 => self.after,
            early => std::array::from_fn(|at| self.before[at] * early + self.after[at] * (1.0 - early)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Corrections {
    /// In the order in which they apply: the driver's, and then the game's.
    pub(crate) lists: PerActor<Entry>,
    pub shapes: Shapes,
    /// Where an actor's new list is built.
    pub(crate) draft: Vec<Entry>,
    /// Whether any driver has ever given the ground itself.
    pub has_given_ground: bool,
}

state!(Corrections: lists, shapes, draft; inline: has_given_ground);

impl Corrections {
    #[inline]
    pub fn of(&self, actor: u32) -> &[Entry] {
        self.lists.get(actor)
    }

    pub(crate) fn add_to_draft(&mut self, actor: u32, mut entry: Entry, times: [i64; 2]) {
        let is_same = |last: &&Entry| (last.key, last.shape) == (entry.key, entry.shape) && last.lasts(times[0]);
        if let Some(last) = self.of(actor).iter().find(is_same) {
            entry.follow(last, times);
        }
        self.has_given_ground |= self.shapes[entry.shape].kind == Kind::FootingOnGivenGround;
        if self.draft.len() < MAX_CORRECTIONS {
            self.draft.push(entry);
        }
    }

    /// Makes the draft, which is empty between steps, the corrections of an actor's driver.
    #[inline]
    pub fn commit(&mut self, actor: u32) {
        let last = self.lists.get(actor);
        if !self.draft.is_empty() || last.first().is_some_and(|first| first.key & GIVEN == 0) {
            self.draft.extend(last.iter().filter(|entry| entry.key & GIVEN != 0));
            self.lists.set(actor, &self.draft);
            self.draft.clear();
        }
    }

    /// Runs when an actor's place becomes free.
    pub fn forget(&mut self, index: u32) {
        self.lists.set(index, &[]);
    }
}
