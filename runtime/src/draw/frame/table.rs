//! The pose table: clips posed once, at evenly spaced steps, for all the actors that a [snapped](super::Tier::snapped)
//! tier has.
//!
//! A *strip* holds one thing at every step of a clip: a skin's palette, in the caller's buffer, or the transform of a
//! socket. Strips are made when an actor first needs them, and dropped only when the table is full.

use super::held::Held;
use super::hook::PoseHook;
use super::subject::Posing;
use crate::core::cache::LINE_BYTES;
use crate::core::pool::{Block, Pool};
use crate::core::seat::Mount;
use crate::core::state::Memory;
use crate::draw::grid::{add_pose_at, phase_of_step};
use crate::pose::kernel::Batches;
use crate::{Backend, Precision, Span, Transform};
use std::ops::Range;
use throng_formats::bank::{NO_PARENT, NONE, Tables};

/// With the other palettes of a frame, this still fits in the 128 MiB that every GPU can bind.
const DEFAULT_BUDGET: usize = 96 << 20;
/// A cycle that would need more poses than this is posed for each actor instead.
const MOST_POSES: u64 = 4096;
/// Whoever uses a strip must look it up again within so many frames, or it may be dropped.
pub(super) const LEASE: u32 = 256;

/// The poses of a clip that a strip holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Grid {
    /// `NONE` for a model that has no pose.
    pub clip: u32,
    /// The intervals in a cycle; the poses are one more. 0 for a clip that stands still, at `last`.
    pub steps: u16,
    /// The phase that no pose is past.
    pub last: u32,
}

impl Grid {
    pub const RIGID: Self = Self::still(NONE, 0);

    pub const fn still(clip: u32, phase: u32) -> Self {
        Self { clip, steps: 0, last: phase }
    }

    /// A grid of at least so many steps, unless that is too many. The poses are rounded up to a power of two, or to three
    /// quarters of one, so that actors with different speeds can share them.
    pub fn of_at_least(steps: u64, clip: u32, last: u32) -> Option<Self> {
        let poses = Some(steps.max(1).checked_add(1)?).filter(|&poses| poses <= MOST_POSES)?;
        let power = poses.next_power_of_two();
        let rounded = if power / 4 * 3 >= poses { power / 4 * 3 } else { power };
        Some(Self { clip, steps: rounded as u16 - 1, last })
    }

    fn poses(&self) -> usize {
        usize::from(self.steps) + 1
    }

    /// Hands the kernels each of its poses, and has `ask` say what is wanted of it.
    fn add_poses(&self, t: &Tables, batches: &mut Batches, mut ask: impl FnMut(&mut Batches, u32)) {
        for step in 0..=u32::from(self.steps) {
            let phase = if self.steps == 0 { self.last } else { phase_of_step(step, self.steps.into()).min(self.last) };
            let pose = add_pose_at(t, self.clip, phase, batches);
            ask(batches, pose);
        }
    }
}

/// What a strip holds at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Palette { skin: u32 },
    Socket { joint: u16, point: u32 },
}

#[derive(Clone, Debug)]
enum Storage {
    /// Cache lines of the caller's buffer.
    Lines(Range<usize>),
    Sockets(Block),
}

#[derive(Debug)]
struct Strip {
    key: (Grid, Content),
    storage: Storage,
    /// The frame in which it was last looked up.
    used: u32,
}

/// A strip of palettes that a job of the present frame is to write.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unwritten {
    grid: Grid,
    skin: u32,
}

impl Unwritten {
    /// Asks the kernels for its palettes, from the first line of their output on.
    pub fn add_palettes(&self, t: &Tables, precision: Precision, batches: &mut Batches) {
        let lines = precision.lines(t.skins[self.skin as usize].joints.len);
        self.grid.add_poses(t, batches, |batches, pose| batches.add_palette(pose, self.skin, pose * lines));
    }
}

pub(super) struct PoseTable {
    /// In bytes.
    pub budget: usize,
    /// What the strips take of that.
    bytes: usize,
    /// Whether a strip has been refused since the unused ones were last dropped.
    is_full: bool,
    /// The checksum of the bank that it is of.
    bank: u64,
    /// The number of the present frame. It wraps.
    pub frame: u32,
    /// By one more than the clip's index, which wraps to 0 for none; each in order of key.
    strips: Vec<Vec<Strip>>,
    /// Each goes from a prop's space to its parent's.
    pub sockets: Pool<Transform>,
    /// Each with its lines.
    pub unwritten: Vec<(Unwritten, Range<usize>)>,
    posing: Posing,
    new_sockets: Vec<Transform>,
}

