//! What a baked clip gives on keys and between them.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, turn};
use glam::DVec3;
use serde_json::json;
use throng_formats::bank::{Clip, NONE, PHASE_ONE};

const MM: f64 = 1e-3;

/// Where the arm's tip is when it is turned about Z at its base.
fn tip(degrees: f64) -> DVec3 {
    2.0 * DVec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0)
}

fn at(bank: &Decoder, time: f64, joint: &str) -> DVec3 {
    bank.joint("t", time, joint).translation
}

#[test]
fn a_sign_flip_between_keys_takes_the_short_way() {
    let keys = [turn(DVec3::Z, 0.0), turn(DVec3::Z, 20.0).map(|number| -number)];
    let bank = Gltf::arm().take("t").linear(0, "rotation", &[0.0, 1.0], &keys).bake();
    assert_near(at(&bank, 0.5, "c"), tip(10.0), MM);
}

#[test]
fn wide_keys_turn_at_an_even_pace() {
    let bank =
        Gltf::arm().take("t").linear(0, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 90.0)]).bake();
    for step in 0..=100 {
        assert_near(at(&bank, f64::from(step) / 100.0, "c"), tip(0.9 * f64::from(step)), MM);
    }
}

#[test]
fn whole_turns_keep_neighbouring_frames_in_one_hemisphere() {
    let keys: Vec<_> = (0..7).map(|key| turn(DVec3::Z, f64::from(key % 3) * 120.0)).collect();
    let bank = Gltf::arm().take("t").linear(0, "rotation", &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &keys).bake();
    for step in 0..=60 {
        assert_near(at(&bank, f64::from(step) / 10.0, "c"), tip(12.0 * f64::from(step)), MM);
    }
}

#[test]
fn joints_without_a_track_are_at_rest() {
    let mut file = Gltf::arm();
    file.json["nodes"][1]["rotation"] = json!(turn(DVec3::Z, 90.0));
    file.take("other").linear(1, "translation", &[0.0], &[[5.0, 5.0, 5.0]]);
    let bank = file.take("t").linear(0, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 1.0]]).bake();
    assert_near(at(&bank, 1.0, "c"), [1.0, 1.0, 1.0], MM);
}

#[test]
fn uneven_scale_above_a_rotation_shears() {
    let mut file = Gltf::arm();
    file.json["nodes"][0]["scale"] = json!([2, 1, 1]);
    file.json["nodes"][1]["translation"] = json!([0, 0, 0]);
    let bank = file.take("t").linear(1, "rotation", &[0.0], &[turn(DVec3::Z, 45.0)]).bake();
    assert_near(at(&bank, 0.0, "c"), [2f64.sqrt(), 0.5f64.sqrt(), 0.0], MM);
}

#[test]
fn a_mirror_stays_on_its_axis() {
    let mut file = Gltf::arm();
    file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    file.json["nodes"][1]["scale"] = json!([1, -1, 1]);
    let bank = file.take("t").linear(1, "scale", &[0.0, 1.0], &[[1.0, -1.0, 1.0]; 2]).bake();
    for clip in [bank.clip("t"), &bank.tables().clips[bank.tables().rigs[0].rest as usize]] {
        for local in &bank.local(clip, PHASE_ONE / 2)[..2] {
            assert_near(local.scale, [1.0, -1.0, 1.0], 1e-6);
            assert!(local.rotation.is_near_identity());
        }
    }
}

#[test]
fn a_joint_hidden_by_zero_scale_keeps_its_rotation_and_comes_back() {
    let mut file = Gltf::arm();
    file.take("hidden").linear(0, "scale", &[0.0], &[[0.0; 3]]).linear(0, "rotation", &[0.0], &[turn(DVec3::Z, 60.0)]);
    file.take("t").curve(0, "scale", "STEP", &[0.0, 0.5, 1.0], &[[0.0; 3], [1.0; 3], [1.0; 3]]);
    let bank = file.linear(0, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 60.0)]).bake();
    assert_near(at(&bank, 0.25, "c"), [0.0; 3], MM);
    assert_near(at(&bank, 0.5, "c"), tip(30.0), MM);
    assert_near(bank.local(bank.clip("hidden"), 0)[0].rotation * DVec3::X * 2.0, tip(60.0), MM);
}

#[test]
fn a_joint_hidden_at_rest_is_right_when_a_clip_shows_it() {
    let mut file = Gltf::arm();
    file.json["nodes"][1]["scale"] = json!([0, 0, 0]);
    file.take("t").linear(1, "scale", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    let bank = file.linear(1, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 90.0)]).bake();
    assert_near(at(&bank, 1.0, "c"), [1.0, 1.0, 0.0], MM / 2.0);
}

