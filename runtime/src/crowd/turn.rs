//! One turn: commands in order of time, and between them each actor's own due instants.
//!
//! Actors do not affect each other, so each is taken through the turn alone and the events are sorted afterwards.

use super::roster::{Controller, Life};
use super::{Crowd, Order};
use crate::core::bank::{Tag, optional};
use crate::core::cache::LOOK_AHEAD;
use crate::core::clock::Swing;
use crate::core::event::Cause;
use crate::core::layer::{Layer, Watch};
use crate::core::time::NEVER;
use crate::drivers::clips;
use crate::{ActorId, Error, Event, EventKind, Events, ModelId, Name, Result, Span, Time};
use std::time::Duration;
use throng_formats::bank::Tables;

/// In place of a due time: the actor is in `Crowd::visits`, and gets one when the instant's commands are done.
const COMMANDED: i64 = i64::MIN;

/// One actor at one instant: all that a controller may read and change.
pub(crate) struct Visit<'a> {
    pub t: &'a Tables<'a>,
    pub span: &'a mut Span,
    pub swing: &'a mut Swing,
    /// Room for the actor's new layers.
    pub draft: &'a mut Vec<Layer>,
    pub now: i64,
    pub cause: Cause,
    pub actor: ActorId,
    tag: Tag,
    events: &'a mut Events,
}

impl Visit<'_> {
    /// Starts the draft from the actor's layers.
    pub fn draft_layers(&mut self) {
        self.draft.clear();
        self.draft.extend_from_slice(self.span.layers_of(self.actor.index));
    }

    /// Makes the draft the actor's layers from now on.
    pub fn commit_layers(&mut self) {
        self.span.set_layers(self.actor.index, self.now, self.draft);
    }

    /// What a layer that is watched covers at this instant. After commands, only what they put it on: the rest has been reported.
    pub fn pass(&self, layer: &Layer) -> Option<crate::core::clock::Pass> {
        match self.cause {
            _ if layer.watch == Watch::NOTHING => None,
            Cause::Due => layer.clock.pass(self.now),
            Cause::Commands => layer.clock.start(self.now),
        }
    }

    /// `name` and `projectile` may be `NONE`.
    pub fn report(&mut self, model: u16, kind: EventKind, name: u32, projectile: u32) {
        let (name, projectile) = (optional(self.tag, name, Name::new), optional(self.tag, projectile, ModelId::new));
        self.events.push(Event {
            time: Time(self.now),
            actor: self.actor,
            model,
            kind,
            name,
            projectile,
            flag: None,
            node: None,
            cause: self.cause,
        });
    }
}

impl Crowd {
    /// Plays one turn, and replaces `events` with what happened in it: after its start and up to its end, and on its
    /// start if a command put a marker exactly there.
    ///
    /// Time counts whole microseconds, and the rest of a step is carried into the next, so thirty steps of a thirtieth
    /// make a second. A step of zero carries out the waiting commands.
    ///
    /// # Errors
    /// If the step would reach [`Time::MAX`].
    pub fn advance(&mut self, step: Duration, events: &mut Events) -> Result<()> {
        let nanos = i64::from(step.subsec_nanos() % 1000) + i64::from(self.carry) + 500;
        let micros = u64::try_from(step.as_micros() + nanos as u128 / 1000).unwrap_or(u64::MAX);
        self.advance_to(self.now() + Duration::from_micros(micros), events)?;
        self.carry = (nanos % 1000 - 500) as i32;
        Ok(())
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
        let result = self.advance(step, &mut events).map(|()| events.iter().for_each(|event| callback(self, event)));
        self.events = events;
        result
    }

