//! Trees and graphs decide once a turn. Their calls change their own state at once, and the turn makes layers of it.
//!
//! Layers are functions of time, so an actor whose weights and rates are steady sleeps until its next marker.

use super::roster::{Controller, Life, Slot};
use super::{Crowd, Order, wrong_controller};
use crate::core::bank::{Tag, optional};
use crate::core::clock::{Clock, Edge, Swing};
use crate::core::event::Cause;
use crate::core::layer::{Layer, MAX_LAYERS};
use crate::core::node::{Flag, NodeId};
use crate::core::time::NEVER;
use crate::{ActorId, Error, ErrorKind, Event, EventKind, Events, Name, Result, Span, Time};
use throng_formats::bank::{Marker, NONE, Tables};

/// One actor through one turn: all that a tree, a graph or a smart object may read and change.
///
/// A tick of no length decides and reports nothing. It only shows what the calls so far have done.
pub(crate) struct Tick<'a> {
    pub t: &'a Tables<'a>,
    pub span: &'a mut Span,
    /// Empty at first; room for the actor's new layers.
    pub draft: &'a mut Vec<Layer>,
    pub from: i64,
    pub to: i64,
    pub actor: ActorId,
    pub tag: Tag,
    events: &'a mut Events,
}

/// What reports, and by which rules.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub markers: &'a [Marker],
    /// The name that the end of a cycle is reported with, which may be `NONE`. Without one the end is not reported.
    pub end: Option<u32>,
    pub edge: Edge,
    pub flag: Option<Flag>,
    pub node: Option<NodeId>,
}

impl<'a> Source<'a> {
    /// No markers and no end.
    pub const SILENT: Self = Self { markers: &[], end: None, edge: Edge::Arriving, flag: None, node: None };
}

impl Tick<'_> {
    /// Makes the draft the actor's layers for the turn. It is in order of stage; of too many, the lightest go.
    pub fn commit_layers(&mut self) {
        while self.draft.len() > MAX_LAYERS {
            let lightest = (0..self.draft.len()).min_by_key(|&place| self.draft[place].fade.target().to_bits());
            self.draft.remove(lightest.unwrap_or(0));
        }
        self.span.set_layers(self.actor.index, self.from, self.draft);
    }

    /// `name` may be `NONE`. The events of one instant stay in the order of these calls.
    pub fn report(&mut self, time: i64, kind: EventKind, name: u32, &Source { flag, node, .. }: &Source) {
        let (time, actor, name) = (Time(time), self.actor, optional(self.tag, name, Name::new));
        let event = Event { time, actor, model: 0, kind, name, projectile: None, flag, node, cause: Cause::Due };
        self.events.push_ranked(event, 0);
    }

    pub fn report_marker(&mut self, time: i64, marker: &Marker, source: &Source) {
        self.report(time, EventKind::of(marker), if marker.kind == Marker::NOTE { marker.name } else { NONE }, source);
    }

    /// Reports what a clock passes in the turn, and gives the next instant at which it has anything to report. Afterwards,
    /// the caller keeps the clock `settled_by` the turn's end.
    pub fn play(&mut self, clock: &Clock, source: &Source) -> i64 {
        self.play_between([self.from, self.to], clock, source, None)
    }

    /// The same for a clip with attack timing, once the layers are committed: the hits take the place of its event
    /// markers. If a new repeat time moves the clock at a hit, the layers that have that clock move with it.
    pub fn play_attack(&mut self, clock: &mut Clock, swing: &mut Swing, source: &Source) -> i64 {
        let mut from = self.from;
        // An actor that was to appear later may have been told to hit sooner.
        swing.skip_to(from);
        while swing.next_hit <= self.to {
            let hit = swing.next_hit;
            swing.strike(hit);
            self.report(hit, EventKind::Event, NONE, source);
            let next = swing.follow_through(hit, swing.hit_phase);
            if !clock.agrees_with(&next, hit) {
                self.play_between([std::mem::replace(&mut from, hit), hit], clock, source, Some(Marker::EVENT));
                self.span.edit_layers(self.actor.index, hit, |layers| {
                    layers.iter_mut().filter(|layer| layer.clock == *clock).for_each(|layer| layer.clock = next);
                });
                *clock = next;
            }
        }
        self.play_between([from, self.to], clock, source, Some(Marker::EVENT)).min(swing.next_hit)
    }

    /// As [`Self::play`], for part of the turn and without one kind of marker.
    pub fn play_between(&mut self, times: [i64; 2], clock: &Clock, source: &Source, left_out: Option<u32>) -> i64 {
        if source.markers.is_empty() && source.end.is_none() {
            return NEVER;
        }
        clock.scan(times, source.markers, source.end.is_some(), source.edge, |time, marker| match marker {
            Some(marker) if Some(marker.kind) == left_out => {}
            Some(marker) => self.report_marker(time, marker, source),
            None => self.report(time, EventKind::End, source.end.unwrap_or(NONE), source),
        })
    }
}

