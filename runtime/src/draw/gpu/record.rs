//! A record: one look of an actor as the shaders read it, in rows of four words.
//!
//! Every clock in it is a straight line in the crowd's time, so it lasts until the look changes or a clock stops.
//!
//! | Rows | Hold |
//! |---|---|
//! | 2 | the [`Head`] |
//! | 1 for each model | a [`Piece`]. Those of an attached actor follow those of the hosts' models that carry it. |
//! | 1 for a pose of one clip | a *layer*: its clip and flags, its phase, and the two words of its drift |
//! | 3 for a pose of two | two layers, and a *fade* |
//! | 2 for ammunition | a *gate*: the width of a window and a clock; then the gate of the model that holds it |
//! | 3 for an offset | a matrix |

use super::blend::{Blend, Term};
use super::catalog::{Catalog, NO_BUCKET};
use super::table::{Table, point_address};
use crate::core::clock::{Drift, Wrap};
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, Shown, layers_of, loading_layer};
use crate::core::seat::Mount;
use crate::core::state::memory;
use crate::core::time::{MILLION, NEVER};
use crate::core::transform::is_identity;
use crate::span::{MAX_HOSTS, Perch, Side, View};
use crate::{ActorId, Bounds, Result, Span, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{Marker, NO_PARENT, NONE, PHASE_ONE};

pub(super) type Row = [u32; 4];

/// In a layer's first word, above its clip.
const PLAYS_ONCE: u32 = 1 << 30;
const HAS_SECOND: u32 = 1 << 31;
const CLIP_MASK: u32 = (1 << 20) - 1;
/// A point below this is a texel of the table. What a point has above it is a row of its own record.
const TABLE_TEXELS: u32 = 1 << 24;
/// A gate's phase is rounded down. This lifts it back over a marker that it is exactly on.
const GATE_LEAD: u32 = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// The crowd's time from which it holds.
    start: [u32; 2],
    /// The record that holds before that, or `NONE`.
    earlier: u32,
    generation: u32,
    /// Of a ball around its carrier's origin that holds it in any pose.
    radius: f32,
    /// The index of the actor whose placing it takes.
    carrier: u32,
    /// How many pieces are its own.
    models: u16,
    /// How many are its hosts'.
    hosts_pieces: u16,
    carriers_generation: u32,
}

const HEAD_ROWS: usize = size_of::<Head>() / size_of::<Row>();

/// One model. Rows are counted from the record's start, and 0 stands for none.
#[derive(Clone, Copy)]
struct Piece {
    bucket: u32,
    /// How many pieces back its parent is; 0 for the root.
    back: u32,
    /// Whether it may be dropped when it is too small to see.
    is_prop: bool,
    /// Where its offset from its parent's joint is, or 0.
    point: u32,
    joint: u16,
    motion: u32,
    gate: u32,
    skin: u32,
    /// What its mesh is scaled by, in its carrier's space.
    scale: f32,
    /// The radius of a ball around its origin that holds it, and once they have been added, its descendants.
    reach: f32,
    /// How far its joints can get from its origin, and what they can scale by.
    joint_limits: [f32; 2],
    /// How far its offset moves it, and what that scales it by.
    offset_limits: [f32; 2],
}

impl Piece {
    /// A piece with no mesh and no pose.
    const BARE: Self = Self {
        bucket: NO_BUCKET,
        back: 0,
        is_prop: false,
        point: 0,
        joint: NO_PARENT,
        motion: 0,
        gate: 0,
        skin: 0,
        scale: 1.0,
        reach: 0.0,
        joint_limits: [0.0, 1.0],
        offset_limits: [0.0, 1.0],
    };

    #[inline]
    fn row(&self) -> Row {
        // The scale is kept in thirds of an octave, rounded up. A float's bits are close to its logarithm, and are never above it.
        let thirds = (self.scale.to_bits() as f32 / (1 << 23) as f32 - 127.0) * 3.0;
        let scale = ((thirds + 32.95) as u32).min(63);
        [
            self.bucket | self.back << 18 | u32::from(self.is_prop) << 31,
            self.point | scale << 26,
            self.motion | self.gate << 16,
            self.skin | u32::from(self.joint) << 20,
        ]
    }
}

