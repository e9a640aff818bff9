//! Snapshots, rollback, and the move to a patched bank.

mod bad;
mod menagerie;
mod patches;
mod resuming;
