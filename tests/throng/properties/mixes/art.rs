//! The generated art with all that the other parts need: markers, curves, several meshes, props, and a second bank.

use crate::fixtures::{Dice, stick};
use crate::graphs::ops::{Id, Ops, graph};
use crate::properties::art::{self, ADDITIVE, CLIPS, JOINTS};
use glam::Vec3;
use serde_json::json;
use std::sync::LazyLock;
use throng::Bank;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::gltf_writer::{Document, Mesh, Node};

/// The clip that trees, plain actors and overlays attack with.
pub const SWING: &str = "f";
/// The node that the graph attacks with, which its first op makes.
pub const SWING_NODE: &str = "x0";
pub const CURVE: &str = "glow";

/// All have the same names, but other lengths, poses and event points, so each is a patch of the others.
pub static BANKS: LazyLock<[Bank; 3]> = LazyLock::new(|| [0, 1, 2].map(|seed| open(&bytes(seed))));
/// Baked by itself, with a unit and clips for the same skeleton.
pub static FACTION: LazyLock<Bank> = LazyLock::new(|| open(&faction_bytes()));

fn open(bytes: &[u8]) -> Bank {
    Bank::from_bytes(bytes).unwrap()
}

/// A triangle with a corner on each of three joints, or on none.
fn triangle(name: &str, joints: &[u16]) -> Mesh {
    let (joints, weights) = joints.iter().map(|&joint| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])).unzip();
    let positions = vec![[0.0, 0.1, 0.3], [0.5, 0.9, 0.0], [-0.2, 0.6, 0.1]];
    Mesh { name: name.into(), positions, joints, weights, triangles: vec![[0, 1, 2]], ..Mesh::default() }
}

/// The graph of the other properties, under a swing that stands still unless it has attack timing.
fn swinging_graph(g: &Ops) -> Id {
    let swing = g.add("clip", json!({"Clip": "swing", "Speed": 0}), &[]);
    g.node("layer", &[art::wild_graph(g), swing, g.constant(0.4), g.mask("j3")])
}

pub fn bytes(seed: u64) -> Vec<u8> {
    bake(seed, |_| {})
}

/// The first bank, with other names for two joints that things sit on and that are aimed.
pub fn with_joints_renamed() -> Bank {
    open(&bake(0, |wild| [5, 8].into_iter().for_each(|joint| wild.nodes[joint].name = format!("bone{joint}"))))
}

fn bake(seed: u64, patch: impl FnOnce(&mut Document)) -> Vec<u8> {
    let mut dice = Dice(seed + 100);
    let (mut files, mut wild) = (art::mod_files(&mut dice), art::document(&mut dice));
    wild.meshes = vec![triangle("Body", &[0, 7, JOINTS as u16 - 2]), triangle("Armour", &[2, 5, 11])];
    wild.takes.push(art::take("swing", 1.0, &mut dice));
    let club = Document { nodes: vec![], skin: vec![], meshes: vec![triangle("Club", &[])], takes: vec![] };
    let actor = |variant: &str| format!("<actor><group><variant>{variant}</variant></group></actor>").into_bytes();
    let waving = "<animations><animation name='idle' file='stick.glb#Up' speed='90'/>
        <animation name='walk' file='stick.glb#Down' speed='70'/></animations>";
    let tassel = "<props><prop attachpoint='hand' actor='club.xml'/></props>";
    patch(&mut wild);
    files[0].1 = wild.to_glb();
    files.extend([
        ("art/meshes/club.glb", club.to_glb()),
        ("art/meshes/stick.glb", stick()),
        ("art/actors/club.xml", actor("<mesh>club.glb</mesh>")),
        ("art/actors/banner.xml", actor(&format!("<mesh>stick.glb</mesh>{waving}{tassel}"))),
        // The baker takes only what a unit uses.
        ("simulation/templates/units/banner.xml", art::template("banner")),
    ]);

    let baker =
        art::baker(files, graph(art::wild_graph)).input_files("", [("swinging.animgraph.json", graph(swinging_graph))]);
    let baker = CLIPS[..4].iter().chain([&ADDITIVE]).fold(baker, |baker, clip| {
        let keys =
            [(0.0, 0.0), (0.4, 1.0 + dice.below(4) as f64), (1.0, 0.0)].map(|(at, to)| (Position::Phase(at), to));
        let step = Position::Phase(dice.pick(&[0.0, 0.25, 0.6]));
        baker.clip(*clip, ClipSettings::new().curve(CURVE, keys).marker(MarkerKind::Note("step".into()), step))
    });
    let hit = Position::Phase(dice.pick(&[0.3, 0.5, 0.7]));
    let baker = baker.clip("swing", ClipSettings::new().loops(true).marker(MarkerKind::Event, hit));
    baker.bake().unwrap_or_else(|error| panic!("{error}")).bytes().to_vec()
}

pub fn faction_bytes() -> Vec<u8> {
    let mut dice = Dice(200);
    let mut model = art::document(&mut dice);
    model.meshes = vec![triangle("Raider", &[0, 4, 9])];
    model.takes.truncate(CLIPS.len());
    model.takes.push(art::take("jig", 0.9, &mut dice));
    let actor = String::from_utf8(art::actor(&art::animations(&mut dice), "", "")).unwrap();
    let files = [
        ("art/meshes/raider.glb", model.to_glb()),
        ("art/actors/raider.xml", actor.replace("wild.glb", "raider.glb").into_bytes()),
        ("simulation/templates/units/raider.xml", art::template("raider")),
    ];
    // An actor of this file's rig has two fixed meshes on one pose.
    let nodes =
        Vec::from_iter((0..JOINTS).map(|joint| Node::new(&format!("t{joint}"), joint.checked_sub(1), Vec3::Y / 9.0)));
    let (meshes, takes) =
        (vec![triangle("Pole", &[0, 3, 6]), triangle("Cloth", &[4, 8, 12])], vec![art::take("sway", 1.0, &mut dice)]);
    let tent = Document { nodes, skin: (0..JOINTS).collect(), meshes, takes };
    let baker = Baker::new()
        .input_files("faction", files)
        .input_files("", [("tent.glb", tent.to_glb())])
        .error_mm(0.5)
        .clip("jig", ClipSettings::new().loops(true));
    baker.bake().unwrap_or_else(|error| panic!("{error}")).bytes().to_vec()
}
