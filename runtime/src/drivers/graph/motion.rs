//! The root-motion filter, which changes its terms' shares.

use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::terms::Term;
use crate::core::axes::units_per_metre;
use crate::span::follow_stepped;

impl<'a> Step<'a, '_> {
    pub fn filter(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let start = self.mixer.terms.len();
        let lead = self.run(self.p.input(spot, 0), flow);
        let [travel, height, turn, most_speed, most_turn] = [0, 1, 2, 3, 4].map(|pin| self.pin(spot.node, pin));
        self.scale_motion(start, [travel, height, turn]);
        if most_speed > 0.0 || most_turn > 0.0 {
            // The caps hold for the motion of each step by itself.
            self.stay_awake();
            let (length, angle) = self.motion_from(start);
            let seconds = (self.to - self.from) as f64 / 1e6;
            let cut =
                |size: f64, most: f64| if most > 0.0 && size > most * seconds { most * seconds / size } else { 1.0 };
            let [travel, turn] = [cut(length, most_speed.into()), cut(angle.to_degrees(), most_turn.into())];
            self.scale_motion(start, [travel, travel, turn].map(|factor| factor as f32));
        }
        lead
    }

    fn scale_motion(&mut self, start: usize, factors: [f32; 3]) {
        for term in &mut self.mixer.terms[start..] {
            for shares in &mut term.motion {
                *shares = std::array::from_fn(|part| (shares[part] * factors[part]).clamp(-1000.0, 1000.0));
            }
        }
    }

    /// How many metres and radians the terms from `start` on move and turn the actor in this step.
    fn motion_from(&mut self, start: usize) -> (f64, f64) {
        Term::draft(&self.mixer.terms[start..], self.turn);
        let step = follow_stepped(self.p.t, self.turn.draft, self.from, self.to);
        self.turn.draft.clear();
        let length = step.translation.iter().map(|length| length * length).sum::<f64>().sqrt();
        (length / f64::from(units_per_metre(self.p.t)), step.turn.abs())
    }
}
