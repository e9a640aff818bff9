//! What soldiers ask the game to do.

use super::{Hand, Interruption, Label};
use crate::{ActorId, Time};
use std::fmt;

/// Something for the game to do, from [`Soldiers::drain_effects`](super::Soldiers::drain_effects).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// That of the note or the call that caused it.
    pub time: Time,
    /// The soldier.
    pub actor: ActorId,
    /// What.
    pub kind: EffectKind,
}

/// What the game is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EffectKind {
    /// Play a sound.
    Sound(Sound),
    /// Hang his gun on this hand, or hide it.
    MoveGun(Hand),
    /// Let his gun fall to the ground.
    DropGun,
    /// Move his helmet to `tag_weapon_left`.
    MoveHelmet,
    /// Refill his magazine.
    Refill,
    /// End whatever it does for this behaviour, which has been killed.
    Kill(Label),
    /// His way to a pose has ended short of it, since the clip of its step was interrupted.
    Interrupted(Interruption),
}

/// A sound. It displays as its name, such as `step_run_dirt`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sound {
    pub(super) front: &'static str,
    pub(super) ground: Label,
    pub(super) back: &'static str,
}

impl fmt::Display for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.front, self.ground, self.back)
    }
}
