//! The two precisions that palettes can have.

use super::cache::LINE_BYTES;
use throng_formats::bank::{half_palette_lines, palette_lines};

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
        (LINE_BYTES / size_of::<f32>()) << self as usize
    }

    /// How many cache lines a palette takes. What its matrices leave of the last is written as zeros.
    #[inline]
    pub(crate) fn lines(self, joints: u32) -> u32 {
        if self == Self::Half { half_palette_lines(joints) } else { palette_lines(joints) }
    }
}
