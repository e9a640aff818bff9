//! An actor whose graph's file changes under it.

use super::figure::{bank, puppet};
use super::ops::{Gate::Open, graph};
use throng::*;

/// A machine that starts in the first of these states. Each plays a clip, and is entered on the trigger of its name.
fn machine(states: &[(&'static str, &str)]) -> String {
    graph(|g| {
        g.number("Speed");
        let all = Vec::from_iter(states.iter().map(|&(name, clip)| (name, g.clip(clip), g.on(name), Open)));
        let ways = Vec::from_iter(states.iter().map(|(name, _)| format!("Any State>{name}")));
        g.fades(g.machine(&all), &Vec::from_iter(ways.iter().map(|way| (way.as_str(), 0.4))))
    })
}

#[test]
fn states_and_parameters_go_by_their_names_in_mid_fade() {
    let mut solo = puppet(&machine(&[("A", "Stand"), ("B", "Wave")]));
    solo.pass(100).put("B Speed=2.5").pass(100).shows("Stand 0.75@0.1, Wave 0.25@0.1");
    solo.crowd.move_to(bank(&[&machine(&[("C", "Bow"), ("B", "Wave"), ("A", "Stand")])])).unwrap();
    assert_eq!((solo.current().as_str(), solo.graph_state().float(solo.parameter("Speed"))), ("B", Ok(2.5)));
    assert_eq!(solo.hear(1, 100), "");
    assert_eq!(solo.shown_at(solo.crowd.now()).iter().map(|own| own.1).collect::<Vec<_>>(), [0.5, 0.5]);
}

#[test]
fn a_clip_keeps_its_phase_and_a_state_that_only_fades_out_may_go() {
    let mut solo = puppet(&machine(&[("A", "Stand"), ("B", "Wave")]));
    solo.pass(100).put("B").pass(100);
    solo.crowd.move_to(bank(&[&machine(&[("C", "Stand"), ("B", "Idle")])])).unwrap();
    solo.shows("Idle 1@0.1").pass(200).shows("Idle 1@0.2");
}

#[test]
fn a_current_state_that_has_gone_is_named() {
    let mut solo = puppet(&machine(&[("Stand", "Stand"), ("Waving", "Wave")]));
    solo.put("Waving").pass(1000);
    let error = solo.crowd.move_to(bank(&[&machine(&[("Stand", "Stand"), ("Wavin", "Wave")])])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownName);
    assert!(error.to_string().contains("no state `Waving`") && error.to_string().ends_with("`Wavin`"), "{error}");
}

#[test]
fn a_clip_that_has_ended_does_not_start_again_when_its_node_gets_another_id() {
    let dead = |spare_nodes: usize| {
        graph(|g| {
            (0..spare_nodes).for_each(|_| _ = g.constant(1.0));
            g.machine(&[("Dead", g.once("Death"), Open, Open)])
        })
    };
    let mut solo = puppet(&dead(0));
    assert_eq!(solo.hear(1, 5000), "Dead@0 end@1000");
    solo.crowd.move_to(bank(&[&dead(3)])).unwrap();
    assert_eq!(solo.shows("Death 1@1").hear(1, 5000), "");
}
