//! How the game names a place on an actor, and says where to aim.

use super::{AimCommand, Span, checked_model, places_to_search};
use crate::core::axes::Axes;
use crate::core::model::Model;
use crate::core::seat::{ModelKey, Seat};
use crate::{ActorId, Error, ErrorKind, Name, Result, Time, Transform};
use throng_formats::bank::NONE;
use ultraviolet::Vec3;

/// A place on an actor for a prop or another actor to sit. A bare [`Name`] converts to one: that prop point or joint, on
/// the first of the actor's models that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Socket {
    name: Option<Name>,
    model: Option<u16>,
    offset: Transform,
}

impl From<Name> for Socket {
    fn from(name: Name) -> Self {
        Self::new(name)
    }
}

impl Socket {
    /// A model's origin. A skinned mesh that is added there, on the model's own rig, shares its pose as clothing does.
    pub const ORIGIN: Self = Self { name: None, model: None, offset: Transform::IDENTITY };

    /// A prop point or a joint.
    pub const fn new(name: Name) -> Self {
        Self { name: Some(name), ..Self::ORIGIN }
    }

    /// Takes it on one model, by its number among the actor's present [`Span::models`].
    pub const fn on_model(self, model: u16) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Moves, turns or scales what sits there, in the socket's space.
    pub fn offset(self, offset: impl Into<Transform>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    pub(crate) fn checked(&self, span: &Span, actor: ActorId, models: &[Model]) -> Result<Seat> {
        if !self.offset.0.iter().all(|number| number.abs() <= Seat::LARGEST_OFFSET) {
            return Err(Error::argument("the numbers of an offset must be finite, and 10,000 at most"));
        }
        let (place, name) = match self.name {
            Some(name) => (span.find_socket(models, actor, self.model, name)?.0, name.index),
            None => (checked_model(models, actor, self.model.unwrap_or(0))?, NONE),
        };
        Ok(Seat { model: ModelKey::of(span.bank.tables(), models, place), name, offset: self.offset })
    }
}

/// Turns a joint, a rigid node or a whole prop from where it is animated; see
/// [`ActorCommands::aim`](crate::ActorCommands::aim).
///
/// Angles are in degrees, in the actor's own space: the yaw to the left and the pitch upwards. An aim below another adds
/// to it, so a turret takes the yaw and its barrel only the pitch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Aim {
    joint: Option<Name>,
    model: Option<u16>,
    angles: [f32; 2],
    direction: Option<Vec3>,
    resting_yaw: f32,
    yaw_limits: Option<[f32; 2]>,
    pitch_limits: [f32; 2],
    speed: Option<f32>,
}

impl Aim {
    const NEUTRAL: Self = Self {
        joint: None,
        model: None,
        angles: [0.0; 2],
        direction: None,
        resting_yaw: 0.0,
        yaw_limits: None,
        pitch_limits: [-180.0, 180.0],
        speed: None,
    };

    /// For a joint or rigid node, on the first of the actor's models that has it. With no angles, it turns back.
    pub const fn joint(name: Name) -> Self {
        Self { joint: Some(name), ..Self::NEUTRAL }
    }

    /// For a whole prop, about its origin, by its number among the actor's present [`Span::models`].
    pub const fn prop(model: u16) -> Self {
        Self::NEUTRAL.on_model(model)
    }

    /// Takes the joint of one model, by its number among the actor's present [`Span::models`]. A model and what it wears,
    /// such as a cape, turn together, whichever of them is named.
    pub const fn on_model(self, model: u16) -> Self {
        Self { model: Some(model), ..self }
    }

    /// To the left. With no limits it gets there by the shorter way round.
    pub const fn yaw(self, degrees: f32) -> Self {
        Self { angles: [degrees, self.angles[1]], ..self }
    }

    /// Upwards.
    pub const fn pitch(self, degrees: f32) -> Self {
        Self { angles: [self.angles[0], degrees], ..self }
    }

    /// Takes the yaw and the pitch that point it in a direction of the actor's own space.
    pub fn towards(self, direction: impl Into<Vec3>) -> Self {
        Self { direction: Some(direction.into()), ..self }
    }

    /// Says which way it points before it is aimed, in degrees to the left of the actor's forward axis: 180 for a rear turret.
    /// [`towards`](Self::towards) then turns it from there, and the pitch raises that side. Otherwise it points forwards.
    pub const fn resting_yaw(self, degrees: f32) -> Self {
        Self { resting_yaw: degrees, ..self }
    }

