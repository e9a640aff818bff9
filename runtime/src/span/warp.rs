//! A clip that is played at a fixed place in the world, by an actor that starts a little off its path.

use super::Span;
use crate::core::clock::{Clock, Fade, Progress};
use crate::core::root_motion::{RootMotion, Up, wrapped};
use crate::core::root_track::Track;
use crate::{ActorId, Result, Time, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::Tables;

/// The most warps that an actor has in one turn. Past that, the earliest are forgotten.
pub(super) const MAX_WARPS: usize = 256;

/// From `since` to `until` of its own time, the actor is on the clip's path from `anchor`, plus what is left of `error`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Warp {
    pub since: i64,
    pub until: i64,
    /// It may be changed for one that is at the same place in its first lap.
    pub clock: Clock,
    /// Where the path is at phase 0, in the world: a position and a turn.
    pub(super) anchor: [f64; 4],
    pub(super) error: [f64; 4],
    /// How much of the error is left.
    pub(super) left: Fade,
    pub(super) clip: u32,
}

impl Warp {
    /// An actor that is on the path throughout.
    pub fn new(clip: u32, clock: Clock, anchor: RootMotion, [since, until]: [i64; 2]) -> Self {
        let [x, y, z] = anchor.translation;
        Self { since, until, clock, anchor: [x, y, z, anchor.turn], error: [0.0; 4], left: Fade::level(0.0), clip }
    }

    /// The same for an actor that is at `actual` when the warp begins, and on the path `duration` later.
    pub fn from(self, t: &Tables, actual: RootMotion, duration: u32) -> Self {
        let ideal = self.place(t, self.since);
        let [x, y, z] = std::array::from_fn(|axis| actual.translation[axis] - ideal.translation[axis]);
        // With no time for it, the actor still starts where it is, so that the jump is part of its root motion.
        let left = Fade::across(self.since, self.since + i64::from(duration.max(1)), 1.0, 0.0);
        Self { error: [x, y, z, wrapped(actual.turn - ideal.turn)], left, ..self }
    }

    /// The same, except that the actor stays as far above or below the path as it starts.
    pub fn keeping_height(mut self, t: &Tables) -> Self {
        let axis = Up::of(t).axis();
        self.anchor[axis] += std::mem::take(&mut self.error[axis]);
        self
    }

    /// Where the actor is in the world.
    pub fn place(&self, t: &Tables, time: i64) -> RootMotion {
        let ([x, y, z, turn], up, left) = (self.anchor, Up::of(t), f64::from(self.left.weight(time)));
        let track = t.clips.get(self.clip as usize).and_then(|clip| Track::of(t, clip));
        let along =
            track.map_or(RootMotion::IDENTITY, |track| track.delta(Progress::START, self.clock.unwrapped(time)));
        let ideal = RootMotion::new([x, y, z], turn, up).then(along);
        let position = std::array::from_fn(|axis| ideal.translation[axis] + left * self.error[axis]);
        RootMotion::new(position, ideal.turn + left * self.error[3], up)
    }
}

impl Span {
    /// Where the actor is in the world, while it plays a scripted animation or is lined up with a smart object; none at
    /// any other time. Its [`root_motion`](Self::root_motion) leads along the same path.
    ///
    /// # Errors
    /// If the id is stale, or the time is outside the span.
    pub fn placement(&self, actor: ActorId, time: Time) -> Result<Option<Transform>> {
        let (time, exists) = (self.check_time(time)?, self.latest(actor)?.is_some());
        let time = if exists { self.own_time_at(actor.index, time) } else { time };
        let warp = self.warps.get(actor.index).iter().rfind(|warp| exists && (warp.since..=warp.until).contains(&time));
        Ok(warp.map(|warp| warp.place(self.bank.tables(), time).into()))
    }

    /// Ends the actor's warps at its own time `now`, and starts those in `next`, which do not begin before that.
    pub(crate) fn replace_warps(&mut self, actor: u32, now: i64, next: &[Warp]) {
        if self.warps.get(actor).is_empty() {
            return self.warps.set(actor, next);
        }
        let (start, mut warps) = (self.own_time_at(actor, self.start), std::mem::take(&mut self.edited_warps));
        let begun = self.warps.get(actor).iter().filter(|warp| warp.since < now);
        warps.clear();
        warps.extend(begun.map(|warp| Warp { until: warp.until.min(now), ..*warp }).filter(|warp| warp.until > start));
        warps.extend_from_slice(next);
        self.warps.set(actor, &warps[warps.len().saturating_sub(MAX_WARPS)..]);
        self.edited_warps = warps;
    }
}
