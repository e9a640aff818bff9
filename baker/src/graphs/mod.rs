//! Bakes animation graphs: each file is read, bound to the bank's clips, linted and compiled.

mod bind;
mod bound;
mod compile;
mod lint;
mod search;

use crate::builder::Builder;
use crate::definition::Definition;
use bound::BoundGraph;
use throng_formats::bank::NONE;
use throng_formats::source::graph;
use throng_formats::source::{Place, SourceError};

const EXTENSION: &str = ".animgraph.json";

pub(crate) fn takes(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(EXTENSION)
}

/// The name of the graph in the file at a path that this module [`takes`].
pub(crate) fn name_of(path: &str) -> &str {
    path[..path.len() - EXTENSION.len()].rsplit('/').next().unwrap_or_default()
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
    let name = name_of(path).into();
    let clips = vec![None; graph.nodes.len()];
    let mut bound = BoundGraph { graph, name, file: files.display(path), rig: NONE, clips };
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
