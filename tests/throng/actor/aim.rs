//! Aim, which sockets and launch points follow.

use super::doll::*;
use crate::fixtures::{Solo, assert_near, at, evaluate};
use throng::correction::Correction;
use throng::*;
use throng_sandbox::gltf_writer::Keys;

fn arm() -> Aim {
    Aim::joint(name("arm"))
}

#[test]
fn a_socket_follows_a_yaw_to_the_left_and_a_pitch_upwards() -> Result<()> {
    for mut solo in every_actor() {
        solo.any().aim(arm().yaw(90.0).pitch(30.0))?;
        solo.step(ms(200));
        solo.assert_joint("hand", 200, [0.2 + 30f32.to_radians().cos(), 1.5, 0.0]);
        solo.assert_drawn_as_queried(&[solo.actor], 200);
    }
    Ok(())
}

#[test]
fn an_aimed_archers_arrow_starts_from_the_one_that_is_drawn() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.fight(1000);
    solo.any().aim(arm().towards([-3.0, 0.0, 4.0]))?;
    solo.step(ms(1000));
    let hit = solo.events.iter().find(|event| event.kind == EventKind::Event).unwrap();
    let start = solo.crowd.span().launch_point(hit)?.translation();
    assert_at(start, [20.4 - 0.6, 1.0, 0.8], "the launch point");
    let (draws, _) = evaluate(solo.crowd.span(), Time::from_micros(999_999), &[solo.actor], Backend::best());
    let arrow = draws.iter().find(|draw| draw.model() == solo.model_of("Arrow")).unwrap();
    assert_at(arrow.world().translation(), start.into(), "the arrow that is drawn");
    Ok(())
}

#[test]
fn an_aim_turns_at_its_speed_by_the_shorter_way_however_often_it_is_given() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.any().aim(arm().yaw(150.0))?;
    for expected in [170.0, -170.0, -150.0, -150.0] {
        solo.any().aim(arm().yaw(-150.0).speed(100.0))?;
        solo.step(ms(200));
        assert_near(solo.crowd.span().aim(solo.actor, arm(), solo.crowd.now())?[0], expected, 1e-3);
    }
    Ok(())
}

#[test]
fn limits_hold_an_aim_and_keep_it_from_passing_behind() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::Graph);
    let limited = arm().yaw_within(-120.0, 120.0).pitch_within(-10.0, 20.0);
    solo.any().aim(limited.yaw(150.0).pitch(80.0))?.aim(limited.yaw(-150.0).pitch(80.0).speed(600.0))?;
    solo.step(ms(500));
    let angles = [0, 200, 500].map(|time| solo.crowd.span().aim(solo.actor, arm(), at(time)).unwrap());
    assert_eq!(angles, [[120.0, 20.0], [0.0, 20.0], [-120.0, 20.0]]);
    Ok(())
}

#[test]
fn an_aim_below_another_adds_to_it() -> Result<()> {
    let mut solo = Solo::doll(rig().into(), Kind::Clips);
    solo.any().aim(Aim::joint(name("base")).yaw(-90.0))?.aim(arm().pitch(30.0))?;
    solo.step(ms(0));
    solo.assert_joint("hand", 0, [-(30f32.to_radians().cos()), 1.5, 0.0]);
    solo.assert_drawn_as_queried(&[solo.actor], 0);
    Ok(())
}

#[test]
fn a_rider_and_a_whole_prop_are_aimed_apart_from_the_mount() -> Result<()> {
    let mut solo = Solo::new(&BANK, BANK.unit("mounted")?);
    solo.step(ms(0));
    let sword = solo.model_of("Sword");
    solo.any().aim(arm().on_model(1).yaw(90.0))?.aim(Aim::prop(sword).pitch(90.0))?;
    solo.step(ms(0));
    let span = solo.crowd.span();
    solo.assert_joint("hand", 0, [0.0, 1.0, 1.0]);
    assert_at(
        span.model_socket(solo.actor, 1, name("hand"), at(0))?.translation(),
        [1.0, 2.0, 1.0],
        "the rider's hand",
    );
    let tip = span.model_transform(solo.actor, sword, at(0))?.transform_point([0.0, 0.0, 1.0]);
    assert_at(tip, [0.0, 3.0, 1.0], "the sword's tip");
    solo.assert_drawn_as_queried(&[solo.actor], 0);
    Ok(())
}

