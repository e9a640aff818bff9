//! The one context that every driver works through.

use crate::body::Bodies;
use crate::core::clock::AttackTimer;
use crate::core::event::Cause;
use crate::core::layer::{Band, Layer, MAX_LAYERS};
use crate::core::model::Model;
use crate::core::time_scale::Moment;
use crate::{ActorId, Bank, Events, Span};
use throng_formats::bank::Tables;

/// One actor, at one instant of a turn: all that its [`Driver`](crate::Driver) may read and change.
///
/// Its times are the actor's own, so a driver need know nothing of the time scale.
pub struct Turn<'a> {
    pub(crate) bank: &'a Bank,
    pub(crate) t: &'a Tables<'a>,
    pub(crate) span: &'a mut Span,
    pub(crate) bodies: &'a mut Bodies,
    pub(crate) events: &'a mut Events,
    /// Where the new layers are built. It is empty at first.
    pub(crate) draft: &'a mut Vec<Layer>,
    /// The hits that go with the band.
    pub(crate) attack: &'a mut AttackTimer,
    pub(crate) actor: ActorId,
    /// Into `bodies`, or `NONE`.
    pub(crate) body: u32,
    /// Which of the actor's layers are in hand.
    pub(crate) band: Band,
    pub(crate) now: i64,
    /// The end of a stepped driver's stretch, and otherwise `now`. A stretch of no length decides and reports nothing: it
    /// only shows what the calls so far have done.
    pub(crate) until: i64,
    pub(crate) cause: Cause,
    /// Whether the actor's own time may differ from the crowd's.
    pub(crate) is_scaled: bool,
    /// The crowd's time, before which nothing can happen any more. The actor's time may have stood at `now` for longer.
    pub(crate) earliest: i64,
    /// Whether only the markers that commands have just put clocks on are still to be reported at this instant.
    pub(crate) follows_commands: bool,
    /// When one of the game's drivers has asked to be woken.
    pub(crate) alarm: i64,
}

/// When and why a [`Turn`] is taken, and for which layers.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub band: Band,
    pub now: Moment,
    pub until: i64,
    pub cause: Cause,
}

impl Setting {
    /// The driver's layers, at one instant.
    #[inline]
    pub fn at(now: Moment, cause: Cause) -> Self {
        Self { band: Band::DRIVER, now, until: now.own, cause }
    }
}

impl Turn<'_> {
    /// One of the actor's instants in the turn, with the crowd's on which it falls.
    #[inline]
    pub(crate) fn moment(&self, own: i64) -> Moment {
        let crowd = if self.is_scaled { self.span.crowd_time(self.actor.index, own) } else { own };
        Moment { crowd: crowd.max(self.earliest), own }
    }

    /// Starts the draft from the band's layers.
    #[inline]
    pub(crate) fn draft_layers(&mut self) {
        self.span.copy_band(self.actor.index, self.band, self.draft);
    }

    /// Makes the draft the band's layers from now on.
    #[inline]
    pub(crate) fn commit_layers(&mut self) {
        self.span.set_band(self.actor.index, self.moment(self.now), self.band, self.draft);
    }

    /// The same for one pose that was mixed afresh, in order of stage. Of too many layers, the lightest go.
    pub(crate) fn commit_mix(&mut self) {
        while self.draft.len() > MAX_LAYERS {
            let lightest = (0..self.draft.len()).min_by_key(|&place| self.draft[place].fade.target().to_bits());
            self.draft.remove(lightest.unwrap_or(0));
        }
        self.commit_layers();
    }

    /// Changes the driver's layers from an instant on. That may use the draft.
    #[inline(always)]
    pub(crate) fn edit_layers(&mut self, time: i64, edit: impl FnOnce(&mut [Layer])) {
        let (actor, now) = (self.actor.index, self.moment(time));
        match self.span.layers_to_edit(actor, now.crowd) {
            Some(layers) => edit(layers),
            None => self.edit_draft(now, edit),
        }
    }

    #[inline(never)]
    fn edit_draft(&mut self, now: Moment, edit: impl FnOnce(&mut [Layer])) {
        self.draft_layers();
        edit(self.draft);
        self.span.set_band(self.actor.index, now, self.band, self.draft);
    }

    /// Resolves the body's models, and finds those of the last look that they carry on from. In between, the
    /// driver may `prefetch` what it will need for the new models.
    #[inline]
    pub(crate) fn resolve_body(&mut self, prefetch: impl FnOnce(&[Model])) {
        let (span, actor) = (&*self.span, self.actor.index);
        let shown = span.models_of(actor);
        self.bodies.resolve_present(self.t, self.body, span.meshes_of(span.looks[actor as usize].kind), shown);
        prefetch(&self.bodies.models);
        self.bodies.match_models(self.t, shown);
    }

    /// Shows the body's models from now on, under a driver that poses only the first of them.
    pub(crate) fn show_body(&mut self) {
        self.resolve_body(|_| {});
        self.draft_layers();
        self.span.set_body(self.actor.index, self.moment(self.now), &self.bodies.resolved(true), self.draft);
    }

    /// Notes that all up to now has been reported, and gives the next instant at which the band has a marker or a hit.
    #[inline]
    pub(crate) fn settle(&mut self) -> i64 {
        // Drawing cannot tell a settled clock from a fresh one, so this needs no new look.
        let (block, mut due) = (self.span.looks[self.actor.index()].layers, self.attack.next_hit);
        for layer in self.span.layers.get_mut(block).iter_mut().filter(|layer| layer.is_from(self.band)) {
            layer.clock = layer.clock.settled_by(self.now);
            due = due.min(layer.next_due(self.t, self.now));
        }
        due
    }

    /// The first instant after now at which the band has a marker or a hit.
    #[inline(always)]
    pub(crate) fn next_due(&self) -> i64 {
        let layers = self.span.layers_of(self.actor.index).iter().filter(|layer| layer.stage.band() == self.band);
        layers.map(|layer| layer.next_due(self.t, self.now)).fold(self.attack.next_hit, i64::min)
    }
}

impl std::fmt::Debug for Turn<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Turn({})", self.actor)
    }
}
