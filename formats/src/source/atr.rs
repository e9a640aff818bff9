//! Anim trees, from `.atr` files.

use super::{Files, Place, SourceError, nearness::stem};
use crate::bank::trees::{MAX_DEPTH, NO_NODE, Node};
use std::collections::HashSet;

/// The largest file, in bytes.
const MAX_BYTES: u64 = 16 << 20;
const PROPERTIES: [(&str, u16); 4] = [
    ("additive", Node::ADDITIVE),
    ("complete", Node::COMPLETE),
    ("loopsync", Node::LOOP_SYNC),
    ("nonloopsync", Node::NON_LOOP_SYNC),
];
const SYNC: u16 = Node::LOOP_SYNC | Node::NON_LOOP_SYNC;

/// A tree, as its file has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// The file, as messages name it.
    pub file: String,
    /// The file's stem, in lower case.
    pub name: String,
    /// In depth-first order; the first is `root`.
    pub entries: Vec<Entry>,
}

/// A leaf or a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// In lower case.
    pub name: String,
    /// Where its name stands; 0 for the root.
    pub line: u32,
    /// [`NO_NODE`] for the root.
    pub parent: u16,
    /// One past its last descendant.
    pub end: u16,
    /// The steps to it from the root.
    pub depth: usize,
    /// [`Node::GROUP`] and the like.
    pub flags: u16,
    /// The flags of all its ancestors, together.
    pub above: u16,
}

impl Entry {
    /// Whether it has no block.
    pub fn is_leaf(&self) -> bool {
        self.flags & Node::GROUP == 0
    }

    /// The words after its colon, in alphabetical order.
    pub fn properties(&self) -> impl Iterator<Item = &'static str> {
        PROPERTIES.into_iter().filter(|(_, flag)| self.flags & flag != 0).map(|(word, _)| word)
    }
}

/// Whether a path ends in `.atr`.
pub fn is_tree(path: &str) -> bool {
    super::scene::extension(path) == "atr"
}

impl Tree {
    /// Reads the file at `path`.
    pub fn read(files: &Files, path: &str) -> Result<Self, SourceError> {
        Self::from_bytes(&files.display(path), stem(path), &files.read_at_most(path, MAX_BYTES)?)
    }

    /// A message about the text starts with the kind of the fault, as in `BadToken: `.
    pub fn from_bytes(file: &str, name: &str, bytes: &[u8]) -> Result<Self, SourceError> {
        // Only a comment may hold more than ASCII, and it may hold any byte at all, so nothing is refused here.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let rest = text.as_bytes();
        let line_end = if rest.contains(&b'\n') { b'\n' } else { b'\r' };
        Ok(Self {
            file: file.into(),
            name: name.to_ascii_lowercase(),
            entries: parse(Tokens { file, rest, line: 1, line_end })?,
        })
    }

    /// The second entry of each name that is repeated.
    pub fn repeats(&self) -> Vec<&Entry> {
        let (mut once, mut twice) = (HashSet::new(), HashSet::new());
        self.entries.iter().filter(|entry| !once.insert(&entry.name) && twice.insert(&entry.name)).collect()
    }

    /// That names are repeated, if any are.
    pub fn warning(&self) -> Option<SourceError> {
        let repeats = self.repeats();
        let message = format!("a repeated name cannot be looked up; rename {}", some_of(&repeats));
        Some(self.fault(repeats.first()?, message))
    }

    /// A fault at an entry's line.
    pub fn fault(&self, entry: &Entry, message: String) -> SourceError {
        SourceError::new(&self.file, Place::Line(entry.line), message)
    }
}

/// The first few of the names, and how many more there are.
pub fn some_of(entries: &[&Entry]) -> String {
    let (first, others) = entries.split_at(entries.len().min(5));
    let first = first.iter().map(|entry| format!("`{:.60}`", entry.name)).collect::<Vec<_>>().join(", ");
    if others.is_empty() { first } else { format!("{first} and {} more", others.len()) }
}