/// What the CPU keeps of a record.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    /// The crowd's time from which it no longer holds, even if its look does.
    pub until: i64,
    pub radius: f32,
    /// The size of its largest rig, to which the table's error is in proportion.
    pub rig_size: f32,
    /// Whether it lacks something that the CPU would show, such as a mask or an aim.
    pub is_partial: bool,
    pub is_attached: bool,
}

impl Outline {
    /// One that also allows for the record before.
    pub fn joined(self, earlier: Self) -> Self {
        Self {
            until: self.until,
            radius: self.radius.max(earlier.radius),
            rig_size: self.rig_size.max(earlier.rig_size),
            is_partial: self.is_partial | earlier.is_partial,
            is_attached: self.is_attached | earlier.is_attached,
        }
    }
}

/// What a record counts itself as a user of.
#[derive(Default)]
pub(super) struct Assets {
    pub table: Table,
    pub catalog: Catalog,
}

memory!(Assets: table, catalog);

impl Assets {
    /// For a record that is dropped.
    pub fn release(&mut self, rows: &[Row]) {
        let Head { models, hosts_pieces, .. } = bytemuck::cast([rows[0], rows[1]]);
        let mut last_motion = 0;
        for &[bucket, _, motion, _] in &rows[HEAD_ROWS..][..usize::from(models + hosts_pieces)] {
            if bucket & NO_BUCKET != NO_BUCKET {
                self.catalog.release(bucket & NO_BUCKET);
            }
            // A pose's rows are added for the first piece that has it, and so lie after those of all earlier pieces.
            let motion = usize::from(motion as u16);
            if motion > last_motion {
                last_motion = motion;
                let layers = 1 + usize::from(rows[motion][0] & HAS_SECOND != 0);
                rows[motion..][..layers].iter().for_each(|layer| self.table.release(layer[0] & CLIP_MASK));
            }
        }
    }
}

/// Working memory for making records.
#[derive(Default)]
pub(super) struct Drafter {
    /// Those of the record that was made last. They are an even number.
    pub rows: Vec<Row>,
    pieces: Vec<Piece>,
    outline: Outline,
    /// The models of a host from the one that carries something up to the root.
    ancestors: Vec<u16>,
}

memory!(Drafter: rows, pieces, ancestors);

/// An actor's look at the time from which a record is to hold.
#[derive(Clone, Copy)]
struct Source<'a> {
    span: &'a Span,
    look: View<'a>,
    own_time: i64,
}

impl<'a> Source<'a> {
    fn new(span: &'a Span, look: View<'a>, time: i64) -> Self {
        Self { span, look, own_time: look.own_time(time) }
    }

    /// The crowd's time at one of the actor's own.
    #[inline]
    fn crowd_time(&self, own: i64) -> i64 {
        if self.look.has_extras() { self.look.header().time.crowd_time(own) } else { own }
    }

    /// A clock's row, with `first` as its first word.
    #[inline]
    fn clock_row(&self, first: u32, Drift { phase, mut each_micro, until }: Drift) -> Row {
        // It is within a microsecond of its end, and must not run past that while the actor's time is slow.
        if until <= self.own_time {
            each_micro = 0;
        } else if self.look.has_extras() {
            let scale = self.look.header().time.scale();
            each_micro = (i128::from(each_micro) * i128::from(scale) / i128::from(MILLION)) as i64;
        }
        [first, (phase >> 32) as u32, each_micro as u32, (each_micro >> 32) as u32]
    }
}

