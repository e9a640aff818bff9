//! The driver of plain actors, whose clips the game picks. The game's overlays and its own drivers play clips with it too.

mod control;
mod custom;
mod playback;
mod stored;

pub(crate) use control::{ClipCommand, Others, Which, carry_out, step};
pub use custom::{Cue, Driver, DriverHandle};
pub(crate) use custom::{CustomDrivers, Message, message_of};
pub use playback::Playback;
pub(crate) use stored::resume;

use super::{ActorParts, DriverStates, Turn};
use crate::core::snapshot::{Archive, Lockstep};
use crate::{Result, Span};

/// All that it knows of an actor is in that actor's layers, so it has no states of its own.
#[derive(Clone, Copy)]
pub(crate) struct Clips;

impl DriverStates for Clips {
    #[inline]
    fn step(&mut self, _: u32, turn: &mut Turn) -> i64 {
        step(turn);
        turn.settle()
    }

    fn resume(&mut self, _: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        resume(is_patched, turn)
    }

    fn destroy(&mut self, _: u32) {}

    fn hash(&self, _: u32, _: &Span, _: &mut Lockstep) {}

    fn transfer(&mut self, _: &mut Archive, _: &mut u32, _: ActorParts) -> Result<()> {
        Ok(())
    }
}
