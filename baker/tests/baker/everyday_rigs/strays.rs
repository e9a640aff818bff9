//! Files of clips that differ from their character in a joint's name or in their meshes, or that are another's.

use super::{rig_names, root_motion};
use crate::decoder::{Decoder, assert_near};
use crate::everyday_files::assert_warns_only;
use crate::figure::{Figure, assert_joints, folder, rig_of};
use crate::gltf_file::{Gltf, turn};
use glam::DVec3;
use serde_json::json;

/// The figure's file, with a rigid mesh on each of these joints that is named after the joint.
fn file_with_meshes_on(figure: &Figure, joints: &[&str], takes: &[(&str, u64)]) -> Gltf {
    let mut file = figure.file(takes);
    for joint in joints {
        let corners = [[0.0; 3], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0]];
        let node = file.mesh(json!({"name": format!("on_{joint}")}), &corners, &[]);
        file.json["nodes"][figure.node(joint)]["children"].as_array_mut().unwrap().push(node.into());
    }
    file
}

fn renamed(figure: Figure, names: &[&str]) -> Figure {
    figure.each(|joint| {
        if names.contains(&&*joint.name) {
            joint.name.insert_str(0, "my");
        }
    })
}

#[test]
fn hips_or_a_spine_under_another_name_follow_the_clip() {
    let clips = Figure::bare().file(&[("Walk", 1)]);
    for names in [&["hips"][..], &["chest"], &["hips", "spine", "chest"]] {
        let baker = folder(&[("hero.glb", &renamed(Figure::new(), names).file(&[])), ("walk.glb", &clips)]);
        let bank = Decoder::bake(baker.clone());
        assert_eq!(rig_names(&bank), ["hero.glb"]);
        assert_joints(&bank, "Walk", &clips, |source, joint| source(joint.trim_start_matches("my")));
        assert_near(root_motion(&Decoder::bake(baker.root_motion(true)), "Walk").unwrap().0, [0.2, 0.0, 1.5], 2e-3);
    }
}

#[test]
fn a_root_under_another_name_follows_the_clip() {
    let rooted = |figure: Figure, name: &str| {
        let mut figure = figure.with_joint(name, None, [0.0; 3]);
        figure.joints[0].parent = Some(figure.node(name));
        let mut file = figure.file(&[]);
        file.json["nodes"][figure.joints.len()] = json!({});
        file
    };
    let mut clips = rooted(Figure::bare(), "root");
    clips.take("Dodge").linear(18, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0, 0.0, 0.0]]);
    let bank = Decoder::bake(folder(&[("dodge.glb", &clips), ("hero.glb", &rooted(Figure::new(), "reference"))]));
    assert_near(bank.joint("Dodge", 1.0, "reference").translation, [1.0, 0.0, 0.0], 2e-3);
}

#[test]
fn hips_that_cannot_be_paired_are_not_left_behind_in_silence() {
    let mut hero = renamed(Figure::new(), &["hips"]);
    hero.joints[1].parent = None;
    let files = [("hero.glb", &hero.file(&[])), ("walk.glb", &Figure::bare().file(&[("Walk", 1)]))];
    assert_warns_only(&folder(&files).bake().unwrap(), &["walk.glb: its clips play on no character"]);
}

#[test]
fn clips_may_be_exported_with_any_number_of_props() {
    let limbs = ["arm_l", "arm_r", "thigh_l", "thigh_r", "shin_l", "shin_r"];
    for (props, heros) in [(&["hand_l", "hand_r", "head", "chest"][..], &[][..]), (&limbs, &limbs)] {
        let clips = file_with_meshes_on(&Figure::bare(), props, &[("Walk", 1)]);
        let hero = file_with_meshes_on(&Figure::new(), heros, &[]);
        assert_eq!(rig_names(&Decoder::bake(folder(&[("hero.glb", &hero), ("walk.glb", &clips)]))), ["hero.glb"]);
    }
}

#[test]
fn clips_with_rigid_meshes_that_join_no_character_say_so() {
    let limbs = ["head", "chest", "arm_l", "arm_r", "thigh_l", "thigh_r"];
    let robot = file_with_meshes_on(&Figure::bare(), &limbs, &[("Walk", 1)]);
    let stranger = Figure::bare().each(|joint| joint.name = joint.name.chars().rev().collect());
    let stranger = file_with_meshes_on(&stranger, &["r_dnah"], &[("Walk", 1)]);
    for clips in [robot, stranger] {
        let baked = folder(&[("hero.glb", &Figure::new().file(&[])), ("walk.glb", &clips)]).bake().unwrap();
        assert_warns_only(&baked, &["walk.glb: its clips play on no character; the nearest is hero.glb"]);
    }
}

#[test]
fn a_clip_with_keys_on_two_joints_is_judged_by_its_whole_skeleton() {
    let dog = Figure::new().each(|joint| {
        if joint.name.contains('_') {
            joint.name.insert_str(0, "dog");
        }
    });
    let mut clips = Figure::bare().file(&[]);
    clips.take("Bow").linear(0, "rotation", &[0.0, 1.0], &[turn(DVec3::X, 0.0), turn(DVec3::X, 5.0)]);
    clips.linear(1, "rotation", &[0.0, 1.0], &[turn(DVec3::X, 0.0), turn(DVec3::X, 30.0)]);
    let baked = folder(&[("bow.glb", &clips), ("dog.glb", &dog.file(&[]))]).bake().unwrap();
    assert_warns_only(&baked, &["bow.glb: its clips play on no character"]);
    assert_eq!(rig_of(&Decoder::new(&baked), "Bow"), "bow.glb");
}
