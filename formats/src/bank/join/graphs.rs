//! Takes over the second bank's graphs.

use super::copier::{Copier, Named};
use super::{Joiner, Result};
use crate::bank::graphs::{Ease, Graph, Input, Kind, Mask, Node, Parameter, Reads, State, Value};
use crate::bank::{GraphTables, NONE, Run};

impl Copier<'_> {
    fn value(&mut self, value: Value) -> Result<Value> {
        let Reads::Ops(ops) = value.reads() else { return Ok(value) };
        self.plain(ops, self.from.graphs.ops, |t| &mut t.graphs.ops).map(Value::ops)
    }

    fn transitions(&mut self, run: Run) -> Result<Run> {
        self.plain(run, self.from.graphs.transitions, |t| &mut t.graphs.transitions)
    }

    fn state(&mut self, state: &State) -> Result<State> {
        Ok(State {
            name: self.name(state.name),
            transitions: self.transitions(state.transitions)?,
            enter: self.value(state.enter)?,
            exit: self.value(state.exit)?,
            enter_triggers: self.plain(state.enter_triggers, self.from.indices, |t| &mut t.indices)?,
            exit_triggers: self.plain(state.exit_triggers, self.from.indices, |t| &mut t.indices)?,
        })
    }

    /// A joint that the mask's own rig lacks is at rest in every clip of the graph, so it needs no weight.
    fn mask(&mut self, mask: u32) -> Result<u32> {
        let Some(&Mask { rig, weights }) = self.from.graphs.masks.get(mask as usize) else { return Ok(NONE) };
        let (fit, own) = (&self.links.rigs[rig as usize], &self.from.graphs.weights[weights as usize..]);
        let weights = Vec::from_iter(fit.sources.iter().map(|source| source.map_or(0.0, |source| own[source.joint])));
        self.budget.spend(size_of_val(&weights[..]))?;
        let mask = Mask { rig: fit.host, weights: self.put(|t| &mut t.graphs.weights, &weights).start };
        Ok(self.put(|t| &mut t.graphs.masks, &[mask]).start)
    }

    fn node(&mut self, node: &Node, rig: u32) -> Result<Node> {
        let from = self.from.graphs;
        let inputs = self.each(node.inputs, from.inputs, |c, &Input { node, mask, value, position }| {
            Ok(Input { node, mask: c.mask(mask)?, value: c.value(value)?, position })
        })?;
        let pins = self.each(node.pins, from.pins, |c, &pin| c.value(pin))?;
        let mut copy = Node {
            inputs: self.put(|t| &mut t.graphs.inputs, &inputs),
            pins: self.put(|t| &mut t.graphs.pins, &pins),
            list: Run::default(),
            any: Run::default(),
            name: self.name(node.name),
            id: self.name(node.id),
            ..*node
        };
        match node.kind() {
            Kind::Clip | Kind::Still => copy.link = self.clip(node.link),
            Kind::Machine => {
                let states = self.each(node.list, from.states, Self::state)?;
                copy.list = self.put(|t| &mut t.graphs.states, &states);
                copy.any = self.transitions(node.any)?;
            }
            Kind::Blend2d => copy.list = self.plain(node.list, from.facets, |t| &mut t.graphs.facets)?,
            Kind::Reach => {
                let limb =
                    from.limbs[node.link as usize].map(|joint| self.fit(rig).map_or(joint, |fit| fit.joint(joint)));
                copy.link = self.put(|t| &mut t.graphs.limbs, &[limb]).start;
            }
            // These refer only to their own graph's nodes and words.
            Kind::Rest
            | Kind::Blend1d
            | Kind::Weighted
            | Kind::Crossfade
            | Kind::Layers
            | Kind::Difference
            | Kind::Speed
            | Kind::Stride
            | Kind::Select
            | Kind::SelectFirst
            | Kind::SelectRandom
            | Kind::Filter
            | Kind::Look
            | Kind::Feet
            | Kind::Ragdoll => {}
        }
        Ok(copy)
    }
}

impl Named for Graph {
    fn name(&self) -> u32 {
        self.name
    }

    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        let (Self { name: _, rig, parameters, nodes, eases, fixed_words }, from) = (*self, c.from.graphs);
        let parameters = c.each(parameters, from.parameters, |c, &Parameter { name, kind, word, mut start }| {
            if kind == Parameter::ID {
                start[0] = c.links.names.get(start[0].wrapping_sub(1) as usize).map_or(0, |name| name + 1);
            }
            Ok(Parameter { name: c.name(name), kind, word, start })
        })?;
        let nodes = c.each(nodes, from.nodes, |c, node| c.node(node, rig))?;
        let eases = c.each(eases, from.eases, |c, ease| {
            Ok(Ease { input: c.value(ease.input)?, start: c.value(ease.start)?, ..*ease })
        })?;
        Ok(Self {
            name,
            rig: c.rig(rig),
            parameters: c.put(|t| &mut t.graphs.parameters, &parameters),
            nodes: c.put(|t| &mut t.graphs.nodes, &nodes),
            eases: c.put(|t| &mut t.graphs.eases, &eases),
            fixed_words,
        })
    }
}

impl Joiner<'_> {
    pub(super) fn add_graphs(&mut self) -> Result<()> {
        // A graph's copy brings the other tables' records with it.
        #[rustfmt::skip]
        let GraphTables {
            graphs, parameters: _, nodes: _, inputs: _, pins: _, ops: _, eases: _, states: _, transitions: _, facets: _,
            limbs: _, masks: _, weights: _,
        } = self.second.t.graphs;
        self.second.links.graphs = self.add_all([self.first.t.graphs.graphs, graphs], |t| &mut t.graphs.graphs)?;
        Ok(())
    }
}
