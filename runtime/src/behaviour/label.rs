//! A short text that is plain data.

use std::fmt;

/// A short name of the game's choosing, held in place so that it can be copied, compared and hashed like a number.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Label {
    pub(super) bytes: [u8; Self::CAPACITY],
}

impl Label {
    /// The most bytes that it holds.
    pub const CAPACITY: usize = 32;
    /// No name.
    pub const NONE: Self = Self::new("");

    /// As much of the text as fits.
    pub const fn new(text: &str) -> Self {
        let (mut bytes, mut length) = ([0; Self::CAPACITY], text.len());
        if length > Self::CAPACITY {
            length = Self::CAPACITY;
        }
        while !text.is_char_boundary(length) {
            length -= 1;
        }
        bytes.split_at_mut(length).0.copy_from_slice(text.as_bytes().split_at(length).0);
        Self { bytes }
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.bytes).unwrap_or_default().trim_end_matches('\0')
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl PartialEq<&str> for Label {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
