//! Snapshots, rollback, and the move to a patched bank.

mod bad;
pub mod menagerie;
mod patches;
mod resuming;
