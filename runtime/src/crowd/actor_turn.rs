//! One actor's way through a turn: from one due instant to the next, or for a tree or a graph in one step.

use super::drivers::{DriverKind, Drivers};
use super::roster::Life;
use super::turn::COMMANDED;
use super::{Crowd, Timer};
use crate::Events;
use crate::core::event::Cause;
use crate::core::layer::Band;
use crate::core::time::NEVER;
use crate::core::time_scale::Moment;
use crate::drivers::smart_object::Users;
use crate::drivers::{Setting, Turn};

impl Crowd {
    /// The context for one actor, with the drivers and smart objects that can work through it.
    #[inline(always)]
    pub(super) fn turn<'a>(
        &'a mut self,
        index: u32,
        setting: Setting,
        events: &'a mut Events,
    ) -> (Turn<'a>, &'a mut Drivers, &'a mut Users) {
        let Setting { band, now, until, cause } = setting;
        let timer = match band {
            Band::DRIVER => &mut self.timers[index as usize],
            _ => self.overlay_timers.get_or_insert(index, Timer::IDLE),
        };
        self.draft.clear();
        let turn = Turn {
            bank: &self.bank,
            t: self.bank.tables(),
            is_scaled: self.span.may_be_scaled(index),
            span: &mut self.span,
            bodies: &mut self.bodies,
            events,
            draft: &mut self.draft,
            attack: &mut timer.attack,
            actor: self.roster.id(index),
            body: self.roster.slots[index as usize].body,
            band,
            now: now.own,
            until,
            cause,
            earliest: now.crowd,
            follows_commands: cause == Cause::Commands,
            alarm: NEVER,
        };
        (turn, &mut self.drivers, &mut self.object_users)
    }

    /// Takes an actor through all that is due up to and including the crowd's time `until`.
    #[inline]
    pub(super) fn catch_up(&mut self, index: u32, until: i64, events: &mut Events) {
        if !(COMMANDED + 1..=until).contains(&self.due[index as usize]) {
            return;
        }
        if self.overlay_timers.get(index).is_empty() {
            self.drive(index, until, events);
        } else {
            self.drive_under_overlays(index, until, events);
        }
        self.reschedule(index);
    }

    /// The same for its driver alone.
    #[inline]
    pub(super) fn drive(&mut self, index: u32, until: i64, events: &mut Events) {
        let until = self.span.moment(index, until);
        match self.roster.slots[index as usize].driver {
            DriverKind::Tree | DriverKind::Graph => self.take_step(index, until, events),
            DriverKind::Unit => self.drive_unit(index, until.own, events),
            DriverKind::Clips | DriverKind::Custom => self.play_changes(index, until.own, usize::MAX, events),
        }
    }

    /// Takes a driver through its due instants up to the actor's own time `until`, but stops once the look has changed
    /// so often.
    #[inline]
    pub(super) fn play_changes(&mut self, index: u32, until: i64, mut changes: usize, events: &mut Events) {
        while changes > 0 && self.timers[index as usize].due <= until {
            let now = self.due_moment(index, self.timers[index as usize].due);
            self.step_driver(index, Setting::at(now, Cause::Due), events);
            changes -= usize::from(self.span.looks[index as usize].since == now.crowd);
        }
    }

    /// One of an actor's own instants in the turn, with the first of the crowd's that reaches it.
    #[inline]
    pub(super) fn due_moment(&self, index: u32, own: i64) -> Moment {
        Moment { crowd: self.span.crowd_time(index, own).max(self.span.start), own }
    }

    #[inline(always)]
    fn step_driver(&mut self, index: u32, setting: Setting, events: &mut Events) {
        let slot = self.roster.slots[index as usize];
        let (mut turn, drivers, _) = self.turn(index, setting, events);
        self.timers[index as usize].due = drivers.step(slot.driver, slot.state, &mut turn);
    }

    /// Takes a tree or a graph to `until`, from the turn's start or from the last change of its actor's look.
    fn take_step(&mut self, index: u32, until: Moment, events: &mut Events) {
        let from = self.span.moment(index, self.span.start.max(self.span.looks[index as usize].since));
        // A step of no length shows what the calls have done. That is for a turn of no length, and for a frozen actor that
        // would otherwise have no pose.
        let is_wanted = || {
            let has_pose = self.span.layers_of(index).first().is_some_and(|first| first.is_from(Band::DRIVER));
            let is_frozen = self.span.time_scale_of(index).scale() == 0;
            until.crowd == self.span.end && (!has_pose || from.crowd == until.crowd && !is_frozen)
        };
        if self.timers[index as usize].due > until.own || from.own >= until.own && !is_wanted() {
            return;
        }
        self.step_driver(index, Setting { until: until.own, ..Setting::at(from, Cause::Due) }, events);
        if until.crowd < self.span.end {
            self.span.split_look(index, until.crowd);
        }
    }

    /// Reports the markers that the commands of an instant have put an actor's clocks on.
    #[inline]
    pub(super) fn follow_commands(&mut self, index: u32, now: i64, events: &mut Events) {
        let now = self.span.moment(index, now);
        if !self.roster.slots[index as usize].driver.is_stepped() {
            self.step_driver(index, Setting::at(now, Cause::Commands), events);
        }
        if !self.overlay_timers.get(index).is_empty() {
            self.step_overlays(index, now, Cause::Commands, events);
        }
        self.reschedule(index);
    }

    /// Finds an actor's due time from its timers.
    #[inline(always)]
    pub(super) fn reschedule(&mut self, index: u32) {
        let of_overlays = self.overlay_timers.get(index).first().map_or(NEVER, |timer| timer.due);
        let own = self.timers[index as usize].due.min(of_overlays);
        self.due[index as usize] = self.span.crowd_time(index, own);
    }

    /// Has a tree or a graph, whose state has changed at the crowd's time `now`, take a step from then. One whose
    /// actor is still to appear takes its first at the spawn.
    #[inline(always)]
    pub(super) fn wake(&mut self, index: u32, now: i64) {
        if self.roster.slots[index as usize].life == Life::Alive {
            self.timers[index as usize].due = self.span.moment(index, now).own;
            self.due[index as usize] = self.due[index as usize].min(now);
        }
    }
}
