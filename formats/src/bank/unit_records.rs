//! The records of units: what entity templates and actor XML say, as tables for each group of variants.

use super::records::Run;
use bytemuck::{Pod, Zeroable};

/// In [`Variant::mesh`]: the variant names a mesh that could not be read, so its model is left out.
pub const MISSING: u32 = u32::MAX - 1;
/// The deepest chain of props, counting the root.
pub const MAX_PROP_DEPTH: usize = 16;
/// The most models in one unit.
pub const MAX_MODELS: usize = 4096;

/// An entity template.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Unit {
    /// Into `names`.
    pub name: u32,
    /// Of `indices`, into `models`: the root model of each phenotype; at least one.
    pub models: Run,
    /// Distance in a second, or 0 if it does not move.
    pub walk_speed: f32,
    /// Distance in a second.
    pub run_speed: f32,
    /// Of `attacks`.
    pub attacks: Run,
    /// Of `pairs`: a state and its sound group, with any placeholders left in.
    pub sounds: Run,
}

/// What drives a unit in place of its states, unless its spawn says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct UnitDriver {
    /// Into `names`: the unit's.
    pub unit: u32,
    /// Into the trees, or `NONE` if it is a graph.
    pub tree: u32,
    /// Into the graphs, or `NONE` if it is a tree.
    pub graph: u32,
}

/// One of a template's attacks, or its healing.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Attack {
    /// Into `names`: the state, such as `attack_melee` or `heal`.
    pub state: u32,
    /// From one hit to the next.
    pub repeat_us: u32,
    /// From the start to the first hit.
    pub prepare_us: u32,
    /// Into `models`: the template's own missile, or `NONE`.
    pub projectile: u32,
    /// How far above the unit a missile starts when there is no ammunition to start from.
    pub launch_height: f32,
}

/// Two names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    /// Into `names`.
    pub key: u32,
    /// Into `names`.
    pub value: u32,
}

/// One actor file: a model is made of one variant from each of its groups.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Model {
    /// Into `names`: the path as templates and props spell it.
    pub name: u32,
    /// Into `names`, or `NONE`.
    pub material: u32,
    /// Of `groups`, each of which is a run of `variants` that is not empty. Their [`choice_bits`] sum to 64 at most.
    pub groups: Run,
}

/// The bits that hold a choice among the variants of `group`.
#[inline]
pub fn choice_bits(group: Run) -> u32 {
    u32::BITS - group.len.saturating_sub(1).leading_zeros()
}

/// A variant, with the files that it includes merged in.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Variant {
    /// Into `names`; in lower case, and perhaps empty.
    pub name: u32,
    /// Its weight in a random draw.
    pub frequency: u32,
    /// Into `meshes`; `NONE` leaves the choice to other groups; or [`MISSING`].
    pub mesh: u32,
    /// Into `decals`, or `NONE`.
    pub decal: u32,
    /// Into `names`: its particle system's file, or `NONE`.
    pub particles: u32,
    /// `0x00RRGGBB`, or `NONE`.
    pub colour: u32,
    /// Of `pairs`: a sampler and its texture. A later group's texture replaces an earlier one for the same sampler.
    pub textures: Run,
    /// Of `props`, in rising order of [`Prop::rank`] and otherwise in file order.
    pub props: Run,
    /// Of `animations`, in byte order of their names as written and otherwise in file order.
    pub animations: Run,
}

/// A texture laid on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Decal {
    /// Along X and along Z.
    pub size: [f32; 2],
    /// Along X and along Z.
    pub offset: [f32; 2],
    /// About +Y, in radians.
    pub angle: f32,
}

/// A model attached to another.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Prop {
    /// The place of its attachpoint, as written, in the byte order of all the bank's attachpoints. A variant's props
    /// displace earlier groups' props of the same rank.
    pub rank: u32,
    /// Into `names`: the prop point, without any `loaded-`.
    pub point: u32,
    /// Into `models`, or `NONE` for a prop that only displaces.
    pub model: u32,
    /// [`Prop::ORDINARY`] and the like.
    pub kind: u32,
    /// The least and the most by which the game may raise it to follow the ground.
    pub height_limits: [f32; 2],
}

impl Prop {
    /// Always shown.
    pub const ORDINARY: u32 = 0;
    /// `loaded-X`: the last of a model's is its ammunition.
    pub const LOADED: u32 = 1;
    /// `projectile`: names the missile and attaches nothing.
    pub const PROJECTILE: u32 = 2;
}

/// A clip as a model plays it in one state.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Animation {
    /// Into `names`: the state, in lower case.
    pub state: u32,
    /// Into `names`: the state as written. A variant's animations displace earlier groups' that are written alike.
    pub written: u32,
    /// Into `names`: what ties a prop's choice to the root's, or `NONE`.
    pub id: u32,
    /// Into `clips`, or `NONE` for an animation that only displaces.
    pub clip: u32,
    /// Its weight among the animations of the same state.
    pub frequency: u32,
    /// Its rate for a gameplay speed of 1, in per cent; at least 1.
    pub speed: u32,
    /// Of `markers`, in order of phase: its own and its clip's. Animations with the same markers have the same run.
    pub markers: Run,
}
