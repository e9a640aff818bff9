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
