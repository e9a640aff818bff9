//! The third stage: inverse bind matrices, and the output.

use super::Backend;
use super::lanes::{Kernel, LINE, MAX_LANES, Vector, fence};
use super::matrix::{product, splat};
use super::walk::Walk;
use bytemuck::Zeroable;
use std::marker::PhantomData;
use throng_formats::bank::SkinJoint;

/// The floats in a matrix.
const ENTRIES: usize = 12;
/// This many matrices fill a whole number of lines.
const GROUP: usize = 4;

/// How many lines of 16 floats a palette takes. What its matrices leave of the last line is written as zeros.
pub(crate) const fn palette_lines(joints: u32) -> u32 {
    (joints * ENTRIES as u32).div_ceil(LINE as u32)
}

/// The caller's buffer. Streaming stores are fenced when it is dropped, even by a panic.
pub(super) struct Output<'a> {
    start: *mut [f32; LINE],
    lines: usize,
    stream: bool,
    buffer: PhantomData<&'a mut [f32]>,
}

impl<'a> Output<'a> {
    pub fn new(buffer: &'a mut [f32], stream: bool) -> Self {
        // Streaming stores skip the read that a cache miss would cost, but only if the whole line is written at once.
        let stream = stream && buffer.as_ptr().addr().is_multiple_of(size_of::<[f32; LINE]>());
        Self { start: buffer.as_mut_ptr().cast(), lines: buffer.len() / LINE, stream, buffer: PhantomData }
    }

    /// Writes a skin's palette for each lane that has a first line. Panics if one does not fit.
    #[inline(always)]
    pub fn write<V: Vector>(&mut self, walk: &mut Walk<V>, skin: &[SkinJoint], first_lines: &[Option<u32>; MAX_LANES]) {
        let lines = (skin.len() * ENTRIES).div_ceil(LINE);
        let mut palettes = [std::ptr::null_mut(); MAX_LANES];
        for (palette, first) in palettes[..V::N].iter_mut().zip(first_lines) {
            if let &Some(first) = first {
                assert!(lines <= self.lines.saturating_sub(first as usize), "a palette is out of range");
                *palette = self.start.wrapping_add(first as usize);
            }
        }
        let mut entries = [V::splat(0.0); GROUP * ENTRIES];
        let mut line = 0;
        for joints in skin.chunks(GROUP) {
            let matrices = entries.as_chunks_mut().0;
            for (matrix, joint) in matrices.iter_mut().zip(joints) {
                *matrix = product(walk.joint(joint.joint as usize), &splat(&joint.inverse_bind));
            }
            if let Some(padding) = matrices.get_mut(joints.len()) {
                *padding = [V::splat(0.0); ENTRIES];
            }
            for entries in &entries.as_chunks().0[..(joints.len() * ENTRIES).div_ceil(LINE)] {
                // SAFETY: `line` stays below `lines`, for which each palette has room in the buffer.
                unsafe { self.write_line(entries, &palettes, line) };
                line += 1;
            }
        }
    }

    /// Writes each lane of `entries` as one line of its palette, unless that is null.
    ///
    /// # Safety
    /// Those lines are in the buffer.
    #[inline(always)]
    unsafe fn write_line<V: Vector>(&self, entries: &[V; LINE], palettes: &[*mut [f32; LINE]; MAX_LANES], line: usize) {
        let mut pieces = *entries;
        for piece in pieces.chunks_exact_mut(V::N) {
            let mut tile = V::Tile::zeroed();
            tile.as_mut().copy_from_slice(piece);
            piece.copy_from_slice(V::transpose(tile).as_ref());
        }
        for (lane, palette) in palettes[..V::N].iter().enumerate() {
            if !palette.is_null() {
                for piece in 0..LINE / V::N {
                    // SAFETY: the caller vouches for the line, and `LINE / V::N` vectors make it up.
                    unsafe { self.store(pieces[piece * V::N + lane], palette.add(line).cast::<V>().add(piece)) };
                }
            }
        }
    }

    /// # Safety
    /// `to` is in the buffer, a whole number of vectors from its start.
    #[inline(always)]
    unsafe fn store<V: Vector>(&self, value: V, to: *mut V) {
        // SAFETY: the caller vouches for `to`, which is aligned when streaming because the buffer is.
        unsafe { if self.stream { value.stream(to) } else { to.write_unaligned(value) } }
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        if self.stream {
            fence();
        }
    }
}

/// Sets every float to 1 and does nothing else: the least that palettes of this size could cost.
///
/// # Panics
/// If the back end is not available.
pub(crate) fn fill(backend: Backend, out: &mut [f32], stream: bool) {
    out.as_chunks_mut::<LINE>().1.fill(1.0);
    backend.run(Fill(Output::new(out, stream)));
}

struct Fill<'a>(Output<'a>);

impl Kernel for Fill<'_> {
    fn run<V: Vector>(self) {
        V::stage(
            #[inline(always)]
            move || {
                let output = self.0;
                for vector in 0..output.lines * (LINE / V::N) {
                    // SAFETY: the buffer's lines hold this many vectors.
                    unsafe { output.store(V::splat(1.0), output.start.cast::<V>().add(vector)) };
                }
            },
        );
    }
}
