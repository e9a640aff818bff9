//! Mods that are laid over one another.

use super::listing::Kind;
use super::{Files, SourceError, join, parts};
use std::sync::Arc;

/// A file with this after a name removes the file or folder of that name from the mods below.
const DELETED: &str = ".DELETED";
/// How many parts of a path, such as `art/actors`, are the game's own folders, which no reference spells.
const FIXED_PARTS: usize = 2;

/// Whether a reference has the very letters of the path that was `found` for it.
pub fn is_exact(reference: &str, found: &str) -> bool {
    reference == found || parts(reference).iter().skip(FIXED_PARTS).eq(parts(found).iter().skip(FIXED_PARTS))
}

/// The lowest first.
pub(super) struct Layers(pub Vec<Arc<Files>>);

impl Layers {
    /// The layer that `path` means, and its true spelling there. That is the highest layer which has it in exactly that
    /// letter case or, if none does, the highest which has it in any.
    pub(super) fn locate(&self, path: &str, kind: Kind) -> Result<Option<(usize, String)>, SourceError> {
        let mut highest = None;
        for (place, layer) in self.0.iter().enumerate().rev() {
            match layer.locate(path, kind).transpose() {
                None => {}
                Some(Ok(found)) if self.is_deleted(place, &found, kind)? => {}
                Some(Ok(found)) if is_exact(path, &found) => return Ok(Some((place, found))),
                Some(other) => highest = highest.or(Some(other.map(|found| (place, found)))),
            }
        }
        highest.transpose()
    }

    /// The files under a folder that are neither replaced nor deleted, in byte order.
    pub(super) fn list(&self, folder: &str) -> Result<Vec<String>, SourceError> {
        let mut files = Vec::new();
        for (place, layer) in self.0.iter().enumerate() {
            for path in layer.list(folder)?.into_iter().filter(|path| !path.ends_with(DELETED)) {
                files.extend(self.locate(&path, Kind::File)?.filter(|(owner, _)| *owner == place).map(|_| path));
            }
        }
        files.sort_unstable();
        Ok(files)
    }

    /// Whether a layer above `place` deletes what is at `path` there, or a folder that it is in.
    fn is_deleted(&self, place: usize, path: &str, kind: Kind) -> Result<bool, SourceError> {
        for higher in &self.0[place + 1..] {
            // Most mods have few of the game's folders, so this seldom goes far down.
            let (parts, mut folder) = (parts(path), String::new());
            for (depth, part) in parts.iter().enumerate() {
                let listing = higher.listing(&folder)?;
                for marker in listing.like(&format!("{part}{DELETED}"), Kind::File) {
                    // A marker names one file or folder as a reference does, so its letter case may mean another.
                    let named = join(&folder, &marker[..marker.len() - DELETED.len()]);
                    let own_kind = if depth + 1 == parts.len() { kind } else { Kind::Folder };
                    let has_exactly = |layer: &Arc<Files>| matches!(layer.locate(&named, own_kind), Ok(Some(found)) if is_exact(&named, &found));
                    if is_exact(&named, &parts[..=depth].join("/")) || !self.0.iter().any(has_exactly) {
                        return Ok(true);
                    }
                }
                let Some(inner) = listing.like(part, Kind::Folder).max_by_key(|name| name == part) else { break };
                folder = join(&folder, inner);
            }
        }
        Ok(false)
    }
}
