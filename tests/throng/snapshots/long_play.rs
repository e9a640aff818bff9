//! Every controller under random calls for a long time.

use super::menagerie::*;
use crate::fixtures::{Dice, stick};
use std::collections::BTreeSet;
use throng::*;

/// Plays with restores and reloads at random turns. Gives the hash and the last picture.
fn play_with_upheavals(seed: u64, banks: &[Bank; 2]) -> (u64, Vec<Vec<f32>>) {
    let (mut menagerie, mut dice, mut gone) = (Menagerie::new(25, seed), Dice(seed), BTreeSet::new());
    for turn in 0..60 {
        menagerie.command();
        match dice.below(8) {
            0 => menagerie.crowd = Crowd::restore(menagerie.crowd.bank().clone(), &menagerie.crowd.snapshot()).unwrap(),
            1 => menagerie.crowd.move_to(banks[dice.below(2)].clone()).unwrap(),
            _ => {}
        }
        let (before, mut events) = (menagerie.crowd.span().clone(), Events::new());
        menagerie.crowd.advance(dice.millis(400), &mut events).unwrap();
        let hits = Vec::from_iter(
            events.iter().filter(|event| event.kind == EventKind::Event).map(|hit| (hit.time, hit.actor)),
        );
        assert_eq!(hits.len(), BTreeSet::from_iter(&hits).len(), "a hit is doubled in turn {turn} of seed {seed}");
        assert!(events.iter().all(|event| !gone.contains(&event.actor)), "in turn {turn} of seed {seed}");
        let has_left = |actor: &ActorId| before.contains(*actor) && !menagerie.crowd.span().contains(*actor);
        gone.extend(menagerie.retired.iter().copied().filter(has_left));
        assert!(turn % 6 > 0 || menagerie.pictures().concat().iter().all(|number| number.is_finite()));
    }
    assert!(gone.len() > 10);
    (menagerie.crowd.lockstep_hash(), menagerie.pictures())
}

#[test]
fn restores_and_reloads_leave_poses_finite_the_dead_silent_and_the_result_the_same_on_any_threads() {
    let patched = baker().input_files("added", [("a_first.glb", stick())]).bake().unwrap();
    let banks = [BANK.clone(), Bank::from_bytes(patched.bytes()).unwrap()];
    for seed in 0..4 {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| play_with_upheavals(seed, &banks))
        });
        assert!(one == three, "for seed {seed}");
    }
}

#[test]
#[ignore = "it is slow; THRONG_SOAK_HOURS sets the simulated time, which is otherwise one hour"]
fn memory_stays_flat_through_constant_deaths_and_spawns() {
    let hours: usize = std::env::var("THRONG_SOAK_HOURS").map_or(1, |hours| hours.parse().unwrap());
    let mut menagerie = Menagerie::new(25, 9);
    let quarters = [(); 4].map(|()| {
        for _ in 0..hours * 3600 * 5 / 4 {
            menagerie.play(1);
            menagerie.retired.clear();
        }
        menagerie.crowd.memory()
    });
    println!("bytes after each quarter: {quarters:?}");
    // Each list keeps room for the most that it has held, and a rare peak may still come late.
    assert!(quarters[3] <= quarters[0] * 5 / 4, "{quarters:?}");
}
