//! Where two snapshots part.

use super::entries::Entries;
use super::wire::{Path, Value, damaged};
use crate::Result;
use std::fmt;

/// More groups than ever lie within each other.
const MAX_DEPTH: usize = 64;

/// The first thing in which two snapshots differ, from [`first_difference`]. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    actor: Option<usize>,
    field: String,
    values: [String; 2],
}

impl Difference {
    /// The [`index`](crate::ActorId::index) of the actor, unless it is the crowd's own field.
    pub fn actor(&self) -> Option<usize> {
        self.actor
    }

    /// Such as `layers[1].clock.rate`. A later version of the format may have other fields.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What the first and the second snapshot have there.
    pub fn values(&self) -> [&str; 2] {
        [&self.values[0], &self.values[1]]
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whose, [first, second]) =
            (self.actor.map_or("the crowd".into(), |actor| format!("actor {actor}")), self.values());
        write!(f, "in {whose}, `{}` is {first} in the first and {second} in the second", self.field)
    }
}

/// Compares two snapshots, with no bank: first the banks that they are of and their times, then each actor in turn, and
/// then what the crowds have besides. None if they hold the same.
///
/// # Errors
/// If either is no snapshot, is damaged, or needs a newer Throng.
pub fn first_difference(first: &[u8], second: &[u8]) -> Result<Option<Difference>> {
    let (mut sides, mut path) = ([Entries::new(first)?, Entries::new(second)?], Path::default());
    // The group that the last entry ended, if it ended one.
    let mut closed = None;
    loop {
        let entries = [sides[0].next()?, sides[1].next()?];
        let number_in = |list: &str| match closed {
            Some((key, Some(number))) if key == list => number + 1,
            _ => 0,
        };
        match entries {
            [None, None] => return Ok(None),
            [Some((key, value)), other] if other == Some((key, value)) => {
                match value {
                    Value::Open => path.0.push((key, None)),
                    Value::Item => path.0.push((key, Some(number_in(key)))),
                    _ => {}
                }
                closed = if value == Value::Close { path.0.pop() } else { None };
            }
            _ => {
                let entries = entries.map(|entry| entry.unwrap_or(("", Value::Close)));
                let extra = side_with_more(entries, &mut sides[1], number_in)?;
                return Ok(Some(describe(path, entries, extra, number_in)));
            }
        }
        if path.0.len() > MAX_DEPTH {
            return Err(damaged("its groups lie too deep"));
        }
    }
}

/// The side that has a group, or an item of a list, which the other lacks; if that is how their `entries` differ.
/// `number_in` gives the place that an item would have in a list.
fn side_with_more(
    entries: [(&str, Value); 2],
    second: &mut Entries,
    number_in: impl Fn(&str) -> u64,
) -> Result<Option<usize>> {
    let keys = entries.map(|(key, _)| key);
    let opens = entries.map(|(_, value)| keys[0] != keys[1] && matches!(value, Value::Open | Value::Item));
    if opens != [true; 2] {
        return Ok(opens.iter().position(|&opens| opens));
    }
    if let Some(longer) = keys.iter().position(|key| number_in(key) > 0) {
        return Ok(Some(longer));
    }
    // Each opens a group. The second's is the extra one if the first's comes later in it, beside that group.
    let mut depth = 1usize;
    while let Some((key, value)) = second.next()? {
        match value {
            Value::Open | Value::Item if depth == 0 && key == keys[0] => return Ok(Some(1)),
            Value::Open | Value::Item => depth += 1,
            Value::Close if depth == 0 => break,
            Value::Close => depth -= 1,
            _ => {}
        }
    }
    Ok(Some(0))
}

fn describe<'a>(
    mut path: Path<'a>,
    entries: [(&'a str, Value); 2],
    side_with_more: Option<usize>,
    number_in: impl Fn(&str) -> u64,
) -> Difference {
    let (mut key, mut shown) = (entries[0].0, entries.map(|(_, value)| show(value)));
    if let Some(more) = side_with_more {
        let (group, value) = entries[more];
        path.0.push((group, (value == Value::Item).then(|| number_in(group))));
        (key, shown) = ("", [0, 1].map(|side| if side == more { "there" } else { "missing" }.to_owned()));
    }
    let actor = path.0.first().filter(|(name, _)| *name == "actors").and_then(|&(_, number)| number);
    let skipped = usize::from(actor.is_some() && (path.0.len() > 1 || !key.is_empty()));
    Difference { actor: actor.map(|actor| actor as usize), field: path.to(skipped, key), values: shown }
}

fn show(value: Value) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::Single(bits) => format!("{:?}", f32::from_bits(bits)),
        Value::Double(bits) => format!("{:?}", f64::from_bits(bits)),
        Value::Text(text) => format!("`{text}`"),
        Value::Nothing => "nothing".into(),
        Value::Open | Value::Item | Value::Shared(_) | Value::SharedList(_) => "there".into(),
        Value::Close => "missing".into(),
    }
}
