//! Each feature through Rust and through C, on a few of the built-in archers and on many:
//!
//!     cargo bench -p throng-c
//!
//! A command is timed with the turn of 200 ms that carries it out. All runs on one thread.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::ptr::{null, null_mut};
use throng::correction::JointId;
use throng::ultraviolet::Mat4;
use throng::*;
use throng_c::*;

const COUNTS: [usize; 2] = [4, 10_000];
const TURN_US: u64 = 200_000;
const JOINTS: [&str; 3] = ["head", "chest", "hand_R"];

/// A C call that must succeed.
macro_rules! c {
    ($call:expr) => {{
        // SAFETY: every pointer here is null or live, and has its true size beside it.
        let status = unsafe { $call };
        assert_eq!(status, ThrongStatus::THRONG_OK);
    }};
}

fn zeroed<T: Copy>() -> T {
    // SAFETY: it is used only for C structs of numbers, and of pointers that may be null.
    unsafe { std::mem::zeroed() }
}

/// A number that differs from actor to actor and from turn to turn, from 1 to 1.5.
fn varying(actor: usize, turn: usize) -> f32 {
    1.0 + ((actor + turn) % 9) as f32 / 16.0
}

struct InRust {
    crowd: Crowd,
    unit: UnitId,
    actors: Vec<ActorId>,
    visible: Vec<Visible>,
    shot: ClipId,
    chest: Name,
    joints: Vec<JointId>,
    answer: Joints,
    events: Events,
    frame: Frame,
}

impl InRust {
    fn new(bytes: &[u8], count: usize) -> Result<Self> {
        let bank = Bank::from_bytes(bytes)?;
        let (mut crowd, unit, rig) = (Crowd::new(bank.clone()), bank.unit("units/archer")?, bank.rig("archer.glb")?);
        let actors = (0..count).map(|_| crowd.spawn(unit)).collect::<Result<Vec<_>>>()?;
        let visible = actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)).collect();
        let joints = JOINTS.iter().map(|name| bank.joint(rig, name)).collect::<Result<_>>()?;
        let (shot, chest, (answer, events, frame)) =
            (bank.clip("archer.glb#Shoot")?, bank.name("chest")?, Default::default());
        let mut own = Self { crowd, unit, actors, visible, shot, chest, joints, answer, events, frame };
        own.command(|_, _, _| Ok(())).map(|()| own)
    }

    fn command(&mut self, command: impl Fn(&mut Crowd, usize, ActorId) -> Result<()>) -> Result<()> {
        self.actors.iter().enumerate().try_for_each(|(place, &actor)| command(&mut self.crowd, place, actor))?;
        self.crowd.advance(ms(TURN_US / 1000), &mut self.events)
    }

    fn run(&mut self, feature: Feature, turn: usize) -> Result<()> {
        let (span, now, Self { shot, chest, unit, .. }) = (self.crowd.span(), self.crowd.now(), &*self);
        let (shot, chest, unit, first) = (*shot, *chest, *unit, self.actors[0]);
        match feature {
            Feature::Speed => {
                self.command(|crowd, place, actor| crowd.unit(actor)?.walk(varying(place, turn)).map(drop))
            }
            Feature::Overlay => {
                let playback = Playback::new(shot).restart();
                self.command(|crowd, _, actor| crowd.overlay(actor)?.cross_fade(playback, ms(100)).map(drop))
            }
            Feature::Aim => self.command(|crowd, place, actor| {
                crowd.actor(actor)?.aim(Aim::joint(chest).yaw(30.0 * varying(place, turn))).map(drop)
            }),
            Feature::Attach => self.command(|crowd, place, actor| match (place, turn % 2) {
                (0, _) => Ok(()),
                (_, 0) => crowd.actor(actor)?.attach(first, chest).map(drop),
                _ => crowd.actor(actor)?.detach().map(drop),
            }),
            Feature::Spawn => {
                for actor in &mut self.actors {
                    let gone = std::mem::replace(actor, self.crowd.spawn(unit)?);
                    self.crowd.despawn(gone)?;
                }
                self.command(|_, _, _| Ok(()))
            }
            Feature::Curve => self.actors.iter().try_for_each(|&actor| span.curve(actor, chest, now).map(drop)),
            Feature::Joints => span.joints(now, &self.actors, &self.joints, JointSpace::Model, &mut self.answer),
            Feature::Draw => {
                span.draw(now, &self.visible, &[Camera::new(Mat4::identity(), 100.0)], &mut self.frame).map(drop)
            }
        }
    }
}

struct InC {
    bank: *mut ThrongBank,
    crowd: *mut ThrongCrowd,
    span: *const ThrongSpan,
    frame: *mut ThrongFrame,
    /// The unit, the rig, a clip and a joint's name.
    handles: [ThrongHandle; 4],
    actors: Vec<ThrongActor>,
    hosts: Vec<ThrongActor>,
    visible: Vec<ThrongVisible>,
    numbers: Vec<f32>,
    angles: Vec<ThrongAngles>,
    joints: Vec<ThrongTransform>,
}

