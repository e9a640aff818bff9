//! Remembers which files each imported bank was baked from, since Godot watches only the one that it imports.

use crate::baking::on_disk;
use godot::classes::{ConfigFile, FileAccess, ProjectSettings};
use godot::prelude::*;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// Where what is remembered of a bank goes, among the editor's own files.
pub fn folder() -> String {
    let is_hidden = ProjectSettings::singleton().get_setting("application/config/use_hidden_project_data_directory");
    format!("res://{}godot/throng", if is_hidden.booleanize() { "." } else { "" })
}

/// For each bank, the list has a dictionary of its sources and their stamps.
fn list() -> (Gd<ConfigFile>, String) {
    let (mut list, path) = (ConfigFile::new_gd(), format!("{}/sources.cfg", folder()));
    // Before the first import there is none.
    list.load(&path);
    (list, path)
}

/// A number that changes when a file is saved, or when a folder gains or loses something other than Godot's own files.
pub fn stamp(path: &Path) -> i64 {
    let mut hasher = DefaultHasher::new();
    match path.read_dir() {
        Ok(entries) => {
            let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
            let is_art =
                |name: &String| !name.starts_with('.') && !name.ends_with(".import") && !name.ends_with(".uid");
            BTreeSet::from_iter(names.filter(is_art)).hash(&mut hasher);
        }
        Err(_) => path.metadata().ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher),
    }
    hasher.finish() as i64
}

/// Notes what a bake has read, with the stamps from just before. That goes for one that failed too, so that it is tried
/// again when the art is mended.
pub fn remember(bank: &GString, sources: impl IntoIterator<Item = (PathBuf, i64)>) {
    let (mut list, path) = list();
    let mut stamps = VarDictionary::new();
    sources.into_iter().for_each(|(source, stamp)| stamps.set(&*source.to_string_lossy(), stamp));
    list.set_value("banks", bank, &stamps.to_variant());
    if std::fs::create_dir_all(on_disk(&folder())).is_ok() {
        list.save(&path);
    }
}

/// The banks whose art has changed since they were baked.
pub fn stale_banks() -> PackedStringArray {
    let (list, _) = list();
    if !list.has_section("banks") {
        return PackedStringArray::new();
    }
    let is_stale = |bank: &&GString| {
        let stamps = list.get_value("banks", *bank).try_to::<VarDictionary>().unwrap_or_default();
        FileAccess::file_exists(*bank)
            && stamps.iter_shared().any(|(source, old)| old != stamp(source.to_string().as_ref()).to_variant())
    };
    list.get_section_keys("banks").as_slice().iter().filter(is_stale).cloned().collect()
}
