//! Finds what would stop a graph from compiling, and what would make it act otherwise than was meant.

mod bones;
mod gates;
mod linter;
mod nodes;
mod parameters;
mod wiring;

use super::bound::{BoundGraph, Faults};
use linter::Linter;
use throng_formats::bank::Tables;

pub(super) fn lint(t: &Tables, bound: &BoundGraph) -> Faults {
    let mut lint = Linter { t, bound, graph: &bound.graph, faults: Faults::new() };
    lint.wiring();
    lint.nodes();
    lint.gates();
    lint.parameters();
    lint.bones();
    lint.faults
}
