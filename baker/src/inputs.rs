//! From the caller's inputs to scenes.

use crate::Baker;
use crate::builder::{Builder, Naming};
use crate::problem::setting_fault;
use crate::units::{self, Roster};
use rayon::prelude::*;
use std::{ffi::OsStr, path::PathBuf, sync::Arc};
use throng_formats::source::Files;
use throng_formats::source::scene::{MODEL_EXTENSIONS, Scene, is_model_file};
use throng_formats::source::{Place, SourceError, ozz, zero_ad};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Memory(Arc<Files>),
}

pub(crate) fn add_all(builder: &mut Builder, baker: &Baker) -> Result<(), SourceError> {
    if baker.inputs.is_empty() {
        return Err(setting_fault("there is nothing to bake; give a model file, a folder or a mod"));
    }
    let opened = baker.inputs.iter().map(|input| open(input, baker)).collect::<Result<Vec<_>, _>>()?;
    let is_mod = |(files, model): &&Opened| model.is_none() && zero_ad::is_mod(files);
    let mods: Vec<_> = opened.iter().filter(is_mod).map(|(files, _)| &**files).collect();
    let mut rosters = Roster::share_out(&mods, &baker.units)?.into_iter();
    let mut archives = Vec::new();
    for input @ (files, model) in &opened {
        match (model, is_mod(&input).then(|| rosters.next()).flatten()) {
            (Some(model), _) => add_models(builder, files, std::slice::from_ref(model), &mut archives)?,
            (None, Some(roster)) => units::add_mod(builder, files, roster, baker.space)?,
            (None, None) => add_folder(builder, files, &mut archives)?,
        }
    }
    // An ozz animation may be in one input and its skeleton in another.
    for (path, scene) in ozz::assemble(archives)? {
        builder.claim("rig", &path, &scene.file)?;
        builder.expect_clips(scene.takes.len());
        builder.add_scene(scene, Naming::Family(&path))?;
    }
    Ok(())
}

/// An input's files and, if it is a single model file, that file's path among them.
type Opened = (Arc<Files>, Option<String>);

fn open(input: &Input, baker: &Baker) -> Result<Opened, SourceError> {
    // 0 A.D. hands out its mods as zips that end in `.pyromod`.
    let is_zip = |extension: &OsStr| ["zip", "pyromod"].iter().any(|zip| extension.eq_ignore_ascii_case(zip));
    let share = |files: Files| Arc::new(files.allow_outside(baker.allow_outside));
    match input {
        Input::Memory(files) => Ok((files.clone(), None)),
        Input::Path(path) if path.is_dir() || path.extension().is_some_and(is_zip) => {
            Ok((share(Files::open(path)?), None))
        }
        Input::Path(path) => Files::around(path).map(|(files, model)| (share(files), Some(model))),
    }
}

/// A folder, a zip or files in memory that are not a mod.
fn add_folder(builder: &mut Builder, files: &Files, archives: &mut Vec<ozz::Archive>) -> Result<(), SourceError> {
    let mut paths = files.list("")?;
    // An installed mod is a folder that holds a zip.
    let zip = paths.iter().find(|path| path.ends_with(".zip")).map(|zip| format!("; try {}", files.display(zip)));
    paths.retain(|path| is_model_file(path));
    if paths.is_empty() {
        let message = format!("it is not a 0 A.D. mod, and holds no model file (.{})", MODEL_EXTENSIONS.join(", ."));
        return Err(SourceError::new(files.name(), Place::File, message + &zip.unwrap_or_default()));
    }
    add_models(builder, files, &paths, archives)
}

fn add_models(
    builder: &mut Builder,
    files: &Files,
    paths: &[String],
    archives: &mut Vec<ozz::Archive>,
) -> Result<(), SourceError> {
    let (archived, paths): (Vec<_>, Vec<_>) = paths.iter().partition(|path| ozz::is_archive(path));
    for path in archived {
        archives.push(ozz::Archive::read(&files.display(path), path, &files.read(path)?)?);
    }
    let scenes: Vec<_> = paths.par_iter().map(|path| Scene::read(files, path)).collect();
    let scenes = scenes.into_iter().collect::<Result<Vec<_>, _>>()?;
    builder.expect_clips(scenes.iter().map(|scene| scene.takes.len()).sum());
    for (scene, path) in scenes.into_iter().zip(paths) {
        builder.add_scene(scene, Naming::File(path))?;
    }
    Ok(())
}
