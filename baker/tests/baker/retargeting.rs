//! One humanoid's clips on another.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::figure::{Figure, TIMES, assert_joints, assert_same_skin, folder, rig_of};
use crate::gltf_file::Gltf;
use glam::{DQuat, DVec3};
use throng_baker::{Baker, ClipSettings, ModelFileSettings, RigChoice, RigType};
use throng_formats::source::{Files, scene::Scene};

fn retargeting(source: &Gltf, target: &Figure) -> Baker {
    let settings = ModelFileSettings::new().rig_type(RigType::Humanoid).rig(RigChoice::Of(vec!["hero.glb".into()]));
    folder(&[("a.glb", source), ("hero.glb", &target.file(&[]))]).model_file("*", settings)
}

/// With the arms lowered, shorter legs and other joint axes.
fn stocky() -> Figure {
    Figure::new().with_odd_axes(9).each(|joint| {
        let DVec3 { x, y, z } = joint.place;
        joint.place = DVec3::new(x, y.min(1.0) * 0.6 + (y - 1.0).max(0.0) - (x.abs() - 0.2).max(0.0), z);
    })
}

#[test]
fn a_rig_onto_itself_gives_its_own_clip() {
    let figure = Figure::new().with_odd_axes(4);
    let walk = figure.file(&[("Walk", 1)]);
    let (bank, own) = (Decoder::bake(retargeting(&walk, &figure)), Decoder::bake(folder(&[("hero.glb", &walk)])));
    assert_eq!(rig_of(&bank, "Walk"), "hero.glb");
    assert_joints(&bank, "Walk", &walk, |source, joint| source(joint));
    assert_same_skin([&bank, &own].map(|bank| (bank, "Walk", "hero.glb#Body")));
}

#[test]
fn a_copy_of_twice_the_size_turns_alike_and_travels_twice_as_far() {
    let (walk, giant) = (Figure::bare().file(&[("Walk", 1)]), Figure::new().each(|joint| joint.place *= 2.0));
    assert_joints(&Decoder::bake(retargeting(&walk, &giant)), "Walk", &walk, |source, joint| 2.0 * source(joint));
    let bank = Decoder::bake(retargeting(&walk, &giant).root_motion(true));
    let end = bank.tables().root_keys.last().unwrap().translation;
    assert!((end[2] - 3.0).abs() < 0.01, "{end:?}");
}

#[test]
fn limbs_point_as_the_sources_do_whatever_the_rest_pose_and_the_facing() {
    let walk = Figure::bare().with_odd_axes(2).file(&[("Walk", 1)]);
    let (scene, turn) = (walk.scene(), DQuat::from_rotation_y(2.2));
    let bank = Decoder::bake(retargeting(&walk, &stocky().each(|joint| joint.place = turn * joint.place)));
    for time in TIMES {
        let pose = scene.pose(Some((&scene.takes[0], time)));
        let source = |name: &str| pose[scene.nodes.iter().position(|node| node.name == name).unwrap()].translation;
        let baked = |name: &str| bank.joint("Walk", time, name).translation;
        for limb in [["arm", "forearm"], ["forearm", "hand"], ["thigh", "shin"], ["shin", "foot"]] {
            for [from, to] in ["l", "r"].map(|side| limb.map(|joint| format!("{joint}_{side}"))) {
                assert_near(
                    (baked(&to) - baked(&from)).normalize(),
                    turn * (source(&to) - source(&from)).normalize(),
                    0.01,
                );
            }
        }
        assert_near(baked("hips"), turn * source("hips") * 0.6, 1e-3);
    }
}

#[test]
fn a_source_that_rests_in_mid_stride_goes_straight_and_lands_flat() {
    let mut stride = Figure::new().file(&[]);
    stride.take("Stand");
    for (node, turn) in [(0, DQuat::from_rotation_y(0.15)), (8, DQuat::from_rotation_x(0.9))] {
        stride.json["nodes"][node]["rotation"] = turn.to_array().into();
        stride.linear(node, "rotation", &[0.0], &[DQuat::IDENTITY.to_array()]);
    }
    stride.linear(0, "translation", &[0.0], &[[0.0, 1.0, 5.0]]);
    let bank = Decoder::bake(retargeting(&stride, &Figure::new()));
    let place = |joint| bank.joint("Stand", 0.0, joint).translation;
    assert_near(place("hips"), [0.0, 1.0, 5.0], 1e-3);
    assert!((place("toe_l").y - place("foot_l").y + 0.1).abs() < 0.01, "{}", place("toe_l") - place("foot_l"));
}

