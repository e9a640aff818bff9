//! The lockstep hash.

use super::Crowd;
use super::roster::{Controller, Life};
use crate::core::layer::Layer;
use crate::span::FIRST_DERIVED;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3Default;

/// XXH3 with sizes and discriminants taken as 64 bits, so that 32-bit peers agree.
#[derive(Default)]
struct Portable(Xxh3Default);

impl Hasher for Portable {
    fn finish(&self) -> u64 {
        self.0.digest()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }
}

impl Crowd {
    /// A hash of all that decides later events and queries: the bank, the time, every actor's clocks, fades, models and
    /// attack, the masks, and the waiting commands.
    ///
    /// A snapshot holds all that is hashed, so a restored crowd has the same hash, and where two hashes differ
    /// [`first_difference`](crate::first_difference) names a field. Peers that run one release of Throng and give the same commands get the same hash, whatever their CPUs and
    /// however they draw.
    pub fn lockstep_hash(&self) -> u64 {
        let mut hasher = Portable::default();
        (self.bank.content_hash(), self.span.end, self.carry).hash(&mut hasher);
        self.span.masks.hash(&mut hasher);
        self.orders.hash(&mut hasher);
        self.object_users.hash(&mut hasher);
        for (index, slot) in
            (0..).zip(&self.roster.slots).filter(|(_, slot)| matches!(slot.life, Life::Expected | Life::Alive))
        {
            self.roster.id(index).hash(&mut hasher);
            if slot.life == Life::Alive {
                self.hash_layers(self.span.layers_of(index), &mut hasher);
                hasher.write(bytemuck::cast_slice(self.span.models_of(index)));
                hasher.write(bytemuck::cast_slice(self.span.overlays.get(index)));
                hasher.write(bytemuck::cast_slice(self.span.warps.get(index)));
                hasher.write(bytemuck::bytes_of(&self.swings[index as usize]));
            }
            match slot.controller {
                Controller::Plain => {}
                Controller::Unit => self.units.hash(slot.state, &mut hasher),
                Controller::Tree => self.trees.hash(slot.state, &mut hasher),
                Controller::Graph => self.graphs.hash(self.bank.tables(), &self.span.masks, slot.state, &mut hasher),
            }
        }
        hasher.finish()
    }

    /// The number of a derived mask depends on when masks were last swept, so its content stands in for that.
    fn hash_layers(&self, layers: &[Layer], hasher: &mut Portable) {
        if layers.iter().all(|layer| layer.mask() < FIRST_DERIVED) {
            return hasher.write(bytemuck::cast_slice(layers));
        }
        for layer in layers {
            hasher.write(bytemuck::bytes_of(&layer.with_mask(0)));
            hasher.write_u64(self.span.masks.identity(layer.mask()));
        }
    }
}
