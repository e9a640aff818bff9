//! The nodes that blend and layer.

use super::figure::{bake, bank};
use super::ops::{Gate::*, Id, Ops, graph, play};
use crate::fixtures::{Solo, assert_near, at};
use serde_json::json;

#[test]
fn a_blend_1d_sorts_its_thresholds_and_clamps_at_the_ends() {
    let mut solo =
        play(|g| g.blend(g.number("X"), &[(g.clip("Run"), 3.0), (g.clip("Idle"), -1.0), (g.clip("Walk"), 1.0)]));
    solo.put("X=-5").pass(200).shows("Idle 1@0.1");
    solo.put("X=1.5").pass(175).shows("Walk 0.75@0.3, Run 0.25@0.3");
    solo.shows_at(at(200), "Idle 1@0.1").put("X=7").pass(100).shows("Run 1@0.5");
}

#[test]
fn a_blend_leaves_out_what_has_no_length_and_can_play_once() {
    let mut solo = play(|g| {
        let blend = g.blend(g.constant(0.5), &[(g.clip("Still"), 0.0), (g.clip("Bow"), 1.0)]);
        g.op(json!({"op": "set", "node": blend.name(), "key": "Loop", "value": false}));
        blend
    });
    solo.pass(100).shows("Still 0.5@0.2, Bow 0.5@0.2");
    assert_eq!(solo.hear(5, 300), "end@500");
    solo.shows("Still 0.5@1, Bow 0.5@1");
}

#[test]
fn all_that_feeds_a_blend_takes_its_clock_and_has_a_say_in_its_length() {
    let mut solo = play(|g| {
        let slow = g.add("speedScale", json!({"Speed": 0.5}), &[g.machine(&[("A", g.clip("Ready"), Open, Open)])]);
        let backwards = g.add("clip", json!({"Clip": "Idle", "Speed": -2}), &[]);
        let inner = g.blend(g.constant(0.5), &[(g.clip("Walk"), 0.0), (backwards, 1.0)]);
        g.blend(g.constant(0.25), &[(inner, 0.0), (slow, 1.0)])
    });
    solo.pass(250).shows("Walk 0.375@0.2, Idle 0.375@0.8, Ready 0.25@0.2");
}

#[test]
fn a_velocity_blend_takes_its_thresholds_from_root_motion() {
    let mut solo =
        play(|g| g.node("velocityBlend", &[g.number("Speed"), g.clip("Run"), g.clip("Idle"), g.clip("Walk")]));
    solo.put("Speed=3").pass(150).shows("Walk 0.5@0.2, Run 0.5@0.2");
    solo.put("Speed=0.75").pass(150).shows("Idle 0.5@0.3, Walk 0.5@0.3");
}

const SAMPLES: [&str; 9] = ["Idle", "Walk", "Run", "Limp", "Ready", "Hit", "Stand", "Bow", "Fall"];

fn plane(g: &Ops, positions: &[[f64; 2]]) -> Id {
    let blend = g.node("blend2d", &[g.number("X"), g.number("Y")]);
    for ((pin, name), position) in (2..).zip(SAMPLES).zip(positions) {
        g.input(g.wire(g.clip(name), blend, pin), pin, "position", position.to_vec());
    }
    blend
}

#[test]
fn a_blend_2d_weighs_its_samples_to_the_nearest_point_of_their_hull() {
    let grid = Vec::from_iter((0..9).map(|at| [f64::from(at % 3 - 1), f64::from(at / 3 - 1)]));
    let line = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [1.0, 0.0]];
    let cases = [(&grid[..], [1.0, 1.0]), (&line, [1.0, 0.0]), (&line[..1], [0.0, 0.0])];
    for (positions, reach) in cases {
        let mut solo = play(|g| plane(g, positions));
        for point in (0..121).map(|at| [at % 11, at / 11].map(|step| f64::from(step - 5) * 0.25)) {
            solo.put(&format!("X={} Y={}", point[0], point[1])).pass(10);
            let shown = solo.shown_at(solo.crowd.now());
            let position = |name: &str| positions[SAMPLES.iter().position(|own| *own == name).unwrap()];
            assert_near(shown.iter().map(|own| own.1).sum::<f64>(), 1.0, 1e-6);
            for axis in 0..2 {
                let nearest = point[axis].clamp(-reach[axis], reach[axis]);
                assert_near(shown.iter().map(|own| own.1 * position(&own.0)[axis]).sum::<f64>(), nearest, 1e-6);
                assert!(
                    shown.iter().all(|own| (position(&own.0)[axis] - nearest).abs() < 1.0),
                    "{shown:?} at {point:?}"
                );
            }
        }
    }
}

#[test]
fn a_blend_2d_cuts_a_flat_diamond_along_its_short_diagonal() {
    let mut solo = play(|g| plane(g, &[[-4.0, 0.0], [4.0, 0.0], [0.0, 1.0], [0.0, -1.0]]));
    solo.put("X=2").pass(175).shows("Walk 0.5@0.2, Run 0.25@0.2, Limp 0.25@0.2");
}

