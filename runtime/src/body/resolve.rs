//! From a body's state, selections and drawn names to its tree of models.

use super::{Body, Dice, Purpose};
use crate::Bank;
use crate::core::cache::prefetch;
use crate::core::model::{Model, NO_MODEL, Shown, chosen_variants, mark_if_worn};
use crate::core::state::state;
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
}

state!(Resolver: bank, claims, claimed, props; inline: props_seen, projectile);

impl Resolver {
    pub fn new(bank: &Bank) -> Self {
        let t = bank.tables();
        let claims = vec![Claim::None; if t.models.is_empty() { 0 } else { t.names.len() }];
        Self { bank: bank.clone(), claims, claimed: Vec::new(), props: Vec::new(), props_seen: 0, projectile: NONE }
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
        self.add_root(t, body, models);
        self.finish();
        &self.claimed
    }

    /// Starts a resolution, in which the body's state, selections and `names` choose variants.
    pub fn claim_names(&mut self, body: &Body, state: u32, names: &[u32]) {
        self.claimed.clear();
        let (named, drawn) = names.split_at(body.named as usize);
        for &name in body.selections.iter().filter(|&&name| name != NONE) {
            self.claim(name, Claim::Selected);
        }
        self.claim(state, if body.is_state_assumed { Claim::Assumed } else { Claim::Selected });
        named.iter().for_each(|&name| self.claim(name, Claim::Named));
        drawn.iter().for_each(|&name| self.claim(name, Claim::Drawn));
    }

    /// Appends a unit's own models.
    pub fn add_root(&mut self, t: &Tables, body: &Body, models: &mut Vec<Model>) {
        self.add(t, body.dice, Model { definition: body.root, ..Model::of_mesh(t, NONE) }, 1, models);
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

    /// The variant with the strongest claim, if any has one.
    #[inline]
    fn claimant(&self, variants: &[Variant]) -> Option<usize> {
        let (mut strongest, mut chosen) = (Claim::None, None);
        for (place, variant) in variants.iter().enumerate() {
            let claim = self.claims[variant.name as usize];
            if claim < strongest {
                (strongest, chosen) = (claim, Some(place));
            }
        }
        chosen
    }

    /// Chooses a variant of each group. The undecided groups draw first and only the names are kept, so that equal
    /// names in different groups and props go together.
    #[inline(never)]
    fn choose(&mut self, t: &Tables, dice: Dice, groups: Run) -> u64 {
        let mut drawn = false;
        loop {
            let (mut choices, mut shift, first) = (0, 0, self.claimed.len());
            for (index, &group) in groups.indices().zip(groups.of(t.groups)).filter(|(_, group)| group.len > 1) {
                let variants = group.of(t.variants);
                let choice = self.claimant(variants).unwrap_or_else(|| {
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
                return choices;
            }
        }
    }

    /// Adds a model and its props. A prop with nothing to show is left out; a root never is.
    #[inline(always)]
    pub fn add(&mut self, t: &Tables, dice: Dice, model: Model, depth: usize, models: &mut Vec<Model>) {
        let groups = t.models[model.definition as usize].groups;
        // Most props have nothing to choose.
        let has_choices = groups.of(t.groups).iter().any(|group| group.len > 1);
        let (choices, first_prop) = (if has_choices { self.choose(t, dice, groups) } else { 0 }, self.props.len());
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
                self.add_props(t, dice, first_prop, depth, models);
            }
        } else if is_effect || model.parent == NO_MODEL {
            models.push(Model { choices, pose: place, ..model });
        }
        self.props.truncate(first_prop);
    }

    /// Adds the merged props from `first` on, which sit on the last of the models.
    #[inline(never)]
    fn add_props(&mut self, t: &Tables, dice: Dice, first: usize, depth: usize, models: &mut Vec<Model>) {
        let (parent, mesh) = (models.len() as u16 - 1, models[models.len() - 1].mesh);
        let (mut ammunition, mut projectile) = (None, NONE);
        for &index in &self.props[first..] {
            let prop = &t.props[index as usize];
            match prop.kind {
                Prop::LOADED => ammunition = Some((index, prop)),
                Prop::PROJECTILE => projectile = prop.model,
                _ => {}
            }
            // Each prop's variants are three loads away. Here those of all the props overlap.
            if let Some(group) = t.groups.get(t.models[prop.model as usize].groups.start as usize) {
                prefetch(t.variants.as_ptr().wrapping_add(group.start as usize));
            }
        }
        if self.projectile == NONE {
            self.projectile = projectile;
        }
        for at in first..self.props.len() {
            let (index, prop) = (self.props[at], &t.props[self.props[at] as usize]);
            let fits = prop.kind != Prop::PROJECTILE && depth < MAX_PROP_DEPTH && models.len() < MAX_MODELS;
            let Some(point) = self.find_point(t, mesh, prop.point).filter(|_| fits) else { continue };
            let shown = match ammunition {
                Some((loaded, _)) if loaded == index => Shown::WHEN_LOADED,
                Some((_, loaded)) if loaded.point == prop.point => Shown::UNLESS_LOADED,
                _ => Shown::ALWAYS,
            };
            let prop = Model {
                definition: prop.model,
                prop: index,
                point,
                joint: t.points[point as usize].joint as u16,
                parent,
                shown,
                ..Model::of_mesh(t, NONE)
            };
            self.add(t, dice, prop, depth + 1, models);
        }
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
