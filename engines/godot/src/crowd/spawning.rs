//! Making actors, listing them and removing them.

use super::ThrongCrowd;
use crate::arguments::Builder;
use crate::convert::{actor_id, script_id, to_throng};
use crate::places::{Place, finite};
use crate::refusal::Answer;
use godot::prelude::*;
use throng::{Bank, Spawn, Transform};

/// Looks the name up as each thing that can be spawned. A fault suggests the nearest unit, or rig if there are no units.
fn source<'a>(bank: &Bank, name: &str) -> throng::Result<Spawn<'a>> {
    bank.unit(name).map(Spawn::from).or_else(|no_unit| {
        (bank.model(name).map(Spawn::from))
            .or_else(|_| bank.mesh(name).map(Spawn::from))
            .or_else(|_| bank.graph(name).map(Spawn::from))
            .or_else(|_| bank.tree(name).map(Spawn::from))
            .or_else(|_| bank.rig(name).map(Spawn::from))
            .map_err(|no_rig| if bank.units().next().is_some() { no_unit } else { no_rig })
    })
}

impl ThrongCrowd {
    fn spawn_each(
        &mut self,
        unit: &str,
        transforms: impl Iterator<Item = Transform> + Clone,
        first_seed: i64,
        variants: &PackedStringArray,
    ) -> Answer<PackedInt64Array> {
        self.refuse_delay()?;
        transforms.clone().try_for_each(|transform| finite(transform).map(drop))?;
        let world = self.world()?;
        let bank = world.crowd.bank();
        let variants = variants.as_slice().iter().map(|name| bank.name(&name.to_string()));
        let variants = variants.collect::<throng::Result<Vec<_>>>()?;
        let spawn = source(bank, unit)?.variants(&variants);
        let spawn_one = |(transform, number)| {
            let seed = (first_seed != 0).then(|| first_seed.wrapping_add(number) as u64);
            let actor = world.crowd.spawn(spawn.maybe(seed, Spawn::seed))?;
            world.places.add(Place::new(actor, transform));
            Ok(script_id(actor))
        };
        transforms.zip(0..).map(spawn_one).collect()
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Adds an actor and returns its id, or 0 if that fails. It takes commands at once, and shows after the next turn.
    ///
    /// `unit` names a unit. It may also name a model file, whose actor plays the clips that you pick, or a prop's file, a
    /// mesh, a graph or a tree. A `seed` other than 0 draws the unit's variants and clips, and puts it a little out of step
    /// with others. `variants` names those that it is to have in any case.
    #[func]
    pub fn spawn(
        &mut self,
        unit: String,
        #[opt(default = Transform3D::IDENTITY)] transform: Transform3D,
        #[opt(default = 0)] seed: i64,
        #[opt(default = &PackedStringArray::new())] variants: PackedStringArray,
    ) -> Answer<i64> {
        Ok(self.spawn_each(&unit, [to_throng(transform)].into_iter(), seed, &variants)?[0])
    }

    /// As `spawn`, with an actor at each position. Their seeds count up from `first_seed`, unless that is 0.
    #[func]
    fn spawn_many(
        &mut self,
        unit: String,
        positions: PackedVector3Array,
        #[opt(default = 1)] first_seed: i64,
        #[opt(default = &PackedStringArray::new())] variants: PackedStringArray,
    ) -> Answer<PackedInt64Array> {
        let transforms = positions.as_slice().iter().map(|position| Transform::from_translation(position.to_array()));
        self.spawn_each(&unit, transforms, first_seed, &variants)
    }

    /// Removes actors. Their ids are refused from then on, and are never given to others.
    #[func]
    pub fn despawn(&mut self, actors: Variant) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| crowd.actor(actor)?.at(time).despawn())
    }

    /// Returns `true` if the actor has been spawned and not despawned.
    #[func]
    pub fn has_actor(&mut self, actor: i64) -> bool {
        actor_id(actor).and_then(|actor| Ok(self.world()?.crowd.contains(actor))).unwrap_or(false)
    }

    /// Returns how many actors there are.
    #[func]
    fn get_actor_count(&mut self) -> i64 {
        self.world().map_or(0, |world| world.crowd.len() as i64)
    }

    /// Returns the ids of all actors.
    #[func]
    fn get_actors(&mut self) -> PackedInt64Array {
        let Ok(world) = self.world() else { return PackedInt64Array::new() };
        world
            .places
            .iter()
            .map(|place| place.actor)
            .filter(|&actor| world.crowd.contains(actor))
            .map(script_id)
            .collect()
    }
}
