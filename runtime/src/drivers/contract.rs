//! What the crowd asks of every driver.

use super::Turn;
use crate::Result;
use crate::body::Bodies;
use crate::core::clock::AttackTimer;
use crate::core::snapshot::{Archive, Lockstep};
use crate::span::{Masks, Span};

/// The parts of an actor that a driver's state is stored with.
pub(crate) struct ActorParts<'a> {
    pub bodies: &'a mut Bodies,
    /// Into `bodies`, or `NONE`.
    pub body: u32,
    /// Into the bank's units, or `NONE`.
    pub template: u32,
    /// The rig of its meshes; none for a unit's body, whose rig may change.
    pub rig: Option<u32>,
    pub attack: &'a mut AttackTimer,
    pub masks: &'a Masks,
}

/// One driver, with its states for all the actors that it drives. `state` is the index that it gave when it made one.
///
/// A driver works in one of two ways. Most go *from instant to instant*: each [`step`](Self::step) is one instant at
/// which something is due, so the length of a turn makes no difference. A tree and a graph are *stepped*: their rules are
/// written for a stretch of time, so each step is the whole turn, or the part of it between two commands.
pub(crate) trait DriverStates {
    /// Takes over an actor that has no layers of a driver's, at its spawn or from another driver.
    fn start(&mut self, _state: u32, _turn: &mut Turn) {}

    /// Decides and reports. Gives the first later instant at which there is anything to do.
    fn step(&mut self, state: u32, turn: &mut Turn) -> i64;

    /// Shows the models that the actor's body resolves to now, which a selection or a prop has changed.
    fn change_body(&mut self, _state: u32, _fade: u32, turn: &mut Turn) {
        turn.show_body();
    }

    /// Goes on with an actor that has been read from a snapshot, and gives its due time as `step` does. That reports
    /// nothing. If the bank `is_patched`, the layers take the lengths and markers that their clips have now.
    ///
    /// # Errors
    /// With the fault, if the layers are not such as this driver makes.
    fn resume(&mut self, state: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str>;

    fn destroy(&mut self, state: u32);

    fn hash(&self, state: u32, span: &Span, hasher: &mut Lockstep);

    /// Writes a state, or reads a new one and sets `state` to its index.
    fn transfer(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()>;

    /// Gives each mask that a state holds the number that `renumber` makes of it.
    fn renumber_masks(&mut self, _state: u32, _renumber: &mut dyn FnMut(u32) -> u32) {}
}