    /// As [`advance`](Self::advance), for a game that keeps the time itself.
    ///
    /// # Errors
    /// If the time has passed, or is [`Time::MAX`].
    pub fn advance_to(&mut self, time: Time, events: &mut Events) -> Result<()> {
        if time < self.now() || time == Time::MAX {
            return Err(Error::argument(format_args!("a crowd at {} cannot advance to {time}", self.now())));
        }
        let (start, end) = (self.span.end, time.0);
        self.carry = 0;
        self.span.begin_turn(end, self.roster.slots.len());
        while let Some(index) = self.leaving.pop() {
            self.vacate(index);
        }
        self.tidy();
        self.prepare_objects();
        let (mut instant, commands) = (start, self.orders.len());
        while let Some((time, actor, order)) = self.orders.pop(start, end) {
            if time != instant {
                self.finish_commands(std::mem::replace(&mut instant, time), events);
            }
            match self.orders.ahead(LOOK_AHEAD) {
                Some((coming, Order::Unit(order)))
                    if !self.units.keeps_state(self.roster.slots[coming.index()].state, order) =>
                {
                    self.span.prefetch_content(&self.span.looks[coming.index()]);
                    self.units.prefetch(self.roster.slots[coming.index()].state);
                }
                Some((coming, _)) => self.span.layers.prefetch(self.span.looks[coming.index()].layers),
                None => {}
            }
            self.carry_out(actor, order, time, events);
        }
        self.finish_commands(instant, events);
        self.visits.extend((0..).zip(&self.due).filter(|&(_, &due)| due <= end).map(|(index, _)| index));
        self.visit_all(|crowd, index| crowd.catch_up(index, end, events));
        self.play_objects(events);
        self.apply_corrections();
        self.orders.drop_strays(|actor| self.roster.has(actor));
        self.weigh_turn(commands);
        events.publish(self.ordinary_size());
        Ok(())
    }

    #[inline]
    fn carry_out(&mut self, actor: ActorId, order: Order, now: i64, events: &mut Events) {
        let (index, slot) = (actor.index, self.roster.slots[actor.index()]);
        let awaited = match order {
            Order::Spawn => slot.life == Life::Expected,
            Order::Despawn => matches!(slot.life, Life::Expected | Life::Alive),
            Order::Plain(_) => slot.life == Life::Alive && slot.controller == Controller::Plain,
            Order::Repeat(_) => slot.life == Life::Alive && !slot.controller.is_stepped(),
            _ => slot.life == Life::Alive,
        };
        if !awaited || self.roster.id(index) != actor {
            return;
        }
        self.catch_up(index, now, events);
        let (mut visit, units) = self.visit(index, now, Cause::Commands, events);
        match order {
            Order::Despawn => return self.remove(index, now, events),
            Order::Spawn => {
                visit.span.spawn(index, now, slot.kind);
                if slot.controller == Controller::Unit {
                    units.spawn(slot.state, &mut visit);
                }
                self.roster.slots[actor.index()].life = Life::Alive;
            }
            Order::Clear => {
                *visit.swing = Swing::NONE;
                visit.span.set_layers(index, now, &[]);
                // A smart object's warp, which comes with an overlay, outlasts the controller.
                if visit.span.overlays.get(index).is_empty() {
                    visit.span.replace_warp(index, now, None);
                }
                visit.span.corrections.commit(index);
            }
            Order::Repeat(repeat) if visit.swing.is_on() => visit.swing.repeat = repeat,
            Order::Repeat(_) => {}
            Order::Plain(order) => clips::carry_out(order, &mut visit),
            Order::Unit(order) => {
                // Every unit of a marching army gets a new speed in every turn, and that has nothing to report.
                if !units.carry_out(slot.state, order, &mut visit) && self.due[actor.index()] != COMMANDED {
                    return self.schedule(index, now);
                }
            }
        }
        if std::mem::replace(&mut self.due[actor.index()], COMMANDED) != COMMANDED {
            self.visits.push(index);
        }
    }

