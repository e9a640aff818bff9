//! Hosts, aims, props, meshes and more banks.

use super::*;

fn moved(x: f64, y: f64, z: f64) -> Value {
    json!([1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z])
}

fn report(at: u64) -> Written<'static> {
    (at, "report", json!({}))
}

/// One key of each of a report's models.
fn of_models(report: &Value, key: &str) -> Value {
    report["models"].as_array().unwrap().iter().map(|model| model[key].clone()).collect()
}

#[test]
fn an_attached_actor_follows_its_host_until_it_is_detached_or_the_host_goes() {
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        let attach =
            |at| (at, "attach", json!({"to": "h", "point": "hand", "model": 0, "matrix": moved(2.0, 0.0, 3.0)}));
        let lines = run(
            tick,
            &[
                (0, "spawn", spawn.clone()),
                (0, "spawn", json!({"actor": "h", "unit": "units/u"})),
                attach(200),
                hand(200),
                report(200),
                (400, "play", json!({"actor": "h", "clip": "Up", "over": 0})),
                hand(400),
                (530, "detach", json!({})),
                hand(530),
                (600, "attach", json!({"to": "h", "matrix": moved(0.0, 0.0, 7.0)})),
                hand(610),
                (730, "despawn", json!({"actor": "h"})),
                hand(740),
                report(740),
            ],
        );
        // In its host's hand, its own is at (3, 1, 3). That hand is at (1, 1, 0), and then at (0, 2, 0) and turned 90° about Z.
        lines.assert_sockets(&[[4.0, 2.0, 3.0], [-1.0, 5.0, 3.0], raised(0.0), [1.0, 1.0, 7.0], raised(0.0)]);
        assert_eq!(Value::from_iter(lines.kind("report").iter().map(|line| line["host"].clone())), json!(["h", null]));
    }
}

#[test]
fn a_cycle_of_hosts_is_refused_at_any_time_and_a_swap_is_not() {
    for [first, second] in [[0, 0], [30, 30], [30, 70], [30, 200], [200, 200]] {
        let start = [
            (0, "spawn", json!({"clip": "Flat"})),
            (0, "spawn", json!({"actor": "b", "graph": "g"})),
            (first, "attach", json!({"to": "b", "point": "hand"})),
        ];
        let back = (second, "attach", json!({"actor": "b", "to": "a", "point": "arm"}));
        assert_refused(&[&start[..], std::slice::from_ref(&back)].concat(), "`b` cannot be attached to `a`");
        let swap = [(second, "detach", json!({})), back, (second, "socket", json!({"actor": "b", "name": "hand"}))];
        run(200, &[start, swap].concat()).assert_sockets(&[[1.0, 2.0, 0.0]]);
    }
}

#[test]
fn an_aim_turns_a_joint_within_its_limits_and_at_its_speed() {
    let commands = [
        // The stick faces +Z, so its left is +X and a yaw takes its arm towards −Z.
        (200, "aim", json!({"joint": "arm", "yaw_degrees": 90})),
        hand(200),
        (
            330,
            "aim",
            json!({"joint": "arm", "yaw_degrees": -80, "yaw_limits_degrees": [-30, 120], "degrees_per_second": 60}),
        ),
        hand(830),
        (830, "aim_angles", json!({"joint": "arm"})),
        hand(3000),
        (3100, "aim", json!({"joint": "arm"})),
        (3100, "aim", json!({"joint": "root", "model": 0, "towards": [0, 5, 0], "pitch_limits_degrees": [0, 30]})),
        hand(3100),
        (3200, "aim", json!({"joint": "arm", "towards": [1, 0, 0], "resting_yaw_degrees": 70})),
        (3200, "aim_angles", json!({"joint": "arm"})),
    ];
    let half_root_3 = 0.75f64.sqrt();
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        let lines = run(tick, &[&[(0, "spawn", spawn.clone())], &commands[..]].concat());
        lines.assert_sockets(&[
            [0.0, 1.0, -1.0],
            [0.5, 1.0, -half_root_3],
            [half_root_3, 1.0, 0.5],
            [1.0, half_root_3, -0.5],
        ]);
        assert_number(&lines.kind("aim_angles")[0]["yaw_degrees"], 60.0);
        assert_number(&lines.kind("aim_angles")[1]["yaw_degrees"], 20.0);
    }
}

