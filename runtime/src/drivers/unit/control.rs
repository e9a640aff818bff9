//! Turns a unit's commands into models and layers.

use super::choose::{Candidates, are_equivalent, drawer, id_of, prefetch_candidates};
use super::report::{choose_reporters, missile};
use super::state::{Unit, Units};
use super::{has_undriven, is_driven};
use crate::Selection;
use crate::body::Purpose;
use crate::core::clock::{AttackTimer, CheckedAttack, Clock, Fade, Wrap};
use crate::core::layer::{Band, Layer, MAX_FADING, Timing, Watch, prune};
use crate::core::model::{LayerFinder, Model, NO_MODEL, layer_places, layers_of, rate_of};
use crate::core::time::{MILLION, product};
use crate::drivers::Turn;
use throng_formats::bank::{Marker, NONE, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitCommand {
    pub action: Action,
    pub fade: u32,
    /// Whether to enter the state even if the unit is in it.
    pub restart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// `pace` is the gameplay speed, in millionths.
    Free {
        state: u32,
        pace: i32,
        wrap: Wrap,
    },
    Attack {
        state: u32,
        swing: CheckedAttack,
    },
    Select {
        selection: Selection,
        variant: u32,
    },
}

/// What a model's new clip has to do with its old one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Succession {
    /// It starts afresh.
    Restart,
    /// It takes over the phase, as a run does from a walk.
    InPhase,
    /// The old one carries on if it is still a candidate; otherwise the new one takes over the phase.
    Continue,
    /// The same, but even the old one takes its timing anew: its attack has ended, or a patch has changed it.
    Retime,
}

impl Unit {
    /// Whether a command asks for what the unit is doing already, at the same speed or another.
    #[inline(always)]
    pub fn goes_on_with(&self, command: &UnitCommand, attack: &AttackTimer) -> bool {
        let is_same =
            matches!(command.action, Action::Free { state, wrap, .. } if (state, wrap) == (self.state, self.wrap));
        is_same && !command.restart && !attack.is_on()
    }
}

impl Units {
    /// Whether a command asks to walk or to run.
    #[inline]
    pub fn is_movement(&self, command: &UnitCommand) -> bool {
        matches!(command.action, Action::Free { state, .. } if self.states.moves(state))
    }

    /// Tells whether the command may have put a clock on a marker. Selections are the body's, and are not for this.
    #[inline(always)]
    pub fn carry_out(
        &mut self,
        index: u32,
        command @ UnitCommand { action, fade, restart }: UnitCommand,
        turn: &mut Turn,
    ) -> bool {
        let unit = &mut self.units[index];
        if restart {
            unit.state = NONE;
        }
        match action {
            Action::Free { pace, .. } if unit.goes_on_with(&command, turn.attack) => {
                if std::mem::replace(&mut unit.pace, pace) != pace {
                    change_pace(unit, turn);
                }
                return false;
            }
            Action::Free { state, pace, wrap } if state == unit.state && !unit.just_entered => {
                *turn.attack = AttackTimer::NONE;
                (unit.pace, unit.wrap, unit.just_entered) = (pace, wrap, true);
                self.rebuild(index, Succession::Retime, fade, turn);
            }
            Action::Free { state, pace, wrap } => {
                let moves = |state| self.states.moves(state);
                let in_phase = moves(state) && moves(unit.state) && wrap == unit.wrap && !turn.attack.is_on();
                *turn.attack = AttackTimer::NONE;
                self.enter(
                    index,
                    (state, pace, wrap),
                    if in_phase { Succession::InPhase } else { Succession::Restart },
                    fade,
                    turn,
                );
            }
            Action::Attack { state, swing } => {
                let swing = swing.begin(turn.now, 0);
                if std::mem::replace(turn.attack, swing).next_hit != swing.next_hit
                    || state != unit.state
                    || unit.just_entered
                {
                    self.enter(index, (state, MILLION, Wrap::Loop), Succession::Restart, fade, turn);
                }
            }
            Action::Select { .. } => return false,
        }
        true
    }

    pub(super) fn enter(
        &mut self,
        index: u32,
        (state, pace, wrap): (u32, i32, Wrap),
        succession: Succession,
        fade: u32,
        turn: &mut Turn,
    ) {
        let unit = &mut self.units[index];
        (unit.state, unit.pace, unit.wrap, unit.just_entered) = (state, pace, wrap, true);
        if unit.desyncs {
            // From 0.95 to 1.05, in 256 steps.
            unit.desync =
                MILLION / 20 * 19 + MILLION / 10 * unit.dice.roll(Purpose::Desync(turn.now), 256) as i32 / 255;
        }
        self.rebuild(index, succession, fade, turn);
    }

