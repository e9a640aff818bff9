//! The lints of a mod's units.

use super::line_up::{Part, line_up};
use super::{ClipMetrics, Findings};
use crate::definition::is_unit_file;
use crate::problem::Rule;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::{self, Marker, Tables, TablesBuf};
use throng_formats::source::zero_ad::{Actor, Animation, Origin, Reference, Template};

/// The most by which an attack's timing may speed its clip up, or slow it down.
const MOST_STRETCH: f64 = 4.0;
/// Feet are seen to slide when their speed misses the ground's by more than this share.
const MOST_SLIP: f64 = 0.2;

/// Lints units, given what was measured of their clips. `actor`, `is_skinned` and `clip` follow references.
pub(crate) fn check_units<'a>(
    findings: &mut Findings,
    tables: &TablesBuf,
    clip_metrics: &BTreeMap<u32, ClipMetrics>,
    units: &[(String, Template)],
    actor: &dyn Fn(&Reference) -> Option<&'a Actor>,
    is_skinned: &dyn Fn(&Reference) -> bool,
    clip: &dyn Fn(&Reference) -> Option<u32>,
) {
    for (name, template) in units {
        let mut report = |rule, subject: Option<&str>, origin: &Origin, message: String| {
            let subject = subject.map_or_else(|| format!("{}:{}", origin.file, origin.line), String::from);
            findings.add_for_unit(name, rule, subject, origin.error(message));
        };
        let mut lints = Lints { tables: tables.view(), clip_metrics, is_skinned, clip, report: &mut report };
        for (reference, root) in template.actors.iter().filter_map(|root| Some((root, actor(root)?))) {
            for reached in with_props(root, actor) {
                lints.loops(reached);
                lints.still_props(reached, actor);
            }
            if template.walk_speed > 0.0 {
                lints.feet(root);
            }
            for (state, attack) in &template.attacks {
                let parts = line_up(root, state, actor);
                lints.events(state, &parts, reference);
                lints.ammunition(state, &parts);
                lints.stretch(state, &parts, attack.repeat_us);
            }
        }
    }
}

/// Takes a rule, what the problem is about if that is not its own line, and its place and message.
type Report<'a> = dyn FnMut(Rule, Option<&str>, &Origin, String) + 'a;

struct Lints<'a> {
    tables: Tables<'a>,
    clip_metrics: &'a BTreeMap<u32, ClipMetrics>,
    is_skinned: &'a dyn Fn(&Reference) -> bool,
    clip: &'a dyn Fn(&Reference) -> Option<u32>,
    report: &'a mut Report<'a>,
}

