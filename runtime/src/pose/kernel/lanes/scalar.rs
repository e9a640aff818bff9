//! One lane of plain IEEE operations, none fused, which gives the same bits on every CPU.

use super::Lanes;

impl Lanes for f32 {
    type Width = bool;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        term - self * factor
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self < limit { then } else { otherwise }
    }

    #[inline(always)]
    fn lanes_below(self, limit: Self) -> u32 {
        (self < limit).into()
    }

    #[inline(always)]
    fn negate_lanes(self, lanes: u32) -> Self {
        if lanes & 1 != 0 { -self } else { self }
    }

    #[inline(always)]
    fn width(wide: bool) -> bool {
        wide
    }

    #[inline(always)]
    unsafe fn mix_keys(wide: bool, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self {
        let share_of = |key: *const u8, share: i16| {
            // SAFETY: the caller vouches for two bytes.
            let bytes = unsafe { key.cast::<i16>().read_unaligned() };
            i32::from(if wide { bytes } else { bytes << 8 }) * i32::from(share)
        };
        (share_of(early, shares[0]) + share_of(late, shares[1])) as f32
    }
}
