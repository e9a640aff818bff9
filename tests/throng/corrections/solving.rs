//! Each kind of correction against the oracle, and at its edges.

use super::figure::*;
use super::oracle::Pose;
use crate::fixtures::backends;
use glam::{DAffine3, DQuat, DVec3, dvec3};
use throng::correction::*;

/// Gives two actors in three what `give` does, on each back end and up axis and at awkward counts. `settle` is the
/// host's part of the frame. `expect` corrects an animated pose, and the palettes and the joints that are read must agree.
pub fn against_the_oracle(
    give: impl Fn(&mut Troop, usize, f32),
    settle: impl Fn(&mut Troop),
    expect: impl Fn(&Troop, usize, &mut Pose, f64),
) {
    let weight = |index: usize| [1.0, 0.0, 0.6, 1.0, 0.0, 0.25][index % 6];
    for (figure, count) in [(&*Y_UP, 1), (&*Y_UP, 15), (&*Z_UP, 17), (&*Y_UP, 50)] {
        for backend in backends() {
            let mut troop = Troop::moving(figure, count, backend);
            (0..count).filter(|&index| weight(index) > 0.0).for_each(|index| give(&mut troop, index, weight(index)));
            troop.advance(200);
            settle(&mut troop);
            let (drawn, visible, now) = (troop.drawn(), troop.visible(), troop.crowd.now());
            let read =
                troop.crowd.span().corrected_joints(now, &visible, &figure.joints, &mut troop.frame).unwrap().to_vec();
            for (index, (drawn, read)) in drawn.iter().zip(read.chunks(JOINTS.len())).enumerate() {
                let mut expected = troop.animated(index);
                if weight(index) > 0.0 {
                    expect(&troop, index, &mut expected, weight(index).into());
                    assert!(expected.0.iter().zip(troop.animated(index).0).any(|(a, b)| !a.abs_diff_eq(b, 0.002)));
                }
                // A limb that is pulled straight has the square root of a rounding error in its bend.
                drawn.assert_is(&expected, if weight(index) > 0.0 { 4e-4 } else { 1e-5 }, (backend, count, index));
                let read = Pose(read.iter().map(|joint| troop.worlds[index].inverse() * precise(joint)).collect());
                read.assert_is(drawn, 4e-4, (backend, count, index));
            }
        }
    }
}

/// In model space, some in reach of the arm and some not.
fn target(troop: &Troop, index: usize) -> DVec3 {
    troop.figure.up * 1.3 + troop.figure.forward * 0.2 + DVec3::X * 0.2 + noise(500 + index).as_dvec3() * 0.5
}

fn in_world(troop: &Troop, index: usize, place: DVec3) -> [f32; 3] {
    point(troop.worlds[index].transform_point3(place))
}

fn arm(figure: &Figure) -> Reach {
    Reach::new(&figure.bank, figure.rig, ["@LeftUpperArm", "@LeftLowerArm", "@LeftHand"]).unwrap()
}

fn gaze(figure: &Figure) -> LookAt {
    LookAt::humanoid(&figure.bank, figure.rig).unwrap()
}

fn somewhere(index: usize) -> DAffine3 {
    let (turn, size) = (DQuat::from_scaled_axis(noise(700 + index).as_dvec3() * 3.0), 0.5 + 0.4 * (index % 5) as f64);
    DAffine3::from_scale_rotation_translation(DVec3::splat(size), turn, noise(800 + index).as_dvec3() * 2.0)
}

#[test]
fn two_bone_ik_agrees_with_the_oracle() {
    against_the_oracle(
        |troop, index, weight| {
            troop.correct(index, arm(troop.figure).to(in_world(troop, index, target(troop, index))), weight)
        },
        |_| {},
        |troop, index, pose, weight| pose.reach(ARM, target(troop, index), weight),
    );
}