impl<'a> Lints<'a> {
    /// Where an animation is written and what was measured of its clip, if that was baked.
    fn measured<'e>(&self, animation: &'e Animation) -> Option<(&'e Origin, &'a ClipMetrics)> {
        let reference = animation.clip.as_ref()?;
        Some((&reference.origin, self.clip_metrics.get(&(self.clip)(reference)?)?))
    }

    /// Whether it has a kind of marker, of its own or from its clip's settings.
    fn has(&self, animation: &Animation, kind: u32) -> bool {
        let clip = animation.clip.as_ref().and_then(self.clip).map(|clip| &self.tables.clips[clip as usize]);
        let baked = clip.map_or(&[][..], |clip| clip.markers.of(self.tables.markers));
        animation.markers.iter().map(|own| own.kind).chain(baked.iter().map(|own| own.kind)).any(|own| own == kind)
    }

    fn any_has(&self, part: &Part, kind: u32) -> bool {
        part.animations.iter().any(|animation| self.has(animation, kind))
    }

    fn loops(&mut self, actor: &Actor) {
        for animation in actor.variants().flat_map(|variant| &variant.animations) {
            let Some((origin, metrics)) = self.measured(animation).filter(|_| is_looped(&animation.name)) else {
                continue;
            };
            if let Some(message) = metrics.jump("make its last frame lead into its first") {
                (self.report)(Rule::LoopJumps, Some(&metrics.clip), origin, message);
            }
        }
    }

    /// A prop has a pose of its own, so a garment that names no clips keeps its bind pose while its wearer moves.
    fn still_props<'r>(&mut self, holder: &Actor, find: &dyn Fn(&Reference) -> Option<&'r Actor>) {
        let props = holder.variants().flat_map(|variant| &variant.props);
        let attached = props.filter(|prop| prop.kind_and_point().0 == bank::Prop::ORDINARY);
        let holder_moves = names_a_clip(holder);
        for reference in attached.filter_map(|prop| prop.actor.as_ref()).filter(|_| holder_moves) {
            let Some(prop) = find(reference).filter(|prop| !names_a_clip(prop)) else { continue };
            let is_skinned = |mesh: &&Reference| (self.is_skinned)(mesh);
            if let Some(mesh) = prop.variants().filter_map(|variant| variant.mesh.as_ref()).find(is_skinned) {
                let message = format!(
                    "{} is skinned and {} has no animations, so it keeps its bind pose while its holder moves; give it \
                     the holder's animations, or use a mesh without a skin",
                    mesh.name, reference.name
                );
                (self.report)(Rule::SkinnedPropStill, None, &reference.origin, message);
            }
        }
    }

    /// A walk plays at its `speed` times the unit's, so the right value is the same however fast the unit goes.
    fn feet(&mut self, root: &Actor) {
        let animations = root.variants().flat_map(|variant| &variant.animations);
        for animation in animations.filter(|animation| ["walk", "run"].contains(&&*animation.name.to_lowercase())) {
            let Some((origin, metrics @ &ClipMetrics { stride: Some(stride), .. })) = self.measured(animation) else {
                continue;
            };
            let (written, best) = (f64::from(animation.speed), (100.0 / stride).round().max(1.0));
            let pace = written * stride / 100.0;
            if (pace - 1.0).abs() > MOST_SLIP && written != best {
                let (written, cure) = if is_unit_file(&origin.file) {
                    (written / 100.0, "remove its `speed` or `stride`".into())
                } else {
                    (written, format!("write speed=\"{best}\""))
                };
                let message = format!(
                    "the feet slide in {}: planted, they cover {stride:.2} a second, so at speed {written} they move at \
                     {:.0}% of the ground's pace; {cure}",
                    metrics.clip,
                    pace * 100.0
                );
                (self.report)(Rule::SlidingFeet, None, origin, message);
            }
        }
    }

    fn events(&mut self, state: &str, parts: &[Part], root: &Reference) {
        let (riders, others): (Vec<&Part>, Vec<&Part>) = parts.iter().partition(|part| part.rides);
        if riders.iter().any(|rider| self.any_has(rider, Marker::EVENT)) {
            for animation in others.iter().filter(|part| part.carries_a_rider()).flat_map(|mount| &mount.animations) {
                if let Some((origin, _)) = self.measured(animation).filter(|_| self.has(animation, Marker::EVENT)) {
                    let message = format!(
                        "the mount's {state} has an event, as its rider's has, so it is stretched to his blows; remove \
                         the event, unless the mount strikes too"
                    );
                    (self.report)(Rule::MountWithEvent, None, origin, message);
                }
            }
        }
        // Most units have these two attacks without any clip for them.
        if ["attack_capture", "attack_slaughter"].contains(&state) {
            return;
        }
        if parts.iter().any(|part| self.any_has(part, Marker::EVENT)) {
            return;
        }
        let effect = "so nothing that the unit shows or sounds is timed to its hits";
        let Some(striker) = riders.iter().chain(&others).find(|part| !part.animations.is_empty()) else {
            let message = format!("{} has no animation for {state}, {effect}; add one with an event", root.name);
            return (self.report)(Rule::AttackWithoutEvent, Some(&message.clone()), &root.origin, message);
        };
        if let Some((origin, _)) = striker.animations.iter().find_map(|animation| self.measured(animation)) {
            let message = format!(
                "{state} has no event in any model, {effect}; add {}, the fraction at which it strikes",
                marker_example(origin, "event")
            );
            (self.report)(Rule::AttackWithoutEvent, None, origin, message);
        }
    }

    fn ammunition(&mut self, state: &str, parts: &[Part]) {
        for part in parts.iter().filter(|_| state == "attack_ranged") {
            let loaded = part.props.iter().rfind(|prop| prop.kind_and_point().0 == bank::Prop::LOADED);
            if let Some(prop) =
                loaded.and_then(|prop| prop.actor.as_ref()).filter(|_| !self.any_has(part, Marker::LOAD))
            {
                let message = format!(
                    "the ammunition {} is never shown, since its holder's {state} has no load; add {}, the \
                     fraction at which it appears",
                    prop.name,
                    marker_example(&prop.origin, "load")
                );
                (self.report)(Rule::AmmunitionNeverLoaded, None, &prop.origin, message);
            }
        }
    }

    fn stretch(&mut self, state: &str, parts: &[Part], repeat_us: u32) {
        for animation in parts.iter().flat_map(|part| &part.animations) {
            let Some((origin, metrics)) = self.measured(animation).filter(|_| self.has(animation, Marker::EVENT))
            else {
                continue;
            };
            let repeat = f64::from(repeat_us) / 1e6;
            let (factor, how) = if metrics.seconds > repeat {
                (metrics.seconds / repeat, "fast")
            } else {
                (repeat / metrics.seconds, "slow")
            };
            if factor > MOST_STRETCH && metrics.seconds > 0.0 {
                let key = if is_unit_file(&origin.file) { "`repeat_ms`" } else { "the template's RepeatTime" };
                let message = format!(
                    "{} lasts {:.0} ms and {state} repeats every {:.0} ms, so it plays {factor:.1} times too {how}; bring \
                     the clip's length or {key} nearer the other",
                    metrics.clip,
                    metrics.seconds * 1e3,
                    repeat * 1e3
                );
                (self.report)(Rule::AttackStretched, None, origin, message);
            }
        }
    }
}

/// An actor, and each that can hang on it at any depth.
fn with_props<'a>(root: &'a Actor, find: &dyn Fn(&Reference) -> Option<&'a Actor>) -> Vec<&'a Actor> {
    let (mut waiting, mut seen, mut reached) = (vec![root], BTreeSet::new(), Vec::new());
    while let Some(actor) = waiting.pop() {
        let props = actor.variants().flat_map(|variant| &variant.props).filter_map(|prop| prop.actor.as_ref());
        waiting.extend(props.filter(|prop| seen.insert(&prop.name)).filter_map(find));
        reached.push(actor);
    }
    reached
}

fn names_a_clip(actor: &Actor) -> bool {
    actor.variants().flat_map(|variant| &variant.animations).any(|animation| animation.clip.is_some())
}

/// Whether games are known to play a state round and round.
fn is_looped(state: &str) -> bool {
    let state = state.to_lowercase();
    ["idle", "walk", "run", "heal", "build", "feeding"].contains(&&*state)
        || ["attack_", "gather_"].iter().any(|kind| state.starts_with(kind))
}

/// How a marker is written in the file of `origin`.
fn marker_example(origin: &Origin, marker: &str) -> String {
    if is_unit_file(&origin.file) { format!("`{marker} = …` to its clip") } else { format!("{marker}=\"…\"") }
}
