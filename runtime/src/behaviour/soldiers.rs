//! Every soldier's state, as plain data.

use super::nodes::Nodes;
use super::route::Route;
use super::{Effect, Hand, Interruption, Label, ScriptState, SoldierCommands, Variables};
use crate::drivers::tree::{Flag, TreeInfo};
use crate::{ActorId, Crowd, Error, ErrorKind, Event, Result, Time};
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3Default;

/// The soldiers among one crowd's actors. It can be cloned with the crowd, and sent to another thread.
#[derive(Clone, Debug, Default)]
pub struct Soldiers {
    /// By the index of the actor.
    pub(super) records: Vec<Option<Record>>,
    pub(super) nodes: Vec<Nodes>,
    effects: Vec<Effect>,
    /// The end of the last turn whose events were heard.
    pub(super) heard: Time,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub actor: ActorId,
    pub seed: u64,
    pub variables: Variables,
    pub tracked: ScriptState,
    /// The one that is picked, if any.
    pub behaviour: Option<Label>,
    /// A script lives only while this stays as it was.
    pub kills: u64,
    pub route: Option<Route>,
    /// Why his last route ended early, for the scripts that wait for it. Like them, it is neither hashed nor saved.
    pub interruption: Option<Interruption>,
    /// The gun whose tree he has acquired.
    pub turret: Option<ActorId>,
}

impl Record {
    pub const fn new(actor: ActorId, seed: u64, now: Time) -> Self {
        let tracked = ScriptState { label: Label::NONE, reason: Label::NONE, previous: Label::NONE };
        Self {
            actor,
            seed,
            variables: Variables::new(now),
            tracked,
            behaviour: None,
            kills: 0,
            route: None,
            interruption: None,
            turret: None,
        }
    }
}

fn no_soldier(actor: ActorId) -> Error {
    Error::new(ErrorKind::NotConfigured, format_args!("{actor} is no soldier; add it to the soldiers first"))
}

impl Soldiers {
    /// The flag under which the clips on the way to a pose report.
    pub const POSE_FLAG: Flag = Flag::named("pose_movement");

    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a tree other nodes than the usual ones, as pairs of the usual name and its own: `("body", "torso")`. A tree
    /// that is not configured has the usual names. One of those that it lacks fails the first call that needs it.
    ///
    /// # Errors
    /// If either name of a pair is unknown.
    pub fn configure(&mut self, tree: TreeInfo, renamed: &[(&str, &str)]) -> Result<()> {
        let nodes = Nodes::resolve(tree, renamed)?;
        self.nodes.retain(|known| known.tree != nodes.tree);
        self.nodes.push(nodes);
        Ok(())
    }

    /// Makes an actor a soldier, until it is despawned, and puts his gun in his right hand. His random numbers come from
    /// `seed`.
    ///
    /// # Errors
    /// If the actor has no tree, or is a soldier already.
    pub fn add(&mut self, crowd: &mut Crowd, actor: ActorId, seed: u64) -> Result<()> {
        crowd.tree_state(actor)?;
        if self.contains(actor) {
            return Err(Error::argument(format_args!("{actor} is a soldier already")));
        }
        self.records.resize(self.records.len().max(actor.index() + 1), None);
        self.bury(crowd, actor.index());
        self.records[actor.index()] = Some(Record::new(actor, seed, crowd.now()));
        self.command(crowd, actor)?.put_gun(Hand::Right);
        Ok(())
    }

    /// Whether the actor has been added.
    pub fn contains(&self, actor: ActorId) -> bool {
        self.record(actor).is_some()
    }

    /// A soldier's state variables.
    ///
    /// # Errors
    /// If the actor is no soldier.
    pub fn variables(&self, actor: ActorId) -> Result<&Variables> {
        self.record(actor).map(|record| &record.variables).ok_or_else(|| no_soldier(actor))
    }

    /// The calls for one soldier.
    ///
    /// # Errors
    /// If the id is stale, or the actor is no soldier.
    pub fn command<'a>(&'a mut self, crowd: &'a mut Crowd, actor: ActorId) -> Result<SoldierCommands<'a>> {
        crowd.tree(actor)?;
        let record = self.records.get_mut(actor.index()).and_then(Option::as_mut);
        let own = record.filter(|record| record.actor == actor).ok_or_else(|| no_soldier(actor))?;
        Ok(SoldierCommands { time: crowd.now(), crowd, own, nodes: &mut self.nodes, effects: &mut self.effects })
    }

