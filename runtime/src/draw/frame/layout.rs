//! An actor's layout: its draw records as functions of time, which read the [pose table](super::table).
//!
//! A layout is worked out when the actor's look changes. A frame then needs none of its layers or models, and takes no
//! branch for each of them.

use super::held::Held;
use super::job::{Context, Kept};
use super::table::{Grid, LEASE, PoseTable};
use super::{Draw, Item, Visible};
use crate::core::cache::prefetch;
use crate::core::clock::{Drift, Wrap};
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, Shown, Visibility, layers_of};
use crate::core::pool::{Block, Pool, grow};
use crate::core::state::memory;
use crate::core::time::NEVER;
use crate::core::transform::{Rows, product};
use crate::pose::kernel::SURELY_SHOWN;
use crate::span::{Side, View};
use crate::{ActorId, Backend, Precision, Span, Stage, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{NO_PARENT, NONE, PHASE_ONE, Tables};

/// One draw record of a layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Piece {
    choices: u64,
    /// Its phase at the actor's own time 0, and what each microsecond adds. A cycle is 2⁶⁴, so a loop wraps by itself.
    phase: u64,
    drift: u64,
    mesh: u32,
    definition: u32,
    prop: u32,
    /// The first line of its strip of palettes.
    palettes: u32,
    /// The start of the strip that has its place on its parent.
    sockets: u32,
    /// Those of its grid.
    steps: u16,
    /// The cache lines of one palette.
    lines: u16,
    joints: u16,
    model: u16,
    /// One more than its parent's place among the pieces, or 0 for the root.
    parent: u16,
    /// All ones if its socket moves with its parent's step, and otherwise 0.
    step_mask: u16,
}

/// What is known of one actor's look.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// That of the look.
    since: i64,
    /// The actor's own time from which it no longer holds.
    until: i64,
    /// Empty if the table cannot show the look.
    pub pieces: Block,
    /// That of the actor's id, or 0 for nothing.
    generation: u32,
    /// The table's frame from which it no longer holds.
    expiry: u32,
}

/// What working out a layout needs of a frame.
pub(super) struct Resources<'a> {
    pub table: &'a mut PoseTable,
    pub held: &'a mut Held,
    pub backend: Backend,
    pub precision: Precision,
    /// The skins that must be checked pose by pose, in order.
    pub doubtful: &'a [u32],
}

#[derive(Default)]
pub(super) struct Layouts {
    /// By actor index. Each has the steps a second that it was made for.
    actors: Vec<(Layout, u16)>,
    pub pieces: Pool<Piece>,
    draft: Vec<Piece>,
    /// For each model of the actor in hand, one more than the place of its piece, and its grid.
    placed: Vec<(u16, Grid)>,
}

memory!(Layouts: actors, pieces, draft, placed);

impl std::fmt::Debug for Layouts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Layouts({} actors)", self.actors.len())
    }
}

/// The grid and the phase of a skinned model that shows at most one clip, and that at a steady weight. Brings `until`
/// forward to when the answer may change.
fn motion(t: &Tables, layers: &[Layer], rig: u32, time: i64, rate: u16, until: &mut i64) -> Option<(Grid, Drift)> {
    if let Some(fading) = layers.iter().find(|layer| layer.fade.changes_after(time)) {
        *until = fading.fade.end();
        return None;
    }
    let mut shown = layers.iter().filter(|layer| layer.is_live());
    let Some(layer) = shown.next() else { return Some((Grid::still(t.rigs[rig as usize].rest, 0), Drift::STILL)) };
    if shown.next().is_some() || layer.mask() != 0 || layer.stage != Stage::BASE || layer.fade.target() < SURELY_SHOWN {
        return None;
    }
    let clip = &t.clips[layer.clip as usize];
    let last = if layer.clock.wrap() == Wrap::Once { clip.hold } else { PHASE_ONE };
    let drift = layer.clock.drift(time, last);
    *until = drift.until.min(*until);
    if clip.frame_bytes == 0 || drift.each_micro == 0 && layer.shown_phase(clip, time) == last {
        return Some((Grid::still(layer.clip, last), Drift::STILL));
    }
    // A paused clip takes the grid that it would have at its own speed.
    let cycle_us = u64::MAX.checked_div(drift.each_micro.unsigned_abs()).unwrap_or(clip.duration_us.into());
    let steps = cycle_us.saturating_mul(rate.into()).div_ceil(1_000_000);
    Some((Grid::of_at_least(steps, layer.clip, last)?, drift))
}

