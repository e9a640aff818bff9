//! Where commands go: to a crowd, to a command buffer, or to the turn of one of the game's drivers.
//!
//! A command's C function is written once, against the builders of a [`Destination`], which is any of the three.

use crate::*;
use throng::{Command, CommandBuffer, CommandSink, Crowd, Turn};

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

/// A sink that has been locked for a call.
#[derive(Debug)]
pub(crate) enum Destination<'a, 'turn> {
    Crowd(&'a mut Crowd),
    Buffer(&'a mut CommandBuffer),
    Turn(&'a mut Turn<'turn>),
}

impl CommandSink for Destination<'_, '_> {
    #[inline(always)]
    fn send(&mut self, command: Command) -> throng::Result<()> {
        match self {
            Self::Crowd(crowd) => crowd.send(command),
            Self::Buffer(buffer) => buffer.send(command),
            Self::Turn(turn) => turn.send(command),
        }
    }
}

/// The actor that a command is for, and when it is to act. It gives the builder for each sort of command.
pub(crate) type Recipient<'a, 'sink, 'turn> = throng::CommandsFor<'a, Destination<'sink, 'turn>>;

/// Gives each actor of a batch the command that `make` builds from its value. An `at_us` of 0 names no time.
pub(crate) unsafe fn command_with<V: Copy>(
    (sink, actors, values, count): (*mut ThrongSink, *const ThrongActor, *const V, usize),
    at_us: u64,
    mut make: impl FnMut(Recipient, V) -> Result<()>,
) -> Result<()> {
    let role = &get(sink)?.0;
    let (actors, values, time) = (items(actors, count)?, items(values, count)?, given(at_us).map(instant));
    let mut send_all = |mut destination: Destination, time| {
        each(actors.iter().zip(values), |(&actor, &value)| {
            make(Recipient::new(&mut destination, Id::of(actor)?, time), value)
        })
    };
    match role {
        Role::Buffer(recording) => {
            let mut recording = recording.write()?;
            let time = time.or(recording.time);
            send_all(Destination::Buffer(&mut recording.commands), time)
        }
        Role::Crowd(_) => send_all(Destination::Crowd(&mut *change(sink)?), time),
        Role::Turn(_) => with_turn(sink, |turn| send_all(Destination::Turn(turn), time)),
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
