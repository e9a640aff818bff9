//! The whole crowd in a snapshot: its time, its actors and its free places.

use super::Crowd;
use super::roster::{Life, Slot};
use super::spawn::Source;
use crate::body::Heirs;
use crate::core::cache::LOOK_AHEAD;
use crate::core::pool::reserve_total;
use crate::core::snapshot::Archive;
use crate::pose::kernel::Flips;
use crate::span::Look;
use crate::{ActorId, Error, ErrorKind, Result, Span, Time};
use std::num::NonZeroU32;
use throng_formats::bank::NONE;

/// The actors that a patched bank has no art for.
#[derive(Default)]
pub(super) struct Losses {
    places: Vec<u32>,
    /// Those of them that the game has not despawned.
    actors: Vec<ActorId>,
}

/// What the transfer of every actor uses.
#[derive(Default)]
pub(super) struct Workspace<'a> {
    /// In writing, the span that has the actors' layers, models and flips.
    pub written: Option<&'a Span>,
    /// In writing, what each of the span's kinds was spawned from.
    pub sources: Vec<Source>,
    pub heirs: Heirs,
    pub flips: Vec<Flips>,
}

/// A restore makes room for the rest once it has read so many actors.
const FIRST_SAMPLE: usize = 256;
/// The later actors may be unlike those, so it makes room for no more than this many times as many.
const MOST_GROWTH: f64 = 64.0;
/// It looks again whenever it has read this many times as many, while the lists are still cheap to move.
const SAMPLE_STEP: usize = 4;

impl Crowd {
    /// What [`Self::transfer`] writes, since it takes its places as mutable. That leaves out the looks' layers, models and
    /// flips, which are most of a crowd.
    pub(super) fn copy_to_write(&self) -> Self {
        // Every field is named, so that a new one does not compile until it is stored or known to follow from the others.
        let Self {
            bank,
            carry,
            roster,
            leaving,
            queue,
            corrections,
            // With each actor.
            span,
            kinds,
            timers,
            overlay_timers,
            bodies,
            drivers,
            object_users,
            // Worked out again, or only room to work in.
            due: _,
            visits: _,
            draft: _,
            events: _,
            threads: _,
            spreader: _,
            reserved: _,
        } = self;
        Self {
            carry: *carry,
            roster: roster.clone(),
            leaving: leaving.clone(),
            queue: queue.clone(),
            corrections: corrections.clone(),
            span: span.copy_to_write(),
            kinds: kinds.clone(),
            timers: timers.clone(),
            overlay_timers: overlay_timers.clone(),
            bodies: bodies.clone(),
            drivers: drivers.clone(),
            object_users: object_users.clone(),
            ..Self::new(bank.clone())
        }
    }

    /// Writes a [copy](Self::copy_to_write) with the looks of the `written` span, or reads into a crowd that is new. Gives the
    /// actors that had to be dropped.
    pub(super) fn transfer(&mut self, a: &mut Archive, written: Option<&Span>) -> Result<Vec<ActorId>> {
        a.bank(&self.bank)?;
        a.integer("time", &mut self.span.end, 0..=Time::MAX.0 - 1)?;
        (a.now, self.span.start) = (self.span.end, self.span.end);
        a.integer("carry", &mut self.carry, -500..=499)?;
        self.span.masks.transfer(a)?;
        self.drivers.custom.transfer_names(a)?;
        let mut kinds = self.kinds.clone();
        kinds.sort_by_key(|&(_, kind)| kind);
        let sources = kinds.into_iter().map(|(source, _)| source).collect();
        let (mut workspace, mut losses) = (Workspace { written, sources, ..Workspace::default() }, Losses::default());
        let mut next_room = FIRST_SAMPLE;
        a.repeat("actors", self.roster.slots.len(), NONE as usize, |a, index| {
            if let Some(growth) = (index == next_room).then(|| a.whole_over_read()).flatten() {
                self.make_room_like(growth.min(MOST_GROWTH));
                next_room = index.saturating_mul(SAMPLE_STEP);
            }
            self.transfer_actor(a, index as u32, &mut workspace, &mut losses)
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
        if !a.is_reading() {
            return Ok(Vec::new());
        }
        for index in 0..self.roster.slots.len() as u32 {
            self.span.looks.get(index as usize + LOOK_AHEAD).inspect(|coming| self.span.layers.prefetch(coming.layers));
            self.resume(index, a.is_patched)
                .or_else(|fault| a.ensure(false, &format!("for actor {index}, {fault}")))?;
        }
        self.span.fit_boxes();
        a.ensure(!self.has_ring_of_hosts(), "an actor is attached to one that it carries")?;
        Ok(losses.actors)
    }

    /// Makes room for so many times the actors that have been read, and a little more. Left to themselves, the lists would
    /// grow in small steps, and be copied at each.
    fn make_room_like(&mut self, growth: f64) {
        let grown = |count: usize| (count as f64 * growth * 1.125) as usize;
        let (looks, actors) = (&self.span.looks, grown(self.roster.slots.len()));
        let layers = grown(looks.iter().map(|look| look.layers.len()).sum());
        let units = || self.roster.slots.iter().zip(looks).filter(|(slot, _)| slot.body != NONE);
        let (models, units) = (grown(units().map(|(_, look)| look.models.len()).sum()), grown(units().count()));
        self.span.layers.reserve(layers);
        self.span.models.reserve(models);
        self.span.reserve_flips(growth * 1.125);
        self.bodies.reserve(units);
        self.drivers.units.units.reserve(units);
        reserve_total(&mut self.span.looks, actors);
        reserve_total(&mut self.roster.slots, actors);
        reserve_total(&mut self.timers, actors);
    }

    /// Whether following hosts from some actor leads back to it.
    fn has_ring_of_hosts(&self) -> bool {
        if !self.span.has_attachments {
            return false;
        }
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
        workspace: &mut Workspace,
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
        let outcome = a.attempt(|a| self.transfer_parts(a, index, workspace));
        a.now = self.span.end;
        outcome?.or_else(|fault| self.lose(a, index, fault, losses))
    }
}
