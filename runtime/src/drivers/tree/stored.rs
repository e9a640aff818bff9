//! An actor's tree in a snapshot. In a tree whose file has changed, nodes are found by their names.

use super::calls::{Action, CheckedSet, TreeCommand};
use super::commands::MAX_WEIGHT;
use super::controllers::Turret;
use super::live::Goal;
use super::live::{Live, NodeState, find};
use super::modes::{ANIM, TRAVERSE, orient_modes};
use super::patch::{self, Stored};
use super::state::{Extras, Trees};
use crate::core::clock::{AttackTimer, CheckedAttack, transfer_hit_phase, transfer_repeat};
use crate::core::snapshot::{ANY_NUMBER, Archive, Need, Table};
use crate::core::time::MILLION;
use crate::drivers::ActorParts;
use crate::{Error, Result};
use bytemuck::Zeroable;
use throng_formats::bank::NONE;
use throng_formats::bank::trees::{NO_NODE, Node};

/// More than calls and controllers together can give state to.
const MAX_NODES: usize = 2048;
const WEIGHT: std::ops::RangeInclusive<f32> = 0.0..=patch::HEAVIEST;

/// The tree's nodes, and whether they are those that were stored.
struct Nodes<'a>(&'a [Node], bool);

impl Nodes<'_> {
    /// A node's place, which is `NO_NODE` if there is none or it has gone. Gives the name of one that has gone.
    fn transfer_any<'a>(&self, a: &mut Archive<'a>, key: &'static str, place: &mut u16) -> Result<Option<&'a str>> {
        let (t, &Self(nodes, is_same)) = (a.t, self);
        let Some(name) = a.text(key, nodes.get(usize::from(*place)).map(|node| t.name(node.name)))? else {
            *place = NO_NODE;
            return Ok(None);
        };
        a.integer("index", place, 0..=if is_same { nodes.len() as u16 - 1 } else { NO_NODE })?;
        if !is_same {
            let find = |name: &str| nodes.iter().position(|node| t.name(node.name) == name);
            *place = find(a.present_name(name, |name| find(name).is_some())).map_or(NO_NODE, |place| place as u16);
        }
        Ok((*place == NO_NODE).then_some(name))
    }

    /// The same for a node that must not have gone.
    fn transfer(&self, a: &mut Archive, key: &'static str, place: &mut u16) -> Result<()> {
        self.transfer_any(a, key, place)?.map_or(Ok(()), |name| Err(self.missing(a, name)))
    }

    fn missing(&self, a: &Archive, name: &str) -> Error {
        a.missing("node", name, self.0.iter().map(|node| a.t.name(node.name)))
    }

    /// A controller's three nodes, or none of them.
    fn transfer_three(&self, a: &mut Archive, keys: [&'static str; 3], places: &mut [u16; 3]) -> Result<()> {
        places.iter_mut().zip(keys).try_for_each(|(place, key)| self.transfer(a, key, place))?;
        a.ensure(*places == [NO_NODE; 3] || !places.contains(&NO_NODE), "a node is missing")
    }
}

