//! The hand-over to physics, and the blend back.

use super::figure::*;
use super::oracle::Pose;
use super::solving::against_the_oracle;
use glam::{DAffine3, DQuat, DVec3};
use throng::correction::*;
use throng::{Backend, Transform, ms};

fn ragdoll(figure: &Figure) -> Ragdoll {
    Ragdoll::humanoid(&figure.bank, figure.rig).unwrap()
}

fn rigid(transform: DAffine3) -> DAffine3 {
    let (_, turn, place) = transform.to_scale_rotation_translation();
    DAffine3::from_rotation_translation(turn, place)
}

impl Troop {
    fn parts(&mut self, index: usize) -> Vec<(&'static str, Part)> {
        let handover = self.crowd.span().ragdoll(self.crowd.now(), &self.visible()[index], &mut self.frame).unwrap();
        let named = |part: &Part| (self.figure.bank.joint_name(part.joint).unwrap(), *part);
        handover.map_or(&[][..], |handover| handover.parts).iter().map(named).collect()
    }

    /// Returns a pose, in model space, as physics would.
    fn return_pose(&mut self, index: usize, pose: &Pose) {
        let parts: Vec<_> =
            self.parts(index).iter().map(|(name, _)| rough(rigid(self.worlds[index] * pose[name]))).collect();
        if !parts.is_empty() {
            self.crowd.span().set_ragdoll_pose(self.actors[index], &parts, &mut self.frame).unwrap();
        }
    }
}

const BENT: [&str; 5] = ["Hips", "Spine", "Head", "LeftLowerArm", "RightUpperLeg"];

fn fallen(mut pose: Pose, seed: usize) -> Pose {
    pose.carry("Hips", DAffine3::from_translation(noise(seed).as_dvec3() * 20.0));
    for (place, name) in BENT.into_iter().enumerate() {
        pose.turn(name, DQuat::from_scaled_axis(noise(10 * seed + place).as_dvec3() * 1.5));
    }
    pose
}

#[test]
fn the_blend_to_a_returned_pose_agrees_with_the_oracle() {
    against_the_oracle(
        |troop, index, weight| troop.correct(index, ragdoll(troop.figure), weight),
        |troop| {
            (0..troop.actors.len()).for_each(|index| troop.return_pose(index, &fallen(troop.animated(index), index)))
        },
        |_, index, pose, weight| {
            let fallen = fallen(pose.clone(), index);
            BENT.into_iter().for_each(|name| pose.set_local(name, fallen.local(name), weight, [true, false]));
        },
    );
}

#[test]
fn the_hand_over_has_the_pose_its_velocities_and_the_strengths() {
    let mut troop = Troop::moving(&Y_UP, 4, Backend::best());
    troop.correct(3, ragdoll(&Y_UP).active(0.5).muscle_strength(3.0).pins_only_hips(true).total_mass(80.0), 0.25);
    assert!(troop.parts(3).is_empty());
    troop.advance(200);
    let handover =
        troop.crowd.span().ragdoll(troop.crowd.now(), &troop.visible()[3], &mut troop.frame).unwrap().unwrap();
    assert_eq!((handover.muscle_strength, handover.total_mass, handover.blend), (1.5, 80.0, 0.25));
    let (parts, now, world) = (troop.parts(3), troop.animated(3), troop.worlds[3]);
    assert!(parts.len() == 11 && troop.parts(2).is_empty());
    let parent = |name| parts.iter().find(|part| part.0 == name).unwrap().1.parent.map(|parent| parts[parent].0);
    assert_eq!(["Hips", "Head", "LeftLowerArm"].map(parent), [None, Some("Spine"), Some("LeftUpperArm")]);
    troop.advance(10);
    let later = troop.animated(3);
    for (name, part) in parts {
        let (now, later) = (rigid(world * now[name]), rigid(world * later[name]));
        let spin = DQuat::from_mat3(&(later.matrix3 * now.matrix3.inverse())).normalize();
        let spin = if spin.w < 0.0 { -spin } else { spin }.xyz() * 200.0;
        let is_near = |found: [f32; 3], expected: DVec3| DVec3::from(found.map(f64::from)).distance(expected) < 0.03;
        assert!(precise(&part.transform).abs_diff_eq(now, 1e-4) && spin.length() > 0.1, "{name}");
        assert!(is_near(part.velocity.into(), (later.translation - now.translation) * 100.0), "{name}");
        assert!(is_near(part.angular_velocity.into(), spin), "{name}: {:?} and {spin}", part.angular_velocity);
        assert_eq!(part.pin_strength, if name == "Hips" { 0.25 } else { 0.0 });
    }
}

#[test]
fn a_ragdoll_fades_back_with_no_physics_and_the_next_does_not_show_its_pose() {
    let mut troop = Troop::one();
    troop.correct(0, ragdoll(&Y_UP), 1.0);
    troop.advance(100);
    let rest = troop.animated(0);
    let mut moved = rest.clone();
    moved.carry("Hips", DAffine3::from_translation(DVec3::X * 8.0));
    troop.return_pose(0, &moved);
    troop.crowd.stop_correcting(troop.actors[0], ms(400)).unwrap();
    for x in [6.0, 4.0, 2.0, 0.0, 0.0] {
        assert_eq!(troop.parts(0).len(), if troop.drawn()[0].at("Hips").x > 1.0 { 11 } else { 0 });
        troop.advance(100);
        assert!((troop.drawn()[0].at("Hips").x - x).abs() < 1e-4);
    }
    let refusal = |troop: &mut Troop, parts: &[Transform]| {
        troop.crowd.span().set_ragdoll_pose(troop.actors[0], parts, &mut troop.frame).unwrap_err().to_string()
    };
    assert!(refusal(&mut troop, &[Transform::IDENTITY; 11]).contains("no ragdoll"));
    troop.correct(0, ragdoll(&Y_UP), 1.0);
    troop.advance(100);
    assert!(refusal(&mut troop, &[Transform::IDENTITY; 15]).contains("11 transforms"));
    assert!(refusal(&mut troop, &[Transform::from_translation([f32::NAN; 3]); 11]).contains("finite"));
    troop.drawn()[0].assert_is(&rest, 1e-5, "the second ragdoll");
}
