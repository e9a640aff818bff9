//! The first stage: each joint's transform from its parent, for a batch of poses.

use super::lanes::{Lanes, MAX_LANES, Vector};
use super::layers::{Sample, Sources};
use super::matrix::{Affine, Transform, normaliser, rigid, scaled};
use super::mix::{PlainPose, Target, mix};
use super::scratch::carve;
use super::stack::{Spare, Stack, lay};
use crate::core::state::memory;
use throng_formats::bank::{BLOCK, CHANNELS, Joint, MAX_JOINTS, NONE, PARTS, RowValues};

/// The memory of [`Locals`], kept from one rig and one frame to the next.
#[derive(Default)]
pub(super) struct LocalsScratch {
    transforms: Vec<RowValues>,
    rest: Vec<RowValues>,
    used: Vec<u16>,
    posed: Vec<u16>,
    stacks: StackScratch,
}

#[derive(Default)]
struct StackScratch {
    sums: Vec<RowValues>,
    totals: Vec<RowValues>,
    slots: Vec<u16>,
}

memory!(LocalsScratch: transforms, rest, used, posed, stacks);
memory!(StackScratch: sums, totals, slots);

/// The local transforms of one batch after another, all of one rig.
pub(super) struct Locals<'a, V> {
    sources: Sources<'a>,
    /// For each slot, with a pose in each lane. Only the parts in `posed` mean anything.
    transforms: &'a mut [Transform<V>],
    /// As in `Clip::posed`, for the whole batch.
    posed: [u64; 3],
    /// For each block.
    rest: &'a [Transform<RowValues>],
    /// A bit for each block in which a scale at rest is not 1.
    scaled_at_rest: u64,
    /// The first of each `V::N` slots that hold a joint.
    used_slots: &'a [u16],
    /// Those of them that have a posed part.
    posed_slots: &'a mut Vec<u16>,
    stacks: &'a mut StackScratch,
}

impl<'a, V: Vector> Locals<'a, V> {
    pub fn new(scratch: &'a mut LocalsScratch, sources: Sources<'a>, joints: &[Joint]) -> Self {
        let tables = sources.bank.tables();
        let rows = tables.rows_of(&tables.clips[tables.rigs[sources.rig as usize].rest as usize]);
        scratch.rest.clear();
        scratch.rest.extend(rows.iter().map(|row| tables.ranges[row.ranges as usize]));
        let rest = scratch.rest.as_chunks().0;
        let is_scaled = |rest: &Transform<RowValues>| {
            let scales: &[f32] = bytemuck::cast_slice(&rest[PARTS[2].clone()]);
            // With no early exit, whole vectors are compared at once.
            scales.iter().fold(false, |any, &scale| any | (scale != 1.0))
        };
        let scaled_at_rest = rest.iter().rfold(0, |blocks, rest| blocks << 1 | u64::from(is_scaled(rest)));
        let mut used = [false; MAX_JOINTS / 4];
        joints.iter().for_each(|joint| used[usize::from(joint.slot) / V::N] = true);
        let slots = rest.len() * BLOCK;
        scratch.used.clear();
        scratch.used.extend((0..slots).step_by(V::N).filter(|slot| used[slot / V::N]).map(|slot| slot as u16));
        scratch.posed.clear();
        scratch.posed.reserve(scratch.used.len());
        // Room is made now, so that a steady crowd's first masked layer allocates nothing.
        carve::<Transform<V>>(&mut scratch.stacks.sums, slots);
        carve::<V>(&mut scratch.stacks.totals, slots);
        scratch.stacks.slots.clear();
        scratch.stacks.slots.reserve(scratch.used.len());
        Self {
            sources,
            transforms: carve(&mut scratch.transforms, slots),
            posed: [0; 3],
            rest,
            scaled_at_rest,
            used_slots: &scratch.used,
            posed_slots: &mut scratch.posed,
            stacks: &mut scratch.stacks,
        }
    }

