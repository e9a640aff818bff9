//! The worked examples, tick by tick.

use super::figure::{SOLDIER, bake, puppet};
use super::ops::{Gate, Gate::*, Id, Ops, play};
use crate::fixtures::Solo;
use serde_json::json;
use throng::graph::ParameterKind;

fn graph_g(g: &Ops, wave: impl FnOnce(Gate) -> [Gate; 2]) -> Id {
    let [enter, exit] = wave(g.on("Wave"));
    let machine = g.machine(&[
        ("Stand", g.clip("Stand"), Open, Open),
        ("Wave", g.once("Wave"), enter, exit),
        ("Bow", g.once("Bow"), g.on("Bow"), Finished),
        ("Fall", g.once("Fall"), g.on("Fall"), Shut),
    ]);
    g.fades(machine, &[("Stand>Wave", 0.5), ("Stand>Bow", 0.0), ("Wave>Stand", 1.0), ("Bow>Stand", 0.0)]);
    g.fades(machine, &[("Any State>Fall", 0.5)])
}

/// Graph G, with its transition from Stand to Wave edited.
pub fn g_with(seconds: f64, more: serde_json::Value) -> Solo {
    play(|g| g.go(graph_g(g, |trigger| [trigger, Finished]), "Stand>Wave", seconds, more))
}

pub fn g() -> Solo {
    g_with(0.5, json!({}))
}

/// A row is a tick, what is set before it, and after it the state, the output and the triggers that are left.
#[track_caller]
fn check(mut solo: Solo, millis: u64, rows: &[(u64, &str, &str, &str, &str)]) -> Solo {
    for &(tick, set, state, output, left) in rows {
        while solo.crowd.now().as_micros() < (tick - 1) * millis * 1000 {
            solo.pass(millis);
        }
        solo.put(set).pass(millis).shows(output);
        let now = solo.graph_state();
        let waiting =
            now.graph().parameters().filter(|own| own.kind == ParameterKind::Trigger && now.bool(own.id).unwrap());
        let waiting = Vec::from_iter(waiting.map(|own| own.name)).join(" ");
        assert_eq!((solo.current().as_str(), waiting.as_str()), (state, left), "at tick {tick}");
    }
    solo
}

#[test]
fn example_1_a_one_shot_fades_in_plays_and_fades_back() {
    let rows = [
        (1, "", "Stand", "Stand 1@0.125", ""),
        (2, "Wave", "Wave", "Stand 0.5@0.25, Wave 0.5@0.25", ""),
        (3, "", "Wave", "Wave 1@0.5", ""),
        (5, "", "Stand", "Wave 0.75@1, Stand 0.25@0.125", ""),
        (8, "", "Stand", "Stand 1@0.5", ""),
    ];
    check(g(), 250, &rows);
}

#[test]
fn example_2_an_unwired_enter_is_closed() {
    let rows = [(1, "Wave", "Stand", "Stand 1@0.125", "Wave"), (41, "", "Stand", "Stand 1@0.125", "Wave")];
    check(play(|g| graph_g(g, |_| [Shut, Finished])), 250, &rows);
}

#[test]
fn example_3_transitions_go_in_order_and_a_trigger_waits() {
    let rows = [
        (1, "Wave Bow", "Wave", "Stand 0.5@0.125, Wave 0.5@0.25", "Bow"),
        (4, "", "Stand", "Wave 0.75@1, Stand 0.25@0.125", "Bow"),
        (5, "", "Bow", "Bow 1@0.5", ""),
        (6, "", "Stand", "Stand 1@0.125", ""),
    ];
    check(g(), 250, &rows);
}

#[test]
fn example_4_any_state_goes_first_and_does_not_enter_again() {
    let rows = [
        (1, "Wave Fall", "Fall", "Stand 0.5@0.125, Fall 0.5@0.25", "Wave"),
        (3, "Fall", "Fall", "Fall 1@0.75", "Wave Fall"),
    ];
    check(g(), 250, &rows);
}

#[test]
fn example_5_a_running_fade_becomes_the_source_of_the_next() {
    let rows = [
        (1, "Wave", "Wave", "Stand 0.75@0.125, Wave 0.25@0.25", ""),
        (2, "Fall", "Fall", "Stand 0.25@0.25, Wave 0.25@0.5, Fall 0.5@0.25", ""),
        (3, "", "Fall", "Fall 1@0.5", ""),
    ];
    check(g_with(1.0, json!({})), 250, &rows);
}

