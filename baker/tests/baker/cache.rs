//! Baking again with a cache: the same bytes as without one, and no more work than the change calls for.

use crate::figure::{Figure, folder};
use crate::zero_ad::made_up::{BODY, Mod, Pmd, at, drift, psa};
use std::{fs, path::Path, path::PathBuf};
use tempfile::tempdir;
use throng_baker::{Baker, Geometry, Space};

const CLIPS: usize = 40;

/// How many clips were reused.
#[track_caller]
fn rebake(baker: Baker, cache: &Path) -> usize {
    let (full, again) = (baker.bake().unwrap(), baker.cache(cache).bake().unwrap());
    assert!(again.bytes() == full.bytes(), "the cache changed the bank");
    assert_eq!((again.warnings(), full.reused_clip_count()), (full.warnings(), 0));
    again.reused_clip_count()
}

fn sway(reach: f32) -> Vec<u8> {
    let frame = |frame: u8| vec![at(0., 1., 0.), at(reach * f32::from(frame % 3), 2., 0.)];
    psa(&(0..6).map(frame).collect::<Vec<_>>())
}

fn animations(event: f32) -> String {
    (0..CLIPS).map(|clip| format!("<animation name='idle' file='{clip}.dae' event='{event}'/>")).collect()
}

/// A unit with many clips, and one of another rig with a single clip.
fn army() -> Mod {
    let horse = "<mesh>horse.dae</mesh><animations><animation name='idle' file='trot.dae'/></animations>";
    let army = Mod::new().animations(&animations(0.5)).unit("units/b", "b.xml").simple_actor("b", horse);
    let army = army.mesh("horse", &Pmd::with_bones(3)).clip("trot", drift(3));
    (0..CLIPS).fold(army, |army, clip| army.clip(&clip.to_string(), sway(0.1 + clip as f32 / 1000.)))
}

fn file_in(cache: &Path) -> PathBuf {
    let files: Vec<_> = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 1, "{files:?}");
    files[0].clone()
}

#[test]
fn a_change_to_a_mod_redoes_only_the_clips_that_it_bears_on() {
    let skeleton = "<skeletons><standard_skeleton id='s'><bone name='hip'><bone name='head'/></bone></standard_skeleton></skeletons>";
    let taller = Pmd { bind_pose: vec![at(0., 1., 0.), at(0., 3., 0.)], ..Pmd::with_bones(2) };
    let changes = [
        ("nothing", army().baker(), CLIPS + 1),
        ("a clip", army().clip("7", sway(0.11111)).baker(), CLIPS),
        ("an actor", army().animations(&animations(0.25)).baker(), CLIPS + 1),
        ("a unit's clips", army().simple_actor("a", BODY).baker(), 1),
        ("a triangle", army().mesh("body", &Pmd { triangle: [0, 1, 2], ..Pmd::with_bones(2) }).baker(), CLIPS + 1),
        ("a bind pose", army().mesh("body", &taller).baker(), 1),
        ("a skeleton", army().with("art/skeletons/s.xml", skeleton).baker(), 1),
        ("the bound", army().baker().error_mm(5.), 0),
        ("the space", army().baker().space(Space::Source), 0),
        ("the geometry", army().baker().geometry(Geometry::Omit), CLIPS + 1),
    ];
    for (change, baker, reused) in changes {
        let cache = tempdir().unwrap();
        assert_eq!(rebake(army().baker(), cache.path()), 0);
        assert_eq!(rebake(baker, cache.path()), reused, "after a change to {change}");
    }
}

#[test]
fn a_moved_vertex_gives_each_clip_its_new_box() {
    let (cache, mut body) = (tempdir().unwrap(), Pmd::with_bones(2).bytes());
    rebake(army().baker(), cache.path());
    // The z of the third vertex, which is not the furthest from its bone.
    body[20 + 2 * 52 + 8..][..4].copy_from_slice(&0.5f32.to_le_bytes());
    assert_eq!(rebake(army().with("art/meshes/body.dae.cached.pmd", body).baker(), cache.path()), CLIPS + 1);
}

#[test]
fn a_change_to_a_model_files_take_or_settings_never_leaves_old_keys() {
    let figure = |seed| folder(&[("a.glb", &Figure::new().file(&[("Wave", 1), ("Nod", seed)]))]);
    let cache = tempdir().unwrap();
    rebake(figure(2), cache.path());
    assert_eq!(rebake(figure(2).set("clips.Nod.loop", "false"), cache.path()), 2);
    let settings = [("mirror", "true"), ("additive", "true"), ("trimStart", "0.25"), ("error", "9")];
    let changed = settings.map(|(key, value)| figure(2).set(format!("clips.Nod.{key}"), value));
    for baker in changed.into_iter().chain([figure(3)]) {
        rebake(figure(2), cache.path());
        assert!(rebake(baker, cache.path()) < 2);
    }
    rebake(figure(3).root_motion(true), cache.path());
    rebake(figure(3).root_motion(true).set("clips.Nod.rootHeight", "true"), cache.path());
}

#[test]
fn a_damaged_cache_changes_nothing_and_is_mended() {
    let cache = tempdir().unwrap();
    rebake(army().baker(), cache.path());
    let (path, sound) = (file_in(cache.path()), fs::read(file_in(cache.path())).unwrap());
    for place in (0..90).step_by(6).chain((100..sound.len() * 3 / 4).step_by(sound.len() / 9)) {
        let mut flipped = sound.clone();
        flipped[place] ^= 0x81;
        for damaged in [&flipped[..], &sound[..place]] {
            fs::write(&path, damaged).unwrap();
            assert!(rebake(army().baker(), cache.path()) <= CLIPS, "damage at byte {place} was not noticed");
            assert!(fs::read(file_in(cache.path())).unwrap() == sound);
        }
    }
}

#[test]
fn a_cache_that_cannot_be_written_fails_no_bake_and_harms_no_file() {
    let cache = tempdir().unwrap();
    rebake(army().baker(), cache.path());
    let path = file_in(cache.path());
    fs::write(&path, "mine").unwrap();
    assert_eq!([(); 2].map(|()| rebake(army().baker(), &path)), [0, 0]);
    assert_eq!(fs::read(&path).unwrap(), b"mine");
    fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    assert_eq!([(); 2].map(|()| rebake(army().baker(), cache.path())), [0, 0]);
    assert!(file_in(cache.path()).is_dir());
}

#[test]
fn bakes_at_once_can_share_a_cache() {
    let cache = tempdir().unwrap();
    let folder = cache.path();
    std::thread::scope(|scope| {
        for reach in [0.2, 0.21, 0.22, 0.23] {
            scope.spawn(move || [(); 3].map(|()| rebake(army().clip("7", sway(reach)).baker(), folder)));
        }
    });
    assert_eq!(rebake(army().baker(), folder), CLIPS);
    assert!(file_in(folder).is_file());
}
