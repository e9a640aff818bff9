//! Waiting commands in a snapshot.

use super::Crowd;
use super::drivers::{DriverChoice, DriverKind};
use super::queue::{Bulky, Queued};
use super::roster::{Handover, Life};
use super::stored::Losses;
use crate::body::BodyCommand;
use crate::core::clock::transfer_repeat;
use crate::core::seat::{ModelKey, Seat};
use crate::core::snapshot::{ANY_TIME, Archive, Need, Table};
use crate::core::time_scale::MAX_TIME_SCALE;
use crate::drivers::clips::{ClipCommand, Message};
use crate::drivers::graph::GraphCommand;
use crate::drivers::smart_object::ObjectCommand;
use crate::drivers::tree::TreeCommand;
use crate::drivers::unit::UnitCommand;
use crate::span::AimCommand;
use crate::{ActorId, Result};
use bytemuck::Zeroable;
use std::collections::BTreeSet;
use std::num::NonZeroU32;
use throng_formats::bank::{MAX_DURATION_US, NONE};

impl Crowd {
    /// A command that will never act needs nothing of the bank, and is left out if it does not fit.
    pub(super) fn transfer_queue(&mut self, a: &mut Archive, losses: &mut Losses) -> Result<()> {
        let (waiting, mut read) = (self.queue.in_order(), Vec::new());
        // Commands are stored in the order in which they act, so any after one of these actors' despawns is dropped.
        let mut despawned = BTreeSet::new();
        a.repeat("commands", waiting.len(), usize::MAX, |a, place| {
            let stored = waiting.get(place).filter(|_| !a.is_reading());
            let (mut time, mut actor, mut command) = stored.copied().unwrap_or((None, ActorId::ANY, Queued::Spawn));
            let mut bulky = if let Queued::Bulky(place) = command { self.queue.bulky[place] } else { Bulky::Detach };
            self.transfer_address(a, &mut time, &mut actor)?;
            if a.is_reading() && !self.roster.has(actor) {
                return a.skip_rest();
            }
            let Err(fault) =
                a.attempt(|a| self.transfer_command(a, actor, time.is_some(), &mut command, &mut bulky))?
            else {
                despawned.extend((command == Queued::Despawn).then_some(actor));
                read.extend(a.is_reading().then_some((time, actor, command, bulky)));
                return Ok(());
            };
            // Stopping, pacing or seeking a clip that has gone does nothing, and nor does showing or hiding such a mesh.
            let is_idle = match (command, bulky) {
                (Queued::Clips(command), _) | (_, Bulky::Overlay(_, command)) => {
                    !matches!(command, ClipCommand::Start { .. })
                }
                (_, Bulky::Body(command)) => !matches!(command, BodyCommand::AddProp(_)),
                _ => false,
            };
            if is_idle || despawned.contains(&actor) { Ok(()) } else { self.lose(a, actor.index, fault, losses) }
        })?;

        let mut changes_driver = BTreeSet::new();
        for (time, actor, command, bulky) in read {
            match command {
                _ if !self.roster.has(actor) => {}
                Queued::Bulky(_) => self.enqueue_bulky(time, actor, bulky),
                _ => self.enqueue(time, actor, command),
            }
            changes_driver.extend(matches!(command, Queued::HandOver(_)).then_some(actor.index));
        }
        let is_stranded = |(index, slot): (u32, &super::roster::Slot)| {
            slot.handover != Handover::None && !changes_driver.contains(&index)
        };
        a.ensure(!(0..).zip(&self.roster.slots).any(is_stranded), "an actor's change of driver is missing")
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

    /// `bulky` is the command itself, if it is [`Queued::Bulky`].
    fn transfer_command(
        &self,
        a: &mut Archive,
        actor: ActorId,
        is_timed: bool,
        command: &mut Queued,
        bulky: &mut Bulky,
    ) -> Result<()> {
        let blanks = [
            ("spawn", Queued::Spawn),
            ("despawn", Queued::Despawn),
            ("clear", Queued::HandOver(0)),
            ("repeat", Queued::Repeat(0)),
            ("plain", Queued::Clips(ClipCommand::BLANK)),
            ("unit", Queued::Unit(UnitCommand::BLANK)),
            ("other", Queued::Bulky(0)),
        ];
        a.variant("command", command, &blanks)?;
        let slot = self.roster.slots[actor.index()];
        let is_unit = self.is_unit_body(slot.body);
        match command {
            Queued::Spawn | Queued::Despawn => Ok(()),
            Queued::HandOver(fade) => {
                a.optional("fade", *fade > 0, |a| a.integer("duration", fade, 0..=MAX_DURATION_US))?;
                a.ensure(!is_timed, "the command cannot have a time")
            }
            Queued::Repeat(repeat) => transfer_repeat(a, repeat),
            Queued::Clips(command) => {
                command.transfer(a, &self.span.masks, (!is_unit).then(|| self.span.kinds[slot.kind as usize].rig))
            }
            Queued::Unit(command) => a.ensure(is_unit, "the actor is no unit").and_then(|()| command.transfer(a)),
            Queued::Bulky(_) => {
                self.transfer_bulky(a, bulky)?;
                let needs_unit = matches!(bulky, Bulky::SetDriver(DriverChoice { kind: DriverKind::Unit, .. }, _));
                a.ensure(is_unit || !needs_unit, "the actor is no unit")?;
                let Bulky::SetDriver(choice, _) = *bulky else { return Ok(()) };
                let needed = self.rig_of_driver(choice);
                a.ensure(
                    is_unit || [NONE, self.span.kinds[slot.kind as usize].rig].contains(&needed),
                    "the driver is not for the actor's rig",
                )
            }
        }
    }

    pub(super) fn transfer_bulky(&self, a: &mut Archive, command: &mut Bulky) -> Result<()> {
        let blanks = [
            ("overlay", Bulky::Overlay(None, ClipCommand::BLANK)),
            ("tree", Bulky::Tree(TreeCommand::BLANK)),
            ("graph", Bulky::Graph(GraphCommand::BLANK)),
            ("tell", Bulky::Tell(0, Message::default())),
            ("object", Bulky::Object(ObjectCommand::zeroed())),
            ("set_driver", Bulky::SetDriver(DriverChoice { kind: DriverKind::Clips, index: NONE }, 0)),
            ("set_time_scale", Bulky::SetTimeScale(0)),
            ("attach", Bulky::Attach(ActorId::ANY, Seat::ORIGIN)),
            ("detach", Bulky::Detach),
            ("aim", Bulky::Aim(AimCommand::BLANK)),
            ("body", Bulky::Body(BodyCommand::BLANK)),
        ];
        a.variant("kind", command, &blanks)?;
        match command {
            Bulky::Overlay(model, command) => {
                if a.has("has_model", model.is_some())? {
                    model.get_or_insert(ModelKey::ROOT).transfer(a)?;
                }
                command.transfer(a, &self.span.masks, None)?;
                a.ensure(model.is_some() || !matches!(command, ClipCommand::Start { .. }), "the clip is for no model")
            }
            Bulky::Tree(command) => command.transfer(a),
            Bulky::Graph(command) => command.transfer(a),
            Bulky::Tell(number, message) => {
                self.drivers.custom.transfer_number(a, number)?;
                message.iter_mut().try_for_each(|word| a.integer("message", word, 0..=u64::MAX))
            }
            Bulky::Object(command) => command.transfer(a),
            Bulky::SetDriver(DriverChoice { kind, index }, fade) => {
                a.choice("controller", kind, &DriverKind::WORDS)?;
                match kind {
                    DriverKind::Clips | DriverKind::Unit => {}
                    DriverKind::Tree => a.refer("tree", Table::TREE, index, Need::Always)?,
                    DriverKind::Graph => a.refer("graph", Table::GRAPH, index, Need::Always)?,
                    DriverKind::Custom => self.drivers.custom.transfer_number(a, index)?,
                }
                a.integer("fade", fade, 0..=MAX_DURATION_US)
            }
            Bulky::SetTimeScale(scale) => a.integer("scale", scale, 0..=MAX_TIME_SCALE),
            Bulky::Attach(host, seat) => {
                host.transfer(a, "host")?;
                a.ensure(host.index() < self.roster.slots.len(), "there is no such host")?;
                seat.transfer(a)
            }
            Bulky::Detach => Ok(()),
            Bulky::Aim(command) => command.transfer(a),
            Bulky::Body(command) => command.transfer(a),
        }
    }
}
