//! XMODEL_EXPORT, XANIM_EXPORT and NT_EXPORT.

use super::{cover, notes, sample};
use crate::decoder::{Decoder, assert_near, assert_says};
use glam::{DQuat, DVec3, Vec3};
use serde_json::Value;
use throng_baker::{Baker, Space};
use throng_formats::bank::{Clip, RootKey};
use throng_formats::source::scene::Transform;

const MODEL: &str = "stick.XMODEL_EXPORT";
const WALK: &str = "stick_walk.XANIM_EXPORT";
const RELOAD: &str = "stick_reload.XANIM_EXPORT";

/// The samples, with one of them changed.
fn changed(name: &str, change: impl Fn(String) -> String) -> Baker {
    let files = [MODEL, WALK, RELOAD].map(|own| (own, if own == name { change(sample(own)) } else { sample(own) }));
    Baker::new().input_files("", files).space(Space::Source).error_mm(0.02)
}

fn baker() -> Baker {
    changed("", |text| text)
}

fn numbers<const N: usize>(value: &Value) -> [f64; N] {
    std::array::from_fn(|at| value[at].as_f64().unwrap())
}

#[track_caller]
fn assert_local(found: Transform, expected: &Value) {
    assert_near(found.translation, numbers(&expected["t"]), 1e-4);
    let turn = DQuat::from_array(numbers(&expected["q"]));
    assert!(found.rotation.abs_diff_eq(turn, 1e-4) || found.rotation.abs_diff_eq(-turn, 1e-4), "{found:?} {expected}");
}

/// Where a clip starts, and its last key.
fn path(bank: &Decoder, clip: &str) -> [(DVec3, f32); 2] {
    let track = bank.tables().root_tracks[bank.clip(clip).root_track as usize - 1];
    let place = |key: RootKey| (Vec3::from(key.translation).as_dvec3(), key.turn.to_degrees().round());
    [place(track.start), place(*track.keys.of(bank.tables().root_keys).last().unwrap())]
}

