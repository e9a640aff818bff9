//! How an actor's clips move it. This reads only clocks and weights, so it is the same whether the actor is drawn or not.

use super::{Span, View, Warp};
use crate::core::clock::{Progress, Wrap};
use crate::core::layer::{Layer, Timing};
use crate::core::root_motion::{Reading, RootMotion, Up};
use crate::core::root_track::Track;
use crate::core::time::MILLION;
use crate::{ActorId, Error, Result, Stage, Time, Transform};
use throng_formats::bank::{Clip, Tables};

/// A blend is taken in slices of at most so many microseconds, within which its weights and pace count as even.
const SLICE_US: i64 = 25_000;
/// The most slices between two changes. A longer stretch gets longer ones, which bounds the time for any step.
const MAX_SLICES: i64 = 4096;

impl Span {
    /// How the actor's base stage moves it from one time to another, in its own space at `from`. If `to` is the earlier,
    /// it is the way back.
    ///
    /// Only playing moves an actor: a seek, a cut or a restart does not, and nor does the time before its spawn or after
    /// its despawn. The answer is bit-identical on every CPU, and needs no [`plan`](Self::plan) and no allocation.
    ///
    /// # Errors
    /// If the id is stale, or a time is outside the span.
    pub fn root_motion(&self, actor: ActorId, from: Time, to: Time) -> Result<RootMotion> {
        let (from, to) = (self.check_time(from)?, self.check_time(to)?);
        Ok(if to < from { self.follow(actor, to, from)?.inverse() } else { self.follow(actor, from, to)? })
    }

    /// Moves each actor's transform by its root motion over the whole span. Call it once after each
    /// [`advance`](crate::Crowd::advance).
    ///
    /// # Errors
    /// If the lists differ in length, or an id is stale. Then no transform is changed.
    pub fn apply_root_motion(&self, actors: &[ActorId], transforms: &mut [Transform]) -> Result<()> {
        if actors.len() != transforms.len() {
            let (actors, transforms) = (actors.len(), transforms.len());
            return Err(Error::argument(format_args!("there are {actors} actors but {transforms} transforms")));
        }
        actors.iter().try_for_each(|&actor| self.latest(actor).map(drop))?;
        for (&actor, transform) in actors.iter().zip(transforms) {
            let motion = self.follow(actor, self.start, self.end)?;
            if motion != RootMotion::IDENTITY {
                *transform = motion.applied_to(*transform);
            }
        }
        Ok(())
    }

    fn follow(&self, actor: ActorId, from: i64, to: i64) -> Result<RootMotion> {
        // With no root track in the bank, the looks need not be read, nor those of a long turn played again.
        let (warps, mut later) = (self.warps.get(actor.index), RootMotion::IDENTITY);
        let may_move = !self.bank.tables().root_tracks.is_empty() || !warps.is_empty();
        if self.latest(actor)?.is_some() && may_move && from < to {
            self.visit_looks(actor.index, [from, to], &mut |look, times| {
                let [from, to] = times.map(|time| look.own_time(time));
                if from < to && look.models.len() > 0 {
                    later = self.follow_warps(look, warps, from, to).then(later);
                }
            });
        }
        Ok(later)
    }

    /// While a warp lasts, it alone moves the actor. The times are the actor's own.
    fn follow_warps(&self, look: View, warps: &[Warp], mut from: i64, to: i64) -> RootMotion {
        let (t, mut whole) = (self.bank.tables(), None);
        let joined = |whole: Option<RootMotion>, next| whole.map_or(next, |whole| whole.then(next));
        for warp in warps {
            let (since, until) = (warp.since.max(from), warp.until.min(to));
            if since < until {
                let before = joined(whole, self.follow_look(look, from, since));
                whole = Some(before.then(warp.place(t, since).inverse().then(warp.place(t, until))));
                from = until;
            }
        }
        joined(whole, self.follow_look(look, from, to))
    }

