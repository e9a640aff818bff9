//! Which actor ids are in use, and for what.

use crate::core::pool::{Room, copies, grow, lists, reserve_total};
use crate::{ActorId, Result};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Life {
    /// No actor has the place.
    Vacant,
    /// Its spawn is still to be carried out.
    Expected,
    Alive,
    /// Despawned during the last turn, which can still be drawn.
    Leaving,
}

/// What writes an actor's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Controller {
    Plain,
    Unit,
    Tree,
    Graph,
}

impl Controller {
    /// Whether it decides once a turn, and not at the instants of its commands and markers.
    #[inline]
    pub fn is_stepped(self) -> bool {
        matches!(self, Self::Tree | Self::Graph)
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Slot {
    pub generation: NonZeroU32,
    /// Into the span's kinds.
    pub kind: u32,
    pub controller: Controller,
    /// Into that controller's states; `NONE` for a plain actor.
    pub state: u32,
    pub life: Life,
    /// Whether its id is accepted in commands: from the call that spawns it until its despawn's time.
    pub takes_commands: bool,
}

#[derive(Debug, Default, Hash)]
pub(crate) struct Roster {
    pub slots: Vec<Slot>,
    pub vacant: Vec<u32>,
    /// How many take commands.
    pub count: usize,
}

copies!(Roster: slots, vacant, count);

lists!(Roster: slots, vacant);

impl Roster {
    pub fn enrol(&mut self, kind: u32, controller: Controller, state: u32) -> ActorId {
        let index = self.vacant.pop().unwrap_or(self.slots.len() as u32);
        let generation = self.slots.get(index as usize).map_or(NonZeroU32::MIN, |slot| slot.generation);
        let slot = Slot { generation, kind, controller, state, life: Life::Expected, takes_commands: true };
        grow(&mut self.slots, index as usize + 1, slot);
        self.slots[index as usize] = slot;
        self.count += 1;
        ActorId { index, generation }
    }

    #[inline]
    pub fn id(&self, index: u32) -> ActorId {
        ActorId { index, generation: self.slots[index as usize].generation }
    }

    /// Whether the actor is alive or still to appear, even if it no longer takes commands.
    pub fn has(&self, actor: ActorId) -> bool {
        let slot = &self.slots[actor.index()];
        slot.generation == actor.generation && matches!(slot.life, Life::Expected | Life::Alive)
    }

    /// The actor's slot, if it takes commands.
    #[inline]
    pub fn get(&self, actor: ActorId) -> Result<&Slot> {
        let slot =
            self.slots.get(actor.index()).filter(|slot| slot.generation == actor.generation && slot.takes_commands);
        slot.ok_or_else(|| actor.stale())
    }

    /// Refuses the actor's id in commands from now on.
    pub fn dismiss(&mut self, index: u32) {
        self.count -= usize::from(std::mem::take(&mut self.slots[index as usize].takes_commands));
    }

    /// Frees the place, and gives the generation of its next id. A place whose ids have run out is never used again.
    pub fn vacate(&mut self, index: u32) -> u32 {
        let slot = &mut self.slots[index as usize];
        (slot.life, slot.generation) = (Life::Vacant, slot.generation.saturating_add(1));
        if slot.generation != NonZeroU32::MAX {
            self.vacant.push(index);
        }
        slot.generation.get()
    }

    pub fn reserve(&mut self, actors: usize) {
        reserve_total(&mut self.slots, actors);
        reserve_total(&mut self.vacant, actors);
    }
}
