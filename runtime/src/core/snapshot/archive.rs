//! One description of each piece of state serves to write it and to read it back.
//!
//! Each call names a field and lends its place. In writing the place is only read. In reading it is filled, and the value
//! is checked against what the call says that it may be.

use super::Lockstep;
use super::Replacements;
use super::wire::{Path, Reader, VERSION, Value, Writer, damaged};
use crate::{Bank, Error, ErrorKind, Result, Time};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::RangeInclusive;
use throng_formats::bank::{Clip, NONE, Tables};
use throng_formats::suggest;
use xxhash_rust::xxh3::xxh3_64;

/// Every instant that state can hold: a due time or a fade's end may lie a few hours past the last.
pub(crate) const ANY_TIME: RangeInclusive<i64> = 0..=Time::MAX.0 + (1 << 40);
/// Any number that is finite.
pub(crate) const ANY_NUMBER: RangeInclusive<f32> = f32::MIN..=f32::MAX;

/// A bank's things that a snapshot refers to by name.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub what: &'static str,
    pub count: fn(&Tables) -> usize,
    /// Into `names`.
    pub name: fn(&Tables, usize) -> u32,
    /// Whether it can be found by its name.
    pub is_listed: fn(&Tables, usize) -> bool,
}

/// The [`Table`] of some records that have a `name`.
macro_rules! table {
    ($what:literal, $($table:ident).+) => {
        Table {
            what: $what,
            count: |t| t.$($table).+.len(),
            name: |t, index| t.$($table).+[index].name,
            is_listed: |_, _| true,
        }
    };
}

impl Table {
    pub const NAME: Self =
        Self { what: "name", count: |t| t.names.len(), name: |_, index| index as u32, is_listed: |_, _| true };
    pub const CLIP: Self =
        Self { is_listed: |t, index| t.clips[index].flags & Clip::HIDDEN == 0, ..table!("clip", clips) };
    pub const RIG: Self = table!("rig", rigs);
    pub const MESH: Self = table!("mesh", meshes);
    pub const UNIT: Self = table!("unit", units);
    pub const MODEL: Self = table!("model", models);
    pub const TREE: Self = table!("tree", trees.trees);
    pub const GRAPH: Self = table!("graph", graphs.graphs);
    pub const HELPER_SET: Self = table!("helper set", objects.sets);
}

/// When a reference may be `NONE`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// Never.
    Always,
    /// If it was when it was written.
    IfThere,
    /// Also if a patch has taken the thing away.
    Never,
}

static NO_REPLACEMENTS: Replacements = Replacements::new();

