//! Notices when the sources are saved.

use crate::source::has_extension;
use crate::{Outcome, Source};
use notify::{EventKind, RecursiveMode, Watcher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Editors save in several steps, so a change counts once the files have been still for this long.
const QUIET: Duration = Duration::from_millis(120);
/// The files that one beside them may refer to.
const COMPANIONS: [&str; 8] = ["bin", "png", "jpg", "jpeg", "dds", "xml", "adb", "glb"];

pub struct Watch {
    _watcher: notify::RecommendedWatcher,
    changed: Arc<Mutex<Option<Instant>>>,
}

impl Watch {
    pub fn new(source: &Source) -> Outcome<Self> {
        let paths = source.inputs.iter().chain(&source.settings).map(std::fs::canonicalize);
        let (folders, files): (Vec<PathBuf>, _) = paths.flatten().partition(|path| path.is_dir());
        let changed = Arc::new(Mutex::new(None));
        let (noted, trees, own) = (changed.clone(), folders.clone(), files.clone());
        let matters = move |path: &Path| {
            let is_hidden = |inside: &Path| inside.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            trees.iter().any(|folder| path.strip_prefix(folder).is_ok_and(|inside| !is_hidden(inside)))
                || own.iter().any(|file| {
                    file == path || has_extension(file, &["gltf", "json"]) && has_extension(path, &COMPANIONS)
                })
        };
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Baking reads the files, and that is no change.
            let is_change = |event: &notify::Event| !matches!(event.kind, EventKind::Access(_));
            let event = event.ok().filter(is_change);
            if event.is_some_and(|event| event.need_rescan() || event.paths.iter().any(|path| matters(path)))
                && let Ok(mut changed) = noted.lock()
            {
                *changed = Some(Instant::now());
            }
        })?;
        // An editor may replace a file by renaming, which only its folder sees.
        for folder in files.iter().filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
        Ok(Self { _watcher: watcher, changed })
    }

    /// Tells, once, that something was saved.
    pub fn take_change(&self) -> bool {
        self.changed.lock().is_ok_and(|mut changed| changed.take_if(|last| last.elapsed() >= QUIET).is_some())
    }
}
