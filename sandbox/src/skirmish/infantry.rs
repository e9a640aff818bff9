//! The files of the game's own bank: an infantryman, a horse with an empty saddle, and a palisade.

use crate::army::clip::Clip;
use crate::army::colours::*;
use crate::army::human::actions::CUT;
use crate::army::human::bearing::{MOUNTED, SWORD, WALK};
use crate::army::human::{self, *};
use crate::army::mod_files::{ModFiles, clip_groups, selection_group};
use crate::army::motion::{Controls, Keys, wave};
use crate::army::rig::{Place, Pose};
use crate::army::shape::{Shape, upright};
use crate::army::{horse, props};
use crate::gltf_writer::Mesh;
use glam::{DAffine3, DVec3, Vec3};

/// The metres that the graph's walk covers in a second.
pub const WALKING_SPEED: f32 = 100.0 / WALK.gait.speed as f32;

/// Where a man stands to mount, from the horse's socket `rider`: on the ground, to the right of the saddle. `Mount` and
/// `Ride` have their origin there, so that he can be attached where he stands.
pub const MOUNTING_SPOT: [f32; 3] = [-0.75, -horse::SADDLE[1] as f32, 0.0];

#[rustfmt::skip]
const FLINCH: Keys = &[
    (0.25, &[(CHEST, [-38.0, -15.0, 8.0]), (HEAD, [-60.0, -20.0, 0.0]), (ELBOWS, [50.0, 50.0, 0.0]),
             (HAND_L, [0.45, 0.1, 0.3]), (AIM_L, [-40.0, 42.0, 0.0]), (HAND_R, [-0.5, 0.0, 0.25]),
             (AIM_R, [-85.0, -6.0, 20.0])]),
    (0.45, &[(CHEST, [-30.0, -10.0, 6.0])]),
];

/// From the saddle. He crouches, springs, and swings his left leg over.
#[rustfmt::skip]
const MOUNT: Keys = &[
    (0.2, &[(HIPS, [-0.72, -0.8, -0.05]), (CHEST, [20.0, 25.0, 0.0]), (HAND_L, [0.5, 0.2, 0.2])]),
    (0.5, &[(HIPS, [-0.42, 0.08, -0.1]), (WAIST, [35.0, 15.0, -10.0]), (CHEST, [45.0, 20.0, -15.0]),
            (HAND_L, [0.3, -0.5, 0.1]), (FOOT_L, [-0.3, 0.0, -0.85]), (TOE_L, [70.0, 10.0, 0.0]),
            (FOOT_R, [-0.45, -0.8, 0.1])]),
    (0.75, &[(HIPS, [-0.12, 0.22, -0.05]), (WAIST, [20.0, 5.0, 0.0]), (CHEST, [25.0, 5.0, 0.0]),
             (FOOT_L, [0.5, -0.1, -0.5]), (FOOT_R, [-0.4, -0.66, 0.14])]),
    (0.9, &[(HIPS, [0.0, 0.12, 0.0]), (WAIST, [0.0; 3]), (CHEST, [0.0; 3]), (FOOT_L, [0.46, -0.55, 0.0])]),
    (1.0, MOUNTED),
];

fn spot() -> DVec3 {
    Vec3::from(MOUNTING_SPOT).into()
}

/// Takes controls that are given from the saddle.
fn pose_from_spot(controls: Controls) -> Pose {
    pose(controls).relative_to(Place { position: spot(), ..Place::default() })
}

fn mount(phase: f64) -> Pose {
    let mut beside = SWORD.standing();
    [HIPS, FOOT_L, FOOT_R].into_iter().for_each(|control| beside[control] += spot());
    pose_from_spot(beside.through(MOUNT, phase))
}

fn ride(phase: f64) -> Pose {
    let mut controls = Controls::default().with(MOUNTED);
    controls[CHEST].x += 2.0 * wave(phase - 0.25);
    pose_from_spot(controls)
}

/// A ring of stars over a stunned man's head, from his neck.
fn stars() -> Mesh {
    let mut shape = Shape::default();
    for star in 0..6 {
        let frame = DAffine3::from_rotation_y(f64::from(star * 60).to_radians()) * upright(0.24, 0.42, 0.0);
        shape.tube(frame, 4, &[(-0.06, 0.0), (0.0, 0.04), (0.06, 0.0)].map(|(y, size)| (y, 0.0, size, size, 0xffee44)));
    }
    shape.finish()
}

fn palisade() -> Mesh {
    let mut shape = Shape::default();
    for stake in -2..=2 {
        let top = 1.25 + 0.1 * f64::from(stake % 2);
        let rings =
            [(0.0, 0.0, 0.08, 0.08, BARK), (top, 0.0, 0.075, 0.075, CUT_WOOD), (top + 0.2, 0.0, 0.0, 0.0, CUT_WOOD)];
        shape.tube(upright(0.19 * f64::from(stake), 0.0, 0.0), 6, &rings);
    }
    shape.block([0.0, 0.7, 0.09], [0.5, 0.05, 0.025], WOOD).finish()
}

pub fn files() -> ModFiles {
    let mut files = ModFiles::default();
    let rigid = [
        ("sword", props::sword()),
        ("axe", props::axe()),
        ("spear", props::spear()),
        ("shield", props::round_shield(TEAM, LINEN)),
        ("head", headgear::head(headgear::LOOKS[0].1)),
        ("helmet", headgear::crested()),
        ("stars", stars()),
        ("palisade", palisade()),
    ];
    for (name, mesh) in rigid {
        files.rigid_actor(&format!("props/{name}"), [(name, mesh)]);
    }

    let mut clips = SWORD.clips();
    clips.extend([
        CUT.clip("attack_melee"),
        Clip::new("Flinch", "flinch", 20, |phase| pose(SWORD.standing().through(FLINCH, phase))),
        Clip::once("Mount", 36, mount),
        Clip::new("Ride", "ride", 28, ride),
    ]);
    let meshes = [("body", body::body(body::SURCOAT)), ("cape", body::cape())];
    let [body, cape] = files.model("infantryman", &human::RIG, meshes, &clips);
    let [base, states] =
        clip_groups("infantryman", &clips, &[("head", "head"), ("helmet", "helmet"), ("weapon_L", "shield")], &[]);
    let weapons =
        selection_group("weapon_R", &[("sword", "sword"), ("axe", "axe"), ("spear", "spear"), ("unarmed", "")]);
    files.actor("units/infantryman", [body, base, weapons, states]);
    files.actor("props/cape", [cape]);

    let clips = horse::clips(30);
    let [coat] = files.model("horse", &horse::RIG, [("coat", horse::body::body(horse::body::COATS[2].1))], &clips);
    files.actor("units/horse", [coat].into_iter().chain(clip_groups("horse", &clips, &[], &[])));

    for (template, actor) in [
        ("units/infantryman", "units/infantryman"),
        ("units/horse", "units/horse"),
        ("gaia/palisade", "props/palisade"),
    ] {
        files.template(template, None, &[("VisualActor/Actor", &format!("{actor}.xml"))]);
    }
    files
}
