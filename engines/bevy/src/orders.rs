//! Commands for actors, given by systems that run in parallel and sent in an order that no thread can change.

use crate::{Actor, Crowd, CrowdBank};
use bevy::ecs::system::{SystemBuffer, SystemMeta, SystemParam};
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::utils::Parallel;
use throng::graph::Animator;
use throng::tree::QueuedTreeCommands;
use throng::{
    ActorCommands, ActorId, Command, CommandBuffer, CommandSink, OverlayCommands, PlainCommands, UnitCommands,
};

/// Gives commands to actors, by their entities. Like Bevy's `Commands` it borrows nothing, so any number of systems that
/// have it run at once. It dereferences to an [`OrderList`], which has the builders.
///
/// Orders act at the start of the next turn. If several systems of one schedule command an actor, their orders act in the
/// order in which those systems were added to the app, whichever ran first. Orders for an actor that waits for its bank
/// wait with it, unless the bank fails to load. Those for an entity that is gone are dropped.
#[derive(SystemParam)]
pub struct Orders<'s> {
    own: Deferred<'s, SystemOrders>,
}

impl Orders<'_> {
    /// Gives orders from inside `Query::par_iter`. They act after the system's other orders, sorted by `key`. Give each
    /// call a key of its own that all lockstep peers agree on, such as the bits of the id of the actor in hand.
    pub fn in_parallel<R>(&self, key: u64, give: impl FnOnce(&mut OrderList) -> R) -> R {
        self.own.parallel.scope(|list| {
            list.key = key;
            give(list)
        })
    }
}

impl std::ops::Deref for Orders<'_> {
    type Target = OrderList;

    fn deref(&self) -> &OrderList {
        &self.own.serial
    }
}

impl std::ops::DerefMut for Orders<'_> {
    fn deref_mut(&mut self) -> &mut OrderList {
        &mut self.own.serial
    }
}

/// The commands that one system or thread has given. Each method starts those for one actor, with the runtime's builder.
#[derive(Debug, Default)]
pub struct OrderList {
    commands: CommandBuffer,
    runs: Vec<Run>,
    key: u64,
}

/// The commands from `start` up to the next run's are for one entity.
#[derive(Clone, Copy, Debug)]
struct Run {
    entity: Entity,
    key: u64,
    start: usize,
}

impl OrderList {
    /// For a unit's states: `walk`, `attack`, `die` and so on.
    pub fn unit(&mut self, entity: Entity) -> UnitCommands<'_, CommandBuffer> {
        self.start(entity).unit(placeholder())
    }

    /// For a plain actor's clips: `play`, `cross_fade`, `blend` and so on.
    pub fn plain(&mut self, entity: Entity) -> PlainCommands<'_, CommandBuffer> {
        self.start(entity).plain(placeholder())
    }

    /// For clips that lie over those of any driver.
    pub fn overlay(&mut self, entity: Entity) -> OverlayCommands<'_, CommandBuffer> {
        self.start(entity).overlay(placeholder())
    }

    /// For a graph's parameters.
    pub fn graph(&mut self, entity: Entity) -> Animator<'_, CommandBuffer> {
        self.start(entity).graph(placeholder())
    }

    /// For those calls of an anim tree that give no answer. The others need the [`Crowd`].
    pub fn tree(&mut self, entity: Entity) -> QueuedTreeCommands<'_> {
        self.start(entity).tree(placeholder())
    }

    /// For what any actor can do: time scale, aim, props, attachments, corrections and a change of driver.
    pub fn actor(&mut self, entity: Entity) -> ActorCommands<'_, CommandBuffer> {
        self.start(entity).actor(placeholder())
    }

    fn start(&mut self, entity: Entity) -> &mut CommandBuffer {
        self.runs.push(Run { entity, key: self.key, start: self.commands.len() });
        &mut self.commands
    }

    fn move_to(&mut self, queue: &mut Queue, system: u32) {
        let ends = self.runs.iter().skip(1).map(|next| next.start).chain([self.commands.len()]);
        for (&Run { entity, key, start }, end) in self.runs.iter().zip(ends) {
            for &command in &self.commands[start..end] {
                queue.orders.push(Order { rank: (system, key, queue.orders.len()), entity, command });
            }
        }
        self.runs.clear();
        self.commands.clear();
    }
}

/// Stands for the actor until the order is sent, since the entity may have none yet.
fn placeholder() -> ActorId {
    ActorId::from_bits(u64::MAX).expect("only a generation of 0 is invalid")
}

struct SystemOrders {
    /// The system's place in the order of initialisation, which for one schedule is the order of `add_systems`. It counts
    /// in twos, since the parallel orders come after the others.
    rank: u32,
    serial: OrderList,
    parallel: Parallel<OrderList>,
}

impl FromWorld for SystemOrders {
    fn from_world(world: &mut World) -> Self {
        let mut queue = world.get_resource_or_init::<Queue>();
        queue.last_rank = queue.last_rank.saturating_add(2).min(u32::MAX - 1);
        Self { rank: queue.last_rank, serial: OrderList::default(), parallel: Parallel::default() }
    }
}

impl SystemBuffer for SystemOrders {
    // When Bevy calls this depends on which systems happen to have finished, so the orders are only collected here.
    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut queue = world.resource_mut::<Queue>();
        self.serial.move_to(&mut queue, self.rank);
        self.parallel.iter_mut().for_each(|list| list.move_to(&mut queue, self.rank + 1));
    }
}

struct Order {
    /// The system's rank, the key of a parallel order, and the place in the queue.
    rank: (u32, u64, usize),
    entity: Entity,
    command: Command,
}

#[derive(Resource, Default)]
pub(crate) struct Queue {
    orders: Vec<Order>,
    last_rank: u32,
}

/// A message about a spawn or an order that a crowd would not take. It is also logged as a warning.
#[derive(Message, Clone, Debug)]
pub struct Refused {
    /// The actor.
    pub entity: Entity,
    /// Why.
    pub error: throng::Error,
}

impl Refused {
    pub(crate) fn logged(entity: Entity, error: throng::Error) -> Self {
        warn!("actor {entity}: {error}");
        Self { entity, error }
    }
}

pub(crate) fn send(
    mut queue: ResMut<Queue>,
    actors: Query<Option<&Actor>>,
    mut crowds: Query<&mut Crowd>,
    (banks, assets): (Query<(Entity, &CrowdBank), Without<Crowd>>, Res<AssetServer>),
    mut refusals: MessageWriter<Refused>,
) {
    // The asset server has logged why these banks failed. Their orders would pile up for ever.
    let failed = Vec::from_iter(banks.iter().filter(|own| assets.load_state(&own.1.0).is_failed()).map(|own| own.0));
    queue.orders.sort_unstable_by_key(|order| order.rank);
    let mut waiting = 0;
    queue.orders.retain_mut(|order| {
        let Ok(actor) = actors.get(order.entity) else { return false };
        let Some(actor) = actor else {
            warn!("an order for {} is dropped, since it has no `Actor`", order.entity);
            return false;
        };
        if let (Some(id), Ok(mut crowd)) = (actor.id(), crowds.get_mut(actor.crowd()))
            && let Err(error) = crowd.send(order.command.for_actor(id))
        {
            refusals.write(Refused::logged(order.entity, error));
        }
        // Those that wait come before any new ones.
        order.rank = (0, 0, waiting);
        waiting += 1;
        actor.is_waiting() && !failed.contains(&actor.crowd())
    });
    crowds.iter_mut().for_each(|mut crowd| crowd.bypass_change_detection().despawn_leavers());
}
