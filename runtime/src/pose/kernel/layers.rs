//! What a pose's samples mean, and the general way to blend them: any masks and operations, one pose at a time.

use super::geometry::{conjugate, normalise};
use super::keys::{ClipKeys, read_transform};
use super::lanes::Lanes;
use super::matrix::{Transform, dot, quaternion_product, squared_length};
use throng_formats::bank::{BLOCK, BankData, CHANNELS, Clip, KeyPlace, NONE, RowValues};

/// A joint whose base sum weighs less than this takes the rest pose.
pub(super) const MIN_WEIGHT: f32 = 1e-6;
/// Well above that: a clip alone with this weight is shown in full.
pub(crate) const SURELY_SHOWN: f32 = 1e-4;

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
    /// [`NONE`] if its rotations join the pose by the shorter way round. Otherwise the first of its words of flips, which
    /// have a bit for each slot whose quaternion is negated before it joins; see [`settle`](super::settle).
    pub flips: u32,
    pub op: Op,
}

/// What the samples of one rig's poses refer to.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub bank: &'a BankData,
    pub masks: &'a [RowValues],
    pub flips: &'a [u64],
    pub rig: u32,
}

impl<'a> Sources<'a> {
    /// For samples that have no flips.
    pub fn new(bank: &'a BankData, masks: &'a [RowValues], rig: u32) -> Self {
        Self { bank, masks, flips: &[], rig }
    }

    /// Panics unless the clip is one of the rig's.
    #[inline(always)]
    pub(super) fn clip(&self, clip: u32) -> &'a Clip {
        let clip = &self.bank.tables().clips[clip as usize];
        assert!(clip.rig == self.rig, "a sample's clip is another rig's");
        clip
    }

    #[inline(always)]
    pub(super) fn keys(&self, clip: u32) -> ClipKeys<'a> {
        ClipKeys::new(self.bank, clip)
    }

    /// The rest pose of the `V::N` slots that hold `slot`.
    #[inline(always)]
    pub(super) fn rest<V: Lanes>(&self, slot: usize) -> Transform<V> {
        read_transform(&self.keys(self.bank.tables().rigs[self.rig as usize].rest), KeyPlace::default(), slot)
    }

    /// A sample's weight on the `V::N` slots that hold `slot`.
    #[inline(always)]
    pub(super) fn weight<V: Lanes>(&self, sample: &Sample, slot: usize) -> V {
        if sample.mask == NONE {
            return V::splat(sample.weight);
        }
        V::splat(sample.weight) * V::of_row(&self.masks[sample.mask as usize..][slot / BLOCK], slot)
    }

    /// The flips of the slots from `slot` on, from the lowest bit up, if a sample has any.
    #[inline(always)]
    pub(super) fn flips(&self, first_word: u32, slot: usize) -> Option<u32> {
        (first_word != NONE).then(|| (self.flips[first_word as usize + slot / 64] >> (slot % 64)) as u32)
    }

    /// The pose of the `V::N` slots from `slot` on, given their rest pose.
    #[inline(always)]
    pub(super) fn blend<V: Lanes>(&self, samples: &[Sample], slot: usize, rest: &Transform<V>) -> Transform<V> {
        let mut blend = Blend::new(rest);
        for (opening, samples) in sums(samples) {
            let (mut sum, mut total) = ([V::splat(0.0); CHANNELS], V::splat(0.0));
            for sample in samples {
                let key = read_transform(&self.keys(sample.clip), sample.place, slot);
                let weight: V = self.weight(sample, slot);
                // An additive clip's weight is how far it is applied, and not a share of a sum.
                let share = if opening == Op::Add { V::splat(1.0) } else { weight };
                let signed = signed(share, self.flips(sample.flips, slot), &sum, &key);
                accumulate(&mut sum, &key, share, signed);
                total = total + weight;
            }
            blend.apply(opening, &sum, total, Way::of(&samples[0]));
        }
        blend.pose
    }
}

