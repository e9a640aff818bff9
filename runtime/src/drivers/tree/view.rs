//! Questions about one actor's tree.

use super::Trees;
use super::calls::no_clock;
use super::live::{NodeState, find, is_visible};
use super::state::Extras;
use super::{Flag, NodeId};
use crate::core::time::MILLION;
use crate::{Bank, Result, TreeId};
use throng_formats::bank::PHASE_ONE;
use throng_formats::bank::trees::{self, NO_NODE, Tree};

/// One actor's tree at the present time, with all calls so far, from [`Crowd::tree_state`](crate::Crowd::tree_state).
#[derive(Clone, Copy, Debug)]
pub struct TreeState<'a> {
    bank: &'a Bank,
    tree: u32,
    nodes: &'a [NodeState],
    pub(super) extras: &'a Extras,
    pub(super) now: i64,
}

/// One node of one actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveNode {
    /// Which it is.
    pub node: NodeId,
    /// Before any normalising.
    pub weight: f32,
    /// The weight that it is on its way to.
    pub goal: f32,
    /// Its own, without its ancestors'.
    pub rate: f32,
    /// The flag under which it reports.
    pub flag: Option<Flag>,
    /// Whether weights lead from the root through it to a leaf.
    pub is_visible: bool,
}

impl Trees {
    /// One actor's tree at its own time `now`.
    pub(crate) fn view<'a>(&'a self, bank: &'a Bank, state: u32, now: i64) -> TreeState<'a> {
        let own = &self.actors[state];
        TreeState { bank, tree: own.tree, nodes: self.nodes.get(own.nodes), extras: self.extras_of(state), now }
    }
}

impl<'a> TreeState<'a> {
    fn record(&self) -> &'a Tree {
        &self.bank.tables().trees.trees[self.tree as usize]
    }

    fn shape(&self) -> &'a [trees::Node] {
        self.record().nodes.of(self.bank.tables().trees.nodes)
    }

    fn describe(&self, place: usize) -> LiveNode {
        let NodeState { node, weight, goal, rate, flag, .. } = self.nodes[place];
        let (node, rate) = (NodeId::new(self.record().identity, node), rate as f32 / MILLION as f32);
        let is_visible = is_visible(self.shape(), self.nodes, place);
        LiveNode { node, weight, goal, rate, flag: Flag::from_bits(flag), is_visible }
    }
}

/// What a soldier's scripts need to know, to tell whether a note can still come.
#[cfg(feature = "behaviour")]
impl TreeState<'_> {
    fn has_goal_at(&self, place: usize) -> bool {
        super::live::upwards(self.nodes, place).all(|up| self.nodes[up].goal > 0.0)
    }

    /// Whether a node and all the groups above it have a goal.
    pub(crate) fn has_goal(&self, node: NodeId) -> bool {
        find(self.nodes, node.index() as u16).is_some_and(|place| self.has_goal_at(place))
    }

    /// The first node that reports under a flag, and whether it has played to its end and will report no more.
    pub(crate) fn reporter(&self, flag: Flag) -> Option<(NodeId, bool)> {
        let place = (0..self.nodes.len()).find(|&at| self.nodes[at].flag == flag.to_bits() && self.has_goal_at(at))?;
        let node = NodeId::new(self.record().identity, self.nodes[place].node);
        Some((node, self.nodes[place].has_ended != 0 && !self.loops(node)))
    }

    /// Whether a node goes on after its end.
    pub(crate) fn loops(&self, node: NodeId) -> bool {
        let (t, shape) = (self.bank.tables(), self.shape());
        let owner =
            node.checked(t, self.record()).ok().and_then(|own| shape.get(usize::from(shape[usize::from(own)].owner)));
        owner.is_some_and(|owner| super::live::loops(t, owner))
    }
}

impl<'a> TreeState<'a> {
    /// The tree that the actor uses.
    pub fn tree(&self) -> TreeId {
        TreeId::new(self.bank.tag(), self.tree)
    }

    /// How many have acquired the tree and not released it.
    pub fn users(&self) -> u32 {
        self.extras.users
    }

    /// The nodes that hold state, in the tree's order and without the root.
    pub fn live_nodes(&self) -> impl ExactSizeIterator<Item = LiveNode> + use<'a> {
        let state = *self;
        (0..self.nodes.len()).map(move |place| state.describe(place))
    }

    /// Any node, whether it holds state or not.
    ///
    /// # Errors
    /// If it is another tree's.
    pub fn node(&self, node: NodeId) -> Result<LiveNode> {
        let own = node.checked(self.bank.tables(), self.record())?;
        Ok(find(self.nodes, own).map(|place| self.describe(place)).unwrap_or_else(|| {
            let (weight, is_visible) = (f32::from(own == 0), own == 0 && self.live_nodes().any(|live| live.is_visible));
            LiveNode { node, weight, goal: weight, rate: 1.0, flag: None, is_visible }
        }))
    }

    /// The phase of a node's clock, from 0 to 1; a loop never reads 1. Every node of a sync group reads the group's.
    ///
    /// # Errors
    /// If the node is a plain group, or another tree's.
    pub fn phase(&self, node: NodeId) -> Result<f64> {
        let t = self.bank.tables();
        let record = &self.shape()[usize::from(node.checked(t, self.record())?)];
        if record.owner == NO_NODE {
            return Err(no_clock(t.name(record.name)));
        }
        let phase = find(self.nodes, record.owner).map_or(0, |owner| self.nodes[owner].clock.phase(self.now));
        Ok(f64::from(phase) / f64::from(PHASE_ONE))
    }
}
