//! A snapshot's bytes: a header, a stream of named values, and the texts that those refer to. It describes itself, so
//! two snapshots can be compared without their banks. `docs/snapshots.md` is the reference.

use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use throng_formats::bank::Tables;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: [u8; 8] = *b"THRONGSV";
pub(super) const VERSION: u32 = 2;
/// The magic, and then as 64 bits each the version, the checksum of all after the header, the size, and where the texts start.
const HEADER: usize = 40;

/// One entry's value. Texts are counted in the order in which they first occur.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Value {
    Integer(i128),
    /// The bits of an `f32`.
    Single(u32),
    /// The bits of an `f64`.
    Double(u64),
    Text(usize),
    Nothing,
    /// Starts a group, which is one of a list if it has a number.
    Open(Option<u64>),
    Close,
}

#[cold]
pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadSnapshot, format_args!("the snapshot is damaged: {why}"))
}

#[cold]
fn missing_text() -> Error {
    damaged("a text is missing")
}

pub(super) struct Writer<'a> {
    body: Vec<u8>,
    texts: Vec<&'a str>,
    numbers: BTreeMap<&'a str, usize>,
    /// A few texts come again and again, so the latest are also found by a hash of their addresses.
    recent: Vec<Option<(&'a str, usize)>>,
    /// For each of the bank's names, one more than the number of its text, or 0 if that has not been needed yet.
    names: Vec<u32>,
}

const RECENT_BITS: u32 = 10;

impl Default for Writer<'_> {
    fn default() -> Self {
        Self {
            body: vec![0; HEADER],
            texts: Vec::new(),
            numbers: BTreeMap::new(),
            recent: vec![None; 1 << RECENT_BITS],
            names: Vec::new(),
        }
    }
}

#[inline(always)]
fn put_number(bytes: &mut Vec<u8>, number: u128) {
    if number >= 0x4000 {
        return put_long_number(bytes, number);
    }
    // Numbers of one byte and of two come in no order, so both are written and the second may be taken back.
    let (small, is_long) = (number as u16, number >= 0x80);
    bytes.extend_from_slice(&[small as u8 & 0x7f | u8::from(is_long) << 7, (small >> 7) as u8]);
    bytes.truncate(bytes.len() - usize::from(!is_long));
}

