//! Archives that the tests write.

use super::writer::{Keys, Writer};
use crate::decoder::{Decoder, assert_near, assert_says};
use glam::{DQuat, DVec3};
use throng_baker::{BakeError, Baked, Baker};
use throng_formats::bank::Clip;
use throng_formats::source::ozz::{Archive, assemble};
use throng_formats::source::scene::{Scene, Transform};

const HAND: Transform = Transform { translation: DVec3::X, ..Transform::IDENTITY };

fn still(at: Transform) -> Keys {
    vec![(0.0, at), (1.0, at)]
}

fn turned(rotation: DQuat) -> Transform {
    Transform { rotation, ..Transform::IDENTITY }
}

fn arm(big_endian: bool, hand: &str) -> Vec<u8> {
    Writer::new(big_endian).skeleton(&[("shoulder", -1, Transform::IDENTITY), (hand, 0, HAND)])
}

/// The shoulder turns by 120° about z in the first of 2 seconds, and then moves and grows.
fn wave(big_endian: bool) -> Vec<u8> {
    let up = turned(DQuat::from_rotation_z(120f64.to_radians()));
    let end = Transform { translation: DVec3::new(0.5, -0.25, 3.0), scale: DVec3::splat(2.0), ..up };
    Writer::new(big_endian).animation(2.0, &[vec![(0.0, Transform::IDENTITY), (0.5, up), (1.0, end)], still(HAND)])
}

/// It holds its second position until the end.
fn motion(big_endian: bool) -> Vec<u8> {
    let positions = [(0.0, [0.0; 3]), (0.5, [0.0, 0.0, 4.0]), (1.0, [0.0, 0.0, 9.0])];
    let rotations = [(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 1.0, 0.0, 0.0])];
    Writer::new(big_endian).track(&positions, 0b010).track(&rotations, 0).bytes
}

fn bake(files: &[(&str, Vec<u8>)]) -> Result<Baked, BakeError> {
    Baker::new().root_motion(false).input_files("", files.to_vec()).bake()
}

fn scene(files: &[(&str, Vec<u8>)]) -> Scene {
    let archives = files.iter().map(|(path, bytes)| Archive::read(path, path, bytes).unwrap());
    assemble(archives.collect()).unwrap().remove(0).1
}

#[test]
fn rotations_follow_a_normalised_lerp_in_either_byte_order() {
    for big_endian in [false, true] {
        let bank =
            Decoder::new(&bake(&[("arm.ozz", arm(big_endian, "hand")), ("wave.ozz", wave(big_endian))]).unwrap());
        let (sin, cos) = 60f64.to_radians().sin_cos();
        // A quarter of the way this is 27.8°, where an even pace would give 30°.
        let angle = 2.0 * (0.25 * sin).atan2(0.75 + 0.25 * cos);
        assert_near(bank.joint("wave.ozz#wave", 0.25, "hand").translation, [angle.cos(), angle.sin(), 0.0], 1e-3);
        assert_near(bank.joint("wave", 1.5, "hand").translation, [0.25 - 1.5 * cos, 1.5 * sin - 0.125, 1.5], 1e-3);
    }
}

#[test]
fn a_rotation_is_unpacked_whichever_component_is_largest() {
    let rotations: Vec<DQuat> = (0..8)
        .map(|case| {
            let mut components = [0.1, -0.2, 0.3, 0.4];
            components[case / 2] = if case % 2 == 0 { 0.9 } else { -0.9 };
            DQuat::from_array(components).normalize()
        })
        .collect();
    let joints: Vec<_> = rotations.iter().map(|&rotation| ("", -1, turned(rotation))).collect();
    let keys: Vec<_> = joints.iter().map(|joint| still(joint.2)).collect();
    let scene =
        scene(&[("s.ozz", Writer::new(false).skeleton(&joints)), ("a.ozz", Writer::new(false).animation(1.0, &keys))]);
    for (joint, expected) in rotations.into_iter().enumerate() {
        assert_eq!(scene.nodes[joint].name, format!("#{joint}"));
        assert!(scene.nodes[joint].rest.rotation.abs_diff_eq(expected, 1e-7));
        assert!(scene.takes[0].tracks[joint].sample(&HAND, 0.5).rotation.abs_diff_eq(expected, 5e-5));
    }
}

