//! What a snapshot's writer and reader agree on: the header, the forms of entries, and numbers. The bytes describe
//! themselves, so two snapshots can be compared without their banks. `docs/snapshots.md` is the reference.
//!
//! A snapshot is a stream of *entries*, each a key and a value. Their keys and forms come in the same order again and again,
//! so such an order is stored once, as a *shape*. The stream is then *runs*: the number of a shape, and its entries' values.
//! A few entries that recur with the same values, such as a clip's name and index, are also stored once, as a *record*.

use crate::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: [u8; 8] = *b"THRONGSV";
pub(super) const VERSION: u32 = 2;
/// The magic, and then as 64 bits each the version, the checksum of all after the header, the size, and where the tables
/// start. The last byte of that is the [`Layout`].
pub(super) const HEADER: usize = 40;
const LAYOUT_SHIFT: u32 = 56;
/// The most entries in one shape. That bounds the work that one byte can ask for.
pub(super) const MAX_SHAPE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Each entry has its key and form before its value, and the only table is of texts. It is no longer written.
    Keyed,
    Shaped,
}

/// How an entry's value is stored. The [keyed](Layout::Keyed) layout has only the first eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// An integer of either sign, as a zigzag number.
    Signed,
    Single,
    Double,
    /// The number of a text.
    Text,
    Nothing,
    /// Starts a group.
    Open,
    /// As [`Self::Item`], with its place in the list.
    NumberedItem,
    /// Ends a group or an item.
    Close,
    /// Starts a group that is one of a list. It is always the first of its run.
    Item,
    Unsigned,
    /// The shape holds the value of these three.
    FixedUnsigned,
    FixedSingle,
    FixedText,
    /// The number of a record, which stands for that record's entries.
    Shared,
    /// A count, and so many numbers of records. Each stands for an item with that record's entries.
    SharedList,
    /// Never stored. The reader has one after each shape.
    End,
}

impl Form {
    pub const BITS: u32 = 4;
    /// In the order of their numbers.
    pub const STORED: [Self; 15] = [
        Self::Signed,
        Self::Single,
        Self::Double,
        Self::Text,
        Self::Nothing,
        Self::Open,
        Self::NumberedItem,
        Self::Close,
        Self::Item,
        Self::Unsigned,
        Self::FixedUnsigned,
        Self::FixedSingle,
        Self::FixedText,
        Self::Shared,
        Self::SharedList,
    ];

    pub fn is_fixed(self) -> bool {
        matches!(self, Self::FixedUnsigned | Self::FixedSingle | Self::FixedText)
    }
}

/// One entry's value, whatever its form.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Value<'a> {
    Integer(i128),
    /// The bits of an `f32`.
    Single(u32),
    /// The bits of an `f64`.
    Double(u64),
    Text(&'a str),
    Nothing,
    Open,
    Item,
    Close,
    /// With the record's number.
    Shared(u64),
    /// With the count of the numbers that follow it.
    SharedList(u64),
}

#[cold]
pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadSnapshot, format_args!("the snapshot is damaged: {why}"))
}

/// Fills in the header, for which `bytes` has room. Its tables start at `tables`.
pub(super) fn write_header(bytes: &mut [u8], tables: usize) {
    let tables = tables as u64 | (Layout::Shaped as u64) << LAYOUT_SHIFT;
    let numbers = [VERSION.into(), xxh3_64(&bytes[HEADER..]), bytes.len() as u64, tables];
    bytes[..8].copy_from_slice(&MAGIC);
    bytes[8..HEADER].copy_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
}

/// A snapshot whose header and checksum are sound.
pub(super) struct Sections<'a> {
    pub version: u32,
    pub layout: Layout,
    pub entries: &'a [u8],
    pub tables: &'a [u8],
}

impl<'a> Sections<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self> {
        let refuse = |kind, message: String| Err(Error::new(kind, message));
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return refuse(ErrorKind::BadSnapshot, "it is not a snapshot of a Throng crowd".into());
        }
        let header: Option<[u64; 4]> = bytes.get(8..HEADER).map(bytemuck::pod_read_unaligned);
        let [version, checksum, size, tables] = header.unwrap_or([VERSION.into(), 0, HEADER as u64, 0]);
        if version > VERSION.into() {
            let message = format!("the snapshot has format version {version}, and this Throng reads up to {VERSION}");
            return refuse(ErrorKind::NewerSnapshot, message);
        }
        let layout = match tables >> LAYOUT_SHIFT {
            0 => Layout::Keyed,
            1 => Layout::Shaped,
            newer => {
                let message = format!("the snapshot has layout {newer}, and this Throng reads up to 1");
                return refuse(ErrorKind::NewerSnapshot, message);
            }
        };
        if size > bytes.len() as u64 {
            let message = format!("the snapshot is cut short: it has {} of {size} bytes", bytes.len());
            return refuse(ErrorKind::BadSnapshot, message);
        }
        let tables = tables % (1 << LAYOUT_SHIFT);
        if version == 0
            || !(HEADER as u64..=size).contains(&tables)
            || xxh3_64(&bytes[HEADER..size as usize]) != checksum
        {
            return Err(damaged("its checksum does not match its content"));
        }
        let (entries, tables) = bytes[HEADER..size as usize].split_at(tables as usize - HEADER);
        Ok(Self { version: version as u32, layout, entries, tables })
    }
}

