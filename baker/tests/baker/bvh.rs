//! BVH files that the tests write.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::model_file::{self, joint_names, place};
use throng_baker::Baker;
use throng_formats::source::scene::Scene;

/// A root with these channels and rows, a child one unit up, and an end site two units further. Rows start on line 19.
fn file(channels: &str, frame_time: f64, rows: &[&str]) -> String {
    let (count, frames, rows) = (channels.split(' ').count(), rows.len(), rows.join("\n"));
    format!(
        "HIERARCHY\nROOT hip\n{{\nOFFSET 0 0 0\nCHANNELS {count} {channels}\nJOINT tête haute\n{{\nOFFSET 0 1 0\n\
         CHANNELS 0\nEnd Site\n{{\nOFFSET 0 2 0\n}}\n}}\n}}\nMOTION\nFrames: {frames}\nFrame Time: {frame_time}\n{rows}\n"
    )
}

fn nod() -> String {
    file("Xposition Zrotation", 0.5, &["0 0", "1.5 45", "3 90"])
}

fn read(text: &str) -> Scene {
    model_file::read("a.bvh", text).unwrap()
}

#[track_caller]
fn assert_head(text: &str, time: f64, expected: [f64; 3]) {
    assert_near(place(&read(text), "tête haute", time).translation, expected, 1e-9);
}

#[test]
fn rotations_apply_in_the_order_of_the_channels() {
    assert_head(&file("Zrotation Xrotation", 1.0, &["90 90"]), 0.0, [0.0, 0.0, 1.0]);
    assert_head(&file("Xrotation Zrotation", 1.0, &["90 90"]), 0.0, [-1.0, 0.0, 0.0]);
}

#[test]
fn each_joint_has_its_own_channels_and_a_position_replaces_its_offset() {
    let text = file("Zrotation", 1.0, &["90 5 2"]).replace("CHANNELS 0", "CHANNELS 2 Yposition Yscale");
    let text = text.replace("OFFSET 0 1 0", "OFFSET 0 1 7");
    assert_head(&text, 0.0, [-5.0, 0.0, 7.0]);
    assert_near(place(&read(&text), "tête haute_End", 0.0).translation, [-9.0, 0.0, 7.0], 1e-9);
}

#[test]
fn end_sites_are_not_joints_and_there_is_one_take_and_no_unit() {
    let scene = read(&nod());
    assert_eq!(joint_names(&scene), ["hip", "tête haute"]);
    assert_eq!((scene.takes.len(), &*scene.takes[0].name, scene.takes[0].duration), (1, "#0", 1.0));
    assert_eq!(scene.space.metres_per_unit, None);
}

#[test]
fn several_roots_share_the_rows() {
    let second = "ROOT hip{OFFSET 0 0 0 CHANNELS 1 Zposition}\nMOTION";
    let scene = read(&file("Xposition", 1.0, &["1 2"]).replace("MOTION", second));
    assert_eq!(joint_names(&scene), ["hip", "tête haute", "hip#2"]);
    assert_near(place(&scene, "hip#2", 0.0).translation, [0.0, 0.0, 2.0], 0.0);
}

#[test]
fn whole_turns_are_followed_and_wrapped_angles_are_not_turns() {
    assert_head(&file("Zrotation", 1.0, &["0", "720", "720"]), 0.125, [-1.0, 0.0, 0.0]);
    assert_head(&file("Zrotation", 0.01, &["0", "360", "720"]), 0.015, [0.0, -1.0, 0.0]);
    assert_head(&file("Zrotation", 1.0, &["170", "-170"]), 0.5, [0.0, -1.0, 0.0]);
    assert_head(&file("Zrotation", 0.01, &["362", "361", "-1", "-2"]), 0.015, [0.0, 1.0, 0.0]);
}

