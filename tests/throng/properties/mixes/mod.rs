//! Random mixes of every part of an actor: any body and driver, overlays, time scales, props, hosts and aims.
//!
//! Every turn of every game here is held against a [ledger] of its hits and hosts. `THRONG_SEEDS` sets how many games
//! each property plays, or names them as a range such as `40..41`.

pub mod art;
pub mod brawler;
mod cases;
pub mod game;
mod ledger;
mod orders;
mod rollback;

use super::checks::{self, Seams};
use super::drawn;
use super::host::{Game, TURN};
use crate::fixtures::{Dice, backends, evaluate};
use art::{BANKS, CURVE};
use game::{Mix, Rules};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use throng::*;

const TURNS: usize = 40;

/// Runs a property on a new game for each seed, and then fails with the seeds for which it has.
fn for_each_game(usual_count: u64, rules: Rules, mut property: impl FnMut(Mix, &mut Dice)) {
    let asked = std::env::var("THRONG_SEEDS").unwrap_or(usual_count.to_string());
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let fails = |&seed: &u64| {
        let play = || property(Mix::new(&BANKS[seed as usize % 3], 12, seed, rules), &mut Dice(seed));
        catch_unwind(AssertUnwindSafe(play)).is_err()
    };
    let failed = Vec::from_iter((first.parse().unwrap()..end.parse().unwrap()).filter(fails).take(3));
    assert!(failed.is_empty(), "it fails for the seeds {failed:?}");
}

/// The second bank joins in the middle of each game, while commands are waiting.
fn command(mix: &mut Mix, turn: usize) {
    mix.command();
    if turn == TURNS / 2 {
        mix.add_faction();
    }
}

/// All that the lockstep queries say of each actor at a time, as bits.
fn answers(mix: &Mix, time: Time) -> Vec<(ActorId, &'static str, Vec<u32>)> {
    let (span, bank, mut joints) = (mix.crowd.span(), mix.crowd.bank(), Joints::new());
    let [curve, socket] = [CURVE, "j8"].map(|name| bank.name(name).unwrap());
    let wanted = ["j3", "j19"].map(|name| bank.joint(mix.rig(), name).unwrap());
    let answers = mix.present(time).into_iter().flat_map(|actor| {
        let models = 0..span.models(actor, time).unwrap().count() as u16;
        let places = models.clone().flat_map(|model| span.model_transform(actor, model, time).unwrap().to_array());
        let curves = models.map(|model| span.model_curve(actor, model, curve, time).unwrap());
        span.joints(time, &[actor], &wanted, JointSpace::Local, &mut joints).unwrap();
        let answers = [
            ("models", places.collect()),
            ("curves", curves.chain([span.curve(actor, curve, time).unwrap()]).collect()),
            ("socket", span.socket(actor, socket, time).unwrap().to_array().to_vec()),
            ("joints", joints.iter().flat_map(|joint| joint.to_array()).collect()),
            ("time scale", vec![span.time_scale(actor, time).unwrap()]),
        ];
        answers.map(|(what, numbers): (_, Vec<f32>)| {
            assert!(numbers.iter().all(|number| number.is_finite()), "the {what} of {actor} at {time}: {numbers:?}");
            (actor, what, numbers.into_iter().map(f32::to_bits).collect())
        })
    });
    answers.collect()
}

/// The numbers of each draw.
fn picture(mix: &Mix, time: Time) -> BTreeMap<(ActorId, u16), Vec<f32>> {
    let (draws, palettes) = evaluate(mix.crowd.span(), time, &mix.present(time), Backend::best());
    let numbers = |draw| palettes.of(draw).iter().chain([Draw::world(draw)]).flat_map(|own| own.to_array()).collect();
    draws.iter().map(|draw| ((draw.actor(), draw.model()), numbers(draw))).collect()
}

#[track_caller]
fn assert_same_state(own: &Mix, other: &Mix) {
    if own.crowd.lockstep_hash() != other.crowd.lockstep_hash() {
        let difference = first_difference(&own.crowd.snapshot(), &other.crowd.snapshot());
        panic!("the hashes differ at {}: {difference:?}", own.crowd.now());
    }
}

