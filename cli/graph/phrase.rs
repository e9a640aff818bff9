//! Gates, poses and fades in a few words.

use throng_formats::source::graph::{Easing, Gate, Graph, Kind, NodeKind, Sync, Transition};

/// Deeper nodes are given by their ids, which also ends a cycle.
const DEPTH: usize = 4;

pub fn gate(graph: &Graph, gate: Gate) -> String {
    match gate {
        Gate::Open => "open".into(),
        Gate::Closed => "CLOSED".into(),
        Gate::Wired(node) => format!("when {}", value(graph, Some(node), 0)),
    }
}

fn value(graph: &Graph, node: Option<usize>, depth: usize) -> String {
    let Some(node) = node.map(|node| &graph.nodes[node]) else { return "(unwired)".into() };
    let pin = |name| value(graph, node.wire(name), depth + 1);
    match node.kind {
        NodeKind::Parameter => node.text("Name").into(),
        NodeKind::ConstFloat => node.number("Value").to_string(),
        NodeKind::ConstInt | NodeKind::ConstBool => node.setting("Value").to_json().to_string(),
        NodeKind::StateFinished if node.text("By") == "Seconds" => format!("{} s have passed", node.number("Seconds")),
        NodeKind::StateFinished => "finished".into(),
        NodeKind::StateQuery => node.text("Query").into(),
        NodeKind::Logic | NodeKind::FloatCompare | NodeKind::FloatMath if depth < DEPTH => {
            let signs: &[&str] = match node.kind {
                NodeKind::Logic => &["and", "or", "not"],
                NodeKind::FloatCompare => &[">", ">=", "<", "<=", "=", "!="],
                _ => &["+", "-", "*", "/", "min", "max", "abs", "negated"],
            };
            match signs[node.choice("Op")] {
                sign @ ("not" | "abs" | "negated") => format!("{sign} {}", pin("A")),
                sign if depth == 0 => format!("{} {sign} {}", pin("A"), pin("B")),
                sign => format!("({} {sign} {})", pin("A"), pin("B")),
            }
        }
        _ => node.label(),
    }
}

/// What a state plays.
pub fn state(graph: &Graph, state: usize) -> String {
    let state = &graph.states[state];
    state.graph.clone().unwrap_or_else(|| pose(graph, graph.nodes[state.output].wire("Pose"), 0))
}

pub fn pose(graph: &Graph, node: Option<usize>, depth: usize) -> String {
    let Some(node) = node.map(|node| &graph.nodes[node]) else { return "the rest pose".into() };
    let inputs = node.live_pins().filter(|(_, pin, _)| pin.kind == Kind::Pose).map(|(.., pin)| pin.wire);
    match (node.kind, Vec::from_iter(inputs)) {
        (NodeKind::Clip, _) if !node.text("Clip").is_empty() => {
            let take = node.text("Clip").split_once('#').map_or(node.text("Clip"), |(_, take)| take);
            format!("{take}{}", if node.text("Looping") == "Once" { " once" } else { "" })
        }
        (NodeKind::StateMachine, _) if !node.name.is_empty() => format!("machine {}", node.name),
        (_, inputs) if inputs.is_empty() || depth == DEPTH => node.label(),
        (_, inputs) => {
            let shown = Vec::from_iter(inputs.iter().take(4).map(|&input| pose(graph, input, depth + 1))).join(", ");
            format!("{}({shown}{})", node.node_type().short_id(), if inputs.len() > 4 { ", …" } else { "" })
        }
    }
}

/// Its length, and whatever else is not the default.
pub fn fade(transition: &Transition) -> String {
    let Transition { duration, easing, sync, clamp_to_source, can_interrupt, .. } = *transition;
    let length = if duration > 0.0 { format!("{duration} s") } else { "cut".into() };
    let parts = [
        (true, length.as_str()),
        (easing != Easing::Linear, Easing::NAMES[easing as usize]),
        (sync != Sync::Frozen, Sync::NAMES[sync as usize]),
        (clamp_to_source, "clampToSource"),
        (can_interrupt, "canInterrupt"),
    ];
    Vec::from_iter(parts.into_iter().filter_map(|(shown, part)| shown.then_some(part))).join(", ")
}
