//! Pose nodes and their inputs.

use super::values::{Easing, Value};
use crate::bank::Run;
use bytemuck::{Pod, Zeroable};

/// In a field that holds a node: none.
pub const NO_NODE: u16 = u16::MAX;
/// The most pose nodes in a graph.
pub const MAX_NODES: usize = 4096;
/// The most steps from a graph's root to a node.
pub const MAX_DEPTH: usize = 64;

/// Declares [`Kind`], and the way back to it from the number that a bank stores.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $code:literal,)*) => {
        /// What a [`Node`] does, with its pins in order and the meaning of its other fields.
        ///
        /// Code that treats each kind in its own way names them all, so that a new one does not compile until it is handled.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Kind {
            $($(#[$doc])* $kind = $code,)*
        }

        impl Kind {
            /// The kind that [`Node::code`] stands for, if any.
            #[inline]
            pub fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    /// The rest pose, or no difference.
    Rest = 0,
    /// Speed, start, reverse, restart, and the level distance of one cycle. `link` is the clip.
    Clip = 1,
    /// Phase. `link` is the clip.
    Still = 2,
    /// `list` is of `states`, `link` is the default's place, and `any` is of `transitions`.
    Machine = 3,
    /// Parameter. The inputs are in order of the first number of their positions.
    Blend1d = 4,
    /// X, Y. `list` is of `facets`.
    Blend2d = 5,
    /// The inputs' values are their weights.
    Weighted = 6,
    /// Active. It has two inputs, and `link` is the microseconds that it takes.
    Crossfade = 7,
    /// The first input is the base, and the others' values are their weights.
    Layers = 8,
    /// The first input less the second.
    Difference = 9,
    /// Speed.
    Speed = 10,
    /// Speed, natural speed, least scale, most scale.
    Stride = 11,
    /// Index.
    Select = 12,
    /// The inputs' values are their conditions.
    SelectFirst = 13,
    /// The inputs' values are their odds, and `link` is the fixed word that counts its starts.
    SelectRandom = 14,
    /// The scales of travel, height and turn, then the most speed and the most degrees in a second, or 0.
    Filter = 15,
    /// Weight, the target's x, y and z, and whether it is set. `link` is into `limbs`.
    Reach = 16,
    /// The same pins, then clamp, body, head and eyes.
    Look = 17,
    /// Weight, the step up and down, whether hips move, their and the feet's smoothing, the angle, the lift, whether the
    /// host is asked, and for each foot the ground's height and normal.
    Feet = 18,
    /// Blend, active, muscle strength, pin strength, whether only hips are pinned, mass, and whether hands and feet are parts.
    Ragdoll = 19,
}

impl Kind {
    /// How many pins a node has, and the fewest and the most inputs.
    pub fn shape(self) -> (usize, [usize; 2]) {
        match self {
            Self::Clip => (5, [0, 0]),
            Self::Still => (1, [0, 0]),
            Self::Blend1d | Self::Select => (1, [1, MAX_NODES]),
            Self::Blend2d => (2, [1, 64]),
            Self::Machine | Self::Weighted | Self::Layers | Self::SelectFirst | Self::SelectRandom => {
                (0, [1, MAX_NODES])
            }
            Self::Crossfade => (1, [2, 2]),
            Self::Difference => (0, [2, 2]),
            Self::Speed => (1, [1, 1]),
            Self::Stride => (4, [1, 1]),
            Self::Filter | Self::Reach => (5, [1, 1]),
            Self::Look => (9, [1, 1]),
            Self::Feet => (17, [1, 1]),
            Self::Ragdoll => (7, [1, 1]),
            Self::Rest => (0, [0, 0]),
        }
    }

    /// Whether its inputs share its clock.
    #[inline]
    pub fn is_blend(self) -> bool {
        matches!(self, Self::Blend1d | Self::Blend2d)
    }
}

/// A pose node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Its [`Kind`], as a number.
    pub code: u8,
    /// [`Node::ONCE`] and the like.
    pub flags: u8,
    /// A cross-fade's curve.
    pub easing: Easing,
    /// Zero.
    pub spare: u8,
    /// [`NO_NODE`] for the root.
    pub parent: u16,
    /// Its place among its parent's inputs.
    pub place: u16,
    /// One past its last descendant.
    pub end: u16,
    /// From its parent's first word to its own.
    pub offset: u16,
    /// How many words it takes with its descendants.
    pub words: u16,
    /// If a machine's states take turns in [`MAX_LIVE`](super::MAX_LIVE) slots, the words of one. Otherwise 0.
    pub slot_words: u16,
    /// Of `inputs`.
    pub inputs: Run,
    /// Of `pins`.
    pub pins: Run,
    /// As its kind says.
    pub link: u32,
    /// As its kind says.
    pub list: Run,
    /// A machine's transitions from Any State.
    pub any: Run,
    /// What its random choices are drawn from.
    pub seed: u32,
    /// Into `names`: its name, or else its id.
    pub name: u32,
    /// Into `names`: its id in the op list, such as `n7`.
    pub id: u32,
}

impl Node {
    /// Its clock stops at its end.
    pub const ONCE: u8 = 1;
    /// A clip starts at a random phase.
    pub const RANDOM_START: u8 = 2;
    /// Layers have a share of root motion.
    pub const LAYERS_MOVE: u8 = 4;
    /// Its pose is a difference, which a layer above it adds.
    pub const ADDITIVE: u8 = 8;

    /// What it does. Opening a bank refuses a node whose code is unknown.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::from_code(self.code).unwrap_or(Kind::Rest)
    }

    /// Whether it has any of the flags.
    #[inline]
    pub fn is(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }
}

/// A pose that feeds a node.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Input {
    /// Its node.
    pub node: u32,
    /// For a layer, into `masks`. Otherwise [`NONE`](crate::bank::NONE).
    pub mask: u32,
    /// A weight, a condition or odds.
    pub value: Value,
    /// Its place in a blend. A layer is added unless the first is 0.
    pub position: [f32; 2],
}
