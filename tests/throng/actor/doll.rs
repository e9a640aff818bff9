//! A doll whose poses can be worked out by hand, with a unit, a tree and a graph that play the same clips.
//!
//! It faces +Z. Its `base` is at the origin, its `arm` 1 above that, and its `hand` 1 in front of the arm.

use crate::fixtures::{Solo, evaluate};
use crate::graphs::ops::graph;
use glam::{Quat, Vec3};
use std::sync::LazyLock;
use std::time::Duration;
use throng::tree::Set;
use throng::*;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position, Reference};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

const BASE: usize = 0;
const ARM: usize = 1;

pub fn take(name: &str, node: usize, keys: Keys) -> Take {
    let channel = Channel { node, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    Take { name: name.into(), channels: vec![channel] }
}

/// In one second, the base slides from x = `from` to one further.
pub fn sliding(name: &str, from: f32) -> Take {
    take(name, BASE, Keys::Translation(vec![Vec3::X * from, Vec3::X * (from + 1.0)]))
}

/// A triangle, which is rigid or else has a corner on each of the doll's joints.
pub fn triangle(name: &str, is_skinned: bool) -> Mesh {
    let corners = if is_skinned { 0..3 } else { 0..0 };
    let (joints, weights) = corners.map(|joint| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])).unzip();
    let positions = vec![[0.0, 0.0, 0.0], [0.1, 1.0, 0.0], [0.0, 1.0, 1.0]];
    Mesh { name: name.into(), positions, joints, weights, triangles: vec![[0, 1, 2]], ..Mesh::default() }
}

pub fn doll_file(meshes: &[&str], takes: Vec<Take>) -> Vec<u8> {
    let nodes = vec![
        Node::new("base", None, Vec3::ZERO),
        Node::new("arm", Some(BASE), Vec3::Y),
        Node::new("hand", Some(ARM), Vec3::Z),
    ];
    let meshes = meshes.iter().map(|name| triangle(name, true)).collect();
    Document { nodes, skin: vec![0, 1, 2], meshes, takes }.to_glb()
}

pub fn rigid_file(name: &str) -> Vec<u8> {
    Document { meshes: vec![triangle(name, false)], ..Document::default() }.to_glb()
}

/// A bank of some files alone, whose clips keep all their movement in the pose.
pub fn bake<const N: usize>(files: [(&str, Vec<u8>); N]) -> Bank {
    Bank::from_bytes(Baker::new().input_files("", files).root_motion(false).bake().unwrap().bytes()).unwrap()
}

fn takes() -> Vec<Take> {
    let up = Quat::from_rotation_x(-90f32.to_radians());
    vec![
        sliding("slide", 0.0),
        sliding("other", 10.0),
        sliding("swing", 20.0),
        // The hand is 2 above the base, which is far away unless a mask leaves it out.
        Take {
            name: "raise".into(),
            channels: [sliding("", 50.0), take("", ARM, Keys::Rotation(vec![up; 2]))].map(|own| own.channels).concat(),
        },
        take("wave", ARM, Keys::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_y(40f32.to_radians())])),
        take("march", BASE, Keys::Translation(vec![Vec3::ZERO, Vec3::Z * 2.0])),
    ]
}

fn actor(groups: &str) -> Vec<u8> {
    format!("<actor>{groups}<material>m.xml</material></actor>").into()
}

