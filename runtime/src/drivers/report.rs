//! From the markers that clocks pass, and from hits, to events.

use super::Turn;
use crate::core::bank::optional;
use crate::core::clock::{Clock, Edge, Pass};
use crate::core::layer::{Layer, Watch};
use crate::core::model::Shown;
use crate::core::node::{Flag, NodeId};
use crate::core::time::NEVER;
use crate::{Event, EventKind, ModelId, Name, Time};
use throng_formats::bank::{Marker, NONE};

/// The clip whose markers become events, and what those events carry.
#[derive(Clone, Copy)]
pub(crate) struct ReportingClip<'a> {
    pub markers: &'a [Marker],
    /// The name that the end of a cycle is reported with, which may be `NONE`. Without one the end is not reported.
    pub end: Option<u32>,
    pub edge: Edge,
    pub flag: Option<Flag>,
    pub node: Option<NodeId>,
}

impl ReportingClip<'_> {
    /// No markers and no end.
    pub const SILENT: Self = Self { markers: &[], end: None, edge: Edge::Arriving, flag: None, node: None };
}

/// The name that a marker's event carries, or `NONE`.
fn name_of(marker: &Marker) -> u32 {
    if marker.kind == Marker::NOTE { marker.name } else { NONE }
}

impl Turn<'_> {
    /// `name` and `projectile` may be `NONE`.
    #[inline]
    fn event(&self, time: i64, model: u16, kind: EventKind, [name, projectile]: [u32; 2]) -> Event {
        let (time, tag) = (Time(self.moment(time).crowd), self.bank.tag());
        let (name, projectile) = (optional(tag, name, Name::new), optional(tag, projectile, ModelId::new));
        Event { time, actor: self.actor, model, kind, name, projectile, flag: None, node: None, cause: self.cause }
    }

    /// The missile that an event launches, if it is a hit of a body that has ammunition. A unit's driver knows better.
    #[inline]
    fn missile_of(&self, kind: EventKind) -> u32 {
        let has_ammunition =
            || self.span.models_of(self.actor.index).iter().any(|model| model.shown == Shown::WHEN_LOADED);
        let body = self.bodies.bodies.get(self.body).filter(|_| kind == EventKind::Event && has_ammunition());
        body.map_or(NONE, |body| body.projectile)
    }

    /// Reports something of this instant. One model's events of one instant are put in order of their kinds.
    #[inline]
    pub(crate) fn report_with_missile(&mut self, model: u16, kind: EventKind, name: u32, projectile: u32) {
        self.events.push(self.event(self.now, model, kind, [name, projectile]));
    }

    /// The same, with the body's own missile.
    #[inline]
    pub(crate) fn report_now(&mut self, model: u16, kind: EventKind, name: u32) {
        self.report_with_missile(model, kind, name, self.missile_of(kind));
    }

    /// What a clock covers at this instant and has not reported.
    #[inline]
    pub(crate) fn pass_of(&self, clock: &Clock) -> Option<Pass> {
        if self.follows_commands { clock.start(self.now) } else { clock.pass(self.now) }
    }

    /// The same for a layer's, if anything of it is watched.
    #[inline]
    pub(crate) fn pass(&self, layer: &Layer) -> Option<Pass> {
        if layer.watch == Watch::NOTHING { None } else { self.pass_of(&layer.clock) }
    }

    /// Reports one of a layer's markers at this instant, if its kind is watched.
    #[inline]
    pub(crate) fn report_watched(&mut self, layer: &Layer, marker: &Marker) {
        if layer.watch.reports(marker) {
            self.report_now(layer.model, EventKind::of(marker), name_of(marker));
        }
    }

    /// Reports something of any instant of a stretch. The events of one instant stay in the order of these calls.
    pub(crate) fn report(&mut self, time: i64, kind: EventKind, name: u32, clip: &ReportingClip) {
        let event = self.event(time, 0, kind, [name, self.missile_of(kind)]);
        self.events.push_ranked(Event { flag: clip.flag, node: clip.node, ..event }, 0);
    }

    pub(crate) fn report_marker(&mut self, time: i64, marker: &Marker, clip: &ReportingClip) {
        self.report(time, EventKind::of(marker), name_of(marker), clip);
    }

    /// Reports what a clock passes between two times, without one kind of marker, and gives the next instant at which it
    /// has anything to report. Afterwards, the caller keeps the clock `settled_by` the later time.
    pub(crate) fn play_between(
        &mut self,
        times: [i64; 2],
        clock: &Clock,
        clip: &ReportingClip,
        left_out: Option<u32>,
    ) -> i64 {
        if clip.markers.is_empty() && clip.end.is_none() {
            return NEVER;
        }
        clock.scan(times, clip.markers, clip.end.is_some(), clip.edge, |time, marker| match marker {
            Some(marker) if Some(marker.kind) == left_out => {}
            Some(marker) => self.report_marker(time, marker, clip),
            None => self.report(time, EventKind::End, clip.end.unwrap_or(NONE), clip),
        })
    }

    /// The same over the whole stretch for a clip with attack timing, once the layers are committed: the hits take the
    /// place of its event markers. If a new repeat time moves the clock at a hit, the layers that have it move with it.
    pub(crate) fn play_attack(&mut self, clock: &mut Clock, clip: &ReportingClip) -> i64 {
        let mut from = self.now;
        // An actor that was to appear later may have been told to hit sooner.
        self.attack.skip_to(from);
        while self.attack.next_hit <= self.until {
            let hit = self.attack.next_hit;
            self.attack.strike(hit);
            self.report(hit, EventKind::Event, NONE, clip);
            let next = self.attack.follow_through(hit, self.attack.hit_phase);
            if !clock.agrees_with(&next, hit) {
                self.play_between([std::mem::replace(&mut from, hit), hit], clock, clip, Some(Marker::EVENT));
                self.edit_layers(hit, |layers| {
                    layers.iter_mut().filter(|layer| layer.clock == *clock).for_each(|layer| layer.clock = next);
                });
                *clock = next;
            }
        }
        self.play_between([from, self.until], clock, clip, Some(Marker::EVENT)).min(self.attack.next_hit)
    }
}
