//! Actor ids.

use super::snapshot::Archive;
use crate::{Error, ErrorKind};
use std::{fmt, num::NonZeroU32};

/// An actor of a crowd. Once the actor is despawned its id is refused, even after another actor has taken its place.
///
/// An id does not say which crowd it is of, so that a clone, a restored game and a lockstep peer all have the same ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl ActorId {
    /// Holds a place that is about to be filled.
    pub(crate) const ANY: Self = Self { index: 0, generation: NonZeroU32::MIN };

    pub(crate) fn new(index: u32, generation: NonZeroU32) -> Self {
        Self { index, generation }
    }

    /// A small number that no other actor in the span has, for a game's own arrays. Later actors reuse it.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The id as one number, which is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.index)
    }

    /// The id that [`ActorId::to_bits`] made the number from; none if no id gives that number.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Some(Self { index: bits as u32, generation: NonZeroU32::new((bits >> 32) as u32)? })
    }

    #[inline]
    pub(crate) fn generation(self) -> u32 {
        self.generation.get()
    }

    #[cold]
    pub(crate) fn stale(self) -> Error {
        Error::new(ErrorKind::StaleActor, format_args!("{self} was despawned, or is another crowd's"))
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "actor {}v{}", self.index, self.generation)
    }
}

impl ActorId {
    /// An id that may be stale.
    pub(crate) fn transfer(&mut self, a: &mut Archive, key: &'static str) -> crate::Result<()> {
        let mut bits = self.to_bits();
        a.integer(key, &mut bits, 1 << 32..=u64::MAX)?;
        *self = Self::from_bits(bits).unwrap_or(Self::ANY);
        Ok(())
    }
}
