//! What goes into a frame and what comes out: visible actors and draw records.

use super::Appearance;
use crate::Precision;
use crate::core::bank::{Tag, optional};
use crate::{ActorId, Bank, MeshId, ModelId, Transform};
use std::ops::Range;

/// An actor to draw, and where the game has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Visible {
    pub(super) world: Transform,
    pub(super) actor: ActorId,
    pub(crate) significance: f32,
    pub(super) tier: u8,
    pub(crate) is_hooked: bool,
}

impl Visible {
    /// `world` takes the actor's own space to the game's. An attached actor is drawn on its host instead. If its
    /// [carrier](crate::Span::carrier) is not in the list, `world` is taken to be that one's.
    pub fn new(actor: ActorId, world: impl Into<Transform>) -> Self {
        Self { actor, world: world.into(), significance: 1.0, tier: 0, is_hooked: false }
    }

    /// Puts it in one of the frame's tiers, counted from 0. Otherwise it is in the first.
    #[must_use]
    pub fn in_tier(self, tier: u8) -> Self {
        Self { tier, ..self }
    }

    /// Tells [`Span::choose_tiers`](crate::Span::choose_tiers) how much it matters, such as its area on the screen. Only
    /// the ratios count, and otherwise it is 1.
    #[must_use]
    pub fn significance(self, significance: f32) -> Self {
        Self { significance, ..self }
    }

    /// Has the hook of [`Span::plan_with`](crate::Span::plan_with) run on its poses.
    #[must_use]
    pub fn hooked(self) -> Self {
        Self { is_hooked: true, ..self }
    }

    /// Who it is.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// From the actor's own space to the game's.
    pub fn world(&self) -> &Transform {
        &self.world
    }

    /// The tier that it is in.
    pub fn tier(&self) -> u8 {
        self.tier
    }
}

/// One model to draw. A vertex goes to `world × Σ weight × palette[joint] × vertex`, or for a rigid mesh to
/// `world × vertex`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
pub struct Draw {
    pub(super) world: Transform,
    pub(super) choices: u64,
    pub(super) definition: u32,
    pub(super) mesh: u32,
    pub(super) actor: ActorId,
    pub(super) tag: Tag,
    pub(super) prop: u32,
    /// In cache lines.
    pub(super) palette: u32,
    pub(super) joints: u16,
    pub(super) model: u16,
    pub(super) precision: Precision,
}

impl Draw {
    /// The actor that was spawned, also for its rider or prop.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// Which of the actor's models, as [`Span::models`](crate::Span::models) counts them.
    pub fn model(&self) -> u16 {
        self.model
    }

    /// None for a decal, an emitter, or a hidden mesh that something sits on.
    pub fn mesh(&self) -> Option<MeshId> {
        optional(self.tag, self.mesh, MeshId::new)
    }

    /// From the model's space to the game's.
    pub fn world(&self) -> &Transform {
        &self.world
    }

    /// Where its palette lies among the numbers of the output: twelve for each joint of the mesh, from a multiple of 64 bytes.
    /// None for a rigid mesh. Models with the same pose and skin may have the same palette, even if their actors differ.
    pub fn palette(&self) -> Option<Range<usize>> {
        let start = self.palette as usize * self.precision.per_line();
        (self.joints > 0).then(|| start..start + usize::from(self.joints) * 12)
    }

    /// Which material and textures it has. None for a plain actor's mesh, whose material is its source file's.
    pub fn appearance(&self) -> Option<Appearance> {
        optional(self.tag, self.definition, ModelId::new).map(|model| Appearance { model, choices: self.choices })
    }

    /// The least and the most by which the game may raise this prop to follow the ground, if it is to follow it.
    pub fn height_limits(&self, bank: &Bank) -> Option<[f32; 2]> {
        let prop = bank.tables().props.get(self.prop as usize).filter(|_| bank.tag() == self.tag);
        prop.map(|prop| prop.height_limits).filter(|limits| *limits != [0.0; 2])
    }
}
