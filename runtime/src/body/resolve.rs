//! From a body's state, selections and drawn names to its tree of models.
//!
//! Most props are *steady*: the names that the unit got at its spawn decide them, with all that sits on them. Unless the new
//! state or a selection names one of their variants, they are copied from the last resolution instead of being worked out.

use super::{Body, Dice, Purpose};
use crate::Bank;
use crate::core::bank::NameFilter;
use crate::core::cache::{prefetch, prefetch_record};
use crate::core::model::{Model, NO_MODEL, Shown, chosen_variants, mark_if_worn};
use crate::core::state::state;
use std::ops::Range;
use throng_formats::bank::{MAX_MODELS, MAX_PROP_DEPTH, MISSING, NONE, Prop, Run, Tables, Variant, choice_bits};

/// How strong a name's claim on a group is. The strongest claim decides, and among equals the earliest variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The state, or one of the game's selections.
    Selected,
    /// The state of a body whose driver has none.
    Assumed,
    /// Asked for at the spawn.
    Named,
    /// Drawn at the spawn.
    Drawn,
    /// Drawn just now, for a group that only this state brings.
    Improvised,
    None,
}

/// The most names that one resolution draws. Groups after that still draw, but no longer go together.
const MAX_NAMES: usize = 4096;
/// The most props that one resolution looks at, which bounds the work whatever a bank holds.
const MAX_PROPS: usize = 16 * MAX_MODELS;

/// A bit for each of a body's first models, which is set if that one is steady.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Steady(u32);

impl Steady {
    /// The bits of those of these models that have one.
    #[inline]
    fn bits(places: Range<usize>) -> u32 {
        ((1u64 << places.end.min(32)) - (1 << places.start.min(32))) as u32
    }

    #[inline]
    fn has_all(self, places: Range<usize>) -> bool {
        places.end <= u32::BITS as usize && !self.0 & Self::bits(places) == 0
    }

    #[inline]
    fn add(&mut self, places: Range<usize>) {
        self.0 |= Self::bits(places);
    }
}

/// What a body was last resolved to.
#[derive(Clone, Copy, Default)]
pub(super) struct Last<'a> {
    pub models: &'a [Model],
    pub steady: Steady,
}

impl<'a> Last<'a> {
    /// The place of the steady model that a prop has put on a mesh, and that model with all that sits on it.
    #[inline]
    fn steady_prop(&self, prop: u32, mesh: u32) -> Option<(usize, &'a [Model])> {
        let mut left = self.steady.0;
        let (place, model) = loop {
            let place = left.trailing_zeros() as usize;
            let model = self.models.get(place).filter(|_| left != 0)?;
            if model.prop == prop {
                break (place, model);
            }
            left &= left - 1;
        };
        let descendants = self.models[place + 1..].iter().take_while(|own| usize::from(own.parent) >= place).count();
        (self.models[usize::from(model.parent)].mesh == mesh)
            .then(|| (place, &self.models[place..=place + descendants]))
    }
}

pub(crate) struct Resolver {
    bank: Bank,
    /// For each of the bank's names. All are `Claim::None` between resolutions.
    claims: Vec<Claim>,
    /// The names that have a claim.
    claimed: Vec<u32>,
    /// The merged props of the models that are being descended through.
    props: Vec<u32>,
    props_seen: usize,
    projectile: u32,
    /// The state and the selections.
    selected: NameFilter,
    steady: Steady,
}

state!(Resolver: bank, claims, claimed, props; inline: props_seen, projectile, selected, steady);

impl Resolver {
    pub fn new(bank: &Bank) -> Self {
        let t = bank.tables();
        let claims = vec![Claim::None; if t.models.is_empty() { 0 } else { t.names.len() }];
        let (claimed, props, selected, steady) = Default::default();
        Self { bank: bank.clone(), claims, claimed, props, props_seen: 0, projectile: NONE, selected, steady }
    }

    /// The names that a new unit keeps: those asked for, and then those drawn with no state or selection.
    pub fn draw_names(
        &mut self,
        t: &Tables,
        body: &Body,
        asked: impl Iterator<Item = u32>,
        models: &mut Vec<Model>,
    ) -> &[u32] {
        self.claimed.clear();
        asked.for_each(|name| self.claim(name, Claim::Named));
        models.clear();
        self.add_root(t, body, &mut Last::default(), models);
        self.finish();
        &self.claimed
    }

    /// Starts a resolution, in which the body's state, selections and `names` choose variants.
    pub fn claim_names(&mut self, body: &Body, state: u32, names: &[u32]) {
        self.claimed.clear();
        let (named, drawn) = names.split_at(body.named as usize);
        self.selected = NameFilter::default();
        self.selected.add(state);
        for &name in body.selections.iter().filter(|&&name| name != NONE) {
            self.claim(name, Claim::Selected);
            self.selected.add(name);
        }
        self.claim(state, if body.is_state_assumed { Claim::Assumed } else { Claim::Selected });
        named.iter().for_each(|&name| self.claim(name, Claim::Named));
        drawn.iter().for_each(|&name| self.claim(name, Claim::Drawn));
    }

