//! Reads a scenario file into commands in order of time.

use super::command::{Command, Millis};
use super::distinct::Distinct;
use super::{corrections, graphs, objects, trees};
use crate::{Outcome, files};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, value::RawValue};
use std::time::Duration;
use std::{fs::File, path::Path};
use throng::Time;
use throng_formats::{nearest_name, source::text::decode};

const MAX_BYTES: u64 = 256 << 20;
/// Beyond this a scenario would seem to hang.
const MAX_TICKS: u128 = 2_000_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<'a> {
    tick_ms: Option<Millis>,
    until_ms: Millis,
    #[serde(borrow)]
    commands: Vec<&'a RawValue>,
    #[serde(rename = "comment")]
    _comment: Option<serde::de::IgnoredAny>,
}

pub struct Scenario {
    pub tick: Duration,
    pub until: Duration,
    pub commands: Vec<Entry>,
}

pub struct Entry {
    /// The file, the line and the command's number, for messages.
    pub place: String,
    pub time: Time,
    pub actor: String,
    pub call: Call,
}

pub enum Call {
    /// It acts at its very time.
    Timed(Command),
    Tree(trees::Command),
    Graph(graphs::Command),
    Object(objects::Command),
    Correction(corrections::Command),
}

pub fn read(path: &Path) -> Outcome<Scenario> {
    let name = path.display().to_string();
    let bytes = files::read(&name, File::open(path), MAX_BYTES)?;
    let text = decode(&name, &bytes)?;
    let written = outline(&name, &text)?;
    let (tick, until) = (written.tick_ms.map_or(Duration::from_millis(200), |tick| tick.0), written.until_ms.0);
    if tick.is_zero() {
        return Err(format!("{name}: tick_ms must be 0.001 at least").into());
    }
    if until.as_micros() / tick.as_micros() > MAX_TICKS {
        return Err(format!("{name}: until_ms is more than {MAX_TICKS} ticks away; take a longer tick_ms").into());
    }
    let (mut line, mut counted) = (1, 0);
    let mut commands = Vec::new();
    for (number, raw) in (1..).zip(written.commands) {
        let offset = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, offset)..offset].matches('\n').count();
        let place = format!("{name}:{line}: command {number}");
        commands.push(entry(raw, place.clone()).map_err(|error| format!("{place}: {error}"))?);
    }
    commands.sort_by_key(|entry| entry.time);
    Ok(Scenario { tick, until, commands })
}

/// All but the insides of the commands.
fn outline<'a>(name: &str, text: &'a str) -> Result<Written<'a>, String> {
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| {
        // A full parse tells the cause better, as for a trailing comma.
        let error = serde_json::from_str::<Value>(text).err().unwrap_or(error);
        format!("{name}:{}: it is not valid JSON: {}, at column {}", error.line(), cause(&error), error.column())
    })?;
    if !whole.get().starts_with('{') {
        return Err(format!("{name}:1: a scenario is an object with tick_ms, until_ms and commands"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        let key = error.path().iter().next().map_or(String::new(), |key| format!("{key}: "));
        format!("{name}:{}: {key}{}", error.inner().line(), cause(error.inner()))
    })
}

/// Without the place, which serde_json has no other way to leave out.
fn cause(error: &serde_json::Error) -> String {
    let place = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&place).into()
}

fn entry(raw: &RawValue, place: String) -> Outcome<Entry> {
    serde_json::from_str::<Distinct>(raw.get()).map_err(|error| cause(&error))?;
    let mut keys: Map<String, Value> =
        serde_json::from_str(raw.get()).map_err(|_| "it must be an object with at_ms, actor and do")?;
    keys.remove("comment");
    let at = keys.remove("at_ms").map(Millis::deserialize).transpose().map_err(|error| format!("at_ms: {error}"))?;
    let Some(Value::String(actor)) = keys.remove("actor") else {
        return Err("it needs `actor`, a name in quotes".into());
    };
    let Some(Value::String(call)) = keys.remove("do") else {
        return Err("it needs `do`, a command's name in quotes".into());
    };
    let written = Value::Object(Map::from_iter([(call.clone(), Value::Object(keys))]));
    let mut known = Vec::new();
    let found = (read_as(&written, Call::Timed, &mut known))
        .or_else(|| read_as(&written, Call::Tree, &mut known))
        .or_else(|| read_as(&written, Call::Graph, &mut known))
        .or_else(|| read_as(&written, Call::Object, &mut known))
        .or_else(|| read_as(&written, Call::Correction, &mut known));
    let call = found.ok_or_else(|| {
        let nearest = nearest_name(&call, known.iter().copied()).unwrap_or_default();
        format!("there is no command `{call}`; the nearest is `{nearest}`")
    })??;
    Ok(Entry { place, time: Time::ZERO + at.ok_or("it needs `at_ms`, its time")?.0, actor, call })
}

/// None if the command is not one of `T`'s, whose names are added to `known`.
fn read_as<T: DeserializeOwned>(written: &Value, call: fn(T) -> Call, known: &mut Vec<&str>) -> Option<Outcome<Call>> {
    let names = super::names::of::<T>();
    known.extend(names);
    let is_own = names.iter().any(|name| written.get(name).is_some());
    is_own.then(|| Ok(call(serde_path_to_error::deserialize(written)?)))
}
