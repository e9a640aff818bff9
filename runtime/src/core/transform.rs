//! Affine transforms and boxes. All of it is plain IEEE arithmetic in a fixed order, so it is safe for lockstep.

use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{self, IDENTITY, Matrix};
use ultraviolet::{Isometry3, Mat4, Similarity3, Vec3, Vec4};
use wide::f32x4;

/// An affine transform as a row-major 3×4 matrix, which is also the layout of each matrix in a palette.
///
/// It converts to and from ultraviolet's types, and through `mint` glam's and nalgebra's.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Transform(pub(crate) Matrix);

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(IDENTITY);

    /// From three rows of four numbers, with the translation last in each.
    pub const fn from_array(rows: [f32; 12]) -> Self {
        Self(rows)
    }

    /// A move without a turn.
    pub fn from_translation(translation: impl Into<Vec3>) -> Self {
        let Vec3 { x, y, z } = translation.into();
        Self([1., 0., 0., x, 0., 1., 0., y, 0., 0., 1., z])
    }

    /// Three rows of four numbers, with the translation last in each.
    pub const fn to_array(self) -> [f32; 12] {
        self.0
    }

    /// Where the origin goes.
    pub fn translation(&self) -> Vec3 {
        Vec3::new(self.0[3], self.0[7], self.0[11])
    }

    /// Where a point goes.
    pub fn transform_point(&self, point: impl Into<Vec3>) -> Vec3 {
        (*self * Self::from_translation(point)).translation()
    }

    /// Where a direction goes: it is turned and scaled, but not moved.
    #[inline]
    pub fn transform_vector(&self, vector: impl Into<Vec3>) -> Vec3 {
        let Vec3 { x, y, z } = vector.into();
        Vec3::from([0, 4, 8].map(|row| self.0[row] * x + self.0[row + 1] * y + self.0[row + 2] * z))
    }

    /// The transform that undoes it, unless it flattens space.
    pub fn inverse(&self) -> Option<Self> {
        let [x, y, z] = [0, 1, 2].map(|column| Vec3::new(self.0[column], self.0[4 + column], self.0[8 + column]));
        let rows = [y.cross(z), z.cross(x), x.cross(y)].map(|row| row / x.dot(y.cross(z)));
        let inverse = Self(bytemuck::cast(rows.map(|row| [row.x, row.y, row.z, -row.dot(self.translation())])));
        inverse.is_finite().then_some(inverse)
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> Rows {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    pub(crate) fn from_rows(rows: Rows) -> Self {
        bytemuck::cast(rows)
    }

    /// The most by which it stretches one of the axes.
    #[inline]
    pub(crate) fn largest_scale(&self) -> f32 {
        let [x, y, z] = self.rows();
        let [a, b, c, _] = (x * x + y * y + z * z).to_array();
        a.max(b).max(c).sqrt()
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        let [a, b, c] = self.rows();
        (a.is_finite() & b.is_finite() & c.is_finite()).all()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` applies `b` first.
impl std::ops::Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        Self::from_rows(product(self.rows(), first.rows()))
    }
}

/// A transform in three registers.
pub(crate) type Rows = [f32x4; 3];

/// Many prop points lie right on their joints, and finding that out costs far less than a product.
#[inline(always)]
pub(crate) fn is_identity(matrix: &Matrix) -> bool {
    matrix.iter().zip(IDENTITY).fold(true, |all, (&own, other)| all & (own == other))
}

/// The transform `first` and then `second`.
#[inline(always)]
pub(crate) fn product(second: Rows, [x, y, z]: Rows) -> Rows {
    let last: f32x4 = bytemuck::cast([0, 0, 0, u32::MAX]);
    let row = |row: f32x4| {
        let [a, b, c, _] = row.to_array();
        x * a + y * b + (z * c + (row & last))
    };
    [row(second[0]), row(second[1]), row(second[2])]
}

/// Leaves out the last row.
impl From<Mat4> for Transform {
    fn from(matrix: Mat4) -> Self {
        Self(std::array::from_fn(|at| matrix.cols[at % 4][at / 4]))
    }
}

impl From<Transform> for Mat4 {
    fn from(Transform(m): Transform) -> Self {
        Self::from(
            [0, 1, 2, 3]
                .map(|at| Vec4::new(m[at], m[4 + at], m[8 + at], if at == 3 { 1. } else { 0. }))
                .map(<[f32; 4]>::from),
        )
    }
}

impl From<Isometry3> for Transform {
    fn from(isometry: Isometry3) -> Self {
        isometry.into_homogeneous_matrix().into()
    }
}

impl From<Similarity3> for Transform {
    fn from(similarity: Similarity3) -> Self {
        similarity.into_homogeneous_matrix().into()
    }
}

/// Leaves out the last row.
impl From<mint::ColumnMatrix4<f32>> for Transform {
    fn from(matrix: mint::ColumnMatrix4<f32>) -> Self {
        Mat4::from(matrix).into()
    }
}

impl From<Transform> for mint::ColumnMatrix4<f32> {
    fn from(transform: Transform) -> Self {
        Mat4::from(transform).into()
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    pub(crate) const ORIGIN: Self = Self { min: Vec3::new(0., 0., 0.), max: Vec3::new(0., 0., 0.) };

    pub(crate) fn from_record(record: &bank::Bounds) -> Self {
        Self { min: record.min.into(), max: record.max.into() }
    }

    /// The lowest corner.
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The highest corner.
    pub fn max(&self) -> Vec3 {
        self.max
    }

    /// The smallest box around this one after `transform`, such as an actor's world transform.
    pub fn transformed(&self, transform: &Transform) -> Self {
        let (centre, half) = (transform.transform_point((self.min + self.max) * 0.5), (self.max - self.min) * 0.5);
        let m = transform.0.map(f32::abs);
        let half = Vec3::from([0, 4, 8].map(|row| m[row] * half.x + m[row + 1] * half.y + m[row + 2] * half.z));
        Self { min: centre - half, max: centre + half }
    }

    /// The smallest box around this one after any transform whose columns lie within `columns`.
    #[inline]
    pub(crate) fn swept(&self, [x, y, z, origin]: &[bank::Bounds; 4]) -> Self {
        let wide = |[x, y, z]: [f32; 3]| f32x4::from([x, y, z, 0.0]);
        let (mut min, mut max) = (wide(origin.min), wide(origin.max));
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            let (least, most) = (wide(column.min), wide(column.max));
            let (near, far) = (f32x4::splat(self.min[axis]), f32x4::splat(self.max[axis]));
            let [a, b, c, d] = [least * near, least * far, most * near, most * far];
            min += a.fast_min(b).fast_min(c.fast_min(d));
            max += a.fast_max(b).fast_max(c.fast_max(d));
        }
        let [min, max] = [min, max].map(|corner| corner.to_array()).map(|[x, y, z, _]| Vec3::new(x, y, z));
        Self { min, max }
    }

    pub(crate) fn to_array(self) -> [f32; 6] {
        bytemuck::cast([*self.min.as_array(), *self.max.as_array()])
    }

    pub(crate) fn from_array([a, b, c, x, y, z]: [f32; 6]) -> Self {
        Self { min: Vec3::new(a, b, c), max: Vec3::new(x, y, z) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min_by_component(other.min), max: self.max.max_by_component(other.max) }
    }

    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - Vec3::broadcast(margin), max: self.max + Vec3::broadcast(margin) }
    }

    /// The distance from the origin to the farthest corner.
    pub(crate) fn radius(&self) -> f32 {
        let Vec3 { x, y, z } = self.min.abs().max_by_component(self.max.abs());
        (x * x + y * y + z * z).sqrt()
    }
}
