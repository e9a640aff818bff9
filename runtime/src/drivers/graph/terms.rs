//! A pose while it is being put together: a list of terms, which become an actor's layers.

use crate::Stage;
use crate::core::clock::{Clock, Fade};
use crate::core::layer::{Layer, Timing};
use crate::drivers::Turn;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::graphs::Node;

/// What a term does. Neighbours of one role make one sum, unless the later one opens another.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Role(u8);

impl Role {
    /// The first such sum is the base, and later ones cover it.
    pub const POSE: Self = Self(0);
    /// An additive clip.
    pub const ADDED: Self = Self(1);
    /// What the next difference subtracts. Only the ratios of these weights count.
    pub const REFERENCE: Self = Self(2);
    pub const DIFFERENCE: Self = Self(3);
    /// No clip, but a rig node, which is weighed with the pose that it corrects.
    pub const CORRECTION: Self = Self(4);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Term {
    pub clock: Clock,
    /// A correction's is its node.
    pub clip: u32,
    /// At the step's start and end.
    pub weights: [f32; 2],
    /// Its shares of the travel, the height and the turn of root motion, at the step's start and end.
    pub motion: [[f32; 3]; 2],
    /// If it opens a sum that covers the pose so far: on each joint, that sum's weights come to this times `cover_mask`.
    pub cover: [f32; 2],
    pub cover_mask: u32,
    pub mask: u32,
    /// If it is frozen, the machine that it belongs to.
    pub machine: u16,
    pub role: Role,
    pub opens: u8,
}

impl Term {
    #[inline]
    pub fn new(node: &Node, clip: u32, clock: Clock) -> Self {
        let role = if node.is(Node::ADDITIVE) { Role::ADDED } else { Role::POSE };
        Self { clock, clip, weights: [1.0; 2], motion: [[1.0; 3]; 2], role, ..Self::zeroed() }
    }

    #[inline]
    pub fn unmoving(self) -> Self {
        Self { motion: [[0.0; 3]; 2], ..self }
    }

    #[inline]
    pub fn moves(&self) -> bool {
        self.motion != [[0.0; 3]; 2]
    }

    #[inline]
    pub fn opens(&self) -> bool {
        self.opens != 0
    }

    /// Whether it takes more than the base's sum.
    #[inline]
    pub fn is_staged(&self) -> bool {
        self.opens() || self.role != Role::POSE && self.role != Role::CORRECTION
    }

    #[inline]
    pub fn scale(&mut self, [from, to]: [f32; 2]) {
        if self.role != Role::REFERENCE {
            self.weights = [self.weights[0] * from, self.weights[1] * to];
        }
    }

    #[inline]
    pub fn scale_motion(&mut self, factors: [f32; 2]) {
        self.motion = [0, 1].map(|end| self.motion[end].map(|share| share * factors[end]));
    }

    /// Drops the lightest of too many, among terms of which none covers another. A reference has no weight of its own,
    /// so it does not count, and goes with the last of its differences.
    pub fn thin_out(terms: &mut Vec<Self>, most: usize) {
        loop {
            let weighed = (0..terms.len()).filter(|&place| terms[place].role != Role::REFERENCE);
            let lightest = weighed.clone().min_by_key(|&place| terms[place].weights[1].to_bits());
            let Some(place) = lightest.filter(|_| weighed.count() > most) else { break };
            let dropped = terms.remove(place);
            if let Some(next) = terms[place..].iter_mut().find(|next| next.role != Role::CORRECTION) {
                next.opens |= if next.role == dropped.role { dropped.opens } else { 0 };
            }
        }
        let mut is_used = false;
        for place in (0..terms.len()).rev() {
            let term = terms[place];
            if term.role == Role::REFERENCE && !is_used {
                terms.remove(place);
            }
            is_used = match term.role {
                Role::DIFFERENCE => true,
                Role::REFERENCE => is_used && !term.opens(),
                Role::CORRECTION => is_used,
                _ => false,
            };
        }
    }

    /// Appends the terms to the step's draft as layers. Tells whether any is a correction.
    #[inline]
    pub fn draft(terms: &[Self], turn: &mut Turn) -> bool {
        let (mut stage, mut role, mut levels, mut corrects) = (Stage::BASE, Role::POSE, 0u8, false);
        for term in terms {
            if term.role == Role::CORRECTION {
                corrects = true;
                continue;
            }
            if term.opens() || term.role != role {
                // The last level is the overlays'.
                levels = levels.saturating_add((term.role != Role::DIFFERENCE || role != Role::REFERENCE).into());
                role = term.role;
                stage = match role {
                    Role::POSE => Stage::over(levels - 1),
                    Role::ADDED => Stage::additive_sum(levels - 1),
                    Role::REFERENCE => Stage::reference(levels - 1),
                    _ => Stage::difference(levels - 1),
                };
            }
            // Rounding can leave a weight a little below 0, which no layer may have.
            let ([from, to], [earlier, shares]) = (term.weights.map(|weight| weight.max(0.0)), term.motion);
            let layer = |fade, share| Layer {
                stage,
                ..Layer::stepped(term.clip, term.clock, fade, share).with_mask(term.mask)
            };
            let whole = if is_whole(shares) { shares[0] } else { 0.0 };
            if from > 0.0 || to > 0.0 || whole != 0.0 {
                let fade = if from == to { Fade::level(to) } else { Fade::across(turn.now, turn.until, from, to) };
                turn.draft.push(layer(fade, whole));
            }
            if !is_whole(shares) {
                turn.draft
                    .extend(parts(shares).map(|(share, timing)| Layer { timing, ..layer(Fade::level(0.0), share) }));
            }
            if earlier != shares && turn.now < turn.until && turn.t.clips[term.clip as usize].root_track != 0 {
                let waning = |(share, part)| Layer::waning(term.clip, term.clock, [turn.now, turn.until], share, part);
                let changes = parts(std::array::from_fn(|part| earlier[part] - shares[part]));
                turn.draft.extend(changes.map(|change| Layer { stage, ..waning(change) }));
            }
        }
        corrects
    }
}

/// Whether the travel, the height and the turn have the same share.
#[inline]
fn is_whole([travel, height, turn]: [f32; 3]) -> bool {
    travel == height && travel == turn
}

/// The fewest shares that make up these, each with the timing that says what it is a share of.
fn parts(shares @ [travel, height, turn]: [f32; 3]) -> impl Iterator<Item = (f32, Timing)> {
    let parts = match is_whole(shares) {
        true => [(travel, Timing::STEPPED), (0.0, Timing::STEPPED), (0.0, Timing::STEPPED)],
        false => [(travel, Timing::TRAVEL_ONLY), (height, Timing::HEIGHT_ONLY), (turn, Timing::TURN_ONLY)],
    };
    parts.into_iter().filter(|&(share, _)| share != 0.0)
}
