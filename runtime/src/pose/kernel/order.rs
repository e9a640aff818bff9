//! Brings poses that are alike together, by a radix sort.

use crate::core::state::memory;

/// Indices in the order of their keys.
#[derive(Default)]
pub(super) struct PoseSorter {
    keys: Vec<u64>,
    sorted: Vec<u32>,
    spare: Vec<u32>,
}

memory!(PoseSorter: keys, sorted, spare);

impl PoseSorter {
    /// Equal keys keep their order. A byte that is the same in all keys costs nothing.
    pub fn sort(&mut self, keys: impl Iterator<Item = u64>) -> &[u32] {
        self.keys.clear();
        self.keys.extend(keys);
        self.sorted.clear();
        self.sorted.extend(0..self.keys.len() as u32);
        self.spare.resize(self.keys.len(), 0);
        let varying = self.keys.iter().fold(0, |varying, key| varying | key ^ self.keys[0]);
        for (byte, varying) in varying.to_le_bytes().into_iter().enumerate().filter(|&(_, varying)| varying != 0) {
            let digit = |key: u64| usize::from((key >> (8 * byte)) as u8 & varying);
            let mut places = [0u32; 256];
            self.keys.iter().for_each(|&key| places[digit(key)] += 1);
            let mut next = 0;
            for place in &mut places[..=usize::from(varying)] {
                next += std::mem::replace(place, next);
            }
            for &index in &self.sorted {
                let place = &mut places[digit(self.keys[index as usize])];
                self.spare[*place as usize] = index;
                *place += 1;
            }
            std::mem::swap(&mut self.sorted, &mut self.spare);
        }
        &self.sorted
    }
}
