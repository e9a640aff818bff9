//! Chooses the frames between which a lerp follows the source's curves.

use super::measure::{Gauge, Probe};
use super::motion::{Channels, Frame, Motion, align};
use super::time::Moment;
use throng_formats::source::scene::MAX_KEYS;

/// How often the gap between two of the source's keys may be halved.
const MAX_HALVINGS: u32 = 12;
/// The share of the bound that interpolation may use before a frame is added.
const SPLIT_SHARE: f64 = 0.5;
/// Below this share of the bound, a gap is straight enough for its ends to speak for it. The error of a lerp grows with
/// the cube of the turn, so it stays negligible when two such gaps are merged, and more gaps have probes between them.
const NEGLIGIBLE_SHARE: f64 = 0.003;
/// How many probes times joints keep their poses and keys, at 100 to 200 bytes each. Beyond that, as in a long motion
/// capture, they are sampled from the source again whenever they are needed.
const MOST_KEPT: usize = 500_000;

/// A moment that could be a frame.
pub struct Knot {
    pub moment: Moment,
    /// `None` beyond [`MOST_KEPT`].
    keys: Option<Vec<Channels>>,
    /// Whether it is one of the source's keys.
    pub original: bool,
    /// Its own probe.
    pub probe: usize,
}

/// Knots that are enough to follow a clip, and probes on and between them.
pub struct Samples {
    pub knots: Vec<Knot>,
    pub probes: Vec<Probe>,
}

impl Samples {
    /// Starts from the source's keys, and halves each gap that a lerp does not follow.
    pub fn new(gauge: &mut Gauge, moments: &[Moment], bound: f64) -> Self {
        let motion = gauge.motion;
        let mut samples = Self { knots: Vec::new(), probes: Vec::new() };
        let mut spare = spare_frames(moments.len(), motion.rig.joints.len()).unwrap_or(0);
        // Nothing is gained by following the source more closely than an `f32` can.
        let bound = bound.max(4e-6 * motion.rig.size);
        let mut waiting: Vec<(Moment, bool, u32)> = moments.iter().rev().map(|&moment| (moment, true, 0)).collect();
        let mut last_keys = motion.neutral.clone();
        while let Some((moment, original, halvings)) = waiting.pop() {
            let local = motion.sample(moment.time);
            let keys = motion.keys(&local, &last_keys);
            let has_room = samples.probes.len() * local.len() < MOST_KEPT;
            let stored = |probe: Probe| Probe { pose: probe.pose.filter(|_| has_room), ..probe };
            if let Some(last) = samples.knots.last().filter(|last| moment.phase - last.moment.phase >= 8) {
                let probes = [0.25, 0.5, 0.75].map(|alpha| {
                    let inner = last.moment.towards(moment, alpha);
                    let probe = gauge.probe(inner, &motion.sample(inner.time));
                    (gauge.error(&probe, &last_keys, &keys, alpha), probe)
                });
                let error = probes.iter().fold(0.0, |worst, (error, _)| error.max(worst));
                if error > SPLIT_SHARE * bound && halvings < MAX_HALVINGS && spare > 0 {
                    let middle = last.moment.towards(moment, 0.5);
                    waiting.extend([(moment, original, halvings + 1), (middle, false, halvings + 1)]);
                    spare -= 1;
                    continue;
                }
                if error > NEGLIGIBLE_SHARE * bound {
                    samples.probes.extend(probes.map(|(_, probe)| stored(probe)));
                }
            }
            // At the phase of a jump the runtime is already past it.
            let before_jump = waiting.last().is_some_and(|(next, ..)| next.phase == moment.phase);
            let phase = moment.phase.saturating_sub(before_jump.into());
            samples.knots.push(Knot {
                moment,
                keys: has_room.then(|| keys.clone()),
                original,
                probe: samples.probes.len(),
            });
            samples.probes.push(stored(gauge.probe(Moment { phase, ..moment }, &local)));
            last_keys = keys;
        }
        samples
    }

    /// Few of the knots, between which a lerp stays within `limit`.
    pub fn thin(&self, gauge: &mut Gauge, limit: f64) -> Vec<usize> {
        longest_strides(self.knots.len(), |from, to| self.follows(gauge, from, to, limit))
    }

    fn follows(&self, gauge: &mut Gauge, from: usize, to: usize, limit: f64) -> bool {
        let frames = Vec::from_iter(self.frames(gauge.motion, &[from, to]));
        let (from, to) = (&self.knots[from], &self.knots[to]);
        let gap = f64::from(to.moment.phase - from.moment.phase).max(1.0);
        self.probes[from.probe + 1..to.probe].iter().all(|probe| {
            let alpha = f64::from(probe.moment.phase.saturating_sub(from.moment.phase)) / gap;
            gauge.error(probe, &frames[0], &frames[1], alpha) <= limit
        })
    }

    /// The keys of a knot, each rotation with the sign that is nearer to its like in `beside`.
    pub fn keys(&self, motion: &Motion, knot: usize, beside: &[Channels]) -> Vec<Channels> {
        let Knot { moment, keys, .. } = &self.knots[knot];
        let Some(mut keys) = keys.clone() else { return motion.keys(&motion.sample(moment.time), beside) };
        keys.iter_mut().zip(beside).for_each(|(key, beside)| align(key, beside));
        keys
    }

    /// The keys of some knots, with neighbouring rotations in one hemisphere.
    pub fn frames(&self, motion: &Motion, knots: &[usize]) -> impl ExactSizeIterator<Item = Frame> {
        motion.frames(knots, move |&knot, last| self.keys(motion, knot, last))
    }
}

/// How many frames may be added to a clip that has so many. The error says that it has too many already.
pub fn spare_frames(frames: usize, joints: usize) -> Result<usize, String> {
    let spare = (MAX_KEYS / joints.max(1)).checked_sub(frames);
    spare
        .ok_or_else(|| format!("it has {frames} frames of {joints} joints, and the limit is {MAX_KEYS} keys; split it"))
}

/// Few of `count` points, with the first and the last, such that a line `follows` the points between each two.
pub fn longest_strides(count: usize, mut follows: impl FnMut(usize, usize) -> bool) -> Vec<usize> {
    let last = count - 1;
    let mut kept = vec![0];
    let mut from = 0;
    while from < last {
        // Doubling and then halving keeps a long straight stretch from costing the square of its length.
        let (mut good, mut bad) = (from + 1, last + 1);
        while bad - good > 1 {
            let to = if bad > last { (2 * good - from).min(last) } else { good.midpoint(bad) };
            *(if follows(from, to) { &mut good } else { &mut bad }) = to;
        }
        kept.push(good);
        from = good;
    }
    kept
}
