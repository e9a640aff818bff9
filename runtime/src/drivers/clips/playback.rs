//! How a clip is to be played.

use super::control::{IfPlaying, Start, Timing};
use crate::core::clock::{HitPoint, Wrap};
use crate::core::time::{millionths, short_micros};
use crate::{Attack, ClipId, Error, ErrorKind, MaskId, Name, Result, Span, Stage};
use std::time::Duration;
use throng_formats::bank::{Clip, NONE};

/// A clip and how to play it. A bare [`ClipId`] converts to one: at its own speed and full weight, from its start,
/// looping or not as it was baked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    clip: ClipId,
    rate: f32,
    weight: f32,
    wrap: Option<Wrap>,
    from: Option<Duration>,
    mask: Option<MaskId>,
    attack: Option<Attack>,
    hit_point: HitPoint,
    in_phase: bool,
    ending: Option<Duration>,
    if_playing: IfPlaying,
}

impl From<ClipId> for Playback {
    #[inline]
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}

impl Playback {
    /// The clip as it was baked.
    #[inline]
    pub fn new(clip: ClipId) -> Self {
        let (wrap, from, mask, attack, hit_point) = (None, None, None, None, HitPoint::Event);
        Self {
            clip,
            rate: 1.0,
            weight: 1.0,
            wrap,
            from,
            mask,
            attack,
            hit_point,
            in_phase: false,
            ending: None,
            if_playing: IfPlaying::CarryOn,
        }
    }

    /// From −1,000 to 1,000, exact to a millionth. A negative rate plays in reverse, from the end. No cycle is played in
    /// less than 1 ms.
    #[inline]
    #[must_use]
    pub fn rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// From 0 to 1,000. On the base stage only the ratios count.
    #[inline]
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Wraps at the end.
    #[inline]
    #[must_use]
    pub fn looping(self) -> Self {
        Self { wrap: Some(Wrap::Loop), ..self }
    }

    /// Reports [`EventKind::End`](crate::EventKind::End) at the end, and holds the last frame.
    #[inline]
    #[must_use]
    pub fn once(self) -> Self {
        Self { wrap: Some(Wrap::Once), ..self }
    }

    /// Plays [once](Self::once), and then fades out by itself, as a flinch should. Each command
    /// [starts it again](Self::restart). The fade is a minute at most, and counts whole milliseconds.
    #[inline]
    #[must_use]
    pub fn then_fade_out(self, fade: Duration) -> Self {
        let restarting = if self.if_playing == IfPlaying::CarryOn { self.restart() } else { self };
        Self { ending: Some(fade), ..restarting.once() }
    }

    /// Starts at a time of the clip, which wraps in a loop and is clamped in a one-shot. Earlier markers are skipped.
    #[inline]
    #[must_use]
    pub fn starting_at(self, time: Duration) -> Self {
        Self { from: Some(time), ..self }
    }

    /// Starts again even if the clip is playing; the old run fades out beside the new.
    #[inline]
    #[must_use]
    pub fn restart(self) -> Self {
        Self { if_playing: IfPlaying::Restart, ..self }
    }

    /// Starts a further run even if the clip is playing, which [`blend`](crate::PlainCommands::blend) then leaves as it
    /// is. A pose has 64 layers at most; one more pushes out the lightest.
    #[inline]
    #[must_use]
    pub fn overlapping(self) -> Self {
        Self { if_playing: IfPlaying::Overlap, ..self }
    }

    /// Multiplies its weight, joint by joint.
    #[inline]
    #[must_use]
    pub fn mask(self, mask: MaskId) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Shares one phase with the stage's heaviest clip, so that a walk and a run keep their feet in step. The cycle
    /// takes the weighted mean of the clips' lengths, and only the heaviest reports its markers.
    #[inline]
    #[must_use]
    pub fn in_phase(self) -> Self {
        Self { in_phase: true, ..self }
    }

    /// Loops with its event marker on the game's hits, whatever the rate, start and wrap say. An actor has one attack:
    /// this replaces an earlier one, and ends when its clip is stopped or replaced.
    #[inline]
    #[must_use]
    pub fn attack(self, attack: Attack) -> Self {
        Self { attack: Some(attack), ..self }
    }

    /// Puts a named marker on the attack's hits, in place of the event marker.
    #[inline]
    #[must_use]
    pub fn hit_on(self, marker: Name) -> Self {
        Self { hit_point: HitPoint::Marker(marker), ..self }
    }

    /// Puts a time of the clip on the attack's hits, for a clip with no markers.
    #[inline]
    #[must_use]
    pub fn hit_at(self, time: Duration) -> Self {
        Self { hit_point: HitPoint::Time(time), ..self }
    }

    /// The rig that its clip is for.
    pub(crate) fn rig(&self, span: &Span) -> Result<u32> {
        Ok(span.bank.tables().clips[self.clip.checked(&span.bank)? as usize].rig)
    }

    #[inline]
    pub(crate) fn checked(&self, span: &Span, rig: u32, stage: Stage) -> Result<Start> {
        let (t, index) = (span.bank.tables(), self.clip.checked(&span.bank)?);
        let clip = &t.clips[index as usize];
        let name = || t.name(clip.name);
        if clip.rig != rig {
            let own = t.name(t.rigs[clip.rig as usize].name);
            let actor = match t.rigs.get(rig as usize) {
                Some(rig) => format!("the actor's rig is `{}`", t.name(rig.name)),
                None => "the model that it would play on is rigid".into(),
            };
            let message = format!("clip `{}` was baked for rig `{own}`, and {actor}", name());
            return Err(Error::new(ErrorKind::WrongRig, message));
        }
        if (clip.flags & Clip::ADDITIVE != 0) != stage.is_additive() {
            let cure = if stage.is_additive() {
                "is not additive; bake it as such"
            } else {
                "is additive; give it an additive stage"
            };
            return Err(Error::argument(format_args!("clip `{}` {cure}", name())));
        }
        let timing = match self.attack {
            Some(attack) => Timing::Attack(attack.checked()?, self.hit_point.phase(&span.bank, clip)?),
            None if self.in_phase => Timing::InPhase,
            None => Timing::Free,
        };
        let ending = match self.ending.filter(|_| self.attack.is_none()).map(|fade| fade.as_millis()) {
            None => 0,
            Some(millis @ ..=60_000) => millis as u16 + 1,
            Some(_) => return Err(Error::argument("the fade at a clip's end must be a minute at most")),
        };
        let baked = if clip.flags & Clip::LOOPS != 0 { Wrap::Loop } else { Wrap::Once };
        Ok(Start {
            clip: index,
            rate: millionths("the rate", self.rate, -1000.0)?,
            weight: millionths("the weight", self.weight, 0.0)?,
            from: self.from.map_or(Ok(NONE), |time| short_micros("the starting time", time))?,
            mask: self.mask.map_or(Ok(0), |mask| mask.checked(&span.masks, rig))?,
            wrap: if self.attack.is_some() { Wrap::Loop } else { self.wrap.unwrap_or(baked) },
            if_playing: self.if_playing,
            ending,
            stage,
            timing,
        })
    }
}
