//! Whatever bank opens is played.

#![no_main]

libfuzzer_sys::fuzz_target!(init: throng_fuzz::write_seeds("bank", throng_fuzz::banks()), |bytes: &[u8]| {
    if let Ok(bank) = throng::Bank::from_bytes(bytes) {
        throng_fuzz::play(&mut throng_fuzz::populate(&bank));
    }
});
