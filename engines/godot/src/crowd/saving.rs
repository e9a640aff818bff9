//! Snapshots and the lockstep hash.

use super::ThrongCrowd;
use super::world::World;
use crate::arguments::exactly;
use crate::convert::{actor_id, script_id};
use crate::places::{Place, Places, finite};
use crate::refusal::{Answer, Refusal, refuse};
use godot::prelude::*;
use throng::{Crowd, Events, Replacements, Transform};

/// A place's word in a snapshot has its colour, and above that these bits.
const HIDDEN: i32 = 1 << 24;
const ROOT_MOTION: i32 = 1 << 25;
const JUMPS: i32 = 1 << 26;

fn word(place: &Place) -> i32 {
    let flags = [(HIDDEN, !place.is_visible), (ROOT_MOTION, place.has_root_motion), (JUMPS, place.jumps)];
    flags.into_iter().fold(place.colour as i32, |word, (flag, is_set)| word | (flag * i32::from(is_set)))
}

fn part<T: FromGodot + ToGodot + Default>(snapshot: &VarDictionary, key: &str) -> Answer<T> {
    let part = snapshot.get(key).and_then(|part| exactly(&part));
    part.ok_or_else(|| Refusal(format!("this is no snapshot of a crowd: its `{key}` is missing, or of another type")))
}

fn places(snapshot: &VarDictionary, crowd: &Crowd) -> Answer<Places> {
    let ids: PackedInt64Array = part(snapshot, "actors")?;
    let transforms: PackedFloat32Array = part(snapshot, "transforms")?;
    let words: PackedInt32Array = part(snapshot, "flags")?;
    // Each has where it stood at the end of the last turn, and where the game has put it since.
    if transforms.len() != 24 * ids.len() || words.len() != ids.len() {
        refuse!("the snapshot is damaged: its arrays differ in length");
    }
    let mut places = Places::default();
    for ((&id, &rows), &word) in ids.as_slice().iter().zip(transforms.as_slice().as_chunks().0).zip(words.as_slice()) {
        let [last, next] = bytemuck::cast::<[f32; 24], _>(rows);
        let mut place = Place::new(actor_id(id)?, finite(last)?);
        place.move_to(next)?;
        place.colour = (word & (HIDDEN - 1)) as u32;
        place.is_visible = word & HIDDEN == 0;
        place.has_root_motion = word & ROOT_MOTION != 0;
        place.jumps = word & JUMPS != 0;
        if crowd.contains(place.actor) {
            places.add(place);
        }
    }
    if places.iter().count() != crowd.len() {
        refuse!("the snapshot is damaged: some actors have no transform");
    }
    Ok(places)
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Returns all actors as they are now, with their transforms, colors and waiting commands, for a saved game or a
    /// rollback. It holds only packed arrays, so `FileAccess.store_var` can write it. Its `crowd` is what `throng diff` reads.
    #[func]
    fn snapshot(&mut self) -> Answer<VarDictionary> {
        let World { crowd, places } = self.world()?;
        let living = || places.iter().filter(|place| crowd.contains(place.actor));
        let transforms_of = |place: &Place| [place.last_transform(), place.transform()];
        Ok(vdict! {
            "crowd" => &PackedByteArray::from(crowd.snapshot()),
            "actors" => &PackedInt64Array::from_iter(living().map(|place| script_id(place.actor))),
            "transforms" => &PackedFloat32Array::from_iter(living().flat_map(transforms_of).flat_map(Transform::to_array)),
            "flags" => &PackedInt32Array::from_iter(living().map(word)),
        })
    }

    /// Goes back to a `snapshot`, with the same ids, and from then on the same events. The art may have changed since. If
    /// it lacks what an actor needs, the snapshot is refused, unless `drop_actors` lets that actor go. Returns `false`,
    /// and changes nothing, if it is refused.
    #[func]
    fn restore(&mut self, snapshot: VarDictionary, #[opt(default = false)] drop_actors: bool) -> Answer<bool> {
        let world = self.world()?;
        let replacements = if drop_actors { Replacements::new().drop_actors() } else { Replacements::new() };
        let bytes: PackedByteArray = part(&snapshot, "crowd")?;
        let (crowd, _) = Crowd::restore_with(world.crowd.bank().clone(), bytes.as_slice(), &replacements)?;
        *world = World { places: places(&snapshot, &crowd)?, crowd };
        self.report.events = Events::new();
        Ok(true)
    }

    /// Returns a hash of all that decides events and poses. It is the same on every machine that has given the same
    /// commands and turns. Colors are not in it, and transforms only through `aim_at`.
    #[func]
    fn get_lockstep_hash(&mut self) -> Answer<i64> {
        Ok(self.world()?.crowd.lockstep_hash() as i64)
    }
}