fn put_long_number(bytes: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

impl<'a> Writer<'a> {
    #[inline]
    pub fn text(&mut self, text: &'a str) -> usize {
        let place = ((text.as_ptr().addr() as u32).wrapping_mul(0x9e37_79b9) >> (32 - RECENT_BITS)) as usize;
        match self.recent[place] {
            Some((recent, number)) if std::ptr::eq(recent, text) => number,
            _ => self.text_after(place, text),
        }
    }

    /// For a text whose own place among the recent ones has another. It takes one of the next few, since two keys that kept
    /// displacing each other would make every actor search all the texts.
    #[inline(never)]
    fn text_after(&mut self, place: usize, text: &'a str) -> usize {
        let mut places = (place..place + 4).map(|place| place % (1 << RECENT_BITS));
        let fits = |&place: &usize| self.recent[place].is_none_or(|(recent, _)| std::ptr::eq(recent, text));
        let place = places.find(fits).unwrap_or(place);
        let known = self.recent[place].filter(|&(recent, _)| std::ptr::eq(recent, text));
        let number = known.map_or_else(|| self.look_up(text), |(_, number)| number);
        self.recent[place] = Some((text, number));
        number
    }

    /// The number of the text of one of the bank's names. There are too many of those to find them by their addresses.
    #[inline]
    pub fn name(&mut self, t: &Tables<'a>, name: u32) -> usize {
        match self.names.get(name as usize) {
            Some(&known @ 1..) => known as usize - 1,
            _ => {
                let number = self.look_up(t.name(name));
                self.names.resize(t.names.len(), 0);
                self.names[name as usize] = number as u32 + 1;
                number
            }
        }
    }

    #[cold]
    fn look_up(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }

    /// Inlined where the kind of value is known, one arm of this is left.
    #[inline(always)]
    pub fn put(&mut self, key: &'static str, value: Value) {
        match value {
            Value::Integer(number) => self.put_numbered(key, 0, (number << 1 ^ number >> 127) as u128),
            Value::Single(bits) => self.put_key(key, 1).extend_from_slice(&bits.to_le_bytes()),
            Value::Double(bits) => self.put_key(key, 2).extend_from_slice(&bits.to_le_bytes()),
            Value::Text(text) => self.put_numbered(key, 3, text as u128),
            Value::Nothing => _ = self.put_key(key, 4),
            Value::Open(None) => _ = self.put_key(key, 5),
            Value::Open(Some(number)) => self.put_numbered(key, 6, number.into()),
            Value::Close => _ = self.put_key(key, 7),
        }
    }

    /// Starts an entry, and gives the bytes that its value is to follow.
    #[inline]
    fn put_key(&mut self, key: &'static str, kind: usize) -> &mut Vec<u8> {
        let head = self.text(key) << 3 | kind;
        put_number(&mut self.body, head as u128);
        &mut self.body
    }

    #[inline(never)]
    fn put_numbered(&mut self, key: &'static str, kind: usize, number: u128) {
        put_number(self.put_key(key, kind), number);
    }

    pub fn finish(self) -> Vec<u8> {
        let mut bytes = self.body;
        let texts = bytes.len() as u64;
        for text in self.texts {
            put_number(&mut bytes, text.len() as u128);
            bytes.extend(text.as_bytes());
        }
        let numbers = [VERSION.into(), xxh3_64(&bytes[HEADER..]), bytes.len() as u64, texts];
        bytes[..8].copy_from_slice(&MAGIC);
        bytes[8..HEADER].copy_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
        bytes
    }
}

pub(super) struct Reader<'a> {
    /// The entries that are still to be read.
    pub body: &'a [u8],
    pub texts: Vec<&'a str>,
    pub version: u32,
    /// For each text, the key that it was last found to be equal to. Comparing addresses then saves comparing letters.
    keys: Vec<Option<&'static str>>,
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| damaged("it ends in the middle of a value"))
}

#[inline]
fn take_number<T: TryFrom<u128> + From<u8> + From<u16>>(bytes: &mut &[u8]) -> Result<T> {
    if let [byte @ ..0x80, rest @ ..] = *bytes {
        *bytes = rest;
        return Ok((*byte).into());
    }
    if let [low, high @ ..0x80, rest @ ..] = *bytes {
        *bytes = rest;
        return Ok((u16::from(low & 0x7f) | u16::from(*high) << 7).into());
    }
    take_long_number(bytes)
}

