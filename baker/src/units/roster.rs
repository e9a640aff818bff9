//! Which templates, actors and unit files of a mod are baked.

use crate::definition::{UNIT_FILE, is_unit_file};
use crate::options::Options;
use crate::problem::setting_fault;
use rayon::prelude::*;
use std::collections::BTreeSet;
use throng_formats::source::zero_ad::{ACTORS, Origin, Parents, Reference, TEMPLATES, Template, name_under};
use throng_formats::source::{Files, Place, SourceError, suggest};

/// The folder of a mod that is searched for unit files. Their names so start as those of most templates do.
const UNIT_FILES: &str = "units";

/// A template and its name.
pub(super) type Unit = (String, Template);

/// A template's name, and what came of reading it.
type Entry = (String, Result<Template, SourceError>);

/// The units that are wanted of one mod.
pub(crate) enum Roster {
    /// The templates under `units/` and `gaia/fauna*` that have an actor. In a mod with none, all that have one, apart
    /// from those that only serve as parents.
    All,
    /// Just these, in their files' own spelling.
    Named {
        /// Their names.
        templates: BTreeSet<String>,
        /// Their paths.
        actors: BTreeSet<String>,
    },
}

impl Roster {
    /// What a bake asks of `files`, its mods as one, and the paths of the unit files that it asks for. It is an error to
    /// ask for something where there are no mods.
    pub fn pick(files: Option<&Files>, options: &Options) -> Result<(Self, Vec<String>), SourceError> {
        let mut unit_files = files.map(|files| files.list(UNIT_FILES)).transpose()?.unwrap_or_default();
        unit_files.retain(|path| is_unit_file(path));
        let units = options.units.iter().map(|name| ("unit", name));
        let Some((kind, first)) = units.chain(options.actor_files.iter().map(|name| ("actor", name))).next() else {
            return Ok((Self::All, unit_files));
        };
        let files = files
            .ok_or_else(|| setting_fault(format!("{kind} `{first}` was asked for, but no input is a 0 A.D. mod")))?;
        let means = |name: &str, path: &str| path.eq_ignore_ascii_case(&format!("{}{UNIT_FILE}", name.trim()));
        unit_files.retain(|path| options.units.iter().any(|name| means(name, path)));
        let templates = options.units.iter().filter(|name| !unit_files.iter().any(|path| means(name, path)));
        let roster = Self::Named {
            templates: templates.map(|name| find_template(files, name)).collect::<Result<_, _>>()?,
            actors: options.actor_files.iter().map(|name| find_actor(files, name)).collect::<Result<_, _>>()?,
        };
        Ok((roster, unit_files))
    }

    /// Whether it has no template and no actor, as when only unit files are asked for.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Named { templates, actors } if templates.is_empty() && actors.is_empty())
    }

    /// For each actor that was asked for, its path and a template that names it and says nothing else.
    pub(super) fn plain_actors(&self, files: &Files) -> Vec<Unit> {
        let Self::Named { actors, .. } = self else { return Vec::new() };
        let unit = |path: &String| {
            let (name, origin) = (name_under(ACTORS, path), Origin { file: files.display(path).into(), line: 1 });
            (path.clone(), Template { actors: vec![Reference { name: name.into(), origin }], ..Template::default() })
        };
        actors.iter().map(unit).collect()
    }

    /// In order of name.
    pub(super) fn read(self, files: &Files) -> Result<Vec<Entry>, SourceError> {
        if let Self::Named { templates, .. } = self {
            return Ok(read(files, templates.into_iter().collect()));
        }
        let starts = |name: &str, starts: &[&str]| starts.iter().any(|start| name.to_lowercase().starts_with(start));
        let (usual, mut others): (Vec<_>, Vec<_>) =
            Template::names(files)?.into_iter().partition(|name| starts(name, &["units/", "gaia/fauna"]));
        others.retain(|name| !starts(name, &["template_", "special/", "mixins/"]));
        for names in [usual, others] {
            let mut entries = read(files, names);
            // One with a warning may lack its actor only by a mistyped `parent`, and is reported.
            let is_no_unit = |template: &Template| template.actors.is_empty() && template.warnings.is_empty();
            entries.retain(|(_, template)| !template.as_ref().is_ok_and(is_no_unit));
            if !entries.is_empty() {
                return Ok(entries);
            }
        }
        let message = format!(
            "it has no units: no template under {TEMPLATES} names an actor in VisualActor/Actor; pick actors with --actor-file"
        );
        Err(SourceError::new(files.name(), Place::File, message))
    }
}

fn find_template(files: &Files, name: &str) -> Result<String, SourceError> {
    // `filter|name` lays a filter or a mixin over a template. Reading it checks what is before the bar.
    let (filters, name) = name.split_at(name.rfind('|').map_or(0, |bar| bar + 1));
    match Template::find(files, name)? {
        Some(found) => Ok(format!("{filters}{found}")),
        None => Err(unknown(files, "template", name, Template::names(files)?.iter().map(String::as_str))),
    }
}

fn find_actor(files: &Files, name: &str) -> Result<String, SourceError> {
    let path = format!("{ACTORS}/{}", name_under(ACTORS, name.trim().replace('\\', "/").as_str()));
    match files.find(&path)?.or(files.find(&format!("{path}.xml"))?) {
        Some(found) => Ok(found),
        None => Err(unknown(files, "actor", name, files.list(ACTORS)?.iter().map(|path| name_under(ACTORS, path)))),
    }
}

fn unknown<'a>(files: &Files, kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> SourceError {
    let nearest = suggest(name.trim_end_matches(".xml"), known);
    SourceError::new(files.name(), Place::File, format!("there is no {kind} `{name}`{nearest}"))
}

fn read(files: &Files, names: Vec<String>) -> Vec<Entry> {
    let parents = Parents::default();
    let templates: Vec<_> = names.par_iter().map(|name| Template::read(files, name, &parents)).collect();
    names.into_iter().zip(templates).collect()
}
