//! Settles which way round each joint goes in a fade.
//!
//! The quaternions `q` and `−q` are one rotation, and a blend goes round one way with each. Taking the shorter way anew
//! in every frame makes a joint jump at the instant at which two clips pass 180° apart. So the shorter way is found
//! once, when a layer joins a pose, and is kept as the layer's *flips*: a bit for each slot whose quaternion is negated.
//! A clip's keys never change sign from one frame to the next, so the blend then moves as smoothly as its clips do.

use super::Backend;
use super::keys::ClipKeys;
use super::lanes::{Kernel, Lanes, Unfused, Vector};
use super::layers::{Blend, Op, Sample, Sources, Way, sums};
use super::matrix::{Transform, dot};
use crate::core::memo::MEMO_BITS;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{BLOCK, CHANNELS, NONE};

/// Layers that appear with a larger share than this make the joint jump anyway, so nothing is kept of its old ways.
const CUT_WEIGHT: f32 = 0.01;
/// What a sample with no weight counts for, so that the next ones can agree with it.
const TRACE_WEIGHT: f32 = 1e-12;
/// A sum whose weights come to within this of 1 is applied in full, and then both ways round give the same pose.
const FULL_MARGIN: f32 = 1e-5;
/// How far above 0 a dot product must be bound to stay, as a share of its largest terms. Rounding is far less.
const SIGN_MARGIN: f32 = 1e-3;

/// One layer's signs on 64 slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Flips {
    /// The slots whose quaternions are negated.
    pub negated: u64,
    /// The slots whose quaternions end the clip with the other sign than they start it, as a wheel's do after one turn.
    pub at_seam: u64,
}

impl Flips {
    /// The flips that continue these on the other side of the clip's seam, if `crosses`.
    #[inline]
    pub fn past_seam(self, crosses: bool) -> Self {
        Self { negated: self.negated ^ if crosses { self.at_seam } else { 0 }, ..self }
    }
}

/// A layer's flips at one time.
#[derive(Clone, Copy)]
pub(crate) struct Signs<'a> {
    pub flips: &'a [Flips],
    /// Whether the layer is on the other side of its clip's seam.
    pub crosses: bool,
}

impl Signs<'_> {
    /// For a sample that takes the shorter way round.
    pub const NONE: Self = Self { flips: &[], crosses: false };

    /// A bit for each slot that is negated.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = u64> {
        self.flips.iter().map(move |flips| flips.past_seam(self.crosses).negated)
    }
}

/// What may become of the flips that a sample comes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// They mean nothing: the sample was not in the pose until now.
    New,
    /// They are kept wherever a change would make the pose jump.
    Kept,
}

/// Some of a rig's blocks of slots: a bit for each, of which the last stands for all the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blocks(pub u32);

impl Blocks {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    #[inline(always)]
    fn bit_of(slot: usize) -> u32 {
        1 << (slot / BLOCK).min(MEMO_BITS as usize - 1)
    }
}

/// The blocks in which a sum of two of the rig's clips may need flips. In the others the ranges of their keys prove that, at any
/// two phases, their quaternions are less than 90° apart, and neither clip changes sign at its seam. That is most blocks of most
/// pairs. The result is the same on every back end.
pub(crate) fn doubtful_blocks(backend: Backend, sources: Sources, clips: [u32; 2]) -> Blocks {
    let mut doubtful = Blocks::NONE;
    for clip in clips {
        sources.clip(clip);
    }
    backend.run(Doubting { sources, clips, doubtful: &mut doubtful });
    doubtful
}

struct Doubting<'a> {
    sources: Sources<'a>,
    clips: [u32; 2],
    doubtful: &'a mut Blocks,
}

impl Kernel for Doubting<'_> {
    fn run<V: Vector>(self) {
        V::stage(
            #[inline(always)]
            || {
                for slot in (0..slots_of(&self.sources)).step_by(V::N) {
                    if self.doubtful_lanes::<Unfused<V>>(slot) != 0 {
                        self.doubtful.0 |= Blocks::bit_of(slot);
                    }
                }
            },
        );
    }
}

