//! The caller's buffer, and the two precisions that palettes can have in it.

use super::Backend;
use super::lanes::{Kernel, LINE, Vector, fence};
use std::marker::PhantomData;
use throng_formats::bank::{half_palette_lines, palette_lines};

/// The bytes in a cache line.
pub(crate) const LINE_BYTES: usize = size_of::<Line>();
/// A cache line of 16 floats or 32 halves.
pub(super) type Line = [f32; LINE];

/// What each number of a palette is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// An `f32`.
    #[default]
    Single,
    /// An IEEE half float in a `u16`, which halves the output. It has three decimal digits, so a point 2 m from the
    /// model's origin is up to about 2 mm off, and it ends at 65,504. A frame with a larger number is refused.
    Half,
}

impl Precision {
    /// How many numbers a cache line holds.
    #[inline]
    pub(crate) fn per_line(self) -> usize {
        LINE << self as usize
    }

    /// How many cache lines a palette takes. What its matrices leave of the last is written as zeros.
    #[inline]
    pub(crate) fn lines(self, joints: u32) -> u32 {
        if self == Self::Half { half_palette_lines(joints) } else { palette_lines(joints) }
    }
}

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
