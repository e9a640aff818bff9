//! Turning a joint or a prop, so that sockets and launch points follow.

use crate::*;
use throng::Aim;

/// Takes the joint of the options' `model`, and not of the first model that has it.
pub const THRONG_AIM_ON_MODEL: u32 = 1;
/// Keeps the yaw within `yaw_limits`, also on its way. Otherwise it takes the shorter way round.
pub const THRONG_AIM_LIMIT_YAW: u32 = 2;
/// Keeps the pitch within `pitch_limits`.
pub const THRONG_AIM_LIMIT_PITCH: u32 = 4;

/// How far a joint or a prop is turned from where it is animated, in degrees and in the actor's own space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAngles {
    /// To the left.
    pub yaw: f32,
    /// Upwards.
    pub pitch: f32,
}

/// Options of `throng_actor_aim` and `throng_actor_aim_towards`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongActorAimOptions {
    /// `sizeof(ThrongActorAimOptions)`.
    pub size: u32,
    /// `THRONG_AIM_` flags.
    pub flags: u32,
    /// A later time at which to act, which may be in the middle of a turn.
    pub at_us: u64,
    /// With `THRONG_AIM_ON_MODEL`, a place among the present `throng_span_models`.
    pub model: u32,
    /// Degrees in a second of the actor's own time, from 0.2 up. With 0 it turns at once.
    pub speed: f32,
    /// The least and the most, from -360 to 360.
    pub yaw_limits: [f32; 2],
    /// The least and the most, from -360 to 360.
    pub pitch_limits: [f32; 2],
    /// Which way it points before it is aimed, in degrees to the left of the forward axis: 180 for a rear turret.
    pub resting_yaw: f32,
    /// Must be 0.
    pub reserved: u32,
}

/// An aim with no angles yet, for a joint or else for a whole prop.
fn target(joint: ThrongHandle, model: Option<u16>) -> Result<Aim> {
    match (Id::optional(joint)?, model) {
        (Some(joint), _) => Ok(Aim::joint(joint).with(model, Aim::on_model)),
        (None, Some(model)) => Ok(Aim::prop(model)),
        (None, None) => refuse(THRONG_BAD_ARGUMENT, "an aim needs a joint, or the model of a prop"),
    }
}

unsafe fn command<V: Copy>(
    batch: (*mut ThrongSink, *const ThrongActor, *const V, usize),
    (joint, options): (ThrongHandle, *const ThrongActorAimOptions),
    point: impl Fn(Aim, V) -> Aim,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let [is_on_model, limits_yaw, limits_pitch] =
            flags(options.flags, [THRONG_AIM_ON_MODEL, THRONG_AIM_LIMIT_YAW, THRONG_AIM_LIMIT_PITCH])?;
        flags(options.reserved, [])?;
        let aim = target(joint, is_on_model.then(|| model_place(options.model)))?
            .resting_yaw(options.resting_yaw)
            .with(given(options.speed), Aim::speed)
            .when(limits_yaw, |aim| aim.yaw_within(options.yaw_limits[0], options.yaw_limits[1]))
            .when(limits_pitch, |aim| aim.pitch_within(options.pitch_limits[0], options.pitch_limits[1]));
        command_with(batch, options.at_us, |to, value| done(to.actor().aim(point(aim, value))))
    })
}

/// Turns a joint or rigid node of `count` actors to as many angles. `joint` is its name; with 0, the whole prop that is the
/// options' `model` turns about its origin. It can be called every turn, and angles of 0 turn it back.
///
/// Sockets, launch points, props and attached actors follow, the same on every machine. An aim below another adds to it, so
/// a turret takes the yaw and its barrel only the pitch. An actor has 32 aims at most, and one more undoes the earliest.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_aim(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    angles: *const ThrongAngles,
    count: usize,
    joint: ThrongHandle,
    options: *const ThrongActorAimOptions,
) -> ThrongStatus {
    command((sink, actors, angles, count), (joint, options), |aim, angles| aim.yaw(angles.yaw).pitch(angles.pitch))
}

/// The same with `count` directions, each in its actor's own space: the angles are those that point the joint there.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_aim_towards(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    directions: *const ThrongVector,
    count: usize,
    joint: ThrongHandle,
    options: *const ThrongActorAimOptions,
) -> ThrongStatus {
    command((sink, actors, directions, count), (joint, options), Aim::towards)
}

/// For `count` actors, writes the angles that the aim of a joint has got to. `model` is a place among the actor's models, or
/// `THRONG_ANY_MODEL`. A `joint` of 0 asks about that whole prop.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_aims(
    span: *const ThrongSpan,
    time_us: u64,
    joint: ThrongHandle,
    model: u32,
    actors: *const ThrongActor,
    angles: *mut ThrongAngles,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, angles, count), |span, &actor| {
        let [yaw, pitch] = span.aim(Id::of(actor)?, target(joint, chosen_model(model))?, instant(time_us))?;
        Ok(ThrongAngles { yaw, pitch })
    })
}
