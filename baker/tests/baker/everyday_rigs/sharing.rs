//! Which files share a rig.

use super::{bone_length, case, rig_names, root_motion};
use crate::decoder::{Decoder, assert_near};
use crate::everyday_files::assert_warns_only;
use crate::figure::{Figure, TIMES, assert_joints, folder, rig_of};
use crate::gltf_file::{Gltf, turn};
use crate::zero_ad::made_up::Mod;
use glam::{DQuat, DVec3};
use serde_json::json;

fn with_hero(clips: &Gltf, hero: &Figure) -> Decoder {
    let bank = Decoder::bake(folder(&[("clips.glb", clips), ("hero.glb", &hero.file(&[]))]));
    assert_eq!(rig_names(&bank), ["hero.glb"]);
    bank
}

/// The names of the meshes that an actor of the first rig draws.
pub(super) fn drawn(bank: &Decoder) -> Vec<&str> {
    let tables = bank.tables();
    tables.rigs[0]
        .meshes
        .of(tables.indices)
        .iter()
        .map(|&mesh| tables.name(tables.meshes[mesh as usize].name))
        .collect()
}

#[test]
fn a_namespace_or_some_tips_more_leave_one_rig() {
    for name in ["name-prefix", "extra-joints"] {
        let bank = Decoder::bake(case(name));
        assert_eq!((rig_names(&bank), bank.rig(bank.clip("Wave")).joints.len), (vec!["hero.glb"], 21), "{name}");
    }
}

#[test]
fn names_match_however_an_exporter_has_spelled_them() {
    let spellings: [fn(&str, usize) -> String; 8] = [
        |name, _| format!("mixamorig7:{name}"),
        |name, _| format!("Armature|{}", name.to_uppercase()),
        |name, _| format!("Armature_{}", name.replace('_', ".")),
        |name, _| format!("{name}.001"),
        |name, index| format!("{name}_0{index}"),
        |name, _| format!("{name}_jnt"),
        |name, _| format!("{name}_bind_jnt"),
        |name, _| name.replace("head", "head_1"),
    ];
    let plain = Figure::bare().file(&[("Walk", 1)]);
    for spell in spellings {
        let mut clips = plain.clone();
        for (index, joint) in Figure::bare().joints.iter().enumerate() {
            clips.json["nodes"][index]["name"] = spell(&joint.name, index).into();
        }
        let bank = with_hero(&clips, &Figure::new());
        assert_joints(&bank, "Walk", &plain, |source, joint| source(joint));
    }
}

#[test]
fn either_file_may_have_branches_that_the_other_lacks() {
    let clips = Figure::bare().with_joint("thumb_l", Some("hand_l"), [0.85, 1.5, 0.05]).file(&[("Walk", 1)]);
    let hero = Figure::new().with_joint("cape", Some("chest"), [0.0, 1.4, -0.1]);
    let bank = with_hero(&clips, &hero.with_joint("hem", Some("cape"), [0.0, 0.5, -0.2]));
    let source = clips.scene().pose(Some((&clips.scene().takes[0], 0.5)));
    assert_near(bank.joint("Walk", 0.5, "hand_l").translation, source[6].translation, 2e-3);
    assert!((bone_length(&bank, "Walk", 0.5, ["chest", "cape"]) - 0.1).abs() < 1e-3);
}

#[test]
fn the_character_keeps_its_bone_lengths() {
    let bank = Decoder::bake(case("proportions"));
    for time in TIMES {
        assert_near(bank.joint("Wave", time, "Hips").translation, [0.0, 0.82, 0.0], 1e-3);
        assert!((bone_length(&bank, "Wave", time, ["RightUpLeg", "RightLeg"]) - 0.36).abs() < 1e-3);
    }
}

#[test]
fn travel_is_scaled_to_the_characters_legs_in_any_units_and_axes() {
    let turned = (DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2), 0.01);
    for figure in [
        Figure::bare(),
        Figure::bare().each(|joint| joint.place *= 100.0),
        Figure { armature: turned, ..Figure::bare() },
        Figure::bare().with_odd_axes(3),
    ] {
        let (clips, hero) = (figure.file(&[("Walk", 1)]), Figure::new().with_legs(0.6).file(&[]));
        let bank = Decoder::bake(folder(&[("clips.glb", &clips), ("hero.glb", &hero)]).root_motion(true));
        assert_eq!(rig_names(&bank), ["hero.glb"]);
        assert_near(root_motion(&bank, "Walk").unwrap().0, [0.12, 0.0, 0.9], 2e-3);
        assert!((bank.joint("Walk", 0.5, "hips").translation.y - 0.6).abs() < 1e-3);
        assert!((bone_length(&bank, "Walk", 0.5, ["arm_l", "forearm_l"]) - 0.3).abs() < 1e-3);
    }
}

