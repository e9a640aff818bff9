//! Bakes smart objects: the actor classes and helper sets that levels name. A level's own objects, navmesh and colliders
//! are the game's, and stay out of the bank.

mod axes;
mod combinations;
mod databases;
mod library;
mod measure;
mod motions;

use crate::builder::Builder;
use crate::definition::Definition;
use crate::problem::Rule;
use axes::Axes;
use library::Library;
use throng_formats::bank::{Space, Tables, objects as records};
use throng_formats::source::objects::{File, Level, Reader};
use throng_formats::source::{Place, SourceError};

pub(crate) fn takes(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".level.json")
}

/// Runs once every rig and clip is in the builder.
pub(crate) fn add(builder: &mut Builder, definitions: &[Definition]) -> Result<(), SourceError> {
    let mut library = Library::default();
    let read = definitions.iter().try_for_each(|Definition { files, path }| {
        let file = File { files, path: path.clone() };
        let mut reader = Reader::new(file.clone());
        let level = reader.level(&file)?;
        library.include(reader, &file, &level)
    });
    let added = read.and_then(|()| {
        library.missing_sets().for_each(|fault| builder.warn_as(Rule::BrokenReference, fault));
        write(library, builder, None)
    });
    builder.excuse(added).map(drop)
}

/// Adds one level that is already read, with its clips measured in the bank `art`.
pub(crate) fn add_level<'a>(
    builder: &mut Builder,
    reader: Reader<'a>,
    file: &File<'a>,
    level: &Level,
    art: &Tables,
) -> Result<(), SourceError> {
    let mut library = Library::default();
    library.include(reader, file, level)?;
    write(library, builder, Some(art))
}

/// Writes the library into the bank's tables.
/// The clips are those of `art`, which are only measured, or else the builder's own.
fn write(mut library: Library, builder: &mut Builder, art: Option<&Tables>) -> Result<(), SourceError> {
    let Some((settings, level)) = library.settings.take() else { return Ok(()) };
    let axes = Axes::of(builder.space.unwrap_or(Space::GLTF)).ok_or_else(|| {
        let cause = "smart objects need a right-handed bank with one up axis; bake into the default space";
        SourceError::new(level.name(), Place::File, cause)
    })?;
    let mut warnings = std::mem::take(&mut library.warnings);
    let motions = motions::find(&library, art.unwrap_or(&builder.tables.view()), art.is_none(), axes, &mut warnings);
    builder.warn_all(warnings);
    builder.tables.objects.settings.push(records::Settings {
        navigation: [settings.nav_tolerance_h, settings.nav_tolerance_v].map(|length| axes.length(length)),
        heights: [settings.step_height, settings.body_height].map(|length| axes.length(length)),
        alignment: [axes.length(settings.align_distance), settings.align_angle.to_radians()],
        identity: axes.length(settings.identity_distance),
    });
    databases::write(builder, &library, motions, axes)?;
    combinations::write(builder, &library, axes)
}
