//! Checks all that the runtime trusts of a graph. No two nodes share a word, so none can read what it did not write.

use super::*;
use crate::bank::validate::{Checked, Inspection, each, ensure, finite, index, optional, run};
use crate::bank::{BankError, MAX_DURATION_US, NONE};

pub(in crate::bank) fn validate(t: &Inspection) -> Result<(), BankError> {
    each("mask", t.graphs.masks, |mask| {
        let weights = run(Run { start: mask.weights, len: index(mask.rig, t.rigs)?.joints.len }, t.graphs.weights)?;
        ensure(weights.iter().all(|weight| (0.0..=1.0).contains(weight)), "a weight is out of range")
    })?;
    each("graph", t.graphs.graphs, |graph| {
        index(graph.name, t.names).and(optional(graph.rig, t.rigs))?;
        Checker { t, graph, nodes: run(graph.nodes, t.graphs.nodes)? }.check()
    })
}

struct Checker<'a> {
    t: &'a Inspection<'a>,
    graph: &'a Graph,
    nodes: &'a [Node],
}

impl Checker<'_> {
    fn check(&self) -> Checked {
        let (t, root) = (self.t, self.nodes.first().ok_or("there is no root")?);
        ensure(root.parent == NO_NODE && usize::from(root.end) == self.nodes.len(), "the root is not one")?;
        let words = u64::from(self.graph.fixed_words) + u64::from(root.words);
        ensure(self.nodes.len() <= MAX_NODES && words <= MAX_WORDS as u64, "it is too large")?;
        for parameter in t.walk(self.graph.parameters, t.graphs.parameters)? {
            index(parameter.name, t.names).and(self.words(parameter.word.into(), parameter.words()))?;
            ensure(parameter.kind <= Parameter::TARGET, "a parameter's kind is unknown")?;
        }
        for ease in t.walk(self.graph.eases, t.graphs.eases)? {
            self.value(ease.input).and(self.value(ease.start)).and(self.words(ease.word.into(), EASE_WORDS))?;
            fade(ease.duration_us, ease.easing)?;
        }
        self.tree(0, 0)
    }

    /// Checks a node and its descendants.
    fn tree(&self, place: u16, depth: usize) -> Checked {
        let node = &self.nodes[usize::from(place)];
        let (inputs, pins) = (self.t.walk(node.inputs, self.t.graphs.inputs)?, run(node.pins, self.t.graphs.pins)?);
        let (pin_count, [fewest, most]) = node.kind().shape();
        let fits =
            Kind::from_code(node.code).is_some() && pins.len() == pin_count && (fewest..=most).contains(&inputs.len());
        ensure(fits && depth <= MAX_DEPTH, "a node is unknown, too deep, or has the wrong pins")?;
        let mut next = place + 1;
        for (at, input) in (0..).zip(inputs) {
            let child = index(input.node, self.nodes)?;
            let follows = input.node == u32::from(next) && (child.parent, child.place) == (place, at);
            ensure(follows, "the nodes are not in depth-first order")?;
            self.tree(next, depth + 1).and(self.value(input.value)).and(finite(&input.position))?;
            let mask_fits = input.mask == NONE || index(input.mask, self.t.graphs.masks)?.rig == self.graph.rig;
            ensure(mask_fits, "a mask is another rig's")?;
            next = child.end;
        }
        ensure(node.end == next, "the nodes are not in depth-first order")?;
        let offsets = inputs.iter().map(|input| self.nodes[input.node as usize].offset.into()).collect();
        let layout = Layout { offsets, words: node.words.into(), slot_words: node.slot_words.into() };
        ensure(layout == Layout::of(node, inputs, self.nodes), "a node's words are out of place")?;
        index(node.name, self.t.names).and(index(node.id, self.t.names))?;
        pins.iter().try_for_each(|&pin| self.value(pin)).and(self.links(node, inputs))
    }

    fn links(&self, node: &Node, inputs: &[Input]) -> Checked {
        match node.kind() {
            Kind::Clip | Kind::Still => {
                ensure(index(node.link, self.t.clips)?.rig == self.graph.rig, "a clip is another rig's")
            }
            Kind::Machine => self.machine(node),
            Kind::Blend1d => ensure(inputs.is_sorted_by_key(|input| input.position[0]), "a blend is out of order"),
            Kind::Blend2d => {
                let corners = self.t.walk(node.list, self.t.graphs.facets)?.as_flattened();
                ensure(corners.iter().all(|&corner| usize::from(corner) < inputs.len()), "a facet is out of range")
            }
            Kind::Crossfade => fade(node.link, node.easing),
            Kind::SelectRandom => self.words(node.link, 1),
            Kind::Reach => index(node.link, self.t.graphs.limbs).map(drop),
            Kind::Rest
            | Kind::Weighted
            | Kind::Layers
            | Kind::Difference
            | Kind::Speed
            | Kind::Stride
            | Kind::Select
            | Kind::SelectFirst
            | Kind::Filter
            | Kind::Look
            | Kind::Feet
            | Kind::Ragdoll => Ok(()),
        }
    }

    fn machine(&self, node: &Node) -> Checked {
        let states = self.t.walk(node.list, self.t.graphs.states)?;
        ensure(node.list.len == node.inputs.len && node.link < node.list.len, "a machine's states are out of range")?;
        let transitions = |transitions| {
            self.t.walk(transitions, self.t.graphs.transitions)?.iter().try_for_each(|transition: &Transition| {
                index(transition.to.into(), states).and(fade(transition.duration_us, transition.easing))
            })
        };
        for state in states {
            index(state.name, self.t.names).and(self.value(state.enter)).and(self.value(state.exit))?;
            let triggers = self.t.walk(state.enter_triggers, self.t.indices)?.iter();
            triggers
                .chain(self.t.walk(state.exit_triggers, self.t.indices)?)
                .try_for_each(|&word| self.words(word, 1))?;
            transitions(state.transitions)?;
        }
        transitions(node.any)
    }

    fn value(&self, value: Value) -> Checked {
        let ops = match value.reads() {
            Reads::Constant(number) => return finite(&[number]),
            Reads::Half(half) => return self.words(half / 2, 1),
            Reads::Ops(ops) => self.t.walk(ops, self.t.graphs.ops)?,
        };
        ensure(ops.len() <= MAX_OPS, "a value has too many steps")?;
        ops.iter().try_for_each(|op| match op.code {
            Code::HALF => self.words(op.link / 2, 1),
            code if !code.is_known() => Err("a step is unknown"),
            code if code.reads_machine() && index(op.link, self.nodes)?.kind() != Kind::Machine => {
                Err("a step reads a node that is no machine")
            }
            _ => finite(&[op.number]),
        })
    }

    fn words(&self, first: u32, count: usize) -> Checked {
        ensure(u64::from(first) + count as u64 <= self.graph.fixed_words.into(), "a word is out of range")
    }
}

fn fade(duration_us: u32, easing: Easing) -> Checked {
    ensure(duration_us <= MAX_DURATION_US && easing.is_known(), "a fade is too long, or its curve is unknown")
}
