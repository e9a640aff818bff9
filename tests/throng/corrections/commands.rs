//! When corrections act, and what is refused.

use super::figure::*;
use crate::fixtures::{STICK, assert_near, at};
use glam::DAffine3;
use throng::correction::*;
use throng::*;

fn shift(x: f32) -> Correction {
    Correction::model(Y_UP.joint("Ring"), Transform::from_translation([x, 0.0, 0.0]))
}

#[track_caller]
fn assert_ring(troop: &mut Troop, expected: &[(u64, f64)]) {
    expected.iter().for_each(|&(time, x)| assert_near(troop.drawn_at(at(time))[0].at("Ring").x, x, 1e-4));
}

#[test]
fn a_command_acts_from_the_next_turn_and_its_target_glides_across_that() {
    let mut troop = Troop::one();
    troop.advance(100);
    troop.correct(0, shift(9.0), 1.0);
    troop.correct(0, shift(2.0), 1.0);
    assert_ring(&mut troop, &[(100, 0.8)]);
    troop.advance(100);
    troop.correct(0, shift(4.0), 1.0);
    assert_ring(&mut troop, &[(100, 2.0), (200, 2.0)]);
    troop.advance(100);
    assert_ring(&mut troop, &[(200, 2.0), (225, 2.5), (300, 4.0)]);
    troop.advance(100);
    assert_ring(&mut troop, &[(300, 4.0), (350, 4.0)]);
}

#[test]
fn a_rotation_glides_along_the_shorter_arc() {
    let (mut troop, turned) = (Troop::one(), |degrees: f64| DAffine3::from_rotation_y(degrees.to_radians()));
    for degrees in (0..360).step_by(40).map(f64::from) {
        troop.correct(0, Correction::local(Y_UP.joint("Rig"), rough(turned(degrees))), 1.0);
        troop.advance(100);
        let halfway = &troop.drawn_at(troop.crowd.span().start() + ms(50))[0];
        assert!(halfway["Rig"].abs_diff_eq(turned((degrees - 20.0).max(0.0)), 1e-5), "{degrees}");
    }
}

#[test]
fn a_fade_goes_on_when_it_is_asked_for_again_and_a_correction_that_has_faded_out_is_dropped() {
    let mut troop = Troop::one();
    troop.advance(0);
    let bounds = troop.crowd.span().bounds(troop.actors[0]).unwrap();
    for (weight, x) in [(1.0, 1.8), (1.0, 2.8), (1.0, 2.8), (0.0, 1.8), (0.0, 0.8)] {
        troop.crowd.correct(troop.actors[0], shift(2.8), weight, ms(200)).unwrap();
        troop.advance(100);
        assert_near(troop.drawn()[0].at("Ring").x, x, 1e-4);
    }
    troop.advance(100);
    assert_eq!(troop.crowd.span().bounds(troop.actors[0]).unwrap(), bounds);
}

#[test]
fn corrections_are_outside_the_lockstep_hash_and_in_a_copy_of_the_span() {
    let [mut plain, mut corrected] = [Troop::one(), Troop::one()];
    corrected.correct(0, shift(3.0), 1.0);
    assert_eq!(plain.crowd.lockstep_hash(), corrected.crowd.lockstep_hash());
    plain.advance(100);
    corrected.advance(100);
    assert_eq!(
        (plain.crowd.lockstep_hash(), plain.animated(0)),
        (corrected.crowd.lockstep_hash(), corrected.animated(0))
    );
    let mut copy = plain.crowd.span().clone();
    copy.clone_from(corrected.crowd.span());
    let ring = copy.corrected_joints(at(50), &plain.visible(), &[Y_UP.joint("Ring")], &mut plain.frame).unwrap();
    assert_near(ring[0].translation().x, 3.0, 1e-5);
}

#[test]
fn a_dead_actors_place_passes_on_neither_its_corrections_nor_its_requests() {
    for delay in [0, 50] {
        let mut troop = Troop::one();
        troop.correct(0, shift(3.0), 1.0);
        troop.advance(100);
        troop.correct(0, shift(4.0), 1.0);
        troop.crowd.despawn_at(troop.actors[0], at(100 + delay)).unwrap();
        troop.advance(100);
        troop.advance(delay);
        let dead = std::mem::replace(&mut troop.actors[0], troop.crowd.spawn(Y_UP.rig).unwrap());
        assert_eq!(troop.crowd.stop_correcting(dead, ms(0)).unwrap_err().kind(), ErrorKind::StaleActor);
        troop.advance(100);
        assert_eq!(dead.index(), troop.actors[0].index());
        assert_near(troop.drawn()[0].at("Ring").x, 0.8, 1e-5);
    }
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let (mut troop, Figure { bank, rig, .. }) = (Troop::one(), &*Y_UP);
    let (arm, gaze) = (Reach::new(bank, *rig, ARM).unwrap(), LookAt::humanoid(bank, *rig).unwrap());
    let (footing, ragdoll) =
        (Footing::humanoid(bank, *rig).unwrap(), Ragdoll::humanoid_with_hands_and_feet(bank, *rig).unwrap());
    let (stick, twin) = (STICK.rig("stick.glb").unwrap(), STICK.rig("twin.glb").unwrap());
    let foreign = Correction::local(STICK.joint(twin, "a").unwrap(), Transform::IDENTITY);
    let mut give =
        |correction: Correction, weight| troop.crowd.correct(troop.actors[0], correction, weight, ms(0)).err();
    let mut sticks = Crowd::new(STICK.clone());
    let refusals = [
        (give(arm.to([0.0, f32::NAN, 0.0]), 1.0), "not finite"),
        (give(gaze.at([f32::INFINITY; 3]), 1.0), "not finite"),
        (give(arm.to([0.0; 3]), f32::NAN), "the weight is NaN"),
        (give(gaze.body(1.5).at([0.0; 3]), 1.0), "body is 1.5"),
        (give(footing.max_step_down(-1.0).into(), 1.0), "max_step_down is -1"),
        (give(ragdoll.pin_strength(f32::NAN).into(), 1.0), "pin_strength is NaN"),
        (give(shift(f32::NAN), 1.0), "must be finite"),
        (give(foreign, 1.0), "another bank's"),
        (
            sticks.spawn(stick).and_then(|actor| sticks.correct(actor, foreign, 1.0, ms(0))).err(),
            "made for rig `twin.glb`",
        ),
        (
            Reach::new(bank, *rig, ["LeftHand", "LeftLowerArm", "Ring"]).err(),
            "`LeftLowerArm` does not hang from `LeftHand`",
        ),
        (Reach::new(bank, *rig, ["Hips", "Hips", "Ring"]).err(), "does not hang"),
        (Reach::new(bank, *rig, ["Hips", "Chest", "Hed"]).err(), "the nearest is `Head`"),
        (Footing::new(bank, *rig, "Chest", LEGS).err(), "does not hang from `Chest`"),
        (LookAt::new(bank, *rig, &[], "Head", &[], [0.0; 3]).err(), "a way to face"),
        (LookAt::humanoid(&STICK, stick).err(), "not baked as a humanoid"),
        (Ragdoll::new(bank, *rig, &["LeftHand", "RightHand"]).err(), "does not hang"),
        (Ragdoll::new(bank, *rig, &[]).err(), "from 1 to 16"),
    ];
    for (error, words) in refusals {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{words}: {error:?}");
    }
}