    /// Samples and blends up to `V::N` poses, each into the lane of its index. The parts in `posed` are made even if no clip
    /// poses them.
    pub fn sample(&mut self, poses: &[&[Sample]], posed: [u64; 3]) {
        self.blend(poses, posed);
        V::stage(
            #[inline(always)]
            || self.transpose(poses.len()),
        );
    }

    /// The same, but it leaves a joint in each lane. Read the result with [`Self::joints_of`].
    pub fn blend(&mut self, poses: &[&[Sample]], mut posed: [u64; 3]) {
        let (mut plain, mut plain_count) = ([PlainPose::default(); MAX_LANES], 0);
        // Neighbours mostly have the same clips.
        let (mut layered, mut seen) = (0u32, [NONE; 2]);
        for (lane, &samples) in poses.iter().enumerate() {
            for (place, sample) in samples.iter().enumerate() {
                if std::mem::replace(&mut seen[place % 2], sample.clip) != sample.clip {
                    let parts = self.sources.clip(sample.clip).posed;
                    posed = [posed[0] | parts[0], posed[1] | parts[1], posed[2] | parts[2]];
                }
            }
            if let Some(pose) = PlainPose::new(samples, lane) {
                plain[plain_count] = pose;
                plain_count += 1;
            } else {
                layered |= 1 << lane;
            }
        }
        self.posed = posed;
        let is_posed = |slot: &&u16| (posed[0] | posed[1] | posed[2]) >> (usize::from(**slot) / BLOCK) & 1 != 0;
        self.posed_slots.clear();
        self.posed_slots.extend(self.used_slots.iter().filter(is_posed));

        if layered == 0 {
            let mut target = Target { locals: self.transforms, slots: self.posed_slots, posed };
            mix(&self.sources, &plain[..plain_count], &mut target);
        } else {
            V::stage(
                #[inline(always)]
                || self.blend_layered(poses, layered, &mut plain, plain_count),
            );
        }
    }

    /// The first of each `V::N` slots that hold a joint.
    pub fn used_slots(&self) -> &'a [u16] {
        self.used_slots
    }

    /// After [`Self::blend`]: the transforms that one pose has on the `V::N` slots from `slot` on.
    #[inline(always)]
    pub fn joints_of(&self, pose: usize, slot: usize) -> Transform<V> {
        let mut transform = self.transforms[slot + pose];
        for (blocks, channels) in self.posed.into_iter().zip(PARTS) {
            if blocks >> (slot / BLOCK) & 1 == 0 {
                for channel in channels {
                    transform[channel] = V::of_row(&self.rest[slot / BLOCK][channel], slot);
                }
            }
        }
        transform
    }

    /// Blends a batch in which the poses whose bit is set in `lanes` are not among the first `count` of `plain`.
    #[inline(always)]
    fn blend_layered<'s>(
        &mut self,
        poses: &[&'s [Sample]],
        mut lanes: u32,
        plain: &mut [PlainPose<'s>],
        mut count: usize,
    ) {
        let (mut stacks, mut stacked) = ([Stack::default(); MAX_LANES], 0);
        for (lane, samples) in poses.iter().enumerate() {
            if lanes >> lane & 1 != 0
                && let Some((base, stack)) = Stack::new(samples, lane)
            {
                (stacks[stacked], plain[count]) = (stack, base.unwrap_or_default());
                (stacked, count, lanes) = (stacked + 1, count + usize::from(base.is_some()), lanes ^ 1 << lane);
            }
        }
        let (StackScratch { sums, totals, slots }, len) = (&mut *self.stacks, self.transforms.len());
        let spare = Spare { sums: carve(sums, len), totals: carve(totals, len), slots };
        let mut target = Target { locals: self.transforms, slots: self.posed_slots, posed: self.posed };
        mix(&self.sources, &plain[..count], &mut target);
        lay(&self.sources, &mut stacks[..stacked], &mut target, spare);
        // Those that are left take the general way.
        for &slot in self.posed_slots.iter().filter(|_| lanes != 0) {
            let slot = usize::from(slot);
            let rest = self.sources.rest(slot);
            for (lane, samples) in poses.iter().enumerate() {
                if lanes >> lane & 1 != 0 {
                    self.transforms[slot + lane] = self.sources.blend(samples, slot, &rest);
                }
            }
        }
    }

    /// From a joint in each lane to a pose in each lane.
    #[inline(always)]
    fn transpose(&mut self, poses: usize) {
        for &slot in self.posed_slots.iter() {
            let slot = usize::from(slot);
            let transforms = &mut self.transforms[slot..slot + V::N];
            // Whatever was left in the spare lanes could be denormal, and so slow.
            for spare in &mut transforms[poses..] {
                *spare = [V::splat(0.0); CHANNELS];
            }
            for (blocks, channels) in self.posed.into_iter().zip(PARTS) {
                if blocks >> (slot / BLOCK) & 1 == 0 {
                    continue;
                }
                for channel in channels {
                    transpose_channel(transforms, channel);
                }
            }
        }
    }

    /// A slot of the batch that was sampled last. Only its posed parts mean anything.
    #[inline(always)]
    pub fn slot_mut(&mut self, slot: usize) -> &mut Transform<V> {
        &mut self.transforms[slot]
    }

    /// The batch that was sampled last.
    #[inline(always)]
    pub fn batch(&self) -> LocalBatch<'_, V> {
        let scaled = self.posed[2] | self.scaled_at_rest;
        LocalBatch { transforms: self.transforms, rest: self.rest, posed: self.posed, scaled }
    }
}

