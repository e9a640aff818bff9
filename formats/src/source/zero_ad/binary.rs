//! What PSA and PMD files share: their header, their numbers and their transforms.

use crate::source::scene::{Mender, Transform};
use crate::source::{Place, SourceError};
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, Quat, Vec3};

/// The largest magnitude of a coordinate.
const MAX_COORDINATE: f32 = 1e6;

/// A bone's place in model space.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BonePose {
    /// x, y, z.
    pub translation: [f32; 3],
    /// x, y, z, w, as stored: not zero, but not always of unit length.
    pub rotation: [f32; 4],
}

impl BonePose {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] };
    pub(super) const BYTES: usize = 28;

    fn has_rotation(&self) -> bool {
        Quat::from_array(self.rotation).length_squared() >= 1e-12
    }

    /// The same, with a rotation of unit length.
    #[inline]
    pub fn transform(&self) -> Transform {
        Transform {
            translation: Vec3::from(self.translation).as_dvec3(),
            rotation: DQuat::from_array(self.rotation.map(f64::from)).normalize(),
            scale: DVec3::ONE,
        }
    }
}

/// A place in a file. Its errors point at the last field that it read.
pub(super) struct Cursor<'a> {
    file: &'a str,
    bytes: &'a [u8],
    field: usize,
    next: usize,
}

impl<'a> Cursor<'a> {
    /// Reads the header, and gives the version. A version past `newest` is read as that one, as the game does.
    pub(super) fn open(
        file: &'a str,
        bytes: &'a [u8],
        (format, magic): (&str, &[u8; 4]),
        newest: u32,
        warnings: &mut Vec<SourceError>,
    ) -> Result<(Self, u32), SourceError> {
        let mut cursor = Self { file, bytes, field: 0, next: magic.len() };
        if !bytes.starts_with(magic) {
            return Err(cursor.error(format!("it is not a {format} file, which starts with {}", magic.escape_ascii())));
        }
        let version = cursor.u32()?;
        if version == 0 {
            return Err(cursor.error(format!("there is no {format} version 0")));
        } else if version > newest {
            warnings.push(cursor.error(format!("{format} version {version} is unknown; it is read as {newest}")));
        }
        let (stated, size) = (cursor.u32()?, cursor.rest());
        if stated as usize != size {
            let message = format!("{stated} bytes should follow its header, but {size} do; it is cut short or damaged");
            return Err(cursor.error(message));
        }
        Ok((cursor, version.min(newest)))
    }

    pub(super) fn place(&self) -> Place {
        Place::Byte(self.field as u64)
    }

    pub(super) fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, self.place(), message)
    }

    fn rest(&self) -> usize {
        self.bytes.len() - self.next
    }

    pub(super) fn bytes(&mut self, count: usize) -> Result<&'a [u8], SourceError> {
        self.field = self.next;
        let bytes = self.bytes[self.next..].get(..count).ok_or_else(|| self.error("it ends too early"))?;
        self.next += count;
        Ok(bytes)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], SourceError> {
        self.bytes(N).map(|bytes| std::array::from_fn(|at| bytes[at]))
    }

    pub(super) fn u32(&mut self) -> Result<u32, SourceError> {
        self.array().map(u32::from_le_bytes)
    }

    /// Refuses a count of `what` that the rest of the file could not hold, at `size` bytes each.
    pub(super) fn holds(&self, count: u32, size: u64, what: &str) -> Result<usize, SourceError> {
        if u64::from(count).saturating_mul(size) > self.rest() as u64 {
            return Err(self.error(format!("it counts {count} {what}, but only {} bytes follow", self.rest())));
        }
        Ok(count as usize)
    }

    /// A count, and then that many records of at least `size` bytes each.
    pub(super) fn list<T>(
        &mut self,
        size: usize,
        what: &str,
        read: impl FnMut(&mut Self) -> Result<T, SourceError>,
    ) -> Result<Vec<T>, SourceError> {
        let count = self.u32()?;
        self.repeat(self.holds(count, size as u64, what)?, read)
    }

    /// `count` has passed [`Self::holds`].
    pub(super) fn repeat<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, SourceError>,
    ) -> Result<Vec<T>, SourceError> {
        let mut records = Vec::with_capacity(count);
        for _ in 0..count {
            records.push(read(self)?);
        }
        Ok(records)
    }

    fn floats_as_stored<const N: usize>(&mut self) -> Result<[f32; N], SourceError> {
        let (words, _) = self.bytes(4 * N)?.as_chunks();
        Ok(std::array::from_fn(|at| f32::from_le_bytes(words[at])))
    }

    pub(super) fn floats<const N: usize>(&mut self) -> Result<[f32; N], SourceError> {
        in_range(self.floats_as_stored()?).map_err(|cause| self.error(cause))
    }

    /// The same, with 0 for those that are not finite.
    pub(super) fn mended_floats<const N: usize>(&mut self, mender: &mut Mender) -> Result<[f32; N], SourceError> {
        let numbers = self.floats_as_stored()?.map(|number| mender.finite(number.into()) as f32);
        in_range(numbers).map_err(|cause| self.error(cause))
    }

    pub(super) fn text(&mut self) -> Result<String, SourceError> {
        let length = self.u32()?;
        Ok(String::from_utf8_lossy(self.bytes(length as usize)?).into())
    }

    pub(super) fn pose(&mut self) -> Result<BonePose, SourceError> {
        let pose = BonePose { translation: self.floats()?, rotation: self.floats()? };
        if !pose.has_rotation() {
            return Err(self.error("a rotation is a quaternion of length 0"));
        }
        Ok(pose)
    }

    /// `count` has passed [`Self::holds`]. Poses are read one by one only to find the place of a fault.
    pub(super) fn poses(&mut self, count: usize) -> Result<Vec<BonePose>, SourceError> {
        let (start, mut poses) = (self.next, vec![BonePose::zeroed(); count]);
        bytemuck::cast_slice_mut(&mut poses).copy_from_slice(self.bytes(count * BonePose::BYTES)?);
        let numbers: &[f32] = bytemuck::cast_slice(&poses);
        let in_range = numbers.iter().fold(true, |all, number| all & (number.abs() <= MAX_COORDINATE));
        if in_range && poses.iter().all(BonePose::has_rotation) {
            return Ok(poses);
        }
        self.next = start;
        self.repeat(count, Self::pose)
    }
}

/// The numbers, or what is wrong with one of them.
pub(super) fn in_range<const N: usize>(numbers: [f32; N]) -> Result<[f32; N], String> {
    match numbers.iter().find(|number| number.is_nan() || number.abs() > MAX_COORDINATE) {
        Some(number) => Err(format!("a number is {number:e}; it must lie within ±{MAX_COORDINATE}")),
        None => Ok(numbers),
    }
}
