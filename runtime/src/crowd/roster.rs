//! Which actor ids are in use, and for what.

use super::drivers::DriverKind;
use crate::core::pool::{grow, reserve_total};
use crate::core::state::state;
use crate::{ActorId, Result};
use std::num::NonZeroU32;
use throng_formats::bank::NONE;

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

/// Whether an actor has been given another driver, which the next turn will start; and if so, whose layers it has until then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Handover {
    None,
    FromUnitStates,
    FromAnother,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Slot {
    pub generation: NonZeroU32,
    /// Into the span's kinds.
    pub kind: u32,
    /// Into the bodies; `NONE` for fixed meshes that the game has not changed.
    pub body: u32,
    pub driver: DriverKind,
    /// Into that driver's states; `NONE` for a plain actor.
    pub state: u32,
    pub handover: Handover,
    pub life: Life,
    /// Whether its id is accepted in commands: from the call that spawns it until its despawn's time.
    pub takes_commands: bool,
}

impl Slot {
    pub const VACANT: Self = Self {
        generation: NonZeroU32::MIN,
        kind: 0,
        body: NONE,
        driver: DriverKind::Clips,
        state: NONE,
        handover: Handover::None,
        life: Life::Vacant,
        takes_commands: false,
    };

    /// Whether it is alive, and a driver's commands reach it.
    #[inline]
    pub fn is_driven_by(&self, driver: DriverKind) -> bool {
        (self.life, self.driver, self.handover) == (Life::Alive, driver, Handover::None)
    }
}

#[derive(Debug, Default, Hash)]
pub(crate) struct Roster {
    pub slots: Vec<Slot>,
    pub vacant: Vec<u32>,
    /// How many take commands.
    pub count: usize,
}

state!(Roster: slots, vacant; inline: count);

impl Roster {
    /// Gives a new actor an id. It has the driver of plain actors until it is given another.
    pub fn enrol(&mut self, kind: u32, body: u32) -> ActorId {
        let index = self.vacant.pop().unwrap_or(self.slots.len() as u32);
        let generation = self.slots.get(index as usize).map_or(NonZeroU32::MIN, |slot| slot.generation);
        let slot = Slot { generation, kind, body, life: Life::Expected, takes_commands: true, ..Slot::VACANT };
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
