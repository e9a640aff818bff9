//! The corrections that a game can give. Names are resolved when one is made, and it can then be kept and copied.

use super::list::{Values, pack};
use super::shape::{Humanoid, Kind, Shape};
use super::{FootSettings, Ground, JointId, LookSettings, RagdollSettings};
use crate::pose::kernel::into_parts;
use crate::{Bank, Error, Result, RigId, Transform};
use std::time::Duration;
use ultraviolet::Vec3;

/// What [`Crowd::correct`](crate::Crowd::correct) takes. [`Reach`], [`LookAt`], [`Footing`] and [`Ragdoll`] make one, and so
/// do the overrides here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub(crate) rig: RigId,
    pub(crate) shape: Shape,
    pub(crate) values: Values,
    pub(crate) model: Option<u16>,
}

impl Correction {
    /// Overrides a joint's transform from its parent. Any shear is left out.
    pub fn local(joint: JointId, transform: impl Into<Transform>) -> Self {
        Self::overriding(joint, &transform.into(), false)
    }

    /// Overrides a joint's transform in its model's space. What hangs from the joint follows it.
    pub fn model(joint: JointId, transform: impl Into<Transform>) -> Self {
        Self::overriding(joint, &transform.into(), true)
    }

    fn overriding(JointId { rig, joint }: JointId, transform: &Transform, in_model_space: bool) -> Self {
        let shape = Shape::new(rig.index, Kind::Override { in_model_space, rotation_only: false }, &[joint.into()]);
        Self { rig, shape, values: pack(&[&into_parts(&transform.0)]), model: None }
    }

    /// Puts it on one of the actor's models, by its number among the present [`Span::models`](crate::Span::models), such
    /// as a chariot's second horse. Otherwise it is on the first model that has its rig.
    #[must_use]
    pub fn on_model(self, model: u16) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Makes an override take only the rotation, and leave the joint its animated place and size. Other corrections
    /// stay as they are.
    #[must_use]
    pub fn rotation_only(mut self) -> Self {
        if let Kind::Override { rotation_only, .. } = &mut self.shape.kind {
            *rotation_only = true;
        }
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        let within = |first: usize, names: &[&str], most: f32| match names
            .iter()
            .zip(&self.values[first..])
            .find(|(_, value)| !(0.0..=most).contains(*value))
        {
            Some((name, value)) => Err(Error::argument(format_args!("{name} is {value}; it must be from 0 to {most}"))),
            None => Ok(()),
        };
        match self.shape.kind {
            Kind::Reach | Kind::Aim => {}
            Kind::LookAt { .. } => within(3, &["clamp", "body", "head", "eyes"], 1.0)?,
            Kind::Footing | Kind::FootingOnGivenGround => {
                within(5, &["max_foot_angle"], 180.0)?;
                within(0, &["max_step_up", "max_step_down"], 1e9).and(within(6, &["foot_lift_height"], 1e9))?;
            }
            Kind::Ragdoll => {
                within(0, &["active"], 1.0).and(within(5, &["total_mass"], 1e9))?;
                within(1, &["muscle_strength", "pin_strength"], 1e9)?;
            }
            Kind::Override { .. } => {
                let is_within = |numbers: &[f32], most| numbers.iter().all(|number| number.abs() <= most);
                if !is_within(&self.values[..7], 1e9) || !is_within(&self.values[7..], 1e4) {
                    return Err(Error::argument(
                        "an override must be finite, within 1e9 units, and scale by 10,000 at most",
                    ));
                }
            }
        }
        if self.values.iter().all(|value| value.is_finite()) {
            Ok(())
        } else {
            Err(Error::argument("the target is not finite"))
        }
    }
}

/// Builder methods that each set one of `self.settings`.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty $(=> $convert:ident)?;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.settings.$field = $field $(.$convert())?;
            self
        }
    )*};
}

