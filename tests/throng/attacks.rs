//! Every hit falls on its exact microsecond, on plain actors and on units.

use crate::fixtures::*;
use std::time::Duration;
use throng::*;

fn us(micros: u64) -> Duration {
    Duration::from_micros(micros)
}

/// The same attack on a plain actor and on each unit of the built-in army.
fn attackers(attack: Attack) -> Vec<Solo> {
    let unit = |unit: UnitInfo| {
        let mut solo = Solo::new(&ARMY, Spawn::from(unit.id()).seed(3));
        let state = unit.attacks().next().map_or(solo.name("attack_melee"), |(state, _)| state);
        solo.unit().attack(state, attack).unwrap();
        solo
    };
    ARMY.units().map(unit).chain([Solo::playing(clip("Swing").attack(attack))]).collect()
}

/// The times of the hits up to `until`, in microseconds.
fn hits(solo: &mut Solo, tick: Duration, until: Duration) -> Vec<u64> {
    let (mut times, end) = (Vec::new(), Time::ZERO + until);
    while solo.crowd.now() < end {
        solo.crowd.advance_to(end.min(solo.crowd.now() + tick), &mut solo.events).unwrap();
        times.extend(
            solo.events.iter().filter(|event| event.kind == EventKind::Event).map(|event| event.time.as_micros()),
        );
    }
    times
}

#[test]
fn each_hit_falls_on_its_microsecond_for_any_tick() {
    for (repeat, first) in [(1_000_000, 600_000), (333_337, 0), (700_001, 700_001), (450_000, 2_345_678), (1000, 1)] {
        let expected: Vec<u64> = (first..=5_000_000).step_by(repeat).collect();
        for tick in [1000, 16_667, 200_000, 333_337, 5_000_000] {
            for mut solo in attackers(Attack::every(us(repeat as u64)).first_hit_in(us(first))) {
                assert_eq!(hits(&mut solo, us(tick), ms(5000)), expected, "{repeat} {first} {tick}");
            }
        }
    }
}

#[test]
fn a_hit_lands_on_its_microsecond_after_a_week() {
    let (attack, week) = (Attack::every(us(1_234_567)).first_hit_in(us(765_432)), Duration::from_secs(7 * 86_400));
    let expected: Vec<u64> = (765_432..=week.as_micros() as u64).step_by(1_234_567).collect();
    let mut swordsman = Solo::new(&ARMY, Spawn::from(ARMY.unit("units/swordsman").unwrap()).seed(1));
    swordsman.unit().attack(ARMY.name("attack_melee").unwrap(), attack).unwrap();
    assert!(hits(&mut swordsman, ms(200), week) == expected);

    let mut plain = Solo::playing(clip("Swing").attack(attack));
    assert!(hits(&mut plain, Duration::from_secs(3600), week) == expected);
    assert_near(plain.layers_at(Time::from_micros(expected[expected.len() - 1]))[0].phase, 0.4, 1e-6);
}

#[test]
fn the_clip_is_stretched_so_that_its_event_shows_on_the_hit() {
    let mut solo = Solo::playing(clip("Swing").attack(Attack::every(ms(500)).first_hit_in(ms(250))));
    assert_eq!(solo.trace(800), "whoosh@200 event@250 whoosh@700 event@750");
    [0, 250, 750]
        .into_iter()
        .zip([0.9, 0.4, 0.4])
        .for_each(|(time, x)| assert_near(solo.joint_at("root", at(time)).x, x, 1e-4));
}

#[test]
fn any_clip_can_attack_on_a_named_marker_or_a_time() {
    let attack = Attack::every(ms(2000)).first_hit_in(ms(100));
    for (playback, phase) in
        [(clip("Marked").hit_on(STICK.name("b").unwrap()), 0.3), (clip("Long").hit_at(ms(1500)), 0.75)]
    {
        let mut solo = Solo::playing(playback.attack(attack));
        assert_eq!(hits(&mut solo, ms(5000), ms(5000)), [100_000, 2_100_000, 4_100_000]);
        assert_eq!(solo.layers_at(at(4100))[0].phase, phase);
    }
}

#[test]
fn a_distant_first_hit_waits_on_the_first_frame() {
    let mut solo = Solo::playing(clip("Swing").attack(Attack::every(ms(1000)).first_hit_in(ms(2500))));
    assert_eq!(solo.trace(3000), "whoosh@2400 event@2500");
    assert_eq!([1000, 2100, 2300].map(|time| solo.layers_at(at(time))[0].phase), [0.0, 0.0, 0.2]);
}

#[test]
fn a_cancel_stops_the_hits_but_not_one_of_its_own_instant() {
    for (cancel, expected) in [(1599, &[600_000][..]), (1600, &[600_000, 1_600_000]), (0, &[])] {
        for tick in [200, 70] {
            for mut solo in attackers(Attack::every(ms(1000)).first_hit_in(ms(600))) {
                match solo.crowd.unit(solo.actor) {
                    Ok(unit) => drop(unit.at(at(cancel)).idle().unwrap()),
                    Err(_) => drop(solo.plain().at(at(cancel)).cross_fade(clip("Slide"), ms(500)).unwrap()),
                }
                assert_eq!(hits(&mut solo, ms(tick), ms(4000)), expected);
            }
        }
    }
}

#[test]
fn a_new_repeat_time_leaves_the_next_hit_where_it_was() {
    for mut solo in attackers(Attack::every(ms(1000)).first_hit_in(ms(600))) {
        match solo.crowd.unit(solo.actor) {
            Ok(unit) => drop(unit.at(at(1300)).set_repeat(ms(400)).unwrap()),
            Err(_) => drop(solo.plain().at(at(1300)).set_repeat(ms(400)).unwrap()),
        }
        assert_eq!(hits(&mut solo, ms(200), ms(2500)), [600_000, 1_600_000, 2_000_000, 2_400_000]);
    }
    let mut solo = Solo::playing(clip("Swing").attack(Attack::every(ms(1000)).first_hit_in(ms(400))));
    solo.plain().at(at(100)).set_repeat(ms(500)).unwrap();
    assert_eq!(solo.trace(1000), "whoosh@300 event@400 whoosh@850 event@900");
}

#[test]
fn repeating_the_order_for_the_same_hit_changes_nothing() {
    let mut solo = Solo::stick();
    let mut trace = Vec::new();
    for turn in 0..10 {
        let wait = ms(1000 - (turn * 200 + 500) % 1000);
        solo.plain().cross_fade(clip("Swing").attack(Attack::every(ms(1000)).first_hit_in(wait)), ms(100)).unwrap();
        trace.extend(Some(solo.trace(200)).filter(|events| !events.is_empty()));
        assert_eq!(solo.layers().len(), 1);
    }
    assert_eq!(trace.join(" "), "whoosh@400 event@500 whoosh@1400 event@1500");
}

#[test]
fn a_despawned_attacker_strikes_no_more() {
    let mut solo = Solo::playing(clip("Swing").attack(Attack::every(ms(100))));
    solo.crowd.despawn_at(solo.actor, at(250)).unwrap();
    assert_eq!(hits(&mut solo, ms(1000), ms(3000)), [100_000, 200_000]);
}

#[test]
fn a_plain_attack_that_is_held_stays_where_it_is() {
    let mut solo = Solo::playing(clip("Swing").attack(Attack::every(ms(2000)).first_hit_in(ms(800))));
    solo.step(ms(500));
    solo.plain().cross_fade(clip("Swing").looping().rate(0.0), ms(150)).unwrap();
    assert_eq!(solo.trace(3000), "");
    assert_near(solo.x(), 0.25, 1e-4);
}
