//! Where the game has its actors, in a form that the shaders can interpolate.

use super::records::{MOST_ACTORS, Records};
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::core::workers::Threads;
use crate::{ActorId, Span, Transform, Visible};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::NONE;
use ultraviolet::{Vec3, Vec4};

/// How many actors one job places.
const PLACED_AT_ONCE: usize = 4096;

/// A world transform as a shear and a scale, then a rotation, then a translation. Mixing two matrices instead would shrink
/// an actor that turns.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Placing {
    pub origin: [f32; 3],
    /// 0 if the actor is not in the list. Otherwise its generation, above a byte that changes at each cut. Two placings are
    /// interpolated only if they have the same.
    mark: u32,
    /// A quaternion of any length.
    rotation: [i16; 4],
    /// The upper triangle of a matrix: the scales along X, Y and Z, and then the entries XY, XZ and YZ.
    shape: [f32; 6],
}

/// The first of some directions that has a length, made 1 long.
#[inline]
fn unit(first: Vec3, others: impl FnOnce() -> [Vec3; 3]) -> Vec3 {
    let unit = |own: Vec3| Some(own.mag_sq()).filter(|square| square.is_normal()).map(|square| own / square.sqrt());
    unit(first).or_else(|| others().into_iter().find_map(unit)).unwrap_or(Vec3::unit_x())
}

impl Placing {
    #[inline]
    fn new(world: &Transform, mark: u32) -> Self {
        let [a, b, c] = [0, 1, 2].map(|column| Vec3::new(world.0[column], world.0[4 + column], world.0[8 + column]));
        // The other directions are for a transform that flattens the actor.
        let x = unit(a, || [b.cross(c), Vec3::unit_x(), Vec3::unit_x()]);
        let z = unit(x.cross(b), || [x.cross(c).cross(x), x.cross(Vec3::unit_y()), x.cross(Vec3::unit_z())]);
        let y = z.cross(x);
        // Each of these is the quaternion times one of its own numbers. The one with the largest is the most exact.
        let multiples = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let best = (1..4).fold(0, |best, own| if multiples[own][own] > multiples[best][best] { own } else { best });
        let scale = f32::from(i16::MAX) / (2.0 * multiples[best][best].sqrt());
        let rotation = (wide::f32x4::from(multiples[best]) * scale).round_int().to_array().map(|number| number as i16);
        let shape = [x.dot(a), y.dot(b), z.dot(c), x.dot(b), x.dot(c), y.dot(c)];
        Self { origin: world.translation().into(), mark, rotation, shape }
    }

    /// Whether the list had the actor of this generation.
    #[inline]
    pub fn is_of(&self, generation: u32) -> bool {
        self.mark != 0 && self.mark >> 8 == generation & 0xff_ffff
    }

    /// About the most by which it stretches one of the axes.
    #[inline]
    pub fn scale(&self) -> f32 {
        self.shape[0].abs().max(self.shape[1].abs()).max(self.shape[2].abs())
    }

    /// The transform at a share of the way from an older placing to this one. `throng_world` is the shaders' twin of this.
    fn since(&self, older: &Self, share: f32) -> Transform {
        let older = if older.mark == self.mark { older } else { self };
        let mix = |early: f32, late: f32| early * (1.0 - share) + late * share;
        let [early, late] = [older, self].map(|own| Vec4::from(own.rotation.map(f32::from)));
        let q = (early * ((1.0 - share) * if early.dot(late) < 0.0 { -1.0 } else { 1.0 }) + late * share).normalized();
        let x = Vec3::new(0.5 - q.y * q.y - q.z * q.z, q.x * q.y + q.z * q.w, q.x * q.z - q.y * q.w) * 2.0;
        let y = Vec3::new(q.x * q.y - q.z * q.w, 0.5 - q.x * q.x - q.z * q.z, q.y * q.z + q.x * q.w) * 2.0;
        let [along_x, along_y, along_z, xy, xz, yz] = std::array::from_fn(|at| mix(older.shape[at], self.shape[at]));
        let origin = Vec3::from(std::array::from_fn(|axis| mix(older.origin[axis], self.origin[axis])));
        let columns = [x * along_x, x * xy + y * along_y, x * xz + y * yz + x.cross(y) * along_z, origin];
        Transform(std::array::from_fn(|at| columns[at % 4][at / 4]))
    }
}

/// What the game's list says about an actor besides where it is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wishes {
    pub significance: f32,
    pub is_hooked: bool,
}

