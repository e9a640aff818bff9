//! Groups a mod's art into scenes, one for each rig, and adds them to the bank.

use super::art::{Art, ArtFile, Content, Item, Role, references};
use super::family::Family;
use super::whole_file;
use crate::builder::Builder;
use crate::steps::rigid_hierarchy::is_rigid_hierarchy;
use crate::steps::{
    face_outwards::face_outwards,
    model_file::{Looks, ModelFile},
};
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::source::scene::Scene;
use throng_formats::source::zero_ad::Actor;
use throng_formats::source::{Files, SourceError};

/// Where in the bank each mesh and clip went.
#[derive(Default)]
pub(super) struct Placed {
    /// By role, file and part.
    indices: BTreeMap<(Role, usize, usize), u32>,
    /// The meshes that have a skin only so that their rigid parts can follow their nodes.
    pub rigid_hierarchies: BTreeSet<u32>,
}

impl Placed {
    /// Into the bank's meshes or clips. A take has no clip if the settings leave its file without a rig.
    pub(super) fn index(&self, role: Role, item: Item) -> Option<u32> {
        self.indices.get(&(role, item.file, item.part)).copied()
    }
}

/// Takes the files out of `art`, and frees each as soon as it is baked.
pub(super) fn add(
    builder: &mut Builder,
    files: &Files,
    art: &mut Art,
    actors: &BTreeMap<&str, &Actor>,
) -> Result<Placed, SourceError> {
    let (mut leaders, mut used) = (Leaders((0..art.files.len()).collect()), BTreeSet::new());
    for actor in actors.values() {
        let items = references(actor).filter_map(|(role, to)| Some((role, art.find(role, to).ok()?)));
        let items: BTreeSet<_> = items.map(|(role, item)| (item.file, role, item.part)).collect();
        leaders.join_fitting(items.iter().map(|&(file, ..)| (file, &art.files[file].content)));
        used.extend(items);
    }

    let (mut families, mut models) = (BTreeMap::<_, Members>::new(), BTreeMap::<_, (Vec<_>, Vec<_>)>::new());
    let mut hierarchies = Vec::new();
    for (index, file) in std::mem::take(&mut art.files).into_iter().enumerate() {
        if used.range((index, Role::Mesh, 0)..(index + 1, Role::Mesh, 0)).next().is_none() {
            continue;
        }
        let ArtFile { path, name, content, warnings } = file;
        builder.warn_all(warnings);
        match content {
            Content::Model(scene) => {
                let whole = used.contains(&(index, Role::Mesh, scene.meshes.len()));
                let is_for_clips = used.range((index, Role::Mesh, 0)..(index, Role::Clip, 0)).next().is_none();
                let is_joined_on_a_rig = whole && is_rigid_hierarchy(&scene);
                if is_joined_on_a_rig {
                    let rigged = whole_file::on_a_rig(&name, scene.clone());
                    hierarchies.push((Item { file: index, part: scene.meshes.len() }, rigged));
                }
                let model = ModelFile { is_for_clips, ..model(scene, &name, whole && !is_joined_on_a_rig) };
                models.entry(leaders.of(index)).or_default().extend([(index, model)]);
            }
            Content::Mesh(mesh) => {
                let members = families.entry(leaders.of(index)).or_default();
                members.meshes.push((index, path));
                members.family.meshes.push((name, mesh));
            }
            Content::Clip(clip) => {
                builder.expect_clips(1);
                let members = families.entry(leaders.of(index)).or_default();
                members.clips.push((index, path));
                members.family.clips.push((name, clip));
            }
        }
    }

    let mut placed = Placed::default();
    if !families.is_empty() {
        builder.warn_all(art.skeleton_warnings.drain(..));
    }
    for Members { family, meshes, clips } in families.into_values() {
        let name = family.meshes.first().map_or_else(|| &family.clips[0].0, |(name, _)| name).clone();
        let (_, path) = meshes.first().unwrap_or_else(|| &clips[0]);
        let (scene, takes) = family.into_scene(files.display(path), &art.skeletons.standard);
        let added = builder.add_family(scene, takes, &name)?;
        placed.indices.extend(meshes.iter().map(|&(file, _)| (Role::Mesh, file, 0)).zip(added.meshes));
        placed.indices.extend(clips.iter().map(|&(file, _)| (Role::Clip, file, 0)).zip(added.clips));
    }
    for (files, models) in models.into_values() {
        for (file, added) in files.into_iter().zip(builder.add_models(models, Looks::FromActors)?) {
            placed.indices.extend((0..).map(|part| (Role::Mesh, file, part)).zip(added.meshes));
            placed.indices.extend((0..).map(|part| (Role::Clip, file, part)).zip(added.clips));
        }
    }
    for (Item { file, part }, model) in hierarchies {
        let mesh = builder.add_models(vec![model], Looks::FromActors)?[0].meshes[0];
        placed.indices.insert((Role::Mesh, file, part), mesh);
        placed.rigid_hierarchies.insert(mesh);
    }
    Ok(placed)
}

/// `whole` asks for one more mesh, made of all the others.
fn model(mut scene: Scene, name: &str, whole: bool) -> ModelFile {
    let parts = scene.meshes.len();
    if whole {
        face_outwards(&mut scene);
        whole_file::append(&mut scene);
    }
    // An actor of the rig would otherwise draw everything twice.
    ModelFile { drawn: if whole { vec![parts] } else { (0..parts).collect() }, ..ModelFile::new(name, scene) }
}

/// A family, and the place and path of each of its files.
#[derive(Default)]
struct Members {
    family: Family,
    meshes: Vec<(usize, String)>,
    clips: Vec<(usize, String)>,
}

/// For each file, an earlier file of its family, or itself if it is the first.
struct Leaders(Vec<usize>);

impl Leaders {
    fn of(&mut self, mut file: usize) -> usize {
        while self.0[file] != file {
            self.0[file] = self.0[self.0[file]];
            file = self.0[file];
        }
        file
    }

    /// Joins those of one actor's meshes and clips that could be shown together.
    fn join_fitting<'a>(&mut self, files: impl Iterator<Item = (usize, &'a Content)>) {
        let mut by_bones = BTreeMap::<usize, [Vec<usize>; 2]>::new();
        for (file, content) in files {
            match content {
                Content::Mesh(mesh) => by_bones.entry(mesh.bind_pose.len()).or_default()[0].push(file),
                Content::Clip(clip) => by_bones.entry(clip.bones).or_default()[1].push(file),
                // Their joints' names decide which of an actor's model files share a rig.
                Content::Model(_) => {
                    by_bones.entry(usize::MAX).or_default().iter_mut().for_each(|kind| kind.push(file))
                }
            }
        }
        for [meshes, clips] in by_bones.values().filter(|kinds| kinds.iter().all(|files| !files.is_empty())) {
            for &file in meshes.iter().chain(clips) {
                let (one, other) = (self.of(meshes[0]), self.of(file));
                self.0[one.max(other)] = one.min(other);
            }
        }
    }
}
