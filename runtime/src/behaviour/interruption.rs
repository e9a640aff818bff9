//! Why a flagged clip will never report its end. The tree itself says nothing of that, so whoever waits has to look.

use crate::drivers::tree::{Flag, NodeId};
use crate::{ActorId, Crowd};

/// Why a clip that was waited for stopped reporting before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interruption {
    /// It, or a group above it, was cleared or faded out by a knob.
    Faded,
    /// It was set again with another flag, or with none.
    Unflagged,
    /// The actor's tree was taken away or replaced.
    TreeGone,
}

impl Interruption {
    /// `faded`, `unflagged` or `tree_gone`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Faded => "faded",
            Self::Unflagged => "unflagged",
            Self::TreeGone => "tree_gone",
        }
    }

    /// Why a node that reported under a flag no longer does; none if it still does.
    pub(super) fn of(crowd: &Crowd, actor: ActorId, node: NodeId, flag: Flag) -> Option<Self> {
        let Ok((tree, own)) = crowd.tree_state(actor).and_then(|tree| Ok((tree, tree.node(node)?))) else {
            return Some(Self::TreeGone);
        };
        if !tree.has_goal(node) {
            return Some(Self::Faded);
        }
        (own.flag != Some(flag)).then_some(Self::Unflagged)
    }
}
