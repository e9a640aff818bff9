//! The red side. The tank's file has no skin and no animation: its rigid nodes are its joints, and aims turn them.

use crate::field::Field;
use crate::infantry::Man;
use crate::{END, Orders};
use std::time::Duration;
use throng::correction::JointId;
use throng::ultraviolet::{Mat4, Rotor3, Vec3};
use throng::{
    ActorId, Aim, Crowd, JointSpace, Joints, LocalPose, Name, Playback, Result, Socket, Span, Stage, Time, ms,
};

/// From the shot to its landing, which is in the middle of a turn.
const FLIGHT: Duration = ms(40);
const STUN: Duration = ms(730);
/// How long a shot's flash and tracer show, and its barrel takes to run out again.
const BLAST: Duration = ms(280);
/// In degrees a second.
const TURNING_SPEED: f32 = 150.0;
/// A man's hit boxes are balls around these joints.
const HIT_BOXES: [&str; 3] = ["chest", "pelvis", "head"];
const HIT_RADIUS: f32 = 0.25;

#[derive(Clone, Copy)]
enum Effect {
    Flinch,
    Stun,
}

/// The time at which a gun is to fire, at which of the men by his place among them, and what a hit does.
type Shot = (Time, usize, Effect);

struct Gun {
    end: &'static str,
    turret: Name,
    barrel: Name,
    muzzle: Name,
    /// For the recoil.
    barrel_joint: JointId,
    shots: [Shot; 2],
}

pub struct Tank {
    pub actor: ActorId,
    guns: [Gun; 2],
    enemies: [Man; 3],
    hit_boxes: Vec<JointId>,
    /// Kept from turn to turn for its memory.
    joints: Joints,
}

impl Tank {
    pub fn spawn(crowd: &mut Crowd, field: &mut Field, enemies: [Man; 3]) -> Result<Self> {
        let bank = crowd.bank().clone();
        let (rig, human) = (bank.rig("tank.glb")?, bank.rig("infantryman.glb")?);
        let actor = crowd.spawn(rig)?;
        field.place(actor, [-0.5, -5.5]);
        field.send(actor, 0.5, crowd.now()..END);

        let gun = |end, shots: [(u64, usize, Effect); 2]| -> Result<Gun> {
            Ok(Gun {
                end,
                turret: bank.name(&format!("turret_{end}"))?,
                barrel: bank.name(&format!("barrel_{end}"))?,
                muzzle: bank.name(&format!("muzzle_{end}"))?,
                barrel_joint: bank.joint(rig, &format!("barrel_{end}"))?,
                shots: shots.map(|(millis, man, effect)| (Time::from_millis(millis), man, effect)),
            })
        };
        let guns = [
            gun("front", [(2300, 2, Effect::Flinch), (7600, 2, Effect::Flinch)])?,
            gun("rear", [(2300, 0, Effect::Flinch), (5300, 0, Effect::Stun)])?,
        ];
        let hit_boxes = HIT_BOXES.iter().map(|name| bank.joint(human, name)).collect::<Result<_>>()?;
        Ok(Self { actor, guns, enemies, hit_boxes, joints: Joints::new() })
    }

    /// The commands for the turn that follows a span.
    pub fn orders(&mut self, span: &Span, field: &Field) -> Result<Orders> {
        let (now, mut orders) = (span.end(), Orders::default());
        let hit_boxes = self.find_hit_boxes(span, field)?;
        for gun in &self.guns {
            let Some(&(time, target, effect)) = gun.shots.iter().find(|shot| shot.0 >= now) else { continue };

            // The turret takes only the yaw, and the barrel on it only the pitch.
            let direction = hit_boxes[target][0] - span.socket(self.actor, gun.barrel, now)?.translation();
            let aim = |joint| Aim::joint(joint).towards(direction).speed(TURNING_SPEED);
            orders.commands.actor(self.actor).aim(aim(gun.turret).pitch_within(0.0, 0.0))?;
            orders.commands.actor(self.actor).aim(aim(gun.barrel).yaw_within(0.0, 0.0))?;
            if time != now {
                continue;
            }

            // A socket follows the aims, so the shot leaves the muzzle that is drawn, along its barrel.
            let muzzle = span.socket(self.actor, gun.muzzle, now)?;
            let (start, ahead) = (muzzle.translation(), muzzle.transform_vector([0.0, 0.0, 1.0]));
            let (man, range, miss) = first_hit(start, ahead, &hit_boxes).expect("the shot hits someone");
            assert_eq!(man, target, "the {} gun hits the man that it aims at", gun.end);
            let (end, Man { name, actor }) = (gun.end, self.enemies[man]);
            orders
                .story
                .push((now, format!("The {end} turret fires at {name}: {range:.1} m away, {miss:.2} m off centre")));

            self.show_blast(span, gun, range, &mut orders)?;
            let result = strike(span, actor, effect, &mut orders)?;
            orders.story.push((now + FLIGHT, format!("{name} {result}")));
        }
        Ok(orders)
    }

