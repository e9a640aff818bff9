//! The set family, as one call with options.

use super::{Flag, NodeId};
use crate::core::clock::HitPoint;
use crate::{Attack, Name, ms};
use std::time::Duration;

/// What [`TreeCommands::set`](super::TreeCommands::set) does to a node. A bare [`NodeId`] converts to one with weight 1, a
/// blend of 200 ms and rate 1, and with no flag, which takes away any that the node had.
///
/// Unless it is [`limited`](Self::limited), it also raises to 1 each ancestor whose goal is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Set {
    pub(crate) node: NodeId,
    pub(crate) weight: f32,
    pub(crate) blend: Duration,
    pub(crate) rate: f32,
    pub(crate) knob: bool,
    pub(crate) top: Option<NodeId>,
    pub(crate) limited: bool,
    pub(crate) restart: bool,
    pub(crate) flag: Option<Flag>,
    pub(crate) attack: Option<Attack>,
    pub(crate) hit_point: HitPoint,
}

impl From<NodeId> for Set {
    fn from(node: NodeId) -> Self {
        Self::new(node)
    }
}

impl Set {
    /// Weight 1, a blend of 200 ms, rate 1 and no flag.
    pub const fn new(node: NodeId) -> Self {
        Self {
            node,
            weight: 1.0,
            blend: ms(200),
            rate: 1.0,
            knob: false,
            top: None,
            limited: false,
            restart: false,
            flag: None,
            attack: None,
            hit_point: HitPoint::Event,
        }
    }

    /// The goal, from 0 to a million; below 0.001 it is 0. Only the ratios between siblings count, but for an additive
    /// group.
    pub const fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// The time that a change of 1 in weight takes, up to an hour. A smaller change ends sooner.
    pub const fn blend(self, blend: Duration) -> Self {
        Self { blend, ..self }
    }

    /// From 0, which pauses, to 1,000. The rates of a node and its ancestors multiply.
    pub const fn rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// Fades the node's siblings out.
    pub const fn knob(self) -> Self {
        Self { knob: true, ..self }
    }

    /// Fades the node's siblings out, and does the same for each ancestor below `top`, which it raises to 1.
    pub const fn knob_all(self, top: NodeId) -> Self {
        Self { knob: true, top: Some(top), ..self }
    }

    /// Leaves alone the ancestors whose goal is 0, so the node may stay unseen until they are raised.
    pub const fn limited(self) -> Self {
        Self { limited: true, ..self }
    }

    /// Rewinds the node's clock, which in a sync group is the whole group's. Otherwise a clip carries on, and one that
    /// has ended stays so.
    pub const fn restart(self) -> Self {
        Self { restart: true, ..self }
    }

    /// Makes the node report its markers and its end under this flag. A group reports those of the leaf that has the
    /// largest goal at the call.
    pub const fn flagged(self, flag: Flag) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// Loops a leaf with its event marker on the game's hits, whatever the rates say, and reports each hit, flagged or
    /// not. An actor has one attack. It ends when the leaf or an ancestor is faded, or the leaf is set without it.
    pub const fn attack(self, attack: Attack) -> Self {
        Self { attack: Some(attack), ..self }
    }

    /// Puts a note on the attack's hits, in place of the event marker.
    pub const fn hit_on(self, note: Name) -> Self {
        Self { hit_point: HitPoint::Marker(note), ..self }
    }

    /// Puts a time of the clip on the attack's hits, for a clip with no markers.
    pub const fn hit_at(self, time: Duration) -> Self {
        Self { hit_point: HitPoint::Time(time), ..self }
    }
}
