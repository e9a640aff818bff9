//! Root motion, from the source's curves to the game's transforms.

use crate::fixtures::{Solo, assert_near, at, evaluate, sample_path};
use glam::{Affine3A, Mat4, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;
use std::time::Duration;
use throng::*;
use throng_baker::{Baker, ClipSettings, Reference};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

const HIPS: usize = 1;
const TARGET: usize = 4;

/// A take of one second in which the hips follow a path, at so many even steps.
fn hips(name: &str, steps: u16, path: impl Fn(f32) -> (Vec3, Quat)) -> Take {
    let times: Vec<f32> = (0..=steps).map(|step| f32::from(step) / f32::from(steps)).collect();
    let (places, rotations) = times.iter().map(|&time| path(time)).map(|(place, turn)| (place + Vec3::Y, turn)).unzip();
    let channel = |keys| Channel { node: HIPS, interpolation: Interpolation::Linear, times: times.clone(), keys };
    Take { name: name.into(), channels: vec![channel(Keys::Translation(places)), channel(Keys::Rotation(rotations))] }
}

fn straight(name: &str, travel: Vec3) -> Take {
    hips(name, 1, |time| (travel * time, Quat::IDENTITY))
}

/// A still root, with hips, a spine and a head, and beside them a foot's target.
fn walker() -> Document {
    let nodes = vec![
        Node::new("root", None, Vec3::ZERO),
        Node::new("hips", Some(0), Vec3::Y),
        Node::new("spine", Some(HIPS), Vec3::Y * 0.4),
        Node::new("head", Some(2), Vec3::new(0.0, 0.6, 0.1)),
        Node::new("target", Some(0), Vec3::X * 0.2),
    ];
    let wave = |time: f32| (TAU * time).sin();
    let mut swerve = hips("Swerve", 7, |time| {
        let place = Vec3::new(0.5 + time * time, 0.1 * wave(time), 2.0 * time + 0.2 * wave(time));
        (place, Quat::from_rotation_y(4.5 * time + 0.3 * wave(time)) * Quat::from_rotation_x(0.3))
    });
    let keys = Keys::Translation(vec![Vec3::X * 0.2, Vec3::new(1.0, 0.0, 2.0)]);
    let throw = Channel { node: TARGET, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    swerve.channels.push(throw.clone());
    let mut hop = straight("Hop", Vec3::Z);
    hop.channels[0] = Channel { interpolation: Interpolation::Step, times: vec![0.0, 0.5], ..hop.channels[0].clone() };
    let takes = vec![
        straight("Walk", Vec3::Z * 2.0),
        straight("Run", Vec3::Z * 6.0),
        straight("Climb", Vec3::Y),
        hips("Corner", 1, |time| (Vec3::Z * time, Quat::from_rotation_y(FRAC_PI_2 * time))),
        hips("Bend", 40, |time| {
            let turn = Quat::from_rotation_y(FRAC_PI_2 * time);
            (Vec3::X - turn * Vec3::X, turn)
        }),
        hips("Idle", 8, |time| (Vec3::new(0.1 * wave(time), 0.0, 0.02 * time), Quat::from_rotation_y(0.03 * time))),
        hips("Spin", 8, |time| (Vec3::ZERO, Quat::from_rotation_y(TAU * time))),
        hips("Flip", 8, |time| (Vec3::Z * time, Quat::from_rotation_x(TAU * time))),
        Take { name: "Throw".into(), channels: vec![throw] },
        swerve,
        hop,
    ];
    Document { nodes, skin: (0..5).collect(), meshes: vec![], takes }
}

fn baker() -> Baker {
    Baker::new().input_files("", [("walker.glb", walker().to_glb())])
}

fn bake(baker: Baker) -> Bank {
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
}

static WALKER: LazyLock<Bank> = LazyLock::new(|| bake(baker()));

fn clip(name: &str) -> Playback {
    WALKER.clip(name).unwrap().into()
}

fn info<'a>(bank: &'a Bank, name: &str) -> ClipInfo<'a> {
    bank.clip_info(bank.clip(name).unwrap()).unwrap()
}

fn playing(playback: Playback) -> Solo {
    let mut solo = Solo::new(&WALKER, WALKER.rig("walker.glb").unwrap());
    solo.plain().play(playback).unwrap();
    solo
}

