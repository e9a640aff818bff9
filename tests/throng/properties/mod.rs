//! What must hold for any art and any commands. Each property is checked on generated art for every driver, and by
//! `whole_game.rs` on real art.

pub mod art;
pub mod checks;
pub mod drawn;
pub mod extras;
pub mod host;
pub mod mixes;

use host::{Game, Host};

/// Four actors of each kind, with two seeds for the commands on each generated bank.
fn hosts() -> impl Iterator<Item = Host> {
    (0..6).map(|seed| Host::of_every_driver(&art::BANKS[seed % 3], 4, seed as u64))
}

#[test]
fn a_restore_keeps_the_hash_and_the_poses() {
    for host in hosts() {
        let count = checks::restores(host, 40);
        assert_eq!(count.faults, Vec::<String>::new());
    }
}

#[test]
fn two_different_hashes_give_a_named_difference() {
    for host in hosts() {
        let count = checks::differences(host, 40);
        assert!(count.tried > 20 && count.faults.is_empty(), "{count:?}");
    }
}

#[test]
fn no_joint_jumps_in_a_fade() {
    let counts = Vec::from_iter(hosts().map(|host| checks::fades(host, 60, checks::Seams::Closed)));
    assert!(counts.iter().all(|count| count.tried > 400 && count.faults.is_empty()), "{counts:?}");
}

#[test]
fn every_back_end_and_the_sockets_agree_in_a_fade() {
    hosts().for_each(|host| checks::back_ends_agree(host, 30));
}

#[test]
fn memory_comes_back_after_any_turn() {
    for host in hosts() {
        let count = checks::memory(host, &[3, 40, 900]);
        assert_eq!(count.faults, Vec::<String>::new());
    }
}

#[test]
fn a_long_turn_needs_little_memory_and_answers_as_short_ones_do() {
    for seed in 0..3 {
        let host = Host::of_units(&art::BANKS[seed], 6, seed as u64);
        checks::long_turn(host.clone(), 1200);
        let mut host = Host { has_extras: true, ..host };
        (0..30).for_each(|_| drop(host.play()));
        checks::long_turn(host, 400);
    }
}
