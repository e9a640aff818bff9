//! Searches for the smallest keys that keep a clip within its error bound.

use super::key_times::evenly_spaced;
use super::measure::Gauge;
use super::motion::{Channels, Motion};
use super::quantise::{Packed, Slots};
use super::resample::Samples;
use super::survey::Levers;
use super::time::Moment;
use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};
use throng_formats::bank::{Clip, NONE};

/// The share of the bound that the search may use. The rest is for what lies between probes, and for the runtime's `f32`.
const SAFE_SHARE: f64 = 0.93;
/// The share of the bound that dropping frames may use.
const THINNING_SHARE: f64 = 0.6;
/// What each channel is allowed, as a share of the bound, from the boldest to the most careful. Errors add up along a
/// chain in ways that only measuring shows, so each is tried in turn.
const TOLERANCES: [f64; 10] = [0.8, 0.6, 0.45, 0.33, 0.24, 0.17, 0.11, 0.06, 0.02, 0.002];
/// Evenly spaced frames are faster to sample, so a timeline has to save more than this factor.
const TIMELINE_COST: f64 = 1.4;

#[derive(Serialize, Deserialize)]
pub struct Compressed {
    pub packed: Packed,
    /// The phases and their shortcuts, or nothing if the frames are evenly spaced.
    pub timeline: Vec<u32>,
    /// The largest that was measured.
    pub error: f64,
    /// How far the last pose is from the first.
    pub seam: f64,
}

struct Search<'a> {
    gauge: Gauge<'a>,
    levers: &'a Levers,
    slots: &'a Slots,
    samples: Samples,
    neutral: Packed,
    bound: f64,
    limit: f64,
    seam: f64,
}

pub fn compress(motion: &Motion, moments: &[Moment], levers: &Levers, slots: &Slots, bound: f64) -> Compressed {
    let mut gauge = Gauge::new(motion, &levers.shells);
    let samples = Samples::new(&mut gauge, moments, bound);
    let seam = gauge.distance(&gauge.pose(&samples.probes[0]), &gauge.pose(&samples.probes[samples.probes.len() - 1]));
    let farthest = samples.probes.iter().fold(0.0, |most: f64, probe| {
        gauge.pose(probe).iter().fold(most, |most, joint| joint.translation.abs().max_element().max(most))
    });
    let limit = (SAFE_SHARE * bound - 4.0 * f64::from(f32::EPSILON) * farthest).max(bound / 2.0);

    let all: Vec<usize> = (0..samples.knots.len()).collect();
    let original = all.iter().copied().filter(|&knot| samples.knots[knot].original).collect();
    let mut choices = vec![original, all, samples.thin(&mut gauge, THINNING_SHARE * bound)];
    choices.sort_by_key(Vec::len);
    choices.dedup();

    let neutral = Packed::still(slots, &motion.neutral);
    let mut search = Search { gauge, levers, slots, samples, neutral, bound, limit, seam };
    let within: Vec<Compressed> = choices.iter().filter_map(|knots| search.smallest(knots)).collect();
    let cost = |clip: &Compressed| {
        let bytes = (clip.packed.bytes(&search.neutral) + size_of_val(&clip.timeline[..])) as f64;
        if clip.timeline.is_empty() { bytes } else { bytes * TIMELINE_COST }
    };
    let best = within.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
    best.unwrap_or_else(|| {
        let all: Vec<usize> = (0..search.samples.knots.len()).collect();
        search
            .try_tolerances(&all, &TOLERANCES[TOLERANCES.len() - 1..], f64::INFINITY)
            .expect("nothing is above infinity")
    })
}

/// Makes a frame, given its index and the frame before it if that is at hand.
type Frames<'a> = dyn Fn(usize, Option<&[Channels]>) -> Vec<Channels> + 'a;

/// Two neighbouring frames, which are all that measuring a probe needs.
#[derive(Default)]
struct Gap {
    /// The index of `from`.
    first: Option<usize>,
    from: Vec<Channels>,
    to: Vec<Channels>,
}

impl Gap {
    fn move_to(&mut self, first: usize, frames: &Frames) {
        self.from = match self.first.replace(first) {
            Some(last) if last == first => return,
            Some(last) if last + 1 == first => std::mem::take(&mut self.to),
            _ => frames(first, None),
        };
        self.to = frames(first + 1, Some(&self.from));
    }
}

impl Search<'_> {
    fn smallest(&mut self, knots: &[usize]) -> Option<Compressed> {
        self.try_tolerances(knots, &TOLERANCES, self.limit)
    }

    /// Keys with frames at `knots`, at the first of the tolerances whose error is within `limit`.
    fn try_tolerances(&mut self, knots: &[usize], tolerances: &[f64], limit: f64) -> Option<Compressed> {
        let (motion, samples) = (self.gauge.motion, &self.samples);
        let sweeps = self.levers.sweeps(samples.frames(motion, knots));
        let phases: Vec<u32> = knots.iter().map(|&knot| self.samples.knots[knot].moment.phase).collect();
        let timeline: Vec<u32> = if evenly_spaced(&phases) {
            Vec::new()
        } else {
            phases.iter().copied().chain(Clip::timeline_shortcuts(&phases)).collect()
        };
        let clip =
            Clip { frames: knots.len() as u32, timeline: if timeline.is_empty() { NONE } else { 0 }, ..Clip::zeroed() };
        // Where one try fails the next is likeliest to, so the probes are taken in a circle that starts there.
        let mut start = 0;
        let mut measure = |frames: &Frames| {
            let (probes, mut gap) = (&samples.probes, Gap::default());
            (start..probes.len()).chain(0..start).try_fold(0.0, |worst: f64, index| {
                let place = clip.locate(&timeline, probes[index].moment.phase);
                gap.move_to(place.frame as usize, frames);
                let error = self.gauge.error(&probes[index], &gap.from, &gap.to, place.alpha.into());
                start = index;
                (error <= limit).then_some(worst.max(error))
            })
        };
        // Frames that miss the bound as they are will not meet it once rounded.
        measure(&|frame, before| samples.keys(motion, knots[frame], before.unwrap_or(&motion.neutral)))?;
        let (mut packed, error) = tolerances.iter().find_map(|share| {
            let packed =
                Packed::new(self.slots, &self.neutral, samples.frames(motion, knots), &sweeps, share * self.bound);
            let error = {
                let decode = packed.decoder(self.slots);
                measure(&|frame, _| decode(frame))?
            };
            Some((packed, error))
        })?;
        let timeline = if packed.frame_bytes == 0 {
            packed.frames = 2;
            Vec::new()
        } else {
            timeline
        };
        Some(Compressed { packed, timeline, error, seam: self.seam })
    }
}
