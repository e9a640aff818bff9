//! Any body with any driver, and changing from one driver to another.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

#[test]
fn every_driver_poses_every_body() {
    for mut solo in every_actor() {
        solo.step(ms(250));
        solo.assert_joint("hand", 250, [0.25, 1.0, 1.0]);
        solo.assert_drawn_as_queried(&[solo.actor], 130);
    }
}

#[test]
fn a_unit_has_its_props_and_variants_under_every_driver() -> Result<()> {
    for mut solo in every_soldier() {
        solo.step(ms(200));
        assert_eq!(solo.drawn(), "Body Cape Sword");
        solo.unit().select(Selection::VARIANT, name("axe"))?;
        solo.step(ms(200));
        assert_eq!(solo.drawn(), "Axe Body Cape");
        let axe = solo.crowd.span().model_transform(solo.actor, solo.model_of("Axe"), at(400))?;
        assert_at(axe.translation(), [0.4, 1.0, 0.0], "the axe");
    }
    Ok(())
}

#[test]
fn a_worn_part_that_plays_as_its_wearer_does_shares_the_palette() {
    for mut solo in every_soldier() {
        solo.step(ms(200));
        let (draws, _) = crate::fixtures::evaluate(solo.crowd.span(), at(100), &[solo.actor], Backend::best());
        let cape = draws.iter().find(|draw| draw.model() == solo.model_of("Cape")).unwrap();
        assert_eq!(cape.palette(), draws[0].palette());
    }
}

#[test]
fn a_selection_brings_an_attacks_ammunition_under_any_driver() -> Result<()> {
    for mut solo in every_soldier() {
        solo.fight(1000);
        solo.unit().select(Selection::VARIANT, name("attack_ranged"))?;
        solo.step(ms(500));
        solo.crowd = solo.restored();
        solo.step(ms(500));
        let hit = solo.events.iter().find(|event| event.kind == EventKind::Event).unwrap();
        assert_eq!(hit.projectile, Some(BANK.model("arrow.xml")?));
        assert_at(solo.crowd.span().launch_point(hit)?.translation(), [20.4, 1.0, 1.0], "the launch point");
    }
    Ok(())
}

#[test]
fn every_mesh_follows_the_pose_after_a_restore_or_a_cut_to_another_driver() {
    for mut solo in every_actor() {
        let assert_follows = |solo: &Solo, x: f32| {
            let (span, cape) = (solo.crowd.span(), solo.model_of("Cape"));
            let hand = span.model_socket(solo.actor, cape, name("hand"), span.end()).unwrap();
            assert_at(hand.translation(), [x, 1.0, 1.0], "the cape's hand");
        };
        solo.step(ms(300));
        solo.crowd = solo.restored();
        assert_follows(&solo, 0.3);
        solo.hand_to(Kind::Clips, ms(0));
        solo.step(ms(200));
        assert_follows(&solo, 0.2);
    }
}

#[test]
fn a_rider_idles_on_a_mount_that_something_else_drives() -> Result<()> {
    let mut solo = Solo::new(&BANK, Spawn::from(BANK.unit("mounted")?).driver(BANK.graph("fighter")?));
    solo.step(ms(7 * 24 * 3_600_000 + 300));
    for model in [1, solo.model_of("Cape")] {
        let hand = solo.crowd.span().model_socket(solo.actor, model, name("hand"), solo.crowd.now())?;
        assert_at(hand.translation(), [20.3 + 0.3, 2.0, 2.0], "the rider's hand");
    }
    Ok(())
}

#[test]
fn any_driver_fades_evenly_to_any_other() {
    for (from, to) in KINDS.into_iter().flat_map(|from| KINDS.map(|to| (from, to))) {
        let mut solo = Solo::doll(soldier(), from);
        solo.step(ms(400));
        solo.hand_to(to, ms(400));
        for end in [600, 800, 1000] {
            solo.step(ms(200));
            for time in [end - 200, end - 100] {
                // The old slide is 0.4 ahead of the new one.
                let (new, old_share) = ((time - 400) as f32 / 1000.0, 1.0 - ((time - 400) as f32 / 400.0).min(1.0));
                solo.assert_joint("base", time, [new + 0.4 * old_share, 0.0, 0.0]);
                solo.assert_drawn_as_queried(&[solo.actor], time);
            }
        }
        assert!(solo.layers().iter().all(|layer| layer.source == LayerSource::Driver), "{from:?} to {to:?}");
    }
}

#[test]
fn a_new_driver_ends_the_old_ones_attack() {
    for mut solo in every_actor() {
        solo.fight(500);
        assert_eq!(solo.hits_until(600), [500.0]);
        solo.hand_to(Kind::Clips, ms(900));
        assert_eq!(solo.hits_until(2000), [0.0; 0]);
    }
}

