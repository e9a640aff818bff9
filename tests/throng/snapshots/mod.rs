//! Snapshots, rollback, and the move to a patched bank.

mod bad;
mod long_play;
pub mod menagerie;
mod patches;
mod resuming;
