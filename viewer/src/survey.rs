//! A level's smart objects as the validator judges and draws them.

use crate::Outcome;
use glam::DVec2;
use throng::smart_object::Validator;
use throng_sandbox::level::{Level, Placed, Plan, PlanOptions, Primitive};

/// In points to a metre: near enough to read an object's text.
const NEAR: f64 = 200.0;

#[derive(Default)]
pub struct Survey {
    pub options: PlanOptions,
    pub primitives: Vec<Primitive>,
    /// For each of the level's objects, whether it is valid.
    pub verdicts: Vec<bool>,
    /// The middle of the view in metres, and the points to one metre; none to show it all.
    pub view: Option<(DVec2, f64)>,
}

impl Survey {
    pub fn go_to(&mut self, placed: &Placed) {
        self.view = Some((placed.place.position.truncate(), NEAR));
    }

    /// Checks and draws the level afresh.
    pub fn update(&mut self, level: &Level) -> Outcome {
        let (mut validator, mut world) = (Validator::new(level.bank.clone()), level.terrain.probe());
        let (mut plan, mut verdicts) = (Plan::new(level, self.options.clone()), Vec::new());
        for placed in &level.objects {
            let answer =
                validator.verify(&placed.object, &mut world).map_err(|fault| format!("`{}`: {fault}", placed.name))?;
            plan.add(placed, &answer);
            verdicts.push(answer.is_valid());
        }
        (self.primitives, self.verdicts) = (plan.into_primitives(), verdicts);
        Ok(())
    }
}
