//! What actors have claimed, have been told and are playing.

use crate::core::clock::Clock;
use crate::core::pool::{PerActor, Room, grow};
use crate::core::time::NEVER;
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher, Hasher};

/// A call that the next turn carries out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Order {
    /// Where the actor is, and where the variant starts: each a position and a turn.
    pub places: [[f64; 4]; 2],
    /// Into the bank's choices.
    pub choice: u32,
    /// The name that the end is reported with.
    pub fragment: u32,
    /// Into the clip, or out of it for a stop.
    pub fade: u32,
    /// [`Order::PLAYS`] and the like; 0 if there is no call.
    pub flags: u32,
}

impl Order {
    pub const PLAYS: u32 = 1;
    pub const STOPS: u32 = 2;
    pub const WARPS: u32 = 4;
    pub const HOLDS: u32 = 8;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct User {
    /// The object and the lead that it has claimed, if it `has_claim`.
    pub object: u64,
    pub lead: u32,
    pub has_claim: u32,
    /// How often it has chosen a variant.
    pub requests: u64,
    pub order: Order,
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
    /// For each actor, the next instant at which it has something to report or change.
    due: Vec<i64>,
    /// No actor is due before this.
    earliest: i64,
    /// Who has each place. It only indexes the users, and is never walked, so its order does not matter.
    holders: HashMap<(u64, u32), u32, BuildHasherDefault<DefaultHasher>>,
}

impl Clone for Users {
    fn clone(&self) -> Self {
        Self {
            users: self.users.clone(),
            due: self.due.clone(),
            earliest: self.earliest,
            holders: self.holders.clone(),
        }
    }

    fn clone_from(&mut self, Self { users, due, earliest, holders }: &Self) {
        self.users.clone_from(users);
        self.due.clone_from(due);
        self.earliest = *earliest;
        // A map's own `clone_from` allocates unless the two have the same room.
        self.holders.clear();
        self.holders.extend(holders);
    }
}

impl Users {
    pub(super) fn get(&self, actor: u32) -> Option<&User> {
        self.users.get(actor).first()
    }

    pub(super) fn get_or_add(&mut self, actor: u32) -> &mut User {
        if self.get(actor).is_none() {
            self.users.set(actor, &[User::zeroed()]);
            grow(&mut self.due, actor as usize + 1, NEVER);
        }
        &mut self.users.get_mut(actor)[0]
    }

    pub(super) fn remove(&mut self, actor: u32) {
        self.release(actor);
        self.users.set(actor, &[]);
        self.due[actor as usize] = NEVER;
    }

    pub(super) fn due(&self, actor: u32) -> i64 {
        self.due[actor as usize]
    }

    pub(super) fn schedule(&mut self, actor: u32, due: i64) {
        (self.due[actor as usize], self.earliest) = (due, self.earliest.min(due));
    }

    /// The first actor from `first` on that is due by `time`. A walk from 0 that schedules each of them anew also
    /// finds the earliest time for the next.
    pub(super) fn next_due(&mut self, first: u32, time: i64) -> Option<u32> {
        if first == 0 && self.earliest > time {
            return None;
        }
        self.earliest = if first == 0 { NEVER } else { self.earliest };
        (first..self.due.len() as u32).find(|&actor| {
            let due = self.due[actor as usize];
            self.earliest = self.earliest.min(if due > time { due } else { NEVER });
            due <= time
        })
    }

    /// The actors that have been told to play a clip at `now`, which is the present time.
    pub(super) fn starting(&self, now: i64) -> impl Iterator<Item = u32> {
        let due = if self.earliest <= now { &self.due[..] } else { &[] };
        let starts = |&actor: &u32| self.get(actor).is_some_and(|user| user.order.flags & Order::PLAYS != 0);
        (0..).zip(due).filter(move |&(_, &due)| due <= now).map(|(actor, _)| actor).filter(starts)
    }

    pub(super) fn holder(&self, place: (u64, u32)) -> Option<u32> {
        self.holders.get(&place).copied()
    }

    /// Takes the place from whoever has it, in place of the actor's own.
    pub(super) fn claim(&mut self, actor: u32, place: (u64, u32)) {
        self.holder(place).into_iter().chain([actor]).for_each(|holder| self.release(holder));
        self.holders.insert(place, actor);
        let user = self.get_or_add(actor);
        (user.object, user.lead, user.has_claim) = (place.0, place.1, 1);
    }

    pub(super) fn release(&mut self, actor: u32) {
        if let [user @ User { has_claim: 1, .. }] = self.users.get_mut(actor) {
            self.holders.remove(&(user.object, user.lead));
            (user.object, user.lead, user.has_claim) = (0, 0, 0);
        }
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        for (actor, user) in (0..self.due.len() as u32).filter_map(|actor| Some((actor, self.get(actor)?))) {
            hasher.write_u32(actor);
            hasher.write(bytemuck::bytes_of(user));
        }
    }

    pub fn memory(&self) -> usize {
        self.users.memory() + self.due.memory() + self.holders.capacity() * size_of::<((u64, u32), u32)>()
    }
}
