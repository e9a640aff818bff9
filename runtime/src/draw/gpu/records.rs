//! Keeps each actor's [records](super::record) up to date, and notes the rows that have changed.
//!
//! An actor that changes in mid-turn gets a record that points back to the one before, which the GPU already has. That one
//! is freed in the next turn.

use super::record::{Assets, Drafter, Outline, Row};
use crate::core::cache::{LOOK_AHEAD, prefetch};
use crate::core::pool::{Block, Pool, grow};
use crate::core::state::memory;
use crate::core::time::NEVER;
use crate::span::{Side, TurnId, View};
use crate::{ActorId, Result, Span};
use std::num::NonZeroU32;
use throng_formats::bank::NONE;

/// The rows of one binding of 128 MiB.
pub(super) const PAGE_ROWS: usize = 1 << 23;
/// How many such buffers the records can fill. The addresses after those are the actors' headers.
pub(super) const PAGES: usize = 3;
/// The shaders count actors in 20 bits.
pub(super) const MOST_ACTORS: usize = 1 << 20;
/// Of a longer turn, only so many microseconds are recorded at a time.
const LONGEST_WINDOW: i64 = 1_000_000;
/// A rollback to one of the last so many turns that were drawn keeps the records that are older than that.
const TURNS_REMEMBERED: usize = 64;

/// The row by which the shaders find all else about an actor.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Header {
    /// The address of its latest record, or `NONE`.
    pub record: u32,
    /// That of its first [near entry](super::near), or `NONE`.
    pub near: u32,
    pub user_data: [u32; 2],
}

/// What a record was made from: the look of its actor, and those of its hosts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Origin {
    /// The latest `since` among those looks.
    since: i64,
    generation: u32,
    hosts: u32,
}

/// The latest record of one actor.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Latest {
    origin: Origin,
    /// The time from which it holds.
    start: i64,
    /// It allows for every record of the window.
    pub outline: Outline,
    /// Empty if the actor does not exist.
    block: Block,
}

impl Latest {
    pub fn exists(&self) -> bool {
        self.block.len() > 0
    }

    /// The id of the actor that it is of, given its index.
    pub fn actor(&self, index: usize) -> ActorId {
        id_of(index as u32, self.origin.generation)
    }
}

#[derive(Default)]
pub(super) struct Records {
    /// By actor index.
    pub headers: Vec<Header>,
    pub latest: Vec<Latest>,
    pool: Pool<[Row; 2]>,
    /// The addresses of the rows and headers that the GPU does not have.
    pub changed: Vec<u32>,
    pub assets: Assets,
    /// Records that ended during the window.
    ended: Vec<Block>,
    /// The first and the last time that the records cover.
    window: [i64; 2],
    /// The last few turns that have led to the present one, each with its end.
    turns: Vec<(TurnId, i64)>,
    /// A turn in which so many actors change that there is room for only one record of each. Each of its frames is a window.
    pub crowded_turn: Option<TurnId>,
    due: Vec<u32>,
    drafter: Drafter,
}

memory!(Records: headers, latest, pool, changed, assets, ended, turns, due, drafter);

fn address_of(block: Block) -> u32 {
    if block.len() == 0 { NONE } else { 2 * block.start() }
}

impl Records {
    /// Drops every record, and starts again with these assets. The actors keep their user data.
    pub fn start_again(&mut self, assets: Assets) {
        let mut headers = std::mem::take(&mut self.headers);
        headers.iter_mut().for_each(|header| (header.record, header.near) = (NONE, NONE));
        *self = Self { latest: vec![Latest::default(); headers.len()], headers, assets, ..Self::default() };
    }

    /// Makes room for so many actors, which are at most `MOST_ACTORS`.
    pub fn fit(&mut self, count: usize) {
        self.changed.extend((self.headers.len()..count).map(header_address));
        grow(&mut self.headers, count, Header { record: NONE, near: NONE, user_data: [0; 2] });
        grow(&mut self.latest, count, Latest::default());
    }

    pub fn rows(&self) -> &[Row] {
        self.pool.all().as_flattened()
    }

    /// The row or the header at an address.
    #[inline]
    pub fn row_at(&self, address: u32) -> Row {
        match (address as usize).checked_sub(PAGES * PAGE_ROWS) {
            Some(actor) => bytemuck::cast(self.headers[actor]),
            None => self.rows()[address as usize],
        }
    }

    #[inline]
    pub fn edit_header(&mut self, actor: usize, edit: impl FnOnce(&mut Header)) {
        let (before, header) = (self.headers[actor], &mut self.headers[actor]);
        edit(header);
        if *header != before {
            self.changed.push(header_address(actor));
        }
    }

    /// For an actor that the CPU poses, whose entries move in every frame.
    pub fn set_near(&mut self, actor: usize, address: u32) {
        self.headers[actor].near = address;
        self.changed.push(header_address(actor));
    }

