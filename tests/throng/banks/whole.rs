//! Everything in either bank plays in the joined one as it does in its own.

use super::*;
use crate::fixtures::{ARMY, STICK};
use crate::objects::sitter;
use crate::snapshots::menagerie::{self, Menagerie};
use std::collections::BTreeSet;
use throng::smart_object::{Location, Object, OpenGround, Validator};
use throng_sandbox::army;

#[track_caller]
fn assert_same_play(bank: &Bank, own: &Bank, tolerance: f32) {
    let [mut found, mut expected] = [bank, own].map(|bank| Menagerie::on(bank, 40, 3));
    for _ in 0..12 {
        assert_eq!(found.play(4), expected.play(4));
        assert_within(&found.pictures()[0], &expected.pictures()[0], tolerance);
    }
}

#[test]
fn every_controller_plays_the_same_whichever_bank_comes_first() {
    assert_same_play(&menagerie::BANK.join(&STICK).unwrap(), &menagerie::BANK, 0.0);
    assert_same_play(&STICK.join(&menagerie::BANK).unwrap(), &menagerie::BANK, 0.0);
}

#[test]
fn trees_and_graphs_play_the_same_on_rigs_whose_joints_have_other_numbers() {
    let stage = || Node::new("stage", None, Vec3::ZERO);
    let mut nodes = vec![Node::new("hips", None, Vec3::ZERO)];
    nodes.extend(["leg", "arm", "lid"].map(|joint| Node::new(joint, Some(0), Vec3::ZERO)));
    nodes.push(Node::new("crown", Some(0), Vec3::Y));
    let puppet = Figure(Document { nodes, skin: (0..5).collect(), meshes: vec![], takes: vec![] });
    let [soldier, puppet] = [Figure::new(), puppet].map(|figure| figure.under(stage()).take("Sway", 3, 0.1));
    let first = bake(baker(&[("Soldier.glb", &soldier), ("puppet.glb", &puppet)]).root_motion(false));
    let joined = first.join(&menagerie::BANK).unwrap();
    assert_eq!(joined.rigs().count(), menagerie::BANK.rigs().count());
    assert_same_play(&joined, &menagerie::BANK, 1e-4);
}

/// With the same events, and with its vertices within `tolerance` and within its bounds.
#[track_caller]
pub fn assert_same_unit(joined: &Bank, own: &Bank, unit: &str, tolerance: f32) {
    let mut solos = [joined, own].map(|bank| Solo::new(bank, bank.unit(unit).unwrap()));
    for command in 0..5 {
        for solo in &mut solos {
            let [melee, ranged] = ["attack_melee", "attack_ranged"].map(|state| solo.name(state));
            let (mut unit, attack) = (solo.unit(), Attack::every(ms(700)));
            match command {
                0 => unit.idle(),
                1 => unit.walk(2.0),
                2 => unit.attack(melee, attack),
                3 => unit.attack(ranged, attack),
                _ => unit.die(),
            }
            .unwrap();
        }
        for _ in 0..6 {
            assert_eq!(solos[0].trace(170), solos[1].trace(170));
            assert_within(&vertices(&solos[0]), &vertices(&solos[1]), tolerance);
        }
    }
}

fn faction(units: &[&str]) -> Bank {
    bake(units.iter().fold(Baker::new().input_files("army", army::files()), |baker, &unit| baker.unit(unit)))
}

#[test]
fn factions_that_were_baked_apart_have_their_common_art_once() {
    let factions =
        [&army::UNITS[..2], &army::UNITS[1..3], &army::UNITS[3..], &[army::TREE, army::FOOTMAN]].map(faction);
    let joined = factions[1..].iter().fold(factions[0].clone(), |joined, faction| joined.join(faction).unwrap());
    let drawn = |bank: &Bank| bank.meshes().filter(|mesh| mesh.vertices().len() > 0).count();
    let counts = |bank: &Bank| [bank.units().count(), bank.clips().count(), drawn(bank)];
    assert_eq!(counts(&joined), counts(&ARMY));
    for (place, own) in factions.iter().enumerate() {
        // Two bakes of a clip are each within 1 mm at the joints, and a spear's tip is farther out.
        own.units().for_each(|unit| assert_same_unit(&joined, own, unit.name(), if place == 0 { 0.0 } else { 0.05 }));
        assert_eq!(joined.join(own).unwrap().content_hash(), joined.content_hash());
    }
}

