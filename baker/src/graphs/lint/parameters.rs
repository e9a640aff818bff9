//! Parameters and triggers.

use super::linter::{Linter, list};
use crate::problem::Rule;
use std::collections::BTreeSet;
use throng_formats::source::graph::NodeKind;
use throng_formats::source::suggest;

impl Linter<'_> {
    pub(super) fn parameters(&mut self) {
        let graph = self.graph;
        let read = Vec::from_iter((0..graph.nodes.len()).map(|node| graph.parameter_of(node)));
        for (place, node) in graph.nodes.iter().enumerate() {
            if node.kind == NodeKind::Parameter && read[place].is_none() {
                let rest = match node.text("Name") {
                    "" => format!(
                        r#"reads no parameter; write {{"op": "set", "node": "n{}", "key": "Name", "value": NAME}}"#,
                        node.id
                    ),
                    name => {
                        let hint = suggest(name, graph.parameters.iter().map(|parameter| parameter.name.as_str()));
                        format!(
                            "reads `{name}`, which is not declared{hint}. Set its Name, or declare that with `param`"
                        )
                    }
                };
                self.report_node(Rule::UndeclaredParameter, place, &rest);
            }
        }
        let mut machines = vec![BTreeSet::new(); graph.parameters.len()];
        for (state, own) in graph.states.iter().enumerate() {
            let behind = ["Enter", "Exit"].into_iter().flat_map(|gate| self.behind_gate(state, gate));
            behind.filter_map(|node| read[node]).for_each(|parameter| _ = machines[parameter].insert(own.machine));
        }
        for (place, (parameter, machines)) in graph.parameters.iter().zip(machines).enumerate() {
            let mut report = |rule, noun: &str, rest: &str| {
                self.report(rule, parameter.origin, format!("the {noun} `{}` {rest}", parameter.name));
            };
            if parameter.trigger && !parameter.is_trigger() {
                let kind = parameter.kind.name();
                let rest = format!(r#"has the kind {kind}, so `trigger` does nothing; give it "kind": "Flag""#);
                report(Rule::TriggerNotFlag, "parameter", &rest);
            }
            match (parameter.is_trigger(), machines.len()) {
                (true, 0) => {
                    let rest = "reaches no gate, so once it is set nothing clears it; wire a motion.parameter that reads \
                                it to a state's Enter, or make it a plain Flag";
                    report(Rule::TriggerWithoutGate, "trigger", rest);
                }
                (true, 2..) => {
                    let machines = list(machines.iter().map(|&machine| graph.nodes[machine].label()));
                    let rest = format!("is read by {machines}, and the first to fire clears it; give each its own");
                    report(Rule::TriggerShared, "trigger", &rest);
                }
                _ if !read.contains(&Some(place)) => {
                    report(
                        Rule::UnusedParameter,
                        "parameter",
                        "is never read; add a motion.parameter with that Name, or remove it",
                    );
                }
                _ => {}
            }
        }
    }
}
