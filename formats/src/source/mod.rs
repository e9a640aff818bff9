//! Readers of source art. Each format is one module.

mod error;
pub mod scene;
mod scene_curves;

pub use error::{Place, SourceError};
