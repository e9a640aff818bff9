//! The shape of the wires.

use super::linter::{Linter, list};
use crate::graphs::search::{cycles, reach};
use crate::problem::Rule;
use throng_formats::source::graph::{Kind, MAX_DEPTH, NodeKind};
use throng_formats::source::{Place, SourceError};

impl Linter<'_> {
    pub(super) fn wiring(&mut self) {
        self.pin_kinds();
        self.cycles();
        match self.graph.root {
            Some(root) => self.unused_nodes(root),
            None => {
                let message = r#"the graph has no root; add a pose node with no `owner`, or name one with {"op": "root", "node": ID}"#;
                self.faults.push((Rule::GraphWithoutRoot, SourceError::new(&self.bound.file, Place::File, message)));
            }
        }
    }

    fn pin_kinds(&mut self) {
        let graph = self.graph;
        let mut fed = vec![Vec::new(); graph.nodes.len()];
        for (place, node) in graph.nodes.iter().enumerate() {
            let pins =
                node.live_pins().map(|(index, own, pin)| (format!("pin {index} ({})", own.name), own.kind, pin.wire));
            let settings = node.node_type().settings.iter().zip(&node.drivers);
            let driven = settings.map(|(setting, &wire)| (format!("setting {}", setting.key), Kind::Number, wire));
            for (pin, wanted, from) in pins.chain(driven).filter_map(|(pin, kind, wire)| Some((pin, kind, wire?))) {
                let (source, Some(given)) = (&graph.nodes[from], graph.output_of(from)) else { continue };
                if (wanted, given) == (Kind::Pose, Kind::Pose) {
                    fed[from].push(format!("{pin} of {}", node.label()));
                }
                if wanted.takes(given) || (wanted, source.kind) == (Kind::Machine, NodeKind::StateMachine) {
                    continue;
                }
                let cure = match (wanted, given) {
                    (Kind::Flag, Kind::Number | Kind::Integer) => "put a motion.floatCompare between them",
                    _ => "wire that to a pin of its kind, naming the `pin`",
                };
                let (wanted, given, source) = (wanted.name(), given.name(), source.label());
                let rest = format!("takes the kind {wanted} on its {pin}, but {source} gives {given}; {cure}");
                self.report_node(Rule::PinMismatch, place, &rest);
            }
        }
        for (node, pins) in fed.into_iter().enumerate().filter(|(_, pins)| pins.len() > 1) {
            let rest = format!("feeds {}, but a pose has one clock and so one pin; add a copy for each", list(pins));
            self.report_node(Rule::PoseShared, node, &rest);
        }
    }

    /// Takes the nodes in the order in which their sources are done. Those that never come up wait on a cycle.
    fn cycles(&mut self) {
        let graph = self.graph;
        let (mut waiting, mut users) = (vec![0; graph.nodes.len()], vec![Vec::new(); graph.nodes.len()]);
        for (node, waiting) in waiting.iter_mut().enumerate() {
            for source in graph.sources(node) {
                users[source].push(node);
                *waiting += 1;
            }
        }
        let mut ready = Vec::from_iter((0..waiting.len()).filter(|&node| waiting[node] == 0));
        let mut depths = vec![1; waiting.len()];
        while let Some(node) = ready.pop() {
            for &user in &users[node] {
                depths[user] = depths[user].max(depths[node] + 1);
                waiting[user] -= 1;
                ready.extend((waiting[user] == 0).then_some(user));
            }
        }
        if let Some(node) = depths.iter().position(|&depth| depth > MAX_DEPTH) {
            let rest =
                format!("ends a chain of more than {MAX_DEPTH} nodes, which is the limit; make the graph flatter");
            self.report_node(Rule::BadInput, node, &rest);
        }
        let next = |node| graph.sources(node).find(|&source| waiting[source] > 0).filter(|_| waiting[node] > 0);
        for cycle in cycles(waiting.len(), next) {
            let others = list(cycle[1..].iter().rev().map(|&node| graph.nodes[node].label()));
            self.report_node(
                Rule::WireCycle,
                cycle[0],
                &format!("feeds itself through {others}; disconnect one of them"),
            );
        }
    }

    /// Only the last node of a chain is named, since wiring that one brings in the rest.
    fn unused_nodes(&mut self, root: usize) {
        let graph = self.graph;
        let fed = std::collections::BTreeSet::from_iter((0..graph.nodes.len()).flat_map(|node| graph.sources(node)));
        for (place, node) in graph.nodes.iter().enumerate().filter(|(place, _)| *place != root && !fed.contains(place))
        {
            let cure = if reach([place], |node| graph.sources(node)).contains(&root) && node.owner.is_none() {
                let (root, id) = (graph.nodes[root].label(), node.id);
                format!(
                    r#"the root is still {root}, which feeds it; change that with {{"op": "root", "node": "n{id}"}}"#
                )
            } else {
                "connect it, or remove it".into()
            };
            self.report_node(Rule::UnusedNode, place, &format!("reaches neither the root nor a gate; {cure}"));
        }
    }
}
