//! Layers in, matrices out: the SIMD kernels, and the corrections that they solve.

pub mod correction;
pub mod kernel;
