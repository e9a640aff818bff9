//! Reads a scenario file into commands in order of time.

use super::command::{Command, Millis};
use super::distinct::Distinct;
use super::questions::Topic;
use super::{any_actor, corrections, graphs, objects, trees};
use crate::{Outcome, files};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, value::RawValue};
use std::time::Duration;
use std::{fs::File, path::Path, path::PathBuf};
use throng::{Bank, Time};
use throng_formats::{nearest_name, source::text::decode};

const MAX_BYTES: u64 = 256 << 20;
/// Beyond this a scenario would seem to hang.
const MAX_TICKS: u128 = 2_000_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<'a> {
    tick_ms: Option<Millis>,
    until_ms: Millis,
    #[serde(default)]
    exact: bool,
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
    /// Empty if the command is for the whole crowd.
    pub actor: String,
    /// Whether a [`TurnCall`] acts at its very time, and does not wait for the next tick.
    pub is_exact: bool,
    pub call: Call,
}

pub enum Call {
    /// It makes an actor, or says what that plays.
    Playing(Command),
    AnyActor(any_actor::Command),
    Question(Topic),
    Turn(TurnCall),
    AddBank(Bank),
}

/// A call that is made between two turns.
pub enum TurnCall {
    Tree(trees::Command),
    Graph(graphs::Command),
    Object(objects::Command),
    Correction(corrections::Command),
}

/// The commands that are for no actor.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum CrowdCommand {
    AddBank { path: PathBuf },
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
        let entry = entry(raw, place.clone(), written.exact, path.parent().unwrap_or(path));
        commands.push(entry.map_err(|error| format!("{place}: {error}"))?);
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

/// `is_exact` is the scenario's, which a command can overrule. Paths start from `folder`.
fn entry(raw: &RawValue, place: String, is_exact: bool, folder: &Path) -> Outcome<Entry> {
    serde_json::from_str::<Distinct>(raw.get()).map_err(|error| cause(&error))?;
    let mut keys: Map<String, Value> =
        serde_json::from_str(raw.get()).map_err(|_| "it must be an object with at_ms, actor and do")?;
    keys.remove("comment");
    // Some writers of JSON give every number a decimal point, also a seed, a level or the number of a model.
    for value in keys.values_mut() {
        if let Some(whole) = value.as_f64().filter(|real| real.fract() == 0.0 && (0.0..1e15).contains(real)) {
            *value = (whole as u64).into();
        }
    }
    let at: Option<Millis> = take(&mut keys, "at_ms")?;
    let is_exact = take(&mut keys, "exact")?.unwrap_or(is_exact);
    let actor = keys.remove("actor");
    let Some(Value::String(name)) = keys.remove("do") else {
        return Err("it needs `do`, a command's name in quotes".into());
    };
    let call = call(&name, keys, folder)?;
    let actor = match (actor, &call) {
        (_, Call::AddBank(_)) => String::new(),
        (Some(Value::String(actor)), _) => actor,
        _ => return Err("it needs `actor`, a name in quotes".into()),
    };
    Ok(Entry { place, time: Time::ZERO + at.ok_or("it needs `at_ms`, its time")?.0, actor, is_exact, call })
}

/// Takes out a key that any command can have.
fn take<T: DeserializeOwned>(keys: &mut Map<String, Value>, key: &str) -> Result<Option<T>, String> {
    keys.remove(key).map(T::deserialize).transpose().map_err(|error| format!("{key}: {error}"))
}

fn call(name: &str, keys: Map<String, Value>, folder: &Path) -> Outcome<Call> {
    let written = Value::Object(Map::from_iter([(name.to_owned(), Value::Object(keys))]));
    let open = |CrowdCommand::AddBank { path }| files::open_bank(&folder.join(path)).map(Call::AddBank);
    let known = &mut Vec::new();
    let found = (read_as(&written, Call::Playing, known))
        .or_else(|| read_as(&written, Call::AnyActor, known))
        .or_else(|| read_as(&written, Call::Question, known))
        .or_else(|| read_as(&written, |command| Call::Turn(TurnCall::Tree(command)), known))
        .or_else(|| read_as(&written, |command| Call::Turn(TurnCall::Graph(command)), known))
        .or_else(|| read_as(&written, |command| Call::Turn(TurnCall::Object(command)), known))
        .or_else(|| read_as(&written, |command| Call::Turn(TurnCall::Correction(command)), known))
        .or_else(|| read_as(&written, open, known).map(Result::flatten));
    found.ok_or_else(|| {
        let nearest = nearest_name(name, known.iter().copied()).unwrap_or_default();
        format!("there is no command `{name}`; the nearest is `{nearest}`")
    })?
}

/// None if the command is not one of `T`'s, whose names are added to `known`.
fn read_as<T: DeserializeOwned, U>(
    written: &Value,
    make: impl Fn(T) -> U,
    known: &mut Vec<&str>,
) -> Option<Outcome<U>> {
    let names = super::names::of::<T>();
    known.extend(names);
    let is_own = names.iter().any(|name| written.get(name).is_some());
    is_own.then(|| Ok(make(serde_path_to_error::deserialize(written)?)))
}
