//! The kinds of value that a unit file has: tables, lists, numbers within limits, and names of other files.

use crate::settings::{self, Given, Value};
use std::collections::HashSet;
use std::ops::RangeInclusive;
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE};
use throng_formats::source::zero_ad::{MAX_INTEGER, Origin, Reference};
use throng_formats::source::{Files, SourceError, suggest};

pub type Result<T> = std::result::Result<T, SourceError>;

pub fn origin(given: Given) -> Origin {
    let (file, line) = match given.origin {
        settings::Origin::Line(file, line) => (file.as_str(), *line),
        settings::Origin::Call | settings::Origin::Key(_) => ("", 1),
    };
    Origin { file: file.into(), line }
}

/// The entries of a table whose keys are the user's own names. `example` shows such a table.
pub fn entries<'a>(given: Given<'a>, example: &str) -> Result<Vec<Given<'a>>> {
    let Value::Table(fields) = given.value else { return Err(given.must_be(&format!("a table, such as {example}"))) };
    let fields = fields.iter().map(|(key, value)| Given { name: key.text.trim(), value, origin: &key.origin });
    let fields = Vec::from_iter(fields);
    match fields.iter().find(|field| field.name.is_empty()) {
        Some(nameless) => Err(nameless.origin.error(format!("a name in `{}` is empty", given.name))),
        None => Ok(fields),
    }
}

/// The same, with each name in lower case.
pub fn lower_case_entries<'a>(given: Given<'a>, example: &str) -> Result<Vec<(String, Given<'a>)>> {
    let mut seen = HashSet::new();
    let named = |field: Given<'a>| match field.name.to_lowercase() {
        name if seen.insert(name.clone()) => Ok((name, field)),
        name => Err(field.origin.error(format!("`{name}` is there twice; capitals do not tell these names apart"))),
    };
    entries(given, example)?.into_iter().map(named).collect()
}

/// The entries of a table that is `what`, such as "a prop", and may have only the `known` keys.
pub fn fields<'a>(given: Given<'a>, what: &str, known: &[&str], example: &str) -> Result<Vec<Given<'a>>> {
    let fields = entries(given, example)?;
    match fields.iter().find(|field| !known.contains(&field.name)) {
        Some(Given { name, origin, .. }) => {
            // `rotation` more likely means `rotation_degrees` than `at`, though that takes fewer edits.
            let longer = known.iter().copied().find(|key| key.starts_with(name));
            let nearest = suggest(name, known.iter().copied().filter(|key| longer.is_none_or(|own| own == *key)));
            Err(origin.error(format!("`{name}` is not a key of {what}{nearest}, and it may have {}", known.join(", "))))
        }
        None => Ok(fields),
    }
}

/// The items of a list. Any other value is a list of one.
pub fn items(given: Given) -> Vec<Given> {
    match given.value {
        Value::List(items) => items.iter().map(|(value, origin)| Given { value, origin, ..given }).collect(),
        _ => vec![given],
    }
}

/// A text that is not empty, without the spaces around it.
pub fn name(given: Given) -> Result<Reference> {
    match given.text()?.trim() {
        "" => Err(given.must_be("a name")),
        name => Ok(Reference { name: name.into(), origin: origin(given) }),
    }
}

/// `what` says what kind of number it is, such as "a fraction".
pub fn number(given: Given, what: &str, range: RangeInclusive<f64>) -> Result<f64> {
    // Adding 0 turns −0 into 0.
    let number = Some(given.number()? + 0.0).filter(|number| range.contains(number));
    number.ok_or_else(|| given.must_be(&format!("{what} from {} to {}", range.start(), range.end())))
}

pub fn phase(given: Given) -> Result<u32> {
    Ok((number(given, "a fraction", 0.0..=1.0)? * f64::from(PHASE_ONE)).round() as u32)
}

/// Milliseconds, as microseconds.
pub fn time(given: Given, least_us: u32) -> Result<u32> {
    let range = f64::from(least_us) / 1e3..=f64::from(MAX_DURATION_US) / 1e3;
    Ok((number(given, "milliseconds", range)? * 1e3).round() as u32)
}

pub fn frequency(given: Given) -> Result<u32> {
    match number(given, "a whole number", 0.0..=MAX_INTEGER.into())? {
        whole if whole.fract() == 0.0 => Ok(whole as u32),
        _ => Err(given.must_be("a whole number")),
    }
}

/// Three numbers, each within ±`most`.
pub fn triple(given: Given, most: f32) -> Result<[f32; 3]> {
    let within = |item| number(item, "a list of three numbers", -f64::from(most)..=most.into());
    let numbers = items(given).into_iter().map(|item| within(item).map(|number| number as f32));
    numbers.collect::<Result<Vec<_>>>()?.try_into().map_err(|numbers: Vec<_>| {
        let (name, count) = (given.name, numbers.len());
        given.origin.error(format!("`{name}` needs three numbers, as in [0, 0.5, 0], and has {count}"))
    })
}

/// A unit file in its input, from whose folder it names other files.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    pub files: &'a Files,
    pub path: &'a str,
}

impl Home<'_> {
    /// The file that a value names. `fits` tells by a path whether it is of the kind that `what` describes.
    pub fn file(self, given: Given, what: &str, fits: fn(&str) -> bool) -> Result<Reference> {
        match name(given)? {
            written if fits(&written.name) => Ok(Reference { name: self.find(&written, fits)?, ..written }),
            _ => Err(given.must_be(what)),
        }
    }

    /// The true path of a file.
    pub fn find(self, Reference { name, origin }: &Reference, fits: fn(&str) -> bool) -> Result<String> {
        let path = Files::beside(self.path, name);
        let found = self.files.find(&path).map_err(|fault| origin.error(format!("{name}: {}", fault.message)))?;
        found.ok_or_else(|| {
            let folder = Files::beside(self.path, "");
            let paths = self.files.list(&folder).unwrap_or_default();
            let others = paths.iter().filter(|own| fits(own)).filter_map(|own| own.strip_prefix(&folder));
            origin.error(format!(
                "{name} is missing: there is no {}{}",
                self.files.display(&path),
                suggest(name, others)
            ))
        })
    }
}
