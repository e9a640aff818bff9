//! A tree's controllers and modes. Angles are in degrees, and positive to the left.

use crate::*;
use throng::tree::{AnimMode, OrientMode, TraverseMode};

/// What the game should do with an actor's root motion.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongAnimMode {
    /// As it sees fit.
    None = 0,
    /// Steer it along its path.
    Normal,
    /// Apply the translation and the turn, with gravity.
    Gravity,
    /// The same without gravity.
    NoGravity,
    /// Apply the turn alone.
    AngleDeltas,
    /// Use physics on the vertical alone.
    ZOnlyPhysics,
    /// Use no physics.
    NoPhysics,
}

pub(crate) const ANIM_MODES: &[AnimMode] = &[
    AnimMode::None,
    AnimMode::Normal,
    AnimMode::Gravity,
    AnimMode::NoGravity,
    AnimMode::AngleDeltas,
    AnimMode::ZOnlyPhysics,
    AnimMode::NoPhysics,
];

/// How the game should move an actor while it climbs or vaults.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongTraverseMode {
    /// With gravity and collisions.
    Gravity = 0,
    /// With collisions alone.
    NoGravity,
    /// With neither.
    NoClip,
}

pub(crate) const TRAVERSE_MODES: &[TraverseMode] =
    &[TraverseMode::Gravity, TraverseMode::NoGravity, TraverseMode::NoClip];

/// Which way the game should turn an actor.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongOrientMode {
    /// As it sees fit.
    Default = 0,
    /// Not at all.
    Current,
    /// To a heading: the turn of its world transform about the up axis, as in root motion, in degrees.
    Angle,
    /// To its enemy.
    Enemy,
    /// To its enemy, or else the way that it moves.
    EnemyOrMotion,
    /// To its goal.
    Goal,
    /// The way that it moves.
    Motion,
}

pub(crate) fn orient_modes(angle: f32) -> [OrientMode; 7] {
    use OrientMode::*;
    [Default, Current, Angle(angle), Enemy, EnemyOrMotion, Goal, Motion]
}

/// Says where the game has `count` actors, in as many transforms, for look-at and `throng_tree_face_point`.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_placements(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    transforms: *const ThrongTransform,
    count: usize,
) -> ThrongStatus {
    call(|| {
        each_actor((crowd, actors, transforms, count), |crowd, actor, world| {
            done(crowd.tree(actor)?.set_placement(world.into()))
        })
    })
}

/// Names the three siblings that look-at weights in every turn from now on, of which `straight` holds the whole body.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_look_at_nodes(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    straight: ThrongHandle,
    left: ThrongHandle,
    right: ThrongHandle,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_look_at_nodes(Id::of(straight)?, Id::of(left)?, Id::of(right)?)))
}

/// Turns towards a point in the world, at 0.22 degrees a second for each unit of speed. The speed starts at 120, and only
/// one above 20 replaces it.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_look_at(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    point: ThrongVector,
    speed: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.look_at(point, given(speed))))
}

/// Turns back to straight ahead. The speed is as for `throng_tree_look_at`.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_stop_look_at(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    speed: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.stop_look_at(given(speed))))
}

/// Moves two angles evenly to new values, in degrees: `max`, at which a side has half the weight, and `limit`, the
/// largest that is turned to. Both start at 90.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_look_at_limits(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    max: f32,
    limit: f32,
    blend_us: u64,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_look_at_limits(max, limit, us(blend_us))))
}

/// Names the nodes that bend a prone actor's legs, and the bends at which they are fully down and up: `min < 0 < max`.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_prone_nodes(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    min: f32,
    max: f32,
    down: ThrongHandle,
    straight: ThrongHandle,
    up: ThrongHandle,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| {
        done(tree.set_prone_nodes(min, max, Id::of(down)?, Id::of(straight)?, Id::of(up)?))
    })
}

/// Moves the prone fraction to 1, at a pace that takes `time_us` for the whole way.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_enter_prone(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    time_us: u64,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.enter_prone(us(time_us))))
}

/// Moves the prone fraction back to 0 in the same way.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_exit_prone(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    time_us: u64,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.exit_prone(us(time_us))))
}

/// Says how the ground bends under the actor, in degrees. While it is prone, a change bends its legs.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_ground_bend(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    bend: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_ground_bend(bend)))
}

/// If the actor is prone, sets the clips of its legs up and down, and then bends its legs to the ground.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_update_prone(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    up: ThrongHandle,
    down: ThrongHandle,
    weight: f32,
    blend_us: u64,
    rate: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.update_prone(Id::of(up)?, Id::of(down)?, weight, us(blend_us), rate)))
}

/// Names a gunner's aim grid: a group of rows from down to up, each a group of leaves from left to right, `step` degrees
/// apart. The caller raises the node itself.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_turret(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    node: ThrongHandle,
    step: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_turret(Id::of(node)?, step)))
}

/// Says where the gun points, in degrees: `yaw` to the left, and `pitch` up.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_aim_turret(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    yaw: f32,
    pitch: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.aim_turret(yaw, pitch)))
}

/// Stops weighting the aim grid, which keeps its last weights.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_stop_turret(crowd: *mut ThrongCrowd, actor: ThrongActor) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.stop_turret()))
}

/// Keeps a `ThrongAnimMode` for the game to read.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_anim_mode(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    mode: u32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_anim_mode(choice("the mode", mode, ANIM_MODES)?)))
}

/// Keeps a `ThrongTraverseMode` for the game to read.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_traverse_mode(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    mode: u32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_traverse_mode(choice("the mode", mode, TRAVERSE_MODES)?)))
}

/// Keeps a `ThrongOrientMode` for the game to read, with the `angle` of `THRONG_ORIENT_MODE_ANGLE`.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_set_orient_mode(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    mode: u32,
    angle: f32,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.set_orient_mode(choice("the mode", mode, &orient_modes(angle))?)))
}

/// Sets `THRONG_ORIENT_MODE_ANGLE` to the heading of a direction in the world.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_face_direction(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    direction: ThrongVector,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.face_direction(direction)))
}

/// Sets `THRONG_ORIENT_MODE_ANGLE` to the heading of a point in the world, from the actor's placement.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_face_point(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    point: ThrongVector,
) -> ThrongStatus {
    on_tree(crowd, actor, |mut tree| done(tree.face_point(point)))
}
