//! The keys that say what a unit is made of.

use super::art::*;
use crate::fixtures::{Solo, at, backends, evaluate, skinned};
use std::collections::BTreeSet;
use throng::*;

#[test]
fn a_model_alone_shows_all_its_meshes_and_patterns_pick_some() {
    assert_eq!(spawn(&bake(""), "u").outfit(), "Body Cape Club Sword");
    assert_eq!(spawn(&bake("meshes = ['Body', 'C*']"), "u").outfit(), "Body Cape Club");
    let weapon_alone = spawn(&bake("meshes = 'Sword'"), "u");
    assert_eq!(weapon_alone.outfit(), "Sword");
    assert_at(weapon_alone.place_of("Sword").translation(), [0.0, 1.5, 1.5]);
}

#[test]
fn skinned_meshes_share_one_pose_and_rigid_ones_follow_their_bones() {
    let bank = bake("meshes = ['Body', 'Cape', 'Sword']\nstates.idle = 'Swing'");
    let mut solo = spawn(&bank, "u");
    solo.step(ms(1000));
    assert_eq!(solo.layers().len(), 1);
    assert_at(solo.place_of("Sword").translation(), [0.0, 2.0, 1.5]);
    let (draws, palettes) = evaluate(solo.crowd.span(), at(1000), &[solo.actor], backends().next().unwrap());
    let bodies = Vec::from_iter(draws.iter().map(|draw| skinned(&bank, draw, &palettes)).filter(|own| own.len() == 5));
    assert_eq!(bodies.len(), 2);
    for vertices in bodies {
        assert_at(vertices.into_iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap(), [0.0, 2.0, 1.0]);
    }
}

#[test]
fn a_variant_is_the_first_by_default_drawn_by_frequency_or_selected() {
    let bank = bake(
        "[variants.weapon]
        Sword = { meshes = ['Sword'] }
        axe = { props = [{ model = 'axe.glb', at = 'hand' }] }
        club = { meshes = ['Club'], frequency = 0 }",
    );
    let mut solo = spawn(&bank, "u");
    assert_eq!(solo.outfit(), "Body Cape Sword");
    solo.choose("club");
    assert_eq!(solo.outfit(), "Body Cape Club");
    let drawn = (0..40).map(|seed| {
        let mut solo = Solo::new(&bank, Spawn::from(bank.unit("u").unwrap()).seed(seed));
        solo.step(ms(1));
        solo.outfit()
    });
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(drawn)), ["Axe Body Cape", "Body Cape Sword"]);
}

#[test]
fn a_body_may_be_all_in_its_variants() {
    let bank = bake("meshes = []\nstates.idle = 'Swing'\nvariants.coat = { a.meshes = 'Body', b.meshes = 'Cape' }");
    let mut solo = spawn(&bank, "u");
    assert_eq!(solo.outfit(), "Body");
    solo.choose("b");
    assert_eq!(solo.outfit(), "Cape");
    assert_at(solo.joint_at("hand", at(200)), [0.0, 1.6, 1.0]);
}

#[test]
fn a_later_groups_prop_displaces_earlier_ones_on_its_point() {
    let bank = bake(
        "meshes = ['Body']
        props = [{ model = 'axe.glb', at = 'hand', offset = [0, 1, 0] }]
        [variants.load]
        none = {}
        arrow = { props = [{ model = 'arrow.glb', at = 'hand' }] }
        bare = { props = [{ at = 'hand' }] }",
    );
    let mut solo = spawn(&bank, "u");
    assert_eq!(solo.outfit(), "Axe Body");
    solo.choose("arrow");
    assert_eq!(solo.outfit(), "Arrow Body");
    solo.choose("bare");
    assert_eq!(solo.outfit(), "Body");
}

#[test]
fn a_prop_is_turned_about_x_then_y_then_z_and_then_moved() {
    let prop = "{ model = 'axe.glb', at = 'hand', offset = [0.25, 0, 0], rotation_degrees = [90, 90, 90] }";
    let axe = spawn(&bake(&format!("props = [{prop}]")), "u").place_of("Axe");
    // Y goes to Z, to X and to Y. Z goes to −Y, stays, and goes to X.
    assert_at(axe.transform_point([0.0, 1.0, 0.0]), [0.25, 2.5, 1.0]);
    assert_at(axe.transform_point([0.0, 0.0, 1.0]), [1.25, 1.5, 1.0]);
}

#[test]
fn a_socket_follows_its_joint_and_takes_props_and_further_sockets() {
    let bank = bake(
        "props = [{ model = 'axe.glb', at = 'tip' }]
        states.idle = 'Swing'
        [sockets]
        grip = { at = 'hand', offset = [0, 0, 1], rotation_degrees = [0, 90, 0] }
        tip = { at = 'grip', offset = [0, 0, 2] }",
    );
    let mut solo = spawn(&bank, "u");
    solo.step(ms(1000));
    assert_at(solo.joint_at("grip", at(1000)), [0.0, 2.0, 2.0]);
    assert_at(solo.place_of("Axe").translation(), [2.0, 2.0, 2.0]);
}

