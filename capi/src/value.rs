//! The plain values that the functions share: handles, text, vectors and times.

use crate::*;
use std::ffi::c_char;
use std::time::Duration;
use throng::ultraviolet::Vec3;
use throng::{ActorId, Attack, Bounds, ClipId, GraphId, MaskId, MeshId, ModelId, Name, RigId, RootMotion};
use throng::{Time, Transform, TreeId, UnitId};

/// Something in a bank, or a crowd's mask or driver. It is never 0, and 0 stands for none. It knows its kind and its bank, so a
/// wrong one is refused and never taken for something else.
pub type ThrongHandle = u64;

/// An actor of a crowd. It is never 0, and once the actor is despawned it is refused.
pub type ThrongActor = u64;

/// What a handle stands for.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongKind {
    /// A hierarchy of joints. A model file's rig has the file's name.
    Rig = 1,
    /// Keys for one rig, named `Fox.glb#Walk`, or `Walk` if no other clip is.
    Clip,
    /// Something to draw, skinned or rigid.
    Mesh,
    /// An entity template, such as `units/archer`.
    Unit,
    /// An actor XML file, such as `props/arrow.xml`.
    Model,
    /// An anim tree, named after its file without `.atr`.
    Tree,
    /// An animation graph, named after its file without `.animgraph.json`.
    Graph,
    /// The name of a state, variant, marker, joint, prop point or sound group.
    Name,
    /// A kind of actor that uses smart objects.
    ActorClass,
    /// The helpers of one kind of smart object, named by their `className`.
    HelperSet,
    /// From `throng_crowd_add_mask`.
    Mask,
    /// A leaf or group of a tree.
    Node,
    /// A parameter of a graph.
    Parameter,
    /// A state of a graph.
    State,
    /// A clip node of a graph.
    ClipNode,
    /// A lead helper of a smart object.
    Lead,
    /// From `throng_crowd_add_driver`.
    Driver,
    /// How a part of a mesh looks.
    Material,
    /// An image file that a texture shows.
    Image,
}

/// A handle is its bank's tag in the high half, and below that its kind and its index.
const INDEX_BITS: u32 = 27;

/// A value of the runtime's that crosses as one number.
pub(crate) trait Id: Sized {
    fn bits(self) -> u64;

    fn of(bits: u64) -> Result<Self>;

    fn optional(bits: u64) -> Result<Option<Self>> {
        given(bits).map(Self::of).transpose()
    }
}

pub(crate) fn bits(id: Option<impl Id>) -> u64 {
    id.map_or(0, Id::bits)
}

pub(crate) fn is(handle: ThrongHandle, kind: ThrongKind) -> bool {
    handle as u32 >> INDEX_BITS == kind as u32
}

pub(crate) fn join(kind: ThrongKind, [tag, index]: [u32; 2]) -> ThrongHandle {
    assert!(index >> INDEX_BITS == 0, "a bank has too many things of one kind");
    u64::from(tag) << 32 | u64::from((kind as u32) << INDEX_BITS | index)
}

pub(crate) fn split<H>(kind: ThrongKind, what: &str, handle: u64, make: fn([u32; 2]) -> Option<H>) -> Result<H> {
    let made = make([(handle >> 32) as u32, handle as u32 % (1 << INDEX_BITS)]).filter(|_| is(handle, kind));
    made.map_or_else(|| refuse(THRONG_FOREIGN_HANDLE, format_args!("the handle {handle:#x} is not {what}")), Ok)
}

macro_rules! ids {
    ($($id:ty, $kind:ident, $what:literal;)*) => {$(
        impl Id for $id {
            fn bits(self) -> u64 {
                join(ThrongKind::$kind, self.to_parts())
            }

            fn of(bits: u64) -> Result<Self> {
                split(ThrongKind::$kind, $what, bits, Self::from_parts)
            }
        }
    )*};
}

ids! {
    RigId, Rig, "a rig";
    ClipId, Clip, "a clip";
    MeshId, Mesh, "a mesh";
    throng::MaterialId, Material, "a material";
    throng::ImageId, Image, "an image";
    UnitId, Unit, "a unit";
    ModelId, Model, "a model";
    TreeId, Tree, "a tree";
    GraphId, Graph, "a graph";
    Name, Name, "a name";
    MaskId, Mask, "a mask";
    throng::graph::ParameterId, Parameter, "a parameter";
    throng::graph::StateId, State, "a graph's state";
    throng::graph::ClipNodeId, ClipNode, "a graph's clip node";
    throng::smart_object::ClassId, ActorClass, "an actor class";
    throng::smart_object::HelperSetId, HelperSet, "a helper set";
    throng::smart_object::LeadId, Lead, "a lead helper";
}

