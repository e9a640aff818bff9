//! Plays a scenario tick by tick.

use super::command::Command;
use super::file::{Call, Entry, Scenario};
use super::odometers::Odometers;
use super::report::{self, Line, Question};
use super::stage_manager::StageManager;
use super::{corrections, graphs, objects, trees};
use crate::Outcome;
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
    manager: StageManager,
    trees: trees::Director,
    graphs: graphs::Director,
    objects: objects::Director,
    corrections: corrections::Director,
    /// The names of the actors whose root motion is asked for.
    measured: BTreeSet<&'a str>,
    odometers: Odometers,
    events: Events,
    lines: Vec<(ActorId, Time, Line)>,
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
            manager: StageManager::new(bank),
            trees: Default::default(),
            graphs: Default::default(),
            objects: Default::default(),
            corrections: Default::default(),
            measured: measured.map(|entry| entry.actor.as_str()).collect(),
            odometers: Odometers::default(),
            events: Events::new(),
            lines: Vec::new(),
        }
    }

    pub fn has_commands_left(&self) -> bool {
        !self.coming.is_empty() || !self.waiting.is_empty()
    }

    /// Plays one tick, and tells whether there is another. The last has no length: it carries out the commands of the
    /// very last instant, and checks those that are later still.
    pub fn tick(&mut self, mut out: Option<&mut dyn Write>) -> Outcome<bool> {
        let now = self.manager.crowd.now();
        let (is_last, until) = (now == self.end, self.end.min(now + self.step));
        for (actor, entry) in std::mem::take(&mut self.waiting) {
            if self.manager.crowd.contains(actor) {
                self.direct(actor, entry).map_err(|error| self.explain(entry, &*error))?;
            }
        }
        while let Some((entry, rest)) = self.coming.split_first().filter(|(next, _)| is_last || next.time < until) {
            self.coming = rest;
            self.give(entry).map_err(|error| self.explain(entry, &*error))?;
        }
        self.manager.crowd.advance_to(until, &mut self.events)?;

        let StageManager { crowd, names, questions, .. } = &mut self.manager;
        for Question { place, actor, time, topic } in questions.drain(..).filter(|question| question.time <= until) {
            let answer = report::answer(crowd.span(), actor, time, &topic, &mut self.odometers);
            self.lines.push((actor, time, answer.map_err(|error| format!("{place}: {error}"))?));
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
            self.manager.give(entry, command)?;
            if matches!(command, Command::Spawn(_)) && self.measured.contains(entry.actor.as_str()) {
                self.odometers.fit(self.manager.actor(entry)?);
            }
            return self.answer_for_graphs();
        }
        let actor = self.manager.actor(entry)?;
        if entry.time > self.manager.crowd.now() {
            self.waiting.push((actor, entry));
            return Ok(());
        }
        self.direct(actor, entry)
    }

    /// A graph decides for a whole tick, from its start. So a question between two ticks is about the one that has ended.
    fn answer_for_graphs(&mut self) -> Outcome {
        let StageManager { crowd, questions, .. } = &mut self.manager;
        let is_due = |Question { actor, time, .. }: &mut Question| {
            *time == crowd.now() && crowd.graph_state(*actor).is_ok() && crowd.span().contains(*actor)
        };
        if let Some(Question { actor, time, topic, .. }) = questions.pop_if(is_due) {
            self.lines.push((actor, time, report::answer(crowd.span(), actor, time, &topic, &mut self.odometers)?));
        }
        Ok(())
    }

    /// The runtime's messages name its Rust calls, and a scenario has other words for some.
    fn explain(&self, entry: &Entry, error: &(dyn std::error::Error + 'static)) -> String {
        let (crowd, actor) = (&self.manager.crowd, self.manager.actor(entry).ok());
        let cause = match (error.downcast_ref().map(throng::Error::kind), actor) {
            (Some(ErrorKind::WrongController), Some(actor)) => {
                let what = match (crowd.tree_state(actor), crowd.graph_state(actor)) {
                    (Ok(_), _) => "has an anim tree; use `set_anim` and the like, or `stop_use_anim_tree` first",
                    (_, Ok(_)) => {
                        "has a graph; use `set`, `graph_attack` and the like, or `set_graph` with no graph first"
                    }
                    _ => "has no tree or graph to take it",
                };
                format!("the command is not for `{}`, which {what}", entry.actor)
            }
            (Some(ErrorKind::NotConfigured), _) => error
                .to_string()
                .replace("_nodes` first", "_anim_nodes` first")
                .replace("`set_turret`", "`set_turret_anim`"),
            _ => error.to_string(),
        };
        format!("{}: {cause}", entry.place)
    }

    fn direct(&mut self, actor: ActorId, entry: &Entry) -> Outcome {
        let crowd = &mut self.manager.crowd;
        let answer = match &entry.call {
            Call::Timed(_) => None,
            Call::Tree(command) => self.trees.give(crowd, &self.manager.names, actor, entry.time, command)?,
            Call::Graph(command) => self.graphs.give(crowd, actor, entry.time, command)?,
            Call::Object(command) => self.objects.give(crowd, actor, command)?,
            Call::Correction(command) => self.corrections.give(crowd, actor, command)?,
        };
        self.lines.extend(answer.map(|line| (actor, crowd.now(), line)));
        Ok(())
    }
}
