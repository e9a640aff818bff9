//! Directions and turns, one in each lane. Nothing here makes a NaN of a zero length.

use super::lanes::Lanes;
use super::matrix::{Affine, TINY, Transform, squared_length};
use std::ops::{Add, Mul, Sub};

/// x, y, z, w.
pub(super) type Quaternion<V> = [V; 4];

#[derive(Clone, Copy)]
pub(super) struct Xyz<V>(pub V, pub V, pub V);

impl<V: Lanes> Add for Xyz<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<V: Lanes> Sub for Xyz<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<V: Lanes> Mul<V> for Xyz<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

impl<V: Lanes> Xyz<V> {
    #[inline(always)]
    pub fn splat([x, y, z]: [f32; 3]) -> Self {
        Self(V::splat(x), V::splat(y), V::splat(z))
    }

    /// Column 3 is the translation.
    #[inline(always)]
    pub fn column(matrix: &Affine<V>, column: usize) -> Self {
        Self(matrix[column], matrix[4 + column], matrix[8 + column])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.0.mul_add(other.0, self.1.mul_add(other.1, self.2 * other.2))
    }

    #[inline(always)]
    pub fn cross(self, Self(x, y, z): Self) -> Self {
        Self(self.2.neg_mul_add(y, self.1 * z), self.0.neg_mul_add(z, self.2 * x), self.1.neg_mul_add(x, self.0 * y))
    }

    /// Never zero.
    #[inline(always)]
    pub fn length(self) -> V {
        (self.dot(self) + V::splat(TINY)).sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (V::splat(1.0) / self.length())
    }

    /// Without its part along a direction of unit length.
    #[inline(always)]
    pub fn square_to(self, direction: Self) -> Self {
        self - direction * self.dot(direction)
    }

    /// This where `value < limit`, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn if_below(self, value: V, limit: V, otherwise: Self) -> Self {
        let Self(x, y, z) = otherwise;
        Self(value.if_below(limit, self.0, x), value.if_below(limit, self.1, y), value.if_below(limit, self.2, z))
    }

    /// Where a matrix takes it, as a direction.
    #[inline(always)]
    pub fn through(self, m: &Affine<V>) -> Self {
        Self(self.dot(Self(m[0], m[1], m[2])), self.dot(Self(m[4], m[5], m[6])), self.dot(Self(m[8], m[9], m[10])))
    }

    /// The direction that a matrix takes to it. It is not finite if the matrix flattens space.
    #[inline(always)]
    pub fn back_through(self, matrix: &Affine<V>) -> Self {
        let (x, y, z) = (Self::column(matrix, 0), Self::column(matrix, 1), Self::column(matrix, 2));
        Self(self.dot(y.cross(z)), self.dot(z.cross(x)), self.dot(x.cross(y))) * (V::splat(1.0) / determinant(matrix))
    }

    /// As the axis of a turn, in the space that a matrix maps from. Its length is kept.
    #[inline(always)]
    pub fn axis_within(self, m: &Affine<V>) -> Self {
        let own = Self(self.dot(Self::column(m, 0)), self.dot(Self::column(m, 1)), self.dot(Self::column(m, 2)));
        own * (self.dot(self) / (own.dot(own) + V::splat(TINY))).sqrt().negate_where(determinant(m))
    }
}

#[inline(always)]
pub(super) fn determinant<V: Lanes>(matrix: &Affine<V>) -> V {
    Xyz::column(matrix, 0).dot(Xyz::column(matrix, 1).cross(Xyz::column(matrix, 2)))
}

/// The same turn, in the space that a matrix maps from.
#[inline(always)]
pub(super) fn within<V: Lanes>(matrix: &Affine<V>, [x, y, z, w]: Quaternion<V>) -> Quaternion<V> {
    let Xyz(x, y, z) = Xyz(x, y, z).axis_within(matrix);
    [x, y, z, w]
}

#[inline(always)]
pub(super) fn conjugate<V: Lanes>([x, y, z, w]: Quaternion<V>) -> Quaternion<V> {
    let zero = V::splat(0.0);
    [zero - x, zero - y, zero - z, w]
}

#[inline(always)]
pub(super) fn normalise<V: Lanes>([x, y, z, w]: Quaternion<V>) -> Quaternion<V> {
    let factor = V::splat(1.0) / squared_length([x, y, z, w]).sqrt();
    [x * factor, y * factor, z * factor, w * factor]
}

