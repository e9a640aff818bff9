//! Sixteen lanes, in AVX-512.

use super::{Lanes, Vector, mix_keys_twice, x86_vector};
use crate::core::transform::Rows;
use bytemuck::cast;
use std::arch::x86_64::*;
use throng_formats::bank::{Matrix, RowValues};

x86_vector! {
    Avx512(__m512), ["avx512f", "avx512dq", "avx512bw", "avx512vl", "avx512vbmi"],
    Add::add = _mm512_add_ps, Sub::sub = _mm512_sub_ps, Mul::mul = _mm512_mul_ps, Div::div = _mm512_div_ps
}

/// For 8 and for 16 bits: the shuffle that pairs each early key with its late one, as two integers of 16 bits.
static PAIR: [RowValues; 2] = {
    // Each frame's keys fill half of a register, and the other half is zero.
    const ZERO: u8 = 32;
    const LATE: u8 = 64;
    let mut tables = [RowValues([0.0; 16]); 2];
    let mut lane = 0;
    while lane < 16 {
        let (narrow, wide) = (lane as u8, 2 * lane as u8);
        tables[0].0[lane] = f32::from_le_bytes([ZERO, narrow, ZERO, LATE + narrow]);
        tables[1].0[lane] = f32::from_le_bytes([wide, wide + 1, LATE + wide, LATE + wide + 1]);
        lane += 1;
    }
    tables
};

impl Lanes for Avx512 {
    type Width = __m512i;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, term.0) })
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_fnmadd_ps(self.0, factor.0, term.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_mask_blend_ps(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0), otherwise.0, then.0) })
    }

    #[inline(always)]
    fn lanes_below(self, limit: Self) -> u32 {
        // SAFETY: `run` has checked the CPU.
        unsafe { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0).into() }
    }

    #[inline(always)]
    fn negate_lanes(self, lanes: u32) -> Self {
        // SAFETY: `run` has checked the CPU.
        Self(unsafe { _mm512_mask_xor_ps(self.0, lanes as u16, self.0, _mm512_set1_ps(-0.0)) })
    }

    #[inline(always)]
    fn width(wide: bool) -> __m512i {
        // SAFETY: `run` has checked the CPU.
        unsafe { _mm512_castps_si512(Self::of_row(&PAIR[usize::from(wide)], 0).0) }
    }

    #[inline(always)]
    unsafe fn mix_keys(pair: __m512i, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self {
        // SAFETY: `run` has checked the CPU, and the caller vouches for 32 bytes at each pointer.
        unsafe {
            let early = _mm512_zextsi256_si512(_mm256_loadu_si256(early.cast()));
            let late = _mm512_zextsi256_si512(_mm256_loadu_si256(late.cast()));
            let mixed = _mm512_madd_epi16(_mm512_permutex2var_epi8(early, pair, late), _mm512_set1_epi32(cast(shares)));
            Self(_mm512_cvtepi32_ps(mixed))
        }
    }
}

impl Vector for Avx512 {
    #[inline(always)]
    fn transpose_lanes([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let (ab_low, ab_high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            [
                Self(_mm512_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0xEE>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm512_shuffle_ps::<0xEE>(ab_high, cd_high)),
            ]
        }
    }

    #[inline(always)]
    fn transpose_quads([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let (ab_even, ab_odd) = (_mm512_shuffle_f32x4::<0x88>(a, b), _mm512_shuffle_f32x4::<0xDD>(a, b));
            let (cd_even, cd_odd) = (_mm512_shuffle_f32x4::<0x88>(c, d), _mm512_shuffle_f32x4::<0xDD>(c, d));
            [
                Self(_mm512_shuffle_f32x4::<0x88>(ab_even, cd_even)),
                Self(_mm512_shuffle_f32x4::<0x88>(ab_odd, cd_odd)),
                Self(_mm512_shuffle_f32x4::<0xDD>(ab_even, cd_even)),
                Self(_mm512_shuffle_f32x4::<0xDD>(ab_odd, cd_odd)),
            ]
        }
    }

    #[inline(always)]
    fn pair_halves(Self(low): Self, Self(high): Self) -> Self {
        /// Takes a word from each of two registers in turn.
        const WEAVE: [u16; 32] = {
            let (mut words, mut word) = ([0; 32], 0);
            while word < 32 {
                words[word] = (word / 2 + word % 2 * 32) as u16;
                word += 1;
            }
            words
        };
        // SAFETY: `run` has checked the CPU.
        unsafe {
            let low = _mm512_zextsi256_si512(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(low));
            let high = _mm512_zextsi256_si512(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(high));
            Self(_mm512_castsi512_ps(_mm512_permutex2var_epi16(low, cast(WEAVE), high)))
        }
    }

    #[inline(always)]
    unsafe fn mix_keys_to_halves(early: *const u8, late: *const u8, shares: [i16; 2], steps: Self) -> Self {
        // SAFETY: `run` has checked the CPU, and the caller vouches for the pointers.
        unsafe {
            let [Self(first), Self(second)] = mix_keys_twice(early, late, shares, steps);
            let first = _mm512_zextsi256_si512(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(first));
            Self(_mm512_castsi512_ps(_mm512_inserti64x4::<1>(
                first,
                _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(second),
            )))
        }
    }

    #[inline(always)]
    fn product(second: Rows, first: &Matrix) -> Rows {
        let ([a, b, c], [x, y, z]): ([__m128; 3], [__m128; 3]) = (cast(second), cast(*first));
        // SAFETY: `run` has checked the CPU.
        unsafe {
            // One register holds all three rows.
            let rows = _mm512_insertf32x4::<2>(_mm512_insertf32x4::<1>(_mm512_zextps128_ps512(a), b), c);
            let sum = _mm512_maskz_mov_ps(0x8888, rows);
            let sum = _mm512_fmadd_ps(_mm512_permute_ps::<0xAA>(rows), _mm512_broadcast_f32x4(z), sum);
            let sum = _mm512_fmadd_ps(_mm512_permute_ps::<0x55>(rows), _mm512_broadcast_f32x4(y), sum);
            let sum = _mm512_fmadd_ps(_mm512_permute_ps::<0x00>(rows), _mm512_broadcast_f32x4(x), sum);
            cast([_mm512_castps512_ps128(sum), _mm512_extractf32x4_ps::<1>(sum), _mm512_extractf32x4_ps::<2>(sum)])
        }
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: `run` has checked the CPU, and the caller vouches for `to`.
        unsafe { _mm512_stream_ps(to.cast(), self.0) }
    }

    #[inline(always)]
    fn stage<R>(work: impl FnOnce() -> R) -> R {
        // SAFETY: `run` has checked the CPU.
        unsafe { with_features(work) }
    }
}
