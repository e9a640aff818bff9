//! Moves of an actor, and their algebra. All of it is `f64` in a fixed order with `libm`, so it is safe for lockstep.

use crate::Transform;
use ultraviolet::Vec3;

/// The axis that a move turns about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Up {
    #[default]
    Y,
    Z,
}

impl Up {
    /// +Y, unless the bank says +Z.
    #[inline]
    pub fn of(t: &throng_formats::bank::Tables) -> Self {
        if t.space[0].up == 2 { Self::Z } else { Self::Y }
    }

    #[inline]
    pub fn axis(self) -> usize {
        if self == Self::Y { 1 } else { 2 }
    }

    /// The two level axes. A positive turn takes the first to the second.
    fn level(self) -> [usize; 2] {
        if self == Self::Y { [2, 0] } else { [0, 1] }
    }

    /// Turns the level part of `vector`, and lengthens it by `gain`.
    #[inline]
    fn turned(self, mut vector: [f64; 3], turn: f64, gain: f64) -> [f64; 3] {
        if turn != 0.0 || gain != 1.0 {
            let ((sin, cos), [u, v]) = (libm::sincos(turn), self.level());
            (vector[u], vector[v]) =
                (gain * (cos * vector[u] - sin * vector[v]), gain * (sin * vector[u] + cos * vector[v]));
        }
        vector
    }
}

/// How clips move an actor between two times: a translation in the actor's own space at the first, and a turn about the
/// bank's up axis. The actor's new transform is `delta.applied_to(old)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootMotion {
    pub(crate) translation: [f64; 3],
    pub(crate) turn: f64,
    pub(crate) up: Up,
}

impl RootMotion {
    /// Moves nothing.
    pub const IDENTITY: Self = Self { translation: [0.0; 3], turn: 0.0, up: Up::Y };

    /// Where the actor's origin goes, in the bank's units.
    pub fn translation(&self) -> Vec3 {
        self.translation.map(|length| length as f32).into()
    }

    /// In radians, and not wrapped. A positive turn takes +Z to +X about +Y, and +X to +Y about +Z.
    pub fn turn(&self) -> f32 {
        self.turn as f32
    }

    /// This move and then `next`, which is in the actor's space after this one. The sum is kept in `f64`.
    #[must_use]
    #[inline]
    pub fn then(self, next: Self) -> Self {
        let onward = self.up.turned(next.translation, self.turn, 1.0);
        let translation = std::array::from_fn(|axis| self.translation[axis] + onward[axis]);
        Self::new(translation, self.turn + next.turn, if self.turn == 0.0 { next.up } else { self.up })
    }

    /// The move that undoes this one.
    #[must_use]
    #[inline]
    pub fn inverse(self) -> Self {
        let back = self.up.turned(self.translation, -self.turn, 1.0);
        Self::new(back.map(|length| 0.0 - length), 0.0 - self.turn, self.up)
    }

    /// An actor's transform after the move. It is `transform * self.into()`, rounded only once, so that a transform which
    /// turns by the same angle in every turn does not grow or shrink. A scaled actor goes further by its scale.
    #[inline]
    pub fn applied_to(&self, transform: Transform) -> Transform {
        let ((sin, cos), [u, v]) = (libm::sincos(self.turn), self.up.level());
        let (mut matrix, [x, y, z]) = (transform.to_array(), self.translation);
        for row in matrix.chunks_exact_mut(4) {
            let old: [f64; 4] = std::array::from_fn(|column| row[column].into());
            row[3] = (old[0] * x + old[1] * y + old[2] * z + old[3]) as f32;
            (row[u], row[v]) = ((cos * old[u] + sin * old[v]) as f32, (cos * old[v] - sin * old[u]) as f32);
        }
        Transform::from_array(matrix)
    }

    /// A move that does not turn has no axis, so equal moves compare equal.
    #[inline]
    pub(crate) fn new(translation: [f64; 3], turn: f64, up: Up) -> Self {
        Self { translation, turn, up: if turn == 0.0 { Up::Y } else { up } }
    }

    /// So many of these in a row, by doubling.
    pub(crate) fn repeated(self, times: i64) -> Self {
        let (mut whole, mut left) = (Self::IDENTITY, times.unsigned_abs());
        let mut doubled = if times < 0 { self.inverse() } else { self };
        while left > 0 {
            whole = if left & 1 == 1 { whole.then(doubled) } else { whole };
            (doubled, left) = (doubled.then(doubled), left >> 1);
        }
        whole
    }
}

impl From<RootMotion> for Transform {
    fn from(motion: RootMotion) -> Self {
        motion.applied_to(Self::IDENTITY)
    }
}

/// The same heading, from −π to π.
pub(crate) fn wrapped(turn: f64) -> f64 {
    libm::remainder(turn, std::f64::consts::TAU)
}

/// What an actor's own odometer shows: the sum of its small steps, each in its space at that instant, and of its turns.
/// Unlike moves, readings can be added and weighted, however long they are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub steps: [f64; 3],
    pub turn: f64,
}

/// Over a turn at an even pace, the mean of the actor's headings is that at the middle, shortened by this.
fn shortening(turn: f64) -> f64 {
    if turn.abs() < 1e-8 { 1.0 } else { libm::sin(turn / 2.0) / (turn / 2.0) }
}

impl Reading {
    /// Along the straight line from one place on a track to another.
    #[inline]
    pub fn between(from: &RootMotion, to: &RootMotion, up: Up) -> Self {
        let (line, turn) =
            (std::array::from_fn(|axis| to.translation[axis] - from.translation[axis]), to.turn - from.turn);
        Self { steps: up.turned(line, -(from.turn + turn / 2.0), shortening(turn)), turn }
    }

    /// This and `weight` times `other`.
    #[inline]
    pub fn plus(self, other: Self, weight: f64) -> Self {
        let steps = std::array::from_fn(|axis| self.steps[axis] + other.steps[axis] * weight);
        Self { steps, turn: self.turn + other.turn * weight }
    }

    /// The arc that gives this reading at an even pace.
    #[inline]
    pub fn arc(self, up: Up) -> RootMotion {
        RootMotion::new(up.turned(self.steps, self.turn / 2.0, shortening(self.turn)), self.turn, up)
    }
}
