//! Turns commands for clips into layers, and the layers' markers into events.

use crate::core::clock::{AttackTimer, CheckedAttack, Clock, Fade, Wrap};
use crate::core::layer::{self, Band, Layer, MAX_LAYERS, RateOrShare, Watch, prune};
use crate::core::time::MILLION;
use crate::drivers::Turn;
use crate::{EventKind, Stage};
use throng_formats::bank::{Clip, Marker, NONE, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClipCommand {
    Start {
        start: Start,
        fade: u32,
        others: Others,
    },
    /// With the fade's duration.
    Stop(Which, u32),
    Rate(Which, i32),
    /// With the time of the clip.
    Seek(Which, u32),
    /// A new time between the hits after the next.
    Repeat(u32),
}

/// A checked `Playback`. Rates and weights are in millionths, and times in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Start {
    pub clip: u32,
    pub rate: i32,
    pub weight: i32,
    /// `NONE` for the end that the rate starts from.
    pub from: u32,
    pub timing: Timing,
    pub stage: Stage,
    pub mask: u16,
    pub wrap: Wrap,
    pub if_playing: IfPlaying,
    /// As in [`Layer::ending`].
    pub ending: u16,
}

/// What to do if the stage already plays the clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IfPlaying {
    CarryOn,
    Restart,
    Overlap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Timing {
    Free,
    InPhase,
    /// With the phase that lands on the hits.
    Attack(CheckedAttack, u32),
}

/// What becomes of a stage's other layers when a clip starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Others {
    Stay,
    FadeOut,
}

/// The layers of one stage that play a clip, or any clip if that is `NONE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Which {
    pub stage: Stage,
    pub clip: u32,
}

impl ClipCommand {
    /// The same command for another band.
    pub fn in_band(mut self, band: Band) -> Self {
        match &mut self {
            Self::Start { start: Start { stage, .. }, .. }
            | Self::Stop(Which { stage, .. }, _)
            | Self::Rate(Which { stage, .. }, _)
            | Self::Seek(Which { stage, .. }, _) => *stage = stage.in_band(band),
            Self::Repeat(_) => {}
        }
        self
    }

    /// Whether it starts a clip that is not for a rig, and so cannot be carried out on it.
    pub fn misfits(&self, t: &Tables, rig: u32) -> bool {
        matches!(self, Self::Start { start, .. } if t.clips[start.clip as usize].rig != rig)
    }

    /// The mask that it starts a clip with, or 0.
    pub fn mask(&self) -> u32 {
        if let Self::Start { start, .. } = self { start.mask.into() } else { 0 }
    }
}

impl Start {
    fn target_weight(&self) -> f32 {
        self.weight as f32 / MILLION as f32
    }
}

impl Which {
    fn live(self, model: u16, layers: &mut [Layer]) -> impl Iterator<Item = &mut Layer> {
        layers.iter_mut().filter(move |layer| {
            layer.is_live() && layer.sum() == (model, self.stage) && [NONE, layer.clip].contains(&self.clip)
        })
    }
}

/// Carries out a command for one of the actor's models, in the band that is in hand.
pub(crate) fn carry_out(command: ClipCommand, model: u16, turn: &mut Turn) {
    let (t, now) = (turn.t, turn.now);
    if let ClipCommand::Start { start, fade: 0, others: Others::Stay } = command
        && let Some(place) = reweighted(&start, model, turn)
    {
        return turn.edit_layers(now, |layers| {
            let (layer, weight) = (&mut layers[place], start.target_weight());
            layer.ending = start.ending;
            set_pace(t, layer, now, start.rate);
            if layer.fade.target() != weight {
                layer.fade = layer.fade.towards(now, 0, weight);
            }
            choose_reporters(t, layers, &AttackTimer::NONE);
        });
    }
    turn.draft_layers();
    prune(turn.draft, 0, now, MAX_LAYERS);
    let stage = match command {
        ClipCommand::Repeat(repeat) => return turn.attack.set_repeat(repeat),
        ClipCommand::Start { start, fade, others } => {
            begin(&start, model, fade, others, turn);
            start.stage
        }
        ClipCommand::Stop(which, fade) => {
            which.live(model, turn.draft).for_each(|layer| layer.fade_out(now, fade));
            if which.stage == Stage::BASE && fade > 0 {
                fade_to_rest(t, turn.draft, fade, now);
            }
            which.stage
        }
        ClipCommand::Rate(which, rate) => {
            which.live(model, turn.draft).for_each(|layer| set_pace(t, layer, now, rate));
            which.stage
        }
        ClipCommand::Seek(which, micros) => {
            let mut shared = None;
            for layer in which.live(model, turn.draft).filter(|layer| layer.timing != layer::Timing::ATTACK) {
                let duration = t.clips[layer.clip as usize].duration_us;
                let place = place_in(micros, duration, layer.clock.wrap()) as u64 * u64::from(layer.clock.period());
                layer.clock = layer.clock.moved_to(now, (place / u64::from(duration.max(1))) as i64);
                shared = shared.or(Some(layer.clock).filter(|_| layer.timing == layer::Timing::IN_PHASE));
            }
            shared
                .into_iter()
                .for_each(|clock| in_phase(turn.draft, (model, which.stage)).for_each(|layer| layer.clock = clock));
            which.stage
        }
    };
    prune(turn.draft, 0, now, MAX_LAYERS);
    if turn.draft.len() > MAX_LAYERS {
        let weights = |layer: &Layer| [layer.fade.target(), layer.fade.weight(now)].map(f32::to_bits);
        let lightest = (0..turn.draft.len()).min_by_key(|&place| weights(&turn.draft[place]));
        turn.draft.remove(lightest.unwrap_or(0));
    }
    if !turn.draft.iter().any(|layer| layer.timing == layer::Timing::ATTACK) {
        *turn.attack = AttackTimer::NONE;
    }
    share_phase(t, turn.draft, (model, stage), now);
    choose_reporters(t, turn.draft, turn.attack);
    turn.commit_layers();
}

