//! Random graphs under random calls.

use super::figure::{SOLDIER, bake, bank};
use super::ops::{Gate, Id, Ops, graph};
use crate::fixtures::{Dice, Solo, evaluate};
use serde_json::json;
use std::time::Duration;
use throng::graph::ParameterKind;
use throng::*;
use throng_formats::bank::BankData;

const NUMBERS: [f64; 7] = [0.0, 0.0, 0.3, 1.0, 1.0, 2.5, -0.7];

struct Maker<'a> {
    g: &'a Ops,
    dice: &'a mut Dice,
    machines: Vec<Id>,
}

impl Maker<'_> {
    fn number(&mut self) -> Id {
        let g = self.g;
        match self.dice.below(16) {
            0 if !self.machines.is_empty() => g.node("stateQuery", &[self.dice.pick(&self.machines)]),
            1 => g.node("floatEase", &[self.number()]),
            2 => self.flag(),
            3..7 => g.constant(self.dice.pick(&NUMBERS)),
            _ => g.number(self.dice.pick(&["X", "Y", "Z"])),
        }
    }

    fn flag(&mut self) -> Id {
        let g = self.g;
        match self.dice.below(6) {
            0 | 1 if !self.machines.is_empty() => {
                let (by, threshold) = (self.dice.pick(&["Progress", "Seconds"]), self.dice.pick(&[0.3, 0.99]));
                g.add("stateFinished", json!({"By": by, "Threshold": threshold}), &[self.dice.pick(&self.machines)])
            }
            2 => g.node("floatCompare", &[self.number(), self.number()]),
            3 => g.read("Flag", "F"),
            _ => g.read("Trigger", self.dice.pick(&["P", "Q", "R"])),
        }
    }

    fn gate(&mut self, usual: Gate) -> Gate {
        if self.dice.below(3) == 0 { usual } else { Gate::Wire(self.flag()) }
    }

    fn machine(&mut self, depth: usize, adds: bool) -> Id {
        let names = &["A", "B", "C", "D", "E", "F"][..self.dice.pick(&[2, 2, 3, 6])];
        let mut state = |name| {
            let exit = self.dice.pick(&[Gate::Finished, Gate::Open, Gate::Open]);
            (
                name,
                self.pose(depth, adds),
                self.gate(self.g.on("P")),
                if self.dice.below(4) == 0 { self.gate(exit) } else { exit },
            )
        };
        let states = Vec::from_iter(names.iter().copied().map(&mut state));
        let machine = self.g.machine(&states);
        for _ in 0..2 * names.len() {
            let (from, to) = (self.dice.pick(names), self.dice.pick(names));
            let way = format!("{}>{to}", if from == to { "Any State" } else { from });
            let sync = self.dice.pick(&["Frozen", "MatchSourceTime", "Synchronized"]);
            let more = json!({"sync": sync, "canInterrupt": self.dice.below(3) == 0, "clampToSource": self.dice.below(5) == 0});
            self.g.go(machine, &way, self.dice.pick(&[0.0, 0.1, 0.6]), more);
        }
        self.machines.push(machine);
        machine
    }

    fn pose(&mut self, depth: usize, adds: bool) -> Id {
        let (g, kind) = (self.g, if depth == 0 { 99 } else { self.dice.below(18) });
        let pose = |this: &mut Self| this.pose(depth - 1, adds);
        match kind {
            0..3 => self.machine(depth - 1, adds),
            3 | 4 => {
                let poses = [0.0, 1.0, 2.0].map(|threshold| (pose(self), threshold));
                g.blend(self.number(), &poses)
            }
            5 => g.input(
                g.node("blend2d", &[self.number(), self.number(), pose(self), pose(self)]),
                3,
                "position",
                vec![1, 1],
            ),
            6 => g.node("weightedBlend", &[pose(self), self.number(), pose(self), self.number()]),
            7 => g.node("crossfade", &[pose(self), pose(self), self.flag()]),
            8 | 9 => g.node(
                "layer",
                &[pose(self), pose(self), self.number(), g.mask(self.dice.pick(&["Spine", "LeftArm:0.5"]))],
            ),
            10 => g.add("layer", json!({"Additive": true}), &[pose(self), self.pose(depth - 1, true), self.number()]),
            11 => g.node(self.dice.pick(&["speedScale", "strideWarp"]), &[pose(self), self.number()]),
            12 => g.node("selector", &[self.number(), pose(self), pose(self)]),
            13 => g.node("randomSelector", &[pose(self), pose(self)]),
            14 => {
                g.add("rootMotionFilter", json!({"Keep": "Horizontal", "Max Speed": self.dice.below(2)}), &[pose(self)])
            }
            15 if adds => g.node("makeAdditive", &[self.pose(depth - 1, false), self.pose(depth - 1, false)]),
            15 => g.node(self.dice.pick(&["lookAt", "ragdoll", "footGrounding"]), &[pose(self)]),
            16 if !adds => g.add("animationPose", json!({"Clip": "Walk"}), &[self.number()]),
            _ => {
                let name = if adds {
                    "Nod"
                } else {
                    self.dice.pick(&["Walk", "Run", "Limp", "Attack", "Wave", "Corner", "Still"])
                };
                let pins = if self.dice.below(5) == 0 { vec![self.flag(), self.flag()] } else { Vec::new() };
                g.add("clip", json!({"Clip": name, "Looping": self.dice.pick(&["Loop", "Once"])}), &pins)
            }
        }
    }
}

