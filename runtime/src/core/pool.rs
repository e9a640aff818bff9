//! Short lists of plain data in one flat array, so that a crowd copies in a few `memcpy`s and reuses its memory.

use super::state::state;
use crate::core::cache::{prefetch_bytes, prefetch_record};
use bytemuck::Pod;
use throng_formats::bank::NONE;

/// Lists of up to this many items take exactly their size; longer ones are rounded up to a power of two.
const EXACT: usize = 16;
/// The most items in one list.
pub(crate) const MAX_LIST: usize = 1 << 15;
/// Enough for the longest list.
const CLASSES: usize = EXACT + 12;

/// One list of a [`Pool`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Block {
    start: u32,
    len: u16,
    /// 0 for a list that is empty, or that belongs to someone else.
    capacity: u16,
}

impl Block {
    /// The same list, for a holder that will neither change nor free it.
    pub fn lent(self) -> Self {
        Self { capacity: 0, ..self }
    }

    /// Whether the two are one list.
    pub fn is(self, other: Self) -> bool {
        (self.start, self.len) == (other.start, other.len)
    }

    pub fn len(self) -> usize {
        self.len.into()
    }

    /// Where it starts in [`Pool::all`].
    pub fn start(self) -> u32 {
        self.start
    }
}

pub(crate) struct Pool<T> {
    items: Vec<T>,
    /// The first free block of each size. A free block starts with the place of the next.
    free: [u32; CLASSES],
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: [NONE; CLASSES] }
    }
}

fn capacity_for(len: usize) -> usize {
    if len <= EXACT { len } else { len.next_power_of_two() }
}

fn class_of(capacity: usize) -> usize {
    if capacity <= EXACT { capacity } else { EXACT + (capacity / EXACT).ilog2() as usize }
}

impl<T: Pod> Pool<T> {
    #[inline]
    pub fn get(&self, block: Block) -> &[T] {
        &self.items[block.start as usize..][..block.len()]
    }

    #[inline]
    pub fn get_mut(&mut self, block: Block) -> &mut [T] {
        &mut self.items[block.start as usize..][..block.len()]
    }

    /// Every list, with the room between them.
    #[inline]
    pub fn all(&self) -> &[T] {
        &self.items
    }

    /// Whether it has ever had a list.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        !self.items.is_empty()
    }

    /// Asks for a list that will soon be read.
    #[inline]
    pub fn prefetch(&self, block: Block) {
        prefetch_bytes(self.items.as_ptr().wrapping_add(block.start as usize).cast(), block.len() * size_of::<T>());
    }

    /// Gives `block` this content, moving it if it does not fit. Callers keep lists to [`MAX_LIST`] items.
    pub fn set(&mut self, block: &mut Block, items: &[T]) {
        if items.len() > block.capacity.into() {
            self.free(*block);
            *block = self.allocate(items.len());
        }
        block.len = items.len() as u16;
        self.get_mut(*block).copy_from_slice(items);
    }

    /// Adds a list that will be neither changed nor freed.
    #[inline]
    pub fn push(&mut self, items: &[T]) -> Block {
        let start = self.items.len() as u32;
        self.items.extend_from_slice(items);
        Block { start, len: items.len() as u16, capacity: 0 }
    }

    /// The bytes of its lists, with those that have been freed.
    pub fn used_bytes(&self) -> usize {
        size_of_val(&self.items[..])
    }

    /// Forgets every list, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        if self.is_in_use() {
            self.items.clear();
            self.free = [NONE; CLASSES];
        }
    }

    /// Makes a list of another pool one of this.
    #[inline]
    pub fn move_in(&mut self, block: &mut Block, from: &Self) {
        let items = from.get(std::mem::take(block));
        if !items.is_empty() {
            self.set(block, items);
        }
    }

    /// Gives a lent list a copy of its own.
    #[inline]
    pub fn own(&mut self, block: &mut Block) {
        if block.capacity == 0 && block.len > 0 {
            self.copy_lent(block);
        }
    }

    #[inline(never)]
    fn copy_lent(&mut self, block: &mut Block) {
        let start = std::mem::replace(block, self.allocate(block.len())).start as usize;
        self.items.copy_within(start..start + block.len(), block.start as usize);
    }

    #[inline]
    pub fn free(&mut self, block: Block) {
        if block.capacity > 0 {
            let first = &mut self.free[class_of(block.capacity.into())];
            bytemuck::bytes_of_mut(&mut self.items[block.start as usize])[..4].copy_from_slice(&first.to_le_bytes());
            *first = block.start;
        }
    }

    fn allocate(&mut self, len: usize) -> Block {
        let capacity = capacity_for(len);
        let first = &mut self.free[class_of(capacity)];
        let start = match self.items.get(*first as usize) {
            Some(item) => std::mem::replace(first, bytemuck::pod_read_unaligned(&bytemuck::bytes_of(item)[..4])),
            None => {
                let length = self.items.len() + capacity;
                grow(&mut self.items, length, T::zeroed());
                (self.items.len() - capacity) as u32
            }
        };
        Block { start, len: len as u16, capacity: capacity as u16 }
    }

    pub fn reserve(&mut self, items: usize) {
        reserve_total(&mut self.items, items);
    }
}

