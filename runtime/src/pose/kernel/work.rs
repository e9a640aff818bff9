//! What a job asks of the kernels: poses, and the palettes and joints that are wanted of each.

use super::correct::Correction;
use super::finished::FinishedPlace;
use super::lanes::MAX_LANES;
use super::layers::{Op, Sample};
use super::samples::Samples;
use crate::core::state::memory;
use crate::pose::correction::Shape;
use throng_formats::bank::{NONE, Run, Tables};

/// Poses that may be shared are found by so many bits of a hash. A job has several hundred poses.
const BUCKET_BITS: u32 = 12;

pub(super) struct Pose {
    pub rig: u32,
    pub samples: Run,
    pub corrections: Run,
    /// The head of its list of palettes, which is in falling order of skin, or [`NONE`].
    pub palettes: u32,
    /// The head of its list of joint requests, or [`NONE`].
    pub requests: u32,
    /// Its clip and phase if it may be shared, and otherwise [`UNSHARED`].
    key: [u32; 2],
    /// The pose that came into its bucket before it, or [`NONE`].
    next: u32,
}

const UNSHARED: [u32; 2] = [NONE; 2];

#[inline(always)]
fn bucket_of([clip, phase]: [u32; 2]) -> usize {
    ((u64::from(clip) << 32 | u64::from(phase)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BUCKET_BITS)) as usize
}

pub(super) struct Palette {
    pub skin: u32,
    pub line: u32,
    pub next: u32,
}

pub(super) struct Request {
    pub joint: u32,
    pub next: u32,
}

/// What a job asks for.
#[derive(Default)]
pub(super) struct Work {
    pub samples: Samples,
    pub poses: Vec<Pose>,
    pub palettes: Vec<Palette>,
    pub requests: Vec<Request>,
    pub corrections: Vec<Correction>,
    pub numbers: Vec<f32>,
    /// The poses that go to the hook, in rising order. Their places are their tickets.
    pub hooked: Vec<u32>,
    /// Each with its first line.
    pub finished: Vec<(FinishedPlace, u32)>,
    /// Joints below this fraction of their rig's size are left at rest.
    pub smallest_joint: f32,
    /// The latest pose of each bucket, or [`NONE`].
    pub buckets: Vec<u32>,
}

memory!(Work: samples, poses, palettes, requests, corrections, numbers, hooked, finished, buckets);

impl Work {
    /// Closes a pose, and gives its index.
    #[inline(always)]
    pub fn end_pose(&mut self, rig: u32) -> u32 {
        self.end_pose_in(rig, UNSHARED, NONE)
    }

    #[inline(always)]
    fn end_pose_in(&mut self, rig: u32, key: [u32; 2], next: u32) -> u32 {
        let (samples, corrections) = (self.samples.end_pose(), Run::default());
        self.poses.push(Pose { rig, samples, corrections, palettes: NONE, requests: NONE, key, next });
        self.poses.len() as u32 - 1
    }

    /// The index of the pose of one clip at one phase, which is added unless it has been before.
    #[inline(always)]
    pub fn shared_pose(&mut self, t: &Tables, key @ [clip, phase]: [u32; 2]) -> u32 {
        let bucket = &mut self.buckets[bucket_of(key)];
        let mut index = *bucket;
        while let Some(pose) = self.poses.get(index as usize) {
            if pose.key == key {
                return index;
            }
            index = pose.next;
        }
        let next = std::mem::replace(bucket, self.poses.len() as u32);
        let record = &t.clips[clip as usize];
        let place = record.locate(t.timelines, phase);
        self.samples.all.push(Sample { clip, place, weight: 1.0, mask: NONE, flips: NONE, op: Op::Blend });
        self.end_pose_in(record.rig, key, next)
    }

    /// Forgets the work, and keeps the memory.
    pub fn clear(&mut self) {
        let Self {
            samples,
            poses,
            palettes,
            requests,
            corrections,
            numbers,
            hooked,
            finished,
            smallest_joint,
            buckets,
        } = self;
        buckets.resize(1 << BUCKET_BITS, NONE);
        for pose in poses.drain(..).filter(|pose| pose.key != UNSHARED) {
            buckets[bucket_of(pose.key)] = NONE;
        }
        samples.clear();
        palettes.clear();
        requests.clear();
        corrections.clear();
        numbers.clear();
        hooked.clear();
        finished.clear();
        *smallest_joint = 0.0;
    }

    /// The palettes that a pose was asked for.
    #[inline(always)]
    pub fn palettes_of(&self, pose: &Pose) -> impl Iterator<Item = &Palette> {
        let palette = |index: u32| self.palettes.get(index as usize);
        std::iter::successors(palette(pose.palettes), move |last| palette(last.next))
    }

    /// Poses must share a rig to share a batch. Sharing corrections and skins saves most, and sharing clips the next most, but none
    /// is needed, so their low bits will do.
    pub fn sort_key(&self, pose: &Pose) -> u64 {
        let first = self.palettes.get(pose.palettes as usize);
        let second = first.and_then(|first| self.palettes.get(first.next as usize));
        let skins =
            first.map_or(0, |first| first.skin << 4 | second.map_or(0, |second| (first.skin - second.skin) & 0xF));
        let samples = pose.samples.of(&self.samples.all);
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
    pub fn next_skin(&self, heads: &mut [u32]) -> Option<(u32, [Option<u32>; MAX_LANES])> {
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
    pub fn shapes_of<'a>(&'a self, poses: &'a [u32], shapes: &'a [Shape]) -> impl Iterator<Item = Shape> {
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

    /// The joints that a pose was asked for, each with its ticket.
    #[inline(always)]
    pub fn requested(&self, pose: &Pose) -> impl Iterator<Item = (usize, u32)> {
        let request = |ticket: u32| Some((ticket as usize, self.requests.get(ticket as usize)?));
        let requests = std::iter::successors(request(pose.requests), move |(_, last)| request(last.next));
        requests.map(|(ticket, request)| (ticket, request.joint))
    }
}
