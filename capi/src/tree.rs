//! Anim trees: who uses one, and the set family.

use crate::*;
use throng::tree::{Flag, Scripted, ScriptedMode, Set, TreeCommands};

/// Makes a call on an actor's tree.
pub(crate) unsafe fn on_tree(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    give: impl FnOnce(TreeCommands) -> Result<()>,
) -> ThrongStatus {
    call(|| give(change(crowd)?.tree(Id::of(actor)?)?))
}

/// Fades the node's siblings out.
pub const THRONG_SET_KNOB: u32 = 1;
/// Leaves alone the ancestors whose goal is 0, which are otherwise raised to 1.
pub const THRONG_SET_LIMITED: u32 = 2;
/// Rewinds the node's clock.
pub const THRONG_SET_RESTART: u32 = 4;
/// Puts `hit_at_us` on the hits even if that is 0.
pub const THRONG_SET_EXACT_HIT: u32 = 8;

/// Where a node is to go.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAim {
    /// Which.
    pub node: ThrongHandle,
    /// The time that a change of 1 in weight takes.
    pub blend_us: u64,
    /// The goal, from 0 to a million. Only the ratios between siblings count.
    pub weight: f32,
    /// From 0, which pauses, to 1,000. The rates of a node and its ancestors multiply.
    pub rate: f32,
}

/// Options of the set family.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSetOptions {
    /// `sizeof(ThrongSetOptions)`.
    pub size: u32,
    /// `THRONG_SET_` flags.
    pub flags: u32,
    /// Makes it a knob, and one on each ancestor below this node as well.
    pub top: ThrongHandle,
    /// Loops a leaf with its event marker on these hits, whatever the rates.
    pub attack: ThrongAttack,
    /// The name of a note to put on the hits, in place of the event marker.
    pub hit_on: ThrongHandle,
    /// A time of the clip to put on the hits, for a clip with no markers.
    pub hit_at_us: u64,
    /// What the node reports its markers and its end under. With 0 it is silent.
    pub flag: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl ThrongAim {
    unsafe fn set(self, options: *const ThrongSetOptions) -> Result<Set> {
        let options = pointer::options(options)?;
        let known = [THRONG_SET_KNOB, THRONG_SET_LIMITED, THRONG_SET_RESTART, THRONG_SET_EXACT_HIT];
        let ([knob, limited, restart, exact_hit], []) = (flags(options.flags, known)?, flags(options.reserved, [])?);
        Ok(Set::new(Id::of(self.node)?)
            .weight(self.weight)
            .blend(us(self.blend_us))
            .rate(self.rate)
            .when(knob, Set::knob)
            .when(limited, Set::limited)
            .when(restart, Set::restart)
            .with(Id::optional(options.top)?, Set::knob_all)
            .with(Flag::from_bits(options.flag), Set::flagged)
            .with(options.attack.optional(), Set::attack)
            .with(Id::optional(options.hit_on)?, Set::hit_on)
            .with((exact_hit || options.hit_at_us > 0).then(|| us(options.hit_at_us)), Set::hit_at))
    }
}

/// What the game should do for a scripted animation.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongScriptedMode {
    /// Nothing, as none is playing.
    None = 0,
    /// Put the actor where the clip has it.
    Normal,
    /// The same, and settle its body on the ground.
    DeathPlant,
}

/// A leaf to play at a fixed place. It grows as options do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongScripted {
    /// `sizeof(ThrongScripted)`.
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// What to play.
    pub leaf: ThrongHandle,
    /// It takes the place of all below this node.
    pub top: ThrongHandle,
    /// Where the origin of the clip's own scene is. Only its position and heading count.
    pub anchor: ThrongTransform,
    /// Where the actor is now.
    pub actual: ThrongTransform,
    /// What it reports under; not 0.
    pub flag: u32,
    /// A `ThrongScriptedMode` for the game to read, where 0 is normal too.
    pub mode: u32,
}

/// Gives the flag of a name, which is the same in every program. A game can also use any numbers of its own but 0.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_flag_named(name: ThrongText, flag: *mut u32) -> ThrongStatus {
    answer(flag, || Ok(Flag::named(name.get()?).to_bits()))
}

/// Gives an actor a tree, in place of its clips, graph or other tree. With 0 it takes the tree away.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_use(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    tree: ThrongHandle,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut own| match Id::optional(tree)? {
        Some(tree) => done(own.use_tree(tree)),
        None => done(Ok(own.stop_using_tree())),
    })
}

/// As `throng_tree_use`, for one of several users, as when gunners share a turret.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_acquire(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    tree: ThrongHandle,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut own| done(own.acquire_tree(Id::of(tree)?)))
}

/// Counts one user less. The last one takes the tree away.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_release(crowd: *mut ThrongCrowd, actor: ThrongActor) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.release_tree()))
}

/// Aims a node of `count` actors at a weight. A tree's calls change its state at once, and the next turn plays on from
/// there. For a later time, see `throng_command_buffer_set_time`.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    aim: ThrongAim,
    options: *const ThrongSetOptions,
) -> ThrongStatus {
    call(|| {
        let set = aim.set(options)?;
        command_all((sink, actors, count), 0, |to| done(to.tree().set(set)))
    })
}

/// A knob on each of three nodes in turn, with the middle one's weight, blend and rate. Only that one keeps its flag.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_three_knobs(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    left: ThrongHandle,
    middle: ThrongAim,
    right: ThrongHandle,
    options: *const ThrongSetOptions,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_three_knobs(Id::of(left)?, middle.set(options)?, Id::of(right)?)))
}

/// Fades a node and all below it out, silently, for `count` actors. Here `blend_us` is the whole time.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_clear(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    node: ThrongHandle,
    blend_us: u64,
) -> ThrongStatus {
    call(|| {
        let node = Id::of(node)?;
        command_all((sink, actors, count), 0, |to| done(to.tree().clear(node, us(blend_us))))
    })
}

/// Changes an attack's repeat time. The next hit stays where it is.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_repeat(
    sink: *mut ThrongSink,
    actor: ThrongActor,
    repeat_us: u64,
) -> ThrongStatus {
    command_one(sink, actor, |to| done(to.tree().set_repeat(us(repeat_us))))
}

/// Plays a leaf at a fixed place. Until its first end, `throng_span_placements` has the actor on the clip's path, which
/// it comes onto within 200 ms.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_start_scripted(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    scripted: *const ThrongScripted,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| {
        let ThrongScripted { reserved, leaf, top, anchor, actual, flag, mode, .. } = needed_options(scripted)?;
        flags(reserved, [])?;
        let Some(flag) = Flag::from_bits(flag) else { return refuse(THRONG_BAD_ARGUMENT, "the flag must not be 0") };
        let mode = choice("the mode", mode, &[ScriptedMode::Normal, ScriptedMode::Normal, ScriptedMode::DeathPlant])?;
        done(
            tree.start_scripted(
                Scripted::new(flag, Id::of(leaf)?, Id::of(top)?, anchor.into()).mode(mode),
                actual.into(),
            ),
        )
    })
}
