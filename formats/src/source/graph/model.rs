//! A graph in memory. Nodes, states and parameters refer to each other by their places in the graph's lists.

use super::{Kind, NodeKind, NodeType, PinType, Value};
use crate::source::{Place, SourceError};

/// A graph. It may have any of the faults that the lints find, such as a cycle of wires.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Its own file and then those that were inlined, as messages name them.
    pub files: Vec<String>,
    /// In the order of their declaration.
    pub parameters: Vec<Parameter>,
    /// In the order of their making.
    pub nodes: Vec<Node>,
    /// The states of all machines. Any State is not one.
    pub states: Vec<State>,
    /// The pose node that the graph plays.
    pub root: Option<usize>,
}

/// The op that made a thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Into [`Graph::files`].
    pub file: usize,
    /// Counted from 1.
    pub line: u32,
}

/// A value that the game sets.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Unique in the graph.
    pub name: String,
    /// One of [`Kind::OF_PARAMETERS`].
    pub kind: Kind,
    /// What it starts as: of its kind, with [`Value::Text`] for an Id and [`Value::Unset`] for a Target.
    pub value: Value,
    /// As it was declared, which counts only on a Flag: see [`is_trigger`](Self::is_trigger).
    pub trigger: bool,
    /// Its last `param` op.
    pub origin: Origin,
}

impl Parameter {
    /// Whether it is a Flag that transitions consume. Such a one starts false.
    pub fn is_trigger(&self) -> bool {
        self.trigger && self.kind == Kind::Flag
    }
}

/// A pin of a node: its wire, and what `input` stored on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// The node that feeds it.
    pub wire: Option<usize>,
    /// None until `input` gives one: see [`value`](Self::value).
    pub stored: Option<f32>,
    /// A sample's place in a `blend2d`.
    pub position: [f32; 2],
    /// It makes a layer additive.
    pub flag: bool,
    /// A label, which nothing reads.
    pub name: String,
    /// A note, which nothing reads.
    pub text: String,
}

impl Pin {
    /// A pin that no op has touched.
    pub const FREE: Self =
        Self { wire: None, stored: None, position: [0.0; 2], flag: false, name: String::new(), text: String::new() };

    /// A threshold or a weight; 1 unless one was stored.
    pub fn value(&self) -> f32 {
        self.stored.unwrap_or(1.0)
    }
}

/// A node.
///
/// The accessors that take a key or a pin's name panic if the node's type has no such setting or pin, of that type.
#[derive(Clone, Debug)]
pub struct Node {
    /// The number in its id, such as 3 for `n3`, within its own file.
    pub id: usize,
    /// Its type.
    pub kind: NodeKind,
    /// It may be empty, and need not be unique.
    pub name: String,
    /// What `as` called it, or empty.
    pub alias: String,
    /// The state that it lies in. That does not limit its wires.
    pub owner: Option<usize>,
    /// The type's first pins, and then whole groups.
    pub pins: Vec<Pin>,
    /// One for each of the type's settings.
    pub settings: Vec<Value>,
    /// For each setting, the node that drives it.
    pub drivers: Vec<Option<usize>>,
    /// Empty unless it is a state machine.
    pub machine: Machine,
    /// Its `add` or `state` op.
    pub origin: Origin,
}

/// The states and transitions of a state machine.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// Into [`Graph::states`], in the order of their making.
    pub states: Vec<usize>,
    /// Into [`Graph::states`]; None only if it has no states.
    pub default: Option<usize>,
    /// The number in the id of its Any State, and that one's name.
    pub any: Option<(usize, String)>,
    /// In the order of their making.
    pub transitions: Vec<Transition>,
}

/// A state of a machine.
#[derive(Clone, Debug)]
pub struct State {
    /// The number in its id, such as 2 for `s2`, within its own file.
    pub id: usize,
    /// Unique in its machine.
    pub name: String,
    /// What `as` called it, or empty.
    pub alias: String,
    /// The machine's node.
    pub machine: usize,
    /// Its output node, whose pins are Pose, Enter and Exit.
    pub output: usize,
    /// What Enter reads while it is unwired.
    pub enter: bool,
    /// What Exit reads while it is unwired.
    pub exit: bool,
    /// The file that it plays. After [`read`](super::read), that file's root is wired to Pose.
    pub graph: Option<String>,
    /// Its `state` op.
    pub origin: Origin,
}

/// What a state's Enter or Exit reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// Always true, whether unwired or by a `constBool`.
    Open,
    /// Unwired and false.
    Closed,
    /// What this node gives.
    Wired(usize),
}

