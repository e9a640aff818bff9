//! What is worked out from a bank because a change of state needs it again and again. None of it changes a result.

use crate::core::memo::{Memo, Shelf};
use throng_formats::bank::{Model, Tables, choice_bits};

/// About how many others a clip is blended with.
const PAIRS_FOR_A_CLIP: usize = 16;
/// About how many lists of candidates a model with animations has, in all its states.
const LISTS_FOR_A_MODEL: usize = 16;
/// The variants of a larger group are not looked at, since a damaged bank may give every model all that it has.
const LARGEST_GROUP: usize = 128;

/// A set of names that may seem to hold more than it does, and never less.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct NameFilter([u64; 2]);

impl NameFilter {
    const ALL: Self = Self([u64::MAX; 2]);

    #[inline]
    pub fn add(&mut self, name: u32) {
        self.0[name as usize / 64 % 2] |= 1 << (name % 64);
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    /// Whether the two may have a name in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0[0] & other.0[0] | self.0[1] & other.0[1] != 0
    }
}

/// What one of the bank's models has to choose among.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choices {
    /// Those of the variants in its groups of more than one.
    pub names: NameFilter,
    /// The bits of its choices on which its animations may depend.
    pub for_animations: u64,
}

impl Choices {
    /// Also tells whether the model may have animations.
    fn of(t: &Tables, model: &Model) -> (Self, bool) {
        let (mut choices, mut shift, mut is_animated) = (Self::default(), 0, false);
        for &group in model.groups.of(t.groups) {
            let (variants, bits) = (group.of(t.variants), choice_bits(group));
            let is_large = variants.len() > LARGEST_GROUP;
            if is_large {
                choices.names = NameFilter::ALL;
            } else if bits > 0 {
                variants.iter().for_each(|variant| choices.names.add(variant.name));
            }
            if is_large || variants.iter().any(|variant| variant.animations.len > 0) {
                choices.for_animations |= (!(u64::MAX << bits)).unbounded_shl(shift);
                is_animated = true;
            }
            shift += bits;
        }
        (choices, is_animated)
    }
}

/// What decides the animations among which a model chooses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CandidatesKey {
    /// Only those [for its animations](Choices::for_animations), in two halves.
    pub choices: [u32; 2],
    pub definition: u32,
    pub state: u32,
    pub id: u32,
}

impl CandidatesKey {
    #[inline]
    pub fn hash(&self) -> u64 {
        let choices = bytemuck::cast::<_, u64>(self.choices).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (u64::from(self.definition) << 32 | u64::from(self.state ^ self.id << 16)) ^ choices
    }
}

/// What holds for a list of such animations.
#[derive(Clone, Copy, Default)]
pub(crate) struct CandidatesTraits {
    /// Whether the model has the state at all, under any id.
    pub has_state: bool,
    pub have_several_ids: bool,
    /// Whether any two look or sound different.
    pub differ: bool,
    /// The frequency that they all have, if it is one and the same.
    pub even_frequency: Option<u16>,
}

/// A short list of them. With its key it fills a cache line.
pub(crate) struct KnownCandidates {
    pub animations: [u32; 8],
    pub count: u8,
    pub traits: CandidatesTraits,
}

pub(crate) struct Memos {
    /// For two clips, where a blend of them may need flips.
    pub clip_pairs: Memo,
    /// For a mesh and a name, one more than its prop point of that name, or else 0.
    pub points: Memo,
    /// For each of the bank's models.
    pub choices: Box<[Choices]>,
    /// The name of each of the bank's variants, close together.
    pub variant_names: Box<[u32]>,
    pub candidates: Shelf<CandidatesKey, KnownCandidates>,
}

impl Memos {
    pub fn new(t: &Tables) -> Self {
        let mut animated = 0;
        let choices = t.models.iter().map(|model| {
            let (choices, is_animated) = Choices::of(t, model);
            animated += usize::from(is_animated);
            choices
        });
        Self {
            clip_pairs: Memo::new(PAIRS_FOR_A_CLIP * t.clips.len()),
            points: Memo::new(2 * t.props.len()),
            choices: choices.collect(),
            variant_names: t.variants.iter().map(|variant| variant.name).collect(),
            candidates: Shelf::new(LISTS_FOR_A_MODEL * animated),
        }
    }
}
