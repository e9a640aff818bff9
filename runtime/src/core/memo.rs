//! Remembers the results of a function of two indices, for all threads and with no lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Pairs with a larger index than fits in this are worked out every time.
const INDEX_BITS: u32 = 21;
pub(crate) const MEMO_BITS: u32 = u64::BITS - 2 * INDEX_BITS;
const MOST_ENTRIES: usize = 1 << 16;

/// It never allocates once it is made: a new result pushes out the one that has its place. An entry holds both its pair and
/// its result, so whatever is found is what the function would give.
pub(crate) struct Memo(Box<[AtomicU64]>);

impl Memo {
    /// With room for about so many pairs.
    pub fn new(pairs: usize) -> Self {
        Self((0..pairs.clamp(1, MOST_ENTRIES).next_power_of_two()).map(|_| AtomicU64::new(0)).collect())
    }

    /// `work_out` must always give the same for one pair. A result of more than [`MEMO_BITS`] bits is not remembered.
    #[inline(always)]
    pub fn get(&self, [first, second]: [u32; 2], work_out: impl FnOnce() -> u32) -> u32 {
        // One more than the first, so that no pair is taken for an empty entry.
        let (first, second) = (u64::from(first) + 1, u64::from(second));
        let (pair, fits) = (first << INDEX_BITS | second, (first | second) >> INDEX_BITS == 0);
        let entry = &self.0[(pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.0.len() - 1)];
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
}
