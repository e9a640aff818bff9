//! Sorts a frame's draw records into batches for each camera, and pairs each with what it was in the last frame.

use super::camera::MAX_CAMERAS;
use super::cull::Culler;
use super::{Appearance, Camera, Draw, Frame, Item};
use crate::core::bank::{level_within, optional};
use crate::core::cache::{LOOK_AHEAD, prefetch, prefetch_record};
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::{Bank, MaterialId, MeshId, MeshInfo, ModelId, Result, Transform};
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use std::ops::Range;
use throng_formats::bank::{NONE, Tables};

/// In place of a level: the camera does not draw it.
const UNSEEN: u8 = u8::MAX;
/// How many instances one job writes.
const WRITTEN_AT_ONCE: usize = 4096;

/// One model as a shader takes it: 128 bytes. A vertex goes to `world × Σ weight × palette[joint] × vertex`, or for a
/// rigid mesh to `world × vertex`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct DrawInstance {
    /// From the model's space to the game's.
    pub world: Transform,
    /// What `world` was in the last frame. For a model that was not drawn then, it is the same.
    pub previous_world: Transform,
    /// Where its palette starts, counted in rows of four numbers; or [`Self::RIGID`].
    pub palette: u32,
    /// The same for its pose in the last frame.
    pub previous_palette: u32,
    /// Its actor's words from [`DrawOptions::user_data`](crate::DrawOptions::user_data), such as a team colour.
    pub user_data: [u32; 2],
    /// Its actor's place in the game's list.
    pub place: u32,
    /// Its own place among the [draw records](crate::DrawList::draws).
    pub draw: u32,
    /// Its actor's id, as [bits](crate::ActorId::to_bits).
    pub actor: u64,
}

impl DrawInstance {
    /// In place of a palette, for a mesh that has no joints.
    pub const RIGID: u32 = u32::MAX;
}

/// One instanced draw call: a part of one level of a mesh, with one material and appearance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Which mesh.
    pub mesh: MeshId,
    /// Which of its [levels](crate::MeshInfo::levels).
    pub level: usize,
    /// Which of that level's [parts](crate::LevelInfo::parts).
    pub part: usize,
    /// That part's, among the level's.
    pub triangles: Range<usize>,
    /// That part's, if the source gives it one.
    pub material: Option<MaterialId>,
    /// As [`Draw::appearance`].
    pub appearance: Option<Appearance>,
    /// Among the [instances](crate::DrawList::instances). The parts of a level have the same.
    pub instances: Range<usize>,
}

impl Batch {
    /// One for each part of a level.
    pub(crate) fn of_level<'a>(
        info: &MeshInfo<'a>,
        level: usize,
        appearance: Option<Appearance>,
        instances: Range<usize>,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let mesh = info.id();
        info.level(level).parts().enumerate().map(move |(part, own)| {
            let (triangles, material) = (own.triangles(), own.material().map(|material| material.id()));
            Self { mesh, level, part, triangles, material, appearance, instances: instances.clone() }
        })
    }
}

/// A mesh and its appearance.
type Key = (u32, u32, u64);

fn key_of(draw: &Draw) -> Key {
    (draw.mesh, draw.definition, draw.choices)
}

/// What is found out about one draw record.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    /// The same model's record in the last frame, or `NONE`.
    previous: u32,
    /// The bucket of its key's first level, or `NONE` until that has been looked up.
    bucket: u32,
    /// Its actor's place among those shown.
    shown: u32,
    /// For each camera.
    levels: [u8; MAX_CAMERAS],
}

