//! Values as bytes, to be hashed or kept. Values that differ give bytes that differ, and none begins another's.

use glam::{DQuat, DVec3};
use throng_formats::bank::RowValues;
use throng_formats::source::scene::{Curve, Interpolation, Take, Track, Transform};

pub trait Encode {
    fn encode(&self, out: &mut Vec<u8>);

    /// Plain numbers do this in one copy.
    fn encode_all(all: &[Self], out: &mut Vec<u8>)
    where
        Self: Sized,
    {
        all.iter().for_each(|one| one.encode(out));
    }
}

pub trait Decode: Sized {
    /// Takes a value off the front of `bytes`.
    fn decode(bytes: &mut &[u8]) -> Option<Self>;

    fn decode_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        (0..count).map(|_| Self::decode(bytes)).collect()
    }
}

/// Implements [`Encode`] for a struct. A field that is not listed, as encoded or as skipped, fails to compile.
macro_rules! encode_fields {
    ($type:ty { $($field:ident),* } $(skipping { $($skipped:ident),* })?) => {
        impl $crate::cache::Encode for $type {
            fn encode(&self, out: &mut Vec<u8>) {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($crate::cache::Encode::encode($field, out);)*
            }
        }
    };
}

/// Implements [`Encode`] and [`Decode`] for a struct.
macro_rules! record_fields {
    ($type:ty { $($field:ident),* }) => {
        $crate::cache::encode_fields!($type { $($field),* });

        impl $crate::cache::Decode for $type {
            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::cache::Decode::decode(bytes)?,)* })
            }
        }
    };
}

pub(crate) use {encode_fields, record_fields};

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(bytemuck::bytes_of(self));
            }

            fn encode_all(all: &[Self], out: &mut Vec<u8>) {
                out.extend_from_slice(bytemuck::cast_slice(all));
            }
        }

        impl Decode for $type {
            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                bytes.split_off(..size_of::<Self>()).map(bytemuck::pod_read_unaligned)
            }

            fn decode_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
                let bytes = bytes.split_off(..count.checked_mul(size_of::<Self>())?)?;
                let mut all = vec![<Self as bytemuck::Zeroable>::zeroed(); count];
                bytemuck::cast_slice_mut(&mut all).copy_from_slice(bytes);
                Some(all)
            }
        }
    )*};
}

plain!(u8, u16, i16, u32, u64, u128, f64, [f64; 3], [f64; 4], RowValues);

impl Encode for usize {
    fn encode(&self, out: &mut Vec<u8>) {
        (*self as u64).encode(out);
    }
}

impl Decode for usize {
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        u64::decode(bytes)?.try_into().ok()
    }
}

impl Encode for bool {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }
}

impl Encode for DVec3 {
    fn encode(&self, out: &mut Vec<u8>) {
        self.to_array().encode(out);
    }
}

impl Decode for DVec3 {
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        Decode::decode(bytes).map(Self::from_array)
    }
}

impl Encode for DQuat {
    fn encode(&self, out: &mut Vec<u8>) {
        self.to_array().encode(out);
    }
}

impl<T: Encode> Encode for &[T] {
    fn encode(&self, out: &mut Vec<u8>) {
        self.len().encode(out);
        T::encode_all(self, out);
    }
}

impl Encode for &str {
    fn encode(&self, out: &mut Vec<u8>) {
        self.as_bytes().encode(out);
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        self.as_slice().encode(out);
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        T::decode_all(usize::decode(bytes)?, bytes)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        self.as_slice().encode(out);
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        Some(Vec::decode(bytes)?.pop())
    }
}

impl<T: Encode> Encode for Curve<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        let Self { times, values, interpolation } = self;
        let (kind, tangents): (u8, &[T]) = match interpolation {
            Interpolation::Step => (0, &[]),
            Interpolation::Linear => (1, &[]),
            Interpolation::NormalisedLinear => (2, &[]),
            Interpolation::CubicSpline(tangents) => (3, tangents.as_flattened()),
        };
        [&&times[..] as &dyn Encode, values, &kind, &tangents].iter().for_each(|field| field.encode(out));
    }
}

/// A track at a time, so that a long take is never copied whole. Its name, cover and notes move nothing.
impl Encode for Take {
    fn encode(&self, out: &mut Vec<u8>) {
        let Self { name: _, duration, hold, tracks, additive, root_motion, placed, covers: _, notes: _ } = self;
        let tracks: Vec<_> = tracks.iter().map(|track| super::Key::of(&[track])).collect();
        [duration as &dyn Encode, hold, &tracks, additive, root_motion, placed]
            .iter()
            .for_each(|field| field.encode(out));
    }
}

encode_fields!(Transform { translation, rotation, scale });
encode_fields!(Track { node, translation, rotation, scale });
