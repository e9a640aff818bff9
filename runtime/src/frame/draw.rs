//! What goes into a frame and what comes out: visible actors, draw records, and the buffer for palettes.

use crate::bank::{Tag, optional};
use crate::unit::chosen_variants;
use crate::{ActorId, Bank, MeshId, ModelId, Result, Transform};
use std::ops::{Deref, DerefMut, Range};
use throng_formats::bank::{BLOCK, NONE, RowValues, Tables, Variant};

/// An actor to draw, and where the game has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Visible {
    pub(super) world: Transform,
    pub(super) actor: ActorId,
}

impl Visible {
    /// `world` takes the actor's own space to the game's.
    pub fn new(actor: ActorId, world: impl Into<Transform>) -> Self {
        Self { actor, world: world.into() }
    }
}

/// One model to draw. A vertex goes to `world × Σ weight × palette[joint] × vertex`, or for a rigid mesh to
/// `world × vertex`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    pub(super) world: Transform,
    pub(super) choices: u64,
    pub(super) actor: ActorId,
    pub(super) tag: Tag,
    pub(super) mesh: u32,
    pub(super) definition: u32,
    pub(super) prop: u32,
    /// In cache lines.
    pub(super) palette: u32,
    pub(super) joints: u16,
    pub(super) model: u16,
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

    /// None for a decal or an emitter.
    pub fn mesh(&self) -> Option<MeshId> {
        optional(self.tag, self.mesh, MeshId::new)
    }

    /// From the model's space to the game's.
    pub fn world(&self) -> &Transform {
        &self.world
    }

    /// Where its palette lies among the floats of the output: twelve for each joint of the mesh, from a multiple of 16.
    /// None for a rigid mesh. Models with the same pose and skin have the same palette.
    pub fn palette(&self) -> Option<Range<usize>> {
        let start = self.palette as usize * BLOCK;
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

/// A model with one variant of each of its groups: a small key under which a renderer can keep its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Appearance {
    model: ModelId,
    choices: u64,
}

impl Appearance {
    /// The actor file.
    pub fn model(&self) -> ModelId {
        self.model
    }
}

/// What actor XML says about the looks of one [`Appearance`].
#[derive(Clone, Copy, Debug)]
pub struct AppearanceInfo<'a> {
    t: &'a Tables<'a>,
    appearance: Appearance,
}

/// A texture laid on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// Along X and along Z.
    pub size: [f32; 2],
    /// Along X and along Z.
    pub offset: [f32; 2],
    /// About +Y, in radians.
    pub angle: f32,
}

impl Bank {
    /// Describes an appearance.
    ///
    /// # Errors
    /// If it comes from another bank.
    pub fn appearance_info(&self, appearance: Appearance) -> Result<AppearanceInfo<'_>> {
        appearance.model.checked(self).map(|_| AppearanceInfo { t: self.tables(), appearance })
    }
}

impl<'a> AppearanceInfo<'a> {
    fn chosen(&self) -> impl Iterator<Item = &'a Variant> + Clone + use<'a> {
        chosen_variants(self.t, self.appearance.model.index, self.appearance.choices)
    }

    fn last(&self, field: fn(&Variant) -> u32) -> Option<u32> {
        self.chosen().map(field).filter(|&value| value != NONE).last()
    }

    /// The name of the variant of each group.
    pub fn variants(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let t = self.t;
        self.chosen().map(|variant| t.name(variant.name))
    }

    /// The material's file.
    pub fn material(&self) -> Option<&'a str> {
        Some(self.t.models[self.appearance.model.index()].material)
            .filter(|&name| name != NONE)
            .map(|name| self.t.name(name))
    }

    /// Each sampler, such as `baseTex`, with its texture's file.
    pub fn textures(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let t = self.t;
        let all = self.chosen().flat_map(|variant| variant.textures.of(t.pairs));
        let unreplaced = all
            .clone()
            .enumerate()
            .filter(move |(place, pair)| all.clone().skip(place + 1).all(|later| later.key != pair.key));
        unreplaced.map(|(_, pair)| (t.name(pair.key), t.name(pair.value)))
    }

    /// The object colour: red, green and blue.
    pub fn colour(&self) -> Option<[u8; 3]> {
        self.last(|variant| variant.colour).map(u32::to_be_bytes).map(|[_, red, green, blue]| [red, green, blue])
    }

    /// Its size and place, if it is a decal.
    pub fn decal(&self) -> Option<Decal> {
        let decal = self.t.decals[self.last(|variant| variant.decal)? as usize];
        Some(Decal { size: decal.size, offset: decal.offset, angle: decal.angle })
    }

    /// Its particle system's file, if it is an emitter.
    pub fn particles(&self) -> Option<&'a str> {
        self.last(|variant| variant.particles).map(|name| self.t.name(name))
    }
}

/// Floats that start on a cache line, for a game that has no upload buffer of its own. Any slice will do for the
/// palettes, but an aligned one is written faster.
#[derive(Clone, Debug, Default)]
pub struct Palettes(Vec<RowValues>);

impl Palettes {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The buffer, grown to at least so many floats.
    pub fn at_least(&mut self, floats: usize) -> &mut [f32] {
        self.0.resize(self.0.len().max(floats.div_ceil(BLOCK)), RowValues::default());
        self
    }

    /// The matrices of a draw's palette; none for a rigid mesh, or if the buffer is too short to be the one evaluated.
    pub fn of(&self, draw: &Draw) -> &[Transform] {
        bytemuck::cast_slice(draw.palette().and_then(|floats| self.get(floats)).unwrap_or_default())
    }
}

impl Deref for Palettes {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Palettes {
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
