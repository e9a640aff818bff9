//! A unit at one of its due instants: its hits and markers become events, and its loops choose their next clips.

use super::DEFAULT_FADE_US;
use super::choose::{Candidates, are_equivalent, drawer, id_of};
use super::control::{new_layer, share_poses, succeed};
use super::draw::Purpose;
use super::state::{Unit, Units};
use crate::EventKind;
use crate::core::bank::sound_group;
use crate::core::clock::{Cycle, Swing, Wrap};
use crate::core::event::Cause;
use crate::core::layer::{Layer, Timing, Watch};
use crate::core::model::{Model, Shown};
use crate::crowd::Visit;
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
    let is_ranged = || unit.state != NONE && t.name(unit.state).starts_with("attack_ranged");
    let loads = |layer: &Layer| {
        layer.is_live() && layer.marker_phase(t, Marker::LOAD).is_some() && holds_ammunition(models, layer)
    };
    let shoots =
        || is_ranged() || attack.map_or_else(|| layers.iter().any(loads), |attack| attack.launch_height != 0.0);
    if prop != NONE && shoots() { prop } else { NONE }
}

/// Decides which layers report which markers, so that a horse, its rider and his cape make one sound between them.
pub(super) fn choose_reporters(t: &Tables, unit: &Unit, models: &[Model], layers: &mut [Layer], swing: &Swing) {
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

fn report_marker(unit: &Unit, layer: &Layer, marker: &Marker, visit: &mut Visit) {
    if layer.watch.reports(marker) {
        let (name, projectile) = match marker.kind {
            Marker::EVENT => (NONE, unit.projectile),
            Marker::SOUND => (sound_group(visit.t, unit.template, unit.state), NONE),
            Marker::NOTE => (marker.name, NONE),
            _ => (NONE, NONE),
        };
        visit.report(layer.model, EventKind::of(marker), name, projectile);
    }
}

impl Units {
    /// Reports what falls on this instant, and starts the next cycle's clips.
    pub fn step(&mut self, index: u32, visit: &mut Visit) {
        visit.draft_layers();
        let (t, now, hit) = (visit.t, visit.now, visit.swing.strike(visit.now));
        let unit = &mut self.units[index].0;
        if std::mem::take(&mut unit.just_entered)
            && unit.wrap == Wrap::Once
            && visit.draft.chunk_by(|a, b| a.model == b.model).all(|own| own[own.len() - 1].animation() == NONE)
        {
            visit.report(0, EventKind::End, unit.state, NONE);
        }
        if hit {
            let striker =
                visit.draft.iter().find(|layer| layer.timing == Timing::ATTACK).map_or(0, |layer| layer.model);
            visit.report(striker, EventKind::Event, NONE, unit.projectile);
        }
        let (mut changed, mut started, mut place) = (false, false, 0);
        while let Some(&layer) = visit.draft.get(place) {
            let hit_phase =
                if hit && layer.timing == Timing::ATTACK { layer.marker_phase(t, Marker::EVENT) } else { None };
            if let Some(hit_phase) = hit_phase {
                changed |= visit.draft[place].follow_through(visit.swing, now, hit_phase);
            }
            if let Some(pass) = visit.pass(&layer) {
                let unit = self.units[index].0;
                let ends = layer.watch.any_of(Watch::END) && pass.reaches_end();
                let wraps = ends && unit.wrap == Wrap::Loop && visit.cause == Cause::Due;
                // A clip whose event point is its first frame has begun its next swing by the time that it wraps.
                let struck = hit_phase == Some(0);
                let next = if wraps { self.next_cycle(index, place, struck, visit) } else { None };
                pass.markers(layer.markers(t), |marker, cycle| {
                    if cycle == Cycle::This || next.is_none() || struck {
                        report_marker(&unit, &layer, marker, visit);
                    }
                });
                if ends && unit.wrap == Wrap::Once {
                    visit.report(layer.model, EventKind::End, unit.state, NONE);
                }
                if let Some(next) = next {
                    place = splice(visit.draft, place, next, now);
                    started = true;
                }
            }
            place += 1;
        }
        if changed || started {
            visit.span.models_of(visit.actor.index).clone_into(&mut self.models);
            if started {
                self.report_starts(index, visit);
            }
            visit.draft.retain(|layer| !layer.has_faded_out(now));
            let can_share = |models| visit.span.signs_agree(visit.actor.index, now, models);
            if share_poses(t, &mut self.models, visit.draft, can_share) {
                visit.span.set_models(visit.actor.index, now, &mut self.models);
            }
            visit.commit_layers();
        }
    }

    /// Chooses what the layer at `place` plays in its next cycle, and gives a new layer unless that looks the same.
    fn next_cycle(&mut self, index: u32, place: usize, struck: bool, visit: &mut Visit) -> Option<Layer> {
        let (t, now, old, unit) = (visit.t, visit.now, visit.draft[place], &mut self.units[index].0);
        let (models, states) = (visit.span.models_of(visit.actor.index), [unit.state, self.states.idle]);
        let model = &models[usize::from(old.model)];
        if old.model == 0 && unit.ids_vary {
            let root = Candidates::find(t, &mut self.candidates, model, states, NONE).pick(unit, Purpose::Id(now));
            unit.id = id_of(t, root);
        }
        let candidates = Candidates::find(t, &mut self.candidates, model, states, unit.id);
        let animation = candidates.pick(unit, Purpose::Animation(now, drawer(t, models, old.model)));
        // With nothing for the new id, the old clip goes round again; standing still, it would never choose again.
        if animation == NONE || are_equivalent(t, animation, old.animation()) {
            return None;
        }
        let mut layer = new_layer(t, unit, model, old.model, animation, true, now);
        if let Some(hit_phase) = layer.marker_phase(t, Marker::EVENT).filter(|_| visit.swing.is_on()) {
            layer.timing = Timing::ATTACK;
            layer.clock = match old.timing {
                _ if struck => visit.swing.follow_through(now, hit_phase),
                Timing::ATTACK => visit.swing.wind_up(now, hit_phase),
                _ => visit.swing.join(now, hit_phase).settled_by(now),
            };
        }
        Some(layer)
    }

    /// Reports the markers on the first frames of the clips that have just taken over.
    fn report_starts(&self, index: u32, visit: &mut Visit) {
        let (t, now, unit) = (visit.t, visit.now, &self.units[index].0);
        choose_reporters(t, unit, &self.models, visit.draft, visit.swing);
        for place in 0..visit.draft.len() {
            let layer = visit.draft[place];
            if let Some(pass) = layer.clock.start(now).filter(|_| layer.fade.start() == now) {
                pass.markers(layer.markers(t), |marker, _| report_marker(unit, &layer, marker, visit));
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
