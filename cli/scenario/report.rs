//! The lines that a scenario prints: events, and answers to its questions.

use super::odometers::Odometers;
use crate::Outcome;
use crate::output::{self, short};
use serde::Serialize;
use serde_json::{Value, json};
use std::io::Write;
use throng::{ActorId, Bank, Event, Name, Span, Time, Transform};

pub enum Topic {
    Report,
    Socket(Name, Option<u16>),
    LaunchPoint,
    RootMotion,
}

/// Something to print about an actor once a span has its time.
pub struct Question {
    pub place: String,
    pub actor: ActorId,
    pub time: Time,
    pub topic: Topic,
}

impl Question {
    /// The line, with its actor and time. An error names the question's place.
    pub fn answer(&self, span: &Span, odometers: &mut Odometers) -> Outcome<(ActorId, Time, Line)> {
        let line = answer(span, self.actor, self.time, &self.topic, odometers);
        Ok((self.actor, self.time, line.map_err(|error| format!("{}: {error}", self.place))?))
    }
}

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

pub fn answer(span: &Span, actor: ActorId, time: Time, topic: &Topic, odometers: &mut Odometers) -> Outcome<Line> {
    let bank = span.bank();
    let position = |transform: Transform| transform.translation().as_array().map(short);
    Ok(match *topic {
        Topic::LaunchPoint => Line("launch_point", json!({"position": position(span.launch_point_at(actor, time)?)})),
        Topic::RootMotion => {
            let motion = odometers.take(span, actor, time)?;
            let (translation, turn) = (motion.translation().as_array().map(short), short(motion.turn().to_degrees()));
            Line("root_motion", json!({"translation": translation, "turn_degrees": turn}))
        }
        Topic::Socket(socket, model) => {
            let place = model.map_or_else(
                || span.socket(actor, socket, time),
                |model| span.model_socket(actor, model, socket, time),
            )?;
            Line(
                "socket",
                json!({"name": bank.text(socket)?, "position": position(place), "matrix": place.to_array().map(short)}),
            )
        }
        Topic::Report => {
            let models = (0..).zip(span.models(actor, time)?).map(|(place, model)| {
                Ok(json!({
                    "parent": model.parent,
                    "point": model.point.map(|point| bank.text(point)).transpose()?,
                    "name": model.id.map(|model| bank.model_name(model)).transpose()?,
                    "mesh": model.mesh.map(|mesh| bank.mesh_info(mesh)).transpose()?.map(|mesh| mesh.name()),
                    "ammunition": model.is_ammunition,
                    "shown": model.is_shown,
                    "position": position(span.model_transform(actor, place, time)?),
                }))
            });
            let layers = span.layers(actor, time)?.map(|layer| {
                let (clip, weight) = (bank.clip_info(layer.clip)?.name(), short(layer.weight));
                Ok(json!({"model": layer.model, "clip": clip, "phase": layer.phase, "weight": weight, "cycles_per_second": layer.cycles_per_second}))
            });
            Line(
                "report",
                json!({"models": models.collect::<Outcome<Value>>()?, "layers": layers.collect::<Outcome<Value>>()?}),
            )
        }
    })
}
