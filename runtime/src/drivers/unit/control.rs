//! Turns a unit's orders into models and layers.

use super::Selection;
use super::choose::{Candidates, are_equivalent, drawer, id_of};
use super::draw::Purpose;
use super::report::{choose_reporters, missile};
use super::state::{Unit, Units};
use crate::core::clock::{Clock, Fade, Swing, SwingOrder, Wrap};
use crate::core::layer::{Layer, MAX_FADING, Timing, Watch, prune};
use crate::core::model::{Model, NO_MODEL, layer_places, layers_of};
use crate::core::time::{MILLION, product};
use crate::crowd::Visit;
use throng_formats::bank::{Marker, NONE, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Order {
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
        swing: SwingOrder,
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

impl Units {
    pub fn spawn(&mut self, index: u32, visit: &mut Visit) {
        self.enter(index, (self.states.idle, MILLION, Wrap::Loop), Succession::Restart, 0, visit);
    }

    /// Whether an order, as things stand, asks for no more than a new speed.
    #[inline]
    pub fn keeps_state(&self, index: u32, order: &Order) -> bool {
        let unit = self.units.get(index);
        matches!((unit, order.action), (Some((unit, _)), Action::Free { state, .. }) if state == unit.state)
    }

    /// Tells whether the order may have put a clock on a marker.
    #[inline]
    pub fn carry_out(&mut self, index: u32, Order { action, fade, restart }: Order, visit: &mut Visit) -> bool {
        let unit = &mut self.units[index].0;
        if restart && !matches!(action, Action::Select { .. }) {
            unit.state = NONE;
        }
        match action {
            Action::Free { state, pace, wrap } if (state, wrap) == (unit.state, unit.wrap) && !visit.swing.is_on() => {
                if std::mem::replace(&mut unit.pace, pace) != pace {
                    change_pace(unit, visit);
                }
                return false;
            }
            Action::Free { state, pace, wrap } if state == unit.state && !unit.just_entered => {
                *visit.swing = Swing::NONE;
                (unit.pace, unit.wrap, unit.just_entered) = (pace, wrap, true);
                self.rebuild(index, Succession::Retime, fade, visit);
            }
            Action::Free { state, pace, wrap } => {
                let moves = |state| state == self.states.walk || state == self.states.run;
                let in_phase = moves(state) && moves(unit.state) && wrap == unit.wrap && !visit.swing.is_on();
                *visit.swing = Swing::NONE;
                self.enter(
                    index,
                    (state, pace, wrap),
                    if in_phase { Succession::InPhase } else { Succession::Restart },
                    fade,
                    visit,
                );
            }
            Action::Attack { state, swing } => {
                let swing = swing.begin(visit.now, 0);
                if std::mem::replace(visit.swing, swing).next_hit != swing.next_hit
                    || state != unit.state
                    || unit.just_entered
                {
                    self.enter(index, (state, MILLION, Wrap::Loop), Succession::Restart, fade, visit);
                }
            }
            Action::Select { selection, variant } => {
                if std::mem::replace(&mut unit.selections[usize::from(selection.0)], variant) != variant {
                    self.rebuild(index, Succession::Continue, fade, visit);
                }
            }
        }
        true
    }

    fn enter(
        &mut self,
        index: u32,
        (state, pace, wrap): (u32, i32, Wrap),
        succession: Succession,
        fade: u32,
        visit: &mut Visit,
    ) {
        let unit = &mut self.units[index].0;
        (unit.state, unit.pace, unit.wrap, unit.just_entered) = (state, pace, wrap, true);
        if unit.desyncs {
            // From 0.95 to 1.05, in 256 steps.
            unit.desync =
                MILLION / 20 * 19 + MILLION / 10 * unit.dice.roll(Purpose::Desync(visit.now), 256) as i32 / 255;
        }
        self.rebuild(index, succession, fade, visit);
    }

    /// Resolves the unit's models again and gives each its layers.
    pub(super) fn rebuild(&mut self, index: u32, succession: Succession, fade: u32, visit: &mut Visit) {
        let (t, now, (unit, names)) = (visit.t, visit.now, &mut self.units[index]);
        let projectile = self.resolver.resolve(t, unit, self.names.get(*names), &mut self.models);
        let (old_models, old_layers) =
            (visit.span.models_of(visit.actor.index), visit.span.layers_of(visit.actor.index));
        match_models(t, old_models, &self.models, &mut self.forebears);
        let states = [unit.state, self.states.idle];
        let carries_on = matches!(succession, Succession::Continue | Succession::Retime);
        let continued = |old: &[Layer], candidates: &Candidates| {
            old.last().filter(|_| carries_on).and_then(|last| candidates.equivalent_of(last.animation()))
        };
        let roots = Candidates::find(t, &mut self.candidates, &self.models[0], states, NONE);
        let root = continued(layers_of(old_layers, self.forebears[0].into()), &roots)
            .unwrap_or_else(|| roots.pick(unit, Purpose::Id(now)));
        unit.id = id_of(t, root);
        unit.ids_vary = roots.have_several_ids();

        visit.draft.clear();
        for (place, model) in (0..).zip(&self.models).filter(|(_, model)| model.skin != NONE || model.animated != 0) {
            let (first, old) = (visit.draft.len(), layers_of(old_layers, self.forebears[usize::from(place)].into()));
            let candidates = Candidates::find(t, &mut self.candidates, model, states, unit.id);
            let kept = continued(old, &candidates);
            // A new part on its parent's rig, such as a cloak that a selection brings, plays what its wearer does.
            let is_worn = |parent: &Model| old.is_empty() && model.skin != NONE && parent.rig(t) == model.rig(t);
            let worn = self.models.get(usize::from(model.parent)).filter(|parent| is_worn(parent));
            let wearer = worn.map_or(0..0, |_| layer_places(visit.draft, model.parent.into()));
            let wearers = visit.draft[wearer.clone()].last().map_or(NONE, Layer::animation);
            let animation = kept
                .or_else(|| (carries_on && wearers != NONE).then(|| candidates.nearest_to(wearers)).flatten())
                .unwrap_or_else(|| candidates.pick(unit, Purpose::Animation(now, drawer(t, &self.models, place))));
            let mut layer = new_layer(t, unit, model, place, animation, candidates.vary(unit, place == 0), now);
            if animation != NONE && are_equivalent(t, animation, wearers) {
                visit.draft.extend_from_within(wearer);
                visit.draft[first..].iter_mut().for_each(|copy| copy.model = place);
                visit.draft[first..].last_mut().into_iter().for_each(|last| continue_as(last, &layer));
                continue;
            }

            let previous = old.last().filter(|last| has_phase(last) && succession != Succession::Restart);
            if let Some(hit_phase) = layer.marker_phase(t, Marker::EVENT).filter(|_| visit.swing.is_on()) {
                let clock = visit.swing.join(now, hit_phase);
                (layer.timing, layer.clock) =
                    (Timing::ATTACK, if unit.just_entered { clock } else { clock.settled_by(now) });
            } else if animation != NONE && succession != Succession::Restart {
                let (period, rate) = (layer.clock.period(), layer.clock.rate());
                match previous.or_else(|| leader(&self.models, place, visit.draft, old_layers)) {
                    Some(leader) => layer.clock = leader.clock.with_period(now, period, rate).with_wrap(unit.wrap),
                    // Nothing played, so the state has reported its end already.
                    None if unit.wrap == Wrap::Once && !unit.just_entered => {
                        layer.clock = layer.clock.moved_to(now, period.into()).settled();
                    }
                    None => {}
                }
            }
            let lasting = old.iter().filter(|layer| !layer.has_faded_out(now));
            visit.draft.extend(lasting.map(|layer| Layer { model: place, ..*layer }));
            match visit.draft[first..].last_mut() {
                Some(last) if kept.is_some() || animation == NONE && last.animation() == NONE => {
                    continue_as(last, &layer);
                    if succession == Succession::Retime {
                        retime(t, last, &layer, visit.swing, now);
                    }
                }
                _ => succeed(visit.draft, first, layer, previous.is_some(), fade, now),
            }
        }
        unit.projectile = missile(t, unit, &self.models, visit.draft, projectile);
        choose_reporters(t, unit, &self.models, visit.draft, visit.swing);
        let forebears = |models: [u16; 2]| models.map(|model| self.forebears[usize::from(model)]);
        let can_share = |models| visit.span.signs_agree(visit.actor.index, now, forebears(models));
        share_poses(t, &mut self.models, visit.draft, can_share);
        visit.span.set_models(visit.actor.index, now, &mut self.models);
        visit.span.set_renumbered_layers(visit.actor.index, now, visit.draft, &self.forebears);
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
fn retime(t: &Tables, layer: &mut Layer, new: &Layer, swing: &Swing, now: i64) {
    let pace = |layer: &Layer| (layer.timing, layer.clock.period(), layer.clock.rate(), layer.clock.wrap());
    match new.marker_phase(t, Marker::EVENT).filter(|_| new.timing == Timing::ATTACK) {
        Some(hit_phase) if layer.timing == Timing::ATTACK => layer.clock = swing.rejoin(layer.clock, now, hit_phase),
        _ if pace(layer) != pace(new) => layer.clock = new.clock.settled_by(now),
        _ => {}
    }
    (layer.timing, layer.pace) = (new.timing, new.pace);
}

/// Lets each prop that plays just as its parent does share its pose, if `can_share` agrees for the two. Tells whether that
/// changed anything.
pub(super) fn share_poses(
    t: &Tables,
    models: &mut [Model],
    layers: &[Layer],
    can_share: impl Fn([u16; 2]) -> bool,
) -> bool {
    let mut changed = false;
    for place in 1..models.len() {
        let model = models[place];
        if model.skin == NONE {
            continue;
        }
        let shares =
            Some(&models[usize::from(model.parent)]).filter(|parent| parent.rig(t) == model.rig(t)).filter(|_| {
                let [own, above] = [place, model.parent.into()].map(|model| layers_of(layers, model));
                let look = |layer: &Layer| (layer.clip, layer.clock.settled(), layer.fade, layer.pace, layer.timing);
                own.iter().map(look).eq(above.iter().map(look)) && can_share([place as u16, model.parent])
            });
        let pose = shares.map_or(place as u16, |parent| parent.pose);
        changed |= std::mem::replace(&mut models[place].pose, pose) != pose;
    }
    changed
}

/// For each new model, finds the old one that is the same thing in the same place, or `NO_MODEL`.
fn match_models(t: &Tables, old: &[Model], new: &[Model], forebears: &mut Vec<u16>) {
    let point_name = |model: &Model| t.props.get(model.prop as usize).map(|prop| prop.point);
    let mut next = 0;
    forebears.clear();
    for model in new {
        let parent = forebears.get(usize::from(model.parent)).copied();
        let is_same = |old: &Model| {
            old.definition == model.definition
                && old.parent == parent.unwrap_or(NO_MODEL)
                && point_name(old) == point_name(model)
        };
        let found = old[next..].iter().position(is_same).map(|found| next + found);
        next = found.map_or(next, |found| found + 1);
        forebears.push(found.map_or(NO_MODEL, |found| found as u16));
    }
    // A model's props can carry on under a new rig, but its own layers cannot.
    for (forebear, model) in forebears.iter_mut().zip(new) {
        if old.get(usize::from(*forebear)).is_some_and(|old| old.rig(t) != model.rig(t)) {
            *forebear = NO_MODEL;
        }
    }
}

/// The layer that plays an animation freely from its start. For `NONE`, or a clip that does not fit the mesh, it shows
/// the mesh's still pose; in the second case the clock runs all the same.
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
    let (clip, pace) = (&t.clips[record.clip as usize], record.speed.min(100_000) as i32 * (MILLION / 100));
    let clock = Clock::new(now, 0, clip.duration_us, product(pace, product(unit.pace, unit.desync)), unit.wrap);
    let watch = Watch::NOTHING.with(Watch::END, varies && unit.wrap == Wrap::Loop);
    let shown = if clip.rig == model.rig(t) { record.clip } else { still };
    Layer { model: place, watch, ..Layer::new(shown, clock, pace).with_animation(animation) }
}

/// Appends a model's new layer, and fades it in over the model's others, which are those from `first` on.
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
#[inline]
fn change_pace(unit: &Unit, visit: &mut Visit) {
    let (now, speed) = (visit.now, product(unit.pace, unit.desync));
    if visit.span.layers_of(visit.actor.index).iter().any(|layer| layer.has_faded_out(now)) {
        visit.draft_layers();
        visit.draft.retain(|layer| !layer.has_faded_out(now));
        visit.commit_layers();
    }
    visit.span.edit_layers(visit.actor.index, now, |layers| {
        let mut leader = None;
        // A model's staying layer is its last, and those that follow its phase come just before.
        for layer in layers.iter_mut().rev() {
            if layer.is_live() && layer.animation() != NONE {
                layer.clock = layer.clock.with_rate(now, product(layer.pace, speed));
                leader = Some(layer.clock);
            } else if let (Timing::IN_PHASE, Some(clock)) = (layer.timing, leader) {
                layer.clock = clock.settled();
            }
        }
    });
}
