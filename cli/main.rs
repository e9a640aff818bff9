//! The `throng` program.

mod bake;
mod battle;
mod bench;
mod cache;
mod check;
mod demo;
mod diff;
mod files;
mod graph;
mod inspect;
mod new;
mod objects;
mod options;
mod output;
mod pose;
mod recipe;
mod scenario;
mod sim;
mod watch;

use clap::{Parser, Subcommand};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Why a call failed, in words for its user.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome<T = ()> = Result<T, Failure>;

/// Bakes armies into animation banks, and inspects, plays and times them.
///
/// Exit status: 0 for success, 1 for bad input or a failed check, 2 for wrong usage.
#[derive(Parser)]
#[command(name = "throng", version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    call: Call,
}

#[derive(Subcommand)]
enum Call {
    /// Bake the built-in army, fight a battle, and write an animated picture of it
    Demo(demo::Arguments),
    /// Write a unit file for each character in a folder, with its states, weapons and timing guessed
    New(new::Arguments),
    /// Bake model files, folders and 0 A.D. mods into a bank
    Bake(bake::Arguments),
    /// Bake without writing, and find broken references, jumping loops, mistimed attacks and sliding feet
    Check(check::Arguments),
    /// List what a bank or a model file holds, or the nodes of an anim tree
    Inspect(inspect::Arguments),
    /// Create, edit, describe and draw an animation graph, and list the node types
    Graph(graph::Arguments),
    /// Verify a level's smart objects, and show what a request resolves to
    Objects(Box<objects::Arguments>),
    /// Print the joints of one clip at one time
    Pose(pose::Arguments),
    /// Play a scenario's timed commands, and print what happens as one JSON object a line
    Run(scenario::Arguments),
    /// Name the first actor and field in which two snapshots differ
    Diff(diff::Arguments),
    /// Fight a headless battle, and print its hash and its cost
    Sim(sim::Arguments),
    /// Time `advance` and `evaluate` over counts of actors, layers and threads, and over back ends
    Bench(bench::Arguments),
}

fn main() -> ExitCode {
    let mut out = std::io::BufWriter::new(std::io::stdout());
    let outcome = match Arguments::parse().call {
        Call::Demo(arguments) => demo::run(&arguments, &mut out),
        Call::New(arguments) => new::run(&arguments, &mut out),
        Call::Bake(arguments) => bake::run(&arguments, &mut out),
        Call::Check(arguments) => check::run(&arguments, &mut out),
        Call::Inspect(arguments) => inspect::run(&arguments, &mut out),
        Call::Graph(arguments) => graph::run(&arguments, &mut out),
        Call::Objects(arguments) => objects::run(&arguments, &mut out),
        Call::Pose(arguments) => pose::run(&arguments, &mut out),
        Call::Run(arguments) => scenario::run(&arguments, &mut out),
        Call::Diff(arguments) => diff::run(&arguments, &mut out),
        Call::Bench(arguments) => bench::run(&arguments, &mut out),
        Call::Sim(arguments) => sim::run(&arguments, &mut out),
    };
    let flushed = out.flush();
    match outcome.and_then(|()| Ok(flushed?)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wants, as in `throng run ... | head`.
        Err(failure)
            if failure.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            output::note("error", failure);
            ExitCode::FAILURE
        }
    }
}
