//! Spreads independent jobs over threads: an engine's own, or rayon's.

use super::state::{Memory, even_out};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

/// An engine's own threads, as a parallel `for` loop. No result depends on how many there are.
pub trait Workers: Send + Sync {
    /// How many tasks can run at once.
    fn threads(&self) -> usize;

    /// Calls `task` so many times, on any threads, and returns when all those calls have. Each call takes jobs until none is
    /// left and never waits for another, so they may also run one after the other.
    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync));
}

/// The current rayon pool.
#[cfg(feature = "rayon")]
struct Rayon;

#[cfg(feature = "rayon")]
impl Workers for Rayon {
    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
        use rayon::prelude::*;
        (0..tasks).into_par_iter().with_max_len(1).for_each(|_| task());
    }
}

/// The engine's workers if it has given any. Otherwise rayon's, or without that feature the calling thread.
#[derive(Default)]
pub(crate) struct Threads(Option<AssertUnwindSafe<Arc<dyn Workers>>>);

impl Threads {
    pub fn new(workers: Option<Arc<dyn Workers>>) -> Self {
        Self(workers.map(AssertUnwindSafe))
    }

    fn workers(&self) -> Option<&dyn Workers> {
        let own = self.0.as_ref().map(|workers| &*workers.0);
        #[cfg(feature = "rayon")]
        let own = own.or(Some(&Rayon));
        own
    }

    /// How many jobs can run at once.
    pub fn count(&self) -> usize {
        self.workers().map_or(1, Workers::threads)
    }

    /// Runs the jobs, each thread taking the next when it is done with one. `scratch` gets an item for each thread.
    #[inline]
    pub fn spread<J, S: Default + Memory + Send>(
        &self,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        scratch: &mut Vec<S>,
        run: impl Fn(J, &mut S) + Sync,
    ) {
        let workers = self.workers().filter(|_| jobs.len() > 1);
        let tasks = workers.map_or(1, |workers| workers.threads().clamp(1, jobs.len()));
        scratch.resize_with(scratch.len().max(tasks), S::default);
        let Some(workers) = workers.filter(|_| tasks > 1) else {
            return jobs.for_each(|job| run(job, &mut scratch[0]));
        };
        let (jobs, unused) = (Mutex::new(jobs), Mutex::new(scratch[..tasks].iter_mut()));
        let drain = |own: &mut S| std::iter::from_fn(|| next(&jobs)).for_each(|job| run(job, own));
        workers.run(tasks, &|| next(&unused).into_iter().for_each(drain));
        // An engine whose threads are shutting down may have run no task.
        drain(&mut scratch[0]);
        // Which thread meets the largest job is chance, so without this one of them could have to grow many frames later.
        even_out(scratch);
    }

    /// The same for jobs that need no working memory.
    #[inline]
    pub fn for_each<J>(&self, jobs: impl ExactSizeIterator<Item = J> + Send, run: impl Fn(J) + Sync) {
        self.spread(jobs, &mut Vec::new(), |job, _: &mut ()| run(job));
    }
}

fn next<I: Iterator>(items: &Mutex<I>) -> Option<I::Item> {
    items.lock().ok()?.next()
}

impl Clone for Threads {
    fn clone(&self) -> Self {
        Self::new(self.0.as_ref().map(|workers| workers.0.clone()))
    }
}

impl std::fmt::Debug for Threads {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Threads(the engine's)" } else { "Threads(the default)" })
    }
}
