//! What is wrong with the art or the settings, as the caller sees it.

mod rule;

pub(crate) use rule::Rule;
pub use rule::Severity;

use std::collections::BTreeSet;
use std::fmt;
use throng_formats::source::{Place, SourceError};

/// One thing that a [check](crate::Baker::check) found, or that a bake [warned](crate::Baked::warnings) of. It displays
/// as its file, line and message.
#[derive(Clone, PartialEq, Eq)]
pub struct Problem {
    rule: Rule,
    file: String,
    line: Option<u32>,
    message: String,
    pub(crate) units: BTreeSet<String>,
}

impl Problem {
    pub(crate) fn new(rule: Rule, SourceError { file, place, message }: SourceError) -> Self {
        let (line, message) = match place {
            Place::File => (None, message),
            Place::Line(line) => (Some(line), message),
            Place::Byte(offset) => (None, format!("at byte {offset}: {message}")),
            Place::Part(part) => (None, format!("{part}: {message}")),
        };
        Self { rule, file, line, message, units: BTreeSet::new() }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.rule.describe().1
    }

    /// The name of its kind, such as `sliding-feet`. Names never change, but more may be added.
    pub fn rule(&self) -> &'static str {
        self.rule.describe().0
    }

    /// The file at fault, or `None` if the fault lies in a call of the baker's.
    pub fn file(&self) -> Option<&str> {
        Some(self.file.as_str()).filter(|file| !file.is_empty())
    }

    /// The line of that file, counted from 1, where one is known.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The part of the file, the cause and, where there is one, the cure. Its wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The units in which a check found it, in order of name. There are none if it was found in the file alone.
    pub fn units(&self) -> impl ExactSizeIterator<Item = &str> {
        self.units.iter().map(String::as_str)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(f, "{file}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {self}", self.severity().as_str(), self.rule())
    }
}

/// Why no bank was made or written. It displays as its file, line and message.
#[derive(Clone, PartialEq, Eq)]
pub struct BakeError(Problem);

impl BakeError {
    pub(crate) fn new(fault: SourceError) -> Self {
        Self(Problem::new(Rule::BadInput, fault))
    }

    /// As [`Problem::file`].
    pub fn file(&self) -> Option<&str> {
        self.0.file()
    }

    /// As [`Problem::line`].
    pub fn line(&self) -> Option<u32> {
        self.0.line()
    }

    /// As [`Problem::message`].
    pub fn message(&self) -> &str {
        self.0.message()
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

// A build script that returns or unwraps an error prints this form.
impl fmt::Debug for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BakeError {}

/// A fault of the settings, which belongs to no file.
pub(crate) fn setting_fault(message: impl Into<String>) -> SourceError {
    SourceError::new("", Place::File, message)
}
