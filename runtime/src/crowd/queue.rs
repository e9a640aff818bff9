//! Commands that have been checked and wait for the turn that carries them out.

use super::Crowd;
use super::drivers::{DriverChoice, DriverKind};
use super::roster::{Handover, Life};
use crate::ActorId;
use crate::body::BodyCommand;
use crate::core::pool::Slab;
use crate::core::seat::{ModelKey, Seat};
use crate::core::state::state;
use crate::drivers::clips::{ClipCommand, Message};
use crate::drivers::graph::GraphCommand;
use crate::drivers::smart_object::ObjectCommand;
use crate::drivers::tree::TreeCommand;
use crate::drivers::unit::UnitCommand;
use crate::span::AimCommand;
use std::cmp::{Ordering, Reverse};
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

/// A command in the queue. Those that a game gives every actor in every turn are small, and lie in it as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Queued {
    Spawn,
    Despawn,
    /// Starts the driver that the actor has been given, and fades the last one out for so long.
    HandOver(u32),
    /// A new time between the hits after the next.
    Repeat(u32),
    Clips(ClipCommand),
    Unit(UnitCommand),
    /// Into [`Queue::bulky`].
    Bulky(u32),
}

/// Every other command.
#[derive(Clone, Copy)]
pub(super) enum Bulky {
    /// For one model, or for all that have overlays.
    Overlay(Option<ModelKey>, ClipCommand),
    Tree(TreeCommand),
    Graph(GraphCommand),
    /// With the number of the game's driver that it is for.
    Tell(u32, Message),
    Object(ObjectCommand),
    /// With the fade's duration.
    SetDriver(DriverChoice, u32),
    /// In millionths.
    SetTimeScale(i32),
    /// With the host.
    Attach(ActorId, Seat),
    Detach,
    Aim(AimCommand),
    Body(BodyCommand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Timed {
    time: i64,
    /// Keeps the commands of one instant in the order in which they were given.
    number: u64,
    actor: ActorId,
    command: Queued,
}

impl Ord for Timed {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time, self.number).cmp(&(other.time, other.number))
    }
}

impl PartialOrd for Timed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Default)]
pub(super) struct Queue {
    /// For the crowd's present time. Nearly all commands are, and these need no sorting.
    pub immediate: VecDeque<(ActorId, Queued)>,
    timed: BinaryHeap<Reverse<Timed>>,
    given: u64,
    pub bulky: Slab<Bulky>,
    /// In order of actor, the hosts that commands for the present time will give actors, or take from them.
    pub promised_hosts: Vec<(u32, Option<ActorId>)>,
    /// Whether an actor has gone in this turn, and may have left timed commands behind.
    pub has_strays: bool,
    /// Timed commands that have been taken out to be looked through: those within a turn, or those for its very end.
    in_hand: Vec<Timed>,
}

state!(Queue: immediate, timed, bulky, promised_hosts, in_hand; inline: given, has_strays);

impl Queue {
    /// Every command is first written to the one list, so that the compiler builds it there and not on the stack.
    #[inline(always)]
    pub fn add(&mut self, time: Option<i64>, actor: ActorId, command: Queued) {
        self.immediate.push_back((actor, command));
        if let Some(time) = time {
            self.postpone_last(time);
        }
    }

    #[inline(never)]
    fn postpone_last(&mut self, time: i64) {
        if let Some((actor, command)) = self.immediate.pop_back() {
            self.given += 1;
            self.timed.push(Reverse(Timed { time, number: self.given, actor, command }));
        }
    }

    /// The next command of a turn from `start` to `end`. One for the very end waits for the next turn, like one that is
    /// given after this turn is over.
    #[inline(always)]
    pub fn pop(&mut self, start: i64, end: i64) -> Option<(i64, ActorId, Queued)> {
        let next = self.timed.peek().map_or(i64::MAX, |Reverse(timed)| timed.time);
        let is_timed = next <= start || next < end && self.immediate.is_empty();
        // Every command is taken from the one list, so that the compiler copies it only once.
        if is_timed {
            self.hasten_first();
        }
        self.immediate.pop_front().map(|(actor, command)| (if is_timed { next } else { start }, actor, command))
    }

