//! All of a snapshot's entries in turn, with the records written out, whatever its layout.

use super::reader::{Cursor, Reader};
use super::wire::{Value, damaged};
use crate::Result;

pub(super) struct Entries<'a> {
    reader: Reader<'a>,
    /// Where to go on after the record that is being read, and whether that record is an item.
    after_record: Option<(Cursor<'a>, bool)>,
    /// The key of the last shared list, and how many of its items are still to come.
    list: (&'a str, u64),
}

impl<'a> Entries<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { reader: Reader::new(bytes)?, after_record: None, list: ("", 0) })
    }

    /// The next key and value, which is never a shared one. None after the last.
    pub fn next(&mut self) -> Result<Option<(&'a str, Value<'a>)>> {
        loop {
            if let Some((place, is_item)) = self.after_record.take_if(|_| self.reader.is_at_end()) {
                self.reader.go_to(place);
                if is_item {
                    return Ok(Some(("", Value::Close)));
                }
            }
            if let (None, (key, left @ 1..)) = (self.after_record, self.list) {
                let record = self.reader.number()?;
                (self.after_record, self.list) = (Some((self.reader.enter_record(record)?, true)), (key, left - 1));
                return Ok(Some((key, Value::Item)));
            }
            if self.reader.is_at_end() {
                return Ok(None);
            }
            match self.reader.next()? {
                (_, Value::Shared(record)) => self.after_record = Some((self.reader.enter_record(record)?, false)),
                (_, Value::SharedList(_)) if self.after_record.is_some() => return Err(damaged("a record has a list")),
                (key, Value::SharedList(count)) => self.list = (key, count),
                entry => return Ok(Some(entry)),
            }
        }
    }
}
