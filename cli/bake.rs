//! `throng bake`.

use crate::Outcome;
use crate::options::{Format, number_in};
use crate::output::{self, count};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use throng_baker::{Baked, Baker, Geometry, Space};

#[derive(Clone, Copy, ValueEnum)]
enum SpaceChoice {
    /// Right-handed, +Y up, metres
    Gltf,
    /// Each file's own axes and units
    Source,
}

#[derive(Args)]
pub struct Arguments {
    /// Model or clip files, folders of them, or 0 A.D. mods (folder or zip)
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The bank to write. It is replaced only by a whole new one
    #[arg(short, long, value_name = "BANK")]
    output: PathBuf,
    /// A template to take from a mod, such as units/athen/infantry_spearman_b; repeatable
    #[arg(long, value_name = "TEMPLATE")]
    unit: Vec<String>,
    /// Take all of a mod's units, as happens without --unit
    #[arg(long, conflicts_with = "unit")]
    all_units: bool,
    /// The bank's axes and units
    #[arg(long, value_enum, default_value = "gltf")]
    space: SpaceChoice,
    /// Leave all movement in the pose
    #[arg(long)]
    no_root_motion: bool,
    /// How far a point 3 cm from a joint may stray, in millimetres, as for a rig 2 m across
    #[arg(long, value_name = "MM", default_value = "1", value_parser = number_in(1e-6..=1e6))]
    error: f64,
    /// Import settings for each model and clip, as TOML; repeatable
    #[arg(long, value_name = "FILE")]
    settings: Vec<PathBuf>,
    /// One setting, laid over the file's, such as clips.Wave.loop=false; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// Leave out vertices and triangles, for an engine that loads its meshes itself
    #[arg(long)]
    no_geometry: bool,
    /// Let a file refer to others outside its input's folder
    #[arg(long)]
    allow_outside: bool,
    #[command(flatten)]
    format: Format,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    pair.map(|(key, value)| (key.into(), value.into())).ok_or("it must be KEY=VALUE, as in clips.Wave.loop=false")
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let target = arguments.output.canonicalize().ok();
    if let Some(input) = arguments
        .inputs
        .iter()
        .chain(&arguments.settings)
        .find(|input| target.is_some() && input.canonicalize().ok() == target)
    {
        return Err(format!("{}: the bank would replace this input; give -o another name", input.display()).into());
    }
    let baker = Baker::new()
        .space(match arguments.space {
            SpaceChoice::Gltf => Space::Gltf,
            SpaceChoice::Source => Space::Source,
        })
        .error_mm(arguments.error)
        .root_motion(!arguments.no_root_motion)
        .geometry(if arguments.no_geometry { Geometry::Omit } else { Geometry::Keep });
    let baker = if arguments.allow_outside { baker.allow_outside() } else { baker };
    let baker = arguments.settings.iter().fold(baker, Baker::settings_file);
    let baker = arguments.set.iter().fold(baker, |baker, (key, value)| baker.set(key, value));
    let baker = arguments.inputs.iter().fold(baker, Baker::input);
    let baked = bake_with_progress(arguments.unit.iter().fold(baker, Baker::unit))?;
    baked.write(&arguments.output)?;

    let share =
        |clip: &throng_baker::ClipReport| f64::from(clip.error) / f64::from(clip.error_bound).max(f64::MIN_POSITIVE);
    let worst = baked.clips().iter().max_by(|a, b| share(a).total_cmp(&share(b)));
    let key_bytes: usize = baked.clips().iter().map(|clip| clip.bytes).sum();
    if arguments.format.json {
        let summary = json!({
            "clips": baked.clip_count(),
            "units": baked.unit_count(),
            "bytes": baked.bytes().len(),
            "key_bytes": key_bytes,
            "error_mm": worst.map_or(0.0, share) * arguments.error,
            "warnings": baked.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        });
        return output::json(out, &summary);
    }
    baked.warnings().iter().for_each(|warning| output::note("warning", warning));
    let (clips, units, size) =
        (count(baked.clip_count(), "clip"), count(baked.unit_count(), "unit"), output::size(baked.bytes().len()));
    writeln!(out, "{}: {clips}, {units}, {size} ({} of keys)", arguments.output.display(), output::size(key_bytes))?;
    if let Some(worst) = worst {
        let (reached, bound) = (share(worst) * arguments.error, arguments.error);
        writeln!(
            out,
            "Largest error: {reached:.3} mm of {bound} mm allowed, as for a rig 2 m across, in {}",
            worst.name
        )?;
    }
    Ok(())
}

/// The bar shows only on a terminal.
fn bake_with_progress(baker: Baker) -> Outcome<Baked> {
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("Baking {bar:30} {pos}/{len} {wide_msg}")?);
    let shown = bar.clone();
    let baker = baker.progress(move |progress| {
        shown.set_length(progress.total as u64);
        shown.set_position(progress.done as u64);
        shown.set_message(progress.clip.to_owned());
    });
    let baked = baker.bake();
    bar.finish_and_clear();
    Ok(baked?)
}
