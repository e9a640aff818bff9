//! Tiers that take their poses from a table.

use crate::detail::{Picture, View, fighting};
use crate::fixtures::*;
use std::time::Duration;
use throng::*;

const FRAME: Duration = Duration::from_micros(16_667);
const SNAPPED: Tier = Tier::FULL.snapped(60);

fn at_origin(actors: &[ActorId]) -> Vec<Visible> {
    actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)).collect()
}

/// Where each stick's root is along X. For a slide, that is its phase.
fn places(picture: &Picture) -> Vec<f32> {
    picture.values().map(|(_, palette)| palette[2].translation().x).collect()
}

/// The most by which two poses of a model differ in any number.
fn gap(a: &(Draw, Vec<Transform>), b: &(Draw, Vec<Transform>)) -> f32 {
    let [a, b] = [a, b].map(|(draw, palette)| palette.iter().chain([draw.world()]).flat_map(|own| own.to_array()));
    a.zip(b).fold(0.0, |most, (a, b)| most.max((a - b).abs()))
}

fn written(view: &View) -> usize {
    view.0.written().map(|floats| floats.len()).sum()
}

/// A stick for each playback.
fn sticks(playbacks: impl IntoIterator<Item = Playback>) -> (Crowd, Vec<Visible>) {
    let mut crowd = Crowd::new(STICK.clone());
    let actors = Vec::from_iter(playbacks.into_iter().map(|playback| {
        let actor = crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
        crowd.plain(actor).unwrap().play(playback).unwrap();
        actor
    }));
    (crowd, at_origin(&actors))
}

fn step(crowd: &mut Crowd, length: Duration) {
    crowd.advance(length, &mut Events::new()).unwrap();
}

#[test]
fn a_pose_is_at_most_half_a_step_from_its_time_at_any_rate() {
    let rates = [1.0, 0.1, 0.37, 3.0, -1.0, -0.2];
    let loops = rates.map(|rate| clip("Slide").looping().rate(rate).starting_at(ms(400)));
    let (mut crowd, visible) = sticks(loops.into_iter().chain(loops.map(Playback::once)));
    let (mut snapped, mut exact, mut largest) = (View::of(SNAPPED), View::of(Tier::FULL), 0f32);
    for frame in 0..700 {
        step(&mut crowd, if frame == 600 { ms(7 * 86_400_000) } else { FRAME });
        let [found, expected] =
            [&mut snapped, &mut exact].map(|view| places(&view.draw(crowd.span(), crowd.now(), &visible)));
        for (place, (found, expected)) in found.into_iter().zip(expected).enumerate() {
            let early = (found - expected).abs() / rates[place % rates.len()].abs();
            assert!(early <= 1.0 / 120.0 + 2e-4, "actor {place} is {early} s off in frame {frame}");
            largest = largest.max(early);
        }
    }
    assert!(largest > 0.005 && written(&snapped) == 0);
}

#[test]
fn actors_at_the_same_step_have_one_palette_which_is_written_once() {
    let (mut crowd, visible) = sticks((0..1000).map(|start| clip("Slide").looping().starting_at(ms(start))));
    let mut view = View::of(SNAPPED);
    for frame in 0..3 {
        step(&mut crowd, FRAME);
        let picture = view.draw(crowd.span(), crowd.now(), &visible);
        let starts =
            std::collections::BTreeSet::from_iter(picture.values().map(|(draw, _)| draw.palette().unwrap().start));
        // A second has 61 poses, rounded up to 64, and each has three matrices on three cache lines.
        assert_eq!((starts.len(), written(&view)), (64, if frame == 0 { 64 * 48 } else { 0 }));
    }
    view.0.forget_poses();
    view.draw(crowd.span(), crowd.now(), &visible);
    assert_eq!(written(&view), 64 * 48);
}

