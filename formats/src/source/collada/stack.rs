//! A node's transform elements, which multiply in the order in which they are written.

use super::Read;
use super::document::{label, numbers};
use crate::source::scene::Transform;
use crate::source::xml::Element;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Matrix,
    Translate,
    Rotate,
    Scale,
    LookAt,
    Skew,
}

pub struct Step<'a> {
    pub kind: Kind,
    pub sid: Option<&'a str>,
    /// Of [`Stack::numbers`].
    pub numbers: Range<usize>,
}

#[derive(Default)]
pub struct Stack<'a> {
    pub steps: Vec<Step<'a>>,
    /// Those of all steps, as written. A channel replaces some.
    pub numbers: Vec<f64>,
}

impl<'a> Stack<'a> {
    pub fn read(node: Element<'a>) -> Read<Self> {
        let mut stack = Self::default();
        for element in node.children() {
            let (kind, count) = match element.name() {
                "matrix" => (Kind::Matrix, 16),
                "translate" => (Kind::Translate, 3),
                "rotate" => (Kind::Rotate, 4),
                "scale" => (Kind::Scale, 3),
                "lookat" => (Kind::LookAt, 9),
                "skew" => (Kind::Skew, 7),
                _ => continue,
            };
            let first = stack.numbers.len();
            stack.numbers.extend(exactly(element, count)?);
            stack.steps.push(Step { kind, sid: label(element, "sid"), numbers: first..first + count });
        }
        Ok(stack)
    }

    /// The product of the steps, with these numbers for their own.
    pub fn matrix(&self, numbers: &[f64]) -> DAffine3 {
        self.steps.iter().fold(DAffine3::IDENTITY, |product, step| {
            let own = &numbers[step.numbers.clone()];
            let vector = |first: usize| DVec3::from_slice(&own[first..]);
            product
                * match step.kind {
                    Kind::Matrix => row_major(own),
                    Kind::Translate => DAffine3::from_translation(vector(0)),
                    Kind::Rotate => DAffine3::from_quat(rotation(own)),
                    Kind::Scale => DAffine3::from_scale(vector(0)),
                    Kind::LookAt => look_at(vector(0), vector(3), vector(6)),
                    Kind::Skew => skew(own[0], vector(1), vector(4)),
                }
        })
    }

    /// The parts of `matrix`, if they are just the steps' rotations and scales. Unlike a matrix, those tell which axes
    /// are mirrored, and how a node of scale 0 is turned.
    pub fn as_written(&self, numbers: &[f64], matrix: &DAffine3) -> Option<Transform> {
        let mut parts = Transform { translation: matrix.translation, ..Transform::IDENTITY };
        for step in &self.steps {
            let own = &numbers[step.numbers.clone()];
            match step.kind {
                Kind::Translate => {}
                Kind::Rotate => parts.rotation *= rotation(own),
                Kind::Scale => parts.scale *= DVec3::from_slice(own),
                _ => return None,
            }
        }
        parts.matrix().abs_diff_eq(*matrix, 1e-9 * parts.scale.abs().max_element()).then_some(parts)
    }
}

/// The numbers of an element that must have so many.
pub fn exactly(element: Element, count: usize) -> Read<Vec<f64>> {
    let numbers = numbers(element)?;
    if numbers.len() != count {
        return Err(element.error(format!(
            "<{}> has {} numbers, and must have {count}",
            element.name(),
            numbers.len()
        )));
    }
    Ok(numbers)
}

/// From sixteen numbers, of which the last row is ignored.
pub fn row_major(numbers: &[f64]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_slice(numbers).transpose())
}

/// 3ds Max writes no turn as one about an axis of length 0.
fn rotation(numbers: &[f64]) -> DQuat {
    let axis = DVec3::from_slice(numbers).try_normalize();
    axis.map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, numbers[3].to_radians()))
}

/// Stands at `eye`, with −Z towards `target`.
fn look_at(eye: DVec3, target: DVec3, up: DVec3) -> DAffine3 {
    let z = (eye - target).normalize_or(DVec3::Z);
    let x = up.cross(z).normalize_or(z.any_orthonormal_vector());
    DAffine3::from_cols(x, z.cross(x), z, eye)
}

/// Slides points along `along`, so far that the direction `turned` turns by `degrees`.
fn skew(degrees: f64, turned: DVec3, along: DVec3) -> DAffine3 {
    let along = along.normalize_or_zero();
    let across = turned.reject_from_normalized(along).normalize_or_zero();
    let angle = libm::atan2(turned.dot(along), turned.dot(across));
    let slide = along * (libm::tan(angle + degrees.to_radians()) - libm::tan(angle));
    DAffine3::from_mat3(DMat3::IDENTITY + DMat3::from_cols(slide * across.x, slide * across.y, slide * across.z))
}
