//! Collects a job's poses, and takes them through the stages a batch at a time.

use super::Backend;
use super::correct::{Correction, Solver, mark_posed};
use super::finished::FinishedPlace;
use super::hook::{Hook, lend};
use super::lanes::{Kernel, MAX_LANES, Vector};
use super::layers::{Sample, Sources};
use super::locals::{Locals, LocalsScratch};
use super::order::PoseSorter;
use super::output::Output;
use super::palette;
use super::prune::Pruned;
use super::settle::Signs;
use super::walk::{Hierarchy, Keep, Walk, WalkScratch};
use crate::core::root_motion::Up;
use crate::core::state::memory;
use crate::pose::correction::Shape;
use throng_formats::bank::{BankData, CHANNELS, IDENTITY, Matrix, NONE, RowValues, Run};

struct Pose {
    rig: u32,
    samples: Run,
    corrections: Run,
    /// The head of its list of palettes, which is in falling order of skin, or [`NONE`].
    palettes: u32,
    /// The head of its list of joint requests, or [`NONE`].
    requests: u32,
}

struct Palette {
    skin: u32,
    line: u32,
    next: u32,
}

struct Request {
    joint: u32,
    next: u32,
}

/// What a job asks for.
#[derive(Default)]
struct Work {
    samples: Vec<Sample>,
    flips: Vec<u64>,
    poses: Vec<Pose>,
    palettes: Vec<Palette>,
    requests: Vec<Request>,
    corrections: Vec<Correction>,
    numbers: Vec<f32>,
    /// The poses that go to the hook, in rising order. Their places are their tickets.
    hooked: Vec<u32>,
    /// Each with its first line.
    finished: Vec<(FinishedPlace, u32)>,
    /// Joints below this fraction of their rig's size are left at rest.
    smallest_joint: f32,
}

memory!(Work: samples, flips, poses, palettes, requests, corrections, numbers, hooked, finished);

/// One job's work and scratch. It is reused, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Batches {
    work: Work,
    /// For each request.
    joints: Vec<Matrix>,
    order: PoseSorter,
    locals: LocalsScratch,
    walk: WalkScratch,
    pruned: Pruned,
    /// The pose that the hook has.
    lent: Vec<[f32; CHANNELS]>,
}

memory!(Batches: work, joints, order, locals, walk, pruned, lent);

impl Batches {
    /// Forgets the work, and keeps the memory.
    pub fn clear(&mut self) {
        let Work { samples, flips, poses, palettes, requests, corrections, numbers, hooked, finished, smallest_joint } =
            &mut self.work;
        hooked.clear();
        corrections.clear();
        numbers.clear();
        finished.clear();
        *smallest_joint = 0.0;
        samples.clear();
        flips.clear();
        poses.clear();
        palettes.clear();
        requests.clear();
        self.joints.clear();
    }

    /// Adds to the pose that the next [`Self::end_pose`] closes.
    #[inline(always)]
    pub fn add_sample(&mut self, mut sample: Sample, signs: Signs) {
        if !signs.flips.is_empty() {
            sample.flips = self.work.flips.len() as u32;
            signs.words().for_each(|word| self.work.flips.push(word));
        }
        self.work.samples.push(sample);
    }

    /// Closes a pose, which is the rest pose if it has no samples, and gives its index.
    #[inline]
    pub fn end_pose(&mut self, rig: u32) -> u32 {
        let start = self.work.poses.last().map_or(0, |pose| pose.samples.indices().end);
        let samples = Run { start, len: self.work.samples.len() as u32 - start };
        self.work.poses.push(Pose { rig, samples, corrections: Run::default(), palettes: NONE, requests: NONE });
        self.work.poses.len() as u32 - 1
    }

