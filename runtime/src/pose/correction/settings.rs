//! The settings of each kind of correction, and their places among an entry's values.

use wide::f32x4;

use super::list::{Values, pack};
use crate::core::axes::units_per_metre;
use throng_formats::bank::Tables;
use ultraviolet::Vec3;

/// How a look is shared out. Each is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LookSettings {
    /// The turn is at most `(1 − clamp) × 180°`.
    pub clamp: f32,
    pub body: f32,
    pub head: f32,
    pub eyes: f32,
}

impl LookSettings {
    pub const DEFAULT: Self = Self { clamp: 0.3, body: 0.4, head: 1.0, eyes: 1.0 };

    pub fn values(&self, target: Vec3) -> Values {
        pack(&[target.as_slice(), &[self.clamp, self.body, self.head, self.eyes]])
    }

    /// The target and the settings.
    #[inline]
    pub fn of(&[x, y, z, clamp, body, head, eyes, ..]: &Values) -> (Vec3, Self) {
        let [clamp, body, head, eyes] = [clamp, body, head, eyes].map(|share| share.clamp(0.0, 1.0));
        (Vec3::new(x, y, z), Self { clamp, body, head, eyes })
    }
}

/// How feet follow the ground. None is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FootSettings {
    pub max_step_up: f32,
    pub max_step_down: f32,
    pub adjust_hips: bool,
    /// The seconds in which half of a change is made.
    pub foot_smoothing: f32,
    pub hips_smoothing: f32,
    /// In degrees.
    pub max_foot_angle: f32,
    pub foot_lift_height: f32,
}

impl FootSettings {
    /// The defaults, in a bank's units.
    pub fn new(t: &Tables) -> Self {
        let metre = units_per_metre(t);
        Self {
            max_step_up: 0.5 * metre,
            max_step_down: 0.5 * metre,
            adjust_hips: true,
            foot_smoothing: 0.04,
            hips_smoothing: 0.08,
            max_foot_angle: 45.0,
            foot_lift_height: 0.1 * metre,
        }
    }

    pub fn values(&self, [left, right]: [Ground; 2]) -> Values {
        pack(&[
            &[self.max_step_up, self.max_step_down, f32::from(self.adjust_hips)],
            &[self.foot_smoothing, self.hips_smoothing, self.max_foot_angle, self.foot_lift_height],
            &[left.height],
            left.normal.as_slice(),
            &[right.height],
            right.normal.as_slice(),
        ])
    }

    #[inline]
    pub fn of(values: &Values) -> Self {
        let [max_step_up, max_step_down, hips, foot_smoothing, hips_smoothing, max_foot_angle, foot_lift_height] =
            std::array::from_fn(|at| values[at].max(0.0));
        let adjust_hips = hips > 0.5;
        Self {
            max_step_up,
            max_step_down,
            adjust_hips,
            foot_smoothing,
            hips_smoothing,
            max_foot_angle,
            foot_lift_height,
        }
    }

    /// The ground that was given with them.
    pub fn ground(values: &Values) -> [Ground; 2] {
        [7, 11].map(|at| Ground::new(values[at], [values[at + 1], values[at + 2], values[at + 3]]))
    }
}

/// What the host's physics is asked to do, and how much of the result shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RagdollSettings {
    /// From 0 to 1; it scales both strengths.
    pub active: f32,
    pub muscle_strength: f32,
    pub pin_strength: f32,
    /// Whether only the hips are pinned.
    pub pins_only_hips: bool,
    /// From 0 to 1.
    pub blend: f32,
    pub total_mass: f32,
}

impl RagdollSettings {
    pub const DEFAULT: Self = Self {
        active: 1.0,
        muscle_strength: 1.0,
        pin_strength: 0.5,
        pins_only_hips: false,
        blend: 1.0,
        total_mass: 70.0,
    };

    pub fn values(&self) -> Values {
        let Self { active, muscle_strength, pin_strength, pins_only_hips, blend, total_mass } = *self;
        pack(&[&[active, muscle_strength, pin_strength, f32::from(pins_only_hips), blend, total_mass]])
    }

    pub fn of(values: &Values) -> Self {
        let [active, muscle_strength, pin_strength, only_hips, blend, total_mass] =
            std::array::from_fn(|at| values[at].max(0.0));
        let (active, blend) = (active.min(1.0), blend.min(1.0));
        Self { active, muscle_strength, pin_strength, pins_only_hips: only_hips > 0.5, blend, total_mass }
    }
}

/// The ground under one foot, in the game's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub(crate) height: f32,
    /// Zero for no ground.
    pub(crate) normal: Vec3,
}

impl Ground {
    /// None within reach: the foot goes back to where it is animated.
    pub const NONE: Self = Self { height: 0.0, normal: Vec3::new(0.0, 0.0, 0.0) };

    /// `height` is along the bank's up axis. `normal` points out of the ground, and may have any length but 0.
    #[inline]
    pub fn new(height: f32, normal: impl Into<Vec3>) -> Self {
        Self { height, normal: normal.into() }
    }

    #[inline]
    pub(crate) fn numbers(&self) -> f32x4 {
        f32x4::from([self.height, self.normal.x, self.normal.y, self.normal.z])
    }
}
