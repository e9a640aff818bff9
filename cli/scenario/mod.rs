//! `throng run`: the runtime's API as a file. `docs/scenarios.md` is the reference.

mod command;
mod file;
mod odometers;
mod report;
mod stage_manager;

use crate::Outcome;
use crate::options::open_bank;
use clap::Args;
use stage_manager::StageManager;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;
use throng::{Events, Time};

/// A longer tick is played in parts, which changes no event and keeps the memory for them small.
const LONGEST_STEP: Duration = Duration::from_secs(60);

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
    // Every command is given now, for its own time, so a faulty one is refused before anything is printed.
    let mut manager = StageManager::new(bank);
    for entry in &scenario.commands {
        manager.give(entry).map_err(|error| format!("{}: {error}", entry.place))?;
    }
    let StageManager { mut crowd, names, questions, .. } = manager;
    let mut odometers = odometers::Odometers::new(&questions);
    let (mut events, mut questions, end) =
        (Events::new(), questions.into_iter().peekable(), Time::ZERO + scenario.until);
    loop {
        // One more step, of no length, carries out the commands of the very last instant.
        let is_last = crowd.now() == end;
        crowd.advance_to(end.min(crowd.now() + scenario.tick.min(LONGEST_STEP)), &mut events)?;
        let mut events = events.iter().peekable();
        while let Some(question) =
            questions.next_if(|question| question.time < crowd.now() || is_last && question.time == end)
        {
            while let Some(event) = events.next_if(|event| event.time <= question.time) {
                report::event(out, crowd.bank(), &names[event.actor.index()], event)?;
            }
            let answer = report::answer(crowd.span(), &names[question.actor.index()], &question, &mut odometers);
            crate::output::json(out, &answer.map_err(|error| format!("{}: {error}", question.place))?)?;
        }
        odometers.catch_up(crowd.span())?;
        events.try_for_each(|event| report::event(out, crowd.bank(), &names[event.actor.index()], event))?;
        if is_last {
            return Ok(());
        }
    }
}
