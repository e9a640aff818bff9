//! A crowd's span or a copy of it, and the queries on it.

use crate::*;
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard};
use throng::{Crowd, Event, LayerSource, Span, Stage};

/// How every actor looks from the start of the last turn to its end, both included. It is a crowd's own, and then a call
/// that reads it reads the crowd, or it is a copy.
pub struct ThrongSpan {
    pub(crate) lock: Arc<Lock<Versioned>>,
    /// Outside the lock, so that it is known even after a panic.
    is_copy: bool,
}

pub(crate) enum Holder {
    Crowd(Box<Crowd>),
    Copy(Box<Span>),
}

pub(crate) struct Versioned {
    pub holder: Holder,
    /// Counts the times that it was open to change, so that a frame can tell whether its plan still holds.
    pub version: u64,
}

impl Versioned {
    pub fn span(&self) -> &Span {
        match &self.holder {
            Holder::Crowd(crowd) => crowd.span(),
            Holder::Copy(span) => span,
        }
    }
}

impl ThrongSpan {
    pub(crate) fn new(holder: Holder) -> Self {
        Self { is_copy: matches!(holder, Holder::Copy(_)), lock: Arc::new(Lock::new(Versioned { holder, version: 0 })) }
    }

    pub(crate) fn change(&self) -> Result<RwLockWriteGuard<'_, Versioned>> {
        let mut guard = self.lock.write()?;
        guard.version += 1;
        Ok(guard)
    }
}

pub(crate) unsafe fn look<'a>(span: *const ThrongSpan) -> Result<RwLockReadGuard<'a, Versioned>> {
    get(span)?.lock.read()
}

/// A query with a result for each of a batch.
pub(crate) unsafe fn query<I, T>(
    span: *const ThrongSpan,
    batch: (*const I, *mut T, usize),
    ask: impl Fn(&Span, &I) -> Result<T>,
) -> ThrongStatus {
    call(|| look(span).and_then(|held| map(batch, |item| ask(held.span(), item))))
}

fn not_a_copy<T>() -> Result<T> {
    refuse(THRONG_BAD_ARGUMENT, "the span is a crowd's own, and not a copy")
}

/// No actor has as many models as this stands for.
pub(crate) fn model_place(model: u32) -> u16 {
    model.try_into().unwrap_or(u16::MAX)
}

/// None for [`THRONG_ANY_MODEL`].
pub(crate) fn chosen_model(model: u32) -> Option<u16> {
    (model != THRONG_ANY_MODEL).then(|| model_place(model))
}

/// A span as a whole.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSpanInfo {
    /// The first instant that can be drawn.
    pub start_us: u64,
    /// The last.
    pub end_us: u64,
    /// The memory that it holds, the bank apart.
    pub bytes: usize,
}

/// One of an actor's models at one time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongModel {
    /// Its actor file; 0 for a plain actor's mesh.
    pub model: ThrongHandle,
    /// 0 for a decal or an emitter.
    pub mesh: ThrongHandle,
    /// The name of the prop point of its parent that it sits on, or 0.
    pub point: ThrongHandle,
    /// Its parent's place among the actor's models, or -1.
    pub parent: i32,
    /// Whether it is its parent's ammunition.
    pub is_ammunition: bool,
    /// Whether it is drawn at that time.
    pub is_shown: bool,
    /// 0, and room for later versions.
    pub reserved: [u8; 10],
}

/// Who has set a layer. Each source's layers apply to the pose that those before it have made.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum ThrongLayerSource {
    /// The actor's driver.
    Driver = 0,
    /// A driver that has been replaced, and is fading out.
    LastDriver,
    /// A smart object.
    Object,
    /// The game, through `THRONG_PLAY_OVERLAY`.
    Overlay,
}

const LAYER_SOURCES: &[LayerSource] =
    &[LayerSource::Driver, LayerSource::LastDriver, LayerSource::Object, LayerSource::Overlay];

