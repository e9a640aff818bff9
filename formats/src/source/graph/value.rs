//! The value of a setting or a parameter.

use crate::source::suggest;
use serde_json::Value as Json;

/// The value of a setting, or the one that a parameter starts with.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Always finite.
    Number(f32),
    /// A whole number.
    Integer(i32),
    /// True or false.
    Flag(bool),
    /// Always finite.
    Vector([f32; 3]),
    /// A name, a list of bones or an Id. It is empty when it is not set.
    Text(String),
    /// One of a setting's choices, as the table spells it.
    Choice(&'static str),
    /// What a Target starts as.
    Unset,
}

impl Value {
    /// A value of the same type as this one. The error follows the name of what was to have it.
    pub(super) fn read_like(&self, json: &Json, choices: &[&'static str]) -> Result<Self, String> {
        Ok(match self {
            Self::Number(_) => Self::Number(number(json)?),
            Self::Integer(_) => {
                let whole = json.as_f64().filter(|number| f64::from(*number as i32) == *number);
                Self::Integer(whole.ok_or_else(|| wrong(json, "a whole number of 32 bits"))? as i32)
            }
            Self::Flag(_) => Self::Flag(flag(json)?),
            Self::Vector(_) => Self::Vector(numbers(json, "three numbers, as in [0, 1, 0]")?),
            Self::Text(_) => Self::Text(text(json)?.into()),
            Self::Choice(_) => Self::Choice(choices[choice(json, choices)?]),
            Self::Unset if json.is_null() => Self::Unset,
            Self::Unset => return Err(wrong(json, "left out, since a Target starts unset")),
        })
    }

    /// As an op would give it.
    pub fn to_json(&self) -> Json {
        let short = |number: f32| Json::from(number.to_string().parse().unwrap_or(f64::from(number)));
        match self {
            Self::Number(number) => short(*number),
            Self::Integer(number) => (*number).into(),
            Self::Flag(flag) => (*flag).into(),
            Self::Vector(vector) => vector.iter().copied().map(short).collect(),
            Self::Text(text) => text.as_str().into(),
            Self::Choice(choice) => (*choice).into(),
            Self::Unset => Json::Null,
        }
    }
}

pub(super) fn wrong(json: &Json, wanted: &str) -> String {
    let written = json.to_string();
    let shown: String = written.chars().take(60).collect();
    format!("is {shown}{}; it must be {wanted}", if shown.len() < written.len() { "…" } else { "" })
}

pub(super) fn number(json: &Json) -> Result<f32, String> {
    let number = json.as_f64().ok_or_else(|| wrong(json, "a number"))? as f32;
    if number.is_finite() { Ok(number) } else { Err(wrong(json, "a number that fits a 32-bit float")) }
}

pub(super) fn numbers<const N: usize>(json: &Json, wanted: &str) -> Result<[f32; N], String> {
    let all = json.as_array().and_then(|list| list.iter().map(|item| number(item).ok()).collect::<Option<Vec<_>>>());
    all.and_then(|all| all.try_into().ok()).ok_or_else(|| wrong(json, wanted))
}

pub(super) fn flag(json: &Json) -> Result<bool, String> {
    json.as_bool().ok_or_else(|| wrong(json, "true or false"))
}

pub(super) fn text(json: &Json) -> Result<&str, String> {
    json.as_str().ok_or_else(|| wrong(json, "text in quotes"))
}

/// The place of the choice, whatever its letter case.
pub(super) fn choice(json: &Json, choices: &[&str]) -> Result<usize, String> {
    let given = json.as_str().unwrap_or_default();
    choices.iter().position(|choice| choice.eq_ignore_ascii_case(given)).ok_or_else(|| {
        let hint = if given.is_empty() { String::new() } else { suggest(given, choices.iter().copied()) };
        wrong(json, &format!("one of {}{hint}", choices.join(", ")))
    })
}