impl Id for throng::tree::NodeId {
    fn bits(self) -> u64 {
        join(ThrongKind::Node, [(self.to_bits() >> 16) as u32, self.index() as u32])
    }

    fn of(bits: u64) -> Result<Self> {
        split(ThrongKind::Node, "a tree's node", bits, |[tree, place]| {
            (place >> 16 == 0).then(|| Self::from_bits(u64::from(tree) << 16 | u64::from(place)))
        })
    }
}

impl Id for ActorId {
    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn of(bits: u64) -> Result<Self> {
        Self::from_bits(bits).map_or_else(|| refuse(THRONG_STALE_ACTOR, format_args!("{bits:#x} is no actor")), Ok)
    }
}

/// None for the zero of a field that was left out.
pub(crate) fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

pub(crate) fn us(micros: u64) -> Duration {
    Duration::from_micros(micros)
}

pub(crate) fn micros(duration: Duration) -> u64 {
    duration.as_micros() as u64
}

pub(crate) fn instant(micros: u64) -> Time {
    Time::from_micros(micros)
}

/// UTF-8 that does not end in a NUL. Text from a bank lasts until its `ThrongBank` is destroyed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongText {
    /// A program may give null if the size is 0. Throng never does.
    pub data: *const c_char,
    /// In bytes.
    pub size: usize,
}

impl ThrongText {
    pub(crate) unsafe fn get<'a>(self) -> Result<&'a str> {
        let text = str::from_utf8(items(self.data.cast(), self.size)?);
        text.or_else(|error| refuse(THRONG_BAD_ARGUMENT, format_args!("the text is not UTF-8: {error}")))
    }
}

impl From<&str> for ThrongText {
    fn from(text: &str) -> Self {
        // An empty `str` may point nowhere, which C does not allow even for a copy of no bytes.
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, size: text.len() }
    }
}

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVector {
    /// Along X.
    pub x: f32,
    /// Along Y.
    pub y: f32,
    /// Along Z.
    pub z: f32,
}

impl From<ThrongVector> for Vec3 {
    fn from(ThrongVector { x, y, z }: ThrongVector) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for ThrongVector {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

/// An affine transform as a row-major 3x4 matrix, which is also the layout of each matrix in a palette.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTransform {
    /// Three rows of four numbers, with the translation last in each.
    pub rows: [f32; 12],
}

impl From<ThrongTransform> for Transform {
    fn from(transform: ThrongTransform) -> Self {
        Self::from_array(transform.rows)
    }
}

impl From<Transform> for ThrongTransform {
    fn from(transform: Transform) -> Self {
        Self { rows: transform.to_array() }
    }
}

/// An axis-aligned box.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBounds {
    /// The lowest corner.
    pub min: ThrongVector,
    /// The highest corner.
    pub max: ThrongVector,
}

impl From<Bounds> for ThrongBounds {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min().into(), max: bounds.max().into() }
    }
}

/// How clips move an actor between two times.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRootMotion {
    /// In the actor's own space at the first.
    pub translation: ThrongVector,
    /// In radians about the bank's up axis, and not wrapped.
    pub turn: f32,
}

impl From<RootMotion> for ThrongRootMotion {
    fn from(motion: RootMotion) -> Self {
        Self { translation: motion.translation().into(), turn: motion.turn() }
    }
}

/// The game's hits: one at `first_hit_us + k * repeat_us` after the command, for every k from 0 on.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAttack {
    /// From 1 ms to an hour.
    pub repeat_us: u64,
    /// From 0 to an hour.
    pub first_hit_us: u64,
}

impl ThrongAttack {
    pub(crate) fn get(self) -> Attack {
        Attack::every(us(self.repeat_us)).first_hit_in(us(self.first_hit_us))
    }

    /// None if it was left out of some options.
    pub(crate) fn optional(self) -> Option<Attack> {
        given(self.repeat_us | self.first_hit_us).map(|_| self.get())
    }
}
