//! Makes a unit file's template: its speeds, attacks and sounds, with the defaults that its clips and its props give.

use super::actors::Made;
use super::animations::Played;
use super::description::{self, Description};
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::{MAX_DURATION_US, Marker, PHASE_ONE, Tables};
use throng_formats::source::zero_ad::{Attack, MAX_SPEED, Reference, SHORTEST_REPEAT_US, Template};

/// The repeat time of an attack that has neither that nor a clip.
const USUAL_REPEAT_US: u32 = 1_000_000;

/// What a file says, and what was made of it.
pub type Part<'a> = (&'a Description, &'a Made);

/// `find` gives each part by its path, and `root` names the unit's own.
pub fn template<'a>(t: &Tables, root: Reference, own: Part<'a>, find: impl Fn(&str) -> Option<Part<'a>>) -> Template {
    let (unit, made) = own;
    let stride = |state: &str| {
        let stride = made.played.iter().filter(|own| own.animation.name == state).find_map(|own| own.stride);
        stride.map(|stride| (stride as f32).min(MAX_SPEED))
    };
    let walk_speed = unit.walk_speed.or(stride("walk")).unwrap_or(0.0);
    let run_speed = unit.run_speed.or(stride("run").map(|speed| speed.max(walk_speed))).unwrap_or(walk_speed);

    let (mut attacks, mut sounds) = (BTreeMap::<String, (Claim, Attack)>::new(), BTreeMap::new());
    for (unit, made) in with_props(own, find) {
        for (state, _) in unit.states() {
            let Some((claim, attack)) = attack(t, state, (unit, made)) else { continue };
            if attacks.get(state).is_none_or(|(known, _)| claim > *known) {
                attacks.insert(state.clone(), (claim, attack));
            }
        }
        for (state, sound) in &unit.sounds {
            sounds.entry(state.clone()).or_insert_with(|| sound.clone());
        }
    }
    let attacks = attacks.into_iter().map(|(state, (_, attack))| (state, attack)).collect();
    Template { actors: vec![root], walk_speed, run_speed, attacks, sounds, warnings: Vec::new() }
}

/// A part, and then each that can sit on it at any depth, nearest first.
fn with_props<'a>(root: Part<'a>, find: impl Fn(&str) -> Option<Part<'a>>) -> Vec<Part<'a>> {
    let (mut parts, mut seen, mut next) = (vec![root], BTreeSet::new(), 0);
    while let Some(&(unit, _)) = parts.get(next) {
        let props = unit.outfits().flat_map(|outfit| &outfit.props).filter_map(|prop| prop.model.as_ref());
        parts.extend(props.filter(|prop| seen.insert(&prop.name)).filter_map(|prop| find(&prop.name)));
        next += 1;
    }
    parts
}

/// What a part has of an attack, from the least to the most. A mount's attack is its rider's, unless it has as much itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Clip,
    Event,
    Keys,
}

/// A state as an attack, if it is one.
fn attack(t: &Tables, state: &str, (unit, made): Part) -> Option<(Claim, Attack)> {
    let given = unit.own.states.iter().find(|(name, _)| name == state).map(|(_, own)| own.attack.clone());
    let given = given.filter(|given| *given != description::Attack::default());
    let clip_of = |own: &Played| t.clips.get(own.clip as usize);
    let first = made.played.iter().filter(|own| own.animation.name == state).find_map(|own| Some((own, clip_of(own)?)));
    if given.is_none() && !(first.is_some() && (state.starts_with("attack") || state == "heal")) {
        return None;
    }
    let event = first.and_then(|(own, clip)| {
        let written = own.animation.markers.iter().map(|marker| (marker.kind, marker.phase));
        let baked = clip.markers.of(t.markers).iter().map(|marker| (marker.kind, marker.phase));
        written.chain(baked).find(|&(kind, _)| kind == Marker::EVENT).map(|(_, phase)| phase)
    });
    let claim = if given.is_some() { Claim::Keys } else { event.map_or(Claim::Clip, |_| Claim::Event) };
    let given = given.unwrap_or_default();
    let length = first.map(|(own, clip)| u64::from(clip.duration_us) * 100 / u64::from(own.animation.speed));
    let length = length.filter(|length| (SHORTEST_REPEAT_US.into()..=MAX_DURATION_US.into()).contains(length));
    let repeat_us = given.repeat_us.or(length.map(|length| length as u32)).unwrap_or(USUAL_REPEAT_US);
    // So the first swing starts on the clip's first frame.
    let wind_up =
        (u64::from(repeat_us) * u64::from(event.unwrap_or(0)) + u64::from(PHASE_ONE / 2)) / u64::from(PHASE_ONE);
    let prepare_us = given.prepare_us.unwrap_or(wind_up as u32);
    Some((
        claim,
        Attack { repeat_us, prepare_us, projectile: given.missile, launch_height: given.launch_height.unwrap_or(0.0) },
    ))
}
