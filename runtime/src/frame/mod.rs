//! Drawing: from a span, a time and the visible actors to palettes and draw records.

mod draw;
mod job;
mod plan;

pub use draw::{Appearance, AppearanceInfo, Decal, Draw, Palettes, Visible};
pub use job::{Job, Scratch};
pub use plan::Plan;

use crate::pool::memory_of;
use crate::{Backend, Error, ErrorKind, Result};

/// One visible actor of a frame.
#[derive(Clone, Copy, Debug, Default)]
struct Item {
    /// Its place in the caller's list.
    visible: u32,
    /// Its number for `Span::look`.
    look: u32,
    /// The cache lines of its palettes.
    lines: u32,
    draws: u16,
    /// The span's kind, or the last that this can count.
    kind: u16,
}

/// How much of the frame one job has.
#[derive(Clone, Copy, Debug, Default)]
struct Share {
    items: usize,
    lines: usize,
    draws: usize,
}

/// The working memory and the draw records of a frame. Keep one and use it again, and a steady frame allocates nothing.
#[derive(Debug)]
pub struct Frame {
    backend: Backend,
    /// In order of kind.
    items: Vec<Item>,
    unsorted: Vec<Item>,
    /// For each kind, where its next item goes.
    places: Vec<u32>,
    shares: Vec<Share>,
    /// It only grows; the frame's are the first `draw_count`.
    draws: Vec<Draw>,
    draw_count: usize,
    /// One for each thread.
    scratch: Vec<Scratch>,
}

impl Frame {
    /// A frame that uses the fastest back end of this CPU.
    pub fn new() -> Self {
        Self {
            backend: Backend::best(),
            items: Vec::new(),
            unsorted: Vec::new(),
            places: Vec::new(),
            shares: Vec::new(),
            draws: Vec::new(),
            draw_count: 0,
            scratch: Vec::new(),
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

    /// The draw records, once the plan has been evaluated or all its jobs have run. An actor's records are together,
    /// parents first, and actors that were spawned from the same thing follow each other.
    pub fn draws(&self) -> &[Draw] {
        &self.draws[..self.draw_count]
    }

    /// Writes `palettes` as an evaluation would, on this thread, and computes nothing. No evaluation of that size can be
    /// faster, so benchmarks use it as their floor.
    pub fn write_only(&self, palettes: &mut [f32]) {
        crate::kernel::fill(self.backend, palettes, palettes.len() / throng_formats::bank::BLOCK > plan::STREAM_ABOVE);
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        let lists =
            memory_of(&self.items) + memory_of(&self.unsorted) + memory_of(&self.places) + memory_of(&self.shares);
        lists + memory_of(&self.draws) + self.scratch.iter().map(Scratch::memory).sum::<usize>()
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new()
    }
}
