//! What a unit remembers besides its models and layers.

use crate::body::Dice;
use crate::core::clock::Wrap;
use crate::core::layer::Layer;
use crate::core::pool::Slab;
use crate::core::state::state;
use crate::core::time::MILLION;
use throng_formats::bank::{NONE, Tables};

/// The names of the states that the runtime itself knows. Any is `NONE` in a bank without units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct States {
    pub idle: u32,
    pub walk: u32,
    pub run: u32,
    pub death: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// Into the bank's models: the missile of the present state, or `NONE`.
    pub projectile: u32,
    /// A copy of its body's.
    pub dice: Dice,
}

impl Unit {
    /// In no state yet.
    pub fn new(template: u32, dice: Dice, desyncs: bool) -> Self {
        Self {
            state: NONE,
            pace: MILLION,
            desync: MILLION,
            wrap: Wrap::Loop,
            desyncs,
            just_entered: false,
            id: NONE,
            ids_vary: false,
            template,
            projectile: NONE,
            dice,
        }
    }
}

/// The states of all of a crowd's units.
pub(crate) struct Units {
    pub units: Slab<Unit>,
    pub states: States,
    /// Animations among which one is being chosen.
    pub(super) candidates: Vec<u32>,
    /// A unit's last layers, if they have to be picked out from among its overlays.
    pub(super) last_layers: Vec<Layer>,
}

state!(Units: units, candidates, last_layers; inline: states);

impl States {
    fn of(t: &Tables) -> Self {
        let [idle, walk, run, death] = ["idle", "walk", "run", "death"].map(|state| t.find_name(state).unwrap_or(NONE));
        Self { idle, walk, run, death }
    }

    /// Whether a state is one of the two gaits.
    #[inline]
    pub fn moves(&self, state: u32) -> bool {
        state == self.walk || state == self.run
    }
}

impl Units {
    pub fn new(t: &Tables) -> Self {
        Self { units: Slab::default(), states: States::of(t), candidates: Vec::new(), last_layers: Vec::new() }
    }

    /// For when the bank has gained names.
    pub fn fit_bank(&mut self, t: &Tables) {
        self.states = States::of(t);
    }
}