/// A pose's sums, each with what it does to the pose so far. Only the base does [`Op::Blend`].
#[inline(always)]
pub(super) fn sums(samples: &[Sample]) -> impl Iterator<Item = (Op, &[Sample])> {
    let sums = samples.chunk_by(|last, next| last.op != Op::Add && next.op == Op::Blend).enumerate();
    sums.map(|(place, sum)| (if place > 0 && sum[0].op == Op::Blend { Op::Override } else { sum[0].op }, sum))
}

/// Which way round a sum's rotations go from the pose that it is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Shorter,
    /// As the signs of its samples say, which their flips have set.
    Settled,
}

impl Way {
    #[inline(always)]
    pub fn of(sample: &Sample) -> Self {
        if sample.flips == NONE { Self::Shorter } else { Self::Settled }
    }

    /// The weight of a rotation whose dot product with what it joins is `agreement`.
    #[inline(always)]
    pub fn signed<V: Lanes>(self, weight: V, agreement: V) -> V {
        if self == Self::Shorter { weight.negate_where(agreement) } else { weight }
    }
}

/// The weight of a key's rotation in a sum: with the sign that its flips give, or else the one that agrees with the sum.
#[inline(always)]
pub(super) fn signed<V: Lanes>(weight: V, flips: Option<u32>, sum: &[V], key: &[V]) -> V {
    match flips {
        Some(flips) => weight.negate_lanes(flips),
        None => weight.negate_where(dot(sum, key)),
    }
}

/// A pose while its sums are applied one after another.
pub(super) struct Blend<'a, V> {
    pub pose: Transform<V>,
    /// What the next [`Op::Difference`] subtracts.
    pub reference: Transform<V>,
    rest: &'a Transform<V>,
}

impl<'a, V: Lanes> Blend<'a, V> {
    #[inline(always)]
    pub fn new(rest: &'a Transform<V>) -> Self {
        Self { pose: *rest, reference: *rest, rest }
    }

    /// Applies a sum whose weights come to `total`. For [`Op::Add`] it is the one key, unweighted.
    #[inline(always)]
    pub fn apply(&mut self, opening: Op, sum: &Transform<V>, total: V, way: Way) {
        let Self { pose, reference, rest } = self;
        match opening {
            Op::Add => add(pose, sum, total, way),
            Op::Blend | Op::Override => cover(pose, sum, total, opening == Op::Blend, way),
            Op::Reference => *reference = normalised(sum, total, rest),
            Op::AddSum | Op::Difference | Op::DifferenceFromRest => {
                let mut delta = normalised(sum, total, rest);
                if opening != Op::AddSum {
                    delta = difference(&delta, if opening == Op::Difference { reference } else { rest });
                }
                let amount = total.if_below(V::splat(MIN_WEIGHT), V::splat(0.0), total.min(V::splat(1.0)));
                add(pose, &delta, amount, way);
            }
        }
    }
}

/// Adds `key × weight`, but for its rotation, which has the weight `signed`.
#[inline(always)]
fn accumulate<V: Lanes>(sum: &mut Transform<V>, key: &Transform<V>, weight: V, signed: V) {
    for channel in 0..CHANNELS {
        sum[channel] = key[channel].mul_add(if channel < 4 { signed } else { weight }, sum[channel]);
    }
}

/// Lays a sum whose weights come to `total` over the pose. The base hides the rest pose wholly, or not at all.
#[inline(always)]
fn cover<V: Lanes>(pose: &mut Transform<V>, sum: &Transform<V>, total: V, is_base: bool, way: Way) {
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
    accumulate(pose, sum, weight, way.signed(weight, dot(pose, sum)));
}

/// A sum whose weights come to `total` as a pose, with a rotation of unit length.
#[inline(always)]
fn normalised<V: Lanes>(sum: &Transform<V>, total: V, rest: &Transform<V>) -> Transform<V> {
    let mut pose = *rest;
    cover(&mut pose, sum, total, true, Way::Settled);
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
pub(super) fn add<V: Lanes>(pose: &mut Transform<V>, delta: &Transform<V>, amount: V, way: Way) {
    let (one, signed) = (V::splat(1.0), way.signed(amount, delta[3]));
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
