//! Turns, and what they report.

use crate::*;
use std::ffi::c_void;
use throng::{Event, EventKind, Events};

/// What happened. Later versions may add kinds.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongEventKind {
    /// None of the others.
    Other = 0,
    /// Ammunition appears in the hand.
    Load,
    /// In an attack, a hit: the blow lands or the missile leaves. Otherwise, an event point was passed.
    Event,
    /// The state's sound plays. The name is the template's sound group, if it has one.
    Sound,
    /// A named marker was passed.
    Note,
    /// Something that plays once has ended. The name is the unit's state, or the clip's.
    End,
    /// A graph has entered the state of that name.
    State,
}

impl From<EventKind> for ThrongEventKind {
    fn from(kind: EventKind) -> Self {
        match kind {
            EventKind::Load => Self::Load,
            EventKind::Event => Self::Event,
            EventKind::Sound => Self::Sound,
            EventKind::Note => Self::Note,
            EventKind::End => Self::End,
            EventKind::State => Self::State,
            _ => Self::Other,
        }
    }
}

/// Something that happened to an actor, at an exact time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongEvent {
    /// When.
    pub time_us: u64,
    /// The actor that was spawned, also for an event of its rider or prop.
    pub actor: ThrongActor,
    /// The note, sound group, state or clip, as the kind says; or 0.
    pub name: ThrongHandle,
    /// The model of the missile that a unit's hit launches, or 0.
    pub projectile: ThrongHandle,
    /// The node of a tree that reports, or 0.
    pub node: ThrongHandle,
    /// A `ThrongEventKind`.
    pub kind: u32,
    /// The flag under which a tree's node reports, or 0.
    pub flag: u32,
    /// Which of the actor's models, as `throng_span_models` counts them.
    pub model: u32,
    /// 1 if a command put a marker on this very instant, and 0 if time reached it.
    pub is_commanded: u32,
    /// 0, and room for later versions.
    pub reserved: u64,
}

impl From<&Event> for ThrongEvent {
    fn from(event: &Event) -> Self {
        Self {
            time_us: event.time.as_micros(),
            actor: event.actor.bits(),
            name: bits(event.name),
            projectile: bits(event.projectile),
            node: bits(event.node),
            kind: ThrongEventKind::from(event.kind) as u32,
            flag: event.flag.map_or(0, |flag| flag.to_bits()),
            model: event.model.into(),
            is_commanded: event.is_commanded().into(),
            reserved: 0,
        }
    }
}

/// Is given each event of a turn. It must return: an exception or a `longjmp` may not leave it.
pub type ThrongEventCallback = Option<unsafe extern "C" fn(user: *mut c_void, event: *const ThrongEvent)>;

/// The last turn's events.
#[derive(Default)]
pub(crate) struct Reported {
    events: Events,
    /// 0 once the crowd has been replaced, which keeps the queue's memory.
    pub count: usize,
}

impl Reported {
    fn iter(&self) -> impl Iterator<Item = ThrongEvent> {
        self.events[..self.count].iter().map(ThrongEvent::from)
    }
}

unsafe fn advance(crowd: *mut ThrongCrowd, step_us: u64) -> Result<usize> {
    let mut reported = crowd_at(crowd)?.events.write()?;
    change(crowd)?.advance(us(step_us), &mut reported.events)?;
    reported.count = reported.events.len();
    Ok(reported.count)
}

/// Plays one turn, and tells how many events it had. A step of 0 carries out the waiting commands.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_advance(
    crowd: *mut ThrongCrowd,
    step_us: u64,
    event_count: *mut usize,
) -> ThrongStatus {
    answer(event_count, || advance(crowd, step_us))
}

/// Lists up to `capacity` of the last turn's events, by time, then actor, model and marker. They fell after its start
/// and up to its end, or on its start if a command put a marker exactly there.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_events(
    crowd: *const ThrongCrowd,
    events: *mut ThrongEvent,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((events, capacity, count), crowd_at(crowd)?.events.read()?.iter()))
}

/// Plays one turn, and then calls back for each event in order, on this thread. `user` is only handed on.
///
/// The callback may query, command, spawn and despawn, which acts from the turn's end. It may not advance, replace or
/// destroy this crowd, and gets `THRONG_BUSY` if it tries.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_advance_with(
    crowd: *mut ThrongCrowd,
    step_us: u64,
    callback: ThrongEventCallback,
    user: *mut c_void,
) -> ThrongStatus {
    call(|| {
        let Some(callback) = callback else { return refuse(THRONG_BAD_POINTER, "the callback is null") };
        advance(crowd, step_us)?;
        crowd_at(crowd)?.events.read()?.iter().for_each(|event| callback(user, &event));
        Ok(())
    })
}
