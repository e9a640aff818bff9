//! The behaviour layer, on `soldier.atr` with clips that only have lengths and notes.

mod routes;
mod scenarios;
mod scripts;
mod soldiers;
mod vocabulary;

use glam::Vec3;
use std::sync::LazyLock;
use throng::tree::behaviour::*;
use throng::tree::{NodeId, TreeState};
use throng::{ActorId, Bank, Crowd, Events, Result, ms};
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::gltf_writer::{self as gltf, Channel, Document, Interpolation, Keys, Take};
use throng_sandbox::squad::{SOLDIER_TREE, TURRET_TREE};

/// Each plays once, in 400 ms.
const STEPS: &str = "start_walk halt_right_foot halt_left_foot start_crouch_walk start_crouch_run halt_crouch kneel_down \
    kneel_up crawl_start crawl_halt drop_from_stand drop_from_crouch dive rise_to_crouch rise_to_run arms_reload \
    toss_grenade staged_salute";
/// Each takes a second, and goes 2 m.
const LOOPS: &str = "walk_stand walk_crouch run_stand_fwd run_stand_left run_crouch_fwd crawl";

/// The clip `words` has each of the vocabulary's [`ROWS`](vocabulary::ROWS), in order.
pub static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut baker = Baker::new();
    let clips = STEPS.split_whitespace().chain(["words"]).map(|name| (name, 0.4, 0.0));
    let takes = clips.chain(LOOPS.split(' ').map(|name| (name, 1.0, 2.0))).map(|(name, seconds, metres)| {
        baker = std::mem::take(&mut baker).clip(name, ClipSettings::new().loops(metres > 0.0));
        let (times, keys) = (vec![0.0, seconds], Keys::Translation(vec![Vec3::ZERO, Vec3::Z * metres]));
        Take {
            name: name.into(),
            channels: vec![Channel { node: 0, interpolation: Interpolation::Linear, times, keys }],
        }
    });
    let nodes = vec![gltf::Node::new("hips", None, Vec3::ZERO), gltf::Node::new("head", Some(0), Vec3::Y)];
    let model = Document { nodes, skin: vec![0, 1], meshes: vec![], takes: takes.collect() }.to_glb();
    let notes = [
        ("arms_reload", "clip out", 0.25),
        ("arms_reload", "footstep", 0.5),
        ("arms_reload", "reload done", 0.75),
        ("dive", "bodyfall large", 0.75),
        ("walk_stand", "footstep", 0.5),
    ];
    for (clip, text, at) in notes.into_iter().chain(vocabulary::ROWS.iter().map(|row| ("words", row.0, 0.5))) {
        baker = baker.clip(clip, ClipSettings::new().marker(MarkerKind::Note(text.into()), Position::Phase(at)));
    }
    let trees = [
        ("soldier.atr", format!("{SOLDIER_TREE}words")),
        ("turret.atr", TURRET_TREE.into()),
        ("small.atr", "torso { fire \n kneel_down }".into()),
    ];
    let files = trees.map(|(name, text)| (name, text.into_bytes())).into_iter().chain([("man.glb", model)]);
    baker.input_files("", files).bake().unwrap().bytes().to_vec()
});

static BANK: LazyLock<Bank> = LazyLock::new(|| Bank::from_bytes(&BYTES).unwrap());

fn node(name: &str) -> NodeId {
    BANK.tree_info(BANK.tree("soldier").unwrap()).unwrap().node(name).unwrap()
}

/// One soldier in a crowd of his own.
struct Private {
    crowd: Crowd,
    scripts: Scripts,
    events: Events,
    actor: ActorId,
}

impl Private {
    fn on(tree: &str, seed: u64) -> Self {
        let (mut crowd, mut scripts) = (Crowd::new(BANK.clone()), Scripts::new(&BANK));
        let actor = crowd.spawn(BANK.tree(tree).unwrap()).unwrap();
        scripts.soldiers().add(&mut crowd, actor, seed).unwrap();
        Self { crowd, scripts, events: Events::new(), actor }
    }

    fn new() -> Self {
        let mut private = Self::on("soldier", 1);
        assert_eq!(private.effects(), "MoveGun(Right)@0");
        private
    }

    fn calls(&mut self) -> SoldierCommands<'_> {
        self.scripts.soldiers().command(&mut self.crowd, self.actor).unwrap()
    }

    fn variables(&mut self) -> Variables {
        *self.calls().variables()
    }

    fn state(&self) -> TreeState<'_> {
        self.crowd.tree_state(self.actor).unwrap()
    }

    fn goal(&self, name: &str) -> f32 {
        self.state().node(node(name)).unwrap().goal
    }

    fn start(&mut self, behaviour: &str, script: impl AsyncFnOnce(Soldier) -> Result<()> + 'static) -> bool {
        self.scripts.start(&mut self.crowd, self.actor, behaviour, script).unwrap()
    }

    fn try_turn(&mut self, millis: u64) -> Result<()> {
        self.crowd.advance(ms(millis), &mut self.events).unwrap();
        self.scripts.update(&mut self.crowd, &self.events)
    }

    fn turns(&mut self, count: usize, millis: u64) {
        (0..count).for_each(|_| self.try_turn(millis).unwrap());
    }

    /// Takes the effects, as text with their milliseconds.
    fn effects(&mut self) -> String {
        let effects = self.scripts.soldiers().drain_effects().map(|effect| match effect.kind {
            EffectKind::Sound(sound) => format!("{sound}@{}", effect.time.as_micros() / 1000),
            kind => format!("{kind:?}@{}", effect.time.as_micros() / 1000),
        });
        effects.collect::<Vec<_>>().join(" ")
    }
}
