//! The vector operations that the kernels need, once for each instruction set.
//!
//! An intrinsic is only inlined into a function that is compiled for its instruction set, and is a slow call
//! otherwise. So code that is generic over [`Lanes`] is `#[inline(always)]` all the way up to a [`Vector::stage`], and
//! does no vector arithmetic in closures that it hands to the standard library.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(super) mod avx512;
mod portable;
mod scalar;
mod unfused;

pub(super) use unfused::Unfused;

use crate::core::transform::{Rows, product};
use bytemuck::Pod;
use std::ops::{Add, Div, Mul, Sub};
use throng_formats::bank::{BLOCK, Matrix, RowValues};

/// The most lanes of any back end.
pub(super) const MAX_LANES: usize = BLOCK;
/// The floats in a cache line.
pub(super) const LINE: usize = 16;

/// `N` floats that are worked on together.
pub(super) trait Lanes:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// It divides [`MAX_LANES`].
    const N: usize = size_of::<Self>() / size_of::<f32>();

    /// What [`Self::mix_keys`] needs to know of a row's width.
    type Width: Copy;

    fn splat(value: f32) -> Self;

    /// `self × factor + term`, fused or not.
    fn mul_add(self, factor: Self, term: Self) -> Self;

    /// `term − self × factor`, fused or not.
    fn neg_mul_add(self, factor: Self, term: Self) -> Self;

    fn sqrt(self) -> Self;

    /// `then` in the lanes where `self < limit`, and `otherwise` in the rest.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// A bit for each lane in which `self < limit`, from the lowest bit up.
    fn lanes_below(self, limit: Self) -> u32;

    /// Negates the lanes whose bits are set. Bits past the last lane are ignored.
    fn negate_lanes(self, lanes: u32) -> Self;

    /// Prepares to read keys of 16 bits if `wide`, or else of 8.
    fn width(wide: bool) -> Self::Width;

    /// `early × shares[0] + late × shares[1]`, summed exactly in integers. A key of 8 bits counts 256 times its value.
    ///
    /// # Safety
    /// `2 × N` bytes can be read at each pointer, whatever the width.
    unsafe fn mix_keys(width: Self::Width, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self;

    /// The `N` lanes of a row that hold lane `first`.
    #[inline(always)]
    fn of_row(row: &RowValues, first: usize) -> Self {
        bytemuck::cast_slice(std::slice::from_ref(row))[first % BLOCK / Self::N]
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.if_below(other, self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.if_below(self, self, other)
    }

    /// Negates the lanes in which `sign` is below zero.
    #[inline(always)]
    fn negate_where(self, sign: Self) -> Self {
        let zero = Self::splat(0.0);
        sign.if_below(zero, zero - self, self)
    }
}

/// The lanes of a back end, which can also move data between lanes and to the output.
pub(super) trait Vector: Lanes {
    /// How many quads, of four lanes each, it has.
    const QUADS: usize = Self::N / 4;

    /// Transposes the 4×4 tile that the vectors make in each quad.
    fn transpose_lanes(vectors: [Self; 4]) -> [Self; 4];

    /// Transposes the square tile of quads that each `QUADS` neighbouring vectors make.
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4];

    /// Rounds to half floats, and puts each lane's two into that lane, `low` first in memory.
    fn pair_halves(low: Self, high: Self) -> Self;

    /// [`Lanes::mix_keys`] of `2 × N` keys of 16 bits, times `steps`, as half floats. Every quad of `steps` is the same.
    ///
    /// # Safety
    /// `4 × N` bytes can be read at each pointer.
    unsafe fn mix_keys_to_halves(early: *const u8, late: *const u8, shares: [i16; 2], steps: Self) -> Self;

    /// The transform `first` and then `second`, fused or not.
    #[inline(always)]
    fn product(second: Rows, first: &Matrix) -> Rows {
        product(second, bytemuck::cast(*first))
    }

    /// Stores past the cache, where the instruction set can. Call [`fence`] before anything else uses that memory.
    ///
    /// # Safety
    /// `to` is aligned and can be written.
    unsafe fn stream(self, to: *mut Self);

    /// Runs `work`, which must be `#[inline(always)]`, as a function of its own that is compiled for these lanes.
    fn stage<R>(work: impl FnOnce() -> R) -> R;
}

/// The floats that [`Vector::mix_keys_to_halves`] rounds, in order.
///
/// # Safety
/// As for that.
#[inline(always)]
unsafe fn mix_keys_twice<V: Lanes>(early: *const u8, late: *const u8, shares: [i16; 2], steps: V) -> [V; 2] {
    let (width, second) = (V::width(true), 2 * V::N);
    // SAFETY: the caller vouches for both runs of `2 × N` bytes.
    unsafe {
        let first = V::mix_keys(width, early, late, shares);
        [first * steps, V::mix_keys(width, early.add(second), late.add(second), shares) * steps]
    }
}

/// Work that can be done on any back end.
pub(super) trait Kernel {
    fn run<V: Vector>(self);
}

/// Puts this thread's streaming stores before all that it does next.
pub(super) fn fence() {
    // SAFETY: every x86-64 CPU has SSE.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// Declares a vector type over an x86 register, with its operators and the only way to reach it.
///
/// The type is private to its module, and leaves it only through `run`, which checks the CPU first. That is why its
/// safe methods may use the instruction set.
#[cfg(target_arch = "x86_64")]
macro_rules! x86_vector {
    ($name:ident($register:ty), [$($feature:tt),*], $($trait:ident::$method:ident = $intrinsic:ident),*) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        struct $name($register);

        // SAFETY: the register is plain floats, for which any bits will do.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above, and it has no padding.
        unsafe impl bytemuck::Pod for $name {}

        $(impl std::ops::$trait for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: `run` has checked the CPU.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        })*

        pub(in crate::pose::kernel) fn is_available() -> bool {
            $(is_x86_feature_detected!($feature))&&*
        }

        pub(in crate::pose::kernel) fn run(kernel: impl super::Kernel) {
            assert!(is_available(), "this CPU lacks {}", stringify!($name));
            kernel.run::<$name>();
        }

        $(#[target_feature(enable = $feature)])*
        #[inline(never)]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
    };
}
#[cfg(target_arch = "x86_64")]
use x86_vector;
