//! Collects a job's poses, and takes them through the stages a batch at a time.

use super::Backend;
use super::correct::{Correction, Solver, mark_posed};
use super::finished::FinishedPlace;
use super::hook::{Hook, lend};
use super::lanes::{Kernel, MAX_LANES, Vector};
use super::layers::{Sample, Sources};
use super::locals::{Locals, LocalsScratch};
use super::lone::{Lone, LoneScratch};
use super::order::PoseSorter;
use super::output::Output;
use super::palette::{self, Waiting};
use super::prune::{Pruned, Skins};
use super::scratch::carve;
use super::settle::Signs;
use super::sockets::{Sockets, SocketsScratch};
use super::walk::{Hierarchy, Keep, WalkScratch};
use super::work::{Palette, Pose, Request, Work};
use crate::Precision;
use crate::core::pool::grow;
use crate::core::root_motion::Up;
use crate::core::state::memory;
use crate::pose::correction::Shape;
use throng_formats::bank::{BLOCK, BankData, CHANNELS, IDENTITY, Matrix, NONE, RowValues, Run, Tables};

/// One job's work and scratch. It is reused, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Batches {
    work: Work,
    /// For each request. It only grows.
    joints: Vec<Matrix>,
    order: PoseSorter,
    locals: LocalsScratch,
    walk: WalkScratch,
    sockets: SocketsScratch,
    lone: LoneScratch,
    /// Where the third stage's quads wait.
    waiting: Vec<RowValues>,
    pruned: Pruned,
    /// The pose that the hook has.
    lent: Vec<[f32; CHANNELS]>,
}

memory!(Batches: work, joints, order, locals, walk, sockets, lone, waiting, pruned, lent);

impl Batches {
    /// Forgets the work, and keeps the memory.
    pub fn clear(&mut self) {
        self.work.clear();
    }

    /// Adds to the pose that the next [`Self::end_pose`] closes.
    #[inline(always)]
    pub fn add_sample(&mut self, sample: Sample, signs: Signs) {
        self.work.samples.add(sample, signs);
    }

    /// Closes a pose, which is the rest pose if it has no samples, and gives its index.
    #[inline]
    pub fn end_pose(&mut self, rig: u32) -> u32 {
        self.work.end_pose(rig)
    }

    /// Adds the pose of a clip at a phase, which will get no corrections or hook, and gives its index. If it has been added since
    /// [`Self::clear`], the index is the same.
    #[inline(always)]
    pub fn shared_pose(&mut self, t: &Tables, clip_and_phase: [u32; 2]) -> u32 {
        self.work.shared_pose(t, clip_and_phase)
    }

