//! Which instructions the kernels use.

use super::lanes::Kernel;
#[cfg(target_arch = "x86_64")]
use super::lanes::{avx2, avx512};
use std::fmt;

/// The instruction set that computes palettes. It is chosen at run time, so a game needs no `target-cpu`.
///
/// Palettes agree across back ends to 1e-5 of the rig's size. Nothing else depends on the back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Four lanes, on every CPU: SSE2, NEON or WebAssembly SIMD where the target has one.
    Portable,
    /// Eight lanes, on x86-64 with AVX2, FMA and F16C.
    Avx2,
    /// Sixteen lanes, on x86-64 with AVX-512 F, DQ, BW, VL and VBMI: Ice Lake, Zen 4 and later.
    Avx512,
}

impl Backend {
    /// Every back end, from the slowest to the fastest, whether or not this CPU has it.
    pub const ALL: &'static [Self] = &[Self::Portable, Self::Avx2, Self::Avx512];

    /// The fastest back end that this CPU has.
    pub fn best() -> Self {
        Self::ALL.iter().copied().rfind(|backend| backend.is_available()).unwrap_or(Self::Portable)
    }

    /// Whether this CPU can run it.
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::is_available(),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// Panics if the back end is not available.
    pub(super) fn run(self, kernel: impl Kernel) {
        match self {
            Self::Portable => kernel.run::<wide::f32x4>(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::run(kernel),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => panic!("this CPU lacks {self}"),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}