#[track_caller]
fn assert_same_looks(own: &Mix, other: &Mix, time: Time) {
    let [answers, others] = [own, other].map(|mix| answers(mix, time));
    assert_eq!(answers.len(), others.len());
    answers.iter().zip(&others).for_each(|(own, other)| assert_eq!(own, other, "at {time}"));
    let [drawn, others] = [own, other].map(|mix| picture(mix, time));
    assert!(drawn.keys().eq(others.keys()));
    for ((model, own), other) in drawn.iter().zip(others.values()) {
        assert!(own.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-3), "{model:?} is drawn otherwise at {time}");
    }
}

#[test]
fn every_hit_lands_once_on_its_microsecond_in_turns_of_any_length() {
    let (mut hits, mut commands) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    for_each_game(12, Rules::ALL, |mut mix, dice| {
        for turn in 0..2 * TURNS {
            command(&mut mix, turn);
            let odd = Duration::from_micros(1 + dice.below(300_000) as u64);
            mix.advance(dice.pick(&[TURN, TURN, ms(100), odd, ms(1500)]));
        }
        mix.ledger.hits.into_iter().for_each(|(striker, count)| *hits.entry(striker).or_default() += count);
        mix.tally.into_iter().for_each(|(name, count)| *commands.entry(name).or_default() += count);
    });
    assert!(hits.len() == 6 && hits.values().all(|&count| count > 100), "{hits:?}");
    assert!(commands.len() == 25 && commands.values().all(|&count| count > 10), "{commands:?}");
}

#[test]
fn saves_and_rollbacks_change_no_hash_event_answer_or_pose() {
    for_each_game(4, Rules::ALL, |mut steady, dice| {
        let (mut shaken, mut checkpoint) = (steady.clone(), Crowd::new(BANKS[0].clone()));
        for turn in 0..TURNS {
            if dice.below(3) == 0 {
                shaken.save_and_load();
                assert_same_looks(&steady, &shaken, steady.crowd.now());
            }
            [&mut steady, &mut shaken].into_iter().for_each(|mix| command(mix, turn));
            match dice.below(3) {
                0 => shaken.save_and_load(),
                1 => {
                    checkpoint.clone_from(&shaken.crowd);
                    let mut mispredicted = shaken.clone();
                    mispredicted.seed = dice.0 >> 1;
                    (0..3).for_each(|_| drop(mispredicted.play()));
                    shaken.crowd = mispredicted.crowd;
                    shaken.crowd.clone_from(&checkpoint);
                }
                _ => {}
            }
            assert_same_state(&steady, &shaken);
            assert_eq!(steady.advance(TURN), shaken.advance(TURN));
            assert_same_state(&steady, &shaken);
            assert_same_looks(&steady, &shaken, steady.crowd.span().start() + dice.millis(201));
            for actor in steady.ids() {
                let moved = |mix: &Mix| mix.crowd.span().root_motion(actor, mix.crowd.span().start(), mix.crowd.now());
                assert_eq!(moved(&steady), moved(&shaken));
            }
        }
    });
}

/// What a patch that takes nothing away must leave as it is: each actor's models, time scale, aim and overlays.
fn parts(mix: &Mix) -> Vec<String> {
    let (span, bank, now) = (mix.crowd.span(), mix.crowd.bank(), mix.crowd.now());
    let of_actor = |actor| {
        let mesh = |model: ModelInfo| model.mesh.map(|mesh| (bank.mesh_info(mesh).unwrap().name(), model.is_shown));
        let overlays = span.layers(actor, now).unwrap().filter(|layer| layer.source == LayerSource::Overlay);
        let overlays = overlays.map(|own| (own.model, bank.clip_info(own.clip).unwrap().name(), own.weight));
        let (models, overlays) = (Vec::from_iter(span.models(actor, now).unwrap().map(mesh)), Vec::from_iter(overlays));
        let aim = span.aim(actor, Aim::joint(bank.name("j3").unwrap()), now);
        format!("{actor}: {models:?} {overlays:?} {aim:?} {:?}", span.time_scale(actor, now))
    };
    mix.present(now).into_iter().map(of_actor).collect()
}

