//! The game's own code on local poses.

use super::subject::Posing;
use crate::pose::correction::JointId;
use crate::pose::kernel::Output;
use crate::{ActorId, Backend, RigId, Span};
use bytemuck::{Pod, Zeroable};

/// One joint's transform from its parent: it is scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct JointTransform {
    /// A quaternion as x, y, z, w. It comes with a length of 1, and need not be left so.
    pub rotation: [f32; 4],
    /// In the bank's units.
    pub translation: [f32; 3],
    /// Along each of the joint's own axes.
    pub scale: [f32; 3],
}

/// One model's pose, blended, aimed and corrected, as the hook of [`Span::plan_with`] gets it to change.
#[derive(Debug)]
pub struct LocalPose<'a> {
    actor: ActorId,
    model: u16,
    rig: RigId,
    joints: &'a mut [JointTransform],
}

impl LocalPose<'_> {
    /// Whose it is.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// Which of the actor's [`Span::models`]. The models that share its pose, such as a body's other meshes, follow it.
    pub fn model(&self) -> u16 {
        self.model
    }

    /// The model's rig.
    pub fn rig(&self) -> RigId {
        self.rig
    }

    /// All the rig's joints, each at its [`JointId::index`].
    pub fn joints(&mut self) -> &mut [JointTransform] {
        self.joints
    }

    /// One joint; none if it is another rig's.
    pub fn joint(&mut self, joint: JointId) -> Option<&mut JointTransform> {
        self.joints.get_mut(joint.index()).filter(|_| joint.rig() == self.rig)
    }
}

/// The game's code, if it has given any.
#[derive(Clone, Copy, Default)]
pub(crate) struct PoseHook<'a>(pub Option<&'a (dyn Fn(&mut LocalPose) + Sync)>);

impl std::fmt::Debug for PoseHook<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "PoseHook" } else { "None" })
    }
}

impl Posing {
    /// Computes all that has been asked of the kernels.
    pub(super) fn run(&mut self, backend: Backend, span: &Span, PoseHook(hook): PoseHook, output: Output) {
        let Self { batches, hooked } = self;
        let lend = hook.map(|hook| {
            |ticket: u32, rig: u32, joints: &mut [[f32; 10]]| {
                let ((actor, model), rig) = (hooked[ticket as usize], RigId::new(span.bank.tag(), rig));
                hook(&mut LocalPose { actor, model, rig, joints: bytemuck::cast_slice_mut(joints) });
            }
        });
        let lend = lend.as_ref().map(|lend| lend as _);
        batches.run(backend, span.bank.data(), &span.masks.rows, span.corrections.shapes.all(), lend, output);
    }

    /// The same when only joints were asked for, and no palette.
    pub(super) fn run_joints(&mut self, backend: Backend, span: &Span, hook: PoseHook) {
        self.batches.drop_joints_below(f32::INFINITY);
        self.run(backend, span, hook, Output::new::<f32>(&mut [], crate::Precision::Single, false));
    }
}
