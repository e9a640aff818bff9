//! One file of a small project is replaced. The bake must fail with a message, or give a bank that opens and plays.

#![no_main]

use throng_fuzz::PROJECTS;

/// Each file, as its project and its place in that. The first byte of an input picks one.
fn files() -> Vec<(usize, usize)> {
    PROJECTS.iter().enumerate().flat_map(|(project, files)| (0..files.len()).map(move |file| (project, file))).collect()
}

fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(files()).map(|(number, (project, file))| [&[number], &PROJECTS[project][file].1[..]].concat()).collect()
}

libfuzzer_sys::fuzz_target!(init: throng_fuzz::write_seeds("source", seeds()), |bytes: &[u8]| {
    let (files, Some((&number, bytes))) = (files(), bytes.split_first()) else { return };
    let (project, file) = files[usize::from(number) % files.len()];
    let mut project = PROJECTS[project].clone();
    project[file].1 = bytes.to_vec();
    if let Ok(baked) = throng_fuzz::bake(project) {
        throng_fuzz::play(&mut throng_fuzz::populate(&throng::Bank::from_bytes(baked.bytes()).unwrap()));
    }
});