impl Default for PoseTable {
    fn default() -> Self {
        let (strips, sockets, unwritten, posing, new_sockets) = Default::default();
        let budget = DEFAULT_BUDGET;
        Self { budget, bytes: 0, is_full: false, bank: 0, frame: 0, strips, sockets, unwritten, posing, new_sockets }
    }
}

impl PoseTable {
    /// The bytes of its palettes and sockets.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_of(&self, span: &Span) -> bool {
        self.bytes == 0 || self.bank == span.bank.data().checksum()
    }

    /// Drops every strip. Their lines are for the caller to give back.
    pub fn clear(&mut self) {
        if self.bytes > 0 {
            *self = Self { budget: self.budget, frame: self.frame, ..Self::default() };
        }
    }

    pub fn begin_frame(&mut self, span: &Span, held: &mut Held) {
        self.bank = span.bank.data().checksum();
        self.frame = self.frame.wrapping_add(1);
        self.unwritten.clear();
        if self.frame.is_multiple_of(LEASE / 4) && std::mem::take(&mut self.is_full) {
            self.drop_unused(held);
        }
    }

    fn drop_unused(&mut self, held: &mut Held) {
        // The frame after a lease's last may still show its palettes, as the previous pose.
        let is_unused = |strip: &mut Strip| self.frame.wrapping_sub(strip.used) > LEASE + 1;
        for strip in self.strips.iter_mut().flat_map(|strips| strips.extract_if(.., is_unused)) {
            match strip.storage {
                Storage::Lines(lines) => {
                    self.bytes -= lines.len() * LINE_BYTES;
                    held.unpin(lines);
                }
                Storage::Sockets(block) => {
                    self.bytes -= block.len() * size_of::<Transform>();
                    self.sockets.free(block);
                }
            }
        }
    }

    /// The first line of a skin's palettes on a grid. None if the table has no room for them.
    pub fn palettes(&mut self, grid: Grid, skin: u32, lines_each: u32, held: &mut Held) -> Option<u32> {
        let count = grid.poses() * lines_each as usize;
        self.find_or_make((grid, Content::Palette { skin }), count * LINE_BYTES, |table| {
            let lines = held.pin(count);
            table.unwritten.push((Unwritten { grid, skin }, lines.clone()));
            Storage::Lines(lines)
        })
    }

    /// Where in [`Self::sockets`] a mount's transforms on a grid start. None if the table has no room for them.
    ///
    /// They are worked out at once, since any job of the frame may read them.
    pub fn sockets(&mut self, grid: Grid, mount: Mount, span: &Span, backend: Backend) -> Option<u32> {
        let (t, Mount { joint, point, .. }) = (span.bank.tables(), mount);
        self.find_or_make((grid, Content::Socket { joint, point }), grid.poses() * size_of::<Transform>(), |table| {
            let Self { posing, new_sockets, sockets, .. } = table;
            new_sockets.clear();
            new_sockets.resize(grid.poses(), mount.offset(t));
            if joint != NO_PARENT {
                posing.clear();
                grid.add_poses(t, &mut posing.batches, |batches, pose| _ = batches.add_joint(pose, joint.into()));
                posing.run_joints(backend, span, PoseHook(None));
                for (ticket, socket) in (0..).zip(&mut *new_sockets) {
                    *socket = Transform(*posing.batches.joint(ticket)) * *socket;
                }
            }
            let mut block = Block::default();
            sockets.set(&mut block, new_sockets);
            Storage::Sockets(block)
        })
    }

    #[inline]
    fn find_or_make(
        &mut self,
        key: (Grid, Content),
        bytes: usize,
        make: impl FnOnce(&mut Self) -> Storage,
    ) -> Option<u32> {
        let list = key.0.clip.wrapping_add(1) as usize;
        self.strips.resize_with(self.strips.len().max(list + 1), Vec::new);
        let place = match self.strips[list].binary_search_by(|strip| strip.key.cmp(&key)) {
            Ok(place) => place,
            Err(_) if self.bytes + bytes > self.budget => {
                self.is_full = true;
                return None;
            }
            Err(place) => {
                self.bytes += bytes;
                let storage = make(self);
                self.strips[list].insert(place, Strip { key, storage, used: 0 });
                place
            }
        };
        let strip = &mut self.strips[list][place];
        strip.used = self.frame;
        Some(match &strip.storage {
            Storage::Lines(lines) => lines.start as u32,
            Storage::Sockets(block) => block.start(),
        })
    }
}

impl Memory for PoseTable {
    fn memory(&self) -> usize {
        let strips = self.strips.memory() + self.strips.iter().map(Memory::memory).sum::<usize>();
        strips + self.sockets.memory() + self.unwritten.memory() + self.posing.memory() + self.new_sockets.memory()
    }
}

impl std::fmt::Debug for PoseTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PoseTable({} of {} bytes)", self.bytes, self.budget)
    }
}
