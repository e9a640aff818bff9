//! Which driver each actor has, and giving it another.

use super::queue::Queued;
use super::roster::{Handover, Life};
use super::{Crowd, Timer};
use crate::core::state::state;
use crate::drivers::clips::{Clips, CustomDrivers};
use crate::drivers::graph::Graphs;
use crate::drivers::tree::Trees;
use crate::drivers::unit::{Unit, Units};
use crate::drivers::{DriverStates, Turn};
use crate::{ActorId, Driver, DriverHandle, Error, ErrorKind, GraphId, Result, TreeId};
use throng_formats::bank::{NONE, Tables};

/// What plays on an actor's base stage. The handle of a tree, a graph or one of the game's drivers converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DriverId {
    /// The clips that the game picks, through [`Crowd::plain`].
    Clips,
    /// The animations of a unit's states, through [`Crowd::unit`]. Only a unit's body has any.
    States,
    /// An anim tree, through [`Crowd::tree`].
    Tree(TreeId),
    /// An animation graph, through [`Crowd::graph`].
    Graph(GraphId),
    /// One of the game's own, by the number that [`Crowd::add_driver`] has given it.
    Custom(u32),
}

impl From<TreeId> for DriverId {
    fn from(tree: TreeId) -> Self {
        Self::Tree(tree)
    }
}

impl From<GraphId> for DriverId {
    fn from(graph: GraphId) -> Self {
        Self::Graph(graph)
    }
}

