//! Markers are never late, lost or doubled.

use crate::fixtures::*;
use throng::*;

#[test]
fn a_hitch_reports_every_marker_in_order() {
    assert_eq!(Solo::playing(clip("Marked").starting_at(ms(100))).trace(350), "a@100 b@200");
}

#[test]
fn markers_on_both_sides_of_the_seam_fire_once_each() {
    assert_eq!(Solo::playing(clip("Edges").starting_at(ms(900))).trace(200), "late@50 last@100 first@100 early@150");
}

#[test]
fn several_loops_in_one_step_each_report() {
    let trace = Solo::playing(clip("Marked").starting_at(ms(250))).step(ms(3000));
    let halves: Vec<f64> = trace.iter().filter(|(_, name)| name == "half").map(|&(time, _)| time).collect();
    assert_eq!(halves, [250.0, 1250.0, 2250.0]);
}

#[test]
fn a_marker_on_a_turns_end_belongs_to_that_turn_alone() {
    let mut solo = Solo::playing(clip("Marked").starting_at(ms(400)));
    assert_eq!([100, 0, 100].map(|step| solo.trace(step)), ["half@100", "", ""]);
}

#[test]
fn a_marker_at_the_start_fires_at_once_and_one_at_the_end_fires_once() {
    let mut once = Solo::playing(clip("Edges").once());
    assert_eq!(once.trace(5000), "first@0 early@50 late@950 last@1000 end@1000");
    assert_eq!(once.trace(5000), "");
    assert_eq!(Solo::playing(clip("Edges")).trace(1000), "first@0 early@50 late@950 last@1000 first@1000");
}

#[test]
fn pausing_on_a_marker_does_not_repeat_it() {
    let mut solo = Solo::playing(clip("Marked"));
    assert_eq!(solo.trace(200), "a@200");
    for _ in 0..100 {
        solo.plain().set_rate(0.0).unwrap().seek(ms(200)).unwrap();
        assert_eq!(solo.trace(10), "");
    }
    solo.plain().set_rate(1.0).unwrap();
    assert_eq!(solo.trace(150), "b@1300");
}

#[test]
fn reverse_reports_markers_backwards_but_not_the_one_it_turns_on() {
    let mut solo = Solo::playing(clip("Marked"));
    assert_eq!(solo.trace(500), "a@200 b@300 half@500");
    solo.plain().set_rate(-1.0).unwrap();
    assert_eq!(solo.trace(400), "b@700 a@800");
    assert_eq!(Solo::playing(clip("Edges").rate(-1.0)).trace(1000), "last@0 late@50 early@950 first@1000 last@1000");
}

#[test]
fn a_seek_reports_only_a_marker_that_it_lands_on() {
    let mut solo = Solo::playing(clip("Marked").starting_at(ms(900)));
    solo.step(ms(0));
    solo.plain().seek(ms(100)).unwrap();
    assert_eq!(solo.trace(150), "a@100");
    solo.plain().seek(ms(500)).unwrap();
    assert_eq!(solo.trace(100), "half@150");
}

#[test]
fn a_command_that_another_undoes_at_once_reports_nothing() {
    let mut solo = Solo::playing(clip("Edges"));
    solo.plain().seek(ms(500)).unwrap();
    assert_eq!(solo.trace(100), "");
}

#[test]
fn a_clip_at_weight_zero_or_fading_out_is_silent() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.plain().blend(clip("Marked").weight(0.0), ms(0)).unwrap();
    assert_eq!(solo.trace(1000), "");
    solo.plain().play(clip("Marked")).unwrap().cross_fade(clip("Slide"), ms(900)).unwrap();
    assert_eq!(solo.trace(1000), "");
}

#[test]
fn a_blend_in_phase_gives_one_footstep_for_each_step() {
    let mut solo = Solo::stick();
    solo.plain()
        .blend(clip("Walk").weight(0.5).in_phase(), ms(0))
        .unwrap()
        .blend(clip("Run").weight(0.5).in_phase(), ms(0))
        .unwrap();
    let steps = solo.step(ms(2000));
    assert_eq!(steps.len(), 4);
    (0..4).for_each(|step| assert_near(steps[step].0, 250.0 + 500.0 * step as f64, 0.005));
}