#[test]
fn scale_keys_replace_the_rest_scale() {
    let mut file = Gltf::arm();
    file.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let bank = file.take("t").linear(0, "scale", &[0.0], &[[3.0; 3]]).bake();
    assert_near(at(&bank, 0.0, "b"), [3.0, 0.0, 0.0], MM);
}

#[test]
fn a_loop_that_repeats_its_first_key_has_no_extra_frame() {
    let times: Vec<f64> = (0..=30).map(|key| f64::from(key) / 30.0).collect();
    let keys: Vec<_> = times.iter().map(|time| turn(DVec3::Z, 30.0 * (time * std::f64::consts::TAU).sin())).collect();
    let bank = Gltf::arm().take("t").linear(0, "rotation", &times, &keys).bake();
    let clip = bank.clip("t");
    assert_eq!((clip.duration_us, clip.frames, clip.timeline, clip.hold), (1_000_000, 31, NONE, PHASE_ONE));
    assert_eq!(clip.flags, Clip::LOOPS);
    assert_eq!(bank.local(clip, 0), bank.local(clip, PHASE_ONE));
}

#[test]
fn one_key_is_a_pose_of_no_length() {
    let bank = Gltf::arm().take("t").linear(0, "rotation", &[0.0], &[turn(DVec3::Z, 90.0)]).take("empty").bake();
    assert_eq!([bank.clip("t"), bank.clip("empty")].map(|clip| (clip.duration_us, clip.frame_bytes)), [(0, 0); 2]);
    assert_near(at(&bank, 3.0, "c"), tip(90.0), MM);
    assert_near(bank.joint("empty", 0.0, "c").translation, tip(0.0), MM);
}

#[test]
fn a_duration_and_a_corner_off_the_grid_are_kept() {
    let keys = [[0.0; 3], [0.0, 1.0, 0.0], [0.0, 0.0, 0.5]];
    let bank = Gltf::arm().take("t").linear(0, "translation", &[0.0, 0.1234, 0.708], &keys).bake();
    assert_eq!((bank.clip("t").duration_us, bank.clip("t").frames), (708_000, 3));
    assert_near(at(&bank, 0.1234, "a"), keys[1], MM);
    assert_near(at(&bank, 0.708, "a"), keys[2], MM);
}

#[test]
fn a_step_jumps_on_its_very_microsecond() {
    let keys = [[0.0; 3], [4.0, 0.0, 0.0], [7.0, 0.0, 0.0], [10.0, 0.0, 0.0]];
    let bank = Gltf::arm().take("t").curve(0, "translation", "STEP", &[0.0, 1.0 / 3.0, 0.4, 0.7], &keys).bake();
    for (time, x) in [(0.333_332, 0.0), (0.333_333, 4.0), (0.399_999, 4.0), (0.4, 7.0), (0.699_999, 7.0), (0.7, 10.0)] {
        assert_near(at(&bank, time, "a"), [x, 0.0, 0.0], MM);
    }
}

#[test]
fn two_linear_keys_at_one_time_are_a_jump() {
    let keys = [[0.0; 3], [1.0, 0.0, 0.0], [5.0, 0.0, 0.0], [6.0, 0.0, 0.0]];
    let bank = Gltf::arm().take("t").linear(0, "translation", &[0.0, 0.5, 0.5, 1.0], &keys).bake();
    assert_near(at(&bank, 0.499_999, "a"), keys[1], MM);
    assert_near(at(&bank, 0.5, "a"), keys[2], MM);
}

#[test]
fn cubic_tangents_scale_with_the_gap_between_keys() {
    let mut keys = [[0.0; 3]; 6];
    keys[2] = [1.0, 0.0, 0.0];
    let bank = Gltf::arm().take("t").curve(0, "translation", "CUBICSPLINE", &[0.0, 2.0], &keys).bake();
    for s in (0..=40).map(|step| f64::from(step) / 40.0) {
        assert_near(at(&bank, 2.0 * s, "a"), [2.0 * (s * s * s - 2.0 * s * s + s), 0.0, 0.0], MM);
    }
}

#[test]
fn a_cubic_rotation_is_interpolated_as_stored_and_then_normalised() {
    let keys = [[0.0; 4], turn(DVec3::Z, 0.0), [0.0; 4], [0.0; 4], turn(DVec3::Z, 180.0), [0.0; 4]];
    let bank = Gltf::arm().take("t").curve(0, "rotation", "CUBICSPLINE", &[0.0, 1.0], &keys).bake();
    // A quarter of the way, the two keys weigh 27/32 and 5/32.
    assert_near(at(&bank, 0.25, "c"), tip(2.0 * 5f64.atan2(27.0).to_degrees()), MM);
}

