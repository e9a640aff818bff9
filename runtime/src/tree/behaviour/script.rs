//! What a script can do and wait for.

use super::nodes::Role;
use super::scripts::{Moment, Shared};
use super::{Heard, Movement, Pose, SoldierCommands, Variables, vocabulary};
use crate::tree::{Flag, NodeId, Scripted, Set};
use crate::{ActorId, Bank, Event, Result, Transform};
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
}

/// A note that a script has waited for.
#[derive(Clone, Debug)]
pub struct Note {
    bank: Bank,
    event: Event,
}

impl Note {
    /// As the art spells it, or `end`.
    pub fn text(&self) -> &str {
        vocabulary::text(&self.bank, &self.event)
    }

    /// With its exact time and its node.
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
        Self { shared, actor }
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
        self.shared.world()?.recent.get_mut(self.actor.index()).into_iter().for_each(|sets| sets.push(set));
        Ok(())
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

    /// Waits so long from the end of the last turn, and at least until the next.
    pub async fn wait(&self, duration: Duration) {
        let end = self.shared.moment.get().now + duration.max(Duration::from_micros(1));
        self.next(|moment| (moment.time >= end).then_some(())).await;
    }

    /// Waits until the game [notifies](super::Scripts::notify) him of a signal.
    pub async fn signal(&self, signal: Flag) {
        self.next(|moment| moment.signal.filter(|&own| own == signal)).await;
    }

    /// Waits for the next note under a flag, which has no effect.
    pub async fn waittill(&self, flag: Flag) -> Note {
        let event = self.next(|moment| moment.note.filter(|note| note.flag == Some(flag))).await;
        Note { bank: self.shared.bank.borrow().clone(), event }
    }

    /// Waits for the note under a flag that has exactly this text.
    pub async fn waittill_match(&self, flag: Flag, text: &str) -> Note {
        loop {
            let note = self.waittill(flag).await;
            if note.text() == text {
                return note;
            }
        }
    }

    /// Gives the notes under a flag their [effects](SoldierCommands::handle_note), until one ends the clip.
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
    /// As for that call.
    pub async fn set_pose_movement(
        &self,
        pose: impl Into<Option<Pose>>,
        movement: impl Into<Option<Movement>>,
    ) -> Result<()> {
        self.with(|soldier| soldier.set_pose_movement(pose, movement))?;
        while self.with(|soldier| Ok(soldier.destination().is_some()))? {
            self.next(Some).await;
        }
        Ok(())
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
