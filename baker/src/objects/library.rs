//! Gathers the actor classes, databases and helper sets that a bake's levels name.

use std::collections::{BTreeMap, HashSet};
use throng_formats::bank::objects::MAX_CLASSES;
use throng_formats::source::SourceError;
use throng_formats::source::objects::{Class, ClipSummary, Database, File, HelperSet, Level, Object, Reader, Settings};

/// What the levels of a bake name. They may share files and classes.
#[derive(Default)]
pub struct Library<'a> {
    /// With the level that gave them.
    pub settings: Option<(Settings, File<'a>)>,
    pub classes: Vec<ActorClass<'a>>,
    /// Each with its file's name.
    pub databases: Vec<(String, Database<'a>)>,
    pub sets: Vec<(String, HelperSet)>,
    /// The names of the sets that objects have, each with a fault at the first such object, for a set that is missing.
    pub placed: BTreeMap<String, SourceError>,
    pub summaries: BTreeMap<String, ClipSummary>,
    read: HashSet<(&'static str, String)>,
    pub warnings: Vec<SourceError>,
}

/// An actor class, with its database and the level that first named it.
pub struct ActorClass<'a> {
    pub class: Class,
    /// Into the library's `databases`.
    pub database: usize,
    pub level: File<'a>,
}

impl<'a> Library<'a> {
    /// Reads the files that `level` names, apart from those that an earlier level has named.
    pub fn include(&mut self, mut reader: Reader<'a>, file: &File<'a>, level: &Level) -> Result<(), SourceError> {
        let differs = |part: &str, first: &File| {
            file.fault(part, format!("{} has it otherwise; make them agree, or bake each level apart", first.name()))
        };
        let (settings, first) = self.settings.get_or_insert((level.settings, file.clone()));
        if *settings != level.settings {
            return Err(differs("settings", first));
        }
        for class in &level.actor_classes {
            let part = format!("class `{}`", class.name);
            let found = reader.find(file, &class.database).map_err(|cause| file.fault(&part, cause))?;
            let name = found.name();
            let database = self.databases.iter().position(|(own, _)| *own == name).unwrap_or(self.databases.len());
            if database == self.databases.len() {
                self.databases.push((name.clone(), reader.database(&found)?));
            }
            let class = Class { database: name, ..class.clone() };
            match self.classes.iter().find(|known| known.class.name == class.name || known.class.id == class.id) {
                Some(known) if known.class == class => {}
                Some(known) => return Err(differs(&part, &known.level)),
                None if self.classes.len() == MAX_CLASSES => {
                    return Err(file.fault(part, format!("there can be {MAX_CLASSES} actor classes at most")));
                }
                None => self.classes.push(ActorClass { class, database, level: file.clone() }),
            }
        }
        let mut unread = |key, reference| {
            let found = reader.find(file, reference).map_err(|cause| file.fault(key, cause))?;
            Ok(self.read.insert((key, found.name())).then_some(found))
        };
        let (helpers, clips) =
            (unread("helpers", &level.helpers)?, level.clips.as_ref().map(|clips| unread("clips", clips)));
        if let Some(helpers) = helpers {
            self.sets.extend(reader.helper_sets(&helpers)?.into_iter().map(|set| (helpers.name(), set)));
        }
        if let Some(clips) = clips.transpose()?.flatten() {
            for (name, summary) in reader.clip_summaries(&clips)? {
                if *self.summaries.entry(name.clone()).or_insert(summary) != summary {
                    return Err(clips.fault(name, "another level's summary has it otherwise; make them agree"));
                }
            }
        }
        for Object { name, helper_set, .. } in &level.objects {
            if !self.placed.contains_key(helper_set) {
                let missing = format!("the helpers' file has no helper set `{helper_set}`");
                self.placed.insert(helper_set.clone(), file.fault(format!("object `{name}`"), missing));
            }
        }
        self.warnings.append(&mut reader.warnings);
        Ok(())
    }

    /// The runtime would refuse an object whose set is not in the bank.
    pub fn missing_sets(&self) -> impl Iterator<Item = SourceError> {
        let known: HashSet<_> = self.sets.iter().map(|(_, set)| &set.name).collect();
        self.placed.iter().filter(move |(name, _)| !known.contains(name)).map(|(_, fault)| fault.clone())
    }
}
