//! A humanoid whose clips can be worked out by hand, and one actor of it that a graph drives.

use crate::fixtures::Solo;
use glam::{DQuat, DVec3, Quat, Vec3};
use std::sync::LazyLock;
use throng::graph::{Animator, GraphState, ParameterId, ParameterKind};
use throng::*;
use throng_baker::{
    BakeError, Baked, Baker, ClipSettings, MarkerKind, ModelFileSettings, Position, Reference, RigType,
};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

/// Each joint's name, parent and place. The hips are their own parent.
pub const JOINTS: [(&str, usize, [f32; 3]); 16] = [
    ("Hips", 0, [0.0, 1.0, 0.0]),
    ("Spine", 0, [0.0, 0.2, 0.0]),
    ("Neck", 1, [0.0, 0.3, 0.0]),
    ("Head", 2, [0.0, 0.15, 0.0]),
    ("LeftArm", 1, [0.2, 0.25, 0.0]),
    ("LeftForeArm", 4, [0.3, 0.0, -0.02]),
    ("LeftHand", 5, [0.3, 0.0, 0.02]),
    ("RightArm", 1, [-0.2, 0.25, 0.0]),
    ("RightForeArm", 7, [-0.3, 0.0, -0.02]),
    ("RightHand", 8, [-0.3, 0.0, 0.02]),
    ("LeftUpLeg", 0, [0.1, -0.05, 0.0]),
    ("LeftLeg", 10, [0.0, -0.45, 0.05]),
    ("LeftFoot", 11, [0.0, -0.45, -0.05]),
    ("RightUpLeg", 0, [-0.1, -0.05, 0.0]),
    ("RightLeg", 13, [0.0, -0.45, 0.05]),
    ("RightFoot", 14, [0.0, -0.45, -0.05]),
];

/// Each clip's name, seconds, and how far the hips go in it.
pub const CLIPS: [(&str, f32, [f32; 3]); 16] = [
    ("Idle", 2.0, [0.0; 3]),
    ("Walk", 1.0, [0.0, 0.0, 1.5]),
    ("Run", 0.5, [0.0, 0.0, 2.25]),
    ("Limp", 1.0, [0.0, 0.0, 1.0]),
    ("Ready", 1.0, [0.0; 3]),
    ("Attack", 0.5, [0.0; 3]),
    ("Hit", 0.5, [0.0; 3]),
    ("Death", 1.0, [0.0; 3]),
    ("Stand", 2.0, [0.0; 3]),
    ("Wave", 1.0, [0.0; 3]),
    ("Bow", 0.5, [0.0; 3]),
    ("Fall", 1.0, [0.0; 3]),
    ("Corner", 1.0, [0.0, 0.0, 2.0]),
    ("Climb", 1.0, [0.0, 1.0, 2.0]),
    ("Still", 0.0, [0.0; 3]),
    ("Nod", 1.0, [0.0; 3]),
];

/// In every clip each joint but the hips turns evenly about an axis of its own.
pub fn rotation(clip: &str, joint: usize, phase: f64) -> DQuat {
    let seed = (CLIPS.iter().position(|own| own.0 == clip).unwrap() * 17 + joint) as f64;
    let axis = DVec3::new((seed * 1.7).sin(), (seed * 2.9).cos(), (seed * 0.7).sin() + 0.1).normalize();
    let swing = if clip == "Climb" { 0.0 } else { 0.4 };
    DQuat::from_axis_angle(axis, if joint == 0 { 0.0 } else { 0.6 * (seed * 4.3).sin() + swing * phase })
}

