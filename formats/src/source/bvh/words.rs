//! Splits a BVH file into words, and knows the line of each.

use crate::source::{Place, SourceError};

/// Far beyond any length or angle, and small enough that sums of them stay within an `f32`.
const LARGEST: f64 = 1e15;

#[derive(Clone)]
pub struct Words<'a> {
    file: &'a str,
    rest: &'a str,
    /// Of the word that was last taken.
    pub line: u32,
}

impl<'a> Words<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, rest: text, line: 1 }
    }

    /// A brace or a colon is a word, whatever touches it.
    pub fn take(&mut self) -> Option<&'a str> {
        let start = self.rest.find(|letter: char| !letter.is_whitespace())?;
        let (gap, rest) = self.rest.split_at(start);
        self.line += gap.bytes().filter(|&byte| byte == b'\n').count() as u32;
        let end = rest.find(|letter: char| letter.is_whitespace() || matches!(letter, '{' | '}' | ':'));
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()).max(1));
        self.rest = rest;
        Some(word)
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.take().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, keyword: &str) -> Result<(), SourceError> {
        if self.accept(keyword) { Ok(()) } else { Err(self.unexpected(&format!("`{keyword}`"))) }
    }

    /// What stands before the next brace or the end of the line. It may hold spaces.
    pub fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['{', '\n']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }

    pub fn number(&mut self) -> Result<f64, SourceError> {
        let word = self.take();
        let parse = |word: &str| word.parse::<f64>().ok();
        match word.and_then(parse) {
            Some(number) if number.abs() <= LARGEST => Ok(number),
            _ if word.and_then(|word| parse(&word.replacen(',', ".", 1))).is_some_and(|it| it.abs() <= LARGEST) => {
                Err(self.found(word, "a number with a decimal point, not a comma"))
            }
            Some(_) => Err(self.found(word, "a finite number, at most 1e15")),
            None => Err(self.found(word, "a number")),
        }
    }

    pub fn count(&mut self) -> Result<usize, SourceError> {
        let word = self.take();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| self.found(word, "a whole number"))
    }

    pub fn at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub fn at_end_of_line(&self) -> bool {
        self.rest.chars().find(|&letter| letter == '\n' || !letter.is_whitespace()).is_none_or(|letter| letter == '\n')
    }

    /// The fault that the next word is not what was `wanted`.
    pub fn unexpected(&mut self, wanted: &str) -> SourceError {
        let word = self.take();
        self.found(word, wanted)
    }

    fn found(&self, word: Option<&str>, wanted: &str) -> SourceError {
        self.fault(match word {
            Some(word) => format!("found `{word:.40}` where there should be {wanted}"),
            None => format!("the file ends where there should be {wanted}; it may have been cut short"),
        })
    }

    pub fn fault(&self, message: impl Into<String>) -> SourceError {
        self.fault_at(self.line, message)
    }

    pub fn fault_at(&self, line: u32, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, Place::Line(line), message)
    }
}
