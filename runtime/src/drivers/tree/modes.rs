//! Where the actor is, and how the game is asked to move and turn it. The tree only keeps these.

use super::commands::within;
use super::{TreeCommands, TreeState};
use crate::core::axes::Axes;
use crate::{Error, Result, RootMotion, Transform};
use ultraviolet::Vec3;

/// What the game should do with the actor's root motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnimMode {
    /// As it sees fit.
    #[default]
    None,
    /// Steer it along its path.
    Normal,
    /// Apply the translation and the turn, with gravity.
    Gravity,
    /// The same without gravity.
    NoGravity,
    /// Apply the turn alone.
    AngleDeltas,
    /// Use physics on the vertical alone.
    ZOnlyPhysics,
    /// Use no physics.
    NoPhysics,
}

/// How the game should move the actor while it climbs or vaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TraverseMode {
    /// With gravity and collisions.
    #[default]
    Gravity,
    /// With collisions alone.
    NoGravity,
    /// With neither.
    NoClip,
}

/// Which way the game should turn the actor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum OrientMode {
    /// As it sees fit.
    #[default]
    Default,
    /// Not at all.
    Current,
    /// To this heading: the [turn](RootMotion::turn) of its world transform, in degrees.
    Angle(f32),
    /// To its enemy.
    Enemy,
    /// To its enemy, or else the way that it moves.
    EnemyOrMotion,
    /// To its goal.
    Goal,
    /// The way that it moves.
    Motion,
}

// With the words that snapshots have for them. The hash holds places in these lists, so new modes go at their ends.
pub(super) const ANIM: [(&str, AnimMode); 7] = [
    ("none", AnimMode::None),
    ("normal", AnimMode::Normal),
    ("gravity", AnimMode::Gravity),
    ("no_gravity", AnimMode::NoGravity),
    ("angle_deltas", AnimMode::AngleDeltas),
    ("z_only_physics", AnimMode::ZOnlyPhysics),
    ("no_physics", AnimMode::NoPhysics),
];
pub(super) const TRAVERSE: [(&str, TraverseMode); 3] =
    [("gravity", TraverseMode::Gravity), ("no_gravity", TraverseMode::NoGravity), ("no_clip", TraverseMode::NoClip)];

pub(super) fn orient_modes(angle: f32) -> [(&'static str, OrientMode); 7] {
    [
        ("default", OrientMode::Default),
        ("current", OrientMode::Current),
        ("angle", OrientMode::Angle(angle)),
        ("enemy", OrientMode::Enemy),
        ("enemy_or_motion", OrientMode::EnemyOrMotion),
        ("goal", OrientMode::Goal),
        ("motion", OrientMode::Motion),
    ]
}

fn place_in<T: PartialEq>(list: &[(&str, T)], mode: T) -> u16 {
    list.iter().position(|(_, own)| *own == mode).unwrap_or(0) as u16
}

pub(super) fn finite_point(what: &str, point: Vec3) -> Result<[f32; 3]> {
    match *point.as_array() {
        point if point.iter().all(|number| number.is_finite()) => Ok(point),
        point => Err(Error::argument(format_args!("{what} is {point:?}, which is not finite"))),
    }
}

pub(super) fn upright(what: &str, transform: &Transform, axes: &Axes) -> Result<RootMotion> {
    if transform.is_finite() {
        return Ok(axes.upright(transform));
    }
    Err(Error::argument(format_args!("{what} has a number that is not finite")))
}

/// In degrees; none if one is straight above the other.
pub(super) fn heading(axes: &Axes, from: [f32; 3], to: [f32; 3]) -> Option<f64> {
    axes.heading(std::array::from_fn(|axis| f64::from(to[axis]) - f64::from(from[axis]))).map(f64::to_degrees)
}

impl TreeCommands<'_> {
    /// Says where the game has the actor, for look-at and [`face_point`](Self::face_point). An actor faces along its +Z
    /// in the default space, and in any other along the axis that a bake into the default space turns to +Z.
    ///
    /// # Errors
    /// If a number is not finite.
    pub fn set_placement(&mut self, world: Transform) -> Result<&mut Self> {
        let place = upright("the placement", &world, &Axes::of(self.owner.bank().tables()))?;
        let (position, heading) = (*world.translation().as_array(), place.turn.to_degrees() as f32);
        let looks = self.state()?.extras.look_at.is_tracking();
        self.edit_extras(|extras| (extras.position, extras.heading) = (position, heading))?;
        Ok(if looks { self.wake() } else { self })
    }

    /// Keeps the mode for the game to read. [`Span::root_motion`](crate::Span::root_motion) is the same in every mode.
    ///
    /// # Errors
    /// As for every call.
    pub fn set_anim_mode(&mut self, mode: AnimMode) -> Result<&mut Self> {
        self.edit_extras(|extras| extras.modes[0] = place_in(&ANIM, mode))
    }

    /// Keeps the mode for the game to read.
    ///
    /// # Errors
    /// As for every call.
    pub fn set_traverse_mode(&mut self, mode: TraverseMode) -> Result<&mut Self> {
        self.edit_extras(|extras| extras.modes[1] = place_in(&TRAVERSE, mode))
    }

    /// Keeps the mode for the game to read.
    ///
    /// # Errors
    /// If an angle is not finite.
    pub fn set_orient_mode(&mut self, mode: OrientMode) -> Result<&mut Self> {
        let angle = if let OrientMode::Angle(angle) = mode { within("the angle", angle, [-1e9, 1e9])? } else { 0.0 };
        self.edit_extras(|extras| {
            (extras.modes[2], extras.orient_angle) = (place_in(&orient_modes(angle), mode), angle)
        })
    }

    /// Sets [`OrientMode::Angle`] to the heading of a direction in the world.
    ///
    /// # Errors
    /// If the direction is vertical, zero or not finite.
    pub fn face_direction(&mut self, direction: impl Into<Vec3>) -> Result<&mut Self> {
        self.face([0.0; 3], direction.into(), "the direction")
    }

    /// Sets [`OrientMode::Angle`] to the heading of a point in the world, from the actor's present placement.
    ///
    /// # Errors
    /// If the point is straight above or below the actor, or is not finite.
    pub fn face_point(&mut self, point: impl Into<Vec3>) -> Result<&mut Self> {
        self.face(self.state()?.extras.position, point.into(), "the way to the point")
    }

    fn face(&mut self, from: [f32; 3], to: Vec3, what: &str) -> Result<&mut Self> {
        let angle = heading(&Axes::of(self.owner.bank().tables()), from, finite_point(what, to)?);
        let angle =
            angle.ok_or_else(|| Error::argument(format_args!("{what} is vertical or zero, so it has no heading")))?;
        self.set_orient_mode(OrientMode::Angle(angle as f32))
    }
}

impl TreeState<'_> {
    /// What the game should do with the actor's root motion.
    pub fn anim_mode(&self) -> AnimMode {
        ANIM[usize::from(self.extras.modes[0])].1
    }

    /// How the game should move the actor while it climbs or vaults.
    pub fn traverse_mode(&self) -> TraverseMode {
        TRAVERSE[usize::from(self.extras.modes[1])].1
    }

    /// Which way the game should turn the actor.
    pub fn orient_mode(&self) -> OrientMode {
        orient_modes(self.extras.orient_angle)[usize::from(self.extras.modes[2])].1
    }
}
