//! One description of each piece of state serves to write it and to read it back.
//!
//! Each call names a field and lends its place. In writing the place is only read. In reading it is filled, and the value
//! is checked against what the call says that it may be.

use super::reader::Reader;
use super::shared::{Remembered, Sort};
use super::wire::{Form, Path, VERSION, Value, damaged};
use super::writer::Writer;
use super::{Lockstep, Replacements};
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
    sort: Sort,
    pub count: fn(&Tables) -> usize,
    /// Into `names`.
    pub name: fn(&Tables, usize) -> u32,
    /// Whether it can be found by its name.
    pub is_listed: fn(&Tables, usize) -> bool,
}

/// The [`Table`] of some records that have a `name`.
macro_rules! table {
    ($what:literal, $sort:ident, $($table:ident).+) => {
        Table {
            what: $what,
            sort: Sort::$sort,
            count: |t| t.$($table).+.len(),
            name: |t, index| t.$($table).+[index].name,
            is_listed: |_, _| true,
        }
    };
}

impl Table {
    pub const NAME: Self = Self {
        what: "name",
        sort: Sort::Name,
        count: |t| t.names.len(),
        name: |_, index| index as u32,
        is_listed: |_, _| true,
    };
    pub const CLIP: Self =
        Self { is_listed: |t, index| t.clips[index].flags & Clip::HIDDEN == 0, ..table!("clip", Clip, clips) };
    pub const RIG: Self = table!("rig", Rig, rigs);
    pub const MESH: Self = table!("mesh", Mesh, meshes);
    pub const UNIT: Self = table!("unit", Unit, units);
    pub const MODEL: Self = table!("model", Model, models);
    pub const TREE: Self = table!("tree", Tree, trees.trees);
    pub const GRAPH: Self = table!("graph", Graph, graphs.graphs);
    pub const HELPER_SET: Self = table!("helper set", HelperSet, objects.sets);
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

/// Every field asks which it is, and a plain tag answers sooner than one that is hidden in a list's capacity.
#[repr(u8)]
pub(super) enum Way<'a> {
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
    pub(super) way: Way<'a>,
    /// For each of the records of a snapshot that is being read.
    pub(super) remembered: Vec<Remembered>,
    replacements: &'a Replacements,
    pub(super) path: Path<'a>,
    /// For each table that has been searched, its things by their names.
    found: BTreeMap<&'static str, BTreeMap<u32, u32>>,
}

impl<'a> Archive<'a> {
    fn new(bank: &'a Bank, way: Way<'a>, replacements: &'a Replacements) -> Self {
        let (path, found) = Default::default();
        let records = if let Way::In(reader) = &way { reader.record_count() } else { 0 };
        let remembered = vec![None; records];
        Self { t: bank.tables(), now: 0, is_patched: false, way, remembered, replacements, path, found }
    }

