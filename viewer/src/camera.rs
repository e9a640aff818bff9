//! The orbit camera.

use eframe::egui::{Pos2, Rect, Vec2, vec2};
use glam::{Mat4, Quat, Vec3, Vec4};
use throng::Transform;

const FIELD_OF_VIEW: f32 = 0.55;
/// How much of the view's width or height is filled by what is framed.
const FILLED: f32 = 0.88;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// In radians about +Y. At 0 it looks at the face of an actor that faces +Z.
    pub yaw: f32,
    /// In radians above the horizon.
    pub pitch: f32,
}

pub fn matrix(transform: &Transform) -> Mat4 {
    let rows = transform.to_array();
    let [x, y, z] = [0, 4, 8].map(|at| Vec4::from_slice(&rows[at..]));
    Mat4::from_cols(x, y, z, Vec4::W).transpose()
}

pub fn transform(matrix: &Mat4) -> Transform {
    let rows = matrix.transpose().to_cols_array();
    Transform::from_array(std::array::from_fn(|at| rows[at]))
}

/// The box around some points.
pub fn extent(points: &[Vec3]) -> [Vec3; 2] {
    let boxes = points.iter().map(|&point| [point; 2]);
    boxes.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]).unwrap_or([Vec3::NEG_ONE, Vec3::ONE])
}

impl Camera {
    pub const USUAL: Self = Self { target: Vec3::Y, distance: 5.0, yaw: -0.65, pitch: 0.25 };

    /// Comes as near as it can with some points, and a margin around them, in view.
    pub fn frame(&mut self, points: &[Vec3], view: Rect) {
        let [low, high] = extent(points);
        self.target = low.midpoint(high);
        let (to_camera, up) = (self.rotation().inverse(), FILLED * (FIELD_OF_VIEW / 2.0).tan());
        let across = up * view.width().max(1.0) / view.height().max(1.0);
        let seen = points.iter().map(|&point| to_camera * (point - self.target));
        let nearest = seen.map(|point| point.z + (point.x.abs() / across).max(point.y.abs() / up));
        self.distance = nearest.fold(low.distance(high).max(1e-3), f32::max);
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    pub fn to_clip(self, view: Rect) -> Mat4 {
        let aspect = view.width().max(1.0) / view.height().max(1.0);
        let projection = Mat4::perspective_rh(FIELD_OF_VIEW, aspect, self.distance * 0.05, self.distance * 100.0);
        projection * Mat4::from_rotation_translation(self.rotation(), self.eye()).inverse()
    }

    /// Where a point is on the screen, unless it is behind the camera.
    pub fn project(to_clip: &Mat4, view: Rect, point: Vec3) -> Option<Pos2> {
        let clip = *to_clip * point.extend(1.0);
        (clip.z > 0.0 && clip.is_finite()).then(|| view.center() + vec2(clip.x, -clip.y) / clip.w * view.size() / 2.0)
    }

    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * 0.008;
        self.pitch = (self.pitch + drag.y * 0.008).clamp(-1.55, 1.55);
    }

    pub fn pan(&mut self, drag: Vec2, view: Rect) {
        let scale = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan() / view.height().max(1.0);
        self.target += self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * scale;
    }

    pub fn zoom(&mut self, scroll: f32) {
        self.distance = (self.distance * (-scroll * 0.003).exp()).clamp(1e-3, 1e6);
    }
}