#[test]
fn a_battle_has_its_props_ammunition_and_fades_on_every_back_end() {
    for (backend, precision) in
        backends().map(|own| (own, Precision::Single)).chain([(Backend::best(), Precision::Half)])
    {
        let (mut battle, mut visible) = fighting(120);
        let (mut exact, mut snapped) =
            (View::of(Tier::FULL), View::new(backend, &[Tier::FULL.snapped(1000)], precision));
        for _ in 0..12 {
            battle.play_turn().unwrap();
            let span = battle.crowd().span();
            for time in [1, 70, 133, 199].map(|passed| span.start() + ms(passed)) {
                battle.list_visible(time, &mut visible);
                let [before, expected, after] = [0, 500, 1000]
                    .map(|micros| exact.draw(span, Time::from_micros(time.as_micros() - 500 + micros), &visible));
                let found = snapped.draw(span, time, &visible);
                assert!(found.keys().eq(expected.keys()));
                for (key, model) in &expected {
                    let gap = |other: &Picture| other.get(key).map_or(0.0, |other| gap(model, other));
                    assert!(gap(&found) < 2.0 * gap(&before).max(gap(&after)) + 4e-3, "{key:?} at {time} on {backend}");
                }
            }
        }
        snapped.draw(battle.crowd().span(), battle.crowd().now(), &visible);
        snapped.draw(battle.crowd().span(), battle.crowd().now(), &visible);
        assert!(written(&snapped) * 2 < written(&exact), "{} of {}", written(&snapped), written(&exact));
    }
}

#[test]
fn a_full_table_leaves_actors_exact_and_makes_room_once_its_poses_are_unused() {
    let (mut crowd, visible) = sticks(["Slide", "Other"].map(|name| clip(name).looping().starting_at(ms(7))));
    let mut view = View::of(SNAPPED);
    // One clip's palettes, and the root's socket.
    let budget = 64 * 192 + 48;
    view.0.set_table_budget(budget);
    step(&mut crowd, ms(100));
    let found = places(&view.draw(crowd.span(), crowd.now(), &visible));
    assert_near(found[0], 7.0 / 63.0, 1e-4);
    assert_near(found[1], 10.107, 1e-4);
    for _ in 0..700 {
        view.draw(crowd.span(), crowd.now(), &visible[1..]);
        assert!(view.0.table_bytes() <= budget && view.1.len() <= 65 * 48);
    }
    let found = places(&view.draw(crowd.span(), crowd.now(), &visible));
    assert_near(found[0], 0.107, 1e-4);
    assert_near(found[1], 10.0 + 7.0 / 63.0, 1e-4);
}

#[test]
fn a_rollback_keeps_the_table_and_a_dropped_job_does_not() {
    let (mut crowd, visible) = sticks([clip("Slide").looping()]);
    let mut view = View::of(SNAPPED);
    step(&mut crowd, ms(100));
    let checkpoint = crowd.clone();
    for (start, expected) in [(500, 0.6), (200, 0.3)] {
        crowd.clone_from(&checkpoint);
        crowd.plain(visible[0].actor()).unwrap().seek(ms(start)).unwrap();
        step(&mut crowd, ms(100));
        assert_near(places(&view.draw(crowd.span(), crowd.now(), &visible))[0], expected, 1.0 / 120.0);
    }
    assert_eq!(written(&view), 0);
    crowd.plain(visible[0].actor()).unwrap().play(clip("Other").looping()).unwrap();
    step(&mut crowd, ms(100));
    drop(crowd.span().plan(crowd.now(), &visible, &mut view.0).unwrap().jobs(&mut view.1).unwrap());
    assert_near(places(&view.draw(crowd.span(), crowd.now(), &visible))[0], 10.1, 1.0 / 120.0);
}

#[test]
fn a_size_in_pixels_must_be_a_number() {
    let error = Frame::new().set_tiers(&[SNAPPED.below_pixels(f32::NAN)]).unwrap_err();
    assert!(error.to_string().contains("pixels"), "{error}");
}

#[test]
fn an_actor_that_is_listed_in_two_tiers_keeps_the_finer_ones_steps() {
    let (mut crowd, visible) = sticks([clip("Slide").looping()]);
    let mut view = View::new(Backend::best(), &[Tier::FULL.snapped(5), SNAPPED], Precision::Single);
    for frame in 1..30 {
        step(&mut crowd, FRAME);
        let picture = view.draw(crowd.span(), crowd.now(), &[visible[0], visible[0].in_tier(1)]);
        assert_near(places(&picture)[0], f64::from(frame) / 60.0, 1.0 / 120.0);
    }
}