/// The place of the layer that a start with no fade only gives another weight and rate, in a steady blend of free clips. A
/// game may do that to every actor in every frame, and it needs little of what [`begin`] does.
#[inline]
fn reweighted(start: &Start, model: u16, turn: &Turn) -> Option<usize> {
    let is_plain = (start.timing, start.if_playing, start.stage) == (Timing::Free, IfPlaying::CarryOn, Stage::BASE);
    if !is_plain || start.weight == 0 || turn.attack.is_on() {
        return None;
    }
    let mut found = None;
    for (place, layer) in turn.span.layers_of(turn.actor.index).iter().enumerate() {
        let is_steady = layer.is_live() && layer.fade.end() <= turn.now && layer.timing == layer::Timing::FREE;
        if !is_steady
            || layer.sum() != (model, Stage::BASE)
            || turn.t.clips[layer.clip as usize].flags & Clip::HIDDEN != 0
        {
            return None;
        }
        let is_same = (layer.clip, layer.mask()) == (start.clip, start.mask.into());
        if is_same && (found.replace(place).is_some() || layer.clock.wrap() != start.wrap) {
            return None;
        }
    }
    found
}

/// Where a time of a clip lies in its cycle.
fn place_in(micros: u32, duration: u32, wrap: Wrap) -> i64 {
    (if wrap == Wrap::Loop { micros % duration.max(1) } else { micros.min(duration) }).into()
}

#[inline(always)]
pub(super) fn set_pace(t: &Tables, layer: &mut Layer, now: i64, rate: i32) {
    layer.rate_or_share = RateOrShare::rate(rate);
    if layer.timing == layer::Timing::FREE {
        // An attack or a shared phase may have left it with a cycle that is not its clip's.
        layer.clock = match t.clips[layer.clip as usize].duration_us {
            own if own == layer.clock.period() => layer.clock.with_rate(now, rate),
            own => layer.clock.with_period(now, own, rate),
        };
    }
}

/// The base stage is normalised, so its last clip can only fade out against something: the rest pose.
fn fade_to_rest(t: &Tables, layers: &mut Vec<Layer>, fade: u32, now: i64) {
    let base = &layers[..layers.partition_point(|layer| layer.stage == Stage::BASE)];
    if let Some(last) = base.last().filter(|_| !base.iter().any(Layer::is_live)) {
        let (rest, place) = (t.rigs[t.clips[last.clip as usize].rig as usize].rest, base.len());
        let (clock, weight) =
            (Clock::new(now, 0, 0, 0, Wrap::Loop), base.iter().map(|layer| layer.fade.weight(now)).sum());
        layers.insert(place, Layer { fade: Fade::level(0.0).towards(now, fade, weight), ..Layer::new(rest, clock, 0) });
    }
}

fn in_phase(layers: &mut [Layer], sum: (u16, Stage)) -> impl Iterator<Item = &mut Layer> {
    layers.iter_mut().filter(move |layer| layer.sum() == sum && layer.timing == layer::Timing::IN_PHASE)
}

/// The place of the staying layer with the most weight; the first of equals.
fn heaviest(layers: &[Layer], counts: impl Fn(&Layer) -> bool) -> Option<usize> {
    // The bits of floats that are not negative are in the floats' order.
    (0..layers.len())
        .rev()
        .filter(|&place| layers[place].is_live() && counts(&layers[place]))
        .max_by_key(|&place| layers[place].fade.target().to_bits())
}