impl Doubting<'_> {
    #[inline(always)]
    fn doubtful_lanes<V: Lanes>(&self, slot: usize) -> u32 {
        let keys = [self.sources.keys(self.clips[0]), self.sources.keys(self.clips[1])];
        let readers = [keys[0].reader::<V, 4>(slot, 0), keys[1].reader::<V, 4>(slot, 0)];
        let zero = V::splat(0.0);
        // The least that the dot product can be, and the most that the sizes of its terms can sum to.
        let (mut least, mut largest) = (zero, zero);
        for channel in 0..4 {
            let ([a, b], [c, d]) = (readers[0].extremes(channel), readers[1].extremes(channel));
            let highest = (a * c).max(a * d).max(b * c).max(b * d);
            let minus_lowest = (zero - a * c).max(zero - a * d).max(zero - b * c).max(zero - b * d);
            (least, largest) = (least - minus_lowest, largest + highest.max(minus_lowest));
        }
        least.lanes_below(largest * V::splat(SIGN_MARGIN)) | seam_of::<V>(&keys[0], slot) | seam_of::<V>(&keys[1], slot)
    }
}

#[inline(always)]
fn slots_of(sources: &Sources) -> usize {
    sources.bank.tables().rigs[sources.rig as usize].blocks as usize * BLOCK
}

/// Of the `V::N` slots from `slot` on, those whose quaternions end a clip with the other sign than they start it.
#[inline(always)]
fn seam_of<V: Lanes>(keys: &ClipKeys, slot: usize) -> u32 {
    let (reader, [start, end]) = (keys.reader::<V, 4>(slot, 0), keys.ends());
    // SAFETY: the cursors and the reader are of one clip.
    unsafe { dot(&reader.read(&start), &reader.read(&end)) }.lanes_below(V::splat(0.0))
}

/// Gives each sample of a pose its flips in these `blocks`. `flips` has the same number for each, in order, and enough for the
/// rig's slots.
///
/// The pose stays as it is, and the result is the same on every back end.
///
/// # Panics
/// If the back end is not available, or a sample's clip, frame or mask is not the rig's.
pub(crate) fn settle(
    backend: Backend,
    sources: Sources,
    blocks: Blocks,
    samples: &[Sample],
    standings: &[Standing],
    flips: &mut [Flips],
) {
    for sample in samples {
        sources.clip(sample.clip);
    }
    let words = flips.len() / samples.len().max(1);
    backend.run(Settling { sources, blocks, samples, standings, flips, words });
}

struct Settling<'a> {
    sources: Sources<'a>,
    blocks: Blocks,
    samples: &'a [Sample],
    standings: &'a [Standing],
    flips: &'a mut [Flips],
    /// How many of `flips` each sample has.
    words: usize,
}

/// The bits of `V::N` slots from `slot` on, from the lowest bit up, are replaced with those of `lanes`.
#[inline(always)]
fn put<V: Lanes>(word: &mut u64, slot: usize, lanes: u32) {
    let chosen = ((1 << V::N) - 1) << (slot % 64);
    *word = *word & !chosen | u64::from(lanes) << (slot % 64) & chosen;
}

impl Kernel for Settling<'_> {
    fn run<V: Vector>(mut self) {
        V::stage(
            #[inline(always)]
            || {
                for slot in (0..slots_of(&self.sources)).step_by(V::N) {
                    if self.blocks.0 & Blocks::bit_of(slot) != 0 {
                        self.settle_slots::<Unfused<V>>(slot);
                    }
                }
            },
        );
    }
}

