//! The shapes that a crowd has met, by their numbers.

use super::shape::{Humanoid, Shape};
use crate::Bank;
use crate::core::pool::grow;
use crate::core::state::state;
use throng_formats::bank::NONE;

/// The shapes that a crowd's corrections refer to. Each is kept once, and for as long as the crowd.
#[derive(Default)]
pub(crate) struct Shapes {
    all: Vec<Shape>,
    /// Their numbers, in their order.
    sorted: Vec<u32>,
    /// For each rig and each of [`Humanoid`], once it has been asked for: a number, or `NONE`.
    humanoids: Vec<[Option<u32>; 5]>,
    /// In order: the rig and joints of each limb that a graph has asked for, with a number or `NONE`.
    limbs: Vec<((u32, [u32; 3]), u32)>,
}

state!(Shapes: all, sorted, humanoids, limbs);

impl Shapes {
    pub fn intern(&mut self, shape: &Shape) -> u32 {
        let found = self.sorted.binary_search_by(|&number| self.all[number as usize].cmp(shape));
        let place = found.unwrap_or_else(|place| {
            self.sorted.insert(place, self.all.len() as u32);
            self.all.push(*shape);
            place
        });
        self.sorted[place]
    }

    pub fn humanoid(&mut self, bank: &Bank, rig: u32, part: Humanoid) -> Option<u32> {
        bank.tables().rigs.get(rig as usize)?;
        grow(&mut self.humanoids, rig as usize + 1, [None; 5]);
        let number = self.humanoids[rig as usize][part as usize]
            .unwrap_or_else(|| Shape::humanoid(bank, rig, part).map_or(NONE, |shape| self.intern(&shape)));
        self.humanoids[rig as usize][part as usize] = Some(number);
        (number != NONE).then_some(number)
    }

    pub fn limb(&mut self, bank: &Bank, rig: u32, joints: [u32; 3]) -> Option<u32> {
        let place = self.limbs.binary_search_by_key(&(rig, joints), |&(key, _)| key).unwrap_or_else(|place| {
            let number = Shape::limb(bank, rig, joints).map_or(NONE, |shape| self.intern(&shape));
            self.limbs.insert(place, ((rig, joints), number));
            place
        });
        Some(self.limbs[place].1).filter(|&number| number != NONE)
    }

    pub fn all(&self) -> &[Shape] {
        &self.all
    }
}

impl std::ops::Index<u32> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, number: u32) -> &Shape {
        &self.all[number as usize]
    }
}
