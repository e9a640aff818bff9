//! Readers of source art. Each format is one module.

mod error;
pub mod files;
pub mod scene;
mod scene_curves;
pub mod text;
pub mod xml;
pub mod zero_ad;

pub use error::{Place, SourceError};
pub use files::Files;
