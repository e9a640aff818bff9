//! Commands for plain actors, which play clips as they are told.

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

/// Options of the commands for plain actors. Those from `mask` on, and the flags, concern the commands that start a clip.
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
}

impl ThrongPlainOptions {
    fn stage(&self) -> Result<Stage> {
        let Ok(level) = u8::try_from(self.level) else { return refuse(THRONG_BAD_ARGUMENT, "a level is 255 at most") };
        choice("the stage", self.stage, &[Stage::BASE, Stage::over(level), Stage::additive(level)])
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
        ];
        let [looping, once, restart, overlapping, in_phase, exact_start, exact_hit] = flags(self.flags, known)?;
        if looping && once || restart && overlapping {
            return refuse(THRONG_BAD_ARGUMENT, "a clip is looping or once, and restarts or overlaps, but not both");
        }
        Ok(Playback::new(Id::of(clip)?)
            .rate(rate)
            .when(looping, Playback::looping)
            .when(once, Playback::once)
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
    (crowd, actors, count, options): (*mut ThrongCrowd, *const ThrongActor, usize, *const ThrongPlainOptions),
    mut give: impl FnMut(PlainCommands, &ThrongPlainOptions) -> Result<()>,
) -> ThrongStatus {
    call(|| {
        let (mut crowd, options) = (change(crowd)?, pointer::options(options)?);
        let (stage, only, time) = (options.stage()?, Id::optional(options.only)?, given(options.at_us).map(instant));
        each(items(actors, count)?, |&actor| {
            let plain = crowd.plain(Id::of(actor)?)?.stage(stage);
            give(plain.with(time, PlainCommands::at).with(only, PlainCommands::only), &options)
        })
    })
}

/// Cuts `count` actors to a clip, from its start, in place of all that the stage plays. The rate is from -1,000 to 1,000,
/// where 1 is the clip's own.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_play(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, options| done(plain.play(options.playback(clip, rate)?)))
}

/// Fades a clip in and all else on the stage out, for `count` actors. Asking again for the clip that is playing changes
/// nothing, so this can be called every turn.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_cross_fade(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, options| {
        done(plain.cross_fade(options.playback(clip, rate)?, us(fade_us)))
    })
}

/// Fades a clip to a weight from 0 to 1,000, for `count` actors, and leaves the stage's other clips as they are.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_blend(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    clip: ThrongHandle,
    rate: f32,
    weight: f32,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, options| {
        done(plain.blend(options.playback(clip, rate)?.weight(weight), us(fade_us)))
    })
}

/// Fades the stage's clips out, for `count` actors. An attack among them is cancelled.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_stop(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    fade_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, _| done(plain.stop(us(fade_us))))
}

/// Changes the rate of the clips of `count` actors without moving them: 0 pauses, and a negative one plays in reverse.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_set_rate(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    rate: f32,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, _| done(plain.set_rate(rate)))
}

/// Makes the clips of `count` actors jump to a time. Nothing on the way is reported.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_seek(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    time_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, _| done(plain.seek(us(time_us))))
}

/// Changes the repeat time of the attacks of `count` actors. Each one's next hit stays where it is.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plain_set_repeat(
    crowd: *mut ThrongCrowd,
    actors: *const ThrongActor,
    count: usize,
    repeat_us: u64,
    options: *const ThrongPlainOptions,
) -> ThrongStatus {
    command((crowd, actors, count, options), |mut plain, _| done(plain.set_repeat(us(repeat_us))))
}