fn mod_files() -> Vec<(&'static str, Vec<u8>)> {
    let animations = "<animations>
        <animation name='idle' file='doll.glb#slide'/> <animation name='walk' file='doll.glb#other'/>
        <animation name='attack_ranged' file='doll.glb#swing' event='0.4' load='0.1'/></animations>";
    let body = |mesh: &str, props: &str| {
        format!("<group><variant><mesh>doll.glb#{mesh}</mesh>{animations}<props>{props}</props></variant></group>")
    };
    let holding = |name: &str| {
        let prop = format!("<props><prop attachpoint='arm' actor='{name}.xml'/></props>");
        format!("<variant name='{name}' frequency='{}'>{prop}</variant>", u8::from(name == "sword"))
    };
    let weapons = format!("<group>{}{}</group>", holding("sword"), holding("axe"));
    let worn = "<prop attachpoint='root' actor='cape.xml'/>";
    let stances = "<group><variant name='idle' frequency='1'/><variant name='attack_ranged'><props>
        <prop attachpoint='loaded-hand' actor='arrow.xml'/><prop attachpoint='projectile' actor='arrow.xml'/>
        </props></variant></group>";
    let thing = |name: &str| actor(&format!("<group><variant><mesh>{name}.glb</mesh></variant></group>"));
    let template =
        |actor: &str| format!("<Entity><VisualActor><Actor>{actor}.xml</Actor></VisualActor></Entity>").into();
    vec![
        ("art/meshes/doll.glb", doll_file(&["Body", "Cape"], takes())),
        ("art/meshes/sword.glb", rigid_file("Sword")),
        ("art/meshes/axe.glb", rigid_file("Axe")),
        ("art/meshes/arrow.glb", rigid_file("Arrow")),
        ("art/actors/sword.xml", thing("sword")),
        ("art/actors/axe.xml", thing("axe")),
        ("art/actors/arrow.xml", thing("arrow")),
        ("art/actors/cape.xml", actor(&body("Cape", ""))),
        ("art/actors/soldier.xml", actor(&(body("Body", worn) + &weapons + stances))),
        ("art/actors/mount.xml", actor(&body("Body", "<prop attachpoint='hand' actor='soldier.xml'/>"))),
        ("simulation/templates/soldier.xml", template("soldier")),
        ("simulation/templates/mounted.xml", template("mount")),
    ]
}

pub static BANK: LazyLock<Bank> = LazyLock::new(|| {
    let blend =
        graph(|g| g.blend(g.number("Pick"), &[(g.clip("slide"), 0.0), (g.clip("other"), 1.0), (g.clip("march"), 2.0)]));
    let drivers = [
        ("doll.atr", "body { slide \n other \n swing \n march }".to_owned()),
        ("doll.animgraph.json", blend),
        ("fighter.animgraph.json", graph(|g| g.clip("swing"))),
    ];
    let looping = || ClipSettings::new().loops(true).root_travel(false);
    let glow = |from, to| [(Position::Phase(0.0), from), (Position::Phase(1.0), to)];
    let baker = Baker::new()
        .input_files("mod", mod_files())
        .input_files("", drivers)
        .error_mm(0.01)
        .clip("slide", looping().curve("glow", glow(0.0, 1.0)))
        .clip("other", looping().curve("glow", glow(5.0, 5.0)).curve("heat", glow(8.0, 8.0)))
        .clip("swing", looping().marker(MarkerKind::Event, Position::Phase(0.4)))
        .clip("raise", looping().marker(MarkerKind::Note("ouch".into()), Position::Phase(0.5)))
        .clip("wave", looping().additive(Reference::FirstFrame).curve("glow", glow(0.0, 2.0)))
        .clip("march", looping().root_travel(true));
    Bank::from_bytes(baker.bake().unwrap_or_else(|error| panic!("{error}")).bytes()).unwrap()
});

pub fn name(text: &str) -> Name {
    BANK.name(text).unwrap()
}

pub fn clip(name: &str) -> Playback {
    BANK.clip(name).unwrap().into()
}

pub fn mesh(name: &str) -> MeshId {
    BANK.mesh(name).unwrap()
}

pub fn rig() -> RigId {
    BANK.rig("doll.glb").unwrap()
}

pub fn soldier() -> Spawn<'static> {
    BANK.unit("soldier").unwrap().into()
}

/// A driver of the game's own that plays `slide`, and fights when it is told a repeat time in milliseconds.
pub struct Fighter;

impl Driver for Fighter {
    type State = ();
    type Command = u64;

    fn name(&self) -> &str {
        "fighter"
    }

