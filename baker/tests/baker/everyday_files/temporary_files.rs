//! What a killed bake leaves behind is removed, and what a running one is writing is not.

use crate::gltf_file::Gltf;
use std::fs::{self, File};
use std::path::Path;

fn names(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn the_next_bake_removes_only_the_temporary_files_that_nobody_holds() {
    let [output, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let _running = [&output, &cache].map(|folder| {
        for name in [".throng-killed.tmp", ".throng-notes", "mine.tmp"] {
            fs::write(folder.path().join(name), "part of a bank").unwrap();
        }
        let running = File::create_new(folder.path().join(".throng-alive.tmp")).unwrap();
        running.lock().unwrap();
        running
    });
    Gltf::arm().baker().cache(cache.path()).bake().unwrap().write(output.path().join("a.throng")).unwrap();
    assert_eq!(names(output.path()), [".throng-alive.tmp", ".throng-notes", "a.throng", "mine.tmp"]);
    assert_eq!(names(cache.path()), [".throng-alive.tmp", ".throng-notes", "clips.throng-cache", "mine.tmp"]);
}

#[test]
fn bakes_that_write_to_one_folder_at_once_never_remove_each_others_files() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), Gltf::arm().baker().bake().unwrap());
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            let (path, baked) = (folder.path().join(name), &baked);
            scope.spawn(move || (0..100).for_each(|_| baked.write(&path).unwrap()));
        }
    });
    assert_eq!(names(folder.path()), ["a", "b", "c", "d"]);
}