    /// The first line of the palette that a pose has been asked for with a skin, if it has.
    #[inline(always)]
    pub fn line_of(&self, pose: u32, skin: u32) -> Option<u32> {
        let mut palette = self.work.palettes.get(self.work.poses[pose as usize].palettes as usize)?;
        while palette.skin != skin {
            palette = self.work.palettes.get(palette.next as usize)?;
        }
        Some(palette.line)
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

    /// Gives a ticket for a matrix that is known already.
    pub fn add_known_joint(&mut self, matrix: Matrix) -> u32 {
        let ticket = self.work.requests.len();
        self.work.requests.push(Request { joint: NONE, next: NONE });
        grow(&mut self.joints, ticket + 1, IDENTITY);
        self.joints[ticket] = matrix;
        ticket as u32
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
        grow(&mut self.joints, self.work.requests.len(), IDENTITY);
        let hook = hook.filter(|_| !self.work.hooked.is_empty());
        backend.run(Job { batches: self, bank, masks, shapes, hook, output });
    }

    /// The matrix that [`Self::run`] computed for a ticket.
    #[inline]
    pub fn joint(&self, ticket: u32) -> &Matrix {
        &self.joints()[ticket as usize]
    }

    /// Those of all tickets.
    #[inline]
    pub fn joints(&self) -> &[Matrix] {
        &self.joints[..self.work.requests.len()]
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
        let Batches { work, joints: answers, order, locals, walk, sockets, lone, waiting, pruned, lent } = batches;
        let tables = bank.tables();
        V::stage(
            #[inline(always)]
            || {
                for (place, line) in &work.finished {
                    place.write::<V>(tables, &mut output, *line);
                }
            },
        );
        let waiting = &mut carve::<Waiting>(waiting, 1)[0];
        let pose = |index: &u32| &work.poses[*index as usize];
        let order = order.sort(work.poses.iter().map(|pose| work.sort_key(pose)));
        for group in order.chunk_by(|a, b| pose(a).rig == pose(b).rig) {
            let rig = pose(&group[0]).rig;
            let sources = Sources { bank, masks, flips: &work.samples.flips, rig };
            let ticket_of = |pose: &u32| hook.and(work.hooked.binary_search(pose).ok());
            let is_hooked = |poses: &[u32]| hook.is_some() && poses.iter().any(|pose| ticket_of(pose).is_some());
            let is_pruned = work.smallest_joint > 0.0 && !is_hooked(group);
            if is_pruned {
                let corrected = work
                    .shapes_of(group, shapes)
                    .flat_map(|shape| (0..shape.joints().len()).map(move |at| shape.joints()[at].into()));
                let requested = group.iter().flat_map(|index| work.requested(pose(index))).map(|(_, joint)| joint);
                pruned.prepare(&sources, work.smallest_joint, requested.chain(corrected));
            }
            let all_joints = tables.rigs[rig as usize].joints.of(tables.joints);
            let (joints, mut skins) = if is_pruned { pruned.parts() } else { (all_joints, Skins::WHOLE) };
            let kept = skins.joint_finder();
            let mut locals = Locals::<V>::new(locals, sources, joints);
            let mut hierarchy = Hierarchy::<V>::new(walk, joints);
            let blocks = tables.rigs[rig as usize].blocks as usize;
            let mut lone = Lone::<V>::new(lone, joints, blocks * BLOCK);
            let mut sockets = Sockets::<V>::new(sockets, joints.len());
            let joints_of = |skin: u32| {
                let skin = &tables.skins[skin as usize];
                assert!(skin.rig == rig, "a palette's skin is another rig's");
                skin.joints.of(tables.skin_joints)
            };
            // The latest skin whose order was checked, and whether it is the rig's.
            let mut in_order = (NONE, false);
            for batch in group.chunks(V::N) {
                let mut samples: [&[Sample]; MAX_LANES] = [&[]; MAX_LANES];
                let (mut palettes, mut has_requests) = ([NONE; MAX_LANES], false);
                for (lane, pose) in batch.iter().map(pose).enumerate() {
                    samples[lane] = pose.samples.of(&work.samples.all);
                    palettes[lane] = pose.palettes;
                    has_requests |= pose.requests != NONE;
                }
                let palettes = &mut palettes[..V::N];
                let mut corrected = [0; 3];
                work.shapes_of(batch, shapes).for_each(|shape| mark_posed(&shape, all_joints, &mut corrected));
                let is_plain = corrected == [0; 3] && !is_hooked(batch) && output.precision == Precision::Single;
                if is_plain && batch.len() <= Lone::<V>::MOST_POSES {
                    locals.blend(&samples[..batch.len()], [0; 3]);
                    V::stage(
                        #[inline(always)]
                        || {
                            for (place, pose) in batch.iter().map(pose).enumerate() {
                                lone.walk(&locals, place);
                                for &Palette { skin, line, .. } in work.palettes_of(pose) {
                                    lone.write(&mut output, skins.get(skin, joints_of(skin)), line);
                                }
                                for (ticket, joint) in work.requested(pose) {
                                    answers[ticket] = lone.joint(kept(joint));
                                }
                            }
                        },
                    );
                    continue;
                }
                let all_blocks = u64::MAX >> (64 - blocks.clamp(1, 64));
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
                let mut keep = Keep::All;
                if let Some((skin, _)) =
                    next.filter(|_| !has_requests && !is_pruned && palettes.iter().all(|&head| head == NONE))
                {
                    if in_order.0 != skin {
                        in_order = (skin, joints_of(skin).is_sorted_by(|a, b| a.joint < b.joint));
                    }
                    keep = if in_order.1 { Keep::Ancestors } else { Keep::All };
                }
                let mut walk = hierarchy.walk(locals.batch(), keep);
                while let Some((skin, lines)) = &next {
                    walk = palette::write(&mut output, waiting, walk, skins.get(*skin, joints_of(*skin)), lines);
                    next = work.next_skin(palettes);
                }
                if has_requests {
                    V::stage(
                        #[inline(always)]
                        || {
                            sockets.begin_batch();
                            for (lane, pose) in batch.iter().map(pose).enumerate() {
                                for (ticket, joint) in work.requested(pose) {
                                    answers[ticket] = sockets.joint(&mut walk, kept(joint), lane);
                                }
                            }
                        },
                    );
                }
            }
        }
    }
}