#[test]
fn smart_objects_answer_the_same_after_their_tags_and_classes_are_renumbered() {
    let answers = |bank: &Bank| {
        let mut validator = Validator::new(bank.clone());
        validator.limit_to(&["Villager", "Guard"].map(|class| bank.actor_class(class).unwrap())).unwrap();
        let mut lines = Vec::new();
        for set in ["Bench", "Table", "Bed"] {
            let object = Object::new(1, bank.helper_set(set).unwrap(), Location::ORIGIN);
            let answer = validator.verify(&object, &mut OpenGround).unwrap();
            for it in answer.resolutions().filter(|it| ["Villager", "Guard"].contains(&it.class())) {
                let tags = BTreeSet::from_iter(it.tags());
                let entries = Vec::from_iter(it.candidates().map(BTreeSet::from_iter));
                let ends = it.variants().iter().map(|it| (it.clip_name().map(|name| bank.text(name)), it.end()));
                let head = (it.lead(), it.class(), it.fragment(), it.fault().map(|fault| fault.as_str()));
                lines.push(format!("{head:?} {tags:?} {entries:?} {:?}", Vec::from_iter(ends)));
            }
        }
        lines
    };
    // This bank has the village's words as names already, in the opposite order.
    let text =
        String::from_iter(village_files(&[]).into_iter().filter(|(name, _)| name.ends_with(".xml")).map(|it| it.1));
    let words =
        BTreeSet::from_iter(text.split('"').skip(1).step_by(2).map(str::to_lowercase).filter(|it| it.len() < 16));
    let nodes = words.iter().rev().map(|word| Node::new(word, None, Vec3::Y)).collect();
    let words = Figure(Document { nodes, skin: (0..words.len()).collect(), meshes: vec![], takes: vec![] });
    let other_classes =
        [("\"id\": 8", "\"id\": 18"), ("\"id\": 9", "\"id\": 19"), ("Villager", "Peasant"), ("Guard", "Knight")];
    let other_sets = [("Bench", "Pew"), ("Table", "Desk"), ("className=\"Bed", "className=\"Cot")];
    let first = bake(baker(&[("words.glb", &words)]));
    let first = first.join(&village(&[&other_classes[..], &other_sets].concat())).unwrap();
    let expected = answers(&sitter::BANK);
    assert!(expected.len() > 10);
    assert_eq!(answers(&first.join(&sitter::BANK).unwrap()), expected);
}

#[test]
fn old_handles_are_those_of_the_joined_bank() {
    let joined = ARMY.join(&STICK).unwrap();
    joined.verify().unwrap();
    assert!(ARMY.clips().all(|clip| joined.clip(clip.name()) == Ok(clip.id())));
    assert!(ARMY.rigs().all(|rig| joined.rig(rig.name()) == Ok(rig.id())));
    assert!(ARMY.meshes().all(|mesh| joined.mesh(mesh.name()) == Ok(mesh.id())));
    assert!(ARMY.units().all(|unit| joined.unit(unit.name()) == Ok(unit.id())));
    assert_eq!(joined.name("walk"), ARMY.name("walk"));
    let foreign = [joined.clip_info(STICK.clip("Slide").unwrap()), ARMY.clip_info(joined.clip("Slide").unwrap())];
    assert!(foreign.into_iter().all(|found| found.unwrap_err().kind() == ErrorKind::ForeignHandle));

    assert_eq!(joined.content_hash(), ARMY.join(&STICK).unwrap().content_hash());
    assert!(![ARMY.content_hash(), STICK.content_hash()].contains(&joined.content_hash()));
}

#[test]
fn a_bank_that_brings_nothing_adds_nothing() {
    let joined = STICK.join(&menagerie::BANK).unwrap();
    for again in [&*STICK, &menagerie::BANK, &joined, &bake(menagerie::baker_without_units())] {
        assert_eq!(joined.join(again).unwrap().content_hash(), joined.content_hash());
    }
}

#[test]
fn snapshots_of_the_first_bank_and_of_the_join_restore_on_the_join() {
    let joined = menagerie::BANK.join(&STICK).unwrap();
    for bank in [&*menagerie::BANK, &joined] {
        let mut original = Menagerie::on(bank, 30, 5);
        original.play(10);
        let mut restored = original.clone();
        restored.crowd = Crowd::restore(menagerie::BANK.join(&STICK).unwrap(), &original.crowd.snapshot()).unwrap();
        assert_eq!(restored.play(10), original.play(10));
    }
}
