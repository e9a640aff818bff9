//! Changes to a TOML text that leave every other byte of it alone.
//!
//! `toml_edit` tells where each key and value is, and the text is cut there. Printing its document again would gather
//! dotted keys, change line endings, and lose the comments beside whatever is removed.

use crate::Outcome;
use std::ops::Range;
use toml_edit::{Document, Item, Key, TableLike};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

/// The way from a file's root to a value. As in the baker, capitals and the spaces around a key do not count.
#[derive(Clone, Default)]
pub struct Path(Vec<Step>);

impl Path {
    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    fn split_last(&self) -> Outcome<(Self, &Step)> {
        let (last, parent) = self.0.split_last().ok_or("the whole file cannot be changed at once")?;
        Ok((Self(parent.to_vec()), last))
    }
}

/// A string as TOML writes it.
pub fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

fn find<'a>(table: &'a dyn TableLike, name: &str) -> Option<(&'a Key, &'a Item)> {
    let (key, _) = table.iter().find(|(key, _)| key.trim().to_lowercase() == name.trim().to_lowercase())?;
    table.get_key_value(key)
}

/// Whether it is a table that is only spelled out in its keys, as `a` is in `a.b = 1`.
fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(TableLike::is_dotted)
}

/// The last value that is written for a table, apart from those under further headings.
fn last_value(table: &dyn TableLike) -> Option<Range<usize>> {
    let values = table.iter().filter_map(|(_, item)| match item.as_table_like() {
        Some(dotted) if dotted.is_dotted() => last_value(dotted),
        _ => item.as_value()?.span(),
    });
    values.max_by_key(|span| span.end)
}

/// Where the first heading of a table, or of any table in it, starts.
fn first_heading(item: &Item) -> Option<usize> {
    match item {
        Item::ArrayOfTables(tables) => Some(tables.get(0)?.span()?.start),
        Item::Table(table) => {
            let own = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()).map(|span| span.start);
            table.iter().filter_map(|(_, item)| first_heading(item)).chain(own).min()
        }
        _ => None,
    }
}

/// A TOML text. It is parsed again after each change, so it is always well formed.
pub struct Toml {
    has_byte_order_mark: bool,
    document: Document<String>,
}

