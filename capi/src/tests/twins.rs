//! The banks, and a C crowd beside a Rust one that is given the same commands.

use super::*;
use std::sync::LazyLock;
use throng::{ActorId, Bank, Crowd, Events, Spawn};
use throng_baker::{BakeError, Baked, Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::army::{self, village};

const GRAPH: &str = r#"[
  {"op": "param", "name": "Speed"},
  {"op": "param", "name": "Go", "kind": "Flag", "trigger": true},
  {"op": "param", "name": "Rank", "kind": "Integer"},
  {"op": "param", "name": "Mood", "kind": "Id"},
  {"op": "param", "name": "Wind", "kind": "Vector"},
  {"op": "param", "name": "Enemy", "kind": "Target"},
  {"op": "add", "type": "motion.stateMachine", "name": "Body", "as": "body"},
  {"op": "state", "machine": "$body", "name": "Rest", "as": "rest"},
  {"op": "state", "machine": "$body", "name": "March", "as": "march"},
  {"op": "transition", "machine": "$body", "from": "Rest", "to": "March"},
  {"op": "add", "type": "motion.clip", "as": "idle"},
  {"op": "set", "node": "$idle", "key": "Clip", "value": "Idle"},
  {"op": "connect", "from": "$idle", "to": "$rest.output", "pin": "Pose"},
  {"op": "add", "type": "motion.clip", "as": "walk"},
  {"op": "set", "node": "$walk", "key": "Clip", "value": "Walk"},
  {"op": "connect", "from": "$walk", "to": "$march.output", "pin": "Pose"},
  {"op": "add", "type": "motion.parameter", "as": "go"},
  {"op": "set", "node": "$go", "key": "Name", "value": "Go"},
  {"op": "connect", "from": "$go", "to": "$march.output", "pin": "Enter"}
]"#;

fn bytes(baked: std::result::Result<Baked, BakeError>) -> Vec<u8> {
    baked.unwrap().bytes().to_vec()
}

/// An archer and a rider, with finished palettes.
pub static ARMY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let baker = Baker::new().input_files("army", army::files()).finished_palettes_mm(20.0);
    bytes(baker.unit("units/archer").unit("units/rider").bake())
});
/// The same art after a patch, which has added a woodcutter and taken the rider away.
pub static PATCHED_ARMY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    bytes(Baker::new().input_files("army", army::files()).unit("units/woodcutter").unit("units/archer").bake())
});
/// The trees `soldier` and `turret`.
pub static SQUAD: LazyLock<Vec<u8>> = LazyLock::new(|| bytes(throng_sandbox::squad::bake()));
/// A humanoid, the graph `stroll` and benches.
pub static VILLAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let files = village::files().into_iter().filter(|(name, _)| *name != "scenery.glb");
    let baker = Baker::new().input_files("village", files.chain([("stroll.animgraph.json", GRAPH.into())]));
    let blow = ClipSettings::new().marker(MarkerKind::Event, Position::Phase(0.5));
    bytes(baker.set("rigType", "humanoid").clip("Walk", blow).bake())
});

pub const TURN_US: u64 = 200_000;
pub const HITS: ThrongAttack = ThrongAttack { repeat_us: 700_000, first_hit_us: 300_000 };

pub fn hits() -> throng::Attack {
    throng::Attack::every(ms(700)).first_hit_in(ms(300))
}

pub fn vector(x: f32, y: f32, z: f32) -> ThrongVector {
    ThrongVector { x, y, z }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_translation([x, y, z])
}

pub struct Twins {
    pub bank: Bank,
    pub rust: Crowd,
    pub events: Events,
    pub c_bank: *mut ThrongBank,
    pub c: *mut ThrongCrowd,
    pub span: *const ThrongSpan,
}

impl Twins {
    pub fn new(bytes: &[u8]) -> Self {
        let (bank, c_bank) =
            (Bank::from_bytes(bytes).unwrap(), one!(throng_bank_from_bytes(bytes.as_ptr(), bytes.len())));
        let c = one!(throng_crowd_create(c_bank));
        let span = one!(throng_crowd_span(c));
        let mut twins = Self { rust: Crowd::new(bank.clone()), events: Events::new(), bank, c_bank, c, span };
        // A test's first actors take the indices of these, so each has a stale id to be mistaken for.
        let rig = twins.bank.rigs().next().unwrap().id();
        for (own, actor) in [(); 4].map(|()| twins.spawn(rig)) {
            twins.rust.despawn(own).unwrap();
            c!(throng_crowd_despawn(c, &actor, 1, 0));
        }
        for _ in 0..2 {
            twins.rust.advance(ms(0), &mut twins.events).unwrap();
            one!(throng_crowd_advance(c, 0));
        }
        twins
    }

    pub fn find(&self, kind: ThrongKind, name: &str) -> ThrongHandle {
        one!(throng_bank_find(self.c_bank, kind as u32, text(name)))
    }

    pub fn spawn<S: Id + Copy + Into<Spawn<'static>>>(&mut self, source: S) -> (ActorId, ThrongActor) {
        let (own, actor) =
            (self.rust.spawn(source).unwrap(), one!(throng_crowd_spawn(self.c, source.bits(), null()), 1));
        assert_eq!(actor, own.to_bits());
        (own, actor)
    }

    pub fn now(&self) -> u64 {
        self.rust.now().as_micros()
    }

    /// All that the two hold is the same, their waiting commands included.
    #[track_caller]
    pub fn agree(&self) {
        let (saved, own) = (all!(throng_crowd_snapshot(self.c)), self.rust.snapshot());
        assert!(saved == own, "{:?}", throng::first_difference(&saved, &own));
        assert_eq!(one!(throng_crowd_hash(self.c)), self.rust.lockstep_hash());
    }

    /// Plays turns, in which the two must agree, and gives their events.
    #[track_caller]
    pub fn turns(&mut self, count: usize) -> Vec<ThrongEvent> {
        let mut heard = Vec::new();
        for _ in 0..count {
            self.agree();
            self.rust.advance(us(TURN_US), &mut self.events).unwrap();
            assert_eq!(one!(throng_crowd_advance(self.c, TURN_US)), self.events.len());
            let events = all!(throng_crowd_events(self.c));
            assert_eq!(events.len(), self.events.len());
            for (event, own) in events.iter().zip(&self.events) {
                let kind = ["other", "load", "event", "sound", "note", "end", "state"][event.kind as usize];
                assert_eq!(
                    (event.time_us, event.actor, kind),
                    (own.time.as_micros(), own.actor.to_bits(), own.kind.as_str())
                );
                assert_eq!(
                    [event.name, event.projectile, event.node],
                    [bits(own.name), bits(own.projectile), bits(own.node)]
                );
                assert_eq!((event.model, event.flag), (own.model.into(), own.flag.map_or(0, |flag| flag.to_bits())));
            }
            heard.extend(events);
        }
        self.agree();
        heard
    }
}

impl Drop for Twins {
    fn drop(&mut self) {
        let statuses = raw!([throng_bank_destroy(self.c_bank), throng_crowd_destroy(self.c)]);
        assert!(statuses == [THRONG_OK; 2] || std::thread::panicking());
    }
}

pub fn hit_times(events: &[ThrongEvent]) -> Vec<u64> {
    events.iter().filter(|event| event.kind == ThrongEventKind::Event as u32).map(|event| event.time_us).collect()
}
