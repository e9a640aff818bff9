//! A graph on its way through binding, linting and compiling.

use crate::problem::Rule;
use throng_formats::source::SourceError;
use throng_formats::source::graph::Graph;

/// What is wrong with a graph, each fault with the rule that it breaks.
pub type Faults = Vec<(Rule, SourceError)>;

/// A flat graph, with the clips of the bank that its nodes play.
///
/// When it is compiled it has a root, every wire fits its pin, every parameter that is read is declared, and no pose
/// node feeds two pins. [`Graph::sources`] has no cycle and no chain longer than `graph::MAX_DEPTH`. Value nodes may be
/// shared, pins may be unwired, bones may be unknown, and nodes that the root does not need are still there.
pub(crate) struct BoundGraph {
    pub graph: Graph,
    /// The file's name, without folders and extension. It is not claimed yet.
    pub name: String,
    /// The file, as messages name it.
    pub file: String,
    /// Into the bank's rigs: that of every clip, or `NONE` if there is no clip to tell it by.
    pub rig: u32,
    /// For each node, its place among the bank's clips. A `clip` or an `animationPose` with none gives the rest pose.
    pub clips: Vec<Option<u32>>,
}
