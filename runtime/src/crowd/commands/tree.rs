//! What a tree's calls need of a crowd or a buffer.

use super::{Command, CommandBuffer, CommandSink, Request};
use crate::crowd::drivers::DriverKind;
use crate::crowd::queue::Bulky;
use crate::drivers::tree::{QueuedTreeCommands, TreeCall, TreeCommands, TreeOwner, TreeParts, TreeQueue, TreeState};
use crate::{ActorId, Bank, Crowd, DriverId, Error, ErrorKind, Result, Time, TreeId};
use std::time::Duration;

impl CommandBuffer {
    /// Calls for an actor's tree.
    pub fn tree(&mut self, actor: ActorId) -> QueuedTreeCommands<'_> {
        QueuedTreeCommands { queue: self, actor, time: None }
    }
}

impl Crowd {
    /// The calls for an actor's tree. An actor that has none can be given one through them.
    ///
    /// # Errors
    /// If the id is stale.
    #[inline]
    pub fn tree(&mut self, actor: ActorId) -> Result<TreeCommands<'_>> {
        self.roster.get(actor)?;
        Ok(TreeCommands { owner: self, actor })
    }

    /// An actor's weights, phases and modes.
    ///
    /// # Errors
    /// If the id is stale, or the actor has no tree.
    pub fn tree_state(&self, actor: ActorId) -> Result<TreeState<'_>> {
        Ok(self.drivers.trees.view(&self.bank, self.tree_index(actor)?, self.own_now(actor.index)))
    }

    #[inline]
    fn tree_index(&self, actor: ActorId) -> Result<u32> {
        match self.roster.get(actor)? {
            slot if slot.driver == DriverKind::Tree => Ok(slot.state),
            _ => Err(Error::new(
                ErrorKind::NoTree,
                format_args!("{actor} has no anim tree; give it one with `use_tree`"),
            )),
        }
    }

    /// The tree of an actor that has one, at its own time `now`.
    #[inline]
    pub(in crate::crowd) fn tree_parts(&mut self, index: u32, now: i64) -> TreeParts<'_> {
        let (state, attack) = (self.roster.slots[index as usize].state, &mut self.timers[index as usize].attack);
        TreeParts { bank: &self.bank, trees: &mut self.drivers.trees, attack, state, now }
    }

    pub(super) fn take_tree_call(&mut self, actor: ActorId, time: Option<i64>, call: &TreeCall) -> Result<()> {
        let mut parts = TreeOwner::parts(self, actor)?;
        if time.is_some() {
            let command = parts.check(call)?;
            self.enqueue_bulky(time, actor, Bulky::Tree(command));
        } else {
            parts.take(actor, call)?;
            self.wake(actor.index, self.span.end);
        }
        Ok(())
    }
}

impl<S: CommandSink + std::fmt::Debug + Send + Sync> TreeQueue for S {
    fn queue(&mut self, actor: ActorId, time: Option<Time>, call: TreeCall) -> Result<()> {
        self.send(Command { actor, time, request: Request::Tree(call) })
    }
}

impl TreeOwner for Crowd {
    fn bank(&self) -> &Bank {
        &self.bank
    }

    fn state(&self, actor: ActorId) -> Result<TreeState<'_>> {
        self.tree_state(actor)
    }

    fn parts(&mut self, actor: ActorId) -> Result<TreeParts<'_>> {
        self.tree_index(actor)?;
        Ok(self.tree_parts(actor.index, self.own_now(actor.index)))
    }

    fn wake(&mut self, actor: ActorId) {
        Crowd::wake(self, actor.index, self.span.end);
    }

    fn give_tree(&mut self, actor: ActorId, tree: Option<TreeId>) -> Result<()> {
        let driver = tree.map_or_else(|| self.usual_driver(actor.index), DriverId::Tree);
        self.actor(actor)?.set_driver(driver, Duration::ZERO).map(drop)
    }
}
