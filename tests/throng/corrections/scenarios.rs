//! Corrections in `throng run`.

use crate::fixtures::assert_near;
use crate::program::Workshop;
use serde_json::{Value, json};

fn write(shop: &Workshop, commands: &[(u64, Value)]) {
    let spawn = (0, json!({"do": "spawn", "unit": "units/swordsman"}));
    let whole = |(at, mut command): (u64, Value)| {
        (command["at_ms"], command["actor"]) = (at.into(), "a".into());
        command
    };
    let commands: Vec<_> = [spawn].iter().chain(commands).cloned().map(whole).collect();
    shop.write("s.json", json!({"tick_ms": 100, "until_ms": 600, "commands": commands}).to_string());
}

#[test]
fn every_correction_is_a_scenario_command() {
    let (shop, place) = (Workshop::new(), |x: f32, y: f32| [1., 0., 0., x, 0., 1., 0., y, 0., 0., 1., 0.]);
    let ask = |name: &str| json!({"do": "corrected_joint", "name": name});
    let legs = [["thigh_L", "shin_L", "foot_L"], ["thigh_R", "shin_R", "foot_R"]];
    write(
        &shop,
        &[
            (0, json!({"do": "reach", "joints": ["arm_R", "forearm_R", "hand_R"], "target": [-0.2, 1.3, 0.3]})),
            (0, json!({"do": "look_at", "joint": "head", "facing": [0, 0, 1], "target": [1000, 0, 0], "clamp": 0})),
            (0, json!({"do": "ground_feet", "hips": "pelvis", "legs": legs, "max_step_up": 0.2})),
            (0, json!({"do": "override", "joint": "cape", "space": "model", "matrix": place(0.0, 4.0)})),
            (100, json!({"do": "set_ground", "heights": [0.3, null]})),
            (100, ask("hand_R")),
            (100, ask("head")),
            (100, ask("foot_L")),
            (100, ask("cape")),
            (100, json!({"do": "stop_correcting"})),
            (100, json!({"do": "ragdoll", "parts": ["head", "pelvis"], "muscle_strength": 2})),
            (200, json!({"do": "handover", "world": place(10.0, 0.0)})),
            (200, json!({"do": "set_ragdoll_pose", "parts": [place(5.0, 0.0), place(5.0, 0.5)]})),
            (300, ask("head")),
        ],
    );
    let output = shop.output("run army.throng s.json");
    let lines: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0]["probes"].as_array().unwrap().len(), 2);
    let numbers = [(1, "/position/2", 0.3), (2, "/matrix/2", 1.0), (3, "/position/1", 0.28), (4, "/position/1", 4.0)];
    let later =
        [(5, "/muscle_strength", 2.0), (5, "/parts/1/parent", 0.0), (6, "/position/0", 5.0), (6, "/position/1", 0.5)];
    for (line, key, expected) in [numbers, later].concat() {
        assert_near(lines[line].pointer(key).unwrap().as_f64().unwrap(), expected, 0.005);
    }
    assert_near(lines[5]["parts"][0]["matrix"][3].as_f64().unwrap(), 10.0, 0.1);

    for (command, words) in [
        (json!({"do": "ground_feet"}), "not baked as a humanoid"),
        (json!({"do": "look_at", "target": [0, 0, 0], "joint": "head"}), "give both"),
        (json!({"do": "set_ground", "heights": [0, 0]}), "ask for no ground"),
        (json!({"do": "ragdoll", "parts": ["pelvis"], "model": 99}), "no such model"),
    ] {
        write(&shop, &[(100, command)]);
        shop.refuses("run army.throng s.json", 1, words);
    }
}