#[test]
fn a_source_whose_hips_rest_at_the_origin_is_measured_from_its_toes() {
    let mut capture = Figure::bare().each(|joint| joint.place = (joint.place - DVec3::Y) * 17.0).file(&[]);
    capture.push("skins", serde_json::json!({"joints": Vec::from_iter(0..18)}));
    capture.take("Stand").linear(0, "translation", &[0.0], &[[0.0, 17.0, 34.0]]);
    let bank = Decoder::bake(retargeting(&capture, &stocky()));
    assert_near(bank.joint("Stand", 0.0, "hips").translation, [0.0, 0.6, 1.2], 1e-3);
}

#[test]
fn a_humanoids_crouch_stays_in_the_pose_because_its_feet_give_the_height() {
    let mut crouch = Figure::new().file(&[]);
    crouch.take("Crouch").linear(0, "translation", &[0.0, 1.0], &[[0.0, 1.0, 0.0], [0.0, 0.8, 0.0]]);
    for thigh in [7, 14] {
        let x = if thigh == 7 { 0.1 } else { -0.1 };
        crouch.linear(thigh, "translation", &[0.0, 1.0], &[[x, -0.05, 0.0], [x, 0.15, 0.0]]);
    }
    for (rig_type, height) in [("humanoid", 0.8), ("generic", 1.0)] {
        let baker = crouch
            .baker()
            .root_motion(true)
            .clip("Crouch", ClipSettings::new().root_height(true))
            .set("rigType", rig_type);
        assert_near(Decoder::bake(baker).joint("Crouch", 1.0, "hips").translation, [0.0, height, 0.0], 1e-3);
    }
}

#[test]
fn clips_without_a_body_find_the_humanoid_that_has_one() {
    let paws = Figure::bare().each(|joint| joint.name = joint.name.replace("hand", "paw")).file(&[("Walk", 1)]);
    let baker = folder(&[("a.glb", &paws), ("hero.glb", &stocky().file(&[]))]).set("rigType", "2");
    assert_eq!(rig_of(&Decoder::bake(baker.clone()), "Walk"), "hero.glb");
    let baker = baker.set("boneMap.LeftHand", "paw_l").set("bone_map.right_hand", "paw_r");
    assert_eq!(rig_of(&Decoder::bake(baker.clone()), "Walk"), "hero.glb");
    assert_says(&baker.clone().set("boneMap.Neck", "chets").bake().unwrap_err(), "the nearest is `chest`");
    assert_says(&baker.set("models.a.glb.up", "z").bake().unwrap_err(), "a.glb does not stand upright at rest");
}

#[test]
#[ignore = "needs the sample clips"]
fn real_captures_and_walks_point_the_knights_limbs_as_their_own() {
    let knight = ["upperarm.%", "lowerarm.%", "wrist.%", "upperleg.%", "lowerleg.%", "foot.%"];
    let usual = ["%Arm", "%ForeArm", "%Hand", "%UpLeg", "%Leg", "%Foot"];
    let sources = [
        ("bvh/05_20-mb.bvh", usual, ["Left", "Right"]),
        ("bvh/05_20-daz.bvh", ["%Shldr", "%ForeArm", "%Hand", "%Thigh", "%Shin", "%Foot"], ["l", "r"]),
        ("fbx/pab_walk.fbx", usual, ["Left", "Right"]),
    ];
    let art = crate::samples::folder();
    let baker = sources.iter().fold(Baker::new(), |baker, (path, ..)| baker.input(art.join(path)));
    let baker = baker.input(art.join("gltf/Knight.glb")).root_motion(false).set("rigType", "humanoid");
    let bank = Decoder::bake(baker.set("rig", "Knight.glb"));
    for (path, joints, sides) in sources {
        let scene = Scene::read(&Files::folder(&art).unwrap(), path).unwrap();
        let (take, clip) = (&scene.takes[0], format!("{}#{}", &path[4..], scene.takes[0].name));
        let node = |joint: usize, side: usize| {
            let name = joints[joint].replace('%', sides[side]);
            scene.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(&name)).unwrap()
        };
        for time in (0..=40).map(|step| take.duration * f64::from(step) / 40.0) {
            let pose = scene.pose(Some((take, time)));
            for (side, from) in [0, 1].into_iter().flat_map(|side| [0, 1, 3, 4].map(|from| (side, from))) {
                let baked = |at: usize| bank.joint(&clip, time, &knight[at].replace('%', ["l", "r"][side])).translation;
                let source = pose[node(from + 1, side)].translation - pose[node(from, side)].translation;
                assert_near((baked(from + 1) - baked(from)).normalize(), source.normalize(), 0.012);
            }
        }
    }
}
