//! Where a state machine can go, and where it cannot.

use super::linter::{Linter, list};
use crate::graphs::search::{cycles, reach};
use crate::problem::Rule;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank;
use throng_formats::source::graph::{Gate, Kind, Machine, Node, NodeKind, Transition};

fn is_blend(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Blend1d | NodeKind::Blend2d | NodeKind::VelocityBlend)
}

fn pose_wires(node: &Node) -> impl Iterator<Item = usize> {
    node.live_pins().filter(|(_, own, _)| own.kind == Kind::Pose).filter_map(|(.., pin)| pin.wire)
}

impl Linter<'_> {
    pub(super) fn gates(&mut self) {
        let graph = self.graph;
        // A machine that feeds a blend takes that one's clock.
        let blends = graph.nodes.iter().filter(|node| is_blend(node) && node.flag("Loop"));
        let led = reach(blends.flat_map(pose_wires), |node| self.phase_sources(&graph.nodes[node]));
        let loops = |state: usize| {
            if led.contains(&graph.states[state].machine) { vec![Some(true)] } else { self.loops(state) }
        };
        let loops = Vec::from_iter((0..graph.states.len()).map(loops));
        for node in graph.nodes.iter().filter(|node| node.kind == NodeKind::StateMachine) {
            let mut leaving: BTreeMap<Option<usize>, Vec<&Transition>> = BTreeMap::new();
            node.machine.transitions.iter().for_each(|own| leaving.entry(own.from).or_default().push(own));
            let from = |state| leaving.get(&state).map_or(&[][..], Vec::as_slice);
            let targets = |state| from(state).iter().map(|transition| transition.to);
            let reached = reach(targets(None).chain(node.machine.default), |state| targets(Some(state)));
            for &state in &node.machine.states {
                self.ways_in(&node.machine, state, reached.contains(&state));
                self.ways_out(state, from(Some(state)), &loops[state]);
            }
            self.open_loops(&node.machine, |state| targets(Some(state)).find(|&to| graph.enter(to) == Gate::Open));
            self.any_state(&node.machine, from(None));
        }
        self.finished_on_loops(&loops);
    }

    fn state(&self, state: usize) -> String {
        format!("`{}`", self.graph.states[state].name)
    }

    /// `rest` follows the state's name and its machine's.
    fn report_state(&mut self, rule: Rule, state: usize, rest: &str) {
        let state = &self.graph.states[state];
        let machine = self.graph.nodes[state.machine].label();
        self.report(rule, state.origin, format!("the state `{}` of {machine} {rest}", state.name));
    }

    fn ways_in(&mut self, machine: &Machine, state: usize, is_reached: bool) {
        let sources = machine.transitions.iter().filter(|own| own.to == state);
        let sources = list(sources.map(|own| own.from.map_or("Any State".into(), |from| self.state(from))));
        let own = &self.graph.states[state];
        if !sources.is_empty() && self.graph.enter(state) == Gate::Closed {
            let open = format!(r#"{{"op": "gate", "state": "s{}", "enter": true}}"#, own.id);
            let output = self.graph.nodes[own.output].id;
            let wire = format!(r#"{{"op": "connect", "from": FLAG, "to": "n{output}", "pin": "Enter"}}"#);
            let cause = format!("its Enter gate is closed, so no transition from {sources} can fire");
            let rest = if machine.default == Some(state) {
                format!(
                    "is never returned to: {cause}. A machine starts in its default state without asking Enter, but \
                     the way back does ask. To let it back, write {open}"
                )
            } else {
                format!(
                    "is never entered: {cause}. Every Enter starts closed, and a transition has no condition of its \
                     own. To enter on a trigger or a condition, write {wire}; to enter whenever the state before \
                     allows, write {open}"
                )
            };
            self.report_state(Rule::ClosedEnter, state, &rest);
        }
        if let Some(default) = machine.default.filter(|_| !is_reached) {
            let rest =
                format!("cannot be reached from the default state, {}; add a transition to it", self.state(default));
            self.report_state(Rule::UnreachableState, state, &rest);
        }
    }

    fn ways_out(&mut self, state: usize, leaving: &[&Transition], loops: &[Option<bool>]) {
        let (own, exit) = (&self.graph.states[state], self.graph.exit(state));
        if exit == Gate::Closed && !leaving.is_empty() {
            let targets = list(leaving.iter().map(|transition| self.state(transition.to)));
            let open = format!(r#"{{"op": "gate", "state": "s{}", "exit": true}}"#, own.id);
            let rest =
                format!("has a closed Exit gate, so no transition to {targets} can fire; wire Exit, or write {open}");
            return self.report_state(Rule::ClosedExit, state, &rest);
        }
        let Some(first) = leaving.iter().position(|own| self.graph.enter(own.to) == Gate::Open) else { return };
        let (name, open) = (self.state(state), self.state(leaving[first].to));
        if exit == Gate::Open && !loops.is_empty() && loops.iter().all(|loops| *loops == Some(false)) {
            let output = self.graph.nodes[own.output].id;
            let rest = format!(
                "plays once, but is left for {open} after one tick, as its Exit and that one's Enter are open; add a \
                 motion.stateFinished with the owner s{}, and connect it to the pin Exit of n{output}",
                own.id
            );
            self.report_state(Rule::OneShotCutShort, state, &rest);
        }
        for hidden in &leaving[first + 1..] {
            let message = format!(
                "the transition from {name} to {} is hidden: the one to {open} is tried first, and that Enter is always \
                 open; wire a condition to that Enter, or make that transition last",
                self.state(hidden.to)
            );
            self.report(Rule::HiddenTransition, hidden.origin, message);
        }
    }

    /// `open` gives the first state with an open Enter that a state leads to.
    fn open_loops(&mut self, Machine { states, .. }: &Machine, open: impl Fn(usize) -> Option<usize>) {
        let graph = self.graph;
        let next =
            |at: usize| states.binary_search(&open(states[at]).filter(|_| graph.exit(states[at]) == Gate::Open)?).ok();
        for circle in cycles(states.len(), next) {
            let others = list(circle[1..].iter().map(|&at| self.state(states[at])));
            let rest = format!(
                "is in a loop with {others} whose gates are all open, so the machine never settles; wire a condition \
                 to an Enter or an Exit of theirs"
            );
            self.report_state(Rule::OpenLoop, states[circle[0]], &rest);
        }
    }

    fn any_state(&mut self, machine: &Machine, leaving: &[&Transition]) {
        let graph = self.graph;
        let read = |state| {
            let readers = self.behind_gate(state, "Enter").into_iter().map(|node| &graph.nodes[node]);
            BTreeSet::from_iter(readers.filter(|node| node.kind == NodeKind::Parameter).map(|node| node.text("Name")))
        };
        let ends = machine.states.iter().filter(|&&state| graph.exit(state) == Gate::Closed);
        let ends = Vec::from_iter(ends.map(|&end| (end, read(end))));
        let judge = |to: usize| {
            let (own, target) = (read(to), self.state(to));
            let (end, parameters) = match graph.enter(to) {
                Gate::Closed => return None,
                Gate::Open => {
                    let rest = "is a target of Any State and has an open Enter, so the machine goes there at once from \
                                every other state; wire a condition to its Enter";
                    return Some((Rule::AnyStateOpen, to, rest.into()));
                }
                Gate::Wired(_) => ends.iter().find(|(end, parameters)| *end != to && parameters.is_disjoint(&own))?,
            };
            let guard =
                parameters.first().map_or("a parameter that both Enter gates read".into(), |name| format!("`{name}`"));
            let rest = format!(
                "can be entered through Any State from {}, though the Exit of that is closed, since Any State does not \
                 ask Exit; make the Enter of {target} depend on {guard} too, with a motion.logic",
                self.state(*end)
            );
            Some((Rule::AnyStateRevives, to, rest))
        };
        for (rule, state, rest) in Vec::from_iter(leaving.iter().filter_map(|transition| judge(transition.to))) {
            self.report_state(rule, state, &rest);
        }
    }

    /// The nodes that a node may take its phase from.
    fn phase_sources(&self, node: &Node) -> Vec<usize> {
        use NodeKind::*;
        match node.kind {
            _ if is_blend(node) => Vec::new(),
            StateMachine => node.machine.states.iter().map(|&state| self.graph.states[state].output).collect(),
            Selector | ConditionSelector | RandomSelector => pose_wires(node).collect(),
            _ => node
                .live_pins()
                .find(|(_, own, _)| own.kind == Kind::Pose)
                .and_then(|(.., pin)| pin.wire)
                .into_iter()
                .collect(),
        }
    }

    /// For each clock that may give a state its phase, whether it loops; None where that is not known.
    fn loops(&self, state: usize) -> Vec<Option<bool>> {
        let graph = self.graph;
        let reached = reach([graph.states[state].output], |node| self.phase_sources(&graph.nodes[node]));
        let clocks = reached.into_iter().filter_map(|place| match &graph.nodes[place] {
            node if is_blend(node) => Some(Some(node.flag("Loop"))),
            node @ Node { kind: NodeKind::Clip, .. } => Some(match node.text("Looping") {
                "FromClip" => {
                    self.bound.clips[place].map(|clip| self.t.clips[clip as usize].flags & bank::Clip::LOOPS != 0)
                }
                looping => Some(looping == "Loop"),
            }),
            _ => None,
        });
        clocks.collect()
    }

    fn finished_on_loops(&mut self, loops: &[Vec<Option<bool>>]) {
        let graph = self.graph;
        let waits = |node: &usize| {
            let node = &graph.nodes[*node];
            node.kind == NodeKind::StateFinished && node.text("By") == "Progress"
        };
        let is_looping = |state: &usize| loops[*state].contains(&Some(true));
        // A gate of the machine that is read is only asked while certain states are current. Any other use sees all.
        let mut found: BTreeMap<usize, Option<usize>> = BTreeMap::new();
        for (state, own) in graph.states.iter().enumerate() {
            let machine = &graph.nodes[own.machine].machine;
            let sources = machine.transitions.iter().filter(|transition| transition.to == state);
            let others = || machine.states.iter().copied().filter(|&other| other != state).find(is_looping);
            let before =
                sources.clone().find_map(|own| own.from.map_or_else(others, |from| Some(from).filter(is_looping)));
            for (gate, current) in [("Exit", Some(state).filter(is_looping)), ("Enter", before)] {
                let readers = self.behind_gate(state, gate).into_iter().filter(waits);
                for node in readers.filter(|&node| graph.machine_read_by(node) == Some(own.machine)) {
                    let first = found.entry(node).or_default();
                    *first = first.or(current);
                }
            }
        }
        for node in (0..graph.nodes.len()).filter(waits) {
            let any = || graph.nodes[graph.machine_read_by(node)?].machine.states.iter().copied().find(is_looping);
            let Some(state) = found.get(&node).copied().unwrap_or_else(any) else { continue };
            let rest = format!(
                "waits for the end of the state {}, which loops, so its phase can wrap past the threshold unseen; set \
                 Looping of its clip to Once and Loop of any blend over it to false, or By of this node to Seconds",
                self.state(state)
            );
            self.report_node(Rule::FinishedOnLoop, node, &rest);
        }
    }
}
