//! Finds what would stop a graph from compiling, and what would make it act otherwise than was meant.

mod bones;
mod gates;
mod nodes;
mod parameters;
mod wiring;

use super::{Bound, Faults, reach};
use crate::problem::Rule;
use std::collections::BTreeSet;
use throng_formats::bank::Tables;
use throng_formats::source::graph::{Graph, Origin};

pub(super) fn lint(t: &Tables, bound: &Bound) -> Faults {
    let mut lint = Lint { t, bound, graph: &bound.graph, faults: Faults::new() };
    lint.wiring();
    lint.nodes();
    lint.gates();
    lint.parameters();
    lint.bones();
    lint.faults
}

/// No lint recurses, so each is safe on a graph that another refuses.
struct Lint<'a> {
    t: &'a Tables<'a>,
    bound: &'a Bound,
    graph: &'a Graph,
    faults: Faults,
}

impl Lint<'_> {
    fn report(&mut self, rule: Rule, origin: Origin, message: String) {
        self.faults.push((rule, self.graph.fault(origin, message)));
    }

    /// `rest` follows the node's label.
    fn report_node(&mut self, rule: Rule, node: usize, rest: &str) {
        let node = &self.graph.nodes[node];
        self.report(rule, node.origin, format!("{} {rest}", node.label()));
    }

    /// The nodes whose values a state's gate is worked out from.
    fn behind_gate(&self, state: usize, gate: &str) -> BTreeSet<usize> {
        reach(self.graph.nodes[self.graph.states[state].output].wire(gate), |node| self.graph.sources(node))
    }
}

/// `a, b and c`, with only the first few of a long list.
fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    let last =
        if items.len() > 5 { format!("{} more", items.split_off(4).len()) } else { items.pop().unwrap_or_default() };
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// The cycles among `count` things, each of which leads to one other at most.
fn circles(count: usize, next: impl Fn(usize) -> Option<usize>) -> Vec<Vec<usize>> {
    let (mut seen, mut found) = (vec![false; count], Vec::new());
    for start in 0..count {
        let (mut path, mut at) = (Vec::new(), Some(start));
        while let Some(new) = at.filter(|&at| !std::mem::replace(&mut seen[at], true)) {
            path.push(new);
            at = next(new);
        }
        found.extend(path.iter().position(|&own| Some(own) == at).map(|first| path.split_off(first)));
    }
    found
}
