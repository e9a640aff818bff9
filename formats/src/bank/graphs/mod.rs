//! The records of animation graphs.

use super::tables::tables;
use super::validate::{each, index, optional};
use super::{BankError, Tables};
use bytemuck::{Pod, Zeroable};

tables! {
    GraphTables, GraphTablesBuf;
    /// Animation graphs.
    graphs: Graph = b"GRPH", true;
}

/// An animation graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Graph {
    /// Into `names`.
    pub name: u32,
    /// Into `rigs`: that of all its clips, or [`NONE`](super::NONE) if it has none.
    pub rig: u32,
}

pub(super) fn validate(t: &Tables) -> Result<(), BankError> {
    each("graph", t.graphs.graphs, |graph| index(graph.name, t.names).and(optional(graph.rig, t.rigs)))
}
