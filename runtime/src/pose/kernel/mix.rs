//! The fast way to blend, for poses that are one unmasked weighted sum.
//!
//! A pose's first two samples are summed in registers, and any others are added one at a time. Poses that have the
//! same clips are taken together, so that the description of a row is decoded once for all of them.

use super::keys::{ClipKeys, Cursor, Reader};
use super::lanes::{Lanes, MAX_LANES, Vector};
use super::layers::{MIN_WEIGHT, Op, Sample, Sources, signed};
use super::matrix::Transform;
use std::mem::MaybeUninit;
use throng_formats::bank::{BLOCK, NONE, PARTS};

/// A pose that is an unmasked sum, heavy enough to hide the rest pose.
#[derive(Clone, Copy, Default)]
pub(super) struct PlainPose<'a> {
    samples: &'a [Sample],
    /// Makes the weights sum to 1.
    factor: f32,
    lane: u32,
}

impl<'a> PlainPose<'a> {
    #[inline]
    pub fn new(samples: &'a [Sample], lane: usize) -> Option<Self> {
        let (mut total, mut plain) = (0.0, true);
        for sample in samples {
            total += sample.weight;
            plain &= (sample.op == Op::Blend) & (sample.mask == NONE);
        }
        (plain && total >= MIN_WEIGHT).then(|| Self::weighing(samples, total, lane))
    }

    /// Samples whose weights come to `total`, whatever their masks and operations.
    #[inline]
    pub fn weighing(samples: &'a [Sample], total: f32, lane: usize) -> Self {
        Self { samples, factor: 1.0 / total, lane: lane as u32 }
    }
}

/// `K` samples of one pose.
#[derive(Clone, Copy)]
struct Terms<const K: usize> {
    cursors: [Cursor; K],
    weights: [f32; K],
    flips: [u32; K],
    lane: u32,
}

/// Where the blended poses go.
pub(super) struct Target<'a, V> {
    /// For each `V::N` slots, one transform for each pose.
    pub locals: &'a mut [Transform<V>],
    /// The first of each `V::N` slots that hold a joint and have a posed part.
    pub slots: &'a [u16],
    /// The parts to blend, as in `Clip::posed`.
    pub posed: [u64; 3],
}

/// Blends up to `V::N` poses.
pub(super) fn mix<V: Vector>(sources: &Sources, poses: &[PlainPose], target: &mut Target<V>) {
    V::stage(
        #[inline(always)]
        || mix_in_rounds(sources, poses, target),
    );
}

#[inline(always)]
fn mix_in_rounds<V: Lanes>(sources: &Sources, poses: &[PlainPose], target: &mut Target<V>) {
    let (mut from, mut taken) = (0, 2);
    loop {
        // The clips that each pose has in this round, and a bit for each pose that has any.
        let (mut clips, mut waiting, mut more) = ([[NONE; MAX_LANES]; 2], 0u32, false);
        for (index, pose) in poses.iter().take(V::N).enumerate() {
            let clip =
                |at: usize| pose.samples.get(from + at).filter(|_| at < taken).map_or(NONE, |sample| sample.clip);
            (clips[0][index], clips[1][index]) = (clip(0), clip(1));
            waiting |= u32::from(from < pose.samples.len()) << index;
            more |= from + taken < pose.samples.len();
        }
        while waiting != 0 {
            let leader = waiting.trailing_zeros() as usize % V::N;
            let (first, second) = (clips[0][leader], clips[1][leader]);
            let mut alike = 0;
            for (index, pair) in clips[0].into_iter().zip(clips[1]).take(V::N).enumerate() {
                alike |= u32::from((pair.0 == first) & (pair.1 == second)) << index;
            }
            waiting &= !alike;
            if second == NONE {
                add_samples(sources, &[sources.keys(first)], poses, alike, from, target);
            } else {
                add_samples(sources, &[sources.keys(first), sources.keys(second)], poses, alike, 0, target);
            }
        }
        if !more {
            return;
        }
        (from, taken) = (from + taken, 1);
    }
}

