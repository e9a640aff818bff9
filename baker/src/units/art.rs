//! Finds and reads the meshes and clips that actors name, in any format.

use crate::problem::suggest;
use rayon::prelude::*;
use std::collections::BTreeMap;
use throng_formats::source::scene::{Binding, Scene, is_model_file};
use throng_formats::source::zero_ad::{Actor, CLIPS, MAX_BINARY_BYTES, MESHES, Pmd, Psa, Reference, name_under};
use throng_formats::source::{Files, SourceError};

/// What an actor names a file for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Mesh,
    Clip,
}

/// One mesh or clip.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// Into [`Art::files`].
    pub file: usize,
    /// Into a model file's meshes or takes, where the mesh after the last is all of them together. Otherwise 0.
    pub part: usize,
}

pub(super) enum Content {
    Mesh(Pmd),
    Clip(Psa),
    Model(Scene),
}

pub(super) struct ArtFile {
    /// In the mod.
    pub path: String,
    /// In the bank.
    pub name: String,
    pub content: Content,
    pub warnings: Vec<SourceError>,
}

pub(super) struct Art {
    /// Each file that could be read, once, in order of path.
    pub files: Vec<ArtFile>,
    /// What each name means, or why it means nothing.
    items: BTreeMap<(Role, String), Result<Item, String>>,
}

/// The meshes and clips that an actor names, in all of its variants.
pub(super) fn references(actor: &Actor) -> impl Iterator<Item = (Role, &Reference)> {
    actor.variants().flat_map(|variant| {
        let clips = variant.animations.iter().filter_map(|animation| Some((Role::Clip, animation.clip.as_ref()?)));
        variant.mesh.iter().map(|mesh| (Role::Mesh, mesh)).chain(clips)
    })
}

impl Art {
    pub(super) fn read<'a>(files: &Files, actors: impl Iterator<Item = &'a Actor>) -> Self {
        let named: BTreeMap<_, _> = actors.flat_map(references).map(|(role, to)| ((role, &to.name), to)).collect();
        let located: Vec<_> = named.par_iter().map(|(&(role, _), &to)| (role, to, locate(files, role, to))).collect();
        let mut wanted = BTreeMap::new();
        for (role, location) in located.iter().filter_map(|(role, _, location)| Some((*role, location.as_ref().ok()?)))
        {
            wanted.entry(&location.path).or_insert((role, location));
        }
        let read: Vec<_> =
            wanted.par_iter().map(|(_, &(role, location))| ArtFile::read(files, role, location)).collect();

        let (mut art, mut places) = (Self { files: Vec::new(), items: BTreeMap::new() }, BTreeMap::new());
        for (path, file) in wanted.into_keys().zip(read) {
            places.insert(path, file.map(|file| art.files.push(file)).map(|()| art.files.len() - 1));
        }
        for (role, to, location) in &located {
            let item = location.as_ref().map_err(|error| error.message.clone()).and_then(|location| {
                let file = *places[&location.path].as_ref().map_err(SourceError::to_string)?;
                Ok(Item { file, part: art.files[file].part(*role, location.part)? })
            });
            art.items.insert((*role, to.name.clone()), item);
        }
        art
    }

    /// What a reference means, if it is one of the actors' that were given to [`Self::read`].
    pub(super) fn find(&self, role: Role, reference: &Reference) -> Result<Item, SourceError> {
        self.items[&(role, reference.name.clone())].clone().map_err(|fault| reference.origin.error(fault))
    }
}

struct Location<'a> {
    path: String,
    name: String,
    /// What follows the `#` after a model file's name.
    part: Option<&'a str>,
}