impl Layouts {
    pub fn clear(&mut self) {
        self.actors.drain(..).for_each(|(layout, _)| self.pieces.free(layout.pieces));
    }

    /// The actor's layout, if it has one that holds for this look, own time and frame, with at least so many steps a second.
    #[inline]
    pub fn find(&self, actor: ActorId, look: View, (time, frame): (i64, u32), rate: u16) -> Option<&Layout> {
        let (layout, own_rate) = self.actors.get(actor.index())?;
        let is_same = (layout.generation, layout.since) == (actor.generation(), look.since) && *own_rate >= rate;
        (is_same && time < layout.until && layout.expiry.wrapping_sub(frame).wrapping_sub(1) < LEASE).then_some(layout)
    }

    /// Works the actor's layout out afresh, for the crowd's `time`.
    pub fn make(
        &mut self,
        span: &Span,
        (actor, look): (ActorId, View),
        time: i64,
        rate: u16,
        with: Resources,
    ) -> Block {
        // Leases end in different frames, so that a like share of the actors is laid out again in each.
        let (frame, turn) = (with.table.frame, actor.index.wrapping_mul(0x9e37_79b9) >> 24);
        let expiry = frame.wrapping_add(LEASE - frame.wrapping_add(turn) % LEASE);
        let mut until = NEVER;
        if self.draft_pieces(span, look, (look.own_time(time), rate), &mut until, with).is_none() {
            self.draft.clear();
        }
        // The next turn may change a look that starts where this one ends, and leave its `since` as it is.
        let until = if look.since < span.end { until } else { i64::MIN };
        grow(&mut self.actors, actor.index() + 1, Default::default());
        let (layout, own_rate) = &mut self.actors[actor.index()];
        // An earlier entry of the frame's list may be the same actor, so its pieces are rewritten in place.
        self.pieces.set(&mut layout.pieces, &self.draft);
        *layout = Layout { since: look.since, until, pieces: layout.pieces, generation: actor.generation(), expiry };
        *own_rate = rate;
        layout.pieces
    }

    /// None if the table cannot show the look.
    fn draft_pieces(
        &mut self,
        span: &Span,
        look: View,
        (time, rate): (i64, u16),
        until: &mut i64,
        Resources { table, held, backend, precision, doubtful }: Resources,
    ) -> Option<()> {
        let (t, layers, mut visibility) = (span.bank.tables(), look.layers(), Visibility::default());
        if look.aims().iter().any(|aim| !aim.is_idle(time)) || !look.offsets().is_empty() {
            return None;
        }
        self.draft.clear();
        self.placed.clear();
        self.placed.resize(look.models().len(), (0, Grid::RIGID));
        for (place, model) in look.models().iter().enumerate() {
            if [Shown::WHEN_LOADED, Shown::UNLESS_LOADED].contains(&model.shown) {
                // A marker at this very instant counts, since a clock that runs backwards leaves it a microsecond later.
                let next = |own: &Layer| own.clock.next_due(time - 1, own.markers(t).iter(), true);
                *until = layers_of(layers, model.parent.into()).iter().map(next).fold(*until, i64::min);
            }
            if !visibility.shows(t, layers, place, model, time) {
                continue;
            }
            let (grid, drift) = match model.rig(t) {
                NONE => (Grid::RIGID, Drift::STILL),
                _ if doubtful.binary_search(&model.skin).is_ok() => return None,
                rig => motion(t, layers_of(layers, model.pose.into()), rig, time, rate, until)?,
            };
            let lines = precision.lines(model.joints.into());
            let palettes = if lines > 0 { table.palettes(grid, model.skin, lines, held)? } else { 0 };
            let (parent, parents_grid) = match model.parent {
                NO_MODEL => (0, Grid::RIGID),
                parent => self.placed[usize::from(parent)],
            };
            let is_on_joint = model.joint != NO_PARENT;
            let sockets_grid = if is_on_joint { parents_grid } else { Grid::RIGID };
            let Model { choices, prop, joints, .. } = *model;
            let [mesh, definition] = if model.has(Model::HIDDEN) { [NONE; 2] } else { [model.mesh, model.definition] };
            self.draft.push(Piece {
                choices,
                phase: drift.phase.wrapping_sub(drift.each_micro.wrapping_mul(time) as u64),
                drift: drift.each_micro as u64,
                mesh,
                definition,
                prop,
                palettes,
                sockets: table.sockets(sockets_grid, model.mount(), span, backend)?,
                steps: grid.steps,
                lines: lines as u16,
                joints,
                model: place as u16,
                parent,
                step_mask: if is_on_joint { u16::MAX } else { 0 },
            });
            self.placed[place] = (self.draft.len() as u16, grid);
        }
        Some(())
    }
}

