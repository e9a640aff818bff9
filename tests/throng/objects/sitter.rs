//! An actor with real clips for a few of the village's options. Positions here have +Y up.

use super::*;
use crate::fixtures::Solo;
use glam::{Quat, Vec3};
use std::sync::LazyLock;
use throng::{Bank, Result, Transform};
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

/// Each clip's seconds, its root's travel along +Z and its turn, and how far ahead the seat starts and how it is turned.
/// They are those of the summary, but that `sit_back` starts 0.8 m away and not 0.9 m.
const CLIPS: [(&str, f32, [f32; 2], [f32; 2]); 7] = [
    ("sit_front_a", 2.0, [-0.7, 0.0], [-0.7, 0.0]),
    ("sit_front_b", 2.5, [1.0, 180.0], [1.0, 180.0]),
    ("sit_back", 2.5, [0.8, 0.0], [0.8, 0.0]),
    ("sit_fast", 1.0, [-0.5, 0.0], [-0.7, 0.0]),
    ("stand_front", 1.5, [0.7, 0.0], [0.0, 0.0]),
    ("bed_turn", 2.0, [0.0, 180.0], [0.0, 0.0]),
    ("walk", 1.0, [1.0, 0.0], [0.0, 0.0]),
];

/// A root that moves, a hand that is `1 + place / 10` above it in each clip, and an align bone that stays on the seat:
/// under the root, or beside it.
pub fn model(bone_parent: Option<usize>) -> Vec<u8> {
    model_around(bone_parent, false)
}

/// With `is_around_seat` each clip has the seat at the file's origin, and not the actor's start.
pub fn model_around(bone_parent: Option<usize>, is_around_seat: bool) -> Vec<u8> {
    let nodes = [("root", None, 0.0), ("hand", Some(0), 1.0), ("head", Some(0), 2.0), ("ALIGN", bone_parent, 0.0)];
    let takes = (0..).zip(CLIPS).map(|(place, (name, seconds, [travel, turn], [ahead, facing]))| {
        let placed = |z: f32, degrees: f32| (Vec3::Z * z, Quat::from_rotation_y(degrees.to_radians()));
        let (root, seat) = ([0.0, 0.5, 1.0].map(|phase| placed(travel * phase, turn * phase)), placed(ahead, facing));
        let from_seat = |(at, turn): (Vec3, Quat)| (seat.1.inverse() * (at - seat.0), seat.1.inverse() * turn);
        let (root, seat) = if is_around_seat { (root.map(from_seat), from_seat(seat)) } else { (root, seat) };
        let under = |(at, turn): (Vec3, Quat)| (turn.inverse() * (seat.0 - at), turn.inverse() * seat.1);
        let bone = if bone_parent.is_some() { root.map(under) } else { [seat; 3] };
        let hand = [(Vec3::Y * (1.0 + place as f32 / 10.0), Quat::IDENTITY); 3];
        let channels = [(0, root), (1, hand), (3, bone)].into_iter().flat_map(|(node, keys)| {
            let (positions, rotations) = keys.into_iter().unzip();
            let times = vec![0.0, seconds / 2.0, seconds];
            [Keys::Translation(positions), Keys::Rotation(rotations)].map(|keys| Channel {
                node,
                interpolation: Interpolation::Linear,
                times: times.clone(),
                keys,
            })
        });
        Take { name: name.into(), channels: channels.collect() }
    });
    let (positions, triangles) = (vec![[0.0; 3], [0.0, 2.0, 0.0], [0.1, 0.0, 0.0]], vec![[0, 1, 2]]);
    let (joints, weights) = (vec![[0; 4]; 3], vec![[1.0, 0.0, 0.0, 0.0]; 3]);
    Document {
        nodes: nodes.map(|(name, parent, y)| Node::new(name, parent, Vec3::Y * y)).into(),
        skin: (0..4).collect(),
        meshes: vec![Mesh { name: "Body".into(), positions, joints, weights, triangles, ..Mesh::default() }],
        takes: takes.collect(),
    }
    .to_glb()
}