fn playing_in(bank: &Bank, name: &str) -> Solo {
    let mut solo = Solo::new(bank, info(bank, name).rig().id());
    solo.plain().play(Playback::new(bank.clip(name).unwrap()).once()).unwrap();
    solo
}

/// Plays one turn, and gives its root motion.
fn step(solo: &mut Solo, millis: u64) -> RootMotion {
    solo.step(ms(millis));
    let span = solo.crowd.span();
    span.root_motion(solo.actor, span.start(), span.end()).unwrap()
}

fn steps(solo: &mut Solo, count: u64, millis: u64) -> RootMotion {
    (0..count).fold(RootMotion::IDENTITY, |sum, _| sum.then(step(solo, millis)))
}

#[track_caller]
fn assert_moves(motion: RootMotion, translation: [f32; 3], turn: f32, tolerance: f32) {
    let miss = (motion.translation() - translation.into()).mag().max((motion.turn() - turn).abs());
    assert!(miss <= tolerance, "{motion:?} is not {translation:?} with a turn of {turn}");
}

/// The root motion times the pose is the pose that was baked with nothing taken out, at many times between keys.
fn assert_nothing_is_lost(bank: &Bank, whole: &Bank, name: &str, joints: &[&str]) {
    let ([mut split, mut whole], clip) = ([bank, whole].map(|bank| playing_in(bank, name)), info(bank, name));
    split.step(clip.duration());
    whole.step(clip.duration());
    for time in (0..=97).map(|part| Time::ZERO + clip.duration() * part / 97) {
        let root = Transform::from(split.crowd.span().root_motion(split.actor, Time::ZERO, time).unwrap());
        for joint in joints {
            let miss = (root.transform_point(split.joint_at(joint, time)) - whole.joint_at(joint, time)).mag();
            assert!(miss <= 1.1 * clip.error_bound(), "{name}: {joint} is {miss} off at {time}");
        }
    }
}

#[test]
fn root_motion_times_the_pose_is_the_source() {
    let whole = bake(baker().root_motion(false).error_mm(0.1));
    assert!(whole.clips().all(|clip| clip.root_motion().is_none()));
    for name in ["Walk", "Corner", "Bend", "Flip", "Hop", "Swerve"] {
        assert_nothing_is_lost(&WALKER, &whole, name, &["hips", "spine", "head"]);
    }
    assert_nothing_is_lost(&WALKER, &whole, "Swerve", &["target"]);
    assert_near(info(&WALKER, "Swerve").root_motion().unwrap().turn(), 4.5, 1e-5);
}

#[test]
fn motion_that_the_game_gets_is_gone_from_the_pose() {
    for (name, spot) in [("Walk", 0.0), ("Bend", 0.0), ("Hop", 0.0), ("Swerve", 0.5)] {
        let mut solo = playing(clip(name));
        for _ in 0..40 {
            solo.step(ms(33));
            let [root, hips] = ["root", "hips"].map(|joint| solo.joint_at(joint, solo.crowd.now()));
            assert!(root.mag() < 1e-6 && (hips.x - spot).hypot(hips.z) < 0.01, "{name}: {root:?} {hips:?}");
        }
    }
    assert!(info(&WALKER, "Walk").bounds().max().z < 0.2);
}

#[test]
fn a_clip_in_place_neither_creeps_nor_costs_a_byte() {
    let in_place = ["Idle", "Spin", "Climb", "Throw"];
    let whole = bake(baker().root_motion(false));
    for name in in_place {
        assert_eq!(info(&WALKER, name).root_motion(), None, "{name}");
        assert_eq!(info(&WALKER, name).bounds(), info(&whole, name).bounds());
        assert_eq!(step(&mut playing(clip(name)), 3_600_500), RootMotion::IDENTITY);
    }
    let kept = ClipSettings::new().root_travel(false).root_turn(false);
    let others = WALKER.clips().filter(|clip| clip.root_motion().is_some());
    let bank = bake(others.fold(baker(), |baker, clip| baker.clip(clip.name(), kept.clone())));
    assert_eq!(bank.content_hash(), whole.content_hash());
}