impl Drafter {
    /// Makes the record of an actor's look from `time` on, and counts it as a user of its clips and meshes. `earlier` is the
    /// address of the record that holds before it.
    pub fn draft(
        &mut self,
        (span, actor, look): (&Span, ActorId, View),
        time: i64,
        earlier: u32,
        assets: &mut Assets,
    ) -> Result<Outline> {
        let (mut perches, mut hosts) = ([None; MAX_HOSTS], 0);
        if look.has_extras() {
            span.visit_perches((actor, look), time, Side::After, |perch| {
                perches[hosts] = Some(perch);
                hosts += 1;
            })?;
        }
        let perches = || perches[..hosts].iter().rev().flatten();
        let hosts_pieces: usize = perches().map(|perch| ancestors(perch).count()).sum();
        self.rows.clear();
        self.rows.resize(HEAD_ROWS + hosts_pieces + look.models().len(), [0; 4]);
        self.pieces.clear();
        self.outline = Outline { until: NEVER, is_attached: hosts > 0, ..Outline::default() };
        let mut perch_below = None;
        for perch in perches() {
            let (source, mut places) = (Source::new(span, perch.look, time), std::mem::take(&mut self.ancestors));
            places.clear();
            places.extend(ancestors(perch));
            for &place in places.iter().rev() {
                let piece = self.seat(&source, place.into(), 1, perch_below.take(), assets);
                self.pieces.push(piece);
            }
            (self.ancestors, perch_below) = (places, Some(perch));
            self.note_aims(&source);
        }
        self.add_own_pieces(&Source::new(span, look, time), perch_below, assets)?;

        for place in (1..self.pieces.len()).rev() {
            let Piece { back, joint, reach, offset_limits: [distance, scale], .. } = self.pieces[place];
            let parent = &mut self.pieces[place - back as usize];
            let [joint_reach, stretch] = if joint == NO_PARENT { [0.0, 1.0] } else { parent.joint_limits };
            parent.reach = parent.reach.max(joint_reach + stretch * (distance + scale * reach));
        }
        self.outline.radius = self.pieces.first().map_or(0.0, |root| root.reach);
        self.rows[HEAD_ROWS..].iter_mut().zip(&self.pieces).for_each(|(row, piece)| *row = piece.row());
        let carrier = perches().next().map_or(actor, |perch| perch.host);
        let head = Head {
            start: [time as u32, (time >> 32) as u32],
            earlier,
            generation: actor.generation(),
            radius: self.outline.radius,
            carrier: carrier.index,
            models: look.models().len() as u16,
            hosts_pieces: hosts_pieces as u16,
            carriers_generation: carrier.generation(),
        };
        self.rows[..HEAD_ROWS].copy_from_slice(&bytemuck::cast::<_, [Row; HEAD_ROWS]>(head));
        self.rows.resize(self.rows.len().next_multiple_of(2), [0; 4]);
        Ok(Outline { until: self.outline.until.max(time + 1), ..self.outline })
    }

    /// Brings the end of the record forward to one of the actor's own times.
    #[inline]
    fn end_by(&mut self, source: &Source, own_time: i64) {
        if own_time != NEVER {
            self.outline.until = self.outline.until.min(source.crowd_time(own_time.max(source.own_time + 1)));
        }
    }

    #[inline]
    fn add_rows<const N: usize>(&mut self, rows: [Row; N]) -> u32 {
        self.rows.extend(rows);
        (self.rows.len() - N) as u32
    }

    fn note_aims(&mut self, source: &Source) {
        for aim in source.look.aims().iter().filter(|aim| !aim.is_idle(source.own_time)) {
            self.outline.is_partial = true;
            let end = aim.yaw.end().max(aim.pitch.end());
            self.end_by(source, if end > source.own_time { end } else { NEVER });
        }
    }