    fn step(&self, (): &mut (), cue: Cue<u64>, turn: &mut Turn) -> Result<()> {
        match cue {
            Cue::Start => turn.clips().play(clip("slide")).map(drop),
            Cue::Command(repeat) => turn.clips().play(clip("swing").attack(Attack::every(ms(repeat)))).map(drop),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Clips,
    States,
    Tree,
    Graph,
    Own,
}

pub const KINDS: [Kind; 5] = [Kind::Clips, Kind::States, Kind::Tree, Kind::Graph, Kind::Own];

/// A soldier with each driver, and then a bare doll with each that it can have. All have just begun to play `slide`.
pub fn every_actor() -> impl Iterator<Item = Solo> {
    let bare = KINDS.into_iter().filter(|&kind| kind != Kind::States).map(|kind| Solo::doll(rig().into(), kind));
    every_soldier().chain(bare)
}

pub fn every_soldier() -> impl Iterator<Item = Solo> {
    KINDS.into_iter().map(|kind| Solo::doll(soldier(), kind))
}

impl Solo {
    pub fn doll(body: Spawn, kind: Kind) -> Self {
        let mut crowd = Crowd::new(BANK.clone());
        let driver = driver_of(&mut crowd, kind);
        let mut solo = Self { actor: crowd.spawn(body.driver(driver)).unwrap(), crowd, events: Events::new() };
        solo.start_sliding();
        solo
    }

    /// Fades to another driver, which plays `slide` from its start.
    pub fn hand_to(&mut self, kind: Kind, fade: Duration) {
        let driver = driver_of(&mut self.crowd, kind);
        self.any().set_driver(driver, fade).unwrap();
        self.start_sliding();
    }

    fn start_sliding(&mut self) {
        match self.crowd.driver(self.actor).unwrap() {
            DriverId::Clips => _ = self.plain().play(clip("slide")).unwrap(),
            DriverId::Tree(_) => _ = self.crowd.tree(self.actor).unwrap().set(leaf("slide")).unwrap(),
            _ => {}
        }
    }

    /// Has its driver hit once in every repeat time from now on.
    pub fn fight(&mut self, repeat: u64) {
        let (actor, attack) = (self.actor, Attack::every(ms(repeat)));
        match self.crowd.driver(actor).unwrap() {
            DriverId::Clips => _ = self.plain().play(clip("swing").attack(attack)).unwrap(),
            DriverId::States => _ = self.unit().fade(ms(0)).attack(name("attack_ranged"), attack).unwrap(),
            DriverId::Tree(_) => _ = self.crowd.tree(actor).unwrap().set(leaf("swing").attack(attack)).unwrap(),
            DriverId::Graph(_) => {
                let fighter = BANK.graph_info(BANK.graph("fighter").unwrap()).unwrap();
                self.crowd.set_graph(actor, fighter.id()).unwrap();
                self.crowd.graph(actor).unwrap().attack(fighter.clip_node("x0").unwrap(), attack).unwrap();
            }
            _ => {
                let fighter = self.crowd.add_driver(Fighter).unwrap();
                self.any().tell(fighter, repeat).unwrap();
            }
        }
    }

    /// Its crowd, saved and restored, which must have the same hash.
    pub fn restored(&self) -> Crowd {
        let mut crowd = Crowd::restore(self.crowd.bank().clone(), &self.crowd.snapshot()).unwrap();
        assert_eq!(crowd.lockstep_hash(), self.crowd.lockstep_hash());
        crowd.add_driver(Fighter).unwrap();
        crowd
    }

    pub fn any(&mut self) -> ActorCommands<'_> {
        self.crowd.actor(self.actor).unwrap()
    }

    pub fn overlay(&mut self) -> OverlayCommands<'_> {
        self.crowd.overlay(self.actor).unwrap()
    }

    /// A mask for the arm and the hand.
    pub fn upper_body(&mut self) -> MaskId {
        self.crowd.add_mask(rig(), &[("arm", 1.0)]).unwrap()
    }

