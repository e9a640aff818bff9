//! What a folder holds, in a form that can be searched without regard to letter case.

use super::{MAX_PATH_PARTS, join, parts};
use std::{collections::HashMap, path::Path, sync::Arc};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    File,
    Folder,
}

impl Kind {
    /// Follows links. Pipes and devices are neither kind, since reading one may never end.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        if metadata.is_dir() { Some(Self::Folder) } else { metadata.is_file().then_some(Self::File) }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    folded: String,
    name: String,
    kind: Kind,
}

/// The entries of one folder, sorted.
#[derive(Default)]
pub(super) struct Listing(Vec<Entry>);

impl Listing {
    pub(super) fn new(entries: Vec<(String, Kind)>) -> Self {
        let mut entries: Vec<_> =
            entries.into_iter().map(|(name, kind)| Entry { folded: fold(&name), name, kind }).collect();
        entries.sort_unstable();
        Self(entries)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, Kind)> {
        self.0.iter().map(|entry| (entry.name.as_str(), entry.kind))
    }

    /// The names that differ from `name` at most in case and in the encoding of accents.
    pub(super) fn like(&self, name: &str, kind: Kind) -> impl Iterator<Item = &str> {
        let folded = fold(name);
        let first = self.0.partition_point(|entry| entry.folded < folded);
        let alike = self.0[first..].iter().take_while(move |entry| entry.folded == folded);
        alike.filter(move |entry| entry.kind == kind).map(|entry| entry.name.as_str())
    }
}

/// macOS stores `é` as two characters, and other systems as one.
fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// The folders that a flat list of paths implies, and a number for each file.
pub(super) struct Tree {
    folders: HashMap<String, Arc<Listing>>,
    files: HashMap<String, usize>,
}

impl Tree {
    /// Of equal paths the last counts. Paths that no reference could reach are left out.
    pub(super) fn new<'a>(paths: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let (mut folders, mut files) = (HashMap::<String, Vec<_>>::new(), HashMap::new());
        for (path, index) in paths {
            let parts = parts(path);
            let reachable = (1..=MAX_PATH_PARTS).contains(&parts.len()) && parts[0] != "..";
            if !reachable || files.insert(parts.join("/"), index).is_some() {
                continue;
            }
            let mut folder = String::new();
            for (place, &part) in parts.iter().enumerate() {
                let kind = if place + 1 == parts.len() { Kind::File } else { Kind::Folder };
                let path = join(&folder, part);
                if kind == Kind::File || !folders.contains_key(&path) {
                    folders.entry(folder).or_default().push((part.to_owned(), kind));
                }
                folder = path;
            }
        }
        let folders = folders.into_iter().map(|(path, entries)| (path, Arc::new(Listing::new(entries)))).collect();
        Self { folders, files }
    }

    pub(super) fn listing(&self, folder: &str) -> Arc<Listing> {
        self.folders.get(folder).cloned().unwrap_or_default()
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// The number of a file that a listing gave.
    pub(super) fn index(&self, path: &str) -> usize {
        self.files[path]
    }
}
