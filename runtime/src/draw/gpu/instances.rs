//! What a frame of a GPU crowd holds.

use crate::Appearance;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::NONE;

/// One model to draw, as the shaders' `ThrongInstance`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Instance {
    /// Two clips, each under 12 bits of the skin, low bits first; or `NONE` for a rigid model. Then for each clip a phase in
    /// the top 24 bits, over one byte of the second clip's share, low byte first.
    pub(super) pose: [u32; 4],
    pub(super) actor: u32,
    pub(super) mesh: u32,
    /// Where its offset from its parent lies in the table, or `NONE`.
    pub(super) point: u32,
    /// In the low half, how many instances back its parent is; 0 for a root. In the high half, the joint of the
    /// parent's rig that it sits on, or all ones.
    pub(super) seat: u32,
}

impl Instance {
    /// Its actor's place in the list that was prepared.
    pub fn actor(&self) -> usize {
        self.actor as usize
    }

    /// Its mesh's [`index`](crate::MeshId::index); none for a decal or an emitter.
    pub fn mesh(&self) -> Option<usize> {
        (self.mesh != NONE).then_some(self.mesh as usize)
    }
}

/// The output of [`Span::prepare_instances`](crate::Span::prepare_instances), which reads as a slice of [`Instance`].
/// Keep it and use it again, and a steady frame allocates nothing.
#[derive(Debug, Default)]
pub struct Instances {
    pub(super) list: Vec<Instance>,
    pub(super) appearances: Vec<(usize, Appearance)>,
    pub(super) left_out: Vec<usize>,
    /// For each model of the actor in hand, its instance, counted from the actor's first.
    pub(super) placed: Vec<u16>,
}

impl Instances {
    /// No instances.
    pub fn new() -> Self {
        Self::default()
    }

    /// What to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.list)
    }

    /// The material and textures of each instance that is a unit's, after its place, in order.
    pub fn appearances(&self) -> &[(usize, Appearance)] {
        &self.appearances
    }

    /// The places of the actors that instances cannot show, in order. They have no instances, so draw them with
    /// [`Span::plan`](crate::Span::plan).
    pub fn left_out(&self) -> &[usize] {
        &self.left_out
    }
}

impl std::ops::Deref for Instances {
    type Target = [Instance];

    fn deref(&self) -> &[Instance] {
        &self.list
    }
}
