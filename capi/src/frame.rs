//! Drawing: a plan, its jobs and its draw records.
//!
//! A plan and its jobs borrow the span, the frame and the buffer from one call to the next, which no lifetime can say.
//! So they are kept as bytes that mean nothing, and are taken as what they were only under the span's lock, once its
//! version shows that it has not changed.

use crate::*;
use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};
use throng::{Backend, Bank, Draw, Element, Frame, Job, Plan, Precision, Scratch, Tier, Visible};

/// The settings, working memory and draw records of a frame. Keep one for each crowd and view and use it again, and a
/// steady frame allocates nothing.
pub struct ThrongFrame {
    work: Lock<Work>,
    /// Under the lock of `work`, but outside it, since a plan points here.
    frame: UnsafeCell<Frame>,
}

#[derive(Default)]
struct Work {
    visible: Vec<Visible>,
    /// What was planned, and its version then.
    span: (Weak<Lock<Versioned>>, u64),
    bank: Option<Bank>,
    /// Bytes for each number of a palette.
    width: usize,
    plan: Option<(MaybeUninit<Plan<'static>>, ThrongPlan)>,
    jobs: Vec<Mutex<Option<MaybeUninit<Job<'static>>>>>,
    /// How many jobs have yet to end; none before they start.
    left: Option<AtomicUsize>,
    /// What no thread is using just now.
    scratch: Mutex<Vec<Scratch>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Work {
    fn jobs_left(&self) -> Option<usize> {
        self.left.as_ref().map(|left| left.load(Ordering::Acquire))
    }

    fn while_unchanged<T>(span: &(Weak<Lock<Versioned>>, u64), work: impl FnOnce() -> Result<T>) -> Result<T> {
        let source = span.0.upgrade();
        match source.as_deref().map(Lock::read).transpose()? {
            Some(held) if held.version == span.1 => work(),
            _ => {
                refuse(THRONG_OUT_OF_ORDER, "the frame has no plan, or its crowd or span has changed since; plan again")
            }
        }
    }

    fn take_visible(&mut self, visible: &[ThrongVisible]) -> Result<()> {
        self.visible.clear();
        each(visible, |entry| {
            let visible = Visible::new(Id::of(entry.actor)?, entry.world).significance(entry.significance);
            self.visible.push(visible.in_tier(entry.tier.try_into().unwrap_or(u8::MAX)));
            Ok(())
        })
    }

    unsafe fn start<T: Element>(&mut self, palettes: *mut T, size: usize) -> Result<usize> {
        let (Self { span, plan, jobs, left, .. }, palettes) = (self, items_mut(palettes, size / size_of::<T>())?);
        Self::while_unchanged(span, || {
            let Some((plan, _)) = plan.take_if(|(_, sizes)| sizes.palette_bytes <= size) else {
                return match plan {
                    Some((_, ThrongPlan { palette_bytes, .. })) => refuse(
                        THRONG_SHORT_BUFFER,
                        format_args!("the palettes need {palette_bytes} bytes, and the buffer has {size}"),
                    ),
                    None => refuse(THRONG_OUT_OF_ORDER, "a plan is evaluated once; plan again"),
                };
            };
            // SAFETY: the span is locked and unchanged, and whatever touches the frame or `visible` drops the plan first.
            let plan = unsafe { plan.assume_init() };
            jobs.extend(plan.jobs(palettes)?.map(|job| Mutex::new(Some(MaybeUninit::new(job)))));
            *left = Some(jobs.len().into());
            Ok(jobs.len())
        })
    }

    unsafe fn start_jobs(&mut self, palettes: *mut c_void, size: usize) -> Result<usize> {
        if self.width == 2 {
            self.start(palettes.cast::<u16>(), size)
        } else {
            self.start(palettes.cast::<f32>(), size)
        }
    }

    fn run(&self, number: usize) -> Result<()> {
        Self::while_unchanged(&self.span, || {
            let Some((job, left)) = self.jobs.get(number).and_then(|job| lock(job).take()).zip(self.left.as_ref())
            else {
                return refuse(THRONG_OUT_OF_ORDER, format_args!("job {number} of {} is not waiting", self.jobs.len()));
            };
            let mut scratch = lock(&self.scratch).pop().unwrap_or_default();
            // SAFETY: as for the plan, and the caller keeps the buffer until every job has ended.
            unsafe { job.assume_init() }.run(&mut scratch);
            lock(&self.scratch).push(scratch);
            left.fetch_sub(1, Ordering::Release);
            Ok(())
        })
    }
}

/// Drops the frame's plan and jobs, after which it can be changed.
unsafe fn replan<T>(
    frame: *mut ThrongFrame,
    change: impl FnOnce(&mut Work, &'static mut Frame) -> Result<T>,
) -> Result<T> {
    let own = get(frame)?;
    let mut work = own.work.write()?;
    let is_cut_short = work.jobs_left().is_some_and(|left| left > 0);
    (work.plan, work.left, work.span) = Default::default();
    work.jobs.clear();
    // SAFETY: the lock is held, and nothing that borrowed the frame is left.
    let frame = unsafe { &mut *own.frame.get() };
    if is_cut_short {
        frame.forget_poses();
    }
    change(&mut work, frame)
}

unsafe fn finished<T>(frame: *const ThrongFrame, read: impl FnOnce(&Work, &Bank, &Frame) -> Result<T>) -> Result<T> {
    let own = get(frame)?;
    let work = own.work.read()?;
    let (Some(0), Some(bank)) = (work.jobs_left(), &work.bank) else {
        return refuse(THRONG_OUT_OF_ORDER, "the frame has not been evaluated, or some of its jobs have not ended");
    };
    // SAFETY: every job has ended, and no more can start while the lock is held.
    read(&work, bank, unsafe { &*own.frame.get() })
}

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
        let [is_half] = flags(options.flags, [THRONG_FRAME_HALF_PRECISION])?;
        frame.set_precision(if is_half { Precision::Half } else { Precision::Single });
        Ok(ThrongFrame {
            work: Lock::new(Work { width: if is_half { 2 } else { 4 }, ..Work::default() }),
            frame: frame.into(),
        })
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
        let every = tier.every.max(1).try_into().unwrap_or(u8::MAX);
        let own = Tier::FULL.without_joints_below(tier.smallest_joint).every(every);
        Ok(own.when(is_finished, Tier::finished).with(given(tier.cost), Tier::costing))
    };
    call(|| {
        let tiers = items(tiers, count)?.iter().map(convert).collect::<Result<Vec<_>>>()?;
        replan(frame, |_, frame| Ok(frame.set_tiers(&tiers)?))
    })
}

/// Makes the next frame pose every actor afresh. With a tier's `every`, call it when the buffer's content is lost or the
/// time jumps. It ends any plan.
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
            let held = look(span)?;
            work.take_visible(items(visible, count)?)?;
            let (own, visible) = (get(held.span())?, items(work.visible.as_ptr(), count)?);
            let plan = own.plan(instant(time_us), visible, frame)?;
            let sizes = ThrongPlan { palette_bytes: plan.palette_len() * work.width, draw_count: plan.draw_count() };
            work.span = (std::sync::Arc::downgrade(&get(span)?.0), held.version);
            (work.bank, work.plan) = (Some(own.bank().clone()), Some((MaybeUninit::new(plan), sizes)));
            Ok(sizes)
        })
    })
}

