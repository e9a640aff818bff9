//! Reads the caller's inputs, and takes each kind of file to the part of the baker that is for it.

use crate::builder::Builder;
use crate::definition::{Definition, is_unit_file};
use crate::options::{Input, Options};
use crate::problem::setting_fault;
use crate::steps::model_file::{Looks, ModelFile};
use crate::steps::rigid_hierarchy;
use crate::units::{self, ModelFiles, Roster, UnitFiles};
use crate::{graphs, objects, trees};
use glam::DVec3;
use rayon::prelude::*;
use std::{collections::HashSet, ffi::OsStr, sync::Arc};
use throng_formats::source::Files;
use throng_formats::source::scene::{MODEL_EXTENSIONS, Scene, is_model_file};
use throng_formats::source::{Place, SourceError, atr, ozz, x_export, zero_ad};

type Takes = fn(&str) -> bool;
type AddDefinitions = fn(&mut Builder, &[Definition]) -> Result<(), SourceError>;

/// For each kind of definition that can wait for the clips, whether a path is one, and how to bake all those that are.
const DEFINITIONS: [(Takes, AddDefinitions); 2] = [(graphs::takes, graphs::add), (objects::takes, objects::add)];

fn is_definition(path: &str) -> bool {
    atr::is_tree(path) || is_unit_file(path) || DEFINITIONS.iter().any(|(takes, _)| takes(path))
}

pub(crate) fn add_all(builder: &mut Builder, options: &Options) -> Result<(), SourceError> {
    if options.inputs.is_empty() {
        return Err(setting_fault("there is nothing to bake; give a model file, a folder or a mod"));
    }
    let opened = options.inputs.iter().filter_map(|input| builder.excuse(open(input, options)).transpose());
    let opened = opened.collect::<Result<Vec<_>, _>>()?;
    let any_mod = opened.iter().any(|(files, model)| model.is_none() && zero_ad::is_mod(files));
    let is_layer = |(files, model): &Opened| any_mod && model.is_none() && zero_ad::is_mod_layer(files);
    let layers = opened.iter().filter(|input| is_layer(input)).map(|(files, _)| files.clone());
    let mods = any_mod.then(|| Arc::new(Files::layered(layers.collect())));
    let (roster, mod_unit_files) = Roster::pick(mods.as_deref(), options)?;
    let mut found = Found::default();
    mods.iter().try_for_each(|mods| found.read_models(builder, mods, &mod_unit_files))?;
    for (files, model) in opened.iter().filter(|input| !is_layer(input)) {
        let read = match model {
            Some(model) => found.read_models(builder, files, std::slice::from_ref(model)),
            None => found.read_folder(builder, files),
        };
        builder.excuse(read)?;
    }
    let unit_files = UnitFiles::read(builder, &found.definitions, &options.drafts)?;
    found.read_missing(builder, &unit_files.needs)?;
    let definitions = std::mem::take(&mut found.definitions);
    let models = found.assemble(builder)?;
    let those = |takes: Takes| Vec::from_iter(definitions.iter().filter(|definition| takes(&definition.path)).cloned());
    let trees = trees::read(builder, &those(atr::is_tree))?;
    if let Some(mods) = mods.filter(|_| !roster.is_empty()) {
        let added = units::add_mod(builder, &mods, roster, options.space);
        builder.excuse(added)?;
    }
    let listed = ModelFiles::list(&models);
    let model_files = listed.placed(builder.add_models(models, Looks::FromRig)?);
    trees::add(builder, &trees)?;
    DEFINITIONS.iter().try_for_each(|&(takes, add)| add(builder, &those(takes)))?;
    unit_files.add(builder, &model_files, options.space)
}

/// The model files of a folder that is no mod.
pub(crate) fn read_models(builder: &mut Builder, files: &Arc<Files>) -> Result<Vec<ModelFile>, SourceError> {
    let mut found = Found::default();
    found.read_folder(builder, files)?;
    found.assemble(builder)
}

/// An input's files and, if it is a single model file, that file's path among them.
type Opened = (Arc<Files>, Option<String>);

