//! One joint, to the same bits on every CPU.

use super::geometry::{Xyz, decompose};
use super::layers::{Sample, Sources};
use super::matrix::{local_matrix, product};
use throng_formats::bank::{CHANNELS, IDENTITY, Matrix, NO_PARENT};

/// A joint's matrix in model space, for lockstep queries. It samples only the joint and its ancestors.
///
/// # Panics
/// If the joint, or a sample's clip, frame or mask, is not the rig's.
pub(crate) fn exact_joint(sources: Sources, samples: &[Sample], joint: u32) -> Matrix {
    let t = sources.bank.tables();
    let joints = t.rigs[sources.rig as usize].joints.of(t.joints);
    for sample in samples {
        sources.clip(sample.clip);
    }
    let (mut joint, mut matrix) = (&joints[joint as usize], IDENTITY);
    // Multiplying from the joint upwards needs no list of its ancestors.
    loop {
        let slot = usize::from(joint.slot);
        matrix = product(&local_matrix(sources.blend(samples, slot, &sources.rest(slot))), &matrix);
        if joint.parent == NO_PARENT {
            return matrix;
        }
        joint = &joints[usize::from(joint.parent)];
    }
}

/// From a slot's joint to its parent, at rest.
pub(super) fn rest_matrix(sources: &Sources, slot: usize) -> Matrix {
    local_matrix(sources.rest(slot))
}

/// A matrix as a rotation, a translation and a scale. Any shear is lost, and a mirror is in the scale's x.
pub(crate) fn into_parts(matrix: &Matrix) -> [f32; CHANNELS] {
    decompose(matrix, Xyz(1.0, 1.0, 1.0))
}

pub(crate) fn from_parts(parts: [f32; CHANNELS]) -> Matrix {
    local_matrix(parts)
}