fn begin(start: &Start, model: u16, fade: u32, others: Others, turn: &mut Turn) {
    let sum = (model, start.stage);
    let (now, layers, weight) = (turn.now, &mut *turn.draft, start.target_weight());
    let attack = match start.timing {
        Timing::Attack(order, hit_phase) => Some(order.begin(now, hit_phase)),
        _ => None,
    };
    let carries_on = |layer: &Layer| {
        let timing_fits = match attack {
            Some(new) => {
                layer.timing == layer::Timing::ATTACK
                    && (new.next_hit, new.hit_phase) == (turn.attack.next_hit, turn.attack.hit_phase)
            }
            None => layer.is_live() || start.wrap == Wrap::Loop,
        };
        start.if_playing == IfPlaying::CarryOn
            && timing_fits
            && (layer.sum(), layer.clip, layer.mask(), layer.clock.wrap())
                == (sum, start.clip, start.mask.into(), start.wrap)
    };
    let mut kept = layers.iter().rposition(carries_on);

    // An attack's clock is not for sharing, and nor is that of a clip that wraps otherwise or has no length.
    let can_lead = |layer: &Layer| {
        layer.sum() == sum
            && layer.timing != layer::Timing::ATTACK
            && layer.clock.wrap() == start.wrap
            && layer.clock.period() > 0
    };
    let find_leader = || {
        heaviest(layers, |layer| can_lead(layer) && layer.timing == layer::Timing::IN_PHASE)
            .or_else(|| heaviest(layers, can_lead))
    };
    let shared = (start.timing == Timing::InPhase).then(find_leader).flatten().map(|leader| {
        layers[leader].timing = layer::Timing::IN_PHASE;
        layers[leader].clock
    });

    // A run of the clip that is out of step would jump to the shared phase, so it fades out beside a new one.
    if let Some(clock) = shared.filter(|_| fade > 0) {
        kept = kept.filter(|&place| layers[place].clock.phase(now) == clock.phase(now));
    }

    // The base stage is normalised, so a clip that fades in alone would show the rest pose first and then pop.
    let alone = start.stage == Stage::BASE
        && !layers.iter().any(|layer| layer.stage == Stage::BASE && layer.fade.weight(now) > 0.0);
    let place = kept.unwrap_or_else(|| {
        let duration = turn.t.clips[start.clip as usize].duration_us;
        let from = match start.from {
            NONE => i64::from(if start.rate < 0 { duration } else { 0 }),
            micros => place_in(micros, duration, start.wrap),
        };
        let clock = attack.map_or(Clock::new(now, from, duration, start.rate, start.wrap), |attack| {
            attack.join(now, attack.hit_phase)
        });
        let place = layers.partition_point(|layer| layer.sum() <= sum);
        layers.insert(
            place,
            Layer { fade: Fade::level(0.0), model, stage: start.stage, ..Layer::new(start.clip, clock, start.rate) }
                .with_mask(start.mask.into()),
        );
        place
    });

    let replaced = |at: usize, layer: &Layer| {
        at != place
            && layer.sum() == sum
            && (others == Others::FadeOut
                || turn.t.clips[layer.clip as usize].flags & Clip::HIDDEN != 0
                || start.if_playing != IfPlaying::Overlap
                    && (layer.clip, layer.mask()) == (start.clip, start.mask.into()))
    };
    let changes = layers[place].fade.target() != weight
        || layers.iter().enumerate().any(|(at, layer)| replaced(at, layer) && layer.is_live());
    for (at, layer) in layers.iter_mut().enumerate() {
        if changes && replaced(at, layer) && (others == Others::FadeOut || layer.is_live()) {
            layer.fade_out(now, fade);
        } else if attack.is_some() && layer.timing == layer::Timing::ATTACK {
            layer.timing = layer::Timing::FREE;
        }
    }
    let layer = &mut layers[place];
    if attack.is_none() && layer.timing == layer::Timing::ATTACK {
        // It may be waiting for a first hit that will now never come.
        layer.clock = layer.clock.with_period(now, layer.clock.period(), layer.clock.rate());
    }
    layer.timing = match start.timing {
        Timing::Free => layer::Timing::FREE,
        Timing::InPhase if layer.clock.period() > 0 => layer::Timing::IN_PHASE,
        Timing::InPhase => layer::Timing::FREE,
        Timing::Attack(..) => layer::Timing::ATTACK,
    };
    (layer.clock, layer.ending) = (shared.unwrap_or(layer.clock), start.ending);
    set_pace(turn.t, layer, now, start.rate);
    if layer.timing == layer::Timing::IN_PHASE {
        // Clips that are left from an earlier shared phase would jump to this one.
        let clock = layer.clock;
        for other in in_phase(layers, sum).filter(|other| other.clock != clock) {
            other.timing = layer::Timing::FREE;
        }
    }
    let layer = &mut layers[place];
    if changes && weight == 0.0 {
        layer.fade_out(now, fade);
    } else if changes {
        layer.fade = layer.fade.towards(now, if alone { 0 } else { fade }, weight);
    }
    if let Some(attack) = attack {
        *turn.attack = attack;
    }
}