#[test]
fn a_reload_keeps_every_part_and_every_hit_and_is_the_same_as_a_restore() {
    for_each_game(4, Rules::ALL, |mut moved, dice| {
        let mut restored = moved.clone();
        for turn in 0..TURNS {
            [&mut moved, &mut restored].into_iter().for_each(|mix| command(mix, turn));
            if dice.below(3) == 0 {
                let (patched, before) = (moved.joined(&BANKS[dice.below(3)]), parts(&moved));
                moved.crowd.move_to(patched.clone()).unwrap();
                before.iter().zip(parts(&moved)).for_each(|(before, after)| assert_eq!(*before, after));
                restored.load(patched, &restored.crowd.snapshot()).unwrap();
                restored.save_and_load();
            }
            assert_same_state(&moved, &restored);
            assert_eq!(moved.advance(TURN), restored.advance(TURN));
            assert_same_looks(&moved, &restored, moved.crowd.span().start() + dice.millis(201));
        }
    });
}

#[test]
fn a_patch_that_takes_art_away_leaves_a_crowd_that_can_be_played_drawn_and_saved() {
    // The first lacks joints. The second lacks props, meshes, clips, a graph's node, markers and curves.
    let (patches, mut counts) = ([art::with_joints_renamed(), super::art::BANKS[0].clone()], [0; 2]);
    for_each_game(3, Rules::ALL, |mut mix, dice| {
        for turn in 0..TURNS {
            command(&mut mix, turn);
            if turn % 4 == 3 {
                let (mut patched, losses) = (mix.clone(), Replacements::new().drop_actors());
                counts[0] += patched.crowd.move_to_with(patches[dice.below(2)].clone(), &losses).unwrap().len();
                counts[1] += patched.crowd.len();
                let mut restored = patched.clone();
                for _ in 0..3 {
                    restored.save_and_load();
                    assert_same_state(&patched, &restored);
                    assert_eq!(patched.advance_unchecked(TURN).unwrap(), restored.advance_unchecked(TURN).unwrap());
                    drawn::assert_bounds_hold_every_vertex(patched.crowd.span(), &patched.ids(), patched.crowd.now());
                }
            }
            mix.advance(TURN);
        }
    });
    assert!(counts.iter().all(|&count| count > 10), "{counts:?} actors were dropped and kept");
}

#[test]
fn two_hashes_differ_just_when_the_snapshots_name_a_difference() {
    let mut named = 0;
    for_each_game(3, Rules { corrections: false, ..Rules::ALL }, |mut mix, dice| {
        for turn in 0..TURNS {
            command(&mut mix, turn);
            let mut twin = mix.clone();
            twin.command_one_more(dice);
            for is_played in [false, true] {
                if is_played {
                    [&mut mix, &mut twin].into_iter().for_each(|mix| drop(mix.advance(TURN)));
                }
                let difference = first_difference(&mix.crowd.snapshot(), &twin.crowd.snapshot()).unwrap();
                if mix.crowd.lockstep_hash() == twin.crowd.lockstep_hash() {
                    let [mut mix, mut twin] = [mix.clone(), twin.clone()];
                    assert_eq!(mix.advance(TURN), twin.advance(TURN), "one hash hides {difference:?}");
                    assert_same_looks(&mix, &twin, mix.crowd.now());
                } else {
                    assert!(
                        difference.is_some_and(|own| !own.field().is_empty() && own.values()[0] != own.values()[1])
                    );
                    named += 1;
                }
            }
        }
    });
    assert!(named > TURNS);
}

#[test]
fn without_trees_and_graphs_it_makes_no_difference_how_time_is_cut_into_turns() {
    let rules = Rules { stepped_drivers: false, respawns: false, corrections: false, ..Rules::ALL };
    for_each_game(4, rules, |mut whole, dice| {
        let mut cut = whole.clone();
        for turn in 0..TURNS {
            [&mut whole, &mut cut].into_iter().for_each(|mix| command(mix, turn));
            let (events, mut heard) = (whole.advance(dice.pick(&[TURN, TURN, ms(2000)])), Vec::new());
            while cut.crowd.now() < whole.crowd.now() {
                let (start, left) = (cut.crowd.now(), whole.crowd.now() - cut.crowd.now());
                let odd = Duration::from_micros(1 + dice.below(left.as_micros() as usize) as u64);
                heard.extend(cut.advance(dice.pick(&[odd, ms(100), left]).min(left)));
                if dice.below(4) == 0 {
                    assert_same_looks(&whole, &cut, start + (cut.crowd.now() - start) / 2);
                }
            }
            assert_eq!(heard, events);
            assert_same_state(&whole, &cut);
        }
    });
}

