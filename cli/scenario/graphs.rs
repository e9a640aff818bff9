//! A scenario's commands for graphs.

use super::command::{Millis, late_attack};
use super::report::Line;
use crate::Outcome;
use crate::output::short;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::time::Duration;
use throng::graph::{GraphState, ParameterInfo, ParameterKind};
use throng::ultraviolet::Vec3;
use throng::{ActorId, Bank, Crowd};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Set {
        name: String,
        /// Without this a missing value would be read as null.
        #[serde(deserialize_with = "Value::deserialize")]
        value: Value,
    },
    SetTrigger {
        name: String,
    },
    ResetTrigger {
        name: String,
    },
    SetSpeed {
        speed: f32,
    },
    SetGraph {
        graph: Option<String>,
    },
    GraphAttack {
        node: String,
        repeat_ms: Millis,
        first_hit_ms: Option<Millis>,
    },
    SetGraphRepeat {
        repeat_ms: Millis,
    },
    CancelGraphAttack {},
    GraphState {},
}

/// Carries out, between two turns, a command that has waited for as long as `late`. Gives its answer if it is a question.
pub fn give(crowd: &mut Crowd, actor: ActorId, late: Duration, command: &Command) -> Outcome<Option<Line>> {
    match command {
        Command::Set { name, value } => set(crowd, actor, name, value)?,
        Command::SetTrigger { name } => set(crowd, actor, name, &true.into())?,
        Command::ResetTrigger { name } => set(crowd, actor, name, &false.into())?,
        Command::SetSpeed { speed } => _ = crowd.graph(actor)?.set_speed(*speed)?,
        Command::SetGraph { graph } => {
            let graph = graph.as_deref().map(|name| crowd.bank().graph(name)).transpose()?;
            crowd.set_graph(actor, graph)?;
        }
        Command::GraphAttack { node, repeat_ms, first_hit_ms } => {
            let node = crowd.graph_state(actor)?.graph().clip_node(node)?;
            let attack = late_attack(*repeat_ms, *first_hit_ms, late);
            crowd.graph(actor)?.attack(node, attack)?;
        }
        Command::SetGraphRepeat { repeat_ms } => _ = crowd.graph(actor)?.set_repeat(repeat_ms.0)?,
        Command::CancelGraphAttack {} => _ = crowd.graph(actor)?.cancel_attack(),
        Command::GraphState {} => {
            return Ok(Some(Line("graph_state", describe(crowd.bank(), crowd.graph_state(actor)?)?)));
        }
    }
    Ok(None)
}

fn set(crowd: &mut Crowd, actor: ActorId, name: &str, value: &Value) -> Outcome {
    let bank = crowd.bank().clone();
    let graph = bank.graph_info(crowd.graph_state(actor)?.graph().id())?;
    let (id, mut animator) = (graph.parameter(name)?, crowd.graph(actor)?);
    let kind = graph.parameters().find(|own| own.id == id).map_or(ParameterKind::Float, |own| own.kind);
    let wrong = |wanted: &str| format!("the value of `{name}` must be {wanted}, not {value}");
    let point = |wanted| <[f32; 3]>::deserialize(value).map_err(|_| wrong(wanted));
    match kind {
        ParameterKind::Float => animator.set_float(id, value.as_f64().ok_or_else(|| wrong("a number"))? as f32),
        ParameterKind::Int => {
            let whole = value.as_f64().filter(|number| f64::from(*number as i32) == *number);
            animator.set_int(id, whole.ok_or_else(|| wrong("a whole number of 32 bits"))? as i32)
        }
        ParameterKind::Id => {
            let text = Option::<&str>::deserialize(value).map_err(|_| wrong("a name of the bank's, or null"))?;
            animator.set_id(id, text.map(|text| bank.name(text)).transpose()?)
        }
        ParameterKind::Vector => animator.set_vector(id, point("[x, y, z]")?),
        ParameterKind::Target if value.is_null() => animator.clear_target(id),
        ParameterKind::Target => animator.set_target(id, point("[x, y, z] or null")?),
        _ => animator.set_bool(id, value.as_bool().ok_or_else(|| wrong("true or false"))?),
    }?;
    Ok(())
}

fn describe(bank: &Bank, state: GraphState) -> Outcome<Value> {
    let (graph, point) = (state.graph(), |point: Vec3| point.as_array().map(short));
    let parameter = |ParameterInfo { id, name, kind, .. }: ParameterInfo| -> Outcome<_> {
        let value = match kind {
            ParameterKind::Float => json!(short(state.float(id)?)),
            ParameterKind::Int => json!(state.int(id)?),
            ParameterKind::Id => json!(state.id(id)?.map(|name| bank.text(name)).transpose()?),
            ParameterKind::Vector => json!(point(state.vector(id)?)),
            ParameterKind::Target => json!(state.target(id)?.map(point)),
            _ => json!(state.bool(id)?),
        };
        Ok((name.to_owned(), value))
    };
    let live = state.live_states().map(|live| {
        json!({
            "machine": live.state.machine().name(),
            "name": live.state.name(),
            "current": live.is_current,
            "weight": short(live.weight),
            "fade": short(live.fade_progress),
            "elapsed_us": live.elapsed.as_micros() as u64,
            "phase": live.phase,
        })
    });
    let gates = graph.machines().flat_map(|machine| machine.states()).map(|own| {
        let gates = state.gates(own.id())?;
        Ok(json!({"machine": own.machine().name(), "name": own.name(), "enter": gates.enter, "exit": gates.exit}))
    });
    Ok(json!({
        "name": graph.name(),
        "speed": short(state.speed()),
        "parameters": graph.parameters().map(parameter).collect::<Outcome<Map<_, _>>>()?,
        "states": live.collect::<Value>(),
        "gates": gates.collect::<Outcome<Value>>()?,
    }))
}