#[test]
fn a_weighted_blend_normalises_and_runs_every_clock() {
    let mut solo = play(|g| {
        let blend = g.node("weightedBlend", &[g.clip("Idle"), g.number("A"), g.clip("Walk"), g.number("B")]);
        g.input(g.wire(g.clip("Run"), blend, 4), 4, "value", 0)
    });
    solo.pass(100).shows("Idle 1@0.05").put("A=-1 B=2").pass(100).shows("Walk 1@0.2");
    solo.put("A=6").pass(100).shows("Idle 0.75@0.15, Walk 0.25@0.3").moves([0.0, 0.0, 0.0375, 0.0]);
    play(|g| g.wire(g.clip("Run"), g.node("weightedBlend", &[g.clip("Idle"), g.constant(3.0)]), 2))
        .pass(100)
        .shows("Idle 0.75@0.05, Run 0.25@0.2");
}

#[test]
fn a_crossfade_eases_there_and_back() {
    let mut solo =
        play(|g| g.add("crossfade", json!({"Seconds": 0.4}), &[g.clip("Idle"), g.clip("Ready"), g.read("Flag", "On")]));
    solo.pass(100).shows("Idle 1@0.05").put("On").pass(100).shows("Idle 0.84375@0.1, Ready 0.15625@0.2");
    solo.pass(100).put("On=0").pass(200).shows("Idle 0.75@0.25, Ready 0.25@0.5").pass(200).shows("Idle 1@0.35");
}

#[test]
fn a_layer_keeps_its_place_while_it_has_no_weight() {
    let mut solo = play(|g| g.node("layer", &[g.clip("Idle"), g.clip("Ready"), g.number("W"), g.mask("Spine")]));
    solo.put("W=2").pass(200).shows("Idle 1@0.1, ^Ready 1@0.2");
    solo.put("W=-1").pass(200).shows_at(at(300), "Idle 1@0.15, ^Ready 0.5@0.2").pass(1000).shows("Idle 1@0.7");
    solo.put("W=0.5").pass(100).shows("Idle 1@0.75, ^Ready 0.5@0.3");
}

#[test]
fn layers_move_the_actor_only_if_asked() {
    let stack = |base_only: bool, adds: bool| {
        graph(|g| {
            let run = if adds { g.node("makeAdditive", &[g.clip("Run"), g.clip("Limp")]) } else { g.clip("Run") };
            let stack = g.add("layerBlend", json!({"BaseRootMotionOnly": base_only}), &[g.clip("Walk"), run]);
            g.input(g.input(g.wire(g.mask("Spine"), stack, 3), 1, "value", 0.5), 1, "flag", adds)
        })
    };
    let full = graph(|g| g.node("layer", &[g.clip("Walk"), g.clip("Run")]));
    let bank = bank(&[&stack(true, false), &stack(false, false), &stack(false, true), &full]);
    for (number, metres) in [0.15, 0.3, 0.375, 0.15].into_iter().enumerate() {
        Solo::of_graph(&bank, number).pass(100).moves([0.0, 0.0, metres, 0.0]);
    }
}

#[test]
fn poses_and_differences_are_not_mixed_up() {
    let adding = |g: &Ops, layer| g.add("layer", json!({"Additive": true}), &[g.clip("Idle"), layer]);
    let cases = [
        (graph(|g| adding(g, g.clip("Walk"))), "put a makeAdditive"),
        (graph(|g| g.clip("Nod")), "make that layer additive"),
        (graph(|g| g.node("makeAdditive", &[g.clip("Walk"), g.clip("Idle")])), "make that layer additive"),
        (graph(|g| g.node("velocityBlend", &[g.number("X"), g.legs(g.number("X"))])), "use a blend1d"),
    ];
    for (ops, cure) in cases {
        let message = bake(&[&ops]).unwrap_err().to_string();
        assert!(message.contains("0.animgraph.json:1") && message.contains(cure), "{message}");
    }
}

#[test]
fn a_walk_whose_weight_eases_out_travels_as_far_as_the_ease_takes_it_in_a_turn_of_any_length() {
    for (turns, millis) in [(20, 10), (1, 200), (1, 10_000)] {
        let mut solo = play(|g| {
            let eased =
                |name| g.add("floatEase", serde_json::json!({"Seconds": 0.2, "Easing": "Linear"}), &[g.number(name)]);
            g.node("weightedBlend", &[g.clip("Idle"), eased("A"), g.clip("Walk"), eased("B")])
        });
        solo.put("B=1").pass(300).pass(300).put("A=1 B=0");
        // Half of 1.5 m/s for 0.2 s.
        crate::fixtures::assert_near(solo.travel(turns, millis), 0.15, 1e-4);
    }
}
