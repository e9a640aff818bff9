//! A crowd as an entity: its start, its turns and its move to a reloaded bank.

use crate::workers::compute_threads;
use crate::{BankAsset, ThrongPlugin};
use bevy::diagnostic::Diagnostics;
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use throng::{ActorId, Bank, Events};

/// Makes an entity a crowd that plays this bank. The entity gets its [`Crowd`] when the bank has loaded. Despawning it
/// despawns its actors.
#[derive(Component, Reflect, Clone, Debug, Deref)]
#[reflect(Component)]
#[require(Transform, SpawnOrder)]
pub struct CrowdBank(pub Handle<BankAsset>);

/// Sorts crowds as they were spawned, which is the same on every peer. A query's own order depends on which bank loaded first.
#[derive(Component, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpawnOrder(u64);

impl Default for SpawnOrder {
    fn default() -> Self {
        static SPAWNED: AtomicU64 = AtomicU64::new(0);
        Self(SPAWNED.fetch_add(1, Ordering::Relaxed))
    }
}

/// The running crowd of a [`CrowdBank`]. It dereferences to the runtime's [`throng::Crowd`], so all of that is within
/// reach: the bank's names, queries, masks, trees, smart objects, snapshots and the lockstep hash.
#[derive(Component, Debug, Deref, DerefMut)]
#[component(on_despawn = despawn_actors)]
pub struct Crowd {
    #[deref]
    crowd: throng::Crowd,
    pub(crate) events: Events,
    /// By actor index.
    entities: Vec<Option<(ActorId, Entity)>>,
    /// The actors whose entities have gone since the last turn.
    leaving: Vec<ActorId>,
    /// The content hash of the asset when it was last looked at.
    asset_hash: u64,
    /// What `Time<Fixed>` had elapsed at the last turn.
    turned_at: Duration,
}

/// Triggered on a crowd that has moved to a changed bank. The old bank's handles are refused from now on, so look up
/// again any that you keep.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct BankReloaded {
    /// The crowd.
    pub entity: Entity,
}

impl Crowd {
    fn new(bank: &Bank) -> Self {
        let mut crowd = throng::Crowd::new(bank.clone());
        crowd.set_workers(compute_threads());
        Self {
            crowd,
            events: Events::new(),
            entities: Vec::new(),
            leaving: Vec::new(),
            asset_hash: bank.content_hash(),
            turned_at: Duration::ZERO,
        }
    }

    /// The entity of an actor, if it has one.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.entities.get(actor.index())?.filter(|own| own.0 == actor).map(|own| own.1)
    }

    /// The events of the last turn, of all kinds and in their order.
    pub fn events(&self) -> &[throng::Event] {
        &self.events
    }

    /// The time in the last turn that this frame shows.
    pub fn frame_time(&self, fixed: &Time<Fixed>) -> throng::Time {
        (self.span().start() + self.since_turn(fixed)).min(self.now())
    }

    /// Goes back to a [snapshot](throng::Crowd::snapshot). Actors keep their ids, so entities that were there then go on.
    /// Give any other actor of the snapshot an entity with [`Actor::existing`](crate::Actor::existing), and despawn the
    /// entities that have come since.
    ///
    /// # Errors
    /// As for [`throng::Crowd::restore`]. Then the crowd stays as it was.
    pub fn load_snapshot(&mut self, snapshot: &[u8]) -> throng::Result<()> {
        self.crowd.load_snapshot(snapshot)?;
        self.leaving.clear();
        self.events = Events::new();
        Ok(())
    }

    /// How far through the last turn this frame is, from 0 to 1.
    pub(crate) fn progress(&self, fixed: &Time<Fixed>) -> f32 {
        let length = self.now() - self.span().start();
        if length.is_zero() { 1.0 } else { self.since_turn(fixed).div_duration_f32(length).min(1.0) }
    }

    fn since_turn(&self, fixed: &Time<Fixed>) -> Duration {
        fixed.elapsed().saturating_sub(self.turned_at) + fixed.overstep()
    }

    pub(crate) fn link(&mut self, actor: ActorId, entity: Entity) {
        self.entities.resize(self.entities.len().max(actor.index() + 1), None);
        self.entities[actor.index()] = Some((actor, entity));
    }

    /// Has the actor despawned with the next orders, unless a rollback has given its id to another entity.
    pub(crate) fn unlink(&mut self, actor: ActorId, entity: Entity) {
        if self.entity(actor) == Some(entity) {
            self.entities[actor.index()] = None;
            self.leaving.push(actor);
        }
    }

    /// Despawns in order of id, since Bevy's order of despawning depends on its threads.
    pub(crate) fn despawn_leavers(&mut self) {
        let mut leaving = std::mem::take(&mut self.leaving);
        leaving.sort_unstable();
        for actor in leaving.drain(..) {
            // It may have got another entity since, or have been despawned by a command.
            if self.entity(actor).is_none() {
                _ = self.crowd.despawn(actor);
            }
        }
        self.leaving = leaving;
    }
}

fn despawn_actors(mut world: DeferredWorld, context: HookContext) {
    let Some(mut crowd) = world.get_mut::<Crowd>(context.entity) else { return };
    for (_, entity) in std::mem::take(&mut crowd.entities).into_iter().flatten() {
        world.commands().entity(entity).try_despawn();
    }
}

pub(crate) fn follow_banks(
    mut crowds: Query<(Entity, &CrowdBank, Option<&mut Crowd>)>,
    banks: Res<Assets<BankAsset>>,
    mut commands: Commands,
) {
    for (entity, handle, crowd) in &mut crowds {
        let Some(bank) = banks.get(&handle.0) else { continue };
        let Some(mut crowd) = crowd else {
            commands.entity(entity).try_insert(Crowd::new(bank));
            continue;
        };
        if crowd.asset_hash != bank.content_hash() {
            crowd.asset_hash = bank.content_hash();
            match crowd.move_to(Bank::clone(bank)) {
                Ok(()) => commands.trigger(BankReloaded { entity }),
                Err(error) => {
                    let name = handle.0.path().map_or_else(|| "the bank".into(), ToString::to_string);
                    error!("{name} has changed, but crowd {entity} keeps the old one: {error}");
                }
            }
        }
    }
}

pub(crate) fn play_turns(
    mut crowds: Query<(Entity, &mut Crowd)>,
    fixed: Res<Time<Fixed>>,
    mut diagnostics: Diagnostics,
) {
    let start = Instant::now();
    for (entity, crowd) in &mut crowds {
        let Crowd { crowd, events, turned_at, .. } = crowd.into_inner();
        let before = crowd.now();
        if let Err(error) = crowd.advance(fixed.delta(), events) {
            error!("crowd {entity}: {error}");
            // If the turn was not played, the last one's events must not be reported again.
            if crowd.now() == before {
                *events = Events::new();
            }
        }
        *turned_at = fixed.elapsed();
    }
    diagnostics.add_measurement(&ThrongPlugin::TURN_TIME, || start.elapsed().as_secs_f64() * 1e3);
}
