//! A graph's calls as scenario commands.

use super::{SOLDIER, ops};
use crate::fixtures::assert_near;
use crate::program::Workshop;
use serde_json::{Value, json};
use std::sync::LazyLock;

/// Graph G of the worked examples.
const G: &str =
    "add stateMachine m; state m Stand; add clip c in Stand Clip=Stand; wire c Stand.output; gate Stand enter=true;
    state m Wave; state m Bow; state m Fall; gate Fall exit=false;
    go m Stand Wave duration=0.5; go m Stand Bow duration=0; go m Wave Stand duration=1; go m Bow Stand duration=0;
    go m Any_State Fall duration=0.5;";
const KINDS: &str = "add clip c Clip=Attack; param N value=2; param F kind=Flag; param T kind=Flag trigger=true;
    param I kind=Integer; param D kind=Id value=Walk; param V kind=Vector; param Aim kind=Target";

/// The graphs `0`, `1` and `2`: G, the soldier, and one with every kind of parameter.
static BANK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let one_shot = |name: &str| {
        let exit = if name == "Fall" { "" } else { "add stateFinished f in X; wire f X.output Exit;" };
        let enter = "param X kind=Flag trigger=true; add parameter p Name=X; wire p X.output Enter;";
        format!("add clip c in X Clip=X Looping=Once; wire c X.output; {enter} {exit}").replace('X', name)
    };
    let g = ops(&format!("{G} {}", ["Wave", "Bow", "Fall"].map(one_shot).concat()));
    crate::graphs::figure::bake(&[&g, SOLDIER, &ops(KINDS)]).unwrap().bytes().to_vec()
});

fn shop(graph: &str, tick_ms: u64, until_ms: u64, commands: &[(u64, Value)]) -> Workshop {
    let (shop, mut commands) = (Workshop(tempfile::tempdir().unwrap()), commands.to_vec());
    commands.insert(0, (0, json!({"do": "spawn", "graph": graph})));
    let commands = Value::from_iter(commands.into_iter().map(|(at, mut command)| {
        (command["at_ms"], command["actor"]) = (at.into(), "a".into());
        command
    }));
    shop.write("b.throng", &*BANK);
    shop.write("s.json", json!({"tick_ms": tick_ms, "until_ms": until_ms, "commands": commands}).to_string());
    shop
}

fn play(graph: &str, tick_ms: u64, until_ms: u64, commands: &[(u64, Value)]) -> Vec<Value> {
    let lines = shop(graph, tick_ms, until_ms, commands).output("run b.throng s.json");
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn of_kind<'a>(lines: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    lines.iter().filter(move |line| line["kind"] == kind)
}

fn times(lines: &[Value], kind: &str) -> Vec<u64> {
    of_kind(lines, kind).map(|line| line["time_us"].as_u64().unwrap() / 1000).collect()
}

fn set(name: &str, value: impl Into<Value>) -> Value {
    json!({"do": "set", "name": name, "value": value.into()})
}

fn call(name: &str) -> Value {
    json!({"do": name})
}

