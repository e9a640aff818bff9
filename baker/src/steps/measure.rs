//! The error of baked keys: how far points near each joint lie from where the source has them, in model space.

use super::motion::{Channels, Motion, between};
use super::time::Moment;
use glam::DAffine3;
use std::borrow::Cow;
use throng_formats::source::scene::Transform;

/// The source's pose at one phase.
pub struct Probe {
    pub moment: Moment,
    /// Each joint in model space, or `None` if a long clip has no room to keep that.
    pub pose: Option<Vec<DAffine3>>,
}

pub struct Gauge<'a> {
    pub motion: &'a Motion<'a>,
    shells: &'a [f64],
    scratch: Vec<DAffine3>,
}

impl<'a> Gauge<'a> {
    pub fn new(motion: &'a Motion<'a>, shells: &'a [f64]) -> Self {
        Self { motion, shells, scratch: Vec::new() }
    }

    pub fn probe(&self, moment: Moment, local: &[Transform]) -> Probe {
        let mut pose = Vec::with_capacity(local.len());
        self.motion.rig.model_space(local.iter().copied(), &mut pose);
        Probe { moment, pose: Some(pose) }
    }

    /// The error at a probe that lies `alpha` of the way between two frames.
    pub fn error(&mut self, probe: &Probe, from: &[Channels], to: &[Channels], alpha: f64) -> f64 {
        let sampled = from.iter().zip(to).map(|(from, to)| between(from, to, alpha));
        let local = sampled.enumerate().map(|(joint, sampled)| self.motion.restore(joint, sampled));
        self.motion.rig.model_space(local, &mut self.scratch);
        self.distance(&self.scratch, &self.pose(probe))
    }

    /// A probe's pose, which is worked out again if it was not kept.
    pub fn pose<'p>(&self, probe: &'p Probe) -> Cow<'p, [DAffine3]> {
        probe.pose.as_ref().map_or_else(|| self.motion.model_space(probe.moment.time).into(), Into::into)
    }

    /// The farthest that any point within a joint's shell is from itself in the other pose, or a little more.
    pub fn distance(&self, one: &[DAffine3], other: &[DAffine3]) -> f64 {
        let joints = one.iter().zip(other).zip(self.shells);
        joints.fold(0.0, |worst: f64, ((one, other), shell)| {
            let change = one.matrix3 - other.matrix3;
            let (x, y, z) = (change.x_axis, change.y_axis, change.z_axis);
            // The largest row sum of changeᵀ·change bounds the square of the most that it stretches any direction.
            let (xy, yz, zx) = (x.dot(y).abs(), y.dot(z).abs(), z.dot(x).abs());
            let stretch = (x.dot(x) + xy + zx).max(y.dot(y) + xy + yz).max(z.dot(z) + yz + zx).sqrt();
            let error = one.translation.distance_squared(other.translation).sqrt() + shell * stretch;
            if error.is_nan() { f64::INFINITY } else { worst.max(error) }
        })
    }
}
