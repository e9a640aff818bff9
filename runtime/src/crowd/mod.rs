//! The crowd: actors, their commands, and the turn that carries them out.

mod actor_turn;
mod bodies;
mod carry_out;
pub mod commands;
mod corrections;
mod drivers;
mod hash;
mod job;
mod long_turn;
mod masks;
mod memory;
mod overlays;
mod queue;
mod roster;
mod snapshot;
mod spawn;
mod spread;
mod stored;
mod stored_actor;
mod stored_corrections;
mod stored_queue;
mod turn;

pub use drivers::DriverId;
pub use spawn::Spawn;

use crate::body::Bodies;
use crate::core::clock::AttackTimer;
use crate::core::layer::Layer;
use crate::core::pool::PerActor;
use crate::core::state::state;
use crate::core::time::NEVER;
use crate::core::workers::Threads;
use crate::drivers::smart_object;
use crate::{ActorId, Bank, Error, Events, Result, Span, Time};
use bytemuck::{Pod, Zeroable};
use drivers::Drivers;
use queue::Queue;
use roster::Roster;
use spread::Spreader;

/// What a driver, or an actor's overlays, are waiting for. Both times are the actor's own.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Timer {
    attack: AttackTimer,
    /// The next instant at which there is something to report or change.
    due: i64,
}

impl Timer {
    const IDLE: Self = Self { attack: AttackTimer::NONE, due: NEVER };
}

/// Actors that play the clips of a bank.
///
/// A command is checked at once and carried out by [`advance`](Self::advance), at the present time or at a later one
/// that it names. Everything that can be seen of the actors is in the [`span`](Self::span) that `advance` leaves.
pub struct Crowd {
    bank: Bank,
    span: Span,
    roster: Roster,
    /// For each actor, the earlier due time of its two timers, by the crowd's time. A turn reads these alone to find out
    /// which actors have anything to do.
    due: Vec<i64>,
    /// For each actor, its driver's timer; and for those that have overlays or a smart object's clip, the timer of those.
    timers: Vec<Timer>,
    overlay_timers: PerActor<Timer>,
    bodies: Bodies,
    drivers: Drivers,
    object_users: smart_object::Users,
    corrections: corrections::Requests,
    queue: Queue,
    /// The span's kind for each thing that has been spawned, in order of those.
    kinds: Vec<(spawn::Source, u32)>,
    /// Nanoseconds that steps have asked for and the time does not show, from −500 to 499.
    carry: i32,
    /// Actors that took a command at the instant being carried out, or that are due in the turn.
    visits: Vec<u32>,
    /// Actors that were despawned during the last turn.
    leaving: Vec<u32>,
    /// Where a driver builds an actor's new layers.
    draft: Vec<Layer>,
    /// For `advance_with`.
    events: Events,
    threads: Threads,
    spreader: Spreader,
    /// The most actors and models that `reserve` has been asked to make room for.
    reserved: [usize; 2],
}

state!(
    Crowd: bank, span, roster, due, timers, overlay_timers, bodies, drivers, object_users, corrections, queue, kinds, visits,
    leaving, draft, events, spreader;
    inline: carry, reserved;
    afresh if |own, source| own.span.surge.is_over_in(&source.span.surge);
    setting: threads
);

impl Crowd {
    /// An empty crowd at [`Time::ZERO`].
    pub fn new(bank: Bank) -> Self {
        Self {
            span: Span::new(bank.clone()),
            bodies: Bodies::new(&bank),
            drivers: Drivers::new(bank.tables()),
            bank,
            roster: Roster::default(),
            due: Vec::new(),
            timers: Vec::new(),
            overlay_timers: PerActor::default(),
            object_users: smart_object::Users::default(),
            corrections: corrections::Requests::default(),
            queue: Queue::default(),
            kinds: Vec::new(),
            carry: 0,
            visits: Vec::new(),
            leaving: Vec::new(),
            draft: Vec::new(),
            events: Events::new(),
            threads: Threads::default(),
            spreader: Spreader::default(),
            reserved: [0; 2],
        }
    }

    /// The bank that it plays.
    pub fn bank(&self) -> &Bank {
        &self.bank
    }

    /// Adds what another bank has, such as a faction or a mod, in the middle of a game; see [`Bank::join`]. Gives the
    /// joined bank, which the crowd plays from now on. Look the new things up in that.
    ///
    /// Every handle, actor and waiting command stays as it is, and the last turn can still be drawn. Lockstep peers must
    /// add the same banks in the same order, between the same two turns.
    ///
    /// # Errors
    /// As for [`Bank::join`]. Then the crowd stays as it was.
    pub fn add_bank(&mut self, other: &Bank) -> Result<Bank> {
        let joined = self.bank.join(other)?;
        self.bodies.fit_bank(&joined);
        self.drivers.units.fit_bank(joined.tables());
        (self.bank, self.span.bank) = (joined.clone(), joined.clone());
        self.span.fit_boxes();
        Ok(joined)
    }

    /// The present time: the end of the last turn.
    pub fn now(&self) -> Time {
        self.span.end()
    }

    /// How every actor looks throughout the last turn.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// How many actors take commands.
    pub fn len(&self) -> usize {
        self.roster.count
    }

    /// Whether no actor takes commands.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the actor takes commands: it has been spawned and not despawned.
    pub fn contains(&self, actor: ActorId) -> bool {
        self.roster.get(actor).is_ok()
    }

    /// Removes an actor from the present time on. The last turn can still be drawn with it.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn despawn(&mut self, actor: ActorId) -> Result<()> {
        self.despawn_at(actor, self.now())
    }

    /// Removes an actor from a later time on. Its commands for times after that are dropped.
    ///
    /// # Errors
    /// If the id is stale, or the time has passed.
    pub fn despawn_at(&mut self, actor: ActorId, time: Time) -> Result<()> {
        self.roster.get(actor)?;
        self.waiting_time(Some(time)).map(|time| self.take_despawn(actor, time))
    }

    /// One more than the highest index that an actor has had.
    #[cfg(feature = "behaviour")]
    pub(crate) fn places(&self) -> usize {
        self.roster.slots.len()
    }

    /// An actor's own time at one of the last turn's instants. One that is not in the span has the crowd's.
    #[cfg(feature = "behaviour")]
    pub(crate) fn own_time(&self, actor: ActorId, time: Time) -> Time {
        if self.span.contains(actor) { Time(self.span.own_time_at(actor.index, time.0)) } else { time }
    }

    /// An actor's own time at present.
    #[inline]
    fn own_now(&self, index: u32) -> i64 {
        self.span.moment(index, self.span.end).own
    }

    /// When a command is to act; none for the present time.
    #[inline]
    fn waiting_time(&self, time: Option<Time>) -> Result<Option<i64>> {
        match time {
            Some(time) if time < self.now() => {
                Err(Error::argument(format_args!("a command cannot act at {time}, since it is already {}", self.now())))
            }
            time => Ok(time.filter(|&time| time != self.now()).map(|time| time.0)),
        }
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Crowd({} actors at {})", self.len(), self.now())
    }
}
