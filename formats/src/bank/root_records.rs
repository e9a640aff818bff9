//! The records of root motion.

use super::records::Run;
use bytemuck::{Pod, Zeroable};

/// How a clip moves its actor.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RootTrack {
    /// Of `root_keys`: at least two, in order of phase. The first is all zeros, and the last is at the clip's end. Two at
    /// one phase are a jump.
    pub keys: Run,
    /// The axis that it turns about: 1 for +Y, 2 for +Z.
    pub up: u32,
    /// The body that it was taken from, counted from the rig's first joint. A mask's weight for it is that of the motion.
    pub joint: u32,
    /// Where the source has the actor at phase 0, in the scene that the clip was made in. Its own phase is 0.
    pub start: RootKey,
}

/// Where a clip has taken its actor by some phase, in the actor's space at phase 0. Keys are joined by straight lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RootKey {
    /// From 0 to [`PHASE_ONE`](super::PHASE_ONE).
    pub phase: u32,
    /// Applied after the turn.
    pub translation: [f32; 3],
    /// In radians, and not wrapped. A positive turn takes +Z to +X about +Y, and +X to +Y about +Z.
    pub turn: f32,
}