/// Adds the `K` samples that start at `from`, whose clips have `keys`, for each pose whose bit is set in `chosen`.
#[inline(always)]
fn add_samples<V: Lanes, const K: usize>(
    sources: &Sources,
    keys: &[ClipKeys; K],
    poses: &[PlainPose],
    mut chosen: u32,
    from: usize,
    target: &mut Target<V>,
) {
    let (mut all_terms, mut count, is_first) = ([MaybeUninit::uninit(); MAX_LANES], 0, from == 0);
    let mut has_flips = false;
    while chosen != 0 {
        let pose = &poses[chosen.trailing_zeros() as usize];
        let mut terms = Terms { cursors: [Cursor::default(); K], weights: [0.0; K], flips: [NONE; K], lane: pose.lane };
        for (index, sample) in pose.samples[from..from + K].iter().enumerate() {
            terms.cursors[index] = keys[index].cursor(sample.place);
            terms.weights[index] = sample.weight * pose.factor;
            terms.flips[index] = sample.flips;
            has_flips |= sample.flips != NONE;
        }
        all_terms[count].write(terms);
        count += 1;
        chosen &= chosen - 1;
    }
    // SAFETY: the loop has written this many.
    let terms = unsafe { std::slice::from_raw_parts(all_terms.as_ptr().cast::<Terms<K>>(), count) };
    for &slot in target.slots {
        let slot = usize::from(slot);
        let sums = &mut target.locals[slot..slot + V::N];
        let posed = target.posed.map(|blocks| blocks >> (slot / BLOCK) & 1 != 0);
        // SAFETY: the cursors were just made from these keys.
        unsafe {
            // Rotations have a loop of their own for flips, so that a blend with none does not pay for them.
            if posed[0] && has_flips {
                add_part::<V, K, 4>(keys, terms, sums, slot, 0, is_first, Some(sources));
            } else if posed[0] {
                add_part::<V, K, 4>(keys, terms, sums, slot, 0, is_first, None);
            }
            for part in 1..3 {
                if posed[part] {
                    add_part::<V, K, 3>(keys, terms, sums, slot, PARTS[part].start, is_first, None);
                }
            }
        }
    }
}

/// Adds the `C` channels from `channel` on to each pose's sum, which it starts if `is_first`. Without `flips`, where
/// the terms' flips are kept, they must have none.
///
/// # Safety
/// Each of the terms' cursors was made from the keys of the same index.
#[inline(always)]
unsafe fn add_part<V: Lanes, const K: usize, const C: usize>(
    keys: &[ClipKeys; K],
    terms: &[Terms<K>],
    sums: &mut [Transform<V>],
    slot: usize,
    channel: usize,
    is_first: bool,
    flips: Option<&Sources>,
) {
    let readers: [Reader<V, C>; 2] = [keys[0].reader(slot, channel), keys[K - 1].reader(slot, channel)];
    let flips = flips.map(|sources| (sources, slot));
    if !readers.iter().any(Reader::moves) {
        let still = [readers[0].centres(), readers[1].centres()];
        return add_keys(
            terms,
            sums,
            channel,
            is_first,
            flips,
            #[inline(always)]
            |index, _| still[index],
        );
    }
    add_keys(
        terms,
        sums,
        channel,
        is_first,
        flips,
        // SAFETY: the caller vouches for the cursors.
        #[inline(always)]
        |index, cursor| unsafe { readers[index].read(cursor) },
    );
}

/// `read` gives the keys of a pose's sample, from its index and its cursor. `flips` has the first of the slots.
#[inline(always)]
fn add_keys<V: Lanes, const K: usize, const C: usize>(
    terms: &[Terms<K>],
    sums: &mut [Transform<V>],
    channel: usize,
    is_first: bool,
    flips: Option<(&Sources, usize)>,
    read: impl Fn(usize, &Cursor) -> [V; C],
) {
    for terms in terms {
        let flips_of = |index: usize| flips.and_then(|(sources, slot)| sources.flips(terms.flips[index], slot));
        let stored: &mut [V; C] = (&mut sums[terms.lane as usize % V::N][channel..channel + C]).try_into().unwrap();
        let (mut sum, mut weight) = (read(0, &terms.cursors[0]), V::splat(terms.weights[0]));
        if is_first {
            if let Some(flips) = flips_of(0) {
                weight = weight.negate_lanes(flips);
            }
            for value in &mut sum {
                *value = *value * weight;
            }
        } else {
            sum = add(*stored, &sum, weight, flips_of(0));
        }
        if K == 2 {
            sum = add(sum, &read(1, &terms.cursors[K - 1]), V::splat(terms.weights[K - 1]), flips_of(K - 1));
        }
        *stored = sum;
    }
}

/// `sum + key × weight`. Four channels are a rotation, which takes its [sign](signed).
#[inline(always)]
fn add<V: Lanes, const C: usize>(mut sum: [V; C], key: &[V; C], weight: V, flips: Option<u32>) -> [V; C] {
    let weight = if C == 4 { signed(weight, flips, &sum, key) } else { weight };
    for channel in 0..C {
        sum[channel] = key[channel].mul_add(weight, sum[channel]);
    }
    sum
}