    /// Makes the records cover a time of a span, for which they have been [fitted](Self::fit). Tells whether that has
    /// taken any work. After an error they must [start again](Self::start_again).
    pub fn cover(&mut self, span: &Span, time: i64) -> Result<bool> {
        let (present, [from, to]) = (span.timeline.present(), self.window);
        if self.turns.last().is_some_and(|&(turn, _)| turn == present) && (from..=to).contains(&time) {
            return Ok(false);
        }
        let shared = self.turns.iter().rposition(|&(turn, _)| span.timeline.follows(turn));
        // A look that started before this is the one that was recorded.
        let unchanged_before = shared.map_or(i64::MIN, |place| self.turns[place].1);
        self.turns.truncate(shared.map_or(0, |place| place + 1));
        self.turns.drain(..self.turns.len().saturating_sub(TURNS_REMEMBERED));
        self.turns.push((present, span.end));
        let longest = if self.crowded_turn == Some(present) { 0 } else { LONGEST_WINDOW };
        let from = if span.end - span.start <= longest { span.start } else { time };
        let to = span.end.min(from + longest);
        self.window = [from, to];
        self.free_ended();

        let mut due = std::mem::take(&mut self.due);
        due.clear();
        for (actor, (latest, look)) in (0..).zip(self.latest.iter().zip(&span.looks)) {
            let is_same = latest.origin == Origin { since: look.since, generation: look.generation, hosts: 0 };
            let holds = is_same && look.since < unchanged_before && latest.start <= from && latest.outline.until > to;
            if !holds || look.has_extras() && span.latest_view(actor).header().host != 0 {
                due.push(actor);
            }
        }
        for (place, &actor) in due.iter().enumerate() {
            if let Some(&far) = due.get(place + 2 * LOOK_AHEAD) {
                span.prefetch_look(far);
                prefetch(&raw const self.latest[far as usize]);
                prefetch(&raw const self.headers[far as usize]);
            }
            if let Some(&near) = due.get(place + LOOK_AHEAD) {
                span.prefetch_content(&span.looks[near as usize]);
                self.pool.prefetch(self.latest[near as usize].block);
            }
            self.update(span, actor, unchanged_before)?;
        }
        self.due = due;
        // A rollback can leave fewer actors than there were.
        (span.looks.len()..self.latest.len()).for_each(|actor| self.set_latest(actor, Latest::default()));
        Ok(true)
    }

    /// Whether they take more than their buffers can hold.
    pub fn overflow(&self) -> bool {
        self.rows().len() > PAGES * PAGE_ROWS
    }

    fn free_ended(&mut self) {
        for place in 0..self.ended.len() {
            self.ended.get(place + LOOK_AHEAD).into_iter().for_each(|&coming| self.pool.prefetch(coming));
            self.free(self.ended[place]);
        }
        self.ended.clear();
    }

    fn free(&mut self, block: Block) {
        if block.len() > 0 {
            self.assets.release(self.pool.get(block).as_flattened());
            self.pool.free(block);
        }
    }

    fn set_latest(&mut self, actor: usize, latest: Latest) {
        let before = std::mem::replace(&mut self.latest[actor], latest);
        self.ended.extend(Some(before.block).filter(|_| before.exists()));
        self.edit_header(actor, |header| header.record = address_of(latest.block));
    }

    /// Gives an actor a record for each stretch of the window that its latest one does not cover.
    fn update(&mut self, span: &Span, index: u32, unchanged_before: i64) -> Result<()> {
        let ([mut time, to], kept) = (self.window, self.latest[index as usize]);
        let actor = id_of(index, span.looks[index as usize].generation);
        let (mut earlier, mut earlier_outline) = (NONE, Outline::default());
        while time <= to {
            let look = span.view_at(index, time);
            let (origin, next_change) = origin_of(span, (actor, look), [time, to])?;
            let is_kept = time == self.window[0]
                && origin == kept.origin
                && origin.since < unchanged_before
                && (kept.start..kept.outline.until).contains(&time);
            let mut latest = kept;
            if !is_kept {
                let outline = Outline { until: NEVER, ..Outline::default() };
                latest = Latest { origin, start: time, outline, block: Block::default() };
                if time == self.window[0] {
                    // No frame will ask for it again, so its room can serve for the new one.
                    let outdated = std::mem::take(&mut self.latest[index as usize].block);
                    self.free(outdated);
                }
                // An actor that is despawned needs a record of nothing, to end the one before.
                if !look.models().is_empty() || earlier != NONE {
                    latest.outline = self.drafter.draft((span, actor, look), time, earlier, &mut self.assets)?;
                    self.pool.set(&mut latest.block, self.drafter.rows.as_chunks().0);
                    let first = address_of(latest.block);
                    self.changed.extend(first..first + self.drafter.rows.len() as u32);
                }
            }
            time = latest.outline.until.min(next_change);
            earlier_outline = latest.outline.joined(earlier_outline);
            if earlier_outline.is_partial != latest.outline.is_partial {
                // The actor stays marked for this window, and is recorded again in the next to clear the mark.
                latest.start = NEVER;
            }
            latest.outline = earlier_outline;
            if !is_kept {
                self.set_latest(index as usize, latest);
            }
            earlier = address_of(latest.block);
        }
        Ok(())
    }
}

fn id_of(index: u32, generation: u32) -> ActorId {
    ActorId::new(index, NonZeroU32::new(generation).unwrap_or(NonZeroU32::MIN))
}

fn header_address(actor: usize) -> u32 {
    (PAGES * PAGE_ROWS + actor) as u32
}

/// What the record of a look is made from at the first of two times, and when that next changes, if it does by the second.
#[inline]
fn origin_of(span: &Span, (actor, look): (ActorId, View), times: [i64; 2]) -> Result<(Origin, i64)> {
    let mut origin = Origin { since: look.since, generation: actor.generation(), hosts: 0 };
    let mut next_change = span.next_change(actor.index, times);
    if look.has_extras() {
        // A host counts even if it is not there, since it may be about to appear.
        let mut watch_host = |look: View| {
            let host = look.header().host().filter(|&host| span.contains(host));
            next_change = host.map_or(NEVER, |host| span.next_change(host.index, times)).min(next_change);
        };
        watch_host(look);
        span.visit_perches((actor, look), times[0], Side::After, |perch| {
            (origin.since, origin.hosts) = (origin.since.max(perch.look.since), origin.hosts + 1);
            watch_host(perch.look);
        })?;
    }
    Ok((origin, next_change))
}
