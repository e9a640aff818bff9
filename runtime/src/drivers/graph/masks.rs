//! The span's numbers for graphs' masks and their products, so that each is made only once.

use crate::core::pool::grow;
use crate::core::state::state;
use crate::drivers::Turn;
use crate::span::Weights;
use throng_formats::bank::NONE;

/// Two masks, and whether it is the second's complement that counts.
type Factors = (u32, u32, bool);

/// Mask 0 weighs every joint fully.
#[derive(Default)]
pub(super) struct MaskCache {
    /// For each of the bank's masks that has been asked for.
    own: Vec<Option<u32>>,
    /// In order.
    products: Vec<(Factors, u32)>,
}

state!(MaskCache: own, products);

impl MaskCache {
    /// `mask` is one of the bank's, or `NONE`.
    #[inline]
    pub fn get(&mut self, mask: u32, turn: &mut Turn) -> u32 {
        match self.own.get(mask as usize) {
            Some(&Some(number)) => number,
            _ if mask == NONE => 0,
            _ => self.intern(mask as usize, turn),
        }
    }

    #[cold]
    fn intern(&mut self, mask: usize, turn: &mut Turn) -> u32 {
        let (t, record) = (turn.t, turn.t.graphs.masks[mask]);
        let weights = Weights::new(t, record.rig, |joint| t.graphs.weights[record.weights as usize + joint]);
        grow(&mut self.own, t.graphs.masks.len(), None);
        *self.own[mask].insert(turn.span.masks.derive(&weights))
    }

    #[inline]
    pub fn both(&mut self, first: u32, second: u32, turn: &mut Turn) -> u32 {
        if first == 0 || second == 0 { first | second } else { self.product((first, second, false), turn) }
    }

    /// `first × (1 − second)`, where the second is not mask 0.
    pub fn without(&mut self, first: u32, second: u32, turn: &mut Turn) -> u32 {
        self.product((first, second, true), turn)
    }

    fn product(&mut self, factors: Factors, turn: &mut Turn) -> u32 {
        let place = self.products.binary_search_by_key(&factors, |&(own, _)| own).unwrap_or_else(|place| {
            self.products.insert(place, (factors, multiply(factors, turn)));
            place
        });
        self.products[place].1
    }
}

#[cold]
fn multiply((first, second, complements): Factors, turn: &mut Turn) -> u32 {
    let (t, masks) = (turn.t, &mut turn.span.masks);
    let rig = masks.rig(second).unwrap_or(NONE);
    let weights = Weights::new(t, rig, |joint| {
        let slot = t.rigs[rig as usize].joints.of(t.joints)[joint].slot;
        let [first, second] = [first, second].map(|mask| masks.weight(mask, slot.into()));
        first * if complements { 1.0 - second } else { second }
    });
    masks.derive(&weights)
}
