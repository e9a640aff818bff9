//! The first step of a plan: what is to be done for each visible actor, and in which order.

use super::held::Held;
use super::layout::{Layouts, Resources};
use super::still::{Rest, Stills};
use super::tier::MAX_TIERS;
use super::{Frame, Scratch, Tier, Treatment, Visible};
use crate::core::cache::LOOK_AHEAD;
use crate::core::model::Visibility;
use crate::core::pool::Block;
use crate::span::{Side, View};
use crate::{Error, Precision, Result, Span};
use throng_formats::bank::NONE;

/// Kinds past this many are drawn as one, so that a class fits in 16 bits.
const MAX_KINDS: usize = 2048;
/// How many actors one job lists or culls: some tens of microseconds of work.
pub(super) const LISTED_AT_ONCE: usize = 2048;

/// What a job that has listed an actor leaves for the calling thread to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sequel {
    Nothing,
    /// Drop it, since it does not exist at that time.
    Drop,
    /// Say what is wrong with it.
    Refuse,
    /// Work out its layout.
    LayOut,
    /// Find out whether it has come to rest.
    Examine,
}

/// One visible actor of a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    /// Its place in the caller's list.
    pub visible: u32,
    /// Its number for `Span::view`, which a snapped one has only if it may have a time of its own. If it is repeated, its
    /// first kept draw.
    pub source: u32,
    /// The cache lines of its palettes. If it is repeated, which earlier frame has its draws; if snapped, its first piece.
    pub size: u32,
    /// If it is posed and known to be at rest, the place of its first model among those that are. Otherwise `NONE`.
    pub still: u32,
    pub draws: u16,
    /// Its tier, treatment and kind, as one number to sort by.
    pub class: u16,
    sequel: Sequel,
}

impl Default for Item {
    fn default() -> Self {
        Self { visible: 0, source: 0, size: 0, still: NONE, draws: 0, class: 0, sequel: Sequel::Nothing }
    }
}

impl Item {
    /// `kinds` is how many its frame tells apart.
    pub fn treatment(&self, kinds: usize) -> Treatment {
        Treatment::ALL[usize::from(self.class) / kinds % Treatment::ALL.len()]
    }

    #[inline]
    fn snapped(self, look: View, pieces: Block, tier: u8, kinds: usize) -> Self {
        let source = if look.has_extras() { self.source } else { NONE };
        let class = class_of(tier, Treatment::Snap, look, kinds);
        Self { source, size: pieces.start(), draws: pieces.len() as u16, class, ..self }
    }
}

#[inline]
fn class_of(tier: u8, treatment: Treatment, look: View, kinds: usize) -> u16 {
    let group = usize::from(tier) * Treatment::ALL.len() + treatment as usize;
    (group * kinds + (look.kind as usize).min(kinds - 1)) as u16
}

/// What the jobs that list actors read.
struct Lister<'a> {
    span: &'a Span,
    time: i64,
    kinds: usize,
    tiers: &'a [Tier],
    precision: Precision,
    held: &'a Held,
    /// For each tier, the share of its actors that is due to be posed.
    due: [u32; MAX_TIERS],
    layouts: &'a Layouts,
    stills: &'a Stills,
    table_frame: u32,
}

impl Lister<'_> {
    /// `ammunition` is working memory.
    #[inline]
    fn list(&self, first: u32, visible: &[Visible], items: &mut [Item], ammunition: &mut Vec<u32>) {
        let (&Self { span, time, .. }, t) = (self, self.span.bank.tables());
        ammunition.clear();
        for ((place, entry), item) in (first..).zip(visible).zip(&mut *items) {
            *item = self.item(place, entry, || ammunition.push(place - first));
        }
        // Which models of an actor with ammunition are shown depends on its phase.
        for (at, &place) in ammunition.iter().enumerate() {
            if let Some(&coming) = ammunition.get(at + LOOK_AHEAD) {
                span.prefetch_content(span.kept_look(items[coming as usize].source));
            }
            let item = &mut items[place as usize];
            let look = span.view(item.source, time, Side::After);
            let (mut visibility, layers, time) = (Visibility::default(), look.layers(), look.own_time(time));
            for (place, model) in look.models().iter().enumerate() {
                item.draws -= u16::from(!visibility.shows(t, layers, place, model, time));
            }
        }
    }

    /// Calls `hides_models` if the item counts draws that may not be shown.
    #[inline(always)]
    fn item(&self, place: u32, entry: &Visible, hides_models: impl FnOnce()) -> Item {
        let &Self { span, time, kinds, held, .. } = self;
        let tier = self.tiers.get(usize::from(entry.tier)).filter(|_| entry.world.is_finite());
        let (tier, number) = match (tier, span.find_look(entry.actor, time, Side::After)) {
            (Some(tier), Ok(Some(number))) => (tier, number),
            (Some(_), Ok(None)) => return Item { sequel: Sequel::Drop, ..Item::default() },
            _ => return Item { visible: place, sequel: Sequel::Refuse, ..Item::default() },
        };
        let look = span.view(number, time, Side::After);
        let (size, draws) = (look.lines[self.precision as usize], look.models.len() as u16);
        let mut item = Item { visible: place, source: number, size, draws, ..Item::default() };
        let is_uncorrected = || !entry.is_hooked && span.corrections.of(entry.actor.index).is_empty();
        if tier.rate > 0 && is_uncorrected() {
            match self.layouts.find(entry.actor, look, (look.own_time(time), self.table_frame), tier.rate) {
                Some(layout) if layout.pieces.len() > 0 => return item.snapped(look, layout.pieces, entry.tier, kinds),
                Some(_) => {}
                None => item.sequel = Sequel::LayOut,
            }
        }
        let mut treatment = Treatment::Pose;
        if tier.interval > 1 {
            if Held::share_of(entry.actor, tier.interval) == self.due[usize::from(entry.tier)] {
                treatment = Treatment::PoseAndKeep;
            } else if let Some((kept, earlier)) = held.find(entry.actor, entry.tier, tier.interval) {
                (treatment, item.source, item.size, item.draws) =
                    (Treatment::Repeat, kept.first, earlier as u32, kept.draws);
            }
        }
        if tier.rate == 0 && tier.interval == 1 && !tier.finished {
            match self.stills.find(entry.actor, look, time) {
                Rest::Still(first, draws) if is_uncorrected() => (item.still, item.draws) = (first, draws),
                Rest::Unknown => item.sequel = Sequel::Examine,
                Rest::Still(..) | Rest::Moving => {}
            }
        }
        if look.hides_models && treatment.poses() && item.still == NONE {
            hides_models();
        }
        Item { class: class_of(entry.tier, treatment, look, kinds), ..item }
    }
}