pub static MODEL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let node = |(place, &(name, parent, at)): (usize, &(&str, usize, [f32; 3]))| {
        Node::new(name, (place > 0).then_some(parent), at.into())
    };
    let take = |&(name, seconds, travel): &(&str, f32, [f32; 3])| {
        let phases = &[0.0, 1.0][..if seconds == 0.0 { 1 } else { 2 }];
        let times = Vec::from_iter(phases.iter().map(|phase| phase * seconds));
        let channel = |node, keys| Channel { node, interpolation: Interpolation::Linear, times: times.clone(), keys };
        let turn = |joint, phase: f32| match (name, joint) {
            ("Corner", 0) => Quat::from_rotation_y(phase * std::f32::consts::FRAC_PI_2),
            _ => rotation(name, joint, phase.into()).as_quat(),
        };
        let turns = |joint| channel(joint, Keys::Rotation(phases.iter().map(|&phase| turn(joint, phase)).collect()));
        let places = phases.iter().map(|&phase| Vec3::Y + Vec3::from(travel) * phase).collect();
        let channels = (0..JOINTS.len()).map(turns).chain([channel(0, Keys::Translation(places))]).collect();
        Take { name: name.into(), channels }
    };
    let (nodes, skin) = (JOINTS.iter().enumerate().map(node).collect(), (0..JOINTS.len()).collect());
    Document { nodes, skin, meshes: vec![], takes: CLIPS.iter().map(take).collect() }.to_glb()
});

pub const SOLDIER: &str = include_str!("../../data/graphs/soldier.animgraph.json");

/// The figure and some graphs, which are called `0`, `1` and so on.
pub fn bake(graphs: &[&str]) -> Result<Baked, BakeError> {
    add_to(Baker::new().error_mm(0.2), graphs).bake()
}

pub fn add_to(baker: Baker, graphs: &[&str]) -> Baker {
    let notes = |name: &str, phases: &[f64]| {
        let note =
            |settings: ClipSettings, &phase| settings.marker(MarkerKind::Note(name.into()), Position::Phase(phase));
        phases.iter().fold(ClipSettings::new(), note)
    };
    let files =
        graphs.iter().enumerate().map(|(name, ops)| (format!("{name}.animgraph.json"), ops.as_bytes().to_vec()));
    baker
        .input_files("", files.chain([("Soldier.glb".into(), MODEL.clone())]))
        .model_file("Soldier.glb", ModelFileSettings::new().rig_type(RigType::Humanoid))
        .clip("Soldier.glb#Walk", notes("step", &[0.25, 0.75]))
        .clip("Soldier.glb#Run", notes("step", &[0.25, 0.75]))
        .clip("Soldier.glb#Limp", notes("step", &[0.35, 0.85]))
        .clip("Soldier.glb#Wave", notes("wave", &[0.0, 0.5]))
        .clip("Soldier.glb#Attack", notes("whoosh", &[0.2]).marker(MarkerKind::Event, Position::Phase(0.4)))
        .clip("Soldier.glb#Climb", ClipSettings::new().root_height(true))
        .clip("Soldier.glb#Death", ClipSettings::new().loops(false))
        .clip("Soldier.glb#Nod", ClipSettings::new().additive(Reference::FirstFrame))
}

pub fn bank(graphs: &[&str]) -> Bank {
    Bank::from_bytes(bake(graphs).unwrap_or_else(|error| panic!("{error}")).bytes()).unwrap()
}

pub fn puppet(ops: &str) -> Solo {
    Solo::of_graph(&bank(&[ops]), 0)
}

impl Solo {
    pub(super) fn of_graph(bank: &Bank, number: usize) -> Self {
        Self::new(bank, bank.graph(&number.to_string()).unwrap())
    }

