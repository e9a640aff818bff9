//! What one actor is asked to do, in names that outlast a bank, and a crowd that plays it to any time.

use crate::Outcome;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use throng::graph::ParameterKind;
use throng::tree::behaviour::{Effect, Movement, Pose, Soldiers};
use throng::tree::{Flag, Set};
use throng::{
    ActorId, Attack, Bank, Crowd, Event, Events, Playback, Selection, Spawn, Stage, Time, Transform, UnitInfo, ms,
};
use throng_formats::source::zero_ad::Offset;

/// Trees and graphs decide once a turn, so every replay takes the same turns.
pub const TURN: Duration = ms(20);
/// Only a flagged node reports its notes.
const NOTES: Flag = Flag::named("viewer");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unit,
    Tree,
    Graph,
    Clip,
    Mesh,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub kind: Kind,
    pub name: String,
}

impl Subject {
    /// All that can be picked. Meshes are listed only where nothing moves.
    pub fn all(bank: &Bank, unbaked: &[String]) -> Vec<Self> {
        let mut units = Vec::from_iter(bank.units().map(|unit| unit.name()).chain(unbaked.iter().map(String::as_str)));
        // The first is shown when a file is opened, and a soldier makes a better start than a tree.
        units.sort_unstable_by_key(|&name| (!name.starts_with("units/"), name));
        units.dedup();
        let mut all = Vec::from_iter(units.into_iter().map(|name| (Kind::Unit, name)));
        all.extend(bank.trees().map(|tree| (Kind::Tree, tree.name())));
        all.extend(bank.graphs().map(|graph| (Kind::Graph, graph.name())));
        all.extend(bank.clips().map(|clip| (Kind::Clip, clip.name())));
        if all.is_empty() {
            all.extend(bank.meshes().filter(|mesh| !mesh.triangles().is_empty()).map(|mesh| (Kind::Mesh, mesh.name())));
        }
        all.into_iter().map(|(kind, name)| Self { kind, name: name.into() }).collect()
    }
}

