//! What the set family and `clear` do to an actor's nodes, whether they act at once or have waited for their time.

use super::commands::checked_goal;
use super::info::not_a_leaf;
use super::live::{Goal, Live, MAX_LIVE, ROOT, find};
use super::state::{Extras, Trees};
use super::{NodeId, Set};
use crate::core::clock::{AttackTimer, CheckedAttack, Clock, micros_at};
use crate::{ActorId, Bank, Error, ErrorKind, Result};
use throng_formats::bank::trees::{self, NO_NODE};

/// A call that can wait, as the game has given it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TreeCall {
    Set(Set),
    /// With the seconds of its blend.
    Clear(NodeId, f32),
    Repeat(u32),
}

/// A [`Set`] that has been checked against a tree.
#[derive(Clone, Copy)]
pub(super) struct CheckedSet {
    pub node: u16,
    /// Or `NO_NODE`.
    pub top: u16,
    pub goal: Goal,
    pub knob: bool,
    pub limited: bool,
    pub restart: bool,
    /// With the phase that lands on the hits.
    pub attack: Option<(CheckedAttack, u32)>,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Set(CheckedSet),
    Clear(u16, f32),
    Repeat(u32),
}

/// A checked call that waits in the crowd's queue.
#[derive(Clone, Copy)]
pub(crate) struct TreeCommand {
    /// Into the bank's trees. It does nothing to an actor that has another by then.
    pub(super) tree: u32,
    pub(super) action: Action,
}

/// One actor's tree, to be changed at its own time `now`.
pub(crate) struct TreeParts<'a> {
    pub bank: &'a Bank,
    pub trees: &'a mut Trees,
    pub attack: &'a mut AttackTimer,
    pub state: u32,
    pub now: i64,
}

impl TreeParts<'_> {
    /// Keeps what `change` does to the nodes, the extras and the attack, unless it fails.
    #[inline]
    pub(super) fn edit(
        self,
        actor: ActorId,
        change: impl FnOnce(&Bank, &mut Live, &mut Extras) -> Result<()>,
    ) -> Result<()> {
        let Self { bank, trees, attack, state, now } = self;
        let (mut extras, had) = (*trees.extras_of(state), trees.actors[state].nodes.len());
        let mut live = trees.draft(bank.tables(), state, now);
        live.attack = *attack;
        change(bank, &mut live, &mut extras)?;
        if live.nodes.len() > MAX_LIVE.max(had) {
            let message = format_args!("{actor} would hold state for over {MAX_LIVE} nodes; clear some");
            return Err(Error::new(ErrorKind::TooManyLiveNodes, message));
        }
        live.end_what_was_interrupted(&mut extras);
        *attack = if extras.attacker == NO_NODE { AttackTimer::NONE } else { live.attack };
        trees.commit(state);
        if bytemuck::bytes_of(&extras) != bytemuck::bytes_of(trees.extras_of(state)) {
            *trees.extras_mut(state) = extras;
        }
        Ok(())
    }

    /// Checks a call that is to wait.
    pub fn check(&mut self, call: &TreeCall) -> Result<TreeCommand> {
        let (tree, live) = (self.trees.tree_of(self.state), self.trees.draft(self.bank.tables(), self.state, self.now));
        Ok(TreeCommand { tree, action: live.check_call(self.bank, call)? })
    }

    /// Carries out a call that has waited.
    pub fn carry_out(self, actor: ActorId, command: &TreeCommand) -> Result<()> {
        if command.tree != self.trees.tree_of(self.state) {
            return Ok(());
        }
        self.edit(actor, |_, live, extras| live.act(extras, &command.action))
    }

    /// Checks a call, and carries it out at once.
    pub fn take(self, actor: ActorId, call: &TreeCall) -> Result<()> {
        self.edit(actor, |bank, live, extras| live.act(extras, &live.check_call(bank, call)?))
    }
}

