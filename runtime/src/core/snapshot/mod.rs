//! The encoding of snapshots. Each module above describes its own state in it, in a `stored.rs`.

mod archive;
mod difference;
mod lockstep;
mod replacements;
mod wire;

pub(crate) use archive::{ANY_NUMBER, ANY_TIME, Archive, Need, Table};
pub use difference::{Difference, first_difference};
pub(crate) use lockstep::Lockstep;
pub use replacements::Replacements;
