//! A buffer for palettes, and the numbers that it can hold.

use super::Draw;
use crate::Precision;
use crate::Transform;
use crate::core::cache::LINE_BYTES;
use crate::{Error, ErrorKind, Result};
use std::ops::Deref;
use throng_formats::bank::RowValues;

mod sealed {
    pub trait Sealed: bytemuck::Pod + Send {}
    impl Sealed for f32 {}
    impl Sealed for u16 {}

    pub trait Buffer {
        /// The memory for so many numbers of a precision.
        fn bytes(&mut self, precision: crate::Precision, len: usize) -> crate::Result<&mut [u8]>;
    }
}

/// A number of a palette: `f32`, or `u16` for the bits of a half float.
pub trait Element: sealed::Sealed {
    /// The precision that a frame must have to write these.
    const PRECISION: Precision;
}

impl Element for f32 {
    const PRECISION: Precision = Precision::Single;
}

impl Element for u16 {
    const PRECISION: Precision = Precision::Half;
}

/// What palettes can be written to: [`Palettes`], or a slice, array, `Vec` or box of [`Element`]s that is long enough.
pub trait PaletteBuffer<T: Element>: sealed::Buffer {}

impl<T: Element> PaletteBuffer<T> for [T] {}

impl<T: Element> sealed::Buffer for [T] {
    fn bytes(&mut self, precision: Precision, len: usize) -> Result<&mut [u8]> {
        if T::PRECISION != precision {
            return Err(Error::argument("the buffer must be of f32 for single precision, and of u16 for half"));
        }
        if self.len() < len {
            let message = format!("the palettes need {len} floats, and the buffer has {}", self.len());
            return Err(Error::new(ErrorKind::ShortBuffer, message));
        }
        Ok(bytemuck::cast_slice_mut(self))
    }
}

macro_rules! slice_holders {
($($holder:ty $(where $length:ident)?),*) => {$(
impl<T: Element $(, const $length: usize)?> PaletteBuffer<T> for $holder {}

impl<T: Element $(, const $length: usize)?> sealed::Buffer for $holder {
    fn bytes(&mut self, precision: Precision, len: usize) -> Result<&mut [u8]> {
        self[..].bytes(precision, len)
    }
}
)*};
}

slice_holders!([T; N] where N, Vec<T>, Box<[T]>, &mut [T]);

/// It takes half floats too, which [`Palettes::halves`] then gives.
impl PaletteBuffer<f32> for Palettes {}

impl sealed::Buffer for Palettes {
    fn bytes(&mut self, precision: Precision, len: usize) -> Result<&mut [u8]> {
        Ok(bytemuck::cast_slice_mut(self.at_least(len.div_ceil(precision.per_line()) * Precision::Single.per_line())))
    }
}

/// Memory that starts on a cache line, for a game that has no upload buffer of its own. Any slice will do for the
/// palettes, but an aligned one is written faster. It reads as a slice of floats.
#[derive(Clone, Debug, Default)]
pub struct Palettes(Vec<RowValues>);

impl Palettes {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The buffer, grown to at least so many floats. Its content is kept.
    pub fn at_least(&mut self, floats: usize) -> &mut [f32] {
        self.grown(floats)
    }

    /// The same for [`Precision::Half`].
    pub fn at_least_halves(&mut self, halves: usize) -> &mut [u16] {
        self.grown(halves)
    }

    fn grown<T: Element>(&mut self, len: usize) -> &mut [T] {
        self.0.resize(self.0.len().max(len.div_ceil(LINE_BYTES / size_of::<T>())), RowValues::default());
        bytemuck::cast_slice_mut(&mut self.0)
    }

    /// The buffer as half floats.
    pub fn halves(&self) -> &[u16] {
        bytemuck::cast_slice(&self.0)
    }

    /// The matrices of a draw's palette. There are none for a rigid mesh, in half precision, or if the buffer is too
    /// short to be the one that was evaluated.
    pub fn of(&self, draw: &Draw) -> &[Transform] {
        let floats = draw.palette().filter(|_| draw.precision == Precision::Single);
        bytemuck::cast_slice(floats.and_then(|floats| self.get(floats)).unwrap_or_default())
    }
}

impl crate::core::state::Memory for Palettes {
    fn memory(&self) -> usize {
        self.0.memory()
    }
}

impl Deref for Palettes {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}