enum Way<'a> {
    Out(Writer<'a>),
    In(Reader<'a>),
    /// Like writing, but the values only go into a hash.
    Hashed(&'a mut Lockstep),
}

#[cold]
fn hash_value(value: Value, hasher: &mut Lockstep) {
    value.hash(hasher);
}

pub(crate) struct Archive<'a> {
    pub t: &'a Tables<'a>,
    /// The crowd's time, or within an actor's fields that actor's own.
    pub now: i64,
    /// Whether it is being read into another bank than it was written from.
    pub is_patched: bool,
    way: Way<'a>,
    replacements: &'a Replacements,
    path: Path<'a>,
    /// For each table that has been searched, its things by their names.
    found: BTreeMap<&'static str, BTreeMap<u32, u32>>,
}

impl<'a> Archive<'a> {
    fn new(bank: &'a Bank, way: Way<'a>, replacements: &'a Replacements) -> Self {
        let (path, found) = Default::default();
        Self { t: bank.tables(), now: 0, is_patched: false, way, replacements, path, found }
    }

    pub fn writing(bank: &'a Bank) -> Self {
        Self::new(bank, Way::Out(Writer::default()), &NO_REPLACEMENTS)
    }

    /// Hashes all that would be written. That is too slow for what every actor has, but suits what few have.
    pub fn hashing(bank: &'a Bank, hasher: &'a mut Lockstep) -> Self {
        Self::new(bank, Way::Hashed(hasher), &NO_REPLACEMENTS)
    }

    pub fn reading(bank: &'a Bank, bytes: &'a [u8], replacements: &'a Replacements) -> Result<Self> {
        Ok(Self::new(bank, Way::In(Reader::new(bytes)?), replacements))
    }

    /// The version of the format that is being written or read.
    pub fn version(&self) -> u32 {
        if let Way::In(reader) = &self.way { reader.version } else { VERSION }
    }

    /// Whether the game would rather lose an actor than the snapshot.
    pub fn drops_actors(&self) -> bool {
        self.replacements.drops_actors
    }

    /// A stored name, or what the game replaces it with if it no longer `exists`.
    pub fn present_name(&self, name: &'a str, exists: impl Fn(&str) -> bool) -> &'a str {
        if !self.is_patched {
            return name;
        }
        self.replacements.candidates(name).find(|name| exists(name)).unwrap_or(name)
    }

    /// Has `fields` transfer the rest of the present group. If that does not fit a patched bank, it is passed over, and the
    /// inner result has the reason.
    pub fn attempt<T>(&mut self, fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let (Way::In(reader), true) = (&self.way, self.is_patched) else { return fields(self).map(Ok) };
        let (start, depth) = (reader.body, self.path.0.len());
        let outcome = fields(self);
        if let (Err(_), Way::In(reader)) = (&outcome, &mut self.way) {
            reader.body = start;
            self.path.0.truncate(depth);
            self.skip_rest()?;
        }
        Ok(outcome)
    }

    /// In reading, passes over the rest of the present group.
    pub fn skip_rest(&mut self) -> Result<()> {
        let Way::In(reader) = &mut self.way else { return Ok(()) };
        let mut depth = 0;
        loop {
            match reader.peek()?.1 {
                Value::Close if depth == 0 => return Ok(()),
                Value::Close => depth -= 1,
                Value::Open(_) => depth += 1,
                _ => {}
            }
            reader.next()?;
        }
    }

    /// Gives what was written.
    pub fn finish(self) -> Result<Vec<u8>> {
        match self.way {
            Way::Out(writer) => Ok(writer.finish()),
            Way::In(reader) if reader.is_at_end() => Ok(Vec::new()),
            Way::In(_) => Err(damaged("there is more after the crowd")),
            Way::Hashed(_) => Ok(Vec::new()),
        }
    }

    /// The bank's content hash, which tells whether it [is patched](Self::is_patched).
    pub fn bank(&mut self, bank: &Bank) -> Result<()> {
        let mut hash = bank.content_hash();
        self.integer("bank", &mut hash, 0..=u64::MAX)?;
        self.is_patched = hash != bank.content_hash();
        Ok(())
    }

    pub fn is_reading(&self) -> bool {
        matches!(self.way, Way::In(_))
    }

    /// Refuses what is being read unless something holds.
    pub fn ensure(&self, holds: bool, fault: &str) -> Result<()> {
        if holds || !self.is_reading() { Ok(()) } else { Err(self.fault("", fault)) }
    }

    #[cold]
    fn fault(&self, key: &str, fault: &str) -> Error {
        let place = self.path.to(0, key);
        if self.is_patched {
            return Error::new(
                ErrorKind::BadSnapshot,
                format_args!("the snapshot does not fit this bank: in `{place}`, {fault}"),
            );
        }
        damaged(format_args!("in `{place}`, {fault}"))
    }

    /// The error for something that a patch has taken away. `others` are the names that there are.
    #[cold]
    pub fn missing<'n>(&self, what: &str, name: &str, others: impl Iterator<Item = &'n str>) -> Error {
        let (place, replacement) = (self.path.to(0, ""), self.replacements.candidates(name).skip(1).last());
        let nearest = suggest(replacement.unwrap_or(name), others);
        if let Some(replacement) = replacement {
            // A misspelling must not cost the game its actors, so this is no fault that they can be dropped for.
            return Error::argument(format_args!(
                "the bank has neither the {what} `{name}`, which `{place}` needs, nor its replacement `{replacement}`{nearest}"
            ));
        }
        Error::new(
            ErrorKind::UnknownName,
            format_args!("the bank has no {what} `{name}`, which `{place}` needs{nearest}"),
        )
    }

    /// Writes `value`, or else reads the entry, which must have the key.
    #[inline(always)]
    fn entry(&mut self, key: &'static str, value: Value) -> Result<Option<Value>> {
        match &mut self.way {
            Way::Out(writer) => writer.put(key, value),
            Way::Hashed(hasher) => hash_value(value, hasher),
            Way::In(_) => return self.read_entry(key),
        }
        Ok(None)
    }

    fn read_entry(&mut self, key: &'static str) -> Result<Option<Value>> {
        let Way::In(reader) = &mut self.way else { return Ok(None) };
        if let Some(value) = reader.next_if(key)? {
            return Ok(Some(value));
        }
        let (found, _) = reader.next()?;
        Err(self.fault(key, &format!("there is `{found}` instead")))
    }

    fn field<T>(
        &mut self,
        key: &'static str,
        place: &mut T,
        out: Value,
        back: impl FnOnce(Value) -> Option<T>,
    ) -> Result<()> {
        if let Some(value) = self.entry(key, out)? {
            *place = back(value).ok_or_else(|| self.fault(key, "the value is out of range"))?;
        }
        Ok(())
    }

    pub fn integer<T>(&mut self, key: &'static str, place: &mut T, range: RangeInclusive<T>) -> Result<()>
    where
        T: Copy + PartialOrd + Into<i128> + TryFrom<i128>,
    {
        self.field(key, place, Value::Integer((*place).into()), |value| match value {
            Value::Integer(number) => T::try_from(number).ok().filter(|number| range.contains(number)),
            _ => None,
        })
    }

    pub fn flag(&mut self, key: &'static str, place: &mut bool) -> Result<()> {
        self.choice(key, place, &[("no", false), ("yes", true)])
    }

    /// Tells whether something is there, which in writing `is_there` says.
    pub fn has(&mut self, key: &'static str, mut is_there: bool) -> Result<bool> {
        self.flag(key, &mut is_there).map(|()| is_there)
    }

    pub fn seed(&mut self, seed: Option<u64>) -> Result<Option<u64>> {
        let (is_seeded, mut seed) = (self.has("seeded", seed.is_some())?, seed.unwrap_or(0));
        self.integer("seed", &mut seed, 0..=u64::MAX).map(|()| is_seeded.then_some(seed))
    }

    pub fn number(&mut self, key: &'static str, place: &mut f32, range: RangeInclusive<f32>) -> Result<()> {
        self.field(key, place, Value::Single(place.to_bits()), |value| match value {
            Value::Single(bits) => Some(f32::from_bits(bits)).filter(|number| range.contains(number)),
            _ => None,
        })
    }

    /// Each is finite.
    pub fn numbers(&mut self, key: &'static str, places: &mut [f32]) -> Result<()> {
        places.iter_mut().try_for_each(|place| self.number(key, place, ANY_NUMBER))
    }

    /// Each is within what an `f32` can hold, and a little more.
    pub fn doubles(&mut self, key: &'static str, places: &mut [f64]) -> Result<()> {
        places.iter_mut().try_for_each(|place| {
            self.field(key, place, Value::Double(place.to_bits()), |value| match value {
                Value::Double(bits) => Some(f64::from_bits(bits)).filter(|number| number.abs() < 1e40),
                _ => None,
            })
        })
    }

    /// Writes a text, or gives the one that was written.
    pub fn text(&mut self, key: &'static str, text: Option<&'a str>) -> Result<Option<&'a str>> {
        let out = match (&mut self.way, text) {
            (Way::Out(writer), Some(text)) => Value::Text(writer.text(text)),
            (Way::Hashed(_), Some(text)) => Value::Integer(xxh3_64(text.as_bytes()).into()),
            _ => Value::Nothing,
        };
        match (self.entry(key, out)?, &self.way) {
            (None, _) => Ok(text),
            (Some(Value::Text(text)), Way::In(reader)) => Ok(Some(reader.texts[text])),
            (Some(Value::Nothing), _) => Ok(None),
            _ => Err(self.fault(key, "the value is no text")),
        }
    }

    /// The same for a text that does not live as long as the archive.
    pub fn owned_text(&mut self, key: &'static str, text: &str) -> Result<String> {
        let mut bytes = text.as_bytes().to_vec();
        self.list(key, &mut bytes, (1 << 16, 0), |a, byte| a.integer("byte", byte, 0..=u8::MAX))?;
        String::from_utf8(bytes).map_err(|_| self.fault(key, "the text is not UTF-8"))
    }

    /// One of some values, by its word.
    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        place: &mut T,
        words: &[(&'static str, T)],
    ) -> Result<()> {
        let word = self.text(key, words.iter().find(|(_, value)| value == place).map(|&(word, _)| word))?;
        self.take_word(key, word, place, words)
    }

    /// One of the variants of an enum. In reading, the place becomes that variant as `blanks` has it, to be filled next.
    pub fn variant<T: Copy>(&mut self, key: &'static str, place: &mut T, blanks: &[(&'static str, T)]) -> Result<()> {
        let own = blanks.iter().find(|(_, blank)| std::mem::discriminant(blank) == std::mem::discriminant(place));
        let word = self.text(key, own.map(|&(word, _)| word))?;
        self.take_word(key, word, place, blanks)
    }

    /// In reading, fills the place with the value that has the word.
    fn take_word<T: Copy>(&self, key: &str, word: Option<&str>, place: &mut T, words: &[(&str, T)]) -> Result<()> {
        if self.is_reading() {
            let found = words.iter().find(|&&(own, _)| Some(own) == word);
            *place = found.ok_or_else(|| self.fault(key, "the value is unknown"))?.1;
        }
        Ok(())
    }

    /// An index into one of the bank's tables, or `NONE`. It is stored with its name, by which another bank finds it.
    pub fn refer(&mut self, key: &'static str, table: Table, place: &mut u32, need: Need) -> Result<()> {
        self.refer_or_lose(key, table, place, need).map(drop)
    }

    /// The same, and tells whether it has become `NONE` because a patched bank lacks what it named.
    pub fn refer_or_lose(&mut self, key: &'static str, table: Table, place: &mut u32, need: Need) -> Result<bool> {
        let (t, count) = (self.t, (table.count)(self.t));
        let name_of = |index: usize| t.name((table.name)(t, index));
        let own = Some(*place as usize).filter(|&index| index < count && !self.is_reading());
        if let (Way::Out(writer), Some(index)) = (&mut self.way, own) {
            let text = writer.name(t, (table.name)(t, index));
            writer.put(key, Value::Text(text));
            writer.put("index", Value::Integer(index as i128));
            return Ok(false);
        }
        let Some(name) = self.text(key, own.map(name_of))? else {
            *place = NONE;
            return self.ensure(need != Need::Always, "something that is needed is not named").map(|()| false);
        };
        self.integer("index", place, 0..=u32::MAX)?;
        if !self.is_patched {
            return self.ensure((*place as usize) < count, "an index is out of range").map(|()| false);
        }
        let listed = || (0..count).filter(|&index| (table.is_listed)(t, index));
        let by_name = self
            .found
            .entry(table.what)
            .or_insert_with(|| listed().map(|index| ((table.name)(t, index), index as u32)).collect());
        let find = |name: &str| t.find_name(name).and_then(|name| by_name.get(&name).copied());
        *place = self.replacements.candidates(name).find_map(find).unwrap_or(NONE);
        if *place == NONE && need != Need::Never {
            return Err(self.missing(table.what, name, listed().map(name_of)));
        }
        Ok(*place == NONE)
    }

    /// A clip, or the rest pose of `rig`, which may be `NONE`.
    pub fn clip_or_rest(&mut self, clip: &mut u32, rig: u32, need: Need) -> Result<()> {
        let rest = self.t.rigs.get(rig as usize).map_or(NONE, |rig| rig.rest);
        if self.has("rests", rest != NONE && *clip == rest)? {
            *clip = rest;
            return Ok(());
        }
        self.refer("clip", Table::CLIP, clip, need)
    }

    pub fn group<T>(&mut self, key: &'static str, fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.item(key, None, fields)
    }

    fn item<T>(
        &mut self,
        key: &'static str,
        number: Option<u64>,
        fields: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.field(key, &mut (), Value::Open(number), |found| (found == Value::Open(number)).then_some(()))?;
        self.path.0.push((key, number));
        let result = fields(self)?;
        self.field("", &mut (), Value::Close, |found| (found == Value::Close).then_some(()))?;
        self.path.0.pop();
        Ok(result)
    }

    /// Whether the next entry that is to be read has this key. In writing, none has.
    #[inline]
    pub fn comes_next(&mut self, key: &'static str) -> Result<bool> {
        let Way::In(reader) = &mut self.way else { return Ok(false) };
        reader.next_has(key)
    }

    /// A group that is left out unless it `is_there`, so that a snapshot from before it existed is read too. Tells whether
    /// it was there.
    pub fn optional(
        &mut self,
        key: &'static str,
        is_there: bool,
        fields: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let is_there = if self.is_reading() { self.comes_next(key)? } else { is_there };
        if is_there { self.group(key, fields).map(|()| true) } else { Ok(false) }
    }

    /// So many groups, or in reading as many as there are. No count is stored, so none has to be trusted.
    pub fn repeat(
        &mut self,
        key: &'static str,
        count: usize,
        most: usize,
        mut fields: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        for place in 0.. {
            let is_there = if self.is_reading() { self.comes_next(key)? } else { place < count };
            if !is_there {
                break;
            }
            self.ensure(place < most, "a list is too long")?;
            self.item(key, Some(place as u64), |archive| fields(archive, place))?;
        }
        Ok(())
    }

    /// In reading, each item starts as `blank`.
    pub fn list<T: Copy>(
        &mut self,
        key: &'static str,
        items: &mut Vec<T>,
        (most, blank): (usize, T),
        mut fields: impl FnMut(&mut Self, &mut T) -> Result<()>,
    ) -> Result<()> {
        if self.is_reading() {
            items.clear();
        }
        self.repeat(key, items.len(), most, |archive, place| {
            items.resize(items.len().max(place + 1), blank);
            fields(archive, &mut items[place])
        })
    }
}
