//! The plan of a frame: its sizes, and its actors cut into jobs that need nothing from each other.

use super::job::{Context, Job};
use super::{Draw, Frame, Item, Scratch, Share, Visible};
use crate::model::shown_models;
use crate::span::Side;
use crate::{Error, ErrorKind, Result, Span, Time};
use throng_formats::bank::{BLOCK, NONE};

/// A job is closed once it has this much to write, counting a cache line or a draw record as one. It is large enough to
/// fill the kernels' batches, and small enough for a job's draw records to stay in the second-level cache.
const JOB_SIZE: usize = 16 * 1024;
/// The widest back end's batch.
const JOB_ACTORS: usize = 16;
/// Output of more cache lines than this is written past the caches, which it would only flush.
pub(super) const STREAM_ABOVE: usize = 128 * 1024;

/// A frame that is ready to be evaluated.
#[derive(Debug)]
pub struct Plan<'a> {
    context: Context<'a>,
    frame: &'a mut Frame,
    lines: usize,
}

impl Span {
    /// Plans the picture of some actors at a time in the span. One that is not yet spawned at that time, or is no
    /// longer, draws nothing.
    ///
    /// # Errors
    /// If the time is outside the span, an id is stale, or a world transform is not finite.
    pub fn plan<'a>(&'a self, time: Time, visible: &'a [Visible], frame: &'a mut Frame) -> Result<Plan<'a>> {
        frame.draw_count = 0;
        let time = self.check_time(time)?;
        self.list_items(time, visible, frame)?;
        let (mut share, mut total) = (Share::default(), Share::default());
        frame.shares.clear();
        for (place, item) in frame.items.iter().enumerate() {
            share = Share {
                items: share.items + 1,
                lines: share.lines + item.lines as usize,
                draws: share.draws + usize::from(item.draws),
            };
            if share.lines + share.draws >= JOB_SIZE && share.items % JOB_ACTORS == 0 || place + 1 == frame.items.len()
            {
                (total.lines, total.draws) = (total.lines + share.lines, total.draws + share.draws);
                frame.shares.push(std::mem::take(&mut share));
            }
        }
        if total.lines > u32::MAX as usize || total.lines.checked_mul(BLOCK * size_of::<f32>()).is_none() {
            return Err(Error::argument("the palettes of these actors would not fit in one buffer"));
        }
        if let Some(first) = visible.first().filter(|_| frame.draws.len() < total.draws) {
            let (world, actor, tag) = (first.world, first.actor, self.bank.tag());
            let blank = Draw {
                world,
                actor,
                tag,
                choices: 0,
                mesh: NONE,
                definition: NONE,
                prop: NONE,
                palette: 0,
                joints: 0,
                model: 0,
            };
            frame.draws.resize(total.draws, blank);
        }
        frame.draw_count = total.draws;
        let context = Context { span: self, visible, time, backend: frame.backend, stream: total.lines > STREAM_ABOVE };
        Ok(Plan { context, frame, lines: total.lines })
    }

    /// Fills `frame.items`, in order of kind and otherwise in the caller's order.
    fn list_items(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<()> {
        let Frame { items, unsorted, places, .. } = frame;
        let mut is_sorted = true;
        items.clear();
        for (place, entry) in (0..).zip(visible) {
            if !entry.world.is_finite() {
                return Err(Error::argument(format_args!("the world transform of {} is not finite", entry.actor)));
            }
            let Some(number) = self.find_look(entry.actor, time, Side::After)? else { continue };
            let look = self.look(number);
            let draws = match look.has_ammunition {
                true => {
                    shown_models(self.bank.tables(), self.layers.get(look.layers), self.models.get(look.models), time)
                        .count()
                }
                false => look.models.len(),
            };
            let kind = look.kind.min(u16::MAX.into()) as u16;
            is_sorted &= items.last().is_none_or(|last| last.kind <= kind);
            items.push(Item { visible: place, look: number, lines: look.lines, draws: draws as u16, kind });
        }
        if !is_sorted {
            std::mem::swap(items, unsorted);
            places.clear();
            places.resize(self.kinds.len(), 0);
            unsorted.iter().for_each(|item| places[usize::from(item.kind)] += 1);
            places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            items.resize(unsorted.len(), Item::default());
            for item in unsorted.iter() {
                let place = &mut places[usize::from(item.kind)];
                items[*place as usize] = *item;
                *place += 1;
            }
        }
        Ok(())
    }
}

impl<'a> Plan<'a> {
    /// How many floats the palettes take.
    pub fn palette_len(&self) -> usize {
        self.lines * BLOCK
    }

    /// How many draw records there will be.
    pub fn draw_count(&self) -> usize {
        self.frame.draw_count
    }

    /// Writes the palettes and returns the draw records. Aligned to 64 bytes, `palettes` is written fastest, and never
    /// read, so it can be a mapped upload buffer.
    ///
    /// With the `rayon` feature the work is spread over the current pool; call this inside `ThreadPool::install` to
    /// choose one. The result is the same for any number of threads.
    ///
    /// # Errors
    /// If `palettes` is shorter than [`palette_len`](Self::palette_len).
    pub fn evaluate(self, palettes: &mut [f32]) -> Result<&'a [Draw]> {
        self.check(palettes)?;
        let Frame { items, shares, draws, scratch, .. } = &mut *self.frame;
        spread(self.context.jobs(shares, items, palettes, draws), scratch);
        Ok(self.frame.draws())
    }

    /// The same work as independent jobs, for an engine's own threads. When all have run, in any order, the palettes
    /// and [`Frame::draws`] are what [`evaluate`](Self::evaluate) would have made.
    ///
    /// # Errors
    /// As for [`evaluate`](Self::evaluate).
    pub fn jobs(self, palettes: &'a mut [f32]) -> Result<impl ExactSizeIterator<Item = Job<'a>> + Send> {
        self.check(palettes)?;
        Ok(self.context.jobs(&self.frame.shares, &self.frame.items, palettes, &mut self.frame.draws))
    }

    fn check(&self, palettes: &[f32]) -> Result<()> {
        if palettes.len() >= self.palette_len() {
            return Ok(());
        }
        let message = format!("the palettes need {} floats, and the buffer has {}", self.palette_len(), palettes.len());
        Err(Error::new(ErrorKind::ShortBuffer, message))
    }
}

/// Runs the jobs on as many threads as there are, each taking the next when it is done with one.
fn spread<'a>(jobs: impl ExactSizeIterator<Item = Job<'a>> + Send, scratch: &mut Vec<Scratch>) {
    #[cfg(feature = "rayon")]
    if jobs.len() > 1 && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        let threads = rayon::current_num_threads().min(jobs.len());
        scratch.resize_with(scratch.len().max(threads), Scratch::new);
        let jobs = std::sync::Mutex::new(jobs);
        let next = || jobs.lock().ok()?.next();
        scratch[..threads]
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|scratch| std::iter::from_fn(next).for_each(|job| job.run(scratch)));
        return Scratch::equalise(scratch);
    }
    scratch.resize_with(scratch.len().max(1), Scratch::new);
    jobs.for_each(|job| job.run(&mut scratch[0]));
}
