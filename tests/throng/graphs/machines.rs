//! What the worked examples leave out of state machines.

use super::examples::{g, g_with};
use super::ops::{Gate::*, Id, Ops, play};
use crate::fixtures::{Solo, at};
use serde_json::{Value, json};

/// From one clip to another on the trigger Go, and back on Back.
fn pair(g: &Ops, [from, to]: [Id; 2], seconds: f64, more: Value) -> Id {
    let machine = g.machine(&[("A", from, g.on("Back"), Open), ("B", to, g.on("Go"), Open)]);
    g.go(g.go(machine, "A>B", seconds, more.clone()), "B>A", seconds, more)
}

fn walk_to_run(seconds: f64, more: Value) -> Solo {
    play(|g| pair(g, [g.clip("Walk"), g.clip("Run")], seconds, more))
}

#[test]
fn each_easing_has_its_curve() {
    for (easing, weight) in [("Linear", 0.25), ("EaseIn", 0.0625), ("EaseOut", 0.4375)] {
        let expected = format!("Stand {}@0.125, Wave {weight}@0.25", 1.0 - weight);
        g_with(1.0, json!({"easing": easing})).put("Wave").pass(250).shows(&expected);
    }
}

#[test]
fn a_target_can_take_the_phase_of_its_source() {
    let mut solo = walk_to_run(0.4, json!({"sync": "MatchSourceTime"}));
    solo.pass(200).put("Go").pass(100).shows("Walk 0.75@0.3, Run 0.25@0.3");
    solo.pass(100).shows("Walk 0.5@0.4, Run 0.5@0.5");
}

#[test]
fn synchronised_states_share_a_phase_until_the_fade_ends() {
    let mut solo = walk_to_run(0.4, json!({"sync": "Synchronized"}));
    solo.pass(200).put("Go").pass(100).shows("Walk 0.75@0.3, Run 0.25@0.3");
    // The cycle lasts 0.75 s, then 0.625 s, then 0.5 s.
    solo.pass(100).shows("Walk 0.5@0.433333, Run 0.5@0.433333");
    solo.pass(100).shows("Walk 0.25@0.593333, Run 0.75@0.593333");
    solo.pass(100).shows("Run 1@0.793333").pass(100).shows("Run 1@0.993333");
}

#[test]
fn a_frozen_source_stands_still_moves_nothing_and_gives_no_phase() {
    let mut solo = walk_to_run(0.4, json!({"sync": "MatchSourceTime", "canInterrupt": true}));
    solo.put("Go").pass(100).put("Back").pass(100).shows("Walk 0.375@0.2, Run 0.375@0.3, Walk 0.25@0.1");
    solo.moves([0.0, 0.0, 0.15, 0.0]).pass(100).shows("Walk 0.25@0.2, Run 0.25@0.3, Walk 0.5@0.2");
    solo.moves([0.0, 0.0, 0.15, 0.0]);
}

#[test]
fn a_fade_can_end_with_its_source() {
    let mut solo = walk_to_run(1.0, json!({"clampToSource": true}));
    solo.pass(500).put("Go").pass(100).shows("Walk 0.75@0.6, Run 0.25@0.2");
}

#[test]
fn a_fifth_state_completes_the_oldest_fade() {
    let names = ["Idle", "Ready", "Hit", "Stand", "Bow", "Fall"];
    let mut solo = play(|g| {
        let machine = g.machine(&names.map(|name| (name, g.clip(name), g.on(name), Open)));
        names[1..].iter().fold(machine, |machine, name| g.fades(machine, &[(&format!("Any State>{name}"), 1.0)]))
    });
    names[1..5].iter().for_each(|name| _ = solo.put(name).pass(100));
    solo.shows("Ready 0.504@0.4, Hit 0.216@0.6, Stand 0.18@0.1, Bow 0.1@0.2");
    solo.put("Fall").pass(100).shows("Hit 0.504@0.8, Stand 0.216@0.15, Bow 0.18@0.4, Fall 0.1@0.1");
}

