//! Reads a settings file or a `KEY=VALUE` into a flat list, so that tables and dotted keys mean the same.

use throng_formats::source::{Place, SourceError};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Where a setting was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// In a call from Rust.
    #[default]
    Call,
    /// In a file, at a line.
    Line(String, u32),
    /// As this dotted key.
    Key(String),
}

impl Origin {
    pub fn error(&self, message: impl Into<String>) -> SourceError {
        match self {
            Self::Call => SourceError::new("", Place::File, message),
            Self::Line(file, line) => SourceError::new(file, Place::Line(*line), message),
            Self::Key(key) => SourceError::new("", Place::Part(format!("setting `{key}`")), message),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<(Value, Origin)>),
    Table(Vec<(Word, Value)>),
}

/// A part of a key.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub origin: Origin,
}

/// A whole key and its value, which is a table only if that is empty.
pub struct Entry {
    pub key: Vec<Word>,
    pub value: Value,
}

pub fn read_file(file: &str, text: &str) -> Result<Vec<Entry>, SourceError> {
    read_table(file, text).map(|table| flatten(Vec::new(), table))
}

/// A whole TOML file, with its keys in their order.
pub fn read_table(file: &str, text: &str) -> Result<Value, SourceError> {
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let origin = |offset: usize| Origin::Line(file.into(), ends.partition_point(|&end| end < offset) as u32 + 1);
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.split('\n').nth(ends.partition_point(|&end| end < offset)).unwrap_or_default();
        origin(offset).error(match slip(line) {
            Some(slip) => slip.into(),
            None => format!("it is not TOML: {}", error.message()),
        })
    })?;
    Ok(convert(&DeValue::Table(table.into_inner()), &origin))
}

/// `value` is TOML, or else plain text.
pub fn read_pair(key: &str, value: &str) -> Result<(Vec<Word>, Value), SourceError> {
    let (origin, value) = (Origin::Key(key.trim().into()), value.trim());
    let mut quote = None;
    let words = key.split(|letter| {
        // An apostrophe inside a take's name opens nothing.
        if letter == '"' {
            quote = quote.xor(Some(()));
        }
        letter == '.' && quote.is_none()
    });
    let words = words.map(|word| Word { text: word.trim().trim_matches(['"', '\'']).into(), origin: origin.clone() });
    let value = match DeValue::parse(value) {
        Ok(parsed) => convert(parsed.get_ref(), &|_| origin.clone()),
        Err(error) if value.starts_with(['[', '{', '"']) => {
            return Err(
                origin.error(slip(value).map_or_else(|| format!("it is not TOML: {}", error.message()), String::from))
            );
        }
        Err(_) => Value::Text(value.into()),
    };
    Ok((words.collect(), value))
}

/// What a line that is not TOML was probably meant as.
fn slip(line: &str) -> Option<&'static str> {
    let bare: String = line.split('#').next().unwrap_or(line).split(['"', '\'']).step_by(2).collect();
    if has_decimal_comma(&bare) {
        Some("a number has a decimal comma; write it with a point, as in 0.5")
    } else if bare.contains(['“', '”', '‘', '’']) {
        Some("it has curly quotation marks; write straight ones")
    } else if bare.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        Some("it has a no-break space or the like; write a plain space")
    } else if line.contains('"') && line.contains('\\') {
        Some("a backslash starts an escape between double quotation marks; write a path with / in its place")
    } else {
        None
    }
}

pub fn has_decimal_comma(text: &str) -> bool {
    text.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']))
}

/// The parser limits how deep this goes.
fn convert(value: &DeValue, origin: &dyn Fn(usize) -> Origin) -> Value {
    match value {
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Integer(whole) => Value::Number(
            i64::from_str_radix(whole.as_str(), whole.radix()).map_or(f64::INFINITY, |whole| whole as f64),
        ),
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Datetime(date) => Value::Text(date.to_string()),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| (convert(item.get_ref(), origin), origin(item.span().start))).collect())
        }
        DeValue::Table(table) => {
            let word = |key: &Spanned<_>| Word { text: format!("{}", key.get_ref()), origin: origin(key.span().start) };
            Value::Table(table.iter().map(|(key, value)| (word(key), convert(value.get_ref(), origin))).collect())
        }
    }
}

pub fn flatten(key: Vec<Word>, value: Value) -> Vec<Entry> {
    match value {
        Value::Table(fields) if !fields.is_empty() || key.is_empty() => {
            fields.into_iter().flat_map(|(word, value)| flatten([&key[..], &[word]].concat(), value)).collect()
        }
        value => vec![Entry { key, value }],
    }
}
