//! Value nodes. Each pin gets a list of its own of the steps that it needs, so reading it is one loop.

use super::compiler::{Compiler, Result, easing};
use crate::graphs::search::reach;
use crate::steps::time::duration_us;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::Run;
use throng_formats::bank::graphs::*;
use throng_formats::source::graph::NodeKind;

/// The steps of one value, and the place of each node's result among them.
#[derive(Default)]
struct Steps {
    ops: Vec<Op>,
    places: BTreeMap<usize, usize>,
}

impl Steps {
    fn push(&mut self, code: Code, [a, b]: [usize; 2], link: u32, number: f32) -> usize {
        self.ops.push(Op { code, operands: [a as u8, b as u8], link, number });
        self.ops.len() - 1
    }

    fn op(&mut self, code: Code, a: usize, b: usize) -> usize {
        self.push(code, [a, b], 0, 0.0)
    }

    fn constant(&mut self, number: f32) -> usize {
        self.push(Code::CONSTANT, [0; 2], 0, number.clamp(f32::MIN, f32::MAX))
    }

    fn with_constant(&mut self, code: Code, a: usize, number: f32) -> usize {
        let b = self.constant(number);
        self.op(code, a, b)
    }
}

impl Compiler<'_, '_> {
    /// What a wire carries, or a constant if there is none.
    pub(super) fn value(&mut self, wire: Option<usize>, unwired: f32) -> Result<Value> {
        let Some(source) = wire else { return Ok(Value::constant(unwired)) };
        if let Some(&value) = self.values.get(&source) {
            return Ok(value);
        }
        let value = if self.graph.nodes[source].kind == NodeKind::FloatEase {
            self.ease(source)?
        } else {
            let mut steps = Steps::default();
            self.step(wire, &mut steps)?;
            match steps.ops[..] {
                [Op { code: Code::CONSTANT, number, .. }] => Value::constant(number),
                [Op { code: Code::HALF, link, .. }] => Value::half(link),
                _ if steps.ops.len() > MAX_OPS => {
                    let cure = "work part of it out in the game, and pass that as a parameter";
                    return Err(self.fault(source, format_args!("takes more than {MAX_OPS} steps to compute; {cure}")));
                }
                _ => Value::ops(Run::append(&mut self.tables().ops, steps.ops)),
            }
        };
        self.values.insert(source, value);
        Ok(value)
    }

    /// The x, y and z of a Vector or a Target, and whether it is set.
    pub(super) fn vector(&self, wire: Option<usize>) -> [Value; 4] {
        match wire.map(|source| (source, self.graph.parameter_of(source))) {
            Some((_, Some(parameter))) => [0, 1, 2, 3].map(|half| Value::half(2 * self.words[parameter] + half)),
            Some((source, None)) => {
                let [x, y, z] = self.graph.nodes[source].vector("Value");
                [x, y, z, 1.0].map(Value::constant)
            }
            None => [Value::constant(0.0); 4],
        }
    }

    /// The words of the triggers that a wire reads, through any nodes.
    pub(super) fn triggers(&mut self, wire: Option<usize>) -> Run {
        let seen = reach(wire, |node| self.graph.sources(node));
        let read = seen.into_iter().filter_map(|node| self.graph.parameter_of(node));
        let triggers = read.filter(|&parameter| self.graph.parameters[parameter].is_trigger());
        Run::append(&mut self.builder.tables.indices, BTreeSet::from_iter(triggers.map(|trigger| self.words[trigger])))
    }

    fn ease(&mut self, source: usize) -> Result<Value> {
        let node = &self.graph.nodes[source];
        let (input, word) = (self.value(node.wire("Value"), 0.0)?, self.allot(EASE_WORDS));
        let start = if node.flag("UseStartValue") { Value::constant(node.number("StartValue")) } else { input };
        let (duration_us, easing) = (duration_us(node.number("Seconds")), easing(node.easing()));
        let ease = Ease { input, start, duration_us, owner: NO_NODE, word: word as u16, easing, spare: [0; 3] };
        self.eases.push((ease, node.owner));
        Ok(Value::half(2 * word))
    }

