//! A crowd as bytes, for saved games and for finding where two machines have parted, and the move to another bank.

use crate::Replacements;
use crate::core::snapshot::Archive;
use crate::{ActorId, Bank, Crowd, Result};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/snapshots.md")]
struct Manual;

impl Crowd {
    /// The whole crowd at its present time, with its waiting commands. The bytes are the same on every platform, and
    /// every later Throng reads them.
    ///
    /// For rollback, [`clone_from`](Clone::clone_from) is far quicker, and allocates nothing once it has the room.
    pub fn snapshot(&self) -> Vec<u8> {
        // The numbers of derived masks depend on the last sweep, so a snapshot has those that a new one gives.
        let (mut copy, swept) = if self.span.masks.has_derived() {
            let mut copy = self.clone();
            copy.sweep_masks(false);
            let without_looks = copy.span.copy_to_write();
            let swept = std::mem::replace(&mut copy.span, without_looks);
            (copy, Some(swept))
        } else {
            (self.copy_to_write(), None)
        };
        let (span, mut archive) = (swept.as_ref().unwrap_or(&self.span), Archive::writing(&self.bank));
        // Only reading can fail.
        copy.transfer(&mut archive, Some(span)).and_then(|_| archive.finish()).unwrap_or_default()
    }

    /// The crowd that a snapshot was taken of. With the same bank it goes on with the same ids, events and hash. Its span
    /// is the one instant, since the last turn is not stored.
    ///
    /// With a bank whose art has changed, things are found by their names. Actors keep their states, phases and hit
    /// times, and take the new clips' lengths and markers.
    ///
    /// # Errors
    /// If the bytes are no snapshot, are damaged or need a newer Throng; or if the bank lacks something that an actor
    /// needs, which the message names.
    pub fn restore(bank: Bank, snapshot: &[u8]) -> Result<Self> {
        Self::restore_with(bank, snapshot, &Replacements::new()).map(|(crowd, _)| crowd)
    }

    /// As [`restore`](Self::restore), for a bank that may lack things which actors need. Also gives the actors that were
    /// [dropped](Replacements::drop_actors), whose ids are stale from now on.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore).
    pub fn restore_with(bank: Bank, snapshot: &[u8], replacements: &Replacements) -> Result<(Self, Vec<ActorId>)> {
        let (mut crowd, mut archive) = (Self::new(bank.clone()), Archive::reading(&bank, snapshot, replacements)?);
        let dropped = crowd.transfer(&mut archive, None)?;
        archive.finish().map(|_| (crowd, dropped))
    }

    /// As [`restore`](Self::restore) with the crowd's own bank, but in place, so it keeps its workers and the code of the
    /// game's [drivers](crate::Driver).
    ///
    /// # Errors
    /// As for [`restore`](Self::restore). Then the crowd stays as it was.
    pub fn load_snapshot(&mut self, snapshot: &[u8]) -> Result<()> {
        self.replace_by(self.bank.clone(), snapshot, &Replacements::new()).map(drop)
    }

    /// Moves the crowd to a bank whose art has changed, as [`restore`](Self::restore) would. Actor ids and masks stay
    /// valid. The old bank's handles are refused from then on, so look them up again.
    ///
    /// # Errors
    /// If the bank lacks something that an actor needs. Then the crowd stays as it was.
    pub fn move_to(&mut self, bank: Bank) -> Result<()> {
        self.move_to_with(bank, &Replacements::new()).map(drop)
    }

    /// As [`move_to`](Self::move_to), with what [`restore_with`](Self::restore_with) takes and gives.
    ///
    /// # Errors
    /// As for [`move_to`](Self::move_to).
    pub fn move_to_with(&mut self, bank: Bank, replacements: &Replacements) -> Result<Vec<ActorId>> {
        if bank.content_hash() == self.bank.content_hash() {
            return Ok(Vec::new());
        }
        self.replace_by(bank, &self.snapshot(), replacements)
    }

    fn replace_by(&mut self, bank: Bank, snapshot: &[u8], replacements: &Replacements) -> Result<Vec<ActorId>> {
        let (mut moved, dropped) = Self::restore_with(bank, snapshot, replacements)?;
        moved.drivers.custom.adopt_code(&self.drivers.custom);
        moved.threads = self.threads.clone();
        *self = moved;
        Ok(dropped)
    }
}
