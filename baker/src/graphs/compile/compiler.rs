//! The state of one graph's compilation, and what pose nodes, value nodes and state machines all need of it.

use crate::builder::Builder;
use crate::graphs::bound::BoundGraph;
use std::collections::BTreeMap;
use throng_formats::bank::graphs::*;
use throng_formats::bank::{NONE, Run};
use throng_formats::source::graph as source;
use throng_formats::source::{Place, SourceError};

pub type Result<T> = std::result::Result<T, SourceError>;

pub struct Compiler<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub bound: &'a BoundGraph,
    pub graph: &'a source::Graph,
    pub nodes: Vec<Node>,
    pub fixed_words: usize,
    /// For each parameter, its first word.
    pub words: Vec<u32>,
    /// The values that are eased over time, each with the state that owns it.
    pub eases: Vec<(Ease, Option<usize>)>,
    /// What has been made of the source's value nodes, masks, machines and states' poses.
    pub values: BTreeMap<usize, Value>,
    pub masks: BTreeMap<usize, u32>,
    pub machines: BTreeMap<usize, u16>,
    pub poses: BTreeMap<usize, u16>,
}

pub fn easing(easing: source::Easing) -> Easing {
    [Easing::LINEAR, Easing::IN, Easing::OUT, Easing::IN_OUT][easing as usize]
}

impl<'a, 'b> Compiler<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, bound: &'a BoundGraph) -> Self {
        Self {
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
        }
    }

    pub fn tables(&mut self) -> &mut GraphTablesBuf {
        &mut self.builder.tables.graphs
    }

    pub fn fault(&self, node: usize, cause: impl std::fmt::Display) -> SourceError {
        let node = &self.graph.nodes[node];
        self.graph.fault(node.origin, format!("{} {cause}", node.label()))
    }

    pub fn check_size(&self, words: usize) -> Result<()> {
        let cause = match words {
            _ if self.nodes.len() > MAX_NODES => format!("has more than {MAX_NODES} poses, counting unwired pins"),
            ..=MAX_WORDS => return Ok(()),
            _ => format!("needs more than {} KiB for each actor", MAX_WORDS / 128),
        };
        Err(SourceError::new(&self.bound.file, Place::File, format!("the graph {cause}; split it into several")))
    }

    /// Reserves so many words of the state that every actor keeps, and gives the index of the first.
    pub fn allot(&mut self, words: usize) -> u32 {
        self.fixed_words += words;
        (self.fixed_words - words) as u32
    }

    pub fn parameter(&mut self, parameter: &source::Parameter) -> Parameter {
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

    /// Compiles a mask node, once however often it is used. Gives its index among the bank's masks, or `NONE`.
    pub fn mask(&mut self, source: Option<usize>) -> u32 {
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
