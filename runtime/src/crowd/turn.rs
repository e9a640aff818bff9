//! One turn: commands in order of time, and between them each actor's own due instants.
//!
//! Actors do not affect each other, so each is taken through the turn alone and the events are sorted afterwards.

use super::Crowd;
use super::queue::Queued;
use crate::core::cache::LOOK_AHEAD;
use crate::{Error, Event, Events, Result, Time};
use std::time::Duration;

/// In place of a due time: the actor is in `Crowd::visits`, and gets one when the instant's commands are done.
pub(super) const COMMANDED: i64 = i64::MIN;

impl Crowd {
    /// Plays one turn, and replaces `events` with what happened in it: after its start and up to its end, and on its
    /// start if a command put a marker exactly there.
    ///
    /// Time counts whole microseconds, and the rest of a step is carried into the next, so thirty steps of a thirtieth
    /// make a second. A step of zero carries out the waiting commands.
    ///
    /// A large crowd spreads a busy turn over the current rayon pool, or over [its workers](Self::set_workers). The result is
    /// the same for any number of threads.
    ///
    /// # Errors
    /// If the step would reach [`Time::MAX`], or one of the game's [drivers](crate::Driver) has not been added again since
    /// a restore. An error that such a driver gives is returned too, once the whole turn has been played.
    pub fn advance(&mut self, step: Duration, events: &mut Events) -> Result<()> {
        let nanos = i64::from(step.subsec_nanos() % 1000) + i64::from(self.carry) + 500;
        let micros = u64::try_from(step.as_micros() + nanos as u128 / 1000).unwrap_or(u64::MAX);
        self.play_turn(self.now() + Duration::from_micros(micros), events)?;
        self.carry = (nanos % 1000 - 500) as i32;
        self.drivers.custom.take_error()
    }

    /// As [`advance`](Self::advance), and then calls back for each event in order, on this thread.
    ///
    /// The callback may command, spawn and despawn. That acts from the turn's end, so the remaining events still come,
    /// with the ids that they had.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn advance_with(&mut self, step: Duration, mut callback: impl FnMut(&mut Self, &Event)) -> Result<()> {
        let mut events = std::mem::take(&mut self.events);
        events.clear();
        let result = self.advance(step, &mut events);
        events.iter().for_each(|event| callback(self, event));
        self.events = events;
        result
    }

    /// As [`advance`](Self::advance), for a game that keeps the time itself.
    ///
    /// # Errors
    /// If the time has passed; and as for [`advance`](Self::advance).
    pub fn advance_to(&mut self, time: Time, events: &mut Events) -> Result<()> {
        self.play_turn(time, events)?;
        self.drivers.custom.take_error()
    }

    fn play_turn(&mut self, time: Time, events: &mut Events) -> Result<()> {
        if time < self.now() || time == Time::MAX {
            return Err(Error::argument(format_args!("a crowd at {} cannot advance to {time}", self.now())));
        }
        self.drivers.custom.check_code(|number| self.queue.awaits_driver(number))?;
        self.carry = 0;
        self.span.begin_turn(time.0, self.roster.slots.len());
        while let Some(index) = self.leaving.pop() {
            self.vacate(index);
        }
        self.queue.promised_hosts.clear();
        self.tidy();

        let commands = self.queue.len();
        if self.spread(events) {
            self.play_actors(events);
        }

        self.apply_corrections();
        self.queue.drop_strays(|actor| self.roster.has(actor));
        self.carry_out_last_calls();
        self.weigh_turn(commands);
        events.publish(self.ordinary_size());
        Ok(())
    }

    /// Carries out the turn's commands, and takes every actor to its end.
    pub(super) fn play_actors(&mut self, events: &mut Events) {
        let (start, end) = (self.span.start, self.span.end);
        let mut instant = start;
        let mut is_marching = false;
        while let Some((time, actor, command)) = self.queue.pop(start, end) {
            if time != instant {
                self.finish_commands(std::mem::replace(&mut instant, time), events);
            }
            self.prefetch_for_commands(is_marching);
            let visits = self.visits.len();
            self.carry_out(actor, command, time, events);
            is_marching = self.visits.len() == visits;
        }
        self.finish_commands(instant, events);
        self.visits.extend((0..).zip(&self.due).filter(|&(_, &due)| due <= end).map(|(index, _)| index));
        self.visit_all(|crowd, index| crowd.catch_up(index, end, events));
    }

    /// Asks for the memory that a command a little further on will need. If the last command only gave a unit a new speed,
    /// the army `is_marching`, and a coming walk is taken to need no new models either.
    #[inline]
    fn prefetch_for_commands(&self, is_marching: bool) {
        let changes_body = |command: &Queued| matches!(command, Queued::Unit(command) if !(is_marching && self.drivers.units.is_movement(command)));
        if let Some((actor, _)) = self.queue.ahead(LOOK_AHEAD).filter(|(_, command)| changes_body(command)) {
            let slot = &self.roster.slots[actor.index()];
            self.bodies.bodies.prefetch(slot.body);
            self.drivers.units.units.prefetch(slot.state);
            self.span.prefetch_lists(&self.span.looks[actor.index()]);
        } else if let Some((actor, _)) = self.queue.ahead(LOOK_AHEAD) {
            self.span.layers.prefetch(self.span.looks[actor.index()].layers);
        }
        // A body tells where its names lie.
        if let Some((actor, _)) = self.queue.ahead(LOOK_AHEAD / 2).filter(|(_, command)| changes_body(command)) {
            self.bodies.prefetch(self.roster.slots[actor.index()].body);
        }
    }

    /// Reports the markers that an instant's commands have put clocks on. This waits for the last of them, so that a
    /// command which another undoes at once reports nothing.
    fn finish_commands(&mut self, now: i64, events: &mut Events) {
        self.visit_all(|crowd, index| {
            if crowd.due[index as usize] == COMMANDED {
                crowd.follow_commands(index, now, events);
            }
        });
    }

    /// Empties the list of actors to visit.
    #[inline]
    fn visit_all(&mut self, mut visit: impl FnMut(&mut Self, u32)) {
        for place in 0..self.visits.len() {
            if let Some(&coming) = self.visits.get(place + LOOK_AHEAD) {
                self.span.prefetch_content(&self.span.looks[coming as usize]);
            }
            visit(self, self.visits[place]);
        }
        self.visits.clear();
    }
}
