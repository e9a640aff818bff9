//! `peer-ozz SKELETON.ozz CLIP.ozz...` plays a crowd with ozz-animation-rs. It answers each request on standard input
//! with one line, and ends with its input.
//!
//! | Request | Answer |
//! |---|---|
//! | `setup LAYERS N`, then a line for each actor with `CLIP PHASE WEIGHT` for each layer | `ready JOINTS` |
//! | `frame MICROSECONDS` | the nanoseconds that it took to advance and evaluate every actor |
//! | `palette ACTOR` | that actor's 3x4 matrices from the last frame, row by row |
//!
//! `CLIP` counts the clips' files from 0, and `PHASE` is from 0 to 1. Clips loop, and one whose file ends in
//! `_additive.ozz` is added to the blend of the others. An answer that starts with `error ` gives a cause.

mod crowd;

use crowd::{Clip, Crowd, Start};
use ozz_animation_rs::{Animation, Skeleton};
use std::io::{self, Write};
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The most layers that an actor may have.
const MAX_LAYERS: usize = 64;

fn main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            // If this fails too, nobody is listening.
            let _ = writeln!(io::stdout(), "error {cause}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<()> {
    let paths: Vec<String> = std::env::args_os().skip(1).map(|path| path.to_string_lossy().into()).collect();
    let (rig, clips) = paths.split_first().ok_or("usage: peer-ozz SKELETON.ozz CLIP.ozz...")?;
    let skeleton = Skeleton::from_path(rig).map_err(|cause| format!("{rig}: {cause}"))?;
    let clips = clips.iter().map(|path| load(path, &skeleton)).collect::<Result<Vec<_>>>()?;

    let mut crowd = Crowd::new(&skeleton, 1, &[])?;
    let mut lines = io::stdin().lines();
    while let Some(line) = lines.next() {
        let answer = match line?.split_whitespace().collect::<Vec<_>>()[..] {
            ["setup", layers, actors] => {
                read_actors(layers, actors, &mut lines, &clips).and_then(|(layers, starts)| {
                    crowd = Crowd::new(&skeleton, layers, &starts)?;
                    Ok(format!("ready {}", skeleton.num_joints()))
                })
            }
            ["frame", microseconds] => number(microseconds).and_then(|microseconds: u64| {
                let start = Instant::now();
                crowd.frame(microseconds as f64 / 1e6)?;
                Ok(start.elapsed().as_nanos().to_string())
            }),
            ["palette", actor] => number(actor).and_then(|actor| {
                let floats = crowd.palette(actor).ok_or(format!("there is no actor {actor}"))?;
                Ok(floats.map(|float| float.to_string()).collect::<Vec<_>>().join(" "))
            }),
            _ => Err("a request is `setup LAYERS N`, `frame MICROSECONDS` or `palette ACTOR`".into()),
        };
        writeln!(io::stdout(), "{}", answer.unwrap_or_else(|cause| format!("error {cause}")))?;
    }
    Ok(())
}

fn load(path: &str, skeleton: &Skeleton) -> Result<Clip> {
    let animation = Animation::from_path(path).map_err(|cause| format!("{path}: {cause}"))?;
    let (moved, joints) = (animation.num_tracks(), skeleton.num_joints());
    if moved != joints {
        return Err(format!("{path}: it moves {moved} joints, and the skeleton has {joints}").into());
    }
    Ok(Clip { animation, additive: path.to_lowercase().ends_with("_additive.ozz") })
}

fn number<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| format!("`{word}` is not a number of the right kind").into())
}

/// The number of layers, and each layer of each actor.
fn read_actors<'a>(
    layers: &str,
    actors: &str,
    lines: &mut impl Iterator<Item = io::Result<String>>,
    clips: &'a [Clip],
) -> Result<(usize, Vec<Start<'a>>)> {
    // All the lines are taken first, so that a fault in one gets one answer and the rest are not read as requests.
    let actors = number(actors)?;
    let lines = lines.take(actors).collect::<io::Result<Vec<_>>>()?;
    let layers = number(layers)?;
    if !(1..=MAX_LAYERS).contains(&layers) || lines.len() < actors {
        return Err(format!("a setup needs from 1 to {MAX_LAYERS} layers, and a line for each actor").into());
    }
    let mut starts = Vec::new();
    for (actor, line) in lines.iter().enumerate() {
        let words: Vec<&str> = line.split_whitespace().collect();
        if words.len() != 3 * layers {
            return Err(format!("actor {actor} has {} numbers, and needs {}", words.len(), 3 * layers).into());
        }
        for [clip, phase, weight] in words.as_chunks().0 {
            let clip = clips.get(number::<usize>(clip)?).ok_or_else(|| format!("there is no clip {clip}"))?;
            let (phase, weight) = (number(phase)?, number(weight)?);
            if !(0.0..=1.0).contains(&phase) || !(0.0..=f32::MAX).contains(&weight) {
                return Err(format!("actor {actor} needs phases from 0 to 1, and weights from 0 up").into());
            }
            starts.push(Start { clip, phase, weight });
        }
    }
    Ok((layers, starts))
}
