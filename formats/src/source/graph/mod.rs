//! Animation graphs, from op lists.
//!
//! A [`Draft`] takes ops and gives a [`Graph`]. [`read`] does that for a file, and inlines the files that its states play.

mod draft;
mod inline;
mod model;
mod op;
mod states;
mod types;
mod value;
mod wires;

pub use draft::{Applied, Draft};
pub use inline::read;
pub use model::{Easing, Gate, Graph, Machine, Node, Origin, Parameter, Pin, State, Sync, Transition};
pub use types::{Kind, NodeKind, NodeType, PinType, SettingType, TYPES, UNSUPPORTED};
pub use value::Value;

/// The largest op list.
pub const MAX_BYTES: u64 = 16 << 20;
/// The most nodes that a file may make, and that a graph may have with its inlined files.
pub const MAX_NODES: usize = 4096;
/// The most pins of a node.
pub const MAX_PINS: usize = 256;
/// The most parameters of a graph.
pub const MAX_PARAMETERS: usize = 1024;
/// The most transitions of a machine.
pub const MAX_TRANSITIONS: usize = 4096;
/// The longest chain of [`Graph::sources`], and the deepest that states may own machines.
pub const MAX_DEPTH: usize = 64;
/// The longest chain of files that play each other.
pub const MAX_FILE_DEPTH: usize = 8;
/// The longest name, in bytes.
pub const MAX_NAME: usize = 256;
