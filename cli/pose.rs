//! `throng pose`.

use crate::Outcome;
use crate::files::open_bank;
use crate::options::{BackendChoice, Format};
use crate::output::{self, short, table};
use clap::Args;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;
use throng::{Crowd, Events, Palettes, Playback, Stage, Transform, Visible};

#[derive(Args)]
pub struct Arguments {
    /// The bank
    bank: PathBuf,
    /// The clip's full name, or its take's if that is unique
    #[arg(long, value_name = "NAME")]
    clip: String,
    /// The time in the clip, which is clamped to its length
    #[arg(long, value_name = "SECONDS", default_value = "0", allow_hyphen_values = true, value_parser = seconds)]
    time: f64,
    /// Wrap the time and close the loop, instead of holding the last frame
    #[arg(long = "loop")]
    looping: bool,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t)]
    backend: BackendChoice,
    #[command(flatten)]
    format: Format,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|seconds: &f64| seconds.is_finite())
        .ok_or("it must be a finite number, with a point for decimals")
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let bank = open_bank(&arguments.bank)?;
    let clip =
        bank.clip_info(bank.clip(&arguments.clip).map_err(|error| format!("{}: {error}", arguments.bank.display()))?)?;
    let (skeleton, length) = (clip.rig().skeleton(), clip.duration().as_secs_f64());
    let (playback, seconds) = match arguments.looping && length > 0.0 {
        true => (Playback::new(clip.id()).looping(), arguments.time.rem_euclid(length)),
        false => (Playback::new(clip.id()).once(), arguments.time.clamp(0.0, length)),
    };

    let mut crowd = Crowd::new(bank.clone());
    let actor = crowd.spawn(skeleton.id())?;
    let stage = if clip.is_additive() { Stage::additive(0) } else { Stage::BASE };
    crowd.plain(actor)?.stage(stage).play(playback.starting_at(Duration::from_secs_f64(seconds)))?;
    crowd.advance(Duration::ZERO, &mut Events::new())?;
    let (visible, mut frame, mut palettes) =
        ([Visible::new(actor, Transform::IDENTITY)], arguments.backend.frame()?, Palettes::new());
    let plan = crowd.span().plan(crowd.now(), &visible, &mut frame)?;
    let floats = plan.palette_len();
    let draws = plan.evaluate(palettes.at_least(floats))?;
    let joints = skeleton.joints().zip(palettes.of(&draws[0]));

    if arguments.format.json {
        let joints = joints.map(|(joint, matrix)| {
            let position = matrix.translation().as_array().map(short);
            json!({"name": joint.name, "position": position, "matrix": matrix.to_array().map(short)})
        });
        return output::json(out, &json!({"clip": clip.name(), "time": seconds, "joints": joints.collect::<Value>()}));
    }
    writeln!(out, "{} at {seconds:.6} s of {length:.6} s\n", clip.name())?;
    let row = |(joint, matrix): (throng::JointInfo, &Transform)| {
        let [x, y, z] = matrix.translation().as_array().map(|number| format!("{number:.5}"));
        [joint.name.to_owned(), x, y, z]
    };
    table(out, ["Joint", " X", " Y", " Z"], joints.map(row))
}
