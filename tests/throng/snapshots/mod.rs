//! Snapshots, rollback, and the move to a patched bank.

mod bad;
mod long_play;
mod losses;
pub mod menagerie;
mod parts;
mod patches;
mod resuming;

pub use bad::damage;