/// Carries out the plan on this thread. `palettes` has `size` bytes, at least the plan's `palette_bytes`, and is aligned
/// for its numbers. It is never read, so it can be a mapped upload buffer, and is written fastest if aligned to 64.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_evaluate(
    frame: *mut ThrongFrame,
    palettes: *mut c_void,
    size: usize,
) -> ThrongStatus {
    call(|| {
        let mut work = get(frame)?.work.write()?;
        (0..work.start_jobs(palettes, size)?).try_for_each(|job| work.run(job))
    })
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
    answer(job_count, || get(frame)?.work.write()?.start_jobs(palettes, size))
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
    let (palette, appearance) = (draw.palette().unwrap_or_default(), draw.appearance());
    ThrongDraw {
        world: (*draw.world()).into(),
        actor: draw.actor().bits(),
        mesh: bits(draw.mesh()),
        appearance: ThrongAppearance {
            model: bits(appearance.map(|own| own.model())),
            choices: appearance.map_or(0, |own| own.choices()),
        },
        palette_offset: palette.start * width,
        joint_count: (palette.len() / 12) as u32,
        model: draw.model().into(),
        height_limits: draw.height_limits(bank).unwrap_or_default(),
    }
}

/// Lists up to `capacity` of the stretches of the buffer that an evaluated frame wrote: what has to be uploaded. Without
/// a tier's `every` that is one, of all the palettes.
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
