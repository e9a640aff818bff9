//! The ground under a foot.

use ultraviolet::Vec3;

/// The ground under one foot, in the game's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub(crate) height: f32,
    /// Zero for no ground.
    pub(crate) normal: Vec3,
}

impl Ground {
    /// None within reach: the foot goes back to where it is animated.
    pub const NONE: Self = Self { height: 0.0, normal: Vec3::new(0.0, 0.0, 0.0) };

    /// `height` is along the bank's up axis. `normal` points out of the ground, and may have any length but 0.
    #[inline]
    pub fn new(height: f32, normal: impl Into<Vec3>) -> Self {
        Self { height, normal: normal.into() }
    }
}
