//! One actor in a snapshot: its body, its driver, its look and its overlays.

use super::drivers::DriverKind;
use super::queue::Bulky;
use super::roster::{Handover, Life, Slot};
use super::spawn::Source;
use super::stored::Workspace;
use super::{Crowd, Timer};
use crate::core::cache::LOOK_AHEAD;
use crate::core::clock::AttackTimer;
use crate::core::event::Cause;
use crate::core::layer::{Band, Layer, Timing};
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time::NEVER;
use crate::core::time_scale::{Moment, TimeScale};
use crate::drivers::{ActorParts, Setting, clips, unit};
use crate::span::View;
use crate::{Events, GraphId, MeshId, ModelId, Result, RigId, TreeId, UnitId};
use throng_formats::bank::NONE;

impl Crowd {
    /// All of an actor that depends on the bank. It leaves the archive at the actor's own time.
    pub(super) fn transfer_parts(&mut self, a: &mut Archive, index: u32, workspace: &mut Workspace) -> Result<()> {
        let source = workspace.sources.get(self.roster.slots[index as usize].kind as usize).copied();
        let source = transfer_source(a, source, &self.bank)?;
        if a.is_reading() {
            self.roster.slots[index as usize].kind = self.kind_of(source)?;
        }
        let mut time_scale = self.span.time_scale_of(index);
        let is_scaled = a.optional("time_scale", time_scale != TimeScale::NORMAL, |a| time_scale.transfer(a))?;
        a.ensure(!is_scaled || self.roster.slots[index as usize].life == Life::Alive, "the actor has no time yet")?;
        a.now = time_scale.own_time(self.span.end);

        self.transfer_driver(a, index, matches!(source, Source::Unit(_) | Source::Model(_)))?;
        if let Some(call) = self.object_users.transfer(a, index)? {
            self.enqueue_bulky(None, self.roster.id(index), Bulky::Object(call));
        }
        if self.roster.slots[index as usize].life != Life::Alive {
            return Ok(());
        }
        if a.is_reading() {
            self.span.spawn(index, self.span.end, self.roster.slots[index as usize].kind);
        }
        if a.is_reading() && is_scaled {
            self.span.edit_extras(index, self.span.end, |extras| extras.header.time = time_scale);
        }
        self.transfer_look(a, index, workspace)
    }

    /// The driver's state, and the body that it drives.
    fn transfer_driver(&mut self, a: &mut Archive, index: u32, is_unit: bool) -> Result<()> {
        let Slot { kind, body, driver, state, handover, life, generation: _, takes_commands: _ } =
            &mut self.roster.slots[index as usize];
        let (kind, bodies) = (self.span.kinds[*kind as usize], &mut self.bodies);
        a.choice("controller", driver, &DriverKind::WORDS)?;
        a.ensure(is_unit || *driver != DriverKind::Unit, "the driver is not for such an actor")?;
        if a.is_reading() && is_unit {
            *body = bodies.create();
        }
        let (attack, masks) = (&mut self.timers[index as usize].attack, &self.span.masks);
        let parts =
            ActorParts { bodies, body: *body, template: kind.unit, rig: (!is_unit).then_some(kind.rig), attack, masks };
        self.drivers.get_mut(*driver).transfer(a, state, parts)?;

        // A unit's driver has stored its body's choices among its own fields.
        let lacks_choices = is_unit && *driver != DriverKind::Unit;
        let has_more = *body != NONE && (*driver != DriverKind::Unit || bodies.is_changed(*body));
        let had_more = a.optional("body", has_more, |a| {
            *body = if *body == NONE { bodies.create() } else { *body };
            if lacks_choices {
                bodies.transfer_root(a, *body, kind.unit)?;
                bodies.transfer_choices(a, *body)?;
                a.flag("desyncs", &mut bodies.bodies[*body].desyncs)?;
            }
            bodies.transfer_changes(a, *body)
        })?;
        a.ensure(had_more || !lacks_choices, "the unit's body is missing")?;

        let mut shown_state = match *driver {
            _ if !a.is_reading() => bodies.bodies.get(*body).map_or(NONE, |body| body.state),
            _ if !is_unit || *life != Life::Alive => NONE,
            DriverKind::Unit => self.drivers.units.units[*state].state,
            _ => self.drivers.units.states.idle,
        };
        a.optional("handover", *handover != Handover::None && is_unit, |a| {
            a.choice("from", handover, &[("states", Handover::FromUnitStates), ("another", Handover::FromAnother)])?;
            a.refer("state", Table::NAME, &mut shown_state, Need::Never)?;
            a.ensure(is_unit, "the actor is no unit")
        })?;
        if *body != NONE {
            let body = &mut bodies.bodies[*body];
            body.state = shown_state;
            body.is_state_assumed = match handover {
                Handover::None => *driver != DriverKind::Unit,
                Handover::FromUnitStates => false,
                Handover::FromAnother => true,
            };
        }
        Ok(())
    }

