//! What each note does.

use super::*;
use Heard::{Custom, Ending, Known};
use throng::tree::{AnimMode, Flag, OrientMode, Set};
use throng::{Event, EventKind};

/// A note, what is made of it, its effects, and all that it changes in a [`veteran`].
type Row = (&'static str, Heard, &'static str, fn(&mut Variables));

pub const ROWS: &[Row] = &[
    ("finish", Ending, "", |_| {}),
    ("undefined", Ending, "", |_| {}),
    ("anim_pose = \"stand\"", Known, "", |own| own.pose = Pose::Stand),
    ("anim_pose = \"crouch\"", Known, "", |own| own.pose = Pose::Crouch),
    ("anim_pose = \"back\"", Known, "", |own| own.pose = Pose::Back),
    ("anim_pose = \"prone\"", Known, "", |own| own.pose = Pose::Prone),
    ("anim_movement = \"stop\"", Known, "", |own| own.movement = Movement::Stop),
    ("anim_movement = \"walk\"", Known, "", |own| own.movement = Movement::Walk),
    ("ANIM_Movement=run", Known, "", |own| own.movement = Movement::Run),
    ("anim_aiming = 1", Known, "", |own| own.alertness = Alertness::Aiming),
    ("anim_aiming = 0", Known, "", |own| own.alertness = Alertness::Alert),
    ("anim_alertness = casual", Known, "", |own| own.alertness = Alertness::Casual),
    ("anim_alertness = alert", Known, "", |own| own.alertness = Alertness::Alert),
    ("anim_alertness = aiming", Known, "", |own| own.alertness = Alertness::Aiming),
    ("anim_gunhand = \"left\"", Known, "MoveGun(Left)@200", |own| own.gun_hand = Hand::Left),
    ("anim_gunhand = \"right\"", Known, "", |_| {}),
    ("anim_gunhand = \"none\"", Known, "MoveGun(None)@200", |own| own.gun_hand = Hand::None),
    ("anim_melee = \"left\"", Known, "", |own| own.melee_state = MeleeState::Left),
    ("anim_melee = \"right\"", Known, "", |own| own.melee_state = MeleeState::Right),
    ("gravity on", Known, "", |_| {}),
    ("gravity off", Known, "", |_| {}),
    ("footstep", Known, "step_run_snow@200", |_| {}),
    ("step", Known, "step_run_snow@200", |_| {}),
    ("footscrape", Known, "step_scrape_snow@200", |_| {}),
    ("bodyfall large", Known, "bodyfall_snow_large@200", |_| {}),
    ("bodyfall small", Known, "bodyfall_snow_small@200", |_| {}),
    ("swish small", Known, "melee_swing_large@200", |_| {}),
    ("swish large", Known, "melee_swing_small@200", |_| {}),
    ("rechamber", Known, "", |own| own.needs_to_rechamber = false),
    ("reload done", Known, "Refill@200", |own| own.needs_to_rechamber = false),
    ("attach clip right", Known, "", |_| {}),
    ("detach clip right", Known, "", |_| {}),
    ("dropgun", Known, "DropGun@200", |own| own.gun_hand = Hand::None),
    ("swap taghelmet to tagleft", Known, "MoveHelmet@200", |_| {}),
    ("footsteps", Custom, "", |_| {}),
    ("anim_pose = \"wounded\"", Custom, "", |_| {}),
    ("a note that is far longer than any of the vocabulary, é", Custom, "", |_| {}),
];

/// A soldier who has played the clip with all the notes, and handled none.
fn veteran(change: impl FnOnce(&mut Variables)) -> Private {
    let mut private = Private::new();
    let mut calls = private.calls();
    calls.tree().unwrap().set(Set::new(node("words")).flagged(Flag::named("f"))).unwrap();
    let own = calls.variables();
    (own.pose, own.needs_to_rechamber, own.ground) = (Pose::Wounded, true, "snow".into());
    change(own);
    private.turns(1, 400);
    private
}

impl Private {
    fn hear(&mut self, text: &str) -> Heard {
        let is_it = |event: &&Event| {
            if text == "end" { event.kind == EventKind::End } else { event.name == BANK.name(text).ok() }
        };
        let event = *self.events.iter().find(is_it).unwrap();
        self.calls().handle_note(&event).unwrap()
    }
}

#[test]
fn every_note_has_its_effect_and_no_other() {
    // No value is the first of both, so each change is seen.
    for first in [(Movement::Stop, Alertness::Casual), (Movement::Run, Alertness::Aiming)] {
        for &(text, heard, effects, change) in ROWS {
            let mut private = veteran(|own| (own.movement, own.alertness) = first);
            let mut expected = private.variables();
            change(&mut expected);
            assert_eq!(
                (private.hear(text), &*private.effects(), private.variables()),
                (heard, effects, expected),
                "{text}"
            );
            let mode = [("gravity on", AnimMode::Gravity), ("gravity off", AnimMode::NoGravity)]
                .into_iter()
                .find(|mode| mode.0 == text);
            assert_eq!(private.state().anim_mode(), mode.map_or(AnimMode::None, |mode| mode.1), "{text}");
            assert_eq!(private.state().is_prone(), text.contains("prone"), "{text}");
        }
    }
}

#[test]
fn an_ending_note_takes_a_soldier_off_his_back() {
    for text in ["end", "finish", "undefined"] {
        let mut private = veteran(|own| own.pose = Pose::Back);
        assert_eq!((private.hear(text), private.variables().pose), (Ending, Pose::Crouch));
    }
}

#[test]
fn a_pose_note_takes_a_second_into_or_out_of_prone() {
    for (pose, mode) in [("stand", OrientMode::Default), ("crouch", OrientMode::Default), ("back", OrientMode::Enemy)] {
        let mut private = veteran(|_| {});
        let notes = private.events.clone();
        private.hear("anim_pose = \"prone\"");
        private.calls().tree().unwrap().set_orient_mode(OrientMode::Enemy).unwrap();
        private.turns(1, 750);
        assert_eq!(private.state().prone_fraction(), 0.75);
        private.events = notes;
        private.hear(&format!("anim_pose = \"{pose}\""));
        private.turns(1, 500);
        assert_eq!((private.state().prone_fraction(), private.state().orient_mode()), (0.25, mode));
    }
}

#[test]
fn only_what_he_has_is_moved() {
    let mut private = veteran(|own| (own.has_helmet, own.gun_hand) = (false, Hand::Left));
    assert_eq!(["swap taghelmet to tagleft", "anim_gunhand = \"right\""].map(|text| private.hear(text)), [Known; 2]);
    assert_eq!(private.effects(), "MoveGun(Right)@200");
}
