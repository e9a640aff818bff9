//! The crowd: actors, their commands, and the turn that carries them out.

mod hash;
mod orders;
mod roster;
mod spawn;
mod stored;
mod tick;
mod turn;

pub(crate) use orders::Order;
pub use roster::ActorId;
pub(crate) use roster::Controller;
pub use spawn::Spawn;
pub(crate) use tick::{Source, Tick, tick};
pub(crate) use turn::Visit;

use crate::clock::Swing;
use crate::graph::Graphs;
use crate::layer::Layer;
use crate::pool::{Room, copies, reserve_total};
use crate::tree::Trees;
use crate::unit::Units;
use crate::{
    Bank, Error, ErrorKind, Events, PlainCommands, Result, Span, Time, UnitCommands, correction, smart_object,
};
use orders::Orders;
use roster::Roster;

/// The most actors, and the most models in all, that [`Crowd::reserve`] makes room for.
const MAX_RESERVED: usize = 1 << 28;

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
    pub(crate) corrections: correction::Requests,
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
}

copies!(Crowd: bank, span, roster, due, swings, units, trees, graphs, object_users, corrections, orders, kinds, carry, visits, leaving, draft, events);

impl Crowd {
    /// An empty crowd at [`Time::ZERO`].
    pub fn new(bank: Bank) -> Self {
        Self {
            span: Span::new(bank.clone()),
            units: Units::new(bank.tables()),
            trees: Trees::default(),
            graphs: Graphs::default(),
            object_users: smart_object::Users::default(),
            corrections: correction::Requests::default(),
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

    /// Makes room for so many actors with so many models in all (a plain actor counts as one), each with two layers and
    /// changing once within a turn. A crowd grows by itself and never shrinks, so this only moves the allocations forward.
    ///
    /// # Errors
    /// If either count is above 2²⁸.
    pub fn reserve(&mut self, actors: usize, models: usize) -> Result<()> {
        if actors.max(models) > MAX_RESERVED {
            return Err(Error::argument(format_args!("room can be made for {MAX_RESERVED} actors and models at most")));
        }
        self.span.reserve(actors, 4 * models.max(actors), if models > actors { 3 * models } else { 0 });
        self.units.reserve(if models > actors { actors } else { 0 });
        self.roster.reserve(actors);
        self.orders.reserve(2 * actors);
        reserve_total(&mut self.due, actors);
        reserve_total(&mut self.swings, actors);
        reserve_total(&mut self.visits, actors);
        reserve_total(&mut self.leaving, actors);
        Ok(())
    }

    /// The bytes that it holds, the span included and the bank apart.
    pub fn memory(&self) -> usize {
        let lists = self.due.memory() + self.swings.memory() + self.visits.memory() + self.leaving.memory();
        lists
            + self.span.memory()
            + self.roster.memory()
            + self.units.memory()
            + self.trees.memory()
            + self.graphs.memory()
            + self.object_users.memory()
            + self.corrections.memory()
            + self.orders.memory()
            + self.draft.memory()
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
