//! An actor's looks in the last turn, and finding the one for a time.
//!
//! A unit picks a new clip every few seconds by itself, so a turn of hours would leave thousands of looks for each. Such a
//! run of looks is *abridged*: only its first is kept, with a way to play on from there if anyone asks about that time.

use super::Span;
use crate::core::layer::Layer;
use crate::core::model::Model;
use crate::core::pool::{Block, Pool};
use crate::core::time::NEVER;
use crate::pose::kernel::Flips;
use crate::{ActorId, Result};
use bytemuck::Pod;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};
use throng_formats::bank::NONE;

/// How one actor looks from `since` until its next look.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub since: i64,
    pub layers: Block,
    /// Empty before the actor's spawn and after its despawn.
    pub models: Block,
    /// `flip_words` for each layer, or none if every joint takes the shorter way round.
    pub(super) flips: Block,
    /// The words of its [`Extras`](super::Extras), or none.
    pub(super) extras: Block,
    /// Into `Span::past`: the look that this one replaced during the turn, or `NONE`.
    pub(super) earlier: u32,
    /// The cache lines that its palettes take, in each precision.
    pub lines: [u32; 2],
    /// Into `Span::kinds`.
    pub kind: u32,
    /// That of the actor's id. Once the actor has left the span, that of the next id to use its place.
    pub(crate) generation: u32,
    /// Whether some model is hidden, or is shown for only part of a cycle.
    pub hides_models: bool,
    pub(super) flip_words: u8,
    /// As in [`NewModels`](super::NewModels).
    pub(super) has_undriven: bool,
    /// Whether it has layers of another band than its driver's.
    pub has_overlays: bool,
}

impl Look {
    pub fn vacant(generation: u32) -> Self {
        let empty = Block::default();
        Self {
            since: 0,
            layers: empty,
            models: empty,
            flips: empty,
            earlier: NONE,
            lines: [0; 2],
            kind: 0,
            generation,
            hides_models: false,
            flip_words: 0,
            extras: empty,
            has_undriven: false,
            has_overlays: false,
        }
    }

    #[inline]
    pub fn has_extras(&self) -> bool {
        self.extras.len() > 0
    }

    /// Whether its layers are anything but its driver's as they stand.
    #[inline]
    pub(super) fn is_composed(&self) -> bool {
        self.has_undriven | self.has_overlays
    }
}

/// A look that ended during the turn.
#[derive(Clone, Copy)]
pub(super) struct Past {
    pub look: Look,
    pub actor: u32,
    /// How many of its actor's looks are earlier.
    depth: u32,
    /// Into `Span::past`: one of those, or itself if there is none. These short cuts make a skew-binary list, in which a
    /// search takes logarithmic time.
    jump: u32,
    /// Into `Span::abridged`: the run of looks that it is the first of, or `NONE`.
    abridged: u32,
}

/// Takes a span whose only actor has the first look of a run, and plays the rest of the run in it.
type Replay = dyn Fn(Span) -> Span + Send + Sync + UnwindSafe + RefUnwindSafe;

/// A run of looks that were not kept.
pub(super) struct Abridged {
    replay: Box<Replay>,
    /// They are played again at the first question about an instant among them.
    recalled: OnceLock<Box<Span>>,
}

/// Which look to take at the very instant of a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

/// A look with its lists.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// The span whose pools hold the lists, which for a look that was recalled is not the crowd's.
    store: &'a Span,
    look: &'a Look,
}

impl<'a> View<'a> {
    #[inline]
    pub fn layers(self) -> &'a [Layer] {
        self.store.layers.get(self.look.layers)
    }

    #[inline]
    pub fn models(self) -> &'a [Model] {
        self.store.models.get(self.look.models)
    }

    #[inline]
    pub fn flips(self) -> &'a [Flips] {
        self.store.flips.get(self.look.flips)
    }

    #[inline]
    pub fn extras(self) -> &'a [u64] {
        self.store.extras.get(self.look.extras)
    }
}

impl std::ops::Deref for View<'_> {
    type Target = Look;

    #[inline]
    fn deref(&self) -> &Look {
        self.look
    }
}

impl Span {
    /// The actor's latest look; none if its spawn is still to come.
    #[inline]
    pub(crate) fn latest(&self, actor: ActorId) -> Result<Option<&Look>> {
        match self.looks.get(actor.index()) {
            Some(look) if look.generation > actor.generation() => Err(actor.stale()),
            Some(look) if look.generation == actor.generation() => {
                Ok(Some(look).filter(|look| look.models.len() > 0 || look.earlier != NONE))
            }
            _ => Ok(None),
        }
    }

