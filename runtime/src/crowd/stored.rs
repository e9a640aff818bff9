//! The whole crowd in a snapshot: its time, its actors and its free places.

use super::Crowd;
use super::roster::{Controller, Life, Slot};
use super::spawn::Source;
use crate::core::event::Cause;
use crate::core::layer::{Layer, Timing};
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time::NEVER;
use crate::drivers::clips;
use crate::span::Look;
use crate::{ActorId, Error, ErrorKind, Events, GraphId, MeshId, ModelId, Result, RigId, Time, TreeId, UnitId};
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
        if !a.is_reading() {
            self.sweep_masks(false);
        }
        a.bank(&self.bank)?;
        a.integer("time", &mut self.span.end, 0..=Time::MAX.0 - 1)?;
        (a.now, self.span.start) = (self.span.end, self.span.end);
        a.integer("carry", &mut self.carry, -500..=499)?;
        self.span.masks.transfer(a)?;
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
        self.transfer_orders(a, &mut losses)?;
        self.leaving.append(&mut losses.places);
        // Peers may differ in these, so they come after all that `first_difference` is asked to find.
        self.transfer_corrections(a)?;
        if a.is_patched {
            (0..self.roster.slots.len() as u32).for_each(|index| self.refit(index));
        }
        Ok(losses.actors)
    }

    /// Drops an actor for which the bank lacks something, if it has been despawned or the game allows that.
    pub(super) fn lose(&mut self, a: &Archive, index: u32, fault: Error, losses: &mut Losses) -> Result<()> {
        if self.roster.slots[index as usize].takes_commands {
            if !a.drops_actors() || fault.kind() == ErrorKind::BadArgument {
                return Err(fault);
            }
            losses.actors.push(self.roster.id(index));
        }
        self.leave_objects(index, a.now, &mut Events::new());
        self.retire(index, a.now);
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
        let blank = Slot {
            generation: NonZeroU32::MIN,
            kind: 0,
            controller: Controller::Plain,
            state: NONE,
            life: Life::Vacant,
            takes_commands: false,
        };
        let mut slot = self.roster.slots.get(index as usize).copied().unwrap_or(blank);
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
        if exists && let Err(fault) = a.attempt(|a| self.transfer_body(a, index, sources))? {
            return self.lose(a, index, fault, losses);
        }
        Ok(())
    }

    /// All of an actor that depends on the bank.
    fn transfer_body(&mut self, a: &mut Archive, index: u32, sources: &[(Source, u32)]) -> Result<()> {
        let source = sources.get(self.roster.slots[index as usize].kind as usize).map(|&(source, _)| source);
        let source = transfer_source(a, source, &self.bank)?;
        let number = self.kind_of(source)?;
        let (kind, slot) = (self.span.kinds[number as usize], &mut self.roster.slots[index as usize]);
        slot.kind = number;
        let (plain, unit, tree, graph) = (Controller::Plain, Controller::Unit, Controller::Tree, Controller::Graph);
        let controllers = [("plain", plain), ("unit", unit), ("tree", tree), ("graph", graph)];
        a.choice("controller", &mut slot.controller, &controllers)?;
        let is_unit = matches!(source, Source::Unit(_) | Source::Model(_));
        a.ensure(is_unit == (slot.controller == unit), "the controller is not for such an actor")?;
        match slot.controller {
            Controller::Plain => {}
            Controller::Unit => a.group("unit", |a| self.units.transfer(a, &mut slot.state, kind.unit))?,
            Controller::Tree => a.group("tree", |a| self.trees.transfer(a, &mut slot.state, kind.rig))?,
            Controller::Graph => {
                a.group("graph", |a| self.graphs.transfer(a, &mut slot.state, kind.rig, &self.span.masks))?;
            }
        }
        let slot = *slot;
        self.object_users.transfer(a, index)?;
        if slot.life == Life::Alive { self.transfer_look(a, index, slot) } else { Ok(()) }
    }

    fn transfer_look(&mut self, a: &mut Archive, index: u32, slot: Slot) -> Result<()> {
        let (now, rig, layers) = (a.now, self.span.kinds[slot.kind as usize].rig, &mut self.draft);
        if a.is_reading() {
            self.span.spawn(index, now, slot.kind);
        }
        let mut attacker = NONE;
        if slot.controller == Controller::Unit {
            self.units.transfer_look(a, slot.state, &mut self.span, index, layers)?;
        } else {
            // A tree or a graph makes its layers anew, and so needs none of them.
            let is_needed = |layer: &Layer| layer.is_live() && !layer.timing.is_stepped();
            self.span.layers_of(index).clone_into(layers);
            self.span.transfer_layers(a, "layers", layers, Some(rig), is_needed)?;
            attacker = layers.iter().find(|layer| layer.timing == Timing::ATTACK).map_or(NONE, |layer| layer.clip);
            if a.is_reading() {
                self.span.set_layers(index, now, layers);
            }
        }
        let swing = &mut self.swings[index as usize];
        swing.transfer(a, attacker, now + 1)?;
        a.ensure(
            swing.is_on() || layers.iter().all(|layer| layer.timing != Timing::ATTACK),
            "a layer's attack is missing",
        )?;
        self.span.transfer_extras(a, self.roster.id(index), layers)?;
        if slot.controller.is_stepped() {
            // Waking it sooner would give the same events, but not the same bits for the hash.
            return a.integer("due", &mut self.due[index as usize], 0..=NEVER);
        }
        self.schedule(index, now);
        Ok(())
    }

    /// Brings an actor that has been read into a patched bank up to date with its art. That reports nothing.
    fn refit(&mut self, index: u32) {
        let (slot, now, mut events) = (self.roster.slots[index as usize], self.span.end, Events::new());
        if slot.life != Life::Alive {
            return;
        }
        if slot.controller.is_stepped() {
            return self.take_step(index, now, &mut events);
        }
        let (mut visit, units) = self.visit(index, now, Cause::Due, &mut events);
        if slot.controller == Controller::Unit {
            units.reload(slot.state, &mut visit);
        } else {
            visit.draft_layers();
            clips::refit(visit.t, visit.draft, visit.swing, now);
            visit.commit_layers();
        }
        self.settle(index, now);
    }
}

/// What an actor was spawned from.
fn transfer_source(a: &mut Archive, source: Option<Source>, bank: &crate::Bank) -> Result<Source> {
    let tag = bank.tag();
    let blanks = [
        ("unit", Source::Unit(UnitId::new(tag, NONE))),
        ("model", Source::Model(ModelId::new(tag, NONE))),
        ("rig", Source::Rig(RigId::new(tag, NONE))),
        ("mesh", Source::Mesh(MeshId::new(tag, NONE))),
        ("tree", Source::Tree(TreeId::new(tag, NONE))),
        ("graph", Source::Graph(GraphId::new(tag, NONE))),
    ];
    let mut source = source.unwrap_or(blanks[0].1);
    a.variant("kind", &mut source, &blanks)?;
    let (table, index) = match &mut source {
        Source::Unit(unit) => (Table::UNIT, &mut unit.index),
        Source::Model(model) => (Table::MODEL, &mut model.index),
        Source::Rig(rig) => (Table::RIG, &mut rig.index),
        Source::Mesh(mesh) => (Table::MESH, &mut mesh.index),
        Source::Tree(tree) => (Table::TREE, &mut tree.index),
        Source::Graph(graph) => (Table::GRAPH, &mut graph.index),
    };
    a.refer("source", table, index, Need::Always).map(|()| source)
}
