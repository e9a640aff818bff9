//! Clips that lie over whatever drives an actor.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

#[test]
fn a_masked_overlay_covers_its_joints_and_leaves_the_others_to_the_driver() -> Result<()> {
    for mut solo in every_actor() {
        let mask = solo.upper_body();
        solo.overlay().at(at(100)).cross_fade(clip("raise").mask(mask), ms(200))?;
        solo.step(ms(400));
        solo.assert_joint("hand", 100, [0.1, 1.0, 1.0]);
        solo.assert_joint("hand", 200, [0.2, 1.0 + 0.5f32.sqrt(), 0.5f32.sqrt()]);
        solo.assert_joint("hand", 400, [0.4, 2.0, 0.0]);
        solo.assert_drawn_as_queried(&[solo.actor], 170);
    }
    Ok(())
}

#[test]
fn an_additive_overlay_adds_to_the_drivers_pose() -> Result<()> {
    for mut solo in every_actor() {
        solo.overlay().stage(Stage::additive(0)).play(clip("wave"))?;
        solo.step(ms(750));
        let (sin, cos) = 30f32.to_radians().sin_cos();
        solo.assert_joint("hand", 750, [0.75 + sin, 1.0, cos]);
        solo.assert_drawn_as_queried(&[solo.actor], 750);
    }
    Ok(())
}

#[test]
fn a_flinch_reports_its_markers_and_fades_out_by_itself() -> Result<()> {
    for mut solo in every_actor() {
        let mask = solo.upper_body();
        solo.overlay().at(at(30)).play(clip("raise").mask(mask).rate(2.0).then_fade_out(ms(100)))?;
        assert_eq!(solo.trace(700), "ouch@280 end@530");
        solo.assert_joint("hand", 530, [0.53, 2.0, 0.0]);
        solo.assert_joint("hand", 630, [0.63, 1.0, 1.0]);
        assert!(solo.layers().iter().all(|layer| layer.source == LayerSource::Driver));
    }
    Ok(())
}

#[test]
fn a_second_flinch_starts_while_the_first_still_plays() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    for time in [0, 900] {
        solo.overlay().at(at(time)).cross_fade(clip("raise").then_fade_out(ms(100)), ms(50))?;
    }
    assert_eq!(solo.trace(2000), "ouch@500 ouch@1400 end@1900");
    Ok(())
}

#[test]
fn an_overlay_moves_no_hit_of_the_driver_and_can_have_an_attack_of_its_own() -> Result<()> {
    for mut solo in every_actor() {
        solo.fight(500);
        let mask = solo.upper_body();
        solo.overlay().at(at(10)).cross_fade(clip("swing").mask(mask).attack(Attack::every(ms(700))), ms(100))?;
        solo.overlay().at(at(1500)).stop(ms(100))?;
        assert_eq!(solo.hits_until(2200), [500.0, 710.0, 1000.0, 1410.0, 1500.0, 2000.0]);
    }
    Ok(())
}

#[test]
fn an_overlay_outlasts_a_change_of_state_variant_or_driver() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let mask = solo.upper_body();
    solo.overlay().play(clip("raise").mask(mask))?;
    solo.step(ms(200));
    solo.unit().fade(ms(0)).walk(1.0)?.select(Selection::VARIANT, name("axe"))?;
    solo.step(ms(200));
    solo.assert_joint("hand", 400, [10.2, 2.0, 0.0]);
    solo.hand_to(Kind::Graph, ms(0));
    assert_eq!(solo.trace(200), "ouch@500");
    solo.assert_joint("hand", 600, [0.2, 2.0, 0.0]);
    Ok(())
}

#[test]
fn an_overlay_on_a_rider_moves_his_cape_and_not_his_mount() -> Result<()> {
    let mut solo = Solo::new(&BANK, BANK.unit("mounted")?);
    solo.step(ms(0));
    let (mask, rider, cape) = (solo.upper_body(), 1, solo.model_of("Cape"));
    solo.overlay().model(rider).play(clip("raise").mask(mask))?;
    solo.step(ms(500));
    assert_eq!(Vec::from_iter(solo.events.iter().map(|event| event.model)), [rider]);
    let hand = |model| solo.crowd.span().model_socket(solo.actor, model, name("hand"), at(500)).unwrap().translation();
    assert_at(hand(0), [0.5, 1.0, 1.0], "the mount's hand");
    [rider, cape].into_iter().for_each(|model| assert_at(hand(model), [1.0, 3.0, 1.0], "the rider's hand"));
    solo.assert_drawn_as_queried(&[solo.actor], 300);
    Ok(())
}

#[test]
fn an_overlay_that_fits_no_model_or_stage_is_refused() {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.step(ms(0));
    let sword = solo.model_of("Sword");
    assert_eq!(solo.overlay().model(sword).play(clip("raise")).unwrap_err().kind(), ErrorKind::WrongRig);
    assert_eq!(solo.overlay().model(9).play(clip("raise")).unwrap_err().kind(), ErrorKind::BadArgument);
    assert_eq!(solo.overlay().stage(Stage::BASE).play(clip("raise")).unwrap_err().kind(), ErrorKind::BadArgument);
    assert_eq!(solo.overlay().play(clip("wave")).unwrap_err().kind(), ErrorKind::BadArgument);
}