impl Live<'_> {
    pub fn place_of(&self, node: NodeId) -> Result<u16> {
        node.checked(self.t, self.record)
    }

    /// An attack or a scripted animation lasts only while its leaf and all above it have a goal.
    pub fn end_what_was_interrupted(&self, extras: &mut Extras) {
        let staying = |node| {
            let has_goal = |&place: &usize| super::live::upwards(self.nodes, place).all(|up| self.nodes[up].goal > 0.0);
            find(self.nodes, node).filter(has_goal).map(|place| &self.nodes[place])
        };
        if extras.attacker != NO_NODE && staying(extras.attacker).is_none() {
            extras.attacker = NO_NODE;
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

impl Live<'_> {
    #[inline(always)]
    pub fn take_set(&mut self, bank: &Bank, extras: &mut Extras, set: &Set) -> Result<()> {
        let set = self.check(bank, set)?;
        self.apply(extras, &set)
    }

    #[inline(always)]
    fn check_call(&self, bank: &Bank, call: &TreeCall) -> Result<Action> {
        Ok(match call {
            TreeCall::Set(set) => Action::Set(self.check(bank, set)?),
            &TreeCall::Clear(node, blend) => Action::Clear(self.place_of(node)?, blend),
            &TreeCall::Repeat(repeat) => Action::Repeat(repeat),
        })
    }

    #[inline(always)]
    fn act(&mut self, extras: &mut Extras, action: &Action) -> Result<()> {
        match *action {
            Action::Set(ref set) => self.apply(extras, set)?,
            Action::Clear(node, blend) => self.clear(node, blend),
            Action::Repeat(repeat) => self.attack.set_repeat(repeat),
        }
        Ok(())
    }

    /// Finds the faults that do not depend on the actor's state.
    #[inline(always)]
    fn check(&self, bank: &Bank, set: &Set) -> Result<CheckedSet> {
        let (node, top) = (self.place_of(set.node)?, set.top.map(|top| self.place_of(top)).transpose()?);
        let goal = checked_goal(set.weight, set.blend, set.rate, set.flag)?;
        self.check_nodes(node, top.unwrap_or(NO_NODE), set.flag.is_some(), set.attack.is_some())?;
        let attack = set.attack.zip(self.clip(node));
        let attack = attack
            .map(|(attack, clip)| Ok::<_, Error>((attack.checked()?, set.hit_point.phase(bank, clip)?)))
            .transpose()?;
        let Set { knob, limited, restart, .. } = *set;
        Ok(CheckedSet { node, top: top.unwrap_or(NO_NODE), goal, knob, limited, restart, attack })
    }

    /// Refuses a node that cannot have that top, a flag, or an attack.
    #[inline(always)]
    pub fn check_nodes(&self, node: u16, top: u16, is_flagged: bool, attacks: bool) -> Result<()> {
        let (name, record) = (|| self.name(node), self.node(node));
        if top != NO_NODE && !(top + 1..self.node(top).end).contains(&node) {
            let message = format_args!("`{}` is not above `{}`", self.name(top), name());
            return Err(Error::new(ErrorKind::NotAnAncestor, message));
        }
        if is_flagged && record.owner == NO_NODE {
            return Err(no_clock(name()));
        }
        match self.clip(node) {
            _ if !attacks => Ok(()),
            _ if record.is(trees::Node::GROUP) => Err(not_a_leaf(name())),
            Some(_) if record.owner == node => Ok(()),
            Some(_) => {
                Err(Error::argument(format_args!("`{}` is in a sync group, so it cannot take attack timing", name())))
            }
            None => Err(Error::argument(format_args!("`{}` has no clip to attack with", name()))),
        }
    }

    #[inline(always)]
    fn apply(&mut self, extras: &mut Extras, set: &CheckedSet) -> Result<()> {
        let CheckedSet { node, top, goal, .. } = *set;
        let speaker = match goal.flag {
            0 => NO_NODE,
            _ => self.speaker(node).ok_or_else(|| {
                let message = format!("no leaf of `{}` has a weight; set one before flagging it", self.name(node));
                Error::new(ErrorKind::NoWeightedLeaf, message)
            })?,
        };
        if node == 0 {
            return Ok(());
        }
        let place = self.reach(node);
        if set.knob {
            self.knob(place, goal);
        }
        self.aim(place, goal);
        let mut above = self.nodes[place].above;
        while above != ROOT && top != NO_NODE && self.nodes[usize::from(above)].node != top {
            self.knob(above.into(), Goal::new(1.0, goal.blend));
            self.aim(above.into(), Goal::new(1.0, goal.blend));
            above = self.nodes[usize::from(above)].above;
        }
        if !set.limited {
            self.raise_ancestors(place, goal.blend);
        }
        if let Some(owner) = find(self.nodes, self.node(node).owner).filter(|_| set.restart && set.attack.is_none()) {
            self.rewind(owner);
        }
        if goal.flag != 0 {
            (self.nodes[place].speaker, self.nodes[place].has_ended) = (speaker, 0);
        }
        self.time_leaf(extras, place, set.attack.map(|(attack, hit_phase)| attack.begin(self.now, hit_phase)));
        Ok(())
    }

    /// Puts a leaf that has been set on the hits, or back on its clip's own cycle.
    fn time_leaf(&mut self, extras: &mut Extras, place: usize, attack: Option<AttackTimer>) {
        let (node, now, clock) = (self.nodes[place].node, self.now, self.nodes[place].clock);
        if let Some(attack) = attack {
            let AttackTimer { next_hit, hit_phase, .. } = self.attack;
            if (extras.attacker, next_hit, hit_phase) != (node, attack.next_hit, attack.hit_phase) {
                self.nodes[place].clock = attack.join(now, attack.hit_phase);
            }
            (extras.attacker, self.attack) = (node, attack);
        } else if self.clip(node).is_some() {
            let own = self.rewound_clock(node);
            if extras.attacker == node || (own.period(), own.wrap()) != (clock.period(), clock.wrap()) {
                self.nodes[place].clock =
                    Clock::new(now, micros_at(clock.phase(now), own.period()), own.period(), 0, own.wrap());
            }
            if extras.attacker == node {
                extras.attacker = NO_NODE;
            }
        }
    }
}
