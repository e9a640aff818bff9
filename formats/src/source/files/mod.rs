//! One read-only file system over a folder, a zip, bytes in memory, an engine's files, or several laid over one another.
//!
//! Paths are relative to the root and come back with `/` between their parts. A path that is asked for may use either
//! slash, `.` and `..`. If no file is spelled exactly so, it matches the one file that differs only in letter case or
//! in how its accents are encoded, so that art gives the same bank on every operating system.

mod archive;
mod fetched;
mod folder;
mod layers;
mod listing;
#[cfg(test)]
mod tests;

pub use layers::is_exact;

use super::{Place, SourceError, text};
use archive::Archive;
use fetched::Fetched;
use folder::Folder;
use layers::Layers;
use listing::{Kind, Listing, Tree};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, path::Path};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most that all the files of a zip may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 30;
/// The most parts in a path.
pub const MAX_PATH_PARTS: usize = 64;
/// Links can make a folder its own child under two spellings, which would double the matches at each part of a path.
const MAX_SPELLINGS: usize = 16;

/// The files of one input. It can be read from several threads at once.
pub struct Files {
    name: String,
    store: Store,
    /// What [`Self::read_shared`] has read, by path.
    shared: Mutex<HashMap<String, Arc<[u8]>>>,
}

/// Is given the canonical path of each folder before it is listed, and of each file before it is read.
#[derive(Clone)]
pub struct Observer(pub Arc<dyn Fn(&Path) + Send + Sync>);

impl std::fmt::Debug for Observer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Observer")
    }
}

enum Store {
    Folder(Folder),
    Zip(Tree, Archive),
    Memory(Tree, Vec<Vec<u8>>),
    Fetched(Fetched),
    Layers(Layers),
}

impl Files {
    fn new(name: String, store: Store) -> Self {
        Self { name, store, shared: Mutex::default() }
    }

