//! Anim trees: the game weights the nodes of a shared tree, and the weights, normalised for each joint, mix its clips.
//!
//! [`Crowd::tree`](crate::Crowd::tree) gives an actor's calls, and [`Set`] is the whole set family. The optional
//! [`behaviour`] layer adds a soldier's state variables, poses and waits on top of them.

pub mod behaviour;
mod commands;
mod controllers;
mod handles;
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

pub use commands::TreeCommands;
pub use handles::{Flag, NodeId};
pub use info::{NodeInfo, TreeInfo};
pub use modes::{AnimMode, OrientMode, TraverseMode};
pub use scripted::{Scripted, ScriptedMode};
pub use set::Set;
pub(crate) use state::Trees;
pub use view::{LiveNode, TreeState};