    fn add_own_pieces(&mut self, source: &Source, mut perch: Option<&Perch>, assets: &mut Assets) -> Result<()> {
        /// In place of a gate: the piece is not shown while the record holds.
        const SHUT: u32 = u16::MAX as u32;
        let (first, t) = (self.pieces.len(), source.span.bank.tables());
        for (place, model) in source.look.models().iter().enumerate() {
            let (back, outer_gate) = match model.parent {
                NO_MODEL => (1, 0),
                parent => (place - usize::from(parent), self.pieces[first + usize::from(parent)].gate),
            };
            let gate = if outer_gate == SHUT { None } else { self.gate(source, model, outer_gate) };
            let Some(gate) = gate else {
                self.pieces.push(Piece { back: back as u32, gate: SHUT, ..Piece::BARE });
                continue;
            };
            let mut piece = self.seat(source, place, back, perch.take(), assets);
            if model.mesh != NONE && !model.has(Model::HIDDEN) {
                piece.bucket = assets.catalog.acquire(&source.span.bank, model)?;
                if model.skin == NONE {
                    piece.reach = Bounds::from_record(&t.meshes[model.mesh as usize].bounds).radius();
                }
            }
            self.pieces.push(Piece { gate, is_prop: place > 0 && !model.has(Model::WORN), ..piece });
        }
        self.note_aims(source);
        Ok(())
    }

    /// The piece of a model, with its pose and its place on the piece that is `back` before it. A root has the perch that its
    /// actor sits on, if there is one.
    #[inline]
    fn seat(
        &mut self,
        source: &Source,
        place: usize,
        back: usize,
        perch: Option<&Perch>,
        assets: &mut Assets,
    ) -> Piece {
        let (t, models) = (source.span.bank.tables(), source.look.models());
        let (model, mut piece) = (&models[place], Piece::BARE);
        if let Some(parent) = self.pieces.len().checked_sub(back).map(|parent| self.pieces[parent]) {
            let offsets = if model.has(Model::OFFSET) { source.look.offsets() } else { &[] };
            let own = offsets.iter().find(|offset| offset.model == place as u64).map(|offset| offset.transform);
            let (mount, own) = perch.map_or((model.mount(), own), |perch| (perch.mount, Some(perch.offset)));
            let Mount { joint, point } = mount;
            (piece.back, piece.joint, piece.scale) = (back as u32, joint, parent.scale);
            let offset = own.map_or(mount.offset(t), |own| mount.offset(t) * own);
            if !is_identity(&offset.0) {
                piece.point = match own {
                    Some(_) => TABLE_TEXELS + self.add_rows(bytemuck::cast::<Transform, [Row; 3]>(offset)),
                    None => point_address(t, point),
                };
                piece.offset_limits = [offset.translation().mag(), offset.largest_scale()];
                piece.scale *= piece.offset_limits[1];
            }
            if joint != NO_PARENT {
                let clip = self.rows[parent.motion as usize][0] & CLIP_MASK;
                piece.scale *= assets.table.strip(clip).joint_scales[usize::from(joint)];
            }
        }
        if let Some(rig) = t.rigs.get(model.rig(t) as usize) {
            (piece.skin, piece.reach, piece.joint_limits) = (model.skin, rig.reach, [rig.reach, rig.stretch]);
            self.outline.rig_size = self.outline.rig_size.max(rig.size * piece.scale);
            let parent = models.get(usize::from(model.parent));
            let shares_parents_pose = parent.is_some_and(|parent| parent.skin != NONE && parent.pose == model.pose);
            piece.motion = match shares_parents_pose {
                true => self.pieces[self.pieces.len() - back].motion,
                false => self.motion(source, layers_of(source.look.layers(), model.pose.into()), rig.rest, assets),
            };
        }
        piece
    }

