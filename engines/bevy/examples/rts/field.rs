//! Who stands where, for finding enemies and for keeping apart.

use bevy::prelude::*;

/// A living soldier at the start of a turn.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub entity: Entity,
    pub team: usize,
    pub place: Vec2,
}

/// Square cells that remember one soldier each. The grid wraps around, so the field has no edge.
struct Grid {
    cell: f32,
    side: i32,
    /// A place among the sightings, or `u32::MAX`.
    cells: Vec<u32>,
}

impl Grid {
    fn new(cell: f32, side: i32) -> Self {
        Self { cell, side, cells: vec![u32::MAX; (side * side) as usize] }
    }

    fn index(&self, place: Vec2, offset: IVec2) -> usize {
        let cell = ((place / self.cell).floor().as_ivec2() + offset).rem_euclid(IVec2::splat(self.side));
        (cell.y * self.side + cell.x) as usize
    }

    fn set(&mut self, place: Vec2, sighting: u32) {
        let index = self.index(place, IVec2::ZERO);
        self.cells[index] = sighting;
    }

    fn around(&self, place: Vec2, radius: f32) -> impl Iterator<Item = usize> {
        let reach = (radius / self.cell).ceil() as i32;
        let offsets = (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        offsets.map(move |offset| self.cells[self.index(place, offset)] as usize)
    }
}

#[derive(Resource)]
pub struct Field {
    sightings: Vec<Sighting>,
    near: Grid,
    /// For each team.
    far: [Grid; 2],
}

impl Default for Field {
    fn default() -> Self {
        Self { sightings: Vec::new(), near: Grid::new(1.0, 1024), far: [(); 2].map(|()| Grid::new(5.0, 256)) }
    }
}

impl Field {
    pub fn survey(&mut self, soldiers: impl Iterator<Item = Sighting>) {
        for old in self.sightings.drain(..) {
            self.near.set(old.place, u32::MAX);
            self.far[old.team].set(old.place, u32::MAX);
        }
        self.sightings.extend(soldiers);
        for (number, new) in (0..).zip(&self.sightings) {
            self.near.set(new.place, number);
            self.far[new.team].set(new.place, number);
        }
    }

    /// A soldier of this team who is within `radius`, and among the nearest.
    pub fn nearest(&self, team: usize, place: Vec2, radius: f32) -> Option<Entity> {
        let numbers = self.near.around(place, 2.0).chain(self.far[team].around(place, radius));
        let seen = numbers.filter_map(|number| self.sightings.get(number)).filter(|seen| seen.team == team);
        let within = seen.map(|seen| (seen.place.distance(place), seen.entity)).filter(|own| own.0 <= radius);
        within.min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
    }

    /// The way in which the neighbours push someone who stands here. It is longer the more they overlap.
    pub fn push(&self, place: Vec2) -> Vec2 {
        let ways = self.near.around(place, 1.0).filter_map(|number| Some(place - self.sightings.get(number)?.place));
        ways.map(|way| way.normalize_or_zero() * (1.1 - way.length()).max(0.0)).sum()
    }
}