/// Makes a [`Tick`] from a crowd's fields, which leaves its controllers free to be borrowed.
macro_rules! tick {
    ($crowd:expr, $index:expr, $times:expr, $events:expr) => {
        $crate::crowd::Tick::new(
            &$crowd.bank,
            &mut $crowd.span,
            &mut $crowd.draft,
            $crowd.roster.id($index),
            $times,
            $events,
        )
    };
}
pub(crate) use tick;

impl<'a> Tick<'a> {
    pub fn new(
        bank: &'a crate::Bank,
        span: &'a mut Span,
        draft: &'a mut Vec<Layer>,
        actor: ActorId,
        [from, to]: [i64; 2],
        events: &'a mut Events,
    ) -> Self {
        draft.clear();
        Self { t: bank.tables(), span, draft, from, to, actor, tag: bank.tag(), events }
    }
}

impl Crowd {
    /// Takes a tree's or graph's actor from the turn's start, or from its spawn, to `to`.
    pub(super) fn take_step(&mut self, index: u32, to: i64, events: &mut Events) {
        let slot = self.roster.slots[index as usize];
        if slot.life != Life::Alive {
            return;
        }
        let from = self.span.start.max(self.span.looks[index as usize].since);
        let mut tick = tick!(self, index, [from, to], events);
        let due = match slot.controller {
            Controller::Tree => self.trees.tick(slot.state, &mut tick),
            _ => self.graphs.tick(slot.state, &mut tick),
        };
        self.due[index as usize] = if from == to { to } else { due };
    }

    /// Has the next turn take a step for a tree's or graph's actor, whose state a call has changed.
    #[inline]
    pub(crate) fn wake(&mut self, actor: ActorId) {
        self.due[actor.index()] = self.span.end;
    }

    /// The slot of an actor that can be given a tree or a graph for `rig`, which is `NONE` if any will do.
    pub(crate) fn slot_for_rig(&self, actor: ActorId, rig: u32) -> Result<Slot> {
        let (t, slot) = (self.bank.tables(), *self.roster.get(actor)?);
        let own = self.span.kinds[slot.kind as usize].rig;
        if slot.controller == Controller::Unit {
            return Err(wrong_controller(actor, slot.controller));
        }
        if rig != NONE && rig != own {
            let [rig, own] = [rig, own].map(|rig| t.rigs.get(rig as usize).map_or("none", |rig| t.name(rig.name)));
            let message = format_args!("its clips were baked for rig `{rig}`, and the actor's rig is `{own}`");
            return Err(Error::new(ErrorKind::WrongRig, message));
        }
        Ok(slot)
    }

    /// Gives an actor that is not a unit to another controller, from the present time on. Its last one's state goes.
    pub(crate) fn hand_over(&mut self, actor: ActorId, controller: Controller, state: u32) {
        self.drop_controller(actor.index);
        let slot = &mut self.roster.slots[actor.index()];
        (slot.controller, slot.state) = (controller, state);
        self.orders.push(self.span.end, self.span.end, actor, Order::Clear);
    }

    pub(super) fn drop_controller(&mut self, index: u32) {
        let slot = &mut self.roster.slots[index as usize];
        match std::mem::replace(&mut slot.controller, Controller::Plain) {
            // An actor that could not be read from a snapshot may have no state yet.
            _ if slot.state == NONE => {}
            Controller::Plain => {}
            Controller::Unit => self.units.destroy(slot.state),
            Controller::Tree => self.trees.destroy(slot.state),
            Controller::Graph => self.graphs.destroy(slot.state),
        }
    }
}
