//! Files that are odd, broken or past a limit.

use super::file::{Dae, SKINNED, TRIANGLE, animation};
use crate::decoder::assert_says;
use crate::zero_ad::sources::mod_with;
use glam::DAffine3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_baker::{BakeError, Baked, Baker};

fn sample() -> String {
    let stack = "<translate sid='t'>0 0 3</translate><rotate sid='r'>0 0 1 0</rotate><scale sid='s'>1 1 1</scale>";
    let tangents = [("IN_TANGENT", "0 0 0.7 50"), ("OUT_TANGENT", "0.3 0 2 0")];
    let file = Dae::arm(stack).and(SKINNED).asset("<unit meter='0.5'/><up_axis>Z_UP</up_axis>").geometry(TRIANGLE);
    let joints = [("j", DAffine3::IDENTITY), ("tip", DAffine3::IDENTITY)];
    let file = file.skin(DAffine3::IDENTITY, &joints, &[&[(0, 1.0)], &[(0, 0.5), (1, 0.5)], &[(1, 1.0)]]);
    let file = file.animated(&animation("b", "j/r.ANGLE", ["0 1", "0 50", "BEZIER"], &tangents));
    file.linear("j/t.X", "0 0.25", "7 8").text()
}

fn bake(bytes: impl Into<Vec<u8>>) -> Result<Baked, BakeError> {
    Baker::new().input_files("", [("a.dae", bytes)]).bake()
}

#[test]
fn a_file_bakes_the_same_however_it_was_saved() {
    let (text, clean) = (sample(), bake(sample()).unwrap());
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = text.replace("0 0 3", "\n\t0  +0.0\r\n3E0 ").replace("Z_UP", " z_up\n").replace("1.4.1", "1.5.0");
    for saved in [utf16, text.replace('\n', "\r\n").into_bytes(), spaced.into_bytes()] {
        assert_eq!(bake(saved).unwrap().bytes(), clean.bytes());
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (from, to, words) in [
        ("COLLADA", "X3D", "it must be <COLLADA>"),
        ("url='#scene'", "url='b.dae#scene'", "other files are not opened"),
        ("0 0 3", "0 0 3,5", "write decimals with a point"),
        ("meter='0.5'", "meter='0,5'", "write decimals with a point"),
        ("meter='0.5'", "meter='0'", "it must be above 0"),
        ("Z_UP", "UP", "it must be X_UP"),
        ("0 0 3", "0 0 NaN", "not a finite number"),
        ("0 0 3", "0 0", "has 2 numbers, and must have 3"),
        (">0 0.25<", ">1 0.25<", "times must rise"),
        (">7 8<", ">7<", "2 times but 1 outputs"),
        ("j/t.X", "j/t", "takes 3 numbers"),
        (">0 0 0.7 50<", ">0 0 0.7<", "IN_TANGENT has 3 numbers"),
        ("<p>0 0 1 0 2 0", "<p>0 0 1 0 4 0", "the index 4, and its source has 4 rows"),
        ("<p>0 0 1 0 2 0", "<p>0 0 1 0 2", "each corner takes 2"),
        ("<p>0 0 1 0 2 0", "<p>0 0 1 0", "need 3 corners"),
        ("<v>0 0", "<v>2 0", "follows joint 2 of a skin that has 2"),
        ("<v>0 0", "<v>0 9", "weight number 9 of 4"),
        ("<vcount>1", "<vcount>4000000000", "fewer weights"),
        ("j tip ", "j tip more", "3 joints but 2 inverse bind matrices"),
        ("source='#g'", "source='#skin'", "form a cycle"),
        ("</scale>", "</scale><instance_node url='#j'/>", "contains itself"),
        (">0 50<", ">0 1e30<", "more than the limit"),
    ] {
        assert!(sample().contains(from), "{from}");
        let error = bake(sample().replace(from, to)).expect_err(to);
        assert_says(&error, words);
        assert!(error.file() == Some("a.dae") && error.line().is_some(), "{error}");
    }
}

#[test]
fn instances_cannot_nest_or_multiply_without_limit() {
    let chain = |length: usize, copies: usize| {
        let link =
            |at| format!("<node id='n{at}'>{}</node>", format!("<instance_node url='#n{}'/>", at + 1).repeat(copies));
        let links: String = (0..length).map(link).chain([format!("<node id='n{length}'/>")]).collect();
        bake(Dae::new("<node><instance_node url='#n0'/></node>").library("nodes", &links).text())
    };
    assert!(chain(250, 1).is_ok());
    assert_says(&chain(5000, 1).unwrap_err(), "nested deeper than the limit of 256");
    assert_says(&chain(60, 2).unwrap_err(), "unpacks to more than the limit");
    assert_says(&bake(Dae::new(&"<node type='JOINT'/>".repeat(1025)).text()).unwrap_err(), "1025 nodes are joints");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_gives_a_sound_bank_or_an_error_that_names_it(
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 1..4),
    ) {
        const WORDS: [&str; 14] = ["", "0", "1", "-1", "2", "3", "16", "0 0", "1e-30", "1e-320", "3e38", "-90", "STEP", "HERMITE"];
        let mut text = sample();
        for (place, word) in edits {
            // Edits that leave the XML sound reach much further.
            let places: Vec<_> = text.match_indices(|letter: char| letter.is_ascii_digit() || letter == '#').collect();
            let at = place.get(&places).0;
            text.replace_range(at..=at, WORDS[word.index(WORDS.len())]);
        }
        for outcome in [bake(text.clone()), mod_with(&text).baker().bake()] {
            match outcome {
                Ok(baked) => prop_assert!(baked.clips().iter().all(|clip| clip.error.is_finite())),
                Err(error) => prop_assert!(error.file().is_some(), "{error}"),
            }
        }
    }
}
