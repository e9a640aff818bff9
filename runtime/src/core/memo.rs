//! Remembers the results of functions, for all threads and in a fixed amount of memory.

use super::cache::prefetch;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Pairs with a larger index than fits in this are worked out every time.
const INDEX_BITS: u32 = 21;
pub(crate) const MEMO_BITS: u32 = u64::BITS - 2 * INDEX_BITS;
const MOST_ENTRIES: usize = 1 << 16;

/// For a function of two indices. It takes no lock, and never allocates once it is made: a new result pushes out the one that has its place. An entry holds both its pair and
/// its result, so whatever is found is what the function would give.
pub(crate) struct Memo(Box<[AtomicU64]>);

impl Memo {
    /// With room for about so many pairs.
    pub fn new(pairs: usize) -> Self {
        Self((0..pairs.clamp(1, MOST_ENTRIES).next_power_of_two()).map(|_| AtomicU64::new(0)).collect())
    }

    /// A pair as an entry has it, whether it fits there, and the entry that it would be in.
    #[inline(always)]
    fn entry(&self, [first, second]: [u32; 2]) -> (u64, bool, &AtomicU64) {
        // One more than the first, so that no pair is taken for an empty entry.
        let (first, second) = (u64::from(first) + 1, u64::from(second));
        let (pair, fits) = (first << INDEX_BITS | second, (first | second) >> INDEX_BITS == 0);
        (pair, fits, &self.0[(pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.0.len() - 1)])
    }

    /// Asks for the entry of a pair that will soon be wanted.
    #[inline(always)]
    pub fn prefetch(&self, indices: [u32; 2]) {
        prefetch(self.entry(indices).2);
    }

    /// `work_out` must always give the same for one pair. A result of more than [`MEMO_BITS`] bits is not remembered.
    #[inline(always)]
    pub fn get(&self, indices: [u32; 2], work_out: impl FnOnce() -> u32) -> u32 {
        let (pair, fits, entry) = self.entry(indices);
        let known = entry.load(Relaxed);
        if fits && known >> MEMO_BITS == pair {
            return known as u32 % (1 << MEMO_BITS);
        }
        let result = work_out();
        if fits && result >> MEMO_BITS == 0 {
            entry.store(pair << MEMO_BITS | u64::from(result), Relaxed);
        }
        result
    }
}

#[repr(align(64))]
struct Slot<T>(OnceLock<T>);

/// For results that are larger than a [`Memo`]'s. It never allocates once it is made, and never forgets: a key that finds all
/// its places taken is worked out every time.
pub(crate) struct Shelf<K, V>(Box<[Slot<(K, V)>]>);

impl<K: PartialEq, V> Shelf<K, V> {
    /// How many neighbouring places a key may have.
    const PLACES: usize = 4;

    /// With room for about so many keys.
    pub fn new(keys: usize) -> Self {
        Self((0..keys.clamp(1, MOST_ENTRIES / 2).next_power_of_two()).map(|_| Slot(OnceLock::new())).collect())
    }

    #[inline(always)]
    fn places(&self, hash: u64) -> impl Iterator<Item = &OnceLock<(K, V)>> {
        let first = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        (first..first + Self::PLACES).map(|place| &self.0[place & (self.0.len() - 1)].0)
    }

    /// Asks for the place where a key with this hash most likely is.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        self.places(hash).take(1).for_each(|place| prefetch(place));
    }

    /// `hash` must follow from the key.
    #[inline(always)]
    pub fn find(&self, hash: u64, key: &K) -> Option<&V> {
        self.places(hash).map_while(OnceLock::get).find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// Keeps the result for a key that was not found, if there is room.
    pub fn put(&self, hash: u64, key: K, value: V) {
        if let Some(free) = self.places(hash).find(|place| place.get().is_none()) {
            // If another thread has just taken the place, the next to work this out will try again.
            _ = free.set((key, value));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_that_share_an_entry_keep_their_own_results() {
        let (memo, indices) = (Memo::new(4), [0, 1, 2, 77, (1 << INDEX_BITS) - 1, 1 << INDEX_BITS, u32::MAX]);
        for (result, first) in (0u32..).step_by(10).zip(indices).cycle().take(3 * indices.len()) {
            for (result, second) in (result..).zip(indices) {
                assert_eq!([memo.get([first, second], || result), memo.get([first, second], || result)], [result; 2]);
            }
        }
        memo.get([3, 4], || 5);
        assert_eq!(memo.get([3, 4], || unreachable!("it has just been worked out")), 5);
    }

    #[test]
    fn keys_with_one_hash_keep_their_own_results_until_the_places_are_taken() {
        let shelf = Shelf::new(64);
        (0..6).for_each(|key| shelf.put(7, key, 10 * key));
        let found = Vec::from_iter((0..6).map(|key| shelf.find(7, &key).copied()));
        assert_eq!(found, [Some(0), Some(10), Some(20), Some(30), None, None]);
    }
}
