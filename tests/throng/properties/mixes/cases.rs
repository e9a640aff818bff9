//! Rare cases, each of which a random game meets too seldom to stand guard over.

use super::art::{BANKS, FACTION};
use crate::fixtures::{Solo, at};
use throng::*;

fn on_foot(variant: &str) -> Solo {
    let bank = &BANKS[0];
    Solo::new(bank, Spawn::from(bank.unit("units/on_foot").unwrap()).variants(&[bank.name(variant).unwrap()]))
}

#[test]
fn of_two_drivers_for_the_end_of_a_turn_the_one_that_was_given_later_stays() -> Result<()> {
    let mut solo = on_foot("caped");
    solo.crowd.actor(solo.actor)?.at(at(200)).set_driver(BANKS[0].graph("wild")?, ms(0))?;
    solo.step(ms(200));
    solo.crowd.actor(solo.actor)?.set_driver(DriverId::Clips, ms(0))?;
    solo.step(ms(200));
    assert_eq!(solo.crowd.driver(solo.actor), Ok(DriverId::Clips));
    Ok(())
}

#[test]
fn a_frozen_actor_keeps_its_pose_through_any_number_of_changes_of_driver() -> Result<()> {
    let mut solo = on_foot("caped");
    solo.step(ms(300));
    let before = solo.joint_at("j19", at(300));
    solo.crowd.actor(solo.actor)?.set_time_scale(0.0)?;
    for driver in [BANKS[0].graph("wild")?.into(), DriverId::States].repeat(4) {
        solo.crowd.actor(solo.actor)?.set_driver(driver, ms(500))?;
        solo.step(ms(100));
        assert!((solo.joint_at("j19", solo.crowd.now()) - before).mag() < 1e-4, "at {}", solo.crowd.now());
    }
    Ok(())
}

/// The cloak shares its wearer's pose, and the cape plays an idle of its own.
#[test]
fn an_aim_on_what_is_worn_turns_its_wearer_whether_or_not_they_share_a_pose() -> Result<()> {
    for variant in ["cloaked", "caped"] {
        let [wearer, worn] = [0, 1].map(|model| {
            let mut solo = on_foot(variant);
            let aim = Aim::joint(solo.name("j2")).on_model(model).yaw(60.0);
            solo.crowd.actor(solo.actor).unwrap().aim(aim).unwrap();
            solo.step(ms(300));
            solo.joint_at("j4", at(300))
        });
        assert_eq!(wearer, worn, "when {variant}");
    }
    Ok(())
}

#[test]
fn fixed_meshes_are_restored_before_during_and_after_an_overlay_on_one_of_them() -> Result<()> {
    let sway = Playback::new(FACTION.clip("tent.glb#sway")?).looping();
    let mut solo = Solo::new(&FACTION, FACTION.rig("tent.glb")?);
    solo.plain().play(sway)?;
    solo.plain().at(at(250)).stage(Stage::over(0)).cross_fade(sway.rate(0.6).weight(0.5), ms(100))?;
    solo.crowd.overlay(solo.actor)?.at(at(150)).model(1).cross_fade(sway, ms(100))?;
    solo.crowd.overlay(solo.actor)?.at(at(400)).stop(ms(200))?;
    for _ in 0..8 {
        solo.step(ms(100));
        let restored = Crowd::restore(FACTION.clone(), &solo.crowd.snapshot())?;
        assert_eq!(restored.lockstep_hash(), solo.crowd.lockstep_hash(), "at {}", restored.now());
    }
    Ok(())
}