#[test]
fn in_a_file_that_moves_its_root_the_hips_move_no_actor_unless_asked() {
    let mut file = walker();
    let keys = Keys::Translation(vec![Vec3::ZERO, Vec3::X]);
    let channel = Channel { node: 0, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    file.takes.push(Take { name: "Dodge".into(), channels: vec![channel] });
    let baker = Baker::new().input_files("", [("walker.glb", file.to_glb())]);
    let bank = bake(baker.clip("Run", ClipSettings::new().root_travel(true)));
    assert_eq!(["Dodge", "Corner", "Run"].map(|name| info(&bank, name).speed()), [1.0, 0.0, 6.0]);
}

#[test]
fn settings_say_which_parts_leave_the_pose() {
    let new = ClipSettings::new;
    let bank = bake(
        baker()
            .clip("Climb", new().root_height(true))
            .clip("Idle", new().root_travel(true))
            .clip("Spin", new().root_turn(true))
            .clip("Throw", new().root_travel(true))
            .clip("Corner", new().root_turn(false))
            .clip("Bend", new().root_travel(false))
            .clip("Walk", new().additive(Reference::FirstFrame)),
    );
    for (name, translation, turn) in [
        ("Climb", [0.0, 1.0, 0.0], 0.0),
        ("Idle", [0.0, 0.0, 0.02], 0.0),
        ("Spin", [0.0; 3], TAU),
        ("Throw", [0.8, 0.0, 2.0], 0.0),
        ("Corner", [0.0, 0.0, 1.0], 0.0),
        ("Bend", [0.0; 3], FRAC_PI_2),
        ("Flip", [0.0, 0.0, 1.0], 0.0),
    ] {
        assert_moves(info(&bank, name).root_motion().unwrap(), translation, turn, 1e-5);
    }
    assert_eq!(info(&bank, "Walk").root_motion(), None);
    assert_near(info(&WALKER, "Walk").speed(), 2.0, 1e-6);
    assert_near(info(&WALKER, "Bend").speed(), FRAC_PI_2.into(), 2e-3);
}

#[test]
fn a_step_over_the_seam_goes_forwards() {
    let mut solo = playing(clip("Walk"));
    assert_moves(step(&mut solo, 900), [0.0, 0.0, 1.8], 0.0, 1e-6);
    assert_moves(step(&mut solo, 200), [0.0, 0.0, 0.4], 0.0, 1e-6);
    assert_moves(step(&mut solo, 3000), [0.0, 0.0, 6.0], 0.0, 1e-6);
    let span = solo.crowd.span();
    assert_moves(span.root_motion(solo.actor, at(1900), at(2150)).unwrap(), [0.0, 0.0, 0.5], 0.0, 1e-6);
    assert_moves(span.root_motion(solo.actor, at(2150), at(1900)).unwrap(), [0.0, 0.0, -0.5], 0.0, 1e-6);
}

#[test]
fn four_corners_come_back_to_the_start() {
    assert_moves(step(&mut playing(clip("Corner")), 2000), [1.0, 0.0, 1.0], PI, 1e-6);
    assert_moves(step(&mut playing(clip("Corner")), 4000), [0.0; 3], TAU, 1e-6);
    assert_moves(steps(&mut playing(clip("Corner")), 125, 32), [0.0; 3], TAU, 1e-6);
    assert_moves(step(&mut playing(clip("Corner").rate(-1.0)), 1000), [1.0, 0.0, 0.0], -FRAC_PI_2, 1e-6);
}

#[test]
fn a_track_with_z_up_turns_about_z() {
    let mut tables = throng_formats::bank::BankData::copy(baker().bake().unwrap().bytes()).unwrap().tables().to_buf();
    tables.root_tracks.iter_mut().for_each(|track| track.up = 2);
    tables.root_keys.iter_mut().for_each(|key| key.translation.rotate_right(1));
    let bank = Bank::from_bytes(&tables.to_bytes()).unwrap();
    let mut solo = Solo::new(&bank, bank.rig("walker.glb").unwrap());
    solo.plain().play(bank.clip("Corner").unwrap()).unwrap();
    let moved = step(&mut solo, 3000);
    assert_moves(moved, [0.0, 1.0, 0.0], 3.0 * FRAC_PI_2, 1e-6);
    assert!((Transform::from(moved).transform_point([1.0, 0.0, 5.0]) - [0.0, 0.0, 5.0].into()).mag() < 1e-5);
}

#[test]
fn a_week_or_a_thousand_years_can_be_one_step() {
    const WEEK: u64 = 7 * 86_400_000;
    let mut walker = playing(clip("Walk"));
    assert_moves(step(&mut walker, WEEK + 250), [0.0, 0.0, 1_209_600.5], 0.0, 0.0);
    assert_eq!(step(&mut walker, 52_000 * WEEK).translation().z, 52_000.0 * 1_209_600.0);
    assert_moves(step(&mut walker, 900), [0.0, 0.0, 1.8], 0.0, 1e-6);

    // Half of a walk at 2 m/s and half of a bend of radius 1 m go round a circle.
    let mut blended = playing(clip("Walk"));
    blended.plain().blend(clip("Bend"), Duration::ZERO).unwrap();
    let (moved, radius) = (step(&mut blended, WEEK), (2.0 + FRAC_PI_2) / FRAC_PI_2);
    assert_near(moved.turn(), 604_800.0 * f64::from(FRAC_PI_2) / 2.0, 0.1);
    assert_near((moved.translation() - [radius, 0.0, 0.0].into()).mag(), radius.into(), 0.01);
}

#[test]
fn only_playing_moves_an_actor() {
    let mut solo = playing(clip("Walk"));
    solo.plain().at(at(100)).seek(ms(800)).unwrap();
    solo.plain().at(at(400)).set_rate(0.0).unwrap();
    solo.plain().at(at(500)).set_rate(-2.0).unwrap();
    solo.plain().at(at(600)).play(clip("Run").starting_at(ms(900)).once()).unwrap();
    assert_moves(step(&mut solo, 1000), [0.0, 0.0, 0.8 - 0.4 + 0.6], 0.0, 1e-6);
    assert_moves(solo.crowd.span().root_motion(solo.actor, at(350), at(550)).unwrap(), [0.0, 0.0, -0.1], 0.0, 1e-6);
    assert_eq!(step(&mut solo, 5000), RootMotion::IDENTITY);

    let mut hopper = playing(clip("Hop"));
    assert_eq!([499, 1, 999, 1].map(|millis| step(&mut hopper, millis).translation().z), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn weights_are_normalised_and_only_the_base_stage_counts() {
    let mut solo = playing(clip("Walk").weight(0.8));
    solo.plain().blend(clip("Run").weight(0.8), Duration::ZERO).unwrap();
    solo.plain().stage(Stage::over(0)).play(clip("Corner")).unwrap();
    assert_moves(step(&mut solo, 1500), [0.0, 0.0, 6.0], 0.0, 1e-5);

    let upper = solo.crowd.add_mask(WALKER.rig("walker.glb").unwrap(), &[("spine", 1.0)]).unwrap();
    solo.plain().blend(clip("Idle").mask(upper), Duration::ZERO).unwrap();
    assert_moves(step(&mut solo, 1000), [0.0, 0.0, 4.0], 0.0, 1e-5);

    let mut halting = playing(clip("Walk"));
    halting.plain().cross_fade(clip("Idle"), ms(510)).unwrap();
    assert_moves(step(&mut halting, 1000), [0.0, 0.0, 0.51], 0.0, 1e-5);
}

#[test]
fn a_fade_between_headings_goes_straight_ahead() {
    // Half way round the bend, its track faces 45° away from the walk's, and at its end 90°.
    for start in [500, 990] {
        let mut solo = playing(clip("Bend").starting_at(ms(start)));
        solo.plain().cross_fade(clip("Walk"), ms(20)).unwrap();
        assert_moves(step(&mut solo, 20), [0.0, 0.0, (FRAC_PI_2 + 2.0) * 0.01], FRAC_PI_2 * 0.01, 1e-3);
    }
}

#[test]
fn a_busy_second_hardly_depends_on_its_turns_or_on_drawing() {
    let play = |millis: u64, draws: bool| {
        let mut solo = playing(clip("Swerve"));
        solo.plain().at(at(130)).cross_fade(clip("Corner").rate(1.7), ms(700)).unwrap();
        solo.plain().at(at(510)).cross_fade(clip("Run").rate(-0.5), ms(900)).unwrap();
        solo.plain().at(at(1111)).blend(clip("Bend"), ms(300)).unwrap();
        (0..2000 / millis).fold(RootMotion::IDENTITY, |sum, _| {
            if draws && solo.crowd.span().contains(solo.actor) {
                evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::Portable);
            }
            sum.then(step(&mut solo, millis))
        })
    };
    let fine = play(1, false);
    for millis in [16, 200, 2000] {
        assert_moves(play(millis, false), fine.translation().into(), fine.turn(), 2e-3);
        assert_eq!(play(millis, true), play(millis, false));
    }
}

#[test]
fn the_batch_moves_each_transform_in_its_own_space() {
    let mut solo = playing(clip("Corner"));
    let rig = WALKER.rig("walker.glb").unwrap();
    let late = solo.crowd.spawn(Spawn::from(rig).at(at(250))).unwrap();
    solo.crowd.plain(late).unwrap().at(at(250)).play(clip("Walk")).unwrap();
    solo.crowd.despawn_at(late, at(750)).unwrap();
    solo.step(ms(1000));

    let place = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_y(1.0), Vec3::X * 7.0);
    let start = Transform::from(ultraviolet::Mat4::from(Mat4::from(place).to_cols_array()));
    let (actors, mut transforms) = ([solo.actor, late], [start; 2]);
    solo.crowd.span().apply_root_motion(&actors, &mut transforms).unwrap();
    for (moved, turn) in transforms.iter().zip([FRAC_PI_2, 0.0]) {
        let expected = place * Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::Z);
        let found = Mat4::from_cols_array(ultraviolet::Mat4::from(*moved).as_array());
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found}");
    }

    solo.step(ms(100));
    let (span, before) = (solo.crowd.span(), transforms);
    assert_eq!(span.apply_root_motion(&actors, &mut transforms).unwrap_err().kind(), ErrorKind::StaleActor);
    assert!(span.apply_root_motion(&actors[..1], &mut transforms).is_err());
    assert_eq!(span.root_motion(solo.actor, at(999), at(1100)).unwrap_err().kind(), ErrorKind::OutsideSpan);
    assert_eq!(transforms, before);
}

