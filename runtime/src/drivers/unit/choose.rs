//! Which animation each model plays in a state.

use super::state::Unit;
use crate::body::Purpose;
use crate::core::model::Model;
use crate::core::model::chosen_variants;
use throng_formats::bank::{NONE, Tables};

/// The animations among which one model chooses.
pub(super) struct Candidates<'a> {
    t: &'a Tables<'a>,
    list: &'a mut Vec<u32>,
    /// Whether the model has the state at all, under any id.
    has_state: bool,
}

impl<'a> Candidates<'a> {
    /// A model's animations for the state with the id, where `NONE` accepts any; failing those, all its idle ones.
    pub fn find(t: &'a Tables, list: &'a mut Vec<u32>, model: &Model, [state, idle]: [u32; 2], id: u32) -> Self {
        let mut found = Self { t, list, has_state: false };
        found.merge(model, state);
        found.has_state = !found.list.is_empty();
        if id != NONE {
            found.list.retain(|&index| t.animations[index as usize].id == id);
        }
        if found.list.is_empty() {
            found.merge(model, idle);
        }
        found
    }

    /// As [`Self::find`], in the same memory.
    pub fn find_again(&mut self, model: &Model, states: [u32; 2], id: u32) {
        self.has_state = Candidates::find(self.t, self.list, model, states, id).has_state;
    }

    pub fn have_several_ids(&self) -> bool {
        self.list
            .windows(2)
            .any(|pair| self.t.animations[pair[0] as usize].id != self.t.animations[pair[1] as usize].id)
    }

    /// Whether the model may play something else in another cycle. If not, its wraps are nobody's concern.
    pub fn vary(&self, unit: &Unit, is_root: bool) -> bool {
        let is_random = unit.dice.0.is_some();
        is_random
            && ((self.has_state || is_root) && unit.ids_vary
                || self.list.windows(2).any(|pair| !are_equivalent(self.t, pair[0], pair[1])))
    }

    /// A variant's animations displace earlier groups' of the same name as written, and the list is in order of that.
    fn merge(&mut self, model: &Model, state: u32) {
        self.list.clear();
        if !model.has(Model::ANIMATED) {
            return;
        }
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
    pub fn pick(&self, unit: &Unit, purpose: Purpose) -> u32 {
        match self.list[..] {
            [] => NONE,
            [only] => only,
            _ => {
                self.list[unit
                    .dice
                    .pick(purpose, self.list.iter().map(|&index| self.t.animations[index as usize].frequency))]
            }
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
