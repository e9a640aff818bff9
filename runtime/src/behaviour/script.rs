//! What a script can do and wait for.

use super::nodes::Role;
use super::scripts::{Moment, Shared};
use super::{Heard, Interruption, Movement, Pose, SoldierCommands, Variables, vocabulary};
use crate::core::event::Cause;
use crate::drivers::tree::{Flag, NodeId, Scripted, Set};
use crate::{ActorId, Bank, Error, ErrorKind, Event, EventKind, Result, Transform};
use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

/// A script's soldier, from [`Scripts::start`](super::Scripts::start). Calls act at the end of the last turn. A kill drops
/// the script wherever it waits, so nothing after that wait runs.
#[derive(Clone)]
pub struct Soldier {
    shared: Rc<Shared>,
    actor: ActorId,
    /// The flags that this script has set or waited for, each with the node whose end is still to come under it.
    watched: Rc<RefCell<Vec<(Flag, NodeId)>>>,
}

/// A note that a script has waited for, or the news that the clip was [interrupted](Self::interruption).
#[derive(Clone, Debug)]
pub struct Note {
    bank: Bank,
    event: Event,
    interruption: Option<Interruption>,
}

impl Note {
    /// As the art spells it, or `end`, or `interrupted`.
    pub fn text(&self) -> &str {
        self.interruption.map_or_else(|| vocabulary::text(&self.bank, &self.event), |_| "interrupted")
    }

    /// Why the clip stopped reporting before its end, if that is what ended the wait.
    pub fn interruption(&self) -> Option<Interruption> {
        self.interruption
    }

    /// With its exact time and its node. For an interruption it is an end, at the end of the turn that showed it.
    pub fn event(&self) -> &Event {
        &self.event
    }
}

/// Waits for `first`, unless `other` ends sooner, which gives `None`. It serves as a timeout, as `endon`, and to do two
/// things at once.
pub async fn either<T>(first: impl Future<Output = T>, other: impl Future) -> Option<T> {
    let (mut first, mut other) = (pin!(first), pin!(other));
    poll_fn(|context| match first.as_mut().poll(context) {
        Poll::Ready(outcome) => Poll::Ready(Some(outcome)),
        Poll::Pending => other.as_mut().poll(context).map(|_| None),
    })
    .await
}

impl Soldier {
    /// The signal that ends the wait of [`scripted`](Self::scripted).
    pub const END_SEQUENCE: Flag = Flag::named("end_sequence");

    pub(super) fn new(shared: Rc<Shared>, actor: ActorId) -> Self {
        Self { shared, actor, watched: Rc::default() }
    }

    /// His actor.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// Lends all his calls, and through them his tree and the crowd.
    ///
    /// # Errors
    /// Those of `work`. It also fails inside another `with`, and outside a script.
    pub fn with<T>(&self, work: impl FnOnce(&mut SoldierCommands) -> Result<T>) -> Result<T> {
        self.shared.world()?.with(|crowd, soldiers| work(&mut soldiers.command(crowd, self.actor)?))
    }

    /// A copy of his state variables.
    ///
    /// # Errors
    /// As for [`with`](Self::with).
    pub fn variables(&self) -> Result<Variables> {
        self.with(|soldier| Ok(*soldier.variables()))
    }

    /// [Sets](crate::tree::TreeCommands::set) a node of his tree. If that has a flag, what is left of the last turn's
    /// notes under the flag is dropped, so that a wait for the new clip does not end with the old one.
    ///
    /// # Errors
    /// As for that call.
    pub fn set(&self, set: impl Into<Set>) -> Result<()> {
        let set = set.into();
        self.with(|soldier| soldier.tree()?.set(set).map(drop))?;
        self.remember(set)
    }

    fn remember(&self, set: Set) -> Result<()> {
        let Some(flag) = set.flag else { return Ok(()) };
        if let Some(flags) = self.shared.world()?.recent.get_mut(self.actor.index()).filter(|own| !own.contains(&flag))
        {
            flags.push(flag);
        }
        self.look_at_flag(flag);
        Ok(())
    }

    /// Notes which node reports under a flag. If none does any longer, gives the one that did, and why it has stopped.
    fn look_at_flag(&self, flag: Flag) -> Option<(NodeId, Interruption)> {
        let world = self.shared.world().ok()?;
        if let Some((node, has_ended)) = world.crowd.tree_state(self.actor).ok().and_then(|tree| tree.reporter(flag)) {
            self.watch(flag, Some(node).filter(|_| !has_ended));
            return None;
        }
        let (_, node) = *self.watched.borrow().iter().find(|&&(own, _)| own == flag)?;
        Some((node, Interruption::of(&world.crowd, self.actor, node, flag)?))
    }

    fn loops(&self, node: NodeId) -> bool {
        self.shared.world().is_ok_and(|world| world.crowd.tree_state(self.actor).is_ok_and(|tree| tree.loops(node)))
    }

    fn watch(&self, flag: Flag, node: Option<NodeId>) {
        let mut watched = self.watched.borrow_mut();
        watched.retain(|&(own, _)| own != flag);
        watched.extend(node.map(|node| (flag, node)));
    }

    /// [Clears](crate::tree::TreeCommands::clear) a node of his tree.
    ///
    /// # Errors
    /// As for that call.
    pub fn clear(&self, node: NodeId, blend: Duration) -> Result<()> {
        self.with(|soldier| soldier.tree()?.clear(node, blend).map(drop))
    }

