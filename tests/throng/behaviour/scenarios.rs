//! Trees and soldiers in `throng run`.

use super::BYTES;
use crate::manual::blocks;
use crate::program::Workshop;
use serde_json::{Value, json};

fn shop() -> Workshop {
    let shop = Workshop(tempfile::tempdir().unwrap());
    shop.write("b.throng", &*BYTES);
    shop
}

/// Each command is its time, its name and its keys, and is for the soldier `a` unless those say otherwise.
fn write(shop: &Workshop, commands: &[(u64, &str, Value)]) {
    let spawn = [(0, "spawn", json!({"tree": "soldier"}))];
    let commands = spawn.iter().chain(commands).map(|(at, name, keys)| {
        let mut command = json!({"at_ms": at, "actor": "a", "do": name});
        command.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        command
    });
    shop.write(
        "s.json",
        json!({"tick_ms": 100, "until_ms": 2000, "commands": commands.collect::<Value>()}).to_string(),
    );
}

fn lines(shop: &Workshop) -> Vec<Value> {
    shop.output("run b.throng s.json").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn run(commands: &[(u64, &str, Value)]) -> Vec<Value> {
    let shop = shop();
    write(&shop, commands);
    lines(&shop)
}

fn of_kind<'a>(lines: &'a [Value], kind: &str) -> Vec<&'a Value> {
    lines.iter().filter(|line| line["kind"] == kind).collect()
}

/// The lines of some kinds, as in `note:footstep@200`.
fn trace(lines: &[Value], kinds: &str) -> String {
    let lines = lines.iter().filter(|line| kinds.split(' ').any(|kind| line["kind"] == kind)).map(|line| {
        let words: Vec<_> = ["kind", "name", "value"].iter().filter_map(|key| line[key].as_str()).collect();
        format!("{}@{}", words.join(":"), line["time_us"].as_u64().unwrap() / 1000)
    });
    lines.collect::<Vec<_>>().join(" ")
}

/// Null if the node holds no state.
fn live<'a>(weights: &'a Value, name: &str) -> &'a Value {
    weights["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap_or(&Value::Null)
}

