//! Finds a graph's clips in the bank, and by them its rig.

use super::bound::{BoundGraph, Faults};
use crate::problem::Rule;
use std::collections::BTreeMap;
use throng_formats::bank::{Clip, NONE, Tables};
use throng_formats::source::graph::NodeKind;
use throng_formats::source::scene::split_full_name;
use throng_formats::source::suggest;

pub(super) fn bind(t: &Tables, BoundGraph { graph, rig, clips, .. }: &mut BoundGraph) -> Faults {
    let players = graph.nodes.iter().enumerate().filter(|(_, node)| {
        matches!(node.kind, NodeKind::Clip | NodeKind::AnimationPose) && !node.text("Clip").is_empty()
    });
    let players = Vec::from_iter(players.map(|(place, node)| (place, node, candidates(t, node.text("Clip")))));
    let (name_of, rig_of) = (|clip: u32| t.name(t.clips[clip as usize].name), |clip: u32| t.clips[clip as usize].rig);
    // The rig is the one that most nodes have a clip on, and of equals the first to be named.
    let mut votes: BTreeMap<u32, (usize, isize)> = BTreeMap::new();
    for (order, (.., found)) in (0..).zip(&players) {
        for own in std::collections::BTreeSet::from_iter(found.iter().map(|&clip| rig_of(clip))) {
            votes.entry(own).or_insert((0, -order)).0 += 1;
        }
    }
    let best = votes.iter().rev().max_by_key(|(_, score)| **score);
    *rig = best.map_or(if t.rigs.len() == 1 { 0 } else { NONE }, |(&rig, _)| rig);
    let is_clear = votes.values().filter(|score| Some(score.0) == best.map(|(_, best)| best.0)).count() == 1;
    let mut faults = Faults::new();
    for (place, node, found) in players {
        let (given, on_rig) = (node.text("Clip"), Vec::from_iter(found.iter().filter(|&&clip| rig_of(clip) == *rig)));
        let (rule, cause) = match (&found[..], &on_rig[..]) {
            (_, &[&only]) if is_clear || found.len() == 1 || name_of(only) == given => {
                clips[place] = Some(only);
                continue;
            }
            ([], _) => (Rule::MissingClip, missing(t, given)),
            (&[foreign, ..], []) => misfit(t, *rig, rig_of(foreign)),
            (several, _) => {
                let [a, b] = [several[0], several[1]].map(name_of);
                (
                    Rule::MissingClip,
                    format!("which several clips are called; give the full name, such as `{a}` or `{b}`"),
                )
            }
        };
        faults.push((rule, graph.fault(node.origin, format!("{} plays `{given}`, {cause}", node.label()))));
    }
    faults
}

fn listed<'a>(t: &Tables<'a>) -> impl Iterator<Item = (u32, &'a Clip)> + use<'a> {
    (0..).zip(t.clips).filter(|(_, clip)| clip.flags & Clip::HIDDEN == 0)
}

/// A graph may name a file that is no model file here, as one that was written for another engine does.
fn split(name: &str) -> Option<(&str, &str)> {
    split_full_name(name).or_else(|| name.split_once('#'))
}

/// The clips that a name fits best.
fn candidates(t: &Tables, given: &str) -> Vec<u32> {
    // A clip that went to several rigs has `@` and the rig's name added on all but the first.
    let is = |own: &str, wanted: &str| {
        own.strip_prefix(wanted).is_some_and(|rest| matches!(rest.bytes().next(), None | Some(b'@')))
    };
    let file_name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let (file, take) = split(given).unwrap_or(("", given));
    let fit = |clip: &Clip| match t.name(clip.name) {
        full if is(full, given) => Some(2),
        full => {
            let (own_file, own_take) = split(full).unwrap_or((full, ""));
            let has_take = is(own_take, take) || clip.take != NONE && t.name(clip.take) == take;
            (has_take && !take.is_empty()).then(|| u8::from(file_name(own_file) == file_name(file)))
        }
    };
    let fits = Vec::from_iter(listed(t).filter_map(|(index, clip)| Some((fit(clip)?, index))));
    let best = fits.iter().map(|&(fit, _)| fit).max();
    fits.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, index)| index).collect()
}

fn missing(t: &Tables, given: &str) -> String {
    let takes = listed(t).map(|(_, clip)| t.name(if clip.take == NONE { clip.name } else { clip.take }));
    let (take, takes) = (split(given).map_or(given, |(_, take)| take), Vec::from_iter(takes));
    // `Walk` more likely means `Walking_A` than `Idle`, though that takes fewer edits.
    let longer = Vec::from_iter(takes.iter().copied().filter(|own| own.to_lowercase().contains(&take.to_lowercase())));
    match suggest(take, if longer.is_empty() { takes } else { longer }) {
        hint if hint.is_empty() => "but the inputs have no clips; bake the graph together with its model".into(),
        hint => format!("which is no clip of the inputs{hint}. Set its Clip, or give a take that name in the settings"),
    }
}

fn misfit(t: &Tables, rig: u32, foreign: u32) -> (Rule, String) {
    let [rig, foreign] = [rig, foreign].map(|rig| &t.rigs[rig as usize]);
    let joints = rig.joints.of(t.joints);
    let shares = foreign.joints.of(t.joints).iter().any(|joint| joints.iter().any(|own| own.name == joint.name));
    let [rig, foreign] = [rig, foreign].map(|rig| t.name(rig.name));
    if shares {
        let cure = format!("give its file `rig = \"{rig}\"` in the settings");
        (Rule::ClipDoesNotFit, format!("which is for the rig `{foreign}`, while the graph's is `{rig}`; {cure}"))
    } else {
        let cure = "make both rigs humanoid in the settings, or pick another clip";
        (
            Rule::ClipMovesNothing,
            format!("which has no joint of the graph's rig `{rig}`, so it gives the rest pose; {cure}"),
        )
    }
}
