//! A unit at one of its due instants: its hits and markers become events, and its loops choose their next clips.

use super::DEFAULT_FADE_US;
use super::choose::{Candidates, are_equivalent, drawer, id_of};
use super::control::{new_layer, succeed};
use super::state::{Unit, Units};
use crate::EventKind;
use crate::body::Purpose;
use crate::core::bank::sound_group;
use crate::core::clock::{AttackTimer, Cycle, Wrap};
use crate::core::event::Cause;
use crate::core::layer::{Layer, Timing, Watch};
use crate::core::model::{Model, Shown};
use crate::drivers::Turn;
use throng_formats::bank::{Marker, NONE, Tables};

fn holds_ammunition(models: &[Model], layer: &Layer) -> bool {
    models.iter().any(|model| model.shown == Shown::WHEN_LOADED && model.parent == layer.model)
}

/// The missile that a unit's event points launch, or `NONE` if its state shoots nothing. `prop` is the one that its
/// models name, which they keep through states that only strike or work.
pub(super) fn missile(t: &Tables, unit: &Unit, models: &[Model], layers: &[Layer], prop: u32) -> u32 {
    let attacks = t.units.get(unit.template as usize).map_or(&[][..], |template| template.attacks.of(t.attacks));
    let attack = attacks.iter().find(|attack| attack.state == unit.state);
    if let Some(attack) = attack.filter(|attack| attack.projectile != NONE) {
        return attack.projectile;
    }
    let is_ranged = || unit.state != NONE && t.names[unit.state as usize].of(t.text).starts_with(b"attack_ranged");
    let loads = |layer: &Layer| {
        layer.is_live() && layer.marker_phase(t, Marker::LOAD).is_some() && holds_ammunition(models, layer)
    };
    let shoots =
        || is_ranged() || attack.map_or_else(|| layers.iter().any(loads), |attack| attack.launch_height != 0.0);
    if prop != NONE && shoots() { prop } else { NONE }
}

/// Decides which layers report which markers, so that a horse, its rider and his cape make one sound between them.
pub(super) fn choose_reporters(t: &Tables, unit: &Unit, models: &[Model], layers: &mut [Layer], swing: &AttackTimer) {
    let [load, event, sound] = [Marker::LOAD, Marker::EVENT, Marker::SOUND].map(Watch::kind);
    let holds_ammunition = |layer: &Layer| holds_ammunition(models, layer);
    let holder_has = |kind| {
        layers.iter().any(|layer| layer.is_live() && layer.marker_phase(t, kind).is_some() && holds_ammunition(layer))
    };
    // A shot is one missile, however many models have an event point.
    let shoots = unit.projectile != NONE && !swing.is_on();
    let (holders_load, holder_shoots) = (holder_has(Marker::LOAD), shoots && holder_has(Marker::EVENT));
    let (mut taken, mut has_ending) = (Watch::NOTHING.with(event, swing.is_on()), false);
    for layer in layers.iter_mut().filter(|layer| layer.is_live() && layer.animation() != NONE) {
        let has = layer.markers(t).iter().fold(Watch::NOTHING, |has, marker| has.with(Watch::kind(marker.kind), true));
        let mut watch = has.with(taken, false);
        if holders_load && has.any_of(load) {
            watch = watch.with(load, holds_ammunition(layer));
        }
        if holder_shoots && !holds_ammunition(layer) {
            watch = watch.with(event, false);
        }
        for once_a_cycle in [load, sound] {
            taken = taken.with(once_a_cycle, taken.any_of(once_a_cycle) || has.any_of(once_a_cycle));
        }
        taken = taken.with(event, taken.any_of(event) || shoots && watch.any_of(event));
        let end = match unit.wrap {
            Wrap::Loop => layer.watch.any_of(Watch::END),
            Wrap::Once => !std::mem::replace(&mut has_ending, true),
        };
        layer.watch = watch.with(Watch::END, end);
    }
}

fn report_marker(unit: &Unit, layer: &Layer, marker: &Marker, turn: &mut Turn) {
    if layer.watch.reports(marker) {
        let (name, projectile) = match marker.kind {
            Marker::EVENT => (NONE, unit.projectile),
            Marker::SOUND => (sound_group(turn.t, unit.template, unit.state), NONE),
            Marker::NOTE => (marker.name, NONE),
            _ => (NONE, NONE),
        };
        turn.report_with_missile(layer.model, EventKind::of(marker), name, projectile);
    }
}

