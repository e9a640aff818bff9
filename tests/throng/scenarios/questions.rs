//! Joints, curves, morph weights, and what a unit has.

use super::*;

#[test]
fn joints_are_given_in_each_space_and_of_each_model() {
    let ask = |space: &str| (100, "joints", json!({"names": ["hand"], "space": space, "model": 2}));
    let lines = run(
        200,
        &[
            (0, "spawn", json!({"unit": "units/u", "variants": ["twins"]})),
            (0, "play", json!({"clip": "Up", "model": 2})),
            ask("local"),
            ask("model"),
            ask("actor"),
            (100, "joints", json!({})),
        ],
    );
    let answers = lines.kind("joints");
    // That twin stands on the unit's hand, with its arm up.
    for (line, expected) in [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 3.0, 0.0]].into_iter().enumerate() {
        assert_at(&answers[line]["joints"][0], expected);
    }
    let all = answers[3]["joints"].as_array().unwrap();
    assert_eq!((all.len(), &answers[3]["model"]), (3, &json!(0)));
    for (name, expected) in [("root", [0.0; 3]), ("arm", [0.0, 1.0, 0.0]), ("hand", raised(0.0))] {
        assert_at(all.iter().find(|joint| joint["name"] == name).unwrap(), expected);
    }
}

#[test]
fn a_curve_is_blended_with_its_clips_weight_on_every_kind_of_actor() {
    for spawn in kinds() {
        let ask = |at| (at, "curve", json!({"name": "glow"}));
        let slide = |at, weight: f64| (at, "blend", json!({"clip": "Slide", "over": 0, "weight": weight}));
        let lines = run(200, &[(0, "spawn", spawn), ask(50), slide(100, 1.0), ask(350), slide(600, 0.25), ask(600)]);
        for (line, expected) in [0.0, 2.0, 1.0].into_iter().enumerate() {
            assert_number(&lines.kind("curve")[line]["value"], expected);
        }
    }
}

#[test]
fn morph_weights_follow_the_curve_of_their_name() {
    let keys = [(Position::Phase(0.0), 0.25)];
    let baker =
        Baker::new().input_files("", [("model.glb", &include_bytes!("../../data/art/morph-default/model.glb")[..])]);
    let ask = |at| (at, "morph_weights", json!({}));
    let shop = shop(
        200,
        &[(0, "spawn", json!({"rig": "model.glb"})), ask(0), (100, "play", json!({"clip": "Wave"})), ask(100)],
    );
    shop.write("b.throng", baker.clip("Wave", ClipSettings::new().curve("Body#0", keys)).bake().unwrap().bytes());
    let lines = Lines::of(&shop, "run b.throng s.json");
    // The file gives its one target a default weight of 1.
    let expected = [1.0, 0.25].map(|weight| json!([{"model": 0, "name": "Body#0", "weight": weight}]));
    assert_eq!(Vec::from_iter(lines.kind("morph_weights").iter().map(|line| line["weights"].clone())), expected);
}

#[test]
fn a_unit_tells_which_states_and_variants_it_has() {
    let has = |at, what, name| (at, what, json!({"name": name}));
    let lines = run(
        200,
        &[
            (0, "spawn", json!({"unit": "units/u"})),
            has(10, "has_state", "Wave"),
            has(10, "has_state", "fall"),
            has(10, "has_state", "unheard_of"),
            has(10, "has_variant", "armed"),
            has(10, "has_variant", "spare"),
            (20, "add_prop", json!({"prop": "flag.xml", "point": "hand"})),
            has(20, "has_state", "fall"),
            (30, "despawn", json!({})),
        ],
    );
    let values = Value::from_iter(lines.0.iter().map(|line| line["value"].clone()));
    assert_eq!(values, json!([true, false, false, true, false, true]));
}

#[test]
fn a_state_or_variant_that_a_unit_lacks_gives_one_warning() {
    let commands = [
        (0, "spawn", json!({"unit": "units/u", "variants": ["armed"]})),
        (0, "play", json!({"animation": "fall"})),
        (100, "play", json!({"animation": "fall"})),
        (200, "select", json!({"key": "variant", "value": "spare"})),
        (300, "select", json!({"key": "variant", "value": "twins"})),
        (400, "walk", json!({})),
        (500, "walk", json!({"speed": 4})),
        (600, "die", json!({})),
    ];
    let (status, _, errors) = shop(200, &commands).run("run b.throng s.json");
    let expected = [
        "warning: s.json:2: command 2: `a` has no animation for the state `fall`, so it plays `idle`",
        "warning: s.json:4: command 4: `a` has no variant `spare`, so nothing changes",
        "warning: s.json:7: command 7: `a` has no animation for the state `run`, so it plays `idle`",
        "warning: s.json:8: command 8: `a` has no animation for the state `death`, so it plays `idle`",
    ];
    assert_eq!((status, Vec::from_iter(errors.lines())), (Some(0), expected.into()));
}

#[test]
fn a_faulty_question_is_refused() {
    for (name, keys, words) in [
        ("curve", json!({"name": "glwo"}), "`glow`"),
        ("curve", json!({"name": "glow", "model": 9}), "`a` has 1 models"),
        ("joints", json!({"names": ["hnd"]}), "`hand`"),
        ("joints", json!({"space": "world"}), "`actor`"),
        ("joints", json!({"model": 1}), "no such model"),
        ("morph_weights", json!({"model": 1}), "`a` has 1 models"),
        ("aim_angles", json!({}), "it needs `joint`"),
    ] {
        assert_refused(&[(0, "spawn", json!({"graph": "g"})), (3050, name, keys)], words);
    }
}
