//! An op list as it is written.

use super::{MAX_NAME, value};
use crate::source::{Place, SourceError, suggest};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::{Value as Json, value::RawValue};
use std::fmt;

/// Each op, with its keys.
const OPS: [(&str, &[&str]); 11] = [
    ("param", &["name", "kind", "value", "trigger", "remove"]),
    ("add", &["type", "owner", "name", "as"]),
    ("root", &["node"]),
    ("set", &["node", "key", "value", "name"]),
    ("connect", &["from", "to", "pin"]),
    ("disconnect", &["to", "pin"]),
    ("input", &["node", "pin", "value", "position", "flag", "name", "text"]),
    ("remove", &["node"]),
    ("state", &["machine", "name", "default", "graph", "as", "any"]),
    ("gate", &["state", "enter", "exit"]),
    ("transition", &["machine", "from", "to", "duration", "easing", "sync", "clampToSource", "canInterrupt", "remove"]),
];

/// The text of each op, with the line that it starts on.
pub(super) fn split<'a>(file: &str, text: &'a str) -> Result<Vec<(u32, &'a str)>, SourceError> {
    let shape = r#"a graph is a JSON array of ops, as in [{"op": "add", "type": "motion.clip"}]"#;
    if !text.trim_start().starts_with('[') {
        let cause = if text.trim().is_empty() { "it is empty" } else { "it does not start with `[`" };
        return Err(SourceError::new(file, Place::File, format!("{cause}; {shape}")));
    }
    let ops: Vec<&RawValue> = serde_json::from_str(text).map_err(|error| {
        SourceError::new(file, Place::Line(error.line() as u32), format!("it is not valid JSON: {error}"))
    })?;
    let (mut line, mut counted) = (1, 0);
    let located = ops.into_iter().map(|raw| {
        let offset = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, offset)..offset].matches('\n').count() as u32;
        (line, raw.get())
    });
    Ok(located.collect())
}

/// An object's entries in their order, with any repeats.
struct Entries(Vec<(String, Json)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// An op whose keys are all its own.
pub(super) struct Op {
    pub name: &'static str,
    entries: Vec<(String, Json)>,
}

impl Op {
    pub fn read(text: &str) -> Result<Self, String> {
        let Entries(entries) = serde_json::from_str(text).map_err(|error| {
            // The place would count from the op's own start.
            error.to_string().rsplit_once(" at line ").map_or_else(|| error.to_string(), |(cause, _)| cause.into())
        })?;
        let mut op = Self { name: "op", entries };
        let names = || OPS.iter().map(|(name, _)| *name);
        let given = op.get("op", value::text)?;
        let given = given.ok_or_else(|| format!("it needs `op`, one of {}", Vec::from_iter(names()).join(", ")))?;
        let found = OPS.iter().find(|(name, _)| *name == given);
        let (name, keys) = found.ok_or_else(|| format!("there is no op `{given}`{}", suggest(given, names())))?;
        for (place, (key, _)) in op.entries.iter().enumerate() {
            if key != "op" && !keys.contains(&key.as_str()) {
                return Err(format!("`{name}` has no key `{key}`{}", suggest(key, keys.iter().copied())));
            }
            if op.entries[..place].iter().any(|(earlier, _)| earlier == key) {
                return Err(format!("`{key}` is given twice; keep one"));
            }
        }
        op.name = name;
        Ok(op)
    }

    pub fn get<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Json) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        let entry = self.entries.iter().find(|(own, _)| own == key);
        entry.map(|(_, json)| read(json).map_err(|fault| format!("`{key}` {fault}"))).transpose()
    }

    pub fn need<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Json) -> Result<T, String>) -> Result<T, String> {
        self.get(key, read)?.ok_or_else(|| format!("`{}` needs `{key}`", self.name))
    }

    /// Writes a key's value over `place`, if the op has the key.
    pub fn update<T>(
        &self,
        key: &str,
        place: &mut T,
        read: impl FnOnce(&Json) -> Result<T, String>,
    ) -> Result<(), String> {
        self.get(key, read).map(|given| given.into_iter().for_each(|given| *place = given))
    }

    pub fn is_set(&self, key: &str) -> Result<bool, String> {
        Ok(self.get(key, value::flag)? == Some(true))
    }

    /// Spells a reference as it is to be stored.
    pub fn respell(&mut self, key: &str, text: String) {
        if let Some((_, json)) = self.entries.iter_mut().find(|(own, _)| own == key) {
            *json = text.into();
        }
    }

    /// On one line, and without its alias.
    pub fn stored(&self) -> String {
        let kept = self.entries.iter().filter(|(key, _)| key != "as");
        format!("{{{}}}", Vec::from_iter(kept.map(|(key, json)| format!("\"{key}\": {json}"))).join(", "))
    }
}

/// A node's name or a pin's label, which may be empty.
pub(super) fn label(json: &Json) -> Result<String, String> {
    let text = value::text(json)?;
    if text.len() > MAX_NAME { Err(value::wrong(json, &format!("{MAX_NAME} bytes at most"))) } else { Ok(text.into()) }
}

/// A name by which something is found.
pub(super) fn name(json: &Json) -> Result<String, String> {
    match label(json)? {
        name if name.trim().is_empty() => Err(value::wrong(json, "a name")),
        name if name.starts_with('$') => Err(value::wrong(json, "a name without `$`, which is for using an alias")),
        name => Ok(name),
    }
}