    /// Keeps the yaw between two angles from −360 to 360, also on its way.
    pub const fn yaw_within(self, least: f32, most: f32) -> Self {
        Self { yaw_limits: Some([least, most]), ..self }
    }

    /// Keeps the pitch between two angles from −360 to 360.
    pub const fn pitch_within(self, least: f32, most: f32) -> Self {
        Self { pitch_limits: [least, most], ..self }
    }

    /// Turns each angle by so many degrees in a second of the actor's own time, from 0.2 up. Otherwise it turns at once.
    pub const fn speed(self, degrees_per_second: f32) -> Self {
        Self { speed: Some(degrees_per_second), ..self }
    }

    /// The place of its model, and its joint's name or `NONE`.
    fn target(&self, span: &Span, actor: ActorId, models: &[Model]) -> Result<(usize, u32)> {
        let (t, mut places) = (span.bank.tables(), places_to_search(models, actor, self.model)?);
        let Some(joint) = self.joint.map(|name| name.checked(&span.bank)).transpose()? else {
            let is_root =
                || Error::argument("the first model is no prop; aim one of its joints, or turn the actor itself");
            return places.next().filter(|&place| place > 0).map(|place| (place, NONE)).ok_or_else(is_root);
        };
        let unknown =
            || Error::new(ErrorKind::UnknownName, format_args!("{actor} has no joint `{}` to aim", t.name(joint)));
        places
            .find(|&place| models[place].joint_named(t, joint).is_some())
            .map(|place| (place, joint))
            .ok_or_else(unknown)
    }

    pub(crate) fn checked(&self, span: &Span, actor: ActorId, models: &[Model]) -> Result<AimCommand> {
        let (t, (place, joint)) = (span.bank.tables(), self.target(span, actor, models)?);
        let angles = self.direction.map_or(self.angles, |direction| {
            let [yaw, pitch] = Axes::of(t).angles_of(direction.as_array().map(f64::from));
            [yaw - self.resting_yaw, pitch]
        });
        if !angles.iter().chain([&self.resting_yaw]).all(|angle| angle.is_finite()) {
            return Err(Error::argument("an aim's angles or direction must be finite"));
        }
        let limited = |angle: f32, [least, most]: [f32; 2]| {
            if !(-360.0 <= least && least <= most && most <= 360.0) {
                return Err(Error::argument(format_args!(
                    "the limits are {least} and {most}; they must rise within −360 to 360"
                )));
            }
            let middle = (least + most) / 2.0;
            let is_within = (least..=most).contains(&angle);
            Ok(if is_within { angle } else { (middle + libm::remainderf(angle - middle, 360.0)).clamp(least, most) })
        };
        if let Some(speed) = self.speed.filter(|speed| !(0.2..=f32::MAX).contains(speed)) {
            return Err(Error::argument(format_args!(
                "the turning speed is {speed}; it must be 0.2 degrees a second or more"
            )));
        }
        Ok(AimCommand {
            model: ModelKey::of(t, models, place),
            joint,
            yaw: limited(angles[0], self.yaw_limits.unwrap_or([-180.0, 180.0]))?,
            pitch: limited(angles[1], self.pitch_limits)?,
            resting_yaw: libm::remainderf(self.resting_yaw, 360.0) + 0.0,
            speed: self.speed.unwrap_or(0.0),
            goes_round: self.yaw_limits.is_none(),
        })
    }
}

impl Span {
    /// The yaw and the pitch that the joint or prop of an [`Aim`] has got to, in degrees, with the yaw from −180 to 180.
    /// The aim's own angles are not read.
    ///
    /// # Errors
    /// As for [`Span::models`], and if the actor has no such joint or prop at that time.
    pub fn aim(&self, actor: ActorId, aim: Aim, time: Time) -> Result<[f32; 2]> {
        let (t, look) = (self.bank.tables(), self.look_at(actor, time, super::Side::After)?);
        let (place, joint) = aim.target(self, actor, look.models())?;
        let state =
            look.aims().iter().find(|own| own.joint == joint && own.model.find(t, look.models()) == Some(place));
        let [yaw, pitch] = state.map_or([0.0; 2], |state| state.angles(look.own_time(time.0)));
        Ok([libm::remainderf(yaw, 360.0), pitch])
    }
}
