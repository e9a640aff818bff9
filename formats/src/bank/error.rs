//! Why a bank does not open.

use std::fmt;

/// Why a bank does not open. The caller adds the file's name.
#[derive(Debug)]
pub enum BankError {
    /// The file could not be read.
    Io(std::io::Error),
    /// It does not start with a bank's magic.
    Foreign,
    /// It has a newer format version than this reader.
    Newer(u32),
    /// It has a section that this reader does not know and must not skip.
    UnknownSection([u8; 4]),
    /// It is shorter than it says.
    Truncated {
        /// The size that it needs.
        expected: u64,
        /// The size that it has.
        found: u64,
    },
    /// Embedded bytes are not aligned to 64.
    Misaligned,
    /// Its content breaks a rule of the format; the text says where.
    Damaged(String),
}

impl fmt::Display for BankError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "cannot be read: {error}"),
            Self::Foreign => write!(f, "is not a Throng bank; make one with `throng bake`"),
            Self::Newer(version) => write!(
                f,
                "has bank format version {version}, and this Throng reads up to version {}; upgrade it or bake again",
                super::FORMAT_VERSION
            ),
            Self::UnknownSection(tag) => {
                write!(f, "needs section `{}`, which this Throng does not know; upgrade it", tag.escape_ascii())
            }
            Self::Truncated { expected, found } => {
                write!(f, "is truncated: it has {found} of {expected} bytes; copy or bake it again")
            }
            Self::Misaligned => write!(f, "is not aligned to 64 bytes; embed it with `include_bank!`"),
            Self::Damaged(what) => write!(f, "is damaged: {what}; copy or bake it again"),
        }
    }
}

impl std::error::Error for BankError {}
