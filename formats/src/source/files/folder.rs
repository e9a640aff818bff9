//! Files on disk.

use super::{Kind, Listing, Observer, read_exactly};
use std::{
    collections::HashMap,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

pub(super) const OUTSIDE: &str =
    "it lies outside the input's folder; move it inside, or allow references outside the input";

pub(super) struct Folder {
    root: PathBuf,
    /// A file that the user named, and so may be read wherever it is.
    pub(super) chosen: Option<PathBuf>,
    pub(super) allow_outside: bool,
    pub(super) observer: Option<Observer>,
    listings: Mutex<HashMap<String, Arc<Listing>>>,
}

impl Folder {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let root = Path::new(".").join(path).canonicalize()?;
        if !root.is_dir() {
            return Err(io::Error::other("it is not a folder"));
        }
        Ok(Self { root, chosen: None, allow_outside: false, observer: None, listings: Mutex::default() })
    }

    /// Where a path leads once links are followed.
    pub(super) fn target(&self, path: &str) -> io::Result<PathBuf> {
        self.root.join(path).canonicalize()
    }

    /// The target of a path that is about to be listed or read.
    fn observed(&self, path: &str) -> io::Result<PathBuf> {
        self.target(path).inspect(|target| self.observer.iter().for_each(|observer| observer.0(target)))
    }

    pub(super) fn listing(&self, folder: &str) -> io::Result<Arc<Listing>> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = listings.get(folder) {
            return Ok(listing.clone());
        }
        let mut entries = Vec::new();
        for entry in self.observed(folder)?.read_dir()? {
            let entry = entry?;
            entries.extend(entry.file_name().into_string().ok().zip(Kind::of(&entry.path())));
        }
        Ok(listings.entry(folder.into()).or_insert(Arc::new(Listing::new(entries))).clone())
    }

    /// Whether a folder that has been listed holds a file that is spelled exactly so.
    pub(super) fn has_listed(&self, path: &str) -> bool {
        let Some((folder, name)) = path.rsplit_once('/').filter(|_| !path.contains('\\')) else { return false };
        let listing = self.listings.lock().unwrap_or_else(PoisonError::into_inner).get(folder).cloned();
        listing.is_some_and(|listing| listing.like(name, Kind::File).any(|own| own == name))
    }

    pub(super) fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let target = self.observed(path)?;
        if !(self.allow_outside || target.starts_with(&self.root) || self.chosen.as_ref() == Some(&target)) {
            return Err(io::Error::other(OUTSIDE));
        }
        let file = File::open(target)?;
        read_exactly(&file, file.metadata()?.len(), limit)
    }
}
