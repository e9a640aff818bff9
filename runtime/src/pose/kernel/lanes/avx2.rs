//! Eight lanes, in AVX2 and FMA.

use super::{Lanes, Vector, x86_vector};
use bytemuck::cast;
use std::arch::x86_64::*;

x86_vector! {
    Avx2(__m256), ["avx2", "fma", "f16c"],
    Add::add = _mm256_add_ps, Sub::sub = _mm256_sub_ps, Mul::mul = _mm256_mul_ps, Div::div = _mm256_div_ps
}

/// For 8 and for 16 bits: the shuffle that puts four keys of 16 bits at the start of each half of a register.
static SPREAD: [[i8; 32]; 2] = {
    // A negative index gives zero.
    let mut tables = [[-1; 32]; 2];
    let mut lane = 0;
    while lane < 8 {
        let at = lane / 4 * 16 + lane % 4 * 2;
        tables[0][at + 1] = lane as i8;
        (tables[1][at], tables[1][at + 1]) = (2 * lane as i8, 2 * lane as i8 + 1);
        lane += 1;
    }
    tables
};

impl Lanes for Avx2 {
    type Width = __m256i;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, term.0) })
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm256_fnmadd_ps(self.0, factor.0, term.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm256_blendv_ps(otherwise.0, then.0, _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0)) })
    }

    #[inline(always)]
    fn lanes_below(self, limit: Self) -> u32 {
        // SAFETY: `run` has checked the CPU.
        unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0)) as u32 }
    }

    #[inline(always)]
    fn negate_lanes(self, lanes: u32) -> Self {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32(lanes as i32), cast([31, 30, 29, 28, 27, 26, 25, 24]));
            Self(_mm256_xor_ps(self.0, _mm256_and_ps(_mm256_castsi256_ps(signs), _mm256_set1_ps(-0.0))))
        }
    }

    #[inline(always)]
    fn width(wide: bool) -> __m256i {
        cast(SPREAD[usize::from(wide)])
    }

    #[inline(always)]
    unsafe fn mix_keys(spread: __m256i, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self {
        // SAFETY: `run` has checked the CPU, and the caller vouches for 16 bytes at each pointer.
        unsafe {
            let early = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(early.cast())), spread);
            let late = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(late.cast())), spread);
            let mixed = _mm256_madd_epi16(_mm256_unpacklo_epi16(early, late), _mm256_set1_epi32(cast(shares)));
            Self(_mm256_cvtepi32_ps(mixed))
        }
    }
}

impl Vector for Avx2 {
    #[inline(always)]
    fn transpose_lanes([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0xEE>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm256_shuffle_ps::<0xEE>(ab_high, cd_high)),
            ]
        }
    }

    #[inline(always)]
    fn transpose_quads([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            [
                Self(_mm256_permute2f128_ps::<0x20>(a, b)),
                Self(_mm256_permute2f128_ps::<0x31>(a, b)),
                Self(_mm256_permute2f128_ps::<0x20>(c, d)),
                Self(_mm256_permute2f128_ps::<0x31>(c, d)),
            ]
        }
    }

    #[inline(always)]
    fn pair_halves(Self(low): Self, Self(high): Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let (low, high) =
                (_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(low), _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(high));
            Self(_mm256_castsi256_ps(_mm256_set_m128i(_mm_unpackhi_epi16(low, high), _mm_unpacklo_epi16(low, high))))
        }
    }

    /// Moving data between the halves of a register is slow, so the keys are worked on where they lie, out of order.
    #[inline(always)]
    unsafe fn mix_keys_to_halves(early: *const u8, late: *const u8, shares: [i16; 2], Self(steps): Self) -> Self {
        // SAFETY: `run` has checked the CPU, and the caller vouches for 32 bytes at each pointer.
        unsafe {
            let (early, late) = (_mm256_loadu_si256(early.cast()), _mm256_loadu_si256(late.cast()));
            let shares = _mm256_set1_epi32(cast(shares));
            let even = _mm256_cvtepi32_ps(_mm256_madd_epi16(_mm256_unpacklo_epi16(early, late), shares));
            let odd = _mm256_cvtepi32_ps(_mm256_madd_epi16(_mm256_unpackhi_epi16(early, late), shares));
            let even = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_mul_ps(even, steps));
            let odd = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_mul_ps(odd, steps));
            Self(_mm256_castsi256_ps(_mm256_set_m128i(_mm_unpackhi_epi64(even, odd), _mm_unpacklo_epi64(even, odd))))
        }
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: `run` has checked the CPU, and the caller vouches for `to`.
        unsafe { _mm256_stream_ps(to.cast(), self.0) }
    }

    #[inline(always)]
    fn stage<R>(work: impl FnOnce() -> R) -> R {
        // SAFETY: `run` has checked the CPU.
        unsafe { with_features(work) }
    }
}
