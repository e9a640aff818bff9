//! Units, plain actors and faulty files.

use crate::fixtures::*;
use crate::program::Workshop;
use serde_json::{Value, json};

fn run(shop: &Workshop, tick_ms: f64, until_ms: u64, commands: &Value) -> Vec<Value> {
    shop.write("s.json", json!({"tick_ms": tick_ms, "until_ms": until_ms, "commands": commands}).to_string());
    shop.output("run army.throng s.json").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn times(lines: &[Value], actor: &str, kind: &str) -> Vec<u64> {
    lines
        .iter()
        .filter(|line| line["actor"] == actor && line["kind"] == kind)
        .map(|line| line["time_us"].as_u64().unwrap())
        .collect()
}

#[test]
fn hits_are_printed_on_their_microseconds_up_to_the_last_instant_for_any_tick() {
    let shop = Workshop::new();
    let commands = json!([
        {"at_ms": 400, "actor": "a", "do": "attack", "animation": "attack_melee", "repeat_ms": 1000, "first_hit_ms": 600},
        {"at_ms": 0, "actor": "a", "do": "spawn", "unit": "units/rider", "seed": 1},
        {"at_ms": 33.3, "actor": "b", "do": "spawn", "unit": "units/archer"},
        {"at_ms": 1000, "actor": "b", "do": "attack", "repeat_ms": 700.5, "first_hit_ms": 0},
        {"at_ms": 2401, "actor": "b", "do": "die"},
        {"at_ms": 5000, "actor": "b", "do": "attack", "first_hit_ms": 0},
    ]);
    let lines = run(&shop, 200.0, 5000, &commands);
    assert_eq!(times(&lines, "a", "event"), [1_000_000, 2_000_000, 3_000_000, 4_000_000, 5_000_000]);
    assert_eq!(times(&lines, "b", "event"), [1_000_000, 1_700_500, 2_401_000, 5_000_000]);
    assert!(lines.iter().any(|line| line["kind"] == "end" && line["name"] == "death"));
    assert!(
        lines
            .iter()
            .filter(|line| line["actor"] == "b" && line["kind"] == "event")
            .all(|line| line["projectile"].is_string())
    );
    for tick in [1.0, 16.7, 333.0, 9000.0] {
        assert_eq!(run(&shop, tick, 5000, &commands), lines);
    }
}

#[test]
fn a_units_commands_and_questions_work() {
    let lines = run(
        &Workshop::new(),
        200.0,
        9000,
        &json!([
            {"at_ms": 0, "actor": "w", "do": "spawn", "unit": "units/woodcutter", "seed": 3.0, "desync": false},
            {"at_ms": 0, "actor": "w", "do": "play", "animation": "Gather_Tree", "rate": 2},
            {"at_ms": 3000, "actor": "w", "do": "walk", "fade_ms": 0},
            {"at_ms": 3100, "actor": "w", "do": "report"},
            {"at_ms": 3200, "actor": "w", "do": "select", "key": "variant", "value": "carry_wood"},
            {"at_ms": 3200, "actor": "w", "do": "report"},
            {"at_ms": 4000, "actor": "w", "do": "attack", "first_hit_ms": 100, "repeat_ms": 1000},
            {"at_ms": 4050, "actor": "w", "do": "set_repeat", "repeat_ms": 500},
            {"at_ms": 4100, "actor": "w", "do": "launch_point"},
            {"at_ms": 5000, "actor": "w", "do": "idle"},
            {"at_ms": 6000, "actor": "w", "do": "despawn"},
            {"at_ms": 7000, "actor": "w", "do": "spawn", "unit": "units/archer"},
        ]),
    );
    assert!(times(&lines, "w", "note").len() >= 2 && !times(&lines, "w", "sound").is_empty());
    assert!(times(&lines, "w", "event").ends_with(&[4_100_000, 4_600_000]));
    assert_eq!(times(&lines, "w", "launch_point"), [4_100_000]);
    let reports: Vec<_> = lines.iter().filter(|line| line["kind"] == "report").collect();
    assert_ne!(reports[0]["models"], reports[1]["models"]);
    assert!(reports[0]["layers"][0]["clip"].as_str().unwrap().ends_with("#Walk"));
}

#[test]
fn a_plain_actors_commands_and_questions_work() {
    let shop = Workshop::new();
    shop.write("stick.glb", stick());
    shop.output("bake stick.glb --no-root-motion -o army.throng");
    let lines = run(
        &shop,
        200.0,
        3000,
        &json!([
            {"at_ms": 0, "actor": "p", "do": "spawn", "clip": "Slide"},
            {"at_ms": 0, "actor": "p", "do": "play", "clip": "Up", "over": 0, "mask": {"arm": 1}},
            {"at_ms": 100, "actor": "p", "do": "seek", "time_ms": 500},
            {"at_ms": 100, "actor": "p", "do": "set_rate", "rate": -2},
            {"at_ms": 200, "actor": "p", "do": "socket", "name": "hand"},
            {"at_ms": 300, "actor": "p", "do": "stop", "over": 0},
            {"at_ms": 300, "actor": "p", "do": "cross_fade", "clip": "Other", "once": true, "start_ms": 400, "fade_ms": 200},
            {"at_ms": 400, "actor": "p", "do": "report"},
            {"at_ms": 1000, "actor": "p", "do": "attack", "clip": "Long", "hit_ms": 500, "repeat_ms": 800, "first_hit_ms": 100},
            {"at_ms": 1000, "actor": "p", "do": "blend", "clip": "Up", "weight": 0.5},
        ]),
    );
    [0.3, 2.0, 0.0]
        .into_iter()
        .enumerate()
        .for_each(|(axis, expected)| assert_near(lines[0]["position"][axis].as_f64().unwrap(), expected, 2e-3));
    assert_eq!([&lines[1]["layers"][1]["weight"], &lines[1]["layers"][1]["phase"]], [0.5, 0.5]);
    assert_eq!(times(&lines, "p", "end"), [900_000]);
    assert_eq!(times(&lines, "p", "event"), [1_100_000, 1_900_000, 2_700_000]);
}

#[test]
fn a_question_just_before_a_despawn_is_answered_for_any_tick() {
    let shop = Workshop::new();
    let commands = json!([
        {"at_ms": 0, "actor": "a", "do": "spawn", "unit": "units/archer"},
        {"at_ms": 400, "actor": "a", "do": "walk"},
        {"at_ms": 400, "actor": "a", "do": "report"},
        {"at_ms": 400, "actor": "a", "do": "root_motion"},
        {"at_ms": 400, "actor": "a", "do": "despawn"},
    ]);
    let in_mid_tick = run(&shop, 300.0, 1000, &commands);
    assert_eq!([times(&in_mid_tick, "a", "report"), times(&in_mid_tick, "a", "root_motion")], [[400_000]; 2]);
    assert_eq!(in_mid_tick[0]["models"][0]["name"], "units/archer.xml");
    assert_eq!(run(&shop, 200.0, 1000, &commands), in_mid_tick);
    assert_eq!(run(&shop, 200.0, 400, &commands), in_mid_tick);
}

#[test]
fn a_scenario_as_windows_saves_it_gives_the_same_lines() {
    let shop = Workshop::new();
    let text = "{\"until_ms\": 2000,\r\n\"commands\": [{\"at_ms\": 0, \"actor\": \"Æsc\", \"do\": \"spawn\", \"unit\": \"units/archer\"},\r\n\
                {\"at_ms\": 0, \"actor\": \"Æsc\", \"do\": \"attack\"}]}\r\n";
    shop.write("clean.json", text.replace('\r', ""));
    shop.write("bom.json", format!("\u{feff}{text}"));
    shop.write("wide.json", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let [clean, bom, wide] = ["clean", "bom", "wide"].map(|name| shop.output(&format!("run army.throng {name}.json")));
    assert!(clean.contains("Æsc") && bom == clean && wide == clean);
}

#[test]
fn a_faulty_command_is_refused_with_its_line_before_anything_is_printed() {
    let shop = Workshop::new();
    for (command, words) in [
        (r#""actor": "a", "do": "dance""#, "there is no command `dance`; the nearest is"),
        (r#""actor": "a", "do": "walk", "sped": 1"#, "unknown field `sped`"),
        (r#""actor": "a", "do": "walk", "speed": "fast""#, "walk.speed"),
        (r#""actor": "a", "do": "walk", "speed": -1"#, "the speed is -1"),
        (r#""actor": "b", "do": "idle""#, "no actor `b`"),
        (r#""actor": "a", "do": "spawn", "unit": "units/archer""#, "already an actor `a`"),
        (r#""actor": "c", "do": "spawn", "unit": "units/archr""#, "`units/archer`"),
        (r#""actor": "a", "do": "attack", "repeat_ms": 0"#, "1 ms at least"),
        (r#""actor": "a", "do": "attack", "first_hit_ms": -5"#, "first_hit_ms"),
        (r#""actor": "a", "do": "attack", "animation": "atack_ranged""#, "`attack_ranged`"),
        (r#""actor": "a", "do": "seek", "time_ms": 5"#, "not for `a`, which is a unit"),
        (r#""actor": "a", "do": "cross_fade", "animation": "run""#, "`cross_fade` is for plain actors"),
        (r#""actor": "a", "do": "walk", "speed": 1, "speed": 2"#, "`speed` is given twice"),
        (r#""actor": "a", "do": "play", "mask": {"arm": 1, "arm": 0}"#, "`arm` is given twice"),
        (r#""actor": "a", "do": "walk", "speed": 1e600"#, "number out of range"),
        (r#""actor": "a", "do": "attack", "marker": "event", "hit_ms": 5"#, "not both"),
    ] {
        let start = r#"{"at_ms": 0, "actor": "a", "do": "spawn", "unit": "units/archer"}, {"at_ms": 0, "actor": "a", "do": "attack"}"#;
        shop.write(
            "s.json",
            format!("{{\"until_ms\": 9000, \"commands\": [\n{start},\n{{\"at_ms\": 8000, {command}}}]}}"),
        );
        shop.refuses("run army.throng s.json", 1, "s.json:3: command 3: ");
        shop.refuses("run army.throng s.json", 1, words);
    }
    for (text, words) in [
        ("{\n\"until_ms\": 1,,", "s.json:2: it is not valid JSON"),
        (r#"{"tick_ms": 0, "until_ms": 1, "commands": []}"#, "tick_ms"),
        (r#"{"until_ms": "5", "commands": []}"#, "s.json:1: until_ms: "),
        (r#"{"until_ms": 1, "commands": [{"at_ms": 0,}]}"#, "trailing comma"),
        ("[200, 1000, [], 0]", "s.json:1: a scenario is an object"),
    ] {
        shop.write("s.json", text);
        shop.refuses("run army.throng s.json", 1, words);
    }
}
