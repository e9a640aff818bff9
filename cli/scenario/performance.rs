//! Plays a scenario tick by tick.
//!
//! A tick is one turn of the crowd, whose commands are given beforehand with their times. The crowd checks a command
//! against the actor as it is when the command is given, though. So where that would not do, the turn is ended early, at the
//! command's time, and another plays the rest of the tick.

use super::cast::Cast;
use super::command::Command;
use super::file::{Call, Entry, Scenario, TurnCall};
use super::odometers::Odometers;
use super::questions::{Question, Topic};
use super::report::{self, Line};
use super::{any_actor, corrections, graphs, objects, trees};
use crate::{Failure, Outcome, output};
use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;
use throng::{ActorId, Bank, ErrorKind, Events, Time};

/// Where no actor decides by the tick, a longer one is played in parts, which keeps the memory for its events small.
const LONGEST_STEP: Duration = Duration::from_secs(60);

/// A call that has fallen inside a tick, and acts at the start of the next.
struct Waiting<'a> {
    actor: ActorId,
    entry: &'a Entry,
    call: &'a TurnCall,
    /// The actor's own time at the entry's.
    since: Duration,
}

pub struct Performance<'a> {
    /// None in a rehearsal.
    out: Option<&'a mut dyn Write>,
    /// The commands that are still to be given.
    coming: &'a [Entry],
    waiting: Vec<Waiting<'a>>,
    questions: Vec<Question<'a>>,
    step: Duration,
    /// The start and the end of the tick in hand.
    tick: [Time; 2],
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
    pub fn new(bank: Bank, scenario: &'a Scenario, out: Option<&'a mut dyn Write>) -> Self {
        let by_the_tick = scenario.commands.iter().any(|entry| match &entry.call {
            Call::Playing(Command::Spawn(spawn)) => spawn.tree.is_some() || spawn.graph.is_some(),
            Call::Playing(Command::SetDriver { tree, graph, .. }) => tree.is_some() || graph.is_some(),
            call => matches!(call, Call::Turn(_)),
        });
        let measured =
            scenario.commands.iter().filter(|entry| matches!(entry.call, Call::Question(Topic::RootMotion {})));
        Self {
            out,
            coming: &scenario.commands,
            waiting: Vec::new(),
            questions: Vec::new(),
            step: if by_the_tick { scenario.tick } else { scenario.tick.min(LONGEST_STEP) },
            tick: [Time::ZERO; 2],
            end: Time::ZERO + scenario.until,
            cast: Cast::new(bank, &scenario.commands),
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
    pub fn tick(&mut self) -> Outcome<bool> {
        let now = self.cast.crowd.now();
        let (is_last, until) = (now == self.end, self.end.min(now + self.step));
        self.tick = [now, until];
        self.stop_waiting(|_| true)?;
        while let Some((entry, rest)) = self.coming.split_first().filter(|(next, _)| is_last || next.time < until) {
            self.coming = rest;
            self.take(entry)?;
        }
        self.play_turn(until, |time| time <= until)?;
        Ok(!is_last)
    }

    /// Gives a command, in a turn of its own if it needs one.
    fn take(&mut self, entry: &'a Entry) -> Outcome {
        let acts = entry.time <= self.end;
        match &entry.call {
            Call::Playing(Command::Despawn {}) if acts => self.answer_before_despawn(entry)?,
            Call::Playing(Command::SetDriver { .. }) if acts => self.come_to(entry)?,
            Call::Turn(_) if acts && entry.is_exact => self.come_to(entry)?,
            _ => {}
        }
        if acts && self.needs_earlier_commands_done(entry) {
            self.finish_earlier_commands(entry)?;
        }
        let mut outcome = self.give(entry);
        // What it names may come with a prop or a state that is still waiting for its time.
        if outcome.is_err() && self.actors_named_by(entry).any(|name| self.may_be_reshaped(name)) {
            if !acts {
                return Ok(());
            }
            self.finish_earlier_commands(entry)?;
            outcome = self.give(entry);
        }
        Ok(outcome.map_err(|error| self.explain(entry, error))?)
    }

    fn actors_named_by(&self, entry: &'a Entry) -> impl Iterator<Item = &'a str> + use<'a> {
        let host = if let Call::AnyActor(command) = &entry.call { command.host() } else { None };
        [entry.actor.as_str()].into_iter().chain(host)
    }

    /// Whether the crowd may still have a command to carry out that changes an actor's models.
    fn may_be_reshaped(&self, name: &str) -> bool {
        self.cast.find(name).is_some_and(|member| member.reshaped_at.is_some())
    }

    /// Whether the crowd might take a command and mistake it, if it has not carried out the earlier ones.
    fn needs_earlier_commands_done(&self, entry: &Entry) -> bool {
        let reads_models = match &entry.call {
            Call::AnyActor(any_actor::Command::Attach { to, model, .. }) => {
                // Only an attachment for the present time is refused for making a cycle, or too long a chain.
                let may_be_refused = self.cast.find(to).is_some_and(|host| host.host.is_some());
                return may_be_refused || model.is_some() && self.may_be_reshaped(to);
            }
            Call::AnyActor(command) => command.names_a_model(),
            Call::Playing(command) => command.layers().model.is_some(),
            Call::Question(Topic::HasState { .. } | Topic::HasVariant { .. }) => {
                self.cast.find(&entry.actor).is_some_and(|member| member.has_added_props)
            }
            Call::Question(_) | Call::Turn(_) | Call::AddBank(_) => false,
        };
        reads_models && self.may_be_reshaped(&entry.actor)
    }

    /// Whether a [`TurnCall`] is left for the next tick.
    fn waits(&self, entry: &Entry) -> bool {
        entry.time > if entry.is_exact { self.cast.crowd.now() } else { self.tick[0] }
    }

    /// Makes a command's time the present, and lets the earlier calls to its actor act that were waiting for the next tick.
    fn come_to(&mut self, entry: &Entry) -> Outcome {
        self.end_turn_at(entry.time)?;
        self.stop_waiting(|waiting| waiting.entry.actor == entry.actor)
    }

    fn end_turn_at(&mut self, end: Time) -> Outcome {
        if end > self.cast.crowd.now() { self.play_turn(end, |time| time < end) } else { Ok(()) }
    }

    /// Makes a command's time the present, and carries out what has been given for that very instant too.
    fn finish_earlier_commands(&mut self, entry: &'a Entry) -> Outcome {
        self.end_turn_at(entry.time)?;
        // A turn that has been ended early leaves the commands of its last instant waiting.
        let has_ended_early = entry.time > self.tick[0].max(self.cast.crowd.span().start());
        if has_ended_early || self.actors_named_by(entry).any(|name| self.may_be_reshaped(name)) {
            self.play_turn(entry.time, |time| time < entry.time)?;
        }
        Ok(())
    }

    fn give(&mut self, entry: &'a Entry) -> Outcome {
        let (name, time) = (entry.actor.as_str(), entry.time);
        match &entry.call {
            Call::Playing(command) => {
                let warn = &mut |warning| self.warnings.push(format!("{}: {warning}", entry.place));
                self.cast.give(entry, command, warn)?;
                if matches!(command, Command::Spawn(_)) && self.measured.contains(name) {
                    self.odometers.fit(self.cast.member(name, time)?.0.id);
                }
            }
            Call::AnyActor(command) => any_actor::give(&mut self.cast, entry, command)?,
            Call::Question(topic) => self.ask(entry, topic)?,
            Call::Turn(call) => {
                let (member, _) = self.cast.member(name, time)?;
                let (actor, since) = (member.id, member.own_time.at(time));
                if self.waits(entry) {
                    self.waiting.push(Waiting { actor, entry, call, since });
                } else {
                    self.direct(actor, entry, call, Duration::ZERO)?;
                }
            }
            // Nothing that the crowd has is changed by it, so it need not wait for its time.
            Call::AddBank(bank) => {
                self.cast.crowd.add_bank(bank)?;
                self.objects = Default::default();
            }
        }
        Ok(())
    }

    /// Makes some of the waiting calls. Those whose actors have gone are dropped.
    fn stop_waiting(&mut self, is_due: impl FnMut(&mut Waiting<'a>) -> bool) -> Outcome {
        for Waiting { actor, entry, call, since } in Vec::from_iter(self.waiting.extract_if(.., is_due)) {
            if let Some(member) = self.cast.find(&entry.actor).filter(|member| member.id == actor) {
                let late = member.own_time.at(self.cast.crowd.now()) - since;
                self.direct(actor, entry, call, late).map_err(|error| self.explain(entry, error))?;
            }
        }
        Ok(())
    }

    /// `late` is how long the call has waited, in its actor's own time.
    fn direct(&mut self, actor: ActorId, entry: &Entry, call: &TurnCall, late: Duration) -> Outcome {
        let crowd = &mut self.cast.crowd;
        let answer = match call {
            TurnCall::Tree(command) => self.trees.give(crowd, &self.cast.names, actor, late, command)?,
            TurnCall::Graph(command) => graphs::give(crowd, actor, late, command)?,
            TurnCall::Object(command) => {
                let warn = |warning| self.warnings.push(format!("{}: {warning}", entry.place));
                self.objects.give(crowd, actor, command, warn)?
            }
            TurnCall::Correction(command) => self.corrections.give(crowd, actor, command)?,
        };
        self.lines.extend(answer.map(|line| (actor, crowd.now(), line)));
        Ok(())
    }

    /// A graph decides for a whole tick, from its start. So a question between two ticks is about the one that has ended,
    /// unless that would leave out an aim, an overlay or the like that has just been given.
    fn ask(&mut self, entry: &'a Entry, topic: &'a Topic) -> Outcome {
        let actor = self.cast.member(&entry.actor, entry.time)?.0.id;
        let crowd = &self.cast.crowd;
        let question = Question::new(crowd, &entry.place, actor, entry.time, topic)?;
        let is_between_turns = entry.time == crowd.now() && crowd.span().contains(actor);
        if is_between_turns && crowd.graph_state(actor).is_ok() && !self.cast.is_touched(&entry.actor, entry.time) {
            self.lines.push((actor, entry.time, question.answer(crowd.span(), &self.cast.names, &mut self.odometers)?));
        } else {
            self.questions.push(question);
        }
        Ok(())
    }

    /// The span will not have an actor at the instant of its despawn. So what was asked of it just before is answered
    /// from a copy of the crowd, in which it stays to the tick's end.
    fn answer_before_despawn(&mut self, despawn: &Entry) -> Outcome {
        let Some(actor) = self.cast.find(&despawn.actor).map(|member| member.id) else { return Ok(()) };
        if self.questions.iter().any(|question| (question.actor, question.time) == (actor, despawn.time)) {
            let mut copy = self.cast.crowd.clone();
            copy.advance_to(self.tick[1], &mut Events::new())?;
            self.answer(Some(copy.span()), |question| question.actor == actor)?;
        }
        Ok(())
    }

    /// Answers some of the questions, from the crowd's span unless another is given.
    fn answer(&mut self, span: Option<&throng::Span>, is_due: impl FnMut(&mut Question<'a>) -> bool) -> Outcome {
        for question in self.questions.extract_if(.., is_due) {
            let line = question.answer(span.unwrap_or(self.cast.crowd.span()), &self.cast.names, &mut self.odometers);
            let line = line.map_err(|error| format!("{}: {}", question.place, self.cast.with_names(error.to_string())));
            self.lines.push((question.actor, question.time, line?));
        }
        Ok(())
    }

    /// Plays up to `end` and prints the events, with the answers for the times that `is_over`: no command is still to come
    /// for those.
    fn play_turn(&mut self, end: Time, is_over: impl Fn(Time) -> bool) -> Outcome {
        for warning in self.warnings.drain(..).filter(|_| self.out.is_some()) {
            output::note("warning", self.cast.with_names(warning));
        }
        self.cast.advance_to(end, &mut self.events)?;
        self.answer(None, |question| is_over(question.time))?;
        let Cast { crowd, names, .. } = &mut self.cast;
        self.odometers.catch_up(crowd.span());
        self.lines.extend(self.trees.react(crowd, &self.events)?);
        self.lines.sort_by_key(|&(_, time, _)| time);
        let over = self.lines.partition_point(|&(_, time, _)| is_over(time));
        let (mut events, mut lines) = (self.events.iter().peekable(), self.lines.drain(..over).peekable());
        while let Some(out) = &mut self.out {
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
        Ok(())
    }

    fn explain(&self, entry: &Entry, error: Failure) -> String {
        let is_misfit = error.downcast_ref().map(throng::Error::kind) == Some(ErrorKind::WrongController);
        let misfit = self.cast.misfit(entry).filter(|_| is_misfit);
        format!("{}: {}", entry.place, misfit.unwrap_or_else(|| self.cast.with_names(error.to_string())))
    }
}
