//! An engine's threads, as a C program would give them.

use super::*;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Three threads, which count in `tasks` how many they have run.
pub fn counting_workers(tasks: &AtomicUsize) -> ThrongWorkers {
    unsafe extern "C" fn run(user: *mut c_void, count: usize, task: ThrongTask, context: *mut c_void) {
        raw!(&*user.cast::<AtomicUsize>()).fetch_add(count, Ordering::Relaxed);
        let context = &UserPointer::new(context);
        std::thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(|| raw!(task.unwrap()(context.get())))));
    }
    options!(ThrongWorkers { threads: 3, run: Some(run), user: std::ptr::from_ref(tasks).cast_mut().cast() })
}
