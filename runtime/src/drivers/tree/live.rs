//! The nodes for which one actor holds state, and the operations that all calls are made of.
//!
//! Nothing here looks at a node that holds no state, so nothing grows with the size of the tree.

use crate::core::clock::{AttackTimer, Clock, Wrap};
use crate::core::time::MILLION;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use throng_formats::bank::trees::{NO_NODE, Node, Tree};
use throng_formats::bank::{Clip, Tables};

/// The most nodes for which calls can give one actor state.
pub(super) const MAX_LIVE: usize = 1024;
/// A weight, or a time in seconds, below this counts as 0.
pub(super) const LEAST: f32 = 0.001;
/// In [`NodeState::above`]: the root, which never changes and so holds no state.
pub(super) const ROOT: u16 = u16::MAX;

/// An actor's nodes are in the tree's order, and with each node all its ancestors are there.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NodeState {
    /// It runs only in a node that owns a clock.
    pub clock: Clock,
    pub weight: f32,
    /// The weight at the start of the last turn.
    pub earlier_weight: f32,
    pub goal: f32,
    /// Seconds until the weight is at the goal.
    pub left: f32,
    /// In millionths.
    pub rate: i32,
    /// 0 for none.
    pub flag: u32,
    pub node: u16,
    /// The leaf whose markers it reports while it is flagged.
    pub speaker: u16,
    /// Its parent's place among the actor's nodes, or [`ROOT`].
    pub above: u16,
    /// 1 once it has reported an end that does not come again.
    pub has_ended: u16,
}

/// One checked call of the set family.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub goal: f32,
    /// Seconds for a change of 1.
    pub blend: f32,
    pub rate: i32,
    pub flag: u32,
}

impl Goal {
    /// At rate 1, with no flag.
    pub const fn new(goal: f32, blend: f32) -> Self {
        Self { goal, blend, rate: MILLION, flag: 0 }
    }
}

/// The places of a node's descendants among the actor's nodes.
pub(super) fn descendants(tree: &[Node], nodes: &[NodeState], node: u16) -> Range<usize> {
    let end = tree[usize::from(node)].end;
    nodes.partition_point(|state| state.node <= node)..nodes.partition_point(|state| state.node < end)
}

pub(super) fn find(nodes: &[NodeState], node: u16) -> Option<usize> {
    nodes.binary_search_by_key(&node, |state| state.node).ok()
}

/// A node's own place, and then each of its ancestors' but for the root.
pub(super) fn upwards(nodes: &[NodeState], place: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(place), |&place| Some(nodes[place].above).filter(|&up| up != ROOT).map(usize::from))
}

/// Whether weights lead from the root through the node to a leaf.
pub(super) fn is_visible(tree: &[Node], nodes: &[NodeState], place: usize) -> bool {
    let is_weighted = |place| upwards(nodes, place).all(|place| nodes[place].weight > 0.0);
    let is_leaf = |place: usize| !tree[usize::from(nodes[place].node)].is(Node::GROUP);
    let end = tree[usize::from(nodes[place].node)].end;
    let mut subtree = (place..nodes.len()).take_while(|&place| nodes[place].node < end);
    nodes[place].weight > 0.0 && subtree.any(|place| is_leaf(place) && is_weighted(place))
}

/// One actor's nodes, to be changed at `now`.
pub(super) struct Live<'a> {
    pub t: &'a Tables<'a>,
    pub record: &'a Tree,
    pub tree: &'a [Node],
    pub nodes: &'a mut Vec<NodeState>,
    pub now: i64,
    /// A copy of the actor's hits, for the calls that change them.
    pub attack: AttackTimer,
}

impl<'a> Live<'a> {
    #[inline]
    pub fn new(t: &'a Tables<'a>, tree: u32, nodes: &'a mut Vec<NodeState>, now: i64) -> Self {
        let record = &t.trees.trees[tree as usize];
        Self { t, record, tree: record.nodes.of(t.trees.nodes), nodes, now, attack: AttackTimer::NONE }
    }

