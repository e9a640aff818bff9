//! Waiting commands in a snapshot.

use super::roster::{Controller, Life};
use super::stored::Losses;
use super::{Crowd, Order};
use crate::core::clock::transfer_repeat;
use crate::core::snapshot::{ANY_TIME, Archive};
use crate::drivers::clips;
use crate::drivers::unit;
use crate::{ActorId, Result};
use std::collections::BTreeSet;
use std::num::NonZeroU32;

impl Crowd {
    /// A command that will never act needs nothing of the bank, and is left out if it does not fit.
    pub(super) fn transfer_orders(&mut self, a: &mut Archive, losses: &mut Losses) -> Result<()> {
        let (waiting, mut read) = (self.orders.in_order(), Vec::new());
        // Commands are stored in the order in which they act, so any after one of these actors' despawns is dropped.
        let mut despawned = BTreeSet::new();
        a.repeat("commands", waiting.len(), usize::MAX, |a, place| {
            let (mut time, mut actor, mut order) =
                waiting.get(place).copied().unwrap_or((None, ActorId::ANY, Order::Spawn));
            self.transfer_address(a, &mut time, &mut actor)?;
            if a.is_reading() && !self.roster.has(actor) {
                return a.skip_rest();
            }
            let Err(fault) = a.attempt(|a| self.transfer_order(a, actor, time.is_some(), &mut order))? else {
                despawned.extend((order == Order::Despawn).then_some(actor));
                read.extend(a.is_reading().then_some((time, actor, order)));
                return Ok(());
            };
            // Stopping, pacing or seeking a clip that has gone does nothing.
            let is_idle = matches!(order, Order::Plain(order) if !matches!(order, clips::Order::Start { .. }));
            if is_idle || despawned.contains(&actor) { Ok(()) } else { self.lose(a, actor.index, fault, losses) }
        })?;
        for (time, actor, order) in read.into_iter().filter(|&(_, actor, _)| self.roster.has(actor)) {
            self.orders.add(time, actor, order);
        }
        Ok(())
    }

    /// When a command acts, unless that is at the present time, and on whom.
    fn transfer_address(&self, a: &mut Archive, time: &mut Option<i64>, actor: &mut ActorId) -> Result<()> {
        let (is_timed, mut micros) = (a.has("timed", time.is_some())?, time.unwrap_or(a.now));
        a.integer("time", &mut micros, a.now..=*ANY_TIME.end())?;
        *time = is_timed.then_some(micros);
        let (mut index, mut generation) = (actor.index, actor.generation());
        a.integer("actor", &mut index, 0..=u32::MAX)?;
        a.ensure((index as usize) < self.roster.slots.len(), "there is no such actor")?;
        // An id that is still to be given out could go to any kind of actor.
        let slot = self.roster.slots[index as usize];
        a.integer("generation", &mut generation, 1..=slot.generation.get() - u32::from(slot.life == Life::Vacant))?;
        *actor = ActorId::new(index, NonZeroU32::new(generation).unwrap_or(NonZeroU32::MIN));
        Ok(())
    }

    fn transfer_order(&self, a: &mut Archive, actor: ActorId, is_timed: bool, order: &mut Order) -> Result<()> {
        let blanks = [
            ("spawn", Order::Spawn),
            ("despawn", Order::Despawn),
            ("clear", Order::Clear),
            ("repeat", Order::Repeat(0)),
            ("plain", Order::Plain(clips::Order::BLANK)),
            ("unit", Order::Unit(unit::Order::BLANK)),
        ];
        a.variant("command", order, &blanks)?;
        let slot = self.roster.slots[actor.index()];
        let is_unit = slot.controller == Controller::Unit;
        match order {
            Order::Spawn | Order::Despawn => Ok(()),
            Order::Clear => a.ensure(!is_timed && !is_unit, "the command is not for this actor"),
            Order::Repeat(repeat) => transfer_repeat(a, repeat),
            Order::Plain(order) => order.transfer(a, &self.span.masks, self.span.kinds[slot.kind as usize].rig),
            Order::Unit(order) => a.ensure(is_unit, "the actor is no unit").and_then(|()| order.transfer(a)),
        }
    }
}
