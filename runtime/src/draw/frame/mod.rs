//! Drawing: from a span, a time and the visible actors to palettes and draw records.

mod appearance;
mod attached;
mod batching;
mod camera;
mod cull;
mod draw;
mod draw_list;
mod gather;
mod ground;
mod half_range;
mod held;
mod hook;
mod items;
mod job;
mod layout;
mod palettes;
mod plan;
mod ragdoll;
mod reader;
mod still;
mod subject;
mod surface;
mod table;
mod tier;

pub use appearance::{Appearance, AppearanceInfo, Decal};
pub use batching::{Batch, DrawInstance};
pub use camera::Camera;
pub(crate) use camera::{GpuCamera, MAX_CAMERAS, check_cameras};
pub use draw::{Draw, Visible};
pub(crate) use draw_list::check_user_data;
pub use draw_list::{DrawList, DrawOptions};
pub use ground::Probe;
pub(crate) use hook::PoseHook;
pub use hook::{JointTransform, LocalPose};
pub use job::{Job, Scratch};
pub use palettes::{Element, PaletteBuffer, Palettes};
pub use plan::Plan;
pub use ragdoll::{Handover, Part};
pub(crate) use reader::Reading;
pub(crate) use subject::Subject;
pub use surface::{Surface, SurfaceAlpha};
pub use tier::Tier;

use crate::Precision;
use crate::core::cache::LINE_BYTES;
use crate::core::state::{Memory, memory};
use crate::core::workers::{Threads, Workers};
use crate::pose::kernel::Output;
use crate::{Backend, Error, ErrorKind, Result, Transform};
use half_range::HalfRange;
use held::Held;
use items::Item;
use layout::Layouts;
use std::ops::Range;
use std::sync::Arc;
use still::Stills;
use subject::Host;
use table::{PoseTable, Unwritten};
use tier::MAX_TIERS;

/// Output of more cache lines than this is written past the caches, which it would only flush.
const STREAM_ABOVE: usize = 128 * 1024;

/// What a frame does for an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Treatment {
    /// Poses it for this frame.
    Pose,
    /// Poses it for this frame and the next few.
    PoseAndKeep,
    /// Moves the draws that were kept to where it is now.
    Repeat,
    /// Follows its layout through the pose table.
    Snap,
}

impl Treatment {
    const ALL: [Self; 4] = [Self::Pose, Self::PoseAndKeep, Self::Repeat, Self::Snap];

    fn poses(self) -> bool {
        matches!(self, Self::Pose | Self::PoseAndKeep)
    }
}

/// The part of a frame that one job has.
#[derive(Clone, Debug)]
struct Share {
    tier: Tier,
    treatment: Treatment,
    items: usize,
    lines: Range<usize>,
    draws: usize,
    /// For a job that has no items, and writes a new part of the pose table instead.
    strip: Option<Unwritten>,
}

/// The settings, working memory and draw records of a frame. Keep one for each crowd and view and use it again, and a
/// steady frame allocates nothing.
#[derive(Debug)]
pub struct Frame {
    backend: Backend,
    precision: Precision,
    tiers: Vec<Tier>,
    /// In order of class.
    items: Vec<Item>,
    unsorted: Vec<Item>,
    /// The items that need a layout; and then for each class, where its next item goes.
    places: Vec<u32>,
    shares: Vec<Share>,
    /// It only grows; the frame's are the first `draw_count`.
    draws: Vec<Draw>,
    draw_count: usize,
    held: Held,
    table: PoseTable,
    layouts: Layouts,
    stills: Stills,
    list: draw_list::Lists,
    half_range: HalfRange,
    /// For `choose_tiers`.
    prices: Vec<f64>,
    threads: Threads,
    /// One for each thread.
    scratch: Vec<Scratch>,
    host: Host,
    attached: attached::Attached,
    /// For `corrected_joints`.
    joints: Vec<Transform>,
}

memory!(Frame: tiers, items, unsorted, places, shares, draws, held, table, layouts, stills, list, half_range, prices, scratch, host, attached, joints);

impl Frame {
    /// A frame with the fastest back end of this CPU, single precision and one tier, of full detail.
    pub fn new() -> Self {
        let mut held = Held::default();
        held.fit(1);
        Self {
            backend: Backend::best(),
            precision: Precision::Single,
            tiers: vec![Tier::FULL],
            items: Vec::new(),
            unsorted: Vec::new(),
            places: Vec::new(),
            shares: Vec::new(),
            draws: Vec::new(),
            draw_count: 0,
            held,
            table: PoseTable::default(),
            layouts: Layouts::default(),
            stills: Stills::default(),
            list: Default::default(),
            half_range: HalfRange::default(),
            prices: Vec::new(),
            threads: Threads::default(),
            scratch: Vec::new(),
            host: Host::default(),
            attached: Default::default(),
            joints: Vec::new(),
        }
    }

