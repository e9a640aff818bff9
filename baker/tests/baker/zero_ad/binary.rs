//! PSA and PMD files.

use super::made_up::{Mod, Pmd, at, drift, psa};
use crate::decoder::{Decoder, assert_near};
use std::f32::consts::FRAC_1_SQRT_2;
use throng_formats::bank::{NONE, PHASE_ONE};
use throng_formats::source::zero_ad::{self, Psa};

fn patched(mut bytes: Vec<u8>, offset: usize, word: [u8; 4]) -> Vec<u8> {
    bytes[offset..offset + 4].copy_from_slice(&word);
    bytes
}

fn read(mesh: &Pmd) -> (zero_ad::Pmd, usize) {
    let mut warnings = Vec::new();
    (zero_ad::Pmd::read("a.pmd", &mesh.bytes(), &mut warnings).unwrap(), warnings.len())
}

#[test]
fn a_clip_lasts_one_frame_time_for_each_frame_and_holds_its_last() {
    let baked = Mod::new()
        .clip("one", psa(&[vec![at(0., 1., 0.); 2]]))
        .animations("<animation name='a' file='idle.dae'/><animation name='b' file='one.dae'/>")
        .bake();
    let [five, one] = [0, 1].map(|place| baked.tables().clips[baked.animations()[place].clip as usize]);
    assert_eq!((baked.name(five.name), five.duration_us, five.hold), ("idle.dae", 200_000, PHASE_ONE / 5 * 4));
    assert_eq!((baked.name(one.name), one.duration_us), ("one.dae", 40_000));
}

#[test]
fn a_cached_file_comes_before_a_plain_one() {
    let animations = "<animation name='a' file='idle.dae'/><animation name='b' file='plain.dae'/>";
    let short = || psa(&[vec![at(0., 1., 0.); 2]]);
    let both = Mod::new().with("art/animation/idle.psa", short()).with("art/animation/plain.psa", short());
    let baked = both.animations(animations).bake();
    let clips = baked.animations().iter().map(|animation| baked.tables().clips[animation.clip as usize]);
    let found: Vec<_> = clips.map(|clip| (baked.name(clip.name), clip.duration_us)).collect();
    assert_eq!(found, [("idle.dae", 200_000), ("plain.dae", 40_000)]);
}