    #[inline(never)]
    fn hasten_first(&mut self) {
        if let Some(Reverse(Timed { actor, command, .. })) = self.timed.pop() {
            self.immediate.push_front((actor, command));
        }
    }

    /// Numbers the commands that [`Self::pop`] would give, in that order, so that jobs can read them.
    /// [`Self::put_back`] must follow.
    pub fn line_up(&mut self, start: i64, end: i64) {
        while let Some(next) = self.timed.peek_mut().filter(|next| next.0.time <= start || next.0.time < end) {
            self.in_hand.push(PeekMut::pop(next).0);
        }
        let for_start = self.in_hand.partition_point(|timed| timed.time <= start);
        self.in_hand.drain(..for_start).rev().for_each(|timed| self.immediate.push_front((timed.actor, timed.command)));
    }

    pub fn lined_up_len(&self) -> usize {
        self.immediate.len() + self.in_hand.len()
    }

    /// One of the lined-up commands, with its time unless it is for the turn's start.
    #[inline]
    pub fn lined_up(&self, place: u32) -> (Option<i64>, ActorId, &Queued) {
        match self.immediate.get(place as usize) {
            Some((actor, command)) => (None, *actor, command),
            None => {
                let Timed { time, actor, command, .. } = &self.in_hand[place as usize - self.immediate.len()];
                (Some(*time), *actor, command)
            }
        }
    }

    /// Queues those of the lined-up commands again that are left, and forgets the others.
    pub fn put_back(&mut self, is_left: impl Fn(usize) -> bool) {
        let mut places = 0..;
        let mut stays = |command: &Queued| {
            let stays = places.next().is_some_and(&is_left);
            if let (false, Queued::Bulky(place)) = (stays, command) {
                self.bulky.remove(*place);
            }
            stays
        };
        self.immediate.retain(|(_, command)| stays(command));
        self.timed.extend(self.in_hand.drain(..).filter(|timed| stays(&timed.command)).map(Reverse));
    }

    /// The command that is so many ahead of the next.
    #[inline]
    pub fn ahead(&self, distance: usize) -> Option<&(ActorId, Queued)> {
        self.immediate.get(distance)
    }

    /// All of them, in the order in which they will be carried out, each with its time unless it is for the present.
    pub fn in_order(&self) -> Vec<(Option<i64>, ActorId, Queued)> {
        let timed = self
            .timed
            .clone()
            .into_sorted_vec()
            .into_iter()
            .rev()
            .map(|Reverse(timed)| (Some(timed.time), timed.actor, timed.command));
        self.immediate.iter().map(|&(actor, command)| (None, actor, command)).chain(timed).collect()
    }

    /// Whether a command will give an actor this one of the game's drivers.
    #[cold]
    pub fn awaits_driver(&self, number: u32) -> bool {
        self.iter().any(|(.., command)| match command {
            Queued::Bulky(place) => {
                matches!(self.bulky[place], Bulky::SetDriver(DriverChoice { kind: DriverKind::Custom, index }, _) if index == number)
            }
            _ => false,
        })
    }

    pub fn len(&self) -> usize {
        self.immediate.len() + self.timed.len()
    }

    /// All of them in no order, each with its time unless it is for the present.
    pub fn iter(&self) -> impl Iterator<Item = (Option<i64>, ActorId, Queued)> {
        let timed = self.timed.iter().map(|Reverse(timed)| (Some(timed.time), timed.actor, timed.command));
        self.immediate.iter().map(|&(actor, command)| (None, actor, command)).chain(timed)
    }

