//! Which meshes a variant's prop or animation can meet, so that each misfit is reported and no impossible one is.

use std::collections::{BTreeSet, HashSet};
use throng_formats::bank::{MISSING, NONE};
use throng_formats::source::zero_ad::{Actor, Variant};

/// A variant's group, and its place there.
pub(super) type Place = (usize, usize);

/// The meshes of one actor.
pub(super) struct Pairing<'a> {
    actor: &'a Actor,
    /// The variants that name a mesh that was read, in order, with its place in the bank.
    meshes: Vec<(Place, u32)>,
    /// The names of each group's variants.
    names: Vec<HashSet<&'a str>>,
    /// In lower case.
    states: HashSet<String>,
    /// The last group in which every variant names a mesh, so that no earlier group's is ever shown.
    first_shown: usize,
}

impl<'a> Pairing<'a> {
    /// `meshes` has an entry for each variant of each group.
    pub(super) fn new(actor: &'a Actor, meshes: &[Vec<u32>]) -> Self {
        let all = meshes.iter().enumerate().flat_map(|(group, own)| (0..).map(move |at| (group, at)).zip(own.clone()));
        let animations = actor.variants().flat_map(|variant| &variant.animations);
        Self {
            actor,
            meshes: all.filter(|(_, mesh)| ![NONE, MISSING].contains(mesh)).collect(),
            names: actor.groups.iter().map(|group| group.iter().map(|variant| &*variant.name).collect()).collect(),
            states: animations.map(|animation| animation.name.to_lowercase()).collect(),
            first_shown: meshes.iter().rposition(|group| !group.contains(&NONE)).unwrap_or(0),
        }
    }

    /// The meshes that a prop of the variant at `place` can be put on.
    pub(super) fn of_prop(&self, place: Place, attachpoint: &str) -> BTreeSet<u32> {
        self.with(place, None, |later| later.props.iter().any(|prop| prop.attachpoint == attachpoint))
    }

    /// The meshes that an animation of the variant at `place` can be played on in its own state.
    pub(super) fn of_animation(&self, place: Place, name: &str) -> BTreeSet<u32> {
        self.with(place, Some(&name.to_lowercase()), |later| later.animations.iter().any(|own| own.name == name))
    }

    fn with(&self, place: Place, state: Option<&str>, displaces: impl Fn(&Variant) -> bool) -> BTreeSet<u32> {
        let variant = |(group, at): Place| &self.actor.groups[group][at];
        let own = variant(place);
        // A name selects its variant in every group that has it, and the state is such a name.
        let selects = |name: &str, group: usize| !name.is_empty() && self.names[group].contains(name);
        let can_join = |other: Place| {
            let name = variant(other).name.as_str();
            match state {
                _ if other.0 == place.0 => other == place,
                _ if self.actor.groups[other.0].len() == 1 => true,
                Some(state) if selects(state, other.0) => name == state,
                Some(_) if self.states.contains(name) && variant(other).frequency == 0 => false,
                _ => name == own.name || !selects(name, place.0) || !selects(&own.name, other.0),
            }
        };
        let is_forced = |other: Place| other == place || state == Some(&variant(other).name);
        let forced = self.meshes.iter().rev().find(|&&(other, _)| is_forced(other) && can_join(other));
        let first = forced.map_or(0, |((group, _), _)| *group).max(self.first_shown);
        let shown = self.meshes.iter().filter(|&&(other, _)| other.0 >= first && can_join(other));
        shown.filter(|&&(other, _)| other.0 <= place.0 || !displaces(variant(other))).map(|&(_, mesh)| mesh).collect()
    }
}
