//! Makes or replaces a file in one step.

use std::io::{self, Write};
use std::{fs, path::Path};
use tempfile::NamedTempFile;

/// How the name of a temporary file starts and ends.
const PREFIX: &str = ".throng-";
const SUFFIX: &str = ".tmp";

/// Writes a temporary file beside `path` and renames it, so that `path` is never half written.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link goes on pointing at the bank, and a device or a pipe is never renamed over.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("that is not a plain file; give the name of one"));
    }
    let folder = folder_of(&target);
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    let mut file = temporary_file_in(folder)?;
    file.write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target).map_err(|failure| failure.error)?;
    // The new name is already in place. Not every system can flush a folder, and there it needs no flushing.
    fs::File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// The same for a file that must be new. It fails if anything has that name, even a link that leads nowhere.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = temporary_file_in(folder_of(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A new file that is removed when it is dropped. If its program is killed first, the next call for the folder removes
/// it. Until then it is locked, and the system releases a lock however a program ends.
pub fn temporary_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    remove_abandoned_files(folder);
    tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, |path| {
        // Created like any other file, since a temporary file's own permissions would keep other users out.
        let file = fs::File::create_new(path)?;
        // On a file system without locks nobody else can lock it either, so it is never taken for abandoned.
        file.lock().ok();
        // Another bake may have removed it just before it was locked. This error has `tempfile` try another name.
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    })
}

/// What cannot be opened or removed stays.
fn remove_abandoned_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = fs::File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}
