//! Notices when something that a bake has looked at is saved.

use notify::event::{EventKind, ModifyKind};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A save is several changes, and an export several files. They are over once nothing has changed for this long.
const QUIET: Duration = Duration::from_millis(150);
/// A file that never stops changing delays a bake by no more than this.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// What one bake has looked at, by canonical paths. Folders are watched and files are not, since an editor may save by
/// putting a new file in the old one's place.
struct Sources {
    watcher: RecommendedWatcher,
    /// Folders that are watched with all below them, which on macOS and Windows is far cheaper than each on its own.
    trees: Vec<PathBuf>,
    watched: BTreeSet<PathBuf>,
    listed: BTreeSet<PathBuf>,
    read: BTreeSet<PathBuf>,
    fault: Option<String>,
}

impl Sources {
    fn new(sender: Sender<notify::Result<Event>>, named: &[&PathBuf]) -> Result<Self, String> {
        let watcher = notify::recommended_watcher(sender).map_err(|error| format!("cannot watch files: {error}"))?;
        let [watched, listed, read] = Default::default();
        let mut sources = Self { watcher, trees: Vec::new(), watched, listed, read, fault: None };
        for tree in named.iter().map(|path| resolved(path)).filter(|path| path.is_dir()) {
            sources.watch(&tree, RecursiveMode::Recursive);
            sources.trees.push(tree);
        }
        // A link can be changed, and so can what it leads to.
        let link = |path: &Path| Some(resolved(path.parent()?).join(path.file_name()?));
        for path in named.iter().flat_map(|path| [Some(resolved(path)), link(path)]).flatten() {
            sources.add_file(path);
        }
        Ok(sources)
    }

    fn add(&mut self, path: &Path) {
        if path.is_dir() {
            self.watch(path, RecursiveMode::NonRecursive);
            self.listed.insert(path.into());
        } else {
            self.add_file(path.into());
        }
    }

    fn add_file(&mut self, path: PathBuf) {
        if let Some(folder) = path.ancestors().skip(1).find(|folder| folder.is_dir()) {
            self.watch(folder, RecursiveMode::NonRecursive);
        }
        self.read.insert(path);
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) {
        if !self.trees.iter().any(|tree| folder.starts_with(tree))
            && self.watched.insert(folder.into())
            && let Err(error) = self.watcher.watch(folder, mode)
        {
            self.fault.get_or_insert_with(|| format!("{}: changes here may be missed: {error}", folder.display()));
        }
    }

    /// `own` are the paths that the bake itself writes.
    fn depend_on(&self, event: &notify::Result<Event>, own: &[PathBuf]) -> bool {
        // An error or an overflow means that changes were lost.
        let Some(event) = event.as_ref().ok().filter(|event| !event.need_rescan()) else { return true };
        let is_of_content = match event.kind {
            EventKind::Access(_) => return false,
            EventKind::Modify(kind) => !matches!(kind, ModifyKind::Name(_)),
            _ => false,
        };
        event.paths.iter().filter(|path| !own.iter().any(|own| path.starts_with(own))).any(|path| {
            if is_of_content {
                return self.read.contains(path) && !path.is_dir();
            }
            // Any new name in a folder may be a model, or the file that a reference did not find.
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let is_listed = !is_hidden && path.parent().is_some_and(|folder| self.listed.contains(folder));
            let leads_to_source = self.read.range(path.clone()..).next().is_some_and(|read| read.starts_with(path));
            leads_to_source || is_listed && !own.iter().any(|own| own.starts_with(path))
        })
    }
}

/// The canonical path, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let through = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(through).map_or_else(|| path.clone(), |path| path.components().collect())
}

fn lock(sources: &Mutex<Sources>) -> MutexGuard<'_, Sources> {
    sources.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The watch over one bake. Each source is watched before it is read, so a save is either in that bake or noticed.
pub struct Watch {
    sources: Arc<Mutex<Sources>>,
    events: Receiver<notify::Result<Event>>,
    own: Vec<PathBuf>,
    /// When the first and the last change were seen.
    changes: Option<[Instant; 2]>,
}

impl Watch {
    /// `named` are the inputs and settings files, which need not exist, and `own` what the bake itself writes.
    ///
    /// # Errors
    /// If the system cannot watch files.
    pub fn new(named: &[&PathBuf], own: &[&PathBuf]) -> Result<Self, String> {
        let ((sender, events), own) = (channel(), own.iter().map(|path| resolved(path)).collect());
        Ok(Self { sources: Arc::new(Mutex::new(Sources::new(sender, named)?)), events, own, changes: None })
    }

    /// For [`Baker::observe`](throng_baker::Baker::observe).
    pub fn observer(&self) -> impl Fn(&Path) + Send + Sync + use<> {
        let sources = self.sources.clone();
        move |path| lock(&sources).add(path)
    }

    /// How many files it watches.
    pub fn files(&self) -> usize {
        lock(&self.sources).read.len()
    }

    /// Why some changes may be missed, if they may.
    pub fn fault(&self) -> Option<String> {
        lock(&self.sources).fault.clone()
    }

    /// Whether something has been saved, and the save is over. It does not wait.
    pub fn has_changed(&mut self) -> bool {
        while let Ok(event) = self.events.try_recv() {
            self.note(&event);
        }
        self.changes.is_some_and(|[first, last]| last.elapsed() >= QUIET || first.elapsed() >= LONGEST_WAIT)
    }

    /// Waits until it [has changed](Self::has_changed).
    pub fn wait(&mut self) {
        while !self.has_changed() {
            let left = self.changes.map_or(LONGEST_WAIT, |[_, last]| QUIET.saturating_sub(last.elapsed()));
            if let Ok(event) = self.events.recv_timeout(left) {
                self.note(&event);
            }
        }
    }

    fn note(&mut self, event: &notify::Result<Event>) {
        if lock(&self.sources).depend_on(event, &self.own) {
            let now = Instant::now();
            self.changes = Some([self.changes.map_or(now, |[first, _]| first), now]);
        }
    }
}
