//! The keys that say what a unit plays, and `base`.

use super::art::*;
use crate::fixtures::{Solo, assert_near, at};
use glam::Vec3;
use std::collections::BTreeSet;
use throng::*;
use throng_sandbox::gltf_writer::Take;

/// The clip of a unit that moves at `speed`, and its cycles in a second.
fn moving(bank: &Bank, speed: f32) -> (String, f64) {
    let mut solo = spawn(bank, "u");
    solo.unit().walk(speed).unwrap();
    solo.step(ms(500));
    solo.base_clip()
}

fn speeds(bank: &Bank, unit: &str) -> [f32; 2] {
    let unit = bank.unit_info(bank.unit(unit).unwrap()).unwrap();
    [unit.walk_speed(), unit.run_speed()]
}

#[test]
fn walks_and_runs_keep_pace_with_the_ground_by_their_planted_feet() {
    let bank = bake("walk_speed = 1\nrun_speed = 5\nstates = { walk = 'Walk', run = 'Run' }");
    assert_eq!(speeds(&bank, "u"), [1.0, 5.0]);
    // A cycle of either covers 1.6.
    for (speed, take) in [(0.8, "Walk"), (2.9, "Walk"), (3.2, "Run")] {
        let (clip, cycles) = moving(&bank, speed);
        assert_eq!(clip, format!("knight.glb#{take}"));
        assert_near(cycles * 1.6 / f64::from(speed), 1.0, 0.01);
    }
}

#[test]
fn the_speeds_are_the_clips_own_by_default_and_a_unit_with_no_run_walks_faster() {
    let [walk, run] = speeds(&bake("states = { walk = 'Walk', run = 'Run' }"), "u");
    assert_near(walk, 1.6, 0.01);
    assert_near(run, 3.2, 0.02);
    let (clip, cycles) = moving(&bake("states = { idle = 'Idle', walk = 'Walk' }"), 8.0);
    assert_eq!(clip, "knight.glb#Walk");
    assert_near(cycles, 5.0, 0.05);
}

#[test]
fn a_given_stride_or_speed_replaces_the_measured_one() {
    assert_near(moving(&bake("states.walk = { clip = 'Walk', stride = 4 }"), 1.0).1, 0.25, 1e-6);
    assert_near(moving(&bake("states.walk = { clip = 'Walk', speed = 1.5 }"), 2.0).1, 3.0, 1e-6);
    assert_near(spawn(&bake("states.idle = { clip = 'Swing', speed = 3 }"), "u").base_clip().1, 1.5, 1e-6);
}

#[test]
fn a_walk_that_cannot_be_measured_plays_at_its_own_rate_with_a_warning() {
    let baked = baker(&[("u.unit.toml", "model = 'knight.glb'\nwalk_speed = 2\nstates.walk = 'Idle'")]).bake().unwrap();
    let [warning] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert!(warning.line() == Some(3) && warning.message().contains("give it a `stride`"), "{warning}");
    assert_near(moving(&Bank::from_bytes(baked.bytes()).unwrap(), 2.0).1, 1.0, 1e-6);
}

#[test]
fn clips_come_from_other_files_and_one_that_travels_gives_its_own_stride() {
    let march = Take { name: "Take 001".into(), channels: vec![path(ROOT, 1.0, &[Vec3::ZERO, Vec3::Z * 2.5])] };
    let unit = "model = '../knight.glb'
        states = { walk = '../clips/march.glb', idle = '../clips/more.glb#Idle', cheer = 'Cheer', rest = 'Idle' }";
    let bank = bank_of(baker(&[
        ("clips/march.glb", figure(false, vec![march])),
        ("clips/more.glb", figure(false, vec![gesture("Idle", 1.0, 0.3), gesture("Cheer", 1.0, 3.0)])),
        ("units/u.unit.toml", unit.into()),
    ]));
    let mut solo = spawn(&bank, "units/u");
    assert_eq!(solo.base_clip().0, "clips/more.glb#Idle");
    for (state, clip) in [("cheer", "clips/more.glb#Cheer"), ("rest", "knight.glb#Idle")] {
        let state = solo.name(state);
        solo.unit().play(state, 1.0).unwrap();
        solo.step(ms(200));
        assert_eq!(solo.base_clip().0, clip);
    }
    solo.unit().walk(1.25).unwrap();
    solo.step(ms(600));
    assert_near(solo.base_clip().1, 0.5, 1e-3);
    assert_at(solo.joint_at("hips", at(1000)), [0.0, 1.0, 0.0]);
}