    /// The files of a folder or, if `path` is a file, of that zip.
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        if path.is_file() { Self::zip(path) } else { Self::folder(path) }
    }

    /// The files under a folder, which is only looked at as far as it is asked about. An empty path is the current one.
    pub fn folder(path: &Path) -> Result<Self, SourceError> {
        let name = path.display().to_string();
        let folder = Folder::open(path).map_err(|error| unreadable(&name, &error))?;
        Ok(Self::new(name, Store::Folder(folder)))
    }

    /// The folder that a file is in, and the file's path there. The file itself may be a link to anywhere.
    pub fn around(file: &Path) -> Result<(Self, String), SourceError> {
        let target = file.canonicalize().map_err(|error| unreadable(&file.display().to_string(), &error))?;
        let mut files = Self::folder(file.parent().unwrap_or(file))?;
        if let Store::Folder(folder) = &mut files.store {
            folder.chosen = Some(target);
        }
        Ok((files, file.file_name().unwrap_or_default().to_string_lossy().into_owned()))
    }

    /// The files of a zip, stored or deflated. Only its list of contents is loaded. If everything lies in one folder,
    /// other than a mod's own `art` or `simulation`, that folder is the root.
    pub fn zip(path: &Path) -> Result<Self, SourceError> {
        let name = path.display().to_string();
        let (archive, top, tree) = Archive::open(path).map_err(|fault| SourceError::new(&name, Place::File, fault))?;
        Ok(Self::new(if top.is_empty() { name } else { join(&name, &top) }, Store::Zip(tree, archive)))
    }

    /// Files in memory, as paths and contents. Messages show the paths under `name`, which may be empty.
    pub fn memory<P: AsRef<str>, B: Into<Vec<u8>>>(name: &str, files: impl IntoIterator<Item = (P, B)>) -> Self {
        let (paths, contents): (Vec<P>, _) = files.into_iter().map(|(path, bytes)| (path, bytes.into())).unzip();
        let tree = Tree::new(paths.iter().map(AsRef::as_ref).zip(0..));
        Self::new(name.into(), Store::Memory(tree, contents))
    }

    /// Files that `read` gives by their exact paths. They cannot be listed, so the root seems to be empty.
    pub fn fetched(name: &str, read: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self::new(name.into(), Store::Fetched(Fetched::new(read)))
    }

    /// Several mods as one, in which a file hides those of the same path in earlier ones, and `NAME.DELETED` removes
    /// their file or folder `NAME`. It has the last one's name.
    pub fn layered(layers: Vec<Arc<Self>>) -> Self {
        Self::new(layers.last().map(|top| top.name.clone()).unwrap_or_default(), Store::Layers(Layers(layers)))
    }

    /// The place of the layer that a file comes from. It is 0 if there are no layers or no such file.
    pub fn layer_of(&self, path: &str) -> usize {
        let Store::Layers(layers) = &self.store else { return 0 };
        layers.locate(path, Kind::File).ok().flatten().map_or(0, |(place, _)| place)
    }

    /// Lets paths and links lead out of a folder. Nothing lies outside a zip or files in memory.
    pub fn allow_outside(mut self, allow: bool) -> Self {
        if let Store::Folder(folder) = &mut self.store {
            folder.allow_outside = allow;
        }
        self
    }

    /// Tells an observer what is looked at in a folder. A zip is one file, which its user has named.
    pub fn observed_by(mut self, observer: Option<Observer>) -> Self {
        if let Store::Folder(folder) = &mut self.store {
            folder.observer = observer;
        }
        self
    }

    /// The root, as its user would name it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A file, as its user would name it.
    pub fn display(&self, path: &str) -> String {
        if let Store::Layers(layers) = &self.store
            && let Ok(Some((place, _))) = layers.locate(path, Kind::File)
        {
            return layers.0[place].display(path);
        }
        join(&self.name, path)
    }

    /// The path that `reference` means when it is written in the file at `path`.
    pub fn beside(path: &str, reference: &str) -> String {
        match path.rsplit_once(['/', '\\']) {
            Some((folder, _)) if !is_absolute(reference) => join(folder, reference),
            _ => reference.into(),
        }
    }

    /// The true spelling of the file that `path` names, if there is one.
    ///
    /// # Errors
    /// The path leaves the root, or several files fit it equally well.
    pub fn find(&self, path: &str) -> Result<Option<String>, SourceError> {
        self.locate(path, Kind::File)
    }

    /// Whether `path` names a folder.
    pub fn has_folder(&self, path: &str) -> bool {
        matches!(self.locate(path, Kind::Folder), Ok(Some(_)))
    }

    /// The paths of all files under a folder (the root is `""`), in byte order; none if there is no such folder. Names
    /// that start with a dot are left out.
    pub fn list(&self, folder: &str) -> Result<Vec<String>, SourceError> {
        if let Store::Layers(layers) = &self.store {
            return layers.list(folder);
        }
        let mut pending = Vec::from_iter(self.locate(folder, Kind::Folder)?);
        let (mut files, mut visited) = (Vec::new(), BTreeSet::new());
        while let Some(folder) = pending.pop() {
            if let Store::Folder(disk) = &self.store
                && !visited.insert(disk.target(&folder).map_err(|error| unreadable(&self.display(&folder), &error))?)
            {
                continue;
            }
            for (name, kind) in self.listing(&folder)?.entries().filter(|(name, _)| !name.starts_with('.')) {
                if kind == Kind::File { &mut files } else { &mut pending }.push(join(&folder, name));
            }
        }
        files.sort_unstable();
        Ok(files)
    }

    /// The contents of a file of at most [`MAX_FILE_BYTES`].
    pub fn read(&self, path: &str) -> Result<Vec<u8>, SourceError> {
        self.read_at_most(path, MAX_FILE_BYTES)
    }

    /// The contents of a file. One of more than `limit` bytes is refused unread.
    pub fn read_at_most(&self, path: &str, limit: u64) -> Result<Vec<u8>, SourceError> {
        let path = self.find(path)?.ok_or_else(|| self.fault(path, "there is no such file"))?;
        match &self.store {
            Store::Layers(layers) => return layers.0[self.layer_of(&path)].read_at_most(&path, limit),
            Store::Folder(folder) => folder.read(&path, limit),
            Store::Zip(tree, archive) => archive.read(tree.index(&path), limit),
            Store::Memory(tree, contents) => {
                let bytes = &contents[tree.index(&path)];
                read_exactly(&bytes[..], bytes.len() as u64, limit)
            }
            Store::Fetched(fetched) => {
                let bytes = fetched.get(&path).unwrap_or_default();
                read_exactly(&bytes[..], bytes.len() as u64, limit)
            }
        }
        .map_err(|error| unreadable(&self.display(&path), &error))
    }

    /// As [`Self::read_at_most`], for a file that many others may refer to. It is read once, and kept.
    pub fn read_shared(&self, path: &str, limit: u64) -> Result<Arc<[u8]>, SourceError> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shared.get(path).filter(|known| known.len() as u64 <= limit) {
            return Ok(known.clone());
        }
        let bytes: Arc<[u8]> = self.read_at_most(path, limit)?.into();
        shared.insert(path.into(), bytes.clone());
        Ok(bytes)
    }

    /// The contents of a text file of at most `limit` bytes, as [`text::decode`] reads them.
    pub fn read_text(&self, path: &str, limit: u64) -> Result<String, SourceError> {
        text::decode(&self.display(path), &self.read_at_most(path, limit)?)
    }

    fn fault(&self, path: &str, message: impl Into<String>) -> SourceError {
        SourceError::new(if is_absolute(path) { path.into() } else { self.display(path) }, Place::File, message)
    }

    fn listing(&self, folder: &str) -> Result<Arc<Listing>, SourceError> {
        match &self.store {
            Store::Folder(disk) => disk.listing(folder).map_err(|error| unreadable(&self.display(folder), &error)),
            Store::Zip(tree, _) | Store::Memory(tree, _) => Ok(tree.listing(folder)),
            Store::Fetched(_) | Store::Layers(_) => Ok(Arc::default()),
        }
    }

    /// Whether `path` is already known as a file's true spelling, as nearly every reference is.
    fn is_known_file(&self, path: &str) -> bool {
        match &self.store {
            Store::Folder(folder) => folder.has_listed(path),
            Store::Zip(tree, _) | Store::Memory(tree, _) => tree.has_file(path),
            Store::Fetched(_) | Store::Layers(_) => false,
        }
    }

    fn locate(&self, path: &str, kind: Kind) -> Result<Option<String>, SourceError> {
        if let Store::Layers(layers) = &self.store {
            return Ok(layers.locate(path, kind)?.map(|(_, found)| found));
        }
        if kind == Kind::File && !is_absolute(path) && self.is_known_file(path) {
            return Ok(Some(path.into()));
        }
        let parts = parts(path);
        if parts.len() > MAX_PATH_PARTS {
            return Err(self.fault(path, format!("the path has more than {MAX_PATH_PARTS} parts")));
        }
        let climbs = parts.iter().take_while(|&&part| part == "..").count();
        if climbs > 0 || is_absolute(path) {
            match &self.store {
                Store::Folder(folder) if folder.allow_outside && is_absolute(path) => {
                    let path = path.replace('\\', "/");
                    return Ok((Kind::of(Path::new(&path)) == Some(kind)).then_some(path));
                }
                Store::Folder(folder) if folder.allow_outside => {}
                Store::Folder(_) => return Err(self.fault(path, folder::OUTSIDE)),
                _ => return Err(self.fault(path, "it lies outside the input; move it inside")),
            }
        }
        if let Store::Fetched(fetched) = &self.store {
            return Ok(Some(parts.join("/")).filter(|path| kind == Kind::File && fetched.get(path).is_some()));
        }
        let mut matches = vec![parts[..climbs].join("/")];
        for (place, part) in parts.iter().enumerate().skip(climbs) {
            let wanted = if place + 1 == parts.len() { kind } else { Kind::Folder };
            for folder in std::mem::take(&mut matches) {
                matches.extend(self.listing(&folder)?.like(part, wanted).map(|name| join(&folder, name)));
            }
            matches.truncate(MAX_SPELLINGS);
        }
        let exact = parts.join("/");
        match &matches[..] {
            _ if parts.len() == climbs && kind == Kind::File => Ok(None),
            _ if matches.contains(&exact) => Ok(Some(exact)),
            [first, second, ..] => {
                Err(self.fault(path, format!("it could mean {first} or {second}; spell it as one of them")))
            }
            _ => Ok(matches.pop()),
        }
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Files").field(&self.name).finish()
    }
}

fn unreadable(file: &str, error: &io::Error) -> SourceError {
    let message = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        io::ErrorKind::Other => error.to_string(),
        _ => format!("it cannot be read: {error}"),
    };
    SourceError::new(file, Place::File, message)
}

/// `size` may be a lie, so the buffer grows only as bytes arrive.
fn read_exactly(reader: impl io::Read, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    if size > limit {
        return Err(io::Error::other(format!("it is {size} bytes long, and the limit is {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(size.min(1 << 20) as usize);
    io::Read::read_to_end(&mut reader.take(size + 1), &mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other(format!("it is not the {size} bytes long that its folder or zip says")));
    }
    Ok(bytes)
}

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

/// A relative path as [`Files::find`] would spell it, were there such a file.
pub(super) fn tidy(path: &str) -> String {
    parts(path).join("/")
}

/// The names in a path, where `..` is left only at the start.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with(['/', '\\']) { [folder, name].concat() } else { [folder, name].join("/") }
}