/// Transposes the square tile that one channel of `V::N` transforms makes.
#[inline(always)]
fn transpose_channel<V: Vector>(transforms: &mut [Transform<V>], channel: usize) {
    // In the order in which `transpose_quads` needs them.
    let mut tile = [V::splat(0.0); MAX_LANES];
    for (quad, [a, b, c, d]) in transforms[..V::N].as_chunks().0.iter().enumerate() {
        for (lane, vector) in V::transpose_lanes([a[channel], b[channel], c[channel], d[channel]]).iter().enumerate() {
            tile[lane * V::QUADS + quad] = *vector;
        }
    }
    for (first, vectors) in (0..V::N).step_by(4).zip(tile.as_chunks().0) {
        for (index, vector) in (first..).zip(&V::transpose_quads(*vectors)) {
            transforms[index % V::QUADS * 4 + index / V::QUADS][channel] = *vector;
        }
    }
}

/// A batch's local transforms, with a pose in each lane.
#[derive(Clone, Copy)]
pub(super) struct LocalBatch<'a, V> {
    transforms: &'a [Transform<V>],
    rest: &'a [Transform<RowValues>],
    posed: [u64; 3],
    /// A bit for each block in which a scale can be other than 1.
    scaled: u64,
}

impl<V: Lanes> LocalBatch<'_, V> {
    #[inline(always)]
    pub fn normaliser(&self, slot: usize) -> V {
        normaliser(self.part(slot, 0))
    }

    /// A slot's transform, given its [`Self::normaliser`].
    #[inline(always)]
    pub fn matrix(&self, slot: usize, normaliser: V) -> Affine<V> {
        let matrix = rigid(self.part(slot, 0), normaliser, self.part(slot, 1));
        if self.scaled >> (slot / BLOCK) & 1 != 0 { scaled(matrix, self.part(slot, 2)) } else { matrix }
    }

    /// One of [`PARTS`] of a slot's transform.
    #[inline(always)]
    pub fn part<const C: usize>(&self, slot: usize, part: usize) -> [V; C] {
        let (mut values, first) = ([V::splat(0.0); C], PARTS[part].start);
        if self.posed[part] >> (slot / BLOCK) & 1 != 0 {
            values.copy_from_slice(&self.transforms[slot][first..first + C]);
        } else {
            for (lanes, row) in values.iter_mut().zip(&self.rest[slot / BLOCK][first..]) {
                *lanes = V::splat(row.0[slot % BLOCK]);
            }
        }
        values
    }
}
