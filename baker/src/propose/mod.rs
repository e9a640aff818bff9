//! Proposes unit files for a folder of art. The art is baked first, so every guess rests on the rigs, names and clips
//! that the unit files will find, with the caller's settings applied.

mod characters;
mod gear;
mod paths;
mod skeleton;
mod takes;
mod text;
mod timing;
mod unit;
mod vocabulary;

use crate::builder::Builder;
use crate::definition::{Definition, UNIT_FILE, is_unit_file};
use crate::options::{Geometry, Options};
use crate::problem::{BakeError, Problem, setting_fault};
use crate::settings::Rules;
use crate::units::{self, ModelFiles, UnitFiles};
use crate::{Baker, inputs, steps::model_file::Looks, steps::write};
use std::collections::{BTreeSet, HashSet};
use std::{path::Path, sync::Arc};
use throng_formats::source::{Files, Place, SourceError, zero_ad};

/// What [`Baker::propose_units`] has made of a folder. Paths count from that folder, and have forward slashes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Proposal {
    /// A unit file for each character that has none.
    pub units: Vec<ProposedUnit>,
    /// The unit files that are there already for the other characters.
    pub kept: Vec<String>,
    /// The model files that are no character, and that no proposed unit names. A copy of another character is one.
    pub unused: Vec<String>,
    /// What a bake of the art with the new unit files warns of.
    pub warnings: Vec<Problem>,
}

/// A unit file that is not yet saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProposedUnit {
    /// The model file that has its body.
    pub model: String,
    /// Where it belongs, which is beside that file.
    pub path: String,
    /// Its TOML, with a comment on each guess.
    pub text: String,
}

impl ProposedUnit {
    /// Saves it in the folder that it was proposed for. The file appears whole or not at all.
    ///
    /// # Errors
    /// Something has that name by now, or the folder cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), BakeError> {
        let path = folder.as_ref().join(&self.path);
        write::create(&path, self.text.as_bytes()).map_err(|error| {
            let message = format!("it cannot be made as a new file: {error}");
            BakeError::new(SourceError::new(path.display().to_string(), Place::File, message))
        })
    }
}

impl Baker {
    /// Guesses a unit file for each character in the one input, which is a folder. It writes nothing, and the files that
    /// it gives are known to bake with the same settings. A later version may guess differently.
    ///
    /// ```no_run
    /// for unit in throng_baker::Baker::new().input("art").propose_units()?.units {
    ///     unit.write("art")?;
    /// }
    /// # Ok::<(), throng_baker::BakeError>(())
    /// ```
    ///
    /// # Errors
    /// There is not exactly one input, it is a single file or a 0 A.D. mod, or its model files do not [bake](Self::bake).
    pub fn propose_units(&self) -> Result<Proposal, BakeError> {
        // Vertices tell which joints a mesh is on. Lower levels of detail would only cost time.
        propose(&Options { geometry: Geometry::Keep, levels: 0, ..self.options.clone() }).map_err(BakeError::new)
    }
}

fn propose(options: &Options) -> Result<Proposal, SourceError> {
    let files = open_folder(options)?;
    let rules = Rules::gather(&options.settings)?;
    let mut builder = Builder::new(options, &rules)?;
    let models = inputs::read_models(&mut builder, &files)?;
    // Every clip's name has the empty text in it.
    builder.strides.want("");
    let model_files = ModelFiles::list(&models).placed(builder.add_models(models, Looks::FromRig)?);
    let mut proposal = guess(&builder, &files, &model_files)?;

    let drafts = proposal.units.iter().map(|unit| (files.display(&unit.path), unit.text.clone())).collect();
    let definitions = proposal.units.iter().map(|unit| Definition { files: files.clone(), path: unit.path.clone() });
    UnitFiles::read(&mut builder, &Vec::from_iter(definitions), &drafts)?.add(
        &mut builder,
        &model_files,
        options.space,
    )?;
    proposal.warnings = builder.into_baked()?.warnings;
    Ok(proposal)
}

fn open_folder(options: &Options) -> Result<Arc<Files>, SourceError> {
    let [input] = &options.inputs[..] else {
        return Err(setting_fault("unit files are proposed for one folder at a time; give exactly one input"));
    };
    match inputs::open(input, options)? {
        (files, Some(file)) => {
            Err(SourceError::new(files.display(&file), Place::File, "it is a file; give the folder that holds it"))
        }
        (files, None) if zero_ad::is_mod(&files) => {
            let message = "it is a 0 A.D. mod, whose templates are its units; give a folder of model files";
            Err(SourceError::new(files.name(), Place::File, message))
        }
        (files, None) => Ok(files),
    }
}

fn guess(builder: &Builder, files: &Files, model_files: &ModelFiles) -> Result<Proposal, SourceError> {
    let (tables, all) = (builder.tables.view(), model_files.in_order());
    let clips = units::named_clips(&tables);
    let characters = characters::find(&tables, &all, &clips, builder.space.is_some_and(|space| space.up == 2));

    let existing = files.list("")?.into_iter().filter(|path| is_unit_file(path));
    let existing = Vec::from_iter(existing.map(|path| (units::model_of(files, &path), path)));
    // In lower case, since some file systems do not tell capitals apart.
    let mut taken = HashSet::<String>::from_iter(existing.iter().map(|(_, path)| path.to_lowercase()));
    let (mut proposal, mut used) = (Proposal::default(), BTreeSet::new());
    for character in &characters {
        let model = character.file.name.as_str();
        let others = character.garments.iter().chain(&character.gear).map(|file| &*file.name);
        let others = others.chain(character.takes.iter().map(|take| take.clip.file));
        used.insert(model);
        // `Knight.glb` gets `knight.unit.toml` or, if another model has that, `knight_2.unit.toml`.
        let path = |number: u32| {
            let ending = if number > 1 { format!("_{number}") } else { String::new() };
            format!("{}{}{ending}{UNIT_FILE}", paths::folder(model), paths::stem(model).to_lowercase())
        };
        // A file that cannot be read may be somebody's unfinished work on this character.
        let is_its = |(own, file): &&(Option<String>, String)| {
            own.as_deref().map_or(file.to_lowercase() == path(1).to_lowercase(), |own| own == model)
        };
        if let Some((_, file)) = existing.iter().find(is_its) {
            proposal.kept.push(file.clone());
            used.extend(others);
        } else if let Some(path) = (1..).map(path).find(|path| taken.insert(path.to_lowercase())) {
            let text = unit::write(character, &|clip| builder.strides.of(clip));
            // A clip's name goes on after its file's.
            used.extend(
                others.filter(|file| text.contains(text::quoted(&paths::relative(model, file)).trim_end_matches('"'))),
            );
            proposal.units.push(ProposedUnit { model: model.into(), path, text });
        }
    }
    proposal.unused = all.iter().map(|file| file.name.clone()).filter(|name| !used.contains(name.as_str())).collect();
    Ok(proposal)
}
