//! The calls that give an actor a tree and weight its nodes.

use super::info::not_a_leaf;
use super::live::{Aim, LEAST, Live, MAX_LIVE, ROOT, find};
use super::state::Extras;
use super::{Flag, NodeId, Set, TreeState};
use crate::core::clock::{Clock, Swing, micros_at, repeat_micros};
use crate::core::time::{millionths, short_micros};
use crate::crowd::{Controller, wrong_controller};
use crate::{ActorId, Bank, Crowd, Error, ErrorKind, Result, TreeId};
use std::time::Duration;
use throng_formats::bank::NONE;
use throng_formats::bank::trees::{self, NO_NODE};

const MAX_WEIGHT: f32 = 1e6;

/// The calls for one actor's tree, from [`Crowd::tree`]. They change its state at once, which the queries see, and the
/// next [`advance`](Crowd::advance) plays on from there. A call that fails changes nothing.
///
/// Besides what each lists, a call fails if the actor has no tree, if a node is another tree's, if a number is out of
/// range, or if the actor would hold state for more than 1,024 nodes. Angles are in degrees, and positive to the left.
#[derive(Debug)]
pub struct TreeCommands<'a> {
    pub(super) crowd: &'a mut Crowd,
    actor: ActorId,
}

impl Crowd {
    /// The calls for an actor's tree. An actor that has none can be given one through them.
    ///
    /// # Errors
    /// If the id is stale, or the actor is a unit.
    #[inline]
    pub fn tree(&mut self, actor: ActorId) -> Result<TreeCommands<'_>> {
        match self.roster.get(actor)?.controller {
            Controller::Unit => Err(wrong_controller(actor, Controller::Unit)),
            _ => Ok(TreeCommands { crowd: self, actor }),
        }
    }

    /// The index of the actor's state among those of trees.
    #[inline]
    pub(super) fn tree_index(&self, actor: ActorId) -> Result<u32> {
        match self.roster.get(actor)? {
            slot if slot.controller == Controller::Tree => Ok(slot.state),
            _ => Err(Error::new(
                ErrorKind::NoTree,
                format_args!("{actor} has no anim tree; give it one with `use_tree`"),
            )),
        }
    }
}

pub(super) fn seconds(what: &str, duration: Duration) -> Result<f32> {
    Ok((f64::from(short_micros(what, duration)?) / 1e6) as f32)
}

/// A number that is finite and in a range.
pub(super) fn within(what: &str, number: f32, [least, most]: [f32; 2]) -> Result<f32> {
    if (least..=most).contains(&number) {
        return Ok(number);
    }
    Err(Error::argument(format_args!("{what} is {number}; it must be a number from {least} to {most}")))
}

pub(super) fn checked_aim(weight: f32, blend: Duration, rate: f32, flag: Option<Flag>) -> Result<Aim> {
    let goal = match flag {
        Some(_) => within("a flagged weight", weight, [LEAST, MAX_WEIGHT])?,
        None => within("the weight", weight, [0.0, MAX_WEIGHT])?,
    };
    let (blend, rate) = (seconds("the blend", blend)?, millionths("the rate", rate, 0.0)?);
    Ok(Aim { goal, blend, rate, flag: flag.map_or(0, Flag::to_bits) })
}

