//! What a turn reports, and the queue that puts it in order.

use crate::core::node::{Flag, NodeId};
use crate::core::pool::Surge;
use crate::core::state::state;
use crate::{ActorId, ModelId, Name, Time};
use throng_formats::bank::Marker;

/// What happened. Events of one model at one instant come in this order, but for a tree's and a graph's, which come
/// as they were played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// Ammunition appears in the hand.
    Load,
    /// In an attack, a hit: the blow lands or the missile leaves. Otherwise, an event point was passed.
    Event,
    /// The state's sound plays. The name is the template's sound group, if it has one.
    Sound,
    /// A named marker was passed.
    Note,
    /// Something that plays once has ended. The name is the unit's state, or the clip's. A tree's flagged loop
    /// reports it at every wrap.
    End,
    /// A graph has entered the state of that name.
    State,
}

impl EventKind {
    pub(crate) fn of(marker: &Marker) -> Self {
        match marker.kind {
            Marker::LOAD => Self::Load,
            Marker::EVENT => Self::Event,
            Marker::SOUND => Self::Sound,
            _ => Self::Note,
        }
    }

    /// `load`, `event`, `sound`, `note`, `end` or `state`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Event => "event",
            Self::Sound => "sound",
            Self::Note => "note",
            Self::End => "end",
            Self::State => "state",
        }
    }
}

/// Something that happened to an actor, at an exact time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub time: Time,
    /// The actor that was spawned, also for an event of its rider or prop.
    pub actor: ActorId,
    /// Which of the actor's models, as [`Span::models`](crate::Span::models) counts them at that time.
    pub model: u16,
    /// What.
    pub kind: EventKind,
    /// The note, sound group, state or clip, as the kind says.
    pub name: Option<Name>,
    /// For a unit's [`EventKind::Event`], the missile that it launches, if it has one.
    pub projectile: Option<ModelId>,
    /// The flag under which a tree's node reports.
    pub flag: Option<Flag>,
    /// The node of a tree that reports.
    pub node: Option<NodeId>,
    pub(crate) cause: Cause,
}

/// For the C interface, whose events are plain numbers. Not promised to stay.
#[doc(hidden)]
impl Event {
    pub fn is_commanded(&self) -> bool {
        self.cause == Cause::Commands
    }

    /// All of an event that [`Span::launch_point`](crate::Span::launch_point) reads.
    pub fn launch(time: Time, actor: ActorId, is_commanded: bool) -> Self {
        let (kind, cause) = (EventKind::Event, if is_commanded { Cause::Commands } else { Cause::Due });
        Self { time, actor, model: 0, kind, name: None, projectile: None, flag: None, node: None, cause }
    }
}

/// The events of one turn, by time, then actor, model and marker. It keeps its memory from turn to turn.
///
/// At any one instant, what was already due comes before what commands of that instant caused. That is the only order
/// possible on a turn's boundary, and keeping it everywhere makes the sequence the same for every length of turn.
#[derive(Debug, Default)]
pub struct Events {
    sorted: Vec<Event>,
    unsorted: Vec<Event>,
    /// For each unsorted event, its place in the order with its index in the low bits.
    keys: Vec<(i64, u64, u32)>,
    /// The room that was asked for, which is never given back.
    reserved: usize,
    surge: Surge,
}

state!(Events: sorted, unsorted, keys; inline: reserved, surge; afresh if |own, source| own.surge.is_over_in(&source.surge));

/// Room for so many events of each actor is kept for good.
const ORDINARY_EVENTS: usize = 8;

/// Where the actor's index lies in the second word of an event's key.
const ACTOR_SHIFT: u32 = 24;

/// Why an actor is being looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// Time has reached something.
    Due,
    /// Commands have just started or moved its clocks.
    Commands,
}

impl Events {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty queue that takes so many events in one turn without allocating. It grows if there are more.
    pub fn with_capacity(events: usize) -> Self {
        Self {
            sorted: Vec::with_capacity(events),
            unsorted: Vec::with_capacity(events),
            keys: Vec::with_capacity(events),
            reserved: events,
            surge: Surge::default(),
        }
    }

    pub(crate) fn push(&mut self, event: Event) {
        self.push_ranked(event, event.kind as u8);
    }

    /// Of one model's events at one instant, those of equal rank stay in the order in which they were pushed.
    pub(crate) fn push_ranked(&mut self, event: Event, rank: u8) {
        let actor = u64::from(event.actor.index) << ACTOR_SHIFT;
        let order = (event.cause as u64) << 56 | actor | u64::from(event.model) << 8;
        self.keys.push((event.time.0, order | u64::from(rank), self.unsorted.len() as u32));
        self.unsorted.push(event);
    }

    /// Gives the events from the `first` that was pushed on, which are those of actor 0, to the actor with this index.
    pub(crate) fn reassign(&mut self, first: usize, index: u32) {
        self.unsorted[first..].iter_mut().for_each(|event| event.actor.index = index);
        self.keys[first..].iter_mut().for_each(|(_, order, _)| *order |= u64::from(index) << ACTOR_SHIFT);
    }

    /// Takes over the events that have been pushed to another queue.
    pub(crate) fn append(&mut self, other: &mut Self) {
        let first = self.unsorted.len() as u32;
        self.keys.extend(other.keys.drain(..).map(|(time, order, index)| (time, order, first + index)));
        self.unsorted.append(&mut other.unsorted);
    }

    /// Forgets the last turn's events.
    pub(crate) fn clear(&mut self) {
        self.sorted.clear();
    }

    /// Those that have been pushed in this turn, in that order.
    pub(crate) fn pushed(&self) -> &[Event] {
        &self.unsorted
    }

    /// Replaces the last turn's events with those pushed since, for a crowd that has room for so many actors.
    pub(crate) fn publish(&mut self, actors: usize) {
        self.keys.sort_unstable();
        self.sorted.clear();
        self.sorted.extend(self.keys.drain(..).map(|(_, _, index)| self.unsorted[index as usize]));
        self.unsorted.clear();
        self.surge.note(self.sorted.len(), self.reserved.max(actors * ORDINARY_EVENTS));
        if self.surge.take_end() {
            self.sorted.shrink_to(self.reserved);
            self.unsorted.shrink_to(self.reserved);
            self.keys.shrink_to(self.reserved);
        }
    }
}

impl std::ops::Deref for Events {
    type Target = [Event];

    fn deref(&self) -> &[Event] {
        &self.sorted
    }
}

impl<'a> IntoIterator for &'a Events {
    type Item = &'a Event;
    type IntoIter = std::slice::Iter<'a, Event>;

    fn into_iter(self) -> Self::IntoIter {
        self.sorted.iter()
    }
}
