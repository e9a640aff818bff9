//! The fast way to blend, for poses that are one unmasked weighted sum.
//!
//! Samples are taken two at a time, so that the usual pose is summed in registers. Poses come sorted by clip, so the
//! description of a row is decoded once for many of them.

use super::keys::{ClipKeys, Cursor, Reader};
use super::lanes::{Lanes, MAX_LANES};
use super::layers::{MIN_WEIGHT, Op, Sample, Sources};
use super::matrix::{Transform, dot};
use std::mem::MaybeUninit;
use throng_formats::bank::{BLOCK, NONE, PARTS};

/// A pose that is an unmasked sum, heavy enough to hide the rest pose.
#[derive(Clone, Copy, Default)]
pub(super) struct PlainPose<'a> {
    /// Those that are still to be added.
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
        (plain && total >= MIN_WEIGHT).then(|| Self { samples, factor: 1.0 / total, lane: lane as u32 })
    }
}

/// `K` samples of one pose.
#[derive(Clone, Copy)]
struct Terms<const K: usize> {
    cursors: [Cursor; K],
    weights: [f32; K],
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

/// Blends up to `V::N` poses, and uses up their samples.
#[inline(always)]
pub(super) fn mix<V: Lanes>(sources: &Sources, poses: &mut [PlainPose], target: &mut Target<V>) {
    let mut is_first = true;
    loop {
        let (mut done, mut more) = (0, false);
        while let Some(pose) = poses.get(done) {
            done += match pose.samples.len() {
                0 => 1,
                1 => mix_alike::<V, 1>(sources, &mut poses[done..], target, is_first, &mut more),
                _ => mix_alike::<V, 2>(sources, &mut poses[done..], target, is_first, &mut more),
            };
        }
        if !more {
            return;
        }
        is_first = false;
    }
}

/// Adds the next `K` samples of the first pose, and of the poses after it that have the same clips next. It tells how
/// many poses that was, and sets `more` if one of them has samples left.
#[inline(always)]
fn mix_alike<V: Lanes, const K: usize>(
    sources: &Sources,
    poses: &mut [PlainPose],
    target: &mut Target<V>,
    is_first: bool,
    more: &mut bool,
) -> usize {
    let clips: [u32; K] = std::array::from_fn(|index| poses[0].samples[index].clip);
    let keys = clips.map(|clip| sources.keys(clip));
    let mut all_terms = [MaybeUninit::uninit(); MAX_LANES];
    let mut count = 0;
    for (terms, pose) in all_terms.iter_mut().zip(poses) {
        let Some((samples, left)) = pose.samples.split_first_chunk::<K>() else { break };
        if samples.map(|sample| sample.clip) != clips || (K == 1 && !left.is_empty()) {
            break;
        }
        terms.write(Terms::<K> {
            cursors: std::array::from_fn(|index| keys[index].cursor(samples[index].place)),
            weights: samples.map(|sample| sample.weight * pose.factor),
            lane: pose.lane,
        });
        pose.samples = left;
        *more |= !left.is_empty();
        count += 1;
    }
    // SAFETY: the loop has written this many.
    let terms = unsafe { std::slice::from_raw_parts(all_terms.as_ptr().cast(), count) };
    for &slot in target.slots {
        let slot = usize::from(slot);
        let sums = &mut target.locals[slot..slot + V::N];
        let posed = target.posed.map(|blocks| blocks >> (slot / BLOCK) & 1 != 0);
        // SAFETY: the cursors were just made from these keys.
        unsafe {
            if posed[0] {
                add_part::<V, K, 4>(&keys, terms, sums, slot, 0, is_first);
            }
            for part in 1..3 {
                if posed[part] {
                    add_part::<V, K, 3>(&keys, terms, sums, slot, PARTS[part].start, is_first);
                }
            }
        }
    }
    count
}

/// Adds the `C` channels from `channel` on to each pose's sum, which it starts if `is_first`.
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
) {
    let readers: [Reader<V, C>; 2] = [keys[0].reader(slot, channel), keys[K - 1].reader(slot, channel)];
    for terms in terms {
        let stored: &mut [V; C] = (&mut sums[terms.lane as usize % V::N][channel..channel + C]).try_into().unwrap();
        // SAFETY: the caller vouches for the cursor.
        let (mut sum, weight) = (unsafe { readers[0].read(&terms.cursors[0]) }, V::splat(terms.weights[0]));
        if is_first {
            for value in &mut sum {
                *value = *value * weight;
            }
        } else {
            sum = add(*stored, &sum, weight);
        }
        if K == 2 {
            // SAFETY: as above.
            sum = add(sum, &unsafe { readers[1].read(&terms.cursors[K - 1]) }, V::splat(terms.weights[K - 1]));
        }
        *stored = sum;
    }
}

/// `sum + key × weight`. Four channels are a rotation, which takes the sign that agrees with the sum.
#[inline(always)]
fn add<V: Lanes, const C: usize>(mut sum: [V; C], key: &[V; C], weight: V) -> [V; C] {
    let weight = if C == 4 { weight.negate_where(dot(&sum, key)) } else { weight };
    for channel in 0..C {
        sum[channel] = key[channel].mul_add(weight, sum[channel]);
    }
    sum
}
