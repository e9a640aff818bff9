//! Drawing: a frame, its jobs and its draw records.

use crate::*;
use std::ffi::c_void;
use throng::{Backend, Bank, Draw, Frame, Precision, Tier};

/// The instruction set that computes palettes. They agree across back ends to 1e-5 of the rig's size.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongBackend {
    /// The fastest that this CPU has.
    Best = 0,
    /// Four lanes, on every CPU.
    Portable,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes.
    Avx512,
}

/// Makes each number of a palette an IEEE half float, in place of a `float`.
pub const THRONG_FRAME_HALF_PRECISION: u32 = 1;

/// Options of `throng_frame_create`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongFrameOptions {
    /// `sizeof(ThrongFrameOptions)`.
    pub size: u32,
    /// `THRONG_FRAME_` flags.
    pub flags: u32,
    /// A `ThrongBackend`.
    pub backend: u32,
}

/// Takes a model that plays a single clip from the finished palettes in the bank, if it has them.
pub const THRONG_TIER_FINISHED: u32 = 1;

/// A level of detail. All zero, it is full detail. Tiers never change an event, a query or the hash.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTier {
    /// `THRONG_TIER_` flags.
    pub flags: u32,
    /// Leaves at rest the joints that reach less than this fraction of the rig's size: fingers at 0.1.
    pub smallest_joint: f32,
    /// Poses each actor in one of so many frames, up to 16. Every frame must then get the same buffer, unchanged.
    pub every: u32,
    /// What an actor costs here as a fraction of full detail, in place of the estimate.
    pub cost: f32,
    /// Takes poses from a table that all actors share, with at least so many for each second of play, up to 65,535. As for
    /// `every`, each frame must then get the same buffer.
    pub poses_a_second: u32,
    /// Has `throng_frame_draw` put actors in it that are smaller than this in every camera, by the diagonal of their box.
    pub below_pixels: f32,
    /// Must be 0; room for later versions.
    pub reserved: [u32; 2],
}

/// An actor to draw, and where the game has it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVisible {
    /// From the actor's own space to the game's.
    pub world: ThrongTransform,
    /// Which.
    pub actor: ThrongActor,
    /// For `throng_frame_choose_tiers`: how much it matters, such as its area on the screen.
    pub significance: f32,
    /// One of the frame's tiers, counted from 0.
    pub tier: u32,
}

/// The sizes of a frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPlan {
    /// How large the buffer must be.
    pub palette_bytes: usize,
    /// How many draw records there will be.
    pub draw_count: usize,
}

/// One model to draw. A vertex goes to `world * sum(weight * palette[joint]) * vertex`, or for a rigid mesh to
/// `world * vertex`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDraw {
    /// From the model's space to the game's.
    pub world: ThrongTransform,
    /// The actor that was spawned, also for its rider or prop.
    pub actor: ThrongActor,
    /// 0 for a decal or an emitter.
    pub mesh: ThrongHandle,
    /// Which material and textures it has.
    pub appearance: ThrongAppearance,
    /// Where its palette starts in the buffer, in bytes. It is a multiple of 64.
    pub palette_offset: usize,
    /// How many matrices its palette has; 0 for a rigid mesh.
    pub joint_count: u32,
    /// Which of the actor's models, as `throng_span_models` counts them.
    pub model: u32,
    /// The least and the most by which to raise this prop to follow the ground; or both 0.
    pub height_limits: [f32; 2],
    /// 0, and room for later versions.
    pub reserved: u64,
}

/// A stretch of a buffer, in bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRange {
    /// Where it starts.
    pub offset: usize,
    /// How long it is.
    pub size: usize,
}

/// Makes a frame with one tier, of full detail.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_create(
    options: *const ThrongFrameOptions,
    frame: *mut *mut ThrongFrame,
) -> ThrongStatus {
    create(frame, || {
        let (options, backends) =
            (pointer::options(options)?, [Backend::best(), Backend::Portable, Backend::Avx2, Backend::Avx512]);
        let mut frame = Frame::with_backend(choice("the back end", options.backend, &backends)?)?;
        frame.set_workers(engine_workers(std::ptr::null())?);
        let [is_half] = flags(options.flags, [THRONG_FRAME_HALF_PRECISION])?;
        frame.set_precision(if is_half { Precision::Half } else { Precision::Single });
        Ok(ThrongFrame::new(frame, if is_half { 2 } else { 4 }))
    })
}

/// Frees a frame.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_destroy(frame: *mut ThrongFrame) -> ThrongStatus {
    destroy(frame, |frame| frame.work.check_unused())
}

/// Sets the frame's levels of detail: a `count` of from 1 to 8, from the finest to the coarsest. It ends any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_tiers(
    frame: *mut ThrongFrame,
    tiers: *const ThrongTier,
    count: usize,
) -> ThrongStatus {
    let convert = |tier: &ThrongTier| {
        let [is_finished] = flags(tier.flags, [THRONG_TIER_FINISHED])?;
        tier.reserved.iter().try_for_each(|&word| flags(word, []).map(drop))?;
        let every = tier.every.max(1).try_into().unwrap_or(u8::MAX);
        let rate =
            tier.poses_a_second.try_into().or_else(|_| no_choice("poses_a_second", tier.poses_a_second, 1 << 16))?;
        let own = Tier::FULL.without_joints_below(tier.smallest_joint).every(every);
        let own = own.snapped(rate).below_pixels(tier.below_pixels);
        Ok(own.when(is_finished, Tier::finished).with(given(tier.cost), Tier::costing))
    };
    call(|| {
        let tiers = items(tiers, count)?.iter().map(convert).collect::<Result<Vec<_>>>()?;
        replan(frame, |_, frame| Ok(frame.set_tiers(&tiers)?))
    })
}

