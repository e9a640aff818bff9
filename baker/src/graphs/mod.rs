//! Bakes animation graphs: each file is read, bound to the bank's clips, linted and compiled.

mod bind;
mod compile;

use crate::builder::Builder;
use crate::inputs::Definition;
use throng_formats::source::SourceError;
use throng_formats::source::graph::{self, Graph};

const EXTENSION: &str = ".animgraph.json";

/// A flat graph and its clips.
///
/// When it is compiled it has a root, every wire fits its pin, every parameter that is read is declared, and no pose
/// node feeds two pins. [`Graph::sources`] has no cycle and no chain longer than [`graph::MAX_DEPTH`]. Value nodes may be
/// shared, pins may be unwired, bones may be unknown, and nodes that the root does not need are still there.
pub(crate) struct Bound {
    pub graph: Graph,
    /// The file's name, without folders and extension. It is not claimed yet.
    pub name: String,
    /// As messages name it.
    pub file: String,
    /// Into the bank's rigs: that of every clip, or `NONE` if there is no clip to tell it by.
    pub rig: u32,
    /// For each node, its place among the bank's clips. A `clip` or an `animationPose` with none gives the rest pose.
    pub clips: Vec<Option<u32>>,
}

pub(crate) fn takes(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(EXTENSION)
}

/// Runs once every rig and clip is in the builder.
pub(crate) fn add(builder: &mut Builder, definitions: &[Definition]) -> Result<(), SourceError> {
    definitions.iter().try_for_each(|definition| {
        let added = add_one(builder, definition);
        builder.excuse(added).map(drop)
    })
}

fn add_one(builder: &mut Builder, Definition { files, path }: &Definition) -> Result<(), SourceError> {
    let graph = graph::read(files, path)?;
    let (rig, clips) = bind::bind(&builder.tables.view(), &graph)?;
    let name = path[..path.len() - EXTENSION.len()].rsplit('/').next().unwrap_or_default().into();
    compile::compile(builder, &Bound { graph, name, file: files.display(path), rig, clips })
}
