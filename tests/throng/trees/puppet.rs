//! A rig whose joints' places tell the share that each clip has of them, and one actor to play trees on it.

use crate::fixtures::assert_near;
use glam::{Quat, Vec3};
use std::sync::LazyLock;
use std::time::Duration;
use throng::tree::*;
use throng::{ActorId, Bank, Crowd, EventKind, Events, Result, RootMotion, Time, ms};
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::gltf_writer::{self as gltf, Channel, Document, Interpolation, Keys, Take};

pub const JOINTS: [&str; 3] = ["leg", "arm", "lid"];

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    pub loops: bool,
    pub covers: &'static [&'static str],
    /// Along +Z, in one play.
    pub travel: f32,
    pub notes: &'static [(&'static str, f64)],
}

const fn clip(name: &'static str, seconds: f32, loops: bool, covers: &'static [&'static str], travel: f32) -> Clip {
    Clip { name, seconds, loops, covers, travel, notes: &[] }
}

const BODY: &[&str] = &["leg", "arm"];

pub const CLIPS: [Clip; 10] = [
    clip("idle", 2.0, true, BODY, 0.0),
    clip("wave", 1.0, false, &["arm"], 0.0),
    Clip { notes: &[("left", 0.0), ("right", 0.5)], ..clip("walk", 1.0, true, BODY, 40.0) },
    Clip { notes: &[("thud", 0.3)], ..clip("run", 0.5, true, BODY, 60.0) },
    Clip { notes: &[("clip out", 0.3), ("reload done", 1.0)], ..clip("reload", 1.0, false, &["arm"], 0.0) },
    Clip { notes: &[("release", 0.6)], ..clip("throw", 0.5, false, BODY, 10.0) },
    clip("lean_left", 0.0, false, &["arm"], 0.0),
    clip("blink", 0.0, false, &["lid"], 0.0),
    Clip { notes: &[("wink", 0.0)], ..clip("squint", 0.0, false, &["lid"], 0.0) },
    Clip { notes: &[("odd", 0.4)], ..clip("limp", 0.7, true, BODY, 7.0) },
];

/// Where a clip puts each joint that it covers. At rest they are at the origin.
pub fn mark(name: &str) -> Vec3 {
    let number = CLIPS.iter().position(|clip| clip.name == name).unwrap() as f32 + 1.0;
    Vec3::new((number * 1.1).sin(), (number * 2.3).cos(), (number * 0.7).sin() + 0.2)
}

const DEMO: &str = "body { \n idle \n wave \n move : loopsync { walk \n run } \n act { reload \n throw }
    lean : additive { lean_left } } \n face { blink }";

/// The nodes that the controllers need. Only some leaves have clips.
pub const RIFLEMAN: &str = "ahead { body { idle \n throw \n reload \n gait : loopsync { walk \n run \n limp }
    level { flat } \n raised { legs_up } \n lowered { legs_down }
    grid : nonloopsync { low { low_l \n low_m \n low_r } \n high { high_l \n high_m \n high_r } }
    ragged { one { a } \n two { b \n c } } \n twin \n twin } \n squint } \n left { wave } \n right { blink }";

pub fn bake(trees: &[(&str, &str)]) -> Bank {
    Bank::from_bytes(baker(trees).bake().unwrap().bytes()).unwrap()
}

pub fn baker(trees: &[(&str, &str)]) -> Baker {
    let mut nodes = vec![gltf::Node::new("hips", None, Vec3::ZERO)];
    nodes.extend(JOINTS.map(|joint| gltf::Node::new(joint, Some(0), Vec3::ZERO)));
    nodes.push(gltf::Node::new("crown", Some(0), Vec3::Y));
    let mut baker = Baker::new().error_mm(0.01);
    let takes = CLIPS.iter().map(|clip| {
        let times = if clip.seconds == 0.0 { vec![0.0] } else { vec![0.0, clip.seconds] };
        let channel = |node, keys: [Vec3; 2]| {
            let keys = Keys::Translation(keys[..times.len()].to_vec());
            Channel { node, interpolation: Interpolation::Linear, times: times.clone(), keys }
        };
        let place = |joint| 1 + JOINTS.iter().position(|own| own == joint).unwrap();
        let mut channels: Vec<_> =
            clip.covers.iter().map(|joint| channel(place(joint), [mark(clip.name); 2])).collect();
        channels.extend((clip.travel > 0.0).then(|| channel(0, [Vec3::ZERO, Vec3::Z * clip.travel])));
        Take { name: clip.name.into(), channels }
    });
    let model = Document { nodes, skin: (0..5).collect(), meshes: vec![], takes: takes.collect() }.to_glb();
    for clip in &CLIPS {
        let settings = ClipSettings::new().loops(clip.loops);
        let note = |settings: ClipSettings, &(text, phase): &(&str, f64)| {
            settings.marker(MarkerKind::Note(text.into()), Position::Phase(phase))
        };
        baker = baker.clip(format!("puppet.glb#{}", clip.name), clip.notes.iter().fold(settings, note));
    }
    let trees = trees.iter().map(|(name, text)| (format!("{name}.atr"), text.as_bytes().to_vec()));
    baker.input_files("art", trees.chain([("puppet.glb".into(), model)]))
}

pub static BANK: LazyLock<Bank> =
    LazyLock::new(|| bake(&[("demo", DEMO), ("rifleman", RIFLEMAN), ("bare", "nothing")]));

pub fn turned(degrees: f32, position: [f32; 3]) -> throng::Transform {
    let matrix = glam::Mat4::from_rotation_translation(Quat::from_rotation_y(degrees.to_radians()), position.into());
    throng::Transform::from_array(std::array::from_fn(|place| matrix.row(place / 4)[place % 4]))
}

