//! The whole crowd in a snapshot: its time, its actors and its free places.

use super::Crowd;
use super::roster::{Life, Slot};
use super::spawn::Source;
use crate::core::snapshot::Archive;
use crate::span::Look;
use crate::{ActorId, Error, ErrorKind, Result, Time};
use std::num::NonZeroU32;
use throng_formats::bank::NONE;

/// The actors that a patched bank has no art for.
#[derive(Default)]
pub(super) struct Losses {
    places: Vec<u32>,
    /// Those of them that the game has not despawned.
    actors: Vec<ActorId>,
}

impl Crowd {
    /// Writes it, or reads into one that is new. Gives the actors that had to be dropped.
    pub(crate) fn transfer(&mut self, a: &mut Archive) -> Result<Vec<ActorId>> {
        // Every field is named, so that a new one does not compile until it is stored or known to follow from the others.
        let Self {
            bank: _,
            carry: _,
            roster: _,
            leaving: _,
            queue: _,
            corrections: _,
            // With each actor.
            span: _,
            timers: _,
            overlay_timers: _,
            bodies: _,
            drivers: _,
            object_users: _,
            // Worked out again, or only room to work in.
            due: _,
            kinds: _,
            visits: _,
            draft: _,
            events: _,
            reserved: _,
        } = self;
        if !a.is_reading() {
            self.sweep_masks(false);
        }
        a.bank(&self.bank)?;
        a.integer("time", &mut self.span.end, 0..=Time::MAX.0 - 1)?;
        (a.now, self.span.start) = (self.span.end, self.span.end);
        a.integer("carry", &mut self.carry, -500..=499)?;
        self.span.masks.transfer(a)?;
        self.drivers.custom.transfer_names(a)?;
        let mut sources = self.kinds.clone();
        sources.sort_by_key(|&(_, kind)| kind);
        let mut losses = Losses::default();
        a.repeat("actors", self.roster.slots.len(), NONE as usize, |a, index| {
            self.transfer_actor(a, index as u32, &sources, &mut losses)
        })?;

        let mut is_listed = vec![false; self.roster.slots.len()];
        losses.places.iter().for_each(|&index| is_listed[index as usize] = true);
        for (key, places, life) in
            [("vacant", &mut self.roster.vacant, Life::Vacant), ("leaving", &mut self.leaving, Life::Leaving)]
        {
            a.list(key, places, (is_listed.len(), 0), |a, index| {
                a.integer("actor", index, 0..=is_listed.len() as u32 - 1)?;
                let is_new = !std::mem::replace(&mut is_listed[*index as usize], true);
                a.ensure(is_new && self.roster.slots[*index as usize].life == life, "the place is not free")
            })?;
        }
        self.transfer_queue(a, &mut losses)?;
        self.leaving.append(&mut losses.places);
        // Peers may differ in these, so they come after all that `first_difference` is asked to find.
        self.transfer_corrections(a)?;
        for index in (0..self.roster.slots.len() as u32).filter(|_| a.is_reading()) {
            self.resume(index, a.is_patched)
                .or_else(|fault| a.ensure(false, &format!("for actor {index}, {fault}")))?;
        }
        self.span.fit_boxes();
        a.ensure(!a.is_reading() || !self.has_ring_of_hosts(), "an actor is attached to one that it carries")?;
        Ok(losses.actors)
    }

    /// Whether following hosts from some actor leads back to it.
    fn has_ring_of_hosts(&self) -> bool {
        let host_of = |&index: &usize| {
            let host = self.span.latest_view(index as u32).header().host()?;
            (host.index() < self.roster.slots.len() && self.roster.has(host)).then_some(host.index())
        };
        // For each actor, the first from which it has been reached.
        let mut reached_from = vec![None; self.roster.slots.len()];
        (0..reached_from.len()).any(|first| {
            for index in std::iter::successors(Some(first), host_of) {
                match reached_from[index] {
                    Some(earlier) => return earlier == first,
                    None => reached_from[index] = Some(first),
                }
            }
            false
        })
    }

    /// Drops an actor for which the bank lacks something, if it has been despawned or the game allows that.
    pub(super) fn lose(&mut self, a: &Archive, index: u32, fault: Error, losses: &mut Losses) -> Result<()> {
        if self.roster.slots[index as usize].takes_commands {
            if !a.drops_actors() || fault.kind() == ErrorKind::BadArgument {
                return Err(fault);
            }
            losses.actors.push(self.roster.id(index));
        }
        self.retire(index, self.span.end);
        losses.places.push(index);
        Ok(())
    }

    fn transfer_actor(
        &mut self,
        a: &mut Archive,
        index: u32,
        sources: &[(Source, u32)],
        losses: &mut Losses,
    ) -> Result<()> {
        let mut slot = self.roster.slots.get(index as usize).copied().unwrap_or(Slot::VACANT);
        let lives = [
            ("vacant", Life::Vacant),
            ("expected", Life::Expected),
            ("alive", Life::Alive),
            ("leaving", Life::Leaving),
        ];
        a.choice("life", &mut slot.life, &lives)?;
        let mut generation = slot.generation.get();
        a.integer("generation", &mut generation, 1..=u32::MAX)?;
        slot.generation = NonZeroU32::new(generation).unwrap_or(NonZeroU32::MIN);
        let exists = matches!(slot.life, Life::Expected | Life::Alive);
        if exists {
            a.flag("takes_commands", &mut slot.takes_commands)?;
        }
        if a.is_reading() {
            self.roster.slots.push(slot);
            self.roster.count += usize::from(slot.takes_commands);
            self.span.looks.push(Look::vacant(generation));
            self.fit_roster();
        }
        if !exists {
            return Ok(());
        }
        let outcome = a.attempt(|a| self.transfer_parts(a, index, sources));
        a.now = self.span.end;
        outcome?.or_else(|fault| self.lose(a, index, fault, losses))
    }
}
