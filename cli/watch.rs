//! `throng bake --watch`: bakes again whenever something that the last bake looked at changes.

use crate::{Outcome, output};
use notify::event::{EventKind, ModifyKind};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use throng_baker::{Baked, Baker, Warning};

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
    /// `named` are the inputs and settings files, which need not exist.
    fn new(sender: Sender<notify::Result<Event>>, named: &[&PathBuf]) -> Outcome<Self> {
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

    fn wait_for_change(&self, events: &Receiver<notify::Result<Event>>, own: &[PathBuf]) {
        events.iter().find(|event| self.depend_on(event, own));
        let (last, mut quiet) = (Instant::now() + LONGEST_WAIT, Instant::now() + QUIET);
        while let Some(left) = quiet.min(last).checked_duration_since(Instant::now())
            && let Ok(event) = events.recv_timeout(left)
        {
            if self.depend_on(&event, own) {
                quiet = Instant::now() + QUIET;
            }
        }
    }
}

/// What the last good bake left out, by file and message, since an edit moves lines. A bake only warns of a broken prop, as
/// the game does, but a save that breaks one must not take it from a live crowd.
#[derive(Default)]
pub struct Losses(Option<BTreeSet<(Option<String>, String)>>);

impl Losses {
    /// The first bake may lack anything.
    pub fn refuse_new(&mut self, baked: &Baked) -> Outcome {
        let key = |loss: &Warning| (loss.file().map(String::from), String::from(loss.message()));
        let is_new = |loss: &&Warning| self.0.as_ref().is_some_and(|known| !known.contains(&key(loss)));
        if let Some(loss) = baked.losses().iter().find(is_new) {
            return Err(
                format!("{loss}; the last bank is kept until this is mended or the watch is started again").into()
            );
        }
        self.0 = Some(baked.losses().iter().map(key).collect());
        Ok(())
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

/// Calls `bake` at once and after every change, until it fails or the program is ended.
pub fn run(baker: &Baker, named: &[&PathBuf], own: &[&PathBuf], mut bake: impl FnMut(Baker) -> Outcome) -> Outcome {
    let ((sender, events), own) = (channel(), Vec::from_iter(own.iter().map(|path| resolved(path))));
    loop {
        // Each source is watched before it is read, so a save is either in this bake or starts the next.
        let sources = Arc::new(Mutex::new(Sources::new(sender.clone(), named)?));
        let seen = sources.clone();
        bake(baker.clone().observe(move |path| lock(&seen).add(path)))?;
        let sources = lock(&sources);
        sources.fault.iter().for_each(|fault| output::note("warning", fault));
        output::note("watching", format_args!("{}; Ctrl+C ends it", output::count(sources.read.len(), "source")));
        sources.wait_for_change(&events, &own);
    }
}
