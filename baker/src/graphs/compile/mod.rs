//! From a bound graph to the bank's tables. Only what the root needs is kept.

mod machines;
mod poses;
mod triangles;
mod values;

use super::Bound;
use crate::builder::Builder;
use std::collections::BTreeMap;
use throng_formats::bank::graphs::*;
use throng_formats::bank::{NONE, Run};
use throng_formats::source::graph as source;
use throng_formats::source::{Place, SourceError};

type Result<T> = std::result::Result<T, SourceError>;

struct Compiler<'a, 'b> {
    builder: &'a mut Builder<'b>,
    bound: &'a Bound,
    graph: &'a source::Graph,
    nodes: Vec<Node>,
    fixed_words: usize,
    /// For each parameter, its first word.
    words: Vec<u32>,
    /// With the state that owns each.
    eases: Vec<(Ease, Option<usize>)>,
    /// What has been made of the source's value nodes, masks, machines and states' poses.
    values: BTreeMap<usize, Value>,
    masks: BTreeMap<usize, u32>,
    machines: BTreeMap<usize, u16>,
    poses: BTreeMap<usize, u16>,
}

pub(super) fn compile(builder: &mut Builder, bound: &Bound) -> Result<()> {
    let (name, first_op) = (builder.claim("graph", &bound.name, &bound.file)?, builder.tables.graphs.ops.len());
    let mut compiler = Compiler {
        builder,
        bound,
        graph: &bound.graph,
        nodes: Vec::new(),
        fixed_words: 0,
        words: Vec::new(),
        eases: Vec::new(),
        values: BTreeMap::new(),
        masks: BTreeMap::new(),
        machines: BTreeMap::new(),
        poses: BTreeMap::new(),
    };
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

fn easing(easing: source::Easing) -> Easing {
    [Easing::LINEAR, Easing::IN, Easing::OUT, Easing::IN_OUT][easing as usize]
}

impl Compiler<'_, '_> {
    fn tables(&mut self) -> &mut GraphTablesBuf {
        &mut self.builder.tables.graphs
    }

    fn fault(&self, node: usize, cause: impl std::fmt::Display) -> SourceError {
        let node = &self.graph.nodes[node];
        self.graph.fault(node.origin, format!("{} {cause}", node.label()))
    }

    fn check_size(&self, words: usize) -> Result<()> {
        let cause = match words {
            _ if self.nodes.len() > MAX_NODES => format!("has more than {MAX_NODES} poses, counting unwired pins"),
            ..=MAX_WORDS => return Ok(()),
            _ => format!("needs more than {} KiB for each actor", MAX_WORDS / 128),
        };
        Err(SourceError::new(&self.bound.file, Place::File, format!("the graph {cause}; split it into several")))
    }

    /// The first of so many new fixed words.
    fn allot(&mut self, words: usize) -> u32 {
        self.fixed_words += words;
        (self.fixed_words - words) as u32
    }

    fn parameter(&mut self, parameter: &source::Parameter) -> Parameter {
        use source::Value::*;
        let bits = |numbers: [f32; 4]| numbers.map(f32::to_bits);
        let (kind, start) = match parameter.value {
            _ if parameter.is_trigger() => (Parameter::TRIGGER, [0; 4]),
            Number(number) => (Parameter::NUMBER, bits([number, 0.0, 0.0, 0.0])),
            Flag(flag) => (Parameter::FLAG, bits([flag.into(), 0.0, 0.0, 0.0])),
            Integer(number) => (Parameter::INTEGER, [(number as f32).to_bits(), number as u32, 0, 0]),
            Vector([x, y, z]) => (Parameter::VECTOR, bits([x, y, z, 1.0])),
            Text(ref text) if !text.is_empty() => (Parameter::ID, [self.builder.name(text) + 1, 0, 0, 0]),
            Text(_) | Choice(_) => (Parameter::ID, [0; 4]),
            Unset => (Parameter::TARGET, [0; 4]),
        };
        let record = Parameter { name: self.builder.name(&parameter.name), kind, word: self.fixed_words as u16, start };
        let word = self.allot(record.words());
        self.words.push(word);
        record
    }

    /// Into the bank's masks, or `NONE`.
    fn mask(&mut self, source: Option<usize>) -> u32 {
        let (t, rig) = (self.builder.tables.view(), self.bound.rig);
        let (Some(source), Some(record)) = (source, t.rigs.get(rig as usize)) else { return NONE };
        if let Some(&mask) = self.masks.get(&source) {
            return mask;
        }
        let (node, joints) = (&self.graph.nodes[source], record.joints.of(t.joints));
        let listed = node.mask_bones().filter_map(|(bone, weight)| Some((t.find_joint(rig, bone)?, weight)));
        let (listed, rest) = (BTreeMap::from_iter(listed), node.number("Rest Weight").clamp(0.0, 1.0));
        let mut weights: Vec<f32> = Vec::new();
        for (place, joint) in (0..).zip(joints) {
            weights.push(*listed.get(&place).or(weights.get(usize::from(joint.parent))).unwrap_or(&rest));
        }
        let g = self.tables();
        let weights = Run::append(&mut g.weights, weights).start;
        let mask = Run::append(&mut g.masks, [Mask { rig, weights }]).start;
        self.masks.insert(source, mask);
        mask
    }
}