impl Span {
    /// How many kinds of actor a frame tells apart.
    pub(super) fn kind_count(&self) -> usize {
        self.kinds.len().clamp(1, MAX_KINDS)
    }

    /// Fills `frame.items`, in order of class and otherwise in the caller's order.
    pub(super) fn list_items(&self, time: i64, visible: &[Visible], kinds: usize, frame: &mut Frame) -> Result<()> {
        let Frame { items, tiers, held, table, layouts, stills, precision, threads, scratch, .. } = frame;
        let mut due = [0; MAX_TIERS];
        due.iter_mut().zip(&*tiers).for_each(|(due, tier)| *due = held.due_share(tier.interval));
        let (precision, table_frame) = (*precision, table.frame);
        let lister = Lister { span: self, time, kinds, tiers, precision, held, due, layouts, stills, table_frame };
        items.resize(visible.len(), Item::default());
        let jobs = visible.chunks(LISTED_AT_ONCE).zip(items.chunks_mut(LISTED_AT_ONCE)).enumerate();
        threads.spread(jobs, scratch, |(job, (visible, items)), scratch: &mut Scratch| {
            lister.list((job * LISTED_AT_ONCE) as u32, visible, items, &mut scratch.places);
        });
        self.follow_up(time, visible, kinds, frame)?;
        let Frame { items, unsorted, places, tiers, held, .. } = frame;
        if held.has_kept_any() {
            let fresh = items.iter().filter(|item| matches!(item.treatment(kinds), Treatment::Pose | Treatment::Snap));
            fresh.for_each(|item| held.outdate(visible[item.visible as usize].actor));
        }
        if !items.is_sorted_by_key(|item| item.class) {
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

    /// Carries out each item's [`Sequel`].
    fn follow_up(&self, time: i64, visible: &[Visible], kinds: usize, frame: &mut Frame) -> Result<()> {
        let Frame {
            items, places, tiers, held, table, layouts, stills, scratch, half_range, backend, precision, ..
        } = frame;
        let (mut drops_any, mut examines_any) = (false, false);
        places.clear();
        for item in items.iter().filter(|item| item.sequel != Sequel::Nothing) {
            match item.sequel {
                Sequel::Refuse => {
                    let entry = &visible[item.visible as usize];
                    let is_sound = entry.world.is_finite() && usize::from(entry.tier) < tiers.len();
                    return Err(if is_sound { entry.actor.stale() } else { refusal(entry, tiers.len()) });
                }
                Sequel::LayOut => places.push(item.visible),
                Sequel::Examine => examines_any = true,
                Sequel::Drop | Sequel::Nothing => drops_any = true,
            }
        }
        let unknown =
            items[..if examines_any { items.len() } else { 0 }].iter().filter(|item| item.sequel == Sequel::Examine);
        let unknown = unknown.map(|item| (visible[item.visible as usize].actor, item.source));
        stills.examine((self, time), unknown, items.len(), (*backend, &mut scratch[0].gathered.posing));
        // Layouts that are made together lie together, and a job reads them kind by kind.
        places.sort_unstable_by_key(|&place| (items[place as usize].class, place));
        let doubtful = if *precision == Precision::Half { &half_range.doubtful[..] } else { &[] };
        for (at, &place) in places.iter().enumerate() {
            let coming = |ahead: usize| places.get(at + ahead).map(|&coming| visible[coming as usize].actor.index);
            coming(2 * LOOK_AHEAD).into_iter().for_each(|actor| self.prefetch_look(actor));
            coming(LOOK_AHEAD).into_iter().for_each(|actor| self.prefetch_content(self.kept_look(actor)));
            let (item, Visible { actor, tier, .. }) = (&mut items[place as usize], visible[place as usize]);
            let Some(number) = self.find_look(actor, time, Side::After)? else { continue };
            let look = self.view(number, time, Side::After);
            let with = Resources { table, held, backend: *backend, precision: *precision, doubtful };
            // An actor that is listed twice may just have got one.
            let (rate, when) = (tiers[usize::from(tier)].rate, (look.own_time(time), with.table.frame));
            let known = layouts.find(actor, look, when, rate).map(|layout| layout.pieces);
            let pieces = known.unwrap_or_else(|| layouts.make(self, (actor, look), time, rate, with));
            if pieces.len() > 0 {
                *item = Item { source: number, ..*item }.snapped(look, pieces, tier, kinds);
            }
        }
        if drops_any {
            items.retain(|item| item.sequel != Sequel::Drop);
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
