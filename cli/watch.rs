//! `throng bake --watch`: bakes again whenever something that the last bake looked at changes.

use crate::{Outcome, output};
use std::collections::BTreeSet;
use std::path::PathBuf;
use throng_baker::{Baked, Baker, Problem};
use throng_sandbox::watch::Watch;

/// What the last good bake left out, by file and message, since an edit moves lines. A bake only warns of a broken prop, as
/// the game does, but a save that breaks one must not take it from a live crowd.
#[derive(Default)]
pub struct Losses(Option<BTreeSet<(Option<String>, String)>>);

impl Losses {
    /// The first bake may lack anything.
    pub fn refuse_new(&mut self, baked: &Baked) -> Outcome {
        let key = |loss: &Problem| (loss.file().map(String::from), String::from(loss.message()));
        let is_new = |loss: &&Problem| self.0.as_ref().is_some_and(|known| !known.contains(&key(loss)));
        let losses =
            || baked.warnings().iter().filter(|own| ["broken-reference", "unit-left-out"].contains(&own.rule()));
        if let Some(loss) = losses().find(is_new) {
            return Err(
                format!("{loss}; the last bank is kept until this is mended or the watch is started again").into()
            );
        }
        self.0 = Some(losses().map(key).collect());
        Ok(())
    }
}

/// Calls `bake` at once and after every change, until it fails or the program is ended.
pub fn run(baker: &Baker, named: &[&PathBuf], own: &[&PathBuf], mut bake: impl FnMut(Baker) -> Outcome) -> Outcome {
    loop {
        let mut watch = Watch::new(named, own)?;
        bake(baker.clone().observe(watch.observer()))?;
        watch.fault().iter().for_each(|fault| output::note("warning", fault));
        output::note("watching", format_args!("{}; Ctrl+C ends it", output::count(watch.files(), "source")));
        watch.wait();
    }
}
