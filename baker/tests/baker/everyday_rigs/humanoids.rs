//! Which joint is which humanoid bone.

use super::{case, rig_names};
use crate::decoder::{Decoder, assert_near, assert_says};
use crate::figure::{Figure, TIMES, assert_joints, folder};
use glam::{DQuat, DVec3};
use throng_baker::Baker;

/// The bones of the figure's joints, in their order.
const BONES: &str = "Hips Spine Chest Head LeftUpperArm LeftLowerArm LeftHand LeftUpperLeg LeftLowerLeg LeftFoot LeftToes \
    RightUpperArm RightLowerArm RightHand RightUpperLeg RightLowerLeg RightFoot RightToes";

fn as_humanoids(baker: Baker) -> Decoder {
    Decoder::bake(baker.set("rigType", "humanoid"))
}

/// The joints that some bones have in the first rig. `-` is none.
fn joints_of(bank: &Decoder, bones: &str) -> String {
    let (tables, names) = (bank.tables(), bank.joint_names(&bank.tables().rigs[0]));
    let find = |name: &str| tables.bones.iter().find(|bone| bone.rig == 0 && tables.name(bone.name) == name);
    Vec::from_iter(bones.split_whitespace().map(|bone| find(bone).map_or("-", |bone| names[bone.joint as usize])))
        .join(" ")
}

#[track_caller]
fn assert_maps(figure: &Figure) {
    let expected = Vec::from_iter(figure.joints[..18].iter().map(|joint| &*joint.name)).join(" ");
    assert_eq!(joints_of(&as_humanoids(figure.file(&[("Walk", 1)]).baker()), BONES), expected);
}

fn nameless(mut figure: Figure) -> Figure {
    figure
        .joints
        .iter_mut()
        .enumerate()
        .for_each(|(index, joint)| joint.name = format!("Bone.{:03}", 97 * index % 101));
    figure
}

#[test]
fn rigifys_loose_limbs_are_found() {
    assert_eq!(
        joints_of(
            &as_humanoids(case("rigify")),
            "Hips Spine Neck Head LeftShoulder LeftUpperArm RightUpperLeg RightToes"
        ),
        "DEF-spine DEF-spine.001 DEF-spine.004 DEF-spine.006 DEF-shoulder.L DEF-upper_arm.L DEF-thigh.R DEF-toe.R"
    );
}

#[test]
fn a_number_after_each_name_does_not_matter() {
    assert_eq!(
        joints_of(&as_humanoids(case("humanoid-names")), "Hips Chest Neck LeftShoulder RightLowerLeg"),
        "mixamorig:Hips_01 mixamorig:Spine1_03 mixamorig:Neck_04 mixamorig:LeftShoulder_06 mixamorig:RightLeg_19"
    );
}

#[test]
fn a_bone_needs_no_keys() {
    let bank = as_humanoids(case("unkeyed-bones"));
    assert_eq!(rig_names(&bank), ["hero.glb"]);
    let place = |joint| bank.joint("Wave", 0.0, joint).translation;
    assert_near((place("RightHand") - place("RightArm")).normalize(), DVec3::NEG_X, 0.01);

    let mut clips = Figure::bare().file(&[]);
    clips.take("Nod").linear(3, "rotation", &[0.0], &[DQuat::from_rotation_x(0.3).to_array()]);
    assert_eq!(joints_of(&as_humanoids(clips.baker()), "Hips Head LeftHand"), "hips head hand_l");
}

#[test]
fn unknown_names_are_found_by_shape() {
    let arms_down = |figure: Figure| {
        figure.each(|joint| {
            let reach = (joint.place.x.abs() - 0.2).max(0.0);
            joint.place -= DVec3::new(0.95 * joint.place.x.signum(), 1.0, 0.0) * reach;
        })
    };
    let mut adorned = Figure::new().with_joint("tail", Some("hips"), [0.0, 0.9, -0.2]);
    adorned = adorned.with_joint("tail2", Some("tail"), [0.0, 0.4, -0.4]).with_joint(
        "tail3",
        Some("tail2"),
        [0.0, 0.0, -0.6],
    );
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        adorned = adorned.with_joint(&format!("eye_{side}"), Some("head"), [0.03 * x, 1.8, 0.1]);
        adorned = adorned.with_joint(&format!("finger_{side}"), Some(&format!("hand_{side}")), [0.9 * x, 1.5, 0.0]);
    }
    for figure in [
        Figure::new(),
        Figure::bare().with_odd_axes(4),
        Figure::new().with_loose_limbs(),
        Figure::new().each(|joint| joint.place = DQuat::from_rotation_y(3.0) * joint.place * 100.0),
        arms_down(Figure::new().with_legs(0.5)),
        adorned.with_joint("sword", Some("hand_r"), [-0.8, 1.5, 0.9]),
    ] {
        assert_maps(&nameless(figure));
    }
}

