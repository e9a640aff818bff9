//! Some joints of many poses, to the same bits on every CPU.
//!
//! The poses go through the first two stages with no fused multiply-add, so each lane gets the same on every back end. A batch
//! blends the parts that any of its clips moves, and blending a part at rest rounds it. So here poses share a batch only if their
//! clips move the same parts, and an answer does not depend on which other poses are asked about.

use super::lanes::{Kernel, MAX_LANES, Unfused, Vector};
use super::layers::{Sample, Sources};
use super::locals::{Locals, LocalsScratch};
use super::matrix::product;
use super::order::PoseSorter;
use super::prune::Pruned;
use super::samples::Samples;
use super::walk::{Hierarchy, Keep, WalkScratch};
use super::{Backend, ExactModel, Signs};
use crate::core::cache::prefetch;
use bytemuck::{cast, cast_slice};
use throng_formats::bank::{BankData, IDENTITY, Joint, Matrix, NO_PARENT, RowValues, Run};

struct Pose {
    samples: Run,
    /// As in `Clip::posed`, for all its clips.
    posed: [u64; 3],
    /// The place of its first joint in the answer.
    first: usize,
}

/// A question about some joints of one rig, and the poses that wait for its answer. It keeps its memory for the next.
#[derive(Default)]
pub(crate) struct ExactJoints {
    rig: u32,
    /// The joints that have to be worked out, parents first. If the question is of local transforms, none has a parent.
    needed: Vec<Joint>,
    /// For each of those, its index in the rig.
    indices: Vec<u16>,
    /// For each joint that is asked for, its place among those.
    wanted: Vec<usize>,
    samples: Samples,
    poses: Vec<Pose>,
    pruned: Pruned,
    order: PoseSorter,
    locals: LocalsScratch,
    walk: WalkScratch,
    /// For a pose that is answered alone.
    matrices: Vec<Matrix>,
}

impl ExactJoints {
    /// Starts a question: for each joint's transform from its parent if `is_local`, and otherwise in model space.
    pub fn ask(&mut self, bank: &BankData, rig: u32, joints: impl Iterator<Item = u32> + Clone, is_local: bool) {
        self.pruned.prepare(&Sources::new(bank, &[], rig), f32::INFINITY, joints.clone());
        self.indices.clear();
        self.indices.extend(self.pruned.kept());
        let (needed, skins) = self.pruned.parts();
        self.wanted.clear();
        self.wanted.extend(joints.map(skins.joint_finder()));
        self.needed.clear();
        self.needed
            .extend(needed.iter().map(|&joint| if is_local { Joint { parent: NO_PARENT, ..joint } } else { joint }));
        self.rig = rig;
        self.samples.clear();
        self.poses.clear();
    }

    /// Answers at once for one pose, which may have aims.
    pub fn answer_alone(&mut self, model: &ExactModel, answer: &mut [Matrix]) {
        self.matrices.clear();
        for (joint, &index) in self.needed.iter().zip(&self.indices) {
            let parent = self.matrices.get(usize::from(joint.parent)).unwrap_or(&IDENTITY);
            self.matrices.push(product(parent, &model.local(index)));
        }
        answer.iter_mut().zip(&self.wanted).for_each(|(answer, &place)| *answer = self.matrices[place]);
    }

    /// Adds to the pose that the next [`Self::end_pose`] closes.
    #[inline(always)]
    pub fn add_sample(&mut self, sample: Sample, signs: Signs) {
        self.samples.add(sample, signs);
    }

    /// Closes a pose, whose joints are to go into the answer from `first` on. Tells how many poses now wait.
    #[inline]
    pub fn end_pose(&mut self, bank: &BankData, first: usize) -> usize {
        let moved = self.samples.open().iter().map(|sample| bank.tables().clips[sample.clip as usize].posed);
        let posed = moved.fold([0; 3], |all, own| [all[0] | own[0], all[1] | own[1], all[2] | own[2]]);
        self.poses.push(Pose { samples: self.samples.end_pose(), posed, first });
        self.poses.len()
    }

    /// Answers for all the poses that wait.
    ///
    /// # Panics
    /// If the back end is not available, a sample's clip or frame is not the rig's, or the answer is too short.
    pub fn answer(&mut self, backend: Backend, bank: &BankData, masks: &[RowValues], answer: &mut [Matrix]) {
        if !self.poses.is_empty() {
            backend.run(Answering { question: self, bank, masks, answer });
        }
        self.samples.clear();
        self.poses.clear();
    }
}

struct Answering<'a> {
    question: &'a mut ExactJoints,
    bank: &'a BankData,
    masks: &'a [RowValues],
    answer: &'a mut [Matrix],
}

impl Kernel for Answering<'_> {
    fn run<V: Vector>(self) {
        self.run_in_batches::<Unfused<V>>();
    }
}

impl Answering<'_> {
    fn run_in_batches<V: Vector>(self) {
        let Self { question, bank, masks, answer } = self;
        let ExactJoints { rig, needed, wanted, samples, poses, order, locals, walk, .. } = question;
        let mut locals = Locals::<V>::new(locals, Sources { bank, masks, flips: &samples.flips, rig: *rig }, needed);
        let mut hierarchy = Hierarchy::<V>::new(walk, needed);
        let clip = |pose: &Pose, index| pose.samples.of(&samples.all).get(index).map_or(0, |own: &Sample| own.clip);
        let order = order.sort(poses.iter().map(|pose| u64::from(clip(pose, 0) << 4 | clip(pose, 1) & 0xF)));
        let alike = order.chunk_by(|&a, &b| poses[a as usize].posed == poses[b as usize].posed);
        let mut coming = order;
        for batch in alike.flat_map(|alike| alike.chunks(V::N)) {
            // Each lane's answer lies elsewhere, in more streams than the CPU follows, so the next batch's are asked for.
            coming = &coming[batch.len()..];
            let mut next_firsts = [0; MAX_LANES];
            next_firsts.iter_mut().zip(coming).for_each(|(first, &index)| *first = poses[index as usize].first);
            let (mut own, mut firsts): ([&[Sample]; MAX_LANES], _) = ([&[]; MAX_LANES], [0; MAX_LANES]);
            for (lane, pose) in batch.iter().map(|&index| &poses[index as usize]).enumerate() {
                (own[lane], firsts[lane]) = (pose.samples.of(&samples.all), pose.first);
            }
            locals.sample(&own[..batch.len()], [0; 3]);
            let mut walk = hierarchy.walk(locals.batch(), Keep::All);
            V::stage(
                #[inline(always)]
                || {
                    for (joint, &place) in wanted.iter().enumerate() {
                        let mut rows: [[V; 4]; 3] = cast(walk.joint(place));
                        for row in &mut rows {
                            // Back ends may negate a zero differently. That changes no other number, and adding 0 hides it.
                            let zero = V::splat(0.0);
                            *row = V::transpose_lanes([row[0] + zero, row[1] + zero, row[2] + zero, row[3] + zero]);
                        }
                        for (lane, first) in firsts[..V::N].iter().enumerate().take(batch.len()) {
                            // Lane `4 × q + k` has its row in quad `q` of vector `k`.
                            let quad = lane % 4 * V::QUADS + lane / 4;
                            for (own, row) in answer[first + joint].as_chunks_mut().0.iter_mut().zip(&rows) {
                                *own = cast_slice::<V, [f32; 4]>(row)[quad];
                            }
                            prefetch(answer.as_ptr().wrapping_add(next_firsts[lane] + joint));
                        }
                    }
                },
            );
        }
    }
}
