//! The result of a bake.

use crate::{BakeError, Problem, steps::write};
use std::{fmt, path::Path};
use throng_formats::source::{Place, SourceError};

/// A bank in memory, with what the baker has to say about it.
#[derive(Clone)]
pub struct Baked {
    pub(crate) bytes: Vec<u8>,
    pub(crate) warnings: Vec<Problem>,
    pub(crate) clips: Vec<ClipReport>,
    pub(crate) unit_count: usize,
    pub(crate) reused_clips: usize,
    pub(crate) unit_files: Vec<UnitFileReport>,
}

/// What an editor of a unit file needs to know, and the bank does not hold. Not promised to stay.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitFileReport {
    /// The name of the model that it became.
    pub model: String,
    /// The file and then its bases, nearest first: each as messages name it, with the text that was baked.
    pub files: Vec<(String, String)>,
    /// The names of its groups of variants. In the bank's model they follow a first group, which holds the unit's own keys.
    pub groups: Vec<String>,
    /// The names of the meshes in its model file.
    pub meshes: Vec<String>,
}

/// How well one clip was compressed. Not promised to stay.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipReport {
    /// Its full name.
    pub name: String,
    /// The largest error that was measured, in the bank's units.
    pub error: f32,
    /// The error that it was allowed, in the bank's units and in proportion to its rig.
    pub error_bound: f32,
    /// The size of its keys, with their ranges and times.
    pub bytes: usize,
}

impl Baked {
    /// The bank.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What was skipped, mended or not achieved, each once. The bank is usable all the same, even if the
    /// [severity](Problem::severity) of one, such as a missing prop, would fail a [check](crate::Baker::check).
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Writes the bank to a temporary file beside `path`, flushes that to disk and renames it. Whatever happens, `path`
    /// holds either what it held before or the whole new bank. Temporary files of killed bakes are removed.
    ///
    /// # Errors
    /// The folder does not exist, the disk is full, or `path` cannot be replaced.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), BakeError> {
        let path = path.as_ref();
        write::replace(path, &self.bytes).map_err(|error| {
            let message = format!("the bank cannot be written: {error}");
            BakeError::new(SourceError::new(path.display().to_string(), Place::File, message))
        })
    }
}

/// For the program's reports, and not promised to stay.
#[doc(hidden)]
impl Baked {
    /// The clips, in the bank's order.
    pub fn clips(&self) -> &[ClipReport] {
        &self.clips
    }

    /// How many of the clips' keys came from the cache.
    pub fn reused_clip_count(&self) -> usize {
        self.reused_clips
    }

    /// The unit files that became models.
    pub fn unit_files(&self) -> &[UnitFileReport] {
        &self.unit_files
    }

    /// How many units the bank has.
    pub fn unit_count(&self) -> usize {
        self.unit_count
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baked")
            .field("bytes", &self.bytes.len())
            .field("clips", &self.clips.len())
            .field("units", &self.unit_count)
            .field("warnings", &self.warnings)
            .finish()
    }
}
