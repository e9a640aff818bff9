//! Shares a turn's actors out among [jobs](super::job), for rayon or for an engine's own threads.
//!
//! Jobs play in rounds, and after each the crowd adopts what they have made. That keeps their buffers small. The actors that
//! jobs cannot play keep their commands and due times, so the ordinary turn plays them afterwards.

use super::Crowd;
use super::drivers::DriverKind;
use super::job::{Job, Scratch, Task};
use super::queue::Queued;
use crate::core::cache::LOOK_AHEAD;
use crate::core::state::{Memory, even_out};
use crate::core::workers::Threads;
use crate::{Events, Workers};
use std::sync::Arc;
use throng_formats::bank::NONE;

/// A smaller crowd is always played on the calling thread.
const MIN_ACTORS: usize = 512;
/// So is a turn with fewer commands and due actors than this, which takes less time than waking other threads would.
const MIN_TASKS: usize = 32;
/// Actors are dealt out to the jobs by so many at a time, so that each job gets some of every squad that is busy.
const STRIPE: usize = 64;
/// More than one, so that other threads can make up for one that is late.
const JOBS_FOR_A_THREAD: usize = 2;
const MAX_JOBS: usize = 256;

/// Working memory for spreading a turn. Nothing in it outlasts the turn, so a copy of a crowd does not copy it.
#[derive(Default)]
pub(super) struct Spreader {
    jobs: Vec<Job>,
    /// One for each thread.
    scratch: Vec<Scratch>,
    /// A bit for each actor that has a command waiting for a job.
    is_waiting: Vec<u64>,
    /// For each lined-up command, whether the jobs have left it.
    is_left: Vec<bool>,
}

impl Clone for Spreader {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Memory for Spreader {
    fn memory(&self) -> usize {
        let Self { jobs, scratch, is_waiting, is_left } = self;
        let held: usize = jobs.iter().map(Job::memory).chain(scratch.iter().map(Scratch::memory)).sum();
        held + jobs.memory() + scratch.memory() + is_waiting.memory() + is_left.memory()
    }
}

impl Crowd {
    /// Has each turn spread its work over an engine's own threads. With none, which is the default, it uses the current
    /// rayon pool, or without the `rayon` feature the calling thread. No result depends on the threads.
    ///
    /// A clone has the same workers, and [`clone_from`](Clone::clone_from) and [`move_to`](Self::move_to) leave them as they
    /// are. A restored crowd has none.
    pub fn set_workers(&mut self, workers: Option<Arc<dyn Workers>>) {
        self.threads = Threads::new(workers);
    }

    /// Has jobs play the actors that they can, if that is worth it. Tells whether any actor may still have to be played.
    #[inline]
    pub(super) fn spread(&mut self, events: &mut Events) -> bool {
        if self.due.len() < MIN_ACTORS {
            return true;
        }
        let threads = self.threads.count().min(MAX_JOBS);
        threads < 2 || self.spread_over(threads, events)
    }

    #[inline(never)]
    fn spread_over(&mut self, threads: usize, events: &mut Events) -> bool {
        let mut spreader = std::mem::take(&mut self.spreader);
        self.queue.line_up(self.span.start, self.span.end);
        self.change_paces(&mut spreader.is_waiting, events);
        let commands = self.queue.lined_up_len();
        let due = self.due.iter().filter(|&&due| due <= self.span.end).take(MIN_TASKS).count();
        let is_any_left = if commands + due < MIN_TASKS {
            self.queue.put_back(|_| true);
            commands + due > 0
        } else {
            self.play_in_jobs(threads, &mut spreader, events)
        };
        self.spreader = spreader;
        is_any_left
    }

