//! Puts poses together. Each is a run of terms at the end of one list.
//!
//! Blends only scale weights, so nested ones make one sum. A masked or additive layer adds a stage. Stages cannot nest, so
//! where two layered poses meet, one keeps its stages and the other is flattened: a weight `w (1 − L × mask)` is the two
//! terms `w (1 − L)` and `w L × (1 − mask)`, and what it adds is added last.

use super::masks::MaskCache;
use super::terms::{Role, Term};
use crate::core::state::state;
use crate::drivers::Turn;
use throng_formats::bank::graphs::{Input, Node};

/// Each mask that is flattened doubles the terms below it. Past so many, masks are left out of that.
const MAX_SPLIT: usize = 512;

/// One pose of a blend.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// At the step's start and end.
    pub weights: [f32; 2],
    /// The same for its share of root motion.
    pub motion: [f32; 2],
    /// One past its last term.
    end: u32,
}

impl Part {
    pub const WHOLE: Self = Self { weights: [1.0; 2], motion: [1.0; 2], end: 0 };

    /// For a pose whose weight reaches its end after a fraction of the step.
    #[inline]
    pub fn new(weights: [f32; 2], fraction: f32) -> Self {
        Self { weights, motion: even_ramp(weights, fraction), end: 0 }
    }
}

/// The pose changes evenly across a whole step, but the actor must go no further than its fade takes it. This gives the
/// ends of the even change that has the same mean as one which is over after a fraction of the step.
#[inline]
pub(super) fn even_ramp([from, to]: [f32; 2], fraction: f32) -> [f32; 2] {
    [if fraction < 1.0 { to + (from - to) * fraction } else { from }, to]
}

/// A blend that has been begun.
#[derive(Clone, Copy)]
pub(super) struct Mix {
    /// Its first term.
    pub start: usize,
    first_part: usize,
}

#[derive(Default)]
pub(super) struct Mixer {
    pub terms: Vec<Term>,
    /// Room for whoever needs it, between two calls.
    pub spare: Vec<Term>,
    /// A stack for weighted blends.
    pub weights: Vec<f32>,
    parts: Vec<Part>,
    flat: Vec<Term>,
    pub masks: MaskCache,
}

state!(Mixer: terms, spare, weights, parts, flat, masks);

/// Leaves to the terms from `start` on what a cover does not take.
fn uncover(terms: &mut Vec<Term>, start: usize, cover: [f32; 2], mask: u32, masks: &mut MaskCache, turn: &mut Turn) {
    for place in (start..terms.len()).rev() {
        let term = terms[place];
        if term.role == Role::REFERENCE || term.role == Role::CORRECTION || term.weights == [0.0; 2] {
            continue;
        }
        terms[place].scale(cover.map(|cover| 1.0 - cover));
        if mask != 0 && terms.len() < MAX_SPLIT {
            let mut outside = Term { mask: masks.without(term.mask, mask, turn), opens: 0, ..term.unmoving() };
            outside.scale(cover);
            terms.insert(place + 1, outside);
        }
    }
}

/// Appends a pose to `flat` with none of its sums covering another.
fn flatten(pose: &[Term], flat: &mut Vec<Term>, masks: &mut MaskCache, turn: &mut Turn) {
    let start = flat.len();
    for term in pose {
        let covers = term.role == Role::POSE && term.opens();
        if covers {
            uncover(flat, start, term.cover, term.cover_mask, masks, turn);
        }
        flat.push(if covers { Term { opens: 0, ..*term } } else { *term });
    }
}

impl Mixer {
    #[inline]
    pub fn begin(&self) -> Mix {
        Mix { start: self.terms.len(), first_part: self.parts.len() }
    }

    /// Makes a part of the terms since the last.
    #[inline]
    pub fn add(&mut self, part: Part) {
        self.parts.push(Part { end: self.terms.len() as u32, ..part });
    }

    #[inline]
    pub fn parts_of(&mut self, mix: Mix) -> &mut [Part] {
        &mut self.parts[mix.first_part..]
    }

    /// Ends a blend of one part.
    #[inline]
    pub fn keep(&mut self, mix: Mix) {
        self.parts.truncate(mix.first_part);
    }

    /// Empties a blend, which can then take other parts.
    pub fn cancel(&mut self, mix: Mix) {
        self.keep(mix);
        self.terms.truncate(mix.start);
    }

    /// Makes one pose of the parts, whose weights sum to 1.
    #[inline]
    pub fn finish(&mut self, mix: Mix, node: &Node, turn: &mut Turn) {
        if !node.is(Node::ADDITIVE) && self.terms[mix.start..].iter().any(Term::is_staged) {
            return self.finish_staged(mix, turn);
        }
        let mut start = mix.start;
        for part in &self.parts[mix.first_part..] {
            for term in &mut self.terms[std::mem::replace(&mut start, part.end as usize)..part.end as usize] {
                term.scale(part.weights);
                term.scale_motion(part.motion);
            }
        }
        self.keep(mix);
    }

