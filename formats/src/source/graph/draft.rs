//! A graph that is being edited, and the ops for its parameters and nodes.

use super::op::{self, Op};
use super::{Graph, Kind, Machine, Node, NodeKind, Origin, Parameter, Pin, TYPES, UNSUPPORTED, Value};
use super::{MAX_NODES, MAX_PARAMETERS, value};
use crate::source::{Place, SourceError, suggest};
use std::collections::BTreeMap;

/// A graph that op lists are applied to. What is removed keeps its place, so that no id changes or comes back.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Here an Any State has a place among the states, with its machine for an output, but no machine lists it.
    pub(super) graph: Graph,
    pub(super) removed: Vec<bool>,
    /// The ids that the aliases of the list in hand stand for.
    aliases: BTreeMap<String, String>,
    pub(super) origin: Origin,
}

/// What an op did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Applied {
    /// Which op it was.
    pub op: &'static str,
    /// The id of the node or state that it made.
    pub id: Option<String>,
    /// The id of the output node of the state that it made.
    pub output: Option<String>,
    /// The index of the pin that it used.
    pub pin: Option<usize>,
    /// The op as one line of JSON that needs no alias, to be added to a file.
    pub stored: String,
}

impl Draft {
    /// An empty graph, which messages call `file`.
    pub fn new(file: &str) -> Self {
        let graph = Graph { files: vec![file.into()], ..Graph::default() };
        Self { graph, removed: Vec::new(), aliases: BTreeMap::new(), origin: Origin::default() }
    }

    /// Applies an op list, which errors call `source`, as one step. Its aliases are its own.
    ///
    /// # Errors
    /// An op is wrong, and then nothing has changed.
    pub fn apply(&mut self, source: &str, text: &str) -> Result<Vec<Applied>, SourceError> {
        let mut edited = Self { aliases: BTreeMap::new(), ..self.clone() };
        let results = op::split(source, text)?.into_iter().enumerate().map(|(index, (line, text))| {
            edited.origin.line = line;
            let applied = Op::read(text).and_then(|op| edited.apply_one(op));
            applied.map_err(|fault| SourceError::new(source, Place::Line(line), format!("op {index}: {fault}")))
        });
        let results = results.collect::<Result<_, _>>()?;
        *self = edited;
        Ok(results)
    }

    /// The graph as it stands, with the files that its states play only named.
    pub fn graph(&self) -> Graph {
        let places = |kept: &[bool]| -> Vec<Option<usize>> {
            let mut next = 0..;
            kept.iter().map(|&kept| kept.then(|| next.next()).flatten()).collect()
        };
        let nodes = places(&Vec::from_iter(self.removed.iter().map(|removed| !removed)));
        let is_kept = |state| !self.is_any(state) && !self.removed[self.graph.states[state].output];
        let states = places(&Vec::from_iter((0..self.graph.states.len()).map(is_kept)));
        let mut graph = self.graph.clone();
        graph.nodes.retain(|node| nodes[node.id - 1].is_some());
        graph.states.retain(|state| states[state.id - 1].is_some());
        graph.renumber(|node| nodes[node], |state| states[state].unwrap_or_default());
        graph
    }

    fn apply_one(&mut self, mut op: Op) -> Result<Applied, String> {
        let mut done = Applied { op: op.name, ..Applied::default() };
        match op.name {
            "param" => self.declare(&op)?,
            "add" => done.id = Some(self.add(&mut op)?),
            "root" => self.set_root(&mut op)?,
            "set" => self.set(&mut op)?,
            "connect" => done.pin = self.connect(&mut op)?,
            "disconnect" => done.pin = self.disconnect(&mut op)?,
            "input" => done.pin = Some(self.input(&mut op)?),
            "remove" => self.remove(&mut op)?,
            "state" => self.add_state(&mut op, &mut done)?,
            "gate" => self.gate(&mut op)?,
            _ => self.transition(&mut op)?,
        }
        if let Some((alias, id)) = op.get("as", op::name)?.zip(done.id.clone()) {
            let output = format!("{alias}.output");
            self.aliases.remove(&output);
            self.aliases.extend(done.output.clone().map(|id| (output, id)).into_iter().chain([(alias, id)]));
        }
        Ok(Applied { stored: op.stored(), ..done })
    }

    /// What a key holds, with an alias replaced by its id.
    pub(super) fn reference(&self, op: &mut Op, key: &str) -> Result<String, String> {
        let given = op.need(key, value::text)?;
        let Some(alias) = given.strip_prefix('$') else { return Ok(given.into()) };
        let id = self.aliases.get(alias).ok_or_else(|| {
            let hint = crate::nearest_name(alias, self.aliases.keys().map(String::as_str));
            let hint = hint.map_or_else(String::new, |name| format!("; the nearest is `${name}`"));
            format!("`{given}` is not defined by an `as` earlier in this list{hint}")
        })?;
        op.respell(key, id.clone());
        Ok(id.clone())
    }

