//! What actors have claimed and are playing.

use crate::core::clock::Clock;
use crate::core::pool::PerActor;
use crate::core::state::{Memory, state};

use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher, Hasher};

/// A call to play or to stop, which waits in the crowd's queue.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ObjectCommand {
    /// Where the actor is, and where the variant starts: each a position and a turn.
    pub places: [[f64; 4]; 2],
    /// Into the bank's choices.
    pub choice: u32,
    /// The name that the end is reported with.
    pub fragment: u32,
    /// Into the clip, or out of it for a stop.
    pub fade: u32,
    /// [`ObjectCommand::PLAYS`] and the like; 0 if there is no call.
    pub flags: u32,
}

impl ObjectCommand {
    pub const PLAYS: u32 = 1;
    pub const STOPS: u32 = 2;
    pub const WARPS: u32 = 4;
    pub const HOLDS: u32 = 8;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct User {
    /// The object and the lead that it has claimed, if it `has_claim`.
    pub object: u64,
    pub lead: u32,
    pub has_claim: u32,
    /// How often it has chosen a variant.
    pub requests: u64,
    /// How many of its calls wait for the next turn's start. Only the last of them counts.
    pub waiting_calls: u64,
    /// That of the last overlay, with the markers that have been reported.
    pub clock: Clock,
    /// When the last overlay starts to fade out, if no call comes first.
    pub fades_out_at: i64,
    /// What the last overlay plays, if it `is_playing`: it is not yet fading out. Otherwise these four are zero.
    pub choice: u32,
    pub fragment: u32,
    pub is_playing: u64,
}

#[derive(Default)]
pub(crate) struct Users {
    /// One for each actor that has had to do with an object.
    users: PerActor<User>,
    /// The actors that have one are all below this.
    count: u32,
    holders: Holders,
}

state!(Users: users, holders; inline: count);

/// Who has each place. It only indexes the users, and is never walked, so its order does not matter.
#[derive(Default)]
struct Holders(HashMap<(u64, u32), u32, BuildHasherDefault<DefaultHasher>>);

impl Clone for Holders {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        // A map's own `clone_from` allocates unless the two have the same room.
        self.0.clear();
        self.0.extend(&source.0);
    }
}

impl Memory for Holders {
    fn memory(&self) -> usize {
        self.0.capacity() * size_of::<((u64, u32), u32)>()
    }
}

impl Users {
    pub(crate) fn get(&self, actor: u32) -> Option<&User> {
        self.users.get(actor).first()
    }

    pub(crate) fn get_or_add(&mut self, actor: u32) -> &mut User {
        self.count = self.count.max(actor + 1);
        self.users.get_or_insert(actor, User::zeroed())
    }

    pub(crate) fn remove(&mut self, actor: u32) {
        self.release(actor);
        self.users.set(actor, &[]);
    }

    pub(crate) fn holder(&self, place: (u64, u32)) -> Option<u32> {
        self.holders.0.get(&place).copied()
    }

    /// Takes the place from whoever has it, in place of the actor's own.
    pub(crate) fn claim(&mut self, actor: u32, place: (u64, u32)) {
        self.holder(place).into_iter().chain([actor]).for_each(|holder| self.release(holder));
        self.holders.0.insert(place, actor);
        let user = self.get_or_add(actor);
        (user.object, user.lead, user.has_claim) = (place.0, place.1, 1);
    }

    pub(crate) fn release(&mut self, actor: u32) {
        if let [user @ User { has_claim: 1, .. }] = self.users.get_mut(actor) {
            self.holders.0.remove(&(user.object, user.lead));
            (user.object, user.lead, user.has_claim) = (0, 0, 0);
        }
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        for (actor, user) in (0..self.count).filter_map(|actor| Some((actor, self.get(actor)?))) {
            hasher.write_u32(actor);
            hasher.write(bytemuck::bytes_of(user));
        }
    }
}
