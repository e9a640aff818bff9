//! Where two snapshots part.

use super::wire::{Path, Reader, Value};
use crate::Result;
use std::fmt;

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
    let (mut readers, mut path) = ([Reader::new(first)?, Reader::new(second)?], Path::default());
    while !readers.iter().all(Reader::is_at_end) {
        let next = |reader: &mut Reader<'_>| {
            if reader.is_at_end() { Ok(Value::Close) } else { reader.next().map(|entry| entry.1) }
        };
        let keys = readers.each_mut().map(|reader| reader.peek().map_or("", |entry| entry.0));
        let values = [next(&mut readers[0])?, next(&mut readers[1])?];
        let is_same = match values {
            [Value::Text(a), Value::Text(b)] => readers[0].texts[a] == readers[1].texts[b],
            [a, b] => a == b,
        };
        if keys[0] == keys[1] && is_same {
            match values[0] {
                Value::Open(number) => path.0.push((keys[0], number)),
                Value::Close => drop(path.0.pop()),
                _ => {}
            }
            continue;
        }
        let mut shown = [0, 1].map(|side| show(values[side], &readers[side]));
        let mut key = keys[0];
        // One has a list that goes on where the other's has ended.
        if let Some(side) = (0..2).find(|&side| keys[0] != keys[1] && matches!(values[side], Value::Open(Some(_)))) {
            let longer = (0..2).rfind(|&other| matches!(values[other], Value::Open(Some(1..)))).unwrap_or(side);
            let Value::Open(number) = values[longer] else { continue };
            path.0.push((keys[longer], number));
            (key, shown) = ("", [0, 1].map(|side| if side == longer { "there" } else { "missing" }.to_owned()));
        }
        let actor = path.0.first().filter(|(name, _)| *name == "actors").and_then(|&(_, number)| number);
        let skipped = usize::from(actor.is_some() && (path.0.len() > 1 || !key.is_empty()));
        return Ok(Some(Difference {
            actor: actor.map(|actor| actor as usize),
            field: path.to(skipped, key),
            values: shown,
        }));
    }
    Ok(None)
}

fn show(value: Value, reader: &Reader) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::Single(bits) => format!("{:?}", f32::from_bits(bits)),
        Value::Double(bits) => format!("{:?}", f64::from_bits(bits)),
        Value::Text(text) => format!("`{}`", reader.texts[text]),
        Value::Nothing => "nothing".into(),
        Value::Open(_) => "there".into(),
        Value::Close => "missing".into(),
    }
}
