//! An engine's own threads, as a parallel `for` loop.

use crate::*;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use throng::Workers;

/// A piece of Throng's work. It takes jobs until none is left, and never waits for another task.
pub type ThrongTask = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// Calls `task(context)` `count` times, on any threads or one after the other, and returns when all those calls have.
pub type ThrongRunTasks =
    Option<unsafe extern "C" fn(user: *mut c_void, count: usize, task: ThrongTask, context: *mut c_void)>;

/// An engine's own threads. No result depends on how many there are.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongWorkers {
    /// `sizeof(ThrongWorkers)`.
    pub size: u32,
    /// How many tasks can run at once.
    pub threads: u32,
    /// With none, work stays on the calling thread.
    pub run: ThrongRunTasks,
    /// Passed to `run`.
    pub user: *mut c_void,
}

struct Engine {
    threads: usize,
    run: ThrongRunTasks,
    user: UserPointer,
}

impl Workers for Engine {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
        unsafe extern "C" fn start(context: *mut c_void) {
            // SAFETY: it is the `guarded` below, which lasts until the engine's `run` has returned.
            unsafe { (*context.cast::<&(dyn Fn() + Sync)>())() }
        }
        // A panic must not cross the engine's frames, so it is carried to the calling thread.
        let panic = Mutex::new(None);
        let mut guarded: &(dyn Fn() + Sync) = &|| {
            if let Err(payload) = catch_unwind(AssertUnwindSafe(task)) {
                *panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
            }
        };
        if let Some(run) = self.run {
            // SAFETY: the game vouches for its function and its pointer, and that every task has ended when it returns.
            unsafe { run(self.user.get(), tasks, Some(start), (&raw mut guarded).cast()) };
        }
        if let Some(payload) = panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            resume_unwind(payload);
        }
    }
}

/// Keeps work on the calling thread, even in a build that has rayon.
pub(crate) fn no_workers() -> Option<Arc<dyn Workers>> {
    Some(Arc::new(Engine { threads: 1, run: None, user: UserPointer::new(std::ptr::null_mut()) }))
}

/// With a null pointer, work stays on the calling thread, even in a build that has rayon.
pub(crate) unsafe fn engine_workers(workers: *const ThrongWorkers) -> Result<Option<Arc<dyn Workers>>> {
    let ThrongWorkers { threads, run, user, .. } = pointer::options(workers)?;
    let threads = if run.is_some() { threads as usize } else { 1 };
    Ok(Some(Arc::new(Engine { threads, run, user: UserPointer::new(user) })))
}

/// Has the frame spread the work of each call over the engine's threads, or with a null pointer keep it on the calling
/// one. `workers` is copied, and its `user` must last for as long as it is set. It ends any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_workers(
    frame: *mut ThrongFrame,
    workers: *const ThrongWorkers,
) -> ThrongStatus {
    call(|| {
        let workers = engine_workers(workers)?;
        replan(frame, |_, frame| {
            frame.set_workers(workers);
            Ok(())
        })
    })
}
