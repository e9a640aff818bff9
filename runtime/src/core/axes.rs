//! What forward, a heading and a metre are in a bank's space. `docs/trees.md` has the same table.

use crate::core::root_motion::Up;
use crate::{RootMotion, Transform};
use throng_formats::bank::Tables;

#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub up: Up,
    pub is_left_handed: bool,
    /// The way that an actor faces in its own space: the axis that a bake into the default space turns to +Z.
    pub forward: [f64; 3],
    /// Where a quarter turn about the up axis takes that.
    aside: [f64; 3],
}

impl Axes {
    #[inline]
    pub fn of(t: &Tables) -> Self {
        let (up, is_left_handed) = (Up::of(t), t.space[0].handedness == 2);
        let (forward, aside) = match (up, is_left_handed) {
            (Up::Y, false) => ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
            (Up::Y, true) => ([0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]),
            (Up::Z, _) if t.space[0].forward == 1 => ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]),
            (Up::Z, false) => ([0.0, -1.0, 0.0], [1.0, 0.0, 0.0]),
            (Up::Z, true) => ([0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]),
        };
        Self { up, is_left_handed, forward, aside }
    }

    /// The [turn](RootMotion::turn) that makes an actor face a direction, from −π to π. None if that is straight up or
    /// down.
    pub fn heading(&self, direction: [f64; 3]) -> Option<f64> {
        let [along, across] = [self.forward, self.aside].map(|axis| dot(axis, direction));
        (libm::hypot(along, across) > 1e-9).then(|| libm::atan2(across, along))
    }

    /// The yaw to the left and the pitch, in degrees, that turn the forward axis to a direction.
    pub fn angles_of(&self, direction: [f64; 3]) -> [f32; 2] {
        let [along, across] = [self.forward, self.aside].map(|axis| dot(axis, direction));
        let yaw = libm::atan2(if self.is_left_handed { 0.0 - across } else { across }, along);
        let pitch = libm::atan2(direction[self.up.axis()], libm::hypot(along, across));
        [yaw, pitch].map(|angle| angle.to_degrees() as f32)
    }

    /// The quaternion that raises a level direction by `pitch` and then turns it to the left by `yaw`. That direction is
    /// `resting_yaw` to the left of the forward axis. All three are in radians.
    pub fn aiming(&self, [yaw, pitch, resting_yaw]: [f64; 3]) -> [f32; 4] {
        let [yaw, resting_yaw] = [yaw, resting_yaw].map(|angle| if self.is_left_handed { -angle } else { angle });
        let ((yaw_sin, yaw_cos), (pitch_sin, pitch_cos)) = (libm::sincos(yaw / 2.0), libm::sincos(pitch / 2.0));
        let (sin, cos) = libm::sincos(resting_yaw);
        // The pitch is about `-aside`, and `up × -aside` is `ahead`.
        let part = |axis: usize| {
            let up = f64::from(axis == self.up.axis());
            let ahead = self.forward[axis] * cos + self.aside[axis] * sin;
            let aside = self.aside[axis] * cos - self.forward[axis] * sin;
            up * yaw_sin * pitch_cos - aside * yaw_cos * pitch_sin + ahead * yaw_sin * pitch_sin
        };
        [part(0), part(1), part(2), yaw_cos * pitch_cos].map(|number| number as f32)
    }

    /// Where a transform puts an actor, and the heading that it gives it, without any tilt or scale.
    pub fn upright(&self, transform: &Transform) -> RootMotion {
        let rows = [0, 4, 8].map(|row| [0, 1, 2, 3].map(|column| f64::from(transform.0[row + column])));
        let facing = rows.map(|[x, y, z, _]| dot([x, y, z], self.forward));
        RootMotion::new(rows.map(|row| row[3]), self.heading(facing).unwrap_or(0.0), self.up)
    }
}

/// It starts from +0, so that no heading is −0 or −π.
fn dot([a, b, c]: [f64; 3], [x, y, z]: [f64; 3]) -> f64 {
    0.0 + a * x + b * y + c * z
}

/// 1 if the bank does not say.
pub(crate) fn units_per_metre(t: &Tables) -> f32 {
    Some(t.space[0].metres_per_unit).filter(|&length| length.is_normal() && length > 0.0).map_or(1.0, f32::recip)
}