    /// The first later moment of which `pick` makes anything.
    async fn next<T>(&self, pick: impl Fn(Moment) -> Option<T>) -> T {
        let first = self.shared.moment.get().number;
        let later = || Some(self.shared.moment.get()).filter(|moment| moment.number > first);
        poll_fn(|_| later().and_then(&pick).map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Waits so much of his own time from the end of the last turn, and at least until the next.
    pub async fn wait(&self, duration: Duration) {
        let own_time = |time| self.shared.world().map_or(time, |world| world.crowd.own_time(self.actor, time));
        let end = own_time(self.shared.moment.get().now) + duration.max(Duration::from_micros(1));
        self.next(|moment| (own_time(moment.time) >= end).then_some(())).await;
    }

    /// Waits until the game [notifies](super::Scripts::notify) him of a signal.
    pub async fn signal(&self, signal: Flag) {
        self.next(|moment| moment.signal.filter(|&own| own == signal)).await;
    }

    /// Waits for the next note under a flag, which has no effect. If no node has the flag yet, it waits for one that has.
    ///
    /// If the node that had the flag is faded out or loses it, and no other has it, the wait ends in the next
    /// [`update`](super::Scripts::update), after that turn's notes, with a note whose [`interruption`](Note::interruption) says why.
    pub async fn waittill(&self, flag: Flag) -> Note {
        self.look_at_flag(flag);
        let pick = |moment: Moment| {
            if let Some(note) = moment.note.filter(|note| note.flag == Some(flag)) {
                self.watch(flag, note.node.filter(|&node| note.kind != EventKind::End || self.loops(node)));
                return Some((note, None));
            }
            let (node, why) = self.look_at_flag(flag).filter(|_| moment.ends_turn)?;
            self.watch(flag, None);
            let (time, actor, kind, cause) = (moment.now, self.actor, EventKind::End, Cause::Due);
            let (flag, node) = (Some(flag), Some(node));
            Some((Event { time, actor, model: 0, kind, name: None, projectile: None, flag, node, cause }, Some(why)))
        };
        let (event, interruption) = self.next(pick).await;
        Note { bank: self.shared.bank.borrow().clone(), event, interruption }
    }

    /// Waits for the note under a flag that has exactly this text, or for an [interruption](Self::waittill).
    pub async fn waittill_match(&self, flag: Flag, text: &str) -> Note {
        loop {
            let note = self.waittill(flag).await;
            if note.text() == text || note.interruption.is_some() {
                return note;
            }
        }
    }

    /// Gives the notes under a flag their [effects](SoldierCommands::handle_note), until one ends the clip or it is
    /// [interrupted](Self::waittill).
    ///
    /// # Errors
    /// If a note cannot have its effect.
    pub async fn do_note_tracks(&self, flag: Flag) -> Result<Note> {
        self.do_note_tracks_with(flag, |_| Ok(())).await
    }

    /// The same, and hands each note that is not in the vocabulary to `custom`.
    ///
    /// # Errors
    /// Also those of `custom`.
    pub async fn do_note_tracks_with(&self, flag: Flag, mut custom: impl FnMut(&Note) -> Result<()>) -> Result<Note> {
        loop {
            let note = self.waittill(flag).await;
            if note.interruption.is_some() {
                return Ok(note);
            }
            match self.with(|soldier| soldier.handle_note(&note.event))? {
                Heard::Ending => return Ok(note),
                Heard::Known => {}
                Heard::Custom => custom(&note)?,
            }
        }
    }

    /// The same through every ending note, until `kill` ends, which may be a [`signal`](Self::signal) or any other wait.
    ///
    /// # Errors
    /// As for [`do_note_tracks_with`](Self::do_note_tracks_with).
    pub async fn do_note_tracks_forever(
        &self,
        flag: Flag,
        kill: impl Future,
        mut custom: impl FnMut(&Note) -> Result<()>,
    ) -> Result<()> {
        let forever = async {
            loop {
                self.do_note_tracks_with(flag, &mut custom).await?;
            }
        };
        either(forever, kill).await.unwrap_or(Ok(()))
    }

    /// [Starts him on the way](SoldierCommands::set_pose_movement) to a pose and a movement, and waits until he is on
    /// no way.
    ///
    /// # Errors
    /// As for that call; and [`ErrorKind::Interrupted`] if the clip of a step is. A script that ends with that error ends
    /// quietly, and the game is told by an [effect](super::EffectKind::Interrupted).
    pub async fn set_pose_movement(
        &self,
        pose: impl Into<Option<Pose>>,
        movement: impl Into<Option<Movement>>,
    ) -> Result<()> {
        self.with(|soldier| soldier.set_pose_movement(pose, movement))?;
        while self.with(|soldier| Ok(soldier.destination().is_some()))? {
            self.next(Some).await;
        }
        self.with(|soldier| Ok(soldier.own.interruption))?.map_or(Ok(()), |why| {
            let message = format_args!("the way of {} to a pose was interrupted: {}", self.actor, why.as_str());
            Err(Error::new(ErrorKind::Interrupted, message))
        })
    }

    /// [Plays a leaf at a fixed place](crate::tree::TreeCommands::start_scripted) with his whole body, and handles its
    /// notes until it ends. [`END_SEQUENCE`](Self::END_SEQUENCE) ends the wait sooner, with `None`.
    ///
    /// # Errors
    /// As for that call.
    pub async fn scripted(
        &self,
        flag: Flag,
        leaf: NodeId,
        anchor: Transform,
        actual: Transform,
    ) -> Result<Option<Note>> {
        self.with(|soldier| {
            let [body] = soldier.nodes([Role::Body])?;
            soldier.tree()?.start_scripted(Scripted::new(flag, leaf, body, anchor), actual).map(drop)
        })?;
        self.remember(Set::new(leaf).flagged(flag))?;
        either(self.do_note_tracks(flag), self.signal(Self::END_SEQUENCE)).await.transpose()
    }
}

impl std::fmt::Debug for Soldier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Soldier({})", self.actor)
    }
}
