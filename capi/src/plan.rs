//! What a frame keeps from its plan to its last job.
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
use throng::{ActorId, Bank, Camera, DrawOptions, Element, Frame, Job, LocalPose, Plan, Scratch, Span, Time};
use throng::{Transform, Visible};

/// The settings, working memory and draw records of a frame. Keep one for each crowd and view and use it again, and a
/// steady frame allocates nothing.
pub struct ThrongFrame {
    pub(crate) work: Lock<Work>,
    /// Under the lock of `work`, but outside it, since a plan points here.
    frame: UnsafeCell<Frame>,
}

impl ThrongFrame {
    pub(crate) fn new(frame: Frame, width: usize) -> Self {
        Self { work: Lock::new(Work { width, ..Work::default() }), frame: frame.into() }
    }
}

type Hook = dyn Fn(&mut LocalPose) + Sync;

#[derive(Default)]
pub(crate) struct Work {
    pub visible: Vec<Visible>,
    pub cameras: Vec<Camera>,
    pub ground: Vec<throng::correction::Ground>,
    /// The game's code on local poses, and the actors that it runs on, in rising order.
    pub hook: Option<Box<Hook>>,
    pub hooked: Vec<ThrongActor>,
    /// What was planned, and its version then.
    span: (Weak<Lock<Versioned>>, u64),
    bank: Option<Bank>,
    /// Bytes for each number of a palette.
    pub width: usize,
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

    fn entry(&self, actor: ActorId, entry: &ThrongVisible) -> Visible {
        let visible = Visible::new(actor, entry.world).significance(entry.significance);
        let visible = visible.when(self.hooked.binary_search(&entry.actor).is_ok(), Visible::hooked);
        visible.in_tier(entry.tier.try_into().unwrap_or(u8::MAX))
    }

    pub(crate) fn take_visible(&mut self, visible: &[ThrongVisible]) -> Result<()> {
        self.visible.clear();
        each(visible, |entry| Id::of(entry.actor).map(|actor| self.visible.push(self.entry(actor, entry))))
    }

    /// The same for a call that passes over the entries that are at fault.
    pub(crate) fn take_visible_to_skip(&mut self, visible: &[ThrongVisible]) -> Result<()> {
        self.visible.clear();
        for entry in visible {
            // A number that no actor can have is to be skipped too, so it becomes some actor's entry that is nowhere.
            let nowhere =
                ThrongVisible { actor: u64::MAX, world: Transform::from_array([f32::NAN; 12]).into(), ..*entry };
            let entry = if ActorId::from_bits(entry.actor).is_some() { entry } else { &nowhere };
            self.visible.push(self.entry(Id::of(entry.actor)?, entry));
        }
        Ok(())
    }

    /// Makes the frame's draw list, which leaves it as an evaluated plan does.
    pub(crate) fn draw(
        &mut self,
        (span, time): (&Span, Time),
        (visible, cameras): (&[ThrongVisible], &[Camera]),
        options: DrawOptions,
        frame: &mut Frame,
    ) -> Result<()> {
        self.take_visible_to_skip(visible)?;
        let options = options.with(self.hook.as_deref(), |options, hook| options.hook(hook));
        span.draw_with(time, &self.visible, cameras, options, frame)?;
        (self.bank, self.left) = (Some(span.bank().clone()), Some(0.into()));
        Ok(())
    }

    /// Plans the actors of [`Self::take_visible`].
    pub(crate) fn plan(&mut self, span: &ThrongSpan, time: Time, frame: &'static mut Frame) -> Result<ThrongPlan> {
        let held = span.lock.read()?;
        // SAFETY: both are there now, and the plan is used again only while they are unchanged.
        let (own, visible): (&Span, &[Visible]) =
            unsafe { (&*std::ptr::from_ref(held.span()), &*std::ptr::from_ref(&self.visible[..])) };
        let plan = match self.hook.as_deref() {
            // SAFETY: whatever replaces the hook drops the plan first.
            Some(hook) => own.plan_with(time, visible, frame, unsafe { &*std::ptr::from_ref(hook) })?,
            None => own.plan(time, visible, frame)?,
        };
        let sizes = ThrongPlan { palette_bytes: plan.palette_len() * self.width, draw_count: plan.draw_count() };
        self.span = (std::sync::Arc::downgrade(&span.lock), held.version);
        (self.bank, self.plan) = (Some(own.bank().clone()), Some((MaybeUninit::new(plan), sizes)));
        Ok(sizes)
    }

    /// Cuts the plan into jobs and gives their count; or if `at_once`, carries it out.
    unsafe fn start<T: Element>(&mut self, palettes: *mut T, size: usize, at_once: bool) -> Result<usize> {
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
            if at_once {
                plan.evaluate(palettes)?;
            } else {
                jobs.extend(plan.jobs(palettes)?.map(|job| Mutex::new(Some(MaybeUninit::new(job)))));
            }
            *left = Some(jobs.len().into());
            Ok(jobs.len())
        })
    }

    pub(crate) unsafe fn start_jobs(&mut self, palettes: *mut c_void, size: usize, at_once: bool) -> Result<usize> {
        if self.width == 2 {
            self.start(palettes.cast::<u16>(), size, at_once)
        } else {
            self.start(palettes.cast::<f32>(), size, at_once)
        }
    }

    pub(crate) fn run(&self, number: usize) -> Result<()> {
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
pub(crate) unsafe fn replan<T>(
    frame: *mut ThrongFrame,
    change: impl FnOnce(&mut Work, &'static mut Frame) -> Result<T>,
) -> Result<T> {
    let own = get(frame)?;
    let mut work = own.work.write()?;
    (work.plan, work.left, work.span) = Default::default();
    work.jobs.clear();
    // SAFETY: the lock is held, and nothing that borrowed the frame is left.
    change(&mut work, unsafe { &mut *own.frame.get() })
}

pub(crate) unsafe fn finished<T>(
    frame: *const ThrongFrame,
    read: impl FnOnce(&Work, &Bank, &Frame) -> Result<T>,
) -> Result<T> {
    let own = get(frame)?;
    let work = own.work.read()?;
    let (Some(0), Some(bank)) = (work.jobs_left(), &work.bank) else {
        return refuse(THRONG_OUT_OF_ORDER, "the frame has not been evaluated, or some of its jobs have not ended");
    };
    // SAFETY: every job has ended, and no more can start while the lock is held.
    read(&work, bank, unsafe { &*own.frame.get() })
}
