//! A navmesh and colliders behind a spatial index, and the [`World`] that asks them.
//!
//! The index is in `f32` and only narrows the search, so its boxes are rounded outwards. Every answer comes from `f64`.

use super::in_file_axes;
use super::shapes::{Block, Extent, Polygon};
use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use throng::smart_object::{Spot, World};

/// The deepest overlap that is no collision.
const TOUCH: f64 = 1e-4;
/// How far around a spot the index is searched at once, so that one search serves most of an object's variants.
const NEIGHBOURHOOD: f64 = 2.5;

/// A box, the id of the object that owns it, and its name.
pub(super) type Collider = (Block, Option<u64>, String);

/// Where actors can stand, and what is in their way.
pub struct Terrain {
    pub(super) polygons: Vec<Polygon>,
    pub(super) colliders: Vec<Collider>,
    /// For the polygons, and for the colliders.
    indices: [Index; 2],
}

struct Index {
    tree: Bvh,
    extents: Vec<Extent>,
}

fn rounded_out([low, high]: Extent) -> Aabb {
    Aabb::new(low.as_vec3().to_array().map(f32::next_down).into(), high.as_vec3().to_array().map(f32::next_up).into())
}

impl Index {
    fn new(extents: Vec<Extent>) -> Self {
        Self {
            tree: Bvh::from_iter(BvhBuildStrategy::Binned, extents.iter().copied().map(rounded_out).enumerate()),
            extents,
        }
    }
}

/// Limits are inclusive, and a spot that a file puts exactly on one may come out beyond it by this much.
fn rounding(at: DVec3) -> f64 {
    1e-9 + 4.0 * f64::EPSILON * at.abs().max_element()
}

/// The actor's box.
pub(super) fn body(spot: &Spot) -> Block {
    let centre = in_file_axes(spot.position) + DVec3::Z * (spot.bottom + spot.top) / 2.0;
    Block::new(centre, DVec3::new(spot.radius, spot.radius, (spot.top - spot.bottom) / 2.0), spot.turn)
}

impl Terrain {
    pub(super) fn new(polygons: Vec<Polygon>, colliders: Vec<Collider>) -> Self {
        let extents = [
            polygons.iter().map(Polygon::extent).collect(),
            colliders.iter().map(|(block, ..)| block.extent()).collect(),
        ];
        Self { polygons, colliders, indices: extents.map(Index::new) }
    }

    /// A [`World`] for one thread. Keep it, since it remembers what is near its last spot.
    pub fn probe(&self) -> Probe<'_> {
        Probe { terrain: self, near: Default::default() }
    }

    /// The point of the navmesh that comes nearest to being within the spot's tolerances, if there is a navmesh.
    pub(super) fn nearest(&self, spot: &Spot) -> Option<DVec3> {
        let at = in_file_axes(spot.position);
        let excess = |offset: DVec3| {
            let [beside, above] =
                [offset.truncate().length() - spot.level_tolerance, offset.z.abs() - spot.height_tolerance];
            // Of those within the tolerances, the nearest wins.
            (beside.max(0.0).hypot(above.max(0.0)) + 1e-6 * offset.length()) as f32
        };
        let point_of = |polygon: u32| self.polygons[polygon as usize].nearest(at.truncate());
        let best = self.indices[0].tree.find_best(
            f32::MAX,
            |node, _| {
                let [low, high] =
                    [node.mins(), node.maxs()].map(|corner| DVec3::from(corner.to_array().map(f64::from)));
                excess(at.max(low).min(high) - at)
            },
            |polygon, _| Some(excess(point_of(polygon) - at)),
        );
        best.map(|(polygon, _)| point_of(polygon))
    }

    fn depth(&self, collider: u32, body: &Block, object: u64) -> Option<f64> {
        let (block, owner, _) = &self.colliders[collider as usize];
        Some(body.overlap(block)).filter(|&depth| *owner != Some(object) && depth > TOUCH + rounding(body.centre))
    }

    /// What the actor's box overlaps and how deeply, in the level's order.
    pub(super) fn hits(&self, spot: &Spot) -> Vec<(&Collider, f64)> {
        let body = body(spot);
        let mut near = Vec::from_iter(self.indices[1].tree.intersect_aabb(&rounded_out(body.extent())));
        near.sort_unstable();
        near.into_iter()
            .filter_map(|at| Some((&self.colliders[at as usize], self.depth(at, &body, spot.object)?)))
            .collect()
    }
}

/// Asks a [`Terrain`].
pub struct Probe<'a> {
    terrain: &'a Terrain,
    /// For the polygons, and for the colliders.
    near: [Near; 2],
}

/// All that the index has in a region.
#[derive(Default)]
struct Near {
    region: Option<Extent>,
    items: Vec<(u32, Extent)>,
}

impl Near {
    fn within(&mut self, index: &Index, [low, high]: Extent) -> impl Iterator<Item = u32> {
        if !self.region.is_some_and(|region| region[0].cmple(low).all() && region[1].cmpge(high).all()) {
            let region = *self.region.insert([low - NEIGHBOURHOOD, high + NEIGHBOURHOOD]);
            self.items.clear();
            self.items.extend(
                index.tree.intersect_aabb(&rounded_out(region)).map(|item| (item, index.extents[item as usize])),
            );
        }
        self.items
            .iter()
            .filter(move |(_, own)| own[0].cmple(high).all() && own[1].cmpge(low).all())
            .map(|&(item, _)| item)
    }
}

impl World for Probe<'_> {
    fn is_on_navmesh(&mut self, spot: &Spot) -> bool {
        let at = in_file_axes(spot.position);
        let reach = DVec3::new(spot.level_tolerance, spot.level_tolerance, spot.height_tolerance) + rounding(at);
        self.near[0].within(&self.terrain.indices[0], [at - reach, at + reach]).any(|polygon| {
            let offset = self.terrain.polygons[polygon as usize].nearest(at.truncate()) - at;
            offset.truncate().length() <= reach.x && offset.z.abs() <= reach.z
        })
    }

    fn is_blocked(&mut self, spot: &Spot) -> bool {
        let body = body(spot);
        let mut near = self.near[1].within(&self.terrain.indices[1], body.extent());
        near.any(|collider| self.terrain.depth(collider, &body, spot.object).is_some())
    }
}
