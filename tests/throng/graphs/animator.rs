//! The game's side: parameters, speed, giving and taking graphs, and queries.

use super::figure::{SOLDIER, bank, puppet};
use super::ops::{graph, play};
use crate::fixtures::{STICK, Solo, assert_near};
use serde_json::json;
use throng::graph::ParameterKind;
use throng::ultraviolet::Vec3;
use throng::*;

fn with_every_kind() -> Solo {
    play(|g| {
        let starts = [json!(2.5), json!(true), json!(16_777_217), json!([1, 2, 3]), json!("Sword")];
        for (kind, value) in ["Number", "Flag", "Integer", "Vector", "Id"].into_iter().zip(starts) {
            g.op(json!({"op": "param", "name": kind, "kind": kind, "value": value}));
        }
        g.read("Target", "Target");
        g.read("Trigger", "Trigger");
        g.clip("Walk")
    })
}

#[test]
fn every_kind_of_parameter_starts_as_declared_and_keeps_what_is_set() -> Result<()> {
    let mut solo = with_every_kind();
    let ids = ["Number", "Flag", "Integer", "Vector", "Id", "Target", "Trigger"].map(|name| solo.parameter(name));
    let [number, flag, integer, vector, id, target, trigger] = ids;
    let read = |solo: &Solo| -> Result<_> {
        let now = solo.graph_state();
        let scalars = (now.float(number)?, now.bool(flag)?, now.int(integer)?, now.bool(trigger)?);
        Ok((scalars, now.vector(vector)?, now.id(id)?, now.target(target)?))
    };
    let (sword, head) = (solo.name("Sword"), solo.name("Head"));
    assert_eq!(read(&solo)?, ((2.5, true, 16_777_217, false), Vec3::new(1.0, 2.0, 3.0), Some(sword), None));
    solo.animator().set_float(number, -1.0)?.set_bool(flag, false)?.set_int(integer, i32::MIN)?.set_trigger(trigger)?;
    solo.animator().set_vector(vector, Vec3::one())?.set_id(id, head)?.set_target(target, Vec3::unit_x())?;
    assert_eq!(read(solo.pass(100))?, ((-1.0, false, i32::MIN, true), Vec3::one(), Some(head), Some(Vec3::unit_x())));
    solo.animator().reset_trigger(trigger)?.set_id(id, None)?.clear_target(target)?;
    assert_eq!(read(&solo)?, ((-1.0, false, i32::MIN, false), Vec3::one(), None, None));
    Ok(())
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.map(drop).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn a_wrong_call_is_refused_and_changes_nothing() -> Result<()> {
    let bank = bank(&[SOLDIER, SOLDIER]);
    let (mut solo, [own, other]) =
        (Solo::of_graph(&bank, 0), ["0", "1"].map(|name| bank.graph_info(bank.graph(name).unwrap()).unwrap()));
    let (hash, speed, attack) = (solo.crowd.lockstep_hash(), own.parameter("Speed")?, Attack::every(ms(500)));
    assert_refused(own.parameter("Sped"), ErrorKind::UnknownName, "the nearest is `Speed`");
    assert_refused(solo.animator().set_trigger(speed), ErrorKind::BadArgument, "`Speed` is of kind Float");
    assert_refused(solo.animator().set_float(speed, f32::NAN), ErrorKind::BadArgument, "finite");
    assert_refused(solo.animator().set_speed(1e9), ErrorKind::BadArgument, "speed");
    assert_refused(solo.animator().set_float(other.parameter("Speed")?, 1.0), ErrorKind::ForeignHandle, "graph `0`");
    assert_refused(solo.animator().attack(other.clip_node("swing")?, attack), ErrorKind::ForeignHandle, "graph `0`");
    assert_refused(solo.animator().attack(own.clip_node("walk")?, attack), ErrorKind::UnknownName, "no `event` marker");
    assert_refused(
        solo.graph_state().gates(other.machine("Body")?.default_state().id()),
        ErrorKind::ForeignHandle,
        "state",
    );
    assert_refused(solo.crowd.plain(solo.actor), ErrorKind::WrongController, "has a graph");
    assert_eq!(solo.crowd.lockstep_hash(), hash);
    let mut stick = Solo::stick();
    assert_refused(stick.crowd.graph(stick.actor), ErrorKind::WrongController, "plain");
    assert_refused(stick.crowd.set_graph(stick.actor, own.id()), ErrorKind::ForeignHandle, "graph");
    assert_eq!(STICK.graphs().count(), 0);
    Ok(())
}

#[test]
fn the_speed_scales_all_of_an_actors_time() -> Result<()> {
    let mut solo = puppet(SOLDIER);
    solo.animator().set_speed(0.5)?;
    solo.put("Dead").pass(250).shows("Idle 0.5@0.0625, Death 0.5@0.125").animator().set_speed(0.0)?;
    assert_eq!(solo.pass(900).shows("Idle 0.5@0.0625, Death 0.5@0.125").graph_state().speed(), 0.0);
    Ok(())
}

#[test]
fn a_graph_can_be_given_swapped_and_taken_away() -> Result<()> {
    let bank = bank(&[SOLDIER, &graph(|g| g.clip("Run"))]);
    let mut solo = Solo::new(&bank, bank.rig("Soldier.glb")?);
    solo.plain().play(bank.clip("Walk")?)?;
    solo.pass(100);
    solo.crowd.set_graph(solo.actor, bank.graph("0")?)?;
    assert_eq!(solo.hear(1, 200), "Alive@100");
    solo.shows("Idle 1@0.1");
    solo.crowd.set_graph(solo.actor, bank.graph("1")?)?;
    solo.pass(100).shows("Run 1@0.2");
    solo.crowd.set_graph(solo.actor, None)?;
    solo.pass(100).shows("").plain().cross_fade(bank.clip("Walk")?, ms(100))?;
    solo.pass(100).shows("Walk 1@0.1");
    Ok(())
}

#[test]
fn an_actor_can_come_and_go_in_mid_turn() -> Result<()> {
    let bank = bank(&[SOLDIER]);
    let mut solo = Solo::new(&bank, Spawn::from(bank.graph("0")?).at(Time::from_millis(350)));
    solo.put("Speed=1.5");
    solo.crowd.despawn_at(solo.actor, Time::from_millis(1150))?;
    assert_eq!(solo.hear(10, 200), "Alive@350 step@600 step@1100");
    Ok(())
}

#[test]
fn root_motion_is_applied_and_a_prop_has_its_socket() -> Result<()> {
    let (mut solo, mut transforms) = (puppet(SOLDIER), [Transform::IDENTITY]);
    for _ in 0..10 {
        solo.put("Speed=3").pass(150);
        solo.crowd.span().apply_root_motion(&[solo.actor], &mut transforms)?;
    }
    assert_near(transforms[0].translation().z, 3.75, 1e-4);
    assert_near((solo.joint_at("Spine", solo.crowd.now()) - Vec3::new(0.0, 1.2, 0.0)).mag(), 0.0, 1e-3);
    Ok(())
}

#[test]
fn a_graph_describes_itself() -> Result<()> {
    let bank = bank(&[SOLDIER]);
    let graph = bank.graphs().next().unwrap();
    assert_eq!((graph.name(), graph.rig()), ("0", Some(bank.rig("Soldier.glb")?)));
    let parameters = Vec::from_iter(graph.parameters().map(|own| (own.name, own.kind)));
    assert_eq!(parameters[1..3], [("Combat", ParameterKind::Float), ("Attack", ParameterKind::Trigger)]);
    let machines =
        graph.machines().map(|own| (own.name(), own.owner().map(|up| up.name()), own.default_state().name()));
    assert_eq!(Vec::from_iter(machines), [("Body", None, "Alive"), ("Upper", Some("Alive"), "Ready")]);
    let ways =
        graph.machine("Body")?.transitions().map(|own| (own.from.map(|from| from.name()), own.to.name(), own.duration));
    assert_eq!(
        Vec::from_iter(ways),
        [(None, "Death", ms(250)), (None, "Flinch", ms(125)), (Some("Flinch"), "Alive", ms(250))]
    );
    assert_eq!([graph.clip_node("Attack")?, graph.clip_node("n14")?], [graph.clip_node("swing")?; 2]);
    Ok(())
}

#[test]
fn an_actor_tells_its_live_states_and_its_gates() -> Result<()> {
    let mut solo = puppet(SOLDIER);
    let now = solo.pass(500).put("Dead Hit").pass(100).graph_state();
    let live = now
        .live_states()
        .map(|own| (own.state.name(), own.is_current, own.weight, own.fade_progress, own.elapsed, own.phase));
    let expected = [
        ("Alive", false, 0.6, 1.0, ms(600), None),
        ("Death", true, 0.4, 0.4, ms(100), Some(0.1)),
        ("Ready", true, 1.0, 1.0, ms(0), Some(0.0)),
    ];
    assert_eq!(Vec::from_iter(live), expected);
    let gates = now.graph().machine("Body")?.states().map(|state| now.gates(state.id()).unwrap());
    assert_eq!(
        Vec::from_iter(gates.map(|gates| (gates.enter, gates.exit))),
        [(true, true), (false, false), (true, false)]
    );
    Ok(())
}

#[test]
fn the_hash_has_all_that_decides_what_comes_next() -> Result<()> {
    let mut solo = puppet(SOLDIER);
    let (swing, mut hashes) =
        (solo.graph_state().graph().clip_node("swing")?, vec![solo.pass(100).crowd.lockstep_hash()]);
    assert_eq!(solo.crowd.clone().lockstep_hash(), hashes[0]);
    hashes.push(solo.put("Attack").crowd.lockstep_hash());
    solo.animator().set_speed(2.0)?;
    hashes.push(solo.crowd.lockstep_hash());
    solo.animator().attack(swing, Attack::every(ms(500)))?;
    hashes.push(solo.crowd.lockstep_hash());
    solo.animator().set_repeat(ms(400))?;
    hashes.push(solo.crowd.lockstep_hash());
    assert_eq!(std::collections::BTreeSet::from_iter(&hashes).len(), 5);
    Ok(())
}