#[test]
fn rotations_may_be_normalised_integers() {
    let turned = |add: &dyn Fn(&mut Gltf) -> usize| {
        let mut file = Gltf::arm();
        let output = add(&mut file);
        file.json["accessors"][output]["normalized"] = true.into();
        at(&file.take("t").channel(json!({"node": 0, "path": "rotation"}), "LINEAR", &[0.0], output).bake(), 0.0, "c")
    };
    assert_near(turned(&|file| file.accessor(5122, &[[0i16, 0, 23170, 23170]])), tip(90.0), MM);
    assert_near(turned(&|file| file.accessor(5123, &[[0u16, 0, 46340, 46340]])), tip(90.0), MM);
    assert_near(turned(&|file| file.accessor(5121, &[[0u8, 0, 180, 180]])), tip(90.0), MM);
    // The lowest integer and the next both mean −1.
    assert_near(turned(&|file| file.accessor(5120, &[[0i8, 0, -128, 127]])), tip(-90.0), MM);
    for lowest in [-32768i16, -32767] {
        assert_near(turned(&|file| file.accessor(5122, &[[0, 0, lowest, 32767]])), tip(-90.0), 1e-6);
    }
}

#[test]
fn sparse_accessors_hold_keys_over_zeros_or_over_a_view() {
    for base in [0.0, 1.0] {
        let mut file = Gltf::arm();
        let output = file.floats(&[[base; 3]; 3]);
        let (indices, values) = (file.view(&[1]), file.view(bytemuck::cast_slice(&[0f32, 2.0, 0.0])));
        let accessor = file.json["accessors"][output].as_object_mut().unwrap();
        let indices = json!({"bufferView": indices, "componentType": 5121});
        accessor.insert("sparse".into(), json!({"count": 1, "indices": indices, "values": {"bufferView": values}}));
        accessor.retain(|key, _| base != 0.0 || key != "bufferView");
        let bank = file
            .take("t")
            .channel(json!({"node": 0, "path": "translation"}), "LINEAR", &[0.0, 1.0, 2.0], output)
            .bake();
        assert_near(at(&bank, 1.0, "a"), [0.0, 2.0, 0.0], MM);
        assert_near(at(&bank, 2.0, "a"), [base; 3], MM);
    }
}

#[test]
fn channels_hold_their_ends_from_time_zero_to_the_longest() {
    let mut file = Gltf::arm();
    file.take("t").linear(0, "translation", &[0.25, 0.5], &[[0.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
    let bank = file.linear(2, "translation", &[0.0, 2.0], &[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]]).bake();
    assert_eq!(bank.clip("t").duration_us, 2_000_000);
    assert_near(at(&bank, 0.125, "c"), [2.125, 1.0, 0.0], MM);
    assert_near(at(&bank, 1.5, "c"), [3.5, 2.0, 0.0], MM);
}

#[test]
fn channels_that_move_no_node_are_skipped_with_a_note() {
    let mut file = Gltf::arm();
    let weights = file.floats(&[[0.0], [1.0]]);
    file.take("t").channel(json!({"node": 1, "path": "weights"}), "LINEAR", &[0.0, 1.0], weights);
    file.channel(json!({"path": "pointer"}), "LINEAR", &[0.0, 1.0], weights);
    file.channel(json!({"path": "rotation"}), "LINEAR", &[0.0, 1.0], weights);
    let baked = file.linear(0, "translation", &[0.0], &[[0.0, 1.0, 0.0]]).baker().bake().unwrap();
    assert_says(
        &baked.warnings()[0],
        "a.glb: animations[0]: channels that drive morph targets that their node lacks are skipped (1)",
    );
    assert_says(&baked.warnings()[1], "no node are skipped (2)");
    assert_near(at(&Decoder::new(&baked), 0.0, "a"), [0.0, 1.0, 0.0], MM);
}

#[test]
fn quaternions_that_are_not_quite_unit_are_normalised() {
    let mut file = Gltf::arm();
    file.json["nodes"][1]["rotation"] = json!([0, 0, 0.7, 0.7]);
    let bank = file.take("t").linear(0, "rotation", &[0.0], &[[0.0, 0.0, 0.707, 0.707]]).bake();
    assert_near(at(&bank, 0.0, "c"), [-1.0, 1.0, 0.0], 1e-6);
}

#[test]
fn only_a_trim_from_zero_keeps_the_wait_for_a_late_first_key() {
    let (mut file, first) = (Gltf::arm(), 1.0 / 24.0);
    file.take("t").linear(0, "translation", &[first, first + 1.0], &[[0.0; 3], [1.0, 0.0, 0.0]]);
    let from = |start: f64| Decoder::bake(file.baker().set("clips.t.trimStart", start.to_string()));
    for (bank, wait) in [(from(0.0), first), (from(first), 0.0), (file.bake(), 0.0)] {
        assert!((f64::from(bank.clip("t").duration_us) - (wait + 1.0) * 1e6).abs() < 1.0);
        for time in [0.0, 0.04, 0.5, 1.0] {
            assert_near(at(&bank, time, "a"), [f64::max(time - wait, 0.0), 0.0, 0.0], MM);
        }
    }
}
