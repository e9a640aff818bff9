//! Tree files and their clips, through the program and the runtime.

use crate::fixtures::assert_near;
use crate::program::Workshop;
use serde_json::{Value, json};
use throng::tree::{Flag, Scripted, Set};
use throng::{Bank, Crowd, ErrorKind, Events, Transform, ms};
use throng_baker::{Baker, Space, tree_constants};
use throng_sandbox::squad;

/// What `tree_constants` makes of `odd.atr`.
mod odd {
    include!("../../data/trees/odd.rs");
}

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/trees");

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

fn bake(space: Space) -> Bank {
    Bank::from_bytes(Baker::new().input(SAMPLES).space(space).bake().unwrap().bytes()).unwrap()
}

#[test]
fn inspect_prints_the_nodes_that_are_expected() {
    let (shop, expected) = (Workshop(tempfile::tempdir().unwrap()), sample("trees.expected.json"));
    let expected: Value = serde_json::from_str(&expected).unwrap();
    for (name, text) in
        [("soldier", squad::SOLDIER_TREE), ("turret", squad::TURRET_TREE), ("demo", &sample("demo.atr"))]
    {
        shop.write(&format!("{name}.atr"), text);
        let mut expected = expected[format!("{name}.atr")].clone();
        expected["name"] = name.into();
        assert_eq!(shop.json(&format!("inspect {name}.atr")), expected);
    }
    assert!(shop.output("inspect demo.atr").contains(" 4      move         group  loopsync\n"));
    shop.write("bad.ATR", "a {\nb c }");
    shop.refuses("inspect bad.ATR", 1, "bad.ATR:2: TwoNamesOnLine: `c` follows `b`");
}

#[test]
fn the_program_bakes_poses_and_lists_the_export_files() {
    let shop = Workshop(tempfile::tempdir().unwrap());
    let names = ["stick_reload.XANIM_EXPORT", "odd.atr", "stick_walk.XANIM_EXPORT", "stick.XMODEL_EXPORT"];
    names.iter().for_each(|name| shop.write(name, sample(name)));
    assert_eq!(shop.json(&format!("bake {} --space source --no-root-motion -o b.throng", names.join(" ")))["clips"], 2);
    let joints = &shop.json("pose b.throng --clip stick_walk --time 0.5")["joints"];
    assert_eq!(joints[4]["name"], "tag_weapon_right");
    (0..3).for_each(|axis| assert_near(joints[4]["position"][axis].as_f64().unwrap(), [24.0, -28.0, 56.0][axis], 0.04));
    let tree = json!({"name": "odd", "rig": "stick.XMODEL_EXPORT", "node_count": 10, "leaf_count": 8, "clip_count": 2});
    assert_eq!(shop.json("inspect b.throng")["trees"], json!([tree]));
    assert!(shop.output("inspect b.throng").contains("odd      10       8            2  stick.XMODEL_EXPORT"));
}

#[test]
fn generated_constants_compile_and_play() {
    assert_eq!(tree_constants(format!("{SAMPLES}/odd.atr")).unwrap(), sample("odd.rs"));
    let bank = bake(Space::Gltf);
    let tree = bank.tree_info(bank.tree("odd").unwrap()).unwrap();
    let names = ["root", "self", "1st", "_1st", "_"].map(|name| tree.node(name).unwrap());
    assert_eq!(names, [odd::ROOT, odd::SELF, odd::__1ST, odd::_1ST, odd::__]);
    assert!(!sample("odd.rs").contains("TWICE"));

    let (mut crowd, mut events) = (Crowd::new(bank.clone()), Events::new());
    let [own, other] = ["odd", "demo"].map(|name| crowd.spawn(bank.tree(name).unwrap()).unwrap());
    assert_eq!(crowd.tree(other).unwrap().set(odd::BODY).unwrap_err().kind(), ErrorKind::WrongTree);
    crowd.tree(own).unwrap().set(Set::new(odd::STICK_WALK).flagged(Flag::named("f"))).unwrap();
    crowd.advance(ms(300), &mut events).unwrap();
    let notes: Vec<_> = events.iter().map(|event| bank.text(event.name.unwrap()).unwrap()).collect();
    assert_eq!(notes, ["anim_movement = \"walk\"", "footstep"]);
}

#[test]
fn a_scripted_export_plays_at_its_own_place_in_the_scene() {
    for (space, expected) in [(Space::Source, [100.0, -34.0, 0.0]), (Space::Gltf, [100.0 - 34.0 * 0.0254, 0.0, 0.0])] {
        let bank = bake(space);
        let (mut crowd, anchor) = (Crowd::new(bank.clone()), Transform::from_translation([100.0, 0.0, 0.0]));
        let actor = crowd.spawn(bank.tree("odd").unwrap()).unwrap();
        let scripted = Scripted::new(Flag::named("f"), odd::STICK_WALK, odd::BODY, anchor);
        crowd.tree(actor).unwrap().start_scripted(scripted, anchor).unwrap();
        crowd.advance(ms(500), &mut Events::new()).unwrap();
        let place = crowd.span().placement(actor, crowd.now()).unwrap().unwrap().translation();
        (0..3).for_each(|axis| assert_near(place[axis], expected[axis], 1e-4));
    }
}

#[test]
fn an_export_faces_x_in_its_own_space_and_z_in_the_default_one() {
    for (space, ahead) in [(Space::Source, [1.0, 0.0, 0.0]), (Space::Gltf, [0.0, 0.0, 1.0])] {
        let mut crowd = Crowd::new(bake(space));
        let actor = crowd.spawn(crowd.bank().tree("odd").unwrap()).unwrap();
        crowd.tree(actor).unwrap().face_direction(ahead).unwrap();
        assert_eq!(crowd.tree_state(actor).unwrap().orient_mode(), throng::tree::OrientMode::Angle(0.0));
    }
}

#[test]
fn the_squads_art_lacks_only_leaves_that_it_never_plays() {
    let baked = squad::bake().unwrap();
    let [warning] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert!(warning.message().starts_with("there is no clip for 31 of its 88 leaves"), "{warning}");
}
