//! The span: how every actor looks from the start of the last turn to its end.

mod bounds;
mod masks;
mod query;
mod root_motion;
mod root_motion_delta;
mod root_motion_track;
mod stored;
mod warp;

pub(crate) use masks::Masks;
pub(crate) use query::absent;
pub use query::{LayerInfo, ModelInfo};
pub(crate) use root_motion::follow_stepped;
pub use root_motion_delta::RootMotion;
pub(crate) use root_motion_delta::{Up, wrapped};
pub(crate) use root_motion_track::Track;
pub(crate) use warp::Warp;

use crate::correction::Corrections;
use crate::kernel::{Sample, prefetch};
use crate::layer::{Layer, sample, sample_layered};
use crate::model::{Model, Shown, lay_out_palettes};
use crate::pool::{Block, PerActor, Pool, Room, copies, grow, reserve_total};
use crate::{ActorId, Bank, Error, ErrorKind, Result, Time};
use throng_formats::bank::NONE;

pub(crate) const MAX_OVERLAYS: usize = 4;

/// How one actor looks from `since` until its next look.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub since: i64,
    pub layers: Block,
    /// Empty before the actor's spawn and after its despawn.
    pub models: Block,
    /// Into `Span::past`: the look that this one replaced during the turn, or `NONE`.
    earlier: u32,
    /// The cache lines that its palettes take, in each precision.
    pub lines: [u32; 2],
    /// Into `Span::kinds`.
    pub kind: u32,
    /// That of the actor's id. Once the actor has left the span, that of the next id to use its place.
    generation: u32,
    /// Whether some model is shown for only part of a cycle.
    pub has_ammunition: bool,
}

impl Look {
    pub fn vacant(generation: u32) -> Self {
        let empty = Block::default();
        Self {
            since: 0,
            layers: empty,
            models: empty,
            earlier: NONE,
            lines: [0; 2],
            kind: 0,
            generation,
            has_ammunition: false,
        }
    }
}

/// What actors that were spawned from the same thing have in common. Drawing them together fills the kernels' batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    /// Into the bank's units, or `NONE`.
    pub unit: u32,
    /// A plain actor's rig. `NONE` for a unit, and for a rigid mesh.
    pub rig: u32,
    /// A plain actor's models, which never change; empty for a unit.
    pub models: Block,
    pub lines: [u32; 2],
}

/// How every actor looks from the start of the last turn to its end, both included.
///
/// Only [`Crowd::advance`](crate::Crowd::advance) changes it, so commands and despawns never alter a picture that is
/// being drawn. To draw one turn while simulating the next, keep a copy; [`Clone::clone_from`] reuses its memory.
pub struct Span {
    pub(crate) bank: Bank,
    pub(crate) start: i64,
    pub(crate) end: i64,
    /// Each actor's latest look.
    pub(crate) looks: Vec<Look>,
    /// Looks that ended during the turn, each with its actor's place.
    past: Vec<(u32, Look)>,
    pub(crate) layers: Pool<Layer>,
    pub(crate) models: Pool<Model>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) masks: Masks,
    /// Layers of [`Stage::OVERLAY`](crate::Stage::OVERLAY), at most [`MAX_OVERLAYS`], which cover the first model's pose
    /// whatever drives the actor. They are the same in all its looks.
    pub(crate) overlays: PerActor<Layer>,
    /// In order of time, and not overlapping.
    pub(crate) warps: PerActor<Warp>,
    pub(crate) corrections: Corrections,
}

copies!(Span: bank, start, end, looks, past, layers, models, kinds, masks, overlays, warps, corrections);

/// Which look to take at the very instant of a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

impl Span {
    pub(crate) fn new(bank: Bank) -> Self {
        Self {
            bank,
            start: 0,
            end: 0,
            looks: Vec::new(),
            past: Vec::new(),
            layers: Pool::default(),
            models: Pool::default(),
            kinds: Vec::new(),
            masks: Masks::default(),
            overlays: PerActor::default(),
            warps: PerActor::default(),
            corrections: Corrections::default(),
        }
    }

    /// The bank that its actors come from.
    pub fn bank(&self) -> &Bank {
        &self.bank
    }

