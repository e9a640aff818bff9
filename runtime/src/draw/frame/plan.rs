//! The plan of a frame: its sizes, and its actors cut into jobs that need nothing from each other.

use super::PaletteBuffer;
use super::held::Held;
use super::hook::{LocalPose, PoseHook};
use super::job::{Context, Job, Kept, Outputs};
use super::{Draw, Element, Frame, STREAM_ABOVE, Scratch, Share, Tier, Treatment, Visible};
use crate::Precision;
use crate::core::cache::LINE_BYTES;
use crate::core::workers::Threads;
use crate::{Error, Result, Span, Time};
use throng_formats::bank::NONE;

/// A job is closed once it has this much to write, counting a cache line or a draw record as one. It is large enough to
/// fill the kernels' batches, and small enough for a job's draw records to stay in the second-level cache.
const JOB_SIZE: usize = 16 * 1024;
/// The widest back end's batch.
const JOB_ACTORS: usize = 16;

/// A frame that is ready to be evaluated.
#[derive(Debug)]
pub struct Plan<'a> {
    context: Context<'a>,
    frame: &'a mut Frame,
}

impl Span {
    /// Plans the picture of some actors at a time in the span. One that is not yet spawned at that time, or is no
    /// longer, draws nothing.
    ///
    /// # Errors
    /// If the time is outside the span, an id is stale, a world transform is not finite, or the frame lacks a tier; or
    /// if the frame is in half precision, and a palette would have a number too large for that.
    pub fn plan<'a>(&'a self, time: Time, visible: &'a [Visible], frame: &'a mut Frame) -> Result<Plan<'a>> {
        self.plan_hooked(time, visible, frame, PoseHook(None), false)
    }

    /// As [`plan`](Self::plan), and runs the game's own code on each pose of the actors that are [hooked](Visible::hooked).
    /// That comes after aims and corrections, and palettes, props and attached actors follow what it does.
    ///
    /// The hook runs on any thread, and again for each use of a pose that something sits on, so it should give the same
    /// result each time. It is for the eye: sockets and [`bounds`](Self::bounds) know nothing of it.
    ///
    /// # Errors
    /// As for [`plan`](Self::plan).
    pub fn plan_with<'a>(
        &'a self,
        time: Time,
        visible: &'a [Visible],
        frame: &'a mut Frame,
        hook: &'a (dyn Fn(&mut LocalPose) + Sync),
    ) -> Result<Plan<'a>> {
        self.plan_hooked(time, visible, frame, PoseHook(Some(hook)), false)
    }

    /// `is_for_list` tells that the buffer will be the frame's own, which keeps the previous poses too.
    pub(crate) fn plan_hooked<'a>(
        &'a self,
        time: Time,
        visible: &'a [Visible],
        frame: &'a mut Frame,
        hook: PoseHook<'a>,
        is_for_list: bool,
    ) -> Result<Plan<'a>> {
        let time = self.check_time(time)?;
        frame.draw_count = 0;
        frame.shares.clear();
        frame.list.empty();
        let is_same_buffer = std::mem::replace(&mut frame.held.keeps_previous, is_for_list) == is_for_list;
        if !frame.held.take_is_finished() || !is_same_buffer || !frame.table.is_of(self) {
            frame.forget_poses();
        }
        if !frame.held.begin_frame(&self.timeline, time) {
            frame.layouts.clear();
            frame.stills.clear();
        }
        frame.table.begin_frame(self, &mut frame.held);
        let lines =
            self.with_attached((time, visible), hook, frame, |visible, frame| self.lay_out(time, visible, frame))?;
        let (backend, precision, stream) = (frame.backend, frame.precision, lines > STREAM_ABOVE);
        Ok(Plan {
            context: Context { span: self, visible, time, backend, precision, stream, hook, stills: &[] },
            frame,
        })
    }

    /// Lists a frame's items and cuts them into jobs. Gives how many cache lines those write.
    fn lay_out(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<usize> {
        let kinds = self.kind_count();
        if frame.precision == Precision::Half {
            frame.half_range.prepare(&self.bank);
        }
        self.list_items(time, visible, kinds, frame)?;
        self.follow_given_ground(time, visible, frame)?;
        if frame.precision == Precision::Half {
            self.check_half_range(time, visible, frame)?;
        }
        let [lines, draws, kept] = cut_into_shares(visible, kinds, frame);
        if frame.held.lines() > (u32::MAX as usize).min(usize::MAX / LINE_BYTES) {
            return Err(Error::argument("the palettes of these actors would not fit in one buffer"));
        }
        if let Some(&Visible { world, actor, .. }) = visible.first() {
            let (tag, precision) = (self.bank.tag(), frame.precision);
            let [mesh, definition, prop] = [NONE; 3];
            let blank = Draw {
                world,
                actor,
                tag,
                precision,
                mesh,
                definition,
                prop,
                choices: 0,
                palette: 0,
                joints: 0,
                model: 0,
            };
            frame.draws.resize(frame.draws.len().max(draws), blank);
            frame.held.fresh.resize(frame.held.fresh.len().max(kept), blank);
        }
        frame.draw_count = draws;
        Ok(lines)
    }
}

