//! Lends Bevy's compute threads to the runtime, so that it starts none of its own.

use bevy::tasks::{ComputeTaskPool, TaskPool};
use std::sync::Arc;
use throng::Workers;

struct ComputeThreads(&'static TaskPool);

impl Workers for ComputeThreads {
    fn threads(&self) -> usize {
        self.0.thread_num().max(1)
    }

    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
        self.0.scope(|scope| {
            (1..tasks).for_each(|_| scope.spawn(async { task() }));
            task();
        });
    }
}

pub(crate) fn compute_threads() -> Option<Arc<dyn Workers>> {
    Some(Arc::new(ComputeThreads(ComputeTaskPool::get_or_init(TaskPool::default))))
}