    /// Appends a unit's own models, and tells which of them are steady.
    pub(super) fn add_root(&mut self, t: &Tables, body: &Body, last: &mut Last, models: &mut Vec<Model>) -> Steady {
        self.steady = Steady::default();
        self.add(t, body.dice, Model { definition: body.root, ..Model::of_mesh(t, NONE) }, 1, last, models);
        self.steady
    }

    /// Ends a resolution, and gives the missile that its models name, or `NONE`.
    pub fn finish(&mut self) -> u32 {
        for &name in &self.claimed {
            self.claims[name as usize] = Claim::None;
        }
        self.props_seen = 0;
        std::mem::replace(&mut self.projectile, NONE)
    }

    fn claim(&mut self, name: u32, claim: Claim) {
        if let Some(own) = self.claims.get_mut(name as usize) {
            *own = claim.min(*own);
            self.claimed.push(name);
        }
    }

    /// The strongest claim, and the variant of the group that has it.
    #[inline]
    fn claimant(&self, group: Run) -> (Claim, Option<usize>) {
        let (mut strongest, mut chosen) = (Claim::None, None);
        for (place, &name) in group.of(&self.bank.memos.variant_names).iter().enumerate() {
            let claim = self.claims[name as usize];
            if claim < strongest {
                (strongest, chosen) = (claim, Some(place));
                if claim == Claim::Selected {
                    break;
                }
            }
        }
        (strongest, chosen)
    }

    /// Chooses a variant of each group. The undecided groups draw first and only the names are kept, so that equal
    /// names in different groups and props go together. Also tells whether the spawn's names have decided them all.
    #[inline(never)]
    fn choose(&mut self, t: &Tables, dice: Dice, groups: Run) -> (u64, bool) {
        let mut drawn = false;
        let mut is_steady = true;
        loop {
            let (mut choices, mut shift, first) = (0, 0, self.claimed.len());
            for (index, &group) in groups.indices().zip(groups.of(t.groups)).filter(|(_, group)| group.len > 1) {
                let (claim, claimant) = self.claimant(group);
                is_steady &= matches!(claim, Claim::Named | Claim::Drawn);
                let choice = claimant.unwrap_or_else(|| {
                    let variants = group.of(t.variants);
                    let choice = dice.pick(Purpose::Variant(index), variants.iter().map(|variant| variant.frequency));
                    if self.claimed.len() < MAX_NAMES {
                        self.claimed.push(variants[choice].name);
                    }
                    choice
                });
                choices |= (choice as u64) << shift;
                shift += choice_bits(group);
            }
            for &name in &self.claimed[first..] {
                self.claims[name as usize] = Claim::Improvised;
            }
            if self.claimed.len() == first || std::mem::replace(&mut drawn, true) {
                return (choices, is_steady);
            }
        }
    }

