//! Stores equal runs of records once.

use bytemuck::Pod;
use std::collections::HashMap;
use throng_formats::bank::Run;

/// The runs that one table already has, by a hash of their bytes.
#[derive(Default)]
pub struct Runs(HashMap<u64, Run>);

impl Runs {
    /// Where `records` are in `table`, to which they are added if need be.
    pub fn share<T: Pod>(&mut self, table: &mut Vec<T>, records: &[T]) -> Run {
        let bytes: &[u8] = bytemuck::cast_slice(records);
        let run = *self
            .0
            .entry(xxhash_rust::xxh3::xxh3_64(bytes))
            .or_insert_with(|| Run::append(table, records.iter().copied()));
        if bytemuck::cast_slice::<T, u8>(run.of(table)) == bytes {
            run
        } else {
            Run::append(table, records.iter().copied())
        }
    }
}

#[derive(Default)]
pub struct Shared {
    pub ranges: Runs,
    pub timelines: Runs,
    pub keys: Runs,
    pub curve_keys: Runs,
    pub skin_joints: Runs,
    pub skins: Runs,
    pub points: Runs,
}
