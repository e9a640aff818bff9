//! Where each model file went in the bank, for the unit files that name it.

use crate::builder::Added;
use crate::steps::model_file::ModelFile;
use std::collections::HashMap;
use throng_formats::source::scene::split_full_name;

/// One model file in the bank.
pub struct Contents {
    /// What the names of its meshes and clips start with.
    pub name: String,
    /// The rig that its meshes are on, or `NONE`.
    pub rig: u32,
    /// Each mesh's own name in the file, and its place in the bank.
    pub meshes: Vec<(String, u32)>,
}

/// By the file, as messages name it.
pub struct ModelFiles(HashMap<String, Contents>);

/// The names in some model files, taken before they are baked: each one's file, its name and those of its meshes.
pub struct Listed(Vec<(String, String, Vec<String>)>);

impl ModelFiles {
    pub fn list(models: &[ModelFile]) -> Listed {
        let own_name = |full: &str| split_full_name(full).map_or(full, |(_, own)| own).to_owned();
        let names = |model: &ModelFile| model.scene.meshes.iter().map(|mesh| own_name(&mesh.name)).collect();
        Listed(models.iter().map(|model| (model.scene.file.clone(), model.name.clone(), names(model))).collect())
    }

    /// In order of name.
    pub fn in_order(&self) -> Vec<&Contents> {
        let mut all = Vec::from_iter(self.0.values());
        all.sort_by_key(|file| &file.name);
        all
    }

    pub(super) fn get(&self, file: &str) -> Option<&Contents> {
        self.0.get(file)
    }
}

impl Listed {
    /// `added` is what came of baking each of the files.
    pub fn placed(self, added: Vec<Added>) -> ModelFiles {
        let files = self.0.into_iter().zip(added).map(|((file, name, meshes), added)| {
            (file, Contents { name, rig: added.rig, meshes: meshes.into_iter().zip(added.meshes).collect() })
        });
        ModelFiles(files.collect())
    }
}