/// A tick, what is set before it, and each clip's weight and phase after it.
type Row<'a> = (u64, &'a [(&'a str, Value)], &'a [(&'a str, f64, f64)]);

/// Gives the states that were entered, and the parameters at the end.
fn example(graph: &str, tick_ms: u64, rows: &[Row]) -> (String, Value) {
    let (mut commands, end) = (Vec::new(), rows[rows.len() - 1].0 * tick_ms);
    for (tick, values, _) in rows {
        commands.extend(values.iter().map(|(name, value)| ((tick - 1) * tick_ms, set(name, value.clone()))));
        commands.push((tick * tick_ms, call("report")));
    }
    commands.push((end, call("graph_state")));
    let lines = play(graph, tick_ms, end, &commands);
    assert_eq!(times(&lines, "report").len(), rows.len());
    for ((tick, _, expected), report) in rows.iter().zip(of_kind(&lines, "report")) {
        let shown = Vec::from_iter(report["layers"].as_array().unwrap().iter().filter(|layer| layer["weight"] != 0.0));
        assert_eq!(shown.len(), expected.len(), "tick {tick}: {shown:?}");
        for &(clip, weight, phase) in *expected {
            let layer = shown.iter().find(|layer| layer["clip"] == format!("Soldier.glb#{clip}"));
            let layer = layer.unwrap_or_else(|| panic!("tick {tick} lacks {clip}: {shown:?}"));
            assert_near(layer["weight"].as_f64().unwrap(), weight, 1e-5);
            assert_near(layer["phase"].as_f64().unwrap(), phase, 1e-5);
        }
    }
    let entered = Vec::from_iter(of_kind(&lines, "state").map(|line| line["name"].as_str().unwrap())).join(" ");
    (entered, of_kind(&lines, "graph_state").next().unwrap()["parameters"].clone())
}

#[test]
fn example_1_a_one_shot_plays_and_returns() {
    let rows: [Row; 5] = [
        (1, &[], &[("Stand", 1.0, 0.125)]),
        (2, &[("Wave", true.into())], &[("Stand", 0.5, 0.25), ("Wave", 0.5, 0.25)]),
        (3, &[], &[("Wave", 1.0, 0.5)]),
        (5, &[], &[("Wave", 0.75, 1.0), ("Stand", 0.25, 0.125)]),
        (8, &[], &[("Stand", 1.0, 0.5)]),
    ];
    assert_eq!(
        example("0", 250, &rows),
        ("Stand Wave Stand".into(), json!({"Wave": false, "Bow": false, "Fall": false}))
    );
}

#[test]
fn example_10_the_legs_blend_by_speed() {
    let rows: [Row; 4] = [
        (1, &[], &[("Idle", 1.0, 0.0625)]),
        (2, &[("Speed", 0.75.into())], &[("Idle", 0.5, 0.145833), ("Walk", 0.5, 0.145833)]),
        (3, &[("Speed", 3.into())], &[("Walk", 0.5, 0.3125), ("Run", 0.5, 0.3125)]),
        (4, &[("Speed", 9.into())], &[("Run", 1.0, 0.5625)]),
    ];
    assert_eq!(example("1", 125, &rows).0, "Alive");
}

#[test]
fn example_11_a_trigger_waits_for_a_paused_layer() {
    let rows: [Row; 3] = [
        (1, &[("Speed", 1.5.into()), ("Attack", true.into())], &[("Walk", 1.0, 0.125)]),
        (2, &[("Combat", 1.into())], &[("Walk", 1.0, 0.25), ("Attack", 1.0, 0.25)]),
        (5, &[], &[("Walk", 1.0, 0.625), ("Attack", 0.5, 1.0), ("Ready", 0.5, 0.125)]),
    ];
    assert_eq!(example("1", 125, &rows[..1]).1["Attack"], true);
    let (entered, parameters) = example("1", 125, &rows);
    assert_eq!((entered.as_str(), &parameters["Attack"]), ("Alive Ready Attack Ready", &false.into()));
}

#[test]
fn example_12_the_dead_do_not_flinch() {
    let rows: [Row; 4] = [
        (1, &[("Hit", true.into())], &[("Hit", 1.0, 0.25)]),
        (2, &[("Dead", true.into())], &[("Hit", 0.5, 0.5), ("Death", 0.5, 0.125)]),
        (3, &[("Hit", true.into())], &[("Death", 1.0, 0.25)]),
        (9, &[], &[("Death", 1.0, 1.0)]),
    ];
    let (entered, parameters) = example("1", 125, &rows);
    assert_eq!((entered.as_str(), &parameters["Hit"]), ("Alive Flinch Death", &true.into()));
}

#[test]
fn a_command_inside_a_tick_waits_for_the_next_and_the_question_shows_the_fade() {
    let commands = [(1, json!({"do": "set_trigger", "name": "Wave"})), (500, call("graph_state"))];
    let lines = play("0", 250, 500, &commands);
    assert_eq!(times(&lines, "state"), [0, 250]);
    let state = of_kind(&lines, "graph_state").next().unwrap();
    let wave = json!({"machine": "m", "name": "Wave", "current": true, "weight": 0.5, "fade": 0.5, "elapsed_us": 250_000, "phase": 0.25});
    assert_eq!((&state["states"][0]["name"], &state["states"][1]), (&"Stand".into(), &wave));
    assert_eq!(state["gates"][1], json!({"machine": "m", "name": "Wave", "enter": false, "exit": false}));
}

#[test]
fn set_takes_each_kind_of_parameter_and_refuses_another() {
    let values = json!({"N": 0.1, "F": true, "T": true, "I": 16_777_217, "D": "Run", "V": [1.0, 2.0, 3.0], "Aim": [0.0, 1.5, 4.0]});
    let mut commands = vec![(0, call("graph_state"))];
    commands.extend(values.as_object().unwrap().iter().map(|(name, value)| (0, set(name, value.clone()))));
    let clear = [set("D", ()), set("Aim", ()), json!({"do": "reset_trigger", "name": "T"})];
    commands.extend(
        [call("graph_state")].into_iter().chain(clear).chain([call("graph_state")]).map(|command| (0, command)),
    );
    let lines = play("2", 100, 100, &commands);
    let seen = Vec::from_iter(of_kind(&lines, "graph_state").map(|line| &line["parameters"]));
    assert_eq!(
        seen[0],
        &json!({"N": 2.0, "F": false, "T": false, "I": 0, "D": "Walk", "V": [0.0, 0.0, 0.0], "Aim": null})
    );
    assert_eq!(seen[1], &values);
    assert_eq!([&seen[2]["D"], &seen[2]["Aim"], &seen[2]["T"]], [&Value::Null, &Value::Null, &false.into()]);
    for (command, words) in [
        (set("N", true), "must be a number"),
        (set("N", 1e300), "finite"),
        (set("I", 0.5), "a whole number"),
        (set("T", 1), "true or false"),
        (set("V", json!([1, 2])), "[x, y, z]"),
        (set("aim", ()), "the nearest is `Aim`"),
        (json!({"do": "set", "name": "Aim"}), "missing field `value`"),
    ] {
        shop("2", 100, 100, &[(0, command)]).refuses("run b.throng s.json", 1, words);
    }
}

#[test]
fn speed_scales_a_graph_and_another_graph_can_take_its_place() {
    let commands = [
        (0, json!({"do": "set_speed", "speed": 2})),
        (250, call("graph_state")),
        (250, json!({"do": "set_graph", "graph": "1"})),
        (500, call("set_graph")),
        (750, json!({"do": "play", "clip": "Bow", "once": true})),
    ];
    let lines = play("0", 250, 1500, &commands);
    let state = of_kind(&lines, "graph_state").next().unwrap();
    assert_eq!((&state["speed"], &state["states"][0]["phase"]), (&2.0.into(), &0.25.into()));
    assert_eq!((times(&lines, "state"), times(&lines, "end")), (vec![0, 250], vec![1250]));
}

#[test]
fn a_clip_nodes_hits_count_from_the_command_whatever_the_tick() {
    let attack =
        |first: u64| (130, json!({"do": "graph_attack", "node": "c", "repeat_ms": 400, "first_hit_ms": first}));
    let later = [(1000, json!({"do": "set_graph_repeat", "repeat_ms": 250})), (1800, call("cancel_graph_attack"))];
    for (tick_ms, first, expected) in [
        (10, 300, &[430, 830, 1230, 1480, 1730][..]),
        (200, 300, &[430, 830, 1230, 1480, 1730]),
        (200, 20, &[550, 950, 1350, 1600]),
    ] {
        let lines = play("2", tick_ms, 1900, &[&[attack(first)][..], &later].concat());
        assert_eq!(Vec::from_iter(times(&lines, "event").into_iter().filter(|&time| time > 200)), expected);
    }
}

#[test]
fn a_report_between_two_ticks_is_of_the_one_that_has_ended() {
    let commands = [(250, json!({"do": "set_trigger", "name": "Bow"})), (250, json!({"do": "report"}))];
    let out = shop("0", 250, 1000, &commands).output("run b.throng s.json");
    assert!(out.lines().any(|line| line.contains(r#""kind":"report""#) && line.contains("#Stand")), "{out}");
}
