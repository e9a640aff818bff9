//! Where things are in the world. It is all `f64` in a fixed order, so it is safe for lockstep and exact far from the origin.

use crate::core::axes::Axes;
use crate::core::root_motion::Up;
use crate::{Bank, Error, Result, Transform};
use throng_formats::bank::objects::Rigid;

/// A position and a rotation in the bank's space, with no scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location(pub(crate) Rigid);

fn cross([a, b, c]: [f64; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

pub(crate) fn length<const N: usize>(vector: [f64; N]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

impl Location {
    /// At the origin, and not turned.
    pub const ORIGIN: Self = Self(Rigid { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] });

    /// `rotation` is a quaternion as x, y, z, w, which is brought to unit length. Calls refuse a location whose numbers
    /// are not finite, or whose rotation has no length.
    pub fn new(position: [f64; 3], rotation: [f64; 4]) -> Self {
        let length = length(rotation);
        Self(Rigid { position, rotation: rotation.map(|part| part / length) })
    }

    /// Turned by so many radians about the bank's up axis, as a [`RootMotion::turn`](crate::RootMotion::turn) is.
    pub fn upright(bank: &Bank, position: [f64; 3], turn: f64) -> Self {
        let ((sin, cos), mut rotation) = (libm::sincos(turn / 2.0), [0.0; 4]);
        (rotation[Up::of(bank.tables()).axis()], rotation[3]) = (sin, cos);
        Self::new(position, rotation)
    }

    /// Where it is.
    pub fn position(&self) -> [f64; 3] {
        self.0.position
    }

    /// A unit quaternion, as x, y, z, w.
    pub fn rotation(&self) -> [f64; 4] {
        self.0.rotation
    }

    /// The straight distance to another.
    pub fn distance(&self, other: &Self) -> f64 {
        length::<3>(std::array::from_fn(|axis| self.0.position[axis] - other.0.position[axis]))
    }

    pub(crate) fn checked(self, what: &str) -> Result<Self> {
        if length(self.0.position) <= 1e15 && length(self.0.rotation) > 0.5 {
            return Ok(self);
        }
        Err(Error::argument(format_args!("{what} must have a position within 1e15 of the origin, and a rotation")))
    }

    fn turned(&self, vector: [f64; 3]) -> [f64; 3] {
        let [x, y, z, w] = self.0.rotation;
        let twice = cross([x, y, z], vector).map(|part| 2.0 * part);
        let onward = cross([x, y, z], twice);
        std::array::from_fn(|axis| vector[axis] + (w * twice[axis] + onward[axis]))
    }

    /// Where something is that lies at `local` in this one's frame.
    pub(crate) fn then(&self, local: &Rigid) -> Self {
        let ([a, b, c, d], [x, y, z, w], offset) = (self.0.rotation, local.rotation, self.turned(local.position));
        Self(Rigid {
            position: std::array::from_fn(|axis| self.0.position[axis] + offset[axis]),
            rotation: [
                d * x + a * w + b * z - c * y,
                d * y - a * z + b * w + c * x,
                d * z + a * y - b * x + c * w,
                d * w - a * x - b * y - c * z,
            ],
        })
    }

    /// The heading of the way that it faces.
    pub(crate) fn turn(&self, axes: &Axes) -> f64 {
        axes.heading(self.turned(axes.forward)).unwrap_or(0.0)
    }
}

/// Leaves out the scale.
impl From<Transform> for Location {
    fn from(Transform(matrix): Transform) -> Self {
        let column = |column: usize| [0, 4, 8].map(|row| f64::from(matrix[row + column]));
        let [x, y, z] = [0, 1, 2].map(column).map(|axis| axis.map(|part| part / length(axis)));
        // Each of these is the quaternion times one of its own parts. That of the largest part is the most exact.
        let multiples = [
            [1.0 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
            [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
            [z[0] + x[2], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
            [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
        ];
        let largest =
            (0..3).fold(3, |best, part| if multiples[part][part] > multiples[best][best] { part } else { best });
        Self::new(column(3), multiples[largest])
    }
}

impl From<Location> for Transform {
    fn from(location: Location) -> Self {
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| location.turned(axis));
        Self(std::array::from_fn(|at| [x, y, z, location.position()][at % 4][at / 4] as f32))
    }
}