/// Two-bone IK. The limb bends the way that it is animated to, and its end keeps its rotation in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    rig: RigId,
    shape: Shape,
}

impl Reach {
    /// `joints` are the upper, the middle and the end, such as a shoulder, an elbow and a wrist. Others may lie between.
    ///
    /// # Errors
    /// If the rig lacks a joint, or one does not hang from the one before it.
    pub fn new(bank: &Bank, rig: RigId, joints: [&str; 3]) -> Result<Self> {
        Ok(Self { rig, shape: Shape::limb(bank, rig.index, bank.find_limb(rig, joints)?)? })
    }

    /// Puts the end on a point of the game's space, or as near to it as the limb can.
    pub fn to(&self, target: impl Into<Vec3>) -> Correction {
        Correction { rig: self.rig, shape: self.shape, values: pack(&[target.into().as_slice()]), model: None }
    }
}

/// Turns a spine, a head and eyes to a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    rig: RigId,
    shape: Shape,
    settings: LookSettings,
}

impl LookAt {
    /// For a humanoid's spine, chests, head and eyes.
    ///
    /// # Errors
    /// If the rig was not baked as a humanoid.
    pub fn humanoid(bank: &Bank, rig: RigId) -> Result<Self> {
        Ok(Self {
            rig,
            shape: Shape::humanoid(bank, rig.checked(bank)?, Humanoid::Gaze)?,
            settings: LookSettings::DEFAULT,
        })
    }

    /// For any rig: up to 13 joints of a spine from the top of the hierarchy down, a head, and up to 2 eyes. `facing` is
    /// the way that the head looks in the model's rest pose.
    ///
    /// # Errors
    /// If the rig lacks a joint, one does not hang from the one before it, there are too many, or `facing` has no length.
    pub fn new(
        bank: &Bank,
        rig: RigId,
        spine: &[&str],
        head: &str,
        eyes: &[&str],
        facing: impl Into<Vec3>,
    ) -> Result<Self> {
        let (spine, head, eyes) = (bank.find_joints(rig, spine)?, bank.joint(rig, head)?, bank.find_joints(rig, eyes)?);
        let shape = Shape::gaze(bank, rig.index, &spine, head.joint.into(), &eyes, facing.into())?;
        Ok(Self { rig, shape, settings: LookSettings::DEFAULT })
    }

    setters! {
        /// Limits the whole turn to `(1 − clamp) × 180°`. From 0 to 1; otherwise 0.3.
        clamp: f32;
        /// The share of the turn that the spine's joints make between them. From 0 to 1; otherwise 0.4.
        body: f32;
        /// The head's share of what remains. From 0 to 1; otherwise 1.
        head: f32;
        /// The eyes' share of what remains after that. From 0 to 1; otherwise 1.
        eyes: f32;
    }

    /// Looks at a point of the game's space.
    pub fn at(&self, target: impl Into<Vec3>) -> Correction {
        Correction { rig: self.rig, shape: self.shape, values: self.settings.values(target.into()), model: None }
    }
}

/// Plants two feet on the ground that the host reports; see [`Span::ground_probes`](crate::Span::ground_probes).
///
/// Lengths are in the bank's units, so they grow with an actor's world transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    rig: RigId,
    shape: Shape,
    settings: FootSettings,
}

impl Footing {
    /// For a humanoid's hips and legs.
    ///
    /// # Errors
    /// If the rig was not baked as a humanoid.
    pub fn humanoid(bank: &Bank, rig: RigId) -> Result<Self> {
        let shape = Shape::humanoid(bank, rig.checked(bank)?, Humanoid::Legs)?;
        Ok(Self { rig, shape, settings: FootSettings::new(bank.tables()) })
    }

