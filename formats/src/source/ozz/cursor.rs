//! The numbers, lists and tags that an archive is made of.

use crate::source::{Place, SourceError};
use glam::{DQuat, DVec3};

/// The largest magnitude of a number.
const MAX_NUMBER: f64 = 1e6;
/// Longer than any tag that ozz writes.
const MAX_TAG: usize = 64;

/// A place in an archive. Its errors point at the last field that it read.
pub struct Cursor<'a> {
    file: &'a str,
    bytes: &'a [u8],
    big_endian: bool,
    field: usize,
    next: usize,
}

impl<'a> Cursor<'a> {
    /// The first byte tells the byte order, and the first object's tag follows it.
    pub fn open(file: &'a str, bytes: &'a [u8]) -> Result<Self, SourceError> {
        match bytes {
            [order @ (0 | 1), b'o', b'z', b'z', b'-', ..] => {
                Ok(Self { file, bytes, big_endian: *order == 0, field: 0, next: 1 })
            }
            _ => Err(SourceError::new(file, Place::File, "it is not an ozz archive, which has `ozz-` at byte 1")),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, Place::Byte(self.field as u64), message)
    }

    /// How many bytes are left.
    pub fn left(&self) -> usize {
        self.bytes.len() - self.next
    }

    /// What kind of object comes next.
    pub fn tag(&mut self) -> Result<&'a [u8], SourceError> {
        self.field = self.next;
        let length = self.bytes[self.next..].iter().take(MAX_TAG).position(|&byte| byte == 0);
        let length = length.ok_or_else(|| self.error("an object's tag has no end; it is cut short or damaged"))?;
        Ok(&self.skip(length + 1, 1)?[..length])
    }

    /// Refuses any version of a `kind` of object but the `known` one.
    pub fn version(&mut self, kind: &str, known: usize) -> Result<(), SourceError> {
        match self.count()? {
            version if version == known => Ok(()),
            version => Err(self.error(format!(
                "{kind} version {version} is not read; export it with ozz-animation 0.16, which writes version {known}"
            ))),
        }
    }

    /// Passes `count` records of `size` bytes, and gives them.
    pub fn skip(&mut self, count: usize, size: usize) -> Result<&'a [u8], SourceError> {
        let length = self.room(count, size)?;
        self.next += length;
        Ok(&self.bytes[self.field..self.next])
    }

    fn room(&mut self, count: usize, size: usize) -> Result<usize, SourceError> {
        self.field = self.next;
        let (needed, left) = (count.saturating_mul(size), self.left());
        if needed > left {
            return Err(self.error(format!("{needed} bytes should follow, but {left} do; it is cut short or damaged")));
        }
        Ok(needed)
    }

    /// `count` records of `size` bytes.
    pub fn list<T>(
        &mut self,
        count: usize,
        size: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, SourceError>,
    ) -> Result<Vec<T>, SourceError> {
        self.room(count, size)?;
        (0..count).map(|_| read(self)).collect()
    }

    /// An unsigned integer of up to 4 bytes.
    pub fn unsigned(&mut self, size: usize) -> Result<u32, SourceError> {
        let (bytes, push) = (self.skip(1, size)?.iter(), |number, &byte| number << 8 | u32::from(byte));
        Ok(if self.big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) })
    }

    pub fn count(&mut self) -> Result<usize, SourceError> {
        self.unsigned(4).map(|count| count as usize)
    }

    pub fn float(&mut self) -> Result<f64, SourceError> {
        let number = f32::from_bits(self.unsigned(4)?);
        self.in_range(number.into())
    }

    /// A 16-bit float.
    pub fn half(&mut self) -> Result<f64, SourceError> {
        let bits = self.unsigned(2)?;
        let (exponent, fraction) = (bits >> 10 & 31, f64::from(bits & 1023));
        let magnitude = match exponent {
            0 => libm::ldexp(fraction, -24),
            31 => f64::INFINITY,
            _ => libm::ldexp(1024.0 + fraction, exponent as i32 - 25),
        };
        self.in_range(if bits >> 15 == 0 { magnitude } else { -magnitude })
    }

    fn in_range(&self, number: f64) -> Result<f64, SourceError> {
        if number.abs() <= MAX_NUMBER {
            return Ok(number);
        }
        Err(self.error(format!("a number is {number:e}; it must lie within ±{MAX_NUMBER}")))
    }

    pub fn vector(&mut self, read: fn(&mut Self) -> Result<f64, SourceError>) -> Result<DVec3, SourceError> {
        Ok(DVec3::new(read(self)?, read(self)?, read(self)?))
    }

    /// Brings a rotation that has just been read to unit length.
    pub fn unit(&self, rotation: DQuat) -> Result<DQuat, SourceError> {
        let rotation = Some(rotation).filter(|rotation| rotation.length_squared() > 1e-12);
        rotation.map(DQuat::normalize).ok_or_else(|| self.error("a rotation is a quaternion of length 0"))
    }

    /// `count` times, as fractions of a clip that never fall.
    pub fn phases(&mut self, count: usize) -> Result<Vec<f64>, SourceError> {
        let mut earliest = 0.0;
        self.list(count, 4, |cursor| {
            let phase = cursor.float()?;
            if !(earliest..=1.0).contains(&phase) {
                return Err(cursor.error(format!("a key is at phase {phase:.6}; it must be from {earliest:.6} to 1")));
            }
            earliest = phase;
            Ok(phase)
        })
    }
}