    /// Corrects the pose that was closed last, after its other corrections. [`Correction`] tells what the numbers are.
    #[inline]
    pub fn add_correction(&mut self, shape: u32, weight: f32, numbers: &[f32]) {
        let Work { poses, corrections, numbers: all, .. } = &mut self.work;
        if let Some(Pose { corrections: run, .. }) = poses.last_mut() {
            *run = Run { start: corrections.len() as u32 - run.len, len: run.len + 1 };
            corrections.push(Correction { shape, numbers: all.len() as u32 });
            all.push(weight);
            all.extend_from_slice(numbers);
        }
    }

    /// Has the pose that was closed last go to the hook, after its corrections. Tickets count up from 0.
    pub fn add_hooked(&mut self) {
        self.work.hooked.push(self.work.poses.len() as u32 - 1);
    }

    /// Asks for a pose's palette, `line` cache lines from the start of the output.
    #[inline]
    pub fn add_palette(&mut self, pose: u32, skin: u32, line: u32) {
        let (palettes, head) = (&mut self.work.palettes, &mut self.work.poses[pose as usize].palettes);
        let (index, mut before, mut next) = (palettes.len() as u32, NONE, *head);
        while let Some(palette) = palettes.get(next as usize).filter(|palette| palette.skin > skin) {
            (before, next) = (next, palette.next);
        }
        *palettes.get_mut(before as usize).map_or(head, |before| &mut before.next) = index;
        palettes.push(Palette { skin, line, next });
    }

    /// Asks for a finished palette, `line` lines from the start of the output.
    #[inline]
    pub fn add_finished(&mut self, place: FinishedPlace, line: u32) {
        self.work.finished.push((place, line));
    }

    /// Until the next [`Self::clear`], leaves at rest the joints that reach less than this fraction of their rig's size.
    /// A job that has no palettes may give infinity.
    pub fn drop_joints_below(&mut self, fraction: f32) {
        self.work.smallest_joint = fraction;
    }

    /// Asks for one joint of a pose in model space, and gives a ticket for [`Self::joint`].
    #[inline]
    pub fn add_joint(&mut self, pose: u32, joint: u32) -> u32 {
        let ticket = self.work.requests.len() as u32;
        let next = std::mem::replace(&mut self.work.poses[pose as usize].requests, ticket);
        self.work.requests.push(Request { joint, next });
        ticket
    }

    /// Computes all that was asked for.
    ///
    /// # Panics
    /// If the back end is not available, a clip, a skin or a shape is not of its pose's rig, or an index is out of range.
    pub fn run(
        &mut self,
        backend: Backend,
        bank: &BankData,
        masks: &[RowValues],
        shapes: &[Shape],
        hook: Option<Hook>,
        output: Output,
    ) {
        self.joints.resize(self.work.requests.len(), IDENTITY);
        let hook = hook.filter(|_| !self.work.hooked.is_empty());
        backend.run(Job { batches: self, bank, masks, shapes, hook, output });
    }

    /// The matrix that [`Self::run`] computed for a ticket.
    #[inline]
    pub fn joint(&self, ticket: u32) -> &Matrix {
        &self.joints[ticket as usize]
    }
}

impl Work {
    /// Poses must share a rig to share a batch. Sharing corrections and skins saves most, and sharing clips the next most, but none
    /// is needed, so their low bits will do.
    fn sort_key(&self, pose: &Pose) -> u64 {
        let first = self.palettes.get(pose.palettes as usize);
        let second = first.and_then(|first| self.palettes.get(first.next as usize));
        let skins =
            first.map_or(0, |first| first.skin << 4 | second.map_or(0, |second| (first.skin - second.skin) & 0xF));
        let samples = pose.samples.of(&self.samples);
        let clip = |index| samples.get(index).map_or(0, |sample: &Sample| u64::from(sample.clip));
        let shape = if pose.corrections.len == 0 {
            0
        } else {
            self.corrections[pose.corrections.start as usize].shape % 255 + 1
        };
        u64::from(pose.rig) << 40
            | u64::from(shape) << 32
            | u64::from(skins as u16) << 16
            | (clip(0) & 0xFFF) << 4
            | clip(1) & 0xF
    }