#[test]
fn a_list_of_clips_is_drawn_from_by_frequency() {
    let bank = bake("states.idle = ['Fall', { clip = 'Kneel', frequency = 2 }, { clip = 'Swing', frequency = 0 }]");
    let drawn = (0..40).map(|seed| {
        let mut solo = Solo::new(&bank, Spawn::from(bank.unit("u").unwrap()).seed(seed));
        solo.step(ms(1));
        solo.base_clip().0
    });
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(drawn)), ["knight.glb#Fall", "knight.glb#Kneel"]);
}

#[test]
fn an_attack_takes_its_clips_length_and_starts_on_its_first_frame_by_default() {
    let lines =
        "states.attack_melee = { clip = 'Swing', event = 0.3, sound = 0.1, markers = [{ name = 'whoosh', at = 0.2 }] }";
    let mut solo = spawn(&bake(lines), "u");
    solo.strike_as("u", "attack_melee");
    assert_eq!(solo.trace(2600), "sound@200 whoosh@400 event@600 sound@2200 whoosh@2400 event@2600");
}

#[test]
fn a_variant_replaces_the_clips_of_a_state() {
    let mut solo = spawn(&bake("states.idle = 'Idle'\nvariants.mood = { calm = {}, low.states.idle = 'Kneel' }"), "u");
    assert_eq!(solo.base_clip().0, "knight.glb#Idle");
    solo.choose("low");
    assert_eq!(solo.base_clip().0, "knight.glb#Kneel");
}

#[test]
fn a_unit_inherits_what_it_does_not_say_from_bases_that_name_files_from_their_own_folders() {
    let common = "walk_speed = 1\nrun_speed = 2\nsounds.attack_melee = 'clang'
        states = { idle = 'Idle', death = 'Fall', attack_melee = { clip = 'Swing', event = 0.5, prepare_ms = 100 } }
        variants.weapon.axe.props = [{ model = '../axe.glb', at = 'hand' }]";
    let unit = "base = 'bases/soldier.unit.toml'\nrun_speed = 3\nmeshes = ['Body']
        states = { idle = 'Kneel', death = [], attack_melee.repeat_ms = 400 }
        variants.weapon.club.meshes = ['Club']";
    let soldier = "base = 'common.unit.toml'\nmodel = '../knight.glb'\nmeshes = ['Cape']";
    let bank = bank_of(baker(&[
        ("bases/common.unit.toml", common),
        ("bases/soldier.unit.toml", soldier),
        ("u.unit.toml", unit),
    ]));
    assert_eq!(Vec::from_iter(bank.units().map(|unit| unit.name())), ["bases/soldier", "u"]);
    assert_eq!([speeds(&bank, "bases/soldier"), speeds(&bank, "u")], [[1.0, 2.0], [1.0, 3.0]]);
    let mut solo = spawn(&bank, "u");
    assert_eq!((solo.outfit(), solo.base_clip().0), ("Axe Body".into(), "knight.glb#Kneel".into()));
    assert!(!solo.crowd.has_state(solo.actor, solo.name("death")).unwrap());
    solo.strike_as("u", "attack_melee");
    assert_eq!(solo.trace(500), "event@100 sound@100 event@500 sound@500");
    assert_eq!(solo.base_clip().0, "knight.glb#Swing");
    solo.choose("club");
    assert_eq!(solo.outfit(), "Body Club");
}