const GRAPH: &str = r#"[{"op": "add", "type": "motion.clip", "as": "c"}, {"op": "set", "node": "$c", "key": "Clip", "value": "walk"},
    {"op": "root", "node": "$c"}]"#;

impl Site {
    pub fn baker(self) -> Baker {
        self.add_to(Baker::new())
    }

    fn add_to(self, baker: Baker) -> Baker {
        let creak = ClipSettings::new().marker(MarkerKind::Note("creak".into()), Position::Phase(0.75));
        baker.input_files("", self.0).clip("sit_front_a", creak.root_travel(true))
    }

    /// With the sitter, and a tree and a graph that can play its walk.
    pub fn bake(self) -> Bank {
        let site =
            self.with("sitter.glb", model(Some(0))).with("walker.atr", "walk").with("walker.animgraph.json", GRAPH);
        Bank::from_bytes(site.baker().bake().unwrap().bytes()).unwrap()
    }
}

/// Adds the village and the sitter.
pub fn add_to(baker: Baker) -> Baker {
    Site::village().with("sitter.glb", model(Some(0))).add_to(baker)
}

/// Adds the village alone, for another actor's clips.
pub fn add_village_to(baker: Baker) -> Baker {
    baker.input_files("", Site::village().0)
}

pub static BANK: LazyLock<Bank> = LazyLock::new(|| Site::village().bake());

/// From a level file's x, y, z and yaw.
pub fn located(bank: &Bank, [x, y, z, yaw]: [f64; 4]) -> Location {
    Location::upright(bank, [-x, z, y], yaw.to_radians())
}

/// `bench_open`.
pub fn bench(bank: &Bank) -> Object {
    Object::new(1, bank.helper_set("Bench").unwrap(), located(bank, [4.0, 5.0, 0.0, 0.0]))
}

/// The first variant with a clip that an object offers a villager.
pub fn variant(bank: &Bank, object: &Object, clip: &str) -> Variant {
    let (mut validator, query) = (Validator::new(bank.clone()), Query::new(bank.actor_class("Villager").unwrap()));
    let answer = validator.query(&query, object, &mut OpenGround).unwrap();
    *answer.passing().find(|variant| variant.clip_name() == bank.name(clip).ok()).unwrap()
}

impl Solo {
    pub(super) fn sitter(bank: &Bank) -> Self {
        Self::new(bank, bank.rig("sitter.glb").unwrap())
    }

    pub(super) fn objects(&mut self) -> ObjectCommands<'_> {
        self.crowd.objects(self.actor).unwrap()
    }

    /// Plays a clip on Place0 of the bench, and gives where the actor is.
    pub(super) fn use_bench(&mut self, clip: &str, from: [f64; 4], holds: bool) -> Result<Transform> {
        let bank = self.crowd.bank().clone();
        let (variant, from) = (variant(&bank, &bench(&bank), clip), located(&bank, from));
        if holds { self.objects().hold() } else { self.objects() }.play(&variant, from).map(|_| from.into())
    }

    /// Plays a turn, and moves the actor as a game would.
    pub(super) fn carry(&mut self, millis: u64, world: &mut Transform) -> String {
        let trace = self.trace(millis);
        self.crowd.span().apply_root_motion(&[self.actor], std::slice::from_mut(world)).unwrap();
        trace
    }
}

/// Compares with a level file's x, y, z and yaw, to 0.1 mm.
#[track_caller]
pub fn assert_at(found: impl Into<Location>, [x, y, z, yaw]: [f64; 4]) {
    let (position, turn) = throng_sandbox::level::stance(found.into());
    let miss = ((turn.to_degrees() - yaw + 540.0) % 360.0 - 180.0).abs();
    assert!(position.distance([x, y, z].into()) < 1e-4 && miss < 0.01, "{position} at {}", turn.to_degrees());
}
