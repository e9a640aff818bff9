//! The span's numbers for sets of joints, so that each is made into a mask only once.

use crate::crowd::Tick;
use crate::pool::{Room, copies, lists};

#[derive(Default)]
pub(super) struct MaskCache {
    /// The sets as bits, one after another.
    sets: Vec<u64>,
    /// In order of rig and then of set: the rig, the set's first word, and the mask.
    known: Vec<(u32, u32, u16)>,
}

copies!(MaskCache: sets, known);
lists!(MaskCache: sets, known);

impl MaskCache {
    /// Mask 0, which weighs every joint fully, stands in for any that a crowd has no room for.
    #[inline]
    pub fn get(&mut self, rig: u32, joints: &[u64], tick: &mut Tick) -> u16 {
        let found = self.known.binary_search_by(|&(own, first, _)| {
            own.cmp(&rig).then_with(|| self.sets[first as usize..][..joints.len()].cmp(joints))
        });
        match found {
            Ok(place) => self.known[place].2,
            Err(place) => self.add(place, rig, joints, tick),
        }
    }

    #[cold]
    fn add(&mut self, place: usize, rig: u32, joints: &[u64], tick: &mut Tick) -> u16 {
        let weight_of = |joint: usize| (joints[joint / 64] >> (joint % 64) & 1) as f32;
        let Some(mask) = tick.span.masks.intern(tick.t, rig, weight_of) else { return 0 };
        self.known.insert(place, (rig, self.sets.len() as u32, mask));
        self.sets.extend_from_slice(joints);
        mask
    }
}
