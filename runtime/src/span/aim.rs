//! Aim: a joint, or a whole prop, that is turned by a yaw and a pitch from where it is animated.

use super::{AimState, Span, View};
use crate::Result;
use crate::core::axes::Axes;
use crate::core::clock::Fade;
use crate::core::model::wearer_of;
use crate::core::seat::ModelKey;
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time_scale::Moment;
use throng_formats::bank::{NONE, Tables};

/// The most aims that an actor has at once.
pub(crate) const MAX_AIMS: usize = 32;
/// No angle that is stored is larger. An unlimited yaw starts up to half a circle beyond its target.
const LARGEST_ANGLE: f32 = 720.0;

/// A checked [`Aim`](crate::Aim), with its angles already within their limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AimCommand {
    pub model: ModelKey,
    pub joint: u32,
    pub yaw: f32,
    pub pitch: f32,
    pub resting_yaw: f32,
    /// Degrees a second; 0 turns at once.
    pub speed: f32,
    /// Whether the yaw has no limits, and so takes the shorter way round.
    pub goes_round: bool,
}

impl AimCommand {
    pub const BLANK: Self = Self {
        model: ModelKey::ROOT,
        joint: NONE,
        yaw: 0.0,
        pitch: 0.0,
        resting_yaw: 0.0,
        speed: 0.0,
        goes_round: false,
    };

    /// An angle that goes from `from` to `to` at the turning speed, unless it is on its way there at that speed already.
    fn turning(&self, last: Fade, from: f32, to: f32, now: i64) -> Fade {
        let micros = if self.speed > 0.0 { f64::from((to - from).abs()) / f64::from(self.speed) * 1e6 } else { 0.0 };
        let end = now + libm::round(micros).min(u32::MAX.into()) as i64;
        // Rounding must not move the arrival of a command that is repeated in every turn.
        let is_repeat = last.target() == to && (last.end().max(now) - end).abs() <= (end - now) / 1000 + 2;
        if is_repeat { last } else { Fade::across(now, end, from, to) }
    }

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { model, joint, yaw, pitch, resting_yaw, speed, goes_round } = self;
        transfer_target(a, model, joint, resting_yaw)?;
        a.number("yaw", yaw, -360.0..=360.0)?;
        a.number("pitch", pitch, -360.0..=360.0)?;
        a.number("speed", speed, 0.0..=f32::MAX)?;
        a.flag("goes_round", goes_round)
    }
}

/// A joint that a patch has taken away leaves an aim that finds no model.
fn transfer_target(a: &mut Archive, model: &mut ModelKey, joint: &mut u32, resting_yaw: &mut f32) -> Result<()> {
    a.optional("resting", *resting_yaw != 0.0, |a| a.number("yaw", resting_yaw, -180.0..=180.0))?;
    model.transfer(a)?;
    if a.has("has_joint", *joint != NONE)? {
        a.refer("joint", Table::NAME, joint, Need::Never)?;
        *model = if *joint == NONE { ModelKey::NOTHING } else { *model };
    } else {
        *joint = NONE;
    }
    Ok(())
}

impl AimState {
    /// The yaw and the pitch at the actor's own time, in degrees.
    pub fn angles(&self, time: i64) -> [f32; 2] {
        [self.yaw.weight(time), self.pitch.weight(time)]
    }

    /// Whether it turns nothing from `time` on.
    pub fn is_idle(&self, time: i64) -> bool {
        self.angles(time) == [0.0; 2] && [self.yaw.target(), self.pitch.target()] == [0.0; 2]
    }

    /// Its rotation in the actor's own space, as a quaternion: the pitch, and then the yaw. None if it turns nothing.
    pub fn rotation(&self, t: &Tables, time: i64) -> Option<[f32; 4]> {
        let [yaw, pitch] = Some(self.angles(time)).filter(|&angles| angles != [0.0; 2])?;
        Some(Axes::of(t).aiming([yaw, pitch, self.resting_yaw].map(|angle| f64::from(angle).to_radians())))
    }

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { model, joint, yaw, pitch, resting_yaw } = self;
        transfer_target(a, model, joint, resting_yaw)?;
        yaw.transfer_within(a, "yaw", -LARGEST_ANGLE..=LARGEST_ANGLE)?;
        pitch.transfer_within(a, "pitch", -LARGEST_ANGLE..=LARGEST_ANGLE)
    }
}

impl<'a> View<'a> {
    /// The aims on the pose of the model at `place`, each with its joint's number.
    pub fn joint_aims(self, t: &'a Tables, place: usize) -> impl Iterator<Item = (u16, &'a AimState)> {
        let models = self.models();
        self.aims().iter().filter(|aim| aim.joint != NONE).filter_map(move |aim| {
            aim.model.find(t, models).filter(|&aimed| wearer_of(models, aimed) == wearer_of(models, place))?;
            Some((models[place].joint_named(t, aim.joint)?, aim))
        })
    }

    /// The aim that turns the whole prop at `place`.
    pub fn model_aim(self, t: &Tables, place: usize) -> Option<&'a AimState> {
        self.aims().iter().find(|aim| aim.joint == NONE && place > 0 && aim.model.find(t, self.models()) == Some(place))
    }
}

impl Span {
    /// Starts to turn. An actor that has too many aims loses the one that it was given first.
    pub(crate) fn set_aim(&mut self, actor: u32, now: Moment, command: &AimCommand) {
        let (AimCommand { model, joint, .. }, look) = (*command, self.latest_view(actor));
        let is_same =
            |aim: &AimState| aim.joint == joint && aim.model.is_same_model(&model, self.bank.tables(), look.models());
        let known = look.aims().iter().position(is_same);
        self.edit_extras(actor, now.crowd, |extras| {
            let aims = &mut extras.aims;
            let place = known.unwrap_or_else(|| {
                aims.push(AimState { model, joint, yaw: Fade::level(0.0), pitch: Fade::level(0.0), resting_yaw: 0.0 });
                aims.len() - 1
            });
            let aim = &mut aims[place];
            let [mut yaw, pitch] = aim.angles(now.own);
            aim.resting_yaw = command.resting_yaw;
            if command.goes_round {
                yaw = command.yaw + libm::remainderf(yaw - command.yaw, 360.0);
            }
            aim.yaw = command.turning(aim.yaw, yaw, command.yaw, now.own);
            aim.pitch = command.turning(aim.pitch, pitch, command.pitch, now.own);
            aims.retain(|aim| !aim.is_idle(now.own));
            aims.drain(..aims.len().saturating_sub(MAX_AIMS));
        });
    }
}
