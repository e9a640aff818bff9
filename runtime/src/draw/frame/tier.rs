//! Levels of detail, and the budget that chooses among them.

use super::{Frame, Visible};
use crate::Precision;
use crate::span::Side;
use crate::{Error, Result, Span};

/// The most tiers that a frame can have.
pub(super) const MAX_TIERS: usize = 8;
/// The most frames for which a pose can be kept.
pub(super) const MAX_INTERVAL: u8 = 16;

/// A level of detail: how a [`Frame`] may save work on the actors that are put in it. The ways can be combined.
///
/// Tiers change only palettes and draw records, never an event, a query or the lockstep hash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tier {
    pub(super) smallest_joint: f32,
    pub(super) finished: bool,
    pub(super) interval: u8,
    /// Steps a second in the pose table, or 0 for exact phases.
    pub(super) rate: u16,
    pub(super) below_pixels: f32,
    cost: Option<f32>,
}

impl Tier {
    /// Every joint of every layer, in every frame.
    pub const FULL: Self =
        Self { smallest_joint: 0.0, finished: false, interval: 1, rate: 0, below_pixels: 0.0, cost: None };

    /// Leaves at rest the joints that, with all that hangs from them, reach less than this fraction of the rig's size:
    /// fingers at about 0.1. Their matrices are still written. A joint that a prop sits on, or that is corrected, is never dropped.
    #[must_use]
    pub const fn without_joints_below(self, fraction: f32) -> Self {
        Self { smallest_joint: fraction, ..self }
    }

    /// Takes a model that plays a single clip from the finished palettes in the bank, within the bound that those were
    /// baked to. A blend, a corrected pose, or a clip that has none, is posed as usual.
    #[must_use]
    pub const fn finished(self) -> Self {
        Self { finished: true, ..self }
    }

    /// Poses each actor only in one of so many frames, from 1 to 16, and a like share of them in each. In between it
    /// keeps its palettes and props, and follows its world transform.
    ///
    /// Its palettes then stay where they are, so every frame must be given the same buffer, with its content kept.
    /// [`Frame::written`] tells which parts are new.
    #[must_use]
    pub const fn every(self, frames: u8) -> Self {
        Self { interval: frames, ..self }
    }

    /// Takes poses from a table that all actors share, which has at least so many for each second that a clip is played.
    /// Each model shows the nearest, so at 60 it is at most 1/120 s early or late, in its actor's own time. 0 turns this off.
    ///
    /// It serves an actor while each of its models plays one clip. In a fade or a blend, or with an overlay, an aim, a
    /// correction or a prop's offset, the actor is posed as the rest of the tier says.
    ///
    /// The table is in the buffer, so as for [`every`](Self::every), each frame must be given the same one.
    #[must_use]
    pub const fn snapped(self, poses_a_second: u16) -> Self {
        Self { rate: poses_a_second, ..self }
    }

    /// Has [`Span::draw`] put actors in it that are smaller than this in every camera, by the diagonal of their box. Of
    /// several such tiers they get the last.
    #[must_use]
    pub const fn below_pixels(self, pixels: f32) -> Self {
        Self { below_pixels: pixels, ..self }
    }

    /// Tells [`Span::choose_tiers`] what an actor costs in this tier, as a fraction of its cost at full detail, in place
    /// of the estimate.
    #[must_use]
    pub const fn costing(self, fraction: f32) -> Self {
        Self { cost: Some(fraction), ..self }
    }

    /// What was given to [`costing`](Self::costing), or else an estimate from measurements on a humanoid rig. For
    /// finished palettes it supposes that actors play one clip at a time.
    pub fn cost(&self) -> f32 {
        /// Listing an actor and writing its draw record, which no tier saves.
        const FIXED: f32 = 0.1;
        let posing = match self {
            Self { finished: true, .. } => 0.6,
            Self { smallest_joint, .. } => 1.0 - smallest_joint.min(0.1),
        };
        /// Following a layout; and the share of an army that is in a fade, and so is posed all the same.
        const SNAPPED: [f32; 2] = [0.3, 0.15];
        let posed = FIXED + (1.0 - FIXED) * posing / f32::from(self.interval);
        self.cost.unwrap_or(if self.rate > 0 { SNAPPED[0] + SNAPPED[1] * posed } else { posed })
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(1..=MAX_INTERVAL).contains(&self.interval) {
            return Err(Error::argument(format_args!(
                "a tier's interval is {}; it must be from 1 to {MAX_INTERVAL}",
                self.interval
            )));
        }
        if !(0.0..=1.0).contains(&self.smallest_joint) || !(1e-6..=1e6).contains(&self.cost()) {
            return Err(Error::argument(
                "a tier's smallest joint must be a fraction from 0 to 1, and its cost above 0",
            ));
        }
        if self.below_pixels.is_nan() || self.below_pixels < 0.0 {
            return Err(Error::argument("a tier's size in pixels must be 0 or more"));
        }
        Ok(())
    }
}

