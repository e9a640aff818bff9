//! The masks that a crowd's layers refer to. Each is kept once, and for as long as the crowd.

use crate::pool::{Room, copies, lists};
use throng_formats::bank::{BLOCK, MAX_JOINTS, NONE, RowValues, Tables};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Default)]
pub(crate) struct Masks {
    /// For each mask, its rig and the first of its rows.
    places: Vec<[u32; 2]>,
    /// Each mask's number, in order of the hash of its rig and rows.
    by_hash: Vec<(u64, u16)>,
    pub rows: Vec<RowValues>,
}

copies!(Masks: places, by_hash, rows);

lists!(Masks: places, by_hash, rows);

impl Masks {
    /// The number, from 1 up, of the mask that gives each of a rig's joints this weight. None if there are too many.
    pub fn intern(&mut self, t: &Tables, rig: u32, weight_of: impl Fn(usize) -> f32) -> Option<u16> {
        self.add(t, rig, weight_of, true)
    }

    /// Unless it `shares`, the mask gets the next number even if there is one like it.
    pub(super) fn add(&mut self, t: &Tables, rig: u32, weight_of: impl Fn(usize) -> f32, shares: bool) -> Option<u16> {
        let (record, mut rows) = (&t.rigs[rig as usize], [RowValues::default(); MAX_JOINTS / BLOCK]);
        for (place, joint) in record.joints.of(t.joints).iter().enumerate() {
            rows[usize::from(joint.slot) / BLOCK].0[usize::from(joint.slot) % BLOCK] = weight_of(place);
        }
        let rows = &rows[..record.blocks as usize];
        let hash = xxh3_64_with_seed(bytemuck::cast_slice(rows), rig.into());
        let place = self.by_hash.partition_point(|&(own, _)| own < hash);
        let mut alike =
            self.by_hash[place..].iter().take_while(|&&(own, _)| shares && own == hash).map(|&(_, mask)| mask);
        let is_same =
            |&mask: &u16| self.rig(mask) == Some(rig) && self.rows[self.first_row(mask) as usize..].starts_with(rows);
        alike.find(is_same).or_else(|| {
            let mask = u16::try_from(self.places.len() + 1).ok()?;
            self.places.push([rig, self.rows.len() as u32]);
            self.by_hash.insert(place, (hash, mask));
            self.rows.extend(rows);
            Some(mask)
        })
    }

    pub(super) fn count(&self) -> usize {
        self.places.len()
    }

    /// None unless it is one of these masks.
    pub fn rig(&self, mask: u16) -> Option<u32> {
        self.places.get(usize::from(mask).wrapping_sub(1)).map(|&[rig, _]| rig)
    }

    /// `NONE` for mask 0, which weighs every joint fully.
    #[inline]
    pub fn first_row(&self, mask: u16) -> u32 {
        mask.checked_sub(1).map_or(NONE, |mask| self.places[usize::from(mask)][1])
    }

    #[inline]
    pub fn weight(&self, mask: u16, slot: usize) -> f32 {
        if mask == 0 { 1.0 } else { self.rows[self.first_row(mask) as usize + slot / BLOCK].0[slot % BLOCK] }
    }
}
