//! Which animation each model plays in a state.

use super::state::Unit;
use crate::Bank;
use crate::body::Purpose;
use crate::core::bank::{CandidatesKey, CandidatesTraits, KnownCandidates, Memos};
use crate::core::model::Model;
use crate::core::model::chosen_variants;
use throng_formats::bank::{NONE, Tables};

/// The animations among which one model chooses.
pub(super) struct Candidates<'a> {
    t: &'a Tables<'a>,
    memos: &'a Memos,
    list: &'a mut Vec<u32>,
    traits: CandidatesTraits,
}

impl<'a> Candidates<'a> {
    /// A model's animations for the state with the id, where `NONE` accepts any; failing those, all its idle ones.
    #[inline]
    pub fn find(bank: &'a Bank, list: &'a mut Vec<u32>, model: &Model, states: [u32; 2], id: u32) -> Self {
        let mut found = Self { t: bank.tables(), memos: &bank.memos, list, traits: CandidatesTraits::default() };
        found.find_again(model, states, id);
        found
    }

    /// As [`Self::find`], in the same memory.
    #[inline]
    pub fn find_again(&mut self, model: &Model, states: [u32; 2], id: u32) {
        self.look_up(model, states, NONE);
        // An id mostly leaves the list as it is, and then needs no place on the shelf.
        let CandidatesTraits { has_state, have_several_ids, .. } = self.traits;
        if id != NONE && has_state && (have_several_ids || id_of(self.t, self.list[0]) != id) {
            self.look_up(model, states, id);
        }
    }

    fn look_up(&mut self, model: &Model, states @ [state, _]: [u32; 2], id: u32) {
        self.list.clear();
        if !model.has(Model::ANIMATED) {
            self.traits = CandidatesTraits::default();
            return;
        }
        let key = key_of(self.memos, model, state, id);
        if let Some(known) = self.memos.candidates.find(key.hash(), &key) {
            self.list.extend_from_slice(&known.animations);
            self.list.truncate(known.count.into());
            self.traits = known.traits;
            return;
        }
        self.work_out(model, states, id);
        let mut known = KnownCandidates { animations: [NONE; _], count: self.list.len() as u8, traits: self.traits };
        if let Some(animations) = known.animations.get_mut(..self.list.len()) {
            animations.copy_from_slice(self.list);
            self.memos.candidates.put(key.hash(), key, known);
        }
    }

    #[inline(never)]
    fn work_out(&mut self, model: &Model, [state, idle]: [u32; 2], id: u32) {
        let t = self.t;
        self.merge(model, state);
        let has_state = !self.list.is_empty();
        if id != NONE {
            self.list.retain(|&index| id_of(t, index) == id);
        }
        if self.list.is_empty() {
            self.merge(model, idle);
        }
        let mut pairs = self.list.windows(2);
        let have_several_ids = pairs.clone().any(|pair| id_of(t, pair[0]) != id_of(t, pair[1]));
        let differ = pairs.any(|pair| !are_equivalent(t, pair[0], pair[1]));
        let even = self.frequencies().next().filter(|&first| self.frequencies().all(|other| other == first));
        let even_frequency = even.and_then(|frequency| frequency.try_into().ok());
        self.traits = CandidatesTraits { has_state, have_several_ids, differ, even_frequency };
    }

    fn frequencies(&self) -> impl Iterator<Item = u32> + Clone + use<'_, 'a> {
        self.list.iter().map(|&index| self.t.animations[index as usize].frequency)
    }

    pub fn have_several_ids(&self) -> bool {
        self.traits.have_several_ids
    }

    /// Whether the model may play something else in another cycle. If not, its wraps are nobody's concern.
    pub fn vary(&self, unit: &Unit, is_root: bool) -> bool {
        let is_random = unit.dice.0.is_some();
        is_random && ((self.traits.has_state || is_root) && unit.ids_vary || self.traits.differ)
    }

