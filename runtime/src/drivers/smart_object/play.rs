//! Carries out the calls, as layers and a warp, and reports what the clip passes.

use super::users::{ObjectCommand, User};
use crate::core::clock::{Clock, Fade, Wrap};
use crate::core::layer::{Band, Layer, MAX_FADING, prune};
use crate::core::root_motion::Up;
use crate::core::time::NEVER;
use crate::drivers::{ReportingClip, Turn};
use crate::span::Warp;
use crate::{EventKind, RootMotion, Stage};
use bytemuck::Zeroable;
use throng_formats::bank::objects::Choice;
use throng_formats::bank::{Marker, Tables};

/// It covers all that the actor's driver has made.
const STAGE: Stage = Stage::over(u8::MAX).in_band(Band::OBJECT);

impl User {
    pub fn carry_out(&mut self, command: &ObjectCommand, turn: &mut Turn) {
        turn.draft_layers();
        if command.flags & ObjectCommand::PLAYS != 0 {
            self.start(turn, command);
        } else if self.is_playing == 1 {
            self.stop(turn, command.fade);
            turn.span.replace_warps(turn.actor.index, turn.now, &[]);
        }
        turn.commit_layers();
    }

    /// Fades out the layers of the draft.
    fn stop(&mut self, turn: &mut Turn, fade: u32) {
        turn.draft.iter_mut().filter(|layer| layer.is_live()).for_each(|layer| layer.fade_out(turn.now, fade));
        prune(turn.draft, 0, turn.now, MAX_FADING);
        (self.clock, self.fades_out_at, self.choice, self.fragment, self.is_playing) = (Clock::zeroed(), 0, 0, 0, 0);
    }

    fn start(&mut self, turn: &mut Turn, command: &ObjectCommand) {
        let (t, now, index) = (turn.t, turn.now, turn.actor.index);
        let choice = &t.objects.choices[command.choice as usize];
        let clip = t.objects.motions[choice.motion as usize].clip;
        let wrap = if choice.flags & Choice::LOOPS == 0 { Wrap::Once } else { Wrap::Loop };
        let clock = Clock::new(now, 0, t.clips[clip as usize].duration_us, choice.rate, wrap);
        let end = if clock.rate() == 0 { now } else { clock.next_due(now, std::iter::empty(), true) };
        let length = u32::try_from(end - now).unwrap_or(u32::MAX);
        let fades_out_at = if wrap == Wrap::Loop || command.flags & ObjectCommand::HOLDS != 0 { NEVER } else { end };
        *self =
            Self { clock, fades_out_at, choice: command.choice, fragment: command.fragment, is_playing: 1, ..*self };

        let (layers, fade) =
            (&mut *turn.draft, if fades_out_at == NEVER { command.fade } else { command.fade.min(length) });
        layers.iter_mut().for_each(|layer| layer.fade_out(now, fade));
        layers.retain(|layer| t.clips[layer.clip as usize].rig == t.clips[clip as usize].rig);
        prune(layers, 0, now, MAX_FADING);
        let fade = Fade::level(0.0).towards(now, fade, 1.0);
        layers.push(Layer { fade, stage: STAGE, ..Layer::new(clip, clock.settled(), choice.rate) });

        let [actual, start] = command.places.map(|[x, y, z, turn]| RootMotion::new([x, y, z], turn, Up::of(t)));
        // Even a clip of no length takes the actor to its place.
        let until = fades_out_at.max(now + 1);
        let plain = Warp::new(clip, clock, actual, [now, until]);
        if command.flags & ObjectCommand::WARPS == 0 {
            return turn.span.replace_warps(index, now, &[plain]);
        }
        let wait = choice.window_us[0].min(length.saturating_sub(1));
        let since = now + i64::from(wait);
        let warp = Warp::new(clip, clock, start, [since, until]).from(
            t,
            plain.place(t, since),
            choice.window_us[1].min(length - wait),
        );
        let warp = if choice.flags & Choice::KEEPS_HEIGHT == 0 { warp } else { warp.keeping_height(t) };
        turn.span.replace_warps(
            index,
            now,
            &[Warp::new(clip, clock, actual, [now, since]), warp][usize::from(wait == 0)..],
        );
    }

    fn markers<'a>(&self, t: &Tables<'a>) -> &'a [Marker] {
        let motion = &t.objects.motions[t.objects.choices[self.choice as usize].motion as usize];
        t.clips[motion.clip as usize].markers.of(t.markers)
    }

    /// Reports what falls on this instant, and starts to fade out if it is time to.
    pub fn step(&mut self, turn: &mut Turn) {
        if self.is_playing == 0 {
            return;
        }
        if let Some(pass) = turn.pass_of(&self.clock) {
            pass.markers(self.markers(turn.t), |marker, _| {
                turn.report_marker(turn.now, marker, &ReportingClip::SILENT)
            });
            if self.clock.wrap() == Wrap::Once && pass.reaches_end() {
                turn.report(turn.now, EventKind::End, self.fragment, &ReportingClip::SILENT);
            }
        }
        self.clock = self.clock.settled_by(turn.now);
        if self.fades_out_at <= turn.now {
            turn.draft_layers();
            self.stop(turn, turn.t.objects.choices[self.choice as usize].fades_us[1].max(1));
            turn.commit_layers();
        }
    }

    /// When it starts to fade out by itself, or `NEVER`.
    pub fn next_change(&self) -> i64 {
        if self.is_playing == 1 { self.fades_out_at } else { NEVER }
    }

    /// The first instant after `now` at which it has anything to report or change.
    pub fn next_due(&self, t: &Tables, now: i64) -> i64 {
        if self.is_playing == 0 {
            return NEVER;
        }
        self.clock
            .next_due(now, self.markers(t).iter(), self.clock.wrap() == Wrap::Once)
            .min(self.fades_out_at.max(now + 1))
    }
}
