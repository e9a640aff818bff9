//! Settings for clips: loops, markers, additive clips and copies.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, turn};
use glam::{DQuat, DVec3};
use std::time::Duration;
use throng_baker::{ClipSettings, MarkerKind, Position, Reference};
use throng_formats::bank::{Clip, Marker, PHASE_ONE};

/// `Raise` turns from 30° to 40° about Z in two seconds, and `Stand` is one pose, turned 90° about X.
fn file() -> Gltf {
    let mut file = Gltf::arm();
    file.take("Raise").linear(0, "rotation", &[0.0, 2.0], &[turn(DVec3::Z, 30.0), turn(DVec3::Z, 40.0)]);
    file.linear(1, "scale", &[0.0], &[[2.0; 3]]).linear(2, "translation", &[0.0, 2.0], &[[1.0; 3], [1.0, 1.5, 1.0]]);
    file.take("Stand").linear(0, "rotation", &[0.0], &[turn(DVec3::X, 90.0)]);
    file
}

#[track_caller]
fn assert_turns_like(found: DQuat, expected: [f64; 4]) {
    assert!(found.angle_between(DQuat::from_array(expected)) < 5e-4, "{found} is not {expected:?}");
}

#[test]
fn an_additive_clip_holds_its_difference_from_its_first_frame() {
    let additive = ClipSettings::new().additive(Reference::FirstFrame);
    let bank = Decoder::bake(file().baker().clip("Raise", additive));
    let clip = bank.clip("Raise");
    assert_eq!((clip.flags, clip.posed), (Clip::ADDITIVE | Clip::LOOPS, [1; 3]));
    let (start, end) = (bank.local(clip, 0), bank.local(clip, PHASE_ONE));
    assert_turns_like(start[0].rotation, turn(DVec3::Z, 0.0));
    assert_turns_like(end[0].rotation, turn(DVec3::Z, 10.0));
    assert_eq!((end[1].scale, end[1].translation), (DVec3::ZERO, DVec3::ZERO));
    assert_near(end[2].translation, [0.0, 0.5, 0.0], 1e-3);
    assert!((clip.added_reach - 0.5).abs() < 1e-3);
}

#[test]
fn a_difference_applied_after_its_reference_gives_the_source_back() {
    let additive = ClipSettings::new().additive(Reference::Clip("Stand".into(), Position::Phase(0.0)));
    let bank = Decoder::bake(file().baker().clip_copy("Raise", "Added", additive));
    let added = bank.local(bank.clip("a.glb#Added"), PHASE_ONE);
    assert_turns_like(DQuat::from_array(turn(DVec3::X, 90.0)) * added[0].rotation, turn(DVec3::Z, 40.0));
    assert_near(added[1].scale, [1.0; 3], 1e-3);
    assert_eq!((bank.clip("Raise").flags, bank.clip("Raise").added_reach), (Clip::LOOPS, 0.0));
    assert_turns_like(bank.local(bank.clip("Raise"), PHASE_ONE)[0].rotation, turn(DVec3::Z, 40.0));
}

#[test]
fn a_reference_can_be_any_time_of_a_clip() {
    let additive =
        ClipSettings::new().additive(Reference::Clip("a.glb#Raise".into(), Position::Time(Duration::from_secs(1))));
    let bank = Decoder::bake(file().baker().clip("Raise", additive));
    assert_turns_like(bank.local(bank.clip("Raise"), 0)[0].rotation, turn(DVec3::Z, -5.0));
}

#[test]
fn markers_are_in_order_of_phase_and_then_of_kind() {
    let first = ClipSettings::new()
        .marker(MarkerKind::Note("step".into()), Position::Phase(1.0))
        .marker(MarkerKind::Sound, Position::Time(Duration::from_millis(900)))
        .loops(false);
    let more = ClipSettings::new()
        .marker(MarkerKind::Event, Position::Phase(0.45))
        .marker(MarkerKind::Load, Position::Phase(0.0));
    let bank = Decoder::bake(file().baker().clip("Raise", first).clip("a.glb#Raise", more));
    let (tables, clip) = (bank.tables(), bank.clip("Raise"));
    let markers: Vec<_> =
        clip.markers.of(tables.markers).iter().map(|at| (at.phase, at.kind, tables.name(at.name))).collect();
    let expected = [
        (0, Marker::LOAD, "load"),
        (450_000_000, Marker::EVENT, "event"),
        (450_000_000, Marker::SOUND, "sound"),
        (PHASE_ONE, Marker::NOTE, "step"),
    ];
    assert_eq!((&markers[..], clip.flags), (&expected[..], 0));
}