#[test]
fn the_samples_bake_to_what_is_expected() {
    let expected: Value = serde_json::from_str(&sample("stick.expected.json")).unwrap();
    let baker = baker().input_files("", [("t.atr", "stick_walk\nstick_reload")]).set("clips.stick_walk.loop", "true");
    let bank = Decoder::bake(baker.set("clips.stick_reload.loop", "false"));
    let (tables, rig) = (bank.tables(), bank.rig(bank.clip("stick_walk")));
    let (names, rest) = (bank.joint_names(rig), bank.local(&tables.clips[rig.rest as usize], 0));
    let mesh = bank.mesh("stick.XMODEL_EXPORT#stick");
    for (at, bone) in expected[MODEL]["bones"].as_array().unwrap().iter().enumerate() {
        assert_eq!(
            (&bone["name"], &bone["parent"]),
            (&names[at].into(), &(rig.joints.of(tables.joints)[at].parent as i16).into())
        );
        assert_local(rest[at], bone);
        let bound =
            crate::decoder::affine(&tables.skins[mesh.skin as usize].joints.of(tables.skin_joints)[at].inverse_bind);
        assert_near(bound.inverse().translation, numbers(&expected[MODEL]["model_space_positions"][names[at]]), 1e-4);
    }
    let (vertices, triangles) = bank.geometry(mesh);
    assert_eq!((vertices.len(), triangles), (4, &[[0, 1, 2], [0, 2, 3]][..]));
    assert_eq!(
        (vertices[1].joints, vertices[1].weights, vertices[2].uv),
        ([1, 5, 0, 0], [0.75, 0.25, 0.0, 0.0], [1.0, 0.0])
    );

    for (file, name) in [(WALK, "stick_walk"), (RELOAD, "stick_reload")] {
        let (clip, expected) = (bank.clip(name), &expected[file]);
        assert_eq!(f64::from(clip.duration_us) / 1e6, expected["length"]);
        assert_eq!(clip.flags & Clip::LOOPS != 0, expected["bake_options"]["looping"]);
        assert_eq!(clip.root_track != 0, expected["bake_options"]["root_motion"]);
        let found = notes(&bank, name).into_iter().map(|(time, text)| serde_json::json!({"time": time, "text": text}));
        assert_eq!(found.collect::<Value>(), expected["notes"]);
        let covers: Vec<_> = expected["covers"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
        assert_eq!(cover(&bank, name).replace("all", &names.join(", ")), covers.join(", "));
        for (frame, expected) in (0..).zip(expected["local_frames"].as_array().unwrap()) {
            for (at, found) in bank.local(clip, frame * 250_000_000).into_iter().enumerate() {
                match expected.get(names[at]) {
                    Some(expected) => assert_local(found, expected),
                    None => assert_eq!(found, rest[at]),
                }
            }
        }
    }
    let ([start, end], walk) = (path(&bank, "stick_walk"), &expected[WALK]);
    assert_near(start.0, numbers(&walk["motion"][0]["t"]), 1e-4);
    assert_near(end.0, numbers(&walk["move_delta_0_1"]["t"]), 1e-4);
    assert_eq!(
        [&walk["motion"][0]["yaw"], &walk["move_delta_0_1"]["yaw"]],
        [start.1, end.1].each_ref().map(|yaw| Value::from(*yaw)).each_ref()
    );
}

#[test]
fn in_the_default_space_the_actor_faces_z_in_metres() {
    let bank = Decoder::bake(baker().space(Space::Gltf));
    let [start, end] = path(&bank, "stick_walk");
    assert_near(end.0, [0.0, 0.0, 48.0 * 0.0254], 1e-5);
    assert_near(start.0, [-10.0 * 0.0254, 0.0, 0.0], 1e-5);
    assert_eq!(start.1, -90.0);
    // The right hand is at −X, and the bib in front of the chest.
    assert_near(bank.joint("stick_reload", 0.0, "tag_weapon_right").translation / 0.0254, [-28.0, 56.0, 0.0], 1e-3);
    let bib = bank.vertices(bank.mesh("stick.XMODEL_EXPORT#stick"), &bank.pose(bank.clip("stick_reload"), 0.0));
    assert_near(bib[0] / 0.0254, [-6.0, 36.0, 3.0], 1e-3);
}

#[test]
fn movement_that_is_not_root_motion_stays_in_the_pose() {
    let bank = Decoder::bake(baker().root_motion(false));
    assert_eq!(bank.clip("stick_walk").root_track, 0);
    assert_near(bank.joint("stick_walk", 0.5, "pelvis").translation, [24.0, 0.0, 36.0], 2e-3);
    let bank =
        Decoder::bake(baker().set("clips.stick_walk.trimStart", "0.5").set("clips.stick_reload.rootTravel", "true"));
    let [start, end] = path(&bank, "stick_walk");
    assert_near(start.0, [0.0, -34.0, 0.0], 1e-4);
    assert_near(end.0, [24.0, 0.0, 0.0], 1e-4);
    assert_near(bank.joint("stick_walk", 0.5, "pelvis").translation, [0.0, 0.0, 36.0], 2e-3);
    assert_eq!(notes(&bank, "stick_walk"), [(0.5, "footstep")]);
    assert_eq!(path(&bank, "stick_reload"), [(DVec3::ZERO, -90.0), (DVec3::ZERO, 0.0)]);
}

/// An animation of the root alone, which is at these heights and yaws from frame 7 on.
fn spin(frames: &[(f64, f64)], ending: &str) -> String {
    let frame = |(number, &(height, yaw)): (i32, &(f64, f64))| {
        let (sin, cos) = yaw.to_radians().sin_cos();
        format!(
            "FRAME {number}\nPART 0\nOFFSET 5 0 {height}\nX {cos:.4} {sin:.4} 0\nY {:.4} {cos:.4} 0\nZ 0 0 1\n",
            -sin
        )
    };
    let (count, frames) = (frames.len(), (7..).zip(frames).map(frame).collect::<String>());
    format!(
        "ANIMATION\nVERSION 3\nNUMPARTS 1\nPART 0 \"tag_origin\"\nFRAMERATE 30\nNUMFRAMES {count}\n{frames}{ending}"
    )
}

#[test]
fn a_yaw_is_unwrapped_and_a_rise_is_root_motion() {
    let frames = [0.0, 1.0, 2.0, 3.0, 4.0].map(|frame| (frame, 150.0 + 100.0 * frame));
    let baker = baker().input_files("", [("spin.xanim_export", spin(&frames, ""))]);
    let bank = Decoder::bake(baker.clone());
    assert_eq!(path(&bank, "spin"), [(DVec3::new(5.0, 0.0, 0.0), 150.0), (DVec3::new(0.0, 0.0, 4.0), 400.0)]);
    assert_near(bank.joint("spin", 0.08, "leg l").translation, [0.0, 4.0, 36.0], 5e-3);
    let bank = Decoder::bake(baker.set("clips.spin.rootHeight", "false"));
    assert_near(bank.joint("spin", 0.1, "leg l").translation, [0.0, 4.0, 39.0], 5e-3);
}

#[test]
fn notes_come_from_every_list_in_order_with_their_own_text() {
    let list = "NUMKEYS 5\nFRAME 8 \"z\"\nFRAME 8 \"say \\\"a\\\" // \"b\"\"\nFRAME 99 \"event\"\nFRAME 9 \"end\"\nFRAME 8 \"z\"";
    let files = [
        ("a/spin.XANIM_EXPORT", spin(&[(0.0, 0.0); 3], list)),
        ("a/SPIN.NT_EXPORT", "FIRSTFRAME 0\nNUMFRAMES 3\nNUMKEYS 2\nFRAME 1 \"last\"\nFRAME 0 \"first\"".into()),
        ("b/spin.NT_EXPORT", "FIRSTFRAME 0\nNUMFRAMES 3\nNUMKEYS 0".into()),
        ("pose.XANIM_EXPORT", spin(&[(0.0, 0.0)], "NUMKEYS 1\nFRAME 7 \"only\"").replace("NUMKEYS", "\nnumkeys")),
    ];
    let baked = baker().input_files("", files).bake().unwrap();
    let bank = Decoder::new(&baked);
    let expected = [(0.0, "first"), (0.5, "z"), (0.5, "say \"a\" // \"b\""), (0.5, "z"), (0.5, "last"), (1.0, "event")];
    assert_eq!(notes(&bank, "spin"), expected);
    assert_eq!((notes(&bank, "pose"), bank.clip("pose").duration_us), (vec![(0.0, "only")], 0));
    let [outside, unused] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert_says(outside, "spin.XANIM_EXPORT:28: the note is at frame 99, outside 7 to 9");
    assert_says(unused, "b/spin.NT_EXPORT: it belongs to no clip");
}

#[test]
fn the_order_of_inputs_and_the_version_of_a_model_make_no_difference() {
    let bytes = |baker: Baker| baker.space(Space::Source).error_mm(0.02).bake().unwrap().bytes().to_vec();
    let apart =
        [WALK, MODEL, RELOAD].iter().fold(Baker::new(), |baker, name| baker.input_files("", [(name, sample(name))]));
    let seventh = |text: String| {
        let text = text.replace("VERSION 6", "VERSION 7").replace("NUMBONES 6", "NUMBONES 6\nNUMCOSMETICS 0");
        text.replace("NUMVERTS", "NUMVERTS32").replace("VERT ", "VERT32 ").replace("TRI ", "TRI16 ")
    };
    let fifth = |text: String| {
        let text = text.replace("VERSION 6", "VERSION 5").replace("\nNORMAL", "").replace("\nUV 1", "");
        text.replace("\nCOLOR 1.000000 1.000000 1.000000 1.000000", "")
    };
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', " \t\r\n"));
    for other in [apart, changed(MODEL, seventh), changed(MODEL, fifth), changed(WALK, saved)] {
        assert!(bytes(other) == bytes(baker()));
    }
}

#[test]
fn an_animation_goes_to_the_model_that_has_its_parts() {
    let gun = sample(MODEL).replace("Spine", "Barrel").replace("Arm R", "Bolt").replace("Leg L", "Belt");
    let bank = Decoder::bake(baker().input_files("", [("gun.XMODEL_EXPORT", &*gun)]));
    assert_eq!(crate::figure::rig_of(&bank, "stick_walk"), MODEL);
    let baked = changed(MODEL, |_| gun.clone()).bake().unwrap();
    assert_says(&baked.warnings()[0], "stick.XMODEL_EXPORT lacks 2 of its parts, such as `arm r`");
    let alone = Baker::new().input_files("", [(WALK, sample(WALK))]).bake().unwrap_err();
    assert_says(&alone, "bake it together with its model's file");
}

#[test]
fn a_bad_file_is_refused_at_its_line() {
    for (file, from, to, words) in [
        (MODEL, "VERSION 6", "VERSION 4", ":3: `VERSION` is 4; it must be a whole number from 5 to 7"),
        (MODEL, "NUMBONES 6", "NUMBONES 999999999", ":5: `NUMBONES` is 999999999"),
        (MODEL, "BONE 1 0 ", "BONE 1 2 ", ":5: the bones must all hang from one root"),
        (MODEL, "BONE 1 0 ", "BONE 1 -1 ", ":5: the bones must all hang from one root"),
        (MODEL, "BONE 1 0 ", "BONE 1 6 ", ":7: the parent is 6"),
        (MODEL, "\"Spine\"", "\"PELVIS\"", ":8: the name `pelvis` is empty or repeated"),
        (MODEL, "X 0.000000, -1.", "X 0.000000, 1.", ":18: the bone's axes are mirrored"),
        (MODEL, "OFFSET 0.000000", "OFFSET NaN", ":14: `NaN` must be a number"),
        (MODEL, "OFFSET 0.0", "OFFSET 0,0", ":14: it has 4 numbers, and needs 3; write decimals with a point"),
        (MODEL, "NUMVERTS 4", "NUMVERTS 1000000000", "found `NUMFACES` where there should be `VERT`"),
        (MODEL, "BONE 5 0.25", "BONE 6 0.25", "the bone is 6"),
        (MODEL, "VERT 2\nNORMAL", "VERT 4\nNORMAL", "`VERT` is 4"),
        (MODEL, "TRI 0 0", "TRI 0 1", "it has `MATERIAL` 1, and `NUMMATERIALS` is 1"),
        (RELOAD, "FRAMERATE 10", "FRAMERATE 0", ":11: `FRAMERATE` is 0"),
        (RELOAD, "NUMFRAMES 5", "NUMFRAMES 0", ":12: `NUMFRAMES` is 0"),
        (RELOAD, "NUMFRAMES 5", "NUMFRAMES 4", "found `FRAME` where there should be nothing more"),
        (RELOAD, "FRAME 102", "FRAME 103", "frames count up by 1, so it must be 102"),
        (RELOAD, "done\"", "done", "it needs a text between quotation marks"),
    ] {
        assert_says(&changed(file, |text| text.replacen(from, to, 1)).bake().unwrap_err(), words);
    }
    for (file, end) in [(MODEL, "MATERIAL 0"), (RELOAD, "NOTETRACKS")] {
        for (length, _) in sample(file).split(end).next().unwrap().trim_end().match_indices('\n') {
            assert_says(&changed(file, |text| text[..length].into()).bake().unwrap_err(), "cut short");
        }
    }
}
