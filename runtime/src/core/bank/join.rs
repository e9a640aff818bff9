//! One bank made of two.

use super::Bank;
use crate::{Error, ErrorKind, Result};
use throng_formats::bank::{JoinError, join};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/more-banks.md")]
struct Manual;

impl Bank {
    /// A bank with all that this one has and all that `other` adds, such as a faction or a mod that was baked by itself.
    ///
    /// This bank's handles and names mean the same in the result. Look `other`'s things up in the result, too. Its clips
    /// and meshes go to this bank's rigs where the skeletons are the same, and what both banks have is kept once. A thing
    /// that differs from this bank's of the same name gets `~2` after its name. The manual's page on more banks has the
    /// rules.
    ///
    /// The result is a copy in memory, and the same two banks give the same bytes on every machine.
    ///
    /// # Errors
    /// If either bank is damaged, if their axes or units differ, if their smart objects' settings or class ids clash, or if
    /// together they pass a limit.
    pub fn join(&self, other: &Bank) -> Result<Bank> {
        let joined = join(&self.data, &other.data).map_err(|error| {
            let kind = match error {
                JoinError::FirstDamaged(_)
                | JoinError::SecondDamaged(_)
                | JoinError::TooMuchWork
                | JoinError::Invalid(_) => ErrorKind::BadBank,
                JoinError::Spaces(_)
                | JoinError::ObjectSettings
                | JoinError::ClassId { .. }
                | JoinError::TooManyClasses(_)
                | JoinError::TooLarge => ErrorKind::BadArgument,
            };
            Error::new(kind, error)
        })?;
        Ok(joined.map_or_else(|| self.clone(), |data| Self::with_tag(self.tag, data)))
    }
}