    /// The first layered part that shows stays as it is, and the others cover it together.
    fn finish_staged(&mut self, mix: Mix, turn: &mut Turn) {
        let Self { terms, spare, parts, flat, masks, .. } = self;
        spare.clear();
        spare.extend(terms.drain(mix.start..));
        flat.clear();
        let (mut start, mut cover) = (0, None);
        for part in parts.drain(mix.first_part..) {
            let end = part.end as usize - mix.start;
            let pose = &mut spare[std::mem::replace(&mut start, end)..end];
            pose.iter_mut().for_each(|term| term.scale_motion(part.motion));
            if cover.is_none() && part.weights != [0.0; 2] && pose.iter().any(Term::is_staged) {
                pose.iter_mut().filter(|term| term.role == Role::CORRECTION).for_each(|term| term.scale(part.weights));
                terms.extend_from_slice(pose);
                cover = Some(part.weights.map(|weight| 1.0 - weight));
            } else if part.weights != [0.0; 2] {
                let first = flat.len();
                flatten(pose, flat, masks, turn);
                flat[first..].iter_mut().for_each(|term| term.scale(part.weights));
            } else {
                let moving = pose.iter().filter(|term| term.moves());
                flat.extend(moving.map(|term| Term { weights: [0.0; 2], role: Role::POSE, opens: 0, ..*term }));
            }
        }
        self.append_flat(cover.map(|cover| (cover, 0)));
    }

    /// Appends the sum of `flat`, which may be a cover with a mask, and then what it adds.
    fn append_flat(&mut self, cover: Option<([f32; 2], u32)>) {
        let sum = append_sum_first(&mut self.terms, &self.flat);
        if let Some((term, (cover, cover_mask))) = sum.first_mut().zip(cover) {
            *term = Term { opens: 1, cover, cover_mask, ..*term };
        }
    }

    /// Cuts the pose in `spare` down to so many terms. It is flattened first, since only then do its weights tell how
    /// much each term shows.
    pub fn thin_out_spare(&mut self, most: usize, turn: &mut Turn) {
        let Self { spare, flat, masks, .. } = self;
        if spare.len() > most {
            flat.clear();
            flatten(spare, flat, masks, turn);
            spare.clear();
            append_sum_first(spare, flat);
            Term::thin_out(spare, most);
        }
    }

    /// Lays the pose from `split` on over that from `start` on. `share` is the layer's of root motion.
    #[inline]
    pub fn lay(
        &mut self,
        [start, split]: [usize; 2],
        layer: &Input,
        weights: [f32; 2],
        share: [f32; 2],
        node: &Node,
        turn: &mut Turn,
    ) {
        let (mask, adds) = (self.masks.get(layer.mask, turn), layer.position[0] != 0.0);
        if mask == 0 && !adds {
            let mix = Mix { start, first_part: self.parts.len() };
            self.parts.push(Part {
                weights: weights.map(|weight| 1.0 - weight),
                motion: share.map(|share| 1.0 - share),
                end: split as u32,
            });
            self.add(Part { weights, motion: share, end: 0 });
            return self.finish(mix, node, turn);
        }
        let Self { terms, flat, masks, .. } = self;
        if !adds
            && terms[split..].iter().any(|term| term.opens() || term.role != Role::POSE)
            && !node.is(Node::ADDITIVE)
        {
            flat.clear();
            flatten(&terms[split..], flat, masks, turn);
            terms.truncate(split);
            self.append_flat(None);
        }
        let Self { terms, flat, masks, .. } = self;
        for term in terms[split..].iter_mut().filter(|term| term.role != Role::REFERENCE) {
            term.scale(weights);
            term.scale_motion(share);
            term.mask = masks.both(term.mask, mask, turn);
        }
        if !adds && share != [0.0; 2] {
            terms[start..split].iter_mut().for_each(|term| term.scale_motion(share.map(|share| 1.0 - share)));
        }
        if !adds && node.is(Node::ADDITIVE) {
            flat.clear();
            flat.extend(terms.drain(split..));
            uncover(terms, start, weights, mask, masks, turn);
            terms.extend_from_slice(flat);
        } else if let Some(first) = terms[split..].iter_mut().find(|term| term.role != Role::CORRECTION) {
            *first = Term { opens: 1, cover: weights, cover_mask: mask, ..*first };
        }
    }

    /// Makes the pose from `start` on its difference from that from `split` on. What the reference adds is left out.
    pub fn subtract(&mut self, [start, split]: [usize; 2], turn: &mut Turn) {
        let Self { terms, flat, masks, .. } = self;
        flat.clear();
        flatten(&terms[split..], flat, masks, turn);
        flat.retain(|term| term.role == Role::POSE);
        let references = flat.len();
        flatten(&terms[start..split], flat, masks, turn);
        terms.truncate(start);
        let (reference, pose) = flat.split_at(references);
        let subtracted = |(place, term): (usize, &Term)| Term {
            role: Role::REFERENCE,
            opens: (place == 0).into(),
            ..term.unmoving()
        };
        terms.extend(reference.iter().enumerate().map(subtracted));
        terms.extend(
            pose.iter().filter(|term| term.role == Role::POSE).map(|term| Term { role: Role::DIFFERENCE, ..*term }),
        );
        terms.extend(pose.iter().filter(|term| term.role != Role::POSE));
    }
}

/// Appends the terms of a flattened pose's sum, which it returns, and then the rest.
#[inline]
fn append_sum_first<'a>(terms: &'a mut Vec<Term>, flat: &[Term]) -> &'a mut [Term] {
    let start = terms.len();
    terms.extend(flat.iter().filter(|term| term.role == Role::POSE));
    let end = terms.len();
    terms.extend(flat.iter().filter(|term| term.role != Role::POSE));
    &mut terms[start..end]
}
