//! Whatever bank opens is played.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    throng_fuzz::write_seeds_once("bank", throng_fuzz::banks);
    if let Ok(bank) = throng::Bank::from_bytes(bytes) {
        throng_fuzz::play(&mut throng_fuzz::populate(&bank));
    }
});