#[test]
fn a_jump_at_the_seam_is_reported_only_for_a_clip_that_is_said_to_loop() {
    let looping = || ClipSettings::new().loops(true);
    Decoder::bake(file().baker().clip("Stand", looping()));
    let baked = file().baker().clip("Raise", looping()).bake().unwrap();
    assert_says(&baked.warnings()[0], "a.glb: clip `a.glb#Raise`: it loops, but jumps at its seam");
}

#[test]
fn a_clip_can_have_its_own_bound() {
    let baked = file().baker().error_mm(4.0).clip("Stand", ClipSettings::new().error_mm(0.25)).bake().unwrap();
    let bounds: Vec<_> = baked.clips().iter().map(|clip| (clip.name.as_str(), clip.error_bound)).collect();
    assert_eq!(bounds, [("a.glb#Raise", 0.004), ("a.glb#Stand", 0.000_25)]);
    assert_eq!((baked.clips().len(), baked.unit_count()), (2, 0));
}

#[test]
fn wrong_settings_are_refused_with_their_cause() {
    let marker = |kind, at| ClipSettings::new().marker(kind, at);
    let reference = |name: &str, at| ClipSettings::new().additive(Reference::Clip(name.into(), Position::Phase(at)));
    let baker = || file().baker();
    for (baker, words) in [
        (baker().clip("Rasie", ClipSettings::new()), "`Rasie`, which is not a clip"),
        (baker().clip("Rasie", ClipSettings::new()), "`Raise`"),
        (baker().clip_copy("stand", "x", ClipSettings::new()), "`Stand`"),
        (baker().clip_copy("Stand", "Raise", ClipSettings::new()), "there is already a clip `a.glb#Raise`"),
        (
            baker().clip("Raise", marker(MarkerKind::Event, Position::Phase(1.4))),
            "is at phase 1.4; it must be a fraction",
        ),
        (baker().clip("Raise", marker(MarkerKind::Event, Position::Phase(f64::NAN))), "is at phase NaN"),
        (baker().clip("Raise", marker(MarkerKind::Load, Position::Time(Duration::MAX))), "past the end at 2.000000 s"),
        (baker().clip("Raise", marker(MarkerKind::Note(String::new()), Position::Phase(0.0))), "a note has no name"),
        (baker().clip("Raise", reference("Stnad", 0.0)), "`Stand`"),
        (baker().clip("Raise", reference("Stand", -1.0)), "its reference is at phase -1"),
        (baker().clip("Raise", ClipSettings::new().error_mm(f64::NAN)), "the error bound is NaN mm"),
        (baker().error_mm(0.0), "the error bound is 0 mm"),
        (baker().unit("units/archer"), "no input is a 0 A.D. mod"),
        (
            baker().input_files("", [("b.glb", file().glb())]).clip("Raise", ClipSettings::new()),
            "`Raise` could mean `a.glb#Raise` or `b.glb#Raise`",
        ),
    ] {
        assert_says(&baker.bake().unwrap_err(), words);
    }
}

#[test]
fn a_marker_keeps_its_place_in_a_second_that_is_cut_from_a_day() {
    let mut file = Gltf::arm();
    file.take("Day").linear(0, "rotation", &[0.0, 86_400.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 40.0)]);
    let [start, hit, end] = [80_000_000, 80_000_250, 80_001_000].map(Duration::from_millis);
    let cut = ClipSettings::new().trim_start(start).trim_end(end).marker(MarkerKind::Event, Position::Time(hit));
    let bank = Decoder::bake(file.baker().clip("Day", cut));
    assert_eq!(bank.clip("Day").markers.of(bank.tables().markers)[0].phase, PHASE_ONE / 4);
}

#[test]
fn a_check_reports_what_a_bake_warns_of_even_at_its_very_end() {
    let baker = file().baker().finished_palettes_mm(1e-6);
    let warning = baker.bake().unwrap().warnings()[0].clone();
    assert_says(&warning, "too fast for finished palettes");
    assert!(baker.check().contains(&warning));
}