#[test]
fn a_damaged_clip_is_refused_with_its_cause() {
    let huge = u32::MAX.to_le_bytes();
    for (bytes, cause) in [
        (patched(drift(2), 0, *b"PSMD"), "not a PSA"),
        (patched(drift(2), 4, [0; 4]), "version 0"),
        (drift(2)[..100].to_vec(), "cut short"),
        (patched(drift(2), 12, huge), "ends too early"),
        (patched(drift(2), 17, [0; 4]), "a frame lasts 0 ms"),
        (patched(drift(2), 17, 1e6f32.to_le_bytes()), "one hour"),
        (patched(drift(2), 21, [0; 4]), "0 bones"),
        (patched(drift(2), 21, huge), "4294967295 bones"),
        (patched(drift(2), 25, huge), "4294967295 frames"),
        (psa(&[]), "no frames"),
        (patched(drift(2), 29, f32::NAN.to_le_bytes()), "at byte 29: a number is NaN"),
        (psa(&[vec![[0.; 7]]]), "length 0"),
    ] {
        let error = Psa::read("a.psa", &bytes, &mut Vec::new()).unwrap_err().to_string();
        assert!(error.starts_with("a.psa: at byte") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_newer_version_and_a_long_quaternion_are_read_as_meant() {
    let (bytes, mut warnings) = (psa(&[vec![[1., 2., 3., 0., 3., 0., 4.]]]), Vec::new());
    let clip = Psa::read("a.psa", &patched(bytes, 4, [9, 0, 0, 0]), &mut warnings).unwrap();
    assert!(clip.keys[0].transform().rotation.abs_diff_eq(glam::dquat(0., 0.6, 0., 0.8), 1e-12));
    assert!(warnings[0].message.contains("version 9"));
}

#[test]
fn every_version_of_a_mesh_gives_model_space_vertices_and_a_root() {
    // A quarter turn about +Y takes +X to −Z and +Z to +X.
    let bind_pose = vec![[0., 2., 0., 0., FRAC_1_SQRT_2, 0., FRAC_1_SQRT_2]];
    for (version, position, normal, points) in [
        (1, [0., 2., -1.], [1., 0., 0.], &["root"][..]),
        (2, [0., 2., -1.], [1., 0., 0.], &["root", "hand", "root"]),
        (3, [1., 0., 0.], [0., 0., 1.], &["root", "hand"]),
        (4, [1., 0., 0.], [0., 0., 1.], &["root", "hand"]),
    ] {
        let uv_sets = if version == 4 { 3 } else { 1 };
        let (mesh, warnings) = read(&Pmd { version, uv_sets, bind_pose: bind_pose.clone(), ..Pmd::with_bones(1) });
        let near = |found: [f32; 3], expected: [f32; 3]| glam::Vec3::from(found).abs_diff_eq(expected.into(), 1e-6);
        assert!(near(mesh.vertices[1].position, position) && near(mesh.vertices[1].normal, normal), "{mesh:?}");
        assert_eq!(mesh.points.iter().map(|point| &point.name).collect::<Vec<_>>(), points);
        assert_eq!((mesh.vertices[2].uv, &mesh.triangles[..], warnings), ([0.25, 1.], &[[0, 1, 2]][..], 0));
        let second_uvs = Vec::from_iter(mesh.extras.iter().map(|extras| extras.uv1));
        assert_eq!(second_uvs, vec![[0.25, 0.]; if uv_sets > 1 { 3 } else { 0 }]);
    }
}

#[test]
fn weights_end_at_the_first_unused_bone_and_sum_to_one() {
    for (influences, joints, weights, warnings) in [
        (([1, 255, 0, 0], [1., 5., 5., 5.]), [1, 0, 0, 0], [1., 0., 0., 0.], 0),
        (([0, 1, 255, 255], [1., 3., 0., 0.]), [0, 1, 0, 0], [0.25, 0.75, 0., 0.], 1),
        (([255; 4], [0.; 4]), [2, 0, 0, 0], [1., 0., 0., 0.], 1),
    ] {
        let (mesh, warned) = read(&Pmd { influences, ..Pmd::with_bones(2) });
        assert_eq!((mesh.vertices[0].joints, mesh.vertices[0].weights, warned), (joints, weights, warnings));
    }
}

#[test]
fn an_index_out_of_range_refuses_the_mesh() {
    for (mesh, cause) in [
        (Pmd { influences: ([3, 255, 255, 255], [1., 0., 0., 0.]), ..Pmd::with_bones(2) }, "follows bone 3"),
        (Pmd { triangle: [0, 1, 3], ..Pmd::with_bones(2) }, "uses vertex 3"),
        (Pmd { points: vec![("hand", at(0., 0., 0.), 2)], ..Pmd::with_bones(2) }, "hand is on bone 2"),
    ] {
        Mod::new().mesh("body", &mesh).assert_refused(&["body.dae.cached.pmd", cause]);
    }
    let counted = patched(Pmd::with_bones(2).bytes(), 12, [255; 4]);
    Mod::new().with("art/meshes/body.dae.cached.pmd", counted).assert_refused(&["4294967295 vertices"]);
}

#[test]
fn the_first_prop_point_of_a_name_counts() {
    let points = vec![("hand", at(1., 0., 0.), 255), ("Hand", at(2., 0., 0.), 0), ("hand", at(3., 0., 0.), 1)];
    let baked = Mod::new().mesh("body", &Pmd { points, ..Pmd::with_bones(2) }).bake();
    let t = baked.tables();
    let point = |name| t.points[t.find_point(baked.mesh("body.dae"), t.find_name(name).unwrap()).unwrap() as usize];
    assert_eq!([point("hand"), point("Hand")].map(|point| (point.joint, point.offset[3])), [(NONE, 1.), (0, 2.)]);
}

#[test]
fn thirty_frames_at_thirty_hertz_last_a_second_and_the_last_blends_into_the_first() {
    let frames = Vec::from_iter((0..30u8).map(|frame| [1., 2.].map(|y| at(f32::from(frame) / 100., y, 0.)).to_vec()));
    let files = Mod::new().clip("idle", patched(psa(&frames), 17, (1000f32 / 30.).to_le_bytes()));
    let bank = Decoder::bake(files.animations("<animation name='idle' file='idle.dae'/>").baker());
    let clip = bank.clip("idle.dae");
    assert_eq!(clip.duration_us, 1_000_000);
    for (frame, x) in [(28.5, 0.285), (29.0, 0.29), (29.5, 0.145), (30.0, 0.0)] {
        assert_near(bank.pose(clip, frame / 30.0)[0].translation, [x, 1.0, 0.0], 1e-3);
    }
}