    /// For any rig. Each leg is as for [`Reach::new`], and hangs from the hips.
    ///
    /// # Errors
    /// If the rig lacks a joint, or one does not hang from the one before it.
    pub fn new(bank: &Bank, rig: RigId, hips: &str, [left, right]: [[&str; 3]; 2]) -> Result<Self> {
        let (hips, legs) = (bank.joint(rig, hips)?, [bank.find_limb(rig, left)?, bank.find_limb(rig, right)?]);
        let shape = Shape::legs(bank, rig.index, hips.joint.into(), legs)?;
        Ok(Self { rig, shape, settings: FootSettings::new(bank.tables()) })
    }

    setters! {
        /// The most by which a foot is raised; otherwise 0.5 m.
        max_step_up: f32;
        /// The most by which a foot is lowered; otherwise 0.5 m.
        max_step_down: f32;
        /// Whether the hips sink with the lower foot, as they otherwise do.
        adjust_hips: bool;
        /// The time in which a foot makes half of a change; otherwise 40 ms.
        foot_smoothing: Duration => as_secs_f32;
        /// The same for the hips; otherwise 80 ms.
        hips_smoothing: Duration => as_secs_f32;
        /// The most by which a foot tilts to a slope, in degrees up to 180; otherwise 45.
        max_foot_angle: f32;
        /// How far above its height at rest a foot has stopped tilting; otherwise 0.1 m.
        foot_lift_height: f32;
    }
}

impl From<Footing> for Correction {
    fn from(Footing { rig, shape, settings }: Footing) -> Self {
        Self { rig, shape, values: settings.values([Ground::NONE; 2]), model: None }
    }
}

/// Offers an actor to the host's physics; see [`Span::ragdoll`](crate::Span::ragdoll). Its weight is how much shows of
/// the pose that comes back. Its settings are only passed on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ragdoll {
    rig: RigId,
    shape: Shape,
    settings: RagdollSettings,
}

impl Ragdoll {
    /// A humanoid's hips, spine, head, and upper and lower arms and legs: 11 parts.
    ///
    /// # Errors
    /// If the rig was not baked as a humanoid.
    pub fn humanoid(bank: &Bank, rig: RigId) -> Result<Self> {
        Self::of_humanoid(bank, rig, Humanoid::Body)
    }

    /// The same with its hands and feet: 15 parts.
    ///
    /// # Errors
    /// If the rig was not baked as a humanoid.
    pub fn humanoid_with_hands_and_feet(bank: &Bank, rig: RigId) -> Result<Self> {
        Self::of_humanoid(bank, rig, Humanoid::BodyWithHandsAndFeet)
    }

    fn of_humanoid(bank: &Bank, rig: RigId, body: Humanoid) -> Result<Self> {
        Ok(Self { rig, shape: Shape::humanoid(bank, rig.checked(bank)?, body)?, settings: RagdollSettings::DEFAULT })
    }

    /// For any rig: from 1 to 16 joints in any order, which all hang from one of them.
    ///
    /// # Errors
    /// If the rig lacks a joint, or they are not such a set.
    pub fn new(bank: &Bank, rig: RigId, parts: &[&str]) -> Result<Self> {
        let shape = Shape::body(bank, rig.checked(bank)?, &bank.find_joints(rig, parts)?)?;
        Ok(Self { rig, shape, settings: RagdollSettings::DEFAULT })
    }

    setters! {
        /// Scales both strengths, from 0 for a limp body to 1, which it otherwise is.
        active: f32;
        /// How hard joints are to turn towards the animated pose; otherwise 1.
        muscle_strength: f32;
        /// How hard parts are to be held to their animated places; otherwise 0.5.
        pin_strength: f32;
        /// Whether the first part is the only one that is pinned; otherwise all are.
        pins_only_hips: bool;
        /// Of all the parts; otherwise 70.
        total_mass: f32;
    }
}

impl From<Ragdoll> for Correction {
    fn from(Ragdoll { rig, shape, settings }: Ragdoll) -> Self {
        Self { rig, shape, values: settings.values(), model: None }
    }
}
