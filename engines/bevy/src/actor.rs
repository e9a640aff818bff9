//! An actor as an entity, from its spawn to its despawn.

use crate::{Crowd, CrowdBank, Refused};
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use throng::{ActorId, Bank, DriverId, Spawn};

type Text = Cow<'static, str>;

#[derive(Clone, Debug)]
enum Source {
    /// A name, with the function that looks it up.
    Named(Text, fn(&Bank, &str) -> throng::Result<Spawn<'static>>),
    Spawn(Spawn<'static>),
    Existing(ActorId),
}

#[derive(Clone, Debug)]
struct Recipe {
    source: Source,
    seed: Option<u64>,
    driver: Option<DriverId>,
    variants: Vec<Text>,
}

/// Makes an entity an actor of a crowd. Its `Transform` places it, and it has no entities for its joints or props.
///
/// The actor is spawned as soon as this is inserted, or else when the crowd's bank has loaded. It is drawn from the next
/// turn on. Removing this, or despawning the entity, despawns the actor.
#[derive(Component, Debug)]
#[component(immutable, on_insert = arrive, on_discard = leave)]
#[require(Transform)]
pub struct Actor {
    crowd: Entity,
    /// It is unset while the actor waits for its bank, and `None` if the spawn was refused.
    id: OnceLock<Option<ActorId>>,
    recipe: Arc<Recipe>,
}

macro_rules! named {
    ($($(#[$doc:meta])* $kind:ident;)*) => {$(
        $(#[$doc])*
        pub fn $kind(crowd: Entity, name: impl Into<Cow<'static, str>>) -> Self {
            Self::from_source(crowd, Source::Named(name.into(), |bank, name| bank.$kind(name).map(Spawn::from)))
        }
    )*};
}

impl Actor {
    named! {
        /// A unit, such as `units/archer`. It is idle, or has the driver that its unit file names.
        unit;
        /// A unit with no template, such as the missile `props/arrow.xml`.
        model;
        /// A plain actor with the meshes of a model file, such as `Knight.glb`.
        rig;
        /// A plain actor with one mesh.
        mesh;
        /// An actor that a graph drives.
        graph;
        /// An actor that uses an anim tree.
        tree;
    }

    /// An actor from a handle that you have looked up, such as an event's `projectile`, or from a [`Spawn`].
    pub fn new(crowd: Entity, spawn: impl Into<Spawn<'static>>) -> Self {
        Self::from_source(crowd, Source::Spawn(spawn.into()))
    }

    /// An entity for an actor that the crowd has already, as after [`Crowd::load_snapshot`].
    pub fn existing(crowd: Entity, id: ActorId) -> Self {
        Self::from_source(crowd, Source::Existing(id))
    }

    fn from_source(crowd: Entity, source: Source) -> Self {
        let recipe = Arc::new(Recipe { source, seed: None, driver: None, variants: Vec::new() });
        Self { crowd, id: OnceLock::new(), recipe }
    }

    /// Draws the unit's variants, clips and desync from a seed. Without one, all units of a kind look and move alike.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        Arc::make_mut(&mut self.recipe).seed = Some(seed);
        self
    }

    /// Takes the variant of this name wherever a group has one. Call it once for each.
    #[must_use]
    pub fn variant(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        Arc::make_mut(&mut self.recipe).variants.push(name.into());
        self
    }

    /// Gives it another driver than its body's usual one.
    #[must_use]
    pub fn driver(mut self, driver: impl Into<DriverId>) -> Self {
        Arc::make_mut(&mut self.recipe).driver = Some(driver.into());
        self
    }

    /// The entity of its crowd.
    pub fn crowd(&self) -> Entity {
        self.crowd
    }

    /// Its id in that [`Crowd`]. It has none while the bank loads, or if its spawn was [refused](Refused).
    pub fn id(&self) -> Option<ActorId> {
        self.id.get().copied().flatten()
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.id.get().is_none()
    }
}

/// The copy is another actor, which is spawned in the same way.
impl Clone for Actor {
    fn clone(&self) -> Self {
        Self { crowd: self.crowd, id: OnceLock::new(), recipe: self.recipe.clone() }
    }
}

impl Recipe {
    fn spawn(&self, crowd: &mut throng::Crowd) -> throng::Result<ActorId> {
        let mut spawn = match &self.source {
            Source::Named(name, find) => find(crowd.bank(), name)?,
            Source::Spawn(spawn) => *spawn,
            Source::Existing(id) => return crowd.actor(*id).map(|_| *id),
        };
        let variants = self.variants.iter().map(|name| crowd.bank().name(name)).collect::<throng::Result<Vec<_>>>()?;
        if !variants.is_empty() {
            spawn = spawn.variants(&variants);
        }
        spawn = self.seed.map_or(spawn, |seed| spawn.seed(seed));
        crowd.spawn(self.driver.map_or(spawn, |driver| spawn.driver(driver)))
    }
}

/// The actors whose crowds have not started, in the order of their insertion.
#[derive(Resource, Default)]
pub(crate) struct Arrivals(Vec<Entity>);

fn arrive(world: DeferredWorld, context: HookContext) {
    spawn_or_wait(world, context.entity);
}

fn spawn_or_wait(mut world: DeferredWorld, entity: Entity) {
    let Some(actor) = world.get::<Actor>(entity) else { return };
    let (home, recipe) = (actor.crowd, actor.recipe.clone());
    // An `Actor` that was taken from another entity brings its id.
    let known = actor.id.get().copied();
    let Some(mut crowd) = world.get_mut::<Crowd>(home) else {
        match world.get_resource_mut::<Arrivals>() {
            Some(mut arrivals) => arrivals.0.push(entity),
            None => error!("actor {entity} is not spawned, since the app has no `ThrongPlugin`"),
        }
        return;
    };
    let spawned = known.map_or_else(|| recipe.spawn(&mut crowd).map(Some), Ok);
    if let Ok(Some(id)) = spawned {
        crowd.link(id, entity);
    }
    let id = spawned.unwrap_or_else(|error| {
        world.write_message(Refused::logged(entity, error));
        None
    });
    settle(&world, entity, id);
}

fn settle(world: &World, entity: Entity, id: Option<ActorId>) {
    if let Some(actor) = world.get::<Actor>(entity) {
        _ = actor.id.set(id);
    }
}

fn leave(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some((home, id)) = world.get::<Actor>(entity).and_then(|actor| Some((actor.crowd, actor.id()?)))
        && let Some(mut crowd) = world.get_mut::<Crowd>(home)
    {
        crowd.unlink(id, entity);
    }
}

pub(crate) fn spawn_waiting(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Arrivals>().0) {
        let Some(home) = world.get::<Actor>(entity).filter(|actor| actor.is_waiting()).map(Actor::crowd) else {
            continue;
        };
        if world.get::<CrowdBank>(home).is_some() {
            spawn_or_wait(world.into(), entity);
        } else if world.get_entity(home).is_err() {
            // The crowd was despawned before its bank had loaded.
            world.despawn(entity);
        } else {
            warn!("actor {entity} is not spawned, since its crowd, {home}, has no `CrowdBank`");
            settle(world, entity, None);
        }
    }
}
