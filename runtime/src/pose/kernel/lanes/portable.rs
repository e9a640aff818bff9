//! Four lanes, in whatever `wide` has for the target.

use super::{Lanes, Vector, mix_keys_twice};
use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u8x16};

impl Lanes for f32x4 {
    type Width = bool;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        f32x4::mul_add(self, factor, term)
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        self.mul_neg_add(factor, term)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(limit).select(then, otherwise)
    }

    #[inline(always)]
    fn negate_where(self, sign: Self) -> Self {
        self ^ (sign.simd_lt(f32x4::ZERO) & f32x4::splat(-0.0))
    }

    #[inline(always)]
    fn lanes_below(self, limit: Self) -> u32 {
        self.simd_lt(limit).to_bitmask()
    }

    #[inline(always)]
    fn negate_lanes(self, lanes: u32) -> Self {
        let chosen = i32x4::splat(lanes as i32) & i32x4::from([1, 2, 4, 8]);
        self ^ (cast::<_, f32x4>(chosen.simd_gt(i32x4::ZERO)) & f32x4::splat(-0.0))
    }

    #[inline(always)]
    fn width(wide: bool) -> bool {
        wide
    }

    #[inline(always)]
    unsafe fn mix_keys(wide: bool, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self {
        // SAFETY: the caller vouches for eight bytes at each.
        let (early, late) = unsafe { (early.cast::<u64>().read_unaligned(), late.cast::<u64>().read_unaligned()) };
        let (early, late): (u8x16, u8x16) = (cast([early, 0]), cast([late, 0]));
        // SSE2 has no shuffle by a table, so the width is a branch.
        let pairs: i16x8 = if wide {
            cast::<_, i16x8>(early).interleave_low(cast(late))
        } else {
            cast(u8x16::splat(0).interleave_low(early.interleave_low(late)))
        };
        f32x4::from_i32x4(pairs.dot(cast(i32x4::splat(cast(shares)))))
    }
}

/// The nearest half float, in the low bits of each lane. Below the least normal one, 6e-5, it is zero.
#[inline(always)]
fn half_bits(value: f32x4) -> i32x4 {
    /// Moves the exponent from a float's bias to a half's, and rounds.
    const OFFSET: i32 = (1 << 12) - ((127 - 15) << 23);
    let size = value.abs().fast_min(f32x4::splat(65504.0));
    let is_normal: i32x4 = cast(size.simd_ge(f32x4::splat(1.0 / 16384.0)));
    ((cast::<_, i32x4>(size) + OFFSET) >> 13) & is_normal | (cast::<_, i32x4>(value) >> 16) & i32x4::splat(0x8000)
}

impl Vector for f32x4 {
    #[inline(always)]
    fn transpose_lanes(vectors: [Self; 4]) -> [Self; 4] {
        f32x4::transpose(vectors)
    }

    #[inline(always)]
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4] {
        vectors
    }

    #[inline(always)]
    fn pair_halves(low: Self, high: Self) -> Self {
        cast(half_bits(low) | half_bits(high) << 16)
    }

    #[inline(always)]
    unsafe fn mix_keys_to_halves(early: *const u8, late: *const u8, shares: [i16; 2], steps: Self) -> Self {
        // SAFETY: the caller vouches for the pointers.
        let [first, second] = unsafe { mix_keys_twice(early, late, shares, steps) };
        let ([a, b, c, d], [e, f, g, h]) = (first.to_array(), second.to_array());
        Self::pair_halves([a, c, e, g].into(), [b, d, f, h].into())
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller vouches for `to`, and every x86-64 CPU has SSE.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_stream_ps(to.cast(), cast(self));
            #[cfg(not(target_arch = "x86_64"))]
            to.write(self);
        }
    }

    #[inline(never)]
    fn stage<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}
