//! Writes the files of the present format versions.

use crate::fixtures::{STICK, mod_files};
use crate::graphs::ops::{Gate, Id, Ops, graph};
use crate::snapshots::menagerie::{Menagerie, baker_without_units};
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use throng::tree::behaviour::{Movement, Pose, Soldiers};
use throng::{Bank, Crowd, Events, Playback, Spawn, ms};
use throng_baker::{ClipSettings, Position};
use throng_formats::bank::{BankData, FORMAT_VERSION};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

const SOLDIER: &str = r#"
    <group><variant frequency="1" name="base">STICK<animations>
        <animation name="idle" file="@Flat" speed="80" id="a"/><animation name="idle" file="@Nod" speed="90" id="b"/>
        <animation name="walk" file="@Grow" speed="30"><marker name="step" at="0.5"/></animation>
        <animation name="run" file="@Nod" speed="20"/><animation name="death" file="@Down" speed="100"/>
        <animation name="attack_melee" file="@Nod" speed="100" event="0.4"/>
        <animation name="attack_ranged" file="@Grow" speed="100" load="0.2" event="0.6" sound="0.5"/>
    </animations><props>
        <prop actor="arrow.xml" attachpoint="loaded-hand"/><prop actor="arrow.xml" attachpoint="projectile"/>
        <prop actor="shadow.xml" attachpoint="root" minheight="-1" maxheight="1"/>
    </props><textures><texture name="baseTex" file="skin.png"/></textures></variant></group>
    <group><variant frequency="1" name="red"><color>200 0 0</color></variant><variant frequency="1" name="pale"/></group>"#;
const ARROW: &str = "<group><variant>RIGID</variant></group>";
const SHADOW: &str =
    r#"<group><variant><decal width="2" depth="3" angle="30" offsetx="0" offsetz="1"/></variant></group>"#;

/// The name of their folder.
pub fn present_versions() -> String {
    format!("bank-{FORMAT_VERSION}-snapshot-{}", Crowd::new(STICK.clone()).snapshot()[8])
}

/// What follows that in the name of the folder whose actors have every part, which each layout of a snapshot gets.
pub fn present_layout() -> String {
    format!("-layout-{}", Crowd::new(STICK.clone()).snapshot()[39])
}

