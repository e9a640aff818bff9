//! Takes a snapshot's entries from its bytes, in either layout, and trusts nothing in them.

use super::wire::{
    Form, Layout, MAX_SHAPE, Sections, Value, damaged, take, take_long_number, take_number, take_short_number,
};
use crate::Result;

/// What a shape says of one entry.
#[derive(Clone, Copy)]
struct Token<'a> {
    /// Once it has been found equal to a key that was asked for, it is that very key. Comparing addresses then saves
    /// comparing letters.
    key: &'a str,
    form: Form,
    /// The value, if the form is fixed: an integer, the bits of an `f32`, or the number of a text.
    fixed: u32,
}

const END: Token = Token { key: "(the end)", form: Form::End, fixed: 0 };
/// Among the tokens: where the keyed layout's latest is kept, and an end that follows it.
const KEYED_TOKEN: usize = 0;
const BETWEEN_RUNS: usize = 1;

/// A place among the entries, to which a reader can go back.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The values and runs that are still to be read.
    bytes: &'a [u8],
    /// Into the tokens: that of the next entry.
    token: usize,
    is_in_record: bool,
}

pub(super) struct Reader<'a> {
    pub version: u32,
    layout: Layout,
    cursor: Cursor<'a>,
    /// How many bytes all the runs take.
    size: usize,
    texts: Vec<&'a str>,
    /// Those of every shape, each shape's followed by an end.
    tokens: Vec<Token<'a>>,
    /// For each shape, the place of its first token.
    shapes: Vec<usize>,
    records: Vec<&'a [u8]>,
}

#[inline]
fn listed<T: Copy>(table: &[T], number: u64, fault: &str) -> Result<T> {
    usize::try_from(number).ok().and_then(|place| table.get(place).copied()).ok_or_else(|| damaged(fault))
}

/// A length, and so many bytes.
fn take_row<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    take_number(bytes).and_then(|length| take(bytes, length))
}