    /// The first instant that can be drawn.
    pub fn start(&self) -> Time {
        Time(self.start)
    }

    /// The last instant that can be drawn, which is the crowd's present time.
    pub fn end(&self) -> Time {
        Time(self.end)
    }

    /// Whether the actor exists at some time in the span. It does from the first turn after its spawn, and until the
    /// turn after the one in which it is despawned.
    pub fn contains(&self, actor: ActorId) -> bool {
        matches!(self.latest(actor), Ok(Some(_)))
    }

    pub(crate) fn check_time(&self, time: Time) -> Result<i64> {
        if (self.start..=self.end).contains(&time.0) {
            return Ok(time.0);
        }
        let message = format!("{time} is outside the last turn, which ran from {} to {}", self.start(), self.end());
        Err(Error::new(ErrorKind::OutsideSpan, message))
    }

    /// The actor's latest look; none if its spawn is still to come.
    #[inline]
    fn latest(&self, actor: ActorId) -> Result<Option<&Look>> {
        match self.looks.get(actor.index()) {
            Some(look) if look.generation > actor.generation() => Err(actor.stale()),
            Some(look) if look.generation == actor.generation() => {
                Ok(Some(look).filter(|look| look.models.len() > 0 || look.earlier != NONE))
            }
            _ => Ok(None),
        }
    }

    /// The actor's looks in the turn, latest first.
    fn history<'a>(&'a self, latest: Option<&'a Look>) -> impl Iterator<Item = &'a Look> {
        std::iter::successors(latest, |look| self.past.get(look.earlier as usize).map(|(_, earlier)| earlier))
    }

    /// The number of the actor's look at `time`, for [`Span::look`]; none if it does not exist then.
    #[inline]
    pub(crate) fn find_look(&self, actor: ActorId, time: i64, side: Side) -> Result<Option<u32>> {
        let Some(mut look) = self.latest(actor)? else { return Ok(None) };
        let mut number = actor.index;
        while look.earlier != NONE && look.since > time - i64::from(side == Side::Before) {
            number = self.looks.len() as u32 + look.earlier;
            look = &self.past[look.earlier as usize].1;
        }
        Ok((look.models.len() > 0).then_some(number))
    }

    #[inline]
    pub(crate) fn look(&self, number: u32) -> &Look {
        self.looks.get(number as usize).unwrap_or_else(|| &self.past[number as usize - self.looks.len()].1)
    }

    /// Forgets the last turn and starts one that ends at `end`, with room for so many actors.
    pub(crate) fn begin_turn(&mut self, end: i64, actors: usize) {
        for (actor, look) in self.past.drain(..) {
            self.layers.free(look.layers);
            self.models.free(look.models);
            self.looks[actor as usize].earlier = NONE;
        }
        grow(&mut self.looks, actors, Look::vacant(1));
        (self.start, self.end) = (self.end, end);
    }

    /// Makes the actor's latest look one that starts at `now`, so that changing it leaves earlier times as they were.
    ///
    /// Nothing is copied yet. The earlier look takes the layers, which the caller must replace, and borrows the models,
    /// which seldom change.
    #[inline]
    fn revise(&mut self, actor: u32, now: i64) -> &mut Look {
        let look = &mut self.looks[actor as usize];
        if now > self.start && now > look.since {
            self.past.push((actor, Look { models: look.models.lent(), ..*look }));
            (look.earlier, look.layers) = (self.past.len() as u32 - 1, look.layers.lent());
        }
        look.since = now;
        look
    }

    /// Takes a revised look's models from it, and leaves them to the earlier look if that has borrowed them.
    fn release_models(&mut self, actor: u32) -> Block {
        let look = &mut self.looks[actor as usize];
        match self.past.get_mut(look.earlier as usize).filter(|(_, earlier)| earlier.models.is(look.models)) {
            Some((_, earlier)) => {
                earlier.models = std::mem::take(&mut look.models);
                Block::default()
            }
            None => std::mem::take(&mut look.models),
        }
    }

    /// The actor's layers, to be changed from `now` on.
    #[inline]
    pub(crate) fn revise_layers(&mut self, actor: u32, now: i64) -> &mut [Layer] {
        self.revise(actor, now);
        let block = &mut self.looks[actor as usize].layers;
        self.layers.own(block);
        self.layers.get_mut(*block)
    }

