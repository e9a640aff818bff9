//! What to spawn, and how.

use super::queue::Queued;
use super::{Crowd, Timer};
use crate::core::model::{Model, lay_out_palettes};
use crate::core::pool::grow;
use crate::core::time::NEVER;
use crate::span::Kind;
use crate::{ActorId, DriverId, Error, GraphId, MeshId, ModelId, Name, Result, RigId, Time, TreeId, UnitId};
use throng_formats::bank::{MAX_MODELS, NO_PARENT, NONE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Unit(UnitId),
    Model(ModelId),
    Rig(RigId),
    Mesh(MeshId),
    Tree(TreeId),
    Graph(GraphId),
}

/// What [`Crowd::spawn`] makes. Each of these converts into it:
///
/// | Handle | Actor | Commands |
/// |---|---|---|
/// | [`UnitId`] | a unit, idle; or under its unit file's `driver`, if it has one | [`Crowd::unit`], or that driver's |
/// | [`ModelId`] | a unit with no template, such as a missile | [`Crowd::unit`] |
/// | [`RigId`] | a plain actor with the meshes of the rig's file, at rest | [`Crowd::plain`] |
/// | [`MeshId`] | a plain actor with that mesh alone | [`Crowd::plain`] |
/// | [`TreeId`] | an actor of the tree's rig that uses the tree | [`Crowd::tree`] |
/// | [`GraphId`] | an actor of the graph's rig that the graph drives | [`Crowd::graph`] |
///
/// [`driver`](Self::driver) gives any of these bodies another driver. The variants and desync concern units only, and the
/// seed units and graphs.
#[derive(Clone, Copy, Debug)]
pub struct Spawn<'a> {
    source: Source,
    driver: Option<DriverId>,
    seed: Option<u64>,
    variants: &'a [Name],
    desync: bool,
    time: Option<Time>,
}

macro_rules! spawn_from {
    ($($source:ident($handle:ty)),*) => {$(
        impl From<$handle> for Spawn<'_> {
            fn from(handle: $handle) -> Self {
                Self { source: Source::$source(handle), driver: None, seed: None, variants: &[], desync: true, time: None }
            }
        }
    )*};
}

spawn_from!(Unit(UnitId), Model(ModelId), Rig(RigId), Mesh(MeshId), Tree(TreeId), Graph(GraphId));

impl<'a> Spawn<'a> {
    /// Has something else drive it than its body would by itself, such as a graph for a unit's props and variants.
    #[must_use]
    pub fn driver(self, driver: impl Into<DriverId>) -> Self {
        Self { driver: Some(driver.into()), ..self }
    }

    /// Draws the unit's variants, clips and desync from a seed. Without one nothing is random: it has the default
    /// variants and clips, and no desync.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Takes variants of these names, up to 256, wherever a group has one. Only the state and selections come before.
    #[must_use]
    pub fn variants(self, variants: &'a [Name]) -> Self {
        Self { variants, ..self }
    }

    /// Plays free clips at exactly their speed. Otherwise a seeded unit is up to 5% faster or slower in each state, so
    /// that a rank does not move as one.
    #[must_use]
    pub fn without_desync(self) -> Self {
        Self { desync: false, ..self }
    }

    /// Makes the actor appear at a later time. Commands for times before that are dropped.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }
}

const MAX_NAMED_VARIANTS: usize = 256;

