//! Stores equal runs of records once.

use super::Run;
use bytemuck::Pod;
use std::any::TypeId;
use std::collections::HashMap;

/// The runs that some tables already have, by their type of record and a hash of their bytes.
#[derive(Default)]
pub struct Runs(HashMap<(TypeId, u64), Run>);

fn key<T: Pod>(records: &[T]) -> (TypeId, u64) {
    (TypeId::of::<T>(), xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(records)))
}

/// Whether two lists of records are equal bit for bit.
pub(super) fn same_bytes<T: Pod>(one: &[T], other: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(one) == bytemuck::cast_slice::<T, u8>(other)
}

impl Runs {
    /// Where `records` are in `table`, to which they are added if need be.
    pub fn share<T: Pod>(&mut self, table: &mut Vec<T>, records: &[T]) -> Run {
        let run = *self.0.entry(key(records)).or_insert_with(|| Run::append(table, records.iter().copied()));
        match table.get(run.start as usize..).and_then(|rest| rest.get(..run.len as usize)) {
            Some(known) if same_bytes(known, records) => run,
            _ => Run::append(table, records.iter().copied()),
        }
    }

    /// Offers a run that `table` already has for sharing.
    pub(super) fn remember<T: Pod>(&mut self, table: &[T], run: Run) {
        self.0.entry(key(run.of(table))).or_insert(run);
    }
}
