//! Bakes animation graphs: each file is read, bound to the bank's clips, linted and compiled.

mod bind;
mod compile;
mod lint;

use crate::builder::Builder;
use crate::inputs::Definition;
use crate::problem::Rule;
use std::collections::BTreeSet;
use throng_formats::bank::NONE;
use throng_formats::source::graph::{self, Graph};
use throng_formats::source::{Place, SourceError};

const EXTENSION: &str = ".animgraph.json";

type Faults = Vec<(Rule, SourceError)>;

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
    let (graph, t) = (graph::read(files, path)?, builder.tables.view());
    let name = path[..path.len() - EXTENSION.len()].rsplit('/').next().unwrap_or_default().into();
    let clips = vec![None; graph.nodes.len()];
    let mut bound = Bound { graph, name, file: files.display(path), rig: NONE, clips };
    // A graph can be checked before there is any art for it.
    let is_alone = builder.findings.is_some() && t.rigs.is_empty();
    let mut faults = if is_alone { Vec::new() } else { bind::bind(&t, &mut bound) };
    faults.extend(lint::lint(&t, &bound));
    faults.sort_by_key(|(_, fault)| (fault.file.clone(), if let Place::Line(line) = fault.place { line } else { 0 }));
    let errors = Vec::from_iter(faults.iter().filter(|(rule, _)| rule.is_error()));
    if let (None, [(_, first), others @ ..]) = (&builder.findings, &errors[..]) {
        let more = format!(". `throng check` lists this and {} more", others.len());
        let message = first.message.clone() + if others.is_empty() { "" } else { &more };
        return Err(SourceError { message, ..first.clone() });
    }
    let is_sound = errors.is_empty();
    faults.into_iter().for_each(|(rule, fault)| builder.warn_as(rule, fault));
    if is_sound { compile::compile(builder, &bound) } else { Ok(()) }
}

/// `starts`, and all that `next` leads to from them.
fn reach<I: IntoIterator<Item = usize>>(
    starts: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> BTreeSet<usize> {
    let (mut pending, mut found) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(at) = pending.pop() {
        if found.insert(at) {
            pending.extend(next(at));
        }
    }
    found
}
