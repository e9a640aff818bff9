//! The lines that a scenario prints: events, and answers to its questions.

use crate::Outcome;
use crate::output;
use serde::Serialize;
use serde_json::Value;
use std::io::Write;
use throng::{Bank, Event, Time};

/// What is printed besides events: a kind, and an object whose keys join the line's.
pub struct Line(pub &'static str, pub Value);

impl Line {
    pub fn print(&self, out: &mut impl Write, actor: &str, time: Time) -> Outcome {
        output::json(out, &AnswerLine { time_us: time.as_micros(), actor, kind: self.0, keys: &self.1 })
    }
}

#[derive(Serialize)]
struct AnswerLine<'a> {
    time_us: u64,
    actor: &'a str,
    kind: &'a str,
    #[serde(flatten)]
    keys: &'a Value,
}

#[derive(Serialize)]
struct EventLine<'a> {
    time_us: u64,
    actor: &'a str,
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    model: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    projectile: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flag: Option<&'a str>,
}

pub fn event(out: &mut impl Write, bank: &Bank, actor: &str, event: &Event, flag: Option<&str>) -> Outcome {
    let name = event.name.map(|name| bank.text(name)).transpose()?;
    let projectile = event.projectile.map(|model| bank.model_name(model)).transpose()?;
    let (time_us, kind, model) = (event.time.as_micros(), event.kind.as_str(), event.model);
    output::json(out, &EventLine { time_us, actor, kind, name, model, projectile, flag })
}