    pub(super) fn node(&self, op: &mut Op, key: &str) -> Result<usize, String> {
        let id = self.reference(op, key)?;
        match (place(&id, 'n', self.removed.len()), place(&id, 's', self.graph.states.len())) {
            (Some(node), _) if self.removed[node] => Err(format!("`{key}` is {id}, which has been removed")),
            (Some(node), _) => Ok(node),
            (_, Some(state)) if self.is_any(state) => Err(format!("`{key}` is Any State, which has no node")),
            (_, Some(state)) => {
                let state = &self.graph.states[state];
                let alias = if self.aliases.get(&state.alias) == Some(&id) { &state.alias } else { "" };
                let or = if alias.is_empty() { String::new() } else { format!(", or `${alias}.output`") };
                let (name, output) = (&state.name, state.output + 1);
                Err(format!("`{key}` is the state `{name}`, but must be a node; its output is `n{output}`{or}"))
            }
            _ => {
                let named = self.graph.nodes.iter().find(|node| node.name == id && !self.removed[node.id - 1]);
                Err(self.unknown(key, &id, "node", named.map(|node| format!("n{}", node.id))))
            }
        }
    }

    /// For a reference that is no id. `named` is the id of what has it as a name.
    pub(super) fn unknown(&self, key: &str, given: &str, thing: &str, named: Option<String>) -> String {
        let meant = self.aliases.contains_key(given).then(|| format!("${given}")).or(named);
        let cure = meant.map_or_else(|| "give one, or a `$` alias".into(), |meant| format!("write `{meant}`"));
        format!("`{key}` is `{given}`, which is not the id of a {thing}; {cure}")
    }

    fn declare(&mut self, op: &Op) -> Result<(), String> {
        let (name, parameters) = (op.need("name", op::name)?, &mut self.graph.parameters);
        let known = parameters.iter().position(|parameter| parameter.name == name);
        if op.is_set("remove")? {
            let hint = || suggest(&name, parameters.iter().map(|parameter| parameter.name.as_str()));
            parameters.remove(known.ok_or_else(|| format!("there is no parameter `{name}` to remove{}", hint()))?);
            return Ok(());
        }
        if known.is_none() {
            if parameters.len() == MAX_PARAMETERS {
                return Err(format!("a graph can have {MAX_PARAMETERS} parameters at most"));
            }
            let origin = self.origin;
            parameters.push(Parameter { name, kind: Kind::Number, value: Value::Number(0.0), trigger: false, origin });
        }
        let place = known.unwrap_or(parameters.len() - 1);
        let parameter = &mut parameters[place];
        let kind = op.get("kind", |json| value::choice(json, &Kind::OF_PARAMETERS.map(Kind::name)))?;
        if let Some(kind) = kind.map(|kind| Kind::OF_PARAMETERS[kind]).filter(|&kind| kind != parameter.kind) {
            parameter.kind = kind;
            parameter.value = match kind {
                Kind::Number => Value::Number(0.0),
                Kind::Flag => Value::Flag(false),
                Kind::Integer => Value::Integer(0),
                Kind::Vector => Value::Vector([0.0; 3]),
                Kind::Id => Value::Text(String::new()),
                _ => Value::Unset,
            };
        }
        let like = parameter.value.clone();
        let updated = op.update("value", &mut parameter.value, |json| like.read_like(json, &[]));
        updated.map_err(|fault| format!("{fault}, as the parameter's kind is {}", parameter.kind.name()))?;
        op.update("trigger", &mut parameter.trigger, value::flag)?;
        if parameter.is_trigger() {
            parameter.value = Value::Flag(false);
        }
        parameter.origin = self.origin;
        Ok(())
    }

    fn add(&mut self, op: &mut Op) -> Result<String, String> {
        let id = op.need("type", value::text)?;
        let found = TYPES.iter().find(|node_type| node_type.id == id).ok_or_else(|| {
            let short = id.strip_prefix("motion.").unwrap_or(id);
            if UNSUPPORTED.split(' ').any(|known| known == short) {
                return format!("the type `{id}` is known but unsupported; `throng graph types` lists those that work");
            }
            let hint = suggest(&format!("motion.{short}"), TYPES.iter().map(|node_type| node_type.id));
            format!("there is no node type `{id}`{hint}")
        })?;
        if found.kind == NodeKind::StateOutput {
            return Err("an output node comes with its state; use the op `state`".into());
        }
        let owner = op.get("owner", Ok)?.is_some().then(|| self.real_state(op, "owner")).transpose()?;
        let place = self.push_node(found.kind, owner)?;
        let node = &mut self.graph.nodes[place];
        op.update("name", &mut node.name, op::label)?;
        op.update("as", &mut node.alias, op::name)?;
        if owner.is_none() && found.output == Some(Kind::Pose) {
            self.graph.root.get_or_insert(place);
        }
        Ok(format!("n{}", place + 1))
    }

