//! Plain actors: the game says which clips play, and how.

mod control;
mod mask;
mod playback;
mod stored;

pub(crate) use control::{Order, carry_out, step};
pub use mask::MaskId;
pub use playback::Playback;
pub(crate) use stored::refit;

use crate::core::clock::repeat_micros;
use crate::core::time::{millionths, short_micros};
use crate::{ActorId, ClipId, Crowd, Result, Stage, Time, crowd};
use control::{Others, Which};
use std::time::Duration;
use throng_formats::bank::NONE;

/// Commands for one plain actor, from [`Crowd::plain`]. They act on the base stage at the present time, unless
/// [`stage`](Self::stage) or [`at`](Self::at) says otherwise.
///
/// Every command fails if its time has passed, if a number is out of range, or if a handle is another bank's. Durations
/// are an hour at most.
#[derive(Debug)]
pub struct PlainCommands<'a> {
    crowd: &'a mut Crowd,
    actor: ActorId,
    rig: u32,
    time: Option<Time>,
    stage: Stage,
    only: Option<ClipId>,
}

impl<'a> PlainCommands<'a> {
    pub(crate) fn new(crowd: &'a mut Crowd, actor: ActorId, kind: u32) -> Self {
        Self { rig: crowd.span.kinds[kind as usize].rig, crowd, actor, time: None, stage: Stage::BASE, only: None }
    }

    /// Makes the commands act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Makes the commands act on another stage.
    #[must_use]
    pub fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    /// Makes [`stop`](Self::stop), [`set_rate`](Self::set_rate) and [`seek`](Self::seek) act on one clip, not on all
    /// of the stage's.
    #[must_use]
    pub fn only(self, clip: ClipId) -> Self {
        Self { only: Some(clip), ..self }
    }

    /// Cuts to a clip, from its start, in place of all that the stage plays.
    ///
    /// # Errors
    /// If the clip or mask is another rig's, or the clip is additive and the stage is not, or the reverse.
    pub fn play(&mut self, playback: impl Into<Playback>) -> Result<&mut Self> {
        self.start(playback.into().restart(), Duration::ZERO, Others::FadeOut)
    }

    /// Fades a clip in and all else on the stage out, from whatever shows now.
    ///
    /// Asking again for the clip that is playing or fading in changes neither its clock nor its fade, so this can be
    /// called every frame. A loop that is fading out comes back from where it is; a one-shot starts again. An attack is
    /// the exception: its first hit counts from each call, and unless that is the hit already due, the swing starts again.
    ///
    /// # Errors
    /// As for [`play`](Self::play).
    pub fn cross_fade(&mut self, playback: impl Into<Playback>, fade: Duration) -> Result<&mut Self> {
        self.start(playback.into(), fade, Others::FadeOut)
    }

    /// Fades a clip to its [`weight`](Playback::weight), starting it if need be, and leaves the stage's other clips as
    /// they are. A clip that reaches 0 is dropped.
    ///
    /// # Errors
    /// As for [`play`](Self::play).
    pub fn blend(&mut self, playback: impl Into<Playback>, fade: Duration) -> Result<&mut Self> {
        self.start(playback.into(), fade, Others::Stay)
    }

    fn start(&mut self, playback: Playback, fade: Duration, others: Others) -> Result<&mut Self> {
        let start = playback.checked(self.crowd, self.rig, self.stage)?;
        self.give(Order::Start { start, fade: short_micros("the fade", fade)?, others })
    }

    /// Fades the stage's clips out. They report nothing more, and an attack among them is cancelled. With nothing on its
    /// base stage, an actor is in its rest pose.
    ///
    /// # Errors
    /// As for every command.
    pub fn stop(&mut self, fade: Duration) -> Result<&mut Self> {
        self.give(Order::Stop(self.which()?, short_micros("the fade", fade)?))
    }

    /// Changes the rate, from −1,000 to 1,000, without moving the clips: 0 pauses and a negative one plays in reverse.
    /// A clip with attack timing keeps that.
    ///
    /// # Errors
    /// As for every command.
    pub fn set_rate(&mut self, rate: f32) -> Result<&mut Self> {
        self.give(Order::Rate(self.which()?, millionths("the rate", rate, -1000.0)?))
    }

    /// Jumps to a time of the clip, which wraps in a loop and is clamped in a one-shot. Nothing on the way is reported,
    /// only a marker on that very time. A clip with attack timing does not move.
    ///
    /// # Errors
    /// As for every command.
    pub fn seek(&mut self, time: Duration) -> Result<&mut Self> {
        self.give(Order::Seek(self.which()?, short_micros("the time", time)?))
    }

    /// Changes an attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.crowd.order(self.actor, self.time, crowd::Order::Repeat(repeat_micros(repeat)?))?;
        Ok(self)
    }

    fn which(&self) -> Result<Which> {
        Ok(Which { stage: self.stage, clip: self.only.map_or(Ok(NONE), |clip| clip.checked(&self.crowd.bank))? })
    }

    fn give(&mut self, order: Order) -> Result<&mut Self> {
        self.crowd.order(self.actor, self.time, crowd::Order::Plain(order))?;
        Ok(self)
    }
}
