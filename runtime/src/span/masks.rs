//! The masks that a crowd's layers refer to, each by a number. Mask 0 weighs every joint fully.
//!
//! The game *gives* masks, whose numbers are in its `MaskId`s and so never change. Trees and graphs *derive* masks of their
//! own as they mix. Those are dropped once nothing uses them, and the rest are numbered anew, so their numbers mean nothing
//! to the hash.

use crate::core::state::state;
use std::hash::{Hash, Hasher};
use throng_formats::bank::{BLOCK, MAX_JOINTS, NONE, RowValues, Tables};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The number of the first derived mask. Given ones count from 1.
pub(crate) const FIRST_DERIVED: u32 = 1 << 16;
/// The most masks that the game can have at once.
pub(super) const MAX_GIVEN: usize = FIRST_DERIVED as usize - 1;
/// Finding out which masks are in use takes a look at every actor, so it waits for this many that may not be.
const REMOVED_BEFORE_SWEEP: usize = 64;
const DERIVED_BEFORE_SWEEP: usize = 1024;

/// What has become of a given mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Status {
    #[default]
    InUse,
    /// The game has removed it, but layers may still have it.
    Removed,
    /// The same, once a sweep has found that some do. It brings on no further sweep.
    Lingering,
    /// Its number is free.
    Vacant,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mask {
    /// Of its rig and rows.
    hash: u64,
    /// `NONE` if it is vacant, or a patch has taken its rig away.
    pub rig: u32,
    first_row: u32,
    /// How many masks have had its number before it.
    pub generation: u32,
    pub status: Status,
    /// How often the game has added it, less how often it has removed it.
    pub holders: u32,
}

#[derive(Default)]
pub(crate) struct Masks {
    pub(super) given: Vec<Mask>,
    pub(super) derived: Vec<Mask>,
    /// Each mask's number, in order of its hash.
    pub(super) by_hash: Vec<(u64, u32)>,
    pub rows: Vec<RowValues>,
    /// How many of the given are removed, and how many are vacant.
    removed: usize,
    vacant: usize,
    /// How many derived masks the last sweep left.
    survivors: usize,
}

state!(Masks: given, derived, by_hash, rows; inline: removed, vacant, survivors);

/// A weight for each slot of a rig.
pub(crate) struct Weights {
    rig: u32,
    rows: [RowValues; MAX_JOINTS / BLOCK],
    blocks: usize,
}

impl Weights {
    /// `rig` may be `NONE`, which has no joints.
    pub fn new(t: &Tables, rig: u32, weight_of_joint: impl Fn(usize) -> f32) -> Self {
        let mut weights = Self { rig, rows: [RowValues::default(); MAX_JOINTS / BLOCK], blocks: 0 };
        if let Some(record) = t.rigs.get(rig as usize) {
            weights.blocks = record.blocks as usize;
            for (place, joint) in record.joints.of(t.joints).iter().enumerate() {
                let slot = usize::from(joint.slot);
                weights.rows[slot / BLOCK].0[slot % BLOCK] = weight_of_joint(place);
            }
        }
        weights
    }

    fn rows(&self) -> &[RowValues] {
        &self.rows[..self.blocks]
    }

    fn hash(&self) -> u64 {
        xxh3_64_with_seed(bytemuck::cast_slice(self.rows()), self.rig.into())
    }
}

impl Masks {
    /// The number and generation of the game's mask with these weights. None if it has too many.
    pub fn give(&mut self, weights: &Weights) -> Option<(u32, u32)> {
        let number = self.find(weights, 1..FIRST_DERIVED).or_else(|| {
            let is_vacant = |mask: &Mask| mask.status == Status::Vacant;
            let vacant = (self.vacant > 0).then(|| self.given.iter().position(is_vacant)).flatten();
            let place = vacant.or(Some(self.given.len()).filter(|&count| count < MAX_GIVEN))?;
            let generation = self.given.get(place).map_or(0, |last| last.generation.wrapping_add(1));
            self.vacant -= usize::from(vacant.is_some());
            Some(self.put(place as u32 + 1, weights, generation, Status::InUse))
        })?;
        let mask = &mut self.given[number as usize - 1];
        mask.holders = mask.holders.saturating_add(1);
        Some((number, mask.generation))
    }

    /// The number of a tree's or graph's mask with these weights. It holds until the next [`Self::sweep`].
    pub fn derive(&mut self, weights: &Weights) -> u32 {
        let next = FIRST_DERIVED + self.derived.len() as u32;
        self.find(weights, FIRST_DERIVED..next).unwrap_or_else(|| self.put(next, weights, 0, Status::InUse))
    }

    fn find(&self, weights: &Weights, numbers: std::ops::Range<u32>) -> Option<u32> {
        let hash = weights.hash();
        let later = &self.by_hash[self.by_hash.partition_point(|&(own, _)| own < hash)..];
        let alike = later.iter().take_while(|&&(own, _)| own == hash).map(|&(_, number)| number);
        alike.filter(|number| numbers.contains(number)).find(|&number| {
            self.get(number).is_some_and(|mask| {
                (mask.status, mask.rig) == (Status::InUse, weights.rig)
                    && self.rows[mask.first_row as usize..].starts_with(weights.rows())
            })
        })
    }

    /// Stores a mask under a number that is vacant, or is the next of its kind, and gives that number.
    fn put(&mut self, number: u32, weights: &Weights, generation: u32, status: Status) -> u32 {
        let entry = self.put_unlisted(number, weights, generation, status);
        self.by_hash.insert(self.by_hash.partition_point(|&own| own < entry), entry);
        number
    }

