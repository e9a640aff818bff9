//! Whatever snapshot opens, with the bank that it is of or with another, is played.

#![no_main]

use std::sync::LazyLock;
use throng::{ActorId, Bank, Crowd};
use throng_fuzz::{Cast, play, populate};

static CASTS: LazyLock<Vec<Cast>> =
    LazyLock::new(|| throng_fuzz::banks().iter().map(|bytes| populate(&Bank::from_bytes(bytes).unwrap())).collect());

/// The first byte picks the bank.
fn seeds() -> Vec<Vec<u8>> {
    let turns = |(number, cast): (u8, &Cast)| {
        let mut cast = cast.clone();
        [(); 3].map(|()| {
            let bytes = [&[number], &cast.crowd.snapshot()[..]].concat();
            play(&mut cast);
            bytes
        })
    };
    let stored = include_bytes!("../../tests/data/stored/bank-1-snapshot-1/all.crowd");
    (0..).zip(&*CASTS).flat_map(turns).chain([[&[CASTS.len() as u8 - 1], &stored[..]].concat()]).collect()
}

libfuzzer_sys::fuzz_target!(init: throng_fuzz::write_seeds("snapshot", seeds()), |bytes: &[u8]| {
    let Some((&number, bytes)) = bytes.split_first().filter(|(_, bytes)| bytes.len() >= 40) else { return };
    // With the checksum put right, only the checks of each field stand between the bytes and the crowd.
    let (cast, mut bytes) = (&CASTS[usize::from(number) % CASTS.len()], bytes.to_vec());
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[40..]);
    bytes[16..24].copy_from_slice(&checksum.to_le_bytes());
    _ = throng::first_difference(&bytes, &cast.crowd.snapshot());
    if let Ok(crowd) = Crowd::restore(cast.crowd.bank().clone(), &bytes) {
        // A snapshot does not list its actors, so the first few ids of the first places are tried.
        let ids = (1..20).flat_map(|generation| (0..100).map(move |index| generation << 32 | index));
        let actors = ids.filter_map(ActorId::from_bits).filter(|&actor| crowd.contains(actor)).collect();
        play(&mut Cast { crowd, actors });
    }
});
