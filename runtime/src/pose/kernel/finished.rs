//! Palettes that the baker finished: a straight line between two of them, with lanes along the palette.

use super::keys::shares;
use super::lanes::{LINE, Lanes, Vector};
use super::output::{Output, store};
use crate::Precision;
use throng_formats::bank::{FinishedClip, FinishedLine, KeyPlace, Matrix, RowValues, Tables, half_palette_lines};

/// A place in one of a bank's finished clips.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FinishedPlace {
    /// Into the bank's `finished`.
    pub clip: u32,
    pub place: KeyPlace,
}

/// The two frames around a place, and what turns their mix into floats.
struct Frames<'a> {
    early: &'a [i16],
    late: &'a [i16],
    shares: [i16; 2],
    /// For each lane; a matrix's rows are as long as a quad.
    steps: RowValues,
    joints: usize,
}

impl FinishedPlace {
    #[inline(always)]
    fn frames<'a>(&self, t: &Tables<'a>) -> Frames<'a> {
        let FinishedClip { skin, lines, steps: [turn, shift], .. } = t.finished[self.clip as usize];
        let joints = t.skins[skin as usize].joints.len;
        let length = half_palette_lines(joints) as usize;
        let both: &[FinishedLine] =
            &t.finished_lines[lines as usize + self.place.frame as usize * length..][..2 * length];
        let (early, late) = both.as_flattened().split_at(both.as_flattened().len() / 2);
        let (shares, whole) = shares(self.place.alpha);
        let steps = RowValues(bytemuck::cast([[turn / whole, turn / whole, turn / whole, shift / whole]; 4]));
        Frames { early, late, shares, steps, joints: joints as usize }
    }

    /// One matrix of the palette.
    pub fn matrix(&self, t: &Tables, joint: usize) -> Matrix {
        let frames = self.frames(t);
        std::array::from_fn(|entry| {
            frames.mix::<f32>(frames.early, frames.late, joint * 12 + entry, f32::of_row(&frames.steps, entry))
        })
    }

    /// Panics if the palette does not fit.
    #[inline(always)]
    pub(super) fn write<V: Vector>(&self, t: &Tables, output: &mut Output, line: u32) {
        let frames = self.frames(t);
        let (palette, steps) = (output.palette(line, frames.joints).cast::<V>(), V::of_row(&frames.steps, 0));
        let lines = output.precision.lines(frames.joints as u32) as usize;
        // SAFETY: the palette's lines are in the buffer, which is aligned if it is streamed to.
        unsafe {
            match (output.precision, output.stream) {
                (Precision::Single, stream) => frames.write::<V, false>(palette, lines, steps, stream),
                (Precision::Half, true) => frames.write::<V, true>(palette, lines, steps, true),
                (Precision::Half, false) => frames.write::<V, true>(palette, lines, steps, false),
            }
        }
    }
}

impl Frames<'_> {
    /// # Safety
    /// So many lines can be written at `palette`, which is aligned if `stream`.
    #[inline(always)]
    unsafe fn write<V: Vector, const HALF: bool>(&self, palette: *mut V, lines: usize, steps: V, stream: bool) {
        let (keys, vectors) = (LINE << usize::from(HALF), LINE / V::N);
        let both = self.early[..lines * keys].chunks_exact(keys).zip(self.late[..lines * keys].chunks_exact(keys));
        for (line, (early, late)) in both.enumerate() {
            for vector in 0..vectors {
                let numbers = if HALF {
                    let [early, late] = [early, late].map(|keys| keys[2 * vector * V::N..][..2 * V::N].as_ptr().cast());
                    // SAFETY: each slice has four bytes for each lane.
                    unsafe { V::mix_keys_to_halves(early, late, self.shares, steps) }
                } else {
                    self.mix(early, late, vector * V::N, steps)
                };
                // SAFETY: the caller vouches for the line.
                unsafe { store(numbers, palette.add(line * vectors + vector), stream) };
            }
        }
    }

    #[inline(always)]
    fn mix<V: Lanes>(&self, early: &[i16], late: &[i16], at: usize, steps: V) -> V {
        let (early, late) = (&early[at..at + V::N], &late[at..at + V::N]);
        // SAFETY: each slice has two bytes for each lane.
        unsafe { V::mix_keys(V::width(true), early.as_ptr().cast(), late.as_ptr().cast(), self.shares) * steps }
    }
}
