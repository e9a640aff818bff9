//! Blends in one and two dimensions, whose inputs share a clock.

use super::clip::{OwnClock, wrap_of};
use super::measure::Mean;
use super::mixer::Part;
use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::values::Reader;
use super::words::{Blend, Player, record, record_mut};
use crate::core::clock::Clock;
use crate::core::time::{MILLION, rounded};
use throng_formats::bank::graphs::{Input, Kind, Node};
use throng_formats::bank::{Marker, PHASE_ONE};

/// A blend's clock keeps one period, since changing it could lose a marker to rounding. A long one with many divisors
/// makes its rate exact for most lengths, and to a few parts in 10⁸ for the rest. It allows 85 cycles a second.
pub(super) const PERIOD_US: u32 = 25_200_000;

/// The inputs that a blend uses. Those with a weight are all different.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shares {
    inputs: [u16; 3],
    weights: [f32; 3],
}

impl Shares {
    #[inline]
    fn between(first: usize, second: usize, along: f64) -> Self {
        let along = if first == second { 0.0 } else { along as f32 };
        Self { inputs: [first as u16, second as u16, 0], weights: [1.0 - along, along, 0.0] }
    }

    #[inline]
    pub fn used(self) -> impl Iterator<Item = (usize, f32)> {
        (0..3).map(move |at| (self.inputs[at].into(), self.weights[at])).filter(|&(_, weight)| weight > 0.0)
    }

    #[inline]
    fn weight(self, input: usize) -> f32 {
        self.used().find(|&(own, _)| own == input).map_or(0.0, |(_, weight)| weight)
    }
}

#[inline]
fn on_line(inputs: &[Input], x: f32) -> Shares {
    let above = inputs.iter().take_while(|input| input.position[0] <= x).count();
    let (low, high) = (above.saturating_sub(1), above.min(inputs.len() - 1));
    let [from, to] = [low, high].map(|place| f64::from(inputs[place].position[0]));
    Shares::between(low, high, (f64::from(x) - from) / (to - from))
}

/// Within a triangle if any holds the point, and otherwise at the nearest place on an edge.
fn on_plane(inputs: &[Input], facets: &[[u8; 3]], point: [f32; 2]) -> Shares {
    let mut nearest = (f64::INFINITY, Shares::between(0, 0, 0.0));
    for facet in facets {
        let corner = |place: u8| inputs[usize::from(place)].position;
        let [a, b, c] = facet.map(|place| [0, 1].map(|axis| f64::from(corner(place)[axis]) - f64::from(point[axis])));
        if facet[1] == facet[2] {
            let line = [b[0] - a[0], b[1] - a[1]];
            let length = (line[0] * line[0] + line[1] * line[1]).max(f64::MIN_POSITIVE);
            let along = (-(a[0] * line[0] + a[1] * line[1]) / length).clamp(0.0, 1.0);
            let [x, y] = [0, 1].map(|axis| a[axis] + line[axis] * along);
            if x * x + y * y < nearest.0 {
                nearest = (x * x + y * y, Shares::between(facet[0].into(), facet[1].into(), along));
            }
            continue;
        }
        let areas = [(b, c), (c, a), (a, b)].map(|(u, v)| u[0] * v[1] - u[1] * v[0]);
        let whole = areas[0] + areas[1] + areas[2];
        if whole > 0.0 && areas.iter().all(|&area| area >= -1e-9 * whole) {
            return Shares { inputs: facet.map(u16::from), weights: areas.map(|area| (area.max(0.0) / whole) as f32) };
        }
    }
    nearest.1
}

impl Reader<'_, '_> {
    #[inline]
    pub fn shares(&self, node: &Node) -> Shares {
        if node.kind() == Kind::Blend1d {
            on_line(self.p.inputs(node), self.pin(node, 0))
        } else {
            on_plane(self.p.inputs(node), node.list.of(self.p.g.facets), [self.pin(node, 0), self.pin(node, 1)])
        }
    }
}

/// Whether two clips have passed the same footsteps at their phases, where each may have them a little earlier than the
/// other. For each name that they share, the last marker of one must be nearer the other's last than its next.
fn are_in_step(clips: [(&[Marker], u32); 2]) -> bool {
    clips[0].0.iter().all(|wanted| {
        let [first, second] = clips.map(|(markers, phase)| {
            let alike = markers.iter().filter(|marker| marker.name == wanted.name);
            let behind = alike.map(|marker| (phase + PHASE_ONE - marker.phase) % PHASE_ONE);
            Some((behind.clone().min()?, PHASE_ONE - behind.max()?))
        });
        first.zip(second).is_none_or(|(a, b)| a.0.abs_diff(b.0) <= (a.0 + b.1).min(a.1 + b.0))
    })
}

