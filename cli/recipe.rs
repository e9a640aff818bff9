//! What to bake and how: the arguments that `bake` and `check` share.

use crate::Outcome;
use crate::options::number_in;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use throng_baker::{Baker, Geometry, Images, Space};

#[derive(Clone, Copy, ValueEnum)]
enum SpaceChoice {
    /// Right-handed, +Y up, metres
    Gltf,
    /// Each file's own axes and units
    Source,
}

#[derive(Args)]
pub struct Recipe {
    /// Model or clip files, folders of them, or 0 A.D. mods (folder or zip), of which later ones win
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// A template to take from a mod, such as units/athen/infantry_spearman_b; repeatable
    #[arg(long, value_name = "TEMPLATE")]
    unit: Vec<String>,
    /// An actor file to take from a mod without a template, such as props/flag.xml; repeatable
    #[arg(long, value_name = "FILE")]
    actor_file: Vec<String>,
    /// Take all of a mod's units, as happens without --unit and --actor-file
    #[arg(long, conflicts_with_all = ["unit", "actor_file"])]
    all_units: bool,
    /// The bank's axes and units
    #[arg(long, value_enum, default_value = "gltf")]
    space: SpaceChoice,
    /// Leave all movement in the pose
    #[arg(long)]
    no_root_motion: bool,
    /// How far a point 3 cm from a joint may stray, in millimetres, as for a rig 2 m across
    #[arg(long, value_name = "MM", default_value = "1", value_parser = number_in(1e-6..=1e6))]
    pub error: f64,
    #[command(flatten)]
    pub settings: Settings,
    /// Also bake finished palettes for distant actors, to this error bound
    #[arg(long, value_name = "MM", value_parser = number_in(1e-6..=1e6))]
    palettes: Option<f64>,
    /// Leave out vertices and triangles, for an engine that loads its meshes itself
    #[arg(long)]
    no_geometry: bool,
    /// Name the textures' files without carrying them, for an engine that loads those itself
    #[arg(long)]
    no_images: bool,
    /// How many lower levels of detail to make for each mesh, each with about half the triangles
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(0..=8))]
    levels: u32,
}

#[derive(Args)]
pub struct Settings {
    /// Import settings for each model and clip, as TOML; repeatable
    #[arg(long = "settings", id = "settings", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// One setting, laid over the file's, such as clips.Wave.loop=false; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// Let a file refer to others outside its input's folder
    #[arg(long)]
    allow_outside: bool,
}

impl Settings {
    pub fn give_to(&self, baker: Baker) -> Baker {
        let baker = if self.allow_outside { baker.allow_outside() } else { baker };
        let baker = self.files.iter().fold(baker, Baker::settings_file);
        self.set.iter().fold(baker, |baker, (key, value)| baker.set(key, value))
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    pair.map(|(key, value)| (key.into(), value.into())).ok_or("it must be KEY=VALUE, as in clips.Wave.loop=false")
}

impl Recipe {
    pub fn baker(&self) -> Baker {
        let baker = Baker::new()
            .space(match self.space {
                SpaceChoice::Gltf => Space::Gltf,
                SpaceChoice::Source => Space::Source,
            })
            .error_mm(self.error)
            .root_motion(!self.no_root_motion)
            .levels(self.levels)
            .images(if self.no_images { Images::Omit } else { Images::Carry })
            .geometry(if self.no_geometry { Geometry::Omit } else { Geometry::Keep });
        let baker = self.palettes.into_iter().fold(baker, Baker::finished_palettes_mm);
        let baker = self.inputs.iter().fold(self.settings.give_to(baker), Baker::input);
        let baker = self.actor_file.iter().fold(baker, Baker::actor_file);
        self.unit.iter().fold(baker, Baker::unit)
    }
}

/// The bar shows only on a terminal.
pub fn with_progress<T>(baker: Baker, work: impl FnOnce(&Baker) -> T) -> Outcome<T> {
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("Baking {bar:30} {pos}/{len} {wide_msg}")?);
    let shown = bar.clone();
    let baker = baker.progress(move |progress| {
        shown.set_length(progress.total as u64);
        shown.set_position(progress.done as u64);
        shown.set_message(progress.clip.to_owned());
    });
    let result = work(&baker);
    bar.finish_and_clear();
    Ok(result)
}