    pub fn writing(bank: &'a Bank) -> Self {
        Self::new(bank, Way::Out(Writer::new()), &NO_REPLACEMENTS)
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

    /// In reading, about how many times more there is in all than has been read.
    pub fn whole_over_read(&self) -> Option<f64> {
        if let Way::In(reader) = &self.way { Some(reader.whole_over_read()) } else { None }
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
        let (start, depth) = (reader.place(), self.path.0.len());
        let outcome = fields(self);
        if let (Err(_), Way::In(reader)) = (&outcome, &mut self.way) {
            reader.go_to(start);
            self.path.0.truncate(depth);
            self.skip_rest()?;
        }
        Ok(outcome)
    }

    /// In reading, passes over the rest of the present group.
    pub fn skip_rest(&mut self) -> Result<()> {
        let Way::In(reader) = &mut self.way else { return Ok(()) };
        let mut depth = 0u64;
        while depth > 0 || !reader.is_at_close()? {
            match reader.next()?.1 {
                Value::Close => depth -= 1,
                Value::Open | Value::Item => depth += 1,
                Value::SharedList(count) => (0..count).try_for_each(|_| reader.number().map(drop))?,
                _ => {}
            }
        }
        Ok(())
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

    #[inline]
    pub fn is_reading(&self) -> bool {
        matches!(self.way, Way::In(_))
    }

    /// Refuses what is being read unless something holds.
    #[inline]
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

    /// The next entry's value, in any form. The entry must have the key. The calls below take the usual forms themselves.
    #[inline(never)]
    fn read(&mut self, key: &'static str) -> Result<Value<'a>> {
        let Way::In(reader) = &mut self.way else { return Ok(Value::Nothing) };
        match reader.next()? {
            (found, value) if found == key => Ok(value),
            (found, _) => Err(self.fault(key, &format!("there is `{found}` instead"))),
        }
    }

    #[cold]
    fn out_of_range(&self, key: &str) -> Error {
        self.fault(key, "the value is out of range")
    }

    #[inline(always)]
    pub fn integer<T>(&mut self, key: &'static str, place: &mut T, range: RangeInclusive<T>) -> Result<()>
    where
        T: Copy + PartialOrd + Into<i128> + TryFrom<i128>,
    {
        let own: i128 = (*place).into();
        match &mut self.way {
            Way::Out(writer) if own >= 0 => writer.unsigned(key, own as u64),
            Way::Out(writer) => writer.signed(key, own),
            Way::Hashed(hasher) => hash_value(Value::Integer(own), hasher),
            Way::In(reader) => {
                let number = match reader.form_of(key)? {
                    Some(Form::FixedUnsigned) => T::try_from(reader.pass().into()),
                    Some(Form::Unsigned) => {
                        reader.pass();
                        T::try_from(reader.number()?.into())
                    }
                    _ => T::try_from(self.read_integer(key)?),
                };
                *place = number.ok().filter(|number| range.contains(number)).ok_or_else(|| self.out_of_range(key))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn read_integer(&mut self, key: &'static str) -> Result<i128> {
        if let Value::Integer(number) = self.read(key)? { Ok(number) } else { Err(self.out_of_range(key)) }
    }

    #[inline(always)]
    pub fn flag(&mut self, key: &'static str, place: &mut bool) -> Result<()> {
        self.choice(key, place, &[("no", false), ("yes", true)])
    }

    /// Tells whether something is there, which in writing `is_there` says.
    #[inline(always)]
    pub fn has(&mut self, key: &'static str, mut is_there: bool) -> Result<bool> {
        self.flag(key, &mut is_there).map(|()| is_there)
    }

    pub fn seed(&mut self, seed: Option<u64>) -> Result<Option<u64>> {
        let (is_seeded, mut seed) = (self.has("seeded", seed.is_some())?, seed.unwrap_or(0));
        self.integer("seed", &mut seed, 0..=u64::MAX).map(|()| is_seeded.then_some(seed))
    }

    #[inline(always)]
    pub fn number(&mut self, key: &'static str, place: &mut f32, range: RangeInclusive<f32>) -> Result<()> {
        match &mut self.way {
            Way::Out(writer) => writer.single(key, place.to_bits()),
            Way::Hashed(hasher) => hash_value(Value::Single(place.to_bits()), hasher),
            Way::In(reader) => {
                let is_fixed = reader.form_of(key)? == Some(Form::FixedSingle);
                *place = match if is_fixed { Value::Single(reader.pass()) } else { self.read(key)? } {
                    Value::Single(bits) if range.contains(&f32::from_bits(bits)) => f32::from_bits(bits),
                    _ => return Err(self.out_of_range(key)),
                };
            }
        }
        Ok(())
    }

    /// Each is finite.
    pub fn numbers(&mut self, key: &'static str, places: &mut [f32]) -> Result<()> {
        places.iter_mut().try_for_each(|place| self.number(key, place, ANY_NUMBER))
    }

    /// Each is within what an `f32` can hold, and a little more.
    pub fn doubles(&mut self, key: &'static str, places: &mut [f64]) -> Result<()> {
        for place in places {
            match &mut self.way {
                Way::Out(writer) => writer.double(key, place.to_bits()),
                Way::Hashed(hasher) => hash_value(Value::Double(place.to_bits()), hasher),
                Way::In(_) => match self.read(key)? {
                    Value::Double(bits) if f64::from_bits(bits).abs() < 1e40 => *place = f64::from_bits(bits),
                    _ => return Err(self.out_of_range(key)),
                },
            }
        }
        Ok(())
    }

    /// Writes a text, or gives the one that was written.
    pub fn text(&mut self, key: &'static str, text: Option<&'a str>) -> Result<Option<&'a str>> {
        match (&mut self.way, text) {
            (Way::Out(writer), Some(text)) => writer.text(key, text),
            (Way::Out(writer), None) => writer.mark(key, Form::Nothing),
            (Way::Hashed(hasher), Some(text)) => hash_value(Value::Integer(xxh3_64(text.as_bytes()).into()), hasher),
            (Way::Hashed(hasher), None) => hash_value(Value::Nothing, hasher),
            (Way::In(_), _) => {
                return match self.read(key)? {
                    Value::Text(text) => Ok(Some(text)),
                    Value::Nothing => Ok(None),
                    _ => Err(self.fault(key, "the value is no text")),
                };
            }
        }
        Ok(text)
    }

    /// The same for a text that does not live as long as the archive.
    pub fn owned_text(&mut self, key: &'static str, text: &str) -> Result<String> {
        let mut bytes = text.as_bytes().to_vec();
        self.list(key, &mut bytes, (1 << 16, 0), |a, byte| a.integer("byte", byte, 0..=u8::MAX))?;
        String::from_utf8(bytes).map_err(|_| self.fault(key, "the text is not UTF-8"))
    }

    /// One of some values, by its word.
    #[inline(always)]
    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        key: &'static str,
        place: &mut T,
        words: &[(&'static str, T)],
    ) -> Result<()> {
        self.word(key, place, words, T::eq)
    }

    /// One of the variants of an enum. In reading, the place becomes that variant as `blanks` has it, to be filled next.
    #[inline]
    pub fn variant<T: Copy>(&mut self, key: &'static str, place: &mut T, blanks: &[(&'static str, T)]) -> Result<()> {
        self.word(key, place, blanks, |blank, own| std::mem::discriminant(blank) == std::mem::discriminant(own))
    }

    /// Writes the word whose value `is_like` the place's, or fills the place with the value of the word that is read.
    #[inline(always)]
    fn word<T: Copy>(
        &mut self,
        key: &'static str,
        place: &mut T,
        words: &[(&'static str, T)],
        is_like: impl Fn(&T, &T) -> bool,
    ) -> Result<()> {
        let Way::In(reader) = &mut self.way else {
            match (&mut self.way, words.iter().find(|(_, value)| is_like(value, place))) {
                (Way::Out(writer), Some(&(word, _))) => writer.word(key, word),
                (_, own) => _ = self.text(key, own.map(|&(word, _)| word))?,
            }
            return Ok(());
        };
        let is_fixed = reader.form_of(key)? == Some(Form::FixedText);
        let word = if is_fixed { Some(reader.pass_word()?) } else { self.text(key, None)? };
        let found = words.iter().find(|&&(own, _)| Some(own) == word);
        *place = found.ok_or_else(|| self.fault(key, "the value is unknown"))?.1;
        Ok(())
    }

    /// An index into one of the bank's tables, or `NONE`. It is stored with its name, by which another bank finds it.
    #[inline(always)]
    pub fn refer(&mut self, key: &'static str, table: Table, place: &mut u32, need: Need) -> Result<()> {
        self.refer_or_lose(key, table, place, need).map(drop)
    }

    /// The same, and tells whether it has become `NONE` because a patched bank lacks what it named.
    #[inline(always)]
    pub fn refer_or_lose(&mut self, key: &'static str, table: Table, place: &mut u32, need: Need) -> Result<bool> {
        let mut is_lost = false;
        if self.passes_nothing(key, *place as usize >= (table.count)(self.t))? {
            *place = NONE;
        } else {
            self.shared(key, table.sort, place, |a, place| {
                a.name_and_index(key, table, place, need).map(|has_gone| is_lost = has_gone)
            })?;
        }
        self.ensure(need != Need::Always || *place != NONE, "something that is needed is not named").map(|()| is_lost)
    }

    /// Writes an entry with no value if `is_nothing`, or reads one if it comes next. Tells whether it did.
    #[inline(always)]
    fn passes_nothing(&mut self, key: &'static str, is_nothing: bool) -> Result<bool> {
        match &mut self.way {
            Way::Out(writer) if is_nothing => writer.mark(key, Form::Nothing),
            Way::In(reader) => {
                return Ok((reader.form_of(key)? == Some(Form::Nothing)).then(|| reader.pass()).is_some());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The entries of a reference. Tells whether a patched bank lacks what it named.
    #[inline(never)]
    fn name_and_index(&mut self, key: &'static str, table: Table, place: &mut u32, need: Need) -> Result<bool> {
        let (t, count) = (self.t, (table.count)(self.t));
        let name_of = |index: usize| t.name((table.name)(t, index));
        let own = Some(*place as usize).filter(|&index| index < count && !self.is_reading());
        let Some(name) = self.text(key, own.map(name_of))? else {
            *place = NONE;
            return Ok(false);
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

    #[inline(always)]
    pub fn group<T>(&mut self, key: &'static str, fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.open(key, None)?;
        let result = fields(self)?;
        self.close().map(|()| result)
    }

    /// Starts a group, which is an item of a list if it has a number.
    #[inline(always)]
    fn open(&mut self, key: &'static str, number: Option<u64>) -> Result<()> {
        if number.is_some() {
            self.end_run();
            self.mark(key, Form::Item, Value::Item)?;
        } else {
            self.mark(key, Form::Open, Value::Open)?;
        }
        if self.is_reading() {
            self.path.0.push((key, number));
        }
        Ok(())
    }

    /// Each item of a list is a run of its own, so that lists of all lengths have the same shapes.
    #[inline(always)]
    fn end_run(&mut self) {
        if let Way::Out(writer) = &mut self.way {
            writer.end_run();
        }
    }

    #[inline(always)]
    fn close(&mut self) -> Result<()> {
        self.mark("", Form::Close, Value::Close)?;
        self.path.0.pop();
        Ok(())
    }

    /// An entry that can have only one value.
    #[inline(always)]
    fn mark(&mut self, key: &'static str, form: Form, value: Value<'static>) -> Result<()> {
        match &mut self.way {
            Way::Out(writer) => writer.mark(key, form),
            Way::Hashed(hasher) => hash_value(value, hasher),
            Way::In(reader) => match reader.form_of(key)? {
                Some(found) if found == form => _ = reader.pass(),
                _ => return self.read_mark(key, value),
            },
        }
        Ok(())
    }

    #[inline(never)]
    fn read_mark(&mut self, key: &'static str, value: Value) -> Result<()> {
        if self.read(key)? == value { Ok(()) } else { Err(self.out_of_range(key)) }
    }

    /// Whether the next entry that is to be read has this key. In writing, none has.
    #[inline(always)]
    pub fn comes_next(&mut self, key: &'static str) -> Result<bool> {
        let Way::In(reader) = &mut self.way else { return Ok(false) };
        Ok(reader.form_of(key)?.is_some())
    }

    /// A group that is left out unless it `is_there`, so that a snapshot from before it existed is read too. Tells whether
    /// it was there.
    #[inline(always)]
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
    #[inline]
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
                if place > 0 {
                    self.end_run();
                }
                break;
            }
            self.ensure(place < most, "a list is too long")?;
            self.open(key, Some(place as u64))?;
            fields(self, place)?;
            self.close()?;
        }
        Ok(())
    }

    /// In reading, each item starts as `blank`.
    #[inline]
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
