//! The records of anim trees.

use super::tables::tables;
use super::validate::{Checked, Inspection, each, ensure, index, run};
use super::{BankError, NONE, Run};
use bytemuck::{Pod, Zeroable};

/// In a field that holds a node: none. It is also the most nodes in a tree.
pub const NO_NODE: u16 = u16::MAX;
/// The most steps from a tree's root to a node.
pub const MAX_DEPTH: usize = 32;

tables! {
    TreeTables, TreeTablesBuf;
    /// Anim trees.
    trees: Tree = b"TREE", true;
    /// The nodes of all trees.
    nodes: Node = b"TNOD", true;
    /// Sets of joints, as bits. Equal sets are shared.
    covers: u64 = b"TCOV", true;
}

/// An anim tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tree {
    /// Into `names`.
    pub name: u32,
    /// Into `rigs`: that of all its clips, or [`NONE`] if it has none.
    pub rig: u32,
    /// A hash of its name and of its nodes' names and parents. With a node's place it makes the node's handle, so the
    /// constants that a `build.rs` generates fit every bank that has the same tree.
    pub identity: u32,
    /// Of `nodes`, in depth-first order; the first is the root. Nodes name each other by their places in this run.
    pub nodes: Run,
}

/// A leaf or a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Into `names`, in lower case. It may be repeated.
    pub name: u32,
    /// Into `clips`, or [`NONE`] for a group and for a leaf with no clip. Inside an additive group it is additive.
    pub clip: u32,
    /// The joints that its clip covers: the first of `joints.div_ceil(64)` words of `covers`, in which joint `j` is bit
    /// `j % 64` of word `j / 64`. [`NONE`] if it covers them all, or has no clip.
    pub cover: u32,
    /// [`NO_NODE`] for the root.
    pub parent: u16,
    /// One past its last descendant.
    pub end: u16,
    /// The node that has its clock: the sync group that it is or lies in, or else itself if it is a leaf, or else
    /// [`NO_NODE`].
    pub owner: u16,
    /// [`Node::GROUP`] and the like, as the file has them.
    pub flags: u16,
}

impl Node {
    /// It has a block, which may be empty.
    pub const GROUP: u16 = 1;
    /// Its subtree shares a clock that wraps.
    pub const LOOP_SYNC: u16 = 2;
    /// Its subtree shares a clock that stops at its end.
    pub const NON_LOOP_SYNC: u16 = 4;
    /// Its subtree is added to the pose. Inside another such group this means nothing.
    pub const ADDITIVE: u16 = 8;
    /// Only recorded.
    pub const COMPLETE: u16 = 16;

    /// Whether it has any of the flags.
    #[inline]
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// What [`Node::owner`] must be for the node at `place`, given its parent's.
    pub fn owner_under(&self, place: u16, parents: u16) -> u16 {
        let has_own = !self.is(Self::GROUP) || self.is(Self::LOOP_SYNC | Self::NON_LOOP_SYNC);
        if parents == NO_NODE && has_own { place } else { parents }
    }
}

pub(super) fn validate(t: &Inspection) -> Result<(), BankError> {
    each("tree", t.trees.trees, |tree| {
        index(tree.name, t.names)?;
        let joints = if tree.rig == NONE { 0 } else { index(tree.rig, t.rigs)?.joints.len };
        let nodes = t.walk(tree.nodes, t.trees.nodes)?;
        shape(nodes)?;
        nodes.iter().try_for_each(|node| {
            index(node.name, t.names)?;
            let fits = node.clip == NONE || !node.is(Node::GROUP) && index(node.clip, t.clips)?.rig == tree.rig;
            if node.cover != NONE {
                run(Run { start: node.cover, len: joints.div_ceil(64) }, t.trees.covers)?;
            }
            ensure(fits, "a clip is on a group, or is another rig's")
        })
    })
}

fn shape(nodes: &[Node]) -> Checked {
    let root = nodes.first().ok_or("there is no root")?;
    let is_root = (root.parent, usize::from(root.end), root.owner) == (NO_NODE, nodes.len(), NO_NODE);
    ensure(is_root && root.flags == Node::GROUP, "the root is not one")?;
    let (mut above, mut depth) = (0, 0);
    for (place, node) in (1..root.end).zip(&nodes[1..]) {
        while nodes[usize::from(above)].end <= place {
            (above, depth) = (nodes[usize::from(above)].parent, depth - 1);
        }
        let parent = &nodes[usize::from(above)];
        let nested = node.parent == above && parent.is(Node::GROUP) && (place + 1..=parent.end).contains(&node.end);
        ensure(nested && depth < MAX_DEPTH, "the nodes are not in depth-first order, or are too deep")?;
        ensure(node.owner == node.owner_under(place, parent.owner), "a node has the wrong clock")?;
        (above, depth) = (place, depth + 1);
    }
    Ok(())
}