fn parse(mut tokens: Tokens) -> Result<Vec<Entry>, SourceError> {
    let root = Entry { name: "root".into(), line: 0, parent: NO_NODE, end: 0, depth: 0, flags: Node::GROUP, above: 0 };
    // The open groups, each with the line of its brace.
    let (mut entries, mut open) = (vec![root], Vec::<(u16, u32)>::new());
    let mut token = tokens.next()?;
    loop {
        let (next, parent) = (entries.len() as u16, open.last().map_or(0, |&(group, _)| group));
        let fault = |kind, cause| Err(tokens.fault(tokens.line, kind, cause));
        let name = match token {
            Token::Word(name) => name,
            Token::Colon => return fault("BadToken", "this colon follows no name; put it on its group's line"),
            Token::Open => return fault("BlockWithoutName", "this `{` follows no name; give the group one"),
            Token::Close if open.is_empty() => return fault("UnmatchedClose", "this `}` closes nothing; remove it"),
            Token::Close => {
                entries[usize::from(parent)].end = next;
                open.pop();
                token = tokens.next()?;
                continue;
            }
            Token::End => {
                let Some(&(_, line)) = open.last() else { break };
                let cause =
                    format!("the block of `{:.60}` never ends; add its `}}`", entries[usize::from(parent)].name);
                return Err(tokens.fault(line, "UnclosedBlock", &cause));
            }
        };
        if name == "root" {
            return fault("ReservedName", "`root` is the group that holds the whole file; use another name");
        } else if next == NO_NODE {
            return fault("TooLarge", "the tree has more than 65,535 nodes; split it");
        } else if open.len() == MAX_DEPTH {
            return fault("TooLarge", "the tree is more than 32 deep; flatten it");
        }
        let above = entries[usize::from(parent)].above | entries[usize::from(parent)].flags;
        let mut entry =
            Entry { name, line: tokens.line, parent, end: next + 1, depth: open.len() + 1, flags: 0, above };
        token = read_heading(&mut tokens, &mut entry)?;
        entries.push(entry);
        if token == Token::Open {
            open.push((next, tokens.line));
            token = tokens.next()?;
        }
    }
    entries[0].end = entries.len() as u16;
    Ok(entries)
}

/// Reads what follows a name into its flags, and gives the token after that.
fn read_heading(tokens: &mut Tokens, entry: &mut Entry) -> Result<Token, SourceError> {
    let Entry { name, line, flags, above, .. } = entry;
    let mut token = tokens.next()?;
    let has_colon = token == Token::Colon && tokens.line == *line;
    if has_colon {
        token = tokens.next()?;
    }
    while let Token::Word(word) = &token
        && tokens.line == *line
    {
        if !has_colon {
            let cause = format!("`{word:.60}` follows `{name:.60}`; give each name a line, and a property a colon");
            return Err(tokens.fault(*line, "TwoNamesOnLine", &cause));
        }
        let Some((_, flag)) = PROPERTIES.iter().find(|(known, _)| known == word) else {
            let cause = format!("`{word:.60}` is not a property; use loopsync, nonloopsync, additive or complete");
            return Err(tokens.fault(*line, "UnknownProperty", &cause));
        };
        *flags |= flag;
        token = tokens.next()?;
    }
    let fault = |kind, cause| Err(tokens.fault(*line, kind, &format!("`{name:.60}` {cause}")));
    match token {
        // The caller refuses it.
        Token::Colon => {}
        Token::Open if *flags & SYNC == SYNC => {
            return fault("ConflictingSync", "is both loopsync and nonloopsync; keep one");
        }
        Token::Open if *flags & SYNC != 0 && *above & SYNC != 0 => {
            return fault("NestedSync", "is a sync group inside another; move it out, or remove its property");
        }
        Token::Open => *flags |= Node::GROUP,
        _ if has_colon => return fault("PropertiesOnLeaf", "has a colon but no block; only a group has properties"),
        _ => {}
    }
    Ok(token)
}

#[derive(PartialEq)]
enum Token {
    /// In lower case.
    Word(String),
    Colon,
    Open,
    Close,
    End,
}

struct Tokens<'a> {
    file: &'a str,
    rest: &'a [u8],
    /// Of the token that was last taken.
    line: u32,
    line_end: u8,
}

impl Tokens<'_> {
    fn next(&mut self) -> Result<Token, SourceError> {
        let in_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        loop {
            let rest = self.rest;
            let (length, token) = match rest {
                [] => return Ok(Token::End),
                [..=b' ', ..] => (1, None),
                [b'/', b'/', ..] => (rest.iter().take_while(|&&byte| byte != self.line_end).count(), None),
                [b'/', b'*', inside @ ..] => {
                    let endless = || self.fault(self.line, "UnterminatedComment", "this `/*` never ends; add its `*/`");
                    (4 + inside.windows(2).position(|pair| pair == b"*/").ok_or_else(endless)?, None)
                }
                [b':', ..] => (1, Some(Token::Colon)),
                [b'{', ..] => (1, Some(Token::Open)),
                [b'}', ..] => (1, Some(Token::Close)),
                [first, ..] if in_a_word(first) => {
                    let letters = rest.iter().take_while(|byte| in_a_word(byte));
                    let word: String = letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
                    (word.len(), Some(Token::Word(word)))
                }
                _ => {
                    let letter = String::from_utf8_lossy(rest).chars().next().unwrap_or_default();
                    let found = format!("`{letter}` (U+{:04X})", u32::from(letter));
                    let cause = format!("{found} may stand only in a comment; write names with A-Z, 0-9 and _");
                    return Err(self.fault(self.line, "BadToken", &cause));
                }
            };
            self.line += rest[..length].iter().filter(|&&byte| byte == self.line_end).count() as u32;
            self.rest = &rest[length..];
            if let Some(token) = token {
                return Ok(token);
            }
        }
    }

    fn fault(&self, line: u32, kind: &str, cause: &str) -> SourceError {
        SourceError::new(self.file, Place::Line(line), format!("{kind}: {cause}"))
    }
}
