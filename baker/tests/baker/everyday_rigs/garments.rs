//! Which skins are garments, and which are characters.

use super::rig_names;
use super::sharing::drawn;
use crate::decoder::Decoder;
use crate::everyday_files::assert_warns_only;
use crate::figure::{Figure, folder};
use crate::gltf_file::Gltf;

/// The figure's file, with skin on all joints but those whose names start with one of `bare`.
fn file_without(figure: &Figure, bare: &[&str], takes: &[(&str, u64)]) -> Gltf {
    let names = figure.joints.iter().map(|joint| &*joint.name);
    let skinned = Vec::from_iter(names.filter(|name| !bare.iter().any(|part| name.starts_with(part))));
    figure.file_with_skin_on(&skinned, takes)
}

#[track_caller]
fn assert_worn(garment: &Gltf) {
    let baked = folder(&[("a.glb", garment), ("man.glb", &Figure::new().file(&[("Walk", 1)]))]).bake().unwrap();
    assert_warns_only(&baked, &[]);
    assert_eq!(drawn(&Decoder::new(&baked)), ["man.glb#Body", "a.glb#Cloth"]);
}

#[test]
fn a_character_with_no_skin_on_his_legs_is_no_garment() {
    for bare in [&["foot", "toe"][..], &["thigh", "shin", "foot", "toe"]] {
        for (own, its) in [(&[("Float", 2)][..], &[("Walk", 1)][..]), (&[], &[])] {
            let (ghost, man) = (file_without(&Figure::new(), bare, own), Figure::new().file(its));
            let baked = folder(&[("ghost.glb", &ghost), ("man.glb", &man)]).bake().unwrap();
            assert_warns_only(&baked, &[]);
            assert_eq!(rig_names(&Decoder::new(&baked)), ["ghost.glb", "man.glb"]);
        }
    }
}

#[test]
fn a_suit_that_leaves_only_the_hands_bare_is_a_garment() {
    let plumed = Figure::new().with_joint("plume", Some("head"), [0.0, 2.0, 0.0]);
    for figure in [Figure::new(), plumed] {
        assert_worn(&file_without(&figure, &["hand"], &[]));
    }
}

#[test]
fn hair_on_joints_of_its_own_is_a_garment() {
    let figure = Figure::new().with_joint("hair", Some("head"), [0.0, 1.7, -0.1]);
    assert_worn(&figure.with_joint("plait", Some("hair"), [0.0, 1.0, -0.2]).file_with_skin_on(&["hair", "plait"], &[]));
}

#[test]
fn a_belt_needs_no_joint_but_the_hips() {
    let mut figure = Figure::new();
    figure.joints.truncate(1);
    assert_worn(&figure.file_with_skin_on(&["hips"], &[]));
}

#[test]
fn a_garment_may_have_slightly_other_bones_and_one_that_does_not_fit_says_so() {
    let shirt = |width: f64| {
        Figure::new().each(|joint| joint.place.x *= width).file_with_skin_on(&["spine", "chest", "arm_l", "arm_r"], &[])
    };
    assert_worn(&shirt(1.02));
    let baker = folder(&[("man.glb", &Figure::new().file(&[("Walk", 1)])), ("shirt.glb", &shirt(1.5))]);
    assert_warns_only(&baker.bake().unwrap(), &["no character wears it; the nearest is man.glb"]);
    assert_warns_only(&baker.set("models.shirt.glb.rig", "own").bake().unwrap(), &[]);
}

#[test]
fn of_many_characters_with_clips_only_copies_of_one_body_share_a_rig() {
    let file = |legs: f64, take: &str| Figure::new().with_legs(legs).file(&[(take, 1)]);
    let files = [file(1.0, "Walk"), file(1.03, "Limp"), file(1.0, "Run"), file(1.03, "Hop")];
    let files = Vec::from_iter(["a.glb", "b.glb", "c.glb", "d.glb"].into_iter().zip(&files));
    assert_eq!(rig_names(&Decoder::bake(folder(&files))), ["a.glb", "b.glb"]);
}

#[test]
fn a_take_that_a_garment_shares_with_its_wearer_gets_the_garments_curves() {
    let mut shirt = Figure::new().file_with_skin_on(&["spine", "chest", "arm_l", "arm_r"], &[("Walk", 1)]);
    let (cloth, billow) = (shirt.json["nodes"].as_array().unwrap().len() - 1, shirt.floats(&[[0.0, 0.0, 0.1]; 12]));
    shirt.json["meshes"][1]["primitives"][0]["targets"] = serde_json::json!([{"POSITION": billow}]);
    shirt.linear(cloth, "weights", &[0.0, 1.0], &[[0.0], [1.0]]);
    let bank = Decoder::bake(folder(&[("man.glb", &Figure::new().file(&[("Walk", 1)])), ("shirt.glb", &shirt)]));
    assert_eq!(
        (bank.tables().find_name("shirt.glb#Walk"), bank.targets("shirt.glb#Cloth")),
        (None, vec![("Cloth#0", 0.0)])
    );
    bank.assert_curve("man.glb#Walk", "Cloth#0", 1e-6, |time| time);
}
