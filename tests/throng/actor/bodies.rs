//! Meshes that the game hides, and props that it adds.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

#[test]
fn a_hidden_mesh_is_not_drawn_and_what_sits_on_it_still_moves() -> Result<()> {
    for mut solo in every_soldier() {
        solo.any().hide(mesh("doll.glb#Body"))?;
        solo.step(ms(200));
        assert_eq!(solo.drawn(), "Cape Sword");
        solo.assert_drawn_as_queried(&[solo.actor], 150);
        solo.any().show(mesh("doll.glb#Body"))?.hide(mesh("doll.glb#Cape"))?;
        solo.unit().select(Selection::VARIANT, name("axe"))?;
        solo.step(ms(200));
        assert_eq!(solo.drawn(), "Axe Body");
        solo.assert_joint("hand", 400, [0.4, 1.0, 1.0]);
    }
    Ok(())
}

#[test]
fn a_hidden_actor_file_takes_all_that_sits_on_it_along() -> Result<()> {
    let (mut solo, rider) = (Solo::new(&BANK, BANK.unit("mounted")?), BANK.model("soldier.xml")?);
    solo.any().hide(rider)?.add_prop(BANK.model("axe.xml")?, name("base"))?;
    solo.any().at(at(300)).show(rider)?;
    solo.step(ms(200));
    solo.crowd = solo.restored();
    assert_eq!(solo.drawn(), "Axe Body");
    solo.step(ms(200));
    assert_eq!(solo.drawn(), "Axe Body Body Cape Sword");
    Ok(())
}

#[test]
fn a_mesh_is_moved_by_hiding_it_and_adding_it_elsewhere() -> Result<()> {
    let (mut solo, sword) = (Solo::doll(soldier(), Kind::States), mesh("sword.glb#Sword"));
    solo.any().hide(sword)?.add_prop(sword, name("base"))?;
    solo.step(ms(200));
    let (draws, _) = crate::fixtures::evaluate(solo.crowd.span(), at(200), &[solo.actor], Backend::best());
    let [draw] = Vec::from_iter(draws.iter().filter(|draw| draw.mesh() == Some(sword)))[..] else {
        panic!("{draws:?}")
    };
    assert_at(draw.world().translation(), [0.2, 0.0, 0.0], "the sword");
    Ok(())
}

#[test]
fn a_prop_is_added_and_removed_at_its_instant_on_any_actor() -> Result<()> {
    let (axe, lifted) = (BANK.model("axe.xml")?, Transform::from_translation([0.0, 0.5, 0.0]));
    for mut solo in every_actor() {
        solo.any().at(at(100)).add_prop(axe, Socket::new(name("hand")).offset(lifted))?;
        solo.any().at(at(500)).remove_prop(axe, name("hand"))?;
        solo.step(ms(400));
        let (span, place) = (solo.crowd.span(), solo.model_of("Axe"));
        assert_eq!(span.models(solo.actor, at(99))?.count() + 1, span.models(solo.actor, at(100))?.count());
        assert_at(span.model_transform(solo.actor, place, at(300))?.translation(), [0.3, 1.5, 1.0], "the axe");
        solo.assert_drawn_as_queried(&[solo.actor], 300);
        solo.step(ms(200));
        assert!(!solo.drawn().contains("Axe"));
        solo.assert_joint("hand", 600, [0.6, 1.0, 1.0]);
    }
    Ok(())
}

#[test]
fn a_prop_keeps_an_attack_on_time_and_stays_through_a_change_of_state() -> Result<()> {
    for mut solo in every_soldier() {
        solo.fight(500);
        solo.any().at(at(450)).add_prop(BANK.model("axe.xml")?, name("base"))?;
        assert_eq!(solo.hits_until(1000), [500.0, 1000.0]);
        solo.hand_to(Kind::States, ms(100));
        solo.unit().walk(1.0)?;
        solo.step(ms(200));
        assert_eq!(solo.drawn(), "Axe Body Cape Sword");
    }
    Ok(())
}

