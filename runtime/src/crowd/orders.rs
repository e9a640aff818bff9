//! Commands that have been checked and wait for the turn that carries them out.

use crate::ActorId;
use crate::core::pool::copies;
use crate::drivers::clips;
use crate::drivers::unit;
use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, VecDeque};
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    Spawn,
    Despawn,
    /// Another controller takes over, so the layers go.
    Clear,
    /// A new time between the hits after the next.
    Repeat(u32),
    Plain(clips::Order),
    Unit(unit::Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Timed {
    time: i64,
    /// Keeps the orders of one instant in the order in which they were given.
    number: u64,
    actor: ActorId,
    order: Order,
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

#[derive(Debug, Default)]
pub(super) struct Orders {
    /// For the crowd's present time. Nearly all orders are, and these need no sorting.
    immediate: VecDeque<(ActorId, Order)>,
    timed: BinaryHeap<Reverse<Timed>>,
    given: u64,
    /// Whether an actor has gone in this turn, and may have left timed orders behind.
    pub has_strays: bool,
}

copies!(Orders: immediate, timed, given, has_strays);

impl Orders {
    #[inline]
    pub fn push(&mut self, now: i64, time: i64, actor: ActorId, order: Order) {
        self.add(Some(time).filter(|&time| time != now), actor, order);
    }

    #[inline]
    pub fn add(&mut self, time: Option<i64>, actor: ActorId, order: Order) {
        if let Some(time) = time {
            self.given += 1;
            self.timed.push(Reverse(Timed { time, number: self.given, actor, order }));
        } else {
            self.immediate.push_back((actor, order));
        }
    }

    /// The next order of a turn from `start` to `end`. One for the very end waits for the next turn, like one that is
    /// given after this turn is over.
    #[inline]
    pub fn pop(&mut self, start: i64, end: i64) -> Option<(i64, ActorId, Order)> {
        let next = self.timed.peek().map_or(i64::MAX, |Reverse(timed)| timed.time);
        if next > start
            && let Some((actor, order)) = self.immediate.pop_front()
        {
            return Some((start, actor, order));
        }
        if next > start && next >= end {
            return None;
        }
        self.timed.pop().map(|Reverse(timed)| (timed.time, timed.actor, timed.order))
    }

    /// The order that is so many ahead of the next.
    #[inline]
    pub fn ahead(&self, distance: usize) -> Option<&(ActorId, Order)> {
        self.immediate.get(distance)
    }

    /// All of them, in the order in which they will be carried out, each with its time unless it is for the present.
    pub fn in_order(&self) -> Vec<(Option<i64>, ActorId, Order)> {
        let timed = self
            .timed
            .clone()
            .into_sorted_vec()
            .into_iter()
            .rev()
            .map(|Reverse(timed)| (Some(timed.time), timed.actor, timed.order));
        self.immediate.iter().map(|&(actor, order)| (None, actor, order)).chain(timed).collect()
    }

    pub fn len(&self) -> usize {
        self.immediate.len() + self.timed.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Order> {
        self.immediate.iter().map(|(_, order)| order).chain(self.timed.iter().map(|Reverse(timed)| &timed.order))
    }

    /// At a turn's end, drops the orders of actors that have gone in it.
    pub fn drop_strays(&mut self, is_there: impl Fn(ActorId) -> bool) {
        if std::mem::take(&mut self.has_strays) {
            self.timed.retain(|Reverse(timed)| is_there(timed.actor));
        }
    }

    pub fn shrink(&mut self) {
        self.immediate.shrink_to_fit();
        self.timed.shrink_to_fit();
    }

    pub fn reserve(&mut self, orders: usize) {
        self.immediate.reserve_exact(orders.saturating_sub(self.immediate.len()));
    }

    pub fn memory(&self) -> usize {
        self.immediate.capacity() * size_of::<(ActorId, Order)>() + self.timed.capacity() * size_of::<Timed>()
    }

    /// Hashes each order apart and adds up the timed ones, since a heap's layout depends on its history.
    pub fn hash<H: Hasher + Default>(&self, hasher: &mut H) {
        self.immediate.iter().for_each(|order| order.hash(hasher));
        let one = |Reverse(timed): &Reverse<Timed>| {
            let mut hasher = H::default();
            (timed.time, timed.actor, timed.order).hash(&mut hasher);
            hasher.finish()
        };
        hasher.write_u64(self.timed.iter().map(one).fold(0, u64::wrapping_add));
    }
}