/// Where an actor's draw records are in a list, and were in the one before.
#[derive(Clone, Debug, Default)]
struct Trace {
    generation: u32,
    /// The number of that list.
    list: u32,
    draws: Range<u32>,
    previous: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Batcher {
    /// It only grows; the list's are the first `instance_count`.
    pub instances: Vec<DrawInstance>,
    pub instance_count: usize,
    pub batches: Vec<Batch>,
    /// Each camera's batches.
    pub ranges: [Range<usize>; MAX_CAMERAS],
    /// The number of the present list. It wraps.
    list: u32,
    /// The checksum of the bank that the last was of.
    bank: u64,
    pub previous_draws: Vec<Draw>,
    links: Vec<Link>,
    previous_links: Vec<Link>,
    /// By actor index.
    traces: Vec<Trace>,
    /// Each key has a bucket for each level of its mesh. Few records of a frame look theirs up; the others inherit it.
    first_buckets: BTreeMap<Key, u32>,
    buckets: Vec<(Key, u8)>,
    /// For each bucket, its instances in the camera in hand; then where its next goes; and then 0 again.
    counts: Vec<u32>,
    /// The buckets of the camera in hand.
    used: Vec<u32>,
    /// For each instance, its draw record.
    order: Vec<u32>,
}

memory!(Batcher: instances, batches, previous_draws, links, previous_links, traces, buckets, counts, used, order);

impl Batcher {
    /// For a frame that has been evaluated for the culler's actors.
    pub fn batch(
        &mut self,
        (bank, frame): (&Bank, &Frame),
        culler: &Culler,
        cameras: &[Camera],
        user_data: &[[u32; 2]],
    ) -> Result<()> {
        let is_same_bank = std::mem::replace(&mut self.bank, bank.data().checksum()) == self.bank;
        if !is_same_bank || !frame.held.has_previous() {
            self.traces.clear();
        }
        // Variants can be combined without end, so the keys of a long game are not kept for good.
        if !is_same_bank || self.buckets.len() > 16 * frame.draws().len().max(4096) {
            (self.first_buckets, self.buckets, self.counts) = Default::default();
            self.links.iter_mut().for_each(|link| link.bucket = NONE);
        }
        self.list = self.list.wrapping_add(1);
        self.trace(frame, culler);
        self.link(bank.tables(), frame, culler, cameras);
        self.order.clear();
        for camera in 0..cameras.len() {
            let first = self.batches.len();
            self.sort(bank, frame.draws(), camera)?;
            self.ranges[camera] = first..self.batches.len();
        }
        self.write_instances(frame, culler, user_data);
        Ok(())
    }

    fn trace(&mut self, frame: &Frame, culler: &Culler) {
        let mut draws = 0..0;
        for item in &frame.items {
            let actor = culler.shown[item.visible as usize].actor;
            draws = draws.end..draws.end + u32::from(item.draws);
            grow(&mut self.traces, actor.index() + 1, Trace::default());
            let trace = &mut self.traces[actor.index()];
            let age = (trace.generation == actor.generation()).then(|| self.list.wrapping_sub(trace.list));
            let (draws, previous) = match age {
                // The game has listed the actor twice, and nothing tells which copy was where.
                Some(0) => (0..0, 0..0),
                Some(1) => (draws.clone(), trace.draws.clone()),
                _ => (draws.clone(), 0..0),
            };
            *trace = Trace { generation: actor.generation(), list: self.list, draws, previous };
        }
    }

    /// Fills `links`.
    fn link(&mut self, t: &Tables, frame: &Frame, culler: &Culler, cameras: &[Camera]) {
        let mut links = std::mem::replace(&mut self.previous_links, std::mem::take(&mut self.links));
        links.resize(frame.draws().len(), Link::default());
        let (mut items, mut draws, mut rest) = (&frame.items[..], frame.draws(), &mut links[..]);
        let jobs = frame.shares.iter().map(|share| {
            let own =
                (items.split_off(..share.items), draws.split_off(..share.draws), rest.split_off_mut(..share.draws));
            (own.0.unwrap_or_default(), own.1.unwrap_or_default(), own.2.unwrap_or_default())
        });
        frame.threads.for_each(jobs, |(items, mut draws, mut links)| {
            for item in items {
                let draws = draws.split_off(..item.draws.into()).unwrap_or_default();
                let links = links.split_off_mut(..item.draws.into()).unwrap_or_default();
                self.link_actor(t, (culler, cameras), item, draws, links);
            }
        });
        self.links = links;
    }

    #[inline]
    fn link_actor(
        &self,
        t: &Tables,
        (culler, cameras): (&Culler, &[Camera]),
        item: &Item,
        draws: &[Draw],
        links: &mut [Link],
    ) {
        let (seen, sighting) = (&culler.shown[item.visible as usize], &culler.sightings[item.visible as usize]);
        let mut errors = [None; MAX_CAMERAS];
        for (number, camera) in cameras.iter().enumerate().filter(|(number, _)| sighting.cameras >> number & 1 != 0) {
            errors[number] = Some(camera.error_at(seen.world.translation(), sighting.radius));
        }
        let mut earlier = self.traces[seen.actor.index()].previous.clone();
        for (draw, link) in draws.iter().zip(links) {
            *link = Link { previous: NONE, bucket: NONE, shown: item.visible, levels: [UNSEEN; MAX_CAMERAS] };
            if draw.mesh == NONE {
                continue;
            }
            // A model keeps its number unless the actor's props have changed, and even then those that stay keep their order.
            let own = |place: &u32| &self.previous_draws[*place as usize];
            let is_alike = |a: &Draw, b: &Draw| (a.mesh, a.prop) == (b.mesh, b.prop);
            let is_same = |a: &Draw, b: &Draw| is_alike(a, b) && a.model == b.model;
            let has_moved =
                |place: &u32| is_alike(own(place), draw) && !draws.iter().any(|other| is_same(own(place), other));
            let same = earlier.clone().find(|place| is_same(own(place), draw));
            if let Some(previous) = same.or_else(|| earlier.clone().find(has_moved)) {
                (link.previous, earlier.start) = (previous, previous + 1);
                if key_of(&self.previous_draws[previous as usize]) == key_of(draw) {
                    link.bucket = self.previous_links[previous as usize].bucket;
                }
            }
            let coarsest = coarsest_level(t, draw.mesh);
            let scale = if coarsest > 0 { draw.world.largest_scale() } else { 1.0 };
            for ((level, camera), error) in link.levels.iter_mut().zip(cameras).zip(errors) {
                let by_error = |error: f32| level_within(t, draw.mesh, error / scale);
                let chosen = error.map(|error| camera.level.map_or_else(|| by_error(error), usize::from));
                *level = chosen.map_or(UNSEEN, |chosen| chosen.min(coarsest.into()) as u8);
            }
        }
    }

