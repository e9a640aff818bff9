//! Copies a thing that is made of many records, such as a graph, from one of the banks into other tables.
//!
//! A copy is in the joined bank's terms and is laid out in one fixed way. So two things are the same if their copies, each
//! made in empty tables, have the same bytes.

use super::fit::Fit;
use super::names::Directory;
use super::{Budget, Joiner, Links, Result, Side, linked};
use crate::bank::{NONE, Run, Runs, Tables, TablesBuf};
use bytemuck::Pod;

pub(super) struct Copier<'a> {
    pub from: &'a Tables<'a>,
    pub links: &'a Links,
    pub to: &'a mut TablesBuf,
    pub runs: &'a mut Runs,
    pub budget: &'a Budget,
}

/// A record that a game finds by its name.
pub(super) trait Named: Pod {
    fn name(&self) -> u32;

    /// Copies all that the record has runs of, and gives its own copy, with another name.
    fn copy(&self, copier: &mut Copier, name: u32) -> Result<Self>;
}

impl<'a> Copier<'a> {
    /// For a name, or `NONE`.
    pub fn name(&self, name: u32) -> u32 {
        linked(&self.links.names, name)
    }

    /// For a clip, or `NONE`.
    pub fn clip(&self, clip: u32) -> u32 {
        linked(&self.links.clips, clip)
    }

    pub fn fit(&self, rig: u32) -> Option<&'a Fit> {
        self.links.rigs.get(rig as usize)
    }

    /// For a rig, or `NONE`.
    pub fn rig(&self, rig: u32) -> u32 {
        self.fit(rig).map_or(NONE, |fit| fit.host)
    }

    /// What `copy` makes of each record of a run.
    pub fn each<T, U>(
        &mut self,
        run: Run,
        table: &[T],
        mut copy: impl FnMut(&mut Self, &T) -> Result<U>,
    ) -> Result<Vec<U>> {
        self.budget.read(run, table)?.iter().map(|record| copy(self, record)).collect()
    }

    /// Puts records into a table, unless it has them.
    pub fn put<T: Pod>(&mut self, table: fn(&mut TablesBuf) -> &mut Vec<T>, records: &[T]) -> Run {
        self.runs.share(table(self.to), records)
    }

    /// Copies a run of records that refer to nothing.
    pub fn plain<T: Pod>(&mut self, run: Run, from: &[T], to: fn(&mut TablesBuf) -> &mut Vec<T>) -> Result<Run> {
        Ok(self.put(to, self.budget.read(run, from)?))
    }
}

/// The bytes of a thing's copy in empty tables, without its name.
fn essence<T: Named>(thing: &T, side: &Side, budget: &Budget) -> Result<Vec<u8>> {
    let (mut to, mut runs) = (TablesBuf::default(), Runs::default());
    let copy =
        thing.copy(&mut Copier { from: &side.t, links: &side.links, to: &mut to, runs: &mut runs, budget }, 0)?;
    let mut bytes = to.to_bytes();
    bytes.extend(bytemuck::bytes_of(&copy));
    budget.spend(bytes.len()).map(|()| bytes)
}

impl<'a> Joiner<'a> {
    pub(super) fn directory<T: Named>(&self, first: &[T]) -> Directory<'a> {
        Directory::of(&self.first.t, (0..).zip(first.iter().map(T::name)))
    }

    /// The index of the first bank's thing that has the name and the content of one of the second's.
    pub(super) fn find_same<T: Named>(&self, thing: &T, first: &[T], names: &Directory) -> Result<Option<u32>> {
        self.find_same_where(thing, first, names, |_| Ok(true))
    }

    /// The same, among those whose index passes a further test.
    pub(super) fn find_same_where<T: Named>(
        &self,
        thing: &T,
        first: &[T],
        names: &Directory,
        passes: impl Fn(u32) -> Result<bool>,
    ) -> Result<Option<u32>> {
        let namesakes = names.namesakes(self.second.t.name(thing.name()));
        if !namesakes.is_empty() {
            let own = essence(thing, &self.second, self.out.budget)?;
            for &namesake in namesakes {
                if essence(&first[namesake as usize], &self.first, self.out.budget)? == own && passes(namesake)? {
                    return Ok(Some(namesake));
                }
            }
        }
        Ok(None)
    }

    /// Adds a thing of the second bank to `table`, and gives its index there.
    pub(super) fn add<T: Named>(
        &mut self,
        thing: &T,
        names: &mut Directory<'a>,
        table: fn(&mut TablesBuf) -> &mut Vec<T>,
    ) -> Result<u32> {
        let name = names.claim(&mut self.out, self.second.t.name(thing.name()))?;
        let (Side { t, links }, out) = (&self.second, &mut self.out);
        let mut copier = Copier { from: t, links, to: &mut out.tables, runs: &mut out.runs, budget: out.budget };
        let copy = thing.copy(&mut copier, name)?;
        Ok(Run::append(table(&mut out.tables), [copy]).start)
    }

    /// Adds those of the second's things that the first lacks, and gives the index that each has in `table`.
    pub(super) fn add_all<T: Named>(
        &mut self,
        [first, second]: [&[T]; 2],
        table: fn(&mut TablesBuf) -> &mut Vec<T>,
    ) -> Result<Vec<u32>> {
        let mut names = self.directory(first);
        let link = |thing| match self.find_same(thing, first, &names)? {
            Some(same) => Ok(same),
            None => self.add(thing, &mut names, table),
        };
        second.iter().map(link).collect()
    }
}
