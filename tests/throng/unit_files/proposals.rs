//! The unit files that the baker proposes, judged by how they play.

use super::art::*;
use crate::fixtures::{Solo, assert_near};
use glam::Vec3;
use std::collections::BTreeSet;
use throng::*;
use throng_baker::{Baker, ModelFileSettings, Proposal};
use throng_sandbox::gltf_writer::{Document, Mesh, Node, Take};

type Art = Vec<(String, Vec<u8>)>;

fn propose(art: &Art) -> Proposal {
    Baker::new().input_files("art", art.clone()).propose_units().unwrap()
}

/// The bank of the art with its proposed unit files.
fn muster(art: &Art) -> Bank {
    let units = propose(art).units.into_iter().map(|unit| (unit.path, unit.text.into_bytes()));
    let baked = Baker::new().input_files("art", art.iter().cloned().chain(units)).bake().unwrap();
    Bank::from_bytes(baked.bytes()).unwrap()
}

fn takes(names: &[&str]) -> Vec<Take> {
    (1..).zip(names).map(|(place, name)| gesture(name, 1.0, 0.01 * place as f32)).collect()
}

fn hero(document: &Document) -> Art {
    vec![("Hero.glb".into(), document.to_glb())]
}

/// The knight with other things in his hand.
fn holding(names: &[&str], takes: Vec<Take>) -> Document {
    let mut document = document(true, takes);
    document.nodes.truncate(HAND + 1);
    document.meshes = vec![skinned("Body")];
    for name in names {
        document.meshes.push(rigid(name, Some(document.nodes.len())));
        document.nodes.push(Node::new(name, Some(HAND), Vec3::Z * 0.5));
    }
    document
}

/// The clips that a unit plays as it stands, walks, runs, attacks and dies.
fn repertoire(bank: &Bank, unit: &str) -> [String; 5] {
    let info = bank.unit_info(bank.unit(unit).unwrap()).unwrap();
    [0, 1, 2, 3, 4].map(|state| {
        let mut solo = spawn(bank, unit);
        match state {
            0 => {}
            1 => _ = solo.unit().walk(info.walk_speed()).unwrap(),
            2 => _ = solo.unit().walk(info.run_speed()).unwrap(),
            3 => solo.strike_as(unit, bank.text(info.attacks().next().unwrap().0).unwrap()),
            _ => _ = solo.unit().die().unwrap(),
        }
        solo.step(ms(300));
        solo.base_clip().0
    })
}

/// What a unit shows over many seeds.
fn outfits(bank: &Bank, unit: &str) -> Vec<String> {
    let outfit = |seed| {
        let mut solo = Solo::new(bank, Spawn::from(bank.unit(unit).unwrap()).seed(seed));
        solo.step(ms(0));
        solo.outfit()
    };
    BTreeSet::from_iter((0..40).map(outfit)).into_iter().collect()
}

#[test]
fn states_are_found_under_the_usual_ways_of_naming_takes() {
    #[rustfmt::skip]
    let habits: [([&str; 5], &[&str]); 5] = [
        (["Armature|Idle", "Armature|Walk", "Armature|Run", "Armature|Attack", "Armature|Die"],
         &["Armature|WalkBack", "Armature|Jump"]),
        (["Rig|Rig|Idle_Sword|Rig", "CharacterArmature|Walk", "CharacterArmature|Run", "CharacterArmature|Sword_Slash",
          "CharacterArmature|Death"],
         &["CharacterArmature|Idle_Gun", "CharacterArmature|Run_Shoot", "CharacterArmature|Run_Left",
           "CharacterArmature|Punch_Left", "CharacterArmature|Gun_Shoot", "CharacterArmature|HitRecieve"]),
        (["A_Idle_Standing_Masc", "A_Walk_F_Masc", "A_Run_F_Masc", "A_Attack_LightCombo01A_Sword", "A_Death_F_01_Sword"],
         &["A_Idle_Crouching_Masc", "A_Walk_ToIdleF_LFoot_Masc", "A_Walk_BckStrafeB_Masc", "A_Sprint_F_Masc",
           "A_Death_F_01_Pose_Sword"]),
        (["stand", "walk1", "jog", "atk01", "dying"], &["stand_to_sit", "sit_idle", "block_attack", "fall"]),
        (["Zombie Idle", "WALKING", "Running", "Standing Melee Attack Downward", "Standing React Death Backward"],
         &["Walking Left Turn", "Standing React Large", "Standing Melee Run Jump Attack", "Falling Idle"]),
    ];
    for (expected, decoys) in habits {
        let bank = muster(&hero(&holding(&["Sword"], takes(&[decoys, &expected].concat()))));
        assert_eq!(repertoire(&bank, "hero"), expected.map(|take| format!("Hero.glb#{take}")));
    }
}