#[test]
fn a_change_of_driver_can_wait_for_an_instant_in_mid_turn() -> Result<()> {
    for mut solo in every_soldier() {
        solo.any().at(at(330)).set_driver(BANK.graph("fighter")?, ms(0))?;
        solo.step(ms(500));
        solo.assert_joint("base", 329, [0.329, 0.0, 0.0]);
        solo.assert_joint("base", 430, [20.1, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_tree_and_a_graph_take_calls_at_an_instant_in_mid_turn() -> Result<()> {
    let mut tree = Solo::doll(soldier(), Kind::Tree);
    let attack = Attack::every(ms(700)).first_hit_in(ms(100));
    tree.crowd.tree(tree.actor)?.at(at(330)).set(leaf("swing").attack(attack))?;
    tree.step(ms(400));
    tree.assert_joint("base", 329, [0.329, 0.0, 0.0]);
    assert_eq!(tree.hits_until(1200), [430.0, 1130.0]);

    let fighter = BANK.graph_info(BANK.graph("fighter")?)?;
    let mut graph = Solo::new(&BANK, soldier().driver(fighter.id()));
    graph.crowd.graph(graph.actor)?.at(at(30)).attack(fighter.clip_node("x0")?, attack)?;
    assert_eq!(graph.hits_until(1000), [130.0, 830.0]);
    Ok(())
}

#[test]
fn a_driver_that_does_not_fit_is_refused() -> Result<()> {
    let mut crowd = Crowd::new(BANK.clone());
    let refusal = crowd.spawn(Spawn::from(rig()).driver(DriverId::States)).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::WrongController);
    let refusal = crowd.spawn(Spawn::from(BANK.model("sword.xml")?).driver(BANK.tree("doll")?)).unwrap_err();
    assert_eq!((refusal.kind(), crowd.len()), (ErrorKind::WrongRig, 0));

    let soldier = crowd.spawn(soldier().driver(BANK.graph("doll")?))?;
    let refusal = crowd.unit(soldier)?.walk(1.0).unwrap_err();
    assert!(refusal.to_string().contains("has a graph"), "{refusal}");
    Ok(())
}

#[test]
fn a_driver_that_is_given_at_once_follows_one_that_has_waited_for_that_instant() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    solo.any().at(at(200)).set_driver(BANK.graph("fighter")?, ms(0))?;
    solo.step(ms(200));
    solo.hand_to(Kind::Clips, ms(0));
    solo.step(ms(100));
    assert_eq!(solo.crowd.driver(solo.actor)?, DriverId::Clips);
    solo.assert_joint("base", 300, [0.1, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_call_that_is_given_at_once_follows_one_that_has_waited_for_that_instant() -> Result<()> {
    let attack = Attack::every(ms(300));
    let mut tree = Solo::doll(soldier(), Kind::Tree);
    tree.crowd.tree(tree.actor)?.at(at(200)).set(leaf("swing").attack(attack))?;
    tree.step(ms(200));
    tree.crowd.tree(tree.actor)?.set(leaf("slide"))?;
    assert_eq!(tree.hits_until(1000), [0.0; 0]);

    let fighter = BANK.graph_info(BANK.graph("fighter")?)?;
    let mut graph = Solo::new(&BANK, soldier().driver(fighter.id()));
    graph.crowd.graph(graph.actor)?.at(at(200)).attack(fighter.clip_node("x0")?, attack)?;
    graph.step(ms(200));
    graph.crowd.graph(graph.actor)?.set_repeat(ms(100))?;
    assert_eq!(graph.hits_until(800), [500.0, 600.0, 700.0, 800.0]);
    Ok(())
}

#[test]
fn a_call_follows_a_restart_of_its_graph_that_waits_for_the_same_instant() -> Result<()> {
    let fighter = BANK.graph_info(BANK.graph("fighter")?)?;
    let mut solo = Solo::new(&BANK, soldier().driver(fighter.id()));
    solo.any().at(at(200)).set_driver(fighter.id(), ms(0))?;
    solo.crowd.graph(solo.actor)?.at(at(200)).attack(fighter.clip_node("x0")?, Attack::every(ms(300)))?;
    assert_eq!(solo.hits_until(800), [500.0, 800.0]);
    Ok(())
}

#[test]
fn a_units_waiting_repeat_time_is_not_for_its_next_driver() -> Result<()> {
    for kind in [Kind::Clips, Kind::Own] {
        let mut solo = Solo::doll(soldier(), Kind::States);
        solo.unit().at(at(100)).set_repeat(ms(50))?;
        solo.hand_to(kind, ms(0));
        solo.fight(500);
        assert_eq!(solo.hits_until(1000), [500.0, 1000.0]);
    }
    Ok(())
}
