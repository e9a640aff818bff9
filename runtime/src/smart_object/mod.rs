//! Smart objects.

use crate::{Crowd, Events};
use std::hash::Hasher;

/// What actors have claimed and are playing.
#[derive(Clone, Default)]
pub(crate) struct Users;

impl Users {
    pub fn hash(&self, _hasher: &mut impl Hasher) {}

    pub fn memory(&self) -> usize {
        0
    }
}

impl Crowd {
    /// Runs once in a turn, after every controller.
    pub(crate) fn play_objects(&mut self, _events: &mut Events) {}

    /// Runs when an actor is despawned at `now`, which is in the turn being played, before it leaves the span.
    pub(crate) fn leave_objects(&mut self, _index: u32, _now: i64, _events: &mut Events) {}
}
