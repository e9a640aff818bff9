//! Commands that pick clips: for a plain actor, for any actor's overlays, and for the game's own drivers.

use super::{Address, Command, CommandBuffer, CommandSink, Request};
use crate::core::clock::repeat_micros;
use crate::core::seat::ModelKey;
use crate::core::time::{millionths, short_micros};
use crate::crowd::drivers::DriverKind;
use crate::crowd::queue::{Bulky, Queued};
use crate::drivers::clips::{self, ClipCommand, Others, Which};
use crate::span::places_to_search;
use crate::{ActorId, ClipId, Crowd, Error, Playback, Result, Span, Stage, Time, Turn};
use std::time::Duration;
use throng_formats::bank::NONE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ClipRequest {
    what: What,
    stage: Stage,
    only: Option<ClipId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum What {
    /// With the fade's duration.
    Start(Playback, u32, Others),
    Stop(u32),
    Rate(i32),
    Seek(u32),
    Repeat(u32),
}

impl ClipRequest {
    /// `rig` is that of the model that it is for.
    #[inline(always)]
    fn checked(&self, span: &Span, rig: u32) -> Result<ClipCommand> {
        let which = || {
            Ok::<_, Error>(Which {
                stage: self.stage,
                clip: self.only.map_or(Ok(NONE), |clip| clip.checked(&span.bank))?,
            })
        };
        Ok(match self.what {
            What::Start(ref playback, fade, others) => {
                ClipCommand::Start { start: playback.checked(span, rig, self.stage)?, fade, others }
            }
            What::Stop(fade) => ClipCommand::Stop(which()?, fade),
            What::Rate(rate) => ClipCommand::Rate(which()?, rate),
            What::Seek(time) => ClipCommand::Seek(which()?, time),
            What::Repeat(repeat) => ClipCommand::Repeat(repeat),
        })
    }
}

impl CommandBuffer {
    /// Commands for a plain actor.
    pub fn plain(&mut self, actor: ActorId) -> PlainCommands<'_, Self> {
        PlainCommands::new(Address::new(self, actor), Target::Driver)
    }

    /// Commands for any actor's overlays; see [`Crowd::overlay`].
    pub fn overlay(&mut self, actor: ActorId) -> OverlayCommands<'_, Self> {
        PlainCommands::new(Address::new(self, actor), Target::Overlays(None))
    }
}

impl Crowd {
    /// Commands for a plain actor: one whose driver is [the clips that the game picks](crate::DriverId::Clips).
    ///
    /// # Errors
    /// If the id is stale, or the actor has another driver.
    #[inline]
    pub fn plain(&mut self, actor: ActorId) -> Result<PlainCommands<'_>> {
        self.state_of(actor, DriverKind::Clips)?;
        Ok(PlainCommands::new(Address::new(self, actor), Target::Driver))
    }

    /// Commands for clips that lie over whatever drives an actor, such as a flinch on a walking unit. They act on
    /// [`Stage::over(0)`](Stage::over) unless [`stage`](PlainCommands::stage) says otherwise, and outlast a change of
    /// driver. They report their markers, and can have an attack of their own beside the driver's.
    ///
    /// A clip plays on the first model that has its rig, and the other commands act on all models, unless
    /// [`model`](PlainCommands::model) says which. What that model wears, such as a cape, follows it.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn overlay(&mut self, actor: ActorId) -> Result<OverlayCommands<'_>> {
        self.roster.get(actor)?;
        Ok(PlainCommands::new(Address::new(self, actor), Target::Overlays(None)))
    }

    #[inline(always)]
    pub(super) fn take_clip_request(&mut self, actor: ActorId, time: Option<i64>, request: &ClipRequest) -> Result<()> {
        self.state_of(actor, DriverKind::Clips)?;
        self.prepare_models(actor.index);
        let command = request.checked(&self.span, self.rig_of(actor.index))?;
        self.enqueue(time, actor, Queued::Clips(command));
        Ok(())
    }

    pub(super) fn take_overlay_request(
        &mut self,
        actor: ActorId,
        time: Option<i64>,
        model: Option<u16>,
        request: &ClipRequest,
    ) -> Result<()> {
        if request.stage == Stage::BASE {
            return Err(Error::argument(
                "the base stage is the driver's; give an overlay `Stage::over` or `Stage::additive`",
            ));
        }
        self.prepare_models(actor.index);
        let (t, models) = (self.bank.tables(), self.present_models(actor.index));
        let places = places_to_search(models, actor, model)?;
        let place = match &request.what {
            What::Start(playback, ..) => {
                let rig = playback.rig(&self.span)?;
                // If no model has the rig, checking the clip against the first says so.
                Some(places.clone().find(|&place| models[place].rig(t) == rig).unwrap_or(places.start))
            }
            _ => model.map(usize::from),
        };
        let command = request.checked(&self.span, place.map_or(NONE, |place| models[place].rig(t)))?;
        self.enqueue_bulky(time, actor, Bulky::Overlay(place.map(|place| ModelKey::of(t, models, place)), command));
        Ok(())
    }
}

