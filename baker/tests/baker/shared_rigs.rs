//! Clips that are in files of their own, and bind to another file's rig by joint name.

use crate::decoder::{Decoder, assert_says};
use crate::figure::{Figure, assert_joints, assert_same_skin, folder, rig_of};
use crate::zero_ad::made_up::Mod;
use glam::{DQuat, DVec3};
use std::f64::consts::FRAC_PI_2;
use throng_baker::{ModelFileSettings, RigChoice};

fn to(rig: &str) -> ModelFileSettings {
    ModelFileSettings::new().rig(RigChoice::Of(vec![rig.into()]))
}

#[test]
fn clips_move_the_character_alike_however_their_files_were_exported() {
    let quarter = DQuat::from_rotation_x(FRAC_PI_2);
    let hero = Figure { armature: (quarter, 0.01), ..Figure::new() };
    for interpolation in ["LINEAR", "STEP", "CUBICSPLINE"] {
        let own =
            Decoder::bake(folder(&[("hero.glb", &Figure { interpolation, ..hero.clone() }.file(&[("Walk", 1)]))]));
        for figure in [
            Figure::bare(),
            Figure::new(),
            Figure { armature: (quarter.inverse(), 100.0), ..Figure::bare() },
            Figure::bare().each(|joint| joint.axes = quarter),
            Figure::new().with_odd_axes(5),
        ] {
            let clips = Figure { interpolation, ..figure }.file(&[("Walk", 1)]);
            let bank = Decoder::bake(folder(&[("a.glb", &clips), ("hero.glb", &hero.file(&[]))]));
            assert_eq!((bank.tables().rigs.len(), rig_of(&bank, "a.glb#Walk")), (1, "hero.glb"));
            assert_joints(&bank, "Walk", &clips, |source, joint| source(joint));
            assert_same_skin([&bank, &own].map(|bank| (bank, "Walk", "hero.glb#Body")));
        }
    }
}

#[test]
fn a_tip_with_no_keys_stays_where_its_own_file_has_put_it() {
    let mut clips = Figure::bare().file(&[("Walk", 1)]);
    clips.json["nodes"][10]["translation"] = [0.0, -0.02, 0.2].into();
    clips.linear(18, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 2.0, 0.0]]);
    let bank = Decoder::bake(folder(&[("a.glb", &clips), ("hero.glb", &Figure::new().file(&[("Idle", 2)]))]));
    assert_eq!(rig_of(&bank, "Walk"), "hero.glb");
    assert_joints(&bank, "Walk", &clips, |source, joint| source(joint));
}

#[test]
fn a_mixamo_folder_is_one_rig_with_one_body_and_clips_named_after_their_files() {
    let [walk, run] = [1, 2].map(|seed| Figure::new().file(&[("mixamo.com", seed)]));
    let files = [("Run.glb", &run), ("moves/Walk.glb", &walk)];
    let bank = Decoder::bake(folder(&files).set("clips.Run.loop", "false"));
    assert_eq!(
        (bank.tables().rigs.len(), bank.tables().geometry.iter().filter(|mesh| mesh.vertices.len > 0).count()),
        (1, 1)
    );
    assert_eq!(bank.clip("Walk"), bank.clip("moves/Walk.glb#mixamo.com"));
    assert_ne!(bank.clip("Walk").flags, bank.clip("Run").flags);
    assert_eq!(rig_of(&Decoder::bake(folder(&files[..1])), "mixamo.com"), "Run.glb");
}

#[test]
fn a_setting_forces_or_forbids_binding() {
    let (hero, clips) = (Figure::new().file(&[]), Figure::bare().file(&[("Walk", 1)]));
    let own = ModelFileSettings::new().rig(RigChoice::Own);
    assert_eq!(
        rig_of(&Decoder::bake(folder(&[("a.glb", &clips), ("hero.glb", &hero)]).model_file("a.glb", own)), "Walk"),
        "a.glb"
    );

    let giant = Figure::bare().each(|joint| joint.place *= 2.0).file(&[("Walk", 1)]);
    let bank = Decoder::bake(folder(&[("a.glb", &giant), ("hero.glb", &hero)]).model_file("*", to("hero.glb")));
    assert_eq!(rig_of(&bank, "Walk"), "hero.glb");
    assert_joints(&bank, "Walk", &giant, |source, joint| source(joint) / 2.0);

    let renamed =
        |from, to| Figure::bare().each(|joint| joint.name = joint.name.replace(from, to)).file(&[("Walk", 1)]);
    let bake = |file, rig| folder(&[("a.glb", &file), ("hero.glb", &hero)]).model_file("a.glb", to(rig)).bake();
    let partly = bake(renamed("hand", "paw"), "hero.glb").unwrap();
    assert_says(&partly.warnings()[0], "a.glb: hero.glb lacks 2 of its joints, such as `paw_l`");
    assert_says(
        &bake(renamed("", "x"), "hero.glb").unwrap_err(),
        "a.glb cannot play on hero.glb, since they have no joint",
    );
    assert_says(&bake(clips, "hreo.glb").unwrap_err(), "is not a model file; the nearest is `hero.glb`");
}

#[test]
fn a_bound_mesh_keeps_its_shape_on_the_other_rig() {
    let armour = Figure { meshes: 2, armature: (DQuat::from_axis_angle(DVec3::Y, 1.0), 0.01), ..Figure::new() };
    let (armour, hero) = (armour.with_odd_axes(3).file(&[("Walk", 1)]), Figure::new().file(&[("Idle", 2)]));
    let bank = Decoder::bake(folder(&[("armour.glb", &armour), ("hero.glb", &hero)]).model_file("armour", to("hero")));
    let own = Decoder::bake(folder(&[("armour.glb", &armour)]));
    assert_same_skin([&bank, &own].map(|bank| (bank, "Walk", "armour.glb#Body")));
    assert_eq!((bank.tables().rigs.len(), bank.tables().rigs[0].meshes.len), (1, 1));
}

#[test]
fn a_file_of_clips_serves_every_character_that_it_fits() {
    let [archer, knight] = [1, 2].map(|meshes| Figure { meshes, ..Figure::new() }.file(&[]));
    let clips = Figure::bare().file(&[("Walk", 1)]);
    let bank = Decoder::bake(folder(&[("a.glb", &clips), ("archer.glb", &archer), ("knight.glb", &knight)]));
    assert_eq!(["Walk", "a.glb#Walk@knight.glb"].map(|clip| rig_of(&bank, clip)), ["archer.glb", "knight.glb"]);
}

#[test]
fn an_actor_can_take_its_mesh_and_its_clip_from_different_files() {
    let clips = Figure { meshes: 2, ..Figure::new() }.file(&[("Walk", 1)]);
    let files = Mod::new()
        .simple_actor(
            "a",
            "<mesh>hero.glb</mesh><animations><animation name='walk' file='moves.glb#Walk'/></animations>",
        )
        .with("art/meshes/hero.glb", Figure::new().file(&[("Idle", 2)]).glb())
        .with("art/animation/moves.glb", clips.glb());
    let bank = Decoder::bake(files.baker());
    assert_eq!(bank.tables().rig_of(bank.mesh("hero.glb#Body")), bank.clip("moves.glb#Walk").rig);
    assert_joints(&bank, "Walk", &clips, |source, joint| source(joint));
}
