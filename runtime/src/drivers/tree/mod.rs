//! The driver of anim trees: from the weights of a tree's nodes to layers and notes.

mod calls;
mod commands;
mod controllers;
mod info;
mod live;
mod masks;
mod modes;
mod patch;
mod scripted;
mod set;
mod shares;
mod state;
mod stored;
mod update;
mod view;

pub use crate::core::node::{Flag, NodeId};
pub(crate) use calls::{TreeCall, TreeCommand, TreeParts};
pub use commands::{QueuedTreeCommands, TreeCommands};
pub(crate) use commands::{TreeOwner, TreeQueue};
pub use info::{NodeInfo, TreeInfo};
pub use modes::{AnimMode, OrientMode, TraverseMode};
pub use scripted::{Scripted, ScriptedMode};
pub use set::Set;
pub(crate) use state::Trees;
pub use view::{LiveNode, TreeState};
