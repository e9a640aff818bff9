//! Lends a back end's product of two matrices to the code that puts props on their parents.

use super::Backend;
use super::lanes::{Kernel, Vector};
use crate::core::transform::Rows;
use throng_formats::bank::Matrix;

/// Work that multiplies many single matrices, for the eye only.
pub(crate) trait Placing {
    /// `product(second, first)` is the transform `first` and then `second`. This must be `#[inline(always)]`, and so must all
    /// that leads from it to `product`, or they will not be compiled for the back end.
    fn place(self, product: impl Fn(Rows, &Matrix) -> Rows);
}

struct Staged<P>(P);

impl<P: Placing> Kernel for Staged<P> {
    fn run<V: Vector>(self) {
        V::stage(
            #[inline(always)]
            || {
                self.0.place(
                    #[inline(always)]
                    |second, first| V::product(second, first),
                );
            },
        );
    }
}

/// Panics if the back end is not available.
pub(crate) fn place(backend: Backend, work: impl Placing) {
    backend.run(Staged(work));
}
