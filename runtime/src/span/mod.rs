//! The span: how every actor looks from the start of the last turn to its end.

mod aim;
mod attachment;
mod bounds;
mod compose;
mod curves;
mod extras;
mod flips;
mod history;
mod joints;
mod known_boxes;
mod mask_id;
mod masks;
mod outgoing;
mod pose;
mod query;
mod revisions;
mod root_motion;
mod sampling;
mod socket;
mod stored;
mod timeline;
pub mod tuning;
mod warp;

pub(crate) use aim::{AimCommand, MAX_AIMS};
pub(crate) use attachment::{MAX_HOSTS, Perch};
pub(crate) use compose::NewModels;
pub(crate) use extras::{AimState, Extras, Offset};
pub(crate) use history::{Look, Side, View};
pub(crate) use joints::place_with_rig;
pub use joints::{JointSpace, Joints};
pub use mask_id::MaskId;
pub(crate) use masks::{FIRST_DERIVED, Masks, Weights};
pub use query::{LayerInfo, LayerSource, ModelInfo};
pub(crate) use query::{absent, checked_model, places_to_search};
pub(crate) use revisions::Revisions;
pub(crate) use root_motion::follow_stepped;
pub(crate) use sampling::sole_clip;
pub use socket::{Aim, Socket};
pub(crate) use stored::transfer_ending;
pub(crate) use timeline::{Timeline, TurnId};
pub(crate) use warp::Warp;

use crate::core::cache::prefetch_record;
use crate::core::layer::Layer;
use crate::core::model::{Model, Shown, lay_out_palettes};
use crate::core::pool::{Block, PerActor, Pool, Surge, grow, reserve_total};
use crate::core::state::{Memory, state};
use crate::pose::correction::Corrections;
use crate::pose::kernel::Flips;
use crate::{ActorId, Bank, Error, ErrorKind, Result, Time};
use compose::Composer;
use flips::Settler;
use history::{Abridged, Past};
use known_boxes::KnownBoxes;
use std::sync::Arc;
use throng_formats::bank::NONE;

/// What actors that were spawned from the same thing have in common. Drawing them together fills the kernels' batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    /// Into the bank's units, or `NONE`.
    pub unit: u32,
    /// The rig of its meshes. `NONE` for a unit, and for a rigid mesh.
    pub rig: u32,
    /// Its meshes as models, before the game adds or hides any; empty for a unit.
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
    past: Vec<Past>,
    abridged: Vec<Arc<Abridged>>,
    /// The actor whose changes replace its look without leaving that in the past, or `NONE`.
    abridging: u32,
    pub(crate) layers: Pool<Layer>,
    pub(crate) models: Pool<Model>,
    flips: Pool<Flips>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) masks: Masks,
    /// The words of [`Extras`].
    extras: Pool<u64>,
    /// In order of time, and not overlapping.
    pub(crate) warps: PerActor<Warp>,
    pub(crate) corrections: Corrections,
    pub(crate) timeline: Timeline,
    /// Whether a turn has lately needed far more memory than an ordinary one.
    pub(crate) surge: Surge,
    /// Whether any actor has ever been attached to another.
    pub(crate) has_attachments: bool,
    boxes: KnownBoxes,
    settler: Option<Box<Settler>>,
    composer: Option<Box<Composer>>,
    edited_extras: Extras,
    edited_warps: Vec<Warp>,
}

state!(
    Span: bank, looks, past, abridged, layers, models, flips, extras, kinds, masks, warps, corrections, timeline, boxes,
    settler, composer, edited_extras, edited_warps;
    inline: start, end, abridging, surge, has_attachments;
    afresh if |own, source| own.surge.is_over_in(&source.surge)
);