/// The last two lists that the game has given, by actor index.
#[derive(Default)]
pub(super) struct Placings {
    pub lists: [Vec<Placing>; 2],
    /// For each of the two, whether the GPU has it.
    pub is_sent: [bool; 2],
    times: [Option<i64>; 2],
    /// Which of the two is the later.
    pub newer: usize,
    pub wishes: Vec<Wishes>,
    /// Actors that are not to be interpolated on their way to the next list, or to one for the same time as the last.
    pub cuts: Vec<ActorId>,
    /// How many of those the newer list has.
    cuts_made: usize,
    /// The places in the game's list of the entries that are at fault.
    pub skipped: Vec<usize>,
    /// By actor index, its place in the game's list, or `NONE`.
    places: Vec<u32>,
}

impl crate::core::state::Memory for [Vec<Placing>; 2] {
    fn memory(&self) -> usize {
        self.iter().map(Vec::memory).sum()
    }
}

memory!(Placings: lists, wishes, cuts, skipped, places);

impl Placings {
    /// Makes room for so many actors. Those that are new are in neither list.
    pub fn fit(&mut self, actors: usize) {
        if actors > self.wishes.len() {
            self.lists.iter_mut().for_each(|list| grow(list, actors, Placing::default()));
            grow(&mut self.wishes, actors, Wishes::default());
            self.is_sent = [false; 2];
        }
    }

    /// Takes in the game's list, whose user data goes to the records' headers.
    pub fn set(
        &mut self,
        (span, time): (&Span, i64),
        (actors, user_data): (&[Visible], &[[u32; 2]]),
        records: &mut Records,
        threads: &Threads,
    ) {
        self.places.clear();
        self.places.resize(self.wishes.len(), NONE);
        self.skipped.clear();
        for (place, entry) in actors.iter().enumerate() {
            let (index, look) = (entry.actor().index(), span.latest(entry.actor()));
            if look.is_err() || !entry.world().is_finite() || index >= MOST_ACTORS {
                self.skipped.push(place);
                continue;
            }
            // An actor that has just been spawned is not yet in the span, and its first turn starts from here.
            if index >= self.places.len() {
                self.fit(index + 1);
                records.fit(index + 1);
                grow(&mut self.places, index + 1, NONE);
            }
            self.places[index] = place as u32;
            let words = user_data.get(place).copied().unwrap_or_default();
            records.edit_header(index, |header| header.user_data = words);
        }
        if self.times[self.newer] != Some(time) {
            self.newer = 1 - self.newer;
            self.cuts.drain(..self.cuts_made);
        }
        (self.times[self.newer], self.is_sent[self.newer], self.cuts_made) = (Some(time), false, self.cuts.len());
        let [first, second] = &mut self.lists;
        let (older, newer) = if self.newer == 0 { (&*second, first) } else { (&*first, second) };
        let outputs = newer.chunks_mut(PLACED_AT_ONCE).zip(self.wishes.chunks_mut(PLACED_AT_ONCE));
        let inputs = self.places.chunks(PLACED_AT_ONCE).zip(older.chunks(PLACED_AT_ONCE));
        threads.for_each(outputs.zip(inputs), |((newer, wishes), (places, older))| {
            for (((newer, wishes), &place), older) in newer.iter_mut().zip(wishes).zip(places).zip(older) {
                let Some(entry) = actors.get(place as usize) else {
                    newer.mark = 0;
                    continue;
                };
                *newer = Placing::new(entry.world(), entry.actor().generation() << 8 | older.mark & 2 | 1);
                *wishes = Wishes { significance: entry.significance, is_hooked: entry.is_hooked };
            }
        });
        for actor in &self.cuts {
            if let Some(own) = newer.get_mut(actor.index()).filter(|own| own.is_of(actor.generation())) {
                own.mark = own.mark & !2 | !older[actor.index()].mark & 2;
            }
        }
    }

    /// How far a time is on the way from the older list to the newer. Before the older it is negative.
    pub fn share_at(&self, time: i64) -> f32 {
        match [self.times[1 - self.newer], self.times[self.newer]] {
            [Some(older), Some(newer)] if older < newer => ((time - older) as f32 / (newer - older) as f32).min(1.0),
            _ => 1.0,
        }
    }

    #[inline]
    pub fn newer_list(&self) -> &[Placing] {
        &self.lists[self.newer]
    }

    /// An actor's world transform at a time; none if the last list did not have it.
    pub fn world(&self, actor: ActorId, time: i64) -> Option<Transform> {
        let newer = self.newer_list().get(actor.index()).filter(|own| own.is_of(actor.generation()))?;
        Some(newer.since(&self.lists[1 - self.newer][actor.index()], self.share_at(time).max(0.0)))
    }
}