/// Significance is compared by its logarithm, for which a float's top bits serve: 32 steps to a doubling.
const LOG_SHIFT: u32 = 18;
const BINS: usize = 1 << (32 - LOG_SHIFT);

/// The steps from each tier up to the one before it.
struct Ladder {
    /// For each, what it adds to an actor's cost and how far it lowers the actor's claim.
    steps: [(f32, i32); MAX_TIERS],
    count: usize,
}

impl Ladder {
    /// The steps that an actor may take, from the cheapest tier up, each with its price and the strength of its claim.
    fn climb(&self, significance: f32, work: f32) -> impl Iterator<Item = (f64, usize)> {
        let claim = (significance.to_bits() >> LOG_SHIFT) as i32 + BINS as i32 / 4;
        self.steps[..self.count]
            .iter()
            .rev()
            .map(move |&(price, handicap)| (f64::from(price * work), (claim - handicap) as usize))
    }
}

impl Span {
    /// Puts each visible actor in one of the frame's tiers, so that the frame's work is at most `budget` and an actor's
    /// share of it is in proportion to its [`significance`](Visible::significance). Returns the work that was chosen,
    /// which is more than the budget only if all are in the last tier.
    ///
    /// Work counts the matrices of palettes and draw records, times each tier's [`cost`](Tier::cost). A budget of
    /// infinity therefore returns the work at full detail. It takes time in proportion to the actors, and does not sort.
    ///
    /// # Errors
    /// If the budget or a significance is negative or NaN, an id is stale, or a tier costs more than the one before it.
    pub fn choose_tiers(&self, visible: &mut [Visible], budget: f64, frame: &mut Frame) -> Result<f64> {
        let (tiers, prices) = (&frame.tiers, &mut frame.prices);
        if budget.is_nan() || budget < 0.0 || !tiers.is_sorted_by(|fine, coarse| fine.cost() >= coarse.cost()) {
            return Err(Error::argument("the budget must be 0 or more, and the tiers in order of falling cost"));
        }
        let mut ladder = Ladder { steps: [(0.0, 0); MAX_TIERS], count: tiers.len() - 1 };
        for (step, pair) in ladder.steps.iter_mut().zip(tiers.windows(2)) {
            let handicap = (pair[0].cost().to_bits() as i32 - 1f32.to_bits() as i32) >> LOG_SHIFT;
            *step = (pair[0].cost() - pair[1].cost(), handicap);
        }
        let work_of = |entry: &Visible| {
            let look = self.find_view(entry.actor, self.end, Side::After)?;
            Ok(look.map_or(0.0, |look| {
                look.lines[Precision::Single as usize] as f32 * 16.0 / 12.0 + look.models.len() as f32
            }))
        };

        // What all the steps with each strength of claim would cost.
        let (mut least, cheapest) = (0.0, tiers[ladder.count].cost());
        prices.clear();
        prices.resize(BINS, 0.0);
        for entry in visible.iter() {
            if entry.significance.is_nan() || entry.significance < 0.0 {
                return Err(Error::argument(format_args!(
                    "the significance of {} is {}",
                    entry.actor, entry.significance
                )));
            }
            let work = work_of(entry)?;
            least += f64::from(cheapest * work);
            ladder.climb(entry.significance.abs(), work).for_each(|(price, claim)| prices[claim] += price);
        }
        // Claims above `cut` are all met, and those on it while anything is left.
        let (mut spent, mut cut) = (least, BINS - 1);
        while cut > 0 && spent + prices[cut] <= budget {
            spent += prices[cut];
            cut -= 1;
        }
        for entry in visible {
            let met = ladder.climb(entry.significance.abs(), work_of(entry)?).take_while(|&(price, claim)| {
                let affordable = claim == cut && spent + price <= budget;
                spent += if affordable { price } else { 0.0 };
                claim > cut || affordable
            });
            entry.tier = (ladder.count - met.count()) as u8;
        }
        Ok(spent)
    }
}