impl Trees {
    pub(super) fn transfer_state(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()> {
        let (t, mut tree) = (a.t, self.actors.get(*state).map_or(NONE, |actor| actor.tree));
        a.refer("tree", Table::TREE, &mut tree, Need::Always)?;
        let record = &t.trees.trees[tree as usize];
        a.ensure(actor.rig.is_none_or(|rig| [NONE, rig].contains(&record.rig)), "the tree is not for the actor's rig")?;
        let mut identity = record.identity;
        a.integer("identity", &mut identity, 0..=u32::MAX)?;
        if a.is_reading() {
            *state = self.create(tree);
        }
        let (nodes, mut extras) =
            (Nodes(record.nodes.of(t.trees.nodes), identity == record.identity), *self.extras_of(*state));
        let has_extras = bytemuck::bytes_of(&extras) != bytemuck::bytes_of(&Extras::NONE);
        let mut live = self.draft(t, *state, a.now);
        let mut stored = Vec::from_iter(live.nodes.drain(..).map(Stored::new));
        a.list("nodes", &mut stored, (MAX_NODES, Stored::new(NodeState::zeroed())), |a, own| own.transfer(a, &nodes))?;
        if a.is_patched || !nodes.1 {
            patch::follow_changes(&mut stored, nodes.0, a.version() >= 2).map_err(|name| nodes.missing(a, name))?;
        }
        stored.retain(|own| own.state.node != NO_NODE);
        for &Stored { state: own, .. } in &stored {
            a.ensure(own.node != 0 && (own.flag == 0 || own.speaker != NO_NODE), "a node's state is impossible")?;
            let place = live.reach(own.node);
            live.nodes[place] = NodeState { above: live.nodes[place].above, ..own };
        }
        a.ensure(live.nodes.len() <= MAX_NODES, "there are too many nodes")?;
        if a.is_patched {
            patch::refit(&mut live, &stored);
        }
        if a.has("has_extras", has_extras)? {
            extras.transfer(a, &nodes, &mut live, actor.attack)?;
            *self.extras_mut(*state) = extras;
        }
        self.commit(*state);
        Ok(())
    }
}

impl<'a> Stored<'a> {
    fn transfer(&mut self, a: &mut Archive<'a>, nodes: &Nodes) -> Result<()> {
        let own = &mut self.state;
        a.number("goal", &mut own.goal, WEIGHT)?;
        self.lost_name = nodes.transfer_any(a, "node", &mut own.node)?;
        if a.version() >= 2 {
            a.integer("above", &mut own.above, 0..=u16::MAX)?;
        }
        a.number("weight", &mut own.weight, WEIGHT)?;
        a.number("earlier_weight", &mut own.earlier_weight, WEIGHT)?;
        a.number("blend_left", &mut own.left, 0.0..=1e10)?;
        a.integer("rate", &mut own.rate, 0..=1000 * MILLION)?;
        a.integer("flag", &mut own.flag, 0..=u32::MAX)?;
        self.lost_speaker = nodes.transfer_any(a, "speaker", &mut own.speaker)?;
        a.integer("has_ended", &mut own.has_ended, 0..=1)?;
        own.clock.transfer(a)?;
        a.ensure(own.clock.rate() >= 0, "the clock runs backwards")
    }
}

/// A mode's place in its list is stored as its word.
fn transfer_mode<T, const N: usize>(
    a: &mut Archive,
    key: &'static str,
    place: &mut u16,
    modes: [(&'static str, T); N],
) -> Result<()> {
    a.choice(key, place, &std::array::from_fn::<_, N, _>(|place| (modes[place].0, place as u16)))
}

impl Extras {
    fn transfer(&mut self, a: &mut Archive, nodes: &Nodes, live: &mut Live, attack: &mut AttackTimer) -> Result<()> {
        a.integer("users", &mut self.users, 0..=u32::MAX)?;
        a.numbers("position", &mut self.position)?;
        a.number("heading", &mut self.heading, ANY_NUMBER)?;
        transfer_mode(a, "anim_mode", &mut self.modes[0], ANIM)?;
        transfer_mode(a, "traverse_mode", &mut self.modes[1], TRAVERSE)?;
        transfer_mode(a, "orient_mode", &mut self.modes[2], orient_modes(0.0))?;
        a.number("orient_angle", &mut self.orient_angle, ANY_NUMBER)?;

        nodes.transfer(a, "attacker", &mut self.attacker)?;
        let attacker = find(live.nodes, self.attacker);
        attack.transfer(a, attacker.map_or(NONE, |_| live.node(self.attacker).clip), 0)?;
        let is_sound = attack.is_on() == (self.attacker != NO_NODE) && attack.is_on() == attacker.is_some();
        a.ensure(is_sound, "the attack has no leaf")?;
        if let Some(place) = attacker.filter(|_| a.is_patched && attack.next_hit >= a.now) {
            live.nodes[place].clock = attack.rejoin(live.nodes[place].clock, a.now, attack.hit_phase);
        }

        let Self { scene, look_at, prone, turret, .. } = self;
        a.group("scripted", |a| {
            nodes.transfer(a, "leaf", &mut scene.leaf)?;
            a.doubles("places", scene.places.as_flattened_mut())?;
            a.integer("is_death_plant", &mut scene.plants, 0..=1)?;
            a.integer("is_new", &mut scene.is_new, 0..=1)?;
            a.integer("has_warp", &mut scene.has_warp, 0..=1)
        })?;
        a.group("look_at", |a| {
            nodes.transfer_three(a, ["straight", "left", "right"], &mut look_at.nodes)?;
            look_at.limits.iter_mut().zip(["max", "limit"]).try_for_each(|(angle, key)| angle.transfer(a, key))?;
            a.numbers("target", &mut look_at.target)?;
            a.number("angle", &mut look_at.angle, -181.0..=181.0)?;
            a.number("speed", &mut look_at.speed, 0.0..=1e9)?;
            a.integer("is_tracking", &mut look_at.tracks, 0..=1)
        })?;
        a.group("prone", |a| {
            nodes.transfer_three(a, ["down", "straight", "up"], &mut prone.nodes)?;
            prone.fraction.transfer(a, "fraction")?;
            a.numbers("range", &mut prone.range)?;
            a.number("bend", &mut prone.bend, ANY_NUMBER)?;
            let is_set = prone.nodes[0] != NO_NODE && prone.range[0] < 0.0 && prone.range[1] > 0.0;
            a.ensure(is_set || prone.nodes[0] == NO_NODE && !prone.is_on(a.now), "prone has no nodes")
        })?;
        a.group("turret", |a| {
            nodes.transfer(a, "grid", &mut turret.node)?;
            let grid = Some(turret.node).filter(|&node| node != NO_NODE).and_then(|node| Turret::measure(live, node));
            (turret.rows, turret.columns) = grid.map_or((0, 0), |(rows, columns)| (rows, columns.into()));
            a.number("step", &mut turret.step, 0.001..=360.0)?;
            a.number("yaw", &mut turret.yaw, -1e9..=1e9)?;
            a.number("pitch", &mut turret.pitch, -1e9..=1e9)
        })
    }
}

impl TreeCommand {
    pub const BLANK: Self = Self { tree: NONE, action: Action::Repeat(0) };

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.refer("tree", Table::TREE, &mut self.tree, Need::Always)?;
        let (t, mut unused) = (a.t, Vec::new());
        let (live, record) = (Live::new(t, self.tree, &mut unused, 0), &t.trees.trees[self.tree as usize]);
        let mut identity = record.identity;
        a.integer("identity", &mut identity, 0..=u32::MAX)?;
        let nodes = Nodes(live.tree, identity == record.identity);
        let transfer_node = |a: &mut Archive, node: &mut u16| {
            nodes.transfer(a, "node", node)?;
            a.ensure(*node != NO_NODE, "the call has no node")
        };

        let (goal, [knob, limited, restart]) = (Goal::new(0.0, 0.0), [false; 3]);
        let set = CheckedSet { node: NO_NODE, top: NO_NODE, goal, knob, limited, restart, attack: None };
        let blanks = [("set", Action::Set(set)), ("clear", Action::Clear(NO_NODE, 0.0)), ("repeat", Action::Repeat(0))];
        a.variant("action", &mut self.action, &blanks)?;
        match &mut self.action {
            Action::Repeat(repeat) => transfer_repeat(a, repeat),
            Action::Clear(node, blend) => transfer_node(a, node).and_then(|()| a.number("blend", blend, 0.0..=3600.0)),
            Action::Set(CheckedSet {
                node,
                top,
                goal: Goal { goal, blend, rate, flag },
                knob,
                limited,
                restart,
                attack,
            }) => {
                transfer_node(a, node)?;
                nodes.transfer(a, "top", top)?;
                a.number("goal", goal, 0.0..=MAX_WEIGHT)?;
                a.number("blend", blend, 0.0..=3600.0)?;
                a.integer("rate", rate, 0..=1000 * MILLION)?;
                a.integer("flag", flag, 0..=u32::MAX)?;
                [("knob", knob), ("limited", limited), ("restart", restart)]
                    .into_iter()
                    .try_for_each(|(key, is)| a.flag(key, is))?;
                if a.has("attacks", attack.is_some())? {
                    let (attack, hit_phase) = attack.get_or_insert((CheckedAttack::BLANK, 0));
                    attack.transfer(a)?;
                    transfer_hit_phase(a, live.node(*node).clip, hit_phase)?;
                }
                a.ensure(
                    live.check_nodes(*node, *top, *flag != 0, attack.is_some()).is_ok(),
                    "the call does not suit its node",
                )
            }
        }
    }
}
