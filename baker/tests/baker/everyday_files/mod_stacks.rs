//! Mods that are laid over one another: what each deletes, and which spelling wins.

use super::sample_path;
use crate::zero_ad::made_up::{Baked, Mod, Pmd};
use throng_baker::Baker;
use throng_formats::source::Files;

/// Each layer's files, which hold the layer's number.
fn stack(layers: &[&[&str]]) -> Files {
    let layer = |(place, paths): (u8, &&[&str])| Files::memory("", paths.iter().map(|path| (path, [place]))).into();
    Files::layered((0..).zip(layers).map(layer).collect())
}

fn layer_of(files: &Files, path: &str) -> Option<u8> {
    files.read(path).ok().map(|bytes| bytes[0])
}

#[test]
fn a_mod_deletes_a_unit_and_a_folder_of_units() {
    let baked = Baked::new(Baker::new().input(sample_path("deleted/base")).input(sample_path("deleted/mod"))).unwrap();
    assert_eq!(baked.unit_names(), ["units/kept"]);
    baked.assert_warns(&[]);
}

#[test]
fn a_deletion_reaches_only_the_mods_below_it() {
    let files = stack(&[
        &["art/actors/a.xml", "art/actors/b.xml", "art/actors/c.xml", "art/actors/old/d.xml", "art/actors/older/e.xml"],
        &["art/actors/a.xml.DELETED", "art/actors/B.XML.deleted", "art/actors/old.DELETED", "art/actors/old/f.xml"],
        &["art/actors/b.xml", "art/actors/c.DELETED"],
    ]);
    let found =
        ["a", "b", "c", "old/d", "older/e", "old/f"].map(|name| layer_of(&files, &format!("art/actors/{name}.xml")));
    assert_eq!(found, [None, Some(2), Some(0), None, Some(0), Some(1)]);
    let mut listed = files.list("art/actors").unwrap();
    listed.retain(|path| path.ends_with(".xml"));
    assert_eq!(listed, ["b", "c", "old/f", "older/e"].map(|name| format!("art/actors/{name}.xml")));
}

#[test]
fn a_reference_in_a_files_own_letter_case_gets_that_file() {
    let files = stack(&[
        &["art/meshes/Knight.glb", "art/meshes/horse.glb", "art/meshes/Cart.glb", "art/meshes/cart.glb"],
        &["art/meshes/knight.glb", "art/meshes/cart.glb.DELETED"],
        &["Art/Meshes/horse.glb"],
    ]);
    let found =
        ["Knight", "knight", "KNIGHT", "horse", "Cart"].map(|name| layer_of(&files, &format!("art/meshes/{name}.glb")));
    assert_eq!(found, [Some(0), Some(1), Some(1), Some(2), Some(0)]);
}

#[test]
fn letter_case_counts_before_the_form_that_a_mesh_is_in() {
    let later = [("art/meshes/Body.pmd", Pmd::with_bones(3).bytes())];
    let baked = Baked::new(Mod::new().baker().input_files("later", later)).unwrap();
    assert_eq!(baked.bones("body.dae").len(), 2);
}
