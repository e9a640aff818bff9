//! Time scales, changes of driver, and when a tree's and a graph's commands act.

use super::*;

/// Has an actor of some kind hit 500 ms after `at`, and then every 1000 ms.
fn attack(spawn: &Value, at: u64) -> Vec<Written<'static>> {
    let (name, mut keys) = match ["tree", "graph", "clip"].map(|key| spawn.get(key).is_some()) {
        [true, ..] => ("set_anim", json!({"node": "swing"})),
        [_, true, _] => ("graph_attack", json!({"node": "Swing"})),
        [.., true] => ("attack", json!({"clip": "Swing"})),
        _ => ("attack", json!({"animation": "attack_melee"})),
    };
    (keys["repeat_ms"], keys["first_hit_ms"]) = (1000.into(), 500.into());
    let go = spawn.get("graph").map(|_| (at, "set", json!({"name": "Go", "value": true})));
    [(0, "spawn", spawn.clone()), (at, name, keys)].into_iter().chain(go).collect()
}

fn scale(at: u64, scale: f64) -> Written<'static> {
    (at, "set_time_scale", json!({"scale": scale}))
}

#[test]
fn a_freeze_of_700_ms_delays_every_later_hit_by_700_ms() {
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        assert_eq!(run(tick, &attack(spawn, 0)).millis("event"), [500.0, 1500.0, 2500.0, 3500.0], "{spawn}");
        let freeze = vec![scale(1234, 0.0), (1500, "report", json!({})), scale(1934, 1.0)];
        let lines = run(tick, &[attack(spawn, 0), freeze].concat());
        assert_eq!(lines.millis("event"), [500.0, 2200.0, 3200.0], "{spawn} {tick}");
        assert_eq!(lines.kind("report")[0]["time_scale"], 0.0);
    }
}

#[test]
fn an_attack_that_waits_for_its_tick_counts_its_hits_in_the_actors_own_time() {
    for spawn in kinds() {
        // 20 ms of the first 500 pass before the freeze.
        let frozen = run(200, &[attack(&spawn, 130), vec![scale(150, 0.0), scale(850, 1.0)]].concat());
        assert_eq!(frozen.millis("event"), [1330.0, 2330.0, 3330.0], "{spawn}");
        let slow = run(200, &[attack(&spawn, 130), vec![scale(0, 0.5)]].concat());
        assert_eq!(slow.millis("event"), [1130.0, 3130.0], "{spawn}");
    }
}

#[test]
fn a_graphs_command_waits_for_its_tick_unless_it_is_exact() {
    let commands = |exact: Value| {
        let mut keys = json!({"name": "Go", "value": true});
        keys.as_object_mut().unwrap().extend(exact.as_bool().map(|_| ("exact".into(), exact)));
        [(0, "spawn", json!({"graph": "g"})), (130, "set", keys), (130, "graph_state", json!({}))]
    };
    assert_eq!(run(200, &commands(Value::Null)).millis("state"), [0.0, 200.0]);
    assert_eq!(run(200, &commands(true.into())).millis("state"), [0.0, 130.0]);
    for exact in [Value::Null, false.into()] {
        // The exact question lets the earlier command act first, even one that would wait.
        let shop = shop(200, &commands(exact));
        shop.write("s.json", String::from_utf8(shop.read("s.json")).unwrap().replacen('{', "{\"exact\": true,", 1));
        let lines = Lines::of(&shop, "run b.throng s.json");
        assert_eq!((lines.millis("state"), lines.millis("graph_state")), (vec![0.0, 130.0], vec![130.0]));
        assert_eq!(lines.kind("graph_state")[0]["parameters"]["Go"], true);
    }
}

#[test]
fn an_exact_command_starts_a_trees_clip_at_its_very_time() {
    for (exact, phase) in [(false, 0.4), (true, 0.47)] {
        let set = (130, "set_anim", json!({"node": "swing", "blend_ms": 0, "exact": exact}));
        let lines =
            run(200, &[(0, "spawn", json!({"tree": "t"})), set, (600, "get_anim_time", json!({"node": "swing"}))]);
        assert_number(&lines.kind("get_anim_time")[0]["phase"], phase);
    }
}

#[test]
fn another_driver_fades_in_and_takes_commands_at_once_while_overlays_stay() {
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        let mut commands = vec![
            (0, "spawn", spawn.clone()),
            (0, "play", json!({"clip": "Slide", "over": 0, "mask": {"root": 1, "arm": 0}, "rate": 0, "start_ms": 250})),
            (1030, "set_driver", json!({"clip": "Down", "fade_ms": 400})),
            (1030, "play", json!({"clip": "Up"})),
            (1230, "report", json!({})),
            hand(1230),
            hand(1430),
        ];
        // A tree with no weights would have no clip to fade out.
        commands.extend(spawn.get("tree").map(|_| (0, "set_anim", json!({"node": "flat"}))));
        let lines = run(tick, &commands);
        let [half_way, up] = [45.0, 90.0].map(raised).map(|[x, y, z]| [x + 0.25, y, z]);
        lines.assert_sockets(&[half_way, up]);
        let layers = lines.kind("report")[0]["layers"].as_array().unwrap();
        let sources = Vec::from_iter(layers.iter().map(|layer| layer["source"].as_str().unwrap()));
        assert_eq!(sources, ["driver", "last_driver", "overlay"], "{spawn} {tick}");
    }
}

#[test]
fn a_unit_goes_from_its_states_to_a_graph_and_back() {
    let spawn = json!({"unit": "units/u"});
    let swing = json!({"animation": "attack_melee", "repeat_ms": 1000, "first_hit_ms": 70});
    let changes =
        vec![(1050, "set_driver", json!({"graph": "g"})), (2530, "set_driver", json!({})), (2530, "attack", swing)];
    let lines = run(200, &[attack(&spawn, 0), changes].concat());
    assert_eq!((lines.millis("event"), lines.millis("state")), (vec![500.0, 2600.0, 3600.0], vec![1050.0]));
    let to_graph = [(0, "spawn", spawn), (1050, "set_driver", json!({"graph": "g"})), (1060, "walk", json!({}))];
    assert_refused(&to_graph, "not for `a`, which has a graph");
}

#[test]
fn commands_after_the_end_may_rely_on_each_other() {
    let late = [(5000, "set_driver", json!({"graph": "g"})), (5000, "set_driver", json!({"clip": "Up"}))];
    let lines = run(
        200,
        &[&[(0, "spawn", json!({"unit": "units/u"}))], &late[..], &[(5000, "stop", json!({})), hand(4000)]].concat(),
    );
    lines.assert_sockets(&[raised(0.0)]);
}

#[test]
fn a_faulty_scale_or_driver_is_refused() {
    for (command, words) in [
        (scale(50, -1.0), "the time scale is -1"),
        ((50, "set_time_scale", json!({})), "missing field `scale`"),
        ((50, "set_driver", json!({"graph": "g", "tree": "t"})), "one driver"),
        ((50, "spawn", json!({"actor": "b", "unit": "units/u", "graph": "g", "clip": "Up"})), "one driver"),
        ((50, "spawn", json!({"actor": "b", "unit": "units/u", "model": "u.xml"})), "a spawn needs one of"),
        ((50, "spawn", json!({"actor": "b", "model": "sword.xml", "graph": "g"})), "baked for rig"),
        ((50, "set_anim", json!({"node": "flat", "exact": "yes"})), "exact: "),
    ] {
        assert_refused(&[(0, "spawn", json!({"tree": "t"})), command], words);
    }
}
