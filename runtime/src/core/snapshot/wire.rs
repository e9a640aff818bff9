//! A snapshot's bytes: a header, a stream of named values, and the texts that those refer to. It describes itself, so
//! two snapshots can be compared without their banks. `docs/snapshots.md` is the reference.

use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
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

pub(super) struct Writer<'a> {
    body: Vec<u8>,
    texts: Vec<&'a str>,
    numbers: BTreeMap<&'a str, usize>,
    /// A few texts come again and again, so the latest are also found by a hash of their addresses.
    recent: Vec<Option<(&'a str, usize)>>,
}

const RECENT_BITS: u32 = 10;

impl Default for Writer<'_> {
    fn default() -> Self {
        Self {
            body: vec![0; HEADER],
            texts: Vec::new(),
            numbers: BTreeMap::new(),
            recent: vec![None; 1 << RECENT_BITS],
        }
    }
}

#[inline(always)]
fn put_number(bytes: &mut Vec<u8>, mut number: u128) {
    if let Ok(small @ 0x80..0x4000) = u16::try_from(number) {
        return bytes.extend_from_slice(&[small as u8 | 0x80, (small >> 7) as u8]);
    }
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
            _ => {
                let number = self.look_up(text);
                self.recent[place] = Some((text, number));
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
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| damaged("it ends in the middle of a value"))
}

#[inline]
fn take_number<T: TryFrom<u128> + From<u8>>(bytes: &mut &[u8]) -> Result<T> {
    if let [byte @ ..0x80, rest @ ..] = *bytes {
        *bytes = rest;
        return Ok((*byte).into());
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
        let mut reader = Self { body: &bytes[HEADER..texts as usize], texts: Vec::new(), version: version as u32 };
        let mut rest = &bytes[texts as usize..size as usize];
        while !rest.is_empty() {
            let length = take_number(&mut rest)?;
            reader
                .texts
                .push(std::str::from_utf8(take(&mut rest, length)?).map_err(|_| damaged("a text is not UTF-8"))?);
        }
        Ok(reader)
    }

    pub fn is_at_end(&self) -> bool {
        self.body.is_empty()
    }

    /// The next entry's key and value.
    #[inline(always)]
    pub fn next(&mut self) -> Result<(&'a str, Value)> {
        let (body, count) = (&mut self.body, self.texts.len());
        let text = |number: usize| if number < count { Ok(number) } else { Err(damaged("a text is missing")) };
        let head: usize = take_number(body)?;
        let value = match head & 7 {
            0 => take_number(body).map(|number: i128| Value::Integer(number >> 1 ^ -(number & 1)))?,
            1 => Value::Single(bytemuck::pod_read_unaligned(take(body, 4)?)),
            2 => Value::Double(bytemuck::pod_read_unaligned(take(body, 8)?)),
            3 => Value::Text(text(take_number(body)?)?),
            4 => Value::Nothing,
            5 => Value::Open(None),
            6 => Value::Open(Some(take_number(body)?)),
            _ => Value::Close,
        };
        Ok((self.texts[text(head >> 3)?], value))
    }

    /// The key of the next entry, if there is one. That entry stays the next.
    #[inline]
    pub fn next_key(&self) -> Result<Option<&'a str>> {
        if self.is_at_end() {
            return Ok(None);
        }
        let head: usize = take_number(&mut { self.body })?;
        self.texts.get(head >> 3).map(|&key| Some(key)).ok_or_else(|| damaged("a text is missing"))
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