    /// Resolves the unit's models again and gives each its layers.
    pub(super) fn rebuild(&mut self, index: u32, succession: Succession, fade: u32, turn: &mut Turn) {
        let (t, now, unit, actor) = (turn.t, turn.now, &mut self.units[index], turn.actor.index);
        let (bank, body) = (turn.bank, &mut turn.bodies.bodies[turn.body]);
        (body.state, body.is_state_assumed) = (unit.state, false);
        turn.resolve_body(|models| prefetch_candidates(bank, models, unit.state));
        let (models, forebears) = (&turn.bodies.models, &turn.bodies.forebears);
        let old_layers = if turn.span.is_bare(actor) {
            turn.span.layers_of(actor)
        } else {
            turn.span.copy_band(actor, Band::DRIVER, &mut self.last_layers);
            &self.last_layers
        };
        let states = [unit.state, self.states.idle];
        let carries_on = matches!(succession, Succession::Continue | Succession::Retime);
        let continued = |old: &[Layer], candidates: &Candidates| {
            old.last().filter(|_| carries_on).and_then(|last| candidates.equivalent_of(last.animation()))
        };
        let mut candidates = Candidates::find(bank, &mut self.candidates, &models[0], states, NONE);
        let root = continued(layers_of(old_layers, forebears[0].into()), &candidates)
            .unwrap_or_else(|| candidates.pick(unit, || Purpose::Id(now)));
        unit.id = id_of(t, root);
        unit.ids_vary = candidates.have_several_ids();

        turn.draft.clear();
        let mut finder = LayerFinder::default();
        for (place, model) in (0..).zip(models).filter(|(_, model)| is_driven(model)) {
            let (first, old) = (turn.draft.len(), finder.find(old_layers, forebears[usize::from(place)]));
            // If the root's animations all have one id, they have just been found.
            if place > 0 || unit.ids_vary {
                candidates.find_again(model, states, unit.id);
            }
            let kept = continued(old, &candidates);
            // A new part on its parent's rig, such as a cloak that a selection brings, plays what its wearer does.
            let is_worn = |parent: &Model| old.is_empty() && model.skin != NONE && parent.rig(t) == model.rig(t);
            let worn = models.get(usize::from(model.parent)).filter(|parent| is_worn(parent));
            let wearer = worn.map_or(0..0, |_| layer_places(turn.draft, model.parent.into()));
            let wearers = turn.draft[wearer.clone()].last().map_or(NONE, Layer::animation);
            let animation = kept
                .or_else(|| (carries_on && wearers != NONE).then(|| candidates.nearest_to(wearers)).flatten())
                .unwrap_or_else(|| candidates.pick(unit, || Purpose::Animation(now, drawer(t, models, place))));
            let mut layer = new_layer(t, unit, model, place, animation, candidates.vary(unit, place == 0), now);
            if animation != NONE && are_equivalent(t, animation, wearers) {
                turn.draft.extend_from_within(wearer);
                turn.draft[first..].iter_mut().for_each(|copy| copy.model = place);
                turn.draft[first..].last_mut().into_iter().for_each(|last| continue_as(last, &layer));
                continue;
            }

            old.last().into_iter().for_each(|last| turn.span.prefetch_fade(last, &layer));
            let previous = old.last().filter(|last| has_phase(last) && succession != Succession::Restart);
            if let Some(hit_phase) = layer.marker_phase(t, Marker::EVENT).filter(|_| turn.attack.is_on()) {
                let clock = turn.attack.join(now, hit_phase);
                (layer.timing, layer.clock) =
                    (Timing::ATTACK, if unit.just_entered { clock } else { clock.settled_by(now) });
            } else if animation != NONE && succession != Succession::Restart {
                let (period, rate) = (layer.clock.period(), layer.clock.rate());
                match previous.or_else(|| leader(models, place, turn.draft, old_layers)) {
                    Some(leader) => layer.clock = leader.clock.with_period(now, period, rate).with_wrap(unit.wrap),
                    // Nothing played, so the state has reported its end already.
                    None if unit.wrap == Wrap::Once && !unit.just_entered => {
                        layer.clock = layer.clock.moved_to(now, period.into()).settled();
                    }
                    None => {}
                }
            }
            for lasting in old.iter().filter(|layer| !layer.has_faded_out(now)) {
                turn.draft.extend_from_slice(std::slice::from_ref(lasting));
                turn.draft.last_mut().into_iter().for_each(|copy| copy.model = place);
            }
            match turn.draft[first..].last_mut() {
                Some(last) if kept.is_some() || animation == NONE && last.animation() == NONE => {
                    continue_as(last, &layer);
                    if succession == Succession::Retime {
                        retime(t, last, &layer, turn.attack, now);
                    }
                }
                _ => succeed(turn.draft, first, layer, previous.is_some(), fade, now),
            }
        }
        unit.projectile = missile(t, unit, models, turn.draft, turn.bodies.bodies[turn.body].projectile);
        choose_reporters(t, unit, models, turn.draft, turn.attack);
        turn.span.set_body(actor, turn.moment(now), &turn.bodies.resolved(has_undriven(models)), turn.draft);
    }
}

/// Whether a layer has a place in its state's cycle. One whose animation a patch has taken away still has.
fn has_phase(layer: &Layer) -> bool {
    layer.animation() != NONE || layer.clock.period() > 0
}

