//! What the fuzz targets share: their seeds, and a game that plays whatever a bank holds.

mod game;
mod projects;

pub use game::{Cast, play, populate};
pub use projects::{PROJECTS, bake, banks};

/// Puts a target's seeds in its corpus, before the fuzzer reads that.
///
/// # Panics
/// If they cannot be written.
pub fn write_seeds(target: &str, seeds: Vec<Vec<u8>>) {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&folder).unwrap();
    for (number, seed) in seeds.into_iter().enumerate() {
        std::fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}
