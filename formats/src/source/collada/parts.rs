//! Takes matrices apart so that the parts change smoothly from key to key, and so that shear is kept.

use crate::source::scene::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// The cosine between two axes that is put down to rounding.
const LEAST_SHEAR: f64 = 1e-3;

/// Any matrix, as `inner` and then `outer`. Without shear, `inner` need not turn.
#[derive(Clone, Copy)]
pub struct Parts {
    pub outer: Transform,
    pub inner: DQuat,
}

impl Parts {
    pub const IDENTITY: Self = Self { outer: Transform::IDENTITY, inner: DQuat::IDENTITY };

    /// Of a matrix without shear. It mirrors the axes that `self` does, as far as it can.
    pub fn next(&self, matrix: &DAffine3) -> Self {
        let with = |signs: DVec3| {
            let parts = Transform::from_matrix(&(*matrix * DAffine3::from_scale(signs)));
            Transform { scale: parts.scale * signs, ..parts }
        };
        let (signs, determinant) = (self.outer.scale.signum(), matrix.matrix3.determinant());
        let outer = if matrix.matrix3 == DMat3::ZERO {
            Transform { translation: matrix.translation, scale: signs * 0.0, ..self.outer }
        } else if determinant * signs.element_product() >= 0.0 {
            with(signs)
        } else {
            let nearness = |parts: &Transform| parts.rotation.dot(self.outer.rotation).abs();
            let [x, y, z] = DVec3::AXES.map(|axis| with(signs * (1.0 - 2.0 * axis)));
            [y, z].into_iter().fold(x, |best, other| if nearness(&other) > nearness(&best) { other } else { best })
        };
        Self { outer, inner: DQuat::IDENTITY }
    }

    /// Of any matrix. Jacobi's method turns the axes of `self` until the matrix keeps them at right angles.
    pub fn next_sheared(&self, matrix: &DAffine3) -> Self {
        let mut axes = self.inner.conjugate();
        for (first, second, about) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().cycle().take(24) {
            let [a, b] = [first, second].map(|axis| matrix.matrix3 * (axes * DVec3::AXES[axis]));
            if a.dot(b).abs() > 1e-12 * a.length() * b.length() {
                let angle = libm::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared())) / 2.0;
                axes = (axes * DQuat::from_axis_angle(DVec3::AXES[about], angle)).normalize();
            }
        }
        Self { inner: axes.conjugate(), ..self.next(&(*matrix * DAffine3::from_quat(axes))) }
    }

    pub fn matrix(&self) -> DAffine3 {
        self.outer.matrix() * DAffine3::from_quat(self.inner)
    }
}

pub fn has_shear(matrix: &DAffine3) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > LEAST_SHEAR)
}

/// The rotation that is nearest to a matrix or, if that mirrors, to its negation.
pub fn nearest_rotation(matrix: DMat3) -> DQuat {
    let proper = if matrix.determinant() < 0.0 { -matrix } else { matrix };
    let parts = Parts::IDENTITY.next_sheared(&DAffine3::from_mat3(proper));
    parts.outer.rotation * parts.inner
}
