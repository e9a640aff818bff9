//! How near two files lie, for formats whose files belong together and do not name each other.

use std::path::{Component, Path, PathBuf};

/// The folder that a file is in, in a form that can be compared with that of another input.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// Absolute and without `..`. The disk is not asked, since the file may be in a zip or in memory.
    pub fn of(file: &str) -> Self {
        let mut folder = PathBuf::new();
        for part in std::path::absolute(file).unwrap_or_else(|_| file.into()).components() {
            if part == Component::ParentDir {
                folder.pop();
            } else {
                folder.push(part);
            }
        }
        folder.pop();
        Self(folder)
    }

    /// Least for this folder, then for those below it, then for the folder above, and so on.
    pub fn distance(&self, other: &Self) -> (usize, bool) {
        let climb = self.0.ancestors().enumerate().find(|(_, above)| other.0.starts_with(above));
        climb.map_or((usize::MAX, true), |(steps, above)| (steps, other.0 != above))
    }
}

/// A file's name without its folders and its ending.
pub fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