pub fn graphs(count: usize) -> Vec<String> {
    let make = |seed| {
        graph(|g| {
            g.number("Alarm");
            Maker { g, dice: &mut Dice(seed as u64), machines: Vec::new() }.machine(seed % 3 + 1, false)
        })
    };
    (0..count).map(make).collect()
}

fn call(solo: &mut Solo, dice: &mut Dice) {
    let bank = solo.crowd.bank().clone();
    call_animator(solo.animator(), &bank, dice);
}

/// Makes a random call, which may be refused.
pub fn call_animator(mut animator: graph::Animator, bank: &Bank, dice: &mut Dice) {
    let graph = bank.graph_info(animator.state().graph().id()).unwrap();
    let (parameters, number) = (Vec::from_iter(graph.parameters()), dice.pick(&NUMBERS) as f32);
    _ = match (dice.below(16), parameters.get(dice.below(parameters.len() + 1))) {
        (0, _) => animator.set_speed(number),
        (1, _) => animator.set_repeat(ms(250)),
        (2, _) => Ok(animator.cancel_attack()),
        (3 | 4, _) => match (0..40).find_map(|_| graph.clip_node(&format!("n{}", dice.below(80))).ok()) {
            Some(node) => animator.attack(node, Attack::every(ms(700)).first_hit_in(ms(dice.pick(&[0, 300, 900])))),
            None => return,
        },
        (_, Some(parameter)) if parameter.kind == ParameterKind::Float => animator.set_float(parameter.id, number),
        (_, Some(parameter)) => animator.set_bool(parameter.id, number != 0.0),
        (_, None) => return,
    };
}

/// All that can be seen of the last turn.
fn seen(solo: &Solo) -> String {
    let (span, now) = (solo.crowd.span(), solo.graph_state());
    let layers =
        [span.start(), span.start() + (span.end() - span.start()) / 2, span.end()].map(|time| solo.shown_at(time));
    let live = Vec::from_iter(now.live_states().map(|own| (own.state.id(), own.weight, own.elapsed)));
    format!(
        "{:?}\n{layers:?}\n{live:?}\n{:?}",
        &solo.events[..],
        span.root_motion(solo.actor, span.start(), span.end())
    )
}

#[test]
fn sleeping_changes_no_result() {
    let graphs = graphs(90);
    let (bank, mut events) = (bank(&Vec::from_iter(graphs.iter().map(String::as_str))), 0);
    for number in 0..graphs.len() {
        let (mut sleeper, mut twin, mut dice) = (Solo::of_graph(&bank, number), Solo::of_graph(&bank, number), Dice(7));
        for turn in 0..250 {
            if dice.below(12) == 0 {
                call(&mut sleeper, &mut Dice(dice.0));
                call(&mut twin, &mut dice);
            }
            let step = Duration::from_micros(dice.pick(&[16_667, 16_667, 50_000, 200_000, 1]));
            events += sleeper.step(step).len();
            twin.put(&format!("Alarm={turn}.5")).step(step);
            assert_eq!(seen(&sleeper), seen(&twin), "in graph {number}, turn {turn}");
        }
    }
    assert!(events > 1000, "{events} events");
}

#[test]
fn a_damaged_graph_is_refused_or_plays() {
    let graphs = graphs(6);
    let baked = bake(&Vec::from_iter(graphs.iter().map(String::as_str).chain([SOLDIER]))).unwrap();
    let (whole, mut dice, mut played) = (BankData::copy(baked.bytes()).unwrap().tables().to_buf(), Dice(3), 0);
    for _ in 0..600 {
        let mut tables = whole.clone();
        let g = &mut tables.graphs;
        macro_rules! bytes {
            ($($table:ident),*) => { [$(bytemuck::cast_slice_mut::<_, u8>(&mut g.$table)),*] };
        }
        let mut all = bytes!(graphs, parameters, nodes, inputs, pins, ops, eases, states, transitions, facets, masks);
        let table = &mut all[dice.below(11)];
        table[dice.below(table.len())] = dice.pick(&[0, 1, 2, 3, 5, 9, 0x7f, 0x80, 0xff]);
        let Ok(bank) = Bank::from_bytes(&tables.to_bytes()) else { continue };
        played += 1;
        for graph in bank.graphs() {
            let mut solo = Solo::new(&bank, graph.id());
            for _ in 0..4 {
                call(&mut solo, &mut dice);
                seen(solo.pass(150));
            }
            let (_, palettes) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::best());
            assert!(palettes.iter().all(|number| number.is_finite()));
        }
    }
    assert!((100..550).contains(&played), "{played} of 600 were played");
}