#[test]
fn keys_keep_their_times_on_either_side_of_256() {
    for last in [254, 255] {
        let at = |key: u32| Transform { translation: DVec3::Y * f64::from(key), ..HAND };
        let keys = (0..=last).map(|key| (f64::from(key) / f64::from(last), at(key))).collect();
        let animation = Writer::new(true).animation(last.into(), &[keys, still(HAND)]);
        let scene = scene(&[("arm.ozz", arm(false, "hand")), ("rise.ozz", animation)]);
        assert_near(scene.pose(Some((&scene.takes[0], 200.5)))[1].translation, [1.0, 200.5, 0.0], 1e-3);
    }
}

#[test]
fn a_palette_keeps_the_order_of_a_skeleton_that_is_not_depth_first() {
    let joints = [("root", -1, HAND), ("left", 0, HAND), ("right", 0, HAND), ("toe", 1, HAND), ("prop", -1, HAND)];
    let bank = Decoder::new(&bake(&[("s.ozz", Writer::new(false).skeleton(&joints))]).unwrap());
    assert_eq!(bank.palette_names(bank.mesh("s.ozz##rest")), joints.map(|joint| joint.0));
}

#[test]
fn files_in_any_order_give_the_bank_of_their_folder() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("wave.OZZ", wave(false)), ("arm.ozz", arm(false, "hand")), ("again.ozz", wave(true))];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let whole = Baker::new().input(folder.path()).bake().unwrap();
    assert_eq!((Decoder::new(&whole).tables().rigs.len(), whole.clips().len()), (1, 2));
    for order in [[0, 1, 2], [2, 0, 1], [1, 0, 2]] {
        let baker = order.iter().fold(Baker::new(), |baker, &at| baker.input(folder.path().join(files[at].0)));
        assert!(baker.bake().unwrap().bytes() == whole.bytes());
    }
}

#[test]
fn an_animation_goes_to_the_nearest_skeleton_that_fits() {
    let tiny = Writer::new(false).skeleton(&[("only", -1, HAND)]);
    let mut files = vec![("a/clips/wave.ozz", wave(false)), ("a/clips/tiny.ozz", tiny)];
    assert_says(&bake(&files).unwrap_err(), "it moves 2 joints, and no ozz skeleton among the inputs has that many");
    for path in ["b/s.ozz", "s.ozz", "a/rigs/s.ozz", "a/s.ozz", "a/clips/rigs/s.ozz", "a/clips/s.ozz"] {
        files.push((path, arm(false, path)));
        let bank = Decoder::new(&bake(&files).unwrap());
        assert_eq!(bank.joint_names(bank.rig(bank.clip("wave"))), ["shoulder", path]);
    }
    files.push(("a/clips/same.ozz", arm(true, "a/clips/s.ozz")));
    assert_eq!(bake(&files).unwrap().clips().len(), 1);
    files.push(("a/clips/t.ozz", arm(false, "claw")));
    assert_says(&bake(&files).unwrap_err(), "its skeleton could be a/clips/s.ozz or a/clips/t.ozz; put it");
}

#[test]
fn nearness_does_not_depend_on_how_a_path_is_spelled() {
    let files = [("a/wave.ozz", wave(false)), ("a/../b/s.ozz", arm(false, "far")), ("./s.ozz", arm(false, "near"))];
    let archives = files.iter().map(|(path, bytes)| Archive::read(path, path, bytes).unwrap());
    let (_, moved) = assemble(archives.collect()).unwrap().into_iter().find(|(_, rig)| rig.takes.len() == 1).unwrap();
    assert_eq!(moved.nodes[1].name, "near");
}

