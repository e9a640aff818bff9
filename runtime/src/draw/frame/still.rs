//! Actors that have come to rest, as corpses do.
//!
//! The frame remembers which of their models are shown, in which poses, and where each prop sits on its parent. It then needs
//! neither their layers nor any joint. Nothing is kept in the buffer, so their palettes are still written in every frame.

use super::gather::{Sheet, seat_of};
use super::hook::PoseHook;
use super::job::Context;
use super::subject::Posing;
use super::{Draw, Item, Visible};
use crate::core::cache::{LOOK_AHEAD, prefetch, prefetch_bytes};
use crate::core::layer::Layer;
use crate::core::model::{Model, Visibility, layers_of};
use crate::core::pool::{Block, Pool, grow};
use crate::core::state::memory;
use crate::core::time::NEVER;
use crate::core::transform::Rows;
use crate::pose::kernel::{Batches, Placing, place};
use crate::span::{Side, View, sole_clip};
use crate::{ActorId, Backend, Span, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{Matrix, NO_PARENT, NONE, PHASE_ONE, Point};

/// A look is not examined until it has lasted so many microseconds. That passes over units which get a command in every turn.
const SETTLING_US: i64 = 300_000;
/// A frame examines one in so many of its actors at most, since the calling thread does that alone.
const EXAMINED_ONE_IN: usize = 16;
/// It may always examine so many.
const FEWEST_EXAMINED: usize = 64;

/// One model of an actor at rest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StillModel {
    /// From its space to its parent's.
    seat: Transform,
    /// Its `parent` counts only the models that are shown, and is 0 for the root. Its `pose` is its own place among all.
    model: Model,
    /// What it shows, if it is skinned.
    clip_and_phase: [u32; 2],
}

/// What examining one actor's look has found.
#[derive(Clone, Copy, Default)]
struct Finding {
    /// That of the look.
    since: i64,
    /// When it has to be examined again.
    until: i64,
    /// Empty if the actor moves.
    models: Block,
    /// That of the actor's id, or 0 for nothing.
    generation: u32,
}

/// What is known of an actor.
pub(super) enum Rest {
    /// It has to be examined.
    Unknown,
    Moving,
    /// With the place of its first model among all that are at rest, and how many it shows.
    Still(u32, u16),
}

#[derive(Default)]
pub(super) struct Stills {
    /// By actor index.
    findings: Vec<Finding>,
    pub models: Pool<StillModel>,
    draft: Vec<StillModel>,
    /// For each model of the actor in hand, its place among those that are shown.
    places: Vec<u16>,
    /// The lists that have just been made, and for each of their models the ticket of its joint, or `NONE`.
    made: Vec<Block>,
    tickets: Vec<u32>,
    /// Whether all was forgotten for the present frame. A game may cause that in every frame, so such a one examines nothing.
    is_afresh: bool,
}

memory!(Stills: findings, models, draft, places, made, tickets);

impl std::fmt::Debug for Stills {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Stills({} actors)", self.findings.len())
    }
}

/// Whether layers will never change from `time` on. If they will, the error is the first instant at which that may be over.
fn check_rest(layers: &[Layer], time: i64) -> Result<(), i64> {
    layers.iter().try_for_each(|layer| {
        if layer.fade.end() > time {
            return Err(layer.fade.end());
        }
        let drift = layer.is_live().then(|| layer.clock.drift(time, PHASE_ONE));
        drift.filter(|drift| drift.each_micro != 0 || drift.until != NEVER).map_or(Ok(()), |drift| Err(drift.until))
    })
}

impl Stills {
    pub fn clear(&mut self) {
        self.findings.clear();
        self.models.clear();
        self.is_afresh = true;
    }

    /// For an actor that has no corrections and no hook. A single model has no props to place, and so nothing to gain.
    #[inline(always)]
    pub fn find(&self, actor: ActorId, look: View, time: i64) -> Rest {
        if look.models.len() < 2 || look.has_extras() || time - look.since < SETTLING_US {
            return Rest::Moving;
        }
        match self.findings.get(actor.index()) {
            Some(own) if (own.generation, own.since) == (actor.generation(), look.since) && time < own.until => {
                if own.models.len() > 0 {
                    Rest::Still(own.models.start(), own.models.len() as u16)
                } else {
                    Rest::Moving
                }
            }
            _ => Rest::Unknown,
        }
    }

