//! Files as everyday tools write them, baked with no settings. The samples are in `tests/data/art`.

mod compressed;
mod flaws;
mod long_takes;
mod mistakes;
mod mod_stacks;
mod shown;
mod surfaces;
mod temporary_files;

use crate::decoder::Decoder;
use std::path::{Path, PathBuf};
use throng_baker::{Baked, Baker};
use throng_formats::bank::{Mesh, Vertex};

const TRIANGLE: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub fn sample_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/art").join(path)
}

pub fn sample(path: &str) -> Vec<u8> {
    std::fs::read(sample_path(path)).unwrap()
}

#[track_caller]
pub fn bake_sample(path: &str) -> Baked {
    Baker::new().input(sample_path(path)).bake().unwrap()
}

/// The meshes that have triangles.
fn solid_meshes(bank: &Decoder) -> Vec<&Mesh> {
    bank.tables().meshes.iter().filter(|mesh| !bank.geometry(mesh).1.is_empty()).collect()
}

/// Those of the only mesh that has any.
#[track_caller]
fn only_vertices(bank: &Decoder) -> &[Vertex] {
    let [mesh] = solid_meshes(bank)[..] else { panic!("there are {} meshes", solid_meshes(bank).len()) };
    bank.geometry(mesh).0
}

#[track_caller]
pub fn assert_warns_only(baked: &Baked, parts: &[&str]) {
    let says = |(warning, words): (&throng_baker::Problem, &&str)| warning.to_string().contains(words);
    assert!(baked.warnings().len() == parts.len() && baked.warnings().iter().zip(parts).all(says), "{baked:#?}");
}