#[test]
fn an_aimed_archers_launch_point_turns_about_the_joint() {
    let shop = Workshop::new();
    let commands = ["straight", "aimed"].into_iter().flat_map(|actor| {
        [
            json!({"at_ms": 0, "actor": actor, "do": "spawn", "unit": "units/archer"}),
            json!({"at_ms": 0, "actor": actor, "do": "attack"}),
            json!({"at_ms": 790, "actor": actor, "do": "socket", "name": "spine"}),
            json!({"at_ms": 790, "actor": actor, "do": "launch_point"}),
        ]
    });
    let aim =
        json!({"at_ms": 50, "actor": "aimed", "do": "aim", "joint": "spine", "yaw_degrees": 90, "pitch_degrees": 30});
    shop.write("s.json", json!({"until_ms": 1000, "commands": Value::from_iter(commands.chain([aim]))}).to_string());
    let lines = Lines::of(&shop, "run army.throng s.json");
    let [pivot, straight] = ["socket", "launch_point"].map(|kind| glam::DVec3::from(position(lines.kind(kind)[0])));
    let turn = glam::DQuat::from_rotation_y(90f64.to_radians()) * glam::DQuat::from_rotation_x(-30f64.to_radians());
    let aimed = pivot + turn * (straight - pivot);
    assert!(aimed.distance(straight) > 0.05);
    assert_at(lines.kind("launch_point")[1], aimed.into());
}

#[test]
fn twins_of_one_rig_are_aimed_and_corrected_apart() {
    let of = |at, name, model: u16| (at, name, json!({"name": "hand", "model": model}));
    let lines = run(
        200,
        &[
            (0, "spawn", json!({"unit": "units/u", "variants": ["twins"]})),
            (0, "aim", json!({"model": 1, "yaw_degrees": 90})),
            (0, "aim", json!({"model": 2, "joint": "arm", "yaw_degrees": -90})),
            (0, "override", json!({"model": 2, "joint": "hand", "matrix": moved(3.0, 0.0, 0.0)})),
            of(200, "socket", 1),
            of(200, "socket", 2),
            of(200, "corrected_joint", 0),
            of(200, "corrected_joint", 1),
            of(200, "corrected_joint", 2),
        ],
    );
    lines.assert_sockets(&[[0.0, 2.0, -1.0], [1.0, 2.0, 1.0]]);
    for (model, expected) in [[1.0, 1.0, 0.0], [0.0, 2.0, -1.0], [1.0, 2.0, 3.0]].into_iter().enumerate() {
        assert_at(lines.kind("corrected_joint")[model], expected);
    }
}

#[test]
fn props_come_and_go_and_meshes_hide_on_every_kind_of_actor() {
    let flag = json!({"prop": "flag.xml", "point": "hand", "matrix": moved(0.0, 0.0, 2.0)});
    for (spawn, tick) in kinds().iter().flat_map(|spawn| TICKS.map(|tick| (spawn, tick))) {
        let lines = run(
            tick,
            &[
                (0, "spawn", spawn.clone()),
                (130, "add_prop", flag.clone()),
                (130, "add_prop", json!({"mesh": "rigid.glb#Body", "point": "arm", "model": 1})),
                (140, "hide", json!({"prop": "flag.xml"})),
                report(140),
                (400, "show", json!({"prop": "flag.xml"})),
                (400, "hide", json!({"mesh": "stick.glb#Body"})),
                report(400),
                (450, "remove_prop", flag.clone()),
                report(450),
            ],
        );
        let reports = lines.kind("report");
        let shown = Value::from_iter(reports.iter().map(|report| of_models(report, "shown")));
        assert_eq!(shown, json!([[true, false, false], [false, false, true], [false]]), "{spawn} {tick}");
        assert_at(&reports[0]["models"][2], [1.0, 2.0, 2.0]);
    }
}

