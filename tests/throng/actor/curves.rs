//! Curves and morph weights, blended with their clips. `slide` has a glow that rises from 0 to 1; `other` has a glow of 5
//! and a heat of 8; `wave` adds a glow that rises to 2; and `raise` has no curve.

use super::doll::*;
use crate::fixtures::{Solo, assert_near, at};
use throng::*;
use throng_baker::{Baker, ClipSettings, Position};

impl Solo {
    #[track_caller]
    fn assert_curves(&self, millis: u64, expected: [f64; 2]) {
        for (curve, expected) in ["glow", "heat"].into_iter().zip(expected) {
            assert_near(self.crowd.span().curve(self.actor, name(curve), at(millis)).unwrap(), expected, 1e-4);
        }
    }
}

#[test]
fn a_curve_follows_its_clip_under_every_driver_and_in_the_actors_own_time() -> Result<()> {
    for mut solo in every_actor() {
        solo.any().at(at(200)).set_time_scale(0.5)?;
        solo.step(ms(400));
        solo.assert_curves(400, [0.3, 0.0]);
    }
    Ok(())
}

#[test]
fn in_a_fade_a_clip_that_lacks_a_curve_counts_as_zero() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.step(ms(200));
    solo.unit().fade(ms(400)).walk(1.0)?;
    solo.step(ms(100));
    solo.assert_curves(300, [0.75 * 0.3 + 0.25 * 5.0, 0.25 * 8.0]);
    Ok(())
}

#[test]
fn an_overlay_covers_or_adds_to_the_curves_that_it_has_and_leaves_the_others() -> Result<()> {
    for mut solo in every_actor() {
        solo.overlay().play(clip("raise"))?;
        solo.overlay().stage(Stage::over(1)).at(at(100)).play(clip("other").weight(0.5))?;
        solo.overlay().stage(Stage::additive(1)).at(at(200)).play(clip("wave").weight(0.5))?;
        solo.step(ms(400));
        solo.assert_curves(50, [0.05, 0.0]);
        solo.assert_curves(150, [(0.15 + 5.0) / 2.0, 4.0]);
        solo.assert_curves(400, [(0.4 + 5.0) / 2.0 + 0.5 * 0.4, 4.0]);
    }
    Ok(())
}

#[test]
fn a_masked_clips_curve_has_the_weight_of_the_joints_that_it_moves() -> Result<()> {
    let mut solo = Solo::doll(rig().into(), Kind::Clips);
    let mask = solo.upper_body();
    solo.plain().blend(clip("other").mask(mask).weight(3.0), ms(0))?;
    solo.step(ms(200));
    solo.assert_curves(200, [0.25 * 0.2 + 0.75 * 5.0, 6.0]);

    // A fade to another driver starts from that.
    solo.hand_to(Kind::Graph, ms(200));
    solo.step(ms(100));
    solo.assert_curves(200, [0.25 * 0.2 + 0.75 * 5.0, 6.0]);
    assert_near(solo.crowd.span().curve(solo.actor, name("heat"), at(300))?, 3.0, 1e-4);
    Ok(())
}

#[test]
fn each_model_has_its_own_value_and_a_prop_has_its_holders() -> Result<()> {
    let mut solo = Solo::new(&BANK, BANK.unit("mounted")?);
    solo.overlay().model(1).play(clip("other"))?;
    solo.step(ms(200));
    for (model, expected) in [(0, 0.2), (1, 5.0), (solo.model_of("Sword"), 5.0)] {
        assert_near(solo.crowd.span().model_curve(solo.actor, model, name("glow"), at(200))?, expected, 1e-4);
    }
    Ok(())
}

#[test]
fn a_morph_target_fades_between_its_default_weight_and_its_curve() -> Result<()> {
    // Its mesh has one target, `Body#0`, with a default weight of 1.
    let baker = Baker::new().input_files("", [("model.glb", include_bytes!("../../data/art/morph-default/model.glb"))]);
    let baker = baker.clip("Wave", ClipSettings::new().curve("Body#0", [(Position::Phase(0.0), 0.2)]));
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes())?;
    let mut solo = Solo::new(&bank, bank.mesh("model.glb#Body")?);
    solo.overlay().at(at(100)).cross_fade(bank.clip("Wave")?, ms(200))?;
    solo.step(ms(300));
    for (time, expected) in [(0, 1.0), (200, 0.6), (300, 0.2)] {
        let weights = Vec::from_iter(solo.crowd.span().morph_weights(solo.actor, 0, at(time))?);
        assert_eq!(weights.len(), 1);
        assert_near(weights[0], expected, 1e-6);
    }
    Ok(())
}