#[test]
fn a_skinned_mesh_that_is_added_at_the_origin_is_worn() -> Result<()> {
    let mut solo = Solo::doll(mesh("doll.glb#Body").into(), Kind::Graph);
    solo.any().add_prop(mesh("doll.glb#Cape"), Socket::ORIGIN)?;
    solo.step(ms(300));
    let hand = solo.crowd.span().model_socket(solo.actor, 1, name("hand"), at(300))?;
    assert_at(hand.translation(), [0.3, 1.0, 1.0], "the cape's hand");
    assert_eq!(solo.drawn(), "Body Cape");
    solo.assert_drawn_as_queried(&[solo.actor], 300);
    Ok(())
}

#[test]
fn a_socket_that_the_actor_lacks_is_refused() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let refusal = solo.any().add_prop(BANK.model("axe.xml")?, name("ouch")).unwrap_err();
    assert!(refusal.kind() == ErrorKind::UnknownName && refusal.to_string().contains("`ouch`"), "{refusal}");
    let nowhere = Socket::ORIGIN.offset(Transform::from_translation([f32::NAN; 3]));
    assert_eq!(solo.any().add_prop(BANK.model("axe.xml")?, nowhere).unwrap_err().kind(), ErrorKind::BadArgument);
    Ok(())
}

#[test]
fn a_state_or_variant_that_a_unit_lacks_can_be_found_out() -> Result<()> {
    let mut crowd = Crowd::new(BANK.clone());
    let (mounted, bare) = (crowd.spawn(BANK.unit("mounted")?)?, crowd.spawn(rig())?);
    let has =
        |actor, text| (crowd.has_state(actor, name(text)).unwrap(), crowd.has_variant(actor, name(text)).unwrap());
    assert_eq!(["walk", "axe", "death"].map(|text| has(mounted, text)), [(true, false), (false, true), (false, false)]);
    assert_eq!(["walk", "axe"].map(|text| has(bare, text)), [(false, false); 2]);
    Ok(())
}

#[test]
fn a_prop_can_be_removed_from_a_model_that_has_taken_its_first_ones_seat() -> Result<()> {
    let (mut solo, tassel) = (Solo::doll(soldier(), Kind::States), BANK.model("arrow.xml")?);
    solo.step(ms(0));
    let on_sword = Socket::ORIGIN.on_model(solo.model_of("Sword"));
    solo.any().add_prop(tassel, on_sword)?;
    solo.unit().select(Selection::VARIANT, name("axe"))?;
    solo.step(ms(0));
    let on_axe = Socket::ORIGIN.on_model(solo.model_of("Axe"));
    solo.any().add_prop(tassel, on_axe)?;
    solo.step(ms(0));
    assert_eq!(solo.drawn(), "Arrow Axe Body Cape");
    solo.any().remove_prop(tassel, on_axe)?;
    solo.step(ms(0));
    assert_eq!(solo.drawn(), "Axe Body Cape");
    Ok(())
}

#[test]
fn a_prop_whose_socket_a_patch_has_taken_away_is_not_shown() -> Result<()> {
    let doll = doll_file(&["Body"], vec![sliding("slide", 0.0)]);
    let mut renamed = doll.clone();
    let place = doll.windows(6).position(|text| text == b"\"hand\"").unwrap();
    renamed[place..][..6].copy_from_slice(b"\"fist\"");
    let [bank, patched] = [doll, renamed].map(|doll| bake([("doll.glb", doll), ("axe.glb", rigid_file("Axe"))]));
    let mut solo = Solo::new(&bank, bank.rig("doll.glb")?);
    solo.any().add_prop(bank.mesh("axe.glb#Axe")?, bank.name("hand")?)?;
    solo.step(ms(100));
    assert_eq!(solo.drawn(), "Axe Body");
    solo.crowd.move_to(patched)?;
    solo.step(ms(100));
    assert_eq!(solo.drawn(), "Body");
    Ok(())
}

#[test]
fn the_hash_tells_apart_bodies_that_are_still_to_appear() {
    let [body, cape] = ["doll.glb#Body", "doll.glb#Cape"].map(|name| Solo::new(&BANK, mesh(name)).crowd);
    assert_ne!(body.lockstep_hash(), cape.lockstep_hash());
}