pub fn write(folder: &Path) {
    let bank = bank_with_every_section();
    let (crowd, actors) = richest_crowd(&Bank::from_bytes(&bank).unwrap());
    let [squad, soldiers] = soldiers_in_mid_step();
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in [
        ("all.throng", bank),
        ("all.crowd", crowd),
        ("actors.txt", actors.into_bytes()),
        ("soldiers.throng", crate::behaviour::BYTES.clone()),
        ("soldiers.crowd", squad),
        ("soldiers.state", soldiers),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

/// What the random graphs lack: every kind of layer and rig node, in a pose that an interrupted fade freezes.
fn restless(g: &Ops) -> Id {
    let (clip, aim) = (|name: &str| g.clip(&format!("Soldier.glb#{name}")), g.read("Target", "Aim"));
    let add = |pose, added| g.add("layer", json!({"Additive": true}), &[pose, added, g.constant(0.5)]);
    let covered = g.node("layer", &[clip("Walk"), clip("Wave"), g.constant(0.7), g.mask("Spine")]);
    let pose = add(add(covered, clip("Nod")), g.node("makeAdditive", &[clip("Limp"), clip("Run")]));
    let arm = json!({"Upper": "LeftArm", "Mid": "LeftForeArm", "End": "LeftHand"});
    let looking = g.node("lookAt", &[g.add("twoBoneIK", arm, &[pose, aim]), aim]);
    let feet = g.add("footGrounding", json!({"Find Ground": false}), &[looking, g.constant(0.2), g.constant(0.1)]);
    g.wire(g.read("Vector", "Slope"), feet, "Left Normal");
    let chosen = g.node("selector", &[g.read("Integer", "Count"), clip("Run"), clip("Limp")]);
    let poses = [("A", feet), ("B", g.node("conditionSelector", &[clip("Run")])), ("C", chosen)];
    let machine = g.machine(&poses.map(|(name, pose)| (name, pose, g.on(name), Gate::Open)));
    ["A>B", "B>C", "C>A"].into_iter().fold(machine, |_, way| g.go(machine, way, 0.7, json!({"canInterrupt": true})))
}

fn bank_with_every_section() -> Vec<u8> {
    // A jump needs frames that are not evenly spaced.
    let keys = Keys::Translation(vec![glam::Vec3::ZERO, glam::Vec3::X, glam::Vec3::Y]);
    let channels = vec![Channel { node: 1, interpolation: Interpolation::Step, times: vec![0.0, 0.37, 1.0], keys }];
    let nodes = vec![Node::new("post", None, glam::Vec3::ZERO), Node::new("flag", Some(0), glam::Vec3::Y)];
    let post =
        Document { nodes, skin: vec![0, 1], meshes: vec![], takes: vec![Take { name: "jump".into(), channels }] };
    let baker = baker_without_units()
        .input_files("", [("restless.animgraph.json", graph(restless))])
        .input_files("mod", mod_files(&[("soldier", SOLDIER), ("arrow", ARROW), ("shadow", SHADOW)]))
        .input_files("post", [("post.glb", post.to_glb())])
        .input_files("face", [("face.glb", &include_bytes!("../../data/art/morph-default/model.glb")[..])])
        .clip("jump", ClipSettings::new().curve("glow", [(Position::Phase(0.0), 0.0), (Position::Phase(1.0), 1.0)]));
    let bytes = baker.finished_palettes_mm(200.0).bake().unwrap().bytes().to_vec();
    let tables = format!("{:?}", BankData::copy(&bytes).unwrap().tables());
    let empty = Vec::from_iter(tables.split(": []").filter_map(|before| before.rsplit(' ').next()));
    assert!(empty.len() == 1, "these sections are empty: {:?}", &empty[..empty.len() - 1]);
    bytes
}

/// Of many turns, the snapshot that names the most kinds of field and value; and its actors' ids.
fn richest_crowd(bank: &Bank) -> (Vec<u8>, String) {
    let mut menagerie = Menagerie::on(bank, 90, 1);
    let restless = bank.graph_info(bank.graph("restless").unwrap()).unwrap();
    let (red, mesh) = ([bank.name("red").unwrap()], bank.rig_info(bank.rig("stick.glb").unwrap()).unwrap().skeleton());
    let others = [restless.id().into(), mesh.id().into(), Spawn::from(bank.unit("units/u").unwrap()).variants(&red)]
        .map(|spawn| menagerie.crowd.spawn(spawn).unwrap());
    let turns = (0..300).map(|turn| {
        menagerie.play(1);
        menagerie.command();
        let mut animator = menagerie.crowd.graph(others[0]).unwrap();
        animator.set_target(restless.parameter("Aim").unwrap(), [0.4, 1.2, 0.3]).unwrap();
        animator.set_bool(restless.parameter(["A", "B", "C"][turn % 3]).unwrap(), true).unwrap();
        let again = Playback::new(bank.clip("stick.glb#Nod").unwrap()).overlapping();
        menagerie.crowd.plain(others[1]).unwrap().cross_fade(again, ms(300)).unwrap();
        let actors = menagerie.actors.iter().chain(&others).map(|actor| format!("{}\n", actor.to_bits()));
        (menagerie.crowd.snapshot(), actors.collect())
    });
    turns.max_by_key(|(snapshot, _): &(Vec<u8>, String)| words_of(snapshot).len()).unwrap()
}

/// The texts of a snapshot, among which are the names of its fields.
pub fn words_of(snapshot: &[u8]) -> BTreeSet<&[u8]> {
    let take_number = |bytes: &mut &[u8]| {
        let digits = bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80).unwrap()).unwrap();
        digits.iter().rfold(0, |number, digit| number << 7 | usize::from(digit & 0x7f))
    };
    let mut texts = &snapshot[u32::from_le_bytes(snapshot[32..36].try_into().unwrap()) as usize..];
    // In layout 0 they have no count, and go on to the end.
    let (count, mut words) = (if snapshot[39] == 0 { usize::MAX } else { take_number(&mut texts) }, BTreeSet::new());
    while words.len() < count && !texts.is_empty() {
        let length = take_number(&mut texts);
        words.extend(texts.split_off(..length));
    }
    words
}

fn soldiers_in_mid_step() -> [Vec<u8>; 2] {
    let bank = Bank::from_bytes(&crate::behaviour::BYTES).unwrap();
    let (mut crowd, mut soldiers, mut events) = (Crowd::new(bank.clone()), Soldiers::new(), Events::new());
    soldiers.configure(bank.tree_info(bank.tree("small").unwrap()).unwrap(), &[("body", "torso")]).unwrap();
    for (seed, (pose, movement)) in (0..).zip([(Pose::Prone, Movement::Walk), (Pose::Crouch, Movement::Run)]) {
        let actor = crowd.spawn(bank.tree("soldier").unwrap()).unwrap();
        soldiers.add(&mut crowd, actor, seed).unwrap();
        let mut calls = soldiers.command(&mut crowd, actor).unwrap();
        calls.pick("combat");
        calls.variables().ground = "gravel".into();
        calls.set_pose_movement(pose, movement).unwrap();
    }
    crowd.advance(ms(130), &mut events).unwrap();
    soldiers.update(&mut crowd, &events).unwrap();
    [crowd.snapshot(), soldiers.snapshot(&crowd)]
}
