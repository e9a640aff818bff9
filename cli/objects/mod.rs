//! `throng objects`. `docs/smart-objects.md` is the reference.

mod query;
mod request;
mod verify;

pub use request::Request;

use crate::output;
use crate::recipe::with_progress;
use crate::{Outcome, files::open_bank};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use throng::smart_object::{Fault, Location, Resolution, Variant};
use throng_baker::{Baker, Geometry};
use throng_formats::{bank::BankData, suggest};
use throng_sandbox::level::{Extras, Level, Placed, entry_tags, stance};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    call: Call,
}

#[derive(Subcommand)]
enum Call {
    /// Find the objects of a level that some class cannot use, and say why. Exit status 1 if there are any
    Verify(verify::Arguments),
    /// Show what one request resolves to, and why. Exit status 1 if no variant passes
    Query(query::Arguments),
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    match &arguments.call {
        Call::Verify(arguments) => verify::run(arguments, out),
        Call::Query(arguments) => query::run(arguments, out),
    }
}

/// A level, and what it is read with.
#[derive(Args)]
struct Inputs {
    /// The level
    #[arg(value_name = "LEVEL.json")]
    level: PathBuf,
    /// The folder that paths in the files start from, if it is not the level's
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// A model file or a folder of them, whose clips are measured in place of their summaries; repeatable
    #[arg(long, value_name = "INPUT")]
    models: Vec<PathBuf>,
    /// Import settings for those models, as TOML; repeatable
    #[arg(long, value_name = "FILE", requires = "models")]
    settings: Vec<PathBuf>,
    /// A bank whose clips are measured in place of their summaries
    #[arg(long, conflicts_with = "models")]
    bank: Option<PathBuf>,
    /// A glTF file whose triangles replace the level's navmesh
    #[arg(long, value_name = "FILE")]
    navmesh: Option<PathBuf>,
    /// A glTF file whose meshes are further colliders; repeatable
    #[arg(long, value_name = "FILE")]
    colliders: Vec<PathBuf>,
}

impl Inputs {
    /// Prints the warnings.
    fn open(&self, lists_helpers: bool) -> Outcome<Level> {
        let mut warnings = Vec::new();
        let art = if let Some(path) = &self.bank {
            open_bank(path)?;
            Some(BankData::read(path).map_err(|error| format!("{} {error}", path.display()))?)
        } else if self.models.is_empty() {
            None
        } else {
            let baker = self.models.iter().fold(Baker::new().geometry(Geometry::Omit), Baker::input);
            let baked = with_progress(self.settings.iter().fold(baker, Baker::settings_file), Baker::bake)??;
            warnings.extend(baked.warnings().iter().map(ToString::to_string));
            Some(BankData::copy(baked.bytes())?)
        };
        let (root, navmesh, colliders) = (self.root.clone(), self.navmesh.clone(), self.colliders.clone());
        let mut level = Level::open(&self.level, &Extras { root, art, bank: None, navmesh, colliders, lists_helpers })?;
        // A folder of models may hold the level too.
        warnings.retain(|warning| !level.warnings.contains(warning));
        level.warnings.splice(..0, warnings);
        level.warnings.iter().for_each(|warning| output::note("warning", warning));
        Ok(level)
    }
}

/// With its id.
fn find_object<'a>(level: &'a Level, name: &str) -> Outcome<(u64, &'a Placed)> {
    (0..).zip(&level.objects).find(|(_, placed)| placed.name == name).ok_or_else(|| {
        let hint = suggest(name, level.objects.iter().map(|placed| placed.name.as_str()));
        format!("the level has no object `{name}`{hint}").into()
    })
}

/// A resolution's variants or, if it has no entry, one `None` for the resolution itself.
fn attempts<'a>(resolution: &Resolution<'a>) -> impl Iterator<Item = Option<&'a Variant>> + use<'a> {
    resolution.variants().iter().map(Some).chain(resolution.fault().map(|_| None))
}

fn result(resolution: &Resolution, variant: Option<&Variant>) -> &'static str {
    variant.map_or(resolution.fault(), Variant::fault).map_or("Valid", Fault::as_str)
}

/// Tags as a database joins them.
fn joined<'a>(tags: impl IntoIterator<Item = &'a str>) -> String {
    let mut tags = Vec::from_iter(tags);
    tags.sort_unstable();
    if tags.is_empty() { "no tags".into() } else { tags.join("+") }
}

fn clip_of<'a>(level: &'a Level, variant: &Variant) -> Option<&'a str> {
    variant.clip_name().and_then(|name| level.bank.text(name).ok())
}

/// To the micrometre, which leaves out the noise of rounding.
fn tidy(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

fn location_json(location: Location) -> Value {
    let (position, yaw) = stance(location);
    let yaw = tidy(yaw.to_degrees());
    json!({"position": position.to_array().map(tidy), "yaw": if yaw == -180.0 { 180.0 } else { yaw }})
}

fn attempt_json(level: &Level, resolution: &Resolution, variant: Option<&Variant>) -> Value {
    let mut keys = json!({"result": result(resolution, variant), "request": Vec::from_iter(resolution.tags())});
    if let Some(variant) = variant {
        (keys["tags"], keys["option"]) = (entry_tags(resolution).into(), variant.option().into());
        (keys["clip"], keys["kind"]) = (clip_of(level, variant).into(), variant.kind().as_str().into());
        (keys["start"], keys["end"]) = (location_json(variant.start()), location_json(variant.end()));
    }
    if let Some(finding) = level.finding(resolution, variant) {
        keys["message"] = finding.text.into();
        finding.amounts.into_iter().for_each(|(key, amount)| keys[key] = tidy(amount).into());
        if !finding.colliders.is_empty() {
            keys["colliders"] =
                finding.colliders.iter().map(|(name, depth)| json!({"name": name, "depth": tidy(*depth)})).collect();
        }
    }
    keys
}