    /// The latest look of the actor at a place.
    #[inline]
    pub(crate) fn latest_view(&self, actor: u32) -> View<'_> {
        View { store: self, look: &self.looks[actor as usize] }
    }

    /// The number of the actor's look at `time`, for [`Span::view`]; none if it does not exist then.
    #[inline(always)]
    pub(crate) fn find_look(&self, actor: ActorId, time: i64, side: Side) -> Result<Option<u32>> {
        let number = self.latest(actor)?.map(|_| self.number_at(actor.index, time, side));
        Ok(number.filter(|&number| self.kept_look(number).models.len() > 0))
    }

    /// The actor's look at `time`; none if it does not exist then.
    #[inline]
    pub(crate) fn find_view(&self, actor: ActorId, time: i64, side: Side) -> Result<Option<View<'_>>> {
        Ok(self.find_look(actor, time, side)?.map(|number| self.view(number, time, side)))
    }

    /// The look at `time` of the actor at a place. It has no models if there is no actor then.
    #[inline]
    pub(crate) fn view_at(&self, actor: u32, time: i64) -> View<'_> {
        self.view(self.number_at(actor, time, Side::After), time, Side::After)
    }

    /// The first instant after one time and up to another at which the actor's look changes, or `NEVER`.
    #[inline]
    pub(crate) fn next_change(&self, actor: u32, [from, to]: [i64; 2]) -> i64 {
        let mut next = NEVER;
        if self.looks[actor as usize].since > from {
            self.visit_looks(actor, [from, to], &mut |look, _| {
                next = if look.since > from { look.since } else { next }
            });
        }
        next
    }

    /// An actor's own time at one of the crowd's.
    pub(crate) fn own_time_at(&self, actor: u32, time: i64) -> i64 {
        let look = self.view_at(actor, time);
        if look.models.len() > 0 || look.earlier == NONE {
            return look.own_time(time);
        }
        let last = self.view(self.number_at(actor, look.since, Side::Before), look.since, Side::Before);
        last.own_time(look.since) + (time - look.since)
    }

    /// Latest looks are numbered by their actors' places, and past ones follow.
    #[inline]
    fn number_at(&self, actor: u32, time: i64, side: Side) -> u32 {
        let time = time - i64::from(side == Side::Before);
        let is_too_late = |look: &Look| look.earlier != NONE && look.since > time;
        let latest = &self.looks[actor as usize];
        if !is_too_late(latest) {
            return actor;
        }
        let mut place = latest.earlier;
        while let Some(past) = self.past.get(place as usize).filter(|past| is_too_late(&past.look)) {
            place = if self.past[past.jump as usize].look.since > time { past.jump } else { past.look.earlier };
        }
        self.looks.len() as u32 + place
    }

    /// The look with a number, which may be only the first of an abridged run.
    #[inline]
    pub(crate) fn kept_look(&self, number: u32) -> &Look {
        self.looks.get(number as usize).unwrap_or_else(|| &self.past[number as usize - self.looks.len()].look)
    }

    /// The look that [`Span::find_look`] gave the number of, for the same time and side.
    #[inline(always)]
    pub(crate) fn view(&self, number: u32, time: i64, side: Side) -> View<'_> {
        match self.looks.get(number as usize) {
            Some(look) => View { store: self, look },
            None => self.past_view(&self.past[number as usize - self.looks.len()], time, side),
        }
    }

    #[inline(never)]
    fn past_view<'a>(&'a self, past: &'a Past, time: i64, side: Side) -> View<'a> {
        match self.abridged.get(past.abridged as usize) {
            Some(run) => {
                let recalled = run.recalled.get_or_init(|| Box::new(self.replay(past, run)));
                recalled.view(recalled.number_at(0, time, side), time, side)
            }
            None => View { store: self, look: &past.look },
        }
    }

    /// Visits the actor's looks from one time to a later one, the latest first, each with the part of that time that it has.
    pub(super) fn visit_looks(&self, actor: u32, [from, mut to]: [i64; 2], visit: &mut impl FnMut(View, [i64; 2])) {
        let mut number = self.number_at(actor, to, Side::After);
        loop {
            let look = self.kept_look(number);
            let times = [look.since.clamp(from, to), to];
            let past = (number as usize).checked_sub(self.looks.len()).map(|place| &self.past[place]);
            match past.and_then(|past| Some((past, self.abridged.get(past.abridged as usize)?))) {
                Some((past, run)) => self.visit_run(past, run, times, look.since > from, visit),
                None => visit(View { store: self, look }, times),
            }
            if look.since <= from || look.earlier == NONE {
                return;
            }
            (number, to) = (self.looks.len() as u32 + look.earlier, look.since);
        }
    }

    /// A run that is only passed through is not kept, or a question about the whole turn would bring all of it back.
    #[cold]
    fn visit_run(
        &self,
        past: &Past,
        run: &Abridged,
        times: [i64; 2],
        passes: bool,
        visit: &mut impl FnMut(View, [i64; 2]),
    ) {
        match run.recalled.get() {
            None if passes => self.replay(past, run).visit_looks(0, times, visit),
            _ => run.recalled.get_or_init(|| Box::new(self.replay(past, run))).visit_looks(0, times, visit),
        }
    }

    fn replay(&self, past: &Past, run: &Abridged) -> Span {
        let (mut span, first) = (Span::new(self.bank.clone()), View { store: self, look: &past.look });
        if first.has_overlays {
            span.masks.clone_from(&self.masks);
        }
        span.hold_only(first);
        (run.replay)(span)
    }

    /// Replaces all its actors with one that has a copy of another span's look, in that span's turn.
    pub(super) fn hold_only(&mut self, View { store, look }: View) {
        fn only<T: Pod>(pool: &mut Pool<T>, mut block: Block, source: &Pool<T>) -> Block {
            pool.clear();
            pool.move_in(&mut block, source);
            block
        }
        self.past.clear();
        self.abridged.clear();
        self.looks.clear();
        self.looks.push(Look {
            layers: only(&mut self.layers, look.layers, &store.layers),
            models: only(&mut self.models, look.models, &store.models),
            flips: only(&mut self.flips, look.flips, &store.flips),
            extras: only(&mut self.extras, look.extras, &store.extras),
            earlier: NONE,
            ..*look
        });
        (self.start, self.end) = (store.start, store.end);
    }

    /// The kept looks of a span that has one actor, the earliest first, each with the run that it is the first of.
    pub(super) fn looks_of_only_actor(&self) -> impl Iterator<Item = (View<'_>, Option<&Arc<Abridged>>)> {
        let past = self.past.iter().map(|past| (&past.look, self.abridged.get(past.abridged as usize)));
        past.chain([(&self.looks[0], None)]).map(|(look, run)| (View { store: self, look }, run))
    }

    /// Puts a copy of the actor's latest look in the past.
    ///
    /// No list is copied yet. The past look takes the layers and their flips, which the caller must replace or
    /// [own](crate::core::pool::Pool::own), and borrows the models and extras, which seldom change.
    #[inline]
    pub(super) fn leave_in_past(&mut self, actor: u32) {
        let (look, place) = (&mut self.looks[actor as usize], self.past.len() as u32);
        let (depth, jump) = self.past.get(look.earlier as usize).map_or((0, place), |last| {
            let first = &self.past[last.jump as usize];
            let is_even = last.depth - first.depth == first.depth - self.past[first.jump as usize].depth;
            (last.depth + 1, if is_even { first.jump } else { look.earlier })
        });
        let copy = Look { models: look.models.lent(), extras: look.extras.lent(), ..*look };
        self.past.push(Past { look: copy, actor, depth, jump, abridged: NONE });
        (look.earlier, look.layers, look.flips) = (place, look.layers.lent(), look.flips.lent());
    }

    /// Keeps the actor's latest look, and none of those that follow it until [`Self::end_abridging`].
    pub(crate) fn begin_abridging(&mut self, actor: u32) {
        self.leave_in_past(actor);
        let look = &mut self.looks[actor as usize];
        self.layers.own(&mut look.layers);
        self.flips.own(&mut look.flips);
        self.abridging = actor;
    }

    /// `replay` must play the looks that were not kept: all before the actor's latest.
    pub(crate) fn end_abridging(&mut self, actor: u32, replay: Box<Replay>) {
        self.abridging = NONE;
        self.abridge_last(actor, Arc::new(Abridged { replay, recalled: OnceLock::new() }));
    }

    /// Makes the look before the actor's latest the first of a run.
    pub(super) fn abridge_last(&mut self, actor: u32, run: Arc<Abridged>) {
        self.past[self.looks[actor as usize].earlier as usize].abridged = self.abridged.len() as u32;
        self.abridged.push(run);
    }
}

impl Abridged {
    pub fn memory(&self) -> usize {
        let recalled = self.recalled.get().map_or(0, |span| size_of::<Span>() + span.memory());
        size_of::<Self>() + size_of_val(&*self.replay) + recalled
    }
}

const _: () = assert!(size_of::<Look>() <= 64, "every frame reads every visible actor's look");
