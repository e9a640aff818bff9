//! The caller's buffer, which palettes are written to a cache line at a time.

use super::Backend;
use super::lanes::{Kernel, LINE, Vector, fence};
use crate::Precision;
use crate::core::cache::LINE_BYTES;
use std::marker::PhantomData;

/// A cache line of 16 floats or 32 halves.
pub(super) type Line = [f32; LINE];

/// Where palettes go. Streaming stores are fenced when it is dropped, even by a panic.
pub(crate) struct Output<'a> {
    start: *mut Line,
    lines: usize,
    pub(super) precision: Precision,
    /// Only if the buffer is aligned.
    pub(super) stream: bool,
    buffer: PhantomData<&'a mut [u8]>,
}

impl<'a> Output<'a> {
    /// `stream` allows stores that bypass the cache.
    pub fn new<T: bytemuck::Pod>(buffer: &'a mut [T], precision: Precision, stream: bool) -> Self {
        // Streaming stores skip the read that a cache miss would cost, but only if the whole line is written at once.
        let stream = stream && buffer.as_ptr().addr().is_multiple_of(LINE_BYTES);
        Self {
            lines: size_of_val(buffer) / LINE_BYTES,
            start: buffer.as_mut_ptr().cast(),
            precision,
            stream,
            buffer: PhantomData,
        }
    }

    /// The first line of a palette, which may not be aligned. Panics unless all of the palette is in the buffer.
    #[inline]
    pub(super) fn palette(&self, first: u32, joints: usize) -> *mut Line {
        let lines = self.precision.lines(joints as u32) as usize;
        assert!(lines <= self.lines.saturating_sub(first as usize), "a palette is out of range");
        self.start.wrapping_add(first as usize)
    }

    /// Sets every line to floats of 1 and does nothing else: the least that palettes of this size could cost.
    ///
    /// # Panics
    /// If the back end is not available.
    pub fn fill(self, backend: Backend) {
        backend.run(Fill(self));
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        if self.stream {
            fence();
        }
    }
}

/// # Safety
/// `to` can be written, and is aligned if `stream`.
#[inline(always)]
pub(super) unsafe fn store<V: Vector>(value: V, to: *mut V, stream: bool) {
    // SAFETY: the caller vouches for `to`.
    unsafe { if stream { value.stream(to) } else { to.write_unaligned(value) } }
}

struct Fill<'a>(Output<'a>);

impl Kernel for Fill<'_> {
    fn run<V: Vector>(self) {
        V::stage(
            #[inline(always)]
            move || {
                let output = self.0;
                for vector in 0..output.lines * (LINE / V::N) {
                    // SAFETY: the buffer's lines hold this many vectors, and are aligned if they are streamed to.
                    unsafe { store(V::splat(1.0), output.start.cast::<V>().add(vector), output.stream) };
                }
            },
        );
    }
}