    /// The next skin that a batch needs, and where each lane wants it. `heads` are what is left of the lanes' lists.
    fn next_skin(&self, heads: &mut [u32]) -> Option<(u32, [Option<u32>; MAX_LANES])> {
        let skin = heads.iter().filter_map(|&head| self.palettes.get(head as usize)).map(|next| next.skin).max()?;
        let mut lines = [None; MAX_LANES];
        for (head, line) in heads.iter_mut().zip(&mut lines) {
            if let Some(palette) = self.palettes.get(*head as usize).filter(|palette| palette.skin == skin) {
                (*head, *line) = (palette.next, Some(palette.line));
            }
        }
        Some((skin, lines))
    }

    /// The shapes of some poses' corrections, without repeating the last pose's.
    fn shapes_of<'a>(&'a self, poses: &'a [u32], shapes: &'a [Shape]) -> impl Iterator<Item = Shape> {
        let (poses, mut last) = (if self.corrections.is_empty() { &[] } else { poses }, &[][..]);
        poses.iter().flat_map(move |&pose| {
            let own = self.poses[pose as usize].corrections.of(&self.corrections);
            let before: &[Correction] = std::mem::replace(&mut last, own);
            let is_same = own.iter().map(|own| own.shape).eq(before.iter().map(|before| before.shape));
            own[..if is_same { 0 } else { own.len() }]
                .iter()
                .map(|correction| Shape::numbered(shapes, correction.shape))
        })
    }

    /// The joints that a pose was asked for.
    fn requested(&self, pose: &Pose) -> impl Iterator<Item = u32> {
        let request = |ticket: u32| self.requests.get(ticket as usize);
        std::iter::successors(request(pose.requests), move |last| request(last.next)).map(|request| request.joint)
    }

    /// Answers the lanes' lists of joint requests.
    #[inline(always)]
    fn answer<V: Vector>(&self, heads: &[u32], walk: &mut Walk<V>, pruned: Option<&Pruned>, joints: &mut [Matrix]) {
        for (lane, &head) in heads.iter().enumerate() {
            let mut ticket = head as usize;
            while let Some(request) = self.requests.get(ticket) {
                let joint = pruned.map_or(request.joint, |pruned| pruned.joint(request.joint));
                joints[ticket] = walk.joint_in_lane(joint as usize, lane);
                ticket = request.next as usize;
            }
        }
    }
}

struct Job<'a> {
    batches: &'a mut Batches,
    bank: &'a BankData,
    masks: &'a [RowValues],
    shapes: &'a [Shape],
    hook: Option<Hook<'a>>,
    output: Output<'a>,
}