    /// Adds the rows of a pose, and gives the first.
    #[inline]
    fn motion(&mut self, source: &Source, layers: &[Layer], rest: u32, assets: &mut Assets) -> u32 {
        let now = source.own_time;
        // The weights are straight lines up to the next corner of any fade.
        let corner_after = |time: i64| {
            let fades = layers.iter().map(|layer| layer.fade).filter(|fade| fade.changes_after(time));
            fades.map(|fade| if fade.start() > time { fade.start() } else { fade.end() }).min()
        };
        let corner = corner_after(now);
        let blend = Blend::of(layers, [now, corner.unwrap_or(now)]);
        let is_partial = blend.has_more || blend.has_partial_layers;
        self.outline.is_partial |= is_partial;
        // A plain fade needs no new record at its end, since the shader holds its last weights.
        if let Some(corner) = corner.filter(|&own| is_partial || blend.ends_at_rest || corner_after(own).is_some()) {
            self.end_by(source, corner);
        }
        let mut layer_row = |drafter: &mut Self, term: Term| {
            let clip = term.layer.map_or(rest, |layer| layer.clip);
            drafter.outline.is_partial |= assets.table.acquire(&source.span.bank, clip).is_coarse;
            let Some(layer) = term.layer else { return [clip, 0, 0, 0] };
            let plays_once = layer.clock.wrap() == Wrap::Once;
            let last = if plays_once { source.span.bank.tables().clips[clip as usize].hold } else { PHASE_ONE };
            let drift = layer.clock.drift(now, last);
            // What a clock does after its layer has faded out is not seen.
            if term.weights[1] > 0.0 || corner.is_some_and(|corner| drift.until < corner) {
                drafter.end_by(source, drift.until);
            }
            source.clock_row(clip | if plays_once { PLAYS_ONCE } else { 0 }, drift)
        };
        let [first, second] = blend.terms;
        let mut first_row = layer_row(self, first);
        if second.total() == 0.0 {
            return self.add_rows([first_row]);
        }
        first_row[0] |= HAS_SECOND;
        let second_row = layer_row(self, second);
        // The second clip's weight at the start and at the end, and the sum at the end, all as shares of the sum at the start.
        let [start, end] = [0, 1].map(|end| (first.weights[end] + second.weights[end]).max(1e-12));
        let duration = corner.map_or(NEVER, |corner| source.crowd_time(corner) - source.crowd_time(now));
        let fade = [second.weights[0] / start, second.weights[1] / start, end / start, 1.0 / duration.max(1) as f32];
        self.add_rows([first_row, second_row, fade.map(f32::to_bits)])
    }

    /// The gate of a model whose parent has `outer`; none if it is not shown while the record holds.
    #[inline]
    fn gate(&mut self, source: &Source, model: &Model, outer: u32) -> Option<u32> {
        let is_ammunition = match model.shown {
            Shown::ALWAYS => return Some(outer),
            Shown::NEVER => return None,
            shown => shown == Shown::WHEN_LOADED,
        };
        let t = source.span.bank.tables();
        let steady = |is_loaded: bool| (is_loaded == is_ammunition).then_some(outer);
        let Some((layer, load)) = loading_layer(t, source.look.layers(), model.parent) else { return steady(false) };
        let Some(event) = layer.marker_phase(t, Marker::EVENT) else { return steady(true) };
        let drift = layer.clock.drift(source.own_time, PHASE_ONE);
        self.end_by(source, drift.until);
        let [opens, shuts] =
            if is_ammunition { [load, event] } else { [event, load] }.map(|own| layer.clock.cycle_at(own));
        if opens == shuts || drift.each_micro == 0 {
            return steady(layer.clock.is_between(source.own_time, load, event));
        }
        let mut clock = source.clock_row(shuts.wrapping_sub(opens), drift);
        clock[1] = clock[1].wrapping_sub(opens).wrapping_add(GATE_LEAD);
        Some(self.add_rows([clock, [outer, 0, 0, 0]]))
    }
}

/// The model of a host that something sits on, and then each of its ancestors.
fn ancestors<'a>(perch: &Perch<'a>) -> impl Iterator<Item = u16> + use<'a> {
    let models = perch.look.models();
    let parent = |&place: &u16| Some(models[usize::from(place)].parent).filter(|&parent| parent != NO_MODEL);
    std::iter::successors(Some(perch.model as u16), parent)
}
