//! The second stage: from local transforms to matrices in model space, with a pose in each lane.

use super::lanes::Vector;
use super::locals::LocalBatch;
use super::matrix::{Affine, product, splat};
use super::scratch::carve;
use crate::core::state::memory;
use throng_formats::bank::{IDENTITY, Joint, RowValues};

/// Which matrices a walk keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// Only the latest joint and its ancestors, which stay in the first-level cache. Joints are asked for in order, and each once.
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
    /// Whether its matrix may be read again.
    is_kept: bool,
}

/// The memory of [`Hierarchy`], kept from one rig and one frame to the next.
#[derive(Default)]
pub(super) struct WalkScratch {
    ancestors: Vec<Step>,
    all: Vec<Step>,
    matrices: Vec<RowValues>,
}

memory!(WalkScratch: ancestors, all, matrices);

/// A rig, ready to be walked for one batch after another.
pub(super) struct Hierarchy<'a, V> {
    joints: &'a [Joint],
    /// For each [`Keep`]. A list is empty until a batch needs it.
    steps: [&'a mut Vec<Step>; 2],
    matrices: &'a mut [Affine<V>],
}

impl<'a, V: Vector> Hierarchy<'a, V> {
    pub fn new(scratch: &'a mut WalkScratch, joints: &'a [Joint]) -> Self {
        let WalkScratch { ancestors, all, matrices } = scratch;
        for steps in [&mut *ancestors, &mut *all] {
            steps.clear();
            steps.reserve(joints.len());
        }
        Self { joints, steps: [ancestors, all], matrices: carve(matrices, joints.len() + 1) }
    }

    fn list_steps(&mut self, keep: Keep) {
        let steps = &mut *self.steps[keep as usize];
        for (place, &Joint { parent, slot, .. }) in (1..).zip(self.joints) {
            steps.push(match keep {
                Keep::All => Step { slot, parent: parent.wrapping_add(1), place, is_kept: true },
                Keep::Ancestors => {
                    // In depth-first order, a joint's parent is the latest joint one level up.
                    let level = steps.get(usize::from(parent)).map_or(0, |parent| parent.place);
                    let has_child = self.joints.get(usize::from(place)).is_some_and(|next| next.parent == place - 1);
                    Step { slot, parent: level, place: level + 1, is_kept: has_child }
                }
            });
        }
        V::stage(
            #[inline(always)]
            || self.matrices[0] = splat(&IDENTITY),
        );
    }

    pub fn walk<'b>(&'b mut self, locals: LocalBatch<'b, V>, keep: Keep) -> Walk<'b, V> {
        if self.steps[keep as usize].is_empty() {
            self.list_steps(keep);
        }
        let steps = &self.steps[keep as usize][..];
        let normaliser = V::stage(
            #[inline(always)]
            || locals.normaliser(steps[0].slot.into()),
        );
        Walk { locals, steps, matrices: self.matrices, done: 0, normaliser }
    }
}

/// Computes joints only when they are asked for, so that the arithmetic overlaps the writing of palettes.
pub(super) struct Walk<'a, V> {
    locals: LocalBatch<'a, V>,
    steps: &'a [Step],
    matrices: &'a mut [Affine<V>],
    done: usize,
    /// That of the next joint. It is prepared a step ahead, because its division takes long.
    normaliser: V,
}

impl<V: Vector> Walk<'_, V> {
    #[inline(always)]
    pub fn joint(&mut self, joint: usize) -> Affine<V> {
        let place = usize::from(self.steps[joint].place);
        if joint < self.done {
            return self.matrices[place];
        }
        loop {
            let step = self.steps[self.done];
            let local = self.locals.matrix(step.slot.into(), self.normaliser);
            self.done += 1;
            self.normaliser = self.locals.normaliser(self.steps.get(self.done).unwrap_or(&step).slot.into());
            let matrix = product(&self.matrices[usize::from(step.parent)], &local);
            if step.is_kept {
                self.matrices[usize::from(step.place)] = matrix;
            }
            if joint < self.done {
                return matrix;
            }
        }
    }
}
