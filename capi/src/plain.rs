//! Commands that pick clips: for plain actors, for any actor's overlays, and for the game's own drivers.

use crate::*;
use throng::{PlainCommands, Playback, Stage};

/// Wraps at the end, however the clip was baked.
pub const THRONG_PLAY_LOOPING: u32 = 1;
/// Reports `THRONG_EVENT_KIND_END` at the end and holds the last frame, however the clip was baked.
pub const THRONG_PLAY_ONCE: u32 = 2;
/// Starts again even if the clip is playing; the old run fades out beside the new.
pub const THRONG_PLAY_RESTART: u32 = 4;
/// Starts a further run even if the clip is playing.
pub const THRONG_PLAY_OVERLAPPING: u32 = 8;
/// Shares one phase with the stage's heaviest clip, so that a walk and a run keep their feet in step.
pub const THRONG_PLAY_IN_PHASE: u32 = 16;
/// Starts at `start_us` even if that is 0, as a clip in reverse otherwise would not.
pub const THRONG_PLAY_EXACT_START: u32 = 32;
/// Puts `hit_at_us` on the hits even if that is 0.
pub const THRONG_PLAY_EXACT_HIT: u32 = 64;
/// Plays once, and then fades out by itself over `end_fade_us`, as a flinch should.
pub const THRONG_PLAY_THEN_FADE_OUT: u32 = 128;
/// Makes any of these commands act on the overlays of any actor: clips that lie over whatever drives it, and outlast a
/// change of driver. They have no base stage, so a `stage` of 0 is `THRONG_STAGE_OVER`. A clip plays on the first model that
/// has its rig, and the other commands act on all models.
pub const THRONG_PLAY_OVERLAY: u32 = 256;
/// The same, for the overlays of the options' `model` alone.
pub const THRONG_PLAY_OVERLAY_ON_MODEL: u32 = 512;

/// One of the sums that make a plain actor's pose. They apply in rising order of level, after the base.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongStage {
    /// The pose that the others change. Its weights are normalised for each joint.
    Base = 0,
    /// Covers the pose so far, on each joint by as much as its weights sum to.
    Over,
    /// Adds its additive clips to the pose so far.
    Additive,
}

/// Options of the commands that pick clips. Those from `mask` to `end_fade_us`, and all but the overlay flags, concern the
/// commands that start a clip.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPlainOptions {
    /// `sizeof(ThrongPlainOptions)`.
    pub size: u32,
    /// `THRONG_PLAY_` flags.
    pub flags: u32,
    /// A later time at which to act, which may be in the middle of a turn.
    pub at_us: u64,
    /// The `ThrongStage` to act on.
    pub stage: u32,
    /// The stage's level, from 0 to 255.
    pub level: u32,
    /// The one clip that a stop, a rate or a seek is for, in place of all of the stage's.
    pub only: ThrongHandle,
    /// Multiplies the clip's weight, joint by joint.
    pub mask: ThrongHandle,
    /// The time of the clip at which it starts.
    pub start_us: u64,
    /// Loops the clip with its event marker on these hits, whatever its rate.
    pub attack: ThrongAttack,
    /// The name of a marker to put on the hits, in place of the event marker.
    pub hit_on: ThrongHandle,
    /// A time of the clip to put on the hits, for a clip with no markers.
    pub hit_at_us: u64,
    /// With `THRONG_PLAY_THEN_FADE_OUT`, how long that fade takes: whole milliseconds, and a minute at most.
    pub end_fade_us: u64,
    /// With `THRONG_PLAY_OVERLAY_ON_MODEL`, a place among the present `throng_span_models`.
    pub model: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl ThrongPlainOptions {
    fn is_overlay(&self) -> bool {
        self.flags & (THRONG_PLAY_OVERLAY | THRONG_PLAY_OVERLAY_ON_MODEL) != 0
    }

    fn stage(&self) -> Result<Stage> {
        let Ok(level) = u8::try_from(self.level) else { return refuse(THRONG_BAD_ARGUMENT, "a level is 255 at most") };
        let usual = if self.is_overlay() { Stage::over(level) } else { Stage::BASE };
        choice("the stage", self.stage, &[usual, Stage::over(level), Stage::additive(level)])
    }

    fn playback(&self, clip: ThrongHandle, rate: f32) -> Result<Playback> {
        let known = [
            THRONG_PLAY_LOOPING,
            THRONG_PLAY_ONCE,
            THRONG_PLAY_RESTART,
            THRONG_PLAY_OVERLAPPING,
            THRONG_PLAY_IN_PHASE,
            THRONG_PLAY_EXACT_START,
            THRONG_PLAY_EXACT_HIT,
            THRONG_PLAY_THEN_FADE_OUT,
            THRONG_PLAY_OVERLAY,
            THRONG_PLAY_OVERLAY_ON_MODEL,
        ];
        let [looping, once, restart, overlapping, in_phase, exact_start, exact_hit, fades_out, ..] =
            flags(self.flags, known)?;
        if looping && (once || fades_out) || restart && overlapping {
            return refuse(THRONG_BAD_ARGUMENT, "a clip is looping or once, and restarts or overlaps, but not both");
        }
        Ok(Playback::new(Id::of(clip)?)
            .rate(rate)
            .when(looping, Playback::looping)
            .when(once, Playback::once)
            .with(fades_out.then(|| us(self.end_fade_us)), Playback::then_fade_out)
            .when(restart, Playback::restart)
            .when(overlapping, Playback::overlapping)
            .when(in_phase, Playback::in_phase)
            .with(Id::optional(self.mask)?, Playback::mask)
            .with((exact_start || self.start_us > 0).then(|| us(self.start_us)), Playback::starting_at)
            .with(self.attack.optional(), Playback::attack)
            .with(Id::optional(self.hit_on)?, Playback::hit_on)
            .with((exact_hit || self.hit_at_us > 0).then(|| us(self.hit_at_us)), Playback::hit_at))
    }
}

