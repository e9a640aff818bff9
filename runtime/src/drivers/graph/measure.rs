//! What a node is about to do, asked before it runs: which input it chooses, and how long and how far its cycle is.

use super::program::Spot;
use super::values::Reader;
use super::words::{Follower, Machine, record};
use crate::core::dice::roll;
use throng_formats::bank::graphs::{Input, Kind, Node};

/// One cycle of a node, when time runs at a rate of 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Lap {
    /// 0 if it has no length, or stands still.
    pub micros: f64,
    /// How far its root motion goes.
    pub distance: f64,
}

impl Lap {
    #[inline]
    fn faster(self, factor: f64) -> Self {
        Self { micros: if factor.abs() < 1e-6 { 0.0 } else { (self.micros / factor.abs()).min(1e18) }, ..self }
    }
}

/// The weighted mean of those of some lengths that are not 0.
#[derive(Default)]
pub(super) struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    #[inline]
    pub fn add(&mut self, micros: f64, weight: f32) {
        if micros > 0.0 {
            self.sum += micros * f64::from(weight);
            self.weight += f64::from(weight);
        }
    }

    #[inline]
    pub fn get(&self) -> f64 {
        if self.weight > 0.0 { self.sum / self.weight } else { 0.0 }
    }
}

impl<'a> Reader<'a, '_> {
    /// A node's length is that of what gives it its phase.
    pub fn lap(&self, spot: Spot<'a>) -> Lap {
        let node = spot.node;
        match node.kind() {
            Kind::Clip => Lap { micros: self.clip_micros(node), distance: self.pin(node, 4).into() },
            Kind::Machine => {
                let current = record::<Machine>(self.words, spot.at).live().last();
                let (state, slot) = current.map_or((node.link as u16, 0), |live| (live.state, live.slot()));
                self.lap(self.p.state(spot, state, slot))
            }
            Kind::Blend1d | Kind::Blend2d => {
                let (mut mean, mut distance) = (Mean::default(), 0.0);
                for (place, weight) in self.shares(node).used() {
                    let lap = self.lap(self.p.input(spot, place));
                    mean.add(lap.micros, weight);
                    distance += lap.distance * f64::from(weight);
                }
                Lap { micros: mean.get(), distance }
            }
            Kind::Speed => self.lap(self.p.input(spot, 0)).faster(self.pin(node, 0).into()),
            Kind::Stride => {
                let (scale, lap) = self.stride(spot);
                lap.faster(scale)
            }
            Kind::Select | Kind::SelectFirst | Kind::SelectRandom => self.lap(self.p.input(spot, self.choice(spot))),
            Kind::Filter => {
                let lap = self.lap(self.p.input(spot, 0));
                Lap { distance: (lap.distance * f64::from(self.pin(node, 0).abs())).min(1e30), ..lap }
            }
            Kind::Weighted | Kind::Crossfade => self.side_by_side(spot),
            Kind::Rest | Kind::Still => Lap::default(),
            Kind::Layers | Kind::Difference | Kind::Reach | Kind::Look | Kind::Feet | Kind::Ragdoll => {
                self.lap(self.p.input(spot, 0))
            }
        }
    }

    /// The first input gives the length, and all of them together the speed.
    fn side_by_side(&self, spot: Spot<'a>) -> Lap {
        let weight = |place: usize, input: &Input| match spot.node.kind() {
            Kind::Weighted => self.value(input.value).max(0.0),
            _ => {
                let fade = record::<Follower>(self.words, spot.at);
                let on = if fade.is_started == 0 { self.pin(spot.node, 0).clamp(0.0, 1.0) } else { fade.output };
                if place == 0 { 1.0 - on } else { on }
            }
        };
        let (first, mut speed, mut total) = (self.lap(self.p.input(spot, 0)), 0.0, 0.0);
        for (place, input) in self.p.inputs(spot.node).iter().enumerate() {
            let (lap, weight) =
                (if place == 0 { first } else { self.lap(self.p.input(spot, place)) }, weight(place, input));
            speed += if lap.micros > 0.0 { f64::from(weight) * lap.distance / lap.micros } else { 0.0 };
            total += f64::from(weight);
        }
        if total > 0.0 { Lap { distance: (speed / total * first.micros).min(1e30), ..first } } else { first }
    }

    #[inline]
    pub fn clip_micros(&self, node: &Node) -> f64 {
        let micros = self.p.t.clips[node.link as usize].duration_us.into();
        Lap { micros, distance: 0.0 }.faster(self.pin(node, 0).into()).micros
    }

    /// A stride warp's rate, and its input's lap.
    pub fn stride(&self, spot: Spot<'a>) -> (f64, Lap) {
        let [speed, given, least, most] = [0, 1, 2, 3].map(|pin| f64::from(self.pin(spot.node, pin)));
        let lap = self.lap(self.p.input(spot, 0));
        let measured = if lap.micros > 0.0 { lap.distance * 1e6 / lap.micros } else { 0.0 };
        let natural = if given > 0.0 { given } else { measured };
        (if natural > 1e-6 { (speed / natural).min(most).max(least) } else { 1.0 }, lap)
    }

    /// The place of the input that a selector runs.
    pub fn choice(&self, spot: Spot<'a>) -> usize {
        let (node, inputs) = (spot.node, self.p.inputs(spot.node));
        let chosen = match node.kind() {
            Kind::Select => Some(self.pin(node, 0) as usize),
            Kind::SelectFirst => inputs.iter().position(|input| self.is_true(input.value)),
            _ if self.words[spot.at] != 0 => Some(self.words[spot.at] as usize - 1),
            _ => {
                let odds = inputs.iter().map(|input| f64::from(self.value(input.value).max(0.0)));
                let mut left = odds.clone().sum::<f64>() * self.chance(spot, self.words[node.link as usize]);
                let is_drawn = |odds: f64| {
                    left -= odds;
                    left < 0.0
                };
                odds.clone().position(is_drawn).or(Some(0))
            }
        };
        chosen.unwrap_or(usize::MAX).min(inputs.len() - 1)
    }

    /// From 0 up to 1, drawn from the actor, the node, its seed and a count.
    pub fn chance(&self, spot: Spot, count: u64) -> f64 {
        const STEPS: u64 = 1 << 32;
        roll(self.seed, u64::from(spot.node.seed) << 16 | u64::from(spot.index), count, STEPS) as f64 / STEPS as f64
    }
}