    /// At a turn's end, drops the commands of actors that have gone in it.
    pub fn drop_strays(&mut self, is_there: impl Fn(ActorId) -> bool) {
        if std::mem::take(&mut self.has_strays) {
            self.timed.retain(|Reverse(timed)| {
                if let (Queued::Bulky(index), false) = (timed.command, is_there(timed.actor)) {
                    self.bulky.remove(index);
                }
                is_there(timed.actor)
            });
        }
    }

    pub fn shrink(&mut self) {
        self.immediate.shrink_to_fit();
        self.timed.shrink_to_fit();
        self.promised_hosts.shrink_to_fit();
        self.in_hand.shrink_to_fit();
        let old = std::mem::take(&mut self.bulky);
        let mut move_in = |command: &mut Queued| {
            if let Queued::Bulky(place) = command {
                *place = self.bulky.insert(old[*place]);
            }
        };
        let mut timed = std::mem::take(&mut self.timed).into_vec();
        timed.iter_mut().for_each(|Reverse(timed)| move_in(&mut timed.command));
        self.immediate.iter_mut().for_each(|(_, command)| move_in(command));
        self.timed = timed.into();
    }

    pub fn reserve(&mut self, commands: usize) {
        self.immediate.reserve_exact(commands.saturating_sub(self.immediate.len()));
    }
}

impl Crowd {
    /// Queues a checked command, for the present time or a later one.
    #[inline(always)]
    pub(super) fn enqueue(&mut self, time: Option<i64>, actor: ActorId, command: Queued) {
        if let Queued::HandOver(_) = command
            && self.roster.slots[actor.index()].handover == Handover::None
        {
            self.roster.slots[actor.index()].handover = Handover::FromAnother;
        }
        self.queue.add(time, actor, command);
    }

    pub(super) fn enqueue_bulky(&mut self, time: Option<i64>, actor: ActorId, command: Bulky) {
        let mut promise = |host| {
            let hosts = &mut self.queue.promised_hosts;
            match hosts.binary_search_by_key(&actor.index, |&(own, _)| own) {
                Ok(place) => hosts[place].1 = host,
                Err(place) => hosts.insert(place, (actor.index, host)),
            }
        };
        match (time, command) {
            (None, Bulky::Attach(host, _)) => promise(Some(host)),
            (None, Bulky::Detach) => promise(None),
            (None, Bulky::Object(_)) => self.object_users.get_or_add(actor.index).waiting_calls += 1,
            _ => {}
        }
        let index = self.queue.bulky.insert(command);
        self.queue.add(time, actor, Queued::Bulky(index));
    }

    /// Ends a turn with the calls to trees and graphs that wait for its very end. Those that the game gives next will act
    /// at once, and must not overtake them.
    pub(super) fn carry_out_last_calls(&mut self) {
        if self.queue.bulky.is_empty() {
            return;
        }
        let (end, mut at_end) = (self.span.end, std::mem::take(&mut self.queue.in_hand));
        while let Some(next) = self.queue.timed.peek_mut().filter(|next| next.0.time == end) {
            at_end.push(PeekMut::pop(next).0);
        }
        at_end.sort_unstable_by_key(|timed| (timed.actor.index, timed.number));
        for commands in at_end.chunk_by(|a, b| a.actor == b.actor) {
            let actor = commands[0].actor;
            // A call that follows a spawn or a change of driver is for the driver that the next turn will start.
            let mut has_driver = self.roster.slots[actor.index()].life == Life::Alive;
            for &timed in commands {
                if let Queued::Bulky(place) = timed.command {
                    has_driver &= !matches!(self.queue.bulky[place], Bulky::SetDriver(..));
                    if has_driver && matches!(self.queue.bulky[place], Bulky::Tree(_) | Bulky::Graph(_)) {
                        let call = self.queue.bulky.remove(place);
                        self.carry_out_call(actor, &call, self.span.moment(actor.index, end));
                        continue;
                    }
                }
                self.queue.timed.push(Reverse(timed));
            }
        }
        at_end.clear();
        self.queue.in_hand = at_end;
    }
}
