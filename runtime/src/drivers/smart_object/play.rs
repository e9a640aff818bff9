//! Carries out the calls, as an overlay and a warp, and reports what the clip passes.

use super::users::{Order, User};
use crate::core::clock::{Clock, Fade, Wrap};
use crate::core::layer::{Layer, MAX_FADING, prune};
use crate::core::root_motion::Up;
use crate::core::time::NEVER;
use crate::crowd::{Source, Tick, tick};
use crate::span::{Side, Warp};
use crate::{Crowd, Events, RootMotion, Stage};
use bytemuck::Zeroable;
use throng_formats::bank::objects::Choice;

impl Crowd {
    /// Runs when a turn has begun, before any controller, for the clips that are to start in it.
    pub(crate) fn prepare_objects(&mut self) {
        for index in self.object_users.starting(self.span.start) {
            self.span.hold_signs(index, self.span.start);
        }
    }

    /// Runs once in a turn, after every controller.
    pub(crate) fn play_objects(&mut self, events: &mut Events) {
        let mut first = 0;
        while let Some(index) = self.object_users.next_due(first, self.span.end) {
            self.play_object(index, self.span.end, events);
            first = index + 1;
        }
    }

    /// Runs when an actor is despawned at `now`, which is in the turn being played, before it leaves the span.
    pub(crate) fn leave_objects(&mut self, index: u32, now: i64, events: &mut Events) {
        if self.object_users.get(index).is_some() {
            if now > self.span.start {
                self.play_object(index, now, events);
            }
            self.object_users.remove(index);
        }
    }

    fn play_object(&mut self, index: u32, to: i64, events: &mut Events) {
        let times = [self.span.start, to];
        let mut tick = tick!(self, index, times, events);
        let user = self.object_users.get_or_add(index);
        let order = std::mem::replace(&mut user.order, Order::zeroed());
        tick.draft.extend(tick.span.overlays.get(index).iter().filter(|layer| !layer.has_faded_out(tick.from)));
        // As for any command, one for a time before the actor's spawn is dropped.
        if matches!(tick.span.find_look(tick.actor, tick.from, Side::After), Ok(Some(_))) {
            if order.flags & Order::PLAYS != 0 {
                user.start(&mut tick, &order);
            } else if order.flags & Order::STOPS != 0 && std::mem::take(&mut user.is_playing) == 1 {
                tick.draft.iter_mut().for_each(|layer| layer.fade_out(tick.from, order.fade));
                prune(tick.draft, 0, tick.from, MAX_FADING);
                tick.span.replace_warp(index, tick.from, None);
            }
        }
        tick.span.set_overlays(tick.actor, tick.from, tick.draft);
        let due = if user.is_playing == 1 { user.go_on(&mut tick) } else { NEVER };
        if user.is_playing == 0 {
            (user.clock, user.fades_out_at, user.choice, user.fragment) = (Clock::zeroed(), 0, 0, 0);
        }
        // A layer that has faded out goes in the next turn.
        let due = tick.draft.iter().filter(|layer| !layer.is_live()).map(|layer| layer.fade.end()).fold(due, i64::min);
        self.object_users.schedule(index, due);
    }
}

impl User {
    fn start(&mut self, tick: &mut Tick, order: &Order) {
        let (t, now, index) = (tick.t, tick.from, tick.actor.index);
        let choice = &t.objects.choices[order.choice as usize];
        let clip = t.objects.motions[choice.motion as usize].clip;
        let wrap = if choice.flags & Choice::LOOPS == 0 { Wrap::Once } else { Wrap::Loop };
        let clock = Clock::new(now, 0, t.clips[clip as usize].duration_us, choice.rate, wrap);
        let end = if clock.rate() == 0 { now } else { clock.next_due(now, std::iter::empty(), true) };
        let length = u32::try_from(end - now).unwrap_or(u32::MAX);
        let fades_out_at = if wrap == Wrap::Loop || order.flags & Order::HOLDS != 0 { NEVER } else { end };
        *self = Self { clock, fades_out_at, choice: order.choice, fragment: order.fragment, is_playing: 1, ..*self };

        let (layers, fade) =
            (&mut *tick.draft, if fades_out_at == NEVER { order.fade } else { order.fade.min(length) });
        layers.iter_mut().for_each(|layer| layer.fade_out(now, fade));
        layers.retain(|layer| t.clips[layer.clip as usize].rig == t.clips[clip as usize].rig);
        prune(layers, 0, now, MAX_FADING);
        let fade = Fade::level(0.0).towards(now, fade, 1.0);
        layers.push(Layer { fade, stage: Stage::OVERLAY, ..Layer::new(clip, clock.settled(), choice.rate) });

        let [actual, start] = order.places.map(|[x, y, z, turn]| RootMotion::new([x, y, z], turn, Up::of(t)));
        // Even a clip of no length takes the actor to its place.
        let until = fades_out_at.max(now + 1);
        let plain = Warp::new(clip, clock, actual, [now, until]);
        if order.flags & Order::WARPS == 0 {
            return tick.span.warps.set(index, &[plain]);
        }
        let wait = choice.window_us[0].min(length.saturating_sub(1));
        let since = now + i64::from(wait);
        let warp = Warp::new(clip, clock, start, [since, until]).from(
            t,
            plain.place(t, since),
            choice.window_us[1].min(length - wait),
        );
        let warp = if choice.flags & Choice::KEEPS_HEIGHT == 0 { warp } else { warp.keeping_height(t) };
        tick.span.warps.set(index, &[Warp::new(clip, clock, actual, [now, since]), warp][usize::from(wait == 0)..]);
    }

    /// Reports the turn's markers, and gives the next instant at which there is anything to do.
    fn go_on(&mut self, tick: &mut Tick) -> i64 {
        let choice = &tick.t.objects.choices[self.choice as usize];
        let clip = &tick.t.clips[tick.t.objects.motions[choice.motion as usize].clip as usize];
        let end = (self.clock.wrap() == Wrap::Once).then_some(self.fragment);
        let due = tick.play(&self.clock, &Source { markers: clip.markers.of(tick.t.markers), end, ..Source::SILENT });
        self.clock = self.clock.settled_by(tick.to);
        if let Some(layer) = tick.draft.last_mut().filter(|_| self.fades_out_at <= tick.to) {
            let (start, duration) = (self.fades_out_at.max(tick.from), choice.fades_us[1].max(1));
            layer.fade = Fade::across(start, start + i64::from(duration), 1.0, 0.0);
            tick.span.set_overlays(tick.actor, start, tick.draft);
            self.is_playing = 0;
        }
        due
    }
}