/// One of an actor's layers at one time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLayer {
    /// The clip whose clock it runs.
    pub clip: ThrongHandle,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
    /// Negative in reverse.
    pub cycles_per_second: f64,
    /// Before any normalising or mask.
    pub weight: f32,
    /// The model that it drives.
    pub model: u32,
    /// Whether it is on the base stage of its source.
    pub is_base: bool,
    /// A `ThrongLayerSource`.
    pub source: u8,
    /// 0, and room for later versions.
    pub reserved: [u8; 14],
}

/// Stands for the first of an actor's models that has a name.
pub const THRONG_ANY_MODEL: u32 = 0xffff_ffff;

/// Which socket to find.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSocket {
    /// Whose.
    pub actor: ThrongActor,
    /// When.
    pub time_us: u64,
    /// A prop point or a joint, or 0 for the model's own origin.
    pub name: ThrongHandle,
    /// A place among the actor's models, or `THRONG_ANY_MODEL`.
    pub model: u32,
    /// Must be 0; room for later versions.
    pub reserved: u32,
}

/// Gives the crowd's own span. It lasts as long as the crowd, and always shows the last turn.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_span(crowd: *const ThrongCrowd, span: *mut *const ThrongSpan) -> ThrongStatus {
    answer(span, || Ok(&raw const crowd_at(crowd)?.span))
}

/// Makes a copy of a span, to draw one turn while the crowd simulates the next.
///
/// Threads: reads the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_clone(source: *const ThrongSpan, copy: *mut *mut ThrongSpan) -> ThrongStatus {
    create(copy, || Ok(ThrongSpan::new(Holder::Copy(Box::new(look(source)?.span().clone())))))
}

/// Replaces what a copy holds, in the memory that it has.
///
/// Threads: changes the copy, and reads the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_copy(copy: *mut ThrongSpan, source: *const ThrongSpan) -> ThrongStatus {
    call(|| {
        let Holder::Copy(copy) = &mut get(copy)?.change()?.holder else { return not_a_copy() };
        look(source).map(|source| (**copy).clone_from(source.span()))
    })
}

/// Frees a copy.
///
/// Threads: changes the copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_destroy(copy: *mut ThrongSpan) -> ThrongStatus {
    destroy(copy, |span| if span.is_copy { span.lock.check_unused() } else { not_a_copy() })
}

/// Gives the span's times and its memory.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_info(
    span: *const ThrongSpan,
    info: *mut ThrongSpanInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let held = look(span)?;
        let span = held.span();
        Ok(ThrongSpanInfo { start_us: span.start().as_micros(), end_us: span.end().as_micros(), bytes: span.memory() })
    })
}

/// Tells whether an actor exists at some time in the span: from the first turn after its spawn, and until the turn after
/// the one in which it is despawned.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_contains(
    span: *const ThrongSpan,
    actor: ThrongActor,
    contains: *mut bool,
) -> ThrongStatus {
    answer(contains, || look(span).map(|held| Id::of(actor).is_ok_and(|actor| held.span().contains(actor))))
}

/// Lists up to `capacity` of an actor's models, parents first. Events and draws name a model by its place in this list.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_models(
    span: *const ThrongSpan,
    actor: ThrongActor,
    time_us: u64,
    models: *mut ThrongModel,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |own: throng::ModelInfo| ThrongModel {
        model: bits(own.id),
        mesh: bits(own.mesh),
        point: bits(own.point),
        parent: own.parent.map_or(-1, i32::from),
        is_ammunition: own.is_ammunition,
        is_shown: own.is_shown,
        reserved: [0; 10],
    };
    call(|| list((models, capacity, count), look(span)?.span().models(Id::of(actor)?, instant(time_us))?.map(copy)))
}

