//! A scenario's commands for anim trees and the behaviour layer.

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

    /// Sees each turn's events once it has been played.
    pub fn react(
        &mut self,
        _crowd: &mut Crowd,
        _events: &[throng::Event],
    ) -> Outcome<Vec<(ActorId, throng::Time, Line)>> {
        Ok(Vec::new())
    }

    /// The text that a flag was given as.
    pub fn flag_text(&self, _flag: throng::tree::Flag) -> Option<&str> {
        None
    }
}
