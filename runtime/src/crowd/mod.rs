//! The crowd: actors, their commands, and the turn that carries them out.

mod corrections;
mod hash;
mod long_turn;
mod memory;
mod orders;
mod roster;
mod snapshot;
mod spawn;
mod stored;
mod stored_corrections;
mod stored_orders;
mod tick;
mod turn;

pub(crate) use orders::Order;

pub(crate) use roster::Controller;
pub use spawn::Spawn;
pub(crate) use tick::{Source, Tick, tick};
pub(crate) use turn::Visit;

use crate::core::clock::Swing;
use crate::core::layer::Layer;
use crate::core::pool::copies;
use crate::drivers::graph::Graphs;
use crate::drivers::smart_object;
use crate::drivers::tree::Trees;
use crate::drivers::unit::Units;
use crate::{ActorId, Bank, Error, ErrorKind, Events, PlainCommands, Result, Span, Time, UnitCommands};
use orders::Orders;
use roster::Roster;

/// Actors that play the clips of one bank.
///
/// A command is checked at once and carried out by [`advance`](Self::advance), at the present time or at a later one
/// that it names. Everything that can be seen of the actors is in the [`span`](Self::span) that `advance` leaves.
pub struct Crowd {
    pub(crate) bank: Bank,
    pub(crate) span: Span,
    pub(crate) roster: Roster,
    /// For each actor, the next instant at which it has something to report or change.
    due: Vec<i64>,
    swings: Vec<Swing>,
    pub(crate) units: Units,
    pub(crate) trees: Trees,
    pub(crate) graphs: Graphs,
    pub(crate) object_users: smart_object::Users,
    pub(crate) corrections: corrections::Requests,
    orders: Orders,
    /// The span's kind for each thing that has been spawned, in order of those.
    kinds: Vec<(spawn::Source, u32)>,
    /// Nanoseconds that steps have asked for and the time does not show, from −500 to 499.
    carry: i32,
    /// Actors that took a command at the instant being carried out, or that are due in the turn.
    visits: Vec<u32>,
    /// Actors that were despawned during the last turn.
    leaving: Vec<u32>,
    /// Where a controller builds an actor's new layers.
    pub(crate) draft: Vec<Layer>,
    /// For `advance_with`.
    events: Events,
    /// The most actors and models that `reserve` has been asked to make room for.
    reserved: [usize; 2],
}

copies!(
    Crowd: bank, span, roster, due, swings, units, trees, graphs, object_users, corrections, orders, kinds, carry, visits,
    leaving, draft, events, reserved;
    afresh if |own, source| own.span.surge.is_over_in(&source.span.surge)
);

impl Crowd {
    /// An empty crowd at [`Time::ZERO`].
    pub fn new(bank: Bank) -> Self {
        Self {
            span: Span::new(bank.clone()),
            units: Units::new(bank.tables()),
            trees: Trees::default(),
            graphs: Graphs::default(),
            object_users: smart_object::Users::default(),
            corrections: corrections::Requests::default(),
            bank,
            roster: Roster::default(),
            due: Vec::new(),
            swings: Vec::new(),
            orders: Orders::default(),
            kinds: Vec::new(),
            carry: 0,
            visits: Vec::new(),
            leaving: Vec::new(),
            draft: Vec::new(),
            events: Events::new(),
            reserved: [0; 2],
        }
    }

    /// The bank that it plays.
    pub fn bank(&self) -> &Bank {
        &self.bank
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
        self.order(actor, Some(time), Order::Despawn)?;
        if time == self.now() {
            self.roster.dismiss(actor.index);
        }
        Ok(())
    }

    /// Commands for an actor that was spawned from a unit or a model.
    ///
    /// # Errors
    /// If the id is stale, or the actor is not a unit.
    #[inline]
    pub fn unit(&mut self, actor: ActorId) -> Result<UnitCommands<'_>> {
        match *self.roster.get(actor)? {
            slot if slot.controller != Controller::Unit => Err(wrong_controller(actor, slot.controller)),
            slot => Ok(UnitCommands::new(self, actor, slot.kind)),
        }
    }

    /// Commands for an actor that was spawned from a rig or a mesh.
    ///
    /// # Errors
    /// If the id is stale, or the actor is a unit, or has a tree or a graph.
    #[inline]
    pub fn plain(&mut self, actor: ActorId) -> Result<PlainCommands<'_>> {
        match *self.roster.get(actor)? {
            slot if slot.controller != Controller::Plain => Err(wrong_controller(actor, slot.controller)),
            slot => Ok(PlainCommands::new(self, actor, slot.kind)),
        }
    }

    #[inline]
    fn order_time(&self, time: Option<Time>) -> Result<i64> {
        match time {
            Some(time) if time < self.now() => {
                Err(Error::argument(format_args!("a command cannot act at {time}, since it is already {}", self.now())))
            }
            time => Ok(time.unwrap_or(self.now()).0),
        }
    }

    /// Queues a checked command for an actor that takes commands.
    #[inline]
    pub(crate) fn order(&mut self, actor: ActorId, time: Option<Time>, order: Order) -> Result<()> {
        self.orders.push(self.span.end, self.order_time(time)?, actor, order);
        Ok(())
    }
}

#[cold]
pub(crate) fn wrong_controller(actor: ActorId, controller: Controller) -> Error {
    let what = match controller {
        Controller::Plain => "is a plain actor; command it through `plain`",
        Controller::Unit => "is a unit; command it through `unit`",
        Controller::Tree => "has an anim tree; command it through `tree`",
        Controller::Graph => "has a graph; command it through `graph`",
    };
    Error::new(ErrorKind::WrongController, format_args!("{actor} {what}"))
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Crowd({} actors at {})", self.len(), self.now())
    }
}