    /// The same, but it leaves the caller to put the entry that it gives into `by_hash`.
    pub(super) fn put_unlisted(
        &mut self,
        number: u32,
        weights: &Weights,
        generation: u32,
        status: Status,
    ) -> (u64, u32) {
        let mask = Mask {
            hash: weights.hash(),
            rig: weights.rig,
            first_row: self.rows.len() as u32,
            generation,
            status,
            holders: 0,
        };
        self.rows.extend(weights.rows());
        self.removed += usize::from(status == Status::Removed);
        self.vacant += usize::from(status == Status::Vacant);
        match self.given.get_mut(number as usize - 1).filter(|_| number < FIRST_DERIVED) {
            Some(vacant) => *vacant = mask,
            None if number < FIRST_DERIVED => self.given.push(mask),
            None => self.derived.push(mask),
        }
        (mask.hash, number)
    }

    /// The rig of one of the game's masks, unless it has been removed.
    pub fn rig_of_given(&self, number: u32, generation: u32) -> Option<u32> {
        let mask = self.given.get((number as usize).wrapping_sub(1));
        mask.filter(|mask| (mask.status, mask.generation) == (Status::InUse, generation)).map(|mask| mask.rig)
    }

    /// `number` is one of the game's masks that is in use.
    pub fn remove(&mut self, number: u32) {
        let mask = &mut self.given[number as usize - 1];
        mask.holders = mask.holders.saturating_sub(1);
        if mask.holders == 0 {
            mask.status = Status::Removed;
            self.removed += 1;
        }
    }

    /// Whether it is time to free the numbers of removed masks. That decides the ids of later masks, so it goes only by
    /// what a snapshot holds.
    pub fn has_many_removed(&self) -> bool {
        let is_full = self.given.len() - self.vacant == MAX_GIVEN;
        self.removed >= REMOVED_BEFORE_SWEEP || is_full && self.given.iter().any(|mask| mask.status != Status::InUse)
    }

    pub fn has_many_derived(&self) -> bool {
        self.derived.len() >= 2 * self.survivors + DERIVED_BEFORE_SWEEP
    }

    /// Drops the derived masks that nothing uses, and the removed ones too if it `frees_removed`. `renumber_all` must
    /// replace the number of every mask that is in use with what its argument makes of it.
    pub fn sweep(&mut self, t: &Tables, frees_removed: bool, renumber_all: impl FnOnce(&mut dyn FnMut(u32) -> u32)) {
        let mut is_used = vec![!frees_removed; self.given.len()];
        let (mut new_numbers, mut survivors) = (vec![0; self.derived.len()], Vec::new());
        renumber_all(&mut |number| {
            let Some(place) = number.checked_sub(FIRST_DERIVED).map(|place| place as usize) else {
                is_used.get_mut((number as usize).wrapping_sub(1)).into_iter().for_each(|is_used| *is_used = true);
                return number;
            };
            if new_numbers[place] == 0 {
                new_numbers[place] = FIRST_DERIVED + survivors.len() as u32;
                survivors.push(self.derived[place]);
            }
            new_numbers[place]
        });

        let old = std::mem::take(self);
        let mut moved = |mask: Mask| {
            let blocks = t.rigs.get(mask.rig as usize).map_or(0, |rig| rig.blocks as usize);
            let first_row = self.rows.len() as u32;
            self.rows.extend(&old.rows[mask.first_row as usize..][..blocks]);
            Mask { first_row, ..mask }
        };
        let nothing = Weights::new(t, NONE, |_| 0.0).hash();
        let given = old.given.iter().zip(is_used).map(|(&mask, is_used)| match mask.status {
            Status::Removed | Status::Lingering if !is_used => {
                Mask { hash: nothing, rig: NONE, status: Status::Vacant, ..mask }
            }
            Status::Removed if frees_removed => Mask { status: Status::Lingering, ..mask },
            _ => mask,
        });
        let given: Vec<Mask> = given.map(&mut moved).collect();
        (self.derived, self.given) = (survivors.into_iter().map(moved).collect(), given);
        let numbered = (1..).zip(&self.given).chain((FIRST_DERIVED..).zip(&self.derived));
        self.by_hash = numbered.map(|(number, mask)| (mask.hash, number)).collect();
        self.by_hash.sort_unstable();
        let count = |status| self.given.iter().filter(|mask| mask.status == status).count();
        (self.removed, self.vacant, self.survivors) =
            (count(Status::Removed), count(Status::Vacant), self.derived.len());
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> Option<&Mask> {
        match number.checked_sub(FIRST_DERIVED) {
            Some(place) => self.derived.get(place as usize),
            None => self.given.get((number as usize).wrapping_sub(1)),
        }
    }

    /// None unless it is one of these masks.
    pub fn rig(&self, number: u32) -> Option<u32> {
        self.get(number).map(|mask| mask.rig)
    }

    /// What stands for a mask in the lockstep hash, in place of its number.
    pub fn identity(&self, number: u32) -> u64 {
        self.get(number).map_or(0, |mask| mask.hash)
    }

    /// Hashes the game's masks.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.given.iter().for_each(|mask| (mask.hash, mask.generation, mask.status).hash(hasher));
    }

    /// `NONE` for mask 0.
    #[inline]
    pub fn first_row(&self, number: u32) -> u32 {
        self.get(number).map_or(NONE, |mask| mask.first_row)
    }

    #[inline]
    pub fn weight(&self, number: u32, slot: usize) -> f32 {
        self.get(number).map_or(1.0, |mask| self.rows[mask.first_row as usize + slot / BLOCK].0[slot % BLOCK])
    }
}
