//! One soldier's decisions: whom to go for, when to run, when to strike.

use super::muster::Field;
use super::standing;
use throng::ultraviolet::Vec2;
use throng::{ActorId, Crowd, Result, Transform};
use xxhash_rust::xxh3::Xxh3Default;

// Distances, in soldiers' heights.
const MELEE_REACH: f32 = 1.0;
const MISSILE_REACH: f32 = 9.0;
const CHARGE_WITHIN: f32 = 4.5;
const ELBOW_ROOM: f32 = 0.85;
/// A soldier looks for an enemy this many files to either side, and then further and further.
const FILES_IN_SIGHT: [usize; 3] = [1, 4, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Doing {
    Manoeuvring,
    Fighting,
    Dead,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Soldier {
    pub actor: ActorId,
    pub army: usize,
    pub troop: usize,
    /// At the start and at the end of the turn.
    places: [Vec2; 2],
    facings: [Vec2; 2],
    health: u8,
    doing: Doing,
    target: Option<usize>,
}

/// The direction and length of a vector; `fallback` if it has none. ultraviolet's own use fused multiply-adds or not as
/// the target has them, so these are spelled out.
fn direction(vector: Vec2, fallback: Vec2) -> (Vec2, f32) {
    let length = (vector.x * vector.x + vector.y * vector.y).sqrt();
    (if length > 1e-6 { vector / length } else { fallback }, length)
}

impl Soldier {
    pub fn new(actor: ActorId, army: usize, troop: usize, place: Vec2, facing: Vec2, health: u8) -> Self {
        let (places, facings) = ([place; 2], [facing; 2]);
        Self { actor, army, troop, places, facings, health, doing: Doing::Manoeuvring, target: None }
    }

    pub fn is_dead(&self) -> bool {
        self.doing == Doing::Dead
    }

    /// Whom its attack is aimed at.
    pub fn victim(&self) -> Option<usize> {
        self.target.filter(|_| self.doing == Doing::Fighting)
    }

    pub fn wound(&mut self, damage: u8) {
        self.health = self.health.saturating_sub(damage);
    }

    /// Where it is at the turn's end.
    pub fn destination(&self) -> Vec2 {
        self.places[1]
    }

    /// Starts a turn where the last one ended.
    pub fn arrive(&mut self) {
        (self.places[0], self.facings[0]) = (self.places[1], self.facings[1]);
    }

    /// Its transform at a fraction of the turn.
    pub fn world(&self, progress: f32) -> Transform {
        let between = |[from, to]: [Vec2; 2]| from + (to - from) * progress;
        standing(between(self.places), direction(between(self.facings), self.facings[1]).0)
    }

    /// Decides a turn of so many seconds.
    pub fn decide(&mut self, all: &[Self], field: &Field, seconds: f32, crowd: &mut Crowd) -> Result<()> {
        if self.is_dead() {
            return Ok(());
        }
        let (mut unit, troop) = (crowd.unit(self.actor)?, &field.troops[self.troop]);
        if self.health == 0 {
            self.doing = Doing::Dead;
            return unit.die().map(drop);
        }
        if self.victim().is_none_or(|target| all[target].health == 0) {
            self.target = self.nearest_enemy(all, field);
        }
        let Some(target) = self.target else {
            self.doing = Doing::Manoeuvring;
            return unit.idle().map(drop);
        };
        let (towards, distance) = direction(all[target].places[0] - self.places[0], self.facings[0]);
        let reach = if troop.shoots { MISSILE_REACH } else { MELEE_REACH } * field.height;
        let in_reach = distance <= if self.doing == Doing::Fighting { 1.4 * reach } else { reach };
        self.facings[1] = direction(self.facings[0] + towards * (8.0 * seconds), towards).0;
        match troop.attack.filter(|_| in_reach) {
            Some(_) if self.doing == Doing::Fighting => Ok(()),
            Some((state, attack)) => {
                self.doing = Doing::Fighting;
                unit.attack(state, attack).map(drop)
            }
            None => {
                let charges = !troop.shoots && distance < CHARGE_WITHIN * field.height;
                let most = if charges { troop.run_speed } else { troop.walk_speed };
                let stride = (most * seconds).min((distance - 0.8 * reach).max(0.0));
                let (heading, length) = direction(towards * stride + self.jostle(all, field) * stride, towards);
                // A soldier who is hemmed in waits his turn, instead of treading on the spot.
                let speed = if length < 0.3 * troop.walk_speed * seconds { 0.0 } else { length.min(stride) / seconds };
                self.places[1] = self.places[0] + heading * (speed * seconds);
                self.doing = Doing::Manoeuvring;
                unit.walk(speed.min(most)).map(drop)
            }
        }
    }

    fn nearest_enemy(&self, all: &[Self], field: &Field) -> Option<usize> {
        FILES_IN_SIGHT.into_iter().find_map(|files| {
            let near = field.neighbours(self.actor.index(), files, all.len());
            let enemies = near.filter(|&other| all[other].army != self.army && all[other].health > 0);
            // The bits of floats that are not negative are in the floats' order.
            enemies.min_by_key(|&other| direction(all[other].places[0] - self.places[0], Vec2::zero()).1.to_bits())
        })
    }

    /// A push away from comrades who stand too close, of about length 1 for each that it touches.
    fn jostle(&self, all: &[Self], field: &Field) -> Vec2 {
        let near = all[field.neighbours(self.actor.index(), 1, all.len())].iter();
        let comrades = near.filter(|other| other.army == self.army && other.health > 0 && other.actor != self.actor);
        comrades.fold(Vec2::zero(), |push, other| {
            let (away, distance) = direction(self.places[0] - other.places[0], Vec2::unit_y());
            push + away * (3.0 * (1.0 - distance / (ELBOW_ROOM * field.height))).clamp(0.0, 1.0)
        })
    }

    pub fn hash(&self, hash: &mut Xxh3Default) {
        let numbers = [self.places[1].x, self.places[1].y, self.facings[1].x, self.facings[1].y];
        numbers.iter().for_each(|number| hash.update(&number.to_le_bytes()));
        hash.update(&[self.health, self.doing as u8]);
    }
}