/// Fills `frame.shares`, the same for any number of threads. Returns how many cache lines they write, how many draws,
/// and how many of those they keep.
fn cut_into_shares(visible: &[Visible], kinds: usize, frame: &mut Frame) -> [usize; 3] {
    let Frame { items, tiers, shares, held, table, .. } = frame;
    let (mut rest, mut next_line, [mut all_lines, mut all_draws, mut all_kept]) = (&items[..], 0, [0; 3]);
    while let Some(group) = rest.first().map(|item| usize::from(item.class) / kinds) {
        let members = rest
            .split_off(..rest.partition_point(|item| usize::from(item.class) < (group + 1) * kinds))
            .unwrap_or_default();
        let (number, treatment) = (group / Treatment::ALL.len(), members[0].treatment(kinds));
        let (tier, first_share) = (tiers[number], shares.len());
        let empty = Share { tier, treatment, items: 0, lines: 0..0, draws: 0, strip: None };
        let (mut lines, mut share) = (0, empty.clone());
        for batch in members.chunks(JOB_ACTORS) {
            for item in batch {
                lines += if treatment.poses() { item.size as usize } else { 0 };
                share.draws += usize::from(item.draws);
            }
            (share.items, share.lines.end) = (share.items + batch.len(), lines);
            if share.lines.len() + share.draws >= JOB_SIZE {
                shares.push(std::mem::replace(&mut share, Share { lines: lines..lines, ..empty }));
            }
        }
        shares.extend(Some(share).filter(|share| share.items > 0));
        let start = held.take_lines(next_line, lines, if treatment == Treatment::Pose { 1 } else { tier.interval });
        for share in &mut shares[first_share..] {
            share.lines = start + share.lines.start..start + share.lines.end;
            all_draws += share.draws;
        }
        (next_line, all_lines) = (start + lines, all_lines + lines);
        for item in members.iter().take_while(|_| treatment == Treatment::PoseAndKeep) {
            held.keep(visible[item.visible as usize].actor, number as u8, all_kept as u32, item.draws);
            all_kept += usize::from(item.draws);
        }
    }
    for (strip, lines) in &table.unwritten {
        all_lines += lines.len();
        let (tier, treatment, strip) = (Tier::FULL, Treatment::Snap, Some(*strip));
        let place = shares.partition_point(|share| share.lines.end <= lines.start);
        shares.insert(place, Share { tier, treatment, items: 0, lines: lines.clone(), draws: 0, strip });
    }
    [all_lines, all_draws, all_kept]
}

impl<'a> Plan<'a> {
    /// How many numbers the buffer must hold.
    pub fn palette_len(&self) -> usize {
        self.frame.held.lines() * self.frame.precision.per_line()
    }

    /// How many draw records there will be.
    pub fn draw_count(&self) -> usize {
        self.frame.draw_count
    }

    /// Writes the palettes and returns the draw records. A [`Palettes`](crate::Palettes) grows to hold them. A slice is
    /// written fastest if it is aligned to 64 bytes, and it is never read, so it can be a mapped upload buffer.
    ///
    /// The work is spread over the frame's [workers](Frame::set_workers). The result is the same for any number of threads.
    ///
    /// # Errors
    /// If a slice is shorter than [`palette_len`](Self::palette_len), or is not of the frame's precision.
    pub fn evaluate<T: Element>(mut self, palettes: &mut (impl PaletteBuffer<T> + ?Sized)) -> Result<&'a [Draw]> {
        let palettes = self.accept(palettes)?;
        let (jobs, threads, scratch) = split(self.context, self.frame, palettes);
        threads.spread(jobs, scratch, Job::run);
        Ok(self.frame.draws())
    }

    /// The same work as independent jobs, for an engine's own threads. When all have run, in any order, the palettes
    /// and [`Frame::draws`] are what [`evaluate`](Self::evaluate) would have made. If one is dropped instead,
    /// this frame is incomplete, and the next poses every actor afresh.
    ///
    /// # Errors
    /// As for [`evaluate`](Self::evaluate).
    pub fn jobs<T: Element>(
        mut self,
        palettes: &'a mut (impl PaletteBuffer<T> + ?Sized),
    ) -> Result<impl ExactSizeIterator<Item = Job<'a>> + Send> {
        let palettes = self.accept(palettes)?;
        Ok(split(self.context, self.frame, palettes).0)
    }

    fn accept<'p, T: Element>(&mut self, palettes: &'p mut (impl PaletteBuffer<T> + ?Sized)) -> Result<&'p mut [u8]> {
        let palettes = palettes.bytes(self.frame.precision, self.palette_len())?;
        *self.frame.held.jobs_left.get_mut() = self.frame.shares.len();
        Ok(palettes)
    }
}

/// A frame's jobs, and the threads and memory that they can be run with.
fn split<'a>(
    context: Context<'a>,
    frame: &'a mut Frame,
    palettes: &'a mut [u8],
) -> (impl ExactSizeIterator<Item = Job<'a>> + Send, &'a Threads, &'a mut Vec<Scratch>) {
    let Frame { items, shares, draws, held, table, layouts, stills, scratch, threads, host, attached, .. } = frame;
    let Held { earlier, fresh, jobs_left, .. } = held;
    let context = Context { visible: attached.or(context.visible), stills: stills.models.all(), ..context };
    let kept = Kept { earlier, pieces: layouts.pieces.all(), sockets: table.sockets.all() };
    (context.jobs(shares, items, kept, host, jobs_left, Outputs { palettes, draws, kept: fresh }), threads, scratch)
}
