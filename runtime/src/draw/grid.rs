//! A clip posed at evenly spaced steps, which is what the pose table holds on the CPU and on the GPU.

use crate::pose::kernel::{Batches, Op, Sample, Signs};
use throng_formats::bank::{NONE, PHASE_ONE, Tables};

/// The phase of one of so many steps, which must be at least 1.
#[inline]
pub(super) fn phase_of_step(step: u32, steps: u32) -> u32 {
    (u64::from(step) * u64::from(PHASE_ONE) / u64::from(steps)) as u32
}

/// Hands the kernels the pose of one clip at a phase, and gives its index.
pub(super) fn add_pose_at(t: &Tables, clip: u32, phase: u32, batches: &mut Batches) -> u32 {
    let record = &t.clips[clip as usize];
    let place = record.locate(t.timelines, phase);
    batches.add_sample(Sample { clip, place, weight: 1.0, mask: NONE, flips: NONE, op: Op::Blend }, Signs::NONE);
    batches.end_pose(record.rig)
}