    /// Carries out the commands for the turn's start that only give a unit a new speed. A marching army has one for each
    /// unit, and they cost no more than adopting a job's outcome would.
    fn change_paces(&mut self, is_waiting: &mut Vec<u64>, events: &mut Events) {
        if self.drivers.units.units.is_empty() {
            return;
        }
        is_waiting.clear();
        is_waiting.resize(self.due.len().div_ceil(64), 0);
        for _ in 0..self.queue.immediate.len() {
            let Some((actor, command)) = self.queue.immediate.pop_front() else { break };
            self.prefetch_for_paces();
            let (word, bit) = (&mut is_waiting[actor.index() / 64], 1 << (actor.index % 64));
            if *word & bit == 0 && self.only_changes_pace(actor.index, &command) {
                self.carry_out(actor, command, self.span.start, events);
            } else {
                *word |= bit;
                self.queue.immediate.push_back((actor, command));
            }
        }
    }

    /// In a fade or under an overlay a new speed takes more work, and is left to a job.
    #[inline]
    fn only_changes_pace(&self, index: u32, command: &Queued) -> bool {
        let (Queued::Unit(command), slot) = (command, &self.roster.slots[index as usize]) else { return false };
        slot.is_driven_by(DriverKind::Unit)
            && self.span.is_edited_in_place(index)
            && self.drivers.units.units[slot.state].goes_on_with(command, &self.timers[index as usize].attack)
    }

    #[inline]
    fn prefetch_for_paces(&self) {
        if let Some((far, _)) = self.queue.ahead(3 * LOOK_AHEAD) {
            self.span.prefetch_look(far.index);
        }
        if let Some((near, Queued::Unit(command))) = self.queue.ahead(LOOK_AHEAD)
            && self.drivers.units.is_movement(command)
            && self.span.is_edited_in_place(near.index)
        {
            self.span.layers.prefetch(self.span.looks[near.index()].layers);
        }
    }

    /// Tells whether the jobs have left any actor.
    fn play_in_jobs(&mut self, threads: usize, spreader: &mut Spreader, events: &mut Events) -> bool {
        let Spreader { jobs, scratch, is_left, .. } = spreader;
        let count = (JOBS_FOR_A_THREAD * threads).min(self.due.len().div_ceil(STRIPE)).min(MAX_JOBS);
        scratch.resize_with(scratch.len().max(threads.min(count)), Scratch::default);
        scratch.iter_mut().for_each(|own| own.begin_turn(&self.bank));
        jobs.resize_with(count, Job::default);
        jobs.iter_mut().for_each(Job::begin_turn);
        let commands = self.queue.lined_up_len();
        for place in 0..commands as u32 {
            let actor = self.queue.lined_up(place).1.index;
            jobs[(actor / STRIPE as u32 % count as u32) as usize].tasks.push(Task::new(actor, place));
        }

        for round in 0.. {
            self.threads.spread(jobs.iter_mut().enumerate(), scratch, |(number, job), scratch| {
                if round == 0 {
                    self.list_due_actors(number, count, &mut job.tasks);
                }
                job.play(self, scratch);
            });
            jobs.iter_mut().for_each(|job| self.adopt(job, events));
            if jobs.iter().all(Job::is_done) {
                break;
            }
        }
        even_out(jobs);

        is_left.clear();
        is_left.resize(commands, false);
        let left = jobs.iter().flat_map(|job| &job.left).filter_map(|task| task.command());
        left.for_each(|place| is_left[place as usize] = true);
        self.queue.put_back(|place| is_left[place]);
        jobs.iter().any(|job| !job.left.is_empty())
    }

    /// Completes the tasks of one of `count` jobs, and sorts them.
    fn list_due_actors(&self, number: usize, count: usize, tasks: &mut Vec<Task>) {
        for (stripe, times) in self.due.chunks(STRIPE).enumerate().skip(number).step_by(count) {
            let due = ((stripe * STRIPE) as u32..).zip(times).filter(|&(_, &due)| due <= self.span.end);
            tasks.extend(due.map(|(index, _)| Task::new(index, NONE)));
        }
        tasks.sort_unstable();
    }
}
