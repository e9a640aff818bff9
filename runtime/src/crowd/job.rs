//! One job of a turn: it plays some of the actors, and keeps what has become of them for the crowd to adopt.
//!
//! Actors share their pools, so jobs that run at once may only read the crowd. A job therefore copies each actor into a
//! crowd of its own, where that actor is alone, and plays the ordinary turn there.

use super::drivers::DriverKind;
use super::queue::{Bulky, Queued};
use super::roster::{Handover, Life, Slot};
use super::{Crowd, Timer};
use crate::body::Body;
use crate::core::cache::{LOOK_AHEAD, prefetch};
use crate::core::state::{Memory, memory};
use crate::drivers::unit::Unit;
use crate::span::Revisions;
use crate::{ActorId, Bank, Events};
use throng_formats::bank::NONE;

/// A job ends its round once it has made so many bytes of looks and events.
const ROUND_BYTES: usize = 96 << 10;
/// A thread that meets a masked layer copies all the crowd's masks. With more rows than this, jobs leave such actors instead.
const MAX_COPIED_MASK_ROWS: usize = 4096;

/// A reason to play an actor. Sorting brings each actor's together, with its commands in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Task(u64);

impl Task {
    /// `command` is a place among the queue's [lined-up](super::queue::Queue::line_up) commands, or `NONE` for an actor
    /// that is due.
    pub fn new(actor: u32, command: u32) -> Self {
        Self(u64::from(actor) << 32 | u64::from(command))
    }

    fn actor(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn command(self) -> Option<u32> {
        Some(self.0 as u32).filter(|&place| place != NONE)
    }
}

/// What has become of the actors that a job has played. Each list holds only what has changed.
#[derive(Default)]
struct Outcome {
    looks: Revisions,
    /// With the actor's index, and its due time.
    timers: Vec<(u32, Timer, i64)>,
    overlay_timers: Vec<(u32, Option<Timer>)>,
    /// With their indices among the units and among the bodies.
    units: Vec<(u32, Unit)>,
    bodies: Vec<(u32, Body)>,
    spawned: Vec<u32>,
    events: Events,
}

memory!(Outcome: looks, timers, overlay_timers, units, bodies, spawned, events);

/// On cache lines of its own, since other threads write to its neighbours.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Job {
    pub tasks: Vec<Task>,
    /// How many of the tasks have been dealt with.
    done: usize,
    /// The tasks of the actors that a job cannot play.
    pub left: Vec<Task>,
    outcome: Outcome,
}

memory!(Job: tasks, left, outcome);

/// One thread's working memory.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Scratch {
    /// The crowd in which each actor is played.
    alone: Option<Crowd>,
    /// Whether that has the masks of this turn.
    has_masks: bool,
    /// What it held when it was last used. That saves looking through all its lists after each round.
    bytes: usize,
}

impl Scratch {
    pub fn begin_turn(&mut self, bank: &Bank) {
        self.alone.take_if(|alone| !std::ptr::eq(alone.bank.data(), bank.data()));
        self.alone.get_or_insert_with(|| Self::crowd_of_one(bank));
        self.has_masks = false;
    }

    #[cold]
    fn crowd_of_one(bank: &Bank) -> Crowd {
        let mut alone = Crowd::new(bank.clone());
        alone.roster.enrol(0, NONE);
        alone.fit_roster();
        alone
    }
}

impl Memory for Scratch {
    fn memory(&self) -> usize {
        self.bytes
    }

    fn reserve_like(&mut self, other: &Self) {
        if let (true, Some(own), Some(larger)) = (self.bytes != other.bytes, &mut self.alone, &other.alone) {
            own.reserve_like(larger);
            self.bytes = own.memory();
        }
    }
}

/// What a job needs for an actor's turn, besides that actor.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Masks,
    /// It would read what a job does not copy, or change what a job does not note.
    WholeCrowd,
}

impl Job {
    pub fn begin_turn(&mut self) {
        self.tasks.clear();
        self.left.clear();
        self.done = 0;
    }

    pub fn is_done(&self) -> bool {
        self.done == self.tasks.len()
    }

    /// Goes on through its tasks, which must be sorted, for one round.
    pub fn play(&mut self, crowd: &Crowd, scratch: &mut Scratch) {
        let alone = scratch.alone.get_or_insert_with(|| Scratch::crowd_of_one(&crowd.bank));
        for own in self.tasks[self.done..].chunk_by(|a, b| a.actor() == b.actor()) {
            crowd.prefetch_for_tasks(&self.tasks[self.done..]);
            self.done += own.len();
            let needs = crowd.needs_of(own);
            if needs == Needs::WholeCrowd {
                self.left.extend_from_slice(own);
                continue;
            }
            if needs == Needs::Masks && !std::mem::replace(&mut scratch.has_masks, true) {
                alone.span.masks.clone_from(&crowd.span.masks);
            }
            alone.hold_alone(crowd, own);
            self.outcome.play(alone, crowd, own[0].actor());
            if self.outcome.looks.used_bytes() + size_of_val(self.outcome.events.pushed()) > ROUND_BYTES {
                break;
            }
        }
        scratch.bytes = alone.memory();
    }
}

