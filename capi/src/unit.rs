//! Commands for units. Each takes a group, as a player's orders do.

use crate::*;
use throng::{Selection, UnitCommands};

/// Starts the state from its beginning even if the unit is in it. Otherwise a command can be repeated every turn.
pub const THRONG_UNIT_RESTART: u32 = 1;
/// Takes `fade_us` as it is, so that 0 cuts.
pub const THRONG_UNIT_EXACT_FADE: u32 = 2;

/// Options of the commands for units.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongUnitOptions {
    /// `sizeof(ThrongUnitOptions)`.
    pub size: u32,
    /// `THRONG_UNIT_` flags.
    pub flags: u32,
    /// A later time at which to act, which may be in the middle of a turn.
    pub at_us: u64,
    /// How long to fade, in place of 150 ms.
    pub fade_us: u64,
}

/// One of a unit's selections. Each holds one name at a time, and together with the state they pick the variants.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongSelection {
    /// What the unit carries or how it stands, such as `carry_wood`.
    Variant = 0,
    /// Whether it is garrisoned.
    Garrison,
    /// How hurt it is.
    Health,
    /// The first of five that are the game's to use as it likes.
    Custom,
}

unsafe fn command(
    (sink, actors, count, options): (*mut ThrongSink, *const ThrongActor, usize, *const ThrongUnitOptions),
    mut give: impl FnMut(UnitCommands<Destination>) -> Result<()>,
) -> ThrongStatus {
    command_each((sink, actors, actors, count), options, |unit, _| give(unit))
}

/// The same with a value for each actor.
unsafe fn command_each<V: Copy>(
    batch: (*mut ThrongSink, *const ThrongActor, *const V, usize),
    options: *const ThrongUnitOptions,
    mut give: impl FnMut(UnitCommands<Destination>, V) -> Result<()>,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let [restart, is_exact] = flags(options.flags, [THRONG_UNIT_RESTART, THRONG_UNIT_EXACT_FADE])?;
        let fade = (is_exact || options.fade_us > 0).then(|| us(options.fade_us));
        command_with(batch, options.at_us, |to, value| {
            give(to.unit().with(fade, UnitCommands::fade).when(restart, UnitCommands::restart), value)
        })
    })
}

/// Makes `count` units stand idle.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_idle(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.idle()))
}

/// Makes `count` units move at a ground speed from 0 to 1,000. They walk, run or stand as their templates' speeds say.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_walk(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    speed: f32,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.walk(speed)))
}

/// As `throng_unit_walk`, for `count` units with as many speeds.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_walk_each(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    speeds: *const f32,
    count: usize,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command_each((sink, actors, speeds, count), options, |mut unit, speed| done(unit.walk(speed)))
}

/// Makes `count` units loop in the state of a name, such as `gather_tree`, at each animation's speed times `factor`.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_play(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    state: ThrongHandle,
    factor: f32,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.play(Id::of(state)?, factor)))
}

/// As `throng_unit_play`, but the `count` units stop on the last frame, and report `THRONG_EVENT_KIND_END`.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_play_once(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    state: ThrongHandle,
    factor: f32,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.play_once(Id::of(state)?, factor)))
}

/// Makes `count` units play `death` once and hold it.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_die(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.die()))
}

/// Makes `count` units attack in the state of a name, such as `attack_ranged`, until another state is asked for. Each
/// hit is one `THRONG_EVENT_KIND_EVENT`, on its exact microsecond. The first counts from each call.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_attack(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    state: ThrongHandle,
    attack: ThrongAttack,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.attack(Id::of(state)?, attack.get())))
}

/// Changes the repeat time of the attacks of `count` units. Each one's next hit stays where it is.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_set_repeat(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    repeat_us: u64,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut unit| done(unit.set_repeat(us(repeat_us))))
}

/// Sets a `ThrongSelection` of `count` units to the name of a variant, or clears it with 0. A unit takes this
/// whatever drives it, and the other commands only while its states do.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_select(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    selection: u32,
    variant: ThrongHandle,
    options: *const ThrongUnitOptions,
) -> ThrongStatus {
    let custom = (0..).map_while(Selection::custom);
    let found =
        [Selection::VARIANT, Selection::GARRISON, Selection::HEALTH].into_iter().chain(custom).nth(selection as usize);
    command((sink, actors, count, options), |mut unit| match found {
        Some(found) => done(unit.select(found, throng::Name::optional(variant)?)),
        None => refuse(THRONG_BAD_ARGUMENT, format_args!("the selection is {selection}; it must be below 8")),
    })
}

/// Tells whether any variant of an actor, or of a prop that it can have, has an animation for the state of a name. A unit
/// that is put in a state that it lacks plays `idle`.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_has_state(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    state: ThrongHandle,
    has_it: *mut bool,
) -> ThrongStatus {
    answer(has_it, || Ok(read(crowd)?.has_state(Id::of(actor)?, Id::of(state)?)?))
}

/// Tells whether an actor, or a prop that it can have, has a variant of a name. Selecting one that it lacks changes nothing.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_has_variant(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    variant: ThrongHandle,
    has_it: *mut bool,
) -> ThrongStatus {
    answer(has_it, || Ok(read(crowd)?.has_variant(Id::of(actor)?, Id::of(variant)?)?))
}
