//! From a file of the project to a bank's bytes, for the importer and for `ThrongBank.bake`.

use crate::arguments::{Builder, Options, Values};
use crate::refusal::{Answer, Refusal};
use godot::classes::ProjectSettings;
use godot::global::push_warning;
use godot::prelude::*;
use std::path::{Path, PathBuf};
use throng_baker::Baker;

/// The ending of a file that stands for a folder of art. It is also that folder's settings file.
pub const FOLDER_ENDING: &str = "bank.toml";
pub const UNIT_ENDING: &str = "unit.toml";

/// The options of a bake, with their defaults. The Import dock shows them.
pub fn default_options() -> [(&'static str, Variant); 6] {
    [
        ("units", PackedStringArray::new().to_variant()),
        ("settings_file", "".to_variant()),
        ("levels", 3.to_variant()),
        ("error_mm", 1.0.to_variant()),
        ("root_motion", true.to_variant()),
        ("allow_outside", false.to_variant()),
    ]
}

/// Where a path such as `res://art` is on the disk.
pub fn on_disk(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

/// Sets up the bake of a unit file, a model file, a folder, or a file that stands for a folder.
pub fn baker(path: &Path, options: &Options) -> Answer<Baker> {
    options.allow(&default_options().map(|(key, _)| key))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let baker = match name.strip_suffix(FOLDER_ENDING).and_then(|stem| stem.strip_suffix('.')) {
        Some(stem) => {
            let beside = Some(path.with_file_name(stem)).filter(|folder| folder.is_dir());
            Baker::new().input(beside.as_deref().or(path.parent()).unwrap_or(path)).settings_file(path)
        }
        None => Baker::new().input(path),
    };
    let units = options.variant("units").map(|units| Values::<String>::read(&units, "units")).transpose()?;
    let settings = options.get::<String>("settings_file")?.filter(|file| !file.is_empty());
    Ok(units
        .iter()
        .flat_map(Values::as_slice)
        .fold(baker, Baker::unit)
        .maybe(settings.as_deref().map(on_disk), Baker::settings_file)
        .maybe(options.whole("levels")?, Baker::levels)
        .maybe(options.get("error_mm")?, Baker::error_mm)
        .maybe(options.get("root_motion")?, Baker::root_motion)
        .when(options.is_on("allow_outside")?, Baker::allow_outside))
}

/// Bakes, and shows the warnings in Godot's output. Messages name the project's files by their `res://` paths.
pub fn bake(baker: &Baker) -> Answer<throng::Bank> {
    let project = ProjectSettings::singleton().globalize_path("res://").to_string();
    let localised = |message: String| if project.len() > 1 { message.replace(&project, "res://") } else { message };
    let baked = baker.bake().map_err(|error| Refusal(localised(error.to_string())))?;
    for warning in baked.warnings() {
        push_warning(vslice![format!("Throng: {}", localised(warning.to_string()))]);
    }
    Ok(throng::Bank::from_bytes(baked.bytes())?)
}
