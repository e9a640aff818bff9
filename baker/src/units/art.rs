//! Finds and reads the meshes and clips that actors name, in any format.

use crate::steps::rigid_hierarchy::is_rigid_hierarchy;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use throng_formats::source::scene::{Binding, Scene, is_model_file, split_full_name};
use throng_formats::source::zero_ad::{
    Actor, CLIPS, Converted, Converter, MAX_BINARY_BYTES, MESHES, Pmd, Psa, Reference, Skeletons, name_under,
};
use throng_formats::source::{Files, SourceError, suggest};

/// The ending of a COLLADA source.
const SOURCE: &str = ".dae";

/// What an actor names a file for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// For each role, what each name means, or why it means nothing.
    items: [HashMap<String, Result<Item, String>>; 2],
    pub skeletons: Skeletons,
    /// What is wrong with the skeleton files, which matters only if there is art in the game's own form.
    pub skeleton_warnings: Vec<SourceError>,
}

/// The meshes and clips that an actor names, in all of its variants.
pub(super) fn references(actor: &Actor) -> impl Iterator<Item = (Role, &Reference)> {
    actor.variants().flat_map(|variant| {
        let clips = variant.animations.iter().filter_map(|animation| Some((Role::Clip, animation.clip.as_ref()?)));
        variant.mesh.iter().map(|mesh| (Role::Mesh, mesh)).chain(clips)
    })
}

impl Art {
    pub(super) fn read<'a>(files: &Files, actors: impl Iterator<Item = &'a Actor>) -> Result<Self, SourceError> {
        let mut skeleton_warnings = Vec::new();
        let skeletons = Skeletons::read(files, &mut skeleton_warnings)?;
        // Few of the references are distinct, so they are sifted before they are sorted.
        let named: HashMap<_, _> = actors.flat_map(references).map(|(role, to)| ((role, &to.name), to)).collect();
        let named = BTreeMap::from_iter(named);
        let located = named.par_iter().map(|(&(role, name), &to)| {
            // The game cannot play a file without a skin, so one that is also named as a clip is not meant for it.
            let takes_rigid_meshes = skeletons.maps_sources() && !named.contains_key(&(Role::Clip, name));
            (role, to, locate(files, Converter { skeletons: &skeletons, takes_rigid_meshes }, role, to))
        });
        let (mut wanted, mut keys) = (BTreeMap::new(), Vec::new());
        for (role, to, location) in located.collect::<Vec<_>>() {
            let key = location.map(|location| {
                // One source may be converted to both a mesh and a clip and, where a part is named, read as a model file.
                let (key, part) =
                    ((location.path.clone(), location.converted.is_some().then_some(role)), location.part);
                wanted.entry(key.clone()).or_insert((role, location));
                (key, part)
            });
            keys.push((role, to, key));
        }
        let read = wanted.into_par_iter().map(|(key, (role, location))| (key, ArtFile::read(files, role, location)));

        let mut art = Self { files: Vec::new(), items: Default::default(), skeletons, skeleton_warnings };
        let mut places = BTreeMap::new();
        for (key, file) in read.collect::<Vec<_>>() {
            places.insert(key, file.map(|file| art.files.push(file)).map(|()| art.files.len() - 1));
        }
        for (role, to, key) in keys {
            let here = |error: SourceError| {
                if error == to.origin.error(&error.message) { error.message } else { error.to_string() }
            };
            let item = key.map_err(here).and_then(|(key, part)| {
                let file = *places[&key].as_ref().map_err(SourceError::to_string)?;
                Ok(Item { file, part: art.files[file].part(role, part)? })
            });
            art.items[role as usize].insert(to.name.clone(), item);
        }
        Ok(art)
    }

    /// What a reference means, if it is one of the actors' that were given to [`Self::read`].
    pub(super) fn find(&self, role: Role, reference: &Reference) -> Result<Item, SourceError> {
        self.items[role as usize][&reference.name].clone().map_err(|fault| reference.origin.error(fault))
    }
}

#[derive(Default)]
struct Location<'a> {
    path: String,
    name: String,
    /// What follows the `#` after a model file's name.
    part: Option<&'a str>,
    /// Only converting a COLLADA source tells whether it is one of the game's, so that is done already.
    converted: Option<Content>,
    warnings: Vec<SourceError>,
}

fn is_collada(file: &str) -> bool {
    file.to_lowercase().ends_with(SOURCE)
}

