//! An actor's tree in a snapshot. In a tree whose file has changed, nodes are found by their names.

use super::controllers::Turret;
use super::live::{Live, NodeState, find};
use super::modes::{ANIM, TRAVERSE, orient_modes};
use super::state::{Extras, Trees};
use crate::Result;
use crate::snapshot::{ANY_NUMBER, Archive, Need, Table};
use crate::time::MILLION;
use bytemuck::Zeroable;
use throng_formats::bank::NONE;
use throng_formats::bank::trees::{NO_NODE, Node};

/// More than calls and controllers together can give state to.
const MAX_NODES: usize = 2048;
const WEIGHT: std::ops::RangeInclusive<f32> = 0.0..=2e6;

/// The tree's nodes, and whether they are those that were stored.
struct Nodes<'a>(&'a [Node], bool);

impl Nodes<'_> {
    /// A node's place, or `NO_NODE`. One that is not `needed` may have gone.
    fn transfer(&self, a: &mut Archive, key: &'static str, place: &mut u16, needed: bool) -> Result<()> {
        let (t, &Self(nodes, is_same)) = (a.t, self);
        let Some(name) = a.text(key, nodes.get(usize::from(*place)).map(|node| t.name(node.name)))? else {
            *place = NO_NODE;
            return Ok(());
        };
        a.integer("index", place, 0..=if is_same { nodes.len() as u16 - 1 } else { NO_NODE })?;
        if !is_same {
            let names = || nodes.iter().map(|node| t.name(node.name));
            *place = names().position(|own| own == name).map_or(NO_NODE, |place| place as u16);
            if needed && *place == NO_NODE {
                return Err(a.missing("node", name, names()));
            }
        }
        Ok(())
    }

    /// A controller's three nodes, or none of them.
    fn transfer_three(&self, a: &mut Archive, keys: [&'static str; 3], places: &mut [u16; 3]) -> Result<()> {
        places.iter_mut().zip(keys).try_for_each(|(place, key)| self.transfer(a, key, place, true))?;
        a.ensure(*places == [NO_NODE; 3] || !places.contains(&NO_NODE), "a node is missing")
    }
}

impl Trees {
    /// In reading, `state` gets a new actor, whose rig is `rig`.
    pub fn transfer(&mut self, a: &mut Archive, state: &mut u32, rig: u32) -> Result<()> {
        let (t, mut tree) = (a.t, self.actors.get(*state).map_or(NONE, |actor| actor.tree));
        a.refer("tree", Table::TREE, &mut tree, Need::Always)?;
        let record = &t.trees.trees[tree as usize];
        a.ensure([NONE, rig].contains(&record.rig), "the tree is not for the actor's rig")?;
        let mut identity = record.identity;
        a.integer("identity", &mut identity, 0..=u32::MAX)?;
        if a.is_reading() {
            *state = self.create(tree);
        }
        let (nodes, mut extras) =
            (Nodes(record.nodes.of(t.trees.nodes), identity == record.identity), *self.extras_of(*state));
        let has_extras = bytemuck::bytes_of(&extras) != bytemuck::bytes_of(&Extras::NONE);
        let mut live = self.draft(t, *state, a.now);
        let mut stored = std::mem::take(live.nodes);
        a.list("nodes", &mut stored, (MAX_NODES, NodeState::zeroed()), |a, own| own.transfer(a, &nodes))?;
        stored.retain(|own| own.node != NO_NODE);
        for own in &stored {
            a.ensure(own.node != 0 && (own.flag == 0 || own.speaker != NO_NODE), "a node's state is impossible")?;
            let place = live.reach(own.node);
            live.nodes[place] = NodeState { above: live.nodes[place].above, ..*own };
        }
        a.ensure(live.nodes.len() <= MAX_NODES, "there are too many nodes")?;
        if a.is_patched {
            refit(&mut live, &stored);
        }
        if a.has("has_extras", has_extras)? {
            extras.transfer(a, &nodes, &mut live)?;
            *self.extras_mut(*state) = extras;
        }
        self.commit(*state);
        Ok(())
    }
}

/// A group that a patch has put above a node is raised, and a clip that has lost its length is rewound.
fn refit(live: &mut Live, stored: &[NodeState]) {
    for place in 0..live.nodes.len() {
        let node = live.nodes[place].node;
        if !stored.iter().any(|own| own.node == node) {
            (live.nodes[place].weight, live.nodes[place].goal) = (1.0, 1.0);
        }
        if !live.node(node).is(Node::GROUP) && live.rewound_clock(node).period() == 0 {
            live.nodes[place].clock = live.rewound_clock(node);
        }
    }
}

impl NodeState {
    fn transfer(&mut self, a: &mut Archive, nodes: &Nodes) -> Result<()> {
        a.number("goal", &mut self.goal, WEIGHT)?;
        nodes.transfer(a, "node", &mut self.node, self.goal > 0.0)?;
        a.number("weight", &mut self.weight, WEIGHT)?;
        a.number("earlier_weight", &mut self.earlier_weight, WEIGHT)?;
        a.number("blend_left", &mut self.left, 0.0..=1e10)?;
        a.integer("rate", &mut self.rate, 0..=1000 * MILLION)?;
        a.integer("flag", &mut self.flag, 0..=u32::MAX)?;
        nodes.transfer(a, "speaker", &mut self.speaker, self.flag != 0)?;
        a.integer("has_ended", &mut self.has_ended, 0..=1)?;
        self.clock.transfer(a)?;
        a.ensure(self.clock.rate() >= 0, "the clock runs backwards")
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
    fn transfer(&mut self, a: &mut Archive, nodes: &Nodes, live: &mut Live) -> Result<()> {
        a.integer("users", &mut self.users, 0..=u32::MAX)?;
        a.numbers("position", &mut self.position)?;
        a.number("heading", &mut self.heading, ANY_NUMBER)?;
        transfer_mode(a, "anim_mode", &mut self.modes[0], ANIM)?;
        transfer_mode(a, "traverse_mode", &mut self.modes[1], TRAVERSE)?;
        transfer_mode(a, "orient_mode", &mut self.modes[2], orient_modes(0.0))?;
        a.number("orient_angle", &mut self.orient_angle, ANY_NUMBER)?;

        nodes.transfer(a, "attacker", &mut self.attacker, true)?;
        let attacker = find(live.nodes, self.attacker);
        self.swing.transfer(a, attacker.map_or(NONE, |_| live.node(self.attacker).clip), 0)?;
        let is_sound = self.swing.is_on() == (self.attacker != NO_NODE) && self.swing.is_on() == attacker.is_some();
        a.ensure(is_sound, "the attack has no leaf")?;
        if let Some(place) = attacker.filter(|_| a.is_patched && self.swing.next_hit >= a.now) {
            live.nodes[place].clock = self.swing.rejoin(live.nodes[place].clock, a.now, self.swing.hit_phase);
        }

        let Self { scene, look_at, prone, turret, .. } = self;
        a.group("scripted", |a| {
            nodes.transfer(a, "leaf", &mut scene.leaf, true)?;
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
            nodes.transfer(a, "grid", &mut turret.node, true)?;
            let grid = Some(turret.node).filter(|&node| node != NO_NODE).and_then(|node| Turret::measure(live, node));
            (turret.rows, turret.columns) = grid.map_or((0, 0), |(rows, columns)| (rows, columns.into()));
            a.number("step", &mut turret.step, 0.001..=360.0)?;
            a.number("yaw", &mut turret.yaw, -1e9..=1e9)?;
            a.number("pitch", &mut turret.pitch, -1e9..=1e9)
        })
    }
}
