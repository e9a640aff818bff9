//! A real character: six skinned meshes, weapons that hang from its hands, and walks that play on the spot.

use super::art::*;
use crate::fixtures::{Solo, assert_near, sample_path};
use crate::program::Workshop;
use std::sync::LazyLock;
use throng::*;
use throng_baker::Baker;

const UNIT: &str = r#"
model = "Knight.glb"
meshes = ["Knight_Body", "Knight_Head", "Knight_Arm*", "Knight_Leg*", "Knight_Cape"]
walk_speed = 1.0
run_speed = 4.0

[states]
idle = "Idle"
walk = "Walking_A"
run = "Running_A"
death = ["Death_A", "Death_B"]
attack_melee = { clip = "1H_Melee_Attack_Chop", event = 0.56, repeat_ms = 1000, prepare_ms = 500 }

[variants.weapon]
sword = { meshes = ["1H_Sword", "Round_Shield"] }
axe = { props = [{ model = "axe.glb", at = "handslot.r", offset = [0, 0.1, 0], rotation_degrees = [0, 90, 0] }] }
"#;

static BANK: LazyLock<Bank> = LazyLock::new(|| {
    let knight = std::fs::read(sample_path("clips/gltf/Knight.glb")).unwrap();
    let files = [("Knight.glb".into(), knight), files().swap_remove(1), ("knight.unit.toml".into(), UNIT.into())];
    bank_of(Baker::new().input_files("art", files))
});

/// The same rig as a plain actor, playing one clip.
fn plain(clip: &str) -> Solo {
    let mut solo = Solo::new(&BANK, BANK.rig("Knight.glb").unwrap());
    solo.plain().play(BANK.clip(clip).unwrap()).unwrap();
    solo
}

#[test]
#[ignore = "needs the sample data"]
fn the_knight_holds_one_weapon_where_his_file_has_it() {
    let body = "Knight_ArmLeft Knight_ArmRight Knight_Body Knight_Cape Knight_Head Knight_LegLeft Knight_LegRight";
    let (mut solo, mut reference) = (spawn(&BANK, "knight"), plain("Idle"));
    assert_eq!(solo.outfit(), format!("1H_Sword {body} Round_Shield"));
    solo.step(ms(300));
    reference.step(ms(300));
    for mesh in ["1H_Sword", "Round_Shield", "Knight_Cape"] {
        let [own, expected] = [&solo, &reference].map(|solo| solo.place_of(mesh).transform_point([1.0, 1.0, 1.0]));
        assert_at(own, expected.into());
    }
    solo.choose("axe");
    assert_eq!(solo.outfit(), format!("Axe {body}"));
}

#[test]
#[ignore = "needs the sample data"]
fn the_knight_walks_and_runs_without_sliding() {
    assert_feet_hold(&BANK);
}

fn assert_feet_hold(bank: &Bank) {
    for speed in [0.5, 1.0, 4.0] {
        let mut solo = spawn(bank, "knight");
        solo.unit().walk(speed).unwrap();
        solo.step(ms(500));
        let toes = (0..1000).map(|_| {
            solo.step(ms(2));
            solo.joint_at("toes.l", solo.crowd.now())
        });
        let toes = Vec::from_iter(toes);
        let lowest = toes.iter().map(|toe| toe.y).fold(f32::MAX, f32::min);
        let planted = toes.windows(2).filter(|pair| pair[0].y.max(pair[1].y) < lowest + 0.02);
        let mut backwards = Vec::from_iter(planted.map(|pair| (pair[0].z - pair[1].z) / 0.002));
        backwards.sort_by(f32::total_cmp);
        assert_near(backwards[backwards.len() / 2] / speed, 1.0, 0.1);
    }
}

#[test]
#[ignore = "needs the sample data"]
fn the_knight_hits_on_time_in_the_pose_of_his_blow_and_dies() {
    let (mut solo, mut reference) = (spawn(&BANK, "knight"), plain("1H_Melee_Attack_Chop"));
    solo.strike_as("knight", "attack_melee");
    assert_eq!(solo.trace(1500), "event@500 sound@500 event@1500 sound@1500");
    reference.step(std::time::Duration::from_secs_f64(0.56 * 32.0 / 30.0));
    assert_at(solo.place_of("1H_Sword").translation(), reference.place_of("1H_Sword").translation().into());

    let standing = solo.joint_at("head", solo.crowd.now()).y;
    solo.unit().die().unwrap();
    assert_eq!(solo.trace(3000), "end@2300");
    assert!(solo.joint_at("head", solo.crowd.now()).y < standing / 2.0);
}

#[test]
#[ignore = "needs the sample data"]
fn with_no_edit_the_new_knight_holds_one_weapon_walks_hits_on_the_blow_and_dies() {
    let shop = Workshop(tempfile::tempdir().unwrap());
    shop.write("art/Knight.glb", std::fs::read(sample_path("clips/gltf/Knight.glb")).unwrap());
    shop.output("new art");
    assert_eq!(shop.json("bake art -o knight.throng")["warnings"], serde_json::json!([]));
    let bank = Bank::from_bytes(&shop.read("knight.throng")).unwrap();
    assert_feet_hold(&bank);

    let mut blows = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let mut solo = Solo::new(&bank, Spawn::from(bank.unit("knight").unwrap()).seed(seed));
        solo.strike_as("knight", "attack_melee");
        let hit = solo.step(ms(900)).into_iter().find(|(_, kind)| kind == "event").unwrap().0;
        let outfit = solo.outfit();
        let count = |word: &str| outfit.matches(word).count();
        assert_eq!([count("Knight_"), count("Sword"), count("Shield")], [8, 1, count("1H_Sword")], "{outfit}");

        // The blade lies along the slot's Y. At the hit it has just shot forwards, and it goes little further.
        let slot = solo.name("handslot.r");
        let reach = |millis: f64| {
            let time = Time::ZERO + std::time::Duration::from_secs_f64(millis / 1e3);
            solo.crowd.span().socket(solo.actor, slot, time).unwrap().transform_point([0.0, 1.4, 0.0]).z
        };
        let [before, then, after] = [-60.0, 0.0, 60.0].map(|offset| reach(hit + offset));
        let clip = solo.base_clip().0;
        assert!(then > 1.5 && then > before + 0.2 && after < then + 0.15, "{clip}: {before} {then} {after}");
        blows.insert(clip);

        let standing = solo.joint_at("head", solo.crowd.now()).y;
        solo.unit().die().unwrap();
        assert!(solo.trace(4000).contains("end@"));
        assert!(solo.joint_at("head", solo.crowd.now()).y < standing / 2.0);
    }
    assert!(blows.len() > 4, "{blows:?}");
}
