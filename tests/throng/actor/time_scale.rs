//! An actor's own time.

use super::doll::*;
use crate::fixtures::{Solo, assert_near, at};
use throng::*;

#[test]
fn a_freeze_of_700_ms_delays_every_later_hit_by_just_that() -> Result<()> {
    for mut solo in every_actor() {
        solo.fight(500);
        solo.any().at(at(930)).set_time_scale(0.0)?;
        solo.any().at(at(1630)).set_time_scale(1.0)?;
        assert_eq!(solo.hits_until(2800), [500.0, 1700.0, 2200.0, 2700.0]);
    }
    Ok(())
}

#[test]
fn a_hit_lands_on_the_first_microsecond_that_reaches_it() -> Result<()> {
    for mut solo in every_actor() {
        solo.fight(500);
        solo.any().set_time_scale(0.3)?;
        assert_eq!(solo.hits_until(5000), [1666.667, 3333.334, 5000.0]);
        solo.any().set_time_scale(8.0)?;
        assert_eq!(solo.hits_until(5200), [5062.5, 5125.0, 5187.5]);
    }
    Ok(())
}

#[test]
fn a_frozen_actor_keeps_its_pose_with_its_fades_overlays_and_aims() -> Result<()> {
    for mut solo in every_actor() {
        let mask = solo.upper_body();
        solo.overlay().cross_fade(clip("raise").mask(mask), ms(400))?;
        solo.any().aim(Aim::joint(name("base")).yaw(180.0).yaw_within(0.0, 180.0).speed(450.0))?;
        solo.any().at(at(200)).set_time_scale(0.0)?;
        for _ in 0..5 {
            assert_eq!(solo.trace(250), "");
            let time = solo.crowd.now().as_micros() / 1000;
            solo.assert_joint("hand", time, [0.2 + 0.5f32.sqrt(), 1.0 + 0.5f32.sqrt(), 0.0]);
            solo.assert_drawn_as_queried(&[solo.actor], time);
        }
        assert_eq!(solo.crowd.span().time_scale(solo.actor, at(1250))?, 0.0);
        solo.any().set_time_scale(2.0)?;
        assert_eq!(solo.trace(250), "ouch@1400");
    }
    Ok(())
}

#[test]
fn root_motion_follows_the_actors_own_time() -> Result<()> {
    let pick = BANK.graph_info(BANK.graph("doll")?)?.parameter("Pick")?;
    for kind in [Kind::Clips, Kind::Tree, Kind::Graph] {
        let mut solo = Solo::doll(soldier(), kind);
        match kind {
            Kind::Clips => _ = solo.plain().play(clip("march"))?,
            Kind::Tree => _ = solo.crowd.tree(solo.actor)?.set(leaf("march"))?,
            _ => _ = solo.crowd.graph(solo.actor)?.set_float(pick, 2.0)?,
        }
        solo.step(ms(200));
        solo.any().at(at(300)).set_time_scale(0.0)?;
        solo.any().at(at(500)).set_time_scale(3.0)?;
        solo.step(ms(400));
        // At 2 m/s, for 100 ms and then for 3 × 100 ms.
        assert_near(solo.crowd.span().root_motion(solo.actor, at(200), at(600))?.translation().z, 0.8, 1e-3);
        assert_near(solo.crowd.span().root_motion(solo.actor, at(310), at(490))?.translation().z, 0.0, 0.0);
    }
    Ok(())
}

#[test]
fn an_actor_that_is_frozen_from_its_spawn_shows_its_first_frame() -> Result<()> {
    for mut solo in every_actor() {
        solo.fight(1000);
        solo.any().set_time_scale(0.0)?;
        assert_eq!(solo.hits_until(1400), [0.0; 0]);
        solo.assert_joint("base", 1300, [20.4, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_scale_out_of_range_is_refused() {
    let mut solo = Solo::doll(soldier(), Kind::States);
    for scale in [-0.1, 100.5, f32::NAN, f32::INFINITY] {
        assert_eq!(solo.any().set_time_scale(scale).unwrap_err().kind(), ErrorKind::BadArgument);
    }
}
