//! The crowd's memory: making room ahead, and giving back what is no longer needed.

use super::{Controller, Crowd, Order};
use crate::core::pool::{Room, reserve_total};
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
        self.units.reserve(if models > actors { actors } else { 0 });
        self.roster.reserve(actors);
        self.orders.reserve(2 * actors);
        reserve_total(&mut self.due, actors);
        reserve_total(&mut self.swings, actors);
        reserve_total(&mut self.visits, actors);
        reserve_total(&mut self.leaving, actors);
    }

    /// The bytes that it holds, the span included and the bank apart.
    pub fn memory(&self) -> usize {
        let lists = self.due.memory() + self.swings.memory() + self.visits.memory() + self.leaving.memory();
        lists
            + self.span.memory()
            + self.roster.memory()
            + self.units.memory()
            + self.trees.memory()
            + self.graphs.memory()
            + self.object_users.memory()
            + self.corrections.memory()
            + self.orders.memory()
            + self.draft.memory()
            + self.events.memory()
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
            self.orders.shrink();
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
            for (index, slot) in (0..).zip(&self.roster.slots).filter(|(_, slot)| slot.controller != Controller::Unit) {
                if (index as usize) < self.span.looks.len() {
                    self.span.renumber_masks(index, renumber);
                }
                if slot.controller == Controller::Graph {
                    self.graphs.renumber_masks(slot.state, renumber);
                }
            }
            for order in self.orders.iter() {
                if let Order::Plain(order) = order {
                    renumber(order.mask());
                }
            }
        });
        self.span.masks = masks;
        self.trees.forget_masks();
        self.graphs.forget_masks();
    }
}