#[test]
fn a_scenario_reports_the_motion_since_its_last_question() {
    let shop = crate::program::Workshop::new();
    shop.write("walker.throng", baker().bake().unwrap().bytes());
    let commands = r#"{"tick_ms": 300, "until_ms": 4000, "commands": [
        {"at_ms": 100, "actor": "a", "do": "spawn", "clip": "Corner"},
        {"at_ms": 2100, "actor": "a", "do": "root_motion"},
        {"at_ms": 2100, "actor": "a", "do": "play", "clip": "Walk"},
        {"at_ms": 3000, "actor": "a", "do": "root_motion"},
        {"at_ms": 3000, "actor": "a", "do": "despawn"}]}"#;
    shop.write("walk.json", commands);
    let output = shop.output("run walker.throng walk.json");
    let lines: Vec<serde_json::Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 2);
    for (line, [x, z, degrees]) in lines.iter().zip([[1.0, 1.0, 180.0], [0.0, 1.8, 0.0]]) {
        assert_eq!(line["kind"], "root_motion");
        assert_near(line["translation"][0].as_f64().unwrap(), x, 1e-5);
        assert_near(line["translation"][2].as_f64().unwrap(), z, 1e-5);
        assert_near(line["turn_degrees"].as_f64().unwrap(), degrees, 1e-4);
    }
}

