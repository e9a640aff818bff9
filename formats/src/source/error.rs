//! What is wrong with a source file, and where.

use std::fmt;

/// Where in a file a fault lies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// The file as a whole.
    #[default]
    File,
    /// A line of a text file, counted from 1.
    Line(u32),
    /// An offset in a binary file.
    Byte(u64),
    /// A part of a structured file, such as `animations[2].samplers[0]`.
    Part(String),
}

/// A fault in a source file. Readers return one to refuse a file, and collect them as warnings when they can go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    /// The file, as its user would name it.
    pub file: String,
    /// Where in the file.
    pub place: Place,
    /// The cause and, where there is one, the cure.
    pub message: String,
}

impl SourceError {
    /// A fault at `place` in `file`.
    pub fn new(file: impl Into<String>, place: Place, message: impl Into<String>) -> Self {
        Self { file: file.into(), place, message: message.into() }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, place, message } = self;
        match place {
            Place::File => write!(f, "{file}: {message}"),
            Place::Line(line) => write!(f, "{file}:{line}: {message}"),
            Place::Byte(offset) => write!(f, "{file}: at byte {offset}: {message}"),
            Place::Part(part) => write!(f, "{file}: {part}: {message}"),
        }
    }
}

impl std::error::Error for SourceError {}