impl Crowd {
    /// Adds an actor. It takes commands at once, and can be drawn after the next [`advance`](Self::advance).
    ///
    /// # Errors
    /// If a handle is another bank's, the driver is for another rig, or the time has passed.
    pub fn spawn<'a>(&mut self, spawn: impl Into<Spawn<'a>>) -> Result<ActorId> {
        let (spawn, bank) = (spawn.into(), &self.bank);
        let time = self.waiting_time(spawn.time)?;
        if spawn.variants.len() > MAX_NAMED_VARIANTS {
            return Err(Error::argument(format_args!("a spawn can name {MAX_NAMED_VARIANTS} variants at most")));
        }
        spawn.variants.iter().try_for_each(|name| name.checked(bank).map(drop))?;
        let kind = self.kind_of(spawn.source)?;
        let t = self.bank.tables();
        let (roots, usual) = match &spawn.source {
            Source::Unit(unit) => {
                let unit = &t.units[unit.index()];
                let driver = match t.driver_of(unit) {
                    None => DriverId::States,
                    Some(own) if own.tree != NONE => TreeId::new(self.bank.tag(), own.tree).into(),
                    Some(own) => GraphId::new(self.bank.tag(), own.graph).into(),
                };
                (unit.models.of(t.indices), driver)
            }
            Source::Model(model) => (std::slice::from_ref(&model.index), DriverId::States),
            Source::Rig(_) | Source::Mesh(_) => (&[][..], DriverId::Clips),
            Source::Tree(tree) => (&[][..], DriverId::Tree(*tree)),
            Source::Graph(graph) => (&[][..], DriverId::Graph(*graph)),
        };
        let (mut body, mut rig) = (NONE, self.span.kinds[kind as usize].rig);
        if !roots.is_empty() {
            body = self.bodies.create_unit(t, roots, spawn.seed, spawn.variants);
            self.bodies.bodies[body].desyncs = spawn.desync && spawn.seed.is_some();
            if spawn.driver.unwrap_or(usual) != DriverId::States {
                self.bodies.resolve(t, body, self.drivers.units.states.idle, &[]);
                rig = self.bodies.models[0].rig(t);
            }
        }
        let driver = self.check_driver(spawn.driver.unwrap_or(usual), body != NONE, rig).inspect_err(|_| {
            if body != NONE {
                self.bodies.destroy(body);
            }
        })?;
        let actor = self.roster.enrol(kind, body);
        self.fit_roster();
        self.install_driver(actor.index, driver, spawn.seed);
        self.enqueue(time, actor, Queued::Spawn);
        Ok(actor)
    }

    /// Lengthens the lists that have something for every actor.
    pub(super) fn fit_roster(&mut self) {
        grow(&mut self.due, self.roster.slots.len(), NEVER);
        grow(&mut self.timers, self.roster.slots.len(), Timer::IDLE);
    }

    /// The span's kind for what is spawned from a handle, if that is this bank's.
    pub(super) fn kind_of(&mut self, source: Source) -> Result<u32> {
        let place = match self.kinds.binary_search_by_key(&source, |&(own, _)| own) {
            Ok(place) => return Ok(self.kinds[place].1),
            Err(place) => place,
        };
        let (bank, t) = (&self.bank, self.bank.tables());
        // A tree or a graph with no clips has no rig, and draws nothing.
        let meshes_of = |rig: u32| {
            t.rigs.get(rig as usize).map_or(&[NONE][..], |rig| {
                let meshes = rig.meshes.of(t.indices);
                let skinned = meshes.iter().any(|&mesh| t.meshes[mesh as usize].skin != NONE);
                if skinned { meshes } else { std::slice::from_ref(&rig.skeleton) }
            })
        };
        let (template, meshes) = match &source {
            Source::Unit(unit) => (unit.checked(bank)?, &[][..]),
            Source::Model(model) => model.checked(bank).map(|_| (NONE, &[][..]))?,
            Source::Rig(rig) => (NONE, meshes_of(rig.checked(bank)?)),
            Source::Mesh(mesh) => (NONE, mesh.checked(bank).map(|_| std::slice::from_ref(&mesh.index))?),
            Source::Tree(tree) => (NONE, meshes_of(t.trees.trees[tree.checked(bank)? as usize].rig)),
            Source::Graph(graph) => (NONE, meshes_of(t.graphs.graphs[graph.checked(bank)? as usize].rig)),
        };
        let mut models = plain_models(t, meshes);
        let rig = models.first().map_or(NONE, |root| root.rig(t));
        let mut kind =
            Kind { unit: template, rig, models: Default::default(), lines: lay_out_palettes(t, &mut models) };
        self.span.models.set(&mut kind.models, &models);
        self.kinds.insert(place, (source, self.span.kinds.len() as u32));
        self.span.kinds.push(kind);
        Ok(self.span.kinds.len() as u32 - 1)
    }
}

/// One model for each mesh. The first skinned mesh is the root; the others share its pose or sit on its joints.
fn plain_models(t: &throng_formats::bank::Tables, meshes: &[u32]) -> Vec<Model> {
    let mut models: Vec<Model> = meshes.iter().map(|&mesh| Model::of_mesh(t, mesh)).collect();
    models.sort_by_key(|model| model.skin == NONE);
    models.truncate(MAX_MODELS);
    for model in models.iter_mut().skip(1) {
        model.parent = 0;
        if model.skin == NONE {
            model.point = t.meshes[model.mesh as usize].mount;
            model.joint = t.points.get(model.point as usize).map_or(NO_PARENT, |point| point.joint as u16);
        } else {
            model.flags |= Model::WORN;
        }
    }
    models
}