impl Toml {
    pub fn parse(text: &str) -> Outcome<Self> {
        let bare = text.strip_prefix(BYTE_ORDER_MARK);
        let document = Document::parse(bare.unwrap_or(text).to_owned());
        let document = document.map_err(|fault| format!("it is not TOML: {}", fault.message()))?;
        Ok(Self { has_byte_order_mark: bare.is_some(), document })
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_byte_order_mark { BYTE_ORDER_MARK } else { "" }, self.document.raw())
    }

    pub fn get(&self, path: &Path) -> Option<&Item> {
        path.0.iter().try_fold(self.document.as_item(), |item, step| match step {
            Step::Key(name) => Some(find(item.as_table_like()?, name)?.1),
            Step::Index(index) => item.get(index),
        })
    }

    /// A string, without the spaces around it.
    pub fn string(&self, path: &Path) -> Option<&str> {
        self.get(path)?.as_str().map(str::trim)
    }

    pub fn number(&self, path: &Path) -> Option<f64> {
        self.get(path).and_then(|item| item.as_float().or(item.as_integer().map(|whole| whole as f64)))
    }

    /// The keys of a table.
    pub fn keys(&self, table: &Path) -> Vec<&str> {
        let table = self.get(table).and_then(Item::as_table_like);
        table.into_iter().flat_map(|table| table.iter()).map(|(key, _)| key).collect()
    }

    /// The items of a list. Any other value is a list of one.
    pub fn items(&self, list: &Path) -> Vec<Path> {
        let Some(item) = self.get(list) else { return Vec::new() };
        let count = item.as_array().map(|array| array.len()).or(item.as_array_of_tables().map(|tables| tables.len()));
        count.map_or_else(|| vec![list.clone()], |count| (0..count).map(|index| list.index(index)).collect())
    }

    /// Whether it is a value that starts and ends on one line.
    pub fn is_one_line(&self, path: &Path) -> bool {
        let span = self.get(path).and_then(|item| item.as_value()?.span());
        span.is_some_and(|span| !self.document.raw()[span].contains('\n'))
    }

    fn item(&self, path: &Path) -> Outcome<&Item> {
        Ok(self.get(path).ok_or("the value is no longer in the file")?)
    }

    fn span(&self, path: &Path) -> Outcome<Range<usize>> {
        Ok(self.item(path)?.span().ok_or("the value has no place in the file")?)
    }

    /// Puts text around a value.
    pub fn surround(&mut self, path: &Path, before: &str, after: &str) -> Outcome {
        let span = self.span(path)?;
        let new = format!("{before}{}{after}", &self.document.raw()[span.clone()]);
        self.splice(span, &new)
    }

    /// Gives a key a value, which is TOML. A new key goes after the last of its table.
    pub fn set(&mut self, path: &Path, value: &str) -> Outcome {
        if self.get(path).is_some() {
            return self.splice(self.span(path)?, value);
        }
        let (parent, _) = path.split_last()?;
        let item = self.item(&parent)?;
        let table = item.as_table_like().ok_or("the value is not a table")?;
        let entry = format!("{} = {value}", self.dotted_name(path, is_dotted)?);
        match (last_value(table), item.as_table()) {
            (Some(last), None) => self.append_in_brackets(last, &entry),
            (Some(last), Some(_)) => self.add_lines(last, &[&entry]),
            (None, None) => self.splice(self.span(&parent)?, &format!("{{ {entry} }}")),
            (None, Some(table)) if !table.is_implicit() && !parent.0.is_empty() => {
                let heading = self.span(&parent)?.start;
                self.add_lines(heading..heading, &[&entry])
            }
            // Only the headings of tables inside it mention it. Going before those keeps its place among its siblings.
            (None, Some(table)) => {
                let first = table.iter().filter_map(|(_, item)| first_heading(item)).min();
                let (start, newline) = (self.line_start(first.unwrap_or(0)), self.newline());
                let name = self.dotted_name(&parent, |_| true)?;
                let heading = if name.is_empty() { name } else { format!("[{name}]{newline}") };
                self.splice(start..start, &format!("{heading}{entry}{newline}{newline}"))
            }
        }
    }

    /// The last key of a path, after those of the tables around it for as far as `joins` holds for them.
    fn dotted_name(&self, path: &Path, joins: fn(&Item) -> bool) -> Outcome<String> {
        let (parent, name) = match path.split_last() {
            Ok((parent, Step::Key(name))) => (parent, name),
            Ok((list, Step::Index(_))) => return self.dotted_name(&list, joins),
            Err(_) => return Ok(String::new()),
        };
        let table = self.item(&parent)?;
        let written = table.as_table_like().and_then(|table| find(table, name)?.0.span());
        let own = written.map_or(name.as_str(), |span| &self.document.raw()[span]);
        Ok(match !parent.0.is_empty() && joins(table) {
            true => format!("{}.{own}", self.dotted_name(&parent, joins)?),
            false => own.into(),
        })
    }

    /// Adds a value to the end of a list, which is made if it is missing or is a single value.
    pub fn push(&mut self, list: &Path, value: &str) -> Outcome {
        let Some(item) = self.get(list) else { return self.set(list, &format!("[{value}]")) };
        match (item.is_array(), self.items(list).last()) {
            (true, Some(last)) => self.append_in_brackets(self.span(last)?, value),
            (true, None) => {
                let inside = self.span(list)?.start + 1;
                self.splice(inside..inside, value)
            }
            (false, _) => self.surround(list, "[", &format!(", {value}]")),
        }
    }

    /// The same for a table with these keys and values.
    pub fn push_table(&mut self, list: &Path, fields: &[(&str, String)]) -> Outcome {
        let entries = Vec::from_iter(fields.iter().map(|(key, value)| format!("{key} = {value}")));
        let (inline, raw) = (format!("{{ {} }}", entries.join(", ")), self.document.raw());
        match self.get(list) {
            Some(Item::ArrayOfTables(tables)) => {
                let last = tables.iter().last().and_then(|table| last_value(table)).ok_or("its last table is empty")?;
                let heading = format!("[[{}]]", self.dotted_name(list, |_| true)?);
                let lines = ["", &heading].into_iter().chain(entries.iter().map(String::as_str));
                self.add_lines(last, &Vec::from_iter(lines))
            }
            // A single table that has a heading or dotted keys cannot be put in brackets as it stands.
            Some(item) if item.is_table() || is_dotted(item) => {
                let old =
                    self.keys(list).into_iter().map(|key| Ok(format!("{key} = {}", &raw[self.span(&list.key(key))?])));
                let old = old.collect::<Outcome<Vec<_>>>()?.join(", ");
                self.remove(list)?;
                self.set(list, &format!("[{{ {old} }}, {inline}]"))
            }
            _ => self.push(list, &inline),
        }
    }

    /// Takes out a key with its value, or an item of a list, if it is there. Comments beside it stay.
    pub fn remove(&mut self, path: &Path) -> Outcome {
        let Some(item) = self.get(path) else { return Ok(()) };
        if item.is_table() || is_dotted(item) {
            if let Some(key) = self.keys(path).first().map(|key| path.key(key)) {
                return self.remove(&key).and_then(|()| self.remove(path));
            }
            return self.erase(self.span(path)?);
        }
        let ((parent, step), raw) = (path.split_last()?, self.document.raw());
        let (parent, Range { mut start, mut end }) = (self.item(&parent)?, self.span(path)?);
        if let Step::Key(name) = step {
            let key = parent.as_table_like().and_then(|table| find(table, name)?.0.span()).ok_or("it has no key")?;
            // The key may have dotted ones before it.
            let before = raw[..key.start].rfind(['{', ',', '\n']).map_or(0, |at| at + 1);
            start = raw.len() - raw[before..].trim_start_matches(BLANKS).len();
        }
        if parent.is_value() {
            if let Some(rest) = raw[end..].trim_start_matches(BLANKS).strip_prefix(',') {
                end = raw.len() - rest.trim_start_matches(BLANKS).len();
            } else if let Some(front) = raw[..start].trim_end_matches(BLANKS).strip_suffix(',') {
                start = front.len();
            }
        }
        self.erase(start..end)
    }

    /// Takes text out, and its line too if nothing else is on it.
    fn erase(&mut self, span: Range<usize>) -> Outcome {
        let (raw, start) = (self.document.raw(), self.line_start(span.start));
        let rest = raw[span.end..].split_inclusive('\n').next().unwrap_or_default();
        match (raw[start..span.start].trim().is_empty(), rest.trim().is_empty()) {
            (true, true) => self.splice(start..span.end + rest.len(), ""),
            (true, false) => self.splice(span.start..span.end + rest.len() - rest.trim_start().len(), ""),
            (false, _) => self.splice(span, ""),
        }
    }

    /// Adds an entry after the last of a list or an inline table: on a line of its own, if that one ends its line.
    fn append_in_brackets(&mut self, last: Range<usize>, entry: &str) -> Outcome {
        let rest = &self.document.raw()[last.end..self.line_end(last.end)];
        let after_comma = rest.trim_start().strip_prefix(',');
        if !after_comma.unwrap_or(rest).split('#').next().unwrap_or_default().trim().is_empty() {
            self.splice(last.end..last.end, &format!(", {entry}"))
        } else if after_comma.is_some() {
            self.add_lines(last, &[&format!("{entry},")])
        } else {
            self.splice(last.end..last.end, ",")?;
            self.add_lines(last, &[entry])
        }
    }

    /// Adds lines below the one on which `after` ends, indented like the one on which it starts.
    fn add_lines(&mut self, after: Range<usize>, lines: &[&str]) -> Outcome {
        let line = &self.document.raw()[self.line_start(after.start)..];
        let indent = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
        let indented = |line: &&str| format!("{}{}{line}", self.newline(), if line.is_empty() { "" } else { indent });
        let (new, end) = (String::from_iter(lines.iter().map(indented)), self.line_end(after.end));
        self.splice(end..end, &new)
    }

    fn line_start(&self, at: usize) -> usize {
        self.document.raw()[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Before the line's ending.
    fn line_end(&self, at: usize) -> usize {
        let rest = &self.document.raw()[at..];
        at + rest.find(['\r', '\n']).unwrap_or(rest.len())
    }

    fn newline(&self) -> &'static str {
        if self.document.raw().contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn splice(&mut self, span: Range<usize>, new: &str) -> Outcome {
        let mut text = self.document.raw().to_owned();
        text.replace_range(span, new);
        self.document = Document::parse(text).map_err(|_| "the viewer cannot follow its layout; change it by hand")?;
        Ok(())
    }
}