impl InC {
    fn new(bytes: &[u8], count: usize) -> Self {
        let (mut bank, mut crowd, mut span, mut frame) = (null_mut(), null_mut(), null(), null_mut());
        c!(throng_bank_from_bytes(bytes.as_ptr(), bytes.len(), &mut bank));
        c!(throng_crowd_create(bank, &mut crowd));
        c!(throng_crowd_span(crowd, &mut span));
        c!(throng_frame_create(null(), &mut frame));
        let names = [
            (ThrongKind::Unit, "units/archer"),
            (ThrongKind::Rig, "archer.glb"),
            (ThrongKind::Clip, "archer.glb#Shoot"),
            (ThrongKind::Name, "chest"),
        ];
        let (mut handles, mut actors) = ([0; 4], vec![0; count]);
        for ((kind, name), handle) in names.into_iter().zip(&mut handles) {
            c!(throng_bank_find(bank, kind as u32, name.into(), handle));
        }
        c!(throng_crowd_spawn(crowd, handles[0], null(), actors.as_mut_ptr(), count));
        c!(throng_crowd_advance(crowd, TURN_US, &mut 0));
        let seen = |&actor| ThrongVisible { world: Transform::IDENTITY.into(), actor, ..zeroed() };
        let (visible, hosts) = (actors.iter().map(seen).collect(), vec![actors[0]; count]);
        let (numbers, angles, joints) = (vec![0.0; count], vec![zeroed(); count], vec![zeroed(); JOINTS.len() * count]);
        Self { bank, crowd, span, frame, handles, actors, hosts, visible, numbers, angles, joints }
    }

    fn run(&mut self, feature: Feature, turn: usize) {
        let Self { crowd, span, frame, handles: [unit, rig, shot, chest], .. } = *self;
        // The first turn is the only one that a query sees.
        let (actors, count, now) = (self.actors.as_mut_ptr(), self.actors.len(), TURN_US);
        match feature {
            Feature::Speed => {
                self.numbers.iter_mut().enumerate().for_each(|(place, speed)| *speed = varying(place, turn));
                c!(throng_unit_walk_each(crowd, actors, self.numbers.as_ptr(), count, null()));
            }
            Feature::Overlay => {
                let (size, flags) = (size_of::<ThrongPlainOptions>() as u32, THRONG_PLAY_OVERLAY | THRONG_PLAY_RESTART);
                let options = ThrongPlainOptions { size, flags, ..zeroed() };
                c!(throng_plain_cross_fade(crowd, actors, count, shot, 1.0, 100_000, &options));
            }
            Feature::Aim => {
                self.angles.iter_mut().enumerate().for_each(|(place, angles)| angles.yaw = 30.0 * varying(place, turn));
                c!(throng_actor_aim(crowd, actors, self.angles.as_ptr(), count, chest, null()));
            }
            Feature::Attach if turn.is_multiple_of(2) => {
                c!(throng_actor_attach(crowd, actors.add(1), self.hosts.as_ptr(), count - 1, chest, null()));
            }
            Feature::Attach => c!(throng_actor_detach(crowd, actors.add(1), count - 1, 0)),
            Feature::Spawn => {
                c!(throng_crowd_despawn(crowd, actors, count, 0));
                c!(throng_crowd_spawn(crowd, unit, null(), actors, count));
            }
            Feature::Curve => {
                return c!(throng_span_curves(
                    span,
                    now,
                    chest,
                    THRONG_ANY_MODEL,
                    actors,
                    self.numbers.as_mut_ptr(),
                    count
                ));
            }
            Feature::Joints => {
                let (names, (answer, room)) =
                    (JOINTS.map(ThrongText::from), (self.joints.as_mut_ptr(), self.joints.len()));
                let (names, space) = (names.as_ptr(), ThrongJointSpace::Model as u32);
                return c!(throng_span_joints(
                    span,
                    now,
                    actors,
                    count,
                    THRONG_ANY_MODEL,
                    rig,
                    names,
                    3,
                    space,
                    answer,
                    room
                ));
            }
            Feature::Draw => {
                let camera = ThrongCamera { to_clip: *Mat4::identity().as_array(), height: 100.0, ..zeroed() };
                return c!(throng_frame_draw(frame, span, now, self.visible.as_ptr(), count, &camera, 1, null()));
            }
        }
        c!(throng_crowd_advance(crowd, TURN_US, &mut 0));
    }
}

impl Drop for InC {
    fn drop(&mut self) {
        c!(throng_frame_destroy(self.frame));
        c!(throng_crowd_destroy(self.crowd));
        c!(throng_bank_destroy(self.bank));
    }
}

#[derive(Clone, Copy, Debug)]
enum Feature {
    /// A new speed for each.
    Speed,
    /// An overlay that starts again.
    Overlay,
    /// A new yaw for each.
    Aim,
    /// All get on one host, and off again in the next turn.
    Attach,
    /// Each is replaced by a new one.
    Spawn,
    Curve,
    /// Three hit boxes.
    Joints,
    /// The draw list, with all in view and in step.
    Draw,
}

fn features(criterion: &mut Criterion) {
    use Feature::*;
    let baked = throng_sandbox::army::bake().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for feature in [Speed, Overlay, Aim, Attach, Spawn, Curve, Joints, Draw] {
        let mut group = criterion.benchmark_group(format!("{feature:?}"));
        for count in COUNTS {
            let (mut in_rust, mut in_c) = (InRust::new(baked.bytes(), count).unwrap(), InC::new(baked.bytes(), count));
            let mut turns = 0..;
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(format!("Rust/{count}"), |bencher| {
                bencher.iter_custom(|rounds| {
                    let mut play =
                        || turns.by_ref().take(rounds as usize).try_for_each(|turn| in_rust.run(feature, turn));
                    let (played, took) = pool.install(|| throng_sandbox::bench::time(&mut play));
                    played.map(|()| took).unwrap()
                });
            });
            group.bench_function(format!("C/{count}"), |bencher| {
                bencher.iter(|| turns.next().map(|turn| in_c.run(feature, turn)));
            });
        }
    }
}

criterion_group!(calls, features);
criterion_main!(calls);