/// Lists up to `capacity` of the clips that an actor plays, in order of model and stage.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_layers(
    span: *const ThrongSpan,
    actor: ThrongActor,
    time_us: u64,
    layers: *mut ThrongLayer,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |own: throng::LayerInfo| ThrongLayer {
        clip: own.clip.bits(),
        phase: own.phase,
        cycles_per_second: own.cycles_per_second,
        weight: own.weight,
        model: own.model.into(),
        is_base: own.stage == Stage::BASE,
        source: number(own.source, LAYER_SOURCES) as u8,
        reserved: [0; 14],
    };
    call(|| list((layers, capacity, count), look(span)?.span().layers(Id::of(actor)?, instant(time_us))?.map(copy)))
}

/// Finds `count` sockets, and writes as many transforms, each in its actor's own space. They are bit-identical on every
/// CPU.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_sockets(
    span: *const ThrongSpan,
    sockets: *const ThrongSocket,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    query(span, (sockets, transforms, count), |span, socket| {
        flags(socket.reserved, [])?;
        let (actor, time) = (Id::of(socket.actor)?, instant(socket.time_us));
        Ok(ThrongTransform::from(match (socket.model, socket.name) {
            (THRONG_ANY_MODEL, name) => span.socket(actor, Id::of(name)?, time)?,
            (model, 0) => span.model_transform(actor, model_place(model), time)?,
            (model, name) => span.model_socket(actor, model_place(model), Id::of(name)?, time)?,
        }))
    })
}

/// For `count` events of the span's turn, writes as many transforms: where each one's missile starts, in its actor's own
/// space. It is the pose that made the hit, even if a command of that instant has replaced it.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_launch_points(
    span: *const ThrongSpan,
    events: *const ThrongEvent,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    query(span, (events, transforms, count), |span, event| {
        let event = Event::launch(instant(event.time_us), Id::of(event.actor)?, event.is_commanded != 0);
        Ok(span.launch_point(&event)?.into())
    })
}

/// For `count` actors, writes as many transforms: where a missile would start at any time, in the actor's own space.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_launch_points_at(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, transforms, count), |span, &actor| {
        Ok(span.launch_point_at(Id::of(actor)?, instant(time_us))?.into())
    })
}

/// For `count` actors, writes as many boxes for culling. Each holds its actor and its props throughout the span, in the
/// actor's own space.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_bounds(
    span: *const ThrongSpan,
    actors: *const ThrongActor,
    bounds: *mut ThrongBounds,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, bounds, count), |span, &actor| Ok(span.bounds(Id::of(actor)?)?.into()))
}

/// For `count` actors, writes as many motions: how the base stage moves each from one time of the span to another.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_root_motions(
    span: *const ThrongSpan,
    from_us: u64,
    to_us: u64,
    actors: *const ThrongActor,
    motions: *mut ThrongRootMotion,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, motions, count), |span, &actor| {
        Ok(span.root_motion(Id::of(actor)?, instant(from_us), instant(to_us))?.into())
    })
}

/// Moves the `count` transforms of as many actors by their root motion over the whole span. Call it once after each turn.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_apply_root_motion(
    span: *const ThrongSpan,
    actors: *const ThrongActor,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    call(|| {
        let held = look(span)?;
        each(items(actors, count)?.iter().zip(items_mut(transforms, count)?), |(&actor, transform)| {
            let mut moved = [(*transform).into()];
            held.span().apply_root_motion(&[Id::of(actor)?], &mut moved)?;
            *transform = moved[0].into();
            Ok(())
        })
    })
}

/// Where an actor is in the world, if its animation decides that.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPlacement {
    /// The identity unless it is placed.
    pub world: ThrongTransform,
    /// Whether it plays a scripted animation or is lined up with a smart object.
    pub is_placed: bool,
    /// 0, and room for later versions.
    pub reserved: [u8; 15],
}

/// For `count` actors, writes as many placements.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_placements(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    placements: *mut ThrongPlacement,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, placements, count), |span, &actor| {
        let world = span.placement(Id::of(actor)?, instant(time_us))?;
        Ok(ThrongPlacement { world: world.unwrap_or_default().into(), is_placed: world.is_some(), reserved: [0; 15] })
    })
}
