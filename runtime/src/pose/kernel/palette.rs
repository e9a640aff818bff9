//! The third stage: inverse bind matrices, and the way back from lanes to palettes.

use super::lanes::{LINE, MAX_LANES, Vector};
use super::matrix::{Affine, product, splat};
use super::output::{Line, Output, store};
use super::walk::Walk;
use crate::Precision;
use crate::core::cache::prefetch;
use throng_formats::bank::{RowValues, SkinJoint, palette_lines};

/// How far ahead of an ordinary store its line is fetched. The CPU cannot follow a batch's palettes by itself.
const PREFETCH_LINES: usize = 3;

/// In place of a joint in a skin, but for its first: the same matrix again.
pub(super) const REPEAT: u32 = u32::MAX;

/// Where quads wait for the rest of their line.
pub(super) type Waiting = [RowValues; 48];
/// Four words for each lane: lane `4 × q + k` has quad `q` of vector `k`.
type Quads<V> = [V; 4];
/// The first line of each lane's palette, or null.
type Palettes = [*mut Line; MAX_LANES];

/// Writes a skin's palette for each lane that has a first line. Panics if one does not fit.
pub(super) fn write<'w, V: Vector>(
    output: &mut Output,
    waiting: &mut Waiting,
    walk: Walk<'w, V>,
    skin: &[SkinJoint],
    first_lines: &[Option<u32>; MAX_LANES],
) -> Walk<'w, V> {
    let mut palettes = [std::ptr::null_mut(); MAX_LANES];
    for (palette, &first) in palettes[..V::N].iter_mut().zip(first_lines) {
        if let Some(first) = first {
            *palette = output.palette(first, skin.len());
        }
    }
    let (palettes, quads) = (&palettes, bytemuck::cast_slice_mut(waiting).first_chunk_mut().unwrap());
    macro_rules! write_as {
        ($half:literal, $stream:literal) => {
            V::stage(
                #[inline(always)]
                // SAFETY: each palette has room for the skin in the buffer, which is aligned if it is streamed to.
                move || unsafe { write_palettes::<V, $half, $stream>(walk, skin, palettes, quads) },
            )
        };
    }
    match (output.precision, output.stream) {
        (Precision::Single, true) => write_as!(false, true),
        (Precision::Single, false) => write_as!(false, false),
        (Precision::Half, true) => write_as!(true, true),
        (Precision::Half, false) => write_as!(true, false),
    }
}

/// The unit of work is a piece of twelve words: one matrix of floats, or two of halves, which are packed before they are
/// transposed since that halves the shuffles. Lines go out one by one, so that the stores are spread among the arithmetic.
///
/// # Safety
/// Each palette has room for the skin, and is aligned if `STREAM`.
#[inline(always)]
unsafe fn write_palettes<'w, V: Vector, const HALF: bool, const STREAM: bool>(
    mut walk: Walk<'w, V>,
    skin: &[SkinJoint],
    palettes: &Palettes,
    quads: &mut [Quads<V>; 12],
) -> Walk<'w, V> {
    // Four pieces are three lines, so `quads` is a ring of that size.
    let (mut line, mut halves) = (0, [[V::splat(0.0); 6]; 2]);
    for (index, joint) in skin.iter().enumerate() {
        let piece = index >> usize::from(HALF);
        macro_rules! write_whole_line {
            () => {
                if line < piece * 3 / 4 {
                    // SAFETY: the skin's matrices so far fill this line.
                    unsafe { write_line::<V, STREAM>(&quads.as_chunks().0[line % 3], palettes, line) };
                    line += 1;
                }
            };
        }
        if joint.joint == REPEAT {
            write_whole_line!();
            if HALF {
                halves[index % 2] = halves[1 - index % 2];
            } else {
                let before = (piece + 3) % 4 * 3;
                [0, 1, 2].into_iter().for_each(|quad| quads[piece % 4 * 3 + quad] = quads[before + quad]);
            }
        } else {
            let model = walk.joint(joint.joint as usize);
            // The line that the last joint made whole gives the CPU something to do while it waits for this one.
            write_whole_line!();
            let matrix = product(&model, &splat(&joint.inverse_bind));
            if HALF {
                halves[index % 2] = pack(&matrix);
            } else {
                queue(&matrix, &mut quads[piece % 4 * 3..]);
            }
        }
        if HALF && index % 2 == 1 {
            queue(halves.as_flattened(), &mut quads[piece % 4 * 3..]);
        }
    }
    if HALF && skin.len() % 2 == 1 {
        halves[1] = [V::splat(0.0); 6];
        queue(halves.as_flattened(), &mut quads[skin.len() / 2 % 4 * 3..]);
    }
    let pieces = skin.len().div_ceil(1 + usize::from(HALF));
    quads[pieces % 4 * 3..][..3].fill([V::splat(0.0); 4]);
    for line in line..palette_lines(pieces as u32) as usize {
        // SAFETY: the skin's pieces reach into this line.
        unsafe { write_line::<V, STREAM>(&quads.as_chunks().0[line % 3], palettes, line) };
    }
    walk
}

/// Turns a piece's twelve words into three quads.
#[inline(always)]
fn queue<V: Vector>(words: &[V], quads: &mut [Quads<V>]) {
    for (quad, words) in quads.iter_mut().zip(words.as_chunks().0) {
        *quad = V::transpose_lanes(*words);
    }
}

#[inline(always)]
fn pack<V: Vector>(matrix: &Affine<V>) -> [V; 6] {
    let mut words = [V::splat(0.0); 6];
    for (word, &[low, high]) in words.iter_mut().zip(matrix.as_chunks().0) {
        *word = V::pair_halves(low, high);
    }
    words
}

/// # Safety
/// Each palette has this line, and is aligned if `STREAM`.
#[inline(always)]
unsafe fn write_line<V: Vector, const STREAM: bool>(quads: &[Quads<V>; 4], palettes: &Palettes, line: usize) {
    for k in 0..4 {
        let parts = V::transpose_quads([quads[0][k], quads[1][k], quads[2][k], quads[3][k]]);
        for quad in 0..V::QUADS {
            let palette = palettes[4 * quad + k];
            if !palette.is_null() {
                if !STREAM {
                    prefetch(palette.wrapping_add(line + PREFETCH_LINES));
                }
                for part in 0..LINE / V::N {
                    // SAFETY: the caller vouches for the line, and `LINE / V::N` vectors make it up.
                    unsafe { store(parts[part * V::QUADS + quad], palette.add(line).cast::<V>().add(part), STREAM) };
                }
            }
        }
    }
}