#[test]
fn an_actor_holds_only_the_states_that_can_be_live() {
    let bytes = |count: usize| {
        let names = Vec::from_iter((0..count).map(|number| number.to_string()));
        let mut solo =
            play(|g| g.machine(&Vec::from_iter(names.iter().map(|name| (&name[..], g.clip("Walk"), Shut, Open)))));
        let graph = solo.graph_state().graph().id();
        (0..100).for_each(|_| _ = solo.crowd.spawn(graph).unwrap());
        solo.pass(100).crowd.memory()
    };
    assert_eq!(bytes(60), bytes(4));
}

#[test]
fn inner_machines_choose_first_and_start_again_with_their_state() {
    let mut solo = play(|g| {
        let inner = g.machine(&[("X", g.clip("Ready"), Shut, Open), ("Y", g.clip("Hit"), g.on("Go"), Open)]);
        pair(g, [g.fades(inner, &[("X>Y", 0.0)]), g.clip("Bow")], 0.0, json!({}))
    });
    assert_eq!(solo.hear(1, 100), "A@0 X@0");
    assert_eq!(solo.put("Go").hear(2, 100), "Y@100");
    assert_eq!(solo.put("Go").hear(1, 100), "B@300");
    assert_eq!(solo.put("Back").hear(1, 100), "A@400 X@400");
    solo.shows("Ready 1@0.1");
}

#[test]
fn a_machine_in_a_state_that_fades_out_plays_on_and_chooses_nothing() {
    let mut solo = play(|g| {
        let inner = g.machine(&[("X", g.clip("Ready"), Shut, Open), ("Y", g.clip("Hit"), g.on("Inner"), Open)]);
        pair(g, [g.fades(inner, &[("X>Y", 0.0)]), g.clip("Stand")], 1.0, json!({}))
    });
    solo.put("Go").pass(100).put("Inner").pass(100).shows("Ready 0.8@0.2, Stand 0.2@0.1");
    assert!(solo.graph_state().bool(solo.parameter("Inner")).unwrap());
}

#[test]
fn a_transition_consumes_the_triggers_of_the_gates_that_it_passes() {
    let machine = |g: &Ops| {
        let either = g.add("logic", json!({"Op": "Or"}), &[g.read("Trigger", "P"), g.read("Trigger", "Q")]);
        let states = [
            ("A", g.clip("Idle"), Shut, g.on("Leave")),
            ("B", g.clip("Ready"), Wire(either), Open),
            ("C", g.clip("Hit"), g.on("Any"), Open),
        ];
        g.fades(g.machine(&states), &[("A>B", 0.0), ("Any State>C", 0.0)])
    };
    for (set, state, left) in
        [("P Q Leave", "B", [false; 3]), ("P Q", "A", [true, true, false]), ("Any Leave", "C", [false, false, true])]
    {
        let mut solo = play(machine);
        solo.put(set).pass(100);
        let waiting = ["P", "Q", "Leave"].map(|name| solo.graph_state().bool(solo.parameter(name)).unwrap());
        assert_eq!((solo.current().as_str(), waiting), (state, left));
    }
}

#[test]
fn weights_run_smoothly_across_a_turn_and_a_cut_stays_a_cut() {
    let mut solo = g();
    solo.pass(200).put("Wave").pass(200).shows_at(at(200), "Stand 1@0.1");
    solo.shows_at(at(300), "Stand 0.8@0.15, Wave 0.2@0.1").pass(200).pass(200);
    solo.shows_at(at(600), "Stand 0.2@0.3, Wave 0.8@0.4").shows_at(at(700), "Stand 0.1@0.35, Wave 0.9@0.5");
    g().pass(200).put("Bow").pass(200).shows_at(at(200), "Bow 1@0").shows_at(at(300), "Bow 1@0.2");
}