impl Kernel for Job<'_> {
    fn run<V: Vector>(self) {
        let Self { batches, bank, masks, shapes, hook, mut output } = self;
        let Batches { work, joints: answers, order, locals, walk, pruned, lent } = batches;
        let tables = bank.tables();
        V::stage(
            #[inline(always)]
            || {
                for (place, line) in &work.finished {
                    place.write::<V>(tables, &mut output, *line);
                }
            },
        );
        let mut waiting = [RowValues::default(); _];
        let pose = |index: &u32| &work.poses[*index as usize];
        let order = order.sort(work.poses.iter().map(|pose| work.sort_key(pose)));
        for group in order.chunk_by(|a, b| pose(a).rig == pose(b).rig) {
            let rig = pose(&group[0]).rig;
            let sources = Sources { bank, masks, flips: &work.flips, rig };
            let ticket_of = |pose: &u32| hook.and(work.hooked.binary_search(pose).ok());
            let is_hooked = |poses: &[u32]| hook.is_some() && poses.iter().any(|pose| ticket_of(pose).is_some());
            let mut pruned = (work.smallest_joint > 0.0 && !is_hooked(group)).then_some(&mut *pruned);
            if let Some(pruned) = &mut pruned {
                let corrected = work
                    .shapes_of(group, shapes)
                    .flat_map(|shape| (0..shape.joints().len()).map(move |at| shape.joints()[at].into()));
                let requested = group.iter().flat_map(|index| work.requested(pose(index)));
                pruned.prepare(&sources, work.smallest_joint, requested.chain(corrected));
            }
            let all_joints = tables.rigs[rig as usize].joints.of(tables.joints);
            let joints = pruned.as_ref().map_or(all_joints, |pruned| &pruned.joints);
            let mut locals = Locals::<V>::new(locals, sources, joints);
            let mut hierarchy = Hierarchy::<V>::new(walk, joints);
            let joints_of = |skin: u32| {
                let skin = &tables.skins[skin as usize];
                assert!(skin.rig == rig, "a palette's skin is another rig's");
                skin.joints.of(tables.skin_joints)
            };
            // The latest skin whose order was checked, and whether it is the rig's.
            let mut in_order = (NONE, false);
            for batch in group.chunks(V::N) {
                let mut samples: [&[Sample]; MAX_LANES] = [&[]; MAX_LANES];
                let (mut palettes, mut requests) = ([NONE; MAX_LANES], [NONE; MAX_LANES]);
                for (lane, pose) in batch.iter().map(pose).enumerate() {
                    samples[lane] = pose.samples.of(&work.samples);
                    (palettes[lane], requests[lane]) = (pose.palettes, pose.requests);
                }
                let (palettes, requests) = (&mut palettes[..V::N], &requests[..V::N]);
                let mut corrected = [0; 3];
                work.shapes_of(batch, shapes).for_each(|shape| mark_posed(&shape, all_joints, &mut corrected));
                let all_blocks = u64::MAX >> (64 - tables.rigs[rig as usize].blocks.clamp(1, 64));
                locals.sample(&samples[..batch.len()], if is_hooked(batch) { [all_blocks; 3] } else { corrected });
                if corrected != [0; 3] {
                    let list =
                        |lane| batch.get(lane).map_or(&[][..], |own| pose(own).corrections.of(&work.corrections));
                    let up = std::array::from_fn(|axis| f32::from(axis == Up::of(tables).axis()));
                    Solver { locals: &mut locals, joints: all_joints, up }.run(
                        std::array::from_fn(list),
                        shapes,
                        &work.numbers,
                    );
                }

                if let Some(hook) = hook {
                    for (lane, ticket) in
                        batch.iter().enumerate().filter_map(|(lane, pose)| Some((lane, ticket_of(pose)?)))
                    {
                        lend(&mut locals, all_joints, lane, lent, |pose| hook(ticket as u32, rig, pose));
                    }
                }
                let mut next = work.next_skin(palettes);
                let has_requests = requests.iter().any(|&head| head != NONE);
                let mut keep = Keep::All;
                if let Some((skin, _)) =
                    next.filter(|_| !has_requests && pruned.is_none() && palettes.iter().all(|&head| head == NONE))
                {
                    if in_order.0 != skin {
                        in_order = (skin, joints_of(skin).is_sorted_by(|a, b| a.joint < b.joint));
                    }
                    keep = if in_order.1 { Keep::Ancestors } else { Keep::All };
                }
                let mut walk = hierarchy.walk(locals.batch(), keep);
                while let Some((skin, lines)) = &next {
                    let joints =
                        pruned.as_mut().map_or(joints_of(*skin), |pruned| pruned.skin(*skin, joints_of(*skin)));
                    walk = palette::write(&mut output, &mut waiting, walk, joints, lines);
                    next = work.next_skin(palettes);
                }
                if has_requests {
                    V::stage(
                        #[inline(always)]
                        || work.answer(requests, &mut walk, pruned.as_deref(), answers),
                    );
                }
            }
        }
    }
}
