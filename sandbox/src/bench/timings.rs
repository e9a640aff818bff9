//! Repeated measurements of one thing.

use std::time::{Duration, Instant};

/// What `work` gave, and how long it took.
pub fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Durations, in nanoseconds for each of some count of things.
#[derive(Clone, Debug, Default)]
pub struct Timings(Vec<f64>);

impl Timings {
    /// Adds a run in which `count` things took `duration`.
    pub fn add(&mut self, duration: Duration, count: usize) {
        self.0.push(duration.as_nanos() as f64 / count.max(1) as f64);
    }

    /// How many runs there are.
    pub fn runs(&self) -> usize {
        self.0.len()
    }

    /// The least figure that so many per cent of the runs are at or below; 0 with no runs.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1).copied().unwrap_or(0.0)
    }

    /// The 50th percentile.
    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut timings = Timings::default();
        (1..=200).rev().for_each(|run| timings.add(Duration::from_nanos(run * 10), 10));
        assert_eq!([0, 50, 99, 100].map(|percent| timings.percentile(percent)), [1.0, 100.0, 198.0, 200.0]);
    }
}
