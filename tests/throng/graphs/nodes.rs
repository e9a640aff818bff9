//! Clips, rates, selectors and filters.

use super::figure::bank;
use super::ops::{Gate::*, Id, Ops, graph, play};
use crate::fixtures::{Solo, assert_near, at};
use serde_json::json;
use throng::Spawn;

#[test]
fn a_clip_has_a_start_a_speed_and_a_way_to_end() {
    play(|g| g.add("clip", json!({"Clip": "Walk", "Start": 0.9, "Speed": 2}), &[])).pass(100).shows("Walk 1@0.1");
    play(|g| g.clip("Death")).pass(1500).shows("Death 1@1");
    play(|g| g.add("clip", json!({"Clip": "Death", "Looping": "Loop"}), &[])).pass(1500).shows("Death 1@0.5");
}

#[test]
fn a_clip_reverses_in_place_and_restarts_on_a_rising_edge() {
    let mut solo =
        play(|g| g.add("clip", json!({"Clip": "Death"}), &[g.read("Flag", "Back"), g.read("Flag", "Again")]));
    solo.pass(500).put("Back").pass(100).shows("Death 1@0.4").put("Again").pass(100).shows("Death 1@0.9");
    solo.put("Back=0")
        .pass(50)
        .shows("Death 1@0.95")
        .put("Again=0")
        .pass(10)
        .put("Again")
        .pass(100)
        .shows("Death 1@0.1");
}

#[test]
fn a_random_start_follows_from_the_seeds() {
    let start = |seed: i32| graph(|g| g.add("clip", json!({"Clip": "Walk", "Random Start": true, "Seed": seed}), &[]));
    let bank = bank(&[&start(0), &start(1)]);
    let phase =
        |graph, seed| Solo::new(&bank, Spawn::from(bank.graph(graph).unwrap()).seed(seed)).pass(0).layers()[0].phase;
    assert!(phase("0", 7) == phase("0", 7) && phase("0", 7) != phase("0", 8) && phase("0", 7) != phase("1", 7));
    assert_near((0..400).map(|seed| phase("0", seed)).sum::<f64>() / 400.0, 0.5, 0.05);
}

#[test]
fn an_animation_pose_holds_a_phase_and_moves_nothing() {
    let mut solo = play(|g| g.add("animationPose", json!({"Clip": "Walk"}), &[g.number("Time")]));
    assert_eq!(solo.put("Time=0.25").hear(3, 100), "");
    solo.shows("Walk 1@0.25").put("Time=3").pass(100).shows("Walk 1@1").moves([0.0; 4]);
    solo.shows_at(at(350), "Walk 0.5@0.25, Walk 0.5@1");
}

#[test]
fn a_passthrough_changes_nothing() {
    play(|g| g.node("passthrough", &[g.clip("Walk")])).pass(100).shows("Walk 1@0.1").moves([0.0, 0.0, 0.15, 0.0]);
}

#[test]
fn a_speed_scale_hurries_clips_and_fades_alike() {
    let mut solo = play(|g| {
        let machine = g.machine(&[("A", g.clip("Idle"), Shut, Open), ("B", g.clip("Ready"), Open, Open)]);
        g.add("speedScale", json!({"Speed": 9}), &[g.fades(machine, &[("A>B", 1.0)]), g.number("Rate")])
    });
    solo.put("Rate=2").pass(100).shows("Idle 0.8@0.1, Ready 0.2@0.2");
    solo.put("Rate=0").pass(900).put("Rate=0.5").pass(200).shows("Idle 0.7@0.15, Ready 0.3@0.3");
}

#[test]
fn a_stride_warp_covers_the_ground_at_its_speed() {
    let mut solo = play(|g| g.node("strideWarp", &[g.legs(g.number("Speed")), g.number("Speed")]));
    for (speed, metres) in [(3.0, 0.3), (1.0, 0.1), (6.0, 0.6), (20.0, 0.9), (0.0, 0.0)] {
        solo.put(&format!("Speed={speed}")).pass(100).moves([0.0, 0.0, metres, 0.0]);
    }
    let mut solo = play(|g| {
        let warp = g.add("strideWarp", json!({"NaturalSpeed": 2}), &[g.clip("Ready"), g.number("Speed")]);
        g.wire(g.constant(0.25), warp, "setting:MinScale")
    });
    solo.put("Speed=3").pass(100).shows("Ready 1@0.15").put("Speed=0").pass(200).shows("Ready 1@0.2");
}

