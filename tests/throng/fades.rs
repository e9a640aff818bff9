//! Which way round a joint goes in a fade, worked out by hand on the stick's arm.

use crate::fixtures::*;
use glam::{Quat, Vec3};
use std::sync::LazyLock;
use throng::*;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

/// In one second the arm turns evenly about Z, between two angles in degrees.
const TURNS: [(&str, f32, f32); 4] =
    [("Level", 0.0, 0.0), ("Past", 170.0, 250.0), ("Wheel", 0.0, 360.0), ("Around", 10.0, 350.0)];

static BANK: LazyLock<Bank> = LazyLock::new(|| {
    let nodes = vec![
        Node::new("root", None, Vec3::ZERO),
        Node::new("arm", Some(ROOT), Vec3::Y),
        Node::new("hand", Some(ARM), Vec3::X),
    ];
    let takes = TURNS.map(|(name, from, to)| {
        let times = Vec::from_iter((0..=8).map(|key| key as f32 / 8.0));
        let keys = Keys::Rotation(
            times.iter().map(|time| Quat::from_rotation_z((from + (to - from) * time).to_radians())).collect(),
        );
        Take {
            name: name.into(),
            channels: vec![Channel { node: ARM, interpolation: Interpolation::Linear, times, keys }],
        }
    });
    let model = Document { nodes, skin: vec![0, 1, 2], meshes: vec![], takes: takes.into() }.to_glb();
    let baker = Baker::new().input_files("", [("arm.glb", model)]).error_mm(0.01).root_motion(false);
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
});

fn arm(name: &str) -> Playback {
    Playback::new(BANK.clip(name).unwrap()).looping()
}

fn playing(name: &str) -> Solo {
    let mut solo = Solo::new(&BANK, BANK.rig("arm.glb").unwrap());
    solo.plain().play(arm(name)).unwrap();
    solo
}

#[test]
fn a_joint_keeps_its_way_round_when_the_clips_pass_half_a_turn_apart() {
    let mut solo = playing("Level");
    solo.step(ms(100));
    solo.plain().cross_fade(arm("Past"), ms(1000)).unwrap();
    solo.step(ms(250));
    solo.crowd = Crowd::restore(BANK.clone(), &solo.crowd.snapshot()).unwrap();
    solo.step(ms(250));
    // Halfway to 210°, and not to −150°.
    assert_near(solo.angle(), 105.0, 0.05);
}

#[test]
fn a_blend_that_was_cut_to_takes_the_shorter_way() {
    let mut solo = playing("Level");
    solo.plain().blend(arm("Past"), ms(0)).unwrap();
    solo.step(ms(500));
    assert_near(solo.angle(), -75.0, 0.05);
}

#[test]
fn a_wheel_goes_through_its_seam_in_a_fade_whatever_its_rate() {
    let mut solo = playing("Wheel");
    solo.step(ms(900));
    solo.plain().cross_fade(arm("Level"), ms(400)).unwrap();
    solo.step(ms(200));
    // It was at −36° and is at 36°.
    assert_near(solo.angle(), 18.0, 0.05);

    let mut solo = playing("Level");
    solo.step(ms(100));
    solo.plain().cross_fade(arm("Wheel").starting_at(ms(900)), ms(600)).unwrap();
    solo.plain().at(at(250)).set_rate(0.5).unwrap();
    solo.step(ms(300));
    assert_near(solo.angle(), 22.5, 0.05);
}

#[test]
fn a_stage_that_has_covered_the_pose_chooses_its_way_out_afresh() {
    let mut solo = playing("Level");
    solo.plain().stage(Stage::over(0)).cross_fade(arm("Around").once(), ms(100)).unwrap();
    solo.step(ms(1100));
    solo.plain().stage(Stage::over(0)).stop(ms(200)).unwrap();
    solo.step(ms(100));
    assert_near(solo.angle(), -5.0, 0.05);
}

#[test]
fn a_fifth_fading_clip_is_hurried_out_and_not_dropped() {
    let mut solo = Solo::playing(clip("Slide").rate(0.0));
    for name in ["Other", "Long", "Run", "Pose", "Walk"] {
        solo.step(ms(200));
        let before = solo.x();
        solo.plain().cross_fade(clip(name).rate(0.0), ms(1000)).unwrap();
        solo.step(ms(0));
        assert_near(solo.x(), before.into(), 1e-4);
    }
    assert_eq!(solo.layers().len(), 6);
    // The lightest has a tenth of the weight, and so a tenth of the fade.
    solo.step(ms(105));
    assert_eq!(solo.layers().len(), 5);
}

#[test]
fn a_cross_fade_out_of_a_blend_of_many_clips_drops_none() {
    let mut solo = Solo::playing(clip("Slide").rate(0.0).starting_at(ms(900)));
    for name in ["Other", "Long", "Run", "Pose", "Walk", "Flat", "Up", "Down"] {
        solo.plain().blend(clip(name).rate(0.0), ms(0)).unwrap();
    }
    solo.step(ms(100));
    let before = solo.x();
    solo.plain().cross_fade(clip("Swing"), ms(1000)).unwrap();
    solo.step(ms(0));
    assert_near(solo.x(), before.into(), 1e-4);
    assert_eq!(solo.layers().len(), 10);
}
