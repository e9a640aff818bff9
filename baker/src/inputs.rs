//! From the caller's inputs to scenes.

use crate::Baker;
use crate::builder::{Builder, Naming};
use crate::problem::setting_fault;
use rayon::prelude::*;
use std::{path::PathBuf, sync::Arc};
use throng_formats::source::Files;
use throng_formats::source::scene::{MODEL_EXTENSIONS, Scene, is_model_file};
use throng_formats::source::{Place, SourceError};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Memory(Arc<Files>),
}

pub(crate) fn add_all(builder: &mut Builder, baker: &Baker) -> Result<(), SourceError> {
    if baker.inputs.is_empty() {
        return Err(setting_fault("there is nothing to bake; give a model file, a folder or a mod"));
    }
    for input in &baker.inputs {
        match input {
            Input::Memory(files) => add_folder(builder, files)?,
            Input::Path(path) if path.is_dir() || path.extension().is_some_and(|e| e.eq_ignore_ascii_case("zip")) => {
                add_folder(builder, &Files::open(path)?)?;
            }
            Input::Path(path) => {
                let (files, name) = Files::around(path)?;
                add_models(builder, &files, &[name])?;
            }
        }
    }
    match baker.units.first() {
        Some(unit) if builder.tables.units.is_empty() => {
            Err(setting_fault(format!("unit `{unit}` was asked for, but no input is a 0 A.D. mod")))
        }
        _ => Ok(()),
    }
}

/// Every input that holds several files comes through here: a folder, a zip or files in memory.
fn add_folder(builder: &mut Builder, files: &Files) -> Result<(), SourceError> {
    let mut paths = files.list("")?;
    paths.retain(|path| is_model_file(path));
    if paths.is_empty() {
        let message = format!("it is not a 0 A.D. mod, and holds no model file (.{})", MODEL_EXTENSIONS.join(", ."));
        return Err(SourceError::new(files.name(), Place::File, message));
    }
    add_models(builder, files, &paths)
}

fn add_models(builder: &mut Builder, files: &Files, paths: &[String]) -> Result<(), SourceError> {
    let scenes: Vec<_> = paths.par_iter().map(|path| Scene::read(files, path)).collect();
    let scenes = scenes.into_iter().collect::<Result<Vec<_>, _>>()?;
    builder.expect_clips(scenes.iter().map(|scene| scene.takes.len()).sum());
    for (scene, path) in scenes.into_iter().zip(paths) {
        builder.add_scene(scene, Naming::File(path))?;
    }
    Ok(())
}
