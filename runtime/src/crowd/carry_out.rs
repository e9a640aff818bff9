//! What each command does when its time has come.

use super::Crowd;
use super::drivers::DriverKind;
use super::queue::{Bulky, Queued};
use super::roster::{Handover, Life};
use super::turn::COMMANDED;
use crate::core::clock::AttackTimer;
use crate::core::event::Cause;
use crate::core::layer::Band;
use crate::core::seat::Seat;
use crate::core::time::NEVER;
use crate::core::time_scale::Moment;
use crate::drivers::unit::{Action, UnitCommand};
use crate::drivers::{Setting, clips};
use crate::{ActorId, Cue, Events};
use throng_formats::bank::NONE;

impl Crowd {
    /// A command is dropped if its actor is not there, or has been given another driver than it is for.
    #[inline]
    pub(super) fn carry_out(&mut self, actor: ActorId, command: Queued, time: i64, events: &mut Events) {
        let (index, slot) = (actor.index, self.roster.slots[actor.index()]);
        let is_awaited = self.roster.id(index) == actor
            && match command {
                Queued::Spawn => slot.life == Life::Expected,
                Queued::Despawn => matches!(slot.life, Life::Expected | Life::Alive),
                Queued::Clips(_) => slot.is_driven_by(DriverKind::Clips),
                // A plain actor gets this only from a snapshot of version 1.
                Queued::Repeat(_) if !self.is_unit_body(slot.body) => slot.is_driven_by(DriverKind::Clips),
                Queued::Repeat(_) => slot.is_driven_by(DriverKind::Unit),
                Queued::Unit(UnitCommand { action: Action::Select { .. }, .. }) => slot.life == Life::Alive,
                Queued::Unit(_) => slot.is_driven_by(DriverKind::Unit),
                Queued::HandOver(_) | Queued::Bulky(_) => slot.life == Life::Alive,
            };
        if !is_awaited {
            return self.drop_command(actor, command, time);
        }
        // At the turn's start nothing is due yet, and a tree or a graph must not step before its commands are in.
        if time > self.span.start {
            self.catch_up(index, time, events);
            if slot.driver.is_stepped() {
                self.span.split_look(index, time);
            }
        }

        let now = self.span.moment(index, time);
        let setting = Setting::at(now, Cause::Commands);
        match command {
            Queued::Despawn => return self.remove(index, time),
            Queued::Spawn => {
                self.span.spawn(index, time, slot.kind);
                self.roster.slots[actor.index()].life = Life::Alive;
                self.start_driver(index, now, events);
            }
            Queued::HandOver(fade) => self.replace_driver(index, fade, now, events),
            Queued::Repeat(repeat) => self.timers[actor.index()].attack.set_repeat(repeat),
            Queued::Clips(command) => {
                if slot.body == NONE || !command.misfits(self.bank.tables(), self.rig_of(index)) {
                    clips::carry_out(command, 0, &mut self.turn(index, setting, events).0);
                }
            }
            Queued::Unit(UnitCommand { action: Action::Select { selection, variant }, fade, .. }) => {
                let selected = &mut self.bodies.bodies[slot.body].selections[usize::from(selection.0)];
                if std::mem::replace(selected, variant) != variant {
                    self.change_body(index, fade, now, events);
                }
            }
            Queued::Unit(command) => {
                let is_commanded = self.due[actor.index()] == COMMANDED;
                let (mut turn, drivers, _) = self.turn(index, setting, events);
                // Every unit of a marching army gets a new speed in every turn, and that has nothing to report.
                if !drivers.units.carry_out(slot.state, command, &mut turn) && !is_commanded {
                    self.timers[actor.index()].due = turn.next_due();
                    return self.reschedule(index);
                }
            }
            Queued::Bulky(place) => {
                let command = self.queue.bulky.remove(place);
                self.carry_out_bulky(actor, command, now, events);
            }
        }
        if std::mem::replace(&mut self.due[actor.index()], COMMANDED) != COMMANDED {
            self.visits.push(index);
        }
    }

    /// Undoes what queueing a command has done.
    fn drop_command(&mut self, actor: ActorId, command: Queued, time: i64) {
        match command {
            Queued::HandOver(_) if self.roster.has(actor) => self.roster.slots[actor.index()].handover = Handover::None,
            Queued::Bulky(place) => {
                if let (Bulky::Object(_), true) = (self.queue.bulky.remove(place), self.roster.has(actor)) {
                    self.is_last_object_call(actor.index, time);
                }
            }
            _ => {}
        }
    }

    /// Counts off one of the calls to a smart object that were given for a turn's start.
    fn is_last_object_call(&mut self, index: u32, time: i64) -> bool {
        let waiting = &mut self.object_users.get_or_add(index).waiting_calls;
        *waiting = waiting.saturating_sub((time == self.span.start).into());
        *waiting == 0
    }