/// A count, and so many rows. Each takes a byte at least, so a false count soon comes to the end of the bytes.
fn take_table<'a>(bytes: &mut &'a [u8], mut add: impl FnMut(&'a [u8]) -> Result<()>) -> Result<()> {
    (0..take_number(bytes)?).try_for_each(|_| take_row(bytes).and_then(&mut add))
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let Sections { version, layout, entries, mut tables } = Sections::of(bytes)?;
        let cursor = Cursor { bytes: entries, token: BETWEEN_RUNS, is_in_record: false };
        let (texts, shapes, records) = Default::default();
        let mut reader =
            Self { version, layout, cursor, size: entries.len(), texts, tokens: vec![END; 2], shapes, records };
        if layout == Layout::Keyed {
            while !tables.is_empty() {
                reader.add_text(take_row(&mut tables)?)?;
            }
            return Ok(reader);
        }
        take_table(&mut tables, |row| reader.add_text(row))?;
        take_table(&mut tables, |row| reader.add_shape(row))?;
        take_table(&mut tables, |row| {
            reader.records.push(row);
            Ok(())
        })?;
        if tables.is_empty() { Ok(reader) } else { Err(damaged("there is more after its tables")) }
    }

    fn add_text(&mut self, row: &'a [u8]) -> Result<()> {
        self.texts.push(std::str::from_utf8(row).map_err(|_| damaged("a text is not UTF-8"))?);
        Ok(())
    }

    #[inline]
    fn text(&self, number: u64) -> Result<&'a str> {
        listed(&self.texts, number, "a text is missing")
    }

    fn add_shape(&mut self, mut row: &[u8]) -> Result<()> {
        let first = self.tokens.len();
        self.shapes.push(first);
        // It has one entry at least.
        while !row.is_empty() || self.tokens.len() == first {
            let head = take_number(&mut row)?;
            let form = listed(&Form::STORED, head % (1 << Form::BITS), "a form is unknown")?;
            let fixed = if form.is_fixed() { take_long_number(&mut row)? } else { 0 };
            // So every item takes a byte at least, and no list can be longer than the snapshot.
            if self.tokens.len() - first == MAX_SHAPE || form == Form::Item && self.tokens.len() > first {
                return Err(damaged("a shape has too much in it"));
            }
            self.tokens.push(Token { key: self.text(head >> Form::BITS)?, form, fixed });
        }
        self.tokens.push(END);
        Ok(())
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    /// How many times more bytes the runs take in all than those that have been read.
    pub fn whole_over_read(&self) -> f64 {
        self.size as f64 / (self.size - self.cursor.bytes.len()).max(1) as f64
    }

    /// Whether the snapshot, or the record that has been entered, has no more entries.
    pub fn is_at_end(&self) -> bool {
        self.tokens[self.cursor.token].form == Form::End && (self.cursor.bytes.is_empty() || self.cursor.is_in_record)
    }

    /// The place after the entry that was read last. Nothing must have been asked about the next.
    pub fn place(&self) -> Cursor<'a> {
        self.cursor
    }

    pub fn go_to(&mut self, place: Cursor<'a>) {
        self.cursor = place;
    }

    /// Goes to a record's entries, and gives the place to go back to after them.
    pub fn enter_record(&mut self, number: u64) -> Result<Cursor<'a>> {
        if self.cursor.is_in_record {
            return Err(damaged("a record refers to a record"));
        }
        let mut bytes = listed(&self.records, number, "a record is missing")?;
        let token = listed(&self.shapes, take_number(&mut bytes)?, "a shape is missing")?;
        if self.tokens[token].form == Form::Item {
            return Err(damaged("a record has a list"));
        }
        Ok(std::mem::replace(&mut self.cursor, Cursor { bytes, token, is_in_record: true }))
    }

    /// The token of the next entry, or an end if there is none.
    #[inline(always)]
    fn token(&mut self) -> Result<&mut Token<'a>> {
        if self.tokens[self.cursor.token].form == Form::End {
            self.start_run()?;
        }
        Ok(&mut self.tokens[self.cursor.token])
    }

    fn start_run(&mut self) -> Result<()> {
        if self.cursor.bytes.is_empty() || self.cursor.is_in_record {
            return Ok(());
        }
        let number = self.short_number()?;
        self.cursor.token = match self.layout {
            Layout::Shaped => listed(&self.shapes, number, "a shape is missing")?,
            // Each entry is a run of its own.
            Layout::Keyed => {
                let (key, form) = (self.text(number >> 3)?, Form::STORED[number as usize % 8]);
                self.tokens[KEYED_TOKEN] = Token { key, form, fixed: 0 };
                KEYED_TOKEN
            }
        };
        Ok(())
    }

    /// The form of the next entry, if there is one and it has this key. It stays the next.
    #[inline(always)]
    pub fn form_of(&mut self, key: &'static str) -> Result<Option<Form>> {
        let token = &self.tokens[self.cursor.token];
        if std::ptr::eq(token.key, key) {
            return Ok(Some(token.form));
        }
        let token = self.token()?;
        let has_key = token.key.len() == key.len() && (token.key.as_ptr() == key.as_ptr() || token.adopts(key));
        Ok(has_key.then_some(token.form))
    }

    /// Passes the start of the next entry, and gives the value that its shape has for it.
    #[inline(always)]
    pub fn pass(&mut self) -> u32 {
        self.cursor.token += 1;
        self.tokens[self.cursor.token - 1].fixed
    }

    /// The same for a [fixed text](Form::FixedText).
    #[inline(always)]
    pub fn pass_word(&mut self) -> Result<&'a str> {
        let number = self.pass();
        self.text(number.into())
    }

    /// A number that follows an entry's start.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        take_number(&mut self.cursor.bytes)
    }

    /// The same for the number of a record.
    #[inline(always)]
    pub fn short_number(&mut self) -> Result<u64> {
        take_short_number(&mut self.cursor.bytes)
    }

    /// Whether the next entry ends a group. It stays the next.
    pub fn is_at_close(&mut self) -> Result<bool> {
        Ok(self.token()?.form == Form::Close)
    }

    /// The next entry's key and value. The numbers of a [shared list](Value::SharedList) are still to be taken.
    pub fn next(&mut self) -> Result<(&'a str, Value<'a>)> {
        let Token { key, form, fixed } = *self.token()?;
        let bytes = &mut self.cursor.bytes;
        let value = match form {
            Form::Signed => take_long_number(bytes).map(|number: i128| Value::Integer(number >> 1 ^ -(number & 1)))?,
            Form::Unsigned => Value::Integer(take_number(bytes)?.into()),
            Form::FixedUnsigned => Value::Integer(fixed.into()),
            Form::Single => Value::Single(bytemuck::pod_read_unaligned(take(bytes, 4)?)),
            Form::FixedSingle => Value::Single(fixed),
            Form::Double => Value::Double(bytemuck::pod_read_unaligned(take(bytes, 8)?)),
            Form::Text => Value::Text(take_number(bytes).and_then(|number| self.text(number))?),
            Form::FixedText => Value::Text(self.text(fixed.into())?),
            Form::Nothing => Value::Nothing,
            Form::Open => Value::Open,
            Form::Item => Value::Item,
            Form::NumberedItem => take_number(bytes).map(|_| Value::Item)?,
            Form::Close => Value::Close,
            Form::Shared => Value::Shared(take_number(bytes)?),
            Form::SharedList => Value::SharedList(take_number(bytes)?),
            Form::End => return Err(damaged("it ends in the middle of a value")),
        };
        self.cursor.token += 1;
        Ok((key, value))
    }
}

impl Token<'_> {
    /// Whether its key has the same letters as this one.
    #[inline(never)]
    fn adopts(&mut self, key: &'static str) -> bool {
        let is_equal = self.key == key;
        if is_equal {
            self.key = key;
        }
        is_equal
    }
}
