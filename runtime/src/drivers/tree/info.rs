//! What a bank says of its trees, with no actor.

use super::NodeId;
use crate::core::bank::optional;
use crate::core::root_track::Track;
use crate::{Bank, ClipId, Error, ErrorKind, Result, RigId, RootMotion, TreeId};
use std::time::Duration;
use throng_formats::bank::trees::{self, NO_NODE, Tree};
use throng_formats::bank::{Clip, Marker, PHASE_ONE};
use throng_formats::nearest_name;

/// One of a bank's trees.
#[derive(Clone, Copy, Debug)]
pub struct TreeInfo<'a> {
    bank: &'a Bank,
    index: u32,
}

/// One of a tree's nodes.
#[derive(Clone, Copy, Debug)]
pub struct NodeInfo<'a> {
    tree: TreeInfo<'a>,
    place: u16,
}

impl Bank {
    /// All its anim trees.
    pub fn trees(&self) -> impl Iterator<Item = TreeInfo<'_>> {
        (0..self.tables().trees.trees.len() as u32).map(|index| TreeInfo { bank: self, index })
    }

    /// Describes a tree.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn tree_info(&self, tree: TreeId) -> Result<TreeInfo<'_>> {
        Ok(TreeInfo { bank: self, index: tree.checked(self)? })
    }

    /// Describes a node.
    ///
    /// # Errors
    /// If the bank does not have its tree.
    pub fn node_info(&self, node: NodeId) -> Result<NodeInfo<'_>> {
        let tree = self.trees().find(|tree| node.is_of(tree.record()));
        let tree = tree.ok_or_else(|| Error::new(ErrorKind::WrongTree, "the node is of no tree in this bank"))?;
        Ok(tree.at(node.index() as u16))
    }
}

impl<'a> TreeInfo<'a> {
    fn record(&self) -> &'a Tree {
        &self.bank.tables().trees.trees[self.index as usize]
    }

    fn at(self, place: u16) -> NodeInfo<'a> {
        NodeInfo { tree: self, place }
    }

    /// Its handle.
    pub fn id(&self) -> TreeId {
        TreeId::new(self.bank.tag(), self.index)
    }

    /// Its file's name without `.atr`, in lower case.
    pub fn name(&self) -> &'a str {
        self.bank.tables().name(self.record().name)
    }

    /// The rig of its clips; none if it has no clip.
    pub fn rig(&self) -> Option<RigId> {
        optional(self.bank.tag(), self.record().rig, RigId::new)
    }

    /// The group that holds all the others.
    pub fn root(&self) -> NodeId {
        self.at(0).id()
    }

    /// Its nodes, depth first, starting with the root.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeInfo<'a>> + Clone + use<'a> {
        let tree = *self;
        (0..self.record().nodes.len as u16).map(move |place| tree.at(place))
    }

    /// Finds a node by its name, in any letter case.
    ///
    /// # Errors
    /// If no node has the name, or several do.
    pub fn node(&self, name: &str) -> Result<NodeId> {
        let (name, tree) = (name.to_ascii_lowercase(), self.name());
        let wanted = self.bank.tables().find_name(&name);
        let mut found = self.nodes().filter(|node| Some(node.record().name) == wanted);
        match (found.next(), found.next()) {
            (Some(node), None) => Ok(node.id()),
            (Some(first), Some(second)) => {
                let [first, second] = [first, second].map(|node| node.parent().map_or("", |parent| parent.name()));
                let message = format_args!(
                    "tree `{tree}` has `{name}` more than once, in `{first}` and in `{second}`; rename one of them"
                );
                Err(Error::new(ErrorKind::AmbiguousName, message))
            }
            _ => {
                let nearest = nearest_name(&name, self.nodes().map(|node| node.name())).unwrap_or_default();
                let message = format_args!("tree `{tree}` has no node `{name}`; the nearest is `{nearest}`");
                Err(Error::new(ErrorKind::UnknownName, message))
            }
        }
    }
}

impl<'a> NodeInfo<'a> {
    fn record(&self) -> &'a trees::Node {
        &self.tree.record().nodes.of(self.tree.bank.tables().trees.nodes)[usize::from(self.place)]
    }

    /// Its handle.
    pub fn id(&self) -> NodeId {
        NodeId::new(self.tree.record().identity, self.place)
    }

    /// Its tree.
    pub fn tree(&self) -> TreeInfo<'a> {
        self.tree
    }

    /// In lower case.
    pub fn name(&self) -> &'a str {
        self.tree.bank.tables().name(self.record().name)
    }

    /// None for the root.
    pub fn parent(&self) -> Option<Self> {
        Some(self.record().parent).filter(|&parent| parent != NO_NODE).map(|parent| self.tree.at(parent))
    }

    /// In the file's order.
    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (tree, end) = (self.tree, self.record().end);
        let child = move |place| (place < end).then(|| tree.at(place));
        std::iter::successors(child(self.place + 1), move |last| child(last.record().end))
    }

    /// Whether it plays a clip, as opposed to being a group, which may be empty.
    pub fn is_leaf(&self) -> bool {
        !self.record().is(trees::Node::GROUP)
    }

    /// Whether it has a phase and can be flagged: it is a leaf, or is or lies in a sync group.
    pub fn has_clock(&self) -> bool {
        self.record().owner != NO_NODE
    }

    /// None for a group, and for a leaf that found no clip.
    pub fn clip(&self) -> Option<ClipId> {
        optional(self.tree.bank.tag(), self.record().clip, ClipId::new)
    }

    fn leaf_clip(&self) -> Result<Option<&'a Clip>> {
        if self.is_leaf() {
            return Ok(self.tree.bank.tables().clips.get(self.record().clip as usize));
        }
        Err(not_a_leaf(self.name()))
    }

    /// That of its clip, whatever the rates.
    ///
    /// # Errors
    /// If it is a group.
    pub fn duration(&self) -> Result<Duration> {
        Ok(Duration::from_micros(self.leaf_clip()?.map_or(0, |clip| clip.duration_us.into())))
    }

    /// Whether its clip has a marker with exactly that text. Every leaf has `end`.
    ///
    /// # Errors
    /// If it is a group.
    pub fn has_note(&self, text: &str) -> Result<bool> {
        let t = self.tree.bank.tables();
        let markers: &[Marker] = self.leaf_clip()?.map_or(&[], |clip| clip.markers.of(t.markers));
        Ok(text == "end" || markers.iter().any(|marker| t.name(marker.name) == text))
    }

    /// How its clip moves an actor from one phase to a later one: the translation and the turn.
    ///
    /// # Errors
    /// If it is a group, or unless `0 ≤ from ≤ to ≤ 1`.
    pub fn root_motion(&self, from: f64, to: f64) -> Result<RootMotion> {
        let track = self.leaf_clip()?.and_then(|clip| Track::of(self.tree.bank.tables(), clip));
        if !(0.0 <= from && from <= to && to <= 1.0) {
            return Err(Error::argument(format_args!("the phases are {from} and {to}; they must rise within 0 to 1")));
        }
        let [from, to] = [from, to].map(|phase| (phase * f64::from(PHASE_ONE)).round() as u32);
        Ok(track.map_or(RootMotion::IDENTITY, |track| track.at(from).inverse().then(track.at(to))))
    }
}

pub(super) fn not_a_leaf(name: &str) -> Error {
    Error::new(ErrorKind::NotALeaf, format_args!("`{name}` is a group, and only a leaf has a clip"))
}
