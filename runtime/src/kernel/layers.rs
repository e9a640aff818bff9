//! What a pose's samples mean, and the general way to blend them: any masks and operations, one pose at a time.

use super::geometry::{conjugate, normalise};
use super::keys::{ClipKeys, read_transform};
use super::lanes::Lanes;
use super::matrix::{Transform, dot, quaternion_product, squared_length};
use throng_formats::bank::{BLOCK, BankData, CHANNELS, Clip, KeyPlace, NONE, RowValues};

/// A joint whose base sum weighs less than this takes the rest pose.
pub(super) const MIN_WEIGHT: f32 = 1e-6;

/// What a sample does to the pose so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// Joins the sum that is being made. The leading ones make the base, which each joint's total weight normalises.
    /// After an [`Op::Add`] no sum is being made, so it acts as an [`Op::Override`].
    Blend,
    /// Starts a sum that, normalised, covers the pose so far by its total weight, up to 1.
    Override,
    /// Applies an additive clip to the pose so far.
    Add,
    /// Starts a sum of additive clips that, normalised, is applied by its total weight, up to 1.
    AddSum,
    /// Starts a sum that, normalised as the base is, the next [`Op::Difference`] subtracts.
    Reference,
    /// Starts a sum whose difference from the reference is applied by its total weight, up to 1.
    Difference,
    /// The same, with the rest pose for a reference.
    DifferenceFromRest,
}

/// One layer of a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    pub clip: u32,
    pub place: KeyPlace,
    pub weight: f32,
    /// [`NONE`], or the first of the rig's `blocks` rows of masks, which multiply the weight slot by slot.
    pub mask: u32,
    pub op: Op,
}

/// What the samples of one rig's poses refer to.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub bank: &'a BankData,
    pub masks: &'a [RowValues],
    pub rig: u32,
}

impl<'a> Sources<'a> {
    /// Panics unless the clip is one of the rig's.
    #[inline(always)]
    pub fn clip(&self, clip: u32) -> &'a Clip {
        let clip = &self.bank.tables().clips[clip as usize];
        assert!(clip.rig == self.rig, "a sample's clip is another rig's");
        clip
    }

    #[inline(always)]
    pub fn keys(&self, clip: u32) -> ClipKeys<'a> {
        ClipKeys::new(self.bank, clip)
    }

    /// The rest pose of the `V::N` slots that hold `slot`.
    #[inline(always)]
    pub fn rest<V: Lanes>(&self, slot: usize) -> Transform<V> {
        read_transform(&self.keys(self.bank.tables().rigs[self.rig as usize].rest), KeyPlace::default(), slot)
    }

    /// The pose of the `V::N` slots that hold `slot`, given their rest pose.
    #[inline(always)]
    pub fn blend<V: Lanes>(&self, samples: &[Sample], slot: usize, rest: &Transform<V>) -> Transform<V> {
        let zero = V::splat(0.0);
        let (mut pose, mut sum, mut total) = (*rest, [zero; CHANNELS], zero);
        // What started the sum that is being made.
        let (mut opening, mut reference) = (Op::Blend, *rest);
        for (index, sample) in samples.iter().enumerate() {
            let key = read_transform(&self.keys(sample.clip), sample.place, slot);
            let mut weight = V::splat(sample.weight);
            if sample.mask != NONE {
                weight = weight * V::of_row(&self.masks[sample.mask as usize..][slot / BLOCK], slot);
            }
            if sample.op == Op::Add {
                add(&mut pose, &key, weight);
                opening = Op::Override;
                continue;
            }
            if sample.op != Op::Blend {
                opening = sample.op;
            }
            accumulate(&mut sum, &key, weight);
            total = total + weight;
            if samples.get(index + 1).is_none_or(|next| next.op != Op::Blend) {
                match opening {
                    Op::Blend | Op::Override | Op::Add => cover(&mut pose, &sum, total, opening == Op::Blend),
                    Op::Reference => reference = normalised(&sum, total, rest),
                    Op::AddSum | Op::Difference | Op::DifferenceFromRest => {
                        let mut delta = normalised(&sum, total, rest);
                        if opening != Op::AddSum {
                            delta = difference(&delta, if opening == Op::Difference { &reference } else { rest });
                        }
                        let amount = total.if_below(V::splat(MIN_WEIGHT), zero, total.min(V::splat(1.0)));
                        add(&mut pose, &delta, amount);
                    }
                }
                (sum, total) = ([zero; CHANNELS], zero);
            }
        }
        pose
    }
}

/// Adds `key × weight`, with the sign of its rotation that agrees with the sum so far.
#[inline(always)]
fn accumulate<V: Lanes>(sum: &mut Transform<V>, key: &Transform<V>, weight: V) {
    let signed = weight.negate_where(dot(sum, key));
    for channel in 0..CHANNELS {
        sum[channel] = key[channel].mul_add(if channel < 4 { signed } else { weight }, sum[channel]);
    }
}

/// Lays a sum whose weights come to `total` over the pose. The base hides the rest pose wholly, or not at all.
#[inline(always)]
fn cover<V: Lanes>(pose: &mut Transform<V>, sum: &Transform<V>, total: V, is_base: bool) {
    let (zero, one) = (V::splat(0.0), V::splat(1.0));
    let (kept, weight) = if is_base {
        let least = V::splat(MIN_WEIGHT);
        (total.if_below(least, one, zero), total.if_below(least, zero, one / total))
    } else {
        (total.if_below(one, one - total, zero), total.if_below(one, one, one / total))
    };
    for channel in pose.iter_mut() {
        *channel = *channel * kept;
    }
    accumulate(pose, sum, weight);
}

/// A sum whose weights come to `total` as a pose, with a rotation of unit length.
#[inline(always)]
fn normalised<V: Lanes>(sum: &Transform<V>, total: V, rest: &Transform<V>) -> Transform<V> {
    let mut pose = *rest;
    cover(&mut pose, sum, total, true);
    [pose[0], pose[1], pose[2], pose[3]] = normalise([pose[0], pose[1], pose[2], pose[3]]);
    pose
}

/// What an additive clip would hold.
#[inline(always)]
fn difference<V: Lanes>(pose: &Transform<V>, reference: &Transform<V>) -> Transform<V> {
    let (mut delta, undo) = (*pose, conjugate([reference[0], reference[1], reference[2], reference[3]]));
    delta[..4].copy_from_slice(&quaternion_product(undo, [pose[0], pose[1], pose[2], pose[3]]));
    for channel in 4..CHANNELS {
        delta[channel] = pose[channel] - reference[channel];
    }
    delta
}

#[inline(always)]
pub(super) fn add<V: Lanes>(pose: &mut Transform<V>, delta: &Transform<V>, amount: V) {
    let (one, signed) = (V::splat(1.0), amount.negate_where(delta[3]));
    let turn = [delta[0] * signed, delta[1] * signed, delta[2] * signed, delta[3].mul_add(signed, one - amount)];
    // The length of the pose's rotation is its weight in a later override, so the turn must not change it.
    let to_unit = one / squared_length(turn).sqrt();
    let turned = quaternion_product([pose[0], pose[1], pose[2], pose[3]], turn);
    for channel in 0..4 {
        pose[channel] = turned[channel] * to_unit;
    }
    for channel in 4..CHANNELS {
        pose[channel] = delta[channel].mul_add(amount, pose[channel]);
    }
}
