//! Pose corrections.

use crate::{Crowd, Span};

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

/// The span's part: how each actor's pose is corrected throughout the turn.
#[derive(Clone, Default)]
pub(crate) struct Corrections;

impl Corrections {
    /// Runs when an actor's place becomes free.
    pub fn forget(&mut self, _index: u32) {}

    pub fn memory(&self) -> usize {
        0
    }
}

impl Crowd {
    /// Runs once in a turn, after every controller.
    pub(crate) fn apply_corrections(&mut self) {
        let _: &Span = &self.span;
    }
}
