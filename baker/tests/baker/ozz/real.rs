//! The sample files of ozz-animation.

use crate::decoder::{Decoder, assert_near};
use std::path::{Path, PathBuf};
use throng_baker::Baker;
use throng_formats::source::scene::{Scene, Transform};
use throng_formats::source::{Files, ozz};

const GAITS: [&str; 3] = ["pab_walk", "pab_jog", "pab_run"];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/clips/ozz")
}

fn scene() -> Scene {
    let files = Files::folder(&folder()).unwrap();
    let read = |path: String| ozz::Archive::read(&path, &path, &files.read(&path).unwrap()).unwrap();
    ozz::assemble(files.list("").unwrap().into_iter().map(read).collect()).unwrap().remove(0).1
}

#[test]
#[ignore = "needs the sample clips"]
fn a_motion_track_times_its_pose_is_the_whole_clip() {
    let scene = scene();
    let take = |stem: &str| scene.takes.iter().find(|take| take.name == format!("{stem}.ozz#{stem}")).unwrap();
    for gait in GAITS {
        let (whole, parted) = (take(gait), take(&format!("{gait}_no_motion")));
        for time in (0..=100).map(|step| f64::from(step) / 100.0 * whole.duration) {
            let root = parted.root_motion.as_ref().unwrap().sample(&Transform::IDENTITY, time).matrix();
            for (found, expected) in scene.pose(Some((parted, time))).into_iter().zip(scene.pose(Some((whole, time)))) {
                // ozz's exporter may move each of the two clips by 1 mm.
                assert_near((root * found).translation, expected.translation, 2e-3);
            }
        }
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_clips_bake_to_one_rig_within_their_bound() {
    let (baked, scene) = (Baker::new().root_motion(false).input(folder()).bake().unwrap(), scene());
    let bank = Decoder::new(&baked);
    assert_eq!((baked.warnings(), bank.tables().rigs.len(), baked.clips().len()), (&[][..], 1, 9));
    for take in scene.takes.iter().filter(|take| !take.additive) {
        bank.assert_follows(&scene, take, 211);
    }
}

#[test]
#[ignore = "needs the sample clips"]
fn real_clips_are_smaller_than_their_files() {
    let files = GAITS.map(|gait| folder().join(format!("{gait}_no_motion.ozz")));
    let baker = files.iter().fold(Baker::new().input(folder().join("pab_skeleton.ozz")), Baker::input);
    let baked = baker.bake().unwrap();
    let ours: usize = baked.clips().iter().map(|clip| clip.bytes).sum();
    let theirs: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!((ours as u64) < theirs, "{ours} bytes against {theirs}");
}
