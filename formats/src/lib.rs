//! Bytes to plain data: the baked bank and, with the `source` feature, source art.
//!
//! This crate is the inside of `throng` and `throng-baker`. Use those: their items are promised to stay, and the items
//! here are not.

pub mod bank;
mod nearest;
#[cfg(feature = "source")]
pub mod source;

pub use nearest::{nearest_name, suggest};