impl Settling<'_> {
    #[inline(always)]
    fn flips_of(&mut self, sample: usize, slot: usize) -> &mut Flips {
        &mut self.flips[sample * self.words + slot / 64]
    }

    /// Follows the blend of the rotations of `V::N` slots. Each `u32` has a bit for each lane.
    #[inline(always)]
    fn settle_slots<V: Lanes>(&mut self, slot: usize) {
        let (samples, zero) = (self.samples, V::splat(0.0));
        let keeps_any = self.standings.contains(&Standing::Kept);
        let cut = if keeps_any { V::splat(CUT_WEIGHT).lanes_below(self.share_of_new(slot)) } else { 0 };
        // One unmasked sum is the usual pose. It hides the rest pose, and has nothing to be applied to.
        if samples.iter().all(|sample| sample.op == Op::Blend && sample.mask == NONE) {
            self.settle_sum::<V>(Op::Blend, 0..samples.len(), slot, cut, 0);
            return;
        }
        let rest = self.sources.rest(slot);
        let mut blend = Blend::<V>::new(&rest);
        // The lanes in which the pose so far has changed sign. What covers it must do so too.
        let mut turned = 0;
        let mut first = 0;
        for (opening, own) in sums(samples) {
            let places = first..first + own.len();
            first = places.end;
            let follows = if opening == Op::Override { turned } else { 0 };
            let Sum { mut rotation, total, held } = self.settle_sum::<V>(opening, places.clone(), slot, cut, follows);
            let agreement = match opening {
                Op::Blend | Op::Reference => zero,
                Op::Override => dot(&blend.pose, &rotation),
                Op::Add | Op::AddSum => rotation[3],
                Op::Difference => dot(&blend.reference, &rotation),
                Op::DifferenceFromRest => dot(&rest, &rotation),
            };
            let mut is_full = V::splat(1.0 - FULL_MARGIN).lanes_below(total);
            if opening == Op::Add {
                is_full &= total.lanes_below(V::splat(1.0 + FULL_MARGIN));
            }
            let turns = (!held | is_full) & agreement.lanes_below(zero);
            for place in places {
                let negated = &mut self.flips_of(place, slot).negated;
                put::<V>(negated, slot, (*negated >> (slot % 64)) as u32 ^ turns);
            }
            turned ^= turns & held;
            for channel in &mut rotation[..4] {
                *channel = channel.negate_lanes(turns);
            }
            blend.apply(opening, &rotation, total, Way::Settled);
        }
    }

    /// How much of the pose the new samples make up. A state that starts under a full cover has no share yet, and nor has
    /// a reference.
    #[inline(always)]
    fn share_of_new<V: Lanes>(&self, slot: usize) -> V {
        let (zero, one, mut standings) = (V::splat(0.0), V::splat(1.0), self.standings.iter());
        let mut share = zero;
        for (opening, own) in sums(self.samples) {
            let (mut new, mut total) = (zero, zero);
            for (sample, &standing) in own.iter().zip(&mut standings) {
                let weight: V = self.sources.weight(sample, slot);
                (new, total) = (if standing == Standing::New { new + weight } else { new }, total + weight);
            }
            share = match opening {
                Op::Blend => new / total.max(V::splat(TRACE_WEIGHT)),
                Op::Override => share * (one - total).max(zero) + new / total.max(one),
                Op::Reference => share,
                _ => share + new,
            };
        }
        share
    }

    /// Gives the samples of one sum signs that agree with each other. Those that are kept are first negated in the lanes
    /// of `follows`, and in the lanes of `cut` they are settled afresh.
    #[inline(always)]
    fn settle_sum<V: Lanes>(
        &mut self,
        opening: Op,
        places: std::ops::Range<usize>,
        slot: usize,
        cut: u32,
        follows: u32,
    ) -> Sum<V> {
        let zero = V::splat(0.0);
        let mut sum = Sum { rotation: [zero; CHANNELS], total: zero, held: 0 };
        // What is kept goes first, and what has no weight yet goes last, so that each agrees with what is seen.
        for round in 0..3 {
            for place in places.clone() {
                let (sample, standing) = (&self.samples[place], self.standings[place]);
                if round != if standing != Standing::New { 0 } else { 1 + u32::from(sample.weight <= 0.0) } {
                    continue;
                }
                let keys = self.sources.keys(sample.clip);
                let reader = keys.reader::<V, 4>(slot, 0);
                // SAFETY: the cursor and the reader are of one clip.
                let key = unsafe { reader.read(&keys.cursor(sample.place)) };
                if standing == Standing::New {
                    put::<V>(&mut self.flips_of(place, slot).at_seam, slot, seam_of::<V>(&keys, slot));
                }
                let weight: V = self.sources.weight(sample, slot);
                let kept = match standing {
                    Standing::New => 0,
                    Standing::Kept => !cut,
                };
                let flips = self.flips_of(place, slot);
                let before = (flips.negated >> (slot % 64)) as u32 ^ follows;
                let negated = before & kept | dot(&sum.rotation, &key).lanes_below(zero) & !kept;
                put::<V>(&mut flips.negated, slot, negated);

                let share = if opening == Op::Add { V::splat(1.0) } else { weight.max(V::splat(TRACE_WEIGHT)) };
                for (channel, key) in sum.rotation.iter_mut().zip(key) {
                    *channel = key.mul_add(share.negate_lanes(negated), *channel);
                }
                sum.total = sum.total + weight;
                sum.held |= kept & zero.lanes_below(weight);
            }
        }
        sum
    }
}

/// The samples of one sum, with their flips.
struct Sum<V> {
    /// Its other channels are zero.
    rotation: Transform<V>,
    total: V,
    /// The lanes in which a sample that kept its flips has weight.
    held: u32,
}
