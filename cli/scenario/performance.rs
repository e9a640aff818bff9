//! Plays a scenario tick by tick.

use super::cast::Cast;
use super::command::Command;
use super::file::{Call, Entry, Scenario};
use super::odometers::Odometers;
use super::report::{self, Line, Question};
use super::{corrections, graphs, objects, trees};
use crate::{Outcome, output};
use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;
use throng::{ActorId, Bank, ErrorKind, Events, Time};

/// Where no actor decides by the tick, a longer one is played in parts, which keeps the memory for its events small.
const LONGEST_STEP: Duration = Duration::from_secs(60);

pub struct Performance<'a> {
    /// The commands that are still to be given.
    coming: &'a [Entry],
    /// Those that fell inside the last tick, and act at the start of the next.
    waiting: Vec<(ActorId, &'a Entry)>,
    step: Duration,
    end: Time,
    cast: Cast,
    trees: trees::Director,
    objects: objects::Director,
    corrections: corrections::Director,
    /// The names of the actors whose root motion is asked for.
    measured: BTreeSet<&'a str>,
    odometers: Odometers,
    events: Events,
    lines: Vec<(ActorId, Time, Line)>,
    warnings: Vec<String>,
}

impl<'a> Performance<'a> {
    pub fn new(bank: Bank, scenario: &'a Scenario) -> Self {
        let by_the_tick = scenario.commands.iter().any(|entry| match &entry.call {
            Call::Timed(Command::Spawn(spawn)) => spawn.tree.is_some() || spawn.graph.is_some(),
            call => !matches!(call, Call::Timed(_)),
        });
        let measured =
            scenario.commands.iter().filter(|entry| matches!(entry.call, Call::Timed(Command::RootMotion {})));
        Self {
            coming: &scenario.commands,
            waiting: Vec::new(),
            step: if by_the_tick { scenario.tick } else { scenario.tick.min(LONGEST_STEP) },
            end: Time::ZERO + scenario.until,
            cast: Cast::new(bank),
            trees: Default::default(),
            objects: Default::default(),
            corrections: Default::default(),
            measured: measured.map(|entry| entry.actor.as_str()).collect(),
            odometers: Odometers::default(),
            events: Events::new(),
            lines: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn has_commands_left(&self) -> bool {
        !self.coming.is_empty() || !self.waiting.is_empty()
    }

    /// Plays one tick, and tells whether there is another. The last has no length: it carries out the commands of the
    /// very last instant, and checks those that are later still.
    pub fn tick(&mut self, mut out: Option<&mut dyn Write>) -> Outcome<bool> {
        let now = self.cast.crowd.now();
        let (is_last, until) = (now == self.end, self.end.min(now + self.step));
        for (actor, entry) in std::mem::take(&mut self.waiting) {
            if self.cast.crowd.contains(actor) {
                self.direct(actor, entry).map_err(|error| self.explain(entry, &*error))?;
            }
        }
        while let Some((entry, rest)) = self.coming.split_first().filter(|(next, _)| is_last || next.time < until) {
            self.coming = rest;
            if matches!(entry.call, Call::Timed(Command::Despawn {})) && entry.time <= until {
                self.answer_before_despawn(entry, until)?;
            }
            self.give(entry).map_err(|error| self.explain(entry, &*error))?;
        }
        self.warnings.drain(..).filter(|_| out.is_some()).for_each(|warning| output::note("warning", warning));
        self.cast.crowd.advance_to(until, &mut self.events)?;

        let Cast { crowd, names, questions, .. } = &mut self.cast;
        for question in questions.drain(..).filter(|question| question.time <= until) {
            self.lines.push(question.answer(crowd.span(), &mut self.odometers)?);
        }
        self.odometers.catch_up(crowd.span());
        self.lines.extend(self.trees.react(crowd, &self.events)?);
        self.lines.sort_by_key(|&(_, time, _)| time);
        let (mut events, mut lines) = (self.events.iter().peekable(), self.lines.drain(..).peekable());
        while let Some(out) = &mut out {
            // An answer comes after the events of its instant.
            if let Some(event) = events.next_if(|event| lines.peek().is_none_or(|&(_, time, _)| event.time <= time)) {
                let flag = event.flag.and_then(|flag| self.trees.flag_text(flag));
                report::event(out, crowd.bank(), &names[&event.actor], event, flag)?;
            } else if let Some((actor, time, line)) = lines.next() {
                line.print(out, &names[&actor], time)?;
            } else {
                break;
            }
        }
        Ok(!is_last)
    }

    fn give(&mut self, entry: &'a Entry) -> Outcome {
        if let Call::Timed(command) = &entry.call {
            self.cast.give(entry, command)?;
            if matches!(command, Command::Spawn(_)) && self.measured.contains(entry.actor.as_str()) {
                self.odometers.fit(self.cast.actor(entry)?);
            }
            return self.answer_for_graphs();
        }
        let actor = self.cast.actor(entry)?;
        if entry.time > self.cast.crowd.now() {
            self.waiting.push((actor, entry));
            return Ok(());
        }
        self.direct(actor, entry)
    }

    /// A graph decides for a whole tick, from its start. So a question between two ticks is about the one that has ended.
    fn answer_for_graphs(&mut self) -> Outcome {
        let Cast { crowd, questions, .. } = &mut self.cast;
        let is_due = |Question { actor, time, .. }: &mut Question| {
            *time == crowd.now() && crowd.graph_state(*actor).is_ok() && crowd.span().contains(*actor)
        };
        if let Some(Question { actor, time, topic, .. }) = questions.pop_if(is_due) {
            self.lines.push((actor, time, report::answer(crowd.span(), actor, time, &topic, &mut self.odometers)?));
        }
        Ok(())
    }

    /// The span will not have an actor at the instant of its despawn. So what was asked of it just before is answered
    /// from a copy of the crowd, in which it stays to the tick's end.
    fn answer_before_despawn(&mut self, despawn: &Entry, until: Time) -> Outcome {
        let (Ok(actor), Cast { crowd, questions, .. }) = (self.cast.actor(despawn), &mut self.cast) else {
            return Ok(());
        };
        if questions.iter().any(|question| (question.actor, question.time) == (actor, despawn.time)) {
            let mut copy = crowd.clone();
            copy.advance_to(until, &mut Events::new())?;
            for question in questions.extract_if(.., |question| question.actor == actor) {
                self.lines.push(question.answer(copy.span(), &mut self.odometers)?);
            }
        }
        Ok(())
    }

    fn explain(&self, entry: &Entry, error: &(dyn std::error::Error + 'static)) -> String {
        let is_misfit = error.downcast_ref().map(throng::Error::kind) == Some(ErrorKind::WrongController);
        let misfit = self.cast.misfit(entry).ok().filter(|_| is_misfit);
        format!("{}: {}", entry.place, misfit.unwrap_or_else(|| error.to_string()))
    }

    fn direct(&mut self, actor: ActorId, entry: &Entry) -> Outcome {
        let crowd = &mut self.cast.crowd;
        let answer = match &entry.call {
            Call::Timed(_) => None,
            Call::Tree(command) => self.trees.give(crowd, &self.cast.names, actor, entry.time, command)?,
            Call::Graph(command) => graphs::give(crowd, actor, entry.time, command)?,
            Call::Object(command) => {
                let warn = |warning| self.warnings.push(format!("{}: {warning}", entry.place));
                self.objects.give(crowd, actor, command, warn)?
            }
            Call::Correction(command) => self.corrections.give(crowd, actor, command)?,
        };
        self.lines.extend(answer.map(|line| (actor, crowd.now(), line)));
        Ok(())
    }
}