    /// The centres of each enemy's hit boxes, in the tank's own space.
    fn find_hit_boxes(&mut self, span: &Span, field: &Field) -> Result<Vec<Vec<Vec3>>> {
        let (now, actors) = (span.end(), self.enemies.map(|man| man.actor));
        span.joints(now, &actors, &self.hit_boxes, JointSpace::Actor, &mut self.joints)?;

        let from_world = field.world(self.actor).inverse().expect("the tank is not flat");
        let mut centres = Vec::new();
        for (actor, joints) in actors.into_iter().zip(self.joints.chunks(HIT_BOXES.len())) {
            // A rider's joints are in the space of his carrier, the horse. A man on foot is his own carrier.
            let world = field.world(span.carrier(actor, now)?);
            centres.push(joints.iter().map(|&joint| (from_world * world * joint).translation()).collect());
        }
        Ok(centres)
    }

    /// Puts a flash on the muzzle for a moment, and a tracer that is stretched to the range.
    fn show_blast(&self, span: &Span, gun: &Gun, range: f32, orders: &mut Orders) -> Result<()> {
        for (mesh, length) in [("flash.glb#flash", 1.0), ("tracer.glb#tracer", range)] {
            let mesh = span.bank().mesh(mesh)?;
            let socket = Socket::new(gun.muzzle).offset(Mat4::from_nonuniform_scale(Vec3::new(1.0, 1.0, length)));
            orders.commands.actor(self.actor).add_prop(mesh, socket)?;
            orders.commands.actor(self.actor).at(span.end() + BLAST).remove_prop(mesh, socket)?;
        }
        Ok(())
    }

    /// The pose hook: it pushes a barrel back after its shot. That is for the eye alone, and no socket knows of it.
    pub fn recoil(&self, pose: &mut LocalPose, now: Time) {
        for gun in &self.guns {
            let Some(&(fired, ..)) = gun.shots.iter().rfind(|shot| shot.0 <= now) else { continue };
            if let Some(barrel) = pose.joint(gun.barrel_joint) {
                let kick = 0.4 * (1.0 - (now - fired).div_duration_f32(BLAST)).max(0.0);
                let ahead = Rotor3::from_quaternion_array(barrel.rotation) * Vec3::unit_z();
                barrel.translation = (Vec3::from(barrel.translation) - ahead * kick).into();
            }
        }
    }
}

/// The nearest man whose hit box a ray passes through, how far off that is, and by how much the ray misses its centre.
fn first_hit(start: Vec3, ahead: Vec3, hit_boxes: &[Vec<Vec3>]) -> Option<(usize, f32, f32)> {
    let hits = hit_boxes.iter().enumerate().filter_map(|(man, centres)| {
        centres.iter().find_map(|&centre| {
            let range = (centre - start).dot(ahead);
            let miss = (start + ahead * range - centre).mag();
            (range > 0.0 && miss < HIT_RADIUS).then_some((man, range, miss))
        })
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Gives the commands for a shot that is about to land on a man, and says what it does. They work on any actor, whatever
/// drives it.
fn strike(span: &Span, man: ActorId, effect: Effect, Orders { commands, .. }: &mut Orders) -> Result<&'static str> {
    let (bank, lands) = (span.bank(), span.end() + FLIGHT);
    match effect {
        Effect::Flinch => {
            // An additive overlay adds to what the driver plays, and this one goes away by itself.
            let flinch = Playback::new(bank.clip("Flinch")?).then_fade_out(ms(50));
            commands.overlay(man).at(lands).stage(Stage::additive(0)).play(flinch)?;
            Ok("flinches, and carries on")
        }
        Effect::Stun => {
            // His own time stands still, and with it his graph, his clips and the wait for his next blow.
            let (helmet, stars, head) =
                (bank.mesh("helmet.glb#helmet")?, bank.mesh("stars.glb#stars")?, bank.name("head")?);
            commands.actor(man).at(lands).set_time_scale(0.0)?.hide(helmet)?.add_prop(stars, head)?;
            commands.actor(man).at(lands + STUN).set_time_scale(1.0)?.remove_prop(stars, head)?;
            Ok("loses his helmet, and is stunned in mid-swing")
        }
    }
}
