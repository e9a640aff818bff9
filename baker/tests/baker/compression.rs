//! The error bound, and what the baker saves within it.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, Random, turn};
use glam::DVec3;
use serde_json::json;
use throng_formats::bank::NONE;

/// Key times at 30 Hz.
fn times(keys: u32) -> Vec<f64> {
    (0..keys).map(|key| f64::from(key) / 30.0).collect()
}

fn swing(times: &[f64], degrees: f64) -> Vec<[f64; 4]> {
    times.iter().map(|time| turn(DVec3::Z, degrees * (20.0 * time).sin())).collect()
}

#[test]
fn random_clips_keep_to_their_bound_at_all_times() {
    for (seed, error_mm) in (0..12).zip([1.0, 0.5, 10.0].into_iter().cycle()) {
        let file = Gltf::random(&mut Random(seed), 1 + 2 * seed as usize);
        let (bank, scene) =
            (Decoder::bake(file.baker().error_mm(error_mm).set("clips.*.trimStart", "0")), file.scene());
        for take in &scene.takes {
            let clip = bank.clip(&take.name);
            assert!((f64::from(clip.error_bound / bank.rig(clip).size) * 2000.0 - error_mm).abs() < 1e-5);
            bank.assert_follows(&scene, take, 499);
        }
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let baker = Gltf::random(&mut Random(1), 20).baker();
    let bake = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| baker.bake());
    assert!(bake(1).unwrap().bytes() == bake(5).unwrap().bytes());
}

#[test]
fn a_rig_far_from_the_origin_is_as_exact() {
    let times = times(20);
    let keys: Vec<_> = times.iter().map(|time| [1000.0 + (20.0 * time).sin(), 0.0, 0.0]).collect();
    let bank = Gltf::arm().take("t").linear(0, "translation", &times, &keys).bake();
    for (time, key) in times.iter().zip(keys) {
        assert_near(bank.joint("t", *time, "a").translation, key, 1e-3);
    }
}

#[test]
fn a_bound_that_cannot_be_met_is_a_warning_with_the_figure() {
    let mut file = Gltf::arm();
    file.take("far").linear(0, "translation", &[0.0, 1.0, 2.0], &[[0.0; 3], [0.01, 0.0, 0.0], [6553.4, 0.0, 0.0]]);
    let baked = file.baker().bake().unwrap();
    // Sixteen bits over that distance make steps of 10 cm, so the key at 1 cm is lost.
    assert!((0.0099..0.0106).contains(&baked.clips()[0].error), "{:?}", baked.clips());
    assert_says(&baked.warnings()[0], "a.glb: clip `a.glb#far`: its error is 10.");
    assert_says(&baked.warnings()[0], "above the bound of 1 mm");
}

#[test]
fn only_what_moves_takes_up_room_and_at_the_width_that_it_needs() {
    let times = times(31);
    let mut file = Gltf::arm();
    file.take("large").linear(0, "rotation", &times, &swing(&times, 30.0));
    file.take("small").linear(0, "rotation", &times, &swing(&times, 1.0));
    file.take("noise").linear(0, "rotation", &times, &swing(&times, 0.001));
    let bank = file.linear(1, "scale", &[0.0, 1.0], &[[1.000_001; 3], [0.999_999; 3]]).bake();
    let rows = |name| bank.tables().rows_of(bank.clip(name));
    let bits = |name| rows(name).iter().map(|row| row.bits).collect::<Vec<_>>();
    assert_eq!((bits("large")[2], bits("small")), (16, vec![0, 0, 8, 0, 0, 0, 0, 0, 0, 0]));
    assert!(bank.clip("large").frame_bytes <= 4);
    assert_eq!((bank.clip("large").posed, bank.clip("noise").posed), ([1, 0, 0], [0; 3]));
    assert_eq!(rows("noise"), bank.tables().rows_of(&bank.tables().clips[bank.tables().rigs[0].rest as usize]));
    assert_eq!((bank.clip("noise").frames, bank.clip("noise").bytes), (2, 80));
}

#[test]
fn joints_that_move_together_share_a_block() {
    let node = |at: u32| json!({"translation": [f64::from(at) / 24.0, 0, 0]});
    let mut file = Gltf::new((0..48).map(node).collect());
    file.push("skins", json!({"joints": Vec::from_iter(0..48)}));
    let times = times(31);
    for (take, first) in [("one", 0), ("two", 1)] {
        file.take(take);
        for joint in (first..48).step_by(3) {
            file.linear(joint, "rotation", &times, &swing(&times, 30.0));
        }
    }
    let bank = file.bake();
    assert_eq!(["one", "two"].map(|name| bank.clip(name).posed.map(u64::count_ones)), [[1, 0, 0]; 2]);
}

#[test]
fn frames_that_add_nothing_are_dropped() {
    let times = times(301);
    let line: Vec<_> = times.iter().map(|&time| [time, 0.0, 0.0]).collect();
    let corner: Vec<_> = times.iter().map(|&time| [time.min(3.0), 0.0, 0.0]).collect();
    let mut file = Gltf::arm();
    let bank = file
        .take("line")
        .linear(0, "translation", &times, &line)
        .take("corner")
        .linear(0, "translation", &times, &corner)
        .bake();
    assert_eq!((bank.clip("line").frames, bank.clip("line").timeline, bank.clip("corner").frames), (2, NONE, 3));
}

#[test]
fn equal_clips_share_their_keys_and_ranges() {
    let times = times(31);
    let mut file = Gltf::arm();
    for take in ["one", "two"] {
        file.take(take).linear(0, "rotation", &times, &swing(&times, 30.0));
    }
    let bank = file.bake();
    let [one, two] = ["one", "two"].map(|name| (bank.clip(name).keys, bank.tables().rows_of(bank.clip(name))));
    assert_eq!(one, two);
}

#[test]
fn far_from_the_origin_the_end_of_a_chain_keeps_to_the_bound_between_keys_too() {
    let (mut file, times) = (Gltf::arm(), times(20));
    let keys: Vec<_> = times.iter().map(|time| [1000.0 + (20.0 * time).sin(), 0.0, 0.0]).collect();
    file.take("t").linear(0, "translation", &times, &keys);
    file.linear(0, "rotation", &times, &swing(&times, 60.0)).linear(1, "rotation", &times, &swing(&times, 40.0));
    let scene = file.scene();
    file.bake().assert_follows(&scene, &scene.takes[0], 499);
}