#[test]
fn a_turn_of_no_length_shows_the_pose_and_decides_nothing() {
    let (mut solo, mut twin) = (g(), g());
    assert_eq!(solo.put("Wave").hear(2, 0), "");
    assert_eq!(solo.shows("Stand 1@0").current(), "Stand");
    assert_eq!(solo.hear(3, 250), twin.put("Wave").hear(3, 250));
    assert_eq!(solo.crowd.lockstep_hash(), twin.crowd.lockstep_hash());
}

/// The layers here change nothing, so the same machine without them gives the expected pose.
#[test]
fn a_layered_state_that_is_interrupted_again_and_again_keeps_its_pose() {
    let restless = |layers: usize| {
        play(|g| {
            let nothing = || g.node("makeAdditive", &[g.clip("Run"), g.clip("Run")]);
            let add = |pose, _| g.add("layer", json!({"Additive": true}), &[pose, nothing(), g.constant(0.5)]);
            let poses = [("A", (0..layers).fold(g.clip("Walk"), add)), ("B", g.clip("Wave")), ("C", g.clip("Bow"))];
            let machine = g.machine(&poses.map(|(name, pose)| (name, pose, g.on(name), Open)));
            ["A>B", "B>C", "C>A"]
                .into_iter()
                .fold(machine, |_, way| g.go(machine, way, 0.7, json!({"canInterrupt": true})))
        })
    };
    let [mut plain, mut layered] = [0, 2].map(restless);
    for turn in 1..200 {
        [&mut plain, &mut layered].into_iter().for_each(|solo| _ = solo.put(["A", "B", "C"][turn % 3]).pass(170));
        for joint in ["LeftHand", "RightHand", "LeftFoot", "Head"] {
            let [expected, found] = [&plain, &layered].map(|solo| solo.joint_at(joint, solo.crowd.now()));
            assert!((found - expected).mag() < 0.005, "{joint} is at {found:?} and not {expected:?} in turn {turn}");
        }
    }
}

#[test]
fn interruptions_among_states_that_look_alike_lose_no_layer() {
    let layered = |g: &Ops| {
        let still = |clip: &str| g.add("animationPose", json!({"Clip": clip}), &[g.constant(0.5)]);
        let covered = g.node("layer", &[still("Walk"), still("Wave"), g.constant(0.7), g.mask("LeftArm")]);
        let difference = g.node("makeAdditive", &[still("Bow"), still("Run")]);
        g.add("layer", json!({"Additive": true}), &[covered, difference, g.constant(0.4)])
    };
    let mut restless = play(|g| {
        let machine = g.machine(&["A", "B"].map(|name| (name, layered(g), g.on(name), Open)));
        ["A>B", "B>A"].into_iter().fold(machine, |_, way| g.go(machine, way, 0.3, json!({"canInterrupt": true})))
    });
    let mut calm = play(layered);
    calm.pass(170);
    for turn in 1..100 {
        restless.put(["A", "B"][turn % 2]).pass(170);
        for joint in ["LeftHand", "RightHand", "LeftFoot", "Head"] {
            let [expected, found] = [&calm, &restless].map(|solo| solo.joint_at(joint, solo.crowd.now()));
            assert!((found - expected).mag() < 0.02, "{joint} is at {found:?} and not {expected:?} in turn {turn}");
        }
    }
}

#[test]
fn a_walk_that_fades_out_travels_as_far_as_its_fade_takes_it_in_a_turn_of_any_length() {
    for (turns, millis) in [(20, 10), (1, 200), (1, 10_000)] {
        let mut solo = super::ops::play(|g| {
            let open = super::ops::Gate::Open;
            let states = [("Walk", g.clip("Walk"), open, open), ("Stop", g.clip("Idle"), g.on("Stop"), open)];
            g.fades(g.machine(&states), &[("Walk>Stop", 0.2)])
        });
        solo.pass(300).put("Stop");
        // Half of 1.5 m/s for 0.2 s.
        crate::fixtures::assert_near(solo.travel(turns, millis), 0.15, 1e-4);
    }
}