#[test]
fn look_at_agrees_with_the_oracle() {
    let settings = |index: usize| {
        [[0.3, 0.4, 1.0, 1.0], [0.8, 0.5, 0.5, 0.7], [0.0, 1.0, 0.2, 0.0], [0.5, 0.0, 0.6, 1.0]][index / 2 % 4]
    };
    let far = |index| noise(900 + index).as_dvec3().normalize() * 4.0;
    against_the_oracle(
        |troop, index, weight| {
            let [clamp, body, head, eyes] = settings(index);
            let gaze = if index < 2 {
                gaze(troop.figure)
            } else {
                gaze(troop.figure).clamp(clamp).body(body).head(head).eyes(eyes)
            };
            troop.correct(index, gaze.at(in_world(troop, index, far(index))), weight);
        },
        |_| {},
        |troop, index, pose, weight| {
            pose.look_at(far(index), troop.figure.forward, settings(index).map(f64::from), weight)
        },
    );
}

#[test]
fn overrides_agree_with_the_oracle() {
    let form = |index: usize| (["Chest", "LeftHand", "Rig"][index / 6 % 3], index % 5 < 2, index % 7 < 3);
    against_the_oracle(
        |troop, index, weight| {
            let (name, is_local, turns_only) = form(index);
            let make = if is_local { Correction::local } else { Correction::model };
            let correction = make(troop.figure.joint(name), rough(somewhere(index)));
            troop.correct(index, if turns_only { correction.rotation_only() } else { correction }, weight);
        },
        |_| {},
        |_, index, pose, weight| {
            let (name, is_local, turns_only) = form(index);
            let local = if is_local { somewhere(index) } else { pose.above(name).inverse() * somewhere(index) };
            pose.set_local(name, local, weight, [!turns_only; 2]);
        },
    );
}

#[test]
fn an_actors_corrections_apply_in_a_fixed_order_whatever_its_neighbours_have() {
    let (lean, far) = (DAffine3::from_rotation_x(0.4), dvec3(2.0, 1.0, 3.0));
    against_the_oracle(
        |troop, index, weight| {
            let figure = troop.figure;
            troop.correct(index, arm(figure).to(in_world(troop, index, target(troop, index))), weight);
            troop.correct(index, gaze(figure).at(in_world(troop, index, far)), f32::from(index % 4 < 2));
            troop.correct(
                index,
                Correction::local(figure.joint("Spine"), rough(lean)).rotation_only(),
                f32::from(index % 5 < 3),
            );
        },
        |_| {},
        |troop, index, pose, weight| {
            pose.set_local("Spine", lean, f64::from(index % 5 < 3), [false; 2]);
            pose.look_at(far, troop.figure.forward, [0.3, 0.4, 1.0, 1.0], f64::from(index % 4 < 2));
            pose.reach(ARM, target(troop, index), weight);
        },
    );
}

#[test]
fn a_hand_and_a_head_find_their_targets_in_a_mirrored_or_squashed_world_and_on_a_mirrored_body() {
    for (size, mirror) in [(dvec3(-1.0, 1.0, 1.0), 1.0), (dvec3(2.0, 0.5, 1.0), 1.0), (DVec3::ONE, -1.0)] {
        let mut troop = Troop::moving(&Y_UP, 1, throng::Backend::best());
        troop.worlds[0] *= DAffine3::from_scale(size);
        troop.advance(0);
        let body = DAffine3::from_scale(dvec3(mirror, 1.0, 1.0)) * troop.animated(0)["Rig"];
        let (near, far) = (dvec3(0.2 * mirror, 1.3, 0.3), dvec3(1.0, 2.0, 3.0));
        troop.correct(0, Correction::local(Y_UP.joint("Rig"), rough(body)), 1.0);
        troop.correct(0, gaze(&Y_UP).at(in_world(&troop, 0, far)), 1.0);
        troop.correct(0, arm(&Y_UP).to(in_world(&troop, 0, near)), 1.0);
        troop.advance(0);
        let pose = &troop.drawn()[0];
        assert!(pose.at("LeftHand").distance(near) < 1e-4 && pose["Rig"].abs_diff_eq(body, 1e-5));
        assert!(pose.facing("Head", DVec3::Z).distance((far - pose.at("Head")).normalize()) < 1e-4);
    }
}

