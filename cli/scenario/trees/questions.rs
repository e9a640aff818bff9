//! What a scenario can ask of an actor's tree.

use super::Command;
use super::command::Stretch;
use super::words::{ANIM_MODES, Flags, ORIENT_MODES, SCRIPTED_MODES, TRAVERSE_MODES, word_for};
use crate::Outcome;
use crate::output::{milliseconds, short};
use crate::scenario::placement::Placement;
use crate::scenario::report::Line;
use serde_json::{Value, json};
use throng::tree::{LiveNode, OrientMode};
use throng::{ActorId, Crowd};

/// `None` if the command is no such question.
pub fn answer(crowd: &Crowd, actor: ActorId, command: &Command, flags: &Flags) -> Outcome<Option<Line>> {
    let bank = crowd.bank();
    let info = |name: &str| bank.node_info(bank.tree_info(crowd.tree_state(actor)?.tree())?.node(name)?);
    let motion = |Stretch { node, from, to }: &Stretch| info(node)?.root_motion(from.unwrap_or(0.0), to.unwrap_or(1.0));
    let (kind, node, key, value) = match command {
        Command::Weights {} => return Ok(Some(Line("weights", weights(crowd, actor, flags)?))),
        Command::GetAnimTime { node } => {
            ("get_anim_time", node, "phase", json!(crowd.tree_state(actor)?.phase(info(node)?.id())?))
        }
        Command::GetAnimLength { node } => {
            ("get_anim_length", node, "length_ms", milliseconds(info(node)?.duration()?))
        }
        Command::AnimHasNotetrack { node, note } => {
            ("anim_has_notetrack", node, "value", json!(info(node)?.has_note(note)?))
        }
        Command::GetMoveDelta(stretch) => (
            "get_move_delta",
            &stretch.node,
            "translation",
            json!(motion(stretch)?.translation().as_array().map(short)),
        ),
        Command::GetAngleDelta(stretch) => {
            ("get_angle_delta", &stretch.node, "turn_degrees", json!(short(motion(stretch)?.turn().to_degrees())))
        }
        _ => return Ok(None),
    };
    Ok(Some(Line(kind, json!({"name": info(node)?.name(), key: value}))))
}

fn weights(crowd: &Crowd, actor: ActorId, flags: &Flags) -> Outcome<Value> {
    let (bank, Ok(state)) = (crowd.bank(), crowd.tree_state(actor)) else {
        return Ok(json!({"tree": null, "nodes": []}));
    };
    let describe = |live: LiveNode| {
        Ok(json!({
            "name": bank.node_info(live.node)?.name(),
            "weight": short(live.weight),
            "goal": short(live.goal),
            "rate": short(live.rate),
            "phase": state.phase(live.node).ok(),
            "flag": live.flag.and_then(|flag| flags.text(flag)),
            "visible": live.is_visible,
        }))
    };
    let placement = crowd.span().placement(actor, crowd.now()).ok().flatten();
    Ok(json!({
        "tree": bank.tree_info(state.tree())?.name(),
        "nodes": state.live_nodes().map(describe).collect::<Outcome<Value>>()?,
        "users": state.users(),
        "anim_mode": word_for(&state.anim_mode(), &ANIM_MODES),
        "traverse_mode": word_for(&state.traverse_mode(), &TRAVERSE_MODES),
        "orient_mode": word_for(&state.orient_mode(), &ORIENT_MODES),
        "orient_angle": if let OrientMode::Angle(angle) = state.orient_mode() { Some(short(angle)) } else { None },
        "look_angle": short(state.look_angle()),
        "prone_fraction": short(state.prone_fraction()),
        "scripted": state.scripted_mode().and_then(|mode| word_for(&mode, &SCRIPTED_MODES)),
        "placement": placement.map(|place| Placement::describe(bank, place)),
    }))
}
