//! Marching soldiers are struck one after another, fall under rapier's physics, and blend back to their march.
//!
//!     cargo run --release --features ragdoll --example ragdoll [PICTURE.png]
//!
//! Throng runs no physics. It hands over the animated pose with its velocities, and shows the pose that comes back.

use rapier3d::{glamx::Mat4, prelude::*};
use std::time::Duration;
use throng::correction::{Handover, JointId, Ragdoll};
use throng::{ActorId, Bank, Crowd, Events, Frame, Palettes, Spawn, Transform, Visible, ms, ultraviolet};
use throng_sandbox::picture::{Camera, View};
use throng_sandbox::{army, film::photograph};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SOLDIERS: usize = 8;
/// Counts of frames, at 60 in a second: from one blow to the next, lying on the ground, and getting up.
const APART: usize = 20;
const DOWN: usize = 100;
const RISING: usize = 36;
const FRAME: Duration = Duration::from_micros(16_667);
/// The army's rig was not baked as a humanoid, so the parts are named. Each has its length upwards at rest, and its radius.
const PARTS: [(&str, f32, f32); 11] = [
    ("pelvis", 0.05, 0.14),
    ("spine", 0.3, 0.15),
    ("head", 0.15, 0.12),
    ("arm_L", -0.29, 0.06),
    ("forearm_L", -0.31, 0.05),
    ("arm_R", -0.29, 0.06),
    ("forearm_R", -0.31, 0.05),
    ("thigh_L", -0.43, 0.08),
    ("shin_L", -0.42, 0.07),
    ("thigh_R", -0.43, 0.08),
    ("shin_R", -0.42, 0.07),
];

struct Soldier {
    actor: ActorId,
    place: Vector,
    ragdoll: Ragdoll,
    head: JointId,
    bodies: Vec<RigidBodyHandle>,
}

fn pose_of(transform: Transform) -> Pose {
    Pose::from_mat4(Mat4::from_cols_slice(ultraviolet::Mat4::from(transform).as_slice()))
}

fn transform_of(pose: &Pose) -> Transform {
    ultraviolet::Mat4::from(pose.to_mat4().to_cols_array()).into()
}

/// A capsule for each part, moving as it was animated to, on a ball joint at its parent.
fn build_bodies(physics: &mut PhysicsWorld, bank: &Bank, handover: &Handover) -> Outcome<Vec<RigidBodyHandle>> {
    let mut bodies = Vec::new();
    for part in handover.parts {
        let (name, pose) = (bank.joint_name(part.joint)?, pose_of(part.transform));
        let &(_, length, radius) = PARTS.iter().find(|own| own.0 == name).ok_or("an unknown part")?;
        let (tip, spin) = (Vector::Y * length, Vector::from_array(part.angular_velocity.into()));
        // The hand-over has the joint's velocity, and rapier wants that of the centre of mass.
        let velocity = Vector::from_array(part.velocity.into()) + spin.cross(pose.rotation * tip / 2.0);
        let body = RigidBodyBuilder::dynamic().pose(pose).linvel(velocity).angvel(spin).angular_damping(3.0);
        let capsule = ColliderBuilder::capsule_from_endpoints(Vector::ZERO, tip, radius)
            .mass(handover.total_mass / PARTS.len() as f32)
            .collision_groups(InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1));
        let body = physics.insert(body, capsule).0;
        if let Some(parent) = part.parent {
            let anchor = pose_of(handover.parts[parent].transform).inverse_transform_point(pose.translation);
            let bend = match name {
                "shin_L" | "shin_R" => [0.0, 2.2],
                "forearm_L" | "forearm_R" => [-2.2, 0.0],
                "spine" | "head" => [-0.5, 0.5],
                _ => [-1.5, 1.0],
            };
            let joint = SphericalJointBuilder::new().local_anchor1(anchor).limits(JointAxis::AngX, bend);
            let joint = joint.limits(JointAxis::AngY, [-0.6, 0.6]).limits(JointAxis::AngZ, [-0.6, 0.6]);
            physics.insert_impulse_joint(bodies[parent], body, joint);
        }
        bodies.push(body);
    }
    Ok(bodies)
}

fn muster(crowd: &mut Crowd) -> Outcome<Vec<Soldier>> {
    let (bank, mut soldiers) = (crowd.bank().clone(), Vec::new());
    for index in 0..SOLDIERS {
        let actor = crowd.spawn(Spawn::from(bank.unit(army::UNITS[index % 2])?).seed(index as u64))?;
        crowd.unit(actor)?.walk(1.4)?;
        crowd.advance(ms(150), &mut Events::new())?;
        let body = crowd.span().models(actor, crowd.now())?.find_map(|model| model.mesh).ok_or("no body")?;
        let rig = bank.mesh_info(body)?.rig().ok_or("no rig")?.id();
        let (ragdoll, head) = (Ragdoll::new(&bank, rig, &PARTS.map(|part| part.0))?, bank.joint(rig, "head")?);
        soldiers.push(Soldier {
            actor,
            place: Vector::X * (1.5 * index as f32 - 5.0),
            ragdoll,
            head,
            bodies: Vec::new(),
        });
    }
    Ok(soldiers)
}

