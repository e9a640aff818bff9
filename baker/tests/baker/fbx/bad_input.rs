//! Files that are oddly saved, damaged or too large.

use super::file::{Fbx, LINEAR};
use super::meshes::figure;
use crate::decoder::assert_says;
use crate::model_file;
use throng_formats::source::Place;

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, message: &str) {
    assert_says(&model_file::read("a.fbx", bytes).unwrap_err(), message);
}

#[test]
fn text_gives_the_same_bank_however_it_was_saved() {
    model_file::assert_bakes_alike_however_saved("a.fbx", &figure().text());
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    model_file::assert_survives("a.fbx", figure().text().as_bytes());
}

#[test]
fn decimal_commas_and_a_cut_are_errors_that_name_the_line() {
    let text = figure().text();
    let line = |part: &str| text[..text.find(part).unwrap()].lines().count();
    assert_refused(
        text.replace("5.5", "5,5"),
        &format!("a.fbx:{}: `GeometricTranslation` has more numbers", line("5.5")),
    );
    assert_refused(text.replace("a: 0,90", "a: 0,90,5"), &format!("a.fbx:{}: this array has more", line("a: 0,90")));
    assert_refused(&text[..text.len() - 20], &format!("a.fbx:{}: this `{{` is never closed", line("Connections") + 1));
}

#[test]
fn an_error_names_its_part_and_its_cause() {
    let text = figure().text();
    assert_refused("", "a.fbx: it is empty");
    assert_refused("not a model", "a.fbx: it is damaged, or is not an FBX file");
    assert_refused(Fbx::new(&[]).text(), "a.fbx: it holds no nodes");
    assert_refused(text.replace("a: 0,90", "a: 0,1e30"), "take `t`, node `b`: it holds 1e30");
    assert_refused(
        text.replace("a: 0,46186158000", "a: 46186158000,0"),
        "node `b`: a key at 0 s comes after one at 1 s",
    );
    assert_refused(text.replace("5.5", "1e300"), "mesh `cape`: it holds 1e300");
    let mut sizeless = Fbx::new(&[("UnitScaleFactor", &[0.0])]);
    sizeless.node("a", 0, &[]);
    assert_refused(sizeless.text(), "GlobalSettings: UnitScaleFactor is 0");
}

#[test]
fn tip_bones_give_way_before_the_limit_on_joints() {
    let mut file = Fbx::new(&[]);
    for index in 0..600 {
        let bone = file.bone(&format!("b{index}"), 0, &[]);
        file.bone(&format!("b{index}_end"), bone, &[]);
    }
    assert_eq!(crate::model_file::read("a.fbx", file.text()).unwrap().joints.len(), 600);
}

#[test]
fn files_past_a_limit_are_refused() {
    let (mut deep, mut wide, mut endless) = (Fbx::new(&[]), Fbx::new(&[]), Fbx::new(&[]));
    (0..1100).fold(0, |parent, _| deep.node("a", parent, &[]));
    assert_refused(deep.text(), "its nodes nest deeper than the limit of 1024");
    (0..1025).for_each(|_| _ = wide.bone("a", 0, &[]));
    assert_refused(wide.text(), "node `a`: 1025 nodes are joints, and the limit is 1024");
    let node = endless.node("a", 0, &[]);
    endless.take("t", 0.0, 1e6);
    let repeat = "Post-Extrapolation: {\nType: R\nRepetition: -1\n}\n";
    endless.animate_with(node, "Lcl Rotation", LINEAR, [&[(0.0, 0.0), (1e-3, 9.0)]; 3], repeat);
    assert_refused(endless.text(), "take `t`, node `a`: it unpacks to more keys or corners than the limit");
}

/// A binary record at `offset`, with properties that are already encoded.
fn record(offset: usize, name: &str, properties: &[&[u8]], children: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
    let own = properties.concat();
    let start = offset + 13 + name.len() + own.len();
    let children = children(start);
    let sizes = [start + children.len(), properties.len(), own.len()].map(|size| (size as u32).to_le_bytes());
    [sizes.as_flattened(), &[name.len() as u8], name.as_bytes(), &own, &children].concat()
}

/// One model, whose three properties start at byte 65.
fn binary() -> Vec<u8> {
    let properties: [&[u8]; 3] = [b"L\x01\0\0\0\0\0\0\0", b"S\x0b\0\0\0t\xeate\0\x01Model", b"S\x04\0\0\0Null"];
    let header = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    let model = |offset| [record(offset, "Model", &properties, |_| vec![]), vec![0; 13]].concat();
    let objects = record(header.len(), "Objects", &[], model);
    let connections = record(header.len() + objects.len(), "Connections", &[], |_| vec![]);
    [header, objects, connections, vec![0; 200]].concat()
}

#[test]
fn damage_to_a_binary_file_is_placed_in_its_record() {
    let (mut mistyped, second_property) = (binary(), 65 + 9);
    mistyped[second_property] = b'?';
    for bytes in [&mistyped[..], &binary()[..second_property + 8]] {
        let error = model_file::read("a.fbx", bytes).unwrap_err();
        assert!(matches!(error.place, Place::Byte(47..=99)), "{error}");
    }
}

#[test]
fn damage_to_a_text_file_is_placed_on_its_line() {
    let text = figure().text();
    let line = text[..text.find("a: 0,90").unwrap()].lines().count() + 1;
    assert_refused(text.replace("a: 0,90", "a: 0,?"), &format!("a.fbx:{line}: it is damaged here"));
}

#[test]
fn what_is_skipped_is_named() {
    let mut file = figure();
    file.object("Deformer", "cloth", "VertexCacheDeformer", "");
    assert_says(file.scene().warnings.last().unwrap(), "a.fbx: object `cloth`: geometry caches are skipped");
}

#[test]
fn a_binary_name_that_is_not_utf8_is_mended_with_a_warning() {
    let scene = model_file::read("a.fbx", binary()).unwrap();
    assert_eq!(scene.nodes[1].name, "t\u{fffd}te");
    assert_says(&scene.warnings[0], "object `t\u{fffd}te`: some of the file's names are not UTF-8");
}
