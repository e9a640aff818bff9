//! Readers of source art. Each format is one module.

mod error;

pub use error::{Place, SourceError};
