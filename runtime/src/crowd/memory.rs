//! The crowd's memory: making room ahead, and giving back what is no longer needed.

use super::Crowd;
use super::queue::{Bulky, Queued};
use crate::core::pool::reserve_total;
use crate::core::state::Memory;
use crate::{Error, Result};

/// The most actors, and the most models in all, that [`Crowd::reserve`] makes room for.
const MAX_RESERVED: usize = 1 << 28;
/// In an ordinary turn each actor changes at most once in mid-turn, and has at most this many commands waiting.
const ORDINARY_COMMANDS: usize = 8;
/// A small crowd's ordinary turn is that of a few actors more.
const SPARE_ACTORS: usize = 8;

impl Crowd {
    /// Makes room for so many actors with so many models in all (a plain actor counts as one), each with two layers and
    /// changing once within a turn. A crowd grows by itself, so this only moves the allocations forward.
    ///
    /// # Errors
    /// If either count is above 2²⁸.
    pub fn reserve(&mut self, actors: usize, models: usize) -> Result<()> {
        if actors.max(models) > MAX_RESERVED {
            return Err(Error::argument(format_args!("room can be made for {MAX_RESERVED} actors and models at most")));
        }
        self.reserved = [self.reserved[0].max(actors), self.reserved[1].max(models)];
        self.make_room([actors, models]);
        Ok(())
    }

    fn make_room(&mut self, [actors, models]: [usize; 2]) {
        self.span.reserve(actors, 4 * models.max(actors), if models > actors { 3 * models } else { 0 });
        let units = if models > actors { actors } else { 0 };
        self.bodies.reserve(units);
        self.drivers.units.units.reserve(units);
        self.roster.reserve(actors);
        self.queue.reserve(2 * actors);
        reserve_total(&mut self.due, actors);
        reserve_total(&mut self.timers, actors);
        reserve_total(&mut self.visits, actors);
        reserve_total(&mut self.leaving, actors);
    }

    /// The bytes that it holds, the span included and the bank apart.
    pub fn memory(&self) -> usize {
        Memory::memory(self) + self.span.recalled_memory()
    }

    /// How many actors the room that is kept for good is for.
    pub(super) fn ordinary_size(&self) -> usize {
        self.roster.slots.len().max(self.reserved[0]) + SPARE_ACTORS
    }

    /// Runs at a turn's end, with the most commands that waited in it.
    pub(super) fn weigh_turn(&mut self, commands: usize) {
        let (used, ordinary) = (self.span.changes().max(commands / ORDINARY_COMMANDS), self.ordinary_size());
        self.span.surge.note(used, ordinary);
    }

    /// Runs when a turn has begun, while nothing but the latest looks is in the span.
    pub(super) fn tidy(&mut self) {
        if self.span.surge.take_end() {
            self.span.shrink();
            self.queue.shrink();
            self.spreader = Default::default();
            self.make_room(self.reserved);
        }
        let frees_removed = self.span.masks.has_many_removed();
        if frees_removed || self.span.masks.has_many_derived() {
            self.sweep_masks(frees_removed);
        }
    }

    /// Leaves only the derived masks that the latest looks use, numbered in the order of the actors.
    pub(super) fn sweep_masks(&mut self, frees_removed: bool) {
        let mut masks = std::mem::take(&mut self.span.masks);
        masks.sweep(self.bank.tables(), frees_removed, |renumber| {
            for (index, slot) in (0..).zip(&self.roster.slots) {
                if (index as usize) < self.span.looks.len() {
                    self.span.renumber_masks(index, renumber);
                }
                self.drivers.get_mut(slot.driver).renumber_masks(slot.state, renumber);
            }
            for (.., command) in self.queue.iter() {
                match command {
                    Queued::Clips(command) => _ = renumber(command.mask()),
                    Queued::Bulky(place) => {
                        if let Bulky::Overlay(_, command) = self.queue.bulky[place] {
                            renumber(command.mask());
                        }
                    }
                    _ => {}
                }
            }
        });
        self.span.masks = masks;
        self.drivers.trees.forget_masks();
        self.drivers.graphs.forget_masks();
    }
}