#[test]
fn every_back_end_draws_what_the_sockets_and_joints_say() {
    for_each_game(3, Rules { corrections: false, ..Rules::ALL }, |mut mix, dice| {
        let (joints, mut compared) =
            (["j5", "j2", "j18"].map(|name| mix.crowd.bank().joint(mix.rig(), name).unwrap()), 0);
        for turn in 0..TURNS {
            command(&mut mix, turn);
            mix.advance(TURN);
            let (span, time) = (mix.crowd.span(), mix.crowd.span().start() + dice.millis(201));
            compared += drawn::assert_draws_are_at_their_sockets(span, &mix.ids(), time);
            drawn::assert_joints_are_sockets(span, &mix.present(time), &joints, time);
        }
        assert!(compared > 1000);
    });
}

#[test]
fn a_frame_that_keeps_its_layouts_snaps_to_what_a_new_one_does() {
    const SNAPPED: Tier = Tier::FULL.snapped(60);
    let mut snapped = 0;
    for_each_game(6, Rules::ALL, |mut mix, dice| {
        let (mut kept, mut checkpoint) = (crate::detail::View::of(SNAPPED), mix.clone());
        for turn in 0..2 * TURNS {
            match dice.below(12) {
                0 => checkpoint = mix.clone(),
                1 if turn < TURNS / 2 => mix = checkpoint.clone(),
                _ => {}
            }
            // Few commands, so that most actors get out of their fades.
            if turn % 5 == 0 {
                command(&mut mix, turn);
            }
            mix.advance(dice.pick(&[TURN, TURN, ms(0), ms(900)]));
            let span = mix.crowd.span();
            // Odd times, since a phase that is exactly between two steps may go to either.
            for share in [0.013, 0.377, 0.991] {
                let time = span.start() + (span.end() - span.start()).mul_f64(share);
                let visible =
                    Vec::from_iter(mix.present(time).iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)));
                let [own, new, exact] =
                    [&mut kept, &mut crate::detail::View::of(SNAPPED), &mut crate::detail::View::of(Tier::FULL)]
                        .map(|view| view.draw(span, time, &visible));
                assert!(own.keys().eq(exact.keys()), "at {time}");
                for ((key, own), (new, exact)) in own.iter().zip(new.values().zip(exact.values())) {
                    assert_eq!((own.0.mesh(), own.0.appearance()), (exact.0.mesh(), exact.0.appearance()));
                    let is_near = |other: &(Draw, Vec<Transform>)| {
                        let [a, b] = [own, other].map(|(draw, palette)| [&[*draw.world()], &palette[..]].concat());
                        a.into_iter().zip(b).all(|(a, b)| drawn::distance(a, b) < 1e-3)
                    };
                    assert!(is_near(new) || span.end() == span.start(), "{key:?} at {time}");
                    snapped += usize::from(!is_near(exact));
                }
            }
        }
    });
    assert!(snapped > 200, "{snapped}");
}

#[test]
fn bounds_hold_every_drawn_vertex() {
    for_each_game(4, Rules::ALL, |mut mix, dice| {
        for turn in 0..TURNS {
            command(&mut mix, turn);
            mix.advance(TURN);
            for time in [ms(0), dice.millis(200), TURN].map(|passed| mix.crowd.span().start() + passed) {
                assert!(drawn::assert_bounds_hold_every_vertex(mix.crowd.span(), &mix.ids(), time) > 0);
            }
        }
    });
}

#[test]
fn a_box_that_is_remembered_is_the_one_that_a_new_span_gives() {
    for_each_game(4, Rules::ALL, |mut mix, dice| {
        let mut for_drawing = mix.crowd.span().clone();
        let mut check = |mix: &Mix| {
            for_drawing.clone_from(mix.crowd.span());
            let new = mix.crowd.span().clone();
            for actor in mix.ids() {
                let expected = new.bounds(actor).ok();
                assert_eq!([mix.crowd.span(), &for_drawing].map(|span| span.bounds(actor).ok()), [expected; 2]);
            }
        };
        for turn in 0..TURNS {
            if dice.below(4) == 0 {
                let mut mispredicted = mix.clone();
                mispredicted.seed = dice.0 >> 1;
                for _ in 0..2 {
                    mispredicted.play();
                    check(&mispredicted);
                }
                mispredicted.crowd.clone_from(&mix.crowd);
                mix.crowd = mispredicted.crowd;
            }
            command(&mut mix, turn);
            for step in [TURN, ms(0), dice.millis(100), dice.millis(400)] {
                check(&mix);
                mix.advance(step);
            }
        }
    });
}

