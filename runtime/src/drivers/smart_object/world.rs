//! The game's navmesh and physics, as the checks see them.

/// Where an actor has to stand, at the free end of a variant. Lengths are in the bank's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// The game's id of the object that is being used.
    pub object: u64,
    /// The actor's feet.
    pub position: [f64; 3],
    /// The actor's [turn](crate::RootMotion::turn) about the up axis, in radians.
    pub turn: f64,
    /// How far from the navmesh it may be, in plan view.
    pub level_tolerance: f64,
    /// How far above or below the navmesh it may be.
    pub height_tolerance: f64,
    /// Half the width and depth of the actor's box, which is upright and turns with it.
    pub radius: f64,
    /// How far above the feet the box starts. What is lower is stepped over.
    pub bottom: f64,
    /// How far above the feet the box ends.
    pub top: f64,
}

/// What an engine implements to have variants checked against its level. In a lockstep game, it must give every peer
/// the same answers. Any method that it gains will have a default.
pub trait World {
    /// Whether some polygon's point that is nearest in plan view lies within both tolerances.
    fn is_on_navmesh(&mut self, spot: &Spot) -> bool;

    /// Whether the actor's box overlaps a collider, other than the object's own.
    fn is_blocked(&mut self, spot: &Spot) -> bool;
}

/// A world in which an actor can stand anywhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenGround;

impl World for OpenGround {
    fn is_on_navmesh(&mut self, _: &Spot) -> bool {
        true
    }

    fn is_blocked(&mut self, _: &Spot) -> bool {
        false
    }
}
