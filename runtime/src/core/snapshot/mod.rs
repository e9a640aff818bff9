//! The encoding of snapshots. Each module above describes its own state in it, in a `stored.rs`.

mod archive;
mod difference;
mod entries;
mod lockstep;
mod reader;
mod replacements;
mod shared;
mod wire;
mod writer;

pub(crate) use archive::{ANY_NUMBER, ANY_TIME, Archive, Need, Table};
pub use difference::{Difference, first_difference};
pub(crate) use lockstep::Lockstep;
pub use replacements::Replacements;
pub(crate) use shared::Sort;
