//! The lockstep hash.

use super::Crowd;
use super::drivers::DriverKind;
use super::queue::Queued;
use super::roster::{Handover, Life, Slot};
use crate::core::cache::LOOK_AHEAD;
use crate::core::layer::Layer;
use crate::core::snapshot::{Archive, Lockstep};
use crate::span::FIRST_DERIVED;
use std::hash::{Hash, Hasher};
use throng_formats::bank::NONE;

impl Crowd {
    /// A hash of all that decides later events and queries: the bank, the time, every actor's body, driver, overlays,
    /// time scale, host and aims, the masks, and the waiting commands.
    ///
    /// A snapshot holds all that is hashed, so a restored crowd has the same hash, and where two hashes differ
    /// [`first_difference`](crate::first_difference) names a field. Peers that run one release of Throng and give the same commands get the same hash, whatever their CPUs and
    /// however they draw.
    pub fn lockstep_hash(&self) -> u64 {
        // Every field is named, so that a new one does not compile until it is hashed or known to follow from the others.
        let Self {
            bank,
            span,
            roster,
            timers,
            overlay_timers,
            bodies,
            drivers,
            object_users,
            carry,
            queue: _,
            // Corrections are for the eye, due times follow from the clocks, and the rest is bookkeeping or room to work in.
            corrections: _,
            due: _,
            kinds: _,
            visits: _,
            leaving: _,
            draft: _,
            events: _,
            threads: _,
            spreader: _,
            reserved: _,
        } = self;
        let mut hasher = Lockstep::default();
        (bank.content_hash(), span.end, carry).hash(&mut hasher);
        span.masks.hash(&mut hasher);
        self.hash_queue(&mut hasher);
        object_users.hash(&mut hasher);
        for (index, slot) in
            (0..).zip(&roster.slots).filter(|(_, slot)| matches!(slot.life, Life::Expected | Life::Alive))
        {
            let Slot { generation, body, driver, state, handover, life, kind, takes_commands: _ } = *slot;
            self.prefetch_for_hash(index as usize + 2 * LOOK_AHEAD);
            hasher.write(bytemuck::cast_slice(&[index, generation.get(), driver as u32, handover as u32]));
            hasher.write(bytemuck::bytes_of(&timers[index as usize].attack));
            if life == Life::Alive {
                let look = span.latest_view(index);
                // A unit's models follow from its body, but for which of them share a pose. That counts only in a blend, as
                // flips do, and a unit's states blend only in a fade.
                let now = look.own_time(span.end);
                let is_steady_unit = (driver, handover) == (DriverKind::Unit, Handover::None)
                    && !look.has_overlays
                    && look.layers().iter().fold(true, |all, layer| all & (layer.fade.end() <= now));
                if is_steady_unit {
                    // Its other layers have faded out, and only wait for its next change.
                    let live = look.layers().iter().filter(|layer| layer.is_live());
                    live.for_each(|layer| hasher.write_record(std::slice::from_ref(layer)));
                } else {
                    self.hash_layers(look.layers(), &mut hasher);
                    hasher.write_record(look.flips());
                    hasher.write_record(look.models());
                }
                if look.has_extras() {
                    hasher.write(bytemuck::cast_slice(look.extras()));
                }
                // Warps that are over are kept for the last turn's sake, so which are left depends on where turns ended.
                for warp in span.warps.get(index).iter().filter(|warp| warp.until > now) {
                    hasher.write(bytemuck::bytes_of(warp));
                }
            } else {
                hasher.write(bytemuck::cast_slice(span.meshes_of(kind)));
            }
            if let Some(timer) = overlay_timers.get(index).first().filter(|timer| timer.attack.is_on()) {
                hasher.write(bytemuck::bytes_of(&timer.attack));
            }
            if body != NONE {
                bodies.hash(body, &mut hasher);
            }
            // A unit's own driver hashes its template, which also gives the launch height.
            if body != NONE && driver != DriverKind::Unit {
                hasher.write_u32(span.kinds[kind as usize].unit);
            }
            drivers.get(driver).hash(state, span, &mut hasher);
        }
        hasher.finish()
    }

    #[inline]
    fn prefetch_for_hash(&self, index: usize) {
        if let (Some(look), Some(slot)) = (self.span.looks.get(index), self.roster.slots.get(index)) {
            self.span.layers.prefetch(look.layers);
            self.bodies.prefetch(slot.body);
        }
    }

    /// Hashes each command with a time apart and adds those up, since a heap's layout depends on its history.
    fn hash_queue(&self, hasher: &mut Lockstep) {
        let hash = |command: Queued, hasher: &mut Lockstep| match command {
            // Only reading can fail.
            Queued::Bulky(place) => {
                _ = self.transfer_bulky(&mut Archive::hashing(&self.bank, hasher), &mut { self.queue.bulky[place] })
            }
            command => command.hash(hasher),
        };
        let mut timed = 0u64;
        for (time, actor, command) in self.queue.iter() {
            if let Some(time) = time {
                let mut own = Lockstep::default();
                (time, actor).hash(&mut own);
                hash(command, &mut own);
                timed = timed.wrapping_add(own.finish());
            } else {
                actor.hash(hasher);
                hash(command, hasher);
            }
        }
        hasher.write_u64(timed);
    }

    /// The number of a derived mask depends on when masks were last swept, so its content stands in for that.
    fn hash_layers(&self, layers: &[Layer], hasher: &mut Lockstep) {
        for layer in layers {
            if layer.mask() < FIRST_DERIVED {
                hasher.write_record(std::slice::from_ref(layer));
            } else {
                hasher.write_record(&[layer.with_mask(0)]);
                hasher.write_u64(self.span.masks.identity(layer.mask()));
            }
        }
    }
}