/// What the user does to a tree or a graph while it plays.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// Gives a node a weight. Names need not be unique, so it goes by its place and its name.
    Weigh(usize, String, f32),
    /// Plays a node alone, from its start.
    Solo(usize, String),
    /// Sends a soldier on his way to a pose and a movement.
    Route(Pose, Movement),
    /// Sets a parameter. All but a vector and a target take the first number.
    Set(String, [f32; 3]),
    /// Sets an Id parameter, or with no text clears it or a target.
    Name(String, String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Act {
    pub subject: Subject,
    pub state: String,
    pub seed: Option<u64>,
    /// The names of the variants that are selected.
    pub variants: Vec<String>,
    /// The names of the meshes that are not drawn.
    pub hidden: BTreeSet<String>,
    /// Where props have been moved since the last bake, by the keys of their [parts](crate::parts::Part).
    pub offsets: BTreeMap<String, Offset>,
    /// In place of the template's.
    pub speed: Option<f32>,
    /// In place of the template's.
    pub attack: Option<Attack>,
    /// In order of time.
    pub orders: Vec<(Time, Order)>,
}

impl Act {
    pub fn new(subject: Subject) -> Self {
        let (variants, hidden, offsets, orders) = Default::default();
        Self { subject, state: "idle".into(), seed: None, variants, hidden, offsets, speed: None, attack: None, orders }
    }

    pub fn unit<'a>(&self, bank: &'a Bank) -> Option<UnitInfo<'a>> {
        bank.units().find(|unit| self.subject.kind == Kind::Unit && unit.name() == self.subject.name)
    }

    /// The unit's speed over the ground, if it walks or runs.
    pub fn ground_speed(&self, bank: &Bank) -> Option<f32> {
        let unit = self.unit(bank)?;
        let (_, own) =
            [("walk", unit.walk_speed()), ("run", unit.run_speed())].into_iter().find(|gait| gait.0 == self.state)?;
        Some(self.speed.unwrap_or(if own > 0.0 { own.min(1000.0) } else { 1.0 }))
    }

    /// The unit's hits, if it attacks.
    pub fn timing(&self, bank: &Bank) -> Option<Attack> {
        let own = self
            .unit(bank)?
            .attacks()
            .find(|&(state, _)| bank.text(state) == Ok(&self.state))
            .map(|(_, attack)| attack);
        let own = own.or(self.state.starts_with("attack_").then_some(Attack::every(ms(1000))))?;
        Some(self.attack.unwrap_or(Attack::every(own.repeat().max(ms(1))).first_hit_in(own.first_hit())))
    }

    fn begin(&self, crowd: &mut Crowd) -> Outcome<ActorId> {
        let (bank, name) = (crowd.bank().clone(), &self.subject.name);
        let seeded = |spawn: Spawn<'static>| self.seed.map_or(spawn, |seed| spawn.seed(seed)).without_desync();
        Ok(match self.subject.kind {
            Kind::Unit => {
                // A unit has eight selections. Any further names count as given at the spawn.
                let names = Vec::from_iter(self.variants.iter().filter_map(|variant| bank.name(variant).ok()));
                let spawn = seeded(bank.unit(name)?.into()).driver(throng::DriverId::States);
                let actor = crowd.spawn(spawn.variants(names.get(8..).unwrap_or_default()))?;
                let (mut unit, state) = (crowd.unit(actor)?.fade(Duration::ZERO), bank.name(&self.state)?);
                let selections = [Selection::VARIANT, Selection::GARRISON, Selection::HEALTH];
                for (selection, &name) in selections.into_iter().chain((0..).map_while(Selection::custom)).zip(&names) {
                    unit.select(selection, name)?;
                }
                match self.timing(&bank) {
                    Some(attack) => unit.attack(state, attack)?,
                    None if self.state == "death" => unit.die()?,
                    None => unit.play(state, self.ground_speed(&bank).unwrap_or(1.0))?,
                };
                actor
            }
            Kind::Clip => {
                let clip = bank.clip_info(bank.clip(name)?)?;
                let (actor, stage) =
                    (crowd.spawn(clip.rig().id())?, if clip.is_additive() { Stage::additive(0) } else { Stage::BASE });
                crowd.plain(actor)?.stage(stage).play(Playback::new(clip.id()))?;
                actor
            }
            Kind::Tree => crowd.spawn(bank.tree(name)?)?,
            Kind::Graph => crowd.spawn(seeded(bank.graph(name)?.into()))?,
            Kind::Mesh => crowd.spawn(bank.mesh(name)?)?,
        })
    }
}

/// An act as far as it has been played.
pub struct Run {
    pub crowd: Crowd,
    pub actor: ActorId,
    /// All so far.
    pub events: Vec<Event>,
    /// A tree's actor is a soldier, whose notes have their effects.
    pub soldiers: Soldiers,
    /// All that he has asked of the game.
    pub effects: Vec<Effect>,
    /// Where root motion had taken the actor at the start of the last turn.
    pub travelled: Transform,
    /// How many of the act's orders have been given.
    given: usize,
    /// The last order that was refused.
    pub refusal: Option<String>,
}

impl Run {
    pub fn new(bank: &Bank, act: &Act) -> Outcome<Self> {
        let mut crowd = Crowd::new(bank.clone());
        let actor = act.begin(&mut crowd)?;
        for mesh in act.hidden.iter().filter_map(|mesh| bank.mesh(mesh).ok()) {
            crowd.actor(actor)?.hide(mesh)?;
        }
        let (mut soldiers, events, effects) = (Soldiers::new(), Vec::new(), Vec::new());
        if act.subject.kind == Kind::Tree {
            soldiers.add(&mut crowd, actor, 0)?;
            soldiers.drain_effects().for_each(drop);
        }
        Ok(Self { crowd, actor, events, soldiers, effects, travelled: Transform::IDENTITY, given: 0, refusal: None })
    }