fn main() -> Outcome {
    let bank = Bank::from_bytes(army::bake()?.bytes())?;
    let (mut crowd, mut events, mut frame) = (Crowd::new(bank.clone()), Events::new(), Frame::new());
    let (mut soldiers, mut physics) = (muster(&mut crowd)?, PhysicsWorld::new());
    physics.insert(
        RigidBodyBuilder::fixed().translation(-Vector::Y),
        ColliderBuilder::cuboid(50.0, 1.0, 50.0).friction(0.9),
    );
    let seen = |soldier: &Soldier| Visible::new(soldier.actor, Transform::from_translation(soldier.place.to_array()));
    let path = std::env::args().nth(1).unwrap_or("throng-ragdoll.png".into());

    // The heads: how high the highest lay, how far one was drawn from its body, and the longest step in one frame.
    let (mut lying, mut off_body, mut leap, mut heads) = (0f32, 0f32, 0f32, [None::<Vector>; SOLDIERS]);
    for number in 0..SOLDIERS * APART + DOWN + RISING {
        let age = |index: usize| number.checked_sub(APART * index + 1);
        for (index, soldier) in soldiers.iter_mut().enumerate() {
            if age(index) == Some(0) {
                crowd.correct(soldier.actor, soldier.ragdoll.active(0.0), 1.0, Duration::ZERO)?;
            } else if age(index) == Some(DOWN) {
                // He gets up where he lies. The frame keeps the last pose, so the bodies can go at once.
                soldier.place = physics.bodies[soldier.bodies[0]].translation().with_y(0.0);
                soldier.bodies.drain(..).for_each(|body| drop(physics.remove_body(body)));
                crowd.stop_correcting(soldier.actor, FRAME * RISING as u32)?;
            }
        }
        crowd.advance(FRAME, &mut events)?;
        physics.step();

        let (span, now) = (crowd.span(), crowd.now());
        for (index, soldier) in soldiers.iter_mut().enumerate() {
            if age(index) == Some(0) {
                let handover = span.ragdoll(now, &seen(soldier), &mut frame)?.ok_or("no hand-over")?;
                soldier.bodies = build_bodies(&mut physics, &bank, &handover)?;
                physics.bodies[soldier.bodies[1]]
                    .apply_impulse(Vector::new(8.0 * (index % 3) as f32, 0.0, -110.0), true);
            }
            let parts: Vec<_> =
                soldier.bodies.iter().map(|&body| transform_of(physics.bodies[body].position())).collect();
            if !parts.is_empty() {
                span.set_ragdoll_pose(soldier.actor, &parts, &mut frame)?;
            }
            let head =
                pose_of(span.corrected_joints(now, &[seen(soldier)], &[soldier.head], &mut frame)?[0]).translation;
            leap = leap.max(heads[index].replace(head).map_or(0.0, |last| last.distance(head)));
            off_body = off_body.max(parts.get(2).map_or(0.0, |&body| pose_of(body).translation.distance(head)));
            lying = lying.max(if age(index) == Some(DOWN - 1) { head.y } else { 0.0 });
        }

        // The first is nearly up again when the last is about to be struck, so one picture has every stage.
        if number == DOWN + RISING * 2 / 3 + 6 {
            let (visible, mut palettes) = (soldiers.iter().map(seen).collect::<Vec<_>>(), Palettes::new());
            let draws = span.plan(now, &visible, &mut frame)?.evaluate(&mut palettes)?;
            let camera = Camera { eye: [5.0, 5.5, 11.0], target: [0.7, 0.5, -0.5], field_of_view: 22.0 };
            let image =
                photograph(&View::new(&camera, [1200, 450], 2, 1.8), (span, now), draws, &palettes, |_| [205, 50, 42])?;
            std::fs::write(&path, image.to_png()?)?;
        }
    }

    let mut off_march = 0f32;
    for (soldier, head) in soldiers.iter().zip(heads) {
        let animated = pose_of(crowd.span().socket(soldier.actor, bank.name("head")?, crowd.now())?).translation;
        off_march = off_march.max(head.ok_or("no head")?.distance(soldier.place + animated));
    }
    println!(
        "{SOLDIERS} soldiers fell; the highest head lay {lying:.2} m up, and none moved over {leap:.2} m in a frame"
    );
    println!(
        "Heads were within {:.2} mm of the physics, and then {:.2} mm of the march",
        off_body * 1e3,
        off_march * 1e3
    );
    println!("The picture is {path}");
    if lying < 0.5 && leap < 0.25 && off_body.max(off_march) < 1e-3 {
        Ok(())
    } else {
        Err("that is not as it should be".into())
    }
}