/// A list for each of the few actors that have one. While none has, it takes no memory.
pub(crate) struct PerActor<T> {
    blocks: Vec<Block>,
    pool: Pool<T>,
}

impl<T> Default for PerActor<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), pool: Pool::default() }
    }
}

impl<T: Pod> PerActor<T> {
    #[inline]
    pub fn get(&self, actor: u32) -> &[T] {
        self.blocks.get(actor as usize).map_or(&[], |&block| self.pool.get(block))
    }

    #[inline]
    pub fn get_mut(&mut self, actor: u32) -> &mut [T] {
        self.blocks.get(actor as usize).map_or(&mut [], |&block| self.pool.get_mut(block))
    }

    /// The actor's first item, which it is given if it has none.
    pub fn get_or_insert(&mut self, actor: u32, item: T) -> &mut T {
        if self.get(actor).is_empty() {
            self.set(actor, &[item]);
        }
        &mut self.get_mut(actor)[0]
    }

    #[inline]
    pub fn set(&mut self, actor: u32, items: &[T]) {
        if !items.is_empty() {
            grow(&mut self.blocks, actor as usize + 1, Block::default());
            self.pool.set(&mut self.blocks[actor as usize], items);
        } else if let Some(block) = self.blocks.get_mut(actor as usize) {
            self.pool.free(std::mem::take(block));
        }
    }
}

/// Records that keep their index for as long as they live. Later ones reuse it.
pub(crate) struct Slab<T> {
    items: Vec<T>,
    free: Vec<u32>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T: Copy> Slab<T> {
    pub fn insert(&mut self, item: T) -> u32 {
        let index = self.free.pop().unwrap_or(self.items.len() as u32);
        grow(&mut self.items, index as usize + 1, item);
        self.items[index as usize] = item;
        index
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.items.get(index as usize)
    }

    /// Asks for a record that will soon be read. Any index will do.
    #[inline]
    pub fn prefetch(&self, index: u32) {
        if let Some(item) = self.get(index) {
            prefetch_record(item);
        }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.free.clear();
    }

    pub fn reserve(&mut self, items: usize) {
        reserve_total(&mut self.items, items);
        reserve_total(&mut self.free, items);
    }

    pub fn is_empty(&self) -> bool {
        self.items.len() == self.free.len()
    }

    pub fn remove(&mut self, index: u32) -> T {
        self.free.push(index);
        self.items[index as usize]
    }
}

impl<T> std::ops::Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.items[index as usize]
    }
}

impl<T> std::ops::IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.items[index as usize]
    }
}

state!(Pool<T>: items; inline: free);
state!(PerActor<T>: blocks, pool);
state!(Slab<T>: items, free);

/// Tells when to give back the memory of a turn that needed far more than an ordinary one. Memory up to that is kept for
/// good, so that steady turns allocate nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surge {
    /// The most that a turn has used since the surge began; 0 if there is none.
    peak: usize,
    /// How many turns in a row have used far less.
    calm_turns: u8,
}

impl Surge {
    const CALM_TURNS: u8 = 3;

    /// Notes what a turn has used.
    pub fn note(&mut self, used: usize, ordinary: usize) {
        if used > ordinary && used > self.peak / 2 {
            *self = Self { peak: self.peak.max(used), calm_turns: 0 };
        } else if self.peak > 0 {
            self.calm_turns += 1;
        }
    }

    /// Tells whether a surge has ended, and then forgets it.
    pub fn take_end(&mut self) -> bool {
        let has_ended = self.calm_turns >= Self::CALM_TURNS;
        if has_ended {
            *self = Self::default();
        }
        has_ended
    }

    /// Whether this is in a surge that `other` is past, or has never had.
    pub fn is_over_in(&self, other: &Self) -> bool {
        self.peak > 2 * other.peak
    }
}

/// Lengthens a list that has something for every actor. It grows by an eighth, since doubling would waste too much.
#[inline]
pub(crate) fn grow<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    if len > items.capacity() {
        reserve_total(items, len + len / 8 + 16);
    }
    if len > items.len() {
        items.resize(len, filler);
    }
}

/// Makes room for `total` items, counting those that are there.
pub(crate) fn reserve_total<T>(items: &mut Vec<T>, total: usize) {
    items.reserve_exact(total.saturating_sub(items.len()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_keep_their_content_while_others_come_and_go() {
        let (mut pool, mut blocks) = (Pool::<u32>::default(), [Block::default(); 7]);
        let mut expected: [Vec<u32>; 7] = Default::default();
        for round in 0..2000u32 {
            let (which, len) = (round as usize * 5 % 7, round * 37 % 101);
            expected[which] = (round..round + len).collect();
            pool.set(&mut blocks[which], &expected[which]);
            let mut copy = blocks[which].lent();
            pool.own(&mut copy);
            pool.free(std::mem::replace(&mut blocks[which], copy));
            assert!(blocks.iter().zip(&expected).all(|(&block, expected)| pool.get(block) == expected));
        }
        assert!(pool.items.len() < 4000, "freed blocks are used again");
    }
}
