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
            _ => return Ok(Some(describe(path, entries.map(|entry| entry.unwrap_or(("", Value::Close))), number_in))),
        }
        if path.0.len() > MAX_DEPTH {
            return Err(damaged("its groups lie too deep"));
        }
    }
}

/// `number_in` gives the place that an item would have in a list.
fn describe<'a>(mut path: Path<'a>, entries: [(&'a str, Value); 2], number_in: impl Fn(&str) -> u64) -> Difference {
    let (keys, mut shown) = (entries.map(|(key, _)| key), entries.map(|(_, value)| show(value)));
    let mut key = keys[0];
    // One has a list that goes on where the other's has ended.
    let is_item = |&side: &usize| keys[0] != keys[1] && entries[side].1 == Value::Item;
    if let Some(side) = (0..2).find(is_item) {
        let longer = (0..2).filter(is_item).rfind(|&other| number_in(keys[other]) > 0).unwrap_or(side);
        path.0.push((keys[longer], Some(number_in(keys[longer]))));
        (key, shown) = ("", [0, 1].map(|side| if side == longer { "there" } else { "missing" }.to_owned()));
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
