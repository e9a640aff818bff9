//! Bodies: what an actor is made of, whatever drives it.
//!
//! A unit's body is a tree of models, which its variants, its selections and its state resolve. Any other body is a fixed
//! list of meshes. The game can add props to either, and hide meshes.

mod alone;
mod changes;
mod dice;
mod resolve;
mod stored;

pub(crate) use changes::{AddedProp, BodyCommand, Hidden};
pub(crate) use dice::{Dice, Purpose};
pub(crate) use stored::Heirs;

use crate::core::model::{Model, NO_MODEL};
use crate::core::pool::{Block, Pool, Slab};
use crate::core::seat::ModelKey;
use crate::core::snapshot::Lockstep;
use crate::core::state::state;
use crate::span::{NewModels, Offset};
use crate::{Bank, Name};
use resolve::{Last, Resolver, Steady};
use std::hash::{Hash, Hasher};
use throng_formats::bank::{NONE, Tables};

/// How many selections a unit has, besides its state.
pub(crate) const SELECTIONS: usize = 8;
/// About as many variant names as a soldier with all his props draws.
const USUAL_NAMES: usize = 16;

/// One of a unit's selections. Each holds one name at a time, and together with the state they pick the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selection(pub(crate) u8);

impl Selection {
    /// What the unit carries or how it stands: `carry_wood`, `combat`, a formation's variant.
    pub const VARIANT: Self = Self(0);
    /// Whether it is garrisoned.
    pub const GARRISON: Self = Self(1);
    /// How hurt it is.
    pub const HEALTH: Self = Self(2);

    /// One of five selections, from 0 to 4, that are the game's to use as it likes.
    pub const fn custom(number: u8) -> Option<Self> {
        if number < SELECTIONS as u8 - 3 { Some(Self(3 + number)) } else { None }
    }
}

/// What decides one actor's models. An actor of fixed meshes has none until the game changes them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Body {
    /// Into the bank's models: a unit's root. `NONE` for fixed meshes.
    pub root: u32,
    /// The state whose variants it shows.
    pub state: u32,
    /// Whether that state is only assumed, because the driver has no states. Selections then come before it.
    pub is_state_assumed: bool,
    pub selections: [u32; SELECTIONS],
    pub dice: Dice,
    /// Whether its states play a little faster or slower than other units'.
    pub desyncs: bool,
    /// Into the bank's models: the missile that its props name, or `NONE`.
    pub projectile: u32,
    /// Which of the models that it shows need not be resolved again.
    steady: Steady,
    /// How many of its names the spawn asked for. The rest were drawn.
    named: u32,
    /// The variant names that it got when it was spawned, which keep its looks from changing.
    names: Block,
    props: Block,
    hidden: Block,
}

impl Body {
    fn new(root: u32, dice: Dice) -> Self {
        let [names, props, hidden] = [Block::default(); 3];
        Self {
            root,
            state: NONE,
            is_state_assumed: false,
            selections: [NONE; SELECTIONS],
            dice,
            desyncs: false,
            projectile: NONE,
            steady: Steady::default(),
            named: 0,
            names,
            props,
            hidden,
        }
    }
}

/// The bodies of a crowd's actors.
pub(crate) struct Bodies {
    pub bodies: Slab<Body>,
    /// Variant names, and the words of what is [`Hidden`].
    indices: Pool<u32>,
    props: Pool<AddedProp>,
    resolver: Resolver,
    /// The models of the body that was resolved last, and the offsets of its added props.
    pub models: Vec<Model>,
    offsets: Vec<Offset>,
    /// For each of those models, the one that it carries on from; see [`Self::match_models`].
    pub forebears: Vec<u16>,
    /// Where a body's lists are changed.
    edited_props: Vec<AddedProp>,
    edited_indices: Vec<u32>,
}

state!(Bodies: bodies, indices, props, resolver, models, offsets, forebears, edited_props, edited_indices);

impl Bodies {
    pub fn new(bank: &Bank) -> Self {
        let (bodies, indices, props, models, offsets, forebears, edited_props, edited_indices) = Default::default();
        Self {
            bodies,
            indices,
            props,
            resolver: Resolver::new(bank),
            models,
            offsets,
            forebears,
            edited_props,
            edited_indices,
        }
    }

    /// For when the bank has gained names.
    pub fn fit_bank(&mut self, bank: &Bank) {
        self.resolver = Resolver::new(bank);
    }

    /// Draws a new unit's phenotype, one of `roots`, and its variants.
    pub fn create_unit(&mut self, t: &Tables, roots: &[u32], seed: Option<u64>, variants: &[Name]) -> u32 {
        let dice = Dice(seed);
        let root = roots[dice.roll(Purpose::Phenotype, roots.len() as u64) as usize];
        let mut body = Body { named: variants.len() as u32, ..Body::new(root, dice) };
        let names = self.resolver.draw_names(t, &body, variants.iter().map(|name| name.index), &mut self.models);
        self.indices.set(&mut body.names, names);
        self.bodies.insert(body)
    }

    /// A body for fixed meshes.
    pub fn create(&mut self) -> u32 {
        self.bodies.insert(Body::new(NONE, Dice(None)))
    }

