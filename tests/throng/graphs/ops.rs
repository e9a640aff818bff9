//! Writes op lists.

use super::figure::puppet;
use crate::fixtures::Solo;
use serde_json::{Value, json};
use std::cell::RefCell;

/// A node, by the number of the op that made it.
#[derive(Clone, Copy)]
pub struct Id(usize);

/// What a gate reads.
#[derive(Clone, Copy)]
pub enum Gate {
    Open,
    Shut,
    Wire(Id),
    /// A `stateFinished` that the state owns.
    Finished,
}

#[derive(Default)]
pub struct Ops(RefCell<Vec<Value>>);

impl Id {
    pub fn name(self) -> String {
        format!("$x{}", self.0)
    }
}

impl Ops {
    pub fn op(&self, op: Value) {
        self.0.borrow_mut().push(op);
    }

    fn named(&self, mut op: Value) -> Id {
        let id = Id(self.0.borrow().len());
        op["as"] = id.name()[1..].into();
        self.op(op);
        id
    }

    /// `wires` go to the pins from the first on.
    pub fn add(&self, kind: &str, settings: Value, wires: &[Id]) -> Id {
        let id = self.named(json!({"op": "add", "type": format!("motion.{kind}")}));
        for (key, value) in settings.as_object().unwrap() {
            self.op(json!({"op": "set", "node": id.name(), "key": key, "value": value}));
        }
        wires.iter().enumerate().for_each(|(pin, &from)| _ = self.wire(from, id, pin));
        id
    }

    pub fn node(&self, kind: &str, wires: &[Id]) -> Id {
        self.add(kind, json!({}), wires)
    }

    pub fn wire(&self, from: Id, to: Id, pin: impl Into<Value>) -> Id {
        self.op(json!({"op": "connect", "from": from.name(), "to": to.name(), "pin": pin.into()}));
        to
    }

    pub fn input(&self, node: Id, pin: usize, key: &str, value: impl Into<Value>) -> Id {
        self.op(json!({"op": "input", "node": node.name(), "pin": pin, key: value.into()}));
        node
    }

    /// Declares a parameter, or a `Trigger`, and reads it.
    pub fn read(&self, kind: &str, name: &str) -> Id {
        let trigger = kind == "Trigger";
        self.op(json!({"op": "param", "name": name, "kind": if trigger { "Flag" } else { kind }, "trigger": trigger}));
        self.add("parameter", json!({"Name": name}), &[])
    }

    pub fn number(&self, name: &str) -> Id {
        self.read("Number", name)
    }

    pub fn on(&self, trigger: &str) -> Gate {
        Gate::Wire(self.read("Trigger", trigger))
    }

    pub fn constant(&self, number: f64) -> Id {
        self.add("constFloat", json!({"Value": number}), &[])
    }

    pub fn clip(&self, name: &str) -> Id {
        self.add("clip", json!({"Clip": name}), &[])
    }

    pub fn once(&self, name: &str) -> Id {
        self.add("clip", json!({"Clip": name, "Looping": "Once"}), &[])
    }

    pub fn mask(&self, bones: &str) -> Id {
        self.add("boneMask", json!({"Bones": bones}), &[])
    }

    pub fn blend(&self, parameter: Id, poses: &[(Id, f64)]) -> Id {
        let blend = self.node("blend1d", &[parameter]);
        for (pin, &(pose, threshold)) in (1..).zip(poses) {
            self.input(self.wire(pose, blend, pin), pin, "value", threshold);
        }
        blend
    }

    /// Idle at 0, Walk at 1.5 and Run at 4.5.
    pub fn legs(&self, speed: Id) -> Id {
        self.blend(speed, &[(self.clip("Idle"), 0.0), (self.clip("Walk"), 1.5), (self.clip("Run"), 4.5)])
    }

    pub fn machine(&self, states: &[(&str, Id, Gate, Gate)]) -> Id {
        let machine = self.node("stateMachine", &[]);
        for &(name, pose, enter, exit) in states {
            let state = self.named(json!({"op": "state", "machine": machine.name(), "name": name})).name();
            let connect = |from: Id, pin| {
                self.op(json!({"op": "connect", "from": from.name(), "to": format!("{state}.output"), "pin": pin}));
            };
            connect(pose, "Pose");
            for (pin, gate) in [("Enter", enter), ("Exit", exit)] {
                match gate {
                    Gate::Wire(from) => connect(from, pin),
                    Gate::Finished => {
                        connect(self.named(json!({"op": "add", "type": "motion.stateFinished", "owner": state})), pin);
                    }
                    _ => self.op(json!({"op": "gate", "state": state, pin.to_lowercase(): matches!(gate, Gate::Open)})),
                }
            }
        }
        machine
    }

    /// Makes or edits a transition. `way` reads like `Stand>Wave`.
    pub fn go(&self, machine: Id, way: &str, seconds: f64, mut more: Value) -> Id {
        let (from, to) = way.split_once('>').unwrap();
        let op = json!({"op": "transition", "machine": machine.name(), "from": from, "to": to, "duration": seconds});
        more.as_object_mut().unwrap().extend(op.as_object().unwrap().clone());
        self.op(more);
        machine
    }

    pub fn fades(&self, machine: Id, ways: &[(&str, f64)]) -> Id {
        ways.iter().fold(machine, |machine, &(way, seconds)| self.go(machine, way, seconds, json!({})))
    }

    pub fn text(&self, root: Id) -> String {
        let ops = self.0.borrow();
        Value::from_iter(ops.iter().cloned().chain([json!({"op": "root", "node": root.name()})])).to_string()
    }
}

/// The op list whose root `make` gives.
pub fn graph(make: impl FnOnce(&Ops) -> Id) -> String {
    let ops = Ops::default();
    ops.text(make(&ops))
}

pub fn play(make: impl FnOnce(&Ops) -> Id) -> Solo {
    puppet(&graph(make))
}