    /// Plays turns of 200 ms up to a time, and gives the milliseconds of the hits.
    pub fn hits_until(&mut self, millis: u64) -> Vec<f64> {
        let mut hits = Vec::new();
        while self.crowd.now() < Time::from_millis(millis) {
            hits.extend(self.step(ms(200)).into_iter().filter(|(_, kind)| kind == "event").map(|(time, _)| time));
        }
        hits
    }

    #[track_caller]
    pub fn assert_joint(&self, joint: &str, millis: u64, expected: [f32; 3]) {
        let driver = self.crowd.driver(self.actor).unwrap();
        assert_at(self.joint_at(joint, Time::from_millis(millis)), expected, &format!("`{joint}` under {driver:?}"));
    }

    /// The names of the meshes that are drawn now, with no file's name before them.
    pub fn drawn(&self) -> String {
        let (draws, _) = evaluate(self.crowd.span(), self.crowd.now(), &[self.actor], Backend::best());
        let names = draws.iter().filter_map(Draw::mesh).map(|mesh| self.crowd.bank().mesh_info(mesh).unwrap().name());
        let mut names = Vec::from_iter(names.map(|name| name.rsplit('#').next().unwrap()));
        names.sort_unstable();
        names.join(" ")
    }

    /// The number of the first model that has a mesh of that name.
    pub fn model_of(&self, mesh: &str) -> u16 {
        let is_it = |own: MeshId| self.crowd.bank().mesh_info(own).unwrap().name().ends_with(mesh);
        let mut models = self.crowd.span().models(self.actor, self.crowd.now()).unwrap();
        models.position(|model| model.mesh.is_some_and(is_it)).unwrap() as u16
    }

    /// Checks that every back end draws each model's origin and hand where the lockstep queries have them.
    #[track_caller]
    pub fn assert_drawn_as_queried(&self, actors: &[ActorId], millis: u64) {
        let (span, time) = (self.crowd.span(), Time::from_millis(millis));
        for backend in crate::fixtures::backends() {
            let (draws, palettes) = evaluate(span, time, actors, backend);
            assert!(!draws.is_empty());
            for draw in &draws {
                let (origin, what) =
                    (span.model_transform(draw.actor(), draw.model(), time).unwrap(), format!("{draw:?}"));
                for point in [[0.0; 3], [0.3, 0.5, 0.7]] {
                    assert_at(draw.world().transform_point(point), origin.transform_point(point).into(), &what);
                }
                if let [_, _, hand] = palettes.of(draw) {
                    let socket = span.model_socket(draw.actor(), draw.model(), name("hand"), time).unwrap();
                    assert_at(
                        (*draw.world() * *hand).transform_point([0.0, 1.0, 1.0]),
                        socket.translation().into(),
                        &what,
                    );
                }
                let bounds = span.bounds(draw.actor()).unwrap();
                for vertex in crate::fixtures::skinned(span.bank(), draw, &palettes) {
                    let gaps = [vertex - bounds.min(), bounds.max() - vertex];
                    assert!(gaps.iter().all(|gap| gap.component_min() > -1e-3), "{vertex:?} is outside {bounds:?}");
                }
            }
        }
    }
}

fn driver_of(crowd: &mut Crowd, kind: Kind) -> DriverId {
    match kind {
        Kind::Clips => DriverId::Clips,
        Kind::States => DriverId::States,
        Kind::Tree => BANK.tree("doll").unwrap().into(),
        Kind::Graph => BANK.graph("doll").unwrap().into(),
        Kind::Own => crowd.add_driver(Fighter).unwrap().into(),
    }
}

/// Cuts the doll's tree to one leaf.
pub fn leaf(name: &str) -> Set {
    let tree = BANK.tree_info(BANK.tree("doll").unwrap()).unwrap();
    Set::new(tree.node(name).unwrap()).blend(ms(0)).knob_all(tree.root())
}

#[track_caller]
pub fn assert_at(found: ultraviolet::Vec3, expected: [f32; 3], what: &str) {
    assert!((found - expected.into()).mag() < 3e-3, "{what} is at {found:?}, and not at {expected:?}");
}