#[test]
fn clips_in_files_of_their_own_go_by_the_files_names() {
    let expected = ["Breathing Idle", "Hero@Walking", "Fast Run", "Sword And Shield Slash", "Dying"];
    let mut art = vec![("people/Hero.glb".into(), figure(true, vec![gesture("mixamo.com", 0.03, 0.0)]))];
    for name in ["Walking Backwards", "Hit Reaction"].iter().chain(&expected) {
        art.push((format!("clips/{name}.glb"), figure(false, takes(&["mixamo.com"]))));
    }
    assert_eq!(repertoire(&muster(&art), "people/hero"), expected.map(|name| format!("clips/{name}.glb#mixamo.com")));
}

#[test]
fn speeds_are_those_of_the_planted_feet_in_the_units_that_the_settings_give() {
    let art = hero(&document(true, vec![gait("Walk", 1.0), gait("Run", 0.5)]));
    let bank = muster(&art);
    let info = bank.unit_info(bank.unit("hero").unwrap()).unwrap();
    assert_near(info.walk_speed(), 1.6, 0.01);
    assert_near(info.run_speed(), 3.2, 0.01);

    let baker = Baker::new().input_files("art", art).model_file("*", ModelFileSettings::new().scale(0.5));
    assert!(baker.propose_units().unwrap().units[0].text.contains("walk_speed = 0.800  # "));
}

#[test]
fn a_unit_with_only_a_run_walks_with_it() {
    let mut solo = spawn(&muster(&hero(&document(true, vec![gesture("Idle", 1.0, 0.0), gait("Run", 0.5)]))), "hero");
    solo.unit().walk(1.0).unwrap();
    solo.step(ms(300));
    assert_eq!(solo.base_clip().0, "Hero.glb#Run");
}

#[test]
fn the_hit_is_where_the_lunge_ends_and_not_in_a_faster_wind_up_or_a_slow_drift() {
    // In tenths of the clip: he snatches his hand back, lunges from 0.4 to 0.6, drifts a little further, and recovers.
    let reach = [0.0, -1.5, -1.5, -1.5, -1.5, -0.5, 0.5, 0.52, 0.54, 0.0, 0.0];
    let channels = vec![path(HAND, 1.0, &reach.map(|z| HAND_AT_REST + Vec3::Z * z))];
    let mut solo = spawn(&muster(&hero(&document(true, vec![Take { name: "Attack".into(), channels }]))), "hero");
    solo.strike_as("hero", "attack_melee");
    assert_eq!(solo.trace(1700), "event@600 sound@600 event@1600 sound@1600");
}

#[test]
fn one_thing_is_held_with_all_its_pieces_and_the_hand_stays() {
    let held = ["Glove", "Sword_Blade", "Sword_Hilt", "BattleAxe", "Mug", "Crossbow"];
    let bank = muster(&hero(&holding(&held, takes(&["Attack", "Shoot"]))));
    assert_eq!(outfits(&bank, "hero"), ["BattleAxe Body Glove", "Body Glove Sword_Blade Sword_Hilt"]);
    let mut solo = spawn(&bank, "hero");
    solo.choose("mug");
    assert_eq!(solo.outfit(), "Body Glove Mug");
}

#[test]
fn one_hat_and_one_whole_body_are_shown_but_all_of_the_hair() {
    let mut document = holding(&[], Vec::new());
    document.nodes[0].name = "head".into();
    document.nodes[2].name = "hand_l".into();
    document.meshes =
        ["Character_King", "Character_Monk", "Hair_Back", "Hair_Front", "Hat", "Helmet"].map(skinned).into();
    let shown = |body: &str| ["Hat", "Helmet"].map(|hat| format!("Character_{body} Hair_Back Hair_Front {hat}"));
    assert_eq!(outfits(&muster(&hero(&document)), "hero"), [shown("King"), shown("Monk")].concat());
}

#[test]
fn a_skinned_weapon_is_an_alternative_too() {
    let mut document = holding(&["Axe"], Vec::new());
    document.meshes.push(Mesh { joints: vec![[HAND as u16, 0, 0, 0]; 5], ..skinned("Paladin_Sword") });
    assert_eq!(outfits(&muster(&hero(&document)), "hero"), ["Axe Body", "Body Paladin_Sword"]);
}

