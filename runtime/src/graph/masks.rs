//! The span's numbers for graphs' masks and their products, so that each is made only once.

use crate::crowd::Tick;
use crate::pool::{Room, copies, grow, lists};
use throng_formats::bank::{MAX_JOINTS, NONE};

/// Two masks, and whether it is the second's complement that counts.
type Factors = (u16, u16, bool);

/// Mask 0 weighs every joint fully. It also stands in for any that a crowd has no room for.
#[derive(Default)]
pub(super) struct MaskCache {
    /// For each of the bank's masks that has been asked for.
    own: Vec<Option<u16>>,
    /// In order.
    products: Vec<(Factors, u16)>,
}

copies!(MaskCache: own, products);
lists!(MaskCache: own, products);

impl MaskCache {
    /// `mask` is one of the bank's, or `NONE`.
    #[inline]
    pub fn get(&mut self, mask: u32, tick: &mut Tick) -> u16 {
        match self.own.get(mask as usize) {
            Some(&Some(number)) => number,
            _ if mask == NONE => 0,
            _ => self.intern(mask as usize, tick),
        }
    }

    #[cold]
    fn intern(&mut self, mask: usize, tick: &mut Tick) -> u16 {
        let (t, record) = (tick.t, tick.t.graphs.masks[mask]);
        let number = tick.span.masks.intern(t, record.rig, |joint| t.graphs.weights[record.weights as usize + joint]);
        grow(&mut self.own, t.graphs.masks.len(), None);
        *self.own[mask].insert(number.unwrap_or(0))
    }

    #[inline]
    pub fn both(&mut self, first: u16, second: u16, tick: &mut Tick) -> u16 {
        if first == 0 || second == 0 { first | second } else { self.product((first, second, false), tick) }
    }

    /// `first × (1 − second)`, where the second is not mask 0.
    pub fn without(&mut self, first: u16, second: u16, tick: &mut Tick) -> u16 {
        self.product((first, second, true), tick)
    }

    fn product(&mut self, factors: Factors, tick: &mut Tick) -> u16 {
        let place = self.products.binary_search_by_key(&factors, |&(own, _)| own).unwrap_or_else(|place| {
            self.products.insert(place, (factors, multiply(factors, tick).unwrap_or(0)));
            place
        });
        self.products[place].1
    }
}

#[cold]
fn multiply((first, second, complements): Factors, tick: &mut Tick) -> Option<u16> {
    let (t, masks, mut weights) = (tick.t, &mut tick.span.masks, [0.0; MAX_JOINTS]);
    let rig = masks.rig(second)?;
    for (weight, joint) in weights.iter_mut().zip(t.rigs[rig as usize].joints.of(t.joints)) {
        let [first, second] = [first, second].map(|mask| masks.weight(mask, joint.slot.into()));
        *weight = first * if complements { 1.0 - second } else { second };
    }
    masks.intern(t, rig, |joint| weights[joint])
}
