//! The ops for pins.

use super::draft::{Draft, find_setting};
use super::op::{self, Op};
use super::{MAX_PINS, Node, NodeKind, Pin, value};
use crate::source::suggest;
use serde_json::Value as Json;

/// What `pin` names.
#[derive(Clone, Copy)]
enum Socket {
    Pin(usize),
    /// Any repeat of the pin that first lies at this index.
    Repeating(usize),
    Setting(usize),
}

impl Draft {
    pub(super) fn connect(&mut self, op: &mut Op) -> Result<Option<usize>, String> {
        let (from, to) = (self.node(op, "from")?, self.node(op, "to")?);
        let source = &self.graph.nodes[from];
        if from == to {
            return Err(format!("{} cannot feed itself", source.label()));
        }
        if source.kind == NodeKind::StateOutput {
            return Err(format!(
                "{} feeds only its machine; `from` is the node that gives, and `to` takes",
                source.label()
            ));
        }
        let node = &mut self.graph.nodes[to];
        let index = match op.get("pin", Ok)?.map(|pin| socket(node, pin)).transpose()? {
            Some(Socket::Setting(setting)) => {
                node.drivers[setting] = Some(from);
                return Ok(None);
            }
            Some(Socket::Pin(index)) => index,
            Some(Socket::Repeating(first)) => first_free(node, first, node.node_type().group.len()),
            None => Some(first_free(node, 0, 1))
                .filter(|&index| node.node_type().pin(index).is_some())
                .ok_or_else(|| format!("{} has no free pin; {}", node.label(), list_pins(node)))?,
        };
        let state = node.owner.filter(|_| node.kind == NodeKind::StateOutput && index == 0);
        if let Some(state) = state.map(|state| &self.graph.states[state]).filter(|state| state.graph.is_some()) {
            return Err(format!(
                "the state `{}` takes its pose from a graph file; give `pin` as Enter or Exit",
                state.name
            ));
        }
        reach(node, index)?.wire = Some(from);
        Ok(Some(index))
    }

    pub(super) fn disconnect(&mut self, op: &mut Op) -> Result<Option<usize>, String> {
        let place = self.node(op, "to")?;
        let node = &mut self.graph.nodes[place];
        let index = match socket(node, op.need("pin", Ok)?)? {
            Socket::Setting(setting) => {
                node.drivers[setting] = None;
                return Ok(None);
            }
            Socket::Pin(index) => index,
            Socket::Repeating(first) => {
                let repeats = (first..node.pins.len()).step_by(node.node_type().group.len());
                match Vec::from_iter(repeats.filter(|&index| node.pins[index].wire.is_some()))[..] {
                    [] => first,
                    [only] => only,
                    ref several => {
                        return Err(format!(
                            "{} has wires on several such pins; give one of {several:?}",
                            node.label()
                        ));
                    }
                }
            }
        };
        if let Some(pin) = node.pins.get_mut(index) {
            pin.wire = None;
        }
        Ok(Some(index))
    }

    pub(super) fn input(&mut self, op: &mut Op) -> Result<usize, String> {
        let place = self.node(op, "node")?;
        let node = &mut self.graph.nodes[place];
        let index = match socket(node, op.need("pin", Ok)?)? {
            Socket::Setting(_) => return Err("a setting carries no data of a pin; use the op `set`".into()),
            Socket::Pin(index) => index,
            Socket::Repeating(first) => first_free(node, first, node.node_type().group.len()),
        };
        let pin = reach(node, index)?;
        op.update("value", &mut pin.stored, |json| value::number(json).map(Some))?;
        op.update("position", &mut pin.position, |json| value::numbers(json, "two numbers, as in [0, 1]"))?;
        op.update("flag", &mut pin.flag, value::flag)?;
        op.update("name", &mut pin.name, op::label)?;
        op.update("text", &mut pin.text, |json| value::text(json).map(Into::into))?;
        Ok(index)
    }
}

fn socket(node: &Node, pin: &Json) -> Result<Socket, String> {
    let (node_type, label) = (node.node_type(), node.label());
    let index = pin.as_f64().filter(|index| *index >= 0.0 && index.fract() == 0.0).map(|index| index as usize);
    if let Some(index) = index.or_else(|| pin.as_str()?.parse().ok()) {
        let found = node_type.pin(index).map(|_| Socket::Pin(index));
        return found.ok_or_else(|| format!("{label} has no pin {index}; {}", list_pins(node)));
    }
    let name = pin.as_str().ok_or_else(|| format!("`pin` {}", value::wrong(pin, "a pin's name or its index")))?;
    if let Some((_, key)) = name.split_once(':').filter(|(front, _)| front.eq_ignore_ascii_case("setting")) {
        let setting = find_setting(node, key)?;
        let drivable = Vec::from_iter(node_type.settings.iter().filter(|own| own.drivable).map(|own| own.key));
        return match node_type.settings[setting].drivable {
            true => Ok(Socket::Setting(setting)),
            false if drivable.is_empty() => Err(format!("no setting of {label} takes a wire; {}", list_pins(node))),
            false => Err(format!("`{key}` of {label} takes no wire; those that do are {}", drivable.join(", "))),
        };
    }
    let names = || node_type.pins.iter().chain(node_type.group).map(|own| own.name);
    match names().position(|own| own.eq_ignore_ascii_case(name)) {
        Some(index) if index < node_type.pins.len() => Ok(Socket::Pin(index)),
        Some(first) => Ok(Socket::Repeating(first)),
        None => Err(match node_type.setting(name).map(|setting| &node_type.settings[setting]) {
            Some(own) if own.drivable => format!("`{name}` is a setting of {label}; write `setting:{}`", own.key),
            Some(_) => format!("`{name}` is a setting of {label}, and not a pin; use the op `set`"),
            None => format!("{label} has no pin `{name}`{}", suggest(name, names())),
        }),
    }
}

fn first_free(node: &Node, mut index: usize, step: usize) -> usize {
    while node.pins.get(index).is_some_and(|pin| pin.wire.is_some()) {
        index += step;
    }
    index
}

/// A pin that the node's type has, with whole groups added as far as it.
fn reach(node: &mut Node, index: usize) -> Result<&mut Pin, String> {
    if index >= MAX_PINS {
        return Err(format!("{} would have a pin {index}, and a node can have {MAX_PINS} at most", node.label()));
    }
    while node.pins.len() <= index {
        node.pins.extend(node.kind.node_type().group.iter().map(|_| Pin::FREE));
    }
    Ok(&mut node.pins[index])
}

fn list_pins(node: &Node) -> String {
    let pins = node.node_type().pins.iter().chain(node.node_type().group).enumerate();
    match Vec::from_iter(pins.map(|(index, pin)| format!("{index} {}", pin.name))).join(", ") {
        list if list.is_empty() => "it has no pins".into(),
        list => format!("its pins are {list}"),
    }
}
