//! A crowd, and its actors' coming and going.

use crate::*;
use std::ops::{Deref, DerefMut};
use std::sync::{RwLockReadGuard, RwLockWriteGuard};
use throng::{Crowd, DriverId, GraphId, MeshId, ModelId, Name, RigId, Spawn, TreeId, UnitId};

/// Actors that play the clips of one bank. A command is checked at once, and carried out by the next turn.
pub struct ThrongCrowd(pub(crate) Role);

/// What a `ThrongCrowd` holds, unless it is one of the other sinks.
pub(crate) struct LiveCrowd {
    pub span: ThrongSpan,
    /// The last turn's. They have a lock of their own, since a callback that reads them may command the crowd.
    pub events: Lock<Reported>,
}

impl ThrongCrowd {
    pub(crate) fn new(mut crowd: Crowd) -> Self {
        crowd.set_workers(no_workers());
        Self(Role::Crowd(LiveCrowd { span: ThrongSpan::new(Holder::Crowd(Box::new(crowd))), events: Lock::default() }))
    }
}

pub(crate) unsafe fn crowd_at<'a>(crowd: *const ThrongCrowd) -> Result<&'a LiveCrowd> {
    match &get(crowd)?.0 {
        Role::Crowd(crowd) => Ok(crowd),
        other => other.refuse_as("a crowd"),
    }
}

/// The crowd behind a guard of its span's lock.
pub(crate) struct Held<G>(G);

impl<G: Deref<Target = Versioned>> Deref for Held<G> {
    type Target = Crowd;

    fn deref(&self) -> &Crowd {
        let Holder::Crowd(crowd) = &self.0.holder else { unreachable!("a crowd's span is no copy") };
        crowd
    }
}

impl<G: DerefMut<Target = Versioned>> DerefMut for Held<G> {
    fn deref_mut(&mut self) -> &mut Crowd {
        let Holder::Crowd(crowd) = &mut self.0.holder else { unreachable!("a crowd's span is no copy") };
        crowd
    }
}

pub(crate) unsafe fn read<'a>(crowd: *const ThrongCrowd) -> Result<Held<RwLockReadGuard<'a, Versioned>>> {
    crowd_at(crowd)?.span.lock.read().map(Held)
}

pub(crate) unsafe fn change<'a>(crowd: *mut ThrongCrowd) -> Result<Held<RwLockWriteGuard<'a, Versioned>>> {
    crowd_at(crowd)?.span.change().map(Held)
}

/// Gives each actor of a batch a value of its own.
pub(crate) unsafe fn each_actor<V: Copy>(
    (crowd, actors, values, count): (*mut ThrongCrowd, *const ThrongActor, *const V, usize),
    mut give: impl FnMut(&mut Crowd, throng::ActorId, V) -> Result<()>,
) -> Result<()> {
    let (mut crowd, values) = (change(crowd)?, items(values, count)?);
    each(items(actors, count)?.iter().zip(values), |(&actor, &value)| give(&mut crowd, Id::of(actor)?, value))
}

/// A crowd as a whole.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCrowdInfo {
    /// The present time: the end of the last turn.
    pub now_us: u64,
    /// How many actors take commands.
    pub actor_count: usize,
    /// The memory that it holds, the bank apart.
    pub bytes: usize,
}

/// Plays a seeded unit's free clips at exactly their speed, and not up to 5% faster or slower.
pub const THRONG_SPAWN_WITHOUT_DESYNC: u32 = 1;

/// Options of `throng_crowd_spawn`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSpawnOptions {
    /// `sizeof(ThrongSpawnOptions)`.
    pub size: u32,
    /// `THRONG_SPAWN_` flags.
    pub flags: u32,
    /// A later time at which the actors appear.
    pub at_us: u64,
    /// What each actor draws its variants, clips and desync from. Without them nothing is random.
    pub seeds: *const u64,
    /// 0, or as many as there are actors.
    pub seed_count: usize,
    /// Names of variants to take wherever a group has one.
    pub variants: *const ThrongHandle,
    /// Up to 256.
    pub variant_count: usize,
    /// What drives them in place of their body's own driver; see `throng_actor_set_driver`.
    pub driver: ThrongHandle,
}

const MAX_VARIANTS: usize = 256;

/// A joint's weight in a mask.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongJointWeight {
    /// Its name, or a humanoid bone's after an `@`.
    pub joint: ThrongText,
    /// From 0 to 1.
    pub weight: f32,
}

/// Makes an empty crowd at time 0.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_create(bank: *const ThrongBank, crowd: *mut *mut ThrongCrowd) -> ThrongStatus {
    create(crowd, || Ok(ThrongCrowd::new(Crowd::new(bank_at(bank)?.clone()))))
}

/// Frees a crowd and its span. It is refused inside a callback of that crowd.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_destroy(crowd: *mut ThrongCrowd) -> ThrongStatus {
    destroy(crowd, |crowd| {
        let crowd = crowd_at(crowd)?;
        crowd.events.check_unused().and_then(|()| crowd.span.lock.check_unused())
    })
}

/// Gives the crowd's time, its count of actors and its memory.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_info(
    crowd: *const ThrongCrowd,
    info: *mut ThrongCrowdInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let crowd = read(crowd)?;
        Ok(ThrongCrowdInfo { now_us: crowd.now().as_micros(), actor_count: crowd.len(), bytes: crowd.memory() })
    })
}

/// Gives a hash of all that decides later events and queries. Peers that run one release of Throng and give the same
/// commands get the same hash, whatever their CPUs and however they draw.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_hash(crowd: *const ThrongCrowd, hash: *mut u64) -> ThrongStatus {
    answer(hash, || Ok(read(crowd)?.lockstep_hash()))
}

