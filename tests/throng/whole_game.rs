//! Every unit and animated building of 0 A.D. 0.0.26, through every state that it has.

use crate::fixtures::*;
use crate::properties::checks::{self, Seams};
use crate::properties::drawn;
use crate::properties::host::{Game, Host};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;
use throng::*;
use throng_baker::Baker;
use throng_formats::bank::{self, BankData, Tables};
use throng_formats::source::Files;
use throng_formats::source::zero_ad::{Parents, Template};

fn zip() -> PathBuf {
    let cure = "set THRONG_0AD_ZIP to the path of public.zip of 0 A.D. 0.0.26, as in Debian 12's package 0ad-data";
    std::env::var_os("THRONG_0AD_ZIP").expect(cure).into()
}

/// The states in the actor files of a unit and of all its props, and whether any has a clip.
fn states<'a>(t: &Tables<'a>, unit: &bank::Unit) -> (BTreeSet<&'a str>, bool) {
    let (mut waiting, mut seen) = (unit.models.of(t.indices).to_vec(), BTreeSet::new());
    let (mut states, mut moves) = (BTreeSet::new(), false);
    while let Some(index) = waiting.pop() {
        let Some(model) = t.models.get(index as usize).filter(|_| seen.insert(index)) else { continue };
        for variant in model.groups.of(t.groups).iter().flat_map(|group| group.of(t.variants)) {
            waiting.extend(variant.props.of(t.props).iter().map(|prop| prop.model));
            for animation in variant.animations.of(t.animations) {
                states.insert(t.name(animation.state));
                moves |= animation.clip != bank::NONE;
            }
        }
    }
    (states, moves)
}

/// Plays one turn, checks the poses in its fade, its middle and its end, and gives the times of its hits.
fn watch(solo: &mut Solo, length: std::time::Duration, context: &str) -> Vec<Time> {
    let start = solo.crowd.now();
    solo.step(length);
    for time in [length / 40, length / 2, length].map(|passed| start + passed) {
        let (draws, palettes) = evaluate(solo.crowd.span(), time, &[solo.actor], Backend::best());
        let mut matrices = draws.iter().flat_map(|draw| palettes.of(draw).iter().chain([draw.world()]));
        assert!(!draws.is_empty(), "{context}: nothing is drawn");
        assert!(matrices.all(|matrix| matrix.to_array().iter().all(|number| number.is_finite())), "{context}");
    }
    solo.events.iter().filter(|event| event.kind == EventKind::Event).map(|event| event.time).collect()
}

fn run_through(bank: &Bank, name: &str, states: &BTreeSet<&str>, seed: Option<u64>) {
    let id = bank.unit(name).unwrap();
    let (unit, spawn) = (bank.unit_info(id).unwrap(), Spawn::from(id));
    let mut solo = Solo::new(bank, seed.map_or(spawn, |seed| spawn.seed(seed)));
    let context = |state: &str| format!("{name} with seed {seed:?} in {state}");
    watch(&mut solo, ms(1500), &context("idle"));
    for (state, speed) in [("walk", unit.walk_speed()), ("run", unit.run_speed())] {
        solo.unit().walk(speed).unwrap();
        watch(&mut solo, ms(1500), &context(state));
    }
    for (state, attack) in unit.attacks() {
        let (first, context) = (solo.crowd.now() + attack.first_hit(), context(bank.text(state).unwrap()));
        solo.unit().attack(state, attack).unwrap();
        let hits = watch(&mut solo, attack.first_hit() + attack.repeat() * 7 / 2, &context);
        assert_eq!(hits, [0, 1, 2, 3].map(|hit| first + attack.repeat() * hit), "{context}");

        // Half a repeat before the fifth hit it is frozen for 700 ms, and then it goes on at half its speed.
        let thaw = solo.crowd.now() + ms(700);
        solo.crowd.actor(solo.actor).unwrap().set_time_scale(0.0).unwrap();
        solo.crowd.actor(solo.actor).unwrap().at(thaw).set_time_scale(0.5).unwrap();
        let hits = watch(&mut solo, ms(700) + attack.repeat() * 4, &context);
        assert_eq!(hits, [1, 3].map(|repeats| thaw + attack.repeat() * repeats), "{context}, after a stun");
        solo.crowd.actor(solo.actor).unwrap().set_time_scale(1.0).unwrap();
    }
    for state in states {
        let name = solo.name(state);
        solo.unit().play(name, 1.0).unwrap();
        watch(&mut solo, ms(1500), &context(state));
    }
    solo.unit().die().unwrap();
    watch(&mut solo, ms(60_000), &context("death"));
    assert_eq!(solo.events.iter().filter(|event| event.kind == EventKind::End).count(), 1, "{}", context("death"));
}

