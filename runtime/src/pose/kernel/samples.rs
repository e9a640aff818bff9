//! The samples of many poses, in flat lists.

use super::layers::Sample;
use super::settle::Signs;
use crate::core::state::memory;
use throng_formats::bank::Run;

#[derive(Default)]
pub(super) struct Samples {
    pub all: Vec<Sample>,
    /// What [`Sample::flips`] counts in.
    pub flips: Vec<u64>,
    /// How many samples are of poses that have been closed.
    closed: u32,
}

memory!(Samples: all, flips);

impl Samples {
    pub fn clear(&mut self) {
        self.all.clear();
        self.flips.clear();
        self.closed = 0;
    }

    /// Adds to the pose that the next [`Self::end_pose`] closes.
    #[inline(always)]
    pub fn add(&mut self, mut sample: Sample, signs: Signs) {
        if !signs.flips.is_empty() {
            sample.flips = self.flips.len() as u32;
            signs.words().for_each(|word| self.flips.push(word));
        }
        self.all.push(sample);
    }

    /// The samples of the pose that has yet to be closed.
    #[inline(always)]
    pub fn open(&self) -> &[Sample] {
        &self.all[self.closed as usize..]
    }

    /// Closes a pose, and gives its run of samples.
    #[inline]
    pub fn end_pose(&mut self) -> Run {
        let start = std::mem::replace(&mut self.closed, self.all.len() as u32);
        Run { start, len: self.closed - start }
    }
}
