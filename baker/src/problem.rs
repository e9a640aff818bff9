//! Errors and warnings, as the caller sees them.

use std::fmt;
use throng_formats::source::{Place, SourceError};

macro_rules! problem {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq)]
        pub struct $name {
            file: String,
            line: Option<u32>,
            message: String,
        }

        impl $name {
            pub(crate) fn new(SourceError { file, place, message }: SourceError) -> Self {
                let (line, message) = match place {
                    Place::File => (None, message),
                    Place::Line(line) => (Some(line), message),
                    Place::Byte(offset) => (None, format!("at byte {offset}: {message}")),
                    Place::Part(part) => (None, format!("{part}: {message}")),
                };
                Self { file, line, message }
            }

            /// The file at fault, or `None` if the fault lies in the baker's settings.
            pub fn file(&self) -> Option<&str> {
                Some(self.file.as_str()).filter(|file| !file.is_empty())
            }

            /// The line of that file, counted from 1, where one is known.
            pub fn line(&self) -> Option<u32> {
                self.line
            }

            /// The part of the file, the cause and, where there is one, the cure.
            pub fn message(&self) -> &str {
                &self.message
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match (self.file(), self.line) {
                    (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.message),
                    (Some(file), None) => write!(f, "{file}: {}", self.message),
                    (None, _) => f.write_str(&self.message),
                }
            }
        }

        // A build script that returns or unwraps an error prints this form.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

problem! {
    /// Why no bank was made or written.
    BakeError
}

problem! {
    /// Something that the baker skipped, mended or could not achieve. The bank is still usable.
    Warning
}

impl std::error::Error for BakeError {}

/// A fault of the settings, which belongs to no file.
pub(crate) fn setting_fault(message: impl Into<String>) -> SourceError {
    SourceError::new("", Place::File, message)
}

/// The end of a message about a name that is not one of `known`: the nearest that is, if there are any.
pub(crate) fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    throng_formats::nearest_name(wanted, known).map_or_else(String::new, |name| format!("; the nearest is `{name}`"))
}
