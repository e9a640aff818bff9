//! The hasher that lockstep peers compare their crowds with.

use std::hash::Hasher;
use xxhash_rust::xxh3::Xxh3Default;

/// XXH3 with sizes and discriminants taken as 64 bits, so that 32-bit peers agree.
#[derive(Default)]
pub(crate) struct Lockstep(Xxh3Default);

impl Hasher for Lockstep {
    fn finish(&self) -> u64 {
        self.0.digest()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }
}
