//! Events through graphs, and attack timing.

use super::examples::g;
use super::figure::{SOLDIER, puppet};
use super::ops::{Gate::*, play};
use crate::fixtures::{Solo, assert_near, at};
use serde_json::json;
use throng::{Attack, EventKind, ms};

#[test]
fn states_markers_and_ends_come_once_at_their_times() {
    let mut solo = g();
    assert_eq!(solo.hear(1, 300), "Stand@0");
    assert_eq!(solo.put("Wave").hear(9, 300), "Wave@300 wave@300 wave@800 Stand@1200 end@1300");
}

#[test]
fn a_state_that_is_left_reports_that_tick_and_no_more() {
    for seconds in [0.0, 2.0] {
        let mut solo = play(|g| {
            let machine = g.machine(&[("A", g.clip("Walk"), Shut, Open), ("B", g.clip("Idle"), g.on("Go"), Open)]);
            g.fades(machine, &[("A>B", seconds)])
        });
        assert_eq!(solo.pass(200).put("Go").hear(8, 200), "B@200 step@250");
    }
}

#[test]
fn a_paused_machine_enters_its_state_when_it_first_plays() {
    let mut solo = puppet(SOLDIER);
    assert_eq!(solo.hear(2, 100), "Alive@0");
    assert_eq!(solo.put("Combat=1").hear(2, 100), "Ready@200");
    assert_eq!(solo.put("Combat=0").pass(100).put("Combat=1").hear(2, 100), "");
}

#[test]
fn a_blend_has_one_footstep_a_step_whatever_the_turns() {
    for (turns, millis) in [(1, 1500), (1500, 1)] {
        let heard = play(|g| g.legs(g.constant(3.0))).hear(turns, millis);
        assert_eq!(heard, "step@187.5 step@562.5 step@937.5 step@1312.5");
    }
}

#[test]
fn no_footstep_is_lost_or_doubled_when_the_heaviest_clip_changes() {
    // The two have their footsteps a tenth of a cycle apart.
    for (every, millis) in [(1, 10), (3, 17), (7, 40), (1, 200), (2, 130)] {
        let mut solo = play(|g| g.blend(g.number("X"), &[(g.clip("Walk"), 0.0), (g.clip("Limp"), 1.0)]));
        let mut times = Vec::new();
        for turn in 0..10_000 / millis {
            times.extend(solo.put(if turn / every % 2 == 0 { "X=0.2" } else { "X=1" }).step(ms(millis)));
        }
        assert!(times.len() >= 19, "{times:?}");
        for (step, (time, _)) in (0..).zip(&times) {
            assert!([250.0, 350.0].contains(&(time - 500.0 * f64::from(step))), "{times:?}");
        }
    }
}

#[test]
fn footsteps_go_on_through_a_transition_that_keeps_the_phase() {
    for (sync, seconds) in [("MatchSourceTime", 0.0), ("Synchronized", 0.3)] {
        let mut solo = play(|g| {
            let machine = g.machine(&[("A", g.clip("Walk"), Shut, Open), ("B", g.clip("Walk"), g.on("Go"), Open)]);
            g.go(machine, "A>B", seconds, json!({"sync": sync}))
        });
        assert_eq!(solo.pass(125).put("Go").hear(10, 125), "B@125 step@250 step@750 step@1250");
    }
}

#[test]
fn a_loop_that_takes_the_phase_of_a_finished_clip_reports_its_first_marker() {
    for is_blended in [false, true] {
        let mut solo = play(|g| {
            let wave = g.add("clip", json!({"Clip": "Wave", "Looping": "Loop"}), &[]);
            let pose = if is_blended { g.blend(g.constant(0.0), &[(wave, 0.0), (g.clip("Idle"), 1.0)]) } else { wave };
            let machine = g.machine(&[("A", g.once("Bow"), Shut, Open), ("B", pose, g.on("Go"), Open)]);
            g.go(machine, "A>B", 0.0, json!({"sync": "MatchSourceTime"}))
        });
        // It stands at the source's end for the turn of the transition.
        assert_eq!(solo.pass(1000).put("Go").hear(5, 250), "B@1000 wave@1250 wave@1750 wave@2250");
    }
}

#[test]
fn the_heaviest_input_of_a_weighted_blend_speaks() {
    let mut solo =
        play(|g| g.node("weightedBlend", &[g.clip("Walk"), g.constant(1.0), g.clip("Limp"), g.constant(2.0)]));
    assert_eq!(solo.hear(1, 1000), "step@350 step@850");
}

fn attacking(attack: Attack) -> Solo {
    let mut solo = puppet(SOLDIER);
    solo.put("Combat=1").pass(100).put("Attack");
    let node = solo.graph_state().graph().clip_node("swing").unwrap();
    solo.animator().attack(node, attack).unwrap();
    solo
}

fn hits(solo: &mut Solo, turns: usize, millis: u64) -> String {
    Vec::from_iter(solo.hear(turns, millis).split(' ').filter_map(|event| event.strip_prefix("event@"))).join(" ")
}

#[test]
fn a_clip_node_puts_its_event_point_on_every_hit() {
    for (turns, millis) in [(1, 3000), (15, 200), (3000, 1)] {
        let mut solo = attacking(Attack::every(ms(900)).first_hit_in(ms(300)));
        assert_eq!(hits(&mut solo, turns, millis), "400 1300 2200 3100");
        assert_eq!(solo.shows("Idle 1@0.55, ^Attack 1@0.4").current(), "Alive/Attack");
    }
    assert_eq!(hits(&mut attacking(Attack::every(ms(900)).first_hit_in(ms(0))), 5, 200), "100 1000");
}

#[test]
fn a_new_repeat_time_moves_only_the_hits_after_the_next() {
    let mut solo = attacking(Attack::every(ms(1000)).first_hit_in(ms(400)));
    solo.pass(600).animator().set_repeat(ms(300)).unwrap().set_speed(0.5).unwrap();
    assert_eq!(hits(&mut solo, 1, 1500), "1500 1800 2100");
    for time in solo.events.iter().filter(|event| event.kind == EventKind::Event).map(|event| event.time) {
        assert_near(solo.shown_at(time).last().unwrap().2, 0.4, 1e-6);
    }
}

#[test]
fn after_a_cancel_the_clip_plays_out_and_its_state_finishes() {
    let mut solo = attacking(Attack::every(ms(1000)).first_hit_in(ms(400)));
    solo.pass(600).animator().cancel_attack();
    assert_eq!(solo.hear(20, 100), "Ready@800 end@900");
}

#[test]
fn a_cancel_before_the_hit_leaves_no_hit() {
    let mut solo = attacking(Attack::every(ms(1000)).first_hit_in(ms(400)));
    solo.pass(100).animator().cancel_attack();
    assert_eq!(hits(&mut solo, 20, 100), "");
    assert_eq!(hits(solo.put("Attack"), 5, 100), "2400", "without attack timing, the marker is the clip's own");
}

#[test]
fn hits_keep_their_rhythm_but_are_silent_while_the_node_does_not_play() {
    let mut solo = attacking(Attack::every(ms(500)).first_hit_in(ms(200)));
    assert_eq!(hits(&mut solo, 3, 200), "300");
    assert_eq!(hits(solo.put("Hit"), 10, 200), "800");
    assert_eq!(hits(solo.put("Attack"), 3, 200), "2800 3300");
    assert_near(solo.shown_at(at(3300)).last().unwrap().2, 0.4, 1e-6);
    assert_eq!(hits(solo.put("Combat=0"), 5, 200), "");
}