#[test]
fn twist_joints_are_passed_over() {
    let mut figure = Figure::new();
    for lower in [5, 6, 8, 9, 12, 13, 15, 16] {
        let upper = figure.joints[figure.joints[lower].parent.unwrap()].clone();
        let middle = upper.place.midpoint(figure.joints[lower].place);
        figure = figure.with_joint(&format!("twist{lower}"), Some(&upper.name), middle.to_array());
        figure.joints[lower].parent = Some(figure.joints.len() - 1);
    }
    assert_maps(&nameless(figure));
}

#[test]
fn control_joints_and_a_loose_face_are_passed_over() {
    let body = Figure::new().with_loose_limbs().with_joint("brow", None, [0.0, 1.8, 0.1]);
    let mut figure = body.clone();
    for (side, x) in [("l", 0.1), ("r", -0.1)] {
        figure = figure.with_joint(&format!("ik0{side}"), None, [x, 1.0, 0.0]);
        for (link, y) in [(1, 0.5), (2, 0.0)] {
            figure = figure.with_joint(&format!("ik{link}{side}"), Some(&format!("ik{}{side}", link - 1)), [x, y, 0.0]);
        }
    }
    let figure = nameless(figure);
    let skinned = Vec::from_iter(figure.joints[..body.joints.len()].iter().map(|joint| &*joint.name));
    let bank = as_humanoids(figure.file_with_skin_on(&skinned, &[]).baker());
    assert_eq!(joints_of(&bank, BONES), skinned[..18].join(" "));
}

#[test]
#[ignore = "needs the sample clips"]
fn real_captures_have_the_same_limbs_without_their_names() {
    let bones = "Hips Head LeftUpperArm LeftHand RightLowerArm LeftUpperLeg RightLowerLeg RightFoot";
    let disguise = |line: &str| match line.trim().split_once(' ') {
        Some((kind @ ("ROOT" | "JOINT"), name)) => format!("{kind} x{}\n", name.to_lowercase()),
        _ => format!("{line}\n"),
    };
    for file in ["05_20-mb.bvh", "05_20-daz.bvh"] {
        let text = std::fs::read_to_string(crate::samples::folder().join("bvh").join(file)).unwrap();
        let [named, nameless] = [text.clone(), text.lines().map(disguise).collect()]
            .map(|text| as_humanoids(Baker::new().input_files("", [(file, text)]).error_mm(50.0)));
        let expected =
            Vec::from_iter(joints_of(&named, bones).split(' ').map(|joint| format!("x{}", joint.to_lowercase())));
        assert_eq!(joints_of(&nameless, bones), expected.join(" "));
    }
}

#[test]
fn shape_overrules_names_that_make_no_body() {
    assert_maps(
        &Figure::new().each(|joint| joint.name = joint.name.replace("forearm", "wrist").replace("hand", "paw")),
    );
}

#[test]
fn a_beast_is_no_humanoid() {
    let refusal =
        nameless(Figure::new().on_all_fours()).file(&[]).baker().set("rigType", "humanoid").bake().unwrap_err();
    assert_says(&refusal, "a.glb: it is no humanoid, since no joint is found for Hips");
}

#[test]
fn loose_limbs_and_what_lies_on_the_body_follow_a_retargeted_clip() {
    let walk = Figure::bare().file(&[("Walk", 1)]);
    let bake =
        |hero: Figure| as_humanoids(folder(&[("a.glb", &walk), ("hero.glb", &hero.file(&[]))]).set("rig", "hero.glb"));
    assert_joints(&bake(Figure::new().with_loose_limbs()), "Walk", &walk, |source, joint| source(joint));
    let bank = bake(Figure::new().with_loose_limbs().with_joint("badge", None, [0.0, 1.42, 0.1]));
    for time in TIMES {
        let on_the_chest = bank.joint("Walk", time, "chest").transform_point3(DVec3::new(0.0, 0.02, 0.1));
        assert_near(bank.joint("Walk", time, "badge").translation, on_the_chest, 0.01);
    }
}

#[test]
fn wings_are_not_taken_for_arms() {
    let winged = |bone: f64| {
        let mut figure = Figure::new();
        for side in [1.0, -1.0] {
            let mut parent = "chest".to_owned();
            for link in 0..3 {
                let name = format!("wing{side}{link}");
                figure = figure.with_joint(&name, Some(&parent), [side * (0.1 + bone * f64::from(link)), 1.45, -0.15]);
                parent = name;
            }
        }
        nameless(figure)
    };
    assert_maps(&winged(0.6));

    let figure = winged(0.36);
    let baker = figure.file(&[]).baker().set("rigType", "humanoid");
    let refusal = baker.bake().unwrap_err();
    assert_says(&refusal, "could be an upper arm");
    assert_says(&refusal, "boneMap");
    let bank = Decoder::bake(baker.set("boneMap.LeftUpperArm", &*figure.joints[4].name));
    assert_eq!(joints_of(&bank, "RightHand"), figure.joints[13].name);
}
