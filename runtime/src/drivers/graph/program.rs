//! A graph's nodes, and where each has its words among an actor's.

use super::words::{FROZEN, Machine, record};
use throng_formats::bank::Tables;
use throng_formats::bank::graphs::{Graph, GraphTables, Input, Kind, Node};

/// One graph of a bank.
#[derive(Clone, Copy)]
pub(super) struct Program<'a> {
    pub t: &'a Tables<'a>,
    pub g: &'a GraphTables<'a>,
    pub graph: &'a Graph,
    pub nodes: &'a [Node],
}

impl<'a> Program<'a> {
    #[inline]
    pub fn new(t: &'a Tables<'a>, graph: u32) -> Self {
        let graph = &t.graphs.graphs[graph as usize];
        Self { t, g: &t.graphs, graph, nodes: graph.nodes.of(t.graphs.nodes) }
    }

    #[inline]
    pub fn inputs(&self, node: &Node) -> &'a [Input] {
        node.inputs.of(self.g.inputs)
    }

    #[inline]
    pub fn root(&self) -> Spot<'a> {
        Spot { node: &self.nodes[0], index: 0, at: self.graph.fixed_words as usize }
    }

    /// One of a node's inputs, unless the node is a machine.
    #[inline]
    pub fn input(&self, parent: Spot, place: usize) -> Spot<'a> {
        let index = self.g.inputs[parent.node.inputs.start as usize + place].node as u16;
        let node = &self.nodes[usize::from(index)];
        Spot { node, index, at: parent.at + usize::from(node.offset) }
    }

    /// The pose of a machine's state that plays in a slot.
    #[inline]
    pub fn state(&self, machine: Spot, state: u16, slot: usize) -> Spot<'a> {
        let pose = self.input(machine, state.into());
        Spot { at: pose.at + slot * usize::from(machine.node.slot_words), ..pose }
    }

    /// Where a node's words are, if every state that it lies in is live. With `defaults`, a machine that has yet to start
    /// is in its default state.
    pub fn locate(&self, words: &[u64], index: u16, defaults: bool) -> Option<Spot<'a>> {
        let node = &self.nodes[usize::from(index)];
        if index == 0 {
            return Some(self.root());
        }
        let parent = self.locate(words, node.parent, defaults)?;
        let slot = match parent.node.kind() {
            Kind::Machine => match record::<Machine>(words, parent.at).live() {
                [] => (defaults && parent.node.link == u32::from(node.place)).then_some(0)?,
                live => live.iter().find(|live| live.state == node.place)?.slot(),
            },
            _ => 0,
        };
        let at = parent.at + usize::from(node.offset) + slot * usize::from(parent.node.slot_words);
        Some(Spot { node, index, at })
    }

    pub fn locate_started(&self, words: &[u64], index: u16) -> Option<Spot<'a>> {
        self.locate(words, index, false)
    }

    /// How many words a node has before its inputs'.
    pub fn own_words(&self, node: &Node) -> usize {
        self.inputs(node).first().map_or(node.words, |input| self.nodes[input.node as usize].offset).into()
    }

    /// Gives each node from `spot` down, parents first, with its own words and whether its states are all current. States
    /// that are not live are left out, since their words are cleared before they are read again.
    pub fn visit_words(
        &self,
        words: &[u64],
        spot: Spot<'a>,
        is_current: bool,
        visit: &mut impl FnMut(Spot<'a>, &[u64], bool),
    ) {
        visit(spot, &words[spot.at..][..self.own_words(spot.node)], is_current);
        if spot.node.kind() == Kind::Machine {
            let live = record::<Machine>(words, spot.at).live();
            for (place, own) in live.iter().enumerate().filter(|(_, own)| own.state != FROZEN) {
                let pose = self.state(spot, own.state, own.slot());
                self.visit_words(words, pose, is_current && place + 1 == live.len(), visit);
            }
        } else {
            for place in 0..spot.node.inputs.len as usize {
                self.visit_words(words, self.input(spot, place), is_current, visit);
            }
        }
    }
}

/// A node, and where its words are.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub node: &'a Node,
    pub index: u16,
    pub at: usize,
}