/// How a fade's progress becomes a weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Easing {
    Linear,
    EaseIn,
    EaseOut,
    EaseInOut,
}

impl Easing {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Linear, Self::EaseIn, Self::EaseOut, Self::EaseInOut];
    /// Their names, in that order.
    pub const NAMES: [&'static str; 4] = ["Linear", "EaseIn", "EaseOut", "EaseInOut"];
}

/// Where a transition's target starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sync {
    /// At 0, on its own clock.
    Frozen,
    /// At the source's phase.
    MatchSourceTime,
    /// On one clock with the source, while the fade lasts.
    Synchronized,
}

impl Sync {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Frozen, Self::MatchSourceTime, Self::Synchronized];
    /// Their names, in that order.
    pub const NAMES: [&'static str; 3] = ["Frozen", "MatchSourceTime", "Synchronized"];
}

/// A way from one state of a machine to another.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    /// Into [`Graph::states`], or None for Any State.
    pub from: Option<usize>,
    /// Into [`Graph::states`].
    pub to: usize,
    /// In seconds; 0 or less cuts.
    pub duration: f32,
    /// The shape of the fade.
    pub easing: Easing,
    /// Where the target starts.
    pub sync: Sync,
    /// The fade ends no later than the source does.
    pub clamp_to_source: bool,
    /// It may fire while its target is still fading out.
    pub can_interrupt: bool,
    /// Its first op.
    pub origin: Origin,
}

impl Node {
    /// Its entry in the table of types.
    pub fn node_type(&self) -> &'static NodeType {
        self.kind.node_type()
    }

    fn place_of(&self, key: &str) -> usize {
        self.node_type().setting(key).unwrap_or_else(|| panic!("a {:?} has no setting {key}", self.kind))
    }

    /// A setting.
    pub fn setting(&self, key: &str) -> &Value {
        &self.settings[self.place_of(key)]
    }

    /// A setting that is a number.
    pub fn number(&self, key: &str) -> f32 {
        if let Value::Number(number) = self.setting(key) { *number } else { panic!("{key} is no number") }
    }

    /// A setting that is a whole number.
    pub fn integer(&self, key: &str) -> i32 {
        if let Value::Integer(number) = self.setting(key) { *number } else { panic!("{key} is no integer") }
    }

    /// A setting that is true or false.
    pub fn flag(&self, key: &str) -> bool {
        if let Value::Flag(flag) = self.setting(key) { *flag } else { panic!("{key} is no flag") }
    }

    /// A setting that is a vector.
    pub fn vector(&self, key: &str) -> [f32; 3] {
        if let Value::Vector(vector) = self.setting(key) { *vector } else { panic!("{key} is no vector") }
    }

    /// A setting that is text, or a choice as the table spells it.
    pub fn text(&self, key: &str) -> &str {
        match self.setting(key) {
            Value::Text(text) => text,
            Value::Choice(choice) => choice,
            _ => panic!("{key} is no text"),
        }
    }

    /// The place of a setting's choice among those of the table.
    pub fn choice(&self, key: &str) -> usize {
        let choices = self.node_type().settings[self.place_of(key)].choices;
        choices.iter().position(|choice| *choice == self.text(key)).unwrap_or_else(|| panic!("{key} is no choice"))
    }

    /// The setting Easing.
    pub fn easing(&self) -> Easing {
        Easing::ALL[self.choice("Easing")]
    }

    /// The node that drives a setting, in place of its value.
    pub fn driver(&self, key: &str) -> Option<usize> {
        self.drivers[self.place_of(key)]
    }

    /// The node that feeds a pin that does not repeat.
    pub fn wire(&self, pin: &str) -> Option<usize> {
        let place = self.node_type().pins.iter().position(|own| own.name == pin);
        self.pins[place.unwrap_or_else(|| panic!("a {:?} has no pin {pin}", self.kind))].wire
    }

    /// The repeats of the group whose first pin is wired.
    pub fn groups(&self) -> impl Iterator<Item = &[Pin]> + Clone {
        let NodeType { pins, group, .. } = self.node_type();
        self.pins[pins.len()..].chunks(group.len().max(1)).filter(|group| group[0].wire.is_some())
    }

    /// The pins that count, with their indices: the first ones, and those of [`groups`](Self::groups).
    pub fn live_pins(&self) -> impl Iterator<Item = (usize, &'static PinType, &Pin)> {
        let node_type = self.node_type();
        self.pins.iter().enumerate().filter_map(move |(index, pin)| {
            let into_group = index.checked_sub(node_type.pins.len()).map(|past| past % node_type.group.len());
            let live = into_group.is_none_or(|into| self.pins[index - into].wire.is_some());
            Some((index, node_type.pin(index)?, pin)).filter(|_| live)
        })
    }

    /// The entries of a `boneMask`, with weights clamped to 0..1. A bone with no weight has 1. Only a number after the
    /// last colon is a weight, since names such as `mixamorig:Spine` have colons too.
    pub fn mask_bones(&self) -> impl Iterator<Item = (&str, f32)> {
        self.text("Bones").split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(|entry| {
            let weighted = entry.rsplit_once(':').and_then(|(bone, weight)| {
                let weight = weight.trim().parse::<f32>().ok().filter(|weight| weight.is_finite())?;
                Some((bone.trim_end(), weight.clamp(0.0, 1.0)))
            });
            weighted.unwrap_or((entry, 1.0))
        })
    }

    /// As messages name it: ``clip n7 `Swing` ``.
    pub fn label(&self) -> String {
        let (kind, id) = (self.node_type().short_id(), self.id);
        match (self.name.as_str(), self.alias.as_str()) {
            ("", "") => format!("{kind} n{id}"),
            ("", alias) => format!("{kind} n{id} `${alias}`"),
            (name, _) => format!("{kind} n{id} `{name}`"),
        }
    }
}

