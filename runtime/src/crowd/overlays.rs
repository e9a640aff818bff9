//! What lies over an actor's driver, through a turn: the game's overlays, a smart object's clip, and a last driver that
//! is fading out.

use super::{Crowd, Timer};
use crate::Events;
use crate::core::clock::AttackTimer;
use crate::core::event::Cause;
use crate::core::layer::{Band, Layer, Timing};
use crate::core::seat::ModelKey;
use crate::core::time::NEVER;
use crate::core::time_scale::Moment;
use crate::drivers::Setting;
use crate::drivers::clips::{self, ClipCommand};

/// Whether a layer is none of the driver's, and is on its way out.
fn is_leaving(layer: &Layer) -> bool {
    layer.stage.band() != Band::DRIVER && layer.timing != Timing::DERIVED && !layer.is_live()
}

impl Crowd {
    /// As [`Self::drive`], with the overlays' instants in between.
    ///
    /// Looks must change in order of time, so the driver stops wherever the overlays change the look. It runs past
    /// instants at which they only report, since events are sorted afterwards. That way a marker does not make a tree or
    /// a graph decide more often.
    #[inline(never)]
    pub(super) fn drive_under_overlays(&mut self, index: u32, until: i64, events: &mut Events) {
        let (own_until, mut reached) = (self.span.moment(index, until).own, None);
        while let Some(due) =
            self.overlay_timers.get(index).first().map(|timer| timer.due).filter(|&due| due <= own_until)
        {
            let stop = self.due_moment(index, self.next_overlay_change(index, due - 1)).crowd.min(until);
            if reached < Some(stop) {
                self.drive(index, stop, events);
                reached = Some(stop);
            }
            self.step_overlays(index, self.due_moment(index, due), Cause::Due, events);
        }
        if reached < Some(until) {
            self.drive(index, until, events);
        }
    }

    /// The first instant after the actor's own time `now` that its driver must not run past.
    fn next_overlay_change(&self, index: u32, now: i64) -> i64 {
        let attack = self.overlay_timers.get(index)[0].attack;
        // Dropping a layer that has faded out changes no pose, so a tree or a graph need not stop for it.
        let stops_to_drop = !self.roster.slots[index as usize].driver.is_stepped();
        let change = |layer: &Layer| match layer.timing {
            _ if is_leaving(layer) && stops_to_drop => layer.fade.end(),
            _ if !layer.is_from(Band::OVERLAYS) || !layer.is_live() => NEVER,
            Timing::ATTACK if layer.clock.period() != attack.repeat => attack.next_hit,
            _ if layer.ending != 0 => layer.clock.next_due(now, std::iter::empty(), true),
            _ => NEVER,
        };
        let of_object = self.object_users.get(index).map_or(NEVER, |user| user.next_change());
        self.span.layers_of(index).iter().map(change).fold(of_object, i64::min).max(now + 1)
    }

    /// Reports what falls on an instant, and drops the layers that have faded out.
    pub(super) fn step_overlays(&mut self, index: u32, now: Moment, cause: Cause, events: &mut Events) {
        let setting = Setting::at(now, cause);
        let (mut turn, ..) = self.turn(index, Setting { band: Band::OVERLAYS, ..setting }, events);
        // An attack ends with its layer, which goes with its model.
        if !turn
            .span
            .layers_of(index)
            .iter()
            .any(|layer| layer.is_from(Band::OVERLAYS) && layer.timing == Timing::ATTACK)
        {
            *turn.attack = AttackTimer::NONE;
        }
        clips::step(&mut turn);
        turn.settle();
        if self.object_users.get(index).is_some() {
            let (mut turn, _, users) = self.turn(index, Setting { band: Band::OBJECT, ..setting }, events);
            users.get_or_add(index).step(&mut turn);
        }
        let has_gone = |layer: &Layer| is_leaving(layer) && layer.has_faded_out(now.own);
        if self.span.layers_of(index).iter().any(has_gone) {
            let since = self.span.looks[index as usize].since;
            let now = if since > now.crowd { self.span.moment(index, since) } else { now };
            self.span.recompose(index, now, |layer| !has_gone(layer), &[]);
        }
        self.schedule_overlays(index, now.own);
    }

    /// Finds the first instant after the actor's own time `now` at which its overlays have anything to do.
    pub(super) fn schedule_overlays(&mut self, index: u32, now: i64) {
        let (t, attack) = (self.bank.tables(), self.overlay_timers.get(index).first().unwrap_or(&Timer::IDLE).attack);
        let due_of = |layer: &Layer| match layer.stage.band() {
            _ if is_leaving(layer) => layer.fade.end().max(now + 1),
            Band::OVERLAYS => layer.next_due(t, now),
            _ => NEVER,
        };
        let of_object = self.object_users.get(index).map_or(NEVER, |user| user.next_due(t, now));
        let due = self.span.layers_of(index).iter().map(due_of).fold(of_object.min(attack.next_hit), i64::min);
        self.overlay_timers.set(index, Some(Timer { attack, due }).filter(|_| due != NEVER).as_slice());
    }

    /// Carries out a command for one model's overlays, or for every model's. One for a model that has gone does nothing.
    pub(super) fn command_overlays(
        &mut self,
        index: u32,
        model: Option<ModelKey>,
        command: ClipCommand,
        now: Moment,
        events: &mut Events,
    ) {
        let (mut turn, ..) =
            self.turn(index, Setting { band: Band::OVERLAYS, ..Setting::at(now, Cause::Commands) }, events);
        let (t, command) = (turn.t, command.in_band(Band::OVERLAYS));
        let Some(model) = model else {
            let mut first = 0;
            while let Some(model) = turn
                .span
                .layers_of(index)
                .iter()
                .find(|own| own.model >= first && own.is_from(Band::OVERLAYS))
                .map(|own| own.model)
            {
                clips::carry_out(command, model, &mut turn);
                first = model + 1;
            }
            return;
        };
        let models = turn.span.models_of(index);
        if let Some(place) = model.find(t, models).filter(|&place| !command.misfits(t, models[place].rig(t))) {
            clips::carry_out(command, place as u16, &mut turn);
        }
    }
}