fn locate<'a>(
    files: &Files,
    converter: Converter,
    role: Role,
    reference: &'a Reference,
) -> Result<Location<'a>, SourceError> {
    let name = reference.name.as_str();
    let as_model = |file: &str, part| {
        locate_model(files, role, reference, file).map(|(path, name)| Location {
            path,
            name,
            part,
            ..Location::default()
        })
    };
    let whole_file = (is_model_file(name) && !is_collada(name)).then_some((name, None));
    if let Some((file, part)) = split_full_name(name).map(|(file, part)| (file, Some(part))).or(whole_file) {
        return as_model(file, part);
    }
    let (folder, format) = if role == Role::Mesh { (MESHES, ".pmd") } else { (CLIPS, ".psa") };
    let (stem, extension) =
        name.split_at(name.rfind('.').filter(|&dot| !name[dot..].contains('/')).unwrap_or(name.len()));

    // A file in the reference's own letter case wins, then the latest mod's, and then the earliest of these endings.
    let endings = [SOURCE.into(), format!("{SOURCE}.cached{format}"), format.into()];
    let paths = endings.each_ref().map(|ending: &String| format!("{folder}/{stem}{ending}"));
    let mut found = Vec::new();
    for (ending, path) in endings.iter().zip(&paths) {
        if !matches!(files.find(path), Ok(None)) {
            let path = reference.find_among(files, std::slice::from_ref(path))?;
            // The name has the file's own spelling, so that it is the same however the actors spell it.
            let own = name_under(folder, &path);
            let name = own.get(..own.len().saturating_sub(ending.len())).unwrap_or(own).to_owned();
            found.push(Location { name: name + &extension.to_lowercase(), path, ..Location::default() });
        }
    }
    let is_exact = |location: &Location| location.name.starts_with(stem);
    found.sort_by_key(|location| std::cmp::Reverse((is_exact(location), files.layer_of(&location.path))));
    let mut found = found.into_iter();
    let Some(mut best) = found.next() else {
        let missing = || reference.origin.error(format!("{name} is missing: there is no {}", paths.join(" or ")));
        return is_collada(name).then(|| as_model(name, None).ok()).flatten().ok_or_else(missing);
    };
    if !is_collada(&best.path) {
        return Ok(best);
    }
    let cached = found.next();
    let converter = Converter { takes_rigid_meshes: converter.takes_rigid_meshes || cached.is_some(), ..converter };
    let (shown, bytes) = (files.display(&best.path), files.read(&best.path)?);
    let converted = match role {
        Role::Mesh => converter.mesh(&shown, &bytes, &mut best.warnings)?.map(Content::Mesh),
        Role::Clip => converter.clip(&shown, &bytes, &mut best.warnings)?.map(Content::Clip),
    };
    let mut warnings = converter.skeletons.mapping_faults.clone();
    match converted {
        Converted::Done(content) => {
            Ok(Location { converted: Some(content), warnings: [warnings, best.warnings].concat(), ..best })
        }
        Converted::Foreign(cause) => {
            let instead = cached.as_ref().map_or("it is read as a model file of its own".into(), |cached| {
                format!("{} is baked instead", cached.path)
            });
            let warning = SourceError { message: format!("{}, so {instead}", cause.message), ..cause };
            warnings.extend((cached.is_some() || converter.skeletons.maps_sources()).then_some(warning));
            let location = cached.map_or_else(|| as_model(&format!("{stem}{SOURCE}"), None), Ok)?;
            Ok(Location { warnings, ..location })
        }
    }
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
    fn read(files: &Files, role: Role, location: Location) -> Result<Self, SourceError> {
        let Location { path, name, converted, mut warnings, .. } = location;
        let (shown, bytes) = (files.display(&path), || files.read_at_most(&path, MAX_BINARY_BYTES));
        let content = match (converted, role) {
            (Some(content), _) => content,
            _ if is_model_file(&path) => Content::Model(Scene::read(files, &path)?),
            (None, Role::Mesh) => Content::Mesh(Pmd::read(&shown, &bytes()?, &mut warnings)?),
            (None, Role::Clip) => Content::Clip(Psa::read(&shown, &bytes()?, &mut warnings)?),
        };
        Ok(Self { path, name, content, warnings })
    }

    fn part(&self, role: Role, wanted: Option<&str>) -> Result<usize, String> {
        let (Content::Model(scene), file) = (&self.content, &self.name) else { return Ok(0) };
        let (kind, names): (_, Vec<&str>) = match role {
            Role::Mesh => ("mesh", scene.meshes.iter().map(|mesh| &*mesh.name).collect()),
            Role::Clip if scene.joints.is_empty() => ("take", Vec::new()),
            Role::Clip => ("take", scene.takes.iter().map(|take| &*take.name).collect()),
        };
        // A rigid mesh of a rig follows a node, which as a model it can only do through a skin.
        let follows_a_node = || {
            (!scene.joints.is_empty() || is_rigid_hierarchy(scene))
                && matches!(scene.meshes[0].binding, Binding::Rigid { .. })
        };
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
