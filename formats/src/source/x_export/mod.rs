//! XMODEL_EXPORT, XANIM_EXPORT and NT_EXPORT. None names another, so they are read one by one and then put together.
//! In all of them +X is the actor's forward.

mod animation;
mod lines;
mod model;

use super::nearness::{Folder, stem};
use super::scene::{Images, Scene, Take, extension};
use super::{Files, Place, SourceError, text};
use animation::{Animation, Notes};
use lines::Lines;
use model::Model;
use std::cmp::Reverse;
use std::collections::HashMap;

/// One file of any of the three kinds.
#[derive(Clone, Debug)]
pub struct Export {
    file: String,
    path: String,
    folder: Folder,
    contents: Contents,
    warnings: Vec<SourceError>,
}

#[derive(Clone, Debug)]
enum Contents {
    Model(Model),
    Animation(Animation),
    Notes(Notes),
}

/// Whether a path ends like one of the three.
pub fn is_export(path: &str) -> bool {
    ["xmodel_export", "xanim_export", "nt_export"].contains(&extension(path).as_str())
}

/// Reads a file that comes without others, which must be a model.
pub(super) fn read(file: &str, bytes: &[u8]) -> Result<Scene, SourceError> {
    let mut scene = assemble(vec![Export::read(file, file, bytes)?])?.remove(0).1;
    scene.meshes.iter_mut().for_each(|mesh| mesh.name = stem(file).into());
    Ok(scene)
}

impl Export {
    /// Reads the file at `path`, and the images that it names among `files`.
    pub fn load(files: &Files, path: &str) -> Result<Self, SourceError> {
        let file = files.display(path);
        Self::parse(&file, path, &files.read(path)?, Images::new(&file, path, Some(files)))
    }

    /// `file` is its name in messages and tells where it lies. `path` is its name in the bank. Its images get only their
    /// names.
    pub fn read(file: &str, path: &str, bytes: &[u8]) -> Result<Self, SourceError> {
        Self::parse(file, path, bytes, Images::new(file, path, None))
    }

    fn parse(file: &str, path: &str, bytes: &[u8], images: Images) -> Result<Self, SourceError> {
        let text = text::decode(file, bytes)?;
        let lines = &mut Lines::new(file, &text);
        let contents = match extension(path).as_str() {
            "xmodel_export" => Contents::Model(model::read(lines, file, full_name(path), images)?),
            "xanim_export" => Contents::Animation(Animation::read(lines, file)?),
            _ => Contents::Notes(Notes::read(lines, file)?),
        };
        if !lines.at_end() {
            return Err(lines.unexpected("nothing more, by the counts above"));
        }
        Ok(Self {
            file: file.into(),
            path: path.into(),
            folder: Folder::of(file),
            contents,
            warnings: lines.warnings(),
        })
    }

    fn fault(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(&self.file, Place::File, message)
    }
}

fn full_name(path: &str) -> String {
    format!("{path}#{}", stem(path))
}

/// A scene for each model, with that model's path. Its takes and its mesh have their full names, `PATH#STEM`. The order
/// of `exports` makes no difference.
///
/// An animation goes to the model that has the most of its parts, then to the nearest, then to the one with the fewest
/// bones. It gets the notes of the nearest NT_EXPORT with its stem.
///
/// # Errors
/// An animation has no model, or there are only notes.
pub fn assemble(mut exports: Vec<Export>) -> Result<Vec<(String, Scene)>, SourceError> {
    exports.sort_by(|a, b| (&a.path, &a.file).cmp(&(&b.path, &b.file)));
    let (mut models, mut animations, mut notes) = (Vec::new(), Vec::new(), HashMap::<_, Vec<_>>::new());
    for (place, export) in exports.iter().enumerate() {
        match &export.contents {
            Contents::Model(model) => models.push((export, model)),
            Contents::Animation(animation) => animations.push((export, animation)),
            Contents::Notes(own) => notes.entry(stem(&export.path).to_lowercase()).or_default().push((place, own)),
        }
    }
    let mut scenes: Vec<_> = models.iter().map(|(export, model)| (export.path.clone(), model.scene.clone())).collect();
    for ((export, _), (_, scene)) in models.iter().zip(&mut scenes) {
        scene.warnings.extend_from_slice(&export.warnings);
    }
    let mut unused: Vec<bool> = exports.iter().map(|export| matches!(export.contents, Contents::Notes(_))).collect();
    for (export, animation) in animations {
        let rank = |(at, (other, model)): (usize, &(&Export, &Model))| {
            let shared = animation.parts.iter().filter(|part| model.named.contains_key(*part)).count();
            let rank = (Reverse(shared), export.folder.distance(&other.folder), model.bind.len());
            (shared > 0 || animation.parts.is_empty()).then_some((rank, at))
        };
        let mut ranks: Vec<_> = models.iter().enumerate().filter_map(rank).collect();
        ranks.sort();
        let lonely = "no XMODEL_EXPORT among the inputs has any of its parts; bake it together with its model's file";
        let &(best, at) = ranks.first().ok_or_else(|| export.fault(lonely))?;
        let ((home, model), scene) = (models[at], &mut scenes[at].1);
        let mut equals = ranks.iter().take_while(|(rank, _)| *rank == best).map(|&(_, other)| models[other]);
        if let Some((other, _)) = equals.find(|(_, other)| other.scene.nodes != model.scene.nodes) {
            let cure = "put each model in one folder with its own";
            scene.warnings.push(home.fault(format!("it gets animations that fit {} as well; {cure}", other.file)));
        }
        let beside = notes.get(&stem(&export.path).to_lowercase()).into_iter().flatten();
        let beside = beside.min_by_key(|(place, _)| export.folder.distance(&exports[*place].folder));
        beside.iter().for_each(|(place, _)| unused[*place] = false);
        scene.warnings.extend_from_slice(&export.warnings);
        let take = animation.take(model, beside.map(|&(_, notes)| notes), &mut scene.warnings);
        scene.takes.push(Take { name: full_name(&export.path), ..take });
    }
    for (export, _) in exports.iter().zip(unused).filter(|(_, unused)| *unused) {
        let fault = export.fault("it belongs to no clip; bake it together with the XANIM_EXPORT of the same name");
        scenes.first_mut().ok_or(fault.clone())?.1.warnings.push(fault);
    }
    Ok(scenes)
}
