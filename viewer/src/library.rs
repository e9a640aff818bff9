//! What is open, and the bakes in the background that replace it.

use crate::edit::Drafts;
use crate::source::Loaded;
use crate::{Outcome, Source};
use std::sync::Arc;
use std::thread::JoinHandle;
use throng_baker::Baker;
use throng_formats::source::Observer;
use throng_sandbox::watch::Watch;

/// Why a bake was started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Opened,
    /// The user asked for it, and takes what comes.
    Asked,
    /// A file was saved, perhaps with a mistake.
    Saved,
    /// A draft was changed in the viewer.
    Drafted,
}

#[derive(Default)]
pub struct Library {
    /// What was last asked for, whether it could be opened or not.
    pub source: Source,
    /// Each bake reads these in place of their files.
    pub drafts: Drafts,
    watch: Option<Result<Watch, String>>,
    cache: Option<Arc<tempfile::TempDir>>,
    baking: Option<(Reason, JoinHandle<Outcome<Loaded>>)>,
}

impl Library {
    /// A bake that is under way is left to end unseen.
    pub fn load(&mut self, source: Source, reason: Reason) {
        let watch = self.watch.insert(Watch::new(&Vec::from_iter(source.inputs.iter().chain(&source.settings)), &[]));
        let seen = watch.as_ref().ok().map(Watch::observer);
        self.cache = self.cache.take().or_else(|| tempfile::tempdir().ok().map(Arc::new));
        if reason == Reason::Asked || source.inputs != self.source.inputs {
            self.drafts = Drafts::default();
        }
        self.source = source.clone();
        let baker = self.drafts.give_to(Baker::new());
        let (cache, observer) =
            (self.cache.clone(), Observer(Arc::new(move |file| seen.iter().for_each(|see| see(file)))));
        let bake = move || source.load(baker, cache.as_deref().map(|folder| folder.path()), observer);
        self.baking = Some((reason, std::thread::spawn(bake)));
    }

    /// Why saves go unnoticed, if they do.
    pub fn watch_fault(&self) -> Option<String> {
        self.watch.as_ref()?.as_ref().map_or_else(|fault| Some(fault.clone()), Watch::fault)
    }

    pub fn is_baking(&self) -> bool {
        self.baking.is_some() || self.drafts.is_unbaked()
    }

    /// Gives a bake that has ended, and starts one after a save or a change to a draft.
    pub fn poll(&mut self) -> Option<(Reason, Outcome<Loaded>)> {
        if self.drafts.is_unbaked() {
            self.load(self.source.clone(), Reason::Drafted);
        } else if !self.is_baking() && self.watch.iter_mut().flatten().any(Watch::has_changed) {
            self.load(self.source.clone(), Reason::Saved);
        }
        let (reason, thread) = self.baking.take_if(|(_, thread)| thread.is_finished())?;
        Some((reason, thread.join().unwrap_or_else(|_| Err("the baker crashed, which is a bug in Throng".into()))))
    }
}
