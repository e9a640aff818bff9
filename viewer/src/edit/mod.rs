//! Editing unit files, with no interface.
//!
//! A change is made to a draft of the file's text, and the viewer shows what the baker makes of the drafts. Saving writes
//! those same texts, so a unit looks after a save as it did before.

mod text;
mod unit_file;

pub(crate) use unit_file::UnitFile;
pub use unit_file::{Change, ClipEntry, Owner, PropEntry};

use crate::Outcome;
use std::collections::BTreeMap;
use text::Toml;
use throng_baker::{Baker, UnitFileReport};
use throng_formats::source::text::decode;

#[derive(Clone)]
struct Draft {
    /// What the file held when the draft was begun or last saved, byte for byte.
    saved: String,
    text: String,
}

/// One change that can be undone.
#[derive(Clone)]
pub struct Step {
    /// The file that it is in, as messages name it.
    pub file: String,
    /// What was changed.
    pub subject: String,
    /// What that has become.
    pub result: String,
    /// The texts that it replaced, by their files.
    before: Vec<(String, String)>,
}

/// The changes to unit files that have not been saved.
#[derive(Clone, Default)]
pub struct Drafts {
    /// By the files, as messages name them. For a file on disk that is its path.
    files: BTreeMap<String, Draft>,
    steps: Vec<Step>,
    is_unbaked: bool,
}

impl Drafts {
    /// Makes a change to the unit file that `report` tells of, or to the base in which the value is written.
    ///
    /// # Errors
    /// If there is no such clip, marker or prop. The drafts then stay as they were.
    pub fn apply(&mut self, report: &UnitFileReport, owner: &Owner, change: &Change) -> Outcome {
        for (file, baked) in &report.files {
            self.files.entry(file.clone()).or_insert_with(|| {
                // The baker's text has lost its byte order mark and its line endings.
                let is_baked = |text: &String| decode(file, text.as_bytes()).is_ok_and(|text| text == *baked);
                let saved = std::fs::read_to_string(file).ok().filter(is_baked).unwrap_or_else(|| baked.clone());
                Draft { text: saved.clone(), saved }
            });
        }
        let mut unit = self.open(report)?;
        unit.apply(owner, change).map_err(|fault| format!("{}: {fault}", report.files[0].0))?;
        let mut before = Vec::new();
        for ((file, _), text) in report.files.iter().zip(unit.files.iter().map(Toml::text)) {
            if let Some(draft) = self.files.get_mut(file).filter(|draft| draft.text != text) {
                before.push((file.clone(), std::mem::replace(&mut draft.text, text)));
            }
        }
        let Some((file, _)) = before.last().cloned() else { return Ok(()) };
        let (subject, result) = change.describe();
        // A drag makes many changes before the next bake, which are undone as one.
        match self.steps.last_mut().filter(|last| self.is_unbaked && (&last.file, &last.subject) == (&file, &subject)) {
            Some(last) => last.result = result,
            None => self.steps.push(Step { file, subject, result, before }),
        }
        self.is_unbaked = true;
        Ok(())
    }

    /// A unit file and its bases, with the changes so far.
    pub(crate) fn open<'a>(&self, report: &'a UnitFileReport) -> Outcome<UnitFile<'a>> {
        let files = report.files.iter().map(|(file, baked)| {
            let text = self.files.get(file).map_or(baked, |draft| &draft.text);
            Toml::parse(text).map_err(|fault| format!("{file}: {fault}"))
        });
        Ok(UnitFile { files: files.collect::<Result<_, _>>()?, report })
    }

    /// The changes since the last save, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Takes the last change back.
    pub fn undo(&mut self) {
        for (file, text) in self.steps.pop().into_iter().flat_map(|step| step.before) {
            self.files.entry(file).and_modify(|draft| draft.text = text);
            self.is_unbaked = true;
        }
    }

    fn changed(&self) -> impl Iterator<Item = (&String, &Draft)> {
        self.files.iter().filter(|(_, draft)| draft.text != draft.saved)
    }

    /// Whether there has been a change since the drafts were last [given to a baker](Self::give_to).
    pub fn is_unbaked(&self) -> bool {
        self.is_unbaked
    }

    /// Has a baker read the drafts in place of their files.
    pub fn give_to(&mut self, baker: Baker) -> Baker {
        self.is_unbaked = false;
        let as_read = |file, text: &String| decode(file, text.as_bytes()).unwrap_or_else(|_| text.clone());
        self.changed().fold(baker, |baker, (file, draft)| baker.draft(file, as_read(file, &draft.text)))
    }

    /// Lets go of the files that have no change, so that the next starts from what a new bake has read.
    pub fn release_unchanged(&mut self) {
        let has_step = |file: &String| self.steps.iter().flat_map(|step| &step.before).any(|(own, _)| own == file);
        self.files.retain(|file, _| has_step(file));
    }

    /// Checks that each draft can be saved.
    ///
    /// # Errors
    /// If a file is not on disk, is read-only or not UTF-8, or has been changed since its draft was begun.
    pub fn check(&self) -> Outcome {
        for (file, draft) in self.changed() {
            let cause = match std::fs::read(file).map(String::from_utf8) {
                Err(error) => format!("it cannot be read from disk ({error}); only a file in a folder can be saved"),
                Ok(Err(_)) => "it is not UTF-8; save it as that in an editor".into(),
                Ok(Ok(text)) if text != draft.saved => {
                    "it has been changed outside the viewer; Reload takes it as it is, and drops the changes here"
                        .into()
                }
                Ok(Ok(_)) if std::fs::metadata(file)?.permissions().readonly() => "it is read-only".into(),
                Ok(Ok(_)) => continue,
            };
            return Err(format!("{file} cannot be saved: {cause}").into());
        }
        Ok(())
    }

    /// Writes each changed file to a temporary one, and renames that.
    ///
    /// # Errors
    /// If the [check](Self::check) fails, in which case nothing is written, or if a file cannot be written.
    pub fn save(&mut self) -> Outcome {
        self.check()?;
        for (file, draft) in self.files.iter_mut().filter(|(_, draft)| draft.text != draft.saved) {
            throng_baker::replace_file(file.as_ref(), draft.text.as_bytes())
                .map_err(|error| format!("{file} cannot be saved: {error}"))?;
            draft.saved.clone_from(&draft.text);
        }
        self.steps.clear();
        Ok(())
    }
}
