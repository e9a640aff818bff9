//! Reading joints in bulk, and the game's own code on local poses.

use super::doll::*;
use crate::fixtures::{Solo, at, backends};
use throng::*;

#[test]
fn joints_come_actor_by_actor_in_the_space_that_is_asked_for() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::Tree);
    let rider = solo.crowd.spawn(rig())?;
    solo.crowd.actor(rider)?.attach(solo.actor, name("arm"))?.aim(Aim::joint(name("arm")).yaw(90.0))?;
    solo.step(ms(300));
    let (joints, mut answer) = ([BANK.joint(rig(), "hand")?, BANK.joint(rig(), "base")?], Joints::new());
    let expected = [
        (JointSpace::Local, [[0.0, 0.0, 1.0], [0.3, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]),
        (JointSpace::Model, [[0.3, 1.0, 1.0], [0.3, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3]]),
        (JointSpace::Actor, [[0.3, 1.0, 1.0], [0.3, 0.0, 0.0], [1.3, 2.0, 0.0], [0.3, 1.0, 0.0]]),
    ];
    for (space, places) in expected {
        solo.crowd.span().joints(at(300), &[solo.actor, rider], &joints, space, &mut answer)?;
        assert_eq!(answer.len(), places.len());
        answer
            .iter()
            .zip(places)
            .for_each(|(joint, place)| assert_at(joint.translation(), place, &format!("{space:?}")));
    }
    Ok(())
}

#[test]
fn an_actor_without_the_rig_leaves_no_answer() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let (sword, mut answer) = (solo.crowd.spawn(BANK.model("sword.xml")?)?, Joints::new());
    solo.step(ms(0));
    let (actors, hand) = ([solo.actor, sword], [BANK.joint(rig(), "hand")?]);
    let refusal = solo.crowd.span().joints(at(0), &actors, &hand, JointSpace::Model, &mut answer).unwrap_err();
    assert_eq!((refusal.kind(), answer.len()), (ErrorKind::WrongRig, 0));
    Ok(())
}

#[test]
fn palettes_props_and_attached_actors_follow_the_hook_of_the_actors_that_have_it() -> Result<()> {
    let arm = BANK.joint(rig(), "arm")?;
    let stretch = |pose: &mut LocalPose| pose.joint(arm).unwrap().translation[1] += 3.0;
    for (mut solo, backend) in every_soldier().zip(Vec::from_iter(backends()).into_iter().cycle()) {
        let [banner, bystander] = [solo.crowd.spawn(BANK.model("axe.xml")?)?, solo.crowd.spawn(soldier())?];
        solo.crowd.actor(banner)?.attach(solo.actor, name("hand"))?;
        solo.step(ms(200));
        let [hooked, banner_seen, other] =
            [solo.actor, banner, bystander].map(|id| Visible::new(id, Transform::IDENTITY));
        let (visible, mut frame, mut palettes) =
            ([hooked.hooked(), banner_seen, other], Frame::with_backend(backend)?, Palettes::new());
        let draws = solo.crowd.span().plan_with(at(200), &visible, &mut frame, &stretch)?.evaluate(&mut palettes)?;
        for draw in draws {
            let height = if draw.actor() == bystander { 1.0 } else { 4.0 };
            match palettes.of(draw) {
                [_, _, hand] => assert_at(hand.transform_point([0.0, 1.0, 1.0]), [0.2, height, 1.0], "a hand"),
                _ => assert_at(draw.world().translation(), [0.2, height, f32::from(draw.actor() == banner)], "a prop"),
            }
        }
        assert_eq!(draws.len(), 7);
        solo.assert_joint("hand", 200, [0.2, 1.0, 1.0]);
    }
    Ok(())
}

#[test]
fn palettes_grow_to_what_is_evaluated_and_a_short_slice_is_refused() -> Result<()> {
    let mut solo = Solo::doll(rig().into(), Kind::Clips);
    solo.step(ms(0));
    let (visible, mut frame, mut palettes) =
        ([Visible::new(solo.actor, Transform::IDENTITY)], Frame::new(), Palettes::new());
    let draws = solo.crowd.span().plan(at(0), &visible, &mut frame)?.evaluate(&mut palettes)?;
    assert_eq!(palettes.of(&draws[0]).len(), 3);
    let refusal = solo.crowd.span().plan(at(0), &visible, &mut frame)?.evaluate(&mut [0f32; 35]).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ShortBuffer);
    Ok(())
}
