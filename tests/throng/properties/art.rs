//! Generated art that is as hard to blend as any: joints swing far past 180° from each other, and some spin.

use crate::fixtures::Dice;
use crate::graphs::ops::{Gate, Id, Ops, graph};
use glam::{Quat, Vec3};
use serde_json::json;
use std::f32::consts::TAU;
use std::sync::LazyLock;
use throng::Bank;
use throng_baker::{Baker, ClipSettings, Reference};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

/// More than one vector of the widest back end.
pub const JOINTS: usize = 20;
pub const CLIPS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
pub const ADDITIVE: &str = "shake";
/// An option of the village's bench.
pub const OBJECT_CLIP: &str = "stand_front";

pub static BANKS: LazyLock<[Bank; 3]> = LazyLock::new(|| [0, 1, 2].map(bank));

fn between(dice: &mut Dice, least: f32, most: f32) -> f32 {
    least + (most - least) * dice.below(1000) as f32 / 1000.0
}

/// Every clip ends in the pose that it starts in.
pub fn take(name: &str, seconds: f32, dice: &mut Dice) -> Take {
    let phases = Vec::from_iter((0..=30).map(|frame| frame as f32 / 30.0));
    let channels = (2..JOINTS).map(|node| {
        let mut axis = || Vec3::from([(); 3].map(|()| between(dice, -1.0, 1.0))).normalize_or(Vec3::X);
        let (tilt, swing) = (axis(), axis());
        let (start, reach, spins) = (between(dice, 0.0, TAU), between(dice, 0.2, 1.5), dice.below(6) == 0);
        let turn = |phase: &f32| {
            let angle = if spins { phase * TAU } else { reach * (phase * TAU).sin() };
            Quat::from_axis_angle(tilt, start) * Quat::from_axis_angle(swing, angle)
        };
        let times = phases.iter().map(|phase| phase * seconds).collect();
        Channel {
            node,
            interpolation: Interpolation::Linear,
            times,
            keys: Keys::Rotation(phases.iter().map(turn).collect()),
        }
    });
    Take { name: name.into(), channels: channels.collect() }
}

/// Under a root that stands still, `j2` is the left half and `j3` the right.
pub fn document(dice: &mut Dice) -> Document {
    let mut nodes = vec![Node::new("base", None, Vec3::ZERO), Node::new("ALIGN", None, Vec3::ZERO)];
    nodes.extend((2..JOINTS).map(|joint| {
        Node::new(&format!("j{joint}"), Some(if joint < 4 { 0 } else { 2 + joint % 2 }), Vec3::new(0.1, 0.3, 0.0))
    }));
    let mut takes =
        Vec::from_iter(CLIPS.into_iter().chain([ADDITIVE]).map(|name| take(name, between(dice, 0.6, 1.5), dice)));
    let mut rise = take(OBJECT_CLIP, 1.5, dice);
    let keys = Keys::Translation(vec![Vec3::ZERO, Vec3::Z * 0.7]);
    rise.channels.push(Channel { node: 0, interpolation: Interpolation::Linear, times: vec![0.0, 1.5], keys });
    takes.push(rise);
    let (positions, triangles) = (vec![[0.0; 3], [0.0, 2.0, 0.0], [0.1, 0.0, 0.0]], vec![[0, 1, 2]]);
    let (joints, weights) = (vec![[0; 4]; 3], vec![[1.0, 0.0, 0.0, 0.0]; 3]);
    let meshes = vec![Mesh { name: "Body".into(), positions, joints, weights, triangles, ..Mesh::default() }];
    Document { nodes, skin: (0..JOINTS).collect(), meshes, takes }
}

/// One or two clips for each state.
pub fn animations(dice: &mut Dice) -> Vec<String> {
    let states = ["idle", "walk", "run", "attack_melee", "death"].map(|state| {
        let list = (0..1 + usize::from(state == "idle" || dice.below(2) == 0)).map(|_| {
            let event =
                if state == "attack_melee" { format!("event='0.{}'", 2 + dice.below(6)) } else { String::new() };
            let (clip, speed) = (dice.pick(&CLIPS), 50 + dice.below(60));
            format!("<animation name='{state}' file='wild.glb#{clip}' speed='{speed}' frequency='1' {event}/>")
        });
        list.collect()
    });
    states.into()
}

