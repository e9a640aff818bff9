//! A model file as the steps hand it on: its scene, and what its settings and its use say about it.

use super::name_clips::Label;
use crate::humanoid::Humanoid;
use crate::settings::{Origin, RigChoice};
use glam::DVec3;
use throng_formats::source::scene::{Scene, split_full_name};

/// What decides which meshes an actor draws.
#[derive(Clone, Copy, PartialEq)]
pub enum Looks {
    /// It draws all the meshes of its rig, so two characters cannot share a rig.
    FromRig,
    /// Its actor XML names them.
    FromActors,
}

/// A model file on its way into the bank. Its meshes have their full names.
pub struct ModelFile {
    pub name: String,
    pub scene: Scene,
    /// For each take, the names that its clips are known by.
    pub labels: Vec<Label>,
    /// The meshes that an actor of its rig draws.
    pub drawn: Vec<usize>,
    /// Whether actor XML names its takes and none of its meshes.
    pub is_for_clips: bool,
    /// Its bones, if its `rigType` is "humanoid".
    /// Whether it has no skin and no animation, and its joints are only nodes that a game may turn.
    pub is_rigid_hierarchy: bool,
    pub humanoid: Option<Humanoid>,
    /// Whose rig its settings ask for, and where they say so.
    pub rig: (RigChoice, Origin),
    /// The axis that its format has an actor face, if that is not the one that becomes +Z anyway.
    pub forward: Option<DVec3>,
}

impl ModelFile {
    /// A file whose takes and meshes have their own names.
    pub fn new(name: &str, mut scene: Scene) -> Self {
        scene.meshes.iter_mut().for_each(|mesh| mesh.name = format!("{name}#{}", mesh.name));
        let labels = scene.takes.iter().map(|take| Label::new(Some(name), &take.name, &scene.file)).collect();
        let (name, drawn) = (name.into(), (0..scene.meshes.len()).collect());
        Self {
            name,
            drawn,
            scene,
            labels,
            is_for_clips: false,
            is_rigid_hierarchy: false,
            humanoid: None,
            rig: Default::default(),
            forward: None,
        }
    }

    /// A scene that was put together from several files, whose takes and meshes have their full names. It draws
    /// only the first mesh.
    pub fn assembled(name: &str, scene: Scene) -> Self {
        let label = |full: &str| match split_full_name(full) {
            Some((model, take)) => Label::new(Some(model), take, &scene.file),
            None => Label::new(None, full, &scene.file),
        };
        let labels = scene.takes.iter().map(|take| label(&take.name)).collect();
        let (name, drawn) = (name.into(), (0..scene.meshes.len().min(1)).collect());
        Self {
            name,
            drawn,
            scene,
            labels,
            is_for_clips: false,
            is_rigid_hierarchy: false,
            humanoid: None,
            rig: Default::default(),
            forward: None,
        }
    }
}