    #[inline(never)]
    fn carry_out_bulky(&mut self, actor: ActorId, command: Bulky, now: Moment, events: &mut Events) {
        let (index, slot, setting) = (actor.index, self.roster.slots[actor.index()], Setting::at(now, Cause::Commands));
        match command {
            Bulky::Overlay(model, command) => self.command_overlays(index, model, command, now, events),
            Bulky::Tree(_) | Bulky::Graph(_) => self.carry_out_call(actor, &command, now),
            Bulky::Tell(number, message)
                if slot.is_driven_by(DriverKind::Custom) && self.drivers.custom.driver_of(slot.state) == number =>
            {
                let (mut turn, drivers, _) = self.turn(index, setting, events);
                drivers.custom.cue(slot.state, Cue::Command(message), &mut turn);
            }
            Bulky::Tell(..) => {}
            Bulky::Object(command) => {
                if self.is_last_object_call(index, now.crowd) {
                    let (mut turn, _, users) = self.turn(index, Setting { band: Band::OBJECT, ..setting }, events);
                    users.get_or_add(index).carry_out(&command, &mut turn);
                }
            }
            // It has waited for the turn's start, and the game has given the actor another driver since.
            Bulky::SetDriver(..) if slot.handover != Handover::None => {}
            Bulky::SetDriver(choice, fade) => {
                self.install_driver(index, choice, None);
                self.replace_driver(index, fade, now, events);
            }
            Bulky::SetTimeScale(scale) => self.span.edit_extras(index, now.crowd, |extras| {
                extras.header.time = extras.header.time.with_scale(now.crowd, scale);
            }),
            Bulky::Attach(host, seat) => {
                if self.roster.has(host) && self.check_hosts(actor, host).is_ok() {
                    self.set_host(index, now.crowd, host.to_bits(), seat);
                }
            }
            Bulky::Detach => self.set_host(index, now.crowd, 0, Seat::ORIGIN),
            Bulky::Aim(command) => self.span.set_aim(index, now, &command),
            Bulky::Body(command) => {
                let body = if slot.body == NONE { self.bodies.create() } else { slot.body };
                self.roster.slots[actor.index()].body = body;
                if self.bodies.carry_out(self.bank.tables(), body, self.span.models_of(index), &command)
                    || slot.body == NONE
                {
                    self.change_body(index, 0, now, events);
                }
            }
        }
    }

    /// A tree's or a graph's call, which changes nothing but its driver's state.
    pub(super) fn carry_out_call(&mut self, actor: ActorId, call: &Bulky, now: Moment) {
        let (index, slot) = (actor.index, self.roster.slots[actor.index()]);
        match call {
            Bulky::Tree(command) if slot.is_driven_by(DriverKind::Tree) => {
                let outcome = self.tree_parts(index, now.own).carry_out(actor, command);
                if outcome.is_ok() {
                    self.wake(index, now.crowd);
                }
            }
            Bulky::Graph(command) if slot.is_driven_by(DriverKind::Graph) => {
                self.carry_out_graph_command(index, slot.state, command, now.crowd);
            }
            _ => {}
        }
    }

    fn set_host(&mut self, index: u32, now: i64, host: u64, seat: Seat) {
        self.span.edit_extras(index, now, |extras| (extras.header.host, extras.header.seat) = (host, seat));
    }

    /// Shows what a selection or a prop has made of a body. While a new driver waits to start, that is left to it.
    fn change_body(&mut self, index: u32, fade: u32, now: Moment, events: &mut Events) {
        let slot = self.roster.slots[index as usize];
        if slot.handover == Handover::None {
            let (mut turn, drivers, _) = self.turn(index, Setting::at(now, Cause::Commands), events);
            drivers.get_mut(slot.driver).change_body(slot.state, fade, &mut turn);
            if slot.driver.is_stepped() {
                self.wake(index, now.crowd);
            }
        }
    }

    /// Fades out the layers of an actor's last driver, and starts the one that it has been given since.
    fn replace_driver(&mut self, index: u32, fade: u32, now: Moment, events: &mut Events) {
        let slot = &mut self.roster.slots[index as usize];
        slot.handover = Handover::None;
        // A tree or a graph may have been given its attack already.
        if !slot.driver.is_stepped() {
            self.timers[index as usize].attack = AttackTimer::NONE;
        }
        if !self.span.plays_object(index) {
            self.span.replace_warps(index, now.own, &[]);
        }
        self.span.corrections.commit(index);
        self.span.fade_out_driver(index, now, fade, &mut self.draft);
        if fade > 0 {
            self.schedule_overlays(index, now.own);
        }
        self.start_driver(index, now, events);
    }

    #[inline]
    fn start_driver(&mut self, index: u32, now: Moment, events: &mut Events) {
        let (slot, idle) = (self.roster.slots[index as usize], self.drivers.units.states.idle);
        let (mut turn, drivers, _) = self.turn(index, Setting::at(now, Cause::Commands), events);
        if slot.body != NONE && slot.driver != DriverKind::Unit {
            // With no states of its own, a unit has the variants and props of an idle one.
            let body = &mut turn.bodies.bodies[slot.body];
            (body.state, body.is_state_assumed) = (if body.root == NONE { NONE } else { idle }, true);
            turn.show_body();
        }
        // The game's code must not start twice, at the spawn and again at a change of driver that follows it.
        if slot.driver != DriverKind::Custom || slot.handover == Handover::None {
            drivers.get_mut(slot.driver).start(slot.state, &mut turn);
        }
        self.timers[index as usize].due = if slot.driver.is_stepped() { now.own } else { NEVER };
    }

    fn remove(&mut self, index: u32, now: i64) {
        self.retire(index, now);
        if now == self.span.start {
            self.vacate(index);
        } else {
            self.leaving.push(index);
        }
    }

    /// Takes all from an actor but its place.
    pub(super) fn retire(&mut self, index: u32, now: i64) {
        self.span.replace_warps(index, self.span.moment(index, now).own, &[]);
        self.drop_driver(index);
        self.object_users.remove(index);
        self.overlay_timers.set(index, &[]);
        let slot = &mut self.roster.slots[index as usize];
        if slot.body != NONE {
            self.bodies.destroy(std::mem::replace(&mut slot.body, NONE));
        }
        (slot.life, slot.handover, self.due[index as usize]) = (Life::Leaving, Handover::None, NEVER);
        self.roster.dismiss(index);
        self.queue.has_strays = true;
        self.span.despawn(index, now);
    }

    pub(super) fn vacate(&mut self, index: u32) {
        self.span.vacate(index, self.roster.vacate(index));
    }
}
