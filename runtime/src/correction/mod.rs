//! Pose corrections: two-bone IK, look-at, foot grounding, joint overrides and ragdolls, on any actor.

mod controller;
mod ground;
mod list;
mod shape;

pub(crate) use controller::{FootSettings, LookSettings, RagdollSettings};
pub use ground::Ground;
pub(crate) use list::Corrections;

use crate::Crowd;

/// What commands have asked for since the last turn.
#[derive(Clone, Default)]
pub(crate) struct Requests;

impl Requests {
    /// Runs when an actor's place becomes free.
    pub fn forget(&mut self, _index: u32) {}

    pub fn memory(&self) -> usize {
        0
    }
}

impl Crowd {
    /// Runs once in a turn, after every controller.
    pub(crate) fn apply_corrections(&mut self) {}
}