/// In each byte of a number, the bit which says that another follows.
const CONTINUES: u64 = 0x8080_8080_8080_8080;

/// Appends an unsigned LEB128. Numbers of all lengths come in no order, so up to eight bytes take no branch.
#[inline(always)]
pub(super) fn put_number(bytes: &mut Vec<u8>, number: u64) {
    if number >> 56 != 0 {
        return put_long_number(bytes, number.into());
    }
    // Halves of 28 bits move apart, then quarters of 14, then eighths of 7.
    let spread = number & 0x0fff_ffff | (number & 0x00ff_ffff_f000_0000) << 4;
    let spread = spread & 0x0000_3fff_0000_3fff | (spread & 0x0fff_c000_0fff_c000) << 2;
    let spread = spread & 0x007f_007f_007f_007f | (spread & 0x3f80_3f80_3f80_3f80) << 1;
    let (last, start) = ((spread | 1).ilog2() / 8, bytes.len());
    bytes.extend_from_slice(&(spread | CONTINUES & !(u64::MAX << (8 * last))).to_le_bytes());
    bytes.truncate(start + last as usize + 1);
}

/// The same, and quicker for the numbers of records, which mostly take one byte or two.
#[inline(always)]
pub(super) fn put_short_number(bytes: &mut Vec<u8>, number: u32) {
    if number >> 14 != 0 {
        return put_number(bytes, number.into());
    }
    let (is_long, start) = (u32::from(number >= 0x80), bytes.len());
    bytes.extend_from_slice(&((number + (number & !0x7f) + (is_long << 7)) as u16).to_le_bytes());
    bytes.truncate(start + 1 + is_long as usize);
}

#[inline(never)]
pub(super) fn put_long_number(bytes: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The reverse of [`put_number`].
#[inline(always)]
pub(super) fn take_number(bytes: &mut &[u8]) -> Result<u64> {
    let word = bytes.first_chunk().map_or(CONTINUES, |&word| u64::from_le_bytes(word));
    let ends = !word & CONTINUES;
    if ends == 0 {
        return take_long_number(bytes);
    }
    *bytes = &bytes[ends.trailing_zeros() as usize / 8 + 1..];
    let spread = word & (ends ^ (ends - 1));
    let spread = spread & 0x007f_007f_007f_007f | spread >> 1 & 0x3f80_3f80_3f80_3f80;
    let spread = spread & 0x0000_3fff_0000_3fff | spread >> 2 & 0x0fff_c000_0fff_c000;
    Ok(spread & 0x0fff_ffff | spread >> 4 & 0x00ff_ffff_f000_0000)
}

/// The reverse of [`put_short_number`].
#[inline(always)]
pub(super) fn take_short_number(bytes: &mut &[u8]) -> Result<u64> {
    let &[low, high, ..] = *bytes else { return take_long_number(bytes) };
    if low & high >= 0x80 {
        return take_number(bytes);
    }
    let is_long = low >> 7;
    *bytes = &bytes[1 + usize::from(is_long)..];
    Ok(u64::from(low & 0x7f) | u64::from(high * is_long) << 7)
}

#[inline(never)]
pub(super) fn take_long_number<T: TryFrom<u128>>(bytes: &mut &[u8]) -> Result<T> {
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

#[inline]
pub(super) fn take<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8]> {
    let taken = usize::try_from(count).ok().and_then(|count| bytes.split_off(..count));
    taken.ok_or_else(|| damaged("it ends in the middle of a value"))
}

/// The groups that an entry lies in, for messages. An item has its place in its list.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_are_leb128() {
        let mut bytes = Vec::new();
        put_number(&mut bytes, 624_485);
        assert_eq!(bytes, [0xe5, 0x8e, 0x26], "the example of the DWARF encoding");

        let numbers = Vec::from_iter((0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, 0xa5c3_96f0_1e78_d24b >> bit]));
        let (mut quick, mut plain) = (Vec::new(), Vec::new());
        for &number in &numbers {
            put_number(&mut quick, number);
            put_long_number(&mut plain, number.into());
        }
        assert_eq!(quick, plain);
        let mut rest = &plain[..];
        assert!(numbers.iter().all(|&number| take_number(&mut rest) == Ok(number)) && rest.is_empty());
    }
}
