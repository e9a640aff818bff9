//! Which templates of a mod are baked.

use crate::problem::setting_fault;
use rayon::prelude::*;
use std::collections::BTreeSet;
use throng_formats::nearest_name;
use throng_formats::source::zero_ad::{TEMPLATES, Template};
use throng_formats::source::{Files, Place, SourceError};

/// A template's name, and what came of reading it.
type Entry = (String, Result<Template, SourceError>);

/// The units that are wanted of one mod.
pub(crate) enum Roster {
    /// The templates under `units/` and `gaia/fauna*` that have an actor. In a mod with none, all that have one, apart
    /// from those that only serve as parents.
    All,
    /// These, in their files' own spelling.
    Named(BTreeSet<String>),
}

impl Roster {
    /// One for each mod. Each of the `wanted` templates comes from the first mod that has it.
    pub fn share_out(mods: &[&Files], wanted: &[String]) -> Result<Vec<Self>, SourceError> {
        let mut named = vec![BTreeSet::new(); mods.len()];
        'wanted: for name in wanted {
            // `filter|name` lays a filter or a mixin over a template. Reading it checks what is before the bar.
            let (filters, name) = name.split_at(name.rfind('|').map_or(0, |bar| bar + 1));
            for (files, named) in mods.iter().zip(&mut named) {
                if let Some(found) = Template::find(files, name)? {
                    named.insert(format!("{filters}{found}"));
                    continue 'wanted;
                }
            }
            return Err(unknown(mods, name));
        }
        Ok(named.into_iter().map(|names| if wanted.is_empty() { Self::All } else { Self::Named(names) }).collect())
    }

    /// In order of name.
    pub(super) fn read(self, files: &Files) -> Result<Vec<Entry>, SourceError> {
        if let Self::Named(names) = self {
            return Ok(read(files, names.into_iter().collect()));
        }
        let starts = |name: &str, starts: &[&str]| starts.iter().any(|start| name.to_lowercase().starts_with(start));
        let (usual, mut others): (Vec<_>, Vec<_>) =
            Template::names(files)?.into_iter().partition(|name| starts(name, &["units/", "gaia/fauna"]));
        others.retain(|name| !starts(name, &["template_", "special/", "mixins/"]));
        for names in [usual, others] {
            let mut entries = read(files, names);
            entries.retain(|(_, template)| !template.as_ref().is_ok_and(|template| template.actors.is_empty()));
            if !entries.is_empty() {
                return Ok(entries);
            }
        }
        let message = format!("it has no units: no template under {TEMPLATES} names an actor in VisualActor/Actor");
        Err(SourceError::new(files.name(), Place::File, message))
    }
}

fn unknown(mods: &[&Files], name: &str) -> SourceError {
    let Some(first) = mods.first() else {
        return setting_fault(format!("unit `{name}` was asked for, but no input is a 0 A.D. mod"));
    };
    let known: Vec<_> = mods.iter().flat_map(|files| Template::names(files).unwrap_or_default()).collect();
    let nearest = nearest_name(name.trim_end_matches(".xml"), known.iter().map(String::as_str));
    let nearest = nearest.map_or_else(String::new, |nearest| format!("; the nearest is `{nearest}`"));
    SourceError::new(first.name(), Place::File, format!("there is no template `{name}`{nearest}"))
}

fn read(files: &Files, names: Vec<String>) -> Vec<Entry> {
    let templates: Vec<_> = names.par_iter().map(|name| Template::read(files, name)).collect();
    names.into_iter().zip(templates).collect()
}
