//! Lists what a graph holds.

use super::phrase;
use crate::Outcome;
use crate::output::{self, count, printable, short};
use serde_json::{Map, Value, json};
use std::io::Write;
use throng_formats::source::graph::{Easing, Graph, Machine, Node, NodeKind, Pin, Sync, Transition};

fn node_id(graph: &Graph, node: usize) -> String {
    format!("n{}", graph.nodes[node].id)
}

fn state_id(graph: &Graph, state: usize) -> String {
    format!("s{}", graph.states[state].id)
}

fn source<'a>(graph: &'a Graph, machine: &'a Machine, transition: &Transition) -> &'a str {
    let any = machine.any.as_ref().map_or("", |(_, name)| name);
    transition.from.map_or(any, |from| &graph.states[from].name)
}

fn machines(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph.nodes.iter().filter(|node| node.kind == NodeKind::StateMachine)
}

pub fn text(graph: &Graph, out: &mut impl Write) -> Outcome {
    let counts = [(graph.parameters.len(), "parameter"), (graph.nodes.len(), "node"), (graph.states.len(), "state")];
    let counts = counts.map(|(number, noun)| count(number, noun)).join(", ");
    let root = graph.root.map_or("it has no root".into(), |root| format!("the root is {}", graph.nodes[root].label()));
    writeln!(out, "{}", printable(&format!("{}: {counts}; {root}", graph.files[0])))?;
    if !graph.parameters.is_empty() {
        writeln!(out)?;
        let rows = graph.parameters.iter().map(|own| {
            let kind = if own.is_trigger() { "Flag, a trigger" } else { own.kind.name() };
            [own.name.clone(), kind.into(), own.value.to_json().to_string()]
        });
        output::table(out, ["Parameter", "Kind", "Starts as"], rows)?;
    }
    for node @ Node { machine, .. } in machines(graph) {
        let owner =
            node.owner.map_or_else(String::new, |state| format!(", in the state `{}`", graph.states[state].name));
        writeln!(out, "\n{}", printable(&(node.label() + &owner)))?;
        let states = machine.states.iter().map(|&state| {
            let own = &graph.states[state];
            let name = format!("{}{}", own.name, if machine.default == Some(state) { " (default)" } else { "" });
            let [enter, exit] = [graph.enter(state), graph.exit(state)].map(|gate| phrase::gate(graph, gate));
            [state_id(graph, state), name, node_id(graph, own.output), enter, exit, phrase::state(graph, state)]
        });
        output::table(out, ["Id", "State", "Output", "Enter", "Exit", "Plays"], states)?;
        for own in &machine.transitions {
            let line =
                format!("  {} -> {}: {}", source(graph, machine, own), graph.states[own.to].name, phrase::fade(own));
            writeln!(out, "{}", printable(&line))?;
        }
    }
    if !graph.nodes.is_empty() {
        writeln!(out)?;
        let rows = graph.nodes.iter().map(|node| {
            let owner = node.owner.map(|state| state_id(graph, state)).unwrap_or_default();
            [
                format!("n{}", node.id),
                node.node_type().short_id().into(),
                node.name.clone(),
                owner,
                details(graph, node),
            ]
        });
        output::table(out, ["Id", "Type", "Name", "Owner", "Wires, and settings that are not the default"], rows)?;
    }
    Ok(())
}

fn details(graph: &Graph, node: &Node) -> String {
    let node_type = node.node_type();
    let pins = node.pins.iter().enumerate().filter(|(_, pin)| **pin != Pin::FREE).map(|(index, pin)| {
        let from = pin.wire.map_or("nothing".into(), |from| node_id(graph, from));
        let mut words = vec![format!("{index} {} <- {from}", node_type.pin(index).map_or("", |pin| pin.name))];
        words.extend(pin.stored.map(|value| format!("value {value}")));
        words.extend((pin.position != [0.0; 2]).then(|| format!("position {:?}", pin.position)));
        words.extend(pin.flag.then(|| "flag".into()));
        words.join(" ")
    });
    let settings = node_type.settings.iter().zip(&node.settings).zip(&node.drivers);
    let settings = settings.filter_map(|((own, value), driver)| match driver {
        Some(from) => Some(format!("{} <- {}", own.key, node_id(graph, *from))),
        None => (*value != own.default).then(|| format!("{} = {}", own.key, value.to_json())),
    });
    Vec::from_iter(pins.chain(settings)).join("; ")
}

pub fn json(graph: &Graph, out: &mut impl Write) -> Outcome {
    let id = |node: Option<usize>| node.map(|node| node_id(graph, node));
    let parameters = graph.parameters.iter().map(|own| {
        json!({"name": own.name, "kind": own.kind.name(), "value": own.value.to_json(), "trigger": own.is_trigger()})
    });
    let nodes = graph.nodes.iter().map(|node| {
        let keys = || node.node_type().settings.iter().map(|setting| setting.key.to_owned());
        let pins = node.pins.iter().enumerate().map(|(index, pin)| {
            let input = json!({
                "value": short(pin.value()),
                "position": pin.position.map(short),
                "flag": pin.flag,
                "name": pin.name,
                "text": pin.text,
            });
            let name = node.node_type().pin(index).map(|pin| pin.name);
            json!({"index": index, "name": name, "from": id(pin.wire), "input": input})
        });
        json!({
            "id": format!("n{}", node.id),
            "type": node.node_type().id,
            "name": node.name,
            "owner": node.owner.map(|state| state_id(graph, state)),
            "pins": pins.collect::<Value>(),
            "settings": Map::from_iter(keys().zip(node.settings.iter().map(|value| value.to_json()))),
            "driven": Map::from_iter(keys().zip(&node.drivers).filter_map(|(key, &from)| Some((key, id(from)?.into())))),
        })
    });
    let described = json!({
        "root": id(graph.root),
        "parameters": parameters.collect::<Value>(),
        "nodes": nodes.collect::<Value>(),
        "machines": machines(graph).map(|node| machine_json(graph, node)).collect::<Value>(),
    });
    output::json(out, &described)
}

fn machine_json(graph: &Graph, Node { id, name, machine, .. }: &Node) -> Value {
    let states = machine.states.iter().map(|&state| {
        let own = &graph.states[state];
        let gate = |pin, unwired: bool| {
            graph.nodes[own.output].wire(pin).map_or(json!(unwired), |from| json!(node_id(graph, from)))
        };
        json!({
            "id": state_id(graph, state),
            "name": own.name,
            "default": machine.default == Some(state),
            "output": node_id(graph, own.output),
            "enter": gate("Enter", own.enter),
            "exit": gate("Exit", own.exit),
            "graph": own.graph,
        })
    });
    let transitions = machine.transitions.iter().map(|own| {
        json!({
            "from": source(graph, machine, own),
            "to": graph.states[own.to].name,
            "duration": short(own.duration),
            "easing": Easing::NAMES[own.easing as usize],
            "sync": Sync::NAMES[own.sync as usize],
            "clampToSource": own.clamp_to_source,
            "canInterrupt": own.can_interrupt,
        })
    });
    json!({
        "id": format!("n{id}"),
        "name": name,
        "any_state": machine.any.as_ref().map(|(id, name)| json!({"id": format!("s{id}"), "name": name})),
        "states": states.collect::<Value>(),
        "transitions": transitions.collect::<Value>(),
    })
}