impl Span {
    pub(crate) fn new(bank: Bank) -> Self {
        let timeline = Timeline::new();
        Self {
            boxes: KnownBoxes::new(&timeline, bank.data().checksum()),
            bank,
            start: 0,
            end: 0,
            looks: Vec::new(),
            past: Vec::new(),
            abridged: Vec::new(),
            abridging: NONE,
            layers: Pool::default(),
            models: Pool::default(),
            flips: Pool::default(),
            kinds: Vec::new(),
            masks: Masks::default(),
            extras: Pool::default(),
            warps: PerActor::default(),
            corrections: Corrections::default(),
            timeline,
            surge: Surge::default(),
            has_attachments: false,
            settler: Some(Box::default()),
            composer: Some(Box::default()),
            edited_extras: Extras::default(),
            edited_warps: Vec::new(),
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

    /// How many looks ended during the turn.
    pub(crate) fn changes(&self) -> usize {
        self.past.len()
    }

    /// Forgets the last turn and starts one that ends at `end`, with room for so many actors.
    pub(crate) fn begin_turn(&mut self, end: i64, actors: usize) {
        for Past { look, actor, .. } in self.past.drain(..) {
            self.layers.free(look.layers);
            self.models.free(look.models);
            self.flips.free(look.flips);
            self.extras.free(look.extras);
            self.looks[actor as usize].earlier = NONE;
        }
        self.abridged.clear();
        grow(&mut self.looks, actors, Look::vacant(1));
        (self.start, self.end) = (self.end, end);
        self.timeline.begin_turn();
        self.fit_boxes();
    }

    /// For when the turn, the bank or the count of actors has changed.
    pub(crate) fn fit_boxes(&mut self) {
        self.boxes.follow(&self.timeline, self.bank.data().checksum(), self.looks.len());
    }

    /// Gives back the memory that the latest looks do not need. A turn must just have begun.
    pub(crate) fn shrink(&mut self) {
        let (layers, flips) = (std::mem::take(&mut self.layers), std::mem::take(&mut self.flips));
        let extras = std::mem::take(&mut self.extras);
        let (models, old_kinds) = (std::mem::take(&mut self.models), self.kinds.clone());
        for kind in &mut self.kinds {
            self.models.move_in(&mut kind.models, &models);
        }
        for look in &mut self.looks {
            self.layers.move_in(&mut look.layers, &layers);
            self.flips.move_in(&mut look.flips, &flips);
            self.extras.move_in(&mut look.extras, &extras);
            match old_kinds.get(look.kind as usize) {
                Some(kind) if kind.models.is(look.models) => look.models = self.kinds[look.kind as usize].models.lent(),
                _ => self.models.move_in(&mut look.models, &models),
            }
        }
        (self.past, self.abridged) = Default::default();
    }

    /// Makes the actor's latest look one that starts at `now`, so that changing it leaves earlier times as they were. The
    /// caller must then replace its layers and flips.
    #[inline]
    fn revise(&mut self, actor: u32, now: i64) -> &mut Look {
        let look = &self.looks[actor as usize];
        if now > self.start && now > look.since && self.abridging != actor {
            self.leave_in_past(actor);
        }
        let look = &mut self.looks[actor as usize];
        look.since = look.since.max(now);
        look
    }

    /// As [`Self::revise`], for a caller that leaves the layers and flips as they are.
    pub(crate) fn split_look(&mut self, actor: u32, now: i64) {
        self.revise(actor, now);
        let look = &mut self.looks[actor as usize];
        self.layers.own(&mut look.layers);
        self.flips.own(&mut look.flips);
    }

    /// Takes a revised look's models or extras from it, and leaves them to the earlier look if that has borrowed them.
    fn release(&mut self, actor: u32, list: impl Fn(&mut Look) -> &mut Block) -> Block {
        let look = &mut self.looks[actor as usize];
        let (earlier, own) = (look.earlier, std::mem::take(list(look)));
        match self.past.get_mut(earlier as usize).map(|earlier| list(&mut earlier.look)).filter(|lent| lent.is(own)) {
            Some(lent) => {
                *lent = own;
                Block::default()
            }
            None => own,
        }
    }

    fn set_extras(&mut self, actor: u32, now: i64, words: &[u64]) {
        self.split_look(actor, now);
        self.replace_extras(actor, words);
    }

    /// For a look that has just been revised.
    fn replace_extras(&mut self, actor: u32, words: &[u64]) {
        let mut block = self.release(actor, |look| &mut look.extras);
        if words.is_empty() {
            self.extras.free(std::mem::take(&mut block));
        } else {
            self.extras.set(&mut block, words);
        }
        self.looks[actor as usize].extras = block;
    }

    /// Asks for a look that will soon be read.
    #[inline]
    pub(crate) fn prefetch_look(&self, number: u32) {
        prefetch_record(self.looks.as_ptr().wrapping_add(number as usize));
    }

    /// Asks for the layers and models of a look.
    #[inline]
    pub(crate) fn prefetch_content(&self, look: &Look) {
        self.layers.prefetch(look.layers);
        self.models.prefetch(look.models);
    }

    /// The same, and for its flips and extras.
    #[inline]
    pub(crate) fn prefetch_lists(&self, look: &Look) {
        self.prefetch_content(look);
        if look.flips.len() > 0 {
            self.flips.prefetch(look.flips);
        }
        if look.has_extras() {
            self.extras.prefetch(look.extras);
        }
    }

    /// The layers of the actor's latest look.
    #[inline]
    pub(crate) fn layers_of(&self, actor: u32) -> &[Layer] {
        self.layers.get(self.looks[actor as usize].layers)
    }

    /// The models of a kind of actor that has fixed meshes; none for a unit.
    #[inline]
    pub(crate) fn meshes_of(&self, kind: u32) -> &[Model] {
        self.models.get(self.kinds[kind as usize].models)
    }

    /// The models of the actor's latest look.
    #[inline]
    pub(crate) fn models_of(&self, actor: u32) -> &[Model] {
        self.models.get(self.looks[actor as usize].models)
    }

    /// Gives each of the layers that the actor has last, and that has a mask, the number that `renumber` makes of it.
    pub(crate) fn renumber_masks(&mut self, actor: u32, renumber: &mut dyn FnMut(u32) -> u32) {
        for layer in self.layers.get_mut(self.looks[actor as usize].layers).iter_mut().filter(|layer| layer.mask() != 0)
        {
            *layer = layer.with_mask(renumber(layer.mask()));
        }
    }

    /// Gives the actor models of its own, and lays out their palettes. Its layers must be set at the same time.
    fn set_models(&mut self, actor: u32, now: i64, models: &mut [Model]) {
        self.revise(actor, now);
        let mut block = self.release(actor, |look| &mut look.models);
        let look = &mut self.looks[actor as usize];
        look.lines = lay_out_palettes(self.bank.tables(), models);
        look.hides_models = models.iter().any(|model| model.shown != Shown::ALWAYS);
        self.models.set(&mut block, models);
        look.models = block;
    }

    pub(crate) fn spawn(&mut self, actor: u32, now: i64, kind: u32) {
        let Kind { models, lines, .. } = self.kinds[kind as usize];
        let look = self.revise(actor, now);
        (look.kind, look.models, look.lines) = (kind, models.lent(), lines);
    }

    pub(crate) fn despawn(&mut self, actor: u32, now: i64) {
        if self.looks[actor as usize].has_extras() {
            self.set_extras(actor, now, &[]);
        }
        let (layers, models) =
            (std::mem::take(&mut self.revise(actor, now).layers), self.release(actor, |look| &mut look.models));
        self.layers.free(layers);
        self.models.free(models);
        self.set_flips(actor, &[], 0);
    }

    /// Leaves a despawned actor's place to the id of the next generation.
    pub(crate) fn vacate(&mut self, actor: u32, generation: u32) {
        self.looks[actor as usize] = Look::vacant(generation);

        self.warps.set(actor, &[]);
        self.corrections.forget(actor);
    }

    pub(crate) fn reserve(&mut self, actors: usize, layers: usize, models: usize) {
        reserve_total(&mut self.looks, actors);
        reserve_total(&mut self.past, actors);
        self.boxes.reserve(actors);
        self.layers.reserve(layers);
        self.models.reserve(models);
    }

    /// The bytes that it holds, the bank apart.
    pub fn memory(&self) -> usize {
        Memory::memory(self) + self.recalled_memory()
    }

    /// What the looks of a long turn hold outside the span's lists.
    pub(crate) fn recalled_memory(&self) -> usize {
        self.abridged.iter().map(|run| run.memory()).sum()
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Span({} to {})", self.start(), self.end())
    }
}