#[test]
fn a_straight_leg_bends_its_knee_forwards() {
    for figure in [&*Y_UP, &*Z_UP] {
        let mut troop = Troop::moving(figure, 1, throng::Backend::best());
        troop.crowd.plain(troop.actors[0]).unwrap().stop(throng::ms(0)).unwrap();
        let goal = DVec3::X * 0.1 + figure.up * 0.4;
        troop.correct(0, Reach::new(&figure.bank, figure.rig, LEGS[0]).unwrap().to(in_world(&troop, 0, goal)), 1.0);
        troop.advance(0);
        let (pose, knee) = (&troop.drawn()[0], DVec3::X * 0.1 + figure.up * 0.65 + figure.forward * 0.0975f64.sqrt());
        assert!(pose.at("LeftFoot").distance(goal) < 1e-4 && pose.at("LeftLowerLeg").distance(knee) < 1e-4, "{pose:?}");
    }
}

#[test]
fn no_target_and_no_length_makes_a_nan() {
    let on_joints =
        ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "Head", "LeftEye"].map(|name| JOINTS[place_of(name)].2);
    let others = [[0.1, 5.0, 0.0], [0.1, -5.0, 0.0], [0.0, 1.55, -9.0], [f32::MAX, f32::MIN, f32::MAX], [1e-40; 3]];
    let targets = [on_joints, others].concat();
    let flat = DAffine3::from_scale(DVec3::ZERO);
    let mut spoilers = vec![vec![], vec![("LeftLowerLeg", DAffine3::IDENTITY)], vec![("LeftFoot", DAffine3::IDENTITY)]];
    spoilers.extend([
        [&spoilers[1][..], &spoilers[2]].concat(),
        vec![("Hips", flat)],
        vec![("LeftUpperLeg", flat), ("Head", flat)],
    ]);
    let leg = Reach::new(&Y_UP.bank, Y_UP.rig, LEGS[0]).unwrap();
    for backend in backends() {
        for (spoilers, size) in spoilers.iter().flat_map(|own| [1.0, 0.0, 1e-12].map(|size| (own, size))) {
            let mut troop = Troop::moving(&Y_UP, targets.len(), backend);
            for (index, &target) in targets.iter().enumerate() {
                troop.worlds[index] = DAffine3::from_scale(DVec3::splat(size));
                troop.crowd.plain(troop.actors[index]).unwrap().stop(throng::ms(0)).unwrap();
                spoilers.iter().for_each(|&(name, local)| {
                    troop.correct(index, Correction::local(Y_UP.joint(name), rough(local)), 1.0)
                });
                troop.correct(index, leg.to(target), 1.0);
                troop.correct(index, gaze(&Y_UP).clamp(0.0).at(target), 1.0);
                troop.correct(index, Correction::model(Y_UP.joint("Ring"), throng::Transform::IDENTITY), 0.5);
                troop.correct(
                    index,
                    Footing::humanoid(&Y_UP.bank, Y_UP.rig).unwrap().foot_lift_height(0.0),
                    f32::from(index > 7),
                );
            }
            troop.advance(0);
            troop.answer(|_| Ground::new(f32::MAX, [0.0, -1.0, 0.0]));
            // Drawing checks that every number is finite.
            let drawn = troop.drawn();
            if spoilers.is_empty() && size == 1.0 {
                let feet = [(0, 0.9), (1, 0.5), (2, 0.1), (5, 1.7), (6, 0.1)];
                assert!(
                    feet.iter().all(|&(index, y)| drawn[index].at("LeftFoot").distance(dvec3(0.1, y, 0.0)) < 1e-3),
                    "{backend}"
                );
                assert!(
                    drawn[3].facing("Head", DVec3::Z).z > 0.9999 && drawn[7].facing("Head", DVec3::Z).z < -0.99,
                    "{backend}"
                );
            }
        }
    }
}