#[test]
fn a_file_that_rests_in_a_crouch_far_away_still_gives_the_right_height() {
    let mut clips = Figure::bare().file(&[("Walk", 1)]);
    clips.json["nodes"][0]["translation"] = json!([0.0, 0.6, 1.5]);
    for (node, degrees) in [(7, -60.0), (8, 120.0), (9, -60.0), (14, -60.0), (15, 120.0), (16, -60.0)] {
        clips.json["nodes"][node]["rotation"] = turn(DVec3::X, degrees).into();
    }
    let bank = with_hero(&clips, &Figure::new().each(|joint| joint.place *= 0.5));
    assert_joints(&bank, "Walk", &clips, |source, joint| 0.5 * source(joint));
}

#[test]
fn rotations_alone_leave_the_hips_at_the_characters_height() {
    let mut clips = Figure::bare().each(|joint| joint.place.y -= 1.0).file(&[]);
    clips.take("Nod").linear(3, "rotation", &[0.0], &[turn(DVec3::X, 20.0)]);
    clips.linear(0, "rotation", &[0.0], &[turn(DVec3::Y, 20.0)]);
    assert_near(with_hero(&clips, &Figure::new()).joint("Nod", 0.0, "hips").translation, [0.0, 1.0, 0.0], 1e-3);
}

#[test]
fn arms_that_rest_lower_than_the_clips_point_as_the_clips_do() {
    let lowered = Figure::new().each(|joint| {
        let reach = (joint.place.x.abs() - 0.2).max(0.0);
        joint.place -= DVec3::new(0.2 * joint.place.x.signum(), 0.6, 0.0) * reach;
    });
    let clips = Figure::bare().file(&[("Walk", 1)]);
    let bank = with_hero(&clips, &lowered);
    assert_joints(&bank, "Walk", &clips, |source, joint| source(joint));
    let arm = bank.joint("Walk", 0.5, "arm_l").transform_point3(DVec3::new(0.24, -0.18, 0.0));
    assert_near(arm, bank.joint("Walk", 0.5, "forearm_l").translation, 2e-3);
}

#[test]
fn they_do_so_when_each_joint_has_axes_of_its_own_too() {
    let lowered = Figure::new().with_odd_axes(6).each(|joint| joint.place.y -= (joint.place.x.abs() - 0.2).max(0.0));
    let clips = Figure::bare().file(&[("Walk", 1)]);
    let (bank, source) = (with_hero(&clips, &lowered), clips.scene().pose(Some((&clips.scene().takes[0], 0.5))));
    let [arm, forearm, hand] = ["arm_l", "forearm_l", "hand_l"].map(|joint| bank.joint("Walk", 0.5, joint).translation);
    for (bone, upper) in [(forearm - arm, 4), (hand - forearm, 5)] {
        assert_near(bone.normalize(), (source[upper + 1].translation - source[upper].translation).normalize(), 0.01);
    }
}

#[test]
fn loose_limbs_of_another_build_stay_on_the_body() {
    let figure = Figure::bare().with_loose_limbs();
    let mut clips = figure.file(&[]);
    clips.take("Turn");
    for (node, joint) in figure.joints.iter().enumerate().filter(|(_, joint)| joint.parent.is_none()) {
        clips.linear(node, "translation", &[0.0], &[[0.0, joint.place.y, -joint.place.x]]);
        clips.linear(node, "rotation", &[0.0], &[turn(DVec3::Y, 90.0)]);
    }
    let bank = with_hero(&clips, &Figure::new().with_loose_limbs().each(|joint| joint.place.x *= 1.4));
    assert_near(bank.joint("Turn", 0.0, "hand_l").translation, [0.0, 1.5, -1.12], 2e-3);
}

#[test]
fn a_file_that_rests_with_its_limbs_stretched_has_the_same_bones() {
    let mut clips = Figure::bare().file(&[("Walk", 1)]);
    for arm in [4, 11] {
        clips.json["nodes"][arm]["scale"] = json!([5, 5, 5]);
    }
    let bank = with_hero(&clips, &Figure::new());
    assert_joints(&bank, "Walk", &clips, |source, joint| source(joint));
}

