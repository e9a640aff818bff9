//! Crowds that the GPU poses: the bank's finished palettes as one [`table`], 32 bytes for each model in each frame from
//! [`Span::prepare_instances`](crate::Span::prepare_instances), and shader functions that read the two.

mod instances;
mod prepare;
mod table;

pub use instances::{Instance, Instances};
pub use table::{Texel, table};

/// The WGSL functions. The shader that takes them in defines `throng_texel` and `throng_instance`.
pub const WGSL: &str = include_str!("skinning.wgsl");
/// The same for GLSL 3.30 or GLSL ES 3.00 and later. It goes after the `#version` line.
pub const GLSL: &str = include_str!("skinning.glsl");

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/gpu.md")]
struct Manual;
