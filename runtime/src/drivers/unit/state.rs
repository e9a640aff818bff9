//! What a unit remembers besides its models and layers.

use super::draw::{Dice, Purpose};
use super::resolve::Resolver;
use crate::Spawn;
use crate::core::clock::Wrap;
use crate::core::model::Model;
use crate::core::pool::{Block, Pool, Room, Slab, copies, lists};
use crate::core::time::MILLION;
use std::hash::{Hash, Hasher};
use throng_formats::bank::{NONE, Tables};

/// How many selections a unit has, besides its state.
pub(super) const SELECTIONS: usize = 8;
/// About as many variant names as a soldier with all his props draws.
const USUAL_NAMES: usize = 16;

/// The names of the states that the runtime itself knows. Any is `NONE` in a bank without units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct States {
    pub(super) idle: u32,
    pub(super) walk: u32,
    pub(super) run: u32,
    pub(super) death: u32,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Unit {
    pub state: u32,
    /// The gameplay speed, in millionths.
    pub pace: i32,
    /// What this state's free clips are sped up by, in millionths.
    pub desync: i32,
    pub wrap: Wrap,
    pub desyncs: bool,
    /// Whether the state began at the instant whose commands are being carried out.
    pub just_entered: bool,
    /// The id of the root's animation, which its props follow; or `NONE`.
    pub id: u32,
    /// Whether the root can draw another id in another cycle.
    pub ids_vary: bool,
    /// Into the bank's units, or `NONE`.
    pub template: u32,
    /// Into the bank's models.
    pub root: u32,
    /// Into the bank's models: the missile of the present state, or `NONE`.
    pub projectile: u32,
    /// How many of its names the spawn asked for. The rest were drawn.
    pub named: u32,
    pub(super) dice: Dice,
    pub selections: [u32; SELECTIONS],
}

impl Unit {
    /// In no state yet.
    pub(super) fn new(template: u32, root: u32, dice: Dice) -> Self {
        Self {
            state: NONE,
            pace: MILLION,
            desync: MILLION,
            wrap: Wrap::Loop,
            desyncs: false,
            just_entered: false,
            id: NONE,
            ids_vary: false,
            template,
            root,
            projectile: NONE,
            named: 0,
            dice,
            selections: [NONE; SELECTIONS],
        }
    }
}

/// The controller of all of a crowd's units.
pub(crate) struct Units {
    /// Each with the variant names that it got when it was spawned, which keep its looks from changing.
    pub(super) units: Slab<(Unit, Block)>,
    pub(super) names: Pool<u32>,
    pub(crate) states: States,
    pub(super) resolver: Resolver,
    /// Where a unit's new models are built, and for each the old model that it carries on from.
    pub(super) models: Vec<Model>,
    pub(super) forebears: Vec<u16>,
    /// Animations among which one is being chosen.
    pub(super) candidates: Vec<u32>,
}

copies!(Units: units, names, states, resolver, models, forebears, candidates);

lists!(Units: units, names, resolver, models, forebears, candidates);

impl Units {
    pub fn new(t: &Tables) -> Self {
        let [idle, walk, run, death] = ["idle", "walk", "run", "death"].map(|state| t.find_name(state).unwrap_or(NONE));
        Self {
            units: Slab::default(),
            names: Pool::default(),
            states: States { idle, walk, run, death },
            resolver: Resolver::new(t),
            models: Vec::new(),
            forebears: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Draws a new unit's phenotype, one of `roots`, and its variants. It has no state until its spawn is carried out.
    pub fn create(&mut self, t: &Tables, template: u32, roots: &[u32], spawn: &Spawn) -> u32 {
        let dice = Dice(spawn.seed);
        let root = roots[dice.roll(Purpose::Phenotype, roots.len() as u64) as usize];
        let (desyncs, named) = (spawn.desync && spawn.seed.is_some(), spawn.variants.len() as u32);
        let unit = Unit { desyncs, named, ..Unit::new(template, root, dice) };
        let mut names = Block::default();
        let asked = spawn.variants.iter().map(|name| name.index);
        self.names.set(&mut names, self.resolver.draw_names(t, &unit, asked, &mut self.models));
        self.units.insert((unit, names))
    }

    /// All that [`Self::step`] needs of a unit.
    pub fn state_of(&self, index: u32) -> Unit {
        self.units[index].0
    }

    /// Adds a unit from its [state](Self::state_of). It can be stepped, but takes no commands.
    pub fn adopt(&mut self, unit: Unit) -> u32 {
        self.units.insert((unit, Block::default()))
    }

    /// Asks for what a command for this unit will read first.
    #[inline]
    pub fn prefetch(&self, index: u32) {
        if let Some((_, names)) = self.units.get(index) {
            self.names.prefetch(*names);
        }
    }

    pub fn destroy(&mut self, index: u32) {
        self.names.free(self.units.remove(index).1);
    }

    pub fn hash(&self, index: u32, hasher: &mut impl Hasher) {
        let (unit, names) = &self.units[index];
        (unit, self.names.get(*names)).hash(hasher);
    }

    pub fn reserve(&mut self, units: usize) {
        self.units.reserve(units);
        self.names.reserve(units * USUAL_NAMES);
    }
}