#[test]
#[ignore = "needs the sample data"]
fn real_clips_in_place_and_plain_moving_nodes_get_none() {
    for file in ["Fox.glb", "box_animated.gltf", "interpolation_test.gltf", "cesium_man.gltf"] {
        let bank = bake(Baker::new().input(sample_path("clips/gltf").join(file)));
        assert!(bank.clips().all(|clip| clip.root_motion().is_none()), "{file}");
    }
    let knight = || Baker::new().input(sample_path("clips/gltf/Knight.glb"));
    let (bank, whole) = (bake(knight()), bake(knight().root_motion(false).error_mm(0.1)));
    let moving: Vec<_> = bank.clips().filter(|clip| clip.root_motion().is_some()).map(|clip| clip.name()).collect();
    assert_eq!(moving, ["Backward", "Forward", "Left", "Right"].map(|way| format!("Knight.glb#Dodge_{way}")));
    for clip in bank.clips().filter(|clip| clip.root_motion().is_some()) {
        assert_nothing_is_lost(&bank, &whole, clip.name(), &["hips", "head", "hand.r", "foot.l"]);
    }
}

#[test]
#[ignore = "needs the sample data"]
fn a_real_walk_plays_on_the_spot_and_goes_as_far_as_in_its_file() {
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(sample_path("clips/expected.json")).unwrap()).unwrap();
    let frames = expected["files"]["fbx/pab_locomotions.fbx"]["clips"]["walk"]["positions"].as_object().unwrap();
    let hips = |frame: Option<&serde_json::Value>| frame.unwrap()["Hips"][2].as_f64().unwrap() as f32;
    let travel = hips(frames.values().next_back()) - hips(frames.values().next());

    for (space, unit) in [(throng_baker::Space::Gltf, 0.01), (throng_baker::Space::Source, 1.0)] {
        let pab = || Baker::new().input(sample_path("clips/fbx/pab_locomotions.fbx")).space(space);
        let (bank, whole) = (bake(pab()), bake(pab().root_motion(false).error_mm(0.1)));
        assert_moves(info(&bank, "walk").root_motion().unwrap(), [0.0, 0.0, travel * unit], 0.0, unit);
        for gait in ["walk", "jog", "run"] {
            assert_nothing_is_lost(&bank, &whole, gait, &["Hips", "Head", "LeftFoot", "RightHand"]);
        }
        let mut solo = playing_in(&bank, "walk");
        step(&mut solo, 0);
        let start = solo.joint_at("Hips", Time::ZERO);
        step(&mut solo, 5000);
        assert!((solo.joint_at("Hips", at(5000)) - start).z.abs() < 0.2 * unit);
    }

    let bank = bake(Baker::new().input(sample_path("clips/ozz")));
    for name in ["pab_walk", "pab_walk_no_motion"] {
        assert_moves(info(&bank, name).root_motion().unwrap(), [0.0, 0.0, travel * 0.01], 0.0, 0.02);
    }
}

