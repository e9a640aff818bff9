//! Crowds that the GPU poses, from a table of poses that is made from the bank's keys.
//!
//! A [`Scene`] keeps a record of each actor on the GPU, where compute passes cull them and write indirect draws. Where there
//! is no compute, [`Span::prepare_instances`](crate::Span::prepare_instances) writes 32 bytes for each model in each frame,
//! which read a [`table`] of the same kind.

mod blend;
mod catalog;
mod instances;
mod list;
mod near;
mod placing;
mod prepare;
mod record;
mod records;
mod scene;
mod shaders;
mod strip;
mod table;

pub use instances::{Instance, Instances};
pub use list::{Buffer, List, Pass};
pub use scene::{Scene, Settings};
pub use shaders::{GLSL, HLSL, PASSES_HLSL, PASSES_WGSL, VERTEX_GLSL, VERTEX_HLSL, VERTEX_WGSL, WGSL};
pub use table::{Texel, table};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/gpu.md")]
struct Manual;
