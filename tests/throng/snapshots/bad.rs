//! Snapshots that are not what a crowd wrote.

use super::menagerie::*;
use crate::fixtures::Dice;
use throng::*;

fn sample() -> (Menagerie, Vec<u8>) {
    let mut menagerie = Menagerie::new(15, 5);
    menagerie.play(14);
    menagerie.command();
    let bytes = menagerie.crowd.snapshot();
    (menagerie, bytes)
}

#[test]
fn a_foreign_short_changed_or_newer_snapshot_is_refused_with_its_cause() {
    let (_, bytes) = sample();
    let changed = |place: usize| [&bytes[..place], &[bytes[place] ^ 2], &bytes[place + 1..]].concat();
    let cases = [
        (Vec::new(), ErrorKind::BadSnapshot, "not a snapshot"),
        (changed(0), ErrorKind::BadSnapshot, "not a snapshot"),
        (bytes[..20].to_vec(), ErrorKind::BadSnapshot, "cut short"),
        (bytes[..bytes.len() - 1].to_vec(), ErrorKind::BadSnapshot, "cut short"),
        (changed(500), ErrorKind::BadSnapshot, "checksum"),
        (changed(9), ErrorKind::NewerSnapshot, "format version 514"),
    ];
    for (bytes, kind, words) in cases {
        let error = Crowd::restore(BANK.clone(), &bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
}

pub fn mend_checksum(bytes: &mut [u8]) {
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[40..]);
    bytes[16..24].copy_from_slice(&checksum.to_le_bytes());
}

/// Changes a byte or two. The checksum is put right, so only the checks of each field stand between them and the crowd.
pub fn damage(bytes: &[u8], dice: &mut Dice) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    for _ in 0..1 + dice.below(2) {
        let place = 40 + dice.below(bytes.len() - 40);
        changed[place] = [changed[place] ^ 1 << dice.below(7), 0, 0x7f][dice.below(5).saturating_sub(2)];
    }
    mend_checksum(&mut changed);
    changed
}

#[test]
fn whatever_snapshot_opens_can_be_played_and_drawn() {
    let ((menagerie, bytes), mut dice, mut opened) = (sample(), Dice(6), 0);
    let rounds = std::env::var("THRONG_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let changed = damage(&bytes, &mut dice);
        let _ = first_difference(&bytes, &changed);
        if let Ok(crowd) = Crowd::restore(BANK.clone(), &changed) {
            let mut damaged = Menagerie { crowd, ..menagerie.clone() };
            damaged.pictures();
            damaged.play(4);
            assert!(damaged.pictures().concat().iter().all(|number| number.is_finite()));
            opened += 1;
        }
    }
    assert!(opened > rounds / 20 && opened < rounds / 2, "{opened} opened");
}
