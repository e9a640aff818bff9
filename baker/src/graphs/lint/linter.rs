//! What every lint works with: the graph, and the faults found so far.

use crate::graphs::bound::{BoundGraph, Faults};
use crate::graphs::search::reach;
use crate::problem::Rule;
use std::collections::BTreeSet;
use throng_formats::bank::Tables;
use throng_formats::source::graph::{Graph, Origin};

/// No lint recurses, so each is safe on a graph that another refuses.
pub struct Linter<'a> {
    pub t: &'a Tables<'a>,
    pub bound: &'a BoundGraph,
    pub graph: &'a Graph,
    pub faults: Faults,
}

impl Linter<'_> {
    pub fn report(&mut self, rule: Rule, origin: Origin, message: String) {
        self.faults.push((rule, self.graph.fault(origin, message)));
    }

    /// Reports a fault whose message is the node's label and then `rest`.
    pub fn report_node(&mut self, rule: Rule, node: usize, rest: &str) {
        let node = &self.graph.nodes[node];
        self.report(rule, node.origin, format!("{} {rest}", node.label()));
    }

    /// The nodes whose values a state's gate is worked out from.
    pub fn behind_gate(&self, state: usize, gate: &str) -> BTreeSet<usize> {
        reach(self.graph.nodes[self.graph.states[state].output].wire(gate), |node| self.graph.sources(node))
    }
}

/// `a, b and c`, with only the first few of a long list.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    let last =
        if items.len() > 5 { format!("{} more", items.split_off(4).len()) } else { items.pop().unwrap_or_default() };
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