fn take_long_number<T: TryFrom<u128>>(bytes: &mut &[u8]) -> Result<T> {
    let mut number = 0;
    for shift in (0..70).step_by(7) {
        let byte = take(bytes, 1)?[0];
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return T::try_from(number).map_err(|_| damaged("a number is too large"));
        }
    }
    Err(damaged("a number is too long"))
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let refuse = |kind, message: String| Err(Error::new(kind, message));
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return refuse(ErrorKind::BadSnapshot, "it is not a snapshot of a Throng crowd".into());
        }
        let header: Option<[u64; 4]> = bytes.get(8..HEADER).map(bytemuck::pod_read_unaligned);
        let [version, checksum, size, texts] = header.unwrap_or([VERSION.into(), 0, HEADER as u64, 0]);
        if version > VERSION.into() {
            let message = format!("the snapshot has format version {version}, and this Throng reads up to {VERSION}");
            return refuse(ErrorKind::NewerSnapshot, message);
        }
        if size > bytes.len() as u64 {
            return refuse(
                ErrorKind::BadSnapshot,
                format!("the snapshot is cut short: it has {} of {size} bytes", bytes.len()),
            );
        }
        if version == 0
            || !(HEADER as u64..=size).contains(&texts)
            || xxh3_64(&bytes[HEADER..size as usize]) != checksum
        {
            return Err(damaged("its checksum does not match its content"));
        }
        let mut reader =
            Self { body: &bytes[HEADER..texts as usize], texts: Vec::new(), version: version as u32, keys: Vec::new() };
        let mut rest = &bytes[texts as usize..size as usize];
        while !rest.is_empty() {
            let length = take_number(&mut rest)?;
            reader
                .texts
                .push(std::str::from_utf8(take(&mut rest, length)?).map_err(|_| damaged("a text is not UTF-8"))?);
        }
        reader.keys.resize(reader.texts.len(), None);
        Ok(reader)
    }

    pub fn is_at_end(&self) -> bool {
        self.body.is_empty()
    }

    /// The next entry's key and value.
    pub fn next(&mut self) -> Result<(&'a str, Value)> {
        let head: usize = take_number(&mut self.body)?;
        let value = self.take_value(head)?;
        Ok((self.texts.get(head >> 3).ok_or_else(missing_text)?, value))
    }

    /// The next entry's value if it has this key. Otherwise none, and that entry stays the next.
    #[inline(always)]
    pub fn next_if(&mut self, key: &'static str) -> Result<Option<Value>> {
        let mut rest = self.body;
        let head = take_number(&mut rest)?;
        if !self.has_key(head, key)? {
            return Ok(None);
        }
        self.body = rest;
        self.take_value(head).map(Some)
    }

    /// Whether there is a next entry, with this key. That entry stays the next.
    #[inline(always)]
    pub fn next_has(&mut self, key: &'static str) -> Result<bool> {
        Ok(!self.is_at_end() && self.has_key(take_number(&mut { self.body })?, key)?)
    }

    /// `head` is the number that starts an entry.
    #[inline(always)]
    fn has_key(&mut self, head: usize, key: &'static str) -> Result<bool> {
        let known = self.keys.get_mut(head >> 3).ok_or_else(missing_text)?;
        if known.is_some_and(|known| std::ptr::eq(known, key)) {
            return Ok(true);
        }
        let is_equal = self.texts[head >> 3] == key;
        if is_equal {
            *known = Some(key);
        }
        Ok(is_equal)
    }

    #[inline(always)]
    fn take_value(&mut self, head: usize) -> Result<Value> {
        let body = &mut self.body;
        Ok(match head & 7 {
            0 => take_number(body).map(|number: i128| Value::Integer(number >> 1 ^ -(number & 1)))?,
            1 => Value::Single(bytemuck::pod_read_unaligned(take(body, 4)?)),
            2 => Value::Double(bytemuck::pod_read_unaligned(take(body, 8)?)),
            3 => {
                Value::Text(Some(take_number(body)?).filter(|&text| text < self.texts.len()).ok_or_else(missing_text)?)
            }
            4 => Value::Nothing,
            5 => Value::Open(None),
            6 => Value::Open(Some(take_number(body)?)),
            _ => Value::Close,
        })
    }

    /// The next entry, which stays the next.
    pub fn peek(&mut self) -> Result<(&'a str, Value)> {
        let body = self.body;
        let entry = self.next();
        self.body = body;
        entry
    }
}

/// The groups that an entry lies in, for messages.
#[derive(Default)]
pub(super) struct Path<'a>(pub Vec<(&'a str, Option<u64>)>);

impl Path<'_> {
    /// As in `layers[1].clock.rate`, without the first so many groups.
    pub fn to(&self, skipped: usize, key: &str) -> String {
        let groups = self.0.iter().skip(skipped).map(|(name, number)| match number {
            Some(number) => format!("{name}[{number}]"),
            None => (*name).to_owned(),
        });
        groups.chain((!key.is_empty()).then(|| key.to_owned())).collect::<Vec<_>>().join(".")
    }
}
