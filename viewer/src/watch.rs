//! Notices when the sources are saved.

use crate::{Outcome, Source};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Editors save in several steps, so a change counts once the files have been still for this long.
const QUIET: Duration = Duration::from_millis(120);

/// The folders that were opened, with all in them, and each other file that has been read.
pub struct Watch {
    /// Its calls wait for the thread that takes `files` and `changed`, so neither may be held during one.
    watcher: Mutex<RecommendedWatcher>,
    folders: Vec<PathBuf>,
    files: Arc<Mutex<BTreeSet<PathBuf>>>,
    changed: Arc<Mutex<Option<Instant>>>,
    fault: Mutex<Option<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(source: &Source) -> Outcome<Self> {
        let paths = source.inputs.iter().chain(&source.settings).map(std::fs::canonicalize);
        let (folders, named): (Vec<PathBuf>, _) = paths.flatten().partition(|path| path.is_dir());
        let (files, changed) = (Arc::new(Mutex::new(BTreeSet::new())), Arc::new(Mutex::new(None)));
        let (noted, trees, read) = (changed.clone(), folders.clone(), files.clone());
        let matters = move |path: &PathBuf| {
            let is_hidden = |inside: &Path| inside.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            trees.iter().any(|folder| path.strip_prefix(folder).is_ok_and(|inside| !is_hidden(inside)))
                || lock(&read).contains(path)
        };
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Baking reads the files, and that is no change.
            let event = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            if event.is_some_and(|event| event.need_rescan() || event.paths.iter().any(&matters)) {
                *lock(&noted) = Some(Instant::now());
            }
        })?;
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
        let watch = Self { watcher: watcher.into(), folders, files, changed, fault: None.into() };
        named.iter().for_each(|file| watch.add(file));
        Ok(watch)
    }

    /// Takes in a file that is about to be read, by its canonical path.
    pub fn add(&self, file: &Path) {
        let is_own = file.is_file() && !self.folders.iter().any(|folder| file.starts_with(folder));
        let is_new = is_own && lock(&self.files).insert(file.into());
        // An editor may replace a file by renaming, which only its folder sees.
        if let Some(folder) = file.parent().filter(|_| is_new)
            && let Err(fault) = lock(&self.watcher).watch(folder, RecursiveMode::NonRecursive)
        {
            *lock(&self.fault) = Some(fault.to_string());
        }
    }

    /// Why some file is not watched, if one is not.
    pub fn fault(&self) -> Option<String> {
        lock(&self.fault).clone()
    }

    /// Tells, once, that something was saved.
    pub fn take_change(&self) -> bool {
        lock(&self.changed).take_if(|last| last.elapsed() >= QUIET).is_some()
    }
}