#[test]
fn a_rate_that_binary_cannot_hold_does_not_drift() {
    let mut solo = Solo::playing(clip("Swing").rate(0.85));
    let hits: Vec<f64> =
        solo.step(ms(11_765_000)).into_iter().filter(|(_, name)| name == "event").map(|(time, _)| time).collect();
    assert_eq!(hits.len(), 10_000);
    for (swing, time) in (0u64..).zip(hits) {
        assert_eq!((time * 1e3).round() as u64, ((swing * 1_000_000 + 400_000) * 100).div_ceil(85));
    }
}

#[test]
fn a_rate_change_in_mid_swing_gives_one_hit_for_each_swing() {
    let mut solo = Solo::playing(clip("Swing"));
    solo.plain().at(at(350)).set_rate(0.5).unwrap();
    solo.plain().at(at(450)).set_rate(2.0).unwrap();
    assert_eq!(solo.trace(1000), "whoosh@300 event@450 whoosh@900 event@950");
}

#[test]
fn a_replay_starts_again_and_reports_its_first_marker_again() {
    let mut solo = Solo::playing(clip("Edges").once());
    assert_eq!(solo.trace(100), "first@0 early@50");
    solo.plain().play(clip("Edges").once()).unwrap();
    assert_eq!(solo.trace(10), "first@100");
    solo.plain().cross_fade(clip("Slide"), ms(200)).unwrap();
    solo.step(ms(90));
    solo.plain().cross_fade(clip("Edges").once(), ms(200)).unwrap();
    assert_eq!(solo.trace(10), "first@200");
}

#[test]
fn events_come_by_time_and_then_by_actor_however_many_there_are() {
    let (mut crowd, mut events) = (Crowd::new(STICK.clone()), Events::with_capacity(1));
    for actor in 0..500 {
        let id = crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
        crowd.plain(id).unwrap().play(clip("Marked").starting_at(ms(10 + actor % 7))).unwrap();
    }
    crowd.advance(ms(1000), &mut events).unwrap();
    assert_eq!(events.len(), 1500);
    assert!(events.is_sorted_by_key(|event| (event.time, event.actor.index())));
}

#[test]
fn a_callback_that_replaces_its_actor_loses_no_event_and_gives_none_to_the_newcomer() {
    let Solo { mut crowd, actor, .. } = Solo::playing(clip("Marked"));
    let (mut heard, mut newcomer) = (Vec::new(), None);
    let mut listen = |crowd: &mut Crowd, event: &Event| {
        heard.push(event.actor);
        if crowd.despawn(event.actor).is_ok() {
            newcomer = crowd.spawn(STICK.rig("stick.glb").unwrap()).ok();
        }
    };
    crowd.advance_with(ms(1000), &mut listen).unwrap();
    crowd.advance_with(ms(1000), &mut listen).unwrap();
    assert_eq!(heard, [actor; 3]);
    assert!(crowd.contains(newcomer.unwrap()) && !crowd.contains(actor));
}

#[test]
fn a_swing_starts_afresh_when_it_is_restarted_or_has_faded_out() {
    for swing in [clip("Swing"), clip("Swing").once()] {
        let mut solo = Solo::playing(swing);
        assert_eq!(solo.trace(500), "whoosh@300 event@400");
        solo.plain().cross_fade(swing.restart(), ms(100)).unwrap();
        assert_eq!(solo.trace(450), "whoosh@800 event@900");
        assert_near(solo.x(), 0.45, 1e-4);
        solo.plain().cross_fade(clip("Other"), ms(100)).unwrap();
        solo.step(ms(150));
        solo.plain().cross_fade(swing, ms(100)).unwrap();
        assert_eq!(solo.trace(450), "whoosh@1400 event@1500");
        assert_near(solo.x(), 0.45, 1e-4);
    }
}

#[test]
fn a_marker_at_the_start_counts_the_loops_of_a_step_that_leaves_the_phase_as_it_was() {
    let mut solo = Solo::playing(clip("Edges").starting_at(ms(250)));
    assert_eq!(solo.step(ms(3000)).iter().filter(|(_, name)| name == "first").count(), 3);
    assert_eq!(solo.layers()[0].phase, 0.25);
}

#[test]
fn steps_of_zero_on_a_marker_or_a_hit_do_not_repeat_it() {
    let attack = clip("Swing").attack(Attack::every(ms(1000)).first_hit_in(ms(400)));
    for (playback, millis, trace) in
        [(clip("Edges"), 0, "first@0"), (clip("Marked"), 200, "a@200"), (attack, 400, "whoosh@300 event@400")]
    {
        let mut solo = Solo::playing(playback);
        assert_eq!(solo.trace(millis), trace);
        (0..100).for_each(|_| assert_eq!(solo.trace(0), ""));
    }
}