/// Adds what another bank has to a running crowd, as `throng_bank_join` does, and makes the joined bank, which the crowd
/// plays from now on. Look the new things up in that. Every handle, actor, event and waiting command stays as it is.
///
/// Lockstep peers must add the same banks in the same order, between the same two turns.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_add_bank(
    crowd: *mut ThrongCrowd,
    other: *const ThrongBank,
    joined: *mut *mut ThrongBank,
) -> ThrongStatus {
    create(joined, || Ok(ThrongBank(change(crowd)?.add_bank(bank_at(other)?)?)))
}

/// Makes room for `actors` actors with `models` models in all. A crowd grows by itself, so this only moves the
/// allocations forward.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_reserve(crowd: *mut ThrongCrowd, actors: usize, models: usize) -> ThrongStatus {
    call(|| Ok(change(crowd)?.reserve(actors, models)?))
}

/// Has the crowd spread each busy turn over the engine's threads, or with a null pointer keep it on the calling one. Events,
/// snapshots and the hash are the same either way. `workers` is copied, and its `user` must last for as long as it is set.
///
/// A crowd starts with none, even if it is a clone. Copying into it and moving it to another bank leave them as they are.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_workers(
    crowd: *mut ThrongCrowd,
    workers: *const ThrongWorkers,
) -> ThrongStatus {
    call(|| engine_workers(workers).and_then(|workers| change(crowd).map(|mut crowd| crowd.set_workers(workers))))
}

/// Adds `count` actors, and fills `actors` with their ids, or with 0 from the first that is refused. They take commands
/// at once, and can be drawn after the next turn.
///
/// A unit or a model as the `source` makes units, a rig or a mesh plain actors, and a tree or a graph actors that it
/// drives. The options' `driver` gives any of these bodies another driver, such as a graph for a unit's props and variants.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_spawn(
    crowd: *mut ThrongCrowd,
    source: ThrongHandle,
    options: *const ThrongSpawnOptions,
    actors: *mut ThrongActor,
    count: usize,
) -> ThrongStatus {
    call(|| {
        let actors = room(actors, count)?;
        actors.fill(std::mem::MaybeUninit::new(0));
        let (mut crowd, options) = (change(crowd)?, pointer::options(options)?);
        let spawn = match source {
            _ if is(source, ThrongKind::Model) => Spawn::from(ModelId::of(source)?),
            _ if is(source, ThrongKind::Rig) => RigId::of(source)?.into(),
            _ if is(source, ThrongKind::Mesh) => MeshId::of(source)?.into(),
            _ if is(source, ThrongKind::Tree) => TreeId::of(source)?.into(),
            _ if is(source, ThrongKind::Graph) => GraphId::of(source)?.into(),
            _ => UnitId::of(source)?.into(),
        };
        if ![0, count].contains(&options.seed_count) || options.variant_count > MAX_VARIANTS {
            return refuse(THRONG_BAD_ARGUMENT, "a spawn takes no seed or one for each actor, and up to 256 variants");
        }
        let (mut seeds, names) =
            (items(options.seeds, options.seed_count)?.iter(), items(options.variants, options.variant_count)?);
        // On the stack, so that a spawn allocates nothing.
        let mut variants = names.first().map(|&first| Name::of(first)).transpose()?.map(|name| [name; MAX_VARIANTS]);
        each(variants.iter_mut().flatten().zip(names), |(variant, &name)| Name::of(name).map(|name| *variant = name))?;
        let [without_desync] = flags(options.flags, [THRONG_SPAWN_WITHOUT_DESYNC])?;
        let spawn = spawn
            .with(variants.as_ref().map(|variants| &variants[..names.len()]), Spawn::variants)
            .with(given(options.at_us).map(instant), Spawn::at)
            .with(DriverId::optional(options.driver)?, Spawn::driver)
            .when(without_desync, Spawn::without_desync);
        each(actors, |actor| Ok(actor.write(crowd.spawn(spawn.with(seeds.next().copied(), Spawn::seed))?.bits())))
    })
}

/// Removes `count` actors from the time `at_us` on, or from the present time if that is 0. The last turn can still be
/// drawn with them.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_despawn(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    at_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), at_us, |to| done(to.actor().despawn())))
}

/// Tells whether an actor takes commands: it has been spawned and not despawned.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_contains(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    contains: *mut bool,
) -> ThrongStatus {
    answer(contains, || read(crowd).map(|crowd| Id::of(actor).is_ok_and(|actor| crowd.contains(actor))))
}

/// Makes a mask from `count` weights, which lasts until it is removed. A joint takes the weight of itself or its
/// nearest listed ancestor, and otherwise 0.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_add_mask(
    crowd: *mut ThrongCrowd,
    rig: ThrongHandle,
    weights: *const ThrongJointWeight,
    count: usize,
    mask: *mut ThrongHandle,
) -> ThrongStatus {
    answer(mask, || {
        let weights = items(weights, count)?.iter().map(|entry| Ok((entry.joint.get()?, entry.weight)));
        Ok(change(crowd)?.add_mask(Id::of(rig)?, &weights.collect::<Result<Vec<_>>>()?)?.bits())
    })
}

/// Undoes one `throng_crowd_add_mask`. Once all that gave this mask are undone, its handle is refused. Clips that play with
/// it, and commands that have been given, keep it for as long as they last.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_remove_mask(crowd: *mut ThrongCrowd, mask: ThrongHandle) -> ThrongStatus {
    call(|| Ok(change(crowd)?.remove_mask(Id::of(mask)?)?))
}