#[test]
fn a_correction_acts_on_the_model_that_it_names() -> Result<()> {
    let mut solo = Solo::new(&BANK, BANK.unit("mounted")?);
    solo.step(ms(0));
    let lifted = Correction::local(BANK.joint(rig(), "arm")?, Transform::from_translation([0.0, 4.0, 0.0]));
    solo.any().correct(lifted.on_model(1), 1.0, ms(0))?;
    solo.step(ms(0));
    let (draws, _) = evaluate(solo.crowd.span(), at(0), &[solo.actor], Backend::best());
    let place_of = |model| draws.iter().find(|draw| draw.model() == model).unwrap().world().translation();
    assert_at(place_of(1), [0.0, 1.0, 1.0], "the rider");
    assert_at(place_of(solo.model_of("Sword")), [0.0, 5.0, 1.0], "his sword");
    Ok(())
}

#[test]
fn an_aim_that_makes_no_sense_is_refused() {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let wrong = [arm().yaw(f32::NAN), arm().speed(0.0), arm().yaw_within(10.0, -10.0), Aim::prop(0), Aim::prop(40)];
    wrong.into_iter().for_each(|aim| assert_eq!(solo.any().aim(aim).unwrap_err().kind(), ErrorKind::BadArgument));
    assert_eq!(solo.any().aim(Aim::joint(name("ouch"))).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn a_prop_that_takes_an_aimed_ones_seat_is_aimed_on_from_there() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.step(ms(0));
    let weapon = Aim::prop(solo.model_of("Sword"));
    solo.any().aim(weapon.yaw(90.0))?;
    solo.unit().select(Selection::VARIANT, name("axe"))?;
    solo.step(ms(0));
    let weapon = Aim::prop(solo.model_of("Axe"));
    solo.any().aim(weapon.yaw(0.0).speed(100.0))?;
    for expected in [60.0, 30.0, 0.0] {
        solo.step(ms(300));
        assert_near(solo.crowd.span().aim(solo.actor, weapon, solo.crowd.now())?[0], expected, 1e-3);
    }
    Ok(())
}

#[test]
fn a_model_that_takes_anothers_seat_has_its_aim_and_correction_replaced_and_not_doubled() -> Result<()> {
    let lifted = Correction::local(BANK.joint(rig(), "base")?, Transform::from_translation([0.0, 4.0, 0.0]));
    let (first, second) = (mesh("doll.glb#Body"), mesh("doll.glb#Cape"));
    let mut solo = Solo::doll(first.into(), Kind::Clips);
    solo.any().add_prop(first, name("arm"))?;
    solo.step(ms(0));
    solo.any().aim(arm().on_model(1).yaw(90.0))?.correct(lifted.on_model(1), 1.0, ms(0))?;
    solo.any().remove_prop(first, name("arm"))?.add_prop(second, name("arm"))?;
    solo.step(ms(0));
    solo.any().aim(arm().on_model(1).yaw(90.0))?.correct(lifted.on_model(1), 0.0, ms(0))?;
    solo.step(ms(100));
    let hand = solo.crowd.span().model_socket(solo.actor, 1, name("hand"), at(100))?;
    assert_at(hand.translation(), [0.1 + 1.0, 2.0, 0.0], "the new model's hand");
    solo.assert_drawn_as_queried(&[solo.actor], 100);
    Ok(())
}

#[test]
fn a_part_that_is_worn_on_a_joint_is_queried_with_the_aim_that_it_is_drawn_with() -> Result<()> {
    let facing_left = take("turn", 0, Keys::Rotation(vec![glam::Quat::from_rotation_y(90f32.to_radians()); 2]));
    let mut solo = Solo::doll(mesh("doll.glb#Body").into(), Kind::Clips);
    let both = solo.crowd.add_bank(&bake([("turn.glb", doll_file(&[], vec![facing_left]))]))?;
    solo.plain().play(both.clip("turn")?)?;
    solo.any().add_prop(mesh("doll.glb#Cape"), name("base"))?.aim(Aim::joint(name("base")).pitch(30.0))?;
    solo.step(ms(100));
    solo.assert_drawn_as_queried(&[solo.actor], 100);
    Ok(())
}
