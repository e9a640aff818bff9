//! Checks at run time what Rust's borrows check at compile time.

use crate::*;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

/// Many readers or one writer. It never waits: a clash is the caller's fault, and is refused.
#[derive(Default)]
pub(crate) struct Lock<T>(RwLock<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub fn read(&self) -> Result<RwLockReadGuard<'_, T>> {
        self.0.try_read().or_else(clash)
    }

    pub fn write(&self) -> Result<RwLockWriteGuard<'_, T>> {
        self.0.try_write().or_else(clash)
    }

    /// Refuses while anyone uses it. What a panic has spoilt can still be destroyed.
    pub fn check_unused(&self) -> Result<()> {
        self.write().map(drop).or_else(|refusal| if refusal.0 == THRONG_BUSY { Err(refusal) } else { Ok(()) })
    }
}

fn clash<G>(error: TryLockError<G>) -> Result<G> {
    match error {
        TryLockError::WouldBlock => {
            refuse(THRONG_BUSY, "another thread, or the call that is calling back, is using the object")
        }
        TryLockError::Poisoned(_) => refuse(THRONG_PANIC, "an earlier bug in Throng has spoilt the object; destroy it"),
    }
}
