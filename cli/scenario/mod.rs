//! `throng run`: the runtime's API as a file. `docs/scenarios.md` is the reference.

mod any_actor;
mod cast;
mod clips;
mod command;
mod corrections;
mod distinct;
mod file;
mod graphs;
mod names;
mod objects;
mod odometers;
mod own_time;
mod performance;
mod placement;
mod questions;
mod report;
mod states;
mod trees;

use crate::Outcome;
use crate::files::open_bank;
use clap::Args;
use performance::Performance;
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The bank
    bank: PathBuf,
    /// The timed commands
    #[arg(value_name = "SCENARIO.json")]
    scenario: PathBuf,
    /// Changes nothing: the output is always JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let bank = open_bank(&arguments.bank)?;
    let scenario = file::read(&arguments.scenario)?;
    // A rehearsal up to the last command refuses a faulty one before anything is printed.
    let mut rehearsal = Performance::new(bank.clone(), &scenario, None);
    while rehearsal.has_commands_left() && rehearsal.tick()? {}
    let mut performance = Performance::new(bank, &scenario, Some(out));
    while performance.tick()? {}
    Ok(())
}