#[test]
fn an_additive_clip_holds_the_differences_that_ozz_applies() {
    let rest = Transform { translation: DVec3::Y, rotation: DQuat::from_rotation_x(1.0), scale: DVec3::splat(2.0) };
    let delta = Transform { translation: DVec3::Z, rotation: DQuat::from_rotation_y(0.5), scale: DVec3::splat(1.25) };
    let skeleton = Writer::new(false).skeleton(&[("shoulder", -1, rest), ("hand", 0, HAND)]);
    let animation = Writer::new(false).animation(1.0, &[still(delta), still(Transform::IDENTITY)]);
    let bank = Decoder::new(&bake(&[("arm.ozz", skeleton), ("Nod_Additive.ozz", animation)]).unwrap());
    let clip = bank.clip("Nod_Additive");
    assert_ne!(clip.flags & Clip::ADDITIVE, 0);
    let keys = bank.local(clip, 0);
    assert!(keys[0].rotation.abs_diff_eq(delta.rotation, 1e-4));
    assert_near(keys[0].translation, DVec3::Z, 1e-6);
    assert_near(keys[0].scale, [2.0 * 1.25 - 2.0; 3], 1e-6);
    assert_near(keys[1].translation + keys[1].scale, DVec3::ZERO, 1e-6);
}

#[test]
fn a_motion_track_joins_its_clip_and_leaves_the_pose_alone() {
    let files = [("arm.ozz", arm(false, "hand")), ("go.ozz", wave(false)), ("go_no_motion.ozz", wave(false))];
    let scene = scene(&[&files[..], &[("go_motion_track.ozz", motion(true))]].concat());
    let [plain, parted] = &scene.takes[..] else { panic!("two takes") };
    assert_eq!((&plain.root_motion, &plain.tracks, scene.warnings.len()), (&None, &parted.tracks, 0));
    let at = |time| parted.root_motion.as_ref().unwrap().sample(&Transform::IDENTITY, time);
    assert_eq!([0.5, 1.9, 2.0].map(|time| at(time).translation.z), [2.0, 4.0, 9.0]);
    assert_near(at(1.0).rotation * DVec3::Z, DVec3::X, 1e-12);
}

#[test]
fn a_motion_track_joins_the_clip_of_its_own_name_unless_that_still_travels() {
    let away = Transform { translation: DVec3::Z * 9.0, ..Transform::IDENTITY };
    let travelling = Writer::new(false).animation(2.0, &[vec![(0.0, Transform::IDENTITY), (1.0, away)], still(HAND)]);
    for (clip, has_track) in [(wave(false), true), (travelling, false)] {
        let files = [("arm.ozz", arm(false, "hand")), ("Go.ozz", clip), ("go_motion_track.ozz", motion(false))];
        assert_eq!(scene(&files).takes[0].root_motion.is_some(), has_track);
        let bank = Decoder::bake(Baker::new().input_files("", files));
        assert_near(crate::everyday_rigs::root_motion(&bank, "Go").unwrap().0, [0.0, 0.0, 9.0], 0.01);
    }
}