/// Sets how many bytes the table of the tiers' `poses_a_second` may take; at first 96 MiB. Once it is full, actors that
/// need more of it are posed one by one. It ends any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_table_budget(frame: *mut ThrongFrame, bytes: usize) -> ThrongStatus {
    call(|| {
        replan(frame, |_, frame| {
            frame.set_table_budget(bytes);
            Ok(())
        })
    })
}

/// Tells how much of that budget an evaluated frame has taken.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_table_bytes(frame: *const ThrongFrame, bytes: *mut usize) -> ThrongStatus {
    answer(bytes, || finished(frame, |_, _, frame| Ok(frame.table_bytes())))
}

/// Makes the next frame pose every actor afresh. With a tier's `every` or `poses_a_second`, call it when the buffer's
/// content is lost. No call is needed after a rollback, a restore, a step back in time, or a job that was not run. It ends
/// any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_forget_poses(frame: *mut ThrongFrame) -> ThrongStatus {
    call(|| {
        replan(frame, |_, frame| {
            frame.forget_poses();
            Ok(())
        })
    })
}

/// Sets the tier of each of `count` visible actors, so that the frame's work is at most `budget` and is shared by their
/// significance, and gives the work that was chosen. Work counts matrices, so a budget of infinity gives that of full
/// detail. It ends any plan.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_choose_tiers(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    visible: *mut ThrongVisible,
    count: usize,
    budget: f64,
    work: *mut f64,
) -> ThrongStatus {
    answer(work, || {
        let visible = items_mut(visible, count)?;
        replan(frame, |own, frame| {
            own.take_visible(visible)?;
            let work = look(span)?.span().choose_tiers(&mut own.visible, budget, frame)?;
            visible.iter_mut().zip(&own.visible).for_each(|(entry, chosen)| entry.tier = chosen.tier().into());
            Ok(work)
        })
    })
}

/// Plans the picture of `count` visible actors at a time in the span, and gives its sizes. The list is copied. Until the
/// plan has been evaluated, a call that changes the span or its crowd ends it.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_plan(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    visible: *const ThrongVisible,
    count: usize,
    plan: *mut ThrongPlan,
) -> ThrongStatus {
    answer(plan, || {
        replan(frame, |work, frame| {
            work.take_visible(items(visible, count)?)?;
            work.plan(get(span)?, instant(time_us), frame)
        })
    })
}

/// Carries out the plan, on this thread or the frame's workers. `palettes` has `size` bytes, at least the plan's
/// `palette_bytes`, and is aligned for its numbers.
///
/// It is never read, so it can be a mapped upload buffer, and is written fastest if aligned to 64.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_evaluate(
    frame: *mut ThrongFrame,
    palettes: *mut c_void,
    size: usize,
) -> ThrongStatus {
    call(|| get(frame)?.work.write()?.start_jobs(palettes, size, true).map(drop))
}

/// Cuts the plan into jobs for the engine's own threads, and tells how many there are. `palettes` and `size` are as for
/// `throng_frame_evaluate`, and the buffer must last until the last job has ended.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_start_jobs(
    frame: *mut ThrongFrame,
    palettes: *mut c_void,
    size: usize,
    job_count: *mut usize,
) -> ThrongStatus {
    answer(job_count, || get(frame)?.work.write()?.start_jobs(palettes, size, false))
}

/// Runs the job numbered `job`, from 0 up. Each runs once, in any order and on any thread, and the result is the same as
/// that of `throng_frame_evaluate`.
///
/// Threads: reads the frame and the span, so any number of jobs can run at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_run_job(frame: *const ThrongFrame, job: usize) -> ThrongStatus {
    call(|| get(frame)?.work.read()?.run(job))
}

/// Writes `count` of an evaluated frame's draw records, from the one numbered `first`, so threads can take a part each.
/// An actor's records are together, parents first.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_draws(
    frame: *const ThrongFrame,
    first: usize,
    draws: *mut ThrongDraw,
    count: usize,
) -> ThrongStatus {
    call(|| {
        finished(frame, |work, bank, frame| {
            let (draws, all) = (room(draws, count)?, frame.draws());
            let Some(part) = all.get(first..).and_then(|rest| rest.get(..count)) else {
                return refuse(THRONG_BAD_ARGUMENT, format_args!("the frame has only {} draw records", all.len()));
            };
            draws.iter_mut().zip(part).for_each(|(draw, own)| _ = draw.write(record(own, bank, work.width)));
            Ok(())
        })
    })
}

fn record(draw: &Draw, bank: &Bank, width: usize) -> ThrongDraw {
    let palette = draw.palette().unwrap_or_default();
    ThrongDraw {
        world: (*draw.world()).into(),
        actor: draw.actor().bits(),
        mesh: bits(draw.mesh()),
        appearance: draw.appearance().into(),
        palette_offset: palette.start * width,
        joint_count: (palette.len() / 12) as u32,
        model: draw.model().into(),
        height_limits: draw.height_limits(bank).unwrap_or_default(),
        reserved: 0,
    }
}

/// Lists up to `capacity` of the stretches of the buffer that an evaluated frame wrote: what has to be uploaded. Without
/// a tier's `every` or `poses_a_second`, a plan's is one, of all the palettes.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_written(
    frame: *const ThrongFrame,
    ranges: *mut ThrongRange,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        finished(frame, |work, _, frame| {
            let all =
                frame.written().map(|run| ThrongRange { offset: run.start * work.width, size: run.len() * work.width });
            list((ranges, capacity, count), all)
        })
    })
}