impl<D> From<DriverHandle<D>> for DriverId {
    fn from(driver: DriverHandle<D>) -> Self {
        Self::Custom(driver.number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DriverKind {
    Clips,
    Unit,
    Tree,
    Graph,
    Custom,
}

impl DriverKind {
    /// Each with its word in a snapshot.
    pub const WORDS: [(&str, Self); 5] = [
        ("plain", Self::Clips),
        ("unit", Self::Unit),
        ("tree", Self::Tree),
        ("graph", Self::Graph),
        ("custom", Self::Custom),
    ];

    /// Whether it decides for a stretch of time, and not from instant to instant; see [`DriverStates`].
    #[inline]
    pub fn is_stepped(self) -> bool {
        matches!(self, Self::Tree | Self::Graph)
    }
}

/// A [`DriverId`] that has been checked.
#[derive(Clone, Copy)]
pub(super) struct DriverChoice {
    pub kind: DriverKind,
    /// Which tree, graph or driver of the game's.
    pub index: u32,
}

/// All the drivers of a crowd, each with its actors' states.
pub(super) struct Drivers {
    clips: Clips,
    pub units: Units,
    pub trees: Trees,
    pub graphs: Graphs,
    pub custom: CustomDrivers,
}

state!(Drivers: units, trees, graphs, custom; inline: clips);

/// Gives a name to the driver of a kind, borrowed as the tokens in brackets say, and evaluates an expression with it. Each
/// arm has the driver's own type, so a call in the expression can be inlined.
macro_rules! with_driver {
    ([$($borrow:tt)+] $drivers:expr, $kind:expr, |$driver:ident| $body:expr) => {
        match $kind {
            DriverKind::Clips => { let $driver = $($borrow)+ $drivers.clips; $body }
            DriverKind::Unit => { let $driver = $($borrow)+ $drivers.units; $body }
            DriverKind::Tree => { let $driver = $($borrow)+ $drivers.trees; $body }
            DriverKind::Graph => { let $driver = $($borrow)+ $drivers.graphs; $body }
            DriverKind::Custom => { let $driver = $($borrow)+ $drivers.custom; $body }
        }
    };
}

impl Drivers {
    pub fn new(t: &Tables) -> Self {
        let (trees, graphs, custom) = Default::default();
        Self { clips: Clips, units: Units::new(t), trees, graphs, custom }
    }

    #[inline]
    pub fn get(&self, kind: DriverKind) -> &dyn DriverStates {
        with_driver!([&] self, kind, |driver| driver)
    }

    #[inline]
    pub fn get_mut(&mut self, kind: DriverKind) -> &mut dyn DriverStates {
        with_driver!([&mut] self, kind, |driver| driver)
    }

    /// [`DriverStates::step`], which is called too often to go through a table.
    #[inline(always)]
    pub fn step(&mut self, kind: DriverKind, state: u32, turn: &mut Turn) -> i64 {
        with_driver!([&mut] self, kind, |driver| driver.step(state, turn))
    }
}

impl Crowd {
    /// Makes one of the game's own drivers known, so that actors can be given it. A driver of the same name is replaced,
    /// and its actors keep their states. A restored crowd has the names and states but not the code, so add each again.
    ///
    /// # Errors
    /// If the crowd has 1,024 others.
    pub fn add_driver<D: Driver>(&mut self, driver: D) -> Result<DriverHandle<D>> {
        self.drivers.custom.add(driver)
    }

    /// What one of the game's drivers remembers of an actor, as the last turn left it.
    ///
    /// # Errors
    /// If the id is stale, or the actor has another driver.
    pub fn driver_state<D: Driver>(&self, actor: ActorId, driver: DriverHandle<D>) -> Result<D::State> {
        Ok(self.drivers.custom.state_of::<D>(self.custom_state_of(actor, driver.number)?))
    }

    /// What drives an actor, with the calls since the last turn.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn driver(&self, actor: ActorId) -> Result<DriverId> {
        let (slot, tag) = (self.roster.get(actor)?, self.bank.tag());
        Ok(match slot.driver {
            DriverKind::Clips => DriverId::Clips,
            DriverKind::Unit => DriverId::States,
            DriverKind::Tree => DriverId::Tree(TreeId::new(tag, self.drivers.trees.tree_of(slot.state))),
            DriverKind::Graph => DriverId::Graph(GraphId::new(tag, self.drivers.graphs.graph_of(slot.state))),
            DriverKind::Custom => DriverId::Custom(self.drivers.custom.driver_of(slot.state)),
        })
    }

    /// The index of an actor's state with its driver, if that is of this kind.
    #[inline]
    pub(super) fn state_of(&self, actor: ActorId, kind: DriverKind) -> Result<u32> {
        let slot = self.roster.get(actor)?;
        if slot.driver == kind { Ok(slot.state) } else { Err(wrong_driver(actor, slot.driver)) }
    }

    pub(super) fn custom_state_of(&self, actor: ActorId, number: u32) -> Result<u32> {
        let state = self.state_of(actor, DriverKind::Custom)?;
        let other =
            || Error::new(ErrorKind::WrongController, format_args!("{actor} has another of the game's drivers"));
        Some(state).filter(|&state| self.drivers.custom.driver_of(state) == number).ok_or_else(other)
    }

    /// The driver that an actor's body has unless it is given another.
    pub(super) fn usual_driver(&self, index: u32) -> DriverId {
        if self.is_unit_body(self.roster.slots[index as usize].body) { DriverId::States } else { DriverId::Clips }
    }

    /// Refuses a driver that cannot drive a body. `rig` is that of the body's first model.
    #[inline(always)]
    pub(super) fn check_driver(&self, driver: DriverId, is_unit: bool, rig: u32) -> Result<DriverChoice> {
        let (kind, index) = match driver {
            DriverId::Clips => (DriverKind::Clips, NONE),
            DriverId::States if is_unit => (DriverKind::Unit, NONE),
            DriverId::States => {
                return Err(Error::new(ErrorKind::WrongController, "only a unit's body has states to drive it"));
            }
            DriverId::Tree(tree) => (DriverKind::Tree, tree.checked(&self.bank)?),
            DriverId::Graph(graph) => (DriverKind::Graph, graph.checked(&self.bank)?),
            DriverId::Custom(number) => (DriverKind::Custom, self.drivers.custom.check(number).map(|()| number)?),
        };
        let choice = DriverChoice { kind, index };
        check_rig(self.bank.tables(), self.rig_of_driver(choice), rig).map(|()| choice)
    }

    /// The rig that a driver's clips are for, or `NONE` if any will do.
    #[inline(always)]
    pub(super) fn rig_of_driver(&self, DriverChoice { kind, index }: DriverChoice) -> u32 {
        match kind {
            DriverKind::Tree => self.bank.tables().trees.trees[index as usize].rig,
            DriverKind::Graph => self.bank.tables().graphs.graphs[index as usize].rig,
            DriverKind::Clips | DriverKind::Unit | DriverKind::Custom => NONE,
        }
    }

    /// Replaces an actor's driver, whose state and attack go. The layers stay until a turn starts the new one.
    #[inline(always)]
    pub(super) fn install_driver(&mut self, index: u32, choice: DriverChoice, seed: Option<u64>) {
        let slot = self.roster.slots[index as usize];
        let (t, body) = (self.bank.tables(), self.bodies.bodies.get(slot.body));
        let seed = match slot.driver {
            DriverKind::Graph => self.drivers.graphs.seed_of(slot.state),
            _ => seed.or_else(|| body?.dice.0),
        };
        let state = match (choice.kind, body) {
            (DriverKind::Unit, Some(body)) => self.drivers.units.units.insert(Unit::new(
                self.span.kinds[slot.kind as usize].unit,
                body.dice,
                body.desyncs,
            )),
            (DriverKind::Clips | DriverKind::Unit, _) => NONE,
            (DriverKind::Tree, _) => self.drivers.trees.create(choice.index),
            (DriverKind::Graph, _) => self.drivers.graphs.create(t, choice.index, seed),
            (DriverKind::Custom, _) => self.drivers.custom.create(choice.index),
        };
        self.drop_driver(index);
        let slot = &mut self.roster.slots[index as usize];
        (slot.driver, slot.state) = (choice.kind, state);
    }

    /// Gives an actor another driver from the present time on.
    pub(super) fn hand_over(&mut self, actor: ActorId, choice: DriverChoice, fade: u32) {
        let slot = &mut self.roster.slots[actor.index()];
        if (slot.handover, slot.driver, slot.life) == (Handover::None, DriverKind::Unit, Life::Alive) {
            slot.handover = Handover::FromUnitStates;
        }
        self.install_driver(actor.index, choice, None);
        self.enqueue(None, actor, Queued::HandOver(fade));
    }

    #[inline(always)]
    pub(super) fn drop_driver(&mut self, index: u32) {
        let slot = &mut self.roster.slots[index as usize];
        let (driver, state) =
            (std::mem::replace(&mut slot.driver, DriverKind::Clips), std::mem::replace(&mut slot.state, NONE));
        // An actor that could not be read from a snapshot may have no state yet.
        if state != NONE {
            self.drivers.get_mut(driver).destroy(state);
        }
        self.timers[index as usize] = Timer::IDLE;
    }
}

/// Refuses clips for the rig `needed` on a model whose rig is `own`. `NONE` needs none.
#[inline]
pub(super) fn check_rig(t: &Tables, needed: u32, own: u32) -> Result<()> {
    if [NONE, own].contains(&needed) {
        return Ok(());
    }
    let [needed, own] = [needed, own].map(|rig| t.rigs.get(rig as usize).map_or("none", |rig| t.name(rig.name)));
    let message = format_args!("its clips were baked for rig `{needed}`, and the actor's rig is `{own}`");
    Err(Error::new(ErrorKind::WrongRig, message))
}

#[cold]
pub(super) fn wrong_driver(actor: ActorId, driver: DriverKind) -> Error {
    let what = match driver {
        DriverKind::Clips => "is a plain actor; command it through `plain`",
        DriverKind::Unit => "is a unit; command it through `unit`",
        DriverKind::Tree => "has an anim tree; command it through `tree`",
        DriverKind::Graph => "has a graph; command it through `graph`",
        DriverKind::Custom => "has one of the game's drivers; command it through `tell`",
    };
    Error::new(
        ErrorKind::WrongController,
        format_args!("{actor} {what}, lay clips over that with `overlay`, or use `set_driver`"),
    )
}
