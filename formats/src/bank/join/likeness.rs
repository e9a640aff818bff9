//! Whether a clip of each bank was baked from the same source.
//!
//! A clip's keys depend on the other clips of its bake, so two bakes of one file seldom give the same bytes. But each is
//! within its error bound of the source, so they are within the sum of their bounds of each other.

use super::fit::Fit;
use super::pose::{self, Lane, Local, Vector};
use super::{Joiner, Result};
use crate::bank::{CHANNELS, Clip, IDENTITY, Marker, Matrix, PHASE_ONE, RootKey, Tables};

/// How far from each joint the baker measures the error, as a share of the rig's size.
const SHELL: f32 = 0.015;
/// What the rounding of `f32` may add to the difference, as a share of the rig's size.
const ROUNDING: f32 = 2e-5;
/// The baker measures at some places only, so the difference may pass the bounds by this factor.
const SLACK: f32 = 1.25;
/// The most phases at which two clips are compared.
const MAX_PHASES: u32 = 512;

/// Poses a rig by one clip.
struct Player<'a> {
    t: &'a Tables<'a>,
    clip: &'a Clip,
    /// What an additive clip is shown on top of.
    base: Option<Vec<Local>>,
    /// Each lane that moves, with its joint and channel.
    moving: Vec<(usize, usize, Lane<'a>)>,
    locals: Vec<Local>,
    /// The joints in model space.
    pose: Vec<Matrix>,
}

impl<'a> Player<'a> {
    fn new(t: &'a Tables<'a>, clip: &'a Clip) -> Self {
        let lanes = Lane::all_of(t, clip);
        let all = (0..lanes.len() * CHANNELS).map(|at| (at / CHANNELS, at % CHANNELS));
        let all = all.map(|(joint, channel)| (joint, channel, lanes[joint][channel]));
        Self {
            t,
            clip,
            base: (clip.flags & Clip::ADDITIVE != 0).then(|| pose::rest_pose(t, clip.rig)),
            moving: all.filter(|(.., lane)| lane.bits != 0).collect(),
            locals: lanes.iter().map(|lanes| lanes.map(|lane| lane.centre)).collect(),
            pose: Vec::new(),
        }
    }

    fn seek(&mut self, phase: u32) {
        let place = self.clip.locate(self.t.timelines, phase);
        for (joint, channel, lane) in &self.moving {
            let (early, late) = (lane.value(place.frame as usize), lane.value(place.frame as usize + 1));
            self.locals[*joint][*channel] = early + (late - early) * place.alpha;
        }
        self.pose.clear();
        let joints = self.t.rigs[self.clip.rig as usize].joints.of(self.t.joints);
        for (index, (joint, own)) in joints.iter().zip(&self.locals).enumerate() {
            let local = self.base.as_ref().map_or(*own, |base| {
                let mut sum: Local = std::array::from_fn(|channel| base[index][channel] + own[channel]);
                sum[..4].copy_from_slice(&pose::quaternion_product(pose::rotation(&base[index]), pose::rotation(own)));
                sum
            });
            let above = self.pose.get(usize::from(joint.parent)).unwrap_or(&IDENTITY);
            self.pose.push(pose::product(above, &pose::matrix(&local)));
        }
    }

    /// Where its root motion has taken the actor, and by how much it has turned it.
    fn travel(&self, phase: u32) -> (Vector, f32) {
        let Some(track) = self.t.root_track_of(self.clip) else { return ([0.0; 3], 0.0) };
        let keys = track.keys.of(self.t.root_keys);
        let next = keys.partition_point(|key| key.phase <= phase).min(keys.len() - 1);
        let (early, late) = (keys[next - 1], keys[next]);
        let alpha = (phase - early.phase) as f32 / (late.phase - early.phase).max(1) as f32;
        let mix = |early: f32, late: f32| early + (late - early) * alpha;
        (std::array::from_fn(|axis| mix(early.translation[axis], late.translation[axis])), mix(early.turn, late.turn))
    }