    /// Makes `time` lie in the span, by playing again from the start if it has passed.
    pub fn play_to(&mut self, act: &Act, time: Time) -> Outcome {
        if time < self.crowd.span().start() {
            *self = Self::new(self.crowd.bank(), act)?;
        }
        let mut events = Events::new();
        loop {
            while let Some((_, order)) = act.orders.get(self.given).filter(|(due, _)| *due <= self.crowd.now()) {
                // A reload may have taken away what an order names, and the rest is still worth seeing.
                self.refusal = self.give(order).err().map(|fault| fault.to_string());
                self.given += 1;
            }
            if self.crowd.now() >= time && self.crowd.now() > Time::ZERO {
                return Ok(());
            }
            if self.crowd.span().contains(self.actor) {
                self.crowd.span().apply_root_motion(&[self.actor], std::slice::from_mut(&mut self.travelled))?;
            }
            self.crowd.advance(TURN, &mut events)?;
            self.events.extend(&events);
            if let Err(fault) = self.hear(&events) {
                self.refusal = Some(fault.to_string());
            }
            self.effects.extend(self.soldiers.drain_effects());
        }
    }

    fn hear(&mut self, events: &[Event]) -> throng::Result<()> {
        self.soldiers.update(&mut self.crowd, events)?;
        let mut notes = events.iter().filter(|event| event.flag == Some(NOTES));
        notes.try_for_each(|note| self.soldiers.command(&mut self.crowd, self.actor)?.handle_note(note).map(drop))
    }

    fn give(&mut self, order: &Order) -> Outcome {
        let (bank, Self { crowd, actor, soldiers, .. }) = (self.crowd.bank().clone(), self);
        match order {
            Order::Weigh(place, name, _) | Order::Solo(place, name) => {
                let tree = bank.tree_info(crowd.tree_state(*actor)?.tree())?;
                let node = tree.nodes().nth(*place).filter(|node| node.name() == name);
                let node = node.map_or_else(|| bank.node_info(tree.node(name)?), Ok)?;
                let set = if node.is_leaf() { Set::new(node.id()).flagged(NOTES) } else { Set::new(node.id()) };
                if matches!(order, Order::Solo(..)) {
                    // He leaves the way to a pose that he was on.
                    soldiers.command(crowd, *actor)?.kill();
                }
                crowd.tree(*actor)?.set(match order {
                    Order::Weigh(.., weight) => set.weight(*weight),
                    _ => set.knob_all(tree.root()).restart(),
                })?;
            }
            &Order::Route(pose, movement) => soldiers.command(crowd, *actor)?.set_pose_movement(pose, movement)?,
            Order::Set(name, _) | Order::Name(name, _) => {
                let graph = bank.graph_info(crowd.graph_state(*actor)?.graph().id())?;
                let (id, mut animator) = (graph.parameter(name)?, crowd.graph(*actor)?);
                match (order, graph.parameters().find(|parameter| parameter.id == id).map(|parameter| parameter.kind)) {
                    (Order::Set(_, [number, ..]), Some(ParameterKind::Float)) => animator.set_float(id, *number),
                    (Order::Set(_, [number, ..]), Some(ParameterKind::Int)) => animator.set_int(id, *number as i32),
                    (Order::Set(_, vector), Some(ParameterKind::Vector)) => animator.set_vector(id, *vector),
                    (Order::Set(_, place), Some(ParameterKind::Target)) => animator.set_target(id, *place),
                    (Order::Set(_, [number, ..]), _) => animator.set_bool(id, *number != 0.0),
                    (_, Some(ParameterKind::Target)) => animator.clear_target(id),
                    (Order::Name(_, text), _) if !text.is_empty() => animator.set_id(id, bank.name(text)?),
                    _ => animator.set_id(id, None),
                }?;
            }
        }
        Ok(())
    }
}
