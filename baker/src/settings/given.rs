//! Takes a TOML value as a number, a name or the like, or says what it should have been.

use super::entries::{Origin, Value, has_decimal_comma};
use throng_formats::source::SourceError;

/// A value, and the key that it was given to.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub origin: &'a Origin,
}

impl Given<'_> {
    pub fn must_be(self, wanted: &str) -> SourceError {
        let found = match self.value {
            Value::Flag(flag) => flag.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => format!("\"{text}\""),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
        };
        self.origin.error(format!("`{}` is {found}; it must be {wanted}", self.name))
    }

    pub fn flag(self) -> Result<bool, SourceError> {
        match self.value {
            Value::Flag(flag) => Some(*flag),
            Value::Text(text) => text.to_ascii_lowercase().parse().ok(),
            _ => None,
        }
        .ok_or_else(|| self.must_be("true or false"))
    }

    pub fn number(self) -> Result<f64, SourceError> {
        let number = match self.value {
            Value::Number(number) => Some(*number),
            Value::Text(text) if has_decimal_comma(text) => {
                return Err(self.must_be("written with a point and not a decimal comma, as in 0.5"));
            }
            Value::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| self.must_be("a number"))
    }

    pub fn text(self) -> Result<String, SourceError> {
        match self.value {
            Value::Text(text) => Ok(text.clone()),
            _ => Err(self.must_be("a name in quotation marks")),
        }
    }

    /// One name is a list of one.
    pub fn texts(self) -> Result<Vec<String>, SourceError> {
        let Value::List(names) = self.value else { return Ok(vec![self.text()?]) };
        names.iter().map(|(value, origin)| Given { value, origin, ..self }.text()).collect()
    }
}
