//! The blue side. Aldo and Bram march to a palisade and hack at it. Cole marches to a horse, mounts, and rides off with
//! a banner.

use crate::field::Field;
use crate::{END, Orders};
use throng::{ActorId, Attack, CommandBuffer, Crowd, DriverId, MaskId, Playback, Result, Selection, Socket};
use throng::{Span, Spawn, Time, Transform, ms};
use throng_sandbox::skirmish::{MOUNTING_SPOT, WALKING_SPEED};

// The script. Each of these is the start of a turn.
const MARCH: Time = Time::ZERO;
const SWAP_WEAPONS: Time = Time::from_millis(600);
const HALT: Time = Time::from_millis(4000);
const MOUNT: Time = Time::from_millis(4400);
const HOIST: Time = Time::from_millis(5800);
const RIDE_OFF: Time = Time::from_millis(6200);

/// In metres a second.
const HORSE_SPEED: f32 = 1.7;

#[derive(Clone, Copy)]
pub struct Man {
    pub name: &'static str,
    pub actor: ActorId,
}

pub struct Infantry {
    pub men: [Man; 3],
    horse: ActorId,
    right_arm: MaskId,
    /// None until the second bank has come.
    banner: Option<ActorId>,
}

impl Infantry {
    pub fn spawn(crowd: &mut Crowd, field: &mut Field) -> Result<Self> {
        let bank = crowd.bank().clone();
        let marched = WALKING_SPEED * (HALT - MARCH).as_secs_f32();

        // The unit gives the body, with its variants and props. The graph drives it, in place of the unit's own states.
        let soldier = Spawn::from(bank.unit("units/infantryman")?).driver(bank.graph("infantry")?);
        let mut enlist = |name, [goal_x, z]: [f32; 2]| -> Result<Man> {
            let actor = crowd.spawn(soldier)?;
            field.place(actor, [goal_x - marched, z]);
            field.send(actor, WALKING_SPEED, MARCH..HALT);
            Ok(Man { name, actor })
        };
        let men = [enlist("Aldo", [-2.2, 0.6])?, enlist("Bram", [0.2, -0.4])?, enlist("Cole", [4.0, 1.8])?];

        for place in [[-0.85, 0.6], [1.45, -0.4]] {
            field.place(crowd.spawn(bank.unit("gaia/palisade")?)?, place);
        }
        let horse = crowd.spawn(bank.unit("units/horse")?)?;
        field.place(horse, [3.95, 1.8 + MOUNTING_SPOT[0]]);
        field.send(horse, HORSE_SPEED, RIDE_OFF..END);

        let right_arm = crowd.add_mask(bank.rig("infantryman.glb")?, &[("arm_R", 1.0)])?;
        Ok(Self { men, horse, right_arm, banner: None })
    }

    /// A spawn answers at once, so it needs the crowd and cannot go in a buffer. But it can be for a later time.
    pub fn spawn_banner(&mut self, crowd: &mut Crowd, field: &mut Field) -> Result<()> {
        let banner = crowd.spawn(Spawn::from(crowd.bank().rig("banner.glb")?).at(HOIST))?;
        field.place(banner, [0.0, 0.0]);
        self.banner = Some(banner);
        Ok(())
    }

    /// The commands for the turn that follows a span. A game would look its names up once, and keep the handles.
    pub fn orders(&self, span: &Span) -> Result<Orders> {
        let (bank, now) = (span.bank(), span.end());
        let graph = bank.graph_info(bank.graph("infantry")?)?;
        let [aldo, bram, cole] = self.men.map(|man| man.actor);
        let mut commands = CommandBuffer::new();

        let line = match (now, self.banner) {
            (MARCH, _) => {
                for man in [aldo, bram, cole] {
                    commands.graph(man).set_float(graph.parameter("Speed")?, WALKING_SPEED)?;
                }
                "Aldo, Bram and Cole march, each with a sword"
            }
            (SWAP_WEAPONS, _) => {
                commands.unit(bram).select(Selection::VARIANT, bank.name("axe")?)?;
                commands.unit(cole).select(Selection::VARIANT, bank.name("spear")?)?;
                "Bram takes an axe and Cole a spear, in mid-stride"
            }
            (HALT, _) => {
                commands.graph(cole).set_float(graph.parameter("Speed")?, 0.0)?;
                for man in [aldo, bram] {
                    commands
                        .graph(man)
                        .set_bool(graph.parameter("Fighting")?, true)?
                        .attack(graph.clip_node("Swing")?, Attack::every(ms(1000)).first_hit_in(ms(500)))?;
                }
                "Aldo and Bram begin to swing, once a second"
            }
            (MOUNT, _) => {
                // The offset leaves him where he stands, and the clip takes him up. The graph's pose fades out over it.
                let beside_the_saddle =
                    Socket::new(bank.name("rider")?).offset(Transform::from_translation(MOUNTING_SPOT));
                commands.actor(cole).attach(self.horse, beside_the_saddle)?.set_driver(DriverId::Clips, ms(200))?;
                commands.plain(cole).play(bank.clip("Mount")?)?;
                commands.plain(cole).at(now + ms(1200)).cross_fade(bank.clip("Ride")?, ms(100))?;
                commands.unit(cole).select(Selection::VARIANT, bank.name("unarmed")?)?;
                "Cole drops his spear and mounts; clips drive him from now on"
            }
            (HOIST, Some(banner)) => {
                // The banner is an actor with a clip of its own, on an actor that is on an actor.
                commands.actor(banner).attach(cole, bank.name("weapon_R")?)?;
                commands.plain(banner).play(bank.clip("Flutter")?)?;
                // The second bank's clip plays on the first bank's rig. The mask lets it cover one arm.
                commands.overlay(cole).cross_fade(Playback::new(bank.clip("Hoist")?).mask(self.right_arm), ms(300))?;
                // A skinned prop at the origin shares its wearer's pose.
                commands.actor(cole).add_prop(bank.mesh("infantryman.glb#cape")?, Socket::ORIGIN)?;
                "Cole puts on a cape and hoists the banner"
            }
            (RIDE_OFF, _) => {
                commands.unit(self.horse).walk(HORSE_SPEED)?;
                "Cole rides off"
            }
            _ => return Ok(Orders::default()),
        };
        Ok(Orders { commands, story: vec![(now, line.into())] })
    }

    /// Checks the horse, the rider and the banner. Their sockets are all in the space of their carrier, the horse.
    pub fn check_rider(&self, span: &Span) -> Result<String> {
        let (bank, now) = (span.bank(), span.end());
        let (cole, banner) = (self.men[2].actor, self.banner.expect("the second bank has come"));
        let place = |actor, name| span.socket(actor, bank.name(name)?, now).map(|socket| socket.translation());
        assert_eq!(span.carrier(banner, now)?, self.horse);

        let seat = (place(cole, "pelvis")? - place(self.horse, "rider")?).mag();
        assert!(seat < 0.11, "his hips are {seat} m from the saddle");
        let grip = (span.model_transform(banner, 0, now)?.translation() - place(cole, "hand_R")?).mag();
        assert!(grip < 0.001, "the banner is {grip} m from his hand");

        // A morph target's weight is the curve of that name. `Flutter` takes these two round a circle.
        let ripple = span.curve(banner, bank.name("ripple")?, now)?;
        let billow = span.curve(banner, bank.name("billow")?, now)?;
        assert!((ripple.hypot(billow) - 1.0).abs() < 0.03, "the banner's weights are {ripple} and {billow}");
        Ok(format!("Cole's hips are {seat:.2} m above the saddle, and the banner billows with a weight of {billow:.2}"))
    }
}