    /// Midway between its frames, which keeps clear of the jumps that lie on them.
    fn phases(&self) -> impl Iterator<Item = u32> + use<'a> {
        let (clip, timelines, gaps) = (self.clip, self.t.timelines, self.clip.frames - 1);
        let at = move |frame: u32| match timelines.get(clip.timeline as usize..) {
            Some(phases) => phases[frame as usize].min(PHASE_ONE),
            None => (u64::from(frame) * u64::from(PHASE_ONE) / u64::from(gaps)) as u32,
        };
        let gaps = (0..gaps).step_by(gaps.div_ceil(MAX_PHASES) as usize).map(move |frame| [at(frame), at(frame + 1)]);
        let middles = gaps.filter(|[early, late]| early != late).map(|[early, late]| early.midpoint(late));
        [0, PHASE_ONE].into_iter().chain(middles)
    }
}

/// Whether two placings of a joint are within `tolerance`, at the joint and `shell` along each of its axes.
#[inline]
fn are_near(one: &Matrix, other: &Matrix, shell: f32, tolerance: f32) -> bool {
    let apart: Matrix = std::array::from_fn(|at| one[at] - other[at]);
    let square = |matrix: &Matrix, column: usize| pose::column(matrix, column).map(|it| it * it).iter().sum::<f32>();
    let scale = (0..3).map(|axis| square(one, axis)).fold(0.0, f32::max);
    square(&apart, 3) <= tolerance * tolerance
        && (0..3).all(|axis| square(&apart, axis) * shell * shell <= tolerance * tolerance * scale)
}

impl Joiner<'_> {
    /// Whether a clip of the first bank can stand for one of the second.
    pub(super) fn are_alike(&self, first_clip: u32, second_clip: u32) -> Result<bool> {
        let (first, second, budget) = (&self.first.t, &self.second.t, self.out.budget);
        let (one, other) = (&first.clips[first_clip as usize], &second.clips[second_clip as usize]);
        let fit: &Fit = &self.second.links.rigs[other.rig as usize];
        budget.spend(1)?;
        if (one.rig, one.flags, one.duration_us, one.hold) != (fit.host, other.flags, other.duration_us, other.hold) {
            return Ok(false);
        }
        let renamed = |marker: &Marker| Marker { name: self.second.links.names[marker.name as usize], ..*marker };
        let markers = budget.read(other.markers, second.markers)?.iter().map(renamed);
        if !markers.eq(one.markers.of(first.markers).iter().copied()) {
            return Ok(false);
        }
        if self.first.curves(first_clip, budget)? != self.second.curves(second_clip, budget)? {
            return Ok(false);
        }

        let size = first.rigs[one.rig as usize].size.min(second.rigs[other.rig as usize].size);
        let bounds = one.error_bound.max(one.error) + other.error_bound.max(other.error);
        let tolerance = SLACK * bounds + ROUNDING * size;
        let is_same_travel = |(place, turn): (Vector, f32), (other_place, other_turn): (Vector, f32)| {
            pose::distance(place, other_place) <= tolerance && (turn - other_turn).abs() * size / 2.0 <= tolerance
        };
        let start = |key: RootKey| (key.translation, key.turn);
        let is_same_track = match (first.root_track_of(one), second.root_track_of(other)) {
            (Some(one), Some(other)) => {
                (one.up, one.joint) == (other.up, fit.joint(other.joint))
                    && is_same_travel(start(one.start), start(other.start))
            }
            (one, other) => one.is_none() && other.is_none(),
        };
        if !is_same_track {
            return Ok(false);
        }

        let mut players = [Player::new(first, one), Player::new(second, other)];
        for phase in players[usize::from(other.frames > one.frames)].phases() {
            budget.spend(fit.sources.len() + fit.joints.len())?;
            players.iter_mut().for_each(|player| player.seek(phase));
            let [one, other] = &players;
            let is_same_pose = one.pose.iter().zip(&fit.sources).all(|(joint, source)| {
                source.is_none_or(|source| are_near(joint, &other.pose[source.joint], SHELL * size, tolerance))
            });
            if !is_same_pose || !is_same_travel(one.travel(phase), other.travel(phase)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