    /// Adds a model and its props. A prop with nothing to show is left out; a root never is.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        t: &Tables,
        dice: Dice,
        model: Model,
        depth: usize,
        last: &mut Last,
        models: &mut Vec<Model>,
    ) {
        let groups = t.models[model.definition as usize].groups;
        // Most props have nothing to choose.
        let has_choices = !self.bank.memos.choices[model.definition as usize].names.is_empty();
        let (choices, is_steady) = if has_choices { self.choose(t, dice, groups) } else { (0, true) };
        let (first_prop, props_seen) = (self.props.len(), self.props_seen);
        let (mut mesh, mut is_effect, mut is_animated) = (NONE, false, false);
        for variant in chosen_variants(t, model.definition, choices) {
            mesh = if variant.mesh == NONE { mesh } else { variant.mesh };
            is_effect |= variant.decal != NONE || variant.particles != NONE;
            is_animated |= variant.animations.len > 0;
            if variant.props.len > 0 {
                self.merge_props(t, first_prop, variant);
            }
        }
        let record = t.meshes.get(mesh as usize).filter(|_| !is_effect && mesh != MISSING);
        let place = models.len() as u16;
        if let Some(record) = record {
            let flags = model.flags | if is_animated { Model::ANIMATED } else { 0 };
            models.push(Model { choices, mesh, skin: record.skin, pose: place, flags, ..model });
            if record.skin != NONE {
                mark_if_worn(t, models);
            }
            if self.props.len() > first_prop {
                self.add_props(t, dice, first_prop, depth, last, models);
            }
        } else if is_effect || model.parent == NO_MODEL {
            models.push(Model { choices, pose: place, ..model });
        }
        self.props.truncate(first_prop);
        // A prop that was left out may appear in another state, so each that was looked at must have become a model.
        let (place, end) = (usize::from(place), models.len());
        if is_steady
            && model.parent != NO_MODEL
            && end - place == 1 + self.props_seen - props_seen
            && self.steady.has_all(place + 1..end)
        {
            self.steady.add(place..end);
        }
    }

    /// Adds the merged props from `first` on, which sit on the last of the models.
    #[inline(never)]
    fn add_props(
        &mut self,
        t: &Tables,
        dice: Dice,
        first: usize,
        depth: usize,
        last: &mut Last,
        models: &mut Vec<Model>,
    ) {
        let (parent, mesh) = (models.len() as u16 - 1, models[models.len() - 1].mesh);
        let (mut ammunition, mut projectile) = (None, NONE);
        for &index in &self.props[first..] {
            let prop = &t.props[index as usize];
            match prop.kind {
                Prop::LOADED => ammunition = Some((index, prop)),
                Prop::PROJECTILE => projectile = prop.model,
                _ => {}
            }
            prefetch(&self.bank.memos.choices[prop.model as usize]);
            if last.steady == Steady::default() {
                self.prefetch_prop(t, mesh, prop);
            }
        }
        if self.projectile == NONE {
            self.projectile = projectile;
        }
        for at in first..self.props.len() {
            let (index, prop) = (self.props[at], &t.props[self.props[at] as usize]);
            if prop.kind == Prop::PROJECTILE || depth >= MAX_PROP_DEPTH || models.len() >= MAX_MODELS {
                continue;
            }
            let shown = match ammunition {
                Some((loaded, _)) if loaded == index => Shown::WHEN_LOADED,
                Some((_, loaded)) if loaded.point == prop.point => Shown::UNLESS_LOADED,
                _ => Shown::ALWAYS,
            };
            if let Some((place, same)) =
                last.steady_prop(index, mesh).filter(|(_, same)| self.keeps(same, depth, models))
            {
                // Props mostly come in the same order, so the next search ends at once.
                last.steady.0 &= !Steady::bits(place..place + same.len());
                self.copy(same, place, parent, shown, models);
                continue;
            }
            let Some(point) = self.find_point(t, mesh, prop.point) else { continue };
            let prop = Model {
                definition: prop.model,
                prop: index,
                point,
                joint: t.points[point as usize].joint as u16,
                parent,
                shown,
                ..Model::of_mesh(t, NONE)
            };
            self.add(t, dice, prop, depth + 1, last, models);
        }
    }

    /// A prop's variants are three loads away. Asking for those of all a mesh's props first makes the waits overlap.
    #[inline(always)]
    fn prefetch_prop(&self, t: &Tables, mesh: u32, prop: &Prop) {
        self.bank.memos.points.prefetch([mesh, prop.point]);
        if let Some(group) = t.groups.get(t.models[prop.model as usize].groups.start as usize) {
            prefetch_record(t.variants.as_ptr().wrapping_add(group.start as usize));
        }
    }

    /// Whether a steady prop and what sits on it would be resolved to the same again, after these `models`.
    #[inline]
    fn keeps(&self, same: &[Model], depth: usize, models: &[Model]) -> bool {
        let is_selected = |own: &Model| self.bank.memos.choices[own.definition as usize].names.meets(self.selected);
        depth + same.len() <= MAX_PROP_DEPTH
            && models.len() + same.len() <= MAX_MODELS
            && self.props_seen + same.len() <= MAX_PROPS
            && !same.iter().any(is_selected)
    }

    /// Appends a steady prop, which was at `old_place`, and what sits on it.
    #[inline]
    fn copy(&mut self, same: &[Model], old_place: usize, parent: u16, shown: Shown, models: &mut Vec<Model>) {
        let first = models.len();
        models.push(Model { parent, shown, pose: first as u16, ..same[0] });
        for own in &same[1..] {
            let parent = (usize::from(own.parent) - old_place + first) as u16;
            models.push(Model { parent, pose: models.len() as u16, ..*own });
        }
        self.props_seen += same.len() - 1;
        self.steady.add(first..models.len());
    }

    #[inline(always)]
    fn find_point(&self, t: &Tables, mesh: u32, name: u32) -> Option<u32> {
        let search = || t.find_point(&t.meshes[mesh as usize], name).map_or(0, |point| point + 1);
        self.bank.memos.points.get([mesh, name], search).checked_sub(1)
    }

    /// Lays a variant's props over those from `first` on, keeping them in order of attachpoint.
    fn merge_props(&mut self, t: &Tables, first: usize, variant: &Variant) {
        let mut last_rank = None;
        for (index, prop) in variant.props.indices().zip(variant.props.of(t.props)) {
            self.props_seen += 1;
            if self.props_seen > MAX_PROPS {
                return;
            }
            let rank_of = |&other: &u32| t.props[other as usize].rank;
            let merged = &self.props[first..];
            let mut end =
                first + merged.len() - merged.iter().rev().take_while(|other| rank_of(other) > prop.rank).count();
            if last_rank.replace(prop.rank) != Some(prop.rank) {
                let displaced =
                    self.props[first..end].iter().rev().take_while(|other| rank_of(other) == prop.rank).count();
                if displaced > 0 {
                    self.props.drain(end - displaced..end);
                    end -= displaced;
                }
            }
            if prop.model != NONE {
                self.props.insert(end, index);
            }
        }
    }
}