#[test]
fn units_of_one_model_keep_their_own_sockets() {
    let unit = |x: u32| format!("model = 'knight.glb'\nsockets.tip = {{ at = 'hand', offset = [{x}, 0, 0] }}");
    let bank = bank_of(baker(&[("a.unit.toml", unit(1)), ("b.unit.toml", unit(2))]));
    assert_at(spawn(&bank, "a").joint_at("tip", at(0)), [1.0, 1.5, 1.0]);
    assert_at(spawn(&bank, "b").joint_at("tip", at(0)), [2.0, 1.5, 1.0]);
    assert_eq!(spawn(&bank, "b").outfit(), "Body@b.unit.toml Cape Club Sword");
}

#[test]
fn a_rider_plays_his_own_clips_and_gives_his_mount_his_attack_and_its_sound() {
    let rider = "model = 'knight.glb'\nmeshes = ['Cape', 'Sword']\nsounds.attack_melee = 'clang'
        states.attack_melee = { clip = 'Swing', event = 0.5, repeat_ms = 800, prepare_ms = 300 }";
    let mount = "model = 'knight.glb'\nmeshes = ['Body']\nstates = { idle = 'Idle', attack_melee = 'Idle' }
        props = [{ model = 'rider.unit.toml', at = 'hips', offset = [0, 1, 0] }]";
    let mut solo = spawn(&bank_of(baker(&[("rider.unit.toml", rider), ("mount.unit.toml", mount)])), "mount");
    solo.strike_as("mount", "attack_melee");
    assert_eq!(solo.trace(1100), "event@300 sound@300 event@1100 sound@1100");
    assert_eq!(solo.events.iter().last().unwrap().name, Some(solo.name("clang")));
    assert_at(solo.place_of("Sword").translation(), [0.0, 4.0, 1.5]);
}

#[test]
fn ammunition_shows_from_its_load_to_the_shot_which_names_the_missile() {
    let bank = bake(
        "meshes = ['Body']
        ammunition = { model = 'arrow.glb', at = 'hand', offset = [1, 0, 0] }
        missile = 'arrow.glb'
        states.attack_ranged = { clip = 'Shoot', load = 0.2, event = 0.5 }
        [variants.arms]
        bow = {}
        axes = { ammunition = { model = 'axe.glb', at = 'foot_l' }, missile = 'axe.glb' }",
    );
    let mut solo = spawn(&bank, "u");
    solo.strike_as("u", "attack_ranged");
    assert_eq!((solo.trace(100), solo.outfit()), ("".into(), "Body".into()));
    assert_eq!((solo.trace(200), solo.outfit()), ("load@200".into(), "Arrow Body".into()));
    assert_eq!((solo.trace(300), solo.outfit()), ("event@500 sound@500".into(), "Body".into()));
    let shot = *solo.events.iter().next().unwrap();
    assert_eq!(shot.projectile, Some(bank.model("arrow.glb").unwrap()));
    assert_at(solo.crowd.span().launch_point(&shot).unwrap().translation(), [1.0, 2.5, 1.0]);

    solo.choose("axes");
    assert_eq!(solo.outfit(), "Body");
    solo.step(ms(600));
    assert_eq!(solo.outfit(), "Axe Body");
    solo.step(ms(100));
    assert_eq!(solo.events.iter().next().unwrap().projectile, Some(bank.model("axe.glb").unwrap()));
}

#[test]
fn a_state_may_have_its_own_missile_and_launch_height() {
    let bank = bake("states.throw = { clip = 'Shoot', event = 0.5, missile = 'axe.glb', launch_height = 3 }");
    let mut solo = spawn(&bank, "u");
    solo.strike_as("u", "throw");
    solo.step(ms(500));
    let shot = *solo.events.iter().next().unwrap();
    assert_eq!(shot.projectile, Some(bank.model("axe.glb").unwrap()));
    assert_at(solo.crowd.span().launch_point(&shot).unwrap().translation(), [0.0, 3.0, 0.0]);
}

#[test]
fn a_weapon_out_of_a_characters_file_sits_on_its_holders_joint_as_it_did_on_his() {
    let holder = "model = 'knight.glb'\nmeshes = 'Body'\nstates.idle = 'Swing'\nprops = { model = 'sword.unit.toml', at = 'hand' }";
    let bank =
        bank_of(baker(&[("u.unit.toml", holder), ("sword.unit.toml", "model = 'knight.glb'\nmeshes = 'Sword'")]));
    let mut solo = spawn(&bank, "u");
    solo.step(ms(1000));
    assert_at(solo.place_of("Sword").translation(), [0.0, 2.0, 1.5]);
}

#[test]
fn a_variant_with_only_a_frequency_keeps_the_rest_of_its_bases() {
    let base =
        "model = 'knight.glb'\nmeshes = 'Body'\nvariants.weapon = { club.meshes = 'Club', sword.meshes = 'Sword' }";
    let own = "base = 'base.unit.toml'\nvariants.weapon = { club.frequency = 0, sword.frequency = 5 }";
    assert_eq!(spawn(&bank_of(baker(&[("base.unit.toml", base), ("u.unit.toml", own)])), "u").outfit(), "Body Sword");
}