#[test]
fn shear_from_a_stretched_helper_moves_no_joint_from_its_place() {
    let mut figure = Figure::bare().with_joint("stretch", Some("arm_l"), [0.2, 1.5, 0.0]);
    figure.joints[5].parent = Some(figure.node("stretch"));
    let mut clips = figure.file(&[("Walk", 1)]);
    clips.linear(figure.node("stretch"), "scale", &[0.0, 1.0], &[[1.0; 3], [1.3, 1.0, 1.0]]);
    assert_joints(&with_hero(&clips, &Figure::new()), "Walk", &clips, |source, joint| source(joint));
}

#[test]
fn a_clip_that_finds_no_character_says_why_and_which_came_nearest() {
    let mut reparented = Figure::bare();
    reparented.joints[3].parent = Some(0);
    let renamed = |from: &str, to: &str| Figure::bare().each(|joint| joint.name = joint.name.replace(from, to));
    let (hero, snake) = (Figure::new().file(&[]), Figure::new().each(|joint| joint.name += "coil").file(&[]));
    for (figure, cause) in [
        (reparented, "`head` lies below `chest` in only one of them"),
        (renamed("thigh", "femur"), "one has `femur_r` where the other has `thigh_r`"),
        (Figure::bare().on_all_fours(), "their bones point in different directions"),
    ] {
        let baker = folder(&[("a.glb", &snake), ("hero.glb", &hero), ("walk.glb", &figure.file(&[("Walk", 1)]))]);
        let says = format!("walk.glb: its clips play on no character; the nearest is hero.glb, but {cause}");
        assert_warns_only(&baker.bake().unwrap(), &[&says]);
        assert_eq!(rig_of(&Decoder::bake(baker.set("models.walk.glb.rig", "own")), "Walk"), "walk.glb");
    }
}

#[test]
fn a_character_with_a_scale_of_zero_does_not_stop_the_bake() {
    let (mut hero, clips) = (Figure::new().file(&[]), Figure::bare().file(&[("Walk", 1)]));
    hero.json["nodes"][18]["scale"] = json!([0, 0, 0]);
    let baked = folder(&[("hero.glb", &hero), ("walk.glb", &clips)]).bake().unwrap();
    assert_warns_only(&baked, &["walk.glb: its clips play on no character"]);
}

#[test]
fn a_man_and_a_beast_with_the_same_names_each_get_their_own_clips() {
    let [man, beast] = [Figure::new(), Figure::new().on_all_fours()];
    let [walk, trot] =
        [(&man, "Walk"), (&beast, "Trot")].map(|(it, take)| Figure { meshes: 0, ..it.clone() }.file(&[(take, 1)]));
    let files = [("a.glb", &walk), ("b.glb", &trot), ("beast.glb", &beast.file(&[])), ("man.glb", &man.file(&[]))];
    let baked = folder(&files).bake().unwrap();
    assert_eq!((baked.clips().len(), baked.warnings()), (2, &[][..]));
    assert_eq!(["Walk", "Trot"].map(|clip| rig_of(&Decoder::new(&baked), clip).to_owned()), ["man.glb", "beast.glb"]);
}

#[test]
fn creatures_that_share_only_their_hips_are_not_each_others_garments() {
    let beast = Figure::new().on_all_fours().each(|joint| {
        if joint.parent.is_some() && joint.name != "spine" {
            joint.name.insert_str(0, "wolf");
        }
    });
    let bank =
        Decoder::bake(folder(&[("man.glb", &Figure::new().file(&[])), ("wolf.glb", &beast.file(&[("Trot", 1)]))]));
    assert_eq!(rig_names(&bank), ["man.glb", "wolf.glb"]);
}

#[test]
fn no_character_is_lost_to_another() {
    let (hero, idle) = (Figure::new().file(&[]), Figure::new().file(&[("Idle", 2)]));
    let [rival, child] =
        [Figure { meshes: 2, ..Figure::new() }, Figure::new().with_legs(0.9)].map(|it| it.file(&[("Walk", 1)]));
    for other in [rival, child] {
        let bank = Decoder::bake(folder(&[("hero.glb", &idle), ("other.glb", &other)]));
        assert_eq!(["Idle", "Walk"].map(|clip| rig_of(&bank, clip)), ["hero.glb", "other.glb"]);
    }
    let giant = Figure::new().each(|joint| joint.place *= 3.0).file(&[("Walk", 1)]);
    let bank = Decoder::bake(folder(&[("giant.glb", &giant), ("hero.glb", &hero)]));
    assert_eq!(["Walk", "giant.glb#Walk@hero.glb"].map(|clip| rig_of(&bank, clip)), ["giant.glb", "hero.glb"]);
}