    /// Asks for a look that will soon be read.
    #[inline]
    pub(crate) fn prefetch_look(&self, number: u32) {
        let look = self.looks.as_ptr().wrapping_add(number as usize);
        prefetch(look);
        prefetch(look.wrapping_add(1).cast::<u8>().wrapping_sub(1));
    }

    /// Asks for the layers and models of a look.
    #[inline]
    pub(crate) fn prefetch_content(&self, look: &Look) {
        self.layers.prefetch(look.layers);
        self.models.prefetch(look.models);
    }

    /// The overlays that cover a model's pose.
    #[inline]
    pub(crate) fn overlays_of(&self, actor: u32, model: &Model) -> &[Layer] {
        let (t, overlays) = (self.bank.tables(), self.overlays.get(actor));
        let fits = |first: &Layer| model.pose == 0 && t.clips[first.clip as usize].rig == model.rig(t);
        if overlays.first().is_some_and(fits) { overlays } else { &[] }
    }

    /// What the kernels take for the pose of one of an actor's models, whose own layers are `layers`.
    #[inline(always)]
    pub(crate) fn sample(&self, actor: u32, model: &Model, layers: &[Layer], time: i64, mut add: impl FnMut(Sample)) {
        sample(self.bank.tables(), &self.masks, layers, time, &mut add);
        if !self.overlays.get(actor).is_empty() {
            sample_layered(self.bank.tables(), &self.masks, self.overlays_of(actor, model), time, &mut add);
        }
    }

    /// The layers of the actor's latest look.
    #[inline]
    pub(crate) fn layers_of(&self, actor: u32) -> &[Layer] {
        self.layers.get(self.looks[actor as usize].layers)
    }

    /// The models of the actor's latest look.
    #[inline]
    pub(crate) fn models_of(&self, actor: u32) -> &[Model] {
        self.models.get(self.looks[actor as usize].models)
    }

    pub(crate) fn set_layers(&mut self, actor: u32, now: i64, layers: &[Layer]) {
        self.revise(actor, now);
        self.layers.set(&mut self.looks[actor as usize].layers, layers);
    }

    /// Gives the actor models of its own, and lays out their palettes. Its layers must be set at the same time.
    pub(crate) fn set_models(&mut self, actor: u32, now: i64, models: &mut [Model]) {
        self.revise(actor, now);
        let mut block = self.release_models(actor);
        let look = &mut self.looks[actor as usize];
        look.lines = lay_out_palettes(self.bank.tables(), models);
        look.has_ammunition = models.iter().any(|model| model.shown != Shown::ALWAYS);
        self.models.set(&mut block, models);
        look.models = block;
    }

    pub(crate) fn spawn(&mut self, actor: u32, now: i64, kind: u32) {
        let Kind { models, lines, .. } = self.kinds[kind as usize];
        let look = self.revise(actor, now);
        (look.kind, look.models, look.lines) = (kind, models.lent(), lines);
    }

    pub(crate) fn despawn(&mut self, actor: u32, now: i64) {
        let (layers, models) = (std::mem::take(&mut self.revise(actor, now).layers), self.release_models(actor));
        self.layers.free(layers);
        self.models.free(models);
    }

    /// Leaves a despawned actor's place to the id of the next generation.
    pub(crate) fn vacate(&mut self, actor: u32, generation: u32) {
        self.looks[actor as usize] = Look::vacant(generation);
        self.overlays.set(actor, &[]);
        self.warps.set(actor, &[]);
        self.corrections.forget(actor);
    }

    pub(crate) fn reserve(&mut self, actors: usize, layers: usize, models: usize) {
        reserve_total(&mut self.looks, actors);
        reserve_total(&mut self.past, actors);
        self.layers.reserve(layers);
        self.models.reserve(models);
    }

    /// The bytes that it holds, the bank apart.
    pub fn memory(&self) -> usize {
        let lists = self.looks.memory() + self.past.memory() + self.kinds.memory();
        let extras = self.overlays.memory() + self.warps.memory() + self.corrections.memory();
        lists + self.layers.memory() + self.models.memory() + self.masks.memory() + extras
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Span({} to {})", self.start(), self.end())
    }
}
