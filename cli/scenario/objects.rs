//! A scenario's commands for smart objects.

use super::report::Line;
use crate::Outcome;
use serde::Deserialize;
use throng::{ActorId, Crowd};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {}

#[derive(Default)]
pub struct Director {}

impl Director {
    /// Carries out a command at the start of a tick, and gives its answer if it is a question.
    pub fn give(&mut self, _crowd: &mut Crowd, _actor: ActorId, command: &Command) -> Outcome<Option<Line>> {
        match *command {}
    }
}