/// The layer whose phase a model takes if it joins a unit in the middle of a state, so that a corpse's new prop does not die
/// again: that of its nearest ancestor with a clip among the `new` layers, or else any of the `old` ones that was playing.
fn leader<'a>(models: &[Model], place: u16, new: &'a [Layer], old: &'a [Layer]) -> Option<&'a Layer> {
    let parent_of = |&place: &u16| Some(models[usize::from(place)].parent).filter(|&parent| parent != NO_MODEL);
    let ancestors = std::iter::successors(parent_of(&place), parent_of);
    let mut playing = ancestors.filter_map(|above| layers_of(new, above.into()).last()).chain(old);
    playing.find(|layer| layer.is_live() && has_phase(layer))
}

/// Has a layer keep its clock and weight, and otherwise be a new one.
fn continue_as(layer: &mut Layer, new: &Layer) {
    (layer.animation_or_mask, layer.clip, layer.watch) = (new.animation_or_mask, new.clip, new.watch);
}

/// Gives a layer that carries on the timing of a new one for its animation, unless it has that already.
fn retime(t: &Tables, layer: &mut Layer, new: &Layer, swing: &AttackTimer, now: i64) {
    let pace = |layer: &Layer| (layer.timing, layer.clock.period(), layer.clock.rate(), layer.clock.wrap());
    match new.marker_phase(t, Marker::EVENT).filter(|_| new.timing == Timing::ATTACK) {
        Some(hit_phase) if layer.timing == Timing::ATTACK => layer.clock = swing.rejoin(layer.clock, now, hit_phase),
        _ if pace(layer) != pace(new) => layer.clock = new.clock.settled_by(now),
        _ => {}
    }
    (layer.timing, layer.rate_or_share) = (new.timing, new.rate_or_share);
}

/// The layer that plays an animation freely from its start. For `NONE`, or a clip that does not fit the mesh, it shows
/// the mesh's still pose; in the second case the clock runs all the same.
#[inline(always)]
pub(super) fn new_layer(
    t: &Tables,
    unit: &Unit,
    model: &Model,
    place: u16,
    animation: u32,
    varies: bool,
    now: i64,
) -> Layer {
    let still = t.meshes[model.mesh as usize].still;
    let Some(record) = t.animations.get(animation as usize) else {
        return Layer { model: place, ..Layer::new(still, Clock::new(0, 0, 0, 0, Wrap::Loop).settled(), 0) };
    };
    let (clip, pace) = (&t.clips[record.clip as usize], rate_of(record));
    let clock = Clock::new(now, 0, clip.duration_us, product(pace, product(unit.pace, unit.desync)), unit.wrap);
    let watch = Watch::NOTHING.with(Watch::END, varies && unit.wrap == Wrap::Loop);
    let shown = if clip.rig == model.rig(t) { record.clip } else { still };
    Layer { model: place, watch, ..Layer::new(shown, clock, pace).with_animation(animation) }
}

/// Appends a model's new layer, and fades it in over the model's others, which are those from `first` on.
#[inline(always)]
pub(super) fn succeed(layers: &mut Vec<Layer>, first: usize, mut new: Layer, in_phase: bool, fade: u32, now: i64) {
    let in_phase = in_phase && new.timing == Timing::FREE && new.clock.period() > 0;
    // A rigid model has nothing to fade, and nor has one whose clip was cut to at this very instant, as at a spawn.
    let fade =
        if new.clip == NONE || layers[first..].iter().all(|old| old.fade == Fade::cut(now, 1.0)) { 0 } else { fade };
    for old in &mut layers[first..] {
        let follows = in_phase && (old.is_live() || old.timing == Timing::IN_PHASE);
        old.fade_out(now, fade);
        (old.timing, old.clock) =
            if follows { (Timing::IN_PHASE, new.clock.settled()) } else { (Timing::FREE, old.clock) };
    }
    new.fade =
        if layers.len() == first || fade == 0 { Fade::cut(now, 1.0) } else { Fade::level(0.0).towards(now, fade, 1.0) };
    prune(layers, first, now, MAX_FADING);
    layers.push(new);
}

/// Gives the free layers the rate that the unit's gameplay speed now asks for.
#[inline(always)]
fn change_pace(unit: &Unit, turn: &mut Turn) {
    let (now, speed) = (turn.now, product(unit.pace, unit.desync));
    if turn.span.layers_of(turn.actor.index).iter().any(|layer| layer.has_faded_out(now) && layer.is_from(Band::DRIVER))
    {
        turn.draft_layers();
        turn.draft.retain(|layer| !layer.has_faded_out(now));
        turn.commit_layers();
    }
    turn.edit_layers(now, |layers| {
        let mut leader = None;
        // A model's staying layer is its last, and those that follow its phase come just before.
        for layer in layers.iter_mut().rev() {
            if layer.is_live() && layer.animation() != NONE {
                layer.clock = layer.clock.with_rate(now, product(layer.own_rate(), speed));
                leader = Some(layer.clock);
            } else if let (Timing::IN_PHASE, Some(clock)) = (layer.timing, leader) {
                layer.clock = clock.settled();
            }
        }
    });
}
