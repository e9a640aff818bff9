//! Nodes and flags.

use crate::{Error, ErrorKind, Result};
use std::num::NonZeroU32;
use throng_formats::bank::Tables;
use throng_formats::bank::trees::Tree;

/// A leaf or a group of one tree, from [`TreeInfo::node`](crate::tree::TreeInfo::node) or from the constants that the baker
/// generates. It is valid in every bank whose tree has the same name and nodes, and is refused by any other tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    identity: u32,
    /// One more than its place.
    number: NonZeroU32,
}

impl NodeId {
    #[inline]
    pub(crate) const fn new(identity: u32, place: u16) -> Self {
        Self { identity, number: NonZeroU32::MIN.saturating_add(place as u32) }
    }

    /// The node that [`NodeId::to_bits`] made the number from.
    pub const fn from_bits(bits: u64) -> Self {
        Self::new((bits >> 16) as u32, bits as u16)
    }

    /// The node as one number, which is the same in every bank that has its tree.
    pub const fn to_bits(self) -> u64 {
        (self.identity as u64) << 16 | self.index() as u64
    }

    /// Its place in the tree's file, depth first, where the root is 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.number.get() as usize - 1
    }

    #[inline]
    pub(crate) fn is_of(self, tree: &Tree) -> bool {
        self.identity == tree.identity && self.index() < tree.nodes.len as usize
    }

    /// Its place, if it is that tree's.
    #[inline]
    pub(crate) fn checked(self, t: &Tables, tree: &Tree) -> Result<u16> {
        if self.is_of(tree) {
            return Ok(self.index() as u16);
        }
        let message = format!("the node is not one of tree `{}`; look it up in that one", t.name(tree.name));
        Err(Error::new(ErrorKind::WrongTree, message))
    }
}

/// The game's label under which a node reports its notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flag(NonZeroU32);

impl Flag {
    /// The flag of that name, the same in every program. It is a 32-bit hash, so two of a thousand names are alike in
    /// about one game of ten thousand; [`Flag::from_bits`] takes a game's own numbers.
    pub const fn named(name: &str) -> Self {
        // FNV-1a.
        let (mut hash, mut place) = (0x811c_9dc5u32, 0);
        while place < name.len() {
            hash = (hash ^ name.as_bytes()[place] as u32).wrapping_mul(0x0100_0193);
            place += 1;
        }
        match Self::from_bits(hash) {
            Some(flag) => flag,
            None => Self(NonZeroU32::MAX),
        }
    }

    /// The flag with that number; none for 0.
    pub const fn from_bits(bits: u32) -> Option<Self> {
        match NonZeroU32::new(bits) {
            Some(bits) => Some(Self(bits)),
            None => None,
        }
    }

    /// Its number, which is never 0.
    pub const fn to_bits(self) -> u32 {
        self.0.get()
    }
}