impl Turn<'_> {
    /// Commands for the actor's clips, as for a plain actor. They act at once.
    pub fn clips(&mut self) -> PlainCommands<'_, Self> {
        PlainCommands::new(Address::new(self, self.actor), Target::Driver)
    }
}

impl CommandSink for Turn<'_> {
    fn send(&mut self, command: Command) -> Result<()> {
        let (Request::Clips(request), None, true) = (command.request, command.time, command.actor == self.actor) else {
            return Err(Error::argument(
                "a driver commands only its own actor's clips, and at once; use `wake_in` to wait",
            ));
        };
        let rig = self.span.models_of(self.actor.index)[0].rig(self.t);
        request.checked(self.span, rig).map(|command| clips::carry_out(command, 0, self))
    }
}

/// Whose clips a builder commands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Driver,
    /// With the number of the model, if the game has said.
    Overlays(Option<u16>),
}

/// Commands for an actor's overlays, from [`Crowd::overlay`]. They are those of a plain actor.
pub type OverlayCommands<'a, S = Crowd> = PlainCommands<'a, S>;

/// Commands that pick clips, from [`Crowd::plain`], [`Crowd::overlay`] or [`Turn::clips`]. They act at the present time, and
/// a driver's on the base stage, unless [`at`](Self::at) or [`stage`](Self::stage) says otherwise.
///
/// Every command fails if its time has passed, if a number is out of range, or if a handle is another bank's. Durations
/// are an hour at most.
#[derive(Debug)]
pub struct PlainCommands<'a, S = Crowd> {
    address: Address<'a, S>,
    target: Target,
    stage: Stage,
    only: Option<ClipId>,
}

impl<'a, S: CommandSink> PlainCommands<'a, S> {
    #[inline]
    pub(super) fn new(address: Address<'a, S>, target: Target) -> Self {
        let stage = if let Target::Driver = target { Stage::BASE } else { Stage::over(0) };
        Self { address, target, stage, only: None }
    }

    /// Makes the commands act on the overlays of one model, by its number among the actor's present [`Span::models`]. A
    /// driver poses only the first model, so on its builder this too gives overlays, from [`Stage::over(0)`](Stage::over) up.
    #[must_use]
    pub fn model(self, model: u16) -> Self {
        Self { target: Target::Overlays(Some(model)), stage: self.stage.max(Stage::over(0)), ..self }
    }

    /// Makes the commands act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { address: self.address.at(time), ..self }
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

    #[inline(always)]
    fn start(&mut self, playback: Playback, fade: Duration, others: Others) -> Result<&mut Self> {
        self.give(What::Start(playback, short_micros("the fade", fade)?, others))
    }

    /// Fades the stage's clips out. They report nothing more, and an attack among them is cancelled. With nothing on its
    /// base stage, an actor is in its rest pose.
    ///
    /// # Errors
    /// As for every command.
    pub fn stop(&mut self, fade: Duration) -> Result<&mut Self> {
        self.give(What::Stop(short_micros("the fade", fade)?))
    }

    /// Changes the rate, from −1,000 to 1,000, without moving the clips: 0 pauses and a negative one plays in reverse.
    /// A clip with attack timing keeps that.
    ///
    /// # Errors
    /// As for every command.
    pub fn set_rate(&mut self, rate: f32) -> Result<&mut Self> {
        self.give(What::Rate(millionths("the rate", rate, -1000.0)?))
    }

    /// Jumps to a time of the clip, which wraps in a loop and is clamped in a one-shot. Nothing on the way is reported,
    /// only a marker on that very time. A clip with attack timing does not move.
    ///
    /// # Errors
    /// As for every command.
    pub fn seek(&mut self, time: Duration) -> Result<&mut Self> {
        self.give(What::Seek(short_micros("the time", time)?))
    }

    /// Changes an attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.give(What::Repeat(repeat_micros(repeat)?))
    }

    #[inline(always)]
    fn give(&mut self, what: What) -> Result<&mut Self> {
        let request = ClipRequest { what, stage: self.stage, only: self.only };
        match self.target {
            Target::Driver => self.address.send(Request::Clips(request))?,
            Target::Overlays(model) => self.address.send(Request::Overlay(model, request))?,
        }
        Ok(self)
    }
}