pub struct Puppet {
    pub crowd: Crowd,
    pub actor: ActorId,
    pub tree: throng::TreeId,
    pub events: Events,
    /// Since they were last taken: the flag, the text and the time.
    pub notes: Vec<(Option<Flag>, String, Time)>,
    pub moved: RootMotion,
}

/// The names and numbers of a text such as `idle 0.5, walk 1`.
fn pairs(text: &str) -> impl Iterator<Item = (&str, f64)> {
    text.split(", ").filter_map(|pair| pair.split_once(' ')).map(|(name, number)| (name, number.parse().unwrap()))
}

impl Puppet {
    pub fn on(bank: &Bank, tree: &str) -> Self {
        let (mut crowd, tree) = (Crowd::new(bank.clone()), bank.tree(tree).unwrap());
        let actor = crowd.spawn(tree).unwrap();
        Self { crowd, actor, tree, events: Events::new(), notes: Vec::new(), moved: RootMotion::IDENTITY }
    }

    pub fn demo() -> Self {
        Self::on(&BANK, "demo")
    }

    pub fn rifleman() -> Self {
        Self::on(&BANK, "rifleman")
    }

    pub fn node(&self, name: &str) -> NodeId {
        self.crowd.bank().tree_info(self.tree).unwrap().node(name).unwrap()
    }

    pub fn calls(&mut self) -> TreeCommands<'_> {
        self.crowd.tree(self.actor).unwrap()
    }

    pub fn state(&self) -> TreeState<'_> {
        self.crowd.tree_state(self.actor).unwrap()
    }

    pub fn try_set(&mut self, name: &str, options: impl FnOnce(Set) -> Set) -> Result<()> {
        let set = options(self.node(name).into());
        self.calls().set(set).map(drop)
    }

    #[track_caller]
    pub fn set(&mut self, name: &str, weight: f32, blend: f64, options: impl FnOnce(Set) -> Set) -> &mut Self {
        self.try_set(name, |set| options(set.weight(weight).blend(Duration::from_secs_f64(blend)))).unwrap();
        self
    }

    /// Sets a weight at once.
    pub fn cut(&mut self, name: &str, weight: f32) -> &mut Self {
        self.set(name, weight, 0.0, |set| set)
    }

    pub fn clear(&mut self, name: &str, blend: f64) -> &mut Self {
        let node = self.node(name);
        self.calls().clear(node, Duration::from_secs_f64(blend)).unwrap();
        self
    }

    pub fn step(&mut self, step: Duration) -> &mut Self {
        self.crowd.advance(step, &mut self.events).unwrap();
        for event in &self.events {
            let text =
                event.name.filter(|_| event.kind == EventKind::Note).map(|name| self.crowd.bank().text(name).unwrap());
            self.notes.push((event.flag, text.unwrap_or(event.kind.as_str()).into(), event.time));
        }
        let span = self.crowd.span();
        self.moved = self.moved.then(span.root_motion(self.actor, span.start(), span.end()).unwrap());
        self
    }

    /// So many turns of 125 ms.
    pub fn update(&mut self, turns: usize) -> &mut Self {
        (0..turns).fold(self, |puppet, _| puppet.step(ms(125)))
    }

    #[track_caller]
    pub fn weights(&mut self, expected: &str) -> &mut Self {
        for (name, weight) in pairs(expected) {
            assert_near(self.state().node(self.node(name)).unwrap().weight, weight, 2e-4);
        }
        self
    }

    #[track_caller]
    pub fn times(&mut self, expected: &str) -> &mut Self {
        for (name, time) in pairs(expected) {
            assert_near(self.state().phase(self.node(name)).unwrap(), time, 2e-4);
        }
        self
    }

    pub fn joint(&self, joint: &str, time: Time) -> Vec3 {
        let name = self.crowd.bank().name(joint).unwrap();
        Vec3::from(*self.crowd.span().socket(self.actor, name, time).unwrap().translation().as_array())
    }

    /// The clips' shares of a joint, as the pose has them.
    #[track_caller]
    pub fn shares(&mut self, joint: &str, expected: &str) -> &mut Self {
        // A turn of no length shows the calls, and changes nothing.
        self.step(Duration::ZERO);
        let found = self.joint(joint, self.crowd.now());
        let expected: Vec3 = pairs(expected).map(|(name, share)| mark(name) * share as f32).sum();
        assert!(found.abs_diff_eq(expected, 3e-4), "{joint} is at {found}, not {expected}");
        self
    }

    /// Takes the notes, which must be these, as in `r:clip out, r:end`.
    #[track_caller]
    pub fn heard(&mut self, expected: &str) -> &mut Self {
        let expected = expected.split(", ").filter_map(|note| note.split_once(':'));
        let expected: Vec<_> = expected.map(|(flag, text)| (Some(Flag::named(flag)), text.to_owned())).collect();
        assert_eq!(self.notes.drain(..).map(|(flag, text, _)| (flag, text)).collect::<Vec<_>>(), expected);
        self
    }

    /// Takes the notes as text with their milliseconds: `left@0 end@1000`.
    pub fn trace(&mut self) -> String {
        let notes = self.notes.drain(..).map(|(_, text, time)| format!("{text}@{}", time.as_micros() as f64 / 1e3));
        notes.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn has_moved(&mut self, expected: f64) -> &mut Self {
        assert_near(std::mem::take(&mut self.moved).translation().z, expected, 2e-3);
        self
    }
}

pub fn flagged(name: &str) -> impl Fn(Set) -> Set {
    move |set| set.flagged(Flag::named(name))
}