#[test]
fn a_unit_takes_selections_whatever_drives_it() {
    for spawn in kinds().into_iter().filter(|spawn| spawn.get("unit").is_some()) {
        let select = |at, value| (at, "select", json!({"key": "variant", "value": value}));
        let lines = run(200, &[(0, "spawn", spawn), select(200, "Armed"), report(200), select(330, ""), report(330)]);
        let names = Value::from_iter(lines.kind("report").iter().map(|report| of_models(report, "name")));
        assert_eq!(names, json!([["u.xml", "sword.xml"], ["u.xml"]]));
    }
}

#[test]
fn a_bank_beside_the_scenario_joins_midway() {
    let commands = |spawn_at: u64| {
        let commands = json!([
            {"at_ms": 0, "actor": "a", "do": "spawn", "unit": "units/u"},
            {"at_ms": 0, "actor": "a", "do": "attack", "animation": "attack_melee", "repeat_ms": 900, "first_hit_ms": 100},
            {"at_ms": 530, "do": "add_bank", "path": "../army.throng"},
            {"at_ms": spawn_at, "actor": "b", "do": "spawn", "unit": "units/archer"},
            {"at_ms": 540, "actor": "b", "do": "attack"},
            {"at_ms": 540, "actor": "a", "do": "add_prop", "prop": "props/sword.xml", "point": "hand"},
            {"at_ms": 540, "actor": "a", "do": "report"},
        ]);
        json!({"until_ms": 2000, "commands": commands}).to_string()
    };
    let shop = Workshop::new();
    shop.write("b.throng", &*BANK);
    shop.write("levels/s.json", commands(530));
    let lines = Lines::of(&shop, "run b.throng levels/s.json");
    assert_eq!(lines.millis("event"), [100.0, 1000.0, 1340.0, 1900.0]);
    assert_eq!(of_models(lines.kind("report")[0], "name"), json!(["u.xml", "props/sword.xml"]));
    shop.write("levels/s.json", commands(520));
    shop.refuses("run b.throng levels/s.json", 1, "command 4: ");
}

#[test]
fn a_faulty_command_for_a_body_is_refused() {
    for (name, keys, words) in [
        ("attach", json!({"to": "nobody"}), "no actor `nobody`"),
        ("attach", json!({"to": "a"}), "carry itself"),
        ("attach", json!({"to": "b", "point": "glow"}), "no prop point or joint `glow`"),
        ("attach", json!({"to": "b", "model": 4}), "`b` has 1 models"),
        ("attach", json!({"to": "b", "matrix": [1, 0, 0]}), "attach.matrix"),
        ("aim", json!({"yaw_degrees": 5}), "it needs `joint`"),
        ("aim", json!({"joint": "glow"}), "`a` has no joint `glow`"),
        ("aim", json!({"joint": "arm", "yaw_degrees": 1e300}), "finite"),
        ("aim", json!({"joint": "arm", "towards": [1, 0, 0], "yaw_degrees": 5}), "give it or them"),
        ("aim", json!({"joint": "arm", "pitch_limits_degrees": [9, 1]}), "the limits are 9 and 1"),
        ("add_prop", json!({"point": "hand"}), "one of `prop`"),
        ("hide", json!({"mesh": "rigd.glb#Body"}), "`rigid.glb#Body`"),
        ("add_bank", json!({"path": "none.throng"}), "none.throng"),
        ("add_bank", json!({"path": "s.json"}), "bank"),
    ] {
        let spawns = [(0, "spawn", json!({"unit": "units/u"})), (0, "spawn", json!({"actor": "b", "tree": "t"}))];
        assert_refused(&[&spawns[..], &[(3050, name, keys)]].concat(), words);
    }
}
