//! The records of animation graphs.
//!
//! An actor's state is a list of 64-bit words: first the graph's fixed words, which hold parameters, eases and counts,
//! and then the root node's. A node's own words are followed by its inputs'.

mod layout;
mod nodes;
mod validate;
mod values;

pub use layout::*;
pub use nodes::*;
pub(super) use validate::validate;
pub use values::*;

use super::Run;
use super::tables::tables;
use bytemuck::{Pod, Zeroable};

tables! {
    GraphTables, GraphTablesBuf;
    /// Animation graphs.
    graphs: Graph = b"GRPH", true;
    /// The parameters of all graphs.
    parameters: Parameter = b"GPAR", true;
    /// The pose nodes of all graphs.
    nodes: Node = b"GNOD", true;
    /// The pose inputs of all nodes.
    inputs: Input = b"GINP", true;
    /// The value pins and numeric settings of all nodes.
    pins: Value = b"GPIN", true;
    /// The steps of all values.
    ops: Op = b"GOPS", true;
    /// The eased values of all graphs.
    eases: Ease = b"GEAS", true;
    /// The states of all machines.
    states: State = b"GSTA", true;
    /// The transitions of all machines.
    transitions: Transition = b"GTRA", true;
    /// Triangles and edges between the inputs of two-dimensional blends. An edge names its second input twice.
    facets: [u8; 3] = b"GFAC", true;
    /// The joints of all limbs.
    limbs: [u32; 3] = b"GLMB", true;
    /// The masks of all layers.
    masks: Mask = b"GMSK", true;
    /// The weights of all masks, from 0 to 1.
    weights: f32 = b"GWGT", true;
}

/// An animation graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Graph {
    /// Into `names`.
    pub name: u32,
    /// Into `rigs`: that of all its clips, or [`NONE`](super::NONE) if it has none.
    pub rig: u32,
    /// Of `parameters`.
    pub parameters: Run,
    /// Of `nodes`, in depth-first order; the first is the root. Records name a node by its place in this run.
    pub nodes: Run,
    /// Of `eases`, each after those that it reads.
    pub eases: Run,
    /// How many of an actor's words come before the root's.
    pub fixed_words: u32,
}

/// What a game sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Parameter {
    /// Into `names`.
    pub name: u32,
    /// [`Parameter::NUMBER`] and the like.
    pub kind: u16,
    /// The first of its fixed words.
    pub word: u16,
    /// What its words start as, low halves first.
    pub start: [u32; 4],
}

impl Parameter {
    /// An `f32` in the low half of a word.
    pub const NUMBER: u16 = 0;
    /// A number that is 0 or 1.
    pub const FLAG: u16 = 1;
    /// A flag that a transition clears.
    pub const TRIGGER: u16 = 2;
    /// A number, with the exact `i32` in the high half.
    pub const INTEGER: u16 = 3;
    /// One more than an index into `names`, or 0.
    pub const ID: u16 = 4;
    /// Three `f32`s and a fourth that is 1.
    pub const VECTOR: u16 = 5;
    /// A vector, or all 0 while it is unset.
    pub const TARGET: u16 = 6;

    /// How many words it takes.
    #[inline]
    pub fn words(&self) -> usize {
        if self.kind >= Self::VECTOR { 2 } else { 1 }
    }
}

/// A state of a machine. Its pose is the machine's input of the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// Into `names`.
    pub name: u32,
    /// Of `transitions`: those out of it, in the order in which they are tried.
    pub transitions: Run,
    /// Open unless it is 0.
    pub enter: Value,
    /// Open unless it is 0.
    pub exit: Value,
    /// Of `indices`: the words of the triggers that `enter` reads.
    pub enter_triggers: Run,
    /// The same for `exit`.
    pub exit_triggers: Run,
}

/// A way into a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Transition {
    /// The fade's length; 0 for a cut.
    pub duration_us: u32,
    /// The target's place among its machine's states.
    pub to: u16,
    /// The fade's curve.
    pub easing: Easing,
    /// [`Transition::MATCH_SOURCE`] and the like.
    pub flags: u8,
}

impl Transition {
    /// The target takes the source's phase.
    pub const MATCH_SOURCE: u8 = 1;
    /// The two keep one pace while they fade.
    pub const KEEP_PACE: u8 = 2;
    /// The fade lasts no longer than the source has left.
    pub const CLAMP_TO_SOURCE: u8 = 4;
    /// It fires although its target is still fading out.
    pub const CAN_INTERRUPT: u8 = 8;
}

/// A weight for each joint of a rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Mask {
    /// Into `rigs`.
    pub rig: u32,
    /// The first of one record of `weights` for each joint.
    pub weights: u32,
}
