//! Files in a zip.

use super::{MAX_UNPACKED_BYTES, Tree, read_exactly};
use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};
use zip::{ZipArchive, result::ZipError};

/// Copies share the list of contents, so each read takes its own.
pub(super) struct Archive(ZipArchive<SharedFile>);

impl Archive {
    /// Also gives the one folder that holds everything, if any, and the files under it.
    pub(super) fn open(path: &Path) -> Result<(Self, String, Tree), String> {
        let file = File::open(path).map_err(|error| super::unreadable("", &error).message)?;
        let zip = ZipArchive::new(SharedFile::new(Arc::new(Mutex::new(file)), 0))
            .map_err(|error| format!("it is not a zip, or is damaged or cut short ({error})"))?;
        if zip.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
            return Err(format!("it unpacks to more than the limit of {} GiB", MAX_UNPACKED_BYTES >> 30));
        }
        // Many tools write UTF-8 names without the flag that says so.
        let name = |(index, raw)| match std::str::from_utf8(raw) {
            Ok(name) => Some((name.replace('\\', "/"), index)),
            Err(_) => Some((zip.name_for_index(index)?.ok()?.replace('\\', "/"), index)),
        };
        let mut files: Vec<_> = zip.file_names_raw().enumerate().filter_map(name).collect();
        files.retain(|(path, _)| !path.ends_with('/') && !path.starts_with("__MACOSX/") && path != ".DS_Store");
        let top = top_folder(&files).unwrap_or_default().to_owned();
        let tree = Tree::new(files.iter().map(|(path, index)| (&path[top.len()..], *index)));
        Ok((Self(zip), top, tree))
    }

    pub(super) fn read(&self, index: usize, limit: u64) -> io::Result<Vec<u8>> {
        let mut zip = self.0.clone();
        let file = zip.by_index(index).map_err(|error| match error {
            ZipError::Io(error) => error,
            _ => io::Error::other(format!("it cannot be unpacked ({error}); zip it with deflate and no password")),
        })?;
        let size = file.size();
        read_exactly(file, size, limit)
    }
}

fn top_folder(files: &[(String, usize)]) -> Option<&str> {
    let (top, _) = files.first()?.0.split_once('/')?;
    let holds = |path: &str| path.strip_prefix(top).is_some_and(|rest| rest.starts_with('/'));
    let wraps = !["art", "simulation", ".."].iter().any(|own| top.eq_ignore_ascii_case(own));
    (wraps && files.iter().all(|(path, _)| holds(path))).then_some(top)
}

/// How much a small read fetches, since the list of contents and each header are read a few bytes at a time.
const READ_AHEAD: usize = 4096;

/// One open file, with a position for each copy. Only the read itself is locked, and not the inflating.
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
    /// The file's bytes from `ahead_start` on.
    ahead: Vec<u8>,
    ahead_start: u64,
}

impl SharedFile {
    fn new(file: Arc<Mutex<File>>, position: u64) -> Self {
        Self { file, position, ahead: Vec::new(), ahead_start: 0 }
    }

    fn read_at_position(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer)
    }
}

impl Clone for SharedFile {
    fn clone(&self) -> Self {
        Self::new(self.file.clone(), self.position)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_fetched = (self.ahead_start..self.ahead_start + self.ahead.len() as u64).contains(&self.position);
        let count = if !is_fetched && buffer.len() >= READ_AHEAD {
            self.read_at_position(buffer)?
        } else {
            if !is_fetched {
                let mut ahead = vec![0; READ_AHEAD];
                let count = self.read_at_position(&mut ahead)?;
                ahead.truncate(count);
                (self.ahead, self.ahead_start) = (ahead, self.position);
            }
            (&self.ahead[(self.position - self.ahead_start) as usize..]).read(buffer)?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.checked_add_signed(step).ok_or(io::ErrorKind::InvalidInput)?,
            SeekFrom::End(_) => self.file.lock().unwrap_or_else(PoisonError::into_inner).seek(to)?,
        };
        Ok(self.position)
    }
}
