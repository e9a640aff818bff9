//! `throng bench`.

use crate::Outcome;
use crate::files::{self, map_bank};
use crate::options::{BackendChoice, Format, MAX_ACTORS, MAX_THREADS, number_in, thread_pool};
use crate::output::{self, count, table};
use clap::{Args, value_parser};
use indicatif::ProgressBar;
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use throng::{Backend, Bank, Frame, Precision};
use throng_sandbox::bench::{Flock, Series, Subject, Timings, plot};

const SWEPT_ACTORS: [u32; 5] = [100, 1000, 10_000, 100_000, 1_000_000];
const SWEPT_LAYERS: [u32; 3] = [1, 2, 4];
/// Frames that are not counted, in which the buffers grow and their pages are mapped.
const WARM_UP: usize = 2;
/// The fewest and the most frames of one measurement.
const FRAMES: [usize; 2] = [5, 2000];

/// Each list is separated by commas. With neither --actors nor --layers, every list that is not given is swept.
#[derive(Args)]
pub struct Arguments {
    /// The bank whose largest rig is animated; without one, the built-in army. It is mapped, so do not copy over it meanwhile
    bank: Option<PathBuf>,
    /// Counts of actors [default: 10000, or in a sweep 100 to 1000000]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=MAX_ACTORS))]
    actors: Vec<u32>,
    /// Counts of layers for each actor [default: 2, or in a sweep 1,2,4]
    #[arg(long, value_name = "L", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=64))]
    layers: Vec<u32>,
    /// Counts of threads [default: one for each core, and in a sweep also 1]
    #[arg(long, value_name = "T", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=MAX_THREADS))]
    threads: Vec<u32>,
    /// The kernels to use [default: auto, or in a sweep all that this CPU has]
    #[arg(long, value_enum, value_delimiter = ',')]
    backend: Vec<BackendChoice>,
    /// Shuffle the skin's joints, so that they are not in depth-first order; a sweep does so once, at 10000 actors
    #[arg(long)]
    shuffled_skin: bool,
    /// Write half floats
    #[arg(long)]
    half: bool,
    /// How long each measurement runs
    #[arg(long, value_name = "S", default_value = "0.4", value_parser = number_in(0.0..=3600.0))]
    seconds: f64,
    /// Leave out the counts of actors that would need more memory than this
    #[arg(long, value_name = "GB", default_value = "4", value_parser = number_in(0.0..=1e6))]
    memory: f64,
    /// Also draw the results
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row {
    actors: u32,
    layers: u32,
    threads: usize,
    backend: &'static str,
    joints: usize,
    shuffled_skin: bool,
    frames: usize,
    ns_per_actor: f64,
    p99_ns_per_actor: f64,
    floor_ns_per_actor: f64,
}

/// A list as given, or else the sweep's or the usual one.
fn or_default<T: Clone>(given: &[T], sweeps: bool, swept: &[T], usual: T) -> Vec<T> {
    match given {
        [] if sweeps => swept.to_vec(),
        [] => vec![usual],
        given => given.to_vec(),
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    files::check_outputs(&Vec::from_iter(&arguments.bank), None, &Vec::from_iter(&arguments.plot))?;
    let name = arguments.bank.as_ref().map_or("the built-in army".into(), |path| path.display().to_string());
    let (bank, bytes) = match &arguments.bank {
        Some(path) => (map_bank(path)?, std::fs::read(path)?),
        None => {
            let bytes = throng_sandbox::army::bake()?.bytes().to_vec();
            (Bank::from_bytes(&bytes)?, bytes)
        }
    };
    let subject = Subject::largest(&bank).ok_or_else(|| format!("{name}: the bank has no clips to play"))?;
    let shuffled = Subject::largest_shuffled(&bytes)?;

    let (sweeps, cores) =
        (arguments.actors.is_empty() && arguments.layers.is_empty(), rayon::current_num_threads() as u32);
    let mut threads = or_default(&arguments.threads, sweeps, &[1, cores], cores);
    threads.dedup();
    let pools: Vec<_> = threads.into_iter().map(|threads| thread_pool(Some(threads))).collect::<Outcome<_>>()?;
    let given: Vec<Backend> =
        arguments.backend.iter().map(|choice| Ok(choice.frame()?.backend())).collect::<Outcome<_>>()?;
    let available: Vec<Backend> = Backend::ALL.iter().copied().filter(|backend| backend.is_available()).collect();
    let backends = or_default(&given, sweeps, &available, Backend::best());
    let mut crowds = Vec::new();
    for layers in or_default(&arguments.layers, sweeps, &SWEPT_LAYERS, 2) {
        for actors in or_default(&arguments.actors, sweeps, &SWEPT_ACTORS, 10_000) {
            let needed = f64::from(actors) * (subject.joints as f64 * 48.0 + f64::from(layers) * 128.0 + 400.0) / 1e9;
            if needed > arguments.memory {
                output::note(
                    "warning",
                    format_args!("{actors} actors need about {needed:.2} GB and are left out; raise --memory"),
                );
                continue;
            }
            crowds.push((actors, layers, arguments.shuffled_skin));
            crowds.extend(
                (sweeps && (actors, layers, arguments.shuffled_skin) == (10_000, 2, false))
                    .then_some((actors, layers, true)),
            );
        }
    }
    if crowds.is_empty() {
        return Err("there is nothing left to measure".into());
    }

    let (bar, mut rows) = (ProgressBar::new((crowds.len() * pools.len() * backends.len()) as u64), Vec::new());
    for (actors, layers, shuffled_skin) in crowds {
        let mut flock = Flock::new(if shuffled_skin { &shuffled } else { &subject }, actors as usize, layers as usize)?;
        for (pool, &backend) in pools.iter().flat_map(|pool| backends.iter().map(move |backend| (pool, backend))) {
            let mut frame = Frame::with_backend(backend)?;
            frame.set_precision(if arguments.half { Precision::Half } else { Precision::Single });
            let [cost, floor] =
                pool.install(|| measure(&mut flock, &mut frame, Duration::from_secs_f64(arguments.seconds)))?;
            rows.push(Row {
                actors,
                layers,
                threads: pool.current_num_threads(),
                backend: backend.as_str(),
                joints: subject.joints,
                shuffled_skin,
                frames: cost.runs(),
                ns_per_actor: cost.median(),
                p99_ns_per_actor: cost.percentile(99),
                floor_ns_per_actor: floor.median(),
            });
            bar.inc(1);
        }
    }
    bar.finish_and_clear();

    let title =
        format!("advance + evaluate, {}, {}", count(subject.joints, "joint"), count(subject.clips.len(), "clip"));
    print(arguments, &format!("{name}: {title}"), &rows, out)?;
    arguments.plot.iter().try_for_each(|path| files::write(path, plot(&title, &series(&rows))?))
}

/// The frames, and the floor. They alternate in runs, so that each meets the caches as its like would leave them.
fn measure(flock: &mut Flock, frame: &mut Frame, length: Duration) -> Outcome<[Timings; 2]> {
    let (actors, [mut cost, mut floor]) = (flock.visible.len(), <[Timings; 2]>::default());
    (0..WARM_UP).try_for_each(|_| flock.frame(frame).map(drop))?;
    let start = Instant::now();
    while cost.runs() < FRAMES[0] || cost.runs() < FRAMES[1] && start.elapsed() < length {
        for _ in 0..FRAMES[0] {
            cost.add(flock.frame(frame)?, actors);
        }
        (0..3).for_each(|_| floor.add(flock.floor(frame), actors));
    }
    Ok([cost, floor])
}

fn print(arguments: &Arguments, title: &str, rows: &[Row], out: &mut impl Write) -> Outcome {
    if arguments.format.json {
        return output::json(out, &serde_json::json!({"half": arguments.half, "results": rows}));
    }
    writeln!(out, "{title}; nanoseconds for each actor\n")?;
    let cells = |row: &Row| {
        let [median, p99, floor] =
            [row.ns_per_actor, row.p99_ns_per_actor, row.floor_ns_per_actor].map(|ns| format!("{ns:.0}"));
        let [actors, layers, threads] = [row.actors, row.layers, row.threads as u32].map(|number| number.to_string());
        let frame = format!("{:.3}", row.ns_per_actor * f64::from(row.actors) / 1e6);
        [
            actors,
            layers,
            threads,
            row.backend.into(),
            median,
            p99,
            floor,
            frame,
            if row.shuffled_skin { "shuffled skin" } else { "" }.into(),
        ]
    };
    table(
        out,
        [" Actors", " Layers", " Threads", "Back end", " Median", " 99th", " Floor", " Frame (ms)", ""],
        rows.iter().map(cells),
    )
}

/// One line for each setting, and one for the lowest floor of each count of threads.
fn series(rows: &[Row]) -> Vec<Series> {
    let mut all: Vec<Series> = Vec::new();
    let mut add = |label: String, actors: u32, ns: f64| {
        let place = all.iter().position(|series| series.label == label).unwrap_or(all.len());
        all.resize(all.len().max(place + 1), Series { label, points: Vec::new() });
        match all[place].points.iter_mut().find(|point| point.0 == f64::from(actors)) {
            Some(point) => point.1 = point.1.min(ns),
            None => all[place].points.push((actors.into(), ns)),
        }
    };
    for row in rows {
        let (layers, skin) = (count(row.layers as usize, "layer"), if row.shuffled_skin { ", shuffled" } else { "" });
        add(format!("{}, {layers}, {}{skin}", row.backend, count(row.threads, "thread")), row.actors, row.ns_per_actor);
    }
    rows.iter().for_each(|row| {
        add(format!("only writing, {}", count(row.threads, "thread")), row.actors, row.floor_ns_per_actor)
    });
    all
}