impl Units {
    /// Reports what falls on this instant, and starts the next cycle's clips.
    pub(super) fn report(&mut self, index: u32, turn: &mut Turn) {
        turn.draft_layers();
        let (t, now, hit) = (turn.t, turn.now, turn.attack.strike(turn.now));
        let unit = &mut self.units[index];
        if std::mem::take(&mut unit.just_entered)
            && unit.wrap == Wrap::Once
            && turn.draft.chunk_by(|a, b| a.model == b.model).all(|own| own[own.len() - 1].animation() == NONE)
        {
            turn.report_with_missile(0, EventKind::End, unit.state, NONE);
        }
        if hit {
            let striker = turn.draft.iter().find(|layer| layer.timing == Timing::ATTACK).map_or(0, |layer| layer.model);
            turn.report_with_missile(striker, EventKind::Event, NONE, unit.projectile);
        }
        let (mut changed, mut started, mut place) = (false, false, 0);
        while let Some(&layer) = turn.draft.get(place) {
            let hit_phase =
                if hit && layer.timing == Timing::ATTACK { layer.marker_phase(t, Marker::EVENT) } else { None };
            if let Some(hit_phase) = hit_phase {
                changed |= turn.draft[place].follow_through(turn.attack, now, hit_phase);
            }
            if let Some(pass) = turn.pass(&layer) {
                let unit = self.units[index];
                let ends = layer.watch.any_of(Watch::END) && pass.reaches_end();
                let wraps = ends && unit.wrap == Wrap::Loop && turn.cause == Cause::Due;
                // A clip whose event point is its first frame has begun its next swing by the time that it wraps.
                let struck = hit_phase == Some(0);
                let next = if wraps { self.next_cycle(index, place, struck, turn) } else { None };
                pass.markers(layer.markers(t), |marker, cycle| {
                    if cycle == Cycle::This || next.is_none() || struck {
                        report_marker(&unit, &layer, marker, turn);
                    }
                });
                if ends && unit.wrap == Wrap::Once {
                    turn.report_with_missile(layer.model, EventKind::End, unit.state, NONE);
                }
                if let Some(next) = next {
                    place = splice(turn.draft, place, next, now);
                    started = true;
                }
            }
            place += 1;
        }
        if changed || started {
            if started {
                self.report_starts(index, turn);
            }
            turn.draft.retain(|layer| !layer.has_faded_out(now));
            turn.span.set_unit_layers(turn.actor.index, turn.moment(now), turn.draft);
        }
    }

    /// Chooses what the layer at `place` plays in its next cycle, and gives a new layer unless that looks the same.
    fn next_cycle(&mut self, index: u32, place: usize, struck: bool, turn: &mut Turn) -> Option<Layer> {
        let (t, now, old, unit) = (turn.t, turn.now, turn.draft[place], &mut self.units[index]);
        let (models, states) = (turn.span.models_of(turn.actor.index), [unit.state, self.states.idle]);
        let model = &models[usize::from(old.model)];
        if old.model == 0 && unit.ids_vary {
            let root =
                Candidates::find(turn.bank, &mut self.candidates, model, states, NONE).pick(unit, || Purpose::Id(now));
            unit.id = id_of(t, root);
        }
        let candidates = Candidates::find(turn.bank, &mut self.candidates, model, states, unit.id);
        let animation = candidates.pick(unit, || Purpose::Animation(now, drawer(t, models, old.model)));
        // With nothing for the new id, the old clip goes round again; standing still, it would never choose again.
        if animation == NONE || are_equivalent(t, animation, old.animation()) {
            return None;
        }
        let mut layer = new_layer(t, unit, model, old.model, animation, true, now);
        if let Some(hit_phase) = layer.marker_phase(t, Marker::EVENT).filter(|_| turn.attack.is_on()) {
            layer.timing = Timing::ATTACK;
            layer.clock = match old.timing {
                _ if struck => turn.attack.follow_through(now, hit_phase),
                Timing::ATTACK => turn.attack.wind_up(now, hit_phase),
                _ => turn.attack.join(now, hit_phase).settled_by(now),
            };
        }
        Some(layer)
    }

    /// Reports the markers on the first frames of the clips that have just taken over.
    fn report_starts(&self, index: u32, turn: &mut Turn) {
        let (t, now, unit) = (turn.t, turn.now, &self.units[index]);
        choose_reporters(t, unit, turn.span.models_of(turn.actor.index), turn.draft, turn.attack);
        for place in 0..turn.draft.len() {
            let layer = turn.draft[place];
            if let Some(pass) = layer.clock.start(now).filter(|_| layer.fade.start() == now) {
                pass.markers(layer.markers(t), |marker, _| report_marker(unit, &layer, marker, turn));
            }
        }
    }
}

/// Puts a new layer after the one at `place`, which is its model's last, and returns where it went.
fn splice(layers: &mut Vec<Layer>, place: usize, new: Layer, now: i64) -> usize {
    // Turning the list brings the model's layers to its end, where `succeed` works.
    let (first, after) = (layers.partition_point(|layer| layer.model < new.model), layers.len() - place - 1);
    layers.rotate_right(after);
    succeed(layers, first + after, new, false, DEFAULT_FADE_US, now);
    layers.rotate_left(after);
    layers.len() - after - 1
}