#[test]
fn a_clip_has_its_plain_name_on_the_character_that_it_was_made_for() {
    let [dwarf, hero] = [0.6, 1.0].map(|legs| Figure::new().with_legs(legs).file(&[]));
    let files = [("a.glb", &Figure::bare().file(&[("Walk", 1)])), ("dwarf.glb", &dwarf), ("hero.glb", &hero)];
    let bank = Decoder::bake(folder(&files));
    assert_eq!(["Walk", "a.glb#Walk@dwarf.glb"].map(|clip| rig_of(&bank, clip)), ["hero.glb", "dwarf.glb"]);
}

#[test]
fn a_garment_joins_the_body() {
    let baked = case("modular").bake().unwrap();
    let bank = Decoder::new(&baked);
    assert_eq!((rig_names(&bank), baked.clips().len(), baked.warnings()), (vec!["body.glb"], 1, &[][..]));
    assert_eq!(drawn(&bank), ["body.glb#Body", "shirt.glb#Shirt"]);
}

#[test]
fn garments_join_whatever_their_names_and_wherever_the_clips_are() {
    let (figure, walk) = (Figure::new(), [("Walk", 1)]);
    let clips = Figure::bare().file(&walk);
    for (body_takes, garment_takes, apart) in [(&walk[..], &walk[..], false), (&[], &walk, false), (&[], &[], true)] {
        let coat = figure
            .file_with_skin_on(&["hips", "spine", "chest", "arm_l", "arm_r", "thigh_l", "thigh_r"], garment_takes);
        let (boots, body) = (figure.file_with_skin_on(&["foot_l", "foot_r"], &[]), figure.file(body_takes));
        let files = [("a_boots.glb", &boots), ("b_coat.glb", &coat), ("man.glb", &body), ("walk.glb", &clips)];
        let baked = folder(&files[..3 + usize::from(apart)]).bake().unwrap();
        let bank = Decoder::new(&baked);
        assert_eq!((rig_names(&bank), baked.clips().len()), (vec!["man.glb"], 1));
        assert_eq!(drawn(&bank), ["man.glb#Body", "a_boots.glb#Cloth", "b_coat.glb#Cloth"]);
    }
}

#[test]
fn a_garments_take_is_kept_if_only_its_name_is_the_bodys() {
    let hat = Figure::new().file_with_skin_on(&["head"], &[("Take", 2)]);
    let baked = folder(&[("hat.glb", &hat), ("man.glb", &Figure::new().file(&[("Take", 1)]))]).bake().unwrap();
    assert_eq!((rig_names(&Decoder::new(&baked)), baked.clips().len()), (vec!["man.glb"], 2));
}

#[test]
fn a_suit_from_neck_to_toe_is_a_garment() {
    let figure = Figure::new().with_joint("neck", Some("chest"), [0.0, 1.62, 0.0]);
    let joints = Vec::from_iter(figure.joints.iter().map(|joint| &*joint.name).filter(|name| *name != "head"));
    let bank = Decoder::bake(folder(&[
        ("a.glb", &figure.file_with_skin_on(&joints, &[])),
        ("man.glb", &figure.file(&[("Walk", 1)])),
    ]));
    assert_eq!(drawn(&bank), ["man.glb#Body", "a.glb#Cloth"]);
}

#[test]
fn in_actor_xml_the_mesh_that_is_drawn_owns_the_rig() {
    let files = Mod::new()
        .simple_actor("a", "<mesh>hero.glb</mesh><animations><animation name='walk' file='a.glb'/></animations>")
        .with("art/meshes/hero.glb", Figure::new().with_legs(0.8).file(&[("Idle", 2)]).glb())
        .with("art/animation/a.glb", Figure::new().file(&[("Walk", 1)]).glb());
    let bank = Decoder::bake(files.baker());
    assert_eq!(rig_names(&bank), ["hero.glb"]);
    assert!((bank.joint("Walk", 0.5, "hips").translation.y - 0.8).abs() < 1e-3);
}

#[test]
fn parts_with_no_whole_body_make_one_character() {
    let parts = [&["head"][..], &["spine", "chest", "arm_l", "hand_r"], &["hips", "shin_l", "toe_r"]];
    let [head, torso, legs] = parts.map(|joints| Figure::new().file_with_skin_on(joints, &[]));
    let bank = Decoder::bake(folder(&[("head.glb", &head), ("legs.glb", &legs), ("torso.glb", &torso)]));
    assert_eq!((rig_names(&bank), drawn(&bank).len()), (vec!["legs.glb"], 3));
}