#[test]
fn each_of_the_set_family_has_the_options_of_its_name() {
    let (mut commands, mut names) = (Vec::new(), Vec::new());
    for options in 0..24 {
        let word = |words: &[&'static str], every: usize| words[options / every % words.len()];
        let (flagged, knob) = (word(&["", "_flagged"], 1), word(&["", "_knob", "_knob_all"], 8));
        names.push(format!("set{flagged}_anim{knob}{}{}", word(&["", "_limited"], 2), word(&["", "_restart"], 4)));
    }
    for name in &names {
        let mut keys = json!({"actor": name, "node": "walk_stand", "weight": 3, "blend_ms": 0, "rate": 0.5});
        for (_, key, value) in
            [("flagged", "flag", "f"), ("all", "top", "body")].into_iter().filter(|key| name.contains(key.0))
        {
            keys[key] = value.into();
        }
        let cut = |node| (0, "set_anim", json!({"actor": name, "node": node, "blend_ms": 0}));
        commands.extend([(0, "spawn", json!({"actor": name, "tree": "soldier"})), cut("walk_crouch"), cut("crawl")]);
        commands.push((200, "set_anim_limited", json!({"actor": name, "node": "gaze_ahead", "weight": 0})));
        commands.extend([(200, &**name, keys), (200, "weights", json!({"actor": name}))]);
    }
    let lines = run(&commands);
    for (name, weights) in names.iter().zip(of_kind(&lines, "weights")) {
        let (leaf, is_out) = (live(weights, "walk_stand"), |node| live(weights, node)["goal"] == 0.0);
        assert_eq!((&leaf["weight"], &leaf["rate"]), (&json!(3.0), &json!(0.5)), "{name}");
        let seen =
            [leaf["flag"] == "f", is_out("walk_crouch"), is_out("lying"), is_out("gaze_ahead"), leaf["phase"] == 0.0];
        assert_eq!(seen, ["flagged", "knob", "all", "limited", "restart"].map(|word| name.contains(word)), "{name}");
    }
    assert_eq!(of_kind(&lines, "weights").len(), 24);
}

#[test]
fn notes_hits_and_questions_are_printed() {
    let lines = run(&[
        (0, "set_3_flagged_anim_knobs", json!({"flag": "r", "nodes": ["crawl", "arms_reload", "face_calm"]})),
        (250, "get_anim_time", json!({"node": "ARMS_RELOAD"})),
        (300, "clear_anim", json!({"node": "arms", "blend_ms": 100})),
        (300, "get_anim_length", json!({"node": "dive"})),
        (300, "anim_has_notetrack", json!({"node": "dive", "note": "bodyfall large"})),
        (300, "get_move_delta", json!({"node": "crawl", "from": 0.25})),
        (300, "get_angle_delta", json!({"node": "crawl"})),
        (500, "set_anim", json!({"node": "dive", "repeat_ms": 500, "first_hit_ms": 150, "marker": "bodyfall large"})),
        (700, "set_anim_repeat", json!({"repeat_ms": 700})),
    ]);
    assert_eq!(trace(&lines, "note end event"), "note:clip out@100 note:footstep@200 event@650 event@1150 event@1850");
    assert_eq!(lines[0]["flag"], "r");
    for (kind, key, value) in [
        ("get_anim_time", "phase", json!(0.75)),
        ("get_anim_length", "length_ms", json!(400)),
        ("anim_has_notetrack", "value", json!(true)),
        ("get_move_delta", "translation", json!([0.0, 0.0, 1.5])),
        ("get_angle_delta", "turn_degrees", json!(0.0)),
    ] {
        assert_eq!(of_kind(&lines, kind)[0][key], value);
    }
}

#[test]
fn the_controllers_and_modes_show_in_the_weights() {
    let lines = run(&[
        (0, "set_placement", json!({"position": [1, 0, 0], "turn_degrees": 90})),
        (0, "set_look_at_anim_nodes", json!({"straight": "gaze_ahead", "left": "gaze_left", "right": "gaze_right"})),
        (0, "set_look_at_yaw_limits", json!({"max": 60, "limit": 30})),
        (0, "set_look_at", json!({"position": [1, 0, 5], "speed": 1000})),
        (
            0,
            "set_prone_anim_nodes",
            json!({"min": -45, "max": 40, "down": "legs_lowered", "straight": "legs_level", "up": "legs_raised"}),
        ),
        (0, "enter_prone", json!({"time_ms": 1000})),
        (0, "set_ground_bend", json!({"bend": 10})),
        (0, "update_prone", json!({"up": "legs_raised_pose", "down": "legs_lowered_pose", "weight": 2})),
        (0, "set_turret_anim", json!({"node": "gunner_hold", "step": 20})),
        (0, "aim_turret", json!({"yaw": 5, "pitch": 0})),
        (0, "anim_mode", json!({"mode": "angle deltas"})),
        (0, "traverse_mode", json!({"mode": "noclip"})),
        (0, "orient_mode", json!({"mode": "face point", "point": [0, 0, 0]})),
        (500, "weights", json!({})),
        (500, "stop_look_at", json!({})),
        (500, "exit_prone", json!({"time_ms": 0})),
        (500, "stop_turret_anim", json!({})),
        (500, "orient_mode", json!({"mode": "face enemy or motion"})),
        (
            500,
            "start_scripted_anim",
            json!({"flag": "s", "node": "crawl", "anchor": {"position": [5, 0, 0], "turn_degrees": 90}, "mode": "deathplant"}),
        ),
        (1000, "weights", json!({})),
    ]);
    let [first, second] = of_kind(&lines, "weights")[..] else { panic!("{lines:?}") };
    let goals = ["gaze_right", "legs_raised", "legs_raised_pose", "gunner_hold_flat_left"]
        .map(|name| live(first, name)["goal"].clone());
    assert_eq!(goals, [0.25, 0.25, 2.0, 0.25]);
    let keys =
        ["look_angle", "prone_fraction", "anim_mode", "traverse_mode", "orient_mode", "orient_angle", "scripted"];
    let [before, after] = [first, second].map(|line| keys.iter().map(|key| line[key].clone()).collect::<Value>());
    assert_eq!(before, json!([-30.0, 0.5, "angle_deltas", "noclip", "face angle", -90.0, null]));
    assert_eq!(after, json!([0.0, 0.0, "angle_deltas", "noclip", "face enemy or motion", null, "deathplant"]));
    crate::fixtures::assert_near(second["placement"]["position"][0].as_f64().unwrap(), 6.0, 1e-4);
    crate::fixtures::assert_near(second["placement"]["turn_degrees"].as_f64().unwrap(), 90.0, 1e-3);
    assert!(live(second, "gunner_hold_flat_left").is_null());
}

#[test]
fn a_tree_is_given_shared_and_taken_away() {
    let of_gun = |at, name, tree: Option<&str>| {
        (at, name, tree.map_or(json!({"actor": "gun"}), |tree| json!({"actor": "gun", "tree": tree})))
    };
    let commands = [
        (0, "spawn", json!({"actor": "gun", "rig": "man.glb"})),
        of_gun(0, "use_anim_tree", Some("small")),
        of_gun(100, "stop_use_anim_tree", None),
        of_gun(200, "acquire_tree", Some("turret")),
        (300, "man_turret", json!({"gun": "gun", "tree": "turret"})),
        of_gun(400, "release_tree", None),
        (500, "leave_turret", json!({})),
        (600, "man_turret", json!({"gun": "gun", "tree": "turret"})),
        (700, "killanimscript", json!({})),
    ];
    let lines =
        run(&Vec::from_iter(commands.into_iter().chain((0..8).map(|tick| of_gun(100 * tick, "weights", None)))));
    let seen = of_kind(&lines, "weights").into_iter().map(|line| json!([line["tree"], line["users"]]));
    let (none, one) = (json!([null, null]), json!(["turret", 1]));
    assert_eq!(seen.collect::<Value>(), json!([["small", 0], none, one, ["turret", 2], one, none, one, none]));
}

#[test]
fn a_soldier_prints_his_effects_his_waits_and_his_variables() {
    let lines = run(&[
        (0, "add_soldier", json!({"seed": 3, "nodes": {"kneel_down": "dive"}})),
        (0, "set_variables", json!({"ground": "mud", "has_enemy": true, "desired_pose": "stand", "pose": "back"})),
        (0, "update_anim_pose", json!({})),
        (0, "pick_behaviour", json!({"name": "stop"})),
        (0, "initialize", json!({"name": "stop"})),
        (0, "set_pose_movement", json!({"pose": "crouch"})),
        (400, "set_flagged_anim", json!({"flag": "r", "node": "arms_reload"})),
        (400, "do_note_tracks", json!({"flag": "r"})),
        (800, "set_flagged_anim", json!({"flag": "w", "node": "walk_stand", "rate": 4})),
        (800, "do_note_tracks_forever", json!({"flag": "w", "kill": "halt"})),
        (1300, "notify", json!({"signal": "halt"})),
        (1300, "put_gun", json!({"hand": "left"})),
        (1300, "finish_look_at", json!({"eyes": "face_calm"})),
        (1300, "track_script_state", json!({"label": "kneeling"})),
        (1300, "variables", json!({})),
        (1400, "weights", json!({})),
        (1900, "pick_behaviour", json!({"name": "run"})),
    ]);
    let expected = "effect:move_gun:right@0 effect:sound:bodyfall_mud_large@300 arrived@400 custom_note:clip out@500 \
        effect:sound:step_run_mud@600 effect:refill@700 note_tracks_done:end@800 effect:sound:step_run_mud@925 \
        effect:sound:step_run_mud@1175 effect:move_gun:left@1300 effect:killanimscript:stop@1900";
    assert_eq!(trace(&lines, "effect arrived custom_note note_tracks_done"), expected);
    let own = of_kind(&lines, "variables")[0];
    assert_eq!(
        [&own["pose"], &own["script"], &own["gun_hand"], &own["tracked"]["reason"]],
        ["crouch", "stop", "left", "code"]
    );
    assert!((10_000..=16_000).contains(&own["combat_end_ms"].as_u64().unwrap()));
    assert_eq!(live(of_kind(&lines, "weights")[0], "face_calm")["goal"], 1.0);
    assert_eq!(of_kind(&lines, "note")[0]["flag"], "pose_movement");
}

#[test]
fn a_faulty_command_is_refused_with_its_cause() {
    let shop = shop();
    for (name, keys, words) in [
        ("set_anim", json!({"node": "craul"}), "command 2: tree `soldier` has no node `craul`; the nearest is `crawl`"),
        ("set_anim", json!({"node": "crawl", "flag": "f"}), "`flag` is for the commands that start with"),
        ("set_flagged_anim", json!({"node": "crawl"}), "it needs `flag`"),
        ("set_anim_knob_all", json!({"node": "crawl"}), "it needs `top`"),
        ("get_anim_time", json!({"node": "body"}), "plain group"),
        ("orient_mode", json!({"mode": "face angle"}), "`face angle` needs the key `angle`"),
        ("set_pose_movement", json!({"pose": "sit"}), "`sit` must be one of `stand`, `crouch`"),
        ("set_pose_movement", json!({"pose": "back"}), "command 2: no way leads to `back`"),
        ("initialize", json!({"name": "x".repeat(33)}), "it may have 32 bytes"),
        ("man_turret", json!({"gun": "b", "tree": "turret"}), "there is no actor `b`"),
    ] {
        write(&shop, &[(100, name, keys)]);
        shop.refuses("run b.throng s.json", 1, words);
    }
}

#[test]
fn the_manuals_scenario_runs() {
    let shop = shop();
    shop.write("s.json", blocks(include_str!("../../../docs/behaviours.md"), "json").next().unwrap());
    assert_eq!(trace(&lines(&shop), "arrived note_tracks_done"), "arrived@400 note_tracks_done:end@1400");
}

#[test]
fn an_attacks_hits_count_from_its_command_even_between_two_ticks() {
    let attack = json!({"node": "toss_grenade", "repeat_ms": 1000, "first_hit_ms": 600, "hit_ms": 300});
    assert_eq!(trace(&run(&[(50, "set_anim", attack)]), "event"), "event@650 event@1650");
}

#[test]
fn a_fault_is_told_in_the_scenarios_own_words() {
    for (command, keys, words) in [
        ("enter_prone", json!({"time_ms": 1}), "`set_prone_anim_nodes`"),
        ("set_look_at", json!({"position": [0, 0, 1]}), "`set_look_at_anim_nodes`"),
        ("idle", json!({}), "not for `a`, which has an anim tree"),
        ("attack", json!({"repeat_ms": 500}), "not for `a`, which has an anim tree"),
    ] {
        let shop = shop();
        write(&shop, &[(0, command, keys)]);
        shop.refuses("run b.throng s.json", 1, words);
    }
}

#[test]
fn an_actor_that_has_left_its_tree_has_its_masks_and_keys_checked() {
    for (keys, words) in [
        (json!({"clip": "crawl", "mask": {"tail": 1}}), "`tail`"),
        (json!({"clip": "crawl", "animation": "walk"}), "`animation` is for units"),
    ] {
        let shop = shop();
        write(&shop, &[(0, "stop_use_anim_tree", json!({})), (0, "play", keys)]);
        shop.refuses("run b.throng s.json", 1, words);
    }
}
