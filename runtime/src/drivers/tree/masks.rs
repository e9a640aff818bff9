//! The span's numbers for sets of joints, so that each is made into a mask only once.

use crate::core::state::state;
use crate::drivers::Turn;
use crate::span::Weights;

#[derive(Default)]
pub(super) struct MaskCache {
    /// The sets as bits, one after another.
    sets: Vec<u64>,
    /// In order of rig and then of set: the rig, the set's first word, and the mask.
    known: Vec<(u32, u32, u32)>,
}

state!(MaskCache: sets, known);

impl MaskCache {
    #[inline]
    pub fn get(&mut self, rig: u32, joints: &[u64], turn: &mut Turn) -> u32 {
        let found = self.known.binary_search_by(|&(own, first, _)| {
            own.cmp(&rig).then_with(|| self.sets[first as usize..][..joints.len()].cmp(joints))
        });
        match found {
            Ok(place) => self.known[place].2,
            Err(place) => self.add(place, rig, joints, turn),
        }
    }

    #[cold]
    fn add(&mut self, place: usize, rig: u32, joints: &[u64], turn: &mut Turn) -> u32 {
        let weight_of = |joint: usize| (joints[joint / 64] >> (joint % 64) & 1) as f32;
        let mask = turn.span.masks.derive(&Weights::new(turn.t, rig, weight_of));
        self.known.insert(place, (rig, self.sets.len() as u32, mask));
        self.sets.extend_from_slice(joints);
        mask
    }
}
