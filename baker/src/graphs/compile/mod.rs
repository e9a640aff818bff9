//! From a bound graph to the bank's tables. Only what the root needs is kept.

mod compiler;
mod machines;
mod poses;
mod triangles;
mod values;

use super::bound::BoundGraph;
use crate::builder::Builder;
use compiler::{Compiler, Result};
use throng_formats::bank::Run;
use throng_formats::bank::graphs::*;

pub(super) fn compile(builder: &mut Builder, bound: &BoundGraph) -> Result<()> {
    let (name, first_op) = (builder.claim("graph", &bound.name, &bound.file)?, builder.tables.graphs.ops.len());
    let mut compiler = Compiler::new(builder, bound);
    let parameters = Vec::from_iter(bound.graph.parameters.iter().map(|parameter| compiler.parameter(parameter)));
    compiler.pose(bound.graph.root, NO_NODE, 0, false)?;
    compiler.check_size(compiler.fixed_words + usize::from(compiler.nodes[0].words))?;

    let Compiler { builder, nodes, fixed_words, eases, machines, poses, .. } = compiler;
    let g = &mut builder.tables.graphs;
    for op in g.ops[first_op..].iter_mut().filter(|op| op.code.reads_machine()) {
        // A machine that the root does not need never runs.
        match machines.get(&(op.link as usize)) {
            Some(&node) => op.link = node.into(),
            None => *op = Op { code: Code::CONSTANT, operands: [0; 2], link: 0, number: 0.0 },
        }
    }
    let pose_of = |state: Option<usize>| state.and_then(|state| poses.get(&state).copied()).unwrap_or(NO_NODE);
    let graph = Graph {
        name,
        rig: bound.rig,
        parameters: Run::append(&mut g.parameters, parameters),
        nodes: Run::append(&mut g.nodes, nodes),
        eases: Run::append(&mut g.eases, eases.into_iter().map(|(ease, state)| Ease { owner: pose_of(state), ..ease })),
        fixed_words: fixed_words as u32,
    };
    g.graphs.push(graph);
    Ok(())
}