    /// Reports the markers that an instant's commands have put clocks on. This waits for the last of them, so that a
    /// command which another undoes at once reports nothing.
    fn finish_commands(&mut self, now: i64, events: &mut Events) {
        self.visit_all(|crowd, index| {
            if crowd.due[index as usize] == COMMANDED {
                crowd.step(index, now, Cause::Commands, events);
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

    /// Takes an actor through its due instants up to and including `until`.
    #[inline]
    fn catch_up(&mut self, index: u32, until: i64, events: &mut Events) {
        if !self.is_due(index, until) {
            return;
        }
        match self.roster.slots[index as usize].controller {
            Controller::Tree | Controller::Graph => self.take_step(index, until, events),
            Controller::Plain => self.play_changes(index, until, usize::MAX, events),
            Controller::Unit => self.catch_unit_up(index, until, events),
        }
    }

    #[inline]
    pub(super) fn is_due(&self, index: u32, until: i64) -> bool {
        (COMMANDED + 1..=until).contains(&self.due[index as usize])
    }

    /// As [`Self::catch_up`] for a plain actor or a unit, but stops once its look has changed so often.
    #[inline]
    pub(super) fn play_changes(&mut self, index: u32, until: i64, mut changes: usize, events: &mut Events) {
        while changes > 0 && self.is_due(index, until) {
            let now = self.due[index as usize];
            self.step(index, now, Cause::Due, events);
            changes -= usize::from(self.span.looks[index as usize].since == now);
        }
    }

    fn step(&mut self, index: u32, now: i64, cause: Cause, events: &mut Events) {
        let slot = self.roster.slots[index as usize];
        let (mut visit, units) = self.visit(index, now, cause, events);
        match slot.controller {
            Controller::Plain => clips::step(&mut visit),
            Controller::Unit => units.step(slot.state, &mut visit),
            Controller::Tree | Controller::Graph => return self.due[index as usize] = now,
        }
        self.settle(index, now);
    }

    /// Notes that all up to `now` has been reported, and finds the actor's next due time.
    #[inline]
    pub(super) fn settle(&mut self, index: u32, now: i64) {
        // Drawing cannot tell a settled clock from a fresh one, so this needs no new look.
        for layer in self.span.layers.get_mut(self.span.looks[index as usize].layers) {
            layer.clock = layer.clock.settled_by(now);
        }
        self.schedule(index, now);
    }

    #[inline]
    pub(super) fn schedule(&mut self, index: u32, now: i64) {
        let layers = self.span.layers_of(index).iter().map(|layer| layer.next_due(self.bank.tables(), now));
        self.due[index as usize] = layers.fold(self.swings[index as usize].next_hit, i64::min);
    }

    #[inline]
    pub(super) fn visit<'a>(
        &'a mut self,
        index: u32,
        now: i64,
        cause: Cause,
        events: &'a mut Events,
    ) -> (Visit<'a>, &'a mut crate::drivers::unit::Units) {
        let (t, tag, actor) = (self.bank.tables(), self.bank.tag(), self.roster.id(index));
        let (span, swing, draft) = (&mut self.span, &mut self.swings[index as usize], &mut self.draft);
        (Visit { t, span, swing, draft, now, cause, actor, tag, events }, &mut self.units)
    }

    fn remove(&mut self, index: u32, now: i64, events: &mut Events) {
        self.leave_objects(index, now, events);
        self.retire(index, now);
        if now == self.span.start {
            self.vacate(index);
        } else {
            self.leaving.push(index);
        }
    }

    /// Takes all from an actor but its place.
    pub(super) fn retire(&mut self, index: u32, now: i64) {
        self.span.replace_warp(index, now, None);
        self.drop_controller(index);
        self.roster.slots[index as usize].life = Life::Leaving;
        (self.due[index as usize], self.swings[index as usize]) = (NEVER, Swing::NONE);
        self.roster.dismiss(index);
        self.orders.has_strays = true;
        self.span.despawn(index, now);
    }

    fn vacate(&mut self, index: u32) {
        self.span.vacate(index, self.roster.vacate(index));
    }
}
