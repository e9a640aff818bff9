//! The third stage: inverse bind matrices, and the output.

use super::Backend;
use super::lanes::{Kernel, LINE, MAX_LANES, Vector, fence, prefetch};
use super::matrix::{product, splat};
use super::walk::Walk;
use std::marker::PhantomData;
use throng_formats::bank::{RowValues, SkinJoint};

/// The floats in a matrix.
const ENTRIES: usize = 12;
/// How far ahead of an ordinary store its line is fetched. The CPU cannot follow a batch's palettes by itself.
const PREFETCH_LINES: usize = 3;

/// How many lines of 16 floats a palette takes. What its matrices leave of the last line is written as zeros.
pub(crate) const fn palette_lines(joints: u32) -> u32 {
    (joints * ENTRIES as u32).div_ceil(LINE as u32)
}

/// The caller's buffer. Streaming stores are fenced when it is dropped, even by a panic.
pub(super) struct Output<'a> {
    start: *mut [f32; LINE],
    lines: usize,
    stream: bool,
    /// Where rows wait for the rest of their line.
    waiting: [RowValues; 4 * ENTRIES],
    buffer: PhantomData<&'a mut [f32]>,
}

impl<'a> Output<'a> {
    pub fn new(buffer: &'a mut [f32], stream: bool) -> Self {
        // Streaming stores skip the read that a cache miss would cost, but only if the whole line is written at once.
        let stream = stream && buffer.as_ptr().addr().is_multiple_of(size_of::<[f32; LINE]>());
        Self {
            start: buffer.as_mut_ptr().cast(),
            lines: buffer.len() / LINE,
            stream,
            waiting: [RowValues::default(); 4 * ENTRIES],
            buffer: PhantomData,
        }
    }

    /// Writes a skin's palette for each lane that has a first line. Panics if one does not fit.
    pub fn write<'w, V: Vector>(
        &mut self,
        walk: Walk<'w, V>,
        skin: &[SkinJoint],
        first_lines: &[Option<u32>; MAX_LANES],
    ) -> Walk<'w, V> {
        let lines = palette_lines(skin.len() as u32) as usize;
        let mut palettes = [std::ptr::null_mut(); MAX_LANES];
        for (palette, &first) in palettes[..V::N].iter_mut().zip(first_lines) {
            if let Some(first) = first {
                assert!(lines <= self.lines.saturating_sub(first as usize), "a palette is out of range");
                *palette = self.start.wrapping_add(first as usize);
            }
        }
        let (palettes, rows) = (&palettes, bytemuck::cast_slice_mut(&mut self.waiting).first_chunk_mut().unwrap());
        // SAFETY: each palette has room for the skin in the buffer, which is aligned if it is streamed to.
        unsafe {
            if self.stream {
                V::stage(
                    #[inline(always)]
                    move || write_palettes::<V, true>(walk, skin, palettes, rows),
                )
            } else {
                V::stage(
                    #[inline(always)]
                    move || write_palettes::<V, false>(walk, skin, palettes, rows),
                )
            }
        }
    }
}

/// One row of a matrix for each lane: lane `4 × q + k` has quad `q` of vector `k`.
type Rows<V> = [V; 4];
/// The first line of each lane's palette, or null.
type Palettes = [*mut [f32; LINE]; MAX_LANES];

/// Lines go out one by one, so that the stores are spread among the arithmetic.
///
/// # Safety
/// Each palette has room for the skin, and is aligned if `STREAM`.
#[inline(always)]
unsafe fn write_palettes<'w, V: Vector, const STREAM: bool>(
    mut walk: Walk<'w, V>,
    skin: &[SkinJoint],
    palettes: &Palettes,
    rows: &mut [Rows<V>; 12],
) -> Walk<'w, V> {
    // Four matrices are three lines, so `rows` is a ring of that size.
    let mut line = 0;
    for (index, joint) in skin.iter().enumerate() {
        let model = walk.joint(joint.joint as usize);
        // The line that the last joint made whole gives the CPU something to do while it waits for this one.
        if line < index * 3 / 4 {
            // SAFETY: the skin's matrices so far fill this line.
            unsafe { write_line::<V, STREAM>(&rows.as_chunks().0[line % 3], palettes, line) };
            line += 1;
        }
        let matrix = product(&model, &splat(&joint.inverse_bind));
        for (row, entries) in rows[index % 4 * 3..].iter_mut().zip(matrix.as_chunks().0) {
            *row = V::transpose_lanes(*entries);
        }
    }
    rows[skin.len() % 4 * 3..][..3].fill([V::splat(0.0); 4]);
    for line in line..palette_lines(skin.len() as u32) as usize {
        // SAFETY: the skin's matrices reach into this line.
        unsafe { write_line::<V, STREAM>(&rows.as_chunks().0[line % 3], palettes, line) };
    }
    walk
}

/// # Safety
/// Each palette has this line, and is aligned if `STREAM`.
#[inline(always)]
unsafe fn write_line<V: Vector, const STREAM: bool>(rows: &[Rows<V>; 4], palettes: &Palettes, line: usize) {
    for k in 0..4 {
        let pieces = V::transpose_quads([rows[0][k], rows[1][k], rows[2][k], rows[3][k]]);
        for quad in 0..V::QUADS {
            let palette = palettes[4 * quad + k];
            if !palette.is_null() {
                if !STREAM {
                    prefetch(palette.wrapping_add(line + PREFETCH_LINES));
                }
                for piece in 0..LINE / V::N {
                    // SAFETY: the caller vouches for the line, and `LINE / V::N` vectors make it up.
                    unsafe { store(pieces[piece * V::QUADS + quad], palette.add(line).cast::<V>().add(piece), STREAM) };
                }
            }
        }
    }
}

/// # Safety
/// `to` can be written, and is aligned if `stream`.
#[inline(always)]
unsafe fn store<V: Vector>(value: V, to: *mut V, stream: bool) {
    // SAFETY: the caller vouches for `to`.
    unsafe { if stream { value.stream(to) } else { to.write_unaligned(value) } }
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
                    // SAFETY: the buffer's lines hold this many vectors, and are aligned if they are streamed to.
                    unsafe { store(V::splat(1.0), output.start.cast::<V>().add(vector), output.stream) };
                }
            },
        );
    }
}
