//! Where nodes keep their state among an actor's words. The baker and the validation both work it out here.

use super::{Input, Kind, Node};

/// The most states of one machine that play at once.
pub const MAX_LIVE: usize = 4;
/// The most words of an actor.
pub const MAX_WORDS: usize = 1 << 14;
/// A clip's own words, unless it feeds a blend, whose clock it takes.
pub const CLIP_WORDS: usize = 4;
/// A blend's own words.
pub const BLEND_WORDS: usize = 6;
/// A machine's own words.
pub const MACHINE_WORDS: usize = 5 + 2 * MAX_LIVE;

impl Kind {
    /// The own words of such a node with so many inputs. A clip that feeds a blend has none instead.
    pub fn words(self, inputs: usize) -> usize {
        match self {
            Self::Clip => CLIP_WORDS,
            Self::Machine => MACHINE_WORDS,
            Self::Blend1d | Self::Blend2d => BLEND_WORDS,
            Self::Weighted | Self::Layers => inputs,
            Self::Crossfade => super::EASE_WORDS,
            Self::Still | Self::Select | Self::SelectFirst | Self::SelectRandom => 1,
            Self::Reach | Self::Look | Self::Feet | Self::Ragdoll => 1,
            Self::Rest | Self::Difference | Self::Speed | Self::Stride | Self::Filter => 0,
        }
    }
}

/// The words of one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// For each input, [`Node::offset`].
    pub offsets: Vec<usize>,
    /// [`Node::words`].
    pub words: usize,
    /// [`Node::slot_words`].
    pub slot_words: usize,
}

impl Layout {
    /// That of `node`, whose `inputs` have theirs among `nodes`.
    pub fn of(node: &Node, inputs: &[Input], nodes: &[Node]) -> Self {
        let is_blended = nodes.get(usize::from(node.parent)).is_some_and(|parent| parent.kind().is_blend());
        let own = if node.kind() == Kind::Clip && is_blended { 0 } else { node.kind().words(inputs.len()) };
        let sizes = inputs.iter().map(|input| usize::from(nodes[input.node as usize].words));
        let (total, largest) = (sizes.clone().sum::<usize>(), sizes.clone().max().unwrap_or(0));
        if node.kind() == Kind::Machine && total > MAX_LIVE * largest {
            return Self { offsets: vec![own; inputs.len()], words: own + MAX_LIVE * largest, slot_words: largest };
        }
        let offsets = sizes.scan(own, |next, size| Some(std::mem::replace(next, *next + size))).collect();
        Self { offsets, words: own + total, slot_words: 0 }
    }
}