impl Outcome {
    /// Plays the turn of a crowd's actor in `alone`, which holds a copy of it, and notes what that changes.
    fn play(&mut self, alone: &mut Crowd, crowd: &Crowd, index: u32) {
        let (slot, first_event) = (&crowd.roster.slots[index as usize], self.events.pushed().len());
        alone.play_actors(&mut self.events);
        self.events.reassign(first_event, index);
        self.looks.note(&crowd.span, index, slot.kind, &alone.span);
        if (alone.timers[0], alone.due[0]) != (crowd.timers[index as usize], crowd.due[index as usize]) {
            self.timers.push((index, alone.timers[0], alone.due[0]));
        }
        if alone.overlay_timers.get(0) != crowd.overlay_timers.get(index) {
            self.overlay_timers.push((index, alone.overlay_timers.get(0).first().copied()));
        }
        if slot.driver == DriverKind::Unit && alone.drivers.units.units[0] != crowd.drivers.units.units[slot.state] {
            self.units.push((slot.state, alone.drivers.units.units[0]));
        }
        if slot.body != NONE {
            self.bodies.extend(crowd.bodies.changed_in(slot.body, &alone.bodies).map(|body| (slot.body, body)));
        }
        if alone.roster.slots[0].life != slot.life {
            self.spawned.push(index);
        }
    }
}

impl Crowd {
    /// For the actor that has these tasks.
    fn needs_of(&self, tasks: &[Task]) -> Needs {
        let index = tasks[0].actor();
        let slot = &self.roster.slots[index as usize];
        let is_self_contained = matches!(slot.driver, DriverKind::Unit | DriverKind::Clips)
            && slot.handover == Handover::None
            && self.object_users.get(index).is_none();
        if !is_self_contained {
            return Needs::WholeCrowd;
        }
        let mut has_masks = self.span.layers_of(index).iter().any(|layer| layer.mask() != 0);
        for (_, actor, command) in self.commands_of(tasks) {
            match *command {
                _ if actor.generation != slot.generation => return Needs::WholeCrowd,
                Queued::Unit(_) | Queued::Repeat(_) => {}
                // A plain actor appears with its kind's meshes, which are not copied.
                Queued::Spawn if slot.driver == DriverKind::Unit => {}
                Queued::Clips(command) => has_masks |= command.mask() != 0,
                Queued::Bulky(place) => match &self.queue.bulky[place] {
                    Bulky::Overlay(_, command) => has_masks |= command.mask() != 0,
                    Bulky::Aim(_) | Bulky::SetTimeScale(_) => {}
                    _ => return Needs::WholeCrowd,
                },
                Queued::Spawn | Queued::Despawn | Queued::HandOver(_) => return Needs::WholeCrowd,
            }
        }
        match has_masks {
            false => Needs::Nothing,
            true if self.span.masks.rows.len() <= MAX_COPIED_MASK_ROWS => Needs::Masks,
            true => Needs::WholeCrowd,
        }
    }

    /// Replaces its only actor with a copy of the one of `source` that has these tasks, and queues that one's commands.
    fn hold_alone(&mut self, source: &Self, tasks: &[Task]) {
        let index = tasks[0].actor();
        let mut slot = source.roster.slots[index as usize];
        self.span.hold_alone(&source.span, index, slot.kind);
        if slot.body != NONE {
            slot.body = self.bodies.hold_alone(&source.bodies, slot.body);
        }
        if slot.driver == DriverKind::Unit {
            self.drivers.units.units.clear();
            slot.state = self.drivers.units.units.insert(source.drivers.units.units[slot.state]);
        }
        self.roster.slots[0] = Slot { kind: 0, ..slot };
        self.due[0] = source.due[index as usize];
        self.timers[0] = source.timers[index as usize];
        self.overlay_timers.set(0, source.overlay_timers.get(index));
        for (time, actor, &command) in source.commands_of(tasks) {
            let command = match command {
                Queued::Bulky(place) => Queued::Bulky(self.queue.bulky.insert(source.queue.bulky[place])),
                command => command,
            };
            self.queue.add(time, ActorId { index: 0, ..actor }, command);
        }
    }

    /// The commands among an actor's tasks, each with its time unless it is for the turn's start.
    #[inline]
    fn commands_of(&self, tasks: &[Task]) -> impl Iterator<Item = (Option<i64>, ActorId, &Queued)> {
        tasks.iter().filter_map(|task| task.command()).map(|place| self.queue.lined_up(place))
    }

    /// Asks for what tasks further on will copy, in three steps, since each tells where the next lies.
    #[inline]
    fn prefetch_for_tasks(&self, coming: &[Task]) {
        let ahead = |steps: usize| coming.get(steps * LOOK_AHEAD / 2);
        if let Some(task) = ahead(3) {
            self.span.prefetch_look(task.actor());
            prefetch(&self.roster.slots[task.actor() as usize]);
            prefetch(&self.timers[task.actor() as usize]);
            task.command().inspect(|&place| prefetch(self.queue.lined_up(place).2));
        }
        if let Some(index) = ahead(2).map(|task| task.actor() as usize) {
            let slot = &self.roster.slots[index];
            self.span.prefetch_lists(&self.span.looks[index]);
            self.bodies.bodies.prefetch(slot.body);
            self.drivers.units.units.prefetch(slot.state);
        }
        if let Some(task) = ahead(1) {
            self.bodies.prefetch(self.roster.slots[task.actor() as usize].body);
        }
    }

    /// Takes over what a job has made of its actors so far.
    pub(super) fn adopt(&mut self, job: &mut Job, events: &mut Events) {
        let Outcome { looks, timers, overlay_timers, units, bodies, spawned, events: reported } = &mut job.outcome;
        self.span.adopt(looks);
        for (index, timer, due) in timers.drain(..) {
            (self.timers[index as usize], self.due[index as usize]) = (timer, due);
        }
        overlay_timers.drain(..).for_each(|(index, timer)| self.overlay_timers.set(index, timer.as_slice()));
        units.drain(..).for_each(|(state, unit)| self.drivers.units.units[state] = unit);
        bodies.drain(..).for_each(|(index, body)| self.bodies.bodies[index] = body);
        spawned.drain(..).for_each(|index| self.roster.slots[index as usize].life = Life::Alive);
        events.append(reported);
    }
}
