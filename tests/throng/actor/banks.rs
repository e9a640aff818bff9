//! A bank that joins a running crowd.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

/// A clip for the doll's skeleton, and a flag. It is baked with no sight of the doll's bank.
fn faction() -> Bank {
    bake([("dances.glb", doll_file(&[], vec![sliding("jig", 30.0)])), ("flag.glb", rigid_file("Flag"))])
}

#[test]
fn every_actor_goes_on_and_can_use_the_new_clips_and_props() -> Result<()> {
    let faction = faction();
    for mut solo in every_actor() {
        solo.fight(500);
        solo.overlay().at(at(700)).play(clip("raise"))?;
        solo.step(ms(400));
        let both = solo.crowd.add_bank(&faction)?;
        solo.assert_drawn_as_queried(&[solo.actor], 300);
        assert_eq!(solo.hits_until(1000), [500.0, 1000.0]);
        solo.assert_joint("base", 1000, [50.3, 0.0, 0.0]);

        solo.overlay().play(both.clip("jig")?)?;
        solo.any().add_prop(both.mesh("flag.glb#Flag")?, name("hand"))?;
        assert_eq!(solo.hits_until(1600), [1500.0]);
        let flag = solo.crowd.span().model_transform(solo.actor, solo.model_of("Flag"), at(1600))?;
        assert_at(flag.translation(), [30.6, 1.0, 1.0], "the flag");
        solo.assert_drawn_as_queried(&[solo.actor], 1500);
    }
    Ok(())
}

#[test]
fn units_can_join_a_crowd_whose_bank_had_none() -> Result<()> {
    let mut crowd = Crowd::new(faction());
    let both = crowd.add_bank(&BANK)?;
    let mut solo = Solo { actor: crowd.spawn(both.unit("soldier")?)?, crowd, events: Events::new() };
    solo.unit().fade(ms(0)).walk(1.0)?.select(Selection::VARIANT, both.name("axe")?)?;
    solo.step(ms(200));
    solo.assert_joint("hand", 200, [10.2, 1.0, 1.0]);
    assert_eq!(solo.drawn(), "Axe Body Cape");
    Ok(())
}

#[test]
fn a_rollback_goes_back_to_the_first_bank_and_a_save_needs_both() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::Graph);
    solo.step(ms(200));
    let checkpoint = solo.crowd.clone();
    let both = solo.crowd.add_bank(&faction())?;
    solo.overlay().play(both.clip("jig")?)?;
    solo.step(ms(200));
    let saved = solo.crowd.snapshot();
    assert_eq!(Crowd::restore(BANK.join(&faction())?, &saved)?.lockstep_hash(), solo.crowd.lockstep_hash());
    let refusal = Crowd::restore(BANK.clone(), &saved).unwrap_err();
    assert!(refusal.to_string().contains("jig"), "{refusal}");

    solo.crowd.clone_from(&checkpoint);
    assert_eq!(solo.overlay().play(both.clip("jig")?).unwrap_err().kind(), ErrorKind::ForeignHandle);
    assert_eq!(solo.crowd.lockstep_hash(), checkpoint.lockstep_hash());
    Ok(())
}
