//! Animation graphs.

use crate::crowd::Tick;
use std::hash::Hasher;
use throng_formats::bank::Tables;

/// The parameters and live state of every actor that a graph drives.
#[derive(Clone, Default)]
pub(crate) struct Graphs;

impl Graphs {
    /// Gives the index that the other calls take.
    pub fn create(&mut self, _t: &Tables, _graph: u32, _seed: Option<u64>) -> u32 {
        0
    }

    pub fn destroy(&mut self, _state: u32) {}

    /// Gives the first instant at which a turn that reaches it has anything to decide or report.
    pub fn tick(&mut self, _state: u32, _tick: &mut Tick) -> i64 {
        crate::time::NEVER
    }

    pub fn hash(&self, _state: u32, _hasher: &mut impl Hasher) {}

    pub fn memory(&self) -> usize {
        0
    }
}