    /// The place of a wire's result, which is the last step unless the wire was met before.
    fn step(&mut self, wire: Option<usize>, steps: &mut Steps) -> Result<usize> {
        let Some(source) = wire else { return Ok(steps.constant(0.0)) };
        if let Some(&place) = steps.places.get(&source) {
            return Ok(place);
        }
        let (graph, node) = (self.graph, &self.graph.nodes[source]);
        let place = match node.kind {
            NodeKind::Parameter => match graph.parameter_of(source) {
                Some(parameter) => steps.push(Code::HALF, [0; 2], 2 * self.words[parameter], 0.0),
                None => steps.constant(0.0),
            },
            NodeKind::FloatEase => match self.value(wire, 0.0)?.reads() {
                Reads::Half(half) => steps.push(Code::HALF, [0; 2], half, 0.0),
                _ => steps.constant(0.0),
            },
            NodeKind::ConstFloat => steps.constant(node.number("Value")),
            NodeKind::ConstInt => steps.constant(node.integer("Value") as f32),
            NodeKind::ConstBool => steps.constant(node.flag("Value").into()),
            NodeKind::FloatCompare | NodeKind::Logic | NodeKind::FloatMath => {
                let (op, a) = (node.text("Op"), self.step(node.wire("A"), steps)?);
                let b = if matches!(op, "Not" | "Absolute" | "Negate") { a } else { self.step(node.wire("B"), steps)? };
                operate(op, a, b, steps)
            }
            NodeKind::FloatRange => {
                let value = self.step(node.wire("Value"), steps)?;
                let code = if node.flag("Inclusive") { Code::AT_LEAST } else { Code::GREATER };
                let (above, most) =
                    (steps.with_constant(code, value, node.number("Min")), steps.constant(node.number("Max")));
                let below = steps.op(code, most, value);
                steps.op(Code::AND, above, below)
            }
            NodeKind::FloatRemap => {
                let [in_min, in_max, out_min, out_max] =
                    ["InMin", "InMax", "OutMin", "OutMax"].map(|key| node.number(key));
                let clamps = [(Code::MAX, 0.0), (Code::MIN, 1.0)].into_iter().filter(|_| node.flag("Clamp"));
                let into = [(Code::SUBTRACT, in_min), (Code::DIVIDE, in_max - in_min)].into_iter();
                let all = into.chain(clamps).chain([(Code::MULTIPLY, out_max - out_min), (Code::ADD, out_min)]);
                let value = self.step(node.wire("Value"), steps)?;
                all.fold(value, |value, (code, number)| steps.with_constant(code, value, number))
            }
            NodeKind::StateFinished | NodeKind::StateQuery => {
                let (code, number) = match node.text(if node.kind == NodeKind::StateQuery { "Query" } else { "By" }) {
                    "Progress" => (Code::REACHED_PHASE, node.number("Threshold")),
                    "Seconds" => (Code::REACHED_TIME, node.number("Seconds")),
                    "NormalizedTime" => (Code::PHASE, 0.0),
                    _ => (Code::TIME, 0.0),
                };
                // The link is the source's node until all machines have their places.
                match graph.machine_read_by(source) {
                    Some(machine) => steps.push(code, [0; 2], machine as u32, number),
                    None => steps.constant(0.0),
                }
            }
            _ => return Err(self.fault(source, "gives no number; wire a value node in its place")),
        };
        steps.places.insert(source, place);
        Ok(place)
    }
}

fn operate(op: &str, a: usize, b: usize, steps: &mut Steps) -> usize {
    let (code, a, b) = match op {
        "Greater" => (Code::GREATER, a, b),
        "GreaterOrEqual" => (Code::AT_LEAST, a, b),
        "Less" => (Code::GREATER, b, a),
        "LessOrEqual" => (Code::AT_LEAST, b, a),
        "Equal" => (Code::EQUAL, a, b),
        "NotEqual" => (Code::NOT, steps.op(Code::EQUAL, a, b), a),
        "And" => (Code::AND, a, b),
        "Or" => (Code::OR, a, b),
        "Not" => (Code::NOT, a, b),
        "Add" => (Code::ADD, a, b),
        "Subtract" => (Code::SUBTRACT, a, b),
        "Multiply" => (Code::MULTIPLY, a, b),
        "Divide" => (Code::DIVIDE, a, b),
        "Min" => (Code::MIN, a, b),
        "Max" => (Code::MAX, a, b),
        "Absolute" => (Code::ABSOLUTE, a, b),
        _ => (Code::SUBTRACT, steps.constant(0.0), a),
    };
    steps.op(code, a, b)
}
