//! Replaces a file in one step.

use std::io::{self, Write};
use std::{fs, path::Path};

/// Writes a temporary file beside `path` and renames it, so that `path` is never half written.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link goes on pointing at the bank, and a device or a pipe is never renamed over.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("that is not a plain file; give the name of one"));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    // Created like any other file, since a temporary file's own permissions would keep other users out.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".throng-").suffix(".tmp").make_in(folder, create)?;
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
