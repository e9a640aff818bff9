//! The second stage: from local transforms to matrices in model space, with a pose in each lane.

use super::lanes::Vector;
use super::locals::LocalBatch;
use super::matrix::{Affine, row_product, splat};
use super::scratch::carve;
use crate::pool::{Room, lists};
use throng_formats::bank::{IDENTITY, Joint, Matrix, RowValues};

/// Which matrices a walk keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// Only the latest joint and its ancestors, which stay in the first-level cache. Joints are asked for in order.
    Ancestors,
    /// Every joint, to be asked for in any order.
    All,
}

/// One joint of a walk. Places index the matrices, where place 0 is the identity above the roots.
#[derive(Clone, Copy)]
struct Step {
    slot: u16,
    parent: u16,
    place: u16,
}

/// The memory of [`Hierarchy`], kept from one rig and one frame to the next.
#[derive(Default)]
pub(super) struct WalkScratch {
    ancestors: Vec<Step>,
    all: Vec<Step>,
    matrices: Vec<RowValues>,
    normalisers: Vec<RowValues>,
}

lists!(WalkScratch: ancestors, all, matrices, normalisers);

/// A rig, ready to be walked for one batch after another.
pub(super) struct Hierarchy<'a, V> {
    /// For each [`Keep`].
    steps: [&'a [Step]; 2],
    matrices: &'a mut [Affine<V>],
    normalisers: &'a mut [V],
}

impl<'a, V: Vector> Hierarchy<'a, V> {
    pub fn new(scratch: &'a mut WalkScratch, joints: &[Joint]) -> Self {
        let WalkScratch { ancestors, all, matrices, normalisers } = scratch;
        ancestors.clear();
        all.clear();
        for (place, &Joint { parent, slot, .. }) in (1..).zip(joints) {
            // In depth-first order, a joint's parent is the latest joint one level up.
            let level = ancestors.get(usize::from(parent)).map_or(0, |parent| parent.place);
            ancestors.push(Step { slot, parent: level, place: level + 1 });
            all.push(Step { slot, parent: parent.wrapping_add(1), place });
        }
        let matrices = carve(matrices, joints.len() + 1);
        V::stage(
            #[inline(always)]
            || matrices[0] = splat(&IDENTITY),
        );
        Self { steps: [ancestors, all], matrices, normalisers: carve(normalisers, joints.len()) }
    }

    pub fn walk<'b>(&'b mut self, locals: LocalBatch<'b, V>, keep: Keep) -> Walk<'b, V> {
        let steps = self.steps[keep as usize];
        V::stage(
            #[inline(always)]
            || {
                for (normaliser, step) in self.normalisers.iter_mut().zip(steps) {
                    *normaliser = locals.normaliser(step.slot.into());
                }
            },
        );
        Walk { locals, steps, normalisers: self.normalisers, matrices: self.matrices, done: 0 }
    }
}

/// Computes joints only when they are asked for, so that the arithmetic overlaps the writing of palettes.
pub(super) struct Walk<'a, V> {
    locals: LocalBatch<'a, V>,
    steps: &'a [Step],
    /// For each step. They are made beforehand, because a joint would wait long for its division.
    normalisers: &'a [V],
    matrices: &'a mut [Affine<V>],
    done: usize,
}

impl<V: Vector> Walk<'_, V> {
    #[inline(always)]
    pub fn joint(&mut self, joint: usize) -> &Affine<V> {
        let place = usize::from(self.steps[joint].place);
        while self.done <= joint {
            let step = self.steps[self.done];
            let local = self.locals.matrix(step.slot.into(), self.normalisers[self.done]);
            for row in 0..3 {
                let above = self.matrices[usize::from(step.parent)].as_chunks().0[row];
                self.matrices[usize::from(step.place)].as_chunks_mut().0[row] = row_product(above, &local);
            }
            self.done += 1;
        }
        &self.matrices[place]
    }

    /// A joint of one pose.
    #[inline(always)]
    pub fn joint_in_lane(&mut self, joint: usize, lane: usize) -> Matrix {
        let floats: &[f32] = bytemuck::cast_slice(self.joint(joint));
        std::array::from_fn(|entry| floats[entry * V::N + lane % V::N])
    }
}
