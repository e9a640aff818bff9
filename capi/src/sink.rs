//! Where commands go: to a crowd, to a command buffer, or to the turn of one of the game's drivers.
//!
//! A command's C function is written once, against a buffer's builders. For a crowd or a turn, that buffer is a draft
//! whose command is sent on at once.

use crate::*;
use std::cell::Cell;
use throng::graph::Animator;
use throng::tree::QueuedTreeCommands;
use throng::{ActorCommands, ActorId, CommandBuffer, CommandSink, PlainCommands, Time, UnitCommands};

/// What takes commands: a `ThrongCrowd`, a `ThrongCommandBuffer` or a `ThrongTurn`. They are one type, so that each command
/// has one function. A function that asks for one of the three by name refuses the others with `THRONG_BAD_ARGUMENT`.
pub type ThrongSink = ThrongCrowd;

/// Which of the three a sink is.
pub(crate) enum Role {
    Crowd(LiveCrowd),
    Buffer(Lock<Recording>),
    /// It lives for one call of a driver's callback, and so does the turn that it points to.
    Turn(Lock<*mut throng::Turn<'static>>),
}

impl Role {
    pub fn refuse_as<T>(&self, needed: &str) -> Result<T> {
        let given = match self {
            Self::Crowd(_) => "a crowd",
            Self::Buffer(_) => "a command buffer",
            Self::Turn(_) => "a driver's turn",
        };
        refuse(THRONG_BAD_ARGUMENT, format_args!("this call needs {needed}, and was given {given}"))
    }
}

/// The actor that a command is for, and when it is to act. It gives the builder for each sort of command.
pub(crate) struct Recipient<'a> {
    buffer: &'a mut CommandBuffer,
    actor: ActorId,
    time: Option<Time>,
}

impl<'a> Recipient<'a> {
    pub fn actor(self) -> ActorCommands<'a, CommandBuffer> {
        self.buffer.actor(self.actor).with(self.time, ActorCommands::at)
    }

    pub fn plain(self) -> PlainCommands<'a, CommandBuffer> {
        self.buffer.plain(self.actor).with(self.time, PlainCommands::at)
    }

    pub fn overlay(self) -> PlainCommands<'a, CommandBuffer> {
        self.buffer.overlay(self.actor).with(self.time, PlainCommands::at)
    }

    pub fn unit(self) -> UnitCommands<'a, CommandBuffer> {
        self.buffer.unit(self.actor).with(self.time, UnitCommands::at)
    }

    pub fn graph(self) -> Animator<'a, CommandBuffer> {
        self.buffer.graph(self.actor).with(self.time, Animator::at)
    }

    pub fn tree(self) -> QueuedTreeCommands<'a> {
        self.buffer.tree(self.actor).with(self.time, QueuedTreeCommands::at)
    }
}

thread_local! {
    /// It is empty between calls, and is kept so that a command allocates nothing.
    static DRAFT: Cell<CommandBuffer> = Cell::default();
}

/// Gives each actor of a batch the command that `make` builds from its value. An `at_us` of 0 names no time.
pub(crate) unsafe fn command_with<V: Copy>(
    (sink, actors, values, count): (*mut ThrongSink, *const ThrongActor, *const V, usize),
    at_us: u64,
    mut make: impl FnMut(Recipient, V) -> Result<()>,
) -> Result<()> {
    let role = &get(sink)?.0;
    let batch = items(actors, count)?.iter().zip(items(values, count)?);
    let time = given(at_us).map(instant);
    let mut write = |buffer: &mut CommandBuffer, time, (&actor, &value): (&ThrongActor, &V)| {
        make(Recipient { buffer, actor: Id::of(actor)?, time }, value)
    };
    match role {
        Role::Buffer(recording) => {
            let mut recording = recording.write()?;
            let time = time.or(recording.time);
            each(batch, |item| write(&mut recording.commands, time, item))
        }
        Role::Crowd(_) => send_each(&mut *change(sink)?, batch, |draft, item| write(draft, time, item)),
        Role::Turn(_) => with_turn(sink, |turn| send_each(turn, batch, |draft, item| write(draft, time, item))),
    }
}

/// The same for a command that is alike for all its actors.
pub(crate) unsafe fn command_all(
    (sink, actors, count): (*mut ThrongSink, *const ThrongActor, usize),
    at_us: u64,
    mut make: impl FnMut(Recipient) -> Result<()>,
) -> Result<()> {
    command_with((sink, actors, actors, count), at_us, |recipient, _| make(recipient))
}

/// The whole of a function that commands one actor, and has no time of its own.
pub(crate) unsafe fn command_one(
    sink: *mut ThrongSink,
    actor: ThrongActor,
    make: impl FnMut(Recipient) -> Result<()>,
) -> ThrongStatus {
    // One actor is no batch, so its message names no item.
    let unnumbered = |Refusal(status, message): Refusal| Refusal(status, message.replacen("item 0: ", "", 1));
    call(|| command_all((sink, &actor, 1), 0, make).map_err(unnumbered))
}

fn send_each<I>(
    sink: &mut impl CommandSink,
    batch: impl Iterator<Item = I>,
    mut write: impl FnMut(&mut CommandBuffer, I) -> Result<()>,
) -> Result<()> {
    // A thread that is ending has no draft to lend, and nowhere to keep one.
    let mut draft = DRAFT.try_with(Cell::take).unwrap_or_default();
    let outcome = each(batch, |item| {
        draft.clear();
        write(&mut draft, item)?;
        Ok(draft.iter().try_for_each(|&command| sink.send(command))?)
    });
    draft.clear();
    _ = DRAFT.try_with(|kept| kept.set(draft));
    outcome
}