unsafe fn command(
    (sink, actors, count, options): (*mut ThrongSink, *const ThrongActor, usize, *const ThrongPlainOptions),
    mut give: impl FnMut(PlainCommands<Destination>, &ThrongPlainOptions) -> Result<()>,
) -> ThrongStatus {
    command_each((sink, actors, actors, count), options, |plain, options, _| give(plain, options))
}

/// The same with a value for each actor.
unsafe fn command_each<V: Copy>(
    batch: (*mut ThrongSink, *const ThrongActor, *const V, usize),
    options: *const ThrongPlainOptions,
    mut give: impl FnMut(PlainCommands<Destination>, &ThrongPlainOptions, V) -> Result<()>,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        flags(options.reserved, [])?;
        let (stage, only) = (options.stage()?, Id::optional(options.only)?);
        let model = (options.flags & THRONG_PLAY_OVERLAY_ON_MODEL != 0).then(|| model_place(options.model));
        command_with(batch, options.at_us, |to, value| {
            let clips = if options.is_overlay() { to.overlay() } else { to.plain() };
            give(clips.stage(stage).with(model, PlainCommands::model).with(only, PlainCommands::only), &options, value)
        })
    })
}

/// Cuts `count` actors to a clip, from its start, in place of all that the stage plays. The rate is from -1,000 to 1,000,
/// where 1 is the clip's own.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_play(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, options| done(plain.play(options.playback(clip, rate)?)))
}

/// Fades a clip in and all else on the stage out, for `count` actors. Asking again for the clip that is playing changes
/// nothing, so this can be called every turn.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_cross_fade(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, options| {
        done(plain.cross_fade(options.playback(clip, rate)?, us(fade_us)))
    })
}

/// Fades a clip to a weight from 0 to 1,000, for `count` actors, and leaves the stage's other clips as they are.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_blend(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    weight: f32,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, options| {
        done(plain.blend(options.playback(clip, rate)?.weight(weight), us(fade_us)))
    })
}

/// As `throng_plain_blend`, for `count` actors with as many weights.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_blend_each(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    weights: *const f32,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command_each((sink, actors, weights, count), options, |mut plain, options, weight| {
        done(plain.blend(options.playback(clip, rate)?.weight(weight), us(fade_us)))
    })
}

/// Fades the stage's clips out, for `count` actors. An attack among them is cancelled.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_stop(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, _| done(plain.stop(us(fade_us))))
}

/// Changes the rate of the clips of `count` actors without moving them: 0 pauses, and a negative one plays in reverse.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_set_rate(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    rate: f32,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, _| done(plain.set_rate(rate)))
}

/// As `throng_plain_set_rate`, for `count` actors with as many rates.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_set_rate_each(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    rates: *const f32,
    count: usize,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command_each((sink, actors, rates, count), options, |mut plain, _, rate| done(plain.set_rate(rate)))
}

/// Makes the clips of `count` actors jump to a time. Nothing on the way is reported.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_seek(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    time_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, _| done(plain.seek(us(time_us))))
}

/// Changes the repeat time of the attacks of `count` actors. Each one's next hit stays where it is.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_set_repeat(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    repeat_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((sink, actors, count, options), |mut plain, _| done(plain.set_repeat(us(repeat_us))))
}