    /// Examines as many as it can afford of the actors whose rest is unknown, for the frames to come. Each is given with the
    /// number of its look. `listed` is how many actors the frame has.
    pub fn examine(
        &mut self,
        (span, time): (&Span, i64),
        unknown: impl Iterator<Item = (ActorId, u32)>,
        listed: usize,
        (backend, posing): (Backend, &mut Posing),
    ) {
        if std::mem::take(&mut self.is_afresh) {
            return;
        }
        self.made.clear();
        self.tickets.clear();
        for (actor, number) in unknown.take(FEWEST_EXAMINED.max(listed / EXAMINED_ONE_IN)) {
            let look = span.view(number, time, Side::After);
            // An actor that is listed twice may just have been examined.
            if !matches!(self.find(actor, look, time), Rest::Unknown) {
                continue;
            }
            grow(&mut self.findings, actor.index() + 1, Finding::default());
            self.models.free(self.findings[actor.index()].models);
            let (rest, mut models) = (check_rest(look.layers(), time), Block::default());
            if rest.is_ok() && self.draft_models(span, look, time).is_some() {
                if self.made.is_empty() {
                    posing.clear();
                }
                self.ask_for_joints(span, &mut posing.batches);
                self.models.set(&mut models, &self.draft);
                self.made.push(models);
            }
            let until = rest.err().unwrap_or(NEVER);
            self.findings[actor.index()] = Finding { since: look.since, until, models, generation: actor.generation() };
        }
        if !self.made.is_empty() {
            posing.run_joints(backend, span, PoseHook(None));
            place(
                backend,
                Seating { stills: self, joints: posing.batches.joints(), points: span.bank.tables().points },
            );
        }
    }

    /// Leaves their seats for later. None if a pose is not of one clip.
    fn draft_models(&mut self, span: &Span, look: View, time: i64) -> Option<()> {
        let (t, layers, mut visibility) = (span.bank.tables(), look.layers(), Visibility::default());
        self.draft.clear();
        self.places.clear();
        for (place, model) in look.models().iter().enumerate() {
            self.places.push(self.draft.len() as u16);
            if visibility.shows(t, layers, place, model, time) {
                let clip_and_phase = match model.skin {
                    NONE => [NONE; 2],
                    _ => sole_clip(t, layers_of(layers, model.pose.into()), time)?,
                };
                let parent = self.places.get(usize::from(model.parent)).copied().unwrap_or(0);
                let model = Model { parent, pose: place as u16, ..*model };
                self.draft.push(StillModel { seat: Transform::IDENTITY, model, clip_and_phase });
            }
        }
        Some(())
    }

    /// Gives each model of the draft a ticket.
    fn ask_for_joints(&mut self, span: &Span, batches: &mut Batches) {
        self.tickets.extend(self.draft.iter().map(|StillModel { model, .. }| {
            if model.joint == NO_PARENT {
                return NONE;
            }
            let pose = batches.shared_pose(span.bank.tables(), self.draft[usize::from(model.parent)].clip_and_phase);
            batches.add_joint(pose, model.joint.into())
        }));
    }
}

/// Gives the models that have just been listed their seats.
struct Seating<'a> {
    stills: &'a mut Stills,
    joints: &'a [Matrix],
    points: &'a [Point],
}

impl Placing for Seating<'_> {
    #[inline(always)]
    fn place(self, product: impl Fn(Rows, &Matrix) -> Rows) {
        let Stills { models, made, tickets, .. } = self.stills;
        let mut tickets = tickets.iter();
        for &list in &*made {
            for (still, &ticket) in models.get_mut(list).iter_mut().zip(&mut tickets) {
                still.seat = seat_of((self.joints, ticket), (self.points, still.model.point), &product);
            }
        }
    }
}

/// Writes the draw records of those of a job's items that are at rest, and asks for their palettes.
pub(super) struct Showing<'a> {
    pub context: &'a Context<'a>,
    pub items: &'a [Item],
    pub sheet: &'a mut Sheet,
    pub batches: &'a mut Batches,
    /// Those of all the items.
    pub draws: &'a mut [Draw],
}

impl Placing for Showing<'_> {
    #[inline(always)]
    fn place(self, product: impl Fn(Rows, &Matrix) -> Rows) {
        let Self { context: &Context { span, visible, stills, .. }, items, sheet, batches, mut draws } = self;
        let t = span.bank.tables();
        let models_of = |item: &Item| stills.get(item.still as usize..)?.get(..item.draws.into());
        for (place, item) in items.iter().enumerate() {
            if let Some(coming) = items.get(place + LOOK_AHEAD)
                && let Some(models) = models_of(coming)
            {
                prefetch(visible.as_ptr().wrapping_add(coming.visible as usize));
                prefetch_bytes(models.as_ptr().cast(), size_of_val(models));
            }
            let own = draws.split_off_mut(..item.draws.into()).unwrap_or_default();
            let Some(models) = models_of(item) else { continue };
            let Visible { world, actor, .. } = visible[item.visible as usize];
            own[0].world = world;
            for (draw, StillModel { seat, model, clip_and_phase }) in models.iter().enumerate() {
                let mut line = 0;
                if model.joints > 0 {
                    let pose = batches.shared_pose(t, *clip_and_phase);
                    line = sheet.palette(batches, pose, model);
                }
                sheet.describe(&mut own[draw], actor, (model.pose.into(), model), line);
                if draw > 0 {
                    own[draw].world =
                        Transform::from_rows(product(own[usize::from(model.parent)].world.rows(), &seat.0));
                }
            }
        }
    }
}
