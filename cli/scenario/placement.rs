//! Where something stands upright, as a scenario reads and prints it.

use crate::output::short;
use serde::Deserialize;
use serde_json::{Value, json};
use throng::smart_object::Location;
use throng::{Bank, Transform};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with position and turn_degrees")]
pub struct Placement {
    pub position: [f64; 3],
    /// About the bank's up.
    pub turn_degrees: f64,
}

impl Placement {
    pub fn location(self, bank: &Bank) -> Location {
        Location::upright(bank, self.position, self.turn_degrees.to_radians())
    }

    pub fn transform(self, bank: &Bank) -> Transform {
        self.location(bank).into()
    }

    /// What a command would give to stand there.
    pub fn describe(bank: &Bank, place: Transform) -> Value {
        let matrix = place.to_array();
        let turn = matrix[if bank.space().up.is_some_and(|up| up.z > 0.0) { 4 } else { 2 }].atan2(matrix[0]);
        json!({"position": place.translation().as_array().map(short), "turn_degrees": short(turn.to_degrees())})
    }
}
