//! `throng objects`, and the scenario commands.

use super::sitter::model;
use super::*;
use crate::manual::blocks;
use crate::program::Workshop;
use glam::{Quat, Vec3};
use throng_sandbox::gltf_writer::{Document, Mesh};

const PAGE: &str = include_str!("../../../docs/smart-objects.md");

impl Site {
    fn workshop(&self) -> Workshop {
        let shop = Workshop(tempfile::tempdir().unwrap());
        self.0.iter().for_each(|(name, content)| shop.write(name, content));
        shop
    }
}

/// The exit status and the JSON.
fn verify(shop: &Workshop, options: &str) -> (Option<i32>, Value) {
    let (status, out, errors) = shop.run(&format!("objects verify {LEVEL} --json {options}"));
    (status, serde_json::from_str(&out).expect(&errors))
}

fn invalid(shop: &Workshop, options: &str) -> String {
    let (_, report) = verify(shop, options);
    let objects = report["objects"].as_array().unwrap().iter().filter(|object| object["valid"] == false);
    Vec::from_iter(objects.map(|object| object["name"].as_str().unwrap())).join(" ")
}

fn text(shop: &Workshop, name: &str) -> String {
    String::from_utf8(shop.read(name)).unwrap()
}

#[test]
fn the_village_gives_its_three_files_and_says_what_failed_by_how_much() {
    let (village, shop) = (Site::village(), Site::village().workshop());
    shop.write("any_name", village.text(LEVEL));
    let (status, out, errors) =
        shop.run("objects verify any_name --csv results --leads-csv leads --variants-csv variants");
    assert_eq!((status, errors.as_str()), (Some(1), "error: the verification failed: 16 objects, 8 invalid\n"));
    for name in ["results", "leads", "variants"] {
        assert_eq!(text(&shop, name), village.text(&format!("expected-{name}.csv")));
    }
    for words in [
        "sit_front_armed: InvalidCollisions: at 19.500 6.100 0.000 the actor overlaps fence by 0.330 m",
        "stand_front: InvalidMNM: 10.500 10.200 0.000 is 0.200 m beside the navmesh, where 0.1 m is allowed",
        "is 3.000 m above the navmesh, where 0.5 m is allowed",
        "sit_fast: InvalidAlignment: the Align bone ends 0.200 m and 0.0° off the helper",
        "InvalidAnimation: Guard has no fragment `SitDwon`",
    ] {
        assert!(out.contains(words), "{words} in {out}");
    }
    let (status, report) = verify(&shop, "");
    let (edge, tried) = (&report["objects"][6], &report["objects"][6]["leads"][0]["failures"][0]["tried"][0]);
    assert_eq!(
        (status, &report["invalid"], &edge["name"], &edge["valid"]),
        (Some(1), &json!(8), &json!("bench_edge"), &json!(false))
    );
    assert_eq!(
        [&tried["result"], &tried["distance"], &tried["distance_allowed"]],
        [&json!("InvalidMNM"), &json!(0.2), &json!(0.1)]
    );
}