/// Gives a stage's in-phase layers one clock, whose cycle lasts the weighted mean of theirs.
pub(super) fn share_phase(t: &Tables, layers: &mut [Layer], sum: (u16, Stage), now: i64) {
    let shares = |layer: &Layer| layer.sum() == sum && layer.timing == layer::Timing::IN_PHASE;
    let Some(leader) = heaviest(layers, shares).map(|place| layers[place]) else { return };
    let (mut weights, mut seconds) = (0.0, 0.0);
    for layer in layers.iter().filter(|layer| shares(layer) && layer.is_live()) {
        let (weight, duration) = (f64::from(layer.fade.target()), t.clips[layer.clip as usize].duration_us);
        weights += weight;
        seconds += weight * f64::from(duration.max(1)) / f64::from(layer.own_rate()).abs();
    }
    let rate = (f64::from(leader.clock.period()) * weights / seconds + 0.5) as i32 * leader.own_rate().signum();
    let clock = leader.clock.with_rate(now, rate);
    in_phase(layers, sum).for_each(|layer| layer.clock = clock);
}

/// Layers that are staying report, except that one speaks for all that share a phase, and hits replace event markers.
pub(super) fn choose_reporters(t: &Tables, layers: &mut [Layer], attack: &AttackTimer) {
    for place in 0..layers.len() {
        let layer = &layers[place];
        let shares = |other: &Layer| other.sum() == layer.sum() && other.timing == layer::Timing::IN_PHASE;
        let reports = layer.is_live() && (!shares(layer) || heaviest(layers, shares) == Some(place));
        let markers = if reports { layer.markers(t) } else { &[] };
        let has_event = !attack.is_on() && markers.iter().any(|marker| marker.kind == Marker::EVENT);
        layers[place].watch = Watch::NOTHING
            .with(Watch::MARKERS, !markers.is_empty())
            .with(Watch::END, reports && layer.clock.wrap() == Wrap::Once)
            .with(Watch::kind(Marker::EVENT), has_event);
    }
}

/// Reports what falls on this instant, and starts to fade out the one-shots that are to do so at their end.
#[inline]
pub(crate) fn step(turn: &mut Turn) {
    let is_silent = |layer: &Layer| layer.watch == Watch::NOTHING && layer.ending == 0;
    if turn.attack.is_on() || !turn.span.layers_of(turn.actor.index).iter().all(is_silent) {
        report(turn);
    }
}

fn report(turn: &mut Turn) {
    turn.draft_layers();
    let (t, now, hit) = (turn.t, turn.now, turn.attack.strike(turn.now));
    if hit {
        let striker =
            turn.draft.iter().find(|layer| layer.timing == layer::Timing::ATTACK).map_or(0, |layer| layer.model);
        turn.report_now(striker, EventKind::Event, NONE);
    }
    let (mut has_moved, mut last_fade) = (false, None);
    for place in 0..turn.draft.len() {
        let layer = turn.draft[place];
        if let Some(pass) = turn.pass(&layer) {
            pass.markers(layer.markers(t), |marker, _| turn.report_watched(&layer, marker));
            if layer.watch.any_of(Watch::END) && pass.reaches_end() {
                turn.report_now(layer.model, EventKind::End, t.clips[layer.clip as usize].name);
            }
        }
        if hit && layer.timing == layer::Timing::ATTACK {
            has_moved |= turn.draft[place].follow_through(turn.attack, now, turn.attack.hit_phase);
        }
        if layer.ending != 0 && layer.is_live() && layer.clock.has_run_out(now) {
            let fade = u32::from(layer.ending - 1) * 1000;
            turn.draft[place].fade_out(now, fade);
            last_fade = Some(fade);
        }
    }
    if let Some(fade) = last_fade {
        if fade > 0 {
            fade_to_rest(t, turn.draft, fade, now);
        }
        choose_reporters(t, turn.draft, turn.attack);
    }
    if has_moved || last_fade.is_some() {
        prune(turn.draft, 0, now, MAX_LAYERS);
        turn.commit_layers();
    }
}
