//! Measures a clip for the lints, which run when its curves have been freed.

use super::{seam, stride};
use crate::steps::motion::Motion;
use throng_formats::bank::NOMINAL_SIZE;
use throng_formats::source::scene::UpAxis;

/// What is measured of a clip while its curves are at hand.
pub(crate) struct ClipMetrics {
    pub file: String,
    pub clip: String,
    /// Nobody has said whether it loops, and so it will.
    pub loops_by_default: bool,
    pub seconds: f64,
    /// How far it jumps if it loops, as a share of the rig's size.
    pub seam: Option<f64>,
    /// The distance that its planted feet cover in a second.
    pub stride: Option<f64>,
}

impl ClipMetrics {
    pub fn new(file: &str, clip: &str, loops_by_default: bool, motion: &Motion, up: UpAxis) -> Self {
        Self {
            file: file.into(),
            clip: clip.into(),
            loops_by_default: loops_by_default && !motion.is_additive(),
            seconds: motion.take.duration,
            seam: seam::jump(motion),
            stride: stride::planted_speed(motion, up),
        }
    }

    /// The message for a clip that jumps at its seam, or `None` if it loops cleanly.
    pub fn jump(&self, cure: &str) -> Option<String> {
        let millimetres = self.seam? * NOMINAL_SIZE * 1000.0;
        Some(format!("{} loops, but jumps at its seam by {millimetres:.0} mm for a rig 2 m across; {cure}", self.clip))
    }
}