/// The shortest turn between two directions of unit length, or none if either is zero. Between opposites it is about
/// `spare`.
#[inline(always)]
pub(super) fn arc<V: Lanes>(from: Xyz<V>, to: Xyz<V>, spare: Xyz<V>) -> Quaternion<V> {
    // From the halfway direction, which keeps its precision when the two are nearly opposite.
    let (half, one) = (from + to, V::splat(1.0));
    let (w, lengths) = (half.dot(half) * V::splat(0.5), from.dot(from).min(to.dot(to)));
    let axis = spare.square_to(from).if_below(w, V::splat(1e-10), from.cross(half));
    let Xyz(x, y, z) = Xyz::splat([0.0; 3]).if_below(lengths, V::splat(0.5), axis);
    normalise([x, y, z, lengths.if_below(V::splat(0.5), one, w)])
}

/// The axis of a turn whose w is not negative, and half of its angle.
#[inline(always)]
pub(super) fn axis_and_half_angle<V: Lanes>([x, y, z, w]: Quaternion<V>) -> (Xyz<V>, V) {
    let (sine, one) = (Xyz(x, y, z).length(), V::splat(1.0));
    // Two halvings bring the tangent below that of 22.5°, where a short series is exact to a float.
    let tangent = sine / (one + w);
    let tangent = tangent / (one + tangent.mul_add(tangent, one).sqrt());
    let series = [-1.0 / 15.0, 1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0, 1.0];
    (Xyz(x, y, z) * (one / sine), polynomial(tangent * tangent, series) * tangent * V::splat(4.0))
}

/// The turn about an axis of unit length, by twice an angle of up to 90°.
#[inline(always)]
pub(super) fn about<V: Lanes>(axis: Xyz<V>, half_angle: V) -> Quaternion<V> {
    const SINE: [f32; 6] = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COSINE: [f32; 6] = [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let square = half_angle * half_angle;
    let Xyz(x, y, z) = axis * (polynomial(square, SINE) * half_angle);
    [x, y, z, polynomial(square, COSINE)]
}

/// The highest power's factor comes first.
#[inline(always)]
fn polynomial<V: Lanes, const N: usize>(x: V, factors: [f32; N]) -> V {
    let mut sum = V::splat(factors[0]);
    for &factor in &factors[1..] {
        sum = sum.mul_add(x, V::splat(factor));
    }
    sum
}

/// A matrix as a rotation, a translation and a scale, without any shear. The scale has the signs of `like`, but for its
/// x if the matrix mirrors and `like` does not, or the reverse.
#[inline(always)]
pub(super) fn decompose<V: Lanes>(matrix: &Affine<V>, like: Xyz<V>) -> Transform<V> {
    let (x, y, z) = (Xyz::column(matrix, 0), Xyz::column(matrix, 1), Xyz::column(matrix, 2));
    let (sy, sz) = (y.length().negate_where(like.1), z.length().negate_where(like.2));
    let sx = x.length().negate_where(determinant(matrix).negate_where(like.1).negate_where(like.2));
    let (zero, one) = (V::splat(0.0), V::splat(1.0));
    let (x, y, z) = (x * (one / sx), y * (one / sy), z * (one / sz));
    // Each of these is the quaternion times one of its own components, so the largest of those is the one to take.
    let (xy, xz, yz, wx, wy, wz) = (x.1 + y.0, x.2 + z.0, y.2 + z.1, y.2 - z.1, z.0 - x.2, x.1 - y.0);
    let (by_x, by_y) = ([one + x.0 - y.1 - z.2, xy, xz, wx], [xy, one - x.0 + y.1 - z.2, yz, wy]);
    let (by_z, by_w) = ([xz, yz, one - x.0 - y.1 + z.2, wz], [wx, wy, wz, one + x.0 + y.1 + z.2]);
    let mut rotation = by_w;
    for at in 0..4 {
        let (first, second) = (y.1.if_below(x.0, by_x[at], by_y[at]), (x.0 + y.1).if_below(zero, by_z[at], by_w[at]));
        rotation[at] = z.2.if_below(zero, first, second);
    }
    let [qx, qy, qz, qw] = normalise(rotation);
    [qx, qy, qz, qw, matrix[3], matrix[7], matrix[11], sx, sy, sz]
}
