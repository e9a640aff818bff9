//! Why two banks do not join.

use crate::bank::objects::MAX_CLASSES;
use crate::bank::{BankError, Space};
use std::fmt;

/// Why two banks do not join.
#[derive(Debug)]
pub enum JoinError {
    /// The first bank is not as it was baked.
    FirstDamaged(BankError),
    /// The second bank is not as it was baked.
    SecondDamaged(BankError),
    /// Their axes or units differ.
    Spaces([Space; 2]),
    /// Both have actor classes, and their levels' settings differ.
    ObjectSettings,
    /// Two actor classes of different names have one id.
    ClassId {
        /// The game's number for both.
        id: i64,
        /// The first bank's class and the second's.
        names: [String; 2],
    },
    /// They have so many actor classes together.
    TooManyClasses(usize),
    /// A table would outgrow its 32-bit indices.
    TooLarge,
    /// Their records share so much that the work is out of all proportion to their size.
    TooMuchWork,
    /// The joined bank does not open, as when a bank holds numbers that no baker writes.
    Invalid(BankError),
}

fn describe(space: &Space) -> String {
    let up = ["no one up axis", "+Y up", "+Z up"][usize::from(space.up)];
    let hand = ["no one handedness", "right-handed", "left-handed"][usize::from(space.handedness)];
    let facing = if space.forward == 1 { ", facing +X" } else { "" };
    if space.metres_per_unit > 0.0 {
        format!("{up}, {hand}, units of {} m{facing}", space.metres_per_unit)
    } else {
        format!("{up}, {hand}, no one unit{facing}")
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the banks cannot be joined: ")?;
        match self {
            Self::FirstDamaged(error) => write!(f, "the first {error}"),
            Self::SecondDamaged(error) => write!(f, "the second {error}"),
            Self::Spaces([first, second]) => write!(
                f,
                "the first's space is ({}) and the second's is ({}); bake both into the default space, without \
                 `--space source`",
                describe(first),
                describe(second)
            ),
            Self::ObjectSettings => {
                write!(f, "their levels have different `settings` for smart objects; make them agree and bake again")
            }
            Self::ClassId { id, names: [first, second] } => write!(
                f,
                "the first's actor class `{first}` and the second's `{second}` both have the id {id}; change one and \
                 bake again"
            ),
            Self::TooManyClasses(count) => {
                write!(f, "they have {count} actor classes together, and the limit is {MAX_CLASSES}")
            }
            Self::TooLarge => write!(f, "a table would pass 2³¹ records, or the keys 2 GiB; use two crowds"),
            Self::TooMuchWork => write!(f, "too many of their records share long runs; bake them again"),
            Self::Invalid(error) => write!(f, "the result {error}"),
        }
    }
}

impl std::error::Error for JoinError {}
