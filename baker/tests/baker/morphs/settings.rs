//! Curves that the settings give.

use super::{animate, face};
use crate::decoder::{Decoder, assert_says};
use crate::gltf_file::Gltf;
use serde_json::json;
use throng_baker::{BakeError, Baked, ClipSettings, Position};

/// The take `t` lasts 2 s, in which `smile` rises from 0 to 1.
fn file() -> Gltf {
    let mut file = Gltf::arm();
    let node = face(&mut file, json!({"skin": 0}), ["smile", "blink"]);
    animate(file.take("t"), node, "LINEAR", &[0.0, 2.0], &[[0.0; 2], [1.0, 0.0]]);
    file
}

fn bake(settings: &str) -> Result<Baked, BakeError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("art.toml"), settings).unwrap();
    file().baker().settings_file(folder.path().join("art.toml")).bake()
}

#[test]
fn keys_lie_on_the_whole_take_in_any_order_and_two_at_one_point_jump() {
    let settings = r#"
        clips.t.trimStart = 0.25
        [[clips.t.curves]]
        name = "glow"
        keys = [{ at = 0.5, value = 4 }, { time = 1, value = -1 }, { at = 0, value = 0 }]
        [[clips.t.curves]]
        name = "blink"
        keys = [{ at = 1, value = 0.5 }]
    "#;
    let bank = Decoder::new(&bake(settings).unwrap());
    bank.assert_curve("t", "glow", 1e-6, |time| if time < 0.75 { 4.0 * (time + 0.25) } else { -1.0 });
    bank.assert_curve("t", "blink", 0.0, |_| 0.5);
    bank.assert_curve("t", "smile", 1e-6, |time| (time + 0.25) / 2.0);
}

#[test]
fn calls_add_curves_and_a_later_list_takes_their_place() {
    let constant = |name: &str| ClipSettings::new().curve(name, [(Position::Phase(0.0), 2.0)]);
    let baker = file().baker().clip("t", constant("one")).clip("t", constant("two"));
    assert_eq!(Decoder::bake(baker.clone()).curves("t"), [("blink", 1), ("one", 1), ("smile", 2), ("two", 1)]);
    assert_eq!(Decoder::bake(baker.set("clips.t.curves", "[]")).curves("t"), [("blink", 1), ("smile", 2)]);
}

#[test]
fn a_faulty_curve_names_its_line() {
    let curve = |keys: &str| format!("[clips.t]\ncurves = [\n{{ name = \"glow\", keys = [\n{keys}] }}]");
    for (settings, words) in [
        (curve("{ at = 1.5, value = 1 }"), "art.toml:4: `at` is 1.5; it must be a fraction from 0 to 1"),
        (curve("{ at = 1 }"), "art.toml:4: a curve's key needs a `value`"),
        (curve("[0, 1]"), "art.toml:4: a curve's key needs a `value`"),
        (curve("{ at = 1, value = nan }"), "art.toml:4: `value` is NaN; it must be a number"),
        (curve("{ at = 1, valeu = 1 }"), "art.toml:4: `valeu` is not a setting of a curve's key"),
        (curve(""), "art.toml:3: a curve needs a `name`, and at least one key"),
        (
            curve("{ time = 3, value = 1 }"),
            "art.toml:2: clip `a.glb#t`: key 1 of its curve `glow` is at 3 s, past the end",
        ),
        (curve("{ at = 0, value = 1e30 }"), "art.toml:2: clip `a.glb#t`: key 1 of its curve `glow` is 1e30"),
        ("clips.t.curves = 3".into(), "art.toml:1: `curves` is 3; it must be a list"),
    ] {
        assert_says(&bake(&settings).unwrap_err(), words);
    }
    let given = ClipSettings::new().curve("glow", [(Position::Phase(0.0), f64::NAN)]);
    assert_says(&file().baker().clip("t", given).bake().unwrap_err(), "key 1 of its curve `glow` is NaN");
}
