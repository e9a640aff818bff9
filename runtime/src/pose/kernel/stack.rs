//! The fast way to blend masked, covering and additive layers.
//!
//! A pose is its unmasked base and then a stack of sums, each with one mask. The [`mix`] that makes the base also makes
//! each sum, in memory of its own and only for the slots that its mask reaches, and one pass lays that over the pose.

use super::geometry::normalise;
use super::lanes::{Lanes, MAX_LANES, Vector};
use super::layers::{MIN_WEIGHT, Op, Sample, Sources, Way, add};
use super::matrix::{Transform, dot};
use super::mix::{PlainPose, Target, mix};
use throng_formats::bank::{BLOCK, NONE, PARTS};

/// What is still to be laid over one pose.
#[derive(Clone, Copy, Default)]
pub(super) struct Stack<'a> {
    samples: &'a [Sample],
    /// Whether the next [`Op::Blend`] joins the base.
    is_in_base: bool,
    /// That of the unmasked base; 0 if there is none, and the pose starts at rest.
    base_weight: f32,
    lane: usize,
}

/// One sum of a stack.
#[derive(Clone, Copy)]
struct Sheet {
    /// [`Op::Blend`] if it joins the base.
    op: Op,
    weight: f32,
    mask: u32,
    way: Way,
    lane: usize,
}

fn weight_of(samples: &[Sample]) -> f32 {
    samples.iter().map(|sample| sample.weight).sum()
}

impl<'a> Stack<'a> {
    /// The unmasked base and the rest, unless the pose has a difference, or a sum whose masks differ.
    pub fn new(samples: &'a [Sample], lane: usize) -> Option<(Option<PlainPose<'a>>, Self)> {
        let plain = samples.iter().take_while(|sample| sample.op == Op::Blend && sample.mask == NONE).count();
        let (base, samples) = samples.split_at(plain);
        let pose = PlainPose::new(base, lane);
        let stack = Self { samples, is_in_base: true, base_weight: pose.map_or(0.0, |_| weight_of(base)), lane };
        let mut rest = stack;
        while let Some((sheet, sum)) = rest.next() {
            let is_difference = matches!(sheet.op, Op::Reference | Op::Difference | Op::DifferenceFromRest);
            if is_difference || sum.iter().any(|sample| sample.mask != sheet.mask) {
                return None;
            }
        }
        Some((pose, stack))
    }

    /// Each sample that joins the base is a sum of its own, so that signs are settled in the general way's order.
    #[inline]
    fn next(&mut self) -> Option<(Sheet, &'a [Sample])> {
        let (first, later) = self.samples.split_first()?;
        self.is_in_base &= first.op == Op::Blend;
        let op = if first.op == Op::Blend && !self.is_in_base { Op::Override } else { first.op };
        let joining = if matches!(op, Op::Blend | Op::Add) { &[] } else { later };
        let sum = self.samples.split_off(..1 + joining.iter().take_while(|sample| sample.op == Op::Blend).count())?;
        Some((Sheet { op, weight: weight_of(sum), mask: first.mask, way: Way::of(first), lane: self.lane }, sum))
    }
}

/// Working memory, laid out as [`Target::locals`] is.
pub(super) struct Spare<'a, V> {
    pub sums: &'a mut [Transform<V>],
    /// The weight of each pose's base so far.
    pub totals: &'a mut [V],
    pub slots: &'a mut Vec<u16>,
}

/// Lays up to `V::N` stacks over their poses, whose unmasked bases have been mixed.
#[inline(always)]
pub(super) fn lay<V: Vector>(sources: &Sources, stacks: &mut [Stack], target: &mut Target<V>, spare: Spare<V>) {
    let Spare { sums, totals, slots } = spare;
    let needs_rest = stacks.iter().any(|stack| stack.base_weight == 0.0);
    for slot in target.slots.iter().map(|&slot| usize::from(slot)) {
        for stack in stacks.iter() {
            totals[slot + stack.lane] = V::splat(stack.base_weight);
        }
        if needs_rest {
            let rest = sources.rest(slot);
            for stack in stacks.iter().filter(|stack| stack.base_weight == 0.0) {
                target.locals[slot + stack.lane] = rest;
            }
        }
    }
    while stacks.iter().any(|stack| !stack.samples.is_empty()) {
        let blank = Sheet { op: Op::Blend, weight: 0.0, mask: NONE, way: Way::Shorter, lane: 0 };
        let (mut poses, mut sheets, mut count) = ([PlainPose::default(); MAX_LANES], [blank; MAX_LANES], 0);
        for (sheet, sum) in stacks.iter_mut().filter_map(Stack::next) {
            if sheet.weight >= MIN_WEIGHT {
                (poses[count], sheets[count]) = (PlainPose::weighing(sum, sheet.weight, sheet.lane), sheet);
                count += 1;
            }
        }
        let sheets = &sheets[..count];
        let reaches = |mask: u32, slot: usize| {
            mask == NONE
                || sources.masks[mask as usize + slot / BLOCK].0[slot % BLOCK..][..V::N].iter().any(|&own| own != 0.0)
        };
        slots.clear();
        slots.extend(target.slots.iter().filter(|&&slot| {
            sheets.chunk_by(|a, b| a.mask == b.mask).any(|alike| reaches(alike[0].mask, slot.into()))
        }));
        mix(sources, &poses[..count], &mut Target { locals: sums, slots, posed: target.posed });
        for slot in slots.iter().map(|&slot| usize::from(slot)) {
            let posed = target.posed.map(|blocks| blocks >> (slot / BLOCK) & 1 != 0);
            for sheet in sheets {
                let (at, mut weight) = (slot + sheet.lane, V::splat(sheet.weight));
                if sheet.mask != NONE {
                    weight = weight * V::of_row(&sources.masks[sheet.mask as usize + slot / BLOCK], slot);
                }
                lay_sheet(sheet, weight, &mut target.locals[at], &mut sums[at], &mut totals[at], posed);
            }
        }
    }
}

#[inline(always)]
fn lay_sheet<V: Lanes>(
    &Sheet { op, way, .. }: &Sheet,
    weight: V,
    pose: &mut Transform<V>,
    sum: &mut Transform<V>,
    total: &mut V,
    posed: [bool; 3],
) {
    let (zero, one) = (V::splat(0.0), V::splat(1.0));
    let share = match op {
        Op::Blend => {
            *total = *total + weight;
            total.if_below(V::splat(MIN_WEIGHT), zero, weight / *total)
        }
        Op::Add | Op::AddSum => {
            if op == Op::AddSum {
                [sum[0], sum[1], sum[2], sum[3]] = normalise([sum[0], sum[1], sum[2], sum[3]]);
            }
            return add(pose, sum, if op == Op::Add { weight } else { weight.min(one) }, way);
        }
        _ => weight.min(one),
    };
    let kept = one - share;
    let shares = [way.signed(share, dot(pose, sum) * kept), share, share];
    for part in 0..3 {
        if posed[part] {
            for channel in PARTS[part].clone() {
                pose[channel] = sum[channel].mul_add(shares[part], pose[channel] * kept);
            }
        }
    }
}
