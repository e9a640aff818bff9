//! PSA: a clip, as the model-space pose of every bone in every frame.

use super::binary::{BonePose, Cursor};
use crate::bank::{MAX_DURATION_US, MAX_JOINTS};
use crate::source::SourceError;

/// A clip. It loops from its last frame to its first in one more frame's time.
#[derive(Clone, Debug, PartialEq)]
pub struct Psa {
    /// From one frame to the next.
    pub frame_seconds: f64,
    /// At least one.
    pub bones: usize,
    /// All bones of the first frame, then all of the second, and so on; at least one frame.
    pub keys: Vec<BonePose>,
}

impl Psa {
    /// Reads the bytes of `file`.
    pub fn read(file: &str, bytes: &[u8], warnings: &mut Vec<SourceError>) -> Result<Self, SourceError> {
        let (mut cursor, _) = Cursor::open(file, bytes, ("PSA", b"PSSA"), 1, warnings)?;
        cursor.text()?;
        let [frame_ms] = cursor.floats()?;
        if frame_ms < 0.001 {
            return Err(cursor.error(format!("a frame lasts {frame_ms} ms; it must last at least 0.001")));
        }
        let bones = cursor.u32()? as usize;
        if !(1..=MAX_JOINTS).contains(&bones) {
            return Err(cursor.error(format!("it has {bones} bones; a clip has from 1 to {MAX_JOINTS}")));
        }
        let frames = cursor.u32()?;
        let frames = cursor.holds(frames, (bones * BonePose::BYTES) as u64, "frames")?;
        if frames == 0 {
            return Err(cursor.error("it has no frames"));
        } else if frames as f64 * f64::from(frame_ms) * 1e3 > f64::from(MAX_DURATION_US) {
            return Err(cursor.error("it lasts longer than the limit of one hour"));
        }
        Ok(Self { frame_seconds: f64::from(frame_ms) / 1e3, bones, keys: cursor.poses(frames * bones)? })
    }

    /// The pose of all bones, frame by frame.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[BonePose]> + Clone {
        self.keys.chunks_exact(self.bones)
    }
}
