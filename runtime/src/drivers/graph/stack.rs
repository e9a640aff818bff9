//! Nodes whose inputs keep their own clocks: weighted blends, layers and differences.

use super::ease::Course;
use super::mixer::{Part, even_ramp};
use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::words::exchange;
use throng_formats::bank::graphs::Node;

impl<'a> Step<'a, '_> {
    /// Each input's word has its last weight.
    pub fn weighted(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let inputs = self.p.inputs(spot.node);
        // The weights are read once, since an input that runs may consume a trigger that another's weight reads.
        let first = self.mixer.weights.len();
        for input in inputs {
            self.mixer.weights.push(self.read().value(input.value).max(0.0));
        }
        let weights = &self.mixer.weights[first..];
        let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
        let heaviest = (0..weights.len()).fold(0, |best, next| if weights[next] > weights[best] { next } else { best });
        let fraction = self.eased_fraction(inputs.iter().map(|input| input.value));
        let lead = self.side_by_side(spot, flow, heaviest, |step, place| {
            let own = f64::from(step.mixer.weights[first + place]);
            let weight =
                if total > 0.0 && own > 0.0 { (own / total) as f32 } else { (total == 0.0 && place == 0).into() };
            Part::new([exchange(&mut step.words[spot.at + place], weight), weight], fraction)
        });
        self.mixer.weights.truncate(first);
        lead
    }

    /// The input that it is going to speaks.
    pub fn crossfade(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let (node, target) = (spot.node, self.pin(spot.node, 0).clamp(0.0, 1.0));
        let course = Course { start: target, target, duration_us: node.link, easing: node.easing };
        let (on, fraction) = self.follow(spot.at, course, flow.timer_rate());
        self.side_by_side(spot, flow, (target > 0.5).into(), |_, place| {
            Part::new(if place == 0 { on.map(|on| 1.0 - on) } else { on }, fraction)
        })
    }

    /// Runs every input, whatever its weight. The first has the phase.
    fn side_by_side(
        &mut self,
        spot: Spot<'a>,
        flow: Flow,
        speaker: usize,
        weigh: impl Fn(&mut Self, usize) -> Part,
    ) -> Lead {
        let mix = self.mixer.begin();
        let mut run = |place| {
            let part = weigh(self, place);
            let lead = self.run(self.p.input(spot, place), Flow { speaks: flow.speaks && place == speaker, ..flow });
            self.mixer.add(part);
            lead
        };
        let lead = run(0);
        (1..spot.node.inputs.len as usize).for_each(|place| _ = run(place));
        self.mixer.finish(mix, spot.node, self.turn);
        lead
    }

    /// Each layer's word has its last weight.
    pub fn layers(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let start = self.mixer.terms.len();
        let lead = self.run(self.p.input(spot, 0), flow);
        for (place, layer) in self.p.inputs(spot.node).iter().enumerate().skip(1) {
            let weight = self.read().value(layer.value);
            let weight = if weight > 0.0 { weight.min(1.0) } else { 0.0 };
            let weights = [exchange(&mut self.words[spot.at + place], weight), weight];
            if weights == [0.0; 2] {
                continue;
            }
            let (input, split) = (self.p.input(spot, place), self.mixer.terms.len());
            self.run(
                input,
                if weight > 0.0 { Flow { leader: None, stretch: 1.0, is_hushed: false, ..flow } } else { Flow::PAUSED },
            );
            let moves = spot.node.is(Node::LAYERS_MOVE);
            let share = if moves { even_ramp(weights, self.eased_fraction([layer.value])) } else { [0.0; 2] };
            self.mask_corrections([start, split], layer, weights);
            self.mixer.lay([start, split], layer, weights, share, spot.node, self.turn);
        }
        lead
    }

    /// The reference runs on its own clock, and is silent.
    pub fn difference(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let start = self.mixer.terms.len();
        let lead = self.run(self.p.input(spot, 0), flow);
        let split = self.mixer.terms.len();
        self.run(self.p.input(spot, 1), Flow { speaks: false, ..flow });
        self.mixer.subtract([start, split], self.turn);
        lead
    }
}
