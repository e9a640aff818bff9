//! The plan of a frame: its sizes, and its actors cut into jobs that need nothing from each other.

use super::PaletteBuffer;
use super::held::Held;
use super::hook::{LocalPose, PoseHook};
use super::job::{Context, Job, Outputs};
use super::tier::MAX_TIERS;
use super::{Draw, Element, Frame, Item, STREAM_ABOVE, Scratch, Share, Treatment, Visible};
use crate::Precision;
use crate::core::cache::{LINE_BYTES, LOOK_AHEAD};
use crate::core::model::Visibility;
use crate::core::workers::Threads;
use crate::span::Side;
use crate::{Error, Result, Span, Time};
use throng_formats::bank::NONE;

/// A job is closed once it has this much to write, counting a cache line or a draw record as one. It is large enough to
/// fill the kernels' batches, and small enough for a job's draw records to stay in the second-level cache.
const JOB_SIZE: usize = 16 * 1024;
/// The widest back end's batch.
const JOB_ACTORS: usize = 16;
/// Kinds past this many are drawn as one, so that a class fits in 16 bits.
const MAX_KINDS: usize = 2048;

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
        self.plan_hooked(time, visible, frame, PoseHook(None))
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
        self.plan_hooked(time, visible, frame, PoseHook(Some(hook)))
    }

    fn plan_hooked<'a>(
        &'a self,
        time: Time,
        visible: &'a [Visible],
        frame: &'a mut Frame,
        hook: PoseHook<'a>,
    ) -> Result<Plan<'a>> {
        let time = self.check_time(time)?;
        frame.draw_count = 0;
        frame.shares.clear();
        frame.held.begin_frame(&self.timeline, time);
        let lines =
            self.with_attached((time, visible), hook, frame, |visible, frame| self.lay_out(time, visible, frame))?;
        let (backend, precision, stream) = (frame.backend, frame.precision, lines > STREAM_ABOVE);
        Ok(Plan { context: Context { span: self, visible, time, backend, precision, stream, hook }, frame })
    }

    /// Lists a frame's items and cuts them into jobs. Gives how many cache lines those write.
    fn lay_out(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<usize> {
        let kinds = self.kind_count();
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

    /// How many kinds of actor a frame tells apart.
    pub(super) fn kind_count(&self) -> usize {
        self.kinds.len().clamp(1, MAX_KINDS)
    }

    /// Fills `frame.items`, in order of class and otherwise in the caller's order.
    fn list_items(&self, time: i64, visible: &[Visible], kinds: usize, frame: &mut Frame) -> Result<()> {
        let Frame { items, unsorted, places, tiers, held, precision, .. } = frame;
        let mut due = [0; MAX_TIERS];
        due.iter_mut().zip(&*tiers).for_each(|(due, tier)| *due = held.due_share(tier.interval));
        let (mut is_sorted, mut last_class) = (true, 0);
        items.clear();
        places.clear();
        items.reserve(visible.len());
        for (place, entry) in (0..).zip(visible) {
            let Some(interval) =
                tiers.get(usize::from(entry.tier)).map(|tier| tier.interval).filter(|_| entry.world.is_finite())
            else {
                return Err(refusal(entry, tiers.len()));
            };
            let Some(number) = self.find_look(entry.actor, time, Side::After)? else { continue };
            let look = self.view(number, time, Side::After);
            let (mut source, mut size, mut draws) = (number, look.lines[*precision as usize], look.models.len() as u16);
            let mut treatment = Treatment::Pose;
            if interval > 1 {
                if Held::share_of(entry.actor, interval) == due[usize::from(entry.tier)] {
                    treatment = Treatment::PoseAndKeep;
                } else if let Some((kept, earlier)) = held.find(entry.actor, entry.tier, interval) {
                    (treatment, source, size, draws) = (Treatment::Repeat, kept.first, earlier as u32, kept.draws);
                }
            }
            if treatment == Treatment::Pose {
                held.outdate(entry.actor);
            }
            if look.hides_models && treatment != Treatment::Repeat {
                places.push(items.len() as u32);
            }
            let group = usize::from(entry.tier) * Treatment::ALL.len() + treatment as usize;
            let class = (group * kinds + (look.kind as usize).min(kinds - 1)) as u16;
            is_sorted &= std::mem::replace(&mut last_class, class) <= class;
            items.push(Item { visible: place, source, size, draws, class });
        }
        // Which models of an actor with ammunition are shown depends on its phase.
        for (at, &place) in places.iter().enumerate() {
            if let Some(&coming) = places.get(at + LOOK_AHEAD) {
                self.prefetch_content(self.kept_look(items[coming as usize].source));
            }
            let (item, t) = (&mut items[place as usize], self.bank.tables());
            let look = self.view(item.source, time, Side::After);
            let (mut visibility, layers, time) = (Visibility::default(), look.layers(), look.own_time(time));
            for (place, model) in look.models().iter().enumerate() {
                item.draws -= u16::from(!visibility.shows(t, layers, place, model, time));
            }
        }
        if !is_sorted {
            std::mem::swap(items, unsorted);
            places.clear();
            places.resize(tiers.len() * Treatment::ALL.len() * kinds, 0);
            unsorted.iter().for_each(|item| places[usize::from(item.class)] += 1);
            places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            items.resize(unsorted.len(), Item::default());
            for item in unsorted.iter() {
                let place = &mut places[usize::from(item.class)];
                items[*place as usize] = *item;
                *place += 1;
            }
        }
        Ok(())
    }
}

#[cold]
pub(super) fn refusal(entry: &Visible, tiers: usize) -> Error {
    match entry.world.is_finite() {
        true => Error::argument(format_args!(
            "{} is in tier {}, and the frame's last is {}",
            entry.actor,
            entry.tier,
            tiers - 1
        )),
        false => Error::argument(format_args!("the world transform of {} is not finite", entry.actor)),
    }
}

/// Fills `frame.shares`, the same for any number of threads. Returns how many cache lines they write, how many draws,
/// and how many of those they keep.
fn cut_into_shares(visible: &[Visible], kinds: usize, frame: &mut Frame) -> [usize; 3] {
    let Frame { items, tiers, shares, held, .. } = frame;
    let (mut rest, mut next_line, [mut all_lines, mut all_draws, mut all_kept]) = (&items[..], 0, [0; 3]);
    while let Some(group) = rest.first().map(|item| usize::from(item.class) / kinds) {
        let members = rest
            .split_off(..rest.partition_point(|item| usize::from(item.class) < (group + 1) * kinds))
            .unwrap_or_default();
        let (number, treatment) = (group / Treatment::ALL.len(), members[0].treatment(kinds));
        let (tier, first_share) = (tiers[number], shares.len());
        let (mut lines, mut share) = (0, Share { tier, treatment, items: 0, lines: 0..0, draws: 0 });
        for batch in members.chunks(JOB_ACTORS) {
            for item in batch {
                lines += if treatment == Treatment::Repeat { 0 } else { item.size as usize };
                share.draws += usize::from(item.draws);
            }
            (share.items, share.lines.end) = (share.items + batch.len(), lines);
            if share.lines.len() + share.draws >= JOB_SIZE {
                shares.push(std::mem::replace(
                    &mut share,
                    Share { tier, treatment, items: 0, lines: lines..lines, draws: 0 },
                ));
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
    let Frame {
        items,
        shares,
        draws,
        held: Held { earlier, fresh, jobs_left, .. },
        scratch,
        threads,
        host,
        attached,
        ..
    } = frame;
    let context = Context { visible: attached.or(context.visible), ..context };
    (context.jobs(shares, items, earlier, host, jobs_left, Outputs { palettes, draws, kept: fresh }), threads, scratch)
}