/// One thread's working memory for following layouts.
#[derive(Default)]
pub(super) struct Follower {
    /// For each piece of the actors in hand, its step and its socket at that time.
    found: Vec<(u32, u32)>,
    /// The world transforms of an actor, and then of its pieces.
    worlds: Vec<Rows>,
}

memory!(Follower: found, worlds);

impl Follower {
    /// Writes the draw records of actors that have layouts.
    pub fn write_draws(&mut self, context: &Context, kept: &Kept, items: &[Item], mut draws: &mut [Draw]) {
        /// The sockets of so many actors are asked for before any is read, so that their cache misses overlap.
        const AT_ONCE: usize = 8;
        let (&Context { span, visible, precision, .. }, &Kept { pieces, sockets, .. }) = (context, kept);
        let (tag, pieces_of) = (span.bank.tag(), |item: &Item| &pieces[item.size as usize..][..item.draws.into()]);
        let mut coming = items.iter().skip(AT_ONCE);
        for items in items.chunks(AT_ONCE) {
            self.found.clear();
            items.iter().for_each(|item| self.find_steps(context, item, pieces_of(item), sockets));
            let mut found = &self.found[..];
            for item in items {
                if let Some(coming) = coming.next() {
                    prefetch(visible.as_ptr().wrapping_add(coming.visible as usize));
                    pieces_of(coming).iter().for_each(|piece| prefetch(&raw const piece.parent));
                    prefetch(pieces_of(coming).as_ptr());
                }
                let (&Visible { world, actor, .. }, pieces) = (&visible[item.visible as usize], pieces_of(item));
                grow(&mut self.worlds, pieces.len() + 1, Rows::default());
                let worlds = &mut self.worlds[..=pieces.len()];
                worlds[0] = world.rows();
                let own_draws = draws.split_off_mut(..pieces.len()).unwrap_or_default();
                let own_steps = found.split_off(..pieces.len()).unwrap_or_default();
                for (place, ((piece, &(step, socket)), draw)) in pieces.iter().zip(own_steps).zip(own_draws).enumerate()
                {
                    let world = product(worlds[usize::from(piece.parent)], sockets[socket as usize].rows());
                    worlds[place + 1] = world;
                    let Piece { choices, mesh, definition, prop, joints, model, .. } = *piece;
                    let (world, palette) =
                        (Transform::from_rows(world), piece.palettes + step * u32::from(piece.lines));
                    *draw =
                        Draw { world, choices, actor, tag, mesh, definition, prop, palette, joints, model, precision };
                }
            }
        }
    }

    #[inline(always)]
    fn find_steps(
        &mut self,
        &Context { span, time, .. }: &Context,
        item: &Item,
        pieces: &[Piece],
        sockets: &[Transform],
    ) {
        let time = if item.source == NONE { time } else { span.view(item.source, time, Side::After).own_time(time) };
        let first = self.found.len();
        self.found.resize(first + pieces.len(), (0, 0));
        let found = &mut self.found[first..];
        for (place, piece) in pieces.iter().enumerate() {
            let phase = piece.phase.wrapping_add(piece.drift.wrapping_mul(time as u64));
            let step = ((phase >> 32) * u64::from(piece.steps) + (1 << 31)) >> 32;
            let (parents_step, _) = found[usize::from(piece.parent.saturating_sub(1))];
            let socket = piece.sockets + (parents_step & u32::from(piece.step_mask));
            found[place] = (step as u32, socket);
            let start = sockets.as_ptr().wrapping_add(socket as usize).cast::<[f32; 4]>();
            [0, 2].into_iter().for_each(|row| prefetch(start.wrapping_add(row)));
        }
    }
}
