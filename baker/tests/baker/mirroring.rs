//! Clips with left and right swapped.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::figure::{Figure, TIMES, assert_joints, folder};
use crate::gltf_file::Gltf;
use glam::{DQuat, DVec3, Vec3Swizzles};
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};

const ACROSS: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

fn twin(joint: &str) -> String {
    if joint.ends_with("_l") { joint.replace("_l", "_r") } else { joint.replace("_r", "_l") }
}

fn mirrored(file: &Gltf) -> Baker {
    folder(&[("a.glb", file)]).clip_copy("Walk", "Mirrored", ClipSettings::new().mirror(true))
}

#[test]
fn the_skin_is_reflected_although_the_joints_axes_are_not() {
    let figure = Figure { armature: (DQuat::from_rotation_z(0.7), 0.01), ..Figure::new().with_odd_axes(6) };
    let walk = figure.file(&[("Walk", 1)]);
    let bank = Decoder::bake(mirrored(&walk));
    assert_joints(&bank, "Mirrored", &walk, |source, joint| source(&twin(joint)) * ACROSS);
    for time in TIMES {
        let skin = |clip| bank.vertices(bank.mesh("a.glb#Body"), &bank.pose(bank.clip(clip), time));
        let (plain, mirrored) = (skin("Walk"), skin("Mirrored"));
        for (vertex, found) in mirrored.into_iter().enumerate() {
            let other = figure.joints.iter().position(|joint| joint.name == twin(&figure.joints[vertex / 3].name));
            assert_near(found, plain[other.unwrap() * 3 + vertex % 3] * ACROSS, 2.5e-3);
        }
    }
}

#[test]
fn the_plane_is_the_rigs_own() {
    let walk = Figure::new().each(|joint| joint.place = joint.place.zyx() + DVec3::Z).file(&[("Walk", 1)]);
    let reflect = |place: DVec3| place.with_z(2.0 - place.z);
    assert_joints(&Decoder::bake(mirrored(&walk)), "Mirrored", &walk, |source, joint| reflect(source(&twin(joint))));
}

#[test]
fn mirroring_twice_gives_the_clip_back() {
    let lopsided = Figure::new().with_odd_axes(6).each(|joint| joint.place.y += 0.03 * joint.place.x);
    let walk = lopsided.file(&[("Walk", 1)]);
    let once = Decoder::bake(mirrored(&walk).error_mm(0.2));
    let (mut exported, times) = (lopsided.file(&[]), [0.0, 0.25, 0.5, 1.0]);
    let frames = times.map(|time| once.local(once.clip("Mirrored"), Decoder::phase(once.clip("Mirrored"), time)));
    exported.take("Walk");
    for (joint, name) in once.joint_names(once.rig(once.clip("Walk"))).into_iter().enumerate() {
        let node = lopsided.joints.iter().position(|joint| joint.name == name).unwrap();
        exported.linear(node, "rotation", &times, &frames.each_ref().map(|frame| frame[joint].rotation.to_array()));
        exported.linear(
            node,
            "translation",
            &times,
            &frames.each_ref().map(|frame| frame[joint].translation.to_array()),
        );
    }
    let twice = Decoder::bake(mirrored(&exported).error_mm(0.2));
    for time in TIMES {
        let poses = twice.pose(twice.clip("Mirrored"), time).into_iter().zip(once.pose(once.clip("Walk"), time));
        poses.for_each(|(found, expected)| assert!(found.abs_diff_eq(expected, 5e-3), "{found} is not {expected}"));
    }
}

#[test]
fn a_file_that_rests_in_mid_stride_is_mirrored_by_its_bind_pose() {
    let mut walk = Figure::new().file(&[("Walk", 1)]);
    walk.json["nodes"][7]["rotation"] = DQuat::from_rotation_x(1.0).to_array().into();
    assert_joints(&Decoder::bake(mirrored(&walk)), "Mirrored", &walk, |source, joint| source(&twin(joint)) * ACROSS);
}

#[test]
fn markers_are_kept() {
    let settings = ClipSettings::new().mirror(true).marker(MarkerKind::Event, Position::Phase(0.25));
    let bank = Decoder::bake(Figure::new().file(&[("Walk", 1)]).baker().clip("Walk", settings));
    assert_eq!(bank.clip("Walk").markers.of(bank.tables().markers)[0].phase, 250_000_000);
}

#[test]
fn a_rig_with_no_pairs_or_no_symmetry_is_refused() {
    for (figure, words) in [
        (
            Figure::new().each(|joint| joint.name = joint.name.replace('_', "")),
            "no pair of joints named for left and right",
        ),
        (
            Figure::new().each(|joint| joint.place.x = 0.0),
            "no plane of symmetry, since its left and right joints are in",
        ),
        (
            Figure::new().each(|joint| joint.place.z += joint.place.x.max(0.5)),
            "`hand_l` does not rest opposite `hand_r`",
        ),
    ] {
        assert_says(&mirrored(&figure.file(&[("Walk", 1)])).bake().unwrap_err(), words);
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_rigs_mirror_with_no_further_settings() {
    for (path, take, left, right) in [
        ("gltf/Knight.glb", "1H_Melee_Attack_Chop", "handslot.l", "handslot.r"),
        ("gltf/Fox.glb", "Run", "b_LeftHand_011", "b_RightHand_08"),
        ("fbx/pab_walk.fbx", "walk", "Lefthand", "RightHand"),
        ("bvh/05_20-daz.bvh", "#0", "lFoot", "rFoot"),
    ] {
        let baker = Baker::new().input(crate::samples::folder().join(path)).root_motion(false);
        let bank = Decoder::bake(baker.clip_copy(take, "Mirrored", ClipSettings::new().mirror(true)));
        for time in TIMES {
            let place = |clip, joint| bank.joint(clip, time, joint).translation;
            assert_near(
                place("Mirrored", left),
                place(take, right) * ACROSS,
                2.0 * f64::from(bank.clip(take).error_bound),
            );
        }
    }
}