#[test]
fn a_clip_keeps_the_heading_that_it_starts_with_and_a_blend_goes_where_the_body_faces() {
    let mut file = walker();
    file.takes.push(hips("East", 1, |time| (Vec3::X * 2.0 * time, Quat::from_rotation_y(FRAC_PI_2))));
    let bank = bake(Baker::new().input_files("", [("walker.glb", file.to_glb())]));
    let mut solo = playing_in(&bank, "East");
    for travel in [[1.0, 0.0, 0.0], [0.5, 0.0, 0.5]] {
        assert_moves(step(&mut solo, 500), travel, 0.0, 1e-5);
        let hips = solo.crowd.span().socket(solo.actor, solo.name("hips"), solo.crowd.now()).unwrap();
        let facing = hips.transform_point([0.0, 0.0, 1.0]) - hips.translation();
        assert_near((facing - ultraviolet::Vec3::from(travel).normalized()).mag(), 0.0, 1e-3);
        solo.plain().blend(bank.clip("Walk").unwrap(), Duration::ZERO).unwrap();
    }
}

#[test]
fn an_actor_that_is_posed_seldom_or_never_has_the_same_events_and_motion() {
    let bank = bake(baker().set("clips.Corner.markers", "[{ name = 'step', at = 0.3 }]"));
    let play = |tier: Option<Tier>| {
        let (mut solo, mut frame, mut palettes) = (playing_in(&bank, "Corner"), Frame::new(), Palettes::new());
        let (visible, mut turns) = ([Visible::new(solo.actor, Transform::IDENTITY)], Vec::new());
        frame.set_tiers(&[tier.unwrap_or(Tier::FULL)]).unwrap();
        for _ in 0..70 {
            turns.push((step(&mut solo, 16), solo.events.to_vec()));
            if tier.is_some() {
                let plan = solo.crowd.span().plan(solo.crowd.now(), &visible, &mut frame).unwrap();
                let floats = plan.palette_len();
                plan.evaluate(palettes.at_least(floats)).unwrap();
            }
        }
        turns
    };
    let full = play(Some(Tier::FULL));
    assert!(full.iter().flat_map(|(_, events)| events).map(|event| event.time).eq([at(300), at(1000)]));
    let motion = full.iter().fold(RootMotion::IDENTITY, |sum, (motion, _)| sum.then(*motion));
    assert_moves(motion, [0.0, 0.0, 1.0], FRAC_PI_2, 1e-5);
    assert!(play(Some(Tier::FULL.every(4))) == full && play(None) == full);
}
