//! From the nine properties that place an FBX node to one transform.

use super::property;
use crate::source::scene::Transform;
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use ufbx::RotationOrder;

/// In the order in which [`Placement::transform`] takes their values.
pub const PROPERTIES: [&str; 9] = [
    "Lcl Scaling",
    "Lcl Rotation",
    "PreRotation",
    "PostRotation",
    "Lcl Translation",
    "RotationOffset",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
];
/// Places in [`PROPERTIES`].
pub const SCALING: usize = 0;
pub const ROTATION: usize = 1;
pub const ROTATIONS: std::ops::Range<usize> = 1..4;
pub const OFFSETS: std::ops::Range<usize> = 4..9;
pub const ROTATION_PIVOT: usize = 6;
pub const SCALING_PIVOT: usize = 8;

/// The axes that Euler angles turn about, innermost first.
#[derive(Clone, Copy)]
pub struct Order([usize; 3], EulerRot);

impl Order {
    pub const XYZ: Self = Self([0, 1, 2], EulerRot::XYZEx);

    fn of(node: &ufbx::Node) -> Self {
        match node.rotation_order {
            _ if !node.use_rotation_space => Self::XYZ,
            RotationOrder::Xyz | RotationOrder::Spheric => Self::XYZ,
            RotationOrder::Xzy => Self([0, 2, 1], EulerRot::XZYEx),
            RotationOrder::Yzx => Self([1, 2, 0], EulerRot::YZXEx),
            RotationOrder::Yxz => Self([1, 0, 2], EulerRot::YXZEx),
            RotationOrder::Zxy => Self([2, 0, 1], EulerRot::ZXYEx),
            RotationOrder::Zyx => Self([2, 1, 0], EulerRot::ZYXEx),
        }
    }

    pub fn rotation(self, degrees: DVec3) -> DQuat {
        let turned = self.0.into_iter().filter(|&axis| degrees[axis] != 0.0);
        turned.fold(DQuat::IDENTITY, |inner, axis| {
            DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians()) * inner
        })
    }

    pub fn degrees(self, rotation: DQuat) -> DVec3 {
        let mut degrees = DVec3::ZERO;
        for (axis, radians) in self.0.into_iter().zip(<[f64; 3]>::from(rotation.to_euler(self.1))) {
            degrees[axis] = radians.to_degrees();
        }
        degrees
    }
}

/// How a node is placed when nothing animates it.
pub struct Placement {
    pub values: [DVec3; PROPERTIES.len()],
    pub order: Order,
    /// A file can switch pre- and post-rotation off.
    pre_and_post: bool,
}

impl Placement {
    pub fn of(node: &ufbx::Node) -> Self {
        let values = std::array::from_fn(|at| vector_property(&node.element, PROPERTIES[at], f64::from(at == SCALING)));
        Self { values, order: Order::of(node), pre_and_post: node.use_rotation_space }
    }

    /// The point of the node's own space that its rotation leaves in place. `None` if its scale is too small to tell.
    pub fn pivot(&self) -> Option<DVec3> {
        let [scale, .., rotation_pivot, scale_offset, scale_pivot] = self.values;
        (scale.abs().min_element() > 1e-6).then(|| scale_pivot + (rotation_pivot - scale_offset - scale_pivot) / scale)
    }

    /// The product `T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹`.
    pub fn transform(&self, values: [DVec3; PROPERTIES.len()]) -> Transform {
        let [scale, angles, pre, post, translation, rotation_offset, rotation_pivot, scale_offset, scale_pivot] =
            values;
        let mut rotation = self.order.rotation(angles);
        if self.pre_and_post {
            rotation = Order::XYZ.rotation(pre) * rotation * Order::XYZ.rotation(post).conjugate();
        }
        let unturned = scale_offset + scale_pivot - scale * scale_pivot - rotation_pivot;
        Transform { translation: translation + rotation_offset + rotation_pivot + rotation * unturned, rotation, scale }
    }
}

/// From a mesh's space to its node's. It does not reach the node's children.
pub fn geometric(node: &ufbx::Node) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        vector_property(&node.element, "GeometricScaling", 1.0),
        Order::XYZ.rotation(vector_property(&node.element, "GeometricRotation", 0.0)),
        vector_property(&node.element, "GeometricTranslation", 0.0),
    )
}

pub fn vector_property(element: &ufbx::Element, name: &str, default: f64) -> DVec3 {
    let value = property(element, name).map(|property| property.value_vec4);
    value.map_or(DVec3::splat(default), |value| DVec3::new(value.x, value.y, value.z))
}
