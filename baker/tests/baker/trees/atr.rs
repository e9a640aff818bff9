//! The text of a tree.

use super::sample;
use crate::decoder::{Decoder, assert_says};
use proptest::prelude::*;
use throng_baker::Baker;
use throng_formats::source::{Place, SourceError, atr::Tree};

fn parse(text: impl AsRef<[u8]>) -> Result<Tree, SourceError> {
    Tree::from_bytes("t.atr", "t", text.as_ref())
}

/// Each node but the root: its parent, its name, and its properties in braces if it is a group.
fn outline(text: impl AsRef<[u8]>) -> String {
    let nodes = parse(text).unwrap().entries.into_iter().skip(1).map(|entry| {
        let block = format!("{{{}}}", entry.properties().collect::<Vec<_>>().join(","));
        format!("{}/{}{}", entry.parent, entry.name, if entry.is_leaf() { "" } else { &block })
    });
    nodes.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_parse_error_has_its_kind_its_line_and_a_cure() {
    let (wide, deep) = ("a\n".repeat(65_535), "a {\n".repeat(32) + "b");
    for (text, kind, line) in [
        ("a\nb-c", "BadToken", 2),
        ("a\n\"b\"", "BadToken", 2),
        ("/* \n */ caf\u{e9}", "BadToken", 2),
        ("a / b", "BadToken", 1),
        ("a\n: loopsync { }", "BadToken", 2),
        ("a : loopsync : additive { }", "BadToken", 1),
        ("a { : }", "BadToken", 1),
        ("a\nb c", "TwoNamesOnLine", 2),
        ("a /* */ loopsync { }", "TwoNamesOnLine", 1),
        ("\na : loopsink { }", "UnknownProperty", 2),
        ("a\nb : additive\n\nc", "PropertiesOnLeaf", 2),
        ("a :\nloopsync { }", "PropertiesOnLeaf", 1),
        ("a { b : }", "PropertiesOnLeaf", 1),
        ("a { }\n{ }", "BlockWithoutName", 2),
        ("a {\n{ } }", "BlockWithoutName", 2),
        ("a { }\n\n}", "UnmatchedClose", 3),
        ("a {\nb\n{\nc { }\nd\n", "UnclosedBlock", 3),
        ("\na : loopsync NonLoopSync\n{ }", "ConflictingSync", 2),
        ("a : loopsync {\nb {\nc : loopsync\n{ } } }", "NestedSync", 3),
        ("a\n/* b\n*", "UnterminatedComment", 2),
        ("/*/", "UnterminatedComment", 1),
        ("a {\nRoot }", "ReservedName", 2),
        (&wide, "TooLarge", 65_535),
        (&deep, "TooLarge", 33),
    ] {
        let fault = parse(text).unwrap_err();
        assert!(fault.message.starts_with(&format!("{kind}: ")) && fault.message.contains("; "), "{text:.40}: {fault}");
        assert_eq!(fault.place, Place::Line(line), "{text:.40}");
    }
}

#[test]
fn spacing_case_and_comments_mean_nothing() {
    assert_eq!(outline(""), "");
    assert_eq!(outline("A{1st}b:{}c"), "0/a{} 1/1st 0/b{} 0/c");
    assert_eq!(outline("a:LOOPSYNC complete loopsync//x\n\n/* { */\n{additive}"), "0/a{complete,loopsync} 1/additive");
    assert_eq!(outline("a/* /* \n */b// c\n\t d \t"), "0/a 0/b 0/d");
    assert_eq!(outline(b"\xef\xbb\xbfa // \xff\0\xe9\r\n\x01\0b\x1a"), "0/a 0/b");
}

#[test]
fn a_tree_reads_the_same_however_it_was_saved() {
    let clean = sample("demo.atr");
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for saved in [
        marked.clone().into_bytes(),
        clean.replace('\n', "\r").into(),
        clean.to_uppercase().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(parse(saved), parse(&clean));
    }
}

#[test]
fn a_repeated_name_is_a_node_each_time_and_one_warning() {
    let text = "a\nb { a }\nA\nb";
    assert_eq!(outline(text), "0/a 0/b{} 2/a 0/a 0/b");
    assert_says(
        &parse(text).unwrap().warning().unwrap(),
        "t.atr:2: a repeated name cannot be looked up; rename `a`, `b`",
    );
}

#[test]
fn the_largest_and_deepest_tree_bakes_with_one_warning() {
    let groups: String = (0..31).map(|depth| format!("g{depth} {{\n")).collect();
    let leaves: String = (0..65_503).map(|leaf| format!("l{leaf}\n")).collect();
    let baked = Baker::new().input_files("", [("t.atr", groups + &leaves + &"}".repeat(31))]).bake().unwrap();
    let [warning] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert_says(warning, "t.atr:32: there is no clip for 65503 of its 65503 leaves (`l0`, `l1`");
    let bank = Decoder::new(&baked);
    assert_eq!((bank.tables().trees.nodes.len(), bank.tables().trees.trees[0].rig), (65_535, u32::MAX));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn whatever_parses_gives_a_valid_bank(text in r"(a\n|b \{|c : loopsync \{|d:additive\{|\}|\}|/\*|\*/|//|:|\n){0,10}") {
        prop_assert_eq!(Baker::new().input_files("", [("t.atr", &*text)]).bake().is_ok(), parse(&text).is_ok());
    }
}
