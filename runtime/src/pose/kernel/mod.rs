//! From layers to palettes.
//!
//! Poses of one rig are taken a batch at a time, as many as a vector has lanes, through three stages:
//!
//! 1. [`locals`] samples and blends each pose with lanes across joints, where keys are contiguous, and transposes.
//! 2. [`walk`] goes down the hierarchy with lanes across poses, where no lane waits for another.
//! 3. [`palette`] applies the inverse bind matrices, transposes back and writes whole cache lines.
//!
//! Each stage is written once, over [`lanes::Lanes`]. A batch that has corrections goes through [`correct`] after the first.
//! One with very few poses goes through [`lone`] in place of the other two.
//! For distant actors, [`prune`] shortens the rig that the stages are given, and [`finished`] does without them.
//! [`settle`](mod@settle) runs in a turn and not in a frame: it decides which way round each joint goes in a fade.

mod backend;
mod batches;
mod correct;
mod exact;
mod exact_joints;
mod finished;
mod geometry;
mod hook;
mod keys;
mod lanes;
mod layers;
mod locals;
mod lone;
mod matrix;
mod mix;
mod order;
mod output;
mod palette;
mod placing;
mod prune;
mod samples;
mod scratch;
mod settle;
mod sockets;
mod stack;
#[cfg(test)]
mod tests;
mod walk;
mod work;

pub use backend::Backend;
pub(crate) use batches::Batches;
pub(crate) use exact::{ExactModel, from_parts, into_parts, turn_within};
pub(crate) use exact_joints::ExactJoints;
pub(crate) use finished::FinishedPlace;

pub(crate) use layers::{Op, SURELY_SHOWN, Sample, Sources};
pub(crate) use output::Output;
pub(crate) use placing::{Placing, place};
pub(crate) use settle::{Blocks, Flips, Signs, Standing, doubtful_blocks, settle};