#[test]
fn a_selector_cuts_to_its_choice_and_restarts_it() {
    let mut solo = play(|g| g.node("selector", &[g.read("Integer", "I"), g.clip("Idle"), g.clip("Ready")]));
    solo.put("I=-3").pass(200).shows("Idle 1@0.1").put("I=9").pass(200).shows_at(at(200), "Ready 1@0");
    solo.put("I=1").pass(100).shows("Ready 1@0.3").put("I=0").pass(100).shows("Idle 1@0.05");
}

#[test]
fn a_condition_selector_takes_the_first_that_holds_or_else_the_last() {
    let mut solo = play(|g| {
        g.node("conditionSelector", &[g.clip("Idle"), g.read("Flag", "A"), g.clip("Ready"), g.read("Flag", "B")])
    });
    solo.pass(100).shows("Ready 1@0.1").put("A B").pass(100).shows("Idle 1@0.05");
    play(|g| g.wire(g.clip("Ready"), g.node("conditionSelector", &[g.clip("Idle")]), 2)).pass(100).shows("Idle 1@0.05");
}

#[test]
fn a_random_selector_draws_by_its_odds_each_time_that_it_starts() {
    let mut solo = play(|g| {
        let random = g.node("randomSelector", &[g.clip("Idle"), g.clip("Ready"), g.clip("Hit")]);
        g.input(g.input(random, 0, "value", 3), 2, "value", 0);
        g.node("selector", &[g.read("Integer", "I"), random, g.clip("Bow")])
    });
    let mut draw = |_| {
        let first = solo.put("I=1").pass(10).put("I=0").pass(10).layers()[0].clip;
        assert_eq!(solo.put("I=-1").pass(10).layers()[0].clip, first);
        solo.shown_at(solo.crowd.now()).remove(0).0
    };
    let draws = Vec::from_iter((0..400).map(&mut draw));
    let [idle, hit] = ["Idle", "Hit"].map(|name| draws.iter().filter(|own| *own == name).count());
    assert!((270..330).contains(&idle) && hit == 0, "{idle} and {hit} of 400");
}

#[test]
fn a_root_motion_filter_keeps_scales_and_caps() {
    let cases = [
        ("Climb", json!({}), [0.0, 0.1, 0.2, 0.0]),
        ("Climb", json!({"Keep": "Horizontal", "Travel Scale": 2}), [0.0, 0.0, 0.4, 0.0]),
        ("Corner", json!({"Keep": "Rotation", "Turn Scale": 0.5}), [0.0, 0.0, 0.0, 4.5]),
        ("Corner", json!({"Keep": "None"}), [0.0; 4]),
        ("Corner", json!({"Travel Scale": 3, "Max Speed": 1, "Max Turn": 20}), [0.0, 0.0, 0.1, 2.0]),
        ("Corner", json!({"Max Speed": 5, "Max Turn": 100}), [0.0, 0.0, 0.2, 9.0]),
    ];
    for (clip, settings, motion) in cases {
        let mut solo = play(|g| g.add("rootMotionFilter", settings, &[g.clip(clip)]));
        solo.pass(100).moves(motion).shows(&format!("{clip} 1@0.1"));
    }
}

#[test]
fn a_stride_warp_measures_the_inputs_that_have_weight() {
    let fades = |g: &Ops| {
        g.node("crossfade", &[g.clip("Idle"), g.clip("Run"), g.add("constBool", json!({"Value": true}), &[])])
    };
    let weighs = |g: &Ops| g.node("weightedBlend", &[g.clip("Walk"), g.constant(0.5), g.clip("Run"), g.constant(0.5)]);
    for pose in [&fades as &dyn Fn(&Ops) -> Id, &weighs] {
        play(|g| g.node("strideWarp", &[pose(g), g.constant(4.0)])).pass(500).pass(500).moves([0.0, 0.0, 2.0, 0.0]);
    }
}