#[test]
fn example_6_a_state_that_is_fading_out_is_not_entered() {
    let rows = [
        (1, "Wave", "Wave", "Stand 0.5@0.125, Wave 0.5@0.25", ""),
        (5, "Wave", "Stand", "Wave 0.5@1, Stand 0.5@0.25", "Wave"),
        (6, "", "Stand", "Wave 0.25@1, Stand 0.75@0.375", "Wave"),
        (7, "", "Wave", "Stand 0.5@0.5, Wave 0.5@0.25", ""),
    ];
    check(g(), 250, &rows);
}

#[test]
fn example_7_an_interruption_freezes_the_pose() {
    let rows = [
        (1, "Wave", "Wave", "Stand 0.5@0.125, Wave 0.5@0.25", ""),
        (5, "Wave", "Wave", "Wave 0.25@1, Stand 0.25@0.25, Wave 0.5@0.25", ""),
        (6, "", "Wave", "Wave 1@0.5", ""),
    ];
    check(g_with(0.5, json!({"canInterrupt": true})), 250, &rows);
}

#[test]
fn example_8_a_fade_is_eased() {
    let rows = [
        (1, "Wave", "Wave", "Stand 0.84375@0.125, Wave 0.15625@0.25", ""),
        (3, "", "Wave", "Stand 0.15625@0.375, Wave 0.84375@0.75", ""),
    ];
    check(g_with(1.0, json!({"easing": "EaseInOut"})), 250, &rows);
}

#[test]
fn example_9_an_unwired_exit_is_open() {
    let rows = [
        (1, "Wave", "Wave", "Stand 0.5@0.125, Wave 0.5@0.25", ""),
        (2, "", "Stand", "Wave 0.75@0.5, Stand 0.25@0.125", ""),
    ];
    check(play(|g| graph_g(g, |trigger| [trigger, Open])), 250, &rows);
}

#[test]
fn examples_10_and_14_a_blend_shares_one_clock_and_blends_root_motion() {
    assert!(bake(&[SOLDIER]).unwrap().warnings().is_empty());
    let rows = [
        (1, "", "Alive/Ready", "Idle 1@0.0625", ""),
        (2, "Speed=0.75", "Alive/Ready", "Idle 0.5@0.145833, Walk 0.5@0.145833", ""),
        (3, "Speed=3", "Alive/Ready", "Walk 0.5@0.3125, Run 0.5@0.3125", ""),
    ];
    let mut solo = check(puppet(SOLDIER), 125, &rows);
    solo.moves([0.0, 0.0, 0.3125, 0.0]);
    check(solo, 125, &[(4, "Speed=9", "Alive/Ready", "Run 1@0.5625", "")]);
}

#[test]
fn example_11_a_layer_of_no_weight_is_paused() {
    let rows = [
        (1, "Speed=1.5 Attack", "Alive/Ready", "Walk 1@0.125", "Attack"),
        (2, "Combat=1", "Alive/Attack", "Walk 1@0.25, ^Attack 1@0.25", ""),
        (5, "", "Alive/Ready", "Walk 1@0.625, ^Attack 0.5@1, ^Ready 0.5@0.125", ""),
    ];
    check(puppet(SOLDIER), 125, &rows);
}

#[test]
fn example_12_the_dead_do_not_flinch() {
    let rows = [
        (1, "Hit", "Flinch", "Hit 1@0.25", ""),
        (2, "Dead", "Death", "Hit 0.5@0.5, Death 0.5@0.125", ""),
        (3, "Hit", "Death", "Death 1@0.25", "Hit"),
        (9, "", "Death", "Death 1@1", "Hit"),
        (30, "", "Death", "Death 1@1", "Hit"),
    ];
    check(puppet(SOLDIER), 125, &rows);
}

#[test]
fn example_13_root_motion_turns_and_crosses_the_seam() {
    let mut solo = play(|g| g.clip("Corner"));
    solo.pass(250).pass(250).moves([-0.191342, 0.0, 0.46194, 22.5]);
    solo.pass(250).pass(500).moves([-0.270598, 0.0, 0.653281, 45.0]);
}

#[test]
fn example_15_a_trim_keeps_its_slice_and_a_reversed_one_is_ignored() {
    for (start, end, millis, warnings) in [("0.5", "1.5", 1000, 0), ("1.5", "0.5", 2000, 1)] {
        let baker = throng_baker::Baker::new().input_files("", [("figure.glb", super::figure::MODEL.clone())]);
        let baked = baker.set("clips.Idle.trimStart", start).set("clips.Idle.trimEnd", end).bake().unwrap();
        let bank = throng::Bank::from_bytes(baked.bytes()).unwrap();
        let duration = bank.clip_info(bank.clip("Idle").unwrap()).unwrap().duration();
        assert_eq!((duration, baked.warnings().len()), (throng::ms(millis), warnings));
    }
}