    #[inline]
    pub fn node(&self, node: u16) -> &'a Node {
        &self.tree[usize::from(node)]
    }

    #[inline]
    pub fn clip(&self, node: u16) -> Option<&'a Clip> {
        self.t.clips.get(self.node(node).clip as usize)
    }

    pub fn name(&self, node: u16) -> &'a str {
        self.t.name(self.node(node).name)
    }

    /// A clock that stands at 0. A sync group's gets its period when it starts to run.
    pub fn rewound_clock(&self, node: u16) -> Clock {
        let clip = self.clip(node);
        let loops = loops(self.t, self.node(node));
        Clock::new(self.now, 0, clip.map_or(0, |clip| clip.duration_us), 0, if loops { Wrap::Loop } else { Wrap::Once })
    }

    /// The place of a node that is not the root. It and its ancestors get state if they had none.
    pub fn reach(&mut self, node: u16) -> usize {
        if let Some(place) = find(self.nodes, node) {
            return place;
        }
        let above = match self.node(node).parent {
            0 => ROOT,
            parent => self.reach(parent) as u16,
        };
        let place = self.nodes.partition_point(|state| state.node < node);
        for later in self.nodes[place..].iter_mut().filter(|later| (place as u16..ROOT).contains(&later.above)) {
            later.above += 1;
        }
        let clock = self.rewound_clock(node);
        self.nodes
            .insert(place, NodeState { clock, rate: MILLION, node, speaker: NO_NODE, above, ..Zeroable::zeroed() });
        place
    }

    pub fn aim(&mut self, place: usize, Goal { goal, blend, rate, flag }: Goal) {
        let (state, goal) = (&mut self.nodes[place], if goal < LEAST { 0.0 } else { goal });
        state.left = (goal - state.weight).abs() * blend;
        if state.left < LEAST {
            (state.weight, state.left) = (goal, 0.0);
        } else if state.weight == 0.0 {
            state.weight = LEAST * goal;
        }
        (state.goal, state.rate, state.flag) = (goal, rate, flag);
    }

    /// A fade that is under way can be shortened, but not stretched.
    fn fade(&mut self, place: usize, seconds: f32) {
        let cuts = seconds < LEAST || !is_visible(self.tree, self.nodes, place);
        let state = &mut self.nodes[place];
        if cuts {
            (state.weight, state.left) = (0.0, 0.0);
        } else {
            state.left = if state.goal > 0.0 { seconds } else { state.left.min(seconds) };
        }
        (state.goal, state.flag) = (0.0, 0);
    }

    /// Fades a node's siblings, in the time that the largest change among them all takes.
    pub fn knob(&mut self, place: usize, Goal { goal, blend, .. }: Goal) {
        let own = self.nodes[place];
        let is_sibling = |state: &NodeState| state.above == own.above && state.node != own.node;
        let siblings = self.nodes.iter().filter(|state| is_sibling(state));
        let largest = siblings.map(|state| state.weight).fold((goal - own.weight).abs(), f32::max);
        for other in 0..self.nodes.len() {
            if is_sibling(&self.nodes[other]) {
                self.fade(other, largest * blend);
            }
        }
    }

    /// Raises to 1 those of a node's ancestors whose goal is 0.
    pub fn raise_ancestors(&mut self, mut place: usize, blend: f32) {
        while self.nodes[place].above != ROOT {
            place = self.nodes[place].above.into();
            if self.nodes[place].goal == 0.0 {
                self.aim(place, Goal::new(1.0, blend));
            }
        }
    }

    /// Aims a node and leaves its ancestors alone. Gives its place, unless it is the root.
    pub fn set_limited(&mut self, node: u16, aim: Goal) -> Option<usize> {
        let place = (node != 0).then(|| self.reach(node))?;
        self.aim(place, aim);
        Some(place)
    }

    pub fn set(&mut self, node: u16, aim: Goal) {
        if let Some(place) = self.set_limited(node, aim) {
            self.raise_ancestors(place, aim.blend);
        }
    }

    pub fn clear(&mut self, node: u16, seconds: f32) {
        if let Some(place) = find(self.nodes, node) {
            self.fade(place, seconds);
        }
        if self.node(node).is(Node::GROUP) {
            self.clear_descendants(node, seconds);
        }
    }

    pub fn clear_descendants(&mut self, node: u16, seconds: f32) {
        descendants(self.tree, self.nodes, node).for_each(|place| self.fade(place, seconds));
    }

    /// Puts a clock back to 0, so that all who report by it have their end still to come.
    pub fn rewind(&mut self, owner: usize) {
        let node = self.nodes[owner].node;
        self.nodes[owner].clock = self.rewound_clock(node);
        let end = self.node(node).end;
        self.nodes[owner..].iter_mut().take_while(|state| state.node < end).for_each(|state| state.has_ended = 0);
    }

    /// The leaf that a flagged node reports: at each level, the first child with the largest goal that leads to one.
    pub fn speaker(&self, node: u16) -> Option<u16> {
        if !self.node(node).is(Node::GROUP) {
            return Some(node);
        }
        let below = &self.nodes[descendants(self.tree, self.nodes, node)];
        let children = below.iter().filter(|child| self.node(child.node).parent == node);
        let leading = children.filter(|child| child.goal > 0.0 || self.node(child.node).is(Node::GROUP));
        let found = leading.filter_map(|child| Some((child.goal, self.speaker(child.node)?)));
        found.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, leaf)| leaf)
    }
}

/// Whether the clock of a leaf or a sync group goes round.
pub(super) fn loops(t: &Tables, owner: &Node) -> bool {
    owner.is(Node::LOOP_SYNC) || t.clips.get(owner.clip as usize).is_some_and(|clip| clip.flags & Clip::LOOPS != 0)
}