    pub(super) fn push_node(&mut self, kind: NodeKind, owner: Option<usize>) -> Result<usize, String> {
        let (place, node_type) = (self.graph.nodes.len(), kind.node_type());
        if place == MAX_NODES {
            return Err(format!("a file can make {MAX_NODES} nodes at most, counting those that it removes"));
        }
        self.removed.push(false);
        self.graph.nodes.push(Node {
            id: place + 1,
            kind,
            name: String::new(),
            alias: String::new(),
            owner,
            pins: vec![Pin::FREE; node_type.pins.len()],
            settings: node_type.settings.iter().map(|setting| setting.default.clone()).collect(),
            drivers: vec![None; node_type.settings.len()],
            machine: Machine::default(),
            origin: self.origin,
        });
        Ok(place)
    }

    fn set_root(&mut self, op: &mut Op) -> Result<(), String> {
        let place = self.node(op, "node")?;
        let node = &self.graph.nodes[place];
        if let Some(owner) = node.owner {
            let (label, state) = (node.label(), &self.graph.states[owner].name);
            return Err(format!("{label} lies in the state `{state}`; the root must be added without an `owner`"));
        }
        if node.node_type().output != Some(Kind::Pose) {
            return Err(format!("{} gives no pose; the root must be a pose node", node.label()));
        }
        self.graph.root = Some(place);
        Ok(())
    }

    fn set(&mut self, op: &mut Op) -> Result<(), String> {
        let place = self.node(op, "node")?;
        let node = &mut self.graph.nodes[place];
        op.update("name", &mut node.name, op::label)?;
        if op.get("name", Ok)?.is_some() && op.get("key", Ok)?.or(op.get("value", Ok)?).is_none() {
            return Ok(());
        }
        let place = find_setting(node, op.need("key", value::text)?)?;
        let setting = &node.node_type().settings[place];
        let read = setting.default.read_like(op.need("value", Ok)?, setting.choices);
        node.settings[place] = read.map_err(|fault| format!("{} of {} {fault}", setting.key, node.label()))?;
        Ok(())
    }

    fn remove(&mut self, op: &mut Op) -> Result<(), String> {
        let first = if place(&self.reference(op, "node")?, 's', self.graph.states.len()).is_some() {
            let state = self.real_state(op, "node")?;
            self.unlist(state);
            self.graph.states[state].output
        } else {
            let node = self.node(op, "node")?;
            if let Node { kind: NodeKind::StateOutput, owner: Some(state), .. } = self.graph.nodes[node] {
                let (node, state) = (node + 1, state + 1);
                return Err(format!("n{node} is an output node, which only goes with its state; remove `s{state}`"));
            }
            node
        };
        self.removed[first] = true;
        // A node is made after its owner's machine and output, so one pass finds all that go with those.
        for (place, node) in self.graph.nodes.iter().enumerate().skip(first) {
            let owner = node.owner.map(|state| &self.graph.states[state]);
            self.removed[place] |= owner.is_some_and(|state| self.removed[state.machine] || self.removed[state.output]);
        }
        let wires = self
            .graph
            .nodes
            .iter_mut()
            .flat_map(|node| node.pins.iter_mut().map(|pin| &mut pin.wire).chain(&mut node.drivers));
        wires.chain([&mut self.graph.root]).for_each(|wire| *wire = wire.filter(|&from| !self.removed[from]));
        Ok(())
    }
}

/// The place of an id such as `n3` among `count` things.
pub(super) fn place(id: &str, letter: char, count: usize) -> Option<usize> {
    let digits = id.strip_prefix(letter).filter(|digits| !digits.starts_with(['0', '+']))?;
    digits.parse::<usize>().ok().filter(|&number| number <= count).map(|number| number - 1)
}

pub(super) fn find_setting(node: &Node, key: &str) -> Result<usize, String> {
    node.node_type().setting(key).ok_or_else(|| {
        let hint = suggest(key, node.node_type().settings.iter().map(|setting| setting.key));
        let is_pin = node.node_type().pins.iter().any(|pin| pin.name.eq_ignore_ascii_case(key));
        let hint = if is_pin { "; that is a pin, so `connect` a node to it" } else { &hint };
        format!("{} has no setting `{key}`{hint}", node.label())
    })
}