#[test]
fn loose_text_gives_the_clean_result() {
    model_file::assert_bakes_alike_however_saved("a.bvh", &nod());
    let loose = [
        nod().replace("Time: 0.5", "Time :\t.5"),
        nod().replace("Frames: ", "FRAMES:").replace("Zrotation", "zROTATION"),
        nod().replace("\n{", "{"),
        nod().replace("1.5 45", "+15e-1\n45."),
        nod() + "7 7\n",
    ];
    for text in loose {
        let scene = read(&text);
        assert_eq!((scene.nodes, scene.takes, scene.warnings), (read(&nod()).nodes, read(&nod()).takes, vec![]));
    }
    assert_says(&read(&(nod() + "7 7\n8 8")).warnings[0], "a.bvh:21: `Frames` says 3");
}

#[test]
fn a_file_without_rows_is_a_skeleton() {
    for text in [&file("Zrotation", 0.0, &[]), nod().split("MOTION").next().unwrap()] {
        assert_eq!((read(text).joints.len(), read(text).takes.len()), (2, 0));
    }
}

#[test]
fn an_error_names_its_line_and_its_cause() {
    let cases = [
        ("HIERARCHY", "<html>", "a.bvh:1: found `<html>` where there should be `HIERARCHY`"),
        ("Zrotation", "Wrotation", "a.bvh:5: found `Wrotation` where there should be one of 2 channels"),
        ("CHANNELS 2", "CHANNELS 99999999999", "a.bvh:5: a joint can have at most 9 channels"),
        ("}\nMOTION", "MOTION", "a.bvh:15: found `MOTION` where there should be a part of `hip` or the `}`"),
        ("Frames: 3", "Frames: 4", "a.bvh:21: the file ends after 3 whole rows"),
        ("Frames: 3", "Frames: 4000001", "a.bvh:17: 4000001 frames times 2 joints is more than the limit"),
        ("Time: 0.5", "Time: 0", "a.bvh:18: the frame time is 0"),
        ("1.5 45", "1,5 45", "a.bvh:20: found `1,5` where there should be a number with a decimal point"),
        ("1.5 45", "nan 45", "a.bvh:20: found `nan` where there should be a finite number"),
        ("1.5 45", "1.5", "a.bvh:20: a row must have 2 numbers, one for each channel, and this has 1"),
        ("1.5 45", "1.5 45 1", "a.bvh:20: a row must have 2 numbers, one for each channel, and this has more"),
        ("1.5 45", "1.5 1e14", "the turns of `hip` need more keys than the limit"),
        ("CHANNELS 0\n", &"JOINT a {".repeat(100_000), "a.bvh:9: it passes the limit of 1024 joints"),
    ];
    for (clean, broken, message) in cases {
        assert_says(&model_file::read("a.bvh", nod().replace(clean, broken)).unwrap_err(), message);
    }
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    model_file::assert_survives("a.bvh", nod().as_bytes());
}

#[test]
fn a_capture_with_six_channels_below_its_root_bakes_to_its_rows_at_the_scale_that_is_given() {
    let rows = ["0 0 0 0 90 0 0 0 0", "90 0 0 0 90 10 90 0 0"];
    let text = file("Zrotation Xrotation Yrotation", 0.008_333_3, &rows)
        .replace("Time: 0.", "Time: .")
        .replace("OFFSET 0 1 0", "OFFSET 0 90 0")
        .replace("CHANNELS 0", "CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation");
    let baker = || Baker::new().input_files("", [("a.bvh", text.clone())]).root_motion(false);
    for (baker, scale) in [(baker(), 1.0), (baker().set("scale", "0.01"), 0.01)] {
        let bank = Decoder::bake(baker);
        let [first, last] = [0.0, 1.0].map(|time| bank.joint("#0", time, "tête haute"));
        assert_eq!(bank.clip("#0").duration_us, 8333);
        assert_near(first.translation / scale, [0.0, 90.0, 0.0], 0.05);
        assert_near(last.translation / scale, [-90.0, 0.0, 10.0], 0.05);
        assert_near(last.matrix3.y_axis.normalize(), [0.0, 0.0, 1.0], 0.02);
    }
}
