//! The fast way to blend, for poses that are one unmasked weighted sum.
//!
//! The first samples of a batch's poses are read together, then the second ones, and so on. Poses come sorted by clip,
//! so a row's description is decoded once for many of them.

use super::keys::{Cursor, Reader};
use super::lanes::{Lanes, MAX_LANES};
use super::layers::{MIN_WEIGHT, Op, Sample, Sources};
use super::matrix::{Transform, dot};
use std::ops::Range;
use throng_formats::bank::{BLOCK, NONE};

/// One sample of one pose.
#[derive(Clone, Copy, Default)]
struct Term {
    cursor: Cursor,
    /// The weights of a pose sum to 1.
    weight: f32,
    lane: usize,
}

/// The weights' total, if the samples are an unmasked sum that hides the rest pose.
#[inline]
pub(super) fn plain_total(samples: &[Sample]) -> Option<f32> {
    let (mut total, mut plain) = (0.0, true);
    for sample in samples {
        total += sample.weight;
        plain &= (sample.op == Op::Blend) & (sample.mask == NONE);
    }
    (plain && total >= MIN_WEIGHT).then_some(total)
}

/// A pose that [`plain_total`] accepts.
#[derive(Clone, Copy, Default)]
pub(super) struct PlainPose<'a> {
    pub samples: &'a [Sample],
    pub total: f32,
    pub lane: usize,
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

#[inline(always)]
pub(super) fn mix<V: Lanes>(sources: &Sources, poses: &[PlainPose], target: &mut Target<V>) {
    let rounds = poses.iter().map(|pose| pose.samples.len()).max().unwrap_or(0);
    let mut terms = [Term::default(); MAX_LANES];
    for round in 0..rounds {
        let mut left = poses.iter().filter_map(|pose| Some((pose, pose.samples.get(round)?))).peekable();
        while let Some(&(_, &Sample { clip, .. })) = left.peek() {
            let (keys, mut count) = (sources.keys(clip), 0);
            while let Some((pose, sample)) = left.next_if(|(_, sample)| sample.clip == clip) {
                let (cursor, weight) = (keys.cursor(sample.place), sample.weight / pose.total);
                terms[count] = Term { cursor, weight, lane: pose.lane };
                count += 1;
            }
            let (terms, first) = (&terms[..count], round == 0);
            for &slot in target.slots {
                let slot = usize::from(slot);
                let sums = &mut target.locals[slot..slot + V::N];
                let posed = target.posed.map(|blocks| blocks >> (slot / BLOCK) & 1 != 0);
                if posed[0] {
                    // SAFETY: the cursors were just made from `keys`.
                    unsafe { add_terms::<V, 4>(&keys.reader(slot, 0), terms, sums, 0..4, first) };
                }
                for (posed, channels) in [(posed[1], 4..7), (posed[2], 7..10)] {
                    if posed {
                        // SAFETY: as above.
                        unsafe { add_terms::<V, 3>(&keys.reader(slot, channels.start), terms, sums, channels, first) };
                    }
                }
            }
        }
    }
}

/// Adds one part of each term to its pose's sum, which it starts if it is the `first`.
///
/// # Safety
/// The terms' cursors were made for the reader's clip.
#[inline(always)]
unsafe fn add_terms<V: Lanes, const C: usize>(
    reader: &Reader<V, C>,
    terms: &[Term],
    sums: &mut [Transform<V>],
    channels: Range<usize>,
    first: bool,
) {
    if let Some(key) = reader.still() {
        for term in terms {
            add_key(&mut sums[term.lane % V::N][channels.clone()], &key, term.weight, first);
        }
    } else {
        for term in terms {
            // SAFETY: the caller vouches for the cursor.
            let key = unsafe { reader.read(&term.cursor) };
            add_key(&mut sums[term.lane % V::N][channels.clone()], &key, term.weight, first);
        }
    }
}

#[inline(always)]
fn add_key<V: Lanes, const C: usize>(sum: &mut [V], key: &[V; C], weight: f32, first: bool) {
    let mut weight = V::splat(weight);
    if first {
        for channel in 0..C {
            sum[channel] = key[channel] * weight;
        }
        return;
    }
    let is_rotation = C == 4;
    if is_rotation {
        weight = weight.negate_where(dot(sum, key));
    }
    for channel in 0..C {
        sum[channel] = key[channel].mul_add(weight, sum[channel]);
    }
}
