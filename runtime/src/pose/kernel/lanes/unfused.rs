//! A back end's lanes with no fused multiply-add. Each lane then gets the same bits on every back end.

use super::{Lanes, Vector};
use bytemuck::{Pod, Zeroable, cast};
use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::pose::kernel) struct Unfused<V>(V);

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl<V: Lanes> $trait for Unfused<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl<V: Lanes> Lanes for Unfused<V> {
    type Width = V::Width;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(V::splat(value))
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
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.if_below(limit.0, then.0, otherwise.0))
    }

    #[inline(always)]
    fn lanes_below(self, limit: Self) -> u32 {
        self.0.lanes_below(limit.0)
    }

    #[inline(always)]
    fn negate_lanes(self, lanes: u32) -> Self {
        Self(self.0.negate_lanes(lanes))
    }

    #[inline(always)]
    fn width(wide: bool) -> V::Width {
        V::width(wide)
    }

    #[inline(always)]
    unsafe fn mix_keys(width: V::Width, early: *const u8, late: *const u8, shares: [i16; 2]) -> Self {
        // SAFETY: the caller vouches for as many bytes as `V` reads, since the two have the same lanes.
        Self(unsafe { V::mix_keys(width, early, late, shares) })
    }
}

/// Moving numbers about has nothing to fuse.
impl<V: Vector> Vector for Unfused<V> {
    #[inline(always)]
    fn transpose_lanes(vectors: [Self; 4]) -> [Self; 4] {
        cast(V::transpose_lanes(cast(vectors)))
    }

    #[inline(always)]
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4] {
        cast(V::transpose_quads(cast(vectors)))
    }

    #[inline(always)]
    fn pair_halves(low: Self, high: Self) -> Self {
        Self(V::pair_halves(low.0, high.0))
    }

    #[inline(always)]
    unsafe fn mix_keys_to_halves(early: *const u8, late: *const u8, shares: [i16; 2], steps: Self) -> Self {
        // SAFETY: the caller vouches for as many bytes as `V` reads, since the two have the same lanes.
        Self(unsafe { V::mix_keys_to_halves(early, late, shares, steps.0) })
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller vouches for `to`, and `Self` is laid out as `V` is.
        unsafe { self.0.stream(to.cast()) }
    }

    #[inline(always)]
    fn stage<R>(work: impl FnOnce() -> R) -> R {
        V::stage(work)
    }
}