impl Graph {
    /// The parameter that a `parameter` node reads; None for another node, or if it is not declared.
    pub fn parameter_of(&self, node: usize) -> Option<usize> {
        let name = Some(&self.nodes[node]).filter(|node| node.kind == NodeKind::Parameter)?.text("Name");
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// What a node gives; None for a state's output and for an undeclared parameter.
    pub fn output_of(&self, node: usize) -> Option<Kind> {
        self.nodes[node].node_type().output.or_else(|| Some(self.parameters[self.parameter_of(node)?].kind))
    }

    /// The machine that a `stateFinished` or a `stateQuery` reads: the wired one, or else that of its owner.
    pub fn machine_read_by(&self, node: usize) -> Option<usize> {
        let node = &self.nodes[node];
        node.wire("State Machine").or_else(|| Some(self.states[node.owner?].machine))
    }

    /// The nodes that a node needs: those on its live pins and its settings, and a machine's state outputs. A machine
    /// that is only read is not one.
    pub fn sources(&self, node: usize) -> impl Iterator<Item = usize> {
        let node = &self.nodes[node];
        let wires = node.live_pins().filter(|(_, pin, _)| pin.kind != Kind::Machine).filter_map(|(.., pin)| pin.wire);
        let outputs = node.machine.states.iter().map(|&state| self.states[state].output);
        wires.chain(node.drivers.iter().flatten().copied()).chain(outputs)
    }

    /// A state's Enter gate.
    pub fn enter(&self, state: usize) -> Gate {
        self.gate(state, "Enter", self.states[state].enter)
    }

    /// A state's Exit gate.
    pub fn exit(&self, state: usize) -> Gate {
        self.gate(state, "Exit", self.states[state].exit)
    }

    fn gate(&self, state: usize, pin: &str, unwired: bool) -> Gate {
        match self.nodes[self.states[state].output].wire(pin) {
            Some(node) if self.nodes[node].kind == NodeKind::ConstBool && self.nodes[node].flag("Value") => Gate::Open,
            Some(node) => Gate::Wired(node),
            None if unwired => Gate::Open,
            None => Gate::Closed,
        }
    }

    /// A fault at the op that made a thing.
    pub fn fault(&self, origin: Origin, message: impl Into<String>) -> SourceError {
        SourceError::new(&self.files[origin.file], Place::Line(origin.line), message)
    }

    /// Changes every reference to a node or a state. Wires from a node that has no new place are cut.
    pub(super) fn renumber(&mut self, node: impl Fn(usize) -> Option<usize>, state: impl Fn(usize) -> usize) {
        self.root = self.root.and_then(&node);
        for own in &mut self.nodes {
            let wires = own.pins.iter_mut().map(|pin| &mut pin.wire).chain(&mut own.drivers);
            wires.for_each(|wire| *wire = wire.and_then(&node));
            let Machine { states, default, transitions, .. } = &mut own.machine;
            let ends = transitions.iter_mut().flat_map(|Transition { from, to, .. }| from.iter_mut().chain([to]));
            states.iter_mut().chain(default).chain(&mut own.owner).chain(ends).for_each(|own| *own = state(*own));
        }
        for own in &mut self.states {
            [own.machine, own.output] = [own.machine, own.output].map(|own| node(own).unwrap_or_default());
        }
    }
}
