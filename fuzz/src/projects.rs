//! Small projects that between them have a file for every reader.

#[path = "../../baker/tests/baker/ozz/writer.rs"]
mod ozz;
#[path = "../../baker/tests/baker/zero_ad/writer.rs"]
mod zero_ad;

use glam::{DQuat, DVec3};
use std::sync::LazyLock;
use throng_baker::{BakeError, Baked, Baker};
use throng_formats::source::scene::Transform;

type Project = Vec<(&'static str, Vec<u8>)>;

macro_rules! files {
    ($folder:literal: $($name:literal)*) => {
        vec![$(($name, include_bytes!(concat!($folder, $name)).to_vec())),*]
    };
}

/// Each project's files, by their paths.
pub static PROJECTS: LazyLock<Vec<Project>> = LazyLock::new(|| {
    let (dae, bvh) = (files!("../seeds/": "arm.dae"), files!("../seeds/": "arm.bvh"));
    let mut village = files!("../../tests/data/village/":
        "village.level.json" "SmartObjects.xml" "clips.json" "villager.adb" "guard.adb" "villager_fragments.xml"
        "guard_fragments.xml" "global_tags.xml" "ladder_tags.xml" "side_tags.xml" "sit_tags.xml");
    village.push(("sit_back.bvh", bvh[0].1.clone()));
    let mut trees =
        files!("../../tests/data/trees/": "stick.XMODEL_EXPORT" "stick_walk.XANIM_EXPORT" "stick_reload.XANIM_EXPORT");
    trees.extend(files!("../seeds/": "stick.atr" "stick_walk.NT_EXPORT" "stick.animgraph.json"));
    vec![zero_ad_mod(), ozz_archives(), village, trees, dae, bvh]
});

fn zero_ad_mod() -> Project {
    let [(_, actor), (_, parent), (_, unit)] = &files!("../seeds/": "actor.xml" "parent.xml" "unit.xml")[..] else {
        unreachable!()
    };
    vec![
        ("art/actors/a.xml", actor.clone()),
        ("art/actors/stick.xml", "<actor><group><variant><mesh>stick.dae</mesh></variant></group></actor>".into()),
        ("art/animation/idle.dae.cached.psa", zero_ad::drift(2)),
        ("art/meshes/body.dae.cached.pmd", zero_ad::Pmd::with_bones(2).bytes()),
        ("art/meshes/stick.dae.cached.pmd", zero_ad::Pmd::with_bones(0).bytes()),
        ("simulation/templates/parent.xml", parent.clone()),
        ("simulation/templates/units/a.xml", unit.clone()),
    ]
}

fn ozz_archives() -> Project {
    let hand = Transform { translation: DVec3::X, ..Transform::IDENTITY };
    let turned = Transform { rotation: DQuat::from_rotation_z(1.0), ..hand };
    let keys = vec![(0.0, hand), (0.5, turned), (1.0, hand)];
    let motion = ozz::Writer::new(false).track(&[(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 2.0])], 0);
    vec![
        ("arm.ozz", ozz::Writer::new(false).skeleton(&[("shoulder", -1, hand), ("hand", 0, hand)])),
        ("wave.ozz", ozz::Writer::new(true).animation(1.0, &[keys.clone(), keys])),
        ("wave_motion_track.ozz", motion.track(&[(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 1.0, 0.0, 0.0])], 0).bytes),
    ]
}

/// Bakes a project loosely, which is quick.
///
/// # Errors
/// If the baker refuses it.
pub fn bake(project: Project) -> Result<Baked, BakeError> {
    Baker::new().input_files("", project).error_mm(20.0).finished_palettes_mm(100.0).bake()
}

/// Each project's bank, and last the stored one that has every section.
///
/// # Panics
/// If a project does not bake.
pub fn banks() -> Vec<Vec<u8>> {
    let baked = PROJECTS.iter().map(|project| bake(project.clone()).unwrap().bytes().to_vec());
    baked.chain([include_bytes!("../../tests/data/stored/bank-1-snapshot-1/all.throng").to_vec()]).collect()
}