#[test]
fn what_gives_no_clip_is_a_warning_beside_a_skeleton_and_an_error_alone() {
    for (bytes, words) in [
        (motion(false), "it belongs to no clip"),
        (Writer::new(false).track::<3>(&[], 0).bytes, "it holds an `ozz-float3_track`"),
        (Writer::new(false).object("ozz-raw_animation", 3).bytes, "it holds an `ozz-raw_animation`"),
    ] {
        let files = [("odd.ozz", bytes), ("arm.ozz", arm(false, "hand"))];
        assert_says(&bake(&files).unwrap().warnings()[0], words);
        assert_says(&bake(&files[..1]).unwrap_err(), words);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_its_cause() {
    let with = |mut bytes: Vec<u8>, at: usize, new: &[u8]| {
        bytes[at..][..new.len()].copy_from_slice(new);
        bytes
    };
    for (bytes, words) in [
        (b"glTF\x02\0\0\0".to_vec(), "bad.ozz: it is not an ozz archive"),
        (with(wave(false), 15, &[6]), "at byte 15: animation version 6 is not read; export it with"),
        (with(wave(false), 19, &f32::NAN.to_le_bytes()), "a number is NaN"),
        (with(wave(false), 19, &(-1f32).to_le_bytes()), "it lasts -1.000000 s"),
        (with(wave(false), 23, &[0xff; 4]), "it has 4294967295 joints"),
        (with(wave(false), 35, &[0xff; 4]), "4294967295 bytes should follow"),
        (with(wave(false), 35, &[7]), "it has 7 keys, too few"),
        (Writer::new(false).skeleton(&[("own", 0, HAND)]), "the parent of joint 0 is 0"),
        (Writer::new(false).skeleton(&[("flat", -1, turned(DQuat::from_array([0.0; 4])))]), "of length 0"),
        ([wave(false), vec![0; 3]].concat(), "3 more bytes follow its end"),
    ] {
        assert_says(&bake(&[("bad.ozz", bytes)]).unwrap_err(), words);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for bytes in [arm(false, "hand"), wave(true), motion(false)] {
        for length in 0..bytes.len() {
            assert!(
                bake(&[("cut.ozz", bytes[..length].to_vec())]).is_err_and(|error| !error.message().contains("among"))
            );
        }
    }
}

#[test]
fn a_mutated_file_gives_an_error_or_a_sound_bank() {
    let files = [("s.ozz", arm(false, "hand")), ("a_no_motion.ozz", wave(false)), ("a_motion_track.ozz", motion(true))];
    let mut state = 7u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let mut refused = 0;
    for _ in 0..600 {
        let mut files = files.clone();
        let bytes = &mut files[random(3)].1;
        for _ in 0..=random(3) {
            let at = random(bytes.len());
            bytes[at] = [0, 0xff, 0x7f, random(256) as u8][random(4)];
        }
        match bake(&files) {
            Ok(baked) => assert!(baked.clips().iter().all(|clip| clip.error.is_finite())),
            Err(_) => refused += 1,
        }
    }
    assert!((100..500).contains(&refused), "{refused}");
}

#[test]
fn a_hash_in_a_path_does_not_start_the_takes_name() {
    let files = [("set #2/arm.ozz", arm(false, "hand")), ("set #2/wave.ozz", wave(false))];
    let bank = Decoder::new(&bake(&files).unwrap());
    assert_eq!(bank.tables().name(bank.clip("set #2/wave.ozz#wave").take), "wave");
}

/// A float track called `Hips` that rises to `peak`, holds that, and jumps to −1 at the end.
fn grasp(big_endian: bool, peak: f64) -> Vec<u8> {
    Writer::new(big_endian).track(&[(0.0, [0.0]), (0.25, [peak]), (1.0, [-1.0])], 0b010).bytes
}

#[test]
fn a_float_track_is_a_curve_of_the_animation_whose_name_it_starts_with() {
    for big_endian in [false, true] {
        let files = [
            ("arm.ozz", arm(big_endian, "hand")),
            ("robot_animation.ozz", wave(big_endian)),
            ("robot_fast.ozz", wave(big_endian)),
            ("idle.ozz", wave(big_endian)),
            ("robot_track_grasp.ozz", grasp(big_endian, 1.0)),
            ("robot_fast_grasp.ozz", grasp(big_endian, 3.0)),
        ];
        let bank = Decoder::new(&bake(&files).unwrap());
        for (clip, peak) in [("robot_animation", 1.0), ("robot_fast", 3.0)] {
            bank.assert_curve(
                clip,
                "Hips",
                1e-6,
                |time| if time < 2.0 { peak * f64::min(2.0 * time, 1.0) } else { -1.0 },
            );
        }
        assert_eq!(bank.curves("idle"), []);
    }
}

#[test]
fn a_float_track_of_another_name_goes_to_a_lone_animation_and_otherwise_warns() {
    let files = [
        ("arm.ozz", arm(false, "hand")),
        ("Hips.ozz", grasp(false, 1.0)),
        ("a.ozz", wave(false)),
        ("b.ozz", wave(false)),
    ];
    assert_eq!(Decoder::new(&bake(&files[..3]).unwrap()).curve("a", "Hips", 1.0), 1.0);
    assert_says(&bake(&files).unwrap().warnings()[0], "Hips.ozz: it belongs to no clip");
    let whole = grasp(false, 1.0);
    assert!((0..whole.len()).all(|length| Archive::read("a.ozz", "a.ozz", &whole[..length]).is_err()));
}