impl TreeCommands<'_> {
    /// The actor's weights, phases and modes.
    ///
    /// # Errors
    /// If it has no tree.
    pub fn state(&self) -> Result<TreeState<'_>> {
        self.crowd.tree_state(self.actor)
    }

    /// Gives the actor a tree, in place of its clips, graph or other tree. The same tree again keeps all state, but ends a
    /// scripted animation.
    ///
    /// # Errors
    /// If the tree's clips are another rig's, or the handle is another bank's.
    pub fn use_tree(&mut self, tree: TreeId) -> Result<&mut Self> {
        if self.state().is_ok_and(|state| state.tree() == tree) {
            return self.edit(|_, _, extras| {
                extras.scene.stop();
                Ok(())
            });
        }
        let tree = tree.checked(&self.crowd.bank)?;
        self.crowd.slot_for_rig(self.actor, self.crowd.bank.tables().trees.trees[tree as usize].rig)?;
        let state = self.crowd.trees.create(tree);
        self.crowd.hand_over(self.actor, Controller::Tree, state);
        Ok(self)
    }

    /// Takes the actor's tree away, if it has one, with all its state. That leaves a plain actor in its rest pose.
    pub fn stop_using_tree(&mut self) -> &mut Self {
        if self.state().is_ok() {
            self.crowd.hand_over(self.actor, Controller::Plain, NONE);
        }
        self
    }

    /// As [`use_tree`](Self::use_tree), for one of several users, as when gunners share a turret.
    ///
    /// # Errors
    /// As for that, and if users hold another tree.
    pub fn acquire_tree(&mut self, tree: TreeId) -> Result<&mut Self> {
        if self.state().is_ok_and(|state| state.users() > 0 && state.tree() != tree) {
            let message = format_args!("{} has another tree, which its users must release first", self.actor);
            return Err(Error::new(ErrorKind::TreeInUse, message));
        }
        self.use_tree(tree)?.edit_extras(|extras| extras.users = extras.users.saturating_add(1))
    }

    /// Counts one user less. The last one takes the tree away.
    ///
    /// # Errors
    /// If the tree has no users.
    pub fn release_tree(&mut self) -> Result<&mut Self> {
        match self.state().map_or(0, |state| state.users()) {
            0 => Err(Error::new(ErrorKind::NotAcquired, format_args!("nobody has acquired a tree for {}", self.actor))),
            1 => Ok(self.stop_using_tree()),
            _ => self.edit_extras(|extras| extras.users -= 1),
        }
    }

    /// Aims a node at a weight; see [`Set`] for the options.
    ///
    /// # Errors
    /// If the top is not above the node; if a plain group is flagged, or a group with no weighted leaf; or if an attack
    /// is not on a leaf with a clip and a clock of its own.
    pub fn set(&mut self, set: impl Into<Set>) -> Result<&mut Self> {
        let set = set.into();
        self.edit(|bank, live, extras| apply(bank, live, extras, &set))
    }

    /// A knob on each of three nodes in turn, with `middle`'s weight, blend and rate. Only `middle` keeps its flag.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_three_knobs(&mut self, left: NodeId, middle: Set, right: NodeId) -> Result<&mut Self> {
        let side = |node| Set::new(node).weight(middle.weight).blend(middle.blend).rate(middle.rate);
        let sets = [side(left), middle, side(right)];
        self.edit(|bank, live, extras| sets.iter().try_for_each(|set| apply(bank, live, extras, &set.knob())))
    }

    /// Fades a node and all below it out, silently. Here `blend` is the whole time, whatever the weights.
    ///
    /// # Errors
    /// As for every call.
    pub fn clear(&mut self, node: NodeId, blend: Duration) -> Result<&mut Self> {
        self.edit(|_, live, _| {
            live.clear(live.place_of(node)?, seconds("the blend", blend)?);
            Ok(())
        })
    }

    /// Changes an attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        let repeat = repeat_micros(repeat)?;
        self.edit_extras(|extras| extras.swing.repeat = if extras.swing.is_on() { repeat } else { 0 })
    }

    /// Keeps what `change` does to the nodes and the extras, unless it fails.
    #[inline]
    pub(super) fn edit(
        &mut self,
        change: impl FnOnce(&Bank, &mut Live, &mut Extras) -> Result<()>,
    ) -> Result<&mut Self> {
        let (state, now) = (self.crowd.tree_index(self.actor)?, self.crowd.span.end);
        let Crowd { bank, trees, .. } = self.crowd;
        let (mut extras, had) = (*trees.extras_of(state), trees.actors[state].nodes.len());
        let mut live = trees.draft(bank.tables(), state, now);
        change(bank, &mut live, &mut extras)?;
        if live.nodes.len() > MAX_LIVE.max(had) {
            let message = format_args!("{} would hold state for over {MAX_LIVE} nodes; clear some", self.actor);
            return Err(Error::new(ErrorKind::TooManyLiveNodes, message));
        }
        live.end_what_was_interrupted(&mut extras);
        trees.commit(state);
        if bytemuck::bytes_of(&extras) != bytemuck::bytes_of(trees.extras_of(state)) {
            *trees.extras_mut(state) = extras;
        }
        self.crowd.wake(self.actor);
        Ok(self)
    }

    /// For a change that cannot fail, and that no turn has to act on.
    pub(super) fn edit_extras(&mut self, change: impl FnOnce(&mut Extras)) -> Result<&mut Self> {
        let state = self.crowd.tree_index(self.actor)?;
        change(self.crowd.trees.extras_mut(state));
        Ok(self)
    }

    pub(super) fn wake(&mut self) -> &mut Self {
        self.crowd.wake(self.actor);
        self
    }
}

