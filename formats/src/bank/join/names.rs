//! The joined bank's names, and what becomes of two things that have one.

use super::{Budget, Joiner, Output, Result};
use crate::bank::{Run, Tables};
use std::borrow::Cow;
use std::collections::HashMap;

/// The index of each text in the joined bank.
pub(super) struct Names<'a>(HashMap<Cow<'a, str>, u32>);

impl<'a> Names<'a> {
    pub fn of(first: &Tables<'a>, budget: &Budget) -> Result<Self> {
        let mut names = HashMap::with_capacity(first.names.len());
        for (name, run) in (0..).zip(first.names) {
            budget.spend(run.len as usize)?;
            names.entry(first.name(name).into()).or_insert(name);
        }
        Ok(Self(names))
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        self.0.get(text).copied()
    }
}

impl<'a> Output<'a> {
    /// The index of a name, which is added if it is new.
    pub fn name(&mut self, text: impl Into<Cow<'a, str>>) -> Result<u32> {
        let (text, tables) = (text.into(), &mut self.tables);
        self.budget.spend(text.len())?;
        Ok(*self.names.0.entry(text).or_insert_with_key(|text| {
            tables.names.push(Run::append(&mut tables.text, text.bytes()));
            tables.names.len() as u32 - 1
        }))
    }
}

/// The names of one kind of thing, such as clips.
pub(super) struct Directory<'a> {
    /// The first bank's things by their names. One that an earlier join renamed is under its old name too.
    namesakes: HashMap<&'a str, Vec<u32>>,
    /// Each name that is in use, with the last number that was put after it.
    taken: HashMap<u32, u32>,
}

impl<'a> Directory<'a> {
    /// `things` gives the index and the name of each of the first bank's.
    pub fn of(first: &Tables<'a>, things: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut directory = Self { namesakes: HashMap::new(), taken: HashMap::new() };
        for (index, name) in things {
            let text = first.name(name);
            let renamed = text.rsplit_once('~').filter(|(_, number)| number.parse::<u32>().is_ok());
            for text in [text].into_iter().chain(renamed.map(|(old, _)| old)) {
                directory.namesakes.entry(text).or_default().push(index);
            }
            directory.reserve(name);
        }
        directory
    }

    /// The first bank's things that a thing of this name could be the same as.
    pub fn namesakes(&self, text: &str) -> &[u32] {
        self.namesakes.get(text).map_or(&[], Vec::as_slice)
    }

    /// Puts a name in use, and tells whether it was free.
    pub fn reserve(&mut self, name: u32) -> bool {
        !self.is_taken(name) && self.taken.insert(name, 1).is_none()
    }

    pub fn is_taken(&self, name: u32) -> bool {
        self.taken.contains_key(&name)
    }

    /// The name of a new thing: its own if that is free, or else its own with `~2`, `~3` and so on after it.
    pub fn claim(&mut self, out: &mut Output<'a>, text: &'a str) -> Result<u32> {
        let own = out.name(text)?;
        let mut name = own;
        while !self.reserve(name) {
            let number = self.taken.entry(own).or_insert(1);
            *number += 1;
            name = out.name(format!("{text}~{number}"))?;
        }
        Ok(name)
    }
}

impl Joiner<'_> {
    /// All are added, since a game may look up a state that nothing refers to.
    pub(super) fn add_names(&mut self) -> Result<()> {
        let second = self.second.t;
        let names = (0..second.names.len() as u32).map(|name| self.out.name(second.name(name)));
        self.second.links.names = names.collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn sort_names(&mut self) {
        let t = &mut self.out.tables;
        t.name_order.extend(t.name_order.len() as u32..t.names.len() as u32);
        t.name_order.sort_by_key(|&name| t.names[name as usize].of(&t.text));
    }
}
