//! The hasher that lockstep peers compare their crowds with.

use std::hash::Hasher;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const STAGED_BYTES: usize = 1024;

/// XXH3 with sizes and discriminants taken as 64 bits, so that 32-bit peers agree.
pub(crate) struct Lockstep {
    hasher: Xxh3Default,
    /// Most writes are of a few bytes, and gathering them costs far less than a call to the hasher for each.
    staged: [u8; STAGED_BYTES],
    staged_len: usize,
}

impl Default for Lockstep {
    fn default() -> Self {
        Self { hasher: Xxh3Default::new(), staged: [0; STAGED_BYTES], staged_len: 0 }
    }
}

impl Lockstep {
    /// For a record that every actor has. Hashing a short one where it lies costs far less than copying it into the stream.
    #[inline(always)]
    pub fn write_record<T: bytemuck::NoUninit>(&mut self, record: &[T]) {
        self.write_u64(xxh3_64(bytemuck::cast_slice(record)));
    }

    /// Hands the hasher what is staged, and then `bytes`.
    #[inline(never)]
    fn flush(&mut self, bytes: &[u8]) {
        self.hasher.update(&self.staged[..std::mem::take(&mut self.staged_len)]);
        self.hasher.update(bytes);
    }
}

impl Hasher for Lockstep {
    fn finish(&self) -> u64 {
        let mut hasher = self.hasher.clone();
        hasher.update(&self.staged[..self.staged_len]);
        hasher.digest()
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        if let Some(room) = self.staged.get_mut(self.staged_len..self.staged_len + bytes.len()) {
            room.copy_from_slice(bytes);
            self.staged_len += bytes.len();
        } else {
            self.flush(bytes);
        }
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }
}
