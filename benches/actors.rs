//! What each part of an actor costs, against the same units without it, taking turns within one run on one thread.
//!
//!     cargo bench --bench actors
//!
//! The units are the built-in archers. They march, and get a new speed in every turn.

use std::time::Duration;
use throng::correction::JointId;
use throng::*;
use throng_sandbox::army;
use throng_sandbox::bench::{Timings, time};

const ACTORS: usize = 10_000;
const ROUNDS: usize = 60;
const TURN: Duration = ms(200);

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Nothing,
    Buffer,
    TimeScale,
    Overlay,
    Prop,
    Aim,
    Attachment,
    Hook,
}

const ENTRANTS: [(Part, &str); 8] = [
    (Part::Nothing, "nothing more"),
    (Part::Buffer, "commands through a buffer"),
    (Part::TimeScale, "a time scale"),
    (Part::Overlay, "a masked overlay"),
    (Part::Prop, "an added prop with an offset"),
    (Part::Aim, "a new aim in every turn"),
    (Part::Attachment, "every second one attached"),
    (Part::Hook, "a pose hook"),
];

struct Squad {
    part: Part,
    crowd: Crowd,
    actors: Vec<ActorId>,
    visible: Vec<Visible>,
    chest: JointId,
    buffer: CommandBuffer,
    events: Events,
    frame: Frame,
    palettes: Palettes,
    /// Of a turn with its commands, and of a frame.
    timings: [Timings; 2],
}

impl Squad {
    fn new(bank: &Bank, part: Part) -> Result<Self> {
        let (mut crowd, archer, rig) = (Crowd::new(bank.clone()), bank.unit("units/archer")?, bank.rig("archer.glb")?);
        let actors = (0..ACTORS as u64).map(|seed| crowd.spawn(Spawn::from(archer).seed(seed)));
        let actors = actors.collect::<Result<Vec<_>>>()?;
        let shooting =
            Playback::new(bank.clip("archer.glb#Shoot")?).looping().mask(crowd.add_mask(rig, &[("spine", 1.0)])?);
        let hand = Socket::new(bank.name("hand_R")?).offset(Transform::from_translation([0.0, 0.1, 0.0]));
        for (index, &actor) in actors.iter().enumerate() {
            match part {
                Part::TimeScale => _ = crowd.actor(actor)?.set_time_scale(0.7)?,
                Part::Overlay => _ = crowd.overlay(actor)?.play(shooting)?,
                Part::Prop => _ = crowd.actor(actor)?.add_prop(bank.mesh("axe.glb#axe")?, hand)?,
                Part::Attachment if index % 2 == 1 => _ = crowd.actor(actor)?.attach(actors[index - 1], hand)?,
                _ => {}
            }
        }
        let visible = actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY));
        let visible = visible.map(|seen| if part == Part::Hook { seen.hooked() } else { seen }).collect();
        let (chest, (buffer, events, frame, palettes, timings)) = (bank.joint(rig, "chest")?, Default::default());
        Ok(Self { part, crowd, actors, visible, chest, buffer, events, frame, palettes, timings })
    }

    fn play_turn(&mut self, round: usize) -> Result<()> {
        let Self { part, crowd, actors, buffer, events, .. } = self;
        let (speed, aim) = (1.0 + (round % 8) as f32 / 16.0, Aim::joint(crowd.bank().name("chest")?));
        for &actor in actors.iter() {
            match part {
                Part::Buffer => _ = buffer.unit(actor).walk(speed)?,
                _ => _ = crowd.unit(actor)?.walk(speed)?,
            }
            if *part == Part::Aim {
                crowd.actor(actor)?.aim(aim.yaw(30.0 * speed).speed(90.0))?;
            }
        }
        assert_eq!(crowd.apply(buffer), []);
        crowd.advance(TURN, events)
    }

    fn draw(&mut self) -> Result<()> {
        let Self { crowd, visible, chest, frame, palettes, .. } = self;
        let swell = |pose: &mut LocalPose| pose.joint(*chest).into_iter().for_each(|joint| joint.scale = [1.1; 3]);
        crowd.span().plan_with(crowd.now(), visible, frame, &swell)?.evaluate(palettes).map(drop)
    }

    fn take_round(&mut self, round: usize) -> Result<()> {
        let (played, turn) = time(|| self.play_turn(round));
        // The first frame warms the caches.
        played.and_then(|()| self.draw())?;
        let (drawn, frame) = time(|| self.draw());
        self.timings.iter_mut().zip([turn, frame]).for_each(|(timings, took)| timings.add(took, ACTORS));
        drawn
    }

    /// The cost of three hit boxes for each actor: as sockets, and in one call.
    fn read_joints(&self) -> Result<[f64; 2]> {
        let (span, bank, now) = (self.crowd.span(), self.crowd.bank(), self.crowd.now());
        let names = ["head", "chest", "hand_R"];
        let sockets = names.iter().map(|name| bank.name(name)).collect::<Result<Vec<_>>>()?;
        let joints = names.iter().map(|name| bank.joint(self.chest.rig(), name)).collect::<Result<Vec<_>>>()?;
        let (mut answer, mut timings) = (Joints::new(), <[Timings; 2]>::default());
        for _ in 0..ROUNDS / 4 {
            let one = |actor| sockets.iter().try_for_each(|&name| span.socket(actor, name, now).map(drop));
            let (apart, took_apart) = time(|| self.actors.iter().copied().try_for_each(one));
            let (together, took) = time(|| span.joints(now, &self.actors, &joints, JointSpace::Actor, &mut answer));
            apart.and(together)?;
            timings.iter_mut().zip([took_apart, took]).for_each(|(timings, took)| timings.add(took, ACTORS));
        }
        Ok(timings.map(|timings| timings.median()))
    }
}

fn run(bank: &Bank) -> Result<()> {
    let mut squads = ENTRANTS.iter().map(|&(part, _)| Squad::new(bank, part)).collect::<Result<Vec<_>>>()?;
    (0..ROUNDS).try_for_each(|round| squads.iter_mut().try_for_each(|squad| squad.take_round(round)))?;
    println!("{ACTORS} archers, {}; ns and bytes for each", Frame::new().backend());
    println!("{:<30}  a turn        a frame       memory", "With");
    let [plain_turn, plain_frame] = squads[0].timings.each_ref().map(Timings::median);
    for ((_, label), squad) in ENTRANTS.iter().zip(&squads) {
        let ([turn, frame], bytes) = (squad.timings.each_ref().map(Timings::median), squad.crowd.memory() / ACTORS);
        println!("{label:<30}{turn:6.0} {:5.2}x {frame:6.0} {:5.2}x {bytes:7}", turn / plain_turn, frame / plain_frame);
    }
    let [apart, together] = squads[0].read_joints()?;
    println!("three joints: {apart:.0} ns as sockets, and {together:.0} ns in one call");
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let bank = Bank::from_bytes(army::bake()?.bytes())?;
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| run(&bank))?)
}