impl<'a> Step<'a, '_> {
    pub fn blend(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let (last, shares) = (*record::<Blend>(self.words, spot.at), self.read().shares(spot.node));
        let is_new = last.mode == Player::UNSTARTED;
        if is_new {
            self.forget_cancelled(spot);
        }
        let before = if is_new { shares } else { Shares { inputs: last.inputs, weights: last.weights } };
        let clock = flow.leader.copied().unwrap_or_else(|| {
            let rate = self.blend_rate(spot, shares, &flow);
            let own = OwnClock { period: PERIOD_US, rate, wrap: wrap_of(spot.node) };
            let start = if rate < 0 { PHASE_ONE } else { 0 };
            if is_new { own.at(self.from, start) } else { own.after(&last.clock, last.mode, self.from) }
        });

        let heaviest = shares.used().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0;
        let keeps = !is_new && usize::from(last.speaker) != heaviest && flow.speaks;
        let speaker = if keeps && !self.can_take_over(spot, [last.speaker.into(), heaviest], &clock) {
            self.stay_awake();
            last.speaker.into()
        } else {
            heaviest
        };
        let (mode, Shares { inputs, weights }) =
            (if flow.leader.is_some() { Player::LED } else { Player::FREE }, shares);
        *record_mut(self.words, spot.at) =
            Blend { clock: clock.settled(), mode, weights, inputs, speaker: speaker as u16 };

        let (mix, mut attacker) = (self.mixer.begin(), None);
        let fraction = self.eased_fraction(spot.node.pins.of(self.p.g.pins).iter().copied());
        let leaving = before.used().filter(|&(place, _)| shares.weight(place) == 0.0).map(|(place, _)| (place, 0.0));
        for (place, weight) in shares.used().chain(leaving) {
            let (input, flow) = (self.p.input(spot, place), if weight > 0.0 { flow } else { Flow::PAUSED });
            if input.node.kind() != Kind::Clip {
                self.run(input, Flow { leader: Some(&clock), speaks: flow.speaks && place == speaker, ..flow });
            } else if self.blended_clip(input, &clock, &flow) {
                attacker = Some(place);
            }
            self.mixer.add(Part::new([before.weight(place), weight], fraction));
        }
        self.mixer.finish(mix, spot.node, self.turn);
        let input = self.p.input(spot, speaker);
        if flow.speaks && !flow.is_hushed && input.node.kind() == Kind::Clip && attacker != Some(speaker) {
            self.reporter(input, self.following(input.node, &clock));
        }
        Lead::free(clock.settled())
    }

    /// A blend of inputs with no length has none of its own, and stands still.
    #[inline]
    fn blend_rate(&self, spot: Spot<'a>, shares: Shares, flow: &Flow) -> i32 {
        let (read, mut mean) = (self.read(), Mean::default());
        for (place, weight) in shares.used() {
            let input = self.p.input(spot, place);
            let is_clip = input.node.kind() == Kind::Clip;
            mean.add(if is_clip { read.clip_micros(input.node) } else { read.lap(input).micros }, weight);
        }
        let scaled = flow.rate * flow.stretch * f64::from(PERIOD_US) * f64::from(MILLION);
        if mean.get() > 0.0 { rounded(scaled / mean.get()) } else { 0 }
    }

    /// Whether the second of two inputs can speak from now on, with no marker lost or doubled.
    fn can_take_over(&self, spot: Spot<'a>, inputs: [usize; 2], clock: &Clock) -> bool {
        let (t, nodes) = (self.p.t, inputs.map(|place| self.p.input(spot, place).node));
        // A marker that the clock is on has been passed, whichever way it runs.
        let passed = |node: &Node| {
            let clock = self.following(node, clock);
            let phase = (clock.phase(self.from) + PHASE_ONE - u32::from(clock.rate() < 0)) % PHASE_ONE;
            (t.clips[node.link as usize].markers.of(t.markers), phase)
        };
        nodes.iter().any(|node| node.kind() != Kind::Clip) || are_in_step(nodes.map(passed))
    }
}