    pub fn destroy(&mut self, index: u32) {
        let body = self.bodies.remove(index);
        self.indices.free(body.names);
        self.indices.free(body.hidden);
        self.props.free(body.props);
    }

    /// Whether the game has added a prop or hidden a mesh.
    pub fn is_changed(&self, index: u32) -> bool {
        self.bodies[index].props.len() + self.bodies[index].hidden.len() > 0
    }

    /// The actor files of a body's root and of the props that the game has added. Any may be `NONE`.
    pub fn files_of(&self, index: u32) -> Vec<u32> {
        let body = &self.bodies[index];
        self.props.get(body.props).iter().map(|prop| prop.definition).chain([body.root]).collect()
    }

    /// Asks for what resolving this body will read first.
    #[inline]
    pub fn prefetch(&self, index: u32) {
        if let Some(body) = self.bodies.get(index) {
            self.indices.prefetch(body.names);
        }
    }

    /// Makes [`Self::models`] those of a body in a state. `meshes` are its models if it is no unit's.
    pub fn resolve(&mut self, t: &Tables, index: u32, state: u32, meshes: &[Model]) {
        self.resolve_after(t, index, state, meshes, Last::default());
    }

    /// The same for the state that the body is in, which is to be shown. `shown` are the models that it shows so far, or none.
    pub fn resolve_present(&mut self, t: &Tables, index: u32, meshes: &[Model], shown: &[Model]) {
        let Body { state, steady, .. } = self.bodies[index];
        let (projectile, steady) = self.resolve_after(t, index, state, meshes, Last { models: shown, steady });
        let body = &mut self.bodies[index];
        (body.projectile, body.steady) = (projectile, steady);
    }

    /// Gives the missile that the body's props name or `NONE`, and which of its models are steady.
    fn resolve_after(&mut self, t: &Tables, index: u32, state: u32, meshes: &[Model], mut last: Last) -> (u32, Steady) {
        let body = &self.bodies[index];
        self.resolver.claim_names(body, state, self.indices.get(body.names));
        self.models.clear();
        self.offsets.clear();
        let mut steady = Steady::default();
        if body.root == NONE {
            self.models.extend_from_slice(meshes);
        } else {
            steady = self.resolver.add_root(t, body, &mut last, &mut self.models);
        }
        if self.is_changed(index) {
            self.apply_changes(t, index);
            steady = Steady::default();
        }
        (self.resolver.finish(), steady)
    }

    /// For each resolved model, finds the old one that is the same thing in the same place, or `NO_MODEL`.
    pub fn match_models(&mut self, t: &Tables, old: &[Model]) {
        let (Self { models, forebears, .. }, mut next) = (self, 0);
        forebears.clear();
        let mut changes_skin = false;
        for model in models.iter() {
            let parent = forebears.get(usize::from(model.parent)).copied().unwrap_or(NO_MODEL);
            let is_same = |old: &Model| {
                (old.definition, old.parent) == (model.definition, parent)
                    && ((old.prop, old.point, old.mesh) == (model.prop, model.point, model.mesh)
                        || ModelKey::like(t, old) == ModelKey::like(t, model))
            };
            let found = old[next..].iter().position(is_same).map(|found| next + found);
            changes_skin |= found.is_some_and(|found| old[found].skin != model.skin);
            next = found.map_or(next, |found| found + 1);
            forebears.push(found.map_or(NO_MODEL, |found| found as u16));
        }
        // A model's props can carry on under a new rig, but its own layers cannot.
        for (forebear, model) in forebears.iter_mut().zip(models.iter()).take_while(|_| changes_skin) {
            if old.get(usize::from(*forebear)).is_some_and(|old| old.skin != model.skin && old.rig(t) != model.rig(t)) {
                *forebear = NO_MODEL;
            }
        }
    }

    /// The resolved models, as the span takes them.
    pub fn resolved(&self, has_undriven: bool) -> NewModels<'_> {
        NewModels { models: &self.models, offsets: &self.offsets, forebears: &self.forebears, has_undriven }
    }

    pub fn hash(&self, index: u32, hasher: &mut Lockstep) {
        let Body {
            root,
            state,
            is_state_assumed: _,
            selections,
            dice,
            desyncs,
            projectile: _,
            steady: _,
            named,
            names,
            props,
            hidden,
        } = &self.bodies[index];
        let flags = u64::from(*desyncs) << 1 | u64::from(dice.0.is_some());
        hasher.write_record(selections);
        hasher.write_record(self.indices.get(*names));
        let pair = |high: &u32, low: u64| u64::from(*high) << 32 | low;
        hasher.write_record(&[pair(root, (*state).into()), pair(named, flags), dice.0.unwrap_or(0)]);
        if self.is_changed(index) {
            self.indices.get(*hidden).hash(hasher);
            hasher.write(bytemuck::cast_slice(self.props.get(*props)));
        }
    }

    pub fn reserve(&mut self, units: usize) {
        self.bodies.reserve(units);
        self.indices.reserve(units * USUAL_NAMES);
    }
}
