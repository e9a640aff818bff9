//! Names of other files, and the following of them.

use super::{MAX_CHAIN, MAX_XML_BYTES};
use crate::source::files::is_exact;
use crate::source::xml::{Element, Xml};
use crate::source::{Files, Place, SourceError};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The line of XML that something was written on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// As its user would name it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
}

impl Origin {
    pub(super) fn of(element: Element) -> Self {
        Self { file: element.file().into(), line: element.line() }
    }

    /// A fault on this line.
    pub fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(&*self.file, Place::Line(self.line), message)
    }
}

/// A file, as another names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Trimmed, not empty, and with `/` between its parts.
    pub name: String,
    /// Where it is named.
    pub origin: Origin,
}

impl Reference {
    pub(super) fn new(name: &str, origin: Origin) -> Option<Self> {
        Some(Self { name: file_name(name)?, origin })
    }

    pub(super) fn in_attribute(element: Element, attribute: &str) -> Option<Self> {
        Self::new(element.attribute(attribute)?, Origin::of(element))
    }

    /// The true path of the first of `paths` that exists in exactly that letter case, or else in any.
    ///
    /// # Errors
    /// At the line of the reference: none exists, or one is ambiguous or lies outside the mod.
    pub fn find_among(&self, files: &Files, paths: &[String]) -> Result<String, SourceError> {
        let mut first = None;
        for path in paths {
            match files.find(path).map_err(|error| self.origin.error(format!("{}: {}", self.name, error.message)))? {
                Some(found) if is_exact(path, &found) => return Ok(found),
                found => first = first.or(found),
            }
        }
        first.ok_or_else(|| self.origin.error(format!("{} is missing: there is no {}", self.name, paths.join(" or "))))
    }

    /// The true path of the file, if it is in `folder`.
    pub fn find_in(&self, files: &Files, folder: &str) -> Result<String, SourceError> {
        self.find_among(files, &[format!("{folder}/{}", self.name)])
    }
}

pub(super) fn file_name(text: &str) -> Option<String> {
    Some(text.trim().replace('\\', "/")).filter(|name| !name.is_empty())
}

/// The name without `.xml`, if it ends so in any case.
pub(super) fn xml_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("xml").then_some(stem)
}

/// Parses a file and hands its root, which has one of the `tags`, to `read`.
pub(super) fn with_root<T, E: From<SourceError>>(
    files: &Files,
    path: &str,
    tags: &[&str],
    read: impl FnOnce(Element) -> Result<T, E>,
) -> Result<T, E> {
    let (file, text) = (files.display(path), files.read_text(path, MAX_XML_BYTES)?);
    let xml = Xml::parse(&file, &text)?;
    let root = xml.root();
    if !tags.contains(&root.name()) {
        let message = format!("its outermost element is <{}>; it must be <{}>", root.name(), tags[0]);
        return Err(root.error(message).into());
    }
    read(root)
}

/// What was made of files that many others name, shared between threads.
pub(super) struct Known<T>(Mutex<HashMap<String, Arc<T>>>);

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Known<T> {
    pub(super) fn get(&self, name: &str) -> Option<Arc<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    pub(super) fn insert(&self, name: &str, made: T) -> Arc<T> {
        let made = Arc::new(made);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into(), made.clone());
        made
    }
}

/// The files that are being read, each because the one before it names it.
#[derive(Default)]
pub(super) struct Chain(Vec<String>);

impl Chain {
    pub(super) fn starting_at(path: &str) -> Self {
        Self(vec![path.into()])
    }

    /// Whether so many more links would keep it within the limit.
    pub(super) fn has_room_for(&self, links: usize) -> bool {
        self.0.len() + links <= MAX_CHAIN
    }

    /// The chain with `path` at its end. `links` says what its links are, in the plural.
    pub(super) fn then(&self, path: &str, origin: &Origin, links: &str) -> Result<Self, SourceError> {
        let longer = [&self.0[..], &[path.into()]].concat();
        if let Some(first) = self.0.iter().position(|earlier| earlier == path) {
            Err(origin.error(format!("the {links} form a cycle: {}; remove one link", longer[first..].join(" -> "))))
        } else if self.0.len() > MAX_CHAIN {
            Err(origin.error(format!("the {links} of {} are nested deeper than the limit of {MAX_CHAIN}", longer[0])))
        } else {
            Ok(Self(longer))
        }
    }
}