    /// The models, layers and timers of an actor that has appeared.
    fn transfer_look(&mut self, a: &mut Archive, index: u32, workspace: &mut Workspace) -> Result<()> {
        let (t, slot) = (a.t, self.roster.slots[index as usize]);
        let now = Moment { crowd: self.span.end, own: a.now };
        let written = workspace.written.map(|span| {
            span.looks.get(index as usize + LOOK_AHEAD).inspect(|coming| span.prefetch_content(coming));
            span.latest_view(index)
        });
        let written_layers = written.map_or(&[][..], View::layers);
        let models = match slot.body {
            NONE => workspace.written.unwrap_or(&self.span).meshes_of(slot.kind),
            body if a.is_reading() => {
                self.bodies.resolve_present(t, body, self.span.meshes_of(slot.kind), &[]);
                &self.bodies.models
            }
            _ => written.map_or(&[][..], View::models),
        };
        let heirs = (slot.body != NONE).then_some(&mut workspace.heirs);
        let heirs = heirs.map(|heirs| heirs.transfer(a, models).map(|()| &*heirs)).transpose()?;
        let (rig, mut layers) = (models[0].rig(t), std::mem::take(&mut self.draft));
        layers.clear();
        let shows_states = slot.is_driven_by(DriverKind::Unit) || slot.handover == Handover::FromUnitStates;
        match heirs {
            Some(heirs) if shows_states => {
                layers.extend(written_layers.iter().filter(|layer| layer.is_from(Band::DRIVER)));
                unit::transfer_layers(a, &mut layers, models, &heirs.places)?;
            }
            _ => self.span.transfer_band(a, "layers", (written_layers, Band::DRIVER), rig, &mut layers)?,
        }
        let attacker = |layers: &[Layer], band| {
            let attacks =
                |layer: &&Layer| layer.timing == Timing::ATTACK && layer.is_from(band) && layer.animation() == NONE;
            layers.iter().find(attacks).map_or(NONE, |layer| layer.clip)
        };
        // A tree or a graph has stored its attack with its own state.
        let (timer, mut unused) = (&mut self.timers[index as usize], AttackTimer::NONE);
        let attack = if slot.driver.is_stepped() { &mut unused } else { &mut timer.attack };
        attack.transfer(a, attacker(&layers, Band::DRIVER), now.own + 1)?;

        self.span.transfer_band(a, "overlays", (written_layers, Band::OBJECT), rig, &mut layers)?;
        let model_of = |stored: u16| {
            let place = heirs.map_or(Some(&stored), |heirs| heirs.places.get(usize::from(stored)))?;
            Some((*place, models.get(usize::from(*place))?.rig(t)))
        };
        self.span.transfer_overlays(a, written_layers, model_of, &mut layers)?;
        let mut attack = self.overlay_timers.get(index).first().unwrap_or(&Timer::IDLE).attack;
        if a.optional("overlay_attack", attack.is_on(), |a| {
            attack.transfer(a, attacker(&layers, Band::OVERLAYS), now.own + 1)
        })? {
            self.overlay_timers.get_or_insert(index, Timer::IDLE).attack = attack;
        }

        if a.is_reading() {
            let has_undriven = !shows_states || unit::has_undriven(models);
            self.bodies.forebears.clear();
            self.bodies.forebears.resize(self.bodies.models.len(), u16::MAX);
            let new = (slot.body != NONE).then(|| self.bodies.resolved(has_undriven));
            self.span.restore_body(index, now, new.as_ref(), &layers, heirs.map_or(&[], |heirs| &heirs.shares));
        }
        self.draft = layers;
        self.span.transfer_flips(a, index, written.map_or(&[], View::flips), &mut workspace.flips)?;
        self.span.transfer_extras(a, index, now.crowd)?;
        if slot.driver.is_stepped() {
            // Waking it sooner would give the same events, but not the same bits for the hash.
            a.integer("due", &mut timer.due, 0..=NEVER)?;
        }
        Ok(())
    }

    /// Works out when an actor that has been read is next due. In a patched bank, that first brings it up to date with
    /// its art, which reports nothing.
    pub(super) fn resume(&mut self, index: u32, is_patched: bool) -> Result<(), &'static str> {
        let (slot, mut events) = (self.roster.slots[index as usize], Events::new());
        if slot.life != Life::Alive {
            return Ok(());
        }
        let setting = Setting::at(self.span.moment(index, self.span.end), Cause::Due);
        if slot.handover == Handover::None {
            let (mut turn, drivers, _) = self.turn(index, setting, &mut events);
            let due = drivers.get_mut(slot.driver).resume(slot.state, is_patched, &mut turn)?;
            self.timers[index as usize].due = self.timers[index as usize].due.min(due);
        }
        if self.span.looks[index as usize].has_overlays {
            clips::resume(
                is_patched,
                &mut self.turn(index, Setting { band: Band::OVERLAYS, ..setting }, &mut events).0,
            )?;
        }
        self.schedule_overlays(index, setting.now.own);
        self.reschedule(index);
        Ok(())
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