#[test]
fn a_joint_has_the_same_bits_on_every_back_end_whatever_else_is_asked() {
    for_each_game(3, Rules::ALL, |mut mix, dice| {
        let joints = ["j5", "j2", "j18", "j19"].map(|name| mix.crowd.bank().joint(mix.rig(), name).unwrap());
        let bits = |joint: &Transform| joint.to_array().map(f32::to_bits);
        for turn in 0..TURNS {
            command(&mut mix, turn);
            mix.advance(TURN);
            let (span, time) = (mix.crowd.span(), mix.crowd.span().start() + dice.millis(201));
            let (actors, space) = (mix.present(time), dice.pick(&[JointSpace::Local, JointSpace::Actor]));
            let (mut alone, mut expected) = (Joints::with_backend(Backend::Portable), Vec::new());
            for (&actor, joint) in actors.iter().flat_map(|actor| joints.map(|joint| (actor, joint))) {
                span.joints(time, &[actor], &[joint], space, &mut alone).unwrap();
                expected.push(bits(&alone[0]));
            }
            for mut together in backends().map(Joints::with_backend) {
                // So many that they go to the kernel in several parts.
                span.joints(time, &actors.repeat(30), &joints, space, &mut together).unwrap();
                assert!(together.iter().map(bits).eq(expected.repeat(30)), "at {time}");
            }
        }
    });
}

#[test]
fn no_joint_jumps_in_the_fade_of_a_driver_or_an_overlay() {
    for_each_game(3, Rules { despawns: false, corrections: false, cuts: false, ..Rules::ALL }, |mix, _| {
        let count = checks::fades(mix, TURNS, Seams::Closed);
        assert!(count.tried > 200 && count.faults.is_empty(), "{:?}", count.faults.first());
    });
}

#[test]
fn memory_comes_back_after_any_turn() {
    for_each_game(3, Rules::ALL, |mut mix, _| {
        (0..TURNS).for_each(|_| drop(mix.play()));
        assert_eq!(checks::memory(mix, &[3, 40, 300]).faults, Vec::<String>::new());
    });
}

#[test]
fn a_damaged_snapshot_is_refused_or_can_be_played_and_drawn_and_with_the_same_hash_plays_the_same() {
    for_each_game(3, Rules::ALL, |mut mix, dice| {
        (0..20).for_each(|_| drop(mix.play()));
        mix.command();
        let (bytes, mut sound, mut opened) = (mix.crowd.snapshot(), mix.clone(), 0);
        let events = sound.advance(TURN);
        for _ in 0..400 {
            let mut damaged = mix.clone();
            if damaged.load(mix.crowd.bank().clone(), &crate::snapshots::damage(&bytes, dice)).is_err() {
                continue;
            }
            if damaged.crowd.lockstep_hash() == mix.crowd.lockstep_hash() {
                let (mut played, hidden) = (damaged.clone(), first_difference(&bytes, &damaged.crowd.snapshot()));
                if let Ok(heard) = played.advance_unchecked(TURN) {
                    let is_same = answers(&played, played.crowd.now()) == answers(&sound, sound.crowd.now());
                    assert!(is_same && heard == events, "one hash hides {hidden:?}");
                }
            }
            for _ in 0..3 {
                answers(&damaged, damaged.crowd.now());
                assert!(picture(&damaged, damaged.crowd.now()).values().flatten().all(|number| number.is_finite()));
                damaged.ids().into_iter().for_each(|actor| _ = damaged.crowd.span().bounds(actor).unwrap());
                // The game's own driver may refuse a command whose bytes have changed, or may have lost its name.
                let outcome = damaged.advance_unchecked(TURN);
                assert!(
                    outcome.as_ref().err().is_none_or(|error| error.to_string().contains("driver `")),
                    "{outcome:?}"
                );
                damaged.command();
            }
            damaged.save_and_load();
            opened += 1;
        }
        assert!((20..300).contains(&opened), "{opened} opened");
    });
}
