//! The shaders' text. The WGSL is the source, and a test of the viewer generates the rest from it with `naga`.

use super::Pass;

/// The WGSL functions for [`Instances`](super::Instances). The shader that takes them in defines `throng_texel` and
/// `throng_instance`.
pub const WGSL: &str = concat!(include_str!("poses.wgsl"), include_str!("instances.wgsl"));
/// The same for GLSL 3.30 or GLSL ES 3.00 and later. It goes after the `#version` line.
pub const GLSL: &str = include_str!("generated/poses.glsl");
/// The same for HLSL.
pub const HLSL: &str = include_str!("generated/poses.hlsl");

/// The WGSL functions and bindings for the vertex shader of a [`Scene`](super::Scene). The shader that takes them in defines
/// the constant `THRONG_GROUP`, which is the number of their bind group.
pub const VERTEX_WGSL: &str =
    concat!(include_str!("poses.wgsl"), include_str!("records.wgsl"), include_str!("vertex.wgsl"));
/// The same for GLSL 4.30 or GLSL ES 3.10 and later, at the bindings 0 to 5. It goes after the `#version` line.
pub const VERTEX_GLSL: &str = include_str!("generated/vertex.glsl");
/// The same for HLSL, at the registers `t0` to `t5`.
pub const VERTEX_HLSL: &str = include_str!("generated/vertex.hlsl");

/// The compute shaders of a [`Scene`](super::Scene), as one module with an entry point for each [`Pass`].
pub const PASSES_WGSL: &str =
    concat!(include_str!("poses.wgsl"), include_str!("records.wgsl"), include_str!("passes.wgsl"));
/// The same for HLSL, at the registers `t0`, `t1` and `u2` to `u7`.
pub const PASSES_HLSL: &str = include_str!("generated/passes.hlsl");

impl Pass {
    /// Its shader in GLSL 4.30 or GLSL ES 3.10 and later, which goes after the `#version` line.
    pub fn glsl(self) -> &'static str {
        match self {
            Self::Prepare => include_str!("generated/throng_prepare.glsl"),
            Self::Cull => include_str!("generated/throng_cull.glsl"),
            Self::Allot => include_str!("generated/throng_allot.glsl"),
        }
    }
}
