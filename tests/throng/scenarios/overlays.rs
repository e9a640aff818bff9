//! Clips over whatever drives an actor.

use super::*;

/// Plays commands on every kind of actor, in ticks of every length.
fn on_every_kind(commands: &[Written], check: impl Fn(Lines)) {
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        println!("{spawn}, in ticks of {tick} ms");
        check(run(tick, &[&[(0, "spawn", spawn.clone())], commands].concat()));
    }
}

#[test]
fn overlays_cover_blend_add_and_stop_on_every_kind_of_actor() {
    let commands = [
        (200, "play", json!({"clip": "Up", "over": 0, "mask": {"arm": 1}})),
        hand(200),
        (330, "stop", json!({"over": 0, "fade_ms": 200})),
        hand(430),
        (1000, "cross_fade", json!({"clip": "Down", "over": 1, "fade_ms": 100})),
        hand(1050),
        (1200, "blend", json!({"clip": "Down", "over": 1, "weight": 0.5})),
        // `Nod` adds 10° over its second.
        (1200, "play", json!({"clip": "Nod", "additive": 1})),
        hand(1700),
        (1800, "stop", json!({"over": 1})),
        (1800, "stop", json!({"additive": 1})),
        hand(1800),
    ];
    on_every_kind(&commands, |lines| lines.assert_sockets(&[90.0, 45.0, -45.0, -40.0, 0.0].map(raised)));
}

#[test]
fn an_overlay_reports_its_markers_as_it_is_hurried_and_moved_and_then_fades_out_by_itself() {
    let commands = [
        (100, "play", json!({"clip": "Marked", "over": 0, "fade_out_ms": 200})),
        (200, "set_rate", json!({"rate": 2, "over": 0})),
        (500, "seek", json!({"time_ms": 400, "over": 0, "clip": "Marked"})),
        // It ends at 800 ms, with the root at x = 1.
        hand(900),
        hand(1000),
    ];
    on_every_kind(&commands, |lines| {
        assert_eq!((lines.millis("note"), lines.millis("end")), (vec![400.0, 550.0], vec![800.0]));
        lines.assert_sockets(&[[1.5, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    });
}

#[test]
fn an_overlay_attacks_on_every_kind_of_actor() {
    let commands = [
        (130, "attack", json!({"clip": "Swing", "over": 0, "repeat_ms": 1000, "first_hit_ms": 300})),
        (1000, "set_repeat", json!({"over": 0, "repeat_ms": 500})),
        (2500, "stop", json!({"over": 0})),
    ];
    on_every_kind(&commands, |lines| assert_eq!(lines.millis("event"), [430.0, 1430.0, 1930.0, 2430.0]));
}

#[test]
fn a_plain_actor_has_one_attack_for_all_its_stages_and_a_unit_another_for_its_overlays() {
    let swing = |first: u64| json!({"clip": "Swing", "repeat_ms": 2000, "first_hit_ms": first});
    let mut over = swing(300);
    over["over"] = 0.into();
    let hits = |spawn| {
        run(200, &[(0, "spawn", spawn), (0, "attack", swing(100)), (0, "attack", over.clone())]).millis("event")
    };
    assert_eq!(hits(json!({"clip": "Flat"})), [300.0, 2300.0]);
    assert_eq!(hits(json!({"unit": "units/u", "clip": "Flat"})), [100.0, 300.0, 2100.0, 2300.0]);
}

#[test]
fn an_overlay_plays_on_the_model_that_a_selection_of_the_same_instant_has_brought() {
    for (tick, at) in TICKS.into_iter().flat_map(|tick| [(tick, 0), (tick, 130)]) {
        let hand_of = |model: u16| (at + 100, "socket", json!({"name": "hand", "model": model}));
        let lines = run(
            tick,
            &[
                (0, "spawn", json!({"unit": "units/u", "graph": "g"})),
                (at, "select", json!({"key": "variant", "value": "twins"})),
                (at, "play", json!({"clip": "Up", "over": 0.0, "model": 2.0})),
                hand_of(0),
                hand_of(1),
                hand_of(2),
                (at + 100, "report", json!({})),
            ],
        );
        // The twins stand on the arm, at (0, 1, 0), and on the hand.
        lines.assert_sockets(&[[1.0, 1.0, 0.0], [1.0, 2.0, 0.0], [1.0, 3.0, 0.0]]);
        let last = lines.kind("report")[0]["layers"].as_array().unwrap().last().unwrap();
        assert_eq!(["model", "source", "over"].map(|key| last[key].clone()), [json!(2), json!("overlay"), json!(0)]);
    }
}

#[test]
fn a_faulty_overlay_is_refused() {
    for (name, keys, words) in [
        ("play", json!({"clip": "Up"}), "with `over` or `additive`"),
        ("stop", json!({}), "for an overlay, add `over` or `additive`"),
        ("play", json!({"animation": "wave", "over": 0}), "needs `clip`"),
        ("play", json!({"clip": "Up", "over": 0, "additive": 0}), "not both"),
        ("play", json!({"clip": "Up", "additive": 0}), "is not additive"),
        ("play", json!({"clip": "Up", "over": 0, "model": 3}), "`a` has 1 models"),
        ("play", json!({"clip": "Up", "over": 0, "mask": {"leg": 1}}), "`leg`"),
        ("play", json!({"clip": "Up", "over": 0, "once": false, "fade_out_ms": 5}), "plays once"),
    ] {
        assert_refused(&[(0, "spawn", json!({"unit": "units/u"})), (0, "walk", json!({})), (50, name, keys)], words);
    }
}
