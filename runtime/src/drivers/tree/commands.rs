//! The calls that give an actor a tree and weight its nodes.

use super::calls::{TreeCall, TreeParts};
use super::live::{Goal, LEAST, Live};
use super::state::Extras;
use super::{Flag, NodeId, Set, TreeState};
use crate::core::clock::repeat_micros;
use crate::core::time::{millionths, short_micros};
use crate::{ActorId, Bank, Error, ErrorKind, Result, Time, TreeId};
use std::time::Duration;

pub(super) const MAX_WEIGHT: f32 = 1e6;

/// What keeps a tree's calls for later: the crowd, or a buffer of commands.
pub(crate) trait TreeQueue: std::fmt::Debug + Send + Sync {
    fn queue(&mut self, actor: ActorId, time: Option<Time>, call: TreeCall) -> Result<()>;
}

/// What a tree's calls need of the crowd, which is on a higher floor.
pub(crate) trait TreeOwner: TreeQueue {
    fn bank(&self) -> &Bank;
    fn state(&self, actor: ActorId) -> Result<TreeState<'_>>;
    fn parts(&mut self, actor: ActorId) -> Result<TreeParts<'_>>;
    /// Has the next turn take a step for the actor.
    fn wake(&mut self, actor: ActorId);
    /// Makes a tree the actor's driver; or with none, gives it back the driver that its body has by itself.
    fn give_tree(&mut self, actor: ActorId, tree: Option<TreeId>) -> Result<()>;
}

/// The calls for one actor's tree, from [`Crowd::tree`](crate::Crowd::tree). They change its state at once, which the
/// queries see, and the next [`advance`](crate::Crowd::advance) plays on from there. A call that fails changes nothing.
///
/// Besides what each lists, a call fails if the actor has no tree, if a node is another tree's, if a number is out of
/// range, or if the actor would hold state for more than 1,024 nodes. Angles are in degrees, and positive to the left.
#[derive(Debug)]
pub struct TreeCommands<'a> {
    pub(crate) owner: &'a mut dyn TreeOwner,
    pub(crate) actor: ActorId,
}

/// Those of a tree's calls that can wait, from [`TreeCommands::at`] or [`CommandBuffer::tree`](crate::CommandBuffer::tree).
///
/// Nodes and numbers are checked when the crowd takes a call. One that the tree's state does not allow when its time
/// comes, such as a flag for a group with no weighted leaf, does nothing.
#[derive(Debug)]
pub struct QueuedTreeCommands<'a> {
    pub(crate) queue: &'a mut dyn TreeQueue,
    pub(crate) actor: ActorId,
    pub(crate) time: Option<Time>,
}

impl QueuedTreeCommands<'_> {
    /// Makes the calls act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// As [`TreeCommands::set`].
    ///
    /// # Errors
    /// As for that, and if the time has passed.
    pub fn set(&mut self, set: impl Into<Set>) -> Result<&mut Self> {
        self.give(TreeCall::Set(set.into()))
    }

    /// As [`TreeCommands::clear`].
    ///
    /// # Errors
    /// As for that, and if the time has passed.
    pub fn clear(&mut self, node: NodeId, blend: Duration) -> Result<&mut Self> {
        self.give(TreeCall::Clear(node, seconds("the blend", blend)?))
    }

    /// As [`TreeCommands::set_repeat`].
    ///
    /// # Errors
    /// As for that, and if the time has passed.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.give(TreeCall::Repeat(repeat_micros(repeat)?))
    }

    fn give(&mut self, call: TreeCall) -> Result<&mut Self> {
        self.queue.queue(self.actor, self.time, call).map(|()| self)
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

#[inline]
pub(super) fn checked_goal(weight: f32, blend: Duration, rate: f32, flag: Option<Flag>) -> Result<Goal> {
    let goal = match flag {
        Some(_) => within("a flagged weight", weight, [LEAST, MAX_WEIGHT])?,
        None => within("the weight", weight, [0.0, MAX_WEIGHT])?,
    };
    let (blend, rate) = (seconds("the blend", blend)?, millionths("the rate", rate, 0.0)?);
    Ok(Goal { goal, blend, rate, flag: flag.map_or(0, Flag::to_bits) })
}

impl<'a> TreeCommands<'a> {
    /// Calls that act at a later time, which may be in the middle of a turn. The tree then takes a step up to that time,
    /// and another from it.
    pub fn at(self, time: Time) -> QueuedTreeCommands<'a> {
        QueuedTreeCommands { queue: self.owner, actor: self.actor, time: Some(time) }
    }
    /// The actor's weights, phases and modes.
    ///
    /// # Errors
    /// If it has no tree.
    pub fn state(&self) -> Result<TreeState<'_>> {
        self.owner.state(self.actor)
    }

    /// Gives the actor a tree, in place of any other driver. The same tree again keeps all state, but ends a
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
        self.owner.give_tree(self.actor, Some(tree)).map(|()| self)
    }

    /// Takes the actor's tree away, if it has one, with all its state. That leaves a plain actor in its rest pose,
    /// or an idle unit.
    pub fn stop_using_tree(&mut self) -> &mut Self {
        if self.state().is_ok() {
            // Only a tree can be refused.
            _ = self.owner.give_tree(self.actor, None);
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
        self.edit(|bank, live, extras| live.take_set(bank, extras, &set))
    }

    /// A knob on each of three nodes in turn, with `middle`'s weight, blend and rate. Only `middle` keeps its flag.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_three_knobs(&mut self, left: NodeId, middle: Set, right: NodeId) -> Result<&mut Self> {
        let side = |node| Set::new(node).weight(middle.weight).blend(middle.blend).rate(middle.rate);
        let sets = [side(left), middle, side(right)];
        self.edit(|bank, live, extras| sets.iter().try_for_each(|set| live.take_set(bank, extras, &set.knob())))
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
        self.owner.parts(self.actor)?.attack.set_repeat(repeat);
        Ok(self)
    }

    /// Keeps what `change` does to the nodes and the extras, unless it fails.
    #[inline]
    pub(super) fn edit(
        &mut self,
        change: impl FnOnce(&Bank, &mut Live, &mut Extras) -> Result<()>,
    ) -> Result<&mut Self> {
        self.owner.parts(self.actor)?.edit(self.actor, change)?;
        Ok(self.wake())
    }

    /// For a change that cannot fail, and that no turn has to act on.
    pub(super) fn edit_extras(&mut self, change: impl FnOnce(&mut Extras)) -> Result<&mut Self> {
        let TreeParts { trees, state, .. } = self.owner.parts(self.actor)?;
        change(trees.extras_mut(state));
        Ok(self)
    }

    pub(super) fn wake(&mut self) -> &mut Self {
        self.owner.wake(self.actor);
        self
    }
}