    /// Call it after each [`advance`](Crowd::advance), with that turn's events. It takes each soldier along his way to a
    /// pose, and forgets those who were despawned.
    ///
    /// # Errors
    /// The first fault of a soldier who could not go on, as when his tree was taken away. The others have gone on.
    pub fn update(&mut self, crowd: &mut Crowd, events: &[Event]) -> Result<()> {
        let mut outcome = Ok(());
        for event in self.news(crowd, events) {
            outcome = outcome.and(self.pass(crowd, event.actor, event.time)).and(self.hear(crowd, event));
        }
        outcome.and(self.end_turn(crowd))
    }

    /// Takes what the soldiers have asked of the game since the last time, in the order that they asked.
    pub fn drain_effects(&mut self) -> impl ExactSizeIterator<Item = Effect> {
        self.effects.drain(..)
    }

    /// A hash of each soldier's variables, behaviour, route and turret, for peers to compare beside
    /// [`Crowd::lockstep_hash`]. What an `async` behaviour holds between its waits is not in it.
    pub fn lockstep_hash(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        for own in self.records.iter().flatten() {
            (own.actor.to_bits(), own.seed, own.turret.map_or(0, ActorId::to_bits)).hash(&mut hasher);
            own.variables.hash(&mut hasher);
            (own.behaviour.is_some(), own.route.is_some()).hash(&mut hasher);
            hasher.write(&own.behaviour.unwrap_or_default().bytes);
            own.route.iter().for_each(|route| route.hash(&mut hasher));
        }
        self.nodes.iter().flat_map(Nodes::bits).for_each(|bits| hasher.write_u64(bits));
        hasher.finish()
    }

    pub(super) fn record(&self, actor: ActorId) -> Option<&Record> {
        self.records.get(actor.index())?.as_ref().filter(|record| record.actor == actor)
    }

    /// The turn's notes, unless they have been heard already.
    pub(super) fn news<'a>(&mut self, crowd: &Crowd, events: &'a [Event]) -> impl Iterator<Item = &'a Event> + use<'a> {
        let is_new = std::mem::replace(&mut self.heard, crowd.now()) != crowd.now();
        events.iter().filter(move |event| is_new && event.flag.is_some())
    }

    /// Does what falls due on an actor's route up to a time of the last turn.
    pub(super) fn pass(&mut self, crowd: &mut Crowd, actor: ActorId, time: Time) -> Result<()> {
        self.on_route(crowd, actor, |soldier| soldier.pass(time))
    }

    pub(super) fn hear(&mut self, crowd: &mut Crowd, event: &Event) -> Result<()> {
        self.on_route(crowd, event.actor, |soldier| soldier.hear(event))
    }

    /// A fault ends the route.
    fn on_route(
        &mut self,
        crowd: &mut Crowd,
        actor: ActorId,
        work: impl FnOnce(&mut SoldierCommands) -> Result<()>,
    ) -> Result<()> {
        if self.record(actor).is_none_or(|own| own.route.is_none()) || !crowd.contains(actor) {
            return Ok(());
        }
        let mut soldier = self.command(crowd, actor)?;
        work(&mut soldier).inspect_err(|_| soldier.own.route = None)
    }

    pub(super) fn end_turn(&mut self, crowd: &mut Crowd) -> Result<()> {
        let mut outcome = Ok(());
        for index in 0..self.records.len() {
            self.bury(crowd, index);
            let actor = self.records[index].as_ref().map(|own| own.actor);
            let go_on = |soldier: &mut SoldierCommands| soldier.pass(soldier.time).and_then(|()| soldier.check_step());
            outcome = outcome.and(actor.map_or(Ok(()), |actor| self.on_route(crowd, actor, go_on)));
        }
        outcome
    }

    /// Forgets a soldier if he was despawned.
    fn bury(&mut self, crowd: &mut Crowd, index: usize) {
        if let Some(mut own) = self.records[index].take_if(|own| !crowd.contains(own.actor)) {
            let (nodes, effects) = (&mut self.nodes, &mut self.effects);
            SoldierCommands { time: crowd.now(), crowd, own: &mut own, nodes, effects }.kill();
        }
    }
}
