//! One job: a few hundred actors, from their layers to their palettes and draw records.

use super::gather::Gathered;
use super::hook::PoseHook;
use super::layout::{Follower, Piece};
use super::still::StillModel;
use super::subject::Host;
use super::table::Unwritten;
use super::{Draw, Item, Share, Tier, Treatment, Visible};
use crate::Precision;
use crate::core::cache::{LINE_BYTES, LOOK_AHEAD, prefetch};
use crate::core::state::{Memory, memory};
use crate::pose::kernel::Output;
use crate::{Backend, Span, Transform};
use std::sync::atomic::{AtomicUsize, Ordering};

/// What all the jobs of a frame read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context<'a> {
    pub span: &'a Span,
    pub visible: &'a [Visible],
    pub time: i64,
    pub backend: Backend,
    pub precision: Precision,
    pub stream: bool,
    pub hook: PoseHook<'a>,
    /// The models of all the actors that are known to be at rest.
    pub stills: &'a [StillModel],
}

/// What earlier frames have left for the jobs to read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kept<'a> {
    /// The draws of the last few frames.
    pub earlier: &'a [Vec<Draw>],
    /// Those of all layouts.
    pub pieces: &'a [Piece],
    /// Those of the pose table.
    pub sockets: &'a [Transform],
}

/// What a frame writes, or one job's part of that.
#[derive(Debug)]
pub(super) struct Outputs<'a> {
    pub palettes: &'a mut [u8],
    pub draws: &'a mut [Draw],
    /// The draws that later frames repeat, in their actors' own spaces.
    pub kept: &'a mut [Draw],
}

/// A part of a frame's work that needs nothing from the others, from [`Plan::jobs`](crate::Plan::jobs).
#[derive(Debug)]
#[must_use = "a frame is incomplete until each of its jobs has run"]
pub struct Job<'a> {
    context: Context<'a>,
    host: &'a Host,
    tier: Tier,
    treatment: Treatment,
    items: &'a [Item],
    strip: Option<Unwritten>,
    sources: Kept<'a>,
    /// Where its palettes start in the whole buffer, in cache lines.
    first_line: u32,
    outputs: Outputs<'a>,
    /// The frame's count of jobs that have yet to run.
    jobs_left: &'a AtomicUsize,
}

/// One thread's working memory for jobs. Keep it and use it again.
#[derive(Default)]
pub struct Scratch {
    pub(super) gathered: Gathered,
    follower: Follower,
    /// For listing items: those that have ammunition.
    pub(super) places: Vec<u32>,
}

memory!(Scratch: gathered, follower, places);

impl Scratch {
    /// Empty; it grows to the largest job that it meets.
    pub fn new() -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scratch({} bytes)", self.memory())
    }
}

impl<'a> Context<'a> {
    /// Cuts the items and the outputs into the shares.
    pub fn jobs(
        self,
        shares: &'a [Share],
        mut items: &'a [Item],
        sources: Kept<'a>,
        host: &'a Host,
        jobs_left: &'a AtomicUsize,
        Outputs { mut palettes, mut draws, mut kept }: Outputs<'a>,
    ) -> impl ExactSizeIterator<Item = Job<'a>> + Send {
        let mut next_line = 0;
        shares.iter().map(move |&Share { tier, treatment, items: count, ref lines, draws: draw_count, strip }| {
            // Lines in between belong to poses that earlier frames kept.
            _ = palettes.split_off_mut(..(lines.start - std::mem::replace(&mut next_line, lines.end)) * LINE_BYTES);
            let outputs = Outputs {
                palettes: palettes.split_off_mut(..lines.len() * LINE_BYTES).unwrap_or_default(),
                draws: draws.split_off_mut(..draw_count).unwrap_or_default(),
                kept: kept
                    .split_off_mut(..if treatment == Treatment::PoseAndKeep { draw_count } else { 0 })
                    .unwrap_or_default(),
            };
            let items = items.split_off(..count).unwrap_or_default();
            Job {
                context: self,
                host,
                tier,
                treatment,
                items,
                strip,
                sources,
                first_line: lines.start as u32,
                outputs,
                jobs_left,
            }
        })
    }
}

impl Job<'_> {
    /// Does the work, on this thread.
    pub fn run(self, Scratch { gathered, follower, .. }: &mut Scratch) {
        let Self {
            context,
            host,
            tier,
            treatment,
            items,
            strip,
            sources: sources @ Kept { earlier, .. },
            first_line,
            outputs: Outputs { palettes, draws, kept },
            jobs_left,
        } = self;
        let Context { span, visible, backend, precision, stream, hook, .. } = context;
        if let Some(strip) = strip {
            gathered.posing.clear();
            strip.add_palettes(span.bank.tables(), precision, &mut gathered.posing.batches);
            gathered.posing.run(backend, span, hook, Output::new(palettes, precision, stream));
        } else if treatment == Treatment::Snap {
            follower.write_draws(&context, &sources, items, draws);
        } else if treatment.poses() {
            let keeps = treatment == Treatment::PoseAndKeep;
            let posed = if keeps { &mut *kept } else { &mut *draws };
            gathered.gather((&context, host), &tier, first_line, items, keeps, posed);
            let output = Output::new(palettes, precision, stream);
            gathered.posing.run(backend, span, hook, output);
            gathered.attach_props(backend, span.bank.tables(), posed);
        }
        if matches!(treatment, Treatment::PoseAndKeep | Treatment::Repeat) {
            let (mut kept, mut draws) = (&*kept, draws.iter_mut());
            for (place, item) in items.iter().enumerate() {
                if let Some(coming) = items.get(place + 4 * LOOK_AHEAD) {
                    prefetch(visible.as_ptr().wrapping_add(coming.visible as usize));
                    if treatment == Treatment::Repeat {
                        prefetch(earlier[coming.size as usize].as_ptr().wrapping_add(coming.source as usize + 1));
                    }
                }
                let own = match treatment {
                    Treatment::Repeat => &earlier[item.size as usize][item.source as usize..][..item.draws.into()],
                    _ => kept.split_off(..item.draws.into()).unwrap_or_default(),
                };
                let world = visible[item.visible as usize].world;
                for (own, draw) in own.iter().zip(&mut draws) {
                    *draw = Draw { world: if own.model == 0 { world } else { world * own.world }, ..*own };
                }
            }
        }
        // It is read only through `&mut Frame`, which is lent again only once every job has ended.
        jobs_left.fetch_sub(1, Ordering::Relaxed);
    }
}