#[test]
fn a_plain_attack_is_a_shot_if_the_weapon_shoots() {
    let mut art = hero(&holding(&["Musket"], takes(&["Attack"])));
    art.push(("bullet.glb".into(), Document { meshes: vec![rigid("Ball", None)], ..Document::default() }.to_glb()));
    let bank = muster(&art);
    let mut solo = spawn(&bank, "hero");
    solo.strike_as("hero", "attack_ranged");
    solo.step(ms(1000));
    let shot = solo.events.iter().find(|event| event.kind == EventKind::Event).unwrap();
    assert_eq!(shot.projectile, Some(bank.model("bullet.glb").unwrap()));
}

#[test]
fn loose_weapons_are_held_and_other_things_are_left_out() {
    let thing = |name: &str| Document { meshes: vec![rigid(name, None)], ..Document::default() }.to_glb();
    let mut art = hero(&holding(&[], takes(&["Attack"])));
    art.extend(["Longsword", "Mace", "Rock", "Sword_Rack"].map(|name| (format!("gear/{name}.glb"), thing(name))));
    assert_eq!(propose(&art).unused, ["gear/Rock.glb", "gear/Sword_Rack.glb"]);
    let bank = muster(&art);
    assert_eq!(outfits(&bank, "hero"), ["Body Longsword", "Body Mace"]);
    assert_at(spawn(&bank, "hero").place_of("Longsword").translation(), [0.0, 1.5, 1.0]);
}

#[test]
fn a_prop_at_the_origin_does_not_follow_a_joint_that_is_called_root() {
    let hop = Take { name: "Hop".into(), channels: vec![path(ROOT, 1.0, &[Vec3::Y, Vec3::Y])] };
    for (point, height) in [("root", 1.0), ("origin", 0.0)] {
        let unit =
            format!("model = 'hopper.glb'\nstates.idle = 'Hop'\nprops = {{ model = 'axe.glb', at = '{point}' }}");
        let bank = bank_of(baker(&[("hopper.glb", figure(true, vec![hop.clone()])), ("u.unit.toml", unit.into())]));
        assert_at(spawn(&bank, "u").place_of("Axe").translation(), [0.0, height, 0.0]);
    }
}

#[test]
fn names_from_the_art_stay_text() {
    let held = ["Sword*", "Sword \"2\"\nmodel = 'x'", " Sword\\n ", "Sword\u{7f}#é", "idle"];
    let expected = ["Idle\"\n[states]", " Walk\t", "Run.glb", "Attack.glb#x\r", "Death\0'''"];
    let decoys = ["Idle\nmodel = 'another'", "Shoot\n]"];
    let mut document = holding(&held, takes(&[&decoys[..], &expected].concat()));
    document.nodes[HAND].name = "hand\n]".into();
    let bank = muster(&vec![("a \"b\" #1.glb".into(), document.to_glb())]);
    assert_eq!(repertoire(&bank, "a \"b\" #1"), expected.map(|take| format!("a \"b\" #1.glb#{take}")));
    let swords = ["Sword*", "Sword \"2\"\nmodel = 'x'", "é"].map(|sword| format!("Body {sword}"));
    let expected = BTreeSet::from_iter(swords.into_iter().chain([" Sword\\n  Body".into()]));
    assert_eq!(outfits(&bank, "a \"b\" #1"), Vec::from_iter(expected));
}

#[test]
fn the_built_in_characters_strike_where_they_were_posed_to() {
    let bank = muster(&throng_sandbox::army::characters::files());
    // The first hits of clips of 30, 60 and 40 frames at 30 a second, with blows at 0.5, 0.4 and 0.55.
    let hits = [("footman", 500.0), ("bowman/bowman", 800.0), ("woodsman/woodsman", 733.3)];
    for (unit, millis) in hits {
        let (_, attack) = bank.unit_info(bank.unit(unit).unwrap()).unwrap().attacks().next().unwrap();
        let mut solo = spawn(&bank, unit);
        solo.strike_as(unit, if unit.starts_with("bow") { "attack_ranged" } else { "attack_melee" });
        let events = solo.step(attack.repeat());
        assert_near(events.iter().find(|(_, kind)| kind == "event").unwrap().0, millis, 25.0);
    }
    assert_eq!(outfits(&bank, "footman").len(), 3 * 2);
    assert_eq!(outfits(&bank, "woodsman/woodsman"), ["Axe Body Hat Head"]);
    assert!(repertoire(&bank, "woodsman/woodsman").iter().all(|clip| clip.starts_with("woodsman/")));
}

#[test]
fn a_death_that_several_rigs_share_is_not_taken_for_a_loop_on_those_that_do_not_play_it() {
    let art = throng_sandbox::army::characters::files();
    let units = propose(&art).units.into_iter().map(|unit| (unit.path, unit.text.into_bytes()));
    assert_eq!(Baker::new().input_files("art", art.into_iter().chain(units)).check(), []);
}