pub fn actor(animations: &[String], props: &str, more: &str) -> Vec<u8> {
    let body = format!("<mesh>wild.glb</mesh><animations>{}</animations><props>{props}</props>", animations.concat());
    format!("<actor><group><variant>{body}</variant></group>{more}<material>m.xml</material></actor>").into()
}

pub fn template(actor: &str) -> Vec<u8> {
    let motion = "<UnitMotion><WalkSpeed>1</WalkSpeed><RunMultiplier>2</RunMultiplier></UnitMotion>";
    let attack = "<Attack><Melee><RepeatTime>900</RepeatTime><PrepareTime>400</PrepareTime></Melee></Attack>";
    format!("<Entity><VisualActor><Actor>{actor}.xml</Actor></VisualActor>{motion}{attack}</Entity>").into()
}

/// A mount with a rider. His cape has an idle of its own, and a selection swaps it for a cloak that plays as he does.
pub fn mod_files(dice: &mut Dice) -> Vec<(&'static str, Vec<u8>)> {
    let (mount, rider) = (animations(dice), animations(dice));
    let cape = [&animations(dice)[..1], &rider[1..]].concat();
    let cloaked = "<group><variant name='caped' frequency='1'/>
        <variant name='cloaked'><props><prop attachpoint='root' actor='cloak.xml'/></props></variant></group>";
    vec![
        ("art/meshes/wild.glb", document(dice).to_glb()),
        ("art/actors/mount.xml", actor(&mount, "<prop attachpoint='j5' actor='rider.xml'/>", "")),
        ("art/actors/rider.xml", actor(&rider, "<prop attachpoint='root' actor='cape.xml'/>", cloaked)),
        ("art/actors/cape.xml", actor(&cape, "", "")),
        ("art/actors/cloak.xml", actor(&rider, "", "")),
        ("simulation/templates/units/mounted.xml", template("mount")),
        ("simulation/templates/units/on_foot.xml", template("rider")),
    ]
}

/// Three states whose fades can interrupt each other, under a masked layer, an additive clip and a difference.
pub fn wild_graph(g: &Ops) -> Id {
    let blend = g.blend(g.number("Mix"), &[(g.clip("a"), 0.0), (g.clip("b"), 0.5), (g.clip("c"), 1.0)]);
    let covered = g.node("layer", &[g.clip("d"), g.clip("e"), g.number("Inner"), g.mask("j3")]);
    let states = [("A", blend), ("B", covered), ("C", g.clip("f"))];
    let machine = g.machine(&states.map(|(name, pose)| (name, pose, g.on(name), Gate::Open)));
    for state in ["A", "B", "C"] {
        g.go(machine, &format!("Any State>{state}"), 0.5, json!({"canInterrupt": true}));
    }
    let add = |pose, added, weight| g.add("layer", json!({"Additive": true}), &[pose, added, g.number(weight)]);
    let covered = g.node("layer", &[machine, g.clip("b"), g.number("Outer"), g.mask("j2")]);
    let shaken = add(covered, g.clip(ADDITIVE), "Shake");
    add(shaken, g.node("makeAdditive", &[g.clip("e"), g.clip("f")]), "Lean")
}

/// A baker with the tree, the village and the clips' settings, for a mod that has `wild.glb` and for a graph of its clips.
pub fn baker(files: Vec<(&str, Vec<u8>)>, graph: String) -> Baker {
    let tree =
        format!("body {{ a \n b \n gait : loopsync {{ c \n d }} \n e \n f }} \n extra : additive {{ {ADDITIVE} }}");
    let drivers = [("wild.atr", tree.into_bytes()), ("wild.animgraph.json", graph.into_bytes())];
    let baker = Baker::new().input_files("mod", files).input_files("", drivers).error_mm(0.5);
    let baker = CLIPS.iter().fold(baker, |baker, clip| baker.clip(*clip, ClipSettings::new().loops(true)));
    let baker = baker
        .clip(ADDITIVE, ClipSettings::new().additive(Reference::FirstFrame).loops(true))
        .clip(OBJECT_CLIP, ClipSettings::new().root_travel(true));
    crate::objects::sitter::add_village_to(baker)
}

fn bank(seed: u64) -> Bank {
    let baked = baker(mod_files(&mut Dice(seed)), graph(wild_graph)).bake().unwrap_or_else(|error| panic!("{error}"));
    Bank::from_bytes(baked.bytes()).unwrap()
}