    fn follow_look(&self, look: View, mut from: i64, to: i64) -> RootMotion {
        let (t, layers) = (self.bank.tables(), look.layers());
        if from < to && layers.first().is_some_and(|layer| layer.timing.is_stepped()) {
            return follow_stepped(t, layers, from, to);
        }
        let base = &layers[..layers.iter().take_while(|layer| layer.sum() == (0, Stage::BASE)).count()];
        let track_of = |layer: &Layer| {
            let clip = t.clips.get(layer.clip as usize)?;
            Some((clip, Track::of(t, clip)?))
        };
        let Some((clip, first)) = base.iter().find_map(track_of) else { return RootMotion::IDENTITY };
        // A clip without root motion stands still, and so slows a blend, unless its mask leaves out the body.
        let slot = usize::from(t.rigs[clip.rig as usize].joints.of(t.joints)[first.joint as usize].slot);
        let weight = |layer: &Layer, time: i64| {
            f64::from(layer.fade.weight(time)) * f64::from(self.masks.weight(layer.mask(), slot))
        };
        let slice = |from: i64, to: i64| {
            let weighted = base.iter().map(|layer| (layer, weight(layer, from) + weight(layer, to)));
            let (sum, total) = weighted.fold((Reading::default(), 0.0), |(sum, total), (layer, weight)| {
                let reading = track_of(layer)
                    .filter(|_| weight > 0.0)
                    .map(|(clip, track)| track.reading(progress(layer, clip, from), progress(layer, clip, to)));
                (sum.plus(reading.unwrap_or_default(), weight), total + weight)
            });
            Reading::default().plus(sum, 1.0 / total.max(f64::MIN_POSITIVE)).arc(first.up)
        };

        let mut whole = RootMotion::IDENTITY;
        while from < to {
            // Up to the next corner, every weight is a straight line.
            let corners = base.iter().flat_map(|layer| [layer.fade.start(), layer.fade.end()]);
            let until = corners.filter(|&corner| corner > from).fold(to, i64::min);
            let mut shown = base.iter().filter(|layer| weight(layer, from) + weight(layer, until) > 0.0);
            whole = match (shown.next(), shown.next()) {
                (None, _) => whole,
                (Some(alone), None) => track_of(alone).map_or(whole, |(clip, track)| {
                    whole.then(track.delta(progress(alone, clip, from), progress(alone, clip, until)))
                }),
                _ => slices(from, until).fold(whole, |whole, (from, to)| whole.then(slice(from, to))),
            };
            from = until;
        }
        whole
    }
}

/// A tree or a graph has given each layer its share, and a step is the weighted sum of the clips' steps.
pub(crate) fn follow_stepped(t: &Tables, layers: &[Layer], from: i64, to: i64) -> RootMotion {
    let (mut translation, mut turn, mut up) = ([0.0; 3], 0.0, Up::Y);
    for layer in layers.iter().filter(|layer| layer.motion_share() != 0) {
        let clip = &t.clips[layer.clip as usize];
        let Some(track) = Track::of(t, clip) else { continue };
        let step = if layer.timing.is_waning() {
            waning_step(layer, clip, &track, from, to)
        } else {
            track.delta(progress(layer, clip, from), progress(layer, clip, to))
        };
        let share =
            |part| f64::from(if layer.timing.moves(part) { layer.motion_share() } else { 0 }) / f64::from(MILLION);
        up = track.up;
        for (axis, length) in translation.iter_mut().enumerate() {
            *length += step.translation[axis]
                * share(if axis == up.axis() { Timing::HEIGHT_ONLY } else { Timing::TRAVEL_ONLY });
        }
        turn += step.turn * share(Timing::TURN_ONLY);
    }
    RootMotion::new(translation, turn, up)
}

/// A clip's step, of which each slice counts by what is left of the layer's fade in the middle of it.
fn waning_step(layer: &Layer, clip: &Clip, track: &Track, from: i64, to: i64) -> RootMotion {
    let (start, end) = (layer.fade.start(), layer.fade.end());
    let origin = progress(layer, clip, from);
    let (mut sum, mut reached) = (RootMotion::IDENTITY, RootMotion::IDENTITY);
    for (early, late) in (from < end).then(|| slices(from, to.min(end))).into_iter().flatten() {
        let left = ((2 * end - early - late) as f64 / (2 * (end - start)).max(1) as f64).min(1.0);
        let next = track.delta(origin, progress(layer, clip, late));
        for axis in 0..3 {
            sum.translation[axis] += (next.translation[axis] - reached.translation[axis]) * left;
        }
        sum.turn += (next.turn - reached.turn) * left;
        reached = next;
    }
    sum
}

fn progress(layer: &Layer, clip: &Clip, time: i64) -> Progress {
    let progress = layer.clock.unwrapped(time);
    if layer.clock.wrap() == Wrap::Once {
        Progress { phase: progress.phase.min(clip.hold), ..progress }
    } else {
        progress
    }
}

fn slices(from: i64, to: i64) -> impl Iterator<Item = (i64, i64)> {
    let length = SLICE_US.max((to - from) / MAX_SLICES + 1);
    (0..=(to - from - 1) / length).map(move |slice| (from + slice * length, to.min(from + (slice + 1) * length)))
}