/// Gives how many of the units have clips.
fn run_all(bytes: &[u8]) -> usize {
    let (bank, data) = (Bank::from_bytes(bytes).unwrap(), BankData::copy(bytes).unwrap());
    let t = data.tables();
    let run = |(index, unit): (usize, &bank::Unit)| {
        let (states, moves) = states(t, unit);
        for seed in [None, Some(index as u64)] {
            run_through(&bank, t.name(unit.name), &states, seed);
        }
        usize::from(moves)
    };
    t.units.par_iter().enumerate().map(run).sum()
}

#[test]
#[ignore = "needs the whole of 0 A.D., named by THRONG_0AD_ZIP"]
fn whole_game_units_play_every_state_with_finite_poses_and_exact_hits() {
    let baked = Baker::new().input(zip()).bake().unwrap();
    assert_eq!(baked.unit_count(), 703);
    assert!(baked.warnings().iter().all(|warning| warning.message().contains("pony_death")), "{baked:?}");
    assert!(baked.clips().iter().all(|clip| clip.error <= clip.error_bound));
    let animated = run_all(baked.bytes());
    assert!(animated > 600, "only {animated} units have clips");
}

#[test]
#[ignore = "needs the whole of 0 A.D., named by THRONG_0AD_ZIP"]
fn whole_game_buildings_play_every_state_with_finite_poses_and_exact_hits() {
    let (files, parents) = (Files::open(&zip()).unwrap(), Parents::default());
    let mut names = Template::names(&files).unwrap();
    names.retain(|name| {
        name.starts_with("structures/") && !Template::read(&files, name, &parents).unwrap().actors.is_empty()
    });
    let baked = names.iter().fold(Baker::new().input(zip()), Baker::unit).bake().unwrap();
    assert_eq!(baked.unit_count(), names.len());
    let animated = run_all(baked.bytes());
    println!("{animated} of {} buildings have clips: {baked:?}", names.len());
    assert!(animated > 14, "each of the 14 civilisations has a gate");
}

#[test]
#[ignore = "needs the whole of 0 A.D., named by THRONG_0AD_ZIP"]
fn whole_game_units_keep_every_property() {
    let bank = Bank::from_bytes(Baker::new().input(zip()).bake().unwrap().bytes()).unwrap();
    let host = |seed| Host::of_units(&bank, bank.units().count(), seed);
    let with_extras = |seed| Host { has_extras: true, ..host(seed) };
    let counts = [
        ("restores", checks::restores(host(1), 100)),
        ("restores with overlays, props, aims and hosts", checks::restores(with_extras(6), 100)),
        ("different hashes", checks::differences(with_extras(2), 100)),
        ("turns of a unit in a fade", checks::fades(host(3), 50, Seams::MayJump)),
        ("long or crowded turns", checks::memory(with_extras(4), &[3, 60, 3600])),
    ];
    for (what, count) in &counts {
        println!(
            "{} {what}, {} faults: {:#?}",
            count.tried,
            count.faults.len(),
            &count.faults[..count.faults.len().min(8)]
        );
    }
    assert!(counts.iter().all(|(_, count)| count.tried > 0 && count.faults.is_empty()));
}

#[test]
#[ignore = "needs the whole of 0 A.D., named by THRONG_0AD_ZIP"]
fn whole_game_units_answer_in_a_long_turn_as_in_short_ones() {
    let bank = Bank::from_bytes(Baker::new().input(zip()).bake().unwrap().bytes()).unwrap();
    checks::long_turn(Host::of_units(&bank, bank.units().count(), 5), 900);
}

#[test]
#[ignore = "needs the whole of 0 A.D., named by THRONG_0AD_ZIP"]
fn whole_game_units_with_overlays_props_aims_and_hosts_are_drawn_at_their_sockets_and_in_their_bounds() {
    let bank = Bank::from_bytes(Baker::new().input(zip()).bake().unwrap().bytes()).unwrap();
    let mut host = Host { has_extras: true, ..Host::of_units(&bank, bank.units().count(), 7) };
    let (actors, mut joints, mut vertices) = (host.ids(), 0, 0);
    for turn in 0..60 {
        host.play();
        if turn % 4 == 3 {
            let (span, time) = (host.crowd.span(), host.crowd.span().start() + ms(3 * turn));
            joints += drawn::assert_draws_are_at_their_sockets(span, &actors, time);
            vertices += drawn::assert_bounds_hold_every_vertex(span, &actors, time);
        }
    }
    println!("{joints} joints and {vertices} vertices");
    assert!(joints > 0 && vertices > 0);
}
