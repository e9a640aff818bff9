//! Missiles, from the launch point that Throng gives to where the target stood.
//!
//! One actor stands for all the missiles of a model, and is listed once for each. An actor spawned on the event would
//! join only the next turn's span, and so miss the start of its flight. A scene on the GPU draws each actor once, so for
//! that the missiles can have actors of their own all the same.

use super::{Battle, Soldier};
use std::collections::btree_map::Entry;
use std::time::Duration;
use throng::ultraviolet::Vec3;
use throng::{ActorId, Event, ModelId, Result, Time, Transform, Visible};
use xxhash_rust::xxh3::Xxh3Default;

const FLIGHT: Duration = Duration::from_millis(900);
/// How high a missile rises, for each unit of its range.
const LOFT: f32 = 0.14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Missile {
    /// None if it should have one of its own, and there are too many.
    actor: Option<ActorId>,
    launched: Time,
    from: Vec3,
    to: Vec3,
    target: usize,
}

impl Battle {
    pub(super) fn launch(&mut self, event: &Event, model: ModelId, archer: &Soldier, target: usize) -> Result<()> {
        let hand = self.crowd.span().launch_point(event)?;
        let from = (archer.world(self.progress(event.time)) * hand).translation();
        let aim = self.soldiers[target].destination();
        let to = Vec3::new(aim.x, 0.6 * self.field.height, aim.y);
        let actor = match (&mut self.spare_missile_actors, self.missile_actors.entry(model)) {
            (Some(0), _) => None,
            (Some(spare), _) => {
                *spare -= 1;
                Some(self.crowd.spawn(model)?)
            }
            (None, Entry::Occupied(known)) => Some(*known.get()),
            (None, Entry::Vacant(place)) => Some(*place.insert(self.crowd.spawn(model)?)),
        };
        self.missiles.push(Missile { actor, launched: event.time, from, to, target });
        self.tally.missiles += 1;
        Ok(())
    }

    /// Missiles whose flight ended in the last turn wound their targets and vanish.
    pub(super) fn land_missiles(&mut self) -> Result<()> {
        let landed = self.missiles.partition_point(|missile| missile.launched + FLIGHT <= self.crowd.now());
        for missile in self.missiles.drain(..landed) {
            self.soldiers[missile.target].wound(1);
            if let Some((spare, actor)) = self.spare_missile_actors.as_mut().zip(missile.actor) {
                *spare += 1;
                self.crowd.despawn(actor)?;
            }
        }
        Ok(())
    }

    /// Gives each missile an actor of its own, up to so many at once; the others are not seen. Call it before the first turn.
    pub fn give_missiles_actors(&mut self, most: usize) {
        self.spare_missile_actors = Some(most);
    }
}

impl Missile {
    /// It flies on a parabola, with its +Z along its way.
    pub fn visible(&self, time: Time) -> Option<Visible> {
        let actor = self.actor?;
        let (way, progress) = (self.to - self.from, (time - self.launched).as_secs_f32() / FLIGHT.as_secs_f32());
        let rise = Vec3::unit_y() * 4.0 * LOFT * way.mag();
        let place = self.from + way * progress + rise * progress * (1.0 - progress);
        let z = (way + rise * (1.0 - 2.0 * progress)).normalized();
        let x = Vec3::unit_y().cross(z).normalized();
        let y = z.cross(x);
        let world = [x.x, y.x, z.x, place.x, x.y, y.y, z.y, place.y, x.z, y.z, z.z, place.z];
        (time >= self.launched && progress < 1.0 && world.iter().all(|number| number.is_finite()))
            .then(|| Visible::new(actor, Transform::from_array(world)))
    }

    pub fn hash(&self, hash: &mut Xxh3Default) {
        self.from.as_array().iter().for_each(|number| hash.update(&number.to_le_bytes()));
    }
}