    /// A frame that uses a given back end.
    ///
    /// # Errors
    /// If this CPU cannot run it.
    pub fn with_backend(backend: Backend) -> Result<Self> {
        if !backend.is_available() {
            let message = format!("this CPU cannot run the {backend} back end; its best is {}", Backend::best());
            return Err(Error::new(ErrorKind::UnavailableBackend, message));
        }
        Ok(Self { backend, ..Self::new() })
    }

    /// The back end that it uses.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Has all its work spread over an engine's own threads. With none it uses the current rayon pool, which
    /// `ThreadPool::install` chooses; or without the `rayon` feature, the calling thread.
    pub fn set_workers(&mut self, workers: Option<Arc<dyn Workers>>) {
        self.threads = Threads::new(workers);
    }

    /// What the palettes' numbers are.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Sets what the palettes' numbers are, and so whether the buffer is of `f32` or of `u16`.
    pub fn set_precision(&mut self, precision: Precision) {
        if std::mem::replace(&mut self.precision, precision) != precision {
            self.list.empty();
            self.forget_poses();
        }
    }

    /// Sets the levels of detail that [`Visible::in_tier`] and [`Span::choose_tiers`](crate::Span::choose_tiers) put
    /// actors in, from the finest to the coarsest.
    ///
    /// # Errors
    /// Unless there are from 1 to 8, each with its numbers in range.
    pub fn set_tiers(&mut self, tiers: &[Tier]) -> Result<()> {
        let longest = tiers.iter().map(|tier| tier.interval).max().filter(|_| tiers.len() <= MAX_TIERS);
        let longest =
            longest.ok_or_else(|| Error::argument(format_args!("a frame has from 1 to {MAX_TIERS} tiers")))?;
        tiers.iter().try_for_each(Tier::check)?;
        if tiers != self.tiers {
            tiers.clone_into(&mut self.tiers);
            self.held.fit(longest);
            self.forget_poses();
        }
        Ok(())
    }

    /// Sets how many bytes the pose table of the [snapped](Tier::snapped) tiers may take; at first 96 MiB. Once it is
    /// full, actors that need more of it are posed one by one, and what none has used for a few hundred frames is dropped.
    /// A budget below what it has makes the frame [forget its poses](Self::forget_poses).
    pub fn set_table_budget(&mut self, bytes: usize) {
        self.table.budget = bytes;
        if self.table.bytes() > bytes {
            self.forget_poses();
        }
    }

    /// How much of that budget is taken. Most is in the buffer, and the rest in the frame.
    pub fn table_bytes(&self) -> usize {
        self.table.bytes()
    }

    /// Makes the next frame pose every actor afresh. With a [`Tier::every`] or a [`Tier::snapped`], call it when the
    /// buffer's content is lost. No call is needed after a rollback, a restore, a step back in time, or a job that was
    /// not run.
    pub fn forget_poses(&mut self) {
        self.held.clear();
        self.table.clear();
        self.layouts.clear();
        self.stills.clear();
    }

    /// The draw records, once the plan has been evaluated or all its jobs have run. An actor's records are together,
    /// parents first, and within a tier actors that were spawned from the same thing follow each other.
    pub fn draws(&self) -> &[Draw] {
        &self.draws[..self.draw_count]
    }

    /// The stretches of the buffer that the last plan may write, in order: what has to be uploaded. Without a
    /// [`Tier::every`] or a [`Tier::snapped`] that is one, of all the palettes.
    pub fn written(&self) -> impl Iterator<Item = Range<usize>> {
        let per_line = self.precision.per_line();
        let runs = self.shares.chunk_by(|a, b| a.lines.end == b.lines.start);
        runs.map(move |run| run[0].lines.start * per_line..run[run.len() - 1].lines.end * per_line)
            .filter(|run| !run.is_empty())
    }

    /// Writes `part` of a buffer of `total` numbers as an evaluation would, on this thread, and computes nothing. No
    /// evaluation of that many distinct poses can be faster, so the benchmarks use it as their floor. Not promised to stay.
    #[doc(hidden)]
    pub fn write_only<T: Element>(&self, part: &mut [T], total: usize) {
        Output::new(part, T::PRECISION, total / (LINE_BYTES / size_of::<T>()) > STREAM_ABOVE).fill(self.backend);
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        let kept: usize = self.held.earlier.iter().map(Memory::memory).sum();
        Memory::memory(self) + kept + self.scratch.iter().map(Memory::memory).sum::<usize>()
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new()
    }
}
