//! Keeps the time and memory of a join in proportion to the banks' size. Any number of records can share one long run,
//! so two small files could otherwise take hours.

use super::{JoinError, Result};
use crate::bank::Run;
use std::cell::Cell;

/// How many steps a join may take: this many, and [`STEPS_FOR_A_BYTE`] more for each byte of the banks. A step writes a
/// byte at most.
const FREE_STEPS: u64 = 1 << 28;
const STEPS_FOR_A_BYTE: u64 = 64;

pub(super) struct Budget(Cell<u64>);

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self(Cell::new(FREE_STEPS + STEPS_FOR_A_BYTE * bytes))
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        self.0.set(self.0.get().checked_sub(steps as u64).ok_or(JoinError::TooMuchWork)?);
        Ok(())
    }

    /// The records of a run that will each be looked at or copied.
    pub fn read<'t, T>(&self, run: Run, table: &'t [T]) -> Result<&'t [T]> {
        let records = run.of(table);
        self.spend(size_of_val(records)).map(|()| records)
    }
}
