//! Readers of source art. Each format is one module.

pub mod atr;
mod bezier;
mod bvh;
mod collada;
mod error;
mod fbx;
pub mod files;
mod gltf;
pub mod graph;
mod nearness;
pub mod objects;
pub mod ozz;
pub mod scene;
pub mod text;
pub mod x_export;
pub mod xml;
pub mod zero_ad;

pub use crate::suggest;
pub use error::{Place, SourceError};
pub use files::{Files, Observer};