fn locate<'a>(files: &Files, role: Role, reference: &'a Reference) -> Result<Location<'a>, SourceError> {
    let name = reference.name.as_str();
    let mut splits = name.match_indices('#').map(|(at, _)| (&name[..at], Some(&name[at + 1..]))).chain([(name, None)]);
    if let Some((file, part)) = splits.find(|(file, _)| is_model_file(file)) {
        return locate_model(files, role, reference, file).map(|(path, name)| Location { path, name, part });
    }
    let (folder, format) = if role == Role::Mesh { (MESHES, ".pmd") } else { (CLIPS, ".psa") };
    let (stem, extension) =
        name.split_at(name.rfind('.').filter(|&dot| !name[dot..].contains('/')).unwrap_or(name.len()));
    let cached = format!(".dae.cached{format}");
    let paths = [format!("{folder}/{stem}{cached}"), format!("{folder}/{stem}{format}")];
    let path = reference.find_among(files, &paths).map_err(|missing| match reference.find_in(files, folder) {
        Ok(source) if matches!(files.find(&paths[0]), Ok(None)) => reference.origin.error(format!(
            "{source} is in a format that is not read; have the game's archive builder make {}, or export it as .glb",
            paths[0]
        )),
        _ => missing,
    })?;
    // The name has the file's own spelling, so that it is the same however the actors spell it.
    let found = name_under(folder, &path);
    let ending = if found.to_lowercase().ends_with(&cached) { cached.len() } else { format.len() };
    let stem = found.get(..found.len().saturating_sub(ending)).unwrap_or(found);
    Ok(Location { name: format!("{stem}{}", extension.to_lowercase()), path, part: None })
}

/// A model file holds both meshes and clips, so it may lie in either folder. Gives its path and its name.
fn locate_model(files: &Files, role: Role, reference: &Reference, file: &str) -> Result<(String, String), SourceError> {
    let paths = [MESHES, CLIPS].map(|folder| format!("{folder}/{file}"));
    let first = reference.find_among(files, &paths)?;
    // Where both folders have it, a mere copy must not become a second rig, which the first's mesh would not fit.
    if role == Role::Clip
        && let Ok(own) = reference.find_among(files, &paths[1..])
        && own != first
        && files.read(&own)? != files.read(&first)?
    {
        return Ok((own.clone(), own));
    }
    let name = name_under(CLIPS, name_under(MESHES, &first)).into();
    Ok((first, name))
}

impl ArtFile {
    fn read(files: &Files, role: Role, Location { path, name, .. }: &Location) -> Result<Self, SourceError> {
        let (shown, mut warnings) = (files.display(path), Vec::new());
        let bytes = || files.read_at_most(path, MAX_BINARY_BYTES);
        let content = match role {
            _ if is_model_file(path) => Content::Model(Scene::read(files, path)?),
            Role::Mesh => Content::Mesh(Pmd::read(&shown, &bytes()?, &mut warnings)?),
            Role::Clip => Content::Clip(Psa::read(&shown, &bytes()?, &mut warnings)?),
        };
        Ok(Self { path: path.clone(), name: name.clone(), content, warnings })
    }

    fn part(&self, role: Role, wanted: Option<&str>) -> Result<usize, String> {
        let (Content::Model(scene), file) = (&self.content, &self.name) else { return Ok(0) };
        let (kind, names): (_, Vec<&str>) = match role {
            Role::Mesh => ("mesh", scene.meshes.iter().map(|mesh| &*mesh.name).collect()),
            Role::Clip if scene.joints.is_empty() => ("take", Vec::new()),
            Role::Clip => ("take", scene.takes.iter().map(|take| &*take.name).collect()),
        };
        // A rigid mesh of a rig follows a node, which as a model it can only do through a skin.
        let follows_a_node = || !scene.joints.is_empty() && matches!(scene.meshes[0].binding, Binding::Rigid { .. });
        match (wanted, &names[..]) {
            (_, []) => Err(format!("{file} has no {kind}")),
            (Some(wanted), _) => names
                .iter()
                .position(|name| *name == wanted)
                .ok_or_else(|| format!("{file} has no {kind} `{wanted}`{}", suggest(wanted, names.iter().copied()))),
            (None, [_]) if role == Role::Clip || !follows_a_node() => Ok(0),
            (None, _) if role == Role::Mesh => Ok(names.len()),
            (None, [first, ..]) => Err(format!("{file} has {} takes; name one, as in {file}#{first}", names.len())),
        }
    }
}
