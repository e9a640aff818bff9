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
        (changed(39), ErrorKind::NewerSnapshot, "layout 3"),
    ];
    for (bytes, kind, words) in cases {
        let error = Crowd::restore(BANK.clone(), &bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
}

/// A snapshot with these runs, shapes and records, as `docs/snapshots.md` lays them out. Its one text is `k`.
fn made_of(runs: &[u8], shapes: &[&[u8]], records: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [&Crowd::new(BANK.clone()).snapshot()[..40], runs].concat();
    let tables = bytes.len() as u32;
    for table in [&[&b"k"[..]], shapes, records] {
        bytes.push(table.len() as u8);
        table.iter().for_each(|row| bytes.extend([&[row.len() as u8], *row].concat()));
    }
    let size = bytes.len() as u64;
    bytes[24..32].copy_from_slice(&size.to_le_bytes());
    bytes[32..36].copy_from_slice(&tables.to_le_bytes());
    mend_checksum(&mut bytes);
    bytes
}

#[test]
fn a_few_bytes_cannot_stand_for_endless_entries() {
    let [nothing, open, close, item, shared, shared_list] = [4, 5, 7, 8, 13, 14];
    let sound = made_of(&[0, 2, 0, 0], &[&[shared_list], &[nothing]], &[&[1]]);
    assert_eq!(first_difference(&sound, &sound), Ok(None));
    let cases = [
        (made_of(&[0, 0], &[&[shared]], &[&[0, 0]]), "a record refers to a record"),
        (made_of(&[0, 0], &[&[shared], &[shared_list]], &[&[1, 1, 0]]), "a record has a list"),
        (made_of(&[0, 0], &[&[shared], &[item, close]], &[&[1]]), "a record has a list"),
        (made_of(&[0, 1], &[&[shared]], &[&[0, 0]]), "a record is missing"),
        (made_of(&[0, 255, 255, 255, 255, 127, 0], &[&[shared_list], &[nothing]], &[&[1]]), "ends in the middle"),
        (made_of(&[1], &[&[nothing]], &[]), "a shape is missing"),
        (made_of(&[0], &[&[]], &[]), "ends in the middle"),
        (made_of(&[0], &[&[nothing; 65]], &[]), "a shape has too much"),
        (made_of(&[0], &[&[item, close, item, close]], &[]), "a shape has too much"),
        (made_of(&[0; 9], &[&[open; 64]], &[]), "too deep"),
    ];
    for (bytes, words) in cases {
        let error = first_difference(&bytes, &bytes).unwrap_err();
        assert!(error.kind() == ErrorKind::BadSnapshot && error.to_string().contains(words), "{error}");
        assert_eq!(Crowd::restore(BANK.clone(), &bytes).unwrap_err().kind(), ErrorKind::BadSnapshot);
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
