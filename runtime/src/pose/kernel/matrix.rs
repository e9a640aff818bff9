//! Quaternions and 3×4 matrices, one in each lane.

use super::lanes::Lanes;
use throng_formats::bank::{CHANNELS, Matrix};

/// Rotation x, y, z, w, which need not be of unit length, then translation and scale.
pub(super) type Transform<V> = [V; CHANNELS];
/// Three rows of four.
pub(super) type Affine<V> = [V; 12];

/// Added to a squared length, so that nothing is divided by zero. It is too small to change any real one.
pub(super) const TINY: f32 = 1e-30;

#[inline(always)]
pub(super) fn splat<V: Lanes>(matrix: &Matrix) -> Affine<V> {
    let mut lanes = [V::splat(0.0); 12];
    for (lanes, &value) in lanes.iter_mut().zip(matrix) {
        *lanes = V::splat(value);
    }
    lanes
}

/// Of the quaternions at the start of `a` and `b`.
#[inline(always)]
pub(super) fn dot<V: Lanes>(a: &[V], b: &[V]) -> V {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

/// Never zero.
#[inline(always)]
pub(super) fn squared_length<V: Lanes>([x, y, z, w]: [V; 4]) -> V {
    x.mul_add(x, y.mul_add(y, V::splat(TINY))) + z.mul_add(z, w * w)
}

/// The rotation `b` and then `a`.
#[inline(always)]
pub(super) fn quaternion_product<V: Lanes>([ax, ay, az, aw]: [V; 4], [bx, by, bz, bw]: [V; 4]) -> [V; 4] {
    [
        az.neg_mul_add(by, ay.mul_add(bz, ax.mul_add(bw, aw * bx))),
        ax.neg_mul_add(bz, az.mul_add(bx, ay.mul_add(bw, aw * by))),
        ay.neg_mul_add(bx, ax.mul_add(by, az.mul_add(bw, aw * bz))),
        az.neg_mul_add(bz, ay.neg_mul_add(by, ax.neg_mul_add(bx, aw * bw))),
    ]
}

/// 2 over the squared length. This one division stands in for normalising the quaternion.
#[inline(always)]
pub(super) fn normaliser<V: Lanes>(rotation: [V; 4]) -> V {
    V::splat(2.0) / squared_length(rotation)
}

/// Rotates, then translates. `factor` is the rotation's [`normaliser`].
#[inline(always)]
pub(super) fn rigid<V: Lanes>([x, y, z, w]: [V; 4], factor: V, [tx, ty, tz]: [V; 3]) -> Affine<V> {
    let one = V::splat(1.0);
    let (x2, y2, z2) = (x * factor, y * factor, z * factor);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    let (less_xx, less_zz) = (x.neg_mul_add(x2, one), z.neg_mul_add(z2, one));
    // Subtracting from −0 is exactly a negation, which the compiler folds into the multiply-add.
    let zero = V::splat(-0.0);
    let rows = [
        [y.neg_mul_add(y2, less_zz), x.mul_add(y2, zero - wz), x.mul_add(z2, wy), tx],
        [x.mul_add(y2, wz), x.neg_mul_add(x2, less_zz), y.mul_add(z2, zero - wx), ty],
        [x.mul_add(z2, zero - wy), y.mul_add(z2, wx), y.neg_mul_add(y2, less_xx), tz],
    ];
    bytemuck::cast(rows)
}

/// Puts a scale before the matrix.
#[inline(always)]
pub(super) fn scaled<V: Lanes>(mut matrix: Affine<V>, scale: [V; 3]) -> Affine<V> {
    for row in [0, 4, 8] {
        for column in 0..3 {
            matrix[row + column] = matrix[row + column] * scale[column];
        }
    }
    matrix
}

#[inline(always)]
pub(super) fn local_matrix<V: Lanes>([x, y, z, w, tx, ty, tz, sx, sy, sz]: Transform<V>) -> Affine<V> {
    scaled(rigid([x, y, z, w], normaliser([x, y, z, w]), [tx, ty, tz]), [sx, sy, sz])
}

/// The transform `b` and then `a`.
#[inline(always)]
pub(super) fn product<V: Lanes>(a: &Affine<V>, b: &Affine<V>) -> Affine<V> {
    let mut result = *a;
    // Column by column needs fewer registers than row by row, which counts where there are only 16.
    for column in 0..4 {
        let [x, y, z] = [b[column], b[4 + column], b[8 + column]];
        for row in [0, 4, 8] {
            let first = if column == 3 { a[row].mul_add(x, a[row + 3]) } else { a[row] * x };
            result[row + column] = a[row + 2].mul_add(z, a[row + 1].mul_add(y, first));
        }
    }
    result
}
