//! Clocks: long runs, small steps, ends, reverse and seeking.

use crate::fixtures::*;
use std::time::Duration;
use throng::*;
use throng_formats::bank::{BankData, PHASE_ONE};

const WEEK: Duration = Duration::from_secs(7 * 86_400);

#[test]
fn a_loop_keeps_its_speed_after_a_week() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(WEEK);
    solo.step(ms(250));
    assert_eq!(solo.layers()[0].phase, 0.25);
    assert_near(solo.x(), 0.25, 1e-4);
}

#[test]
fn thirty_steps_of_a_thirtieth_make_a_second() {
    for rate in [30, 60, 144] {
        let mut solo = Solo::stick();
        (0..rate).for_each(|_| drop(solo.step(Duration::from_secs(1) / rate)));
        assert_eq!(solo.crowd.now(), at(1000));
    }
}

#[test]
fn a_fraction_of_a_tick_still_moves_the_pose_after_twenty_million_ticks() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(ms(200) * 20_000_000);
    solo.step(ms(200));
    let start = solo.crowd.span().start();
    assert_near(solo.joint_at("root", start + ms(100)).x, 0.1, 1e-4);
    assert_eq!(solo.layers_at(start + Duration::from_micros(1))[0].phase, 1e-6);
}

#[test]
fn a_clip_of_no_length_is_a_pose_whose_marker_fires_once() {
    let mut looping = Solo::playing(clip("Pose").looping());
    assert_eq!(looping.trace(5000), "only@0");
    assert_near(looping.x(), 5.0, 1e-4);
    assert_eq!(Solo::playing(clip("Pose").once()).trace(5000), "only@0 end@0");
}

#[test]
fn a_one_shot_holds_its_last_key() {
    let mut solo = Solo::playing(clip("Slide").once());
    assert_eq!(solo.trace(1000), "end@1000");
    assert_near(solo.x(), 1.0, 1e-4);
    assert_eq!(solo.trace(9000), "");
    assert_near(solo.x(), 1.0, 1e-4);
}

#[test]
fn a_loop_runs_backwards_through_its_seam() {
    let mut solo = Solo::playing(clip("Slide").starting_at(ms(100)).rate(-1.0));
    solo.step(ms(2300));
    assert_eq!(solo.layers()[0].phase, 0.8);
}

#[test]
fn a_one_shot_played_backwards_starts_at_its_end_and_finishes_at_zero() {
    let mut solo = Solo::playing(clip("Slide").once().rate(-2.0));
    solo.step(Duration::ZERO);
    assert_near(solo.x(), 1.0, 1e-4);
    assert_eq!(solo.trace(2000), "end@500");
    assert_near(solo.x(), 0.0, 1e-4);
}

#[test]
fn a_new_rate_in_the_middle_of_a_turn_bends_the_clock_there() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.plain().at(at(100)).set_rate(3.0).unwrap();
    solo.step(ms(200));
    assert_eq!([50, 100, 200].map(|time| solo.layers_at(at(time))[0].phase), [0.05, 0.1, 0.4]);
}

#[test]
fn a_seek_wraps_in_a_loop_and_is_clamped_in_a_one_shot() {
    for (playback, phase) in [(clip("Slide"), 0.25), (clip("Slide").once(), 1.0)] {
        let mut solo = Solo::playing(playback);
        solo.plain().seek(ms(3250)).unwrap();
        solo.step(Duration::ZERO);
        assert_eq!(solo.layers()[0].phase, phase);
    }
}

#[test]
fn sixtieths_keep_their_pace_where_a_float_clock_would_race_or_stop() {
    for start in [Duration::from_secs(1 << 18), Duration::from_secs(1 << 19), WEEK] {
        let mut solo = Solo::playing(clip("Slide"));
        solo.step(start);
        for frame in 1..60 {
            solo.step(Duration::from_secs(1) / 60);
            assert_near(solo.layers()[0].phase, f64::from(frame) / 60.0, 1e-6);
        }
    }
}

#[test]
fn a_one_shot_holds_before_the_interval_that_leads_a_loop_back() {
    let baked = throng_baker::Baker::new().input_files("", [("stick.glb", stick())]).root_motion(false).bake().unwrap();
    let mut tables = BankData::copy(baked.bytes()).unwrap().tables().to_buf();
    tables.clips.iter_mut().for_each(|clip| clip.hold = PHASE_ONE / 5 * 4);
    let bank = Bank::from_bytes(&tables.to_bytes()).unwrap();
    let slide = Playback::new(bank.clip("Slide").unwrap());
    for (playback, millis, x) in [(slide, 900, 0.9), (slide.once(), 900, 0.8), (slide.once(), 5000, 0.8)] {
        let mut solo = Solo::new(&bank, bank.rig("stick.glb").unwrap());
        solo.plain().play(playback).unwrap();
        solo.step(ms(millis));
        assert_near(solo.x(), x, 1e-3);
    }
}
