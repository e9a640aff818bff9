//! Commands as data, and the builders that make them.
//!
//! A builder checks what it can by itself, such as that a number is in range, and sends a [`Command`] to a sink. The
//! crowd checks the rest, and queues it or acts at once. A buffer only keeps it.

mod actor;
mod clips;
mod graph;
mod objects;
mod tree;
mod unit;

pub use actor::{ActorCommands, Prop};
pub use clips::{OverlayCommands, PlainCommands};
pub use graph::Animator;
pub use objects::ObjectCommands;
pub use unit::UnitCommands;

use crate::drivers::graph::GraphCall;
use crate::drivers::tree::{QueuedTreeCommands, TreeCall};
use crate::{ActorId, Crowd, Error, Result, Time};

/// One command for one actor, as a plain value that can be kept, copied and sent between threads. The builders of a
/// [`CommandBuffer`] make them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command {
    actor: ActorId,
    time: Option<Time>,
    request: Request,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Request {
    Clips(clips::ClipRequest),
    /// With the number of the model, if the game has said.
    Overlay(Option<u16>, clips::ClipRequest),
    Unit(unit::UnitRequest),
    Tree(TreeCall),
    Graph(GraphCall),
    Actor(actor::ActorRequest),
}

impl Command {
    /// Who it is for.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// The same command for another actor. So an order can be made once for a whole squad, or before its actor is spawned.
    #[must_use]
    pub fn for_actor(self, actor: ActorId) -> Self {
        Self { actor, ..self }
    }

    /// When it is to act; none for the crowd's time when that takes it.
    pub fn time(&self) -> Option<Time> {
        self.time
    }
}

/// What takes commands: a [`Crowd`], a [`CommandBuffer`], or the [`Turn`](crate::Turn) of one of the game's drivers.
pub trait CommandSink {
    /// Takes one.
    ///
    /// # Errors
    /// A crowd refuses what the builder's method says that it does. A buffer refuses nothing.
    fn send(&mut self, command: Command) -> Result<()>;
}

impl CommandSink for Crowd {
    // Inlined into a builder's method, all but one arm of this is gone.
    #[inline(always)]
    fn send(&mut self, Command { actor, time, request }: Command) -> Result<()> {
        self.roster.get(actor)?;
        let time = self.waiting_time(time)?;
        match request {
            Request::Clips(request) => self.take_clip_request(actor, time, &request),
            Request::Overlay(model, request) => self.take_overlay_request(actor, time, model, &request),
            Request::Unit(request) => self.take_unit_request(actor, time, request),
            Request::Tree(call) => self.take_tree_call(actor, time, &call),
            Request::Graph(call) => self.take_graph_call(actor, time, call),
            Request::Actor(request) => self.take_actor_request(actor, time, &request),
        }
    }
}

/// Commands that are given with no access to the crowd, on any thread, for [`Crowd::apply`]. It has the same builders as
/// a crowd, and reads as a slice of [`Command`]s.
///
/// What answers at once has no place in it: a spawn, a claim on a smart object, and most of a tree's calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandBuffer(Vec<Command>);

impl CommandBuffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops its commands, and keeps its memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl CommandSink for CommandBuffer {
    #[inline]
    fn send(&mut self, command: Command) -> Result<()> {
        self.0.push(command);
        Ok(())
    }
}

impl std::ops::Deref for CommandBuffer {
    type Target = [Command];

    fn deref(&self) -> &[Command] {
        &self.0
    }
}

impl Extend<Command> for CommandBuffer {
    fn extend<I: IntoIterator<Item = Command>>(&mut self, commands: I) {
        self.0.extend(commands);
    }
}

/// One actor of any sink, with a builder for each sort of command. For the C interface, and not promised to stay.
#[doc(hidden)]
#[derive(Debug)]
pub struct CommandsFor<'a, S>(Address<'a, S>);

impl<'a, S: CommandSink + std::fmt::Debug + Send + Sync> CommandsFor<'a, S> {
    #[inline]
    pub fn new(sink: &'a mut S, actor: ActorId, time: Option<Time>) -> Self {
        Self(Address { sink, actor, time })
    }

    #[inline]
    pub fn actor(self) -> ActorCommands<'a, S> {
        ActorCommands(self.0)
    }

    #[inline]
    pub fn plain(self) -> PlainCommands<'a, S> {
        PlainCommands::new(self.0, clips::Target::Driver)
    }

    #[inline]
    pub fn overlay(self) -> OverlayCommands<'a, S> {
        PlainCommands::new(self.0, clips::Target::Overlays(None))
    }

    #[inline]
    pub fn unit(self) -> UnitCommands<'a, S> {
        UnitCommands::new(self.0)
    }

    #[inline]
    pub fn graph(self) -> Animator<'a, S> {
        Animator(self.0)
    }

    #[inline]
    pub fn tree(self) -> QueuedTreeCommands<'a> {
        QueuedTreeCommands { queue: self.0.sink, actor: self.0.actor, time: self.0.time }
    }
}

/// A command of a buffer that the crowd would not take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// Its place in the buffer.
    pub index: usize,
    /// Who it was for.
    pub actor: ActorId,
    /// Why.
    pub error: Error,
}

impl Crowd {
    /// Takes a buffer's commands in their order, as if they were given now, and leaves it empty. Lockstep holds if all
    /// peers apply their buffers in the same order, whichever threads filled them.
    ///
    /// Gives the commands that were refused, such as one for an actor that has been despawned since. They change nothing,
    /// and do not keep the others from acting.
    #[must_use = "it has the commands that were refused"]
    pub fn apply(&mut self, buffer: &mut CommandBuffer) -> Vec<Refusal> {
        let refuse = |(index, command): (usize, Command)| {
            Some(Refusal { index, actor: command.actor, error: self.send(command).err()? })
        };
        buffer.0.drain(..).enumerate().filter_map(refuse).collect()
    }
}

/// Where a builder's commands go, who they are for, and when they act.
#[derive(Debug)]
struct Address<'a, S> {
    sink: &'a mut S,
    actor: ActorId,
    time: Option<Time>,
}

impl<'a, S: CommandSink> Address<'a, S> {
    #[inline]
    fn new(sink: &'a mut S, actor: ActorId) -> Self {
        Self { sink, actor, time: None }
    }

    #[inline]
    fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    #[inline(always)]
    fn send(&mut self, request: Request) -> Result<()> {
        self.sink.send(Command { actor: self.actor, time: self.time, request })
    }
}