impl Live<'_> {
    pub fn place_of(&self, node: NodeId) -> Result<u16> {
        node.checked(self.t, self.record)
    }

    /// An attack or a scripted animation lasts only while its leaf and all above it have a goal.
    pub fn end_what_was_interrupted(&self, extras: &mut Extras) {
        let staying = |node| {
            let is_aimed = |&place: &usize| super::live::upwards(self.nodes, place).all(|up| self.nodes[up].goal > 0.0);
            find(self.nodes, node).filter(is_aimed).map(|place| &self.nodes[place])
        };
        if extras.attacker != NO_NODE && staying(extras.attacker).is_none() {
            extras.cancel_attack();
        }
        if extras
            .scene
            .leaf()
            .is_some_and(|leaf| leaf == extras.attacker || staying(leaf).is_none_or(|state| state.flag == 0))
        {
            extras.scene.stop();
        }
    }
}

pub(super) fn no_clock(name: &str) -> Error {
    let message = format_args!("`{name}` is a plain group, which has no clock; take a leaf or a sync group");
    Error::new(ErrorKind::NoClock, message)
}

pub(super) fn apply(bank: &Bank, live: &mut Live, extras: &mut Extras, set: &Set) -> Result<()> {
    let (node, top) = (live.place_of(set.node)?, set.top.map(|top| live.place_of(top)).transpose()?);
    let (aim, owner) = (checked_aim(set.weight, set.blend, set.rate, set.flag)?, live.node(node).owner);
    if let Some(top) = top.filter(|&top| !(top + 1..live.node(top).end).contains(&node)) {
        let message = format_args!("`{}` is not above `{}`", live.name(top), live.name(node));
        return Err(Error::new(ErrorKind::NotAnAncestor, message));
    }
    let speaker = match set.flag {
        None => NO_NODE,
        Some(_) if owner == NO_NODE => return Err(no_clock(live.name(node))),
        Some(_) => live.speaker(node).ok_or_else(|| {
            let message = format!("no leaf of `{}` has a weight; set one before flagging it", live.name(node));
            Error::new(ErrorKind::NoWeightedLeaf, message)
        })?,
    };
    let swing = checked_swing(bank, live, node, set)?;
    if node == 0 {
        return Ok(());
    }

    let place = live.reach(node);
    if set.knob {
        live.knob(place, aim);
    }
    live.aim(place, aim);
    let mut above = live.nodes[place].above;
    while above != ROOT && top.is_some_and(|top| live.nodes[usize::from(above)].node != top) {
        live.knob(above.into(), Aim::new(1.0, aim.blend));
        live.aim(above.into(), Aim::new(1.0, aim.blend));
        above = live.nodes[usize::from(above)].above;
    }
    if !set.limited {
        live.raise_ancestors(place, aim.blend);
    }
    if let Some(owner) = find(live.nodes, owner).filter(|_| set.restart && swing.is_none()) {
        live.rewind(owner);
    }
    if set.flag.is_some() {
        (live.nodes[place].speaker, live.nodes[place].has_ended) = (speaker, 0);
    }
    time_leaf(live, extras, place, swing);
    Ok(())
}

fn checked_swing(bank: &Bank, live: &Live, node: u16, set: &Set) -> Result<Option<Swing>> {
    let Some(attack) = set.attack else { return Ok(None) };
    let name = live.name(node);
    match live.clip(node) {
        _ if live.node(node).is(trees::Node::GROUP) => Err(not_a_leaf(name)),
        Some(clip) if live.node(node).owner == node => {
            Ok(Some(attack.checked()?.begin(live.now, set.hit_point.phase(bank, clip)?)))
        }
        Some(_) => Err(Error::argument(format_args!("`{name}` is in a sync group, so it cannot take attack timing"))),
        None => Err(Error::argument(format_args!("`{name}` has no clip to attack with"))),
    }
}

/// Puts a leaf that has been set on the hits, or back on its clip's own cycle.
fn time_leaf(live: &mut Live, extras: &mut Extras, place: usize, swing: Option<Swing>) {
    let (node, now, clock) = (live.nodes[place].node, live.now, live.nodes[place].clock);
    if let Some(swing) = swing {
        let Swing { next_hit, hit_phase, .. } = extras.swing;
        if (extras.attacker, next_hit, hit_phase) != (node, swing.next_hit, swing.hit_phase) {
            live.nodes[place].clock = swing.join(now, swing.hit_phase);
        }
        (extras.attacker, extras.swing) = (node, swing);
    } else if live.clip(node).is_some() {
        let own = live.rewound_clock(node);
        if extras.attacker == node || (own.period(), own.wrap()) != (clock.period(), clock.wrap()) {
            live.nodes[place].clock =
                Clock::new(now, micros_at(clock.phase(now), own.period()), own.period(), 0, own.wrap());
        }
        if extras.attacker == node {
            extras.cancel_attack();
        }
    }
}
