//! Values: what a pin reads, as a constant, one word of the actor's, or a short list of steps.

use crate::bank::Run;
use bytemuck::{Pod, Zeroable};

/// The most steps of one value.
pub const MAX_OPS: usize = 256;
/// The fixed words of an [`Ease`]. The first is its output.
pub const EASE_WORDS: usize = 3;

/// A number. A flag is true unless it is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    /// The bits of a constant, a half word, or the first of its `ops`.
    link: u32,
    /// 0 for a constant, all ones for a half word, and otherwise how many ops it has.
    len: u32,
}

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reads {
    /// Itself.
    Constant(f32),
    /// Half of a fixed word: twice the word's number, plus 1 for its high half.
    Half(u32),
    /// The result of the last of these `ops`.
    Ops(Run),
}

impl Value {
    /// A number that never changes.
    pub fn constant(number: f32) -> Self {
        Self { link: number.to_bits(), len: 0 }
    }

    /// A parameter, or an ease's output.
    pub fn half(half: u32) -> Self {
        Self { link: half, len: u32::MAX }
    }

    /// The result of the last of one or more `ops`.
    pub fn ops(ops: Run) -> Self {
        Self { link: ops.start, len: ops.len }
    }

    /// What it is.
    #[inline]
    pub fn reads(self) -> Reads {
        match self.len {
            0 => Reads::Constant(f32::from_bits(self.link)),
            u32::MAX => Reads::Half(self.link),
            len => Reads::Ops(Run { start: self.link, len }),
        }
    }
}

/// One step of a value.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Op {
    /// What it does.
    pub code: Code,
    /// Its operands `a` and `b`: the places of earlier steps of the same value.
    pub operands: [u8; 2],
    /// The half word that it reads, or the machine's node.
    pub link: u32,
    /// What a constant is, and the threshold of [`Code::REACHED_PHASE`] and [`Code::REACHED_TIME`].
    pub number: f32,
}

macro_rules! codes {
    ($(#[$doc:meta])* $name:ident($bits:ty): $($(#[$each:meta])* $code:ident = $number:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub $bits);

        impl $name {
            $($(#[$each])* pub const $code: Self = Self($number);)*

            pub(super) fn is_known(self) -> bool {
                [$($number),*].contains(&self.0)
            }
        }
    };
}

codes! {
    /// What an [`Op`] does. A result is kept finite.
    Code(u16):
    /// Its number.
    CONSTANT = 0,
    /// Half of a fixed word, as in [`Reads::Half`].
    HALF = 1,
    /// `a > b`.
    GREATER = 2,
    /// `a ≥ b`.
    AT_LEAST = 3,
    /// `a` and `b` are within 0.0001.
    EQUAL = 4,
    /// `a` and `b`.
    AND = 5,
    /// `a` or `b`.
    OR = 6,
    /// Not `a`.
    NOT = 7,
    /// `a + b`.
    ADD = 8,
    /// `a − b`.
    SUBTRACT = 9,
    /// `a × b`.
    MULTIPLY = 10,
    /// `a / b`, or 0 if `b` is within 1e-9 of 0.
    DIVIDE = 11,
    /// The smaller.
    MIN = 12,
    /// The larger.
    MAX = 13,
    /// `|a|`.
    ABSOLUTE = 14,
    /// The phase of a machine's current state.
    PHASE = 15,
    /// The seconds that a machine has been in its current state.
    TIME = 16,
    /// Whether that phase is at least the number.
    REACHED_PHASE = 17,
    /// Whether that time is at least the number.
    REACHED_TIME = 18,
}

impl Code {
    /// Whether its link is a machine.
    #[inline]
    pub fn reads_machine(self) -> bool {
        self.0 >= Self::PHASE.0
    }
}

codes! {
    /// A curve from 0 to 1.
    Easing(u8):
    /// `x`.
    LINEAR = 0,
    /// `x²`.
    IN = 1,
    /// `1 − (1 − x)²`.
    OUT = 2,
    /// `x² (3 − 2x)`.
    IN_OUT = 3,
}

/// A number that follows another smoothly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ease {
    /// What it follows.
    pub input: Value,
    /// Where it starts.
    pub start: Value,
    /// How long it takes to reach a new input.
    pub duration_us: u32,
    /// The pose node of the state that owns it, or [`NO_NODE`](super::NO_NODE). It starts again when that node does.
    pub owner: u16,
    /// The first of its [`EASE_WORDS`] fixed words.
    pub word: u16,
    /// Its curve.
    pub easing: Easing,
    /// Zero.
    pub spare: [u8; 3],
}