    /// Adds one camera's instances to `order`, and its batches.
    fn sort(&mut self, bank: &Bank, draws: &[Draw], camera: usize) -> Result<()> {
        let Self { links, first_buckets, buckets, counts, used, order, batches, .. } = self;
        used.clear();
        for (link, draw) in links.iter_mut().zip(draws).filter(|(link, _)| link.levels[camera] != UNSEEN) {
            if link.bucket == NONE {
                link.bucket = *first_buckets.entry(key_of(draw)).or_insert_with_key(|&key| {
                    buckets.extend((0..=coarsest_level(bank.tables(), draw.mesh)).map(|level| (key, level)));
                    let first = counts.len() as u32;
                    counts.resize(buckets.len(), 0);
                    first
                });
            }
            let bucket = link.bucket + u32::from(link.levels[camera]);
            used.extend((counts[bucket as usize] == 0).then_some(bucket));
            counts[bucket as usize] += 1;
        }
        used.sort_unstable_by_key(|&bucket| {
            let ((mesh, definition, choices), level) = buckets[bucket as usize];
            (mesh, level, definition, choices)
        });
        let mut next = order.len();
        for &bucket in &*used {
            let instances = next..next + std::mem::replace(&mut counts[bucket as usize], next as u32) as usize;
            next = instances.end;
            let ((mesh, definition, choices), level) = buckets[bucket as usize];
            let appearance = optional(bank.tag(), definition, ModelId::new).map(|model| Appearance { model, choices });
            let mesh = bank.mesh_info(MeshId::new(bank.tag(), mesh))?;
            batches.extend(Batch::of_level(&mesh, level.into(), appearance, instances));
        }
        order.resize(next, 0);
        for (draw, link) in (0..).zip(&*links).filter(|(_, link)| link.levels[camera] != UNSEEN) {
            let place = &mut counts[(link.bucket + u32::from(link.levels[camera])) as usize];
            order[*place as usize] = draw;
            *place += 1;
        }
        used.iter().for_each(|&bucket| counts[bucket as usize] = 0);
        Ok(())
    }

    fn write_instances(&mut self, frame: &Frame, culler: &Culler, user_data: &[[u32; 2]]) {
        let Self { instances, order, links, previous_draws, .. } = self;
        let (draws, rows_in_a_line) = (frame.draws(), frame.precision.per_line() as u32 / 4);
        let palette = |draw: &Draw| if draw.joints > 0 { draw.palette * rows_in_a_line } else { DrawInstance::RIGID };
        grow(instances, order.len(), DrawInstance::zeroed());
        let jobs = order.chunks(WRITTEN_AT_ONCE).zip(instances[..order.len()].chunks_mut(WRITTEN_AT_ONCE));
        frame.threads.for_each(jobs, |(order, instances)| {
            for (at, (&number, instance)) in order.iter().zip(instances).enumerate() {
                if let Some(&far) = order.get(at + 4 * LOOK_AHEAD) {
                    prefetch(links.as_ptr().wrapping_add(far as usize));
                }
                if let Some(&near) = order.get(at + 2 * LOOK_AHEAD) {
                    prefetch_record(draws.as_ptr().wrapping_add(near as usize));
                    previous_draws.get(links[near as usize].previous as usize).inspect(|&draw| prefetch_record(draw));
                }
                let (draw, link) = (&draws[number as usize], &links[number as usize]);
                let previous = previous_draws.get(link.previous as usize).unwrap_or(draw);
                let place = culler.sightings[link.shown as usize].place;
                *instance = DrawInstance {
                    world: draw.world,
                    previous_world: previous.world,
                    palette: palette(draw),
                    previous_palette: palette(previous),
                    user_data: user_data.get(place as usize).copied().unwrap_or_default(),
                    place,
                    draw: number,
                    actor: draw.actor.to_bits(),
                };
            }
        });
        self.instance_count = self.order.len();
    }
}

#[inline]
fn coarsest_level(t: &Tables, mesh: u32) -> u8 {
    t.levels_of(mesh).len().saturating_sub(1).min(usize::from(UNSEEN) - 1) as u8
}