    pub(super) fn animator(&mut self) -> Animator<'_> {
        self.crowd.graph(self.actor).unwrap()
    }

    pub(super) fn graph_state(&self) -> GraphState<'_> {
        self.crowd.graph_state(self.actor).unwrap()
    }

    pub(super) fn parameter(&self, name: &str) -> ParameterId {
        self.graph_state().graph().parameter(name).unwrap()
    }

    /// Sets parameters, as in `Speed=1.5 Attack`.
    pub(super) fn put(&mut self, words: &str) -> &mut Self {
        for word in words.split_whitespace() {
            let (name, number) = word.split_once('=').map_or((word, 1.0), |(name, text)| (name, text.parse().unwrap()));
            let id = self.parameter(name);
            let kind = self.graph_state().graph().parameters().find(|own| own.id == id).unwrap().kind;
            match kind {
                ParameterKind::Float => self.animator().set_float(id, number).map(drop),
                ParameterKind::Int => self.animator().set_int(id, number as i32).map(drop),
                _ => self.animator().set_bool(id, number != 0.0).map(drop),
            }
            .unwrap();
        }
        self
    }

    pub(super) fn pass(&mut self, millis: u64) -> &mut Self {
        self.step(ms(millis));
        self
    }

    /// Plays turns, and gives how far they take the actor along Z.
    pub(super) fn travel(&mut self, turns: usize, millis: u64) -> f32 {
        let step = |_| {
            self.pass(millis);
            let span = self.crowd.span();
            span.root_motion(self.actor, span.start(), span.end()).unwrap().translation().z
        };
        (0..turns).map(step).sum()
    }

    /// Plays turns, and gives their events with the names of states: `Wave@250 step@300`.
    pub(super) fn hear(&mut self, turns: usize, millis: u64) -> String {
        let mut heard = Vec::new();
        for _ in 0..turns {
            for ((time, label), event) in self.step(ms(millis)).into_iter().zip(&self.events) {
                let state = event.name.filter(|_| label == "state").map(|name| self.crowd.bank().text(name).unwrap());
                heard.push(format!("{}@{time}", state.unwrap_or(&label)));
            }
        }
        heard.join(" ")
    }

    /// The current states, outermost first: `Alive/Ready`.
    pub(super) fn current(&self) -> String {
        let live =
            Vec::from_iter(self.graph_state().live_states().filter(|live| live.is_current).map(|live| live.state));
        let counts = |state: &&graph::StateInfo| {
            state.machine().owner().is_none_or(|up| live.iter().any(|own| own.id() == up.id()))
        };
        Vec::from_iter(live.iter().filter(counts).map(|state| state.name())).join("/")
    }

    /// Each clip that shows at a time, with its weight and phase. One above the base has a `^`.
    pub(super) fn shown_at(&self, time: Time) -> Vec<(String, f64, f64)> {
        let entry = |layer: &LayerInfo| {
            let name = self.crowd.bank().clip_info(layer.clip).unwrap().name().rsplit('#').next().unwrap();
            (format!("{}{name}", if layer.stage == Stage::BASE { "" } else { "^" }), layer.weight.into(), layer.phase)
        };
        self.layers_at(time).iter().filter(|layer| layer.weight > 0.0).map(entry).collect()
    }

    /// `expected` reads like `Stand 0.5@0.25, Wave 0.5@0.25`, in any order.
    #[track_caller]
    pub(super) fn shows_at(&mut self, time: Time, expected: &str) -> &mut Self {
        let (found, expected) =
            (self.shown_at(time), Vec::from_iter(expected.split(", ").filter(|entry| !entry.is_empty())));
        let is_found = |entry: &&str| {
            let [name, weight, phase] = Vec::from_iter(entry.split([' ', '@']))[..] else { panic!("{entry}") };
            let is_near = |found: f64, text: &str| (found - text.parse::<f64>().unwrap()).abs() < 2e-6;
            found.iter().any(|own| own.0 == name && is_near(own.1, weight) && is_near(own.2, phase))
        };
        assert!(
            found.len() == expected.len() && expected.iter().all(is_found),
            "{found:?} at {time}, not {expected:?}"
        );
        self
    }

    #[track_caller]
    pub(super) fn shows(&mut self, expected: &str) -> &mut Self {
        self.shows_at(self.crowd.now(), expected)
    }

    /// The last turn's root motion: x, y, z and degrees.
    #[track_caller]
    pub(super) fn moves(&mut self, expected: [f32; 4]) -> &mut Self {
        let span = self.crowd.span();
        let motion = span.root_motion(self.actor, span.start(), span.end()).unwrap();
        let (step, turn) = (motion.translation(), motion.turn().to_degrees());
        let found = [step.x, step.y, step.z, turn];
        assert!((0..4).all(|at| (found[at] - expected[at]).abs() < 1e-4), "{found:?}, not {expected:?}");
        self
    }
}
