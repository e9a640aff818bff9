//! Tells a span that goes on from another apart from one that follows a rollback or a restore.

use std::sync::atomic::{AtomicU64, Ordering};

/// One turn of one line of play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TurnId {
    /// No two lines have the same, in the whole process. None has 0.
    line: u64,
    turn: u64,
}

impl TurnId {
    /// How many turns have led to it.
    pub fn number(self) -> u64 {
        self.turn
    }
}

/// Where a span is in the history of its crowd. A copy that is played on starts a line of its own.
#[derive(Debug)]
pub(crate) struct Timeline {
    present: TurnId,
    /// The turn that its line branched off from.
    branch: TurnId,
    is_copy: bool,
}

fn new_line() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl Timeline {
    pub fn new() -> Self {
        Self { present: TurnId { line: new_line(), turn: 0 }, branch: TurnId::default(), is_copy: false }
    }

    pub fn begin_turn(&mut self) {
        if std::mem::take(&mut self.is_copy) {
            self.branch = self.present;
            self.present.line = new_line();
        }
        self.present.turn += 1;
    }

    pub fn present(&self) -> TurnId {
        self.present
    }

    /// Whether `earlier` is known to be the present turn, or one that led to it.
    pub fn follows(&self, earlier: TurnId) -> bool {
        [self.present, self.branch].iter().any(|own| own.line == earlier.line && own.turn >= earlier.turn)
    }
}

impl Clone for Timeline {
    fn clone(&self) -> Self {
        Self { is_copy: true, ..*self }
    }
}

impl crate::core::state::Memory for Timeline {
    fn memory(&self) -> usize {
        0
    }
}
