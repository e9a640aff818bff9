//! Turns each take into one curve for each part of each node's transform.

use super::curves::{Span, Spline};
use super::fit::{Fitted, KEY_SPACING, fit};
use super::hierarchy::{Hierarchy, Moment};
use super::layers::{Channel, Stack};
use super::transform::{OFFSETS, ROTATION_PIVOT, ROTATIONS, SCALING, SCALING_PIVOT};
use super::{Context, Read};
use crate::source::scene::{Curve, Node, Scene, Take, Track, make_unique};
use glam::DVec3;

pub fn read_takes(context: &mut Context, hierarchy: &Hierarchy, stacks: &[Stack], scene: &mut Scene) -> Read<()> {
    let mut names: Vec<String> = stacks.iter().map(|stack| stack.name.clone()).collect();
    make_unique(&mut names, |place| place);
    for (stack, name) in stacks.iter().zip(names) {
        let mut take = Take { name, duration: stack.span.end - stack.span.start, ..Take::default() };
        // The first node is the scene's own root, which never moves.
        for node in 1..hierarchy.members.len() {
            let part = format!("take `{:.100}`, node `{:.100}`", take.name, scene.nodes[node].name);
            take.tracks.extend(Reader { context, stack, part }.tracks(hierarchy, &scene.nodes, node)?);
        }
        take.tracks.retain(Track::has_curves);
        let keyed = (1..hierarchy.members.len()).filter(|&node| !stack.channels(node).is_empty());
        let channels = keyed.clone().flat_map(|node| stack.channels(node)).chain(stack.numbers.values().flatten());
        let splines = channels.flat_map(Channel::splines);
        let first_key = splines.map(Spline::waits_until).fold(stack.span.end, f64::min);
        take.first_key = (first_key - stack.span.start).max(0.0);
        take.covers = Some(keyed.chain(take.covered()).collect());
        scene.takes.push(take);
    }
    Ok(())
}

/// The ends of `span`, and the times between them at which any of `channels` has a key.
pub fn key_times<'a>(
    context: &mut Context,
    span: Span,
    channels: impl Iterator<Item = &'a Channel<'a>>,
    part: &str,
) -> Read<Vec<f64>> {
    let mut times = vec![span.start];
    for spline in channels.flat_map(Channel::splines) {
        spline.add_key_times(context, span, &mut times, part)?;
    }
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < KEY_SPACING);
    times.retain(|&time| span.end - time >= KEY_SPACING);
    times.push(span.end);
    Ok(times)
}

struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    stack: &'a Stack<'a>,
    part: String,
}

impl<'a> Reader<'a, '_> {
    /// The node's track, and its helper's if it has one.
    fn tracks(&mut self, hierarchy: &Hierarchy, nodes: &[Node], node: usize) -> Read<Vec<Track>> {
        let (member, stack) = (&hierarchy.members[node], self.stack);
        let channels = |node: usize, wanted: &dyn Fn(usize) -> bool| -> Vec<&'a Channel<'a>> {
            stack.channels(node).iter().filter(|channel| wanted(channel.property)).collect()
        };
        let scales = |from: Option<usize>| -> Vec<&'a Channel<'a>> {
            hierarchy.scale_sources(from).flat_map(|source| channels(source, &|it| it == SCALING)).collect()
        };
        let depth = hierarchy.scale_sources(member.undoes).count();

        // With pivots, turning and scaling move the origin too.
        let pivoted = (ROTATION_PIVOT..=SCALING_PIVOT).any(|pivot| {
            member.placement.values[pivot] != DVec3::ZERO || !channels(node, &|it| it == pivot).is_empty()
        });
        let moves = |property| pivoted || OFFSETS.contains(&property);
        let turns = |property| ROTATIONS.contains(&property);
        let rest = nodes[node].rest;
        let origin = member.helper.map_or(rest, |helper| nodes[helper].rest).translation;
        let translation =
            self.curve(&channels(node, &moves), 0, origin, |at| hierarchy.own(node, at, moves).translation)?;
        let rotation =
            self.curve(&channels(node, &turns), 0, rest.rotation, |at| hierarchy.own(node, at, turns).rotation)?;
        let inputs = match member.undoes {
            Some(parent) => [scales(Some(node)), scales(Some(parent))].concat(),
            None => channels(node, &|it| it == SCALING),
        };
        let scale = self.curve(&inputs, depth, rest.scale, |at| hierarchy.scale(node, at))?;
        let Some(helper) = member.helper else { return Ok(vec![Track { node, translation, rotation, scale }]) };
        let undoing =
            self.curve(&scales(member.undoes), depth, nodes[helper].rest.scale, |at| hierarchy.undoing(node, at))?;
        Ok(vec![
            Track { node: helper, translation, rotation: None, scale: undoing },
            Track { node, translation: None, rotation, scale },
        ])
    }

    /// A curve that follows `value`, which is worked out from `inputs` and from the scales of `ancestors` nodes.
    fn curve<T: Fitted>(
        &mut self,
        inputs: &[&Channel],
        ancestors: usize,
        rest: T,
        value: impl Fn(Moment) -> T,
    ) -> Read<Option<Curve<T>>> {
        self.context.spend(ancestors / 8, &self.part)?;
        if inputs.is_empty() {
            return Ok(None);
        }
        let times = key_times(self.context, self.stack.span, inputs.iter().copied(), &self.part)?;
        let cost = 1 + (inputs.len() + ancestors) / 4;
        let checked = |time: f64| {
            let value = value(Some((self.stack, time)));
            self.context.check_numbers([value.as_vector().length()], &self.part).map(|()| value)
        };
        // Fitting stops as soon as it has more keys than the budget has room for, and then `spend` fails.
        let curve = fit(&times, checked, self.context.budget / cost)?;
        self.context.spend(curve.times.len().max(times.len()).saturating_mul(cost), &self.part)?;
        let at_rest = curve.values.len() == 1 && curve.values[0].is_same(rest);
        Ok(Some(curve).filter(|_| !at_rest))
    }
}