    /// Fills the empty list. A variant's animations displace earlier groups' of the same name as written, and the list is in order of that.
    fn merge(&mut self, model: &Model, state: u32) {
        let (t, all) = (self.t, self.t.animations);
        for variant in chosen_variants(t, model.definition, model.choices) {
            let mut displaced = NONE;
            for (index, new) in
                variant.animations.indices().zip(variant.animations.of(all)).filter(|(_, new)| new.state == state)
            {
                if std::mem::replace(&mut displaced, new.written) != new.written {
                    self.list.retain(|&old| all[old as usize].written != new.written);
                }
                let follows = |&old: &u32| {
                    let written = all[old as usize].written;
                    written == new.written || t.name(written) < t.name(new.written)
                };
                if new.clip != NONE {
                    self.list.insert(self.list.iter().rposition(follows).map_or(0, |place| place + 1), index);
                }
            }
        }
    }

    /// One of them by frequency, or `NONE` if there are none.
    #[inline]
    pub fn pick(&self, unit: &Unit, purpose: impl FnOnce() -> Purpose) -> u32 {
        match (&self.list[..], self.traits.even_frequency) {
            ([], _) => NONE,
            (&[only], _) => only,
            (list, Some(frequency)) => list[unit.dice.pick_evenly(purpose(), list.len(), frequency.into())],
            (list, None) => list[unit.dice.pick(purpose(), self.frequencies())],
        }
    }

    /// The one that plays just as `animation` does, which may itself be another variant's or have another id.
    pub fn equivalent_of(&self, animation: u32) -> Option<u32> {
        let listed = || self.list.iter().copied();
        listed()
            .find(|&other| other == animation)
            .or_else(|| listed().find(|&other| are_equivalent(self.t, other, animation)))
    }

    /// The same, or failing that one with its clip.
    pub fn nearest_to(&self, animation: u32) -> Option<u32> {
        let clip_of = |index: u32| self.t.animations.get(index as usize).map(|own| own.clip);
        let same_clip = || self.list.iter().copied().find(|&other| clip_of(other) == clip_of(animation));
        self.equivalent_of(animation).or_else(same_clip)
    }
}

/// For a model that has animations.
#[inline]
fn key_of(memos: &Memos, &Model { definition, choices, .. }: &Model, state: u32, id: u32) -> CandidatesKey {
    let choices = bytemuck::cast(choices & memos.choices[definition as usize].for_animations);
    CandidatesKey { choices, definition, state, id }
}

/// Asks for the lists that finding some models' candidates will read, so that the waits for them overlap.
#[inline]
pub(super) fn prefetch_candidates(bank: &Bank, models: &[Model], state: u32) {
    for model in models.iter().filter(|model| model.has(Model::ANIMATED)) {
        bank.memos.candidates.prefetch(key_of(&bank.memos, model, state, NONE).hash());
    }
}

/// The id of an animation. Either may be `NONE`.
pub(super) fn id_of(t: &Tables, animation: u32) -> u32 {
    t.animations.get(animation as usize).map_or(NONE, |animation| animation.id)
}

/// Whether two animations look and sound the same.
pub(super) fn are_equivalent(t: &Tables, a: u32, b: u32) -> bool {
    let essence = |index: u32| {
        t.animations.get(index as usize).map(|animation| (animation.clip, animation.speed, animation.markers))
    };
    essence(a) == essence(b)
}

/// The model whose dice a model uses. A prop on its parent's rig draws as its parent does, so that a cape with its
/// wearer's animations picks the same one and can share the pose.
pub(super) fn drawer(t: &Tables, models: &[Model], mut place: u16) -> u16 {
    let rig = models[usize::from(place)].rig(t);
    while let Some(parent) = models.get(usize::from(models[usize::from(place)].parent))
        && parent.rig(t) == rig
    {
        place = models[usize::from(place)].parent;
    }
    place
}