#[test]
fn the_limiters_narrow_verification_and_a_valid_level_passes() {
    let shop = Site::village().workshop();
    assert_eq!(
        invalid(&shop, "--classes Villager"),
        "bench_crate bench_field bench_edge table_oneway bed_strict ladder_nowhere stool_bad"
    );
    assert_eq!(
        invalid(&shop, "--class-id 9"),
        "bench_crate bench_narrow bench_field bench_edge table_oneway ladder_nowhere stool_bad"
    );
    shop.refuses(&format!("objects verify {LEVEL} --classes guard --csv no.csv"), 1, "the nearest is `Guard`");
    shop.refuses(&format!("objects verify {LEVEL} --csv {LEVEL}"), 1, "would replace this input");
    shop.refuses(&format!("objects verify {LEVEL} --only-valid"), 2, "--svg");
    assert!(!shop.0.path().join("no.csv").exists());
    shop.write("levels/valid.json", Site::village().set("objects", json!([])).set("colliders", json!([])).text(LEVEL));
    assert!(shop.output("objects verify levels/valid.json --root . --csv none.csv").contains("passed"));
    assert_eq!(text(&shop, "none.csv").lines().count(), 1);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_in_the_plan() {
    let object = |name: &str, x: f64| json!({"name": name, "helperSet": "Set", "pos": [x, -0.0004, 0.0625]});
    let objects = json!([
        object("=1+1", -2.0),
        object("a,\"b\"", 0.0),
        object("-x\u{1}</text>&", 1e7 + 0.001),
        object(" é;'", 0.0)
    ]);
    let shop =
        Site::village().helpers(&[("@&lt;b>", "Animation('Nope':'':'Guard')")]).set("objects", objects).workshop();
    verify(&shop, "--csv out.csv --svg out.svg");
    let rows = ["'=1+1,-2.000", "\"a,\"\"b\"\"\",0.000", "'-x\u{1}</text>&,10000000.001", " é;',0.000"];
    assert_eq!(
        Vec::from_iter(text(&shop, "out.csv").lines().skip(1)),
        rows.map(|row| format!("{row} 0.000 0.062,'@<b>(Nope:Guard),1,1"))
    );
    let svg = text(&shop, "out.svg");
    let xml = throng_formats::source::xml::Xml::parse("out.svg", &svg).unwrap();
    let labels = Vec::from_iter(xml.root().children_named("text").map(|label| label.text()));
    assert!(labels.contains(&"-x\u{fffd}</text>&".into()) && labels.contains(&"@<b>: invalid".into()), "{labels:?}");
    verify(&shop, "--svg one.svg --select a,\"b\"");
    assert!(
        text(&shop, "out.svg").contains("=1+1")
            && !text(&shop, "one.svg").contains("=1+1")
            && text(&shop, "one.svg").contains(">a,")
    );
}

#[test]
fn the_plan_has_the_usual_colours_and_heeds_its_options() {
    let shop = Site::village().workshop();
    // The colour of each thing of a class, in order.
    let drawn = |options: &str, class: &str| {
        verify(&shop, &format!("--svg plan.svg --select {options}"));
        let things = text(&shop, "plan.svg");
        let things = things.lines().filter(|line| line.contains(&format!("class=\"{class}\"")));
        Vec::from_iter(things.map(|line| &line.split_once('#').unwrap().1[..6])).join(" ")
    };
    assert_eq!(drawn("table_saved --select table_oneway", "lead"), "00ff00 00ff00 00ff00 00ff00 00ff00 ff0000");
    assert_eq!(drawn("table_oneway --only-valid", "lead"), "00ff00 00ff00");
    assert_eq!(drawn("bench_wall", "point"), "ee82ee ffff00 ffff00 ee82ee ffff00 ffff00 0000ff 0000ff");
    assert_eq!(
        drawn("bed_strict --select stool_bad", "point"),
        "ee82ee 0000ff 9acd32 9acd32 ff0000 ff0000 ffa500 ffa500"
    );
    assert_eq!(
        drawn("bench_wall --animations sitdown:Front,armed;StandUp:front", "point"),
        "ffff00 0000ff ffff00 0000ff"
    );
    let blocked = "table_oneway --class-id 8";
    assert_eq!([drawn(blocked, "collision"), drawn(blocked, "contact")], ["0000ff 0000ff", ""]);
    assert_eq!(drawn(&format!("{blocked} --intersection-names"), "contact"), "ffa500 ffa500");
    assert!(text(&shop, "plan.svg").contains(">barrel_b<"));
    for (option, class, count) in [
        ("--tolerances", "tolerance", 4),
        ("--tolerance-outlines", "tolerance", 4),
        ("--all-solutions", "solution", 4),
        ("--helper-positions", "helper", 5),
        ("--z-offset 1", "link", 5),
        ("--omit-text", "label", 4),
    ] {
        assert_eq!(drawn(&format!("{blocked} {option}"), class).split(' ').count(), count, "{option}");
    }
}

#[test]
fn a_query_shows_what_it_resolves_to_and_why() {
    let (shop, call) = (Site::village().workshop(), format!("objects query {LEVEL} --object bench_wall --class Guard"));
    let out = shop.output(&format!("{call} --fragment sitdown --lead Place0"));
    for words in [
        "SitDown with armed+front\n  the entry with armed+front, which outranks front",
        "IN from 8.500 6.100 0.000 yaw 180 to 8.500 5.000 0.000 yaw 0: Valid",
        "overlaps long_wall",
        "1 variant passed",
    ] {
        assert!(out.contains(words), "{words} in {out}");
    }
    let pivot = shop.json(&format!("{call} --pivot --fragment SitDown --tags front,!armed"));
    assert_eq!(
        (&pivot["passing"], &pivot["combinations"][0]["tried"][0]["start"]),
        (&json!(2), &json!({"position": [9.0, 5.7, 0.0], "yaw": 0.0}))
    );
    shop.refuses(&format!("{call} --fragment LieDown --category fight"), 1, "nothing plays");
    assert!(shop.run(&format!("{call} --fragment SitDown --tags bottom")).2.contains("`bottom` is left out"));
    for reports in ["--csv clips.json", "--csv a --svg a"] {
        shop.refuses(&format!("objects verify {LEVEL} {reports}"), 1, "would replace");
    }
    shop.refuses(&call.replace("_wall", "_wal"), 1, "the nearest is `bench_wall`");
}

#[test]
fn a_scenario_leaves_out_what_a_query_does_with_the_same_warnings() {
    let shop = Site::village().workshop();
    shop.write("stick.glb", crate::fixtures::stick());
    shop.output(&format!("bake {LEVEL} stick.glb -o v.throng"));
    let ask = |more: Value| {
        let mut request =
            json!({"at_ms": 0, "actor": "a", "do": "query_object", "object": 1, "set": "Bench", "class": "Guard"});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let spawn = json!({"at_ms": 0, "actor": "a", "do": "spawn", "rig": "stick.glb"});
        shop.write("s.json", json!({"until_ms": 0, "commands": [spawn, request]}).to_string());
        shop.run("run v.throng s.json")
    };
    let (_, usual, _) = ask(json!({}));
    let (status, out, warnings) = ask(json!({"tags": ["frnt", "bottom"], "category": "feast"}));
    assert!(status == Some(0) && out == usual && usual.contains("sit_front"), "{out}{warnings}");
    let query = format!("objects query {LEVEL} --object bench_open --class Guard --tags frnt,bottom --category feast");
    assert_eq!(warnings.replace("s.json:1: command 2: ", ""), shop.run(&query).2);
    assert_eq!(warnings.matches("warning: s.json:1: command 2: ").count(), 3);
    assert!(ask(json!({"hold": true})).2.contains("are for `use_object`"));
}

#[test]
fn real_clips_come_from_models_or_from_a_bank() {
    let shop = Site::village().with("art/sitter.glb", model(None)).workshop();
    shop.output("bake art -o art.throng");
    for source in ["--models art/sitter.glb", "--models .", "--bank art.throng"] {
        verify(&shop, &format!("{source} --variants-csv out.csv"));
        assert!(
            text(&shop, "out.csv")
                .contains("bench_open,Place0,SitDown,Villager,back,0,sit_back,IN,3.500,4.200,0.000,0,Valid")
        );
    }
}

#[test]
fn a_navmesh_and_colliders_come_from_gltf() {
    // With +Y up, x is the level's −x and z is its y.
    let mesh = |name: &str, positions: Vec<[f32; 3]>, triangles| Mesh {
        name: name.into(),
        positions,
        triangles,
        ..Mesh::default()
    };
    let ground = mesh(
        "ground",
        vec![[0.0; 3], [-60.0, 0.0, 0.0], [-60.0, 0.0, 30.0], [0.0, 0.0, 30.0]],
        vec![[0, 1, 2], [0, 3, 2]],
    );
    let plank = |name: &str, centre: [f32; 3], degrees: f32| {
        let corner = |at: usize| {
            Vec3::from([0, 1, 2].map(|axis| (at >> axis & 1) as f32 * 2.0 - 1.0)) * Vec3::new(3.0, 1.0, 0.05)
        };
        let corners =
            (0..8).map(|at| (Quat::from_rotation_y(degrees.to_radians()) * corner(at) + Vec3::from(centre)).into());
        mesh(name, corners.collect(), vec![[0, 1, 2], [4, 5, 6], [3, 7, 0]])
    };
    let file = |meshes| Document { meshes, ..Document::default() }.to_glb();
    // One of the planks passes the stool by, and would not if it lay the other way or got an unturned box.
    let planks = vec![
        plank("bench_wall", [-9.0, 1.0, 5.9], 0.0),
        plank("beside", [-25.5, 1.0, 5.7], 45.0),
        plank("across", [-34.0, 1.0, 4.3], 0.0),
    ];
    let shop = Site::village().with("nav.glb", file(vec![ground])).with("planks.glb", file(planks)).workshop();
    let expected = "bench_crate bench_narrow table_open table_oneway ladder_loft ladder_nowhere stool_bad";
    assert_eq!(invalid(&shop, "--navmesh nav.glb --colliders planks.glb"), expected);
    shop.write("empty.glb", file(Vec::new()));
    shop.refuses(&format!("objects verify {LEVEL} --navmesh empty.glb"), 1, "empty.glb: it ");
}

#[test]
fn the_pages_commands_and_its_scenario_run() {
    let shop = Site(
        throng_sandbox::army::village::files()
            .into_iter()
            .map(|(name, content)| (format!("village/{name}"), content))
            .collect(),
    )
    .workshop();
    let commands =
        Vec::from_iter(blocks(PAGE, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("throng ")));
    assert!(commands.len() >= 3 && commands.iter().all(|command| !shop.output(command).is_empty()));
    shop.write("scenario.json", blocks(PAGE, "json").last().unwrap());
    let lines = Vec::from_iter(
        shop.output("run village.throng scenario.json")
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    let kinds =
        Vec::from_iter(lines.iter().map(|line| format!("{}@{}", line["kind"].as_str().unwrap(), line["time_us"])));
    assert_eq!(
        kinds,
        [
            "use_object@0",
            "claim_place@200000",
            "end@1800000",
            "object_place@2000000",
            "claim_place@2400000",
            "query_object@2400000"
        ]
    );
    assert_eq!(
        [&lines[0]["variant"]["clip"], &lines[1]["claimed"], &lines[4]["claimed"]],
        [&json!("sit_front"), &json!(false), &json!(true)]
    );
    (0..3).zip([10.45, 0.0, 4.0]).for_each(|(axis, expected)| {
        crate::fixtures::assert_near(lines[3]["placement"]["position"][axis].as_f64().unwrap(), expected, 1e-3);
    });
    assert_eq!(lines[5]["variants"].as_array().unwrap().len(), 4);
}
