//! Real files, against the poses that three.js or ufbx gives for them.

use crate::decoder::{Decoder, assert_near};
use glam::{DAffine3, DVec3};
use serde_json::Value;
use std::path::{Path, PathBuf};
use throng_baker::{Baker, Images, Space};
use throng_formats::source::{Files, scene::Scene};

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/clips")
}

/// Each file's path and expected values.
fn files() -> Vec<(String, Value)> {
    let lists = ["expected.json", "expected-scale-inheritance.json"].map(|name| {
        let expected: Value = serde_json::from_slice(&std::fs::read(folder().join(name)).unwrap()).unwrap();
        expected["files"].as_object().unwrap().clone()
    });
    let files: Vec<_> = lists.into_iter().flatten().collect();
    assert_eq!(files.len(), 26);
    files
}

/// Where a clip's time 0 lies on its file's timeline.
fn start(file: &Value, clip: &Value) -> f64 {
    if file["format"] == "fbx" { clip["start"].as_f64().unwrap() } else { 0.0 }
}

/// A bake in which each clip keeps its file's timeline, and all its movement stays in the pose.
fn whole_takes(input: &Path) -> Baker {
    Baker::new().input(input).root_motion(false).set("clips.*.trimStart", "0")
}

fn read(path: &str) -> Scene {
    Scene::read(&Files::folder(&folder()).unwrap(), path).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// Compares every listed pose. `find` gives a joint of a clip at a time, and the tolerances of its origin and its axes.
fn compare(file: &Value, find: impl Fn(&str, f64, &str) -> (DAffine3, f64, f64)) {
    for (name, clip) in file["clips"].as_object().unwrap() {
        for (time, joints) in clip["positions"].as_object().unwrap() {
            for (joint, position) in joints.as_object().unwrap() {
                let (found, tolerance, axis_tolerance) =
                    find(name, time.parse::<f64>().unwrap() - start(file, clip), joint);
                assert_near(found.translation, DVec3::from_slice(&numbers(position)), tolerance);
                let basis = &clip["bases"][time][joint];
                for (axis, expected) in
                    basis.as_array().map(|_| numbers(basis)).unwrap_or_default().chunks(3).enumerate()
                {
                    let largest = numbers(basis).iter().fold(0.0, |most, number| number.abs().max(most));
                    assert_near(
                        found.matrix3.col(axis),
                        DVec3::from_slice(expected),
                        axis_tolerance * largest.max(1.0),
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_files_read_as_three_js_reads_them() {
    for (path, file) in files() {
        let scene = read(&path);
        assert_eq!(scene.joints.len(), file["parents"].as_object().unwrap().len(), "{path}");
        assert_eq!(scene.takes.len(), file["clips"].as_object().unwrap().len(), "{path}");
        assert_eq!(scene.space.metres_per_unit, file["metres_per_unit"].as_f64(), "{path}");
        for &joint in &scene.joints {
            let mut above = std::iter::successors(scene.nodes[joint].parent, |&node| scene.nodes[node].parent);
            let parent = above.find(|node| scene.joints.contains(node)).map(|node| &*scene.nodes[node].name);
            assert_eq!(parent, file["parents"][&scene.nodes[joint].name].as_str(), "{path}");
        }
        compare(&file, |clip, time, joint| {
            let take = scene.takes.iter().find(|take| take.name == clip).unwrap();
            let end = take.duration + start(&file, &file["clips"][clip]);
            assert!((end - file["clips"][clip]["end"].as_f64().unwrap()).abs() < 1e-6, "{path}: {clip} ends at {end}");
            let node = scene.joints.iter().find(|&&node| scene.nodes[node].name == joint).unwrap();
            (scene.pose(Some((take, time)))[*node], 1e-4 * file["reach"].as_f64().unwrap().max(1.0), 1e-3)
        });
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_files_bake_to_within_the_bound_of_three_js() {
    for (path, file) in files() {
        // Some of the samples come without their images.
        let baked = whole_takes(&folder().join(&path)).space(Space::Source).images(Images::Omit).bake().unwrap();
        assert!(baked.warnings().iter().all(|warning| warning.message().contains("strongest four")), "{path}");
        let (bank, scene) = (Decoder::new(&baked), read(&path));
        let rig = &bank.tables().rigs[0];
        let names: Vec<&str> = scene.joints.iter().map(|&node| scene.nodes[node].name.as_str()).collect();
        assert_eq!(bank.palette_names(&bank.tables().meshes[rig.skeleton as usize]), names);
        // The bound holds 3 cm from a joint and is 1 mm, so an axis is within a thirtieth of its length.
        compare(&file, |clip, time, joint| (bank.joint(clip, time, joint), f64::from(rig.size) / 2000.0, 1.0 / 30.0));
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_files_bake_to_metres_with_y_up() {
    for (path, file) in files().into_iter().filter(|(_, file)| file["format"] != "gltf") {
        let bank = Decoder::new(&whole_takes(&folder().join(&path)).bake().unwrap());
        let unit = file["metres_per_unit"].as_f64().unwrap_or(1.0);
        let upright = DAffine3::from_rotation_x(if file["up_axis"] == "Z" { -90_f64.to_radians() } else { 0.0 });
        let convert = upright * DAffine3::from_scale(DVec3::splat(unit));
        let bound = f64::from(bank.tables().rigs[0].size) / 2000.0 / unit;
        compare(&file, |clip, time, joint| {
            (convert.inverse() * bank.joint(clip, time, joint) * convert, bound, 1.0 / 30.0)
        });
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn damaged_binary_files_are_read_or_refused() {
    for path in ["fbx/blender_279_sausage_7400_binary.fbx", "fbx/max_transformed_skin_7500_binary.fbx"] {
        crate::model_file::assert_survives(path, &std::fs::read(folder().join(path)).unwrap());
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_clips_keep_to_their_error_and_their_bounds_at_all_times() {
    for (path, _) in files() {
        let (bank, scene) =
            (Decoder::new(&whole_takes(&folder().join(&path)).space(Space::Source).bake().unwrap()), read(&path));
        for take in &scene.takes {
            bank.assert_follows(&scene, take, 211);
            bank.assert_bounds_hold(bank.clip(&take.name), 13);
        }
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_files_keep_their_joints_and_poses_when_baked_together() {
    for space in [Space::Source, Space::Gltf] {
        let bank = Decoder::new(&whole_takes(&folder()).space(space).bake().unwrap());
        for (path, file) in files() {
            let scene = read(&path);
            let rig = bank.rig(bank.clip(&format!("{path}#{}", scene.takes[0].name)));
            let names: Vec<&str> = scene.joints.iter().map(|&node| scene.nodes[node].name.as_str()).collect();
            assert_eq!(bank.palette_names(&bank.tables().meshes[rig.skeleton as usize]), names, "{path}");
            if space == Space::Source {
                let bound = f64::from(rig.size) / 2000.0;
                compare(&file, |clip, time, joint| {
                    (bank.joint(&format!("{path}#{clip}"), time, joint), bound, 1.0 / 30.0)
                });
            }
        }
        let rigs = ["fbx/pab_walk.fbx#walk", "fbx/pab_run.fbx#run", "fbx/pab_locomotions.fbx#jog"];
        assert!(rigs.iter().all(|clip| bank.clip(clip).rig == bank.clip(rigs[0]).rig));
    }
}
