//! One joint, to the same bits on every CPU.

use super::geometry::{Xyz, decompose, within};
use super::layers::{Sample, Sources};
use super::matrix::{local_matrix, product, quaternion_product, squared_length};
use throng_formats::bank::{CHANNELS, IDENTITY, Joint, Matrix, NO_PARENT};

/// One model's pose, for lockstep queries. It samples only the joints that are asked for, and their ancestors.
#[derive(Clone, Copy)]
pub(crate) struct ExactModel<'a> {
    sources: Sources<'a>,
    samples: &'a [Sample],
    /// Aimed joints, each with its rotation in model space.
    turns: &'a [(u16, [f32; 4])],
    joints: &'a [Joint],
}

impl<'a> ExactModel<'a> {
    /// # Panics
    /// If a sample's clip is not the rig's.
    pub fn new(sources: Sources<'a>, samples: &'a [Sample], turns: &'a [(u16, [f32; 4])]) -> Self {
        let t = sources.bank.tables();
        for sample in samples {
            sources.clip(sample.clip);
        }
        Self { sources, samples, turns, joints: t.rigs[sources.rig as usize].joints.of(t.joints) }
    }

    /// From a joint's space to its parent's.
    #[inline]
    pub fn local(&self, joint: u16) -> Matrix {
        let Joint { slot, parent, .. } = self.joints[usize::from(joint)];
        let mut parts = self.sources.blend(self.samples, slot.into(), &self.sources.rest(slot.into()));
        for &(_, turn) in self.turns.iter().filter(|&&(aimed, _)| aimed == joint) {
            let above = Self { turns: &[], ..*self }.joint(parent);
            let turned = quaternion_product(turn_within(&above, turn), [parts[0], parts[1], parts[2], parts[3]]);
            parts[..4].copy_from_slice(&turned);
        }
        local_matrix(parts)
    }

    /// From a joint's space to the model's. `NO_PARENT` gives the identity.
    pub fn joint(&self, mut joint: u16) -> Matrix {
        let mut matrix = IDENTITY;
        // Multiplying from the joint upwards needs no list of its ancestors.
        while joint != NO_PARENT {
            matrix = product(&self.local(joint), &matrix);
            joint = self.joints[usize::from(joint)].parent;
        }
        matrix
    }
}

/// A rotation as it is seen from a space that `matrix` leads out of. In one that is flattened, it turns nothing.
pub(crate) fn turn_within(matrix: &Matrix, rotation: [f32; 4]) -> [f32; 4] {
    let own = within(matrix, rotation);
    if (0.5..2.0).contains(&squared_length(own)) { own } else { [0.0, 0.0, 0.0, 1.0] }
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
