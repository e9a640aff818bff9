//! Where `throng bake` keeps its work: a folder for each bank, in the user's cache folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{cmp::Reverse, env, fs};

/// What the banks' folders may hold together. The one in use is kept whatever its size.
const MAX_BYTES: u64 = 1 << 30;
/// What a folder counts as at least, so that there are at most 256.
const LEAST_BYTES: u64 = MAX_BYTES / 256;
/// How the name of a bank's folder starts. Nothing else is ever removed.
const PREFIX: &str = "throng-bake-";

/// The folder for a bank, unless the user has no cache folder.
pub fn folder_for(bank: &Path) -> Option<PathBuf> {
    let bank = std::path::absolute(bank).ok()?;
    let mut hasher = DefaultHasher::new();
    (bank.parent()?.canonicalize().ok()?, bank.file_name()).hash(&mut hasher);
    Some(root()?.join(format!("{PREFIX}{:016x}", hasher.finish())))
}

fn root() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| !path.as_os_str().is_empty());
    let platform = || {
        if cfg!(windows) {
            variable("LOCALAPPDATA")
        } else if cfg!(target_os = "macos") {
            Some(env::home_dir()?.join("Library/Caches"))
        } else {
            variable("XDG_CACHE_HOME")
                .filter(|path| path.is_absolute())
                .or(env::home_dir().map(|home| home.join(".cache")))
        }
    };
    variable("THRONG_CACHE_DIR").or_else(|| Some(platform().filter(|path| path.is_absolute())?.join("throng")))
}

/// Removes the folders beside `own` that have gone unused for longest, until all fit. What cannot be removed stays.
pub fn make_room(own: &Path) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = own.parent().into_iter().flat_map(entries);
    let mut folders: Vec<_> = folders.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)).collect();
    folders.sort_by_cached_key(|entry| {
        (entry.path() != own, Reverse(entry.metadata().and_then(|folder| folder.modified()).ok()))
    });
    let mut total = 0;
    for folder in folders.iter().map(fs::DirEntry::path) {
        let bytes: u64 = entries(&folder).filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        total += bytes.max(LEAST_BYTES);
        if total > MAX_BYTES && folder != own {
            fs::remove_dir_all(folder).ok();
        }
    }
}