pub(crate) fn open(input: &Input, options: &Options) -> Result<Opened, SourceError> {
    // 0 A.D. hands out its mods as zips that end in `.pyromod`.
    let is_zip = |extension: &OsStr| ["zip", "pyromod"].iter().any(|zip| extension.eq_ignore_ascii_case(zip));
    let share =
        |files: Files| Arc::new(files.allow_outside(options.allow_outside).observed_by(options.observer.clone()));
    match input {
        Input::Memory(files) => Ok((files.clone(), None)),
        Input::Fetched(files, path) => Ok((files.clone(), Some(path.clone()))),
        Input::Path(path) if path.is_dir() || path.extension().is_some_and(is_zip) => {
            Ok((share(Files::open(path)?), None))
        }
        Input::Path(path) => Files::around(path).map(|(files, model)| (share(files), Some(model))),
    }
}

/// What the inputs that are not mods hold. It is all read first, since any file's clips may go to any other's rig.
#[derive(Default)]
struct Found {
    models: Vec<ModelFile>,
    archives: Vec<ozz::Archive>,
    exports: Vec<x_export::Export>,
    definitions: Vec<Definition>,
    /// All of those files, as messages name them.
    seen: HashSet<String>,
}

impl Found {
    /// A folder, a zip or files in memory.
    fn read_folder(&mut self, builder: &mut Builder, files: &Arc<Files>) -> Result<(), SourceError> {
        let mut paths = files.list("")?;
        // An installed mod is a folder that holds a zip.
        let zip = paths.iter().find(|path| path.ends_with(".zip")).map(|zip| format!("; try {}", files.display(zip)));
        paths.retain(|path| is_model_file(path) || is_definition(path));
        if paths.is_empty() {
            let message =
                format!("it is not a 0 A.D. mod, and holds no model file (.{})", MODEL_EXTENSIONS.join(", ."));
            return Err(SourceError::new(files.name(), Place::File, message + &zip.unwrap_or_default()));
        }
        self.read_models(builder, files, &paths)
    }

    /// All the model files. An animation may be in one input and its skeleton in another.
    fn assemble(self, builder: &mut Builder) -> Result<Vec<ModelFile>, SourceError> {
        let Self { mut models, archives, exports, .. } = self;
        let assembled = builder.excuse(ozz::assemble(archives))?;
        models.extend(assembled.into_iter().flatten().map(|(path, scene)| ModelFile::assembled(&path, scene)));
        let assembled = builder.excuse(x_export::assemble(exports))?.into_iter().flatten();
        models.extend(
            assembled.map(|(path, scene)| ModelFile { forward: Some(DVec3::X), ..ModelFile::assembled(&path, scene) }),
        );
        Ok(models)
    }

    /// Reads those of the files that no input has brought.
    fn read_missing(&mut self, builder: &mut Builder, needs: &[Definition]) -> Result<(), SourceError> {
        for Definition { files, path } in needs {
            if !self.seen.contains(&files.display(path)) {
                self.read_models(builder, files, std::slice::from_ref(path))?;
            }
        }
        Ok(())
    }

    fn read_models(&mut self, builder: &mut Builder, files: &Arc<Files>, paths: &[String]) -> Result<(), SourceError> {
        self.seen.extend(paths.iter().map(|path| files.display(path)));
        let (definitions, paths): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_definition(path));
        self.definitions
            .extend(definitions.into_iter().map(|path| Definition { files: files.clone(), path: path.clone() }));
        let (archived, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| ozz::is_archive(path));
        for path in archived {
            let archive = files.read(path).and_then(|bytes| ozz::Archive::read(&files.display(path), path, &bytes));
            self.archives.extend(builder.excuse(archive)?);
        }
        let (exported, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| x_export::is_export(path));
        let read = |path: &String| x_export::Export::load(files, path);
        for export in exported.into_par_iter().map(read).collect::<Vec<_>>() {
            self.exports.extend(builder.excuse(export)?);
        }
        let scenes: Vec<_> = paths.par_iter().map(|path| Scene::read(files, path)).collect();
        for (scene, path) in scenes.into_iter().zip(paths) {
            let Some(scene) = builder.excuse(scene)? else { continue };
            let mut model = ModelFile::new(path, scene);
            rigid_hierarchy::add_joints(&mut model);
            self.models.push(model);
        }
        Ok(())
    }
}
